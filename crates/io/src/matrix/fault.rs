//! Why text is no matrix.

use gltm_frame::{Cause, Idiom, Opt, Worded};

/// Why a file cannot be read as a correlation or covariance matrix. Lines count from 1.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum MatrixFault {
    /// No line ends in numbers.
    NoNumbers,
    /// This line has this text among its entries.
    NoNumber(usize, String),
    /// Most lines fit no shape.
    NoShape {
        /// The lines of numbers.
        rows: usize,
        /// The first that does not fit.
        line: usize,
        /// Its entries.
        entries: usize,
    },
    /// One line does not fit the shape of the others.
    RowLength {
        /// The line.
        line: usize,
        /// Its entries.
        entries: usize,
        /// The entries that it should have.
        needed: usize,
    },
    /// This entry reads under both decimal marks.
    DoubtfulMark(String),
    /// The entries are printed as correlations, and the diagonal is not one.
    DiagonalNotOne,
    /// A triangle reads both with and without a diagonal.
    DoubtfulDiagonal,
    /// There are so many names for so many variables.
    NameCount(usize, usize),
    /// The variable without a row of its own has no name.
    Unnamed,
    /// The rows and the columns are in different orders.
    DifferentOrders,
}

impl Cause for MatrixFault {}

impl Worded for MatrixFault {
    fn words(&self, say: Idiom) -> String {
        match self {
            Self::NoNumbers => "it holds no matrix of numbers".into(),
            Self::NoNumber(line, text) => format!("line {line}: `{text}` is no number"),
            Self::NoShape { rows, line, entries } => format!(
                "this is no square or triangular matrix ({rows} lines of numbers, of which line \
                 {line} has {entries}); {} is for matrices, and a table of rows needs none",
                say.name(Opt::N)
            ),
            Self::RowLength { line, entries, needed } => {
                format!("line {line} has {entries} entries where the matrix needs {needed}")
            }
            Self::DoubtfulMark(cell) => format!(
                "the mark in `{cell}` could set off decimals or thousands; use {}",
                say.name(Opt::Decimal)
            ),
            Self::DiagonalNotOne => format!(
                "its diagonal is not 1. Put 1 in place of reliabilities, or add a line of names if \
                 the diagonal is left out; if these are covariances, add {}",
                say.name(Opt::AsIs)
            ),
            Self::DoubtfulDiagonal => {
                "this triangle could be covariances, or correlations without \
                their diagonal; add a line with the variables' names"
                    .into()
            }
            Self::NameCount(names, variables) => {
                format!("it has {names} names for {variables} variables")
            }
            Self::Unnamed => {
                "one variable has no row of its own, and no line of names gives it".into()
            }
            Self::DifferentOrders => {
                "its rows and its columns name the variables in different orders".into()
            }
        }
    }
}
