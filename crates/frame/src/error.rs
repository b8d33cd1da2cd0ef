//! Why a frame cannot be used.

use crate::names::Mismatch;
use crate::{Idiom, Opt, Worded, worded_error};
use gltm_stats::{Listing, SampleError};
use std::any::Any;
use std::fmt::{self, Debug, Display, Formatter};
use std::sync::Arc;

/// A fault, and the table or file that has it.
#[derive(Clone, Debug)]
pub struct FrameError {
    /// The name of the table or file.
    pub source: String,
    /// The place and the cause.
    pub fault: Box<Fault>,
}

/// Where a row is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Place {
    /// A line of a file, from 1.
    Line(usize),
    /// A row of a table in memory, from 1.
    Row(usize),
}

/// A fault that only one [`Store`](crate::Store) knows, such as a file format's.
pub trait Cause: Worded + Any + Debug + Send + Sync {}

/// What is wrong with a frame, or with what was asked of it.
#[derive(Clone, Debug)]
pub enum Fault {
    /// The store's own fault.
    Unreadable(Arc<dyn Cause>),
    /// The numbers are no sample, or the run was cancelled.
    Sample(SampleError),
    /// This column is not as long as the first.
    Ragged(String),
    /// A cell of a measurement holds this text.
    NoNumber {
        /// Its row.
        place: Place,
        /// Its column.
        column: String,
        /// The start of its text.
        text: String,
    },
    /// A row has no label in this column.
    MissingLabel(Place, String),
    /// A name is not among the columns.
    Unmatched(Mismatch),
    /// Two columns have this name.
    NamedTwice(String),
    /// This column is chosen twice.
    ChosenTwice(String),
    /// This range stands where one column is needed.
    RangeForOne(String),
    /// A value stands apart from its column as a code for a gap does.
    GapCode {
        /// The column.
        column: String,
        /// The value.
        code: f64,
        /// The least and the greatest of the others.
        range: (f64, f64),
    },
    /// The last row is the sum of the others.
    Totals,
    /// Coded columns stand among measurements of another kind.
    MixedKinds {
        /// Those that may not be measurements.
        apart: Vec<String>,
        /// Those that seem to be meant.
        meant: Vec<String>,
    },
    /// An option for files was given with a table in memory.
    OnlyForFiles(Opt),
    /// A matrix was wanted, and the numbers are not square.
    NotSquare,
    /// A table or a matrix was wanted, and this is an array.
    Array,
    /// An array's values do not fill its shape.
    ArrayShape,
}

impl FrameError {
    /// A fault of the table or file with this name.
    pub fn new(source: &str, fault: impl Into<Fault>) -> Self {
        Self { source: source.into(), fault: Box::new(fault.into()) }
    }
}

impl Fault {
    /// [`Fault::NoNumber`], with no more of the cell than a message has room for.
    pub fn no_number(place: Place, column: &str, cell: &str) -> Self {
        Self::NoNumber { place, column: column.into(), text: cell.chars().take(40).collect() }
    }
}

impl From<SampleError> for Fault {
    fn from(fault: SampleError) -> Self {
        Self::Sample(fault)
    }
}

impl<C: Cause> From<C> for Fault {
    fn from(cause: C) -> Self {
        Self::Unreadable(Arc::new(cause))
    }
}

impl Display for Place {
    fn fmt(&self, out: &mut Formatter) -> fmt::Result {
        match self {
            Self::Line(line) => write!(out, "line {line}"),
            Self::Row(row) => write!(out, "row {row}"),
        }
    }
}

impl Worded for FrameError {
    fn words(&self, say: Idiom) -> String {
        format!("{}: {}", self.source, self.fault.words(say))
    }
}
worded_error!(FrameError);

impl Worded for Fault {
    fn words(&self, say: Idiom) -> String {
        let as_is = say.name(Opt::AsIs);
        match self {
            Self::Unreadable(cause) => cause.words(say),
            Self::Sample(fault) => fault.to_string(),
            Self::Ragged(column) => format!("the column `{column}` is not as long as the first"),
            Self::NoNumber { place, column, text } => {
                let hint = match text.contains(|c: char| c.is_ascii_digit()) {
                    true => String::new(),
                    false => {
                        format!("; if it marks a missing value, pass it to {}", say.name(Opt::Na))
                    }
                };
                format!("{place}, column `{column}`: `{text}` is no number{hint}")
            }
            Self::MissingLabel(place, column) => {
                format!("{place}, column `{column}`: the label is missing")
            }
            Self::Unmatched(mismatch) => mismatch.to_string(),
            Self::NamedTwice(name) => format!("two columns are named `{name}`"),
            Self::ChosenTwice(name) => format!("the column `{name}` is chosen twice"),
            Self::RangeForOne(range) => format!("`{range}` is a range, where one column is needed"),
            Self::GapCode { column, code, range: (low, high) } => format!(
                "column `{column}` runs from {low} to {high} except for the value {code}. If that \
                 marks a gap, add {}; if it is real, add {as_is}",
                say.set(Opt::Na, code)
            ),
            Self::Totals => {
                format!("its last row is the sum of the others; remove it, or add {as_is}")
            }
            Self::MixedKinds { apart, meant } => format!(
                "it mixes coded columns (a few whole-number levels) with columns of another kind, \
                 and {} may not be measurements. Say which to use, for example:\n    {}",
                Listing::names(apart),
                say.set(Opt::Columns, meant.join(","))
            ),
            Self::OnlyForFiles(option) => format!("{} applies to files only", say.name(*option)),
            Self::NotSquare => format!(
                "this is no square or triangular matrix; {} is for matrices, and a table of rows needs none",
                say.name(Opt::N)
            ),
            Self::Array => format!(
                "this is a NumPy array, which only {} reads; save a table as CSV",
                say.command("cva")
            ),
            Self::ArrayShape => "its values do not fill its shape".into(),
        }
    }
}
