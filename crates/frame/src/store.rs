//! A user's data, and what a place that holds them must provide.

use crate::{AnswerScale, Fault, FrameError, Labels, NamedMatrix, Notice, Opt, Place, Table};
use gltm_linalg::Matrix;
use gltm_stats::{Control, Moments, Rows};
use std::sync::Arc;

/// The rows by which a column's role is judged.
pub const HEAD_ROWS: usize = 200;

/// A table, a matrix or an array, in memory or in a file. A clone shares the data.
#[derive(Clone)]
pub struct Frame {
    store: Arc<dyn Store>,
    labels: Option<Box<Frame>>,
}

/// The mark between the whole and the fractional part of a number.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Decimal {
    /// 1,234.5
    Point,
    /// 1.234,5
    Comma,
}

/// How to read a frame. From `decimal` on, the options apply to files only.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Reading {
    /// The variables are in rows.
    pub transpose: bool,
    /// Further codes that mean a missing value, such as -99.
    pub missing_codes: Vec<String>,
    /// Rows labelled like summaries, and values that look like codes for a gap, are data.
    pub as_is: bool,
    /// Scales of worded answers, each from low to high.
    pub levels: Vec<Vec<String>>,
    /// The decimal mark, where the file cannot show it.
    pub decimal: Option<Decimal>,
    /// The first full row is the header, even if it is numbers.
    pub header: bool,
    /// The sheet of a workbook that has several.
    pub sheet: Option<String>,
    /// The table, from 1, of a file or sheet that has several.
    pub table: Option<usize>,
    /// The character between cells. A space stands for any run of spaces and tabs.
    pub separator: Option<char>,
    /// The encoding, by any of its names on the web, such as "latin1" or "shift_jis".
    pub encoding: Option<String>,
    /// The cells are pairs of allele counts, such as 7,34.
    pub counts: bool,
}

impl Reading {
    /// The first option that is set and applies only to text files.
    pub fn only_for_text(&self) -> Option<Opt> {
        let set = [
            (Opt::Separator, self.separator.is_some()),
            (Opt::Encoding, self.encoding.is_some()),
            (Opt::Counts, self.counts),
        ];
        set.into_iter().find(|option| option.1).map(|option| option.0)
    }

    /// The first option that is set and has no meaning for columns that have names and types.
    pub fn not_for_typed(&self) -> Option<Opt> {
        let set = [
            (Opt::Decimal, self.decimal.is_some()),
            (Opt::Header, self.header),
            (Opt::Sheet, self.sheet.is_some()),
            (Opt::Table, self.table.is_some()),
        ];
        set.into_iter().find(|option| option.1).map(|option| option.0).or(self.only_for_text())
    }
}

/// Observations that are each an F × T matrix.
#[derive(Clone, Debug, PartialEq)]
pub struct Array {
    /// The observations, F and T.
    pub shape: [usize; 3],
    /// The values, with the last axis running fastest.
    pub values: Vec<f64>,
}

/// A place that holds a frame. It gives what is there, and judges nothing.
pub trait Store: Send + Sync {
    /// The name that messages use.
    fn name(&self) -> &str;
    /// Whether it holds nothing at all, not even a file to read.
    fn is_empty(&self) -> bool {
        false
    }
    /// The data as a table.
    fn cells(&self, reading: &Reading) -> Result<Box<dyn Cells + '_>, FrameError>;
    /// The data as a correlation or covariance matrix.
    fn matrix(&self, reading: &Reading) -> Result<NamedMatrix, FrameError>;
    /// Whether the data have few enough rows to be a matrix. This must be quick.
    fn may_be_matrix(&self, reading: &Reading) -> Result<bool, FrameError>;
    /// The data as an array, if they are one.
    fn array(&self) -> Result<Option<Array>, FrameError>;
}

/// The cells of a table, which are read a choice of columns at a time.
pub trait Cells {
    /// The name that messages use.
    fn name(&self) -> &str;
    /// What the first rows show of each column.
    fn heads(&self) -> Vec<Head>;
    /// Whether the columns came with names.
    fn has_header(&self) -> bool;
    /// What was decided in opening it.
    fn notices(&self) -> Vec<Notice>;
    /// Reads the columns `numbers` and `labels`, which exist.
    fn read(
        &self,
        numbers: &[usize],
        labels: LabelColumns,
        control: Control,
    ) -> Result<Body<Matrix>, FrameError>;
    /// The moments of columns that exist, without holding their rows. It gives `None` as soon as a
    /// block of rows is not [plain](crate::suspects::are_plain), or if it has no such way.
    fn stream(&self, _numbers: &[usize], _: Control) -> Result<Option<Streamed>, FrameError> {
        Ok(None)
    }
}

