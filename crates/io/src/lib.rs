//! Users' files as they really save them: tables, spreadsheets, pasted matrices and arrays.
//!
//! A file is read rightly or refused with its cause, never guessed at. This crate knows no analyses.
//!
//! ```
//! use gltm_io::{Input, Options, Table};
//!
//! let text = "Pilot study;;\nid;reading;speed\n1;4,7;10,1\n2;4,1;9,8\n3;5,0;NA\n";
//! let table = Table::open(Input::bytes("pilot.csv", text), &Options::default())?;
//! let body = table.read(&table.measurements(), &[])?;
//! assert_eq!(body.rows.names(), ["reading", "speed"]);
//! assert_eq!((body.rows.row(0), body.rows.gaps()), (&[4.7, 10.1][..], 1));
//! # Ok::<(), gltm_io::ReadError>(())
//! ```

mod array;
mod cell;
mod input;
pub mod limits;
mod matrix;
mod records;
mod table;

pub use array::{Array, read_array};
pub use cell::Decimal;
pub use input::Input;
pub use matrix::{PrintedMatrix, read_matrix};
pub use table::{Body, Role, Table, coded_among_continuous};

/// How to read a table or a matrix.
#[derive(Clone, Debug, Default)]
pub struct Options {
    /// The variables are in rows.
    pub transpose: bool,
    /// Further codes that mean a missing value, such as -99.
    pub missing_codes: Vec<String>,
    /// The decimal mark, where the file cannot show it.
    pub decimal: Option<Decimal>,
    /// The first full row is the header, even if it is numbers.
    pub header: bool,
    /// Rows labelled like summaries, and values that look like codes for a gap, are data.
    pub as_is: bool,
    /// The sheet of a workbook that has several.
    pub sheet: Option<String>,
}

/// Why a file cannot be read. The message names the file, the place and the cause.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{file}: {cause}")]
pub struct ReadError {
    /// The file's name.
    pub file: String,
    /// The place and the cause.
    pub cause: String,
}
