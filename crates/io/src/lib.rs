//! Users' files as they really save them: tables, spreadsheets, SPSS and Stata files, pasted matrices and arrays.
//!
//! This crate turns bytes into a [`Frame`], and nothing else. A file is read rightly or refused
//! with its cause, never guessed at.
//!
//! ```
//! use gltm_io::{Input, Reading};
//! use gltm_stats::SILENT;
//!
//! let text = "Pilot study;;\nid;reading;speed\n1;4,7;10,1\n2;4,1;9,8\n3;5,0;NA\n";
//! let frame = Input::bytes("pilot.csv", text).into_frame();
//! let table = frame.table(&Reading::default())?;
//! let body = table.read(&table.measurements(), &[], SILENT)?;
//! assert_eq!(body.rows.names(), ["reading", "speed"]);
//! assert_eq!((body.rows.row(0), body.rows.gaps()), (&[4.7, 10.1][..], 1));
//! # Ok::<(), gltm_io::FrameError>(())
//! ```

mod array;
mod cell;
mod fault;
mod format;
mod gzip;
mod input;
pub mod limits;
mod matrix;
mod records;
mod sniff;
mod spss;
mod stata;
mod store;
mod table;
mod workbook;

pub use fault::FileFault;
pub use gltm_frame::{Decimal, Frame, FrameError, Reading};
pub use input::Input;
pub use matrix::MatrixFault;