/// The columns to read as text.
#[derive(Clone, Copy, Debug, Default)]
pub struct LabelColumns<'a> {
    /// The columns.
    pub all: &'a [usize],
    /// How many of the first must have a label in every row.
    pub required: usize,
}

impl<'a> From<&'a [usize]> for LabelColumns<'a> {
    fn from(all: &'a [usize]) -> Self {
        Self { all, required: all.len() }
    }
}

/// What the first [`HEAD_ROWS`] rows show of a column.
#[derive(Clone, Debug, Default)]
pub struct Head {
    /// Its name; V1, V2, … by position if it has none.
    pub name: String,
    /// Whether the other columns have names and this one has none.
    pub is_unnamed: bool,
    /// What the file says that it is, such as an item's wording.
    pub label: Option<String>,
    /// What the file says that its values mean.
    pub value_labels: Vec<(f64, String)>,
    /// Its cells as text, without the gaps.
    pub cells: Vec<String>,
    /// How many of them are written as numbers.
    pub numbers: usize,
    /// The values of those that have one.
    pub values: Vec<f64>,
}

/// Some columns of a table.
#[derive(Clone, Debug)]
pub struct Body<R = Rows> {
    /// The numbers, one row a column of the matrix, with NaN for gaps.
    pub rows: R,
    /// The columns that were read as labels.
    pub labels: Vec<Labels>,
    /// What holds no row: remarks, summaries at the foot, and repeats of the header.
    pub skipped: Vec<Place>,
    /// The levels of the columns that may be items. A [`Table`] finds them; a store leaves this empty.
    pub scales: Vec<AnswerScale>,
}

/// What is left of rows that were streamed.
#[derive(Clone, Debug)]
pub struct Streamed {
    /// Their moments.
    pub moments: Moments,
    /// The values of the [last rows](crate::suspects::FOOT_ROWS), one row after another.
    pub foot: Vec<f64>,
    /// What holds no row.
    pub skipped: Vec<Place>,
}

impl Frame {
    /// The data that a store holds.
    pub fn from_store(store: impl Store + 'static) -> Self {
        Self { store: Arc::new(store), labels: None }
    }

    /// An array, with a table that has a row of labels for each of its observations.
    pub fn with_labels(self, labels: Frame) -> Self {
        Self { labels: Some(Box::new(labels)), ..self }
    }

    /// The name that messages use.
    pub fn name(&self) -> &str {
        self.store.name()
    }

    /// Whether this is a frame in memory without any column.
    pub fn is_empty(&self) -> bool {
        self.store.is_empty()
    }

    /// A fault of this frame.
    pub fn error(&self, fault: impl Into<Fault>) -> FrameError {
        FrameError::new(self.name(), fault)
    }

    /// The frame as a table of rows, with what each column holds.
    pub fn table(&self, reading: &Reading) -> Result<Table<'_>, FrameError> {
        Ok(Table::new(self.store.cells(reading)?, reading))
    }

    /// The frame as a correlation or covariance matrix.
    pub fn matrix(&self, reading: &Reading) -> Result<NamedMatrix, FrameError> {
        let found = self.store.matrix(reading)?;
        if found.are_distances() { Err(self.error(Fault::Distances)) } else { Ok(found) }
    }

    /// Whether the frame holds such a matrix, or distances, rather than rows.
    pub fn is_matrix(&self, reading: &Reading) -> Result<bool, FrameError> {
        let may_be = self.store.may_be_matrix(reading)?;
        Ok(may_be && self.store.matrix(reading).is_ok_and(|found| found.looks_symmetric()))
    }

    /// The frame as an array, if it is one.
    pub fn array(&self) -> Result<Option<Array>, FrameError> {
        self.store.array()
    }

    /// The table that [`Frame::with_labels`] gave it.
    pub fn labels(&self) -> Option<&Frame> {
        self.labels.as_deref()
    }
}

impl std::fmt::Debug for Frame {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        out.debug_tuple("Frame").field(&self.name()).finish()
    }
}
