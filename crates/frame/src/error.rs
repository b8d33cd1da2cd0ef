//! Why a frame cannot be used.

use crate::names::Mismatch;
use crate::{Idiom, Opt, Worded, worded_error};
use gltm_stats::{Listing, SampleError};
use itertools::Itertools;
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
    /// Worded answers have no plain order.
    Unordered {
        /// The first such column.
        column: String,
        /// Its answers and those of columns like it; none if only the `gaps` are in the way.
        levels: Vec<String>,
        /// The answers that seem to mean a missing value.
        gaps: Vec<String>,
        /// The answers that the given levels lack.
        unlisted: Vec<String>,
    },
    /// The table has a row for each value of this column, which should each be a column.
    Long(String),
    /// The matrix has a diagonal of zeros.
    Distances,
    /// Values stand apart from their columns as codes for a gap do.
    GapCodes {
        /// The first such column.
        column: String,
        /// The values, of all columns.
        codes: Vec<f64>,
        /// The least and the greatest of the others.
        range: (f64, f64),
    },
    /// A row at the foot holds the sums or the means of those above it.
    Totals,
    /// A second table stands beside the first, from this column on.
    SideBySide(String),
    /// Coded columns stand among measurements of another kind.
    MixedKinds {
        /// Those that may not be measurements.
        apart: Vec<String>,
        /// Those that seem to be meant.
        meant: Vec<String>,
    },
    /// This option has no meaning for what is being read, which is this.
    NotApplicable(Opt, &'static str),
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
            Self::GapCodes { column, codes, range: (low, high) } => format!(
                "column `{column}` runs from {low} to {high}, and apart from that scale the table has {}. \
                 If such a value marks a gap, add {}; if it is real, add {as_is}",
                codes.iter().join(", "),
                codes.iter().map(|code| say.set(Opt::Na, code)).join(" ")
            ),
            Self::Unordered { column, levels, gaps, unlisted } => {
                let mark = if levels.iter().any(|level| level.contains(',')) { "|" } else { "," };
                let order = (!levels.is_empty()).then(|| say.set(Opt::Levels, levels.join(mark)));
                let options =
                    order.into_iter().chain(gaps.iter().map(|gap| say.set(Opt::Na, gap))).join(" ");
                match (&unlisted[..], &levels[..]) {
                    ([], []) => format!(
                        "column `{column}` has answers that are no level of its scale. If they mark gaps, add\n    {options}"
                    ),
                    ([], _) => format!(
                        "column `{column}` holds words whose order is not plain. Put them in order, from low to \
                         high, in\n    {options}"
                    ),
                    _ => format!(
                        "column `{column}` has {}, which {} lacks; add it there, or to {} if it marks a gap",
                        Listing::names(unlisted),
                        say.name(Opt::Levels),
                        say.name(Opt::Na)
                    ),
                }
            }
            Self::Long(column) => format!(
                "this is a long table, with a row for each `{column}`; reshape it so that each `{column}` is a column"
            ),
            Self::Distances => {
                "its diagonal is zero or it has PHYLIP's form, so this is a matrix of distances; gltm needs the \
                measurements, or their correlations or covariances"
                    .into()
            }
            Self::Totals => {
                format!("a row at its foot is the sum or the mean of the others; remove such rows, or add {as_is}")
            }
            Self::SideBySide(column) => format!(
                "it seems to hold two tables side by side, of which the second begins at `{column}`; \
                 choose one with {}, or add {as_is} if each row is one observation",
                say.name(Opt::Columns)
            ),
            Self::MixedKinds { apart, meant } => format!(
                "it mixes coded columns (a few whole-number levels) with columns of another kind, \
                 and {} may not be measurements. Say which to use, for example:\n    {}",
                Listing::names(apart),
                say.set(Opt::Columns, meant.join(","))
            ),
            Self::NotApplicable(option, what) => {
                format!("{} does not apply to {what}", say.name(*option))
            }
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
