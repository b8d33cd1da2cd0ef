//! Frames that a caller holds in memory.

use crate::{Array, Cells, Column, Fault, Frame, FrameError, NamedMatrix, Reading, Store, Typed};
use gltm_stats::Rows;

impl Frame {
    /// A table of columns of one length. `name` is what messages call it. A square table of
    /// numbers can also be read as a correlation or covariance matrix.
    pub fn new(name: &str, columns: Vec<Column>) -> Result<Self, FrameError> {
        Ok(Self::from_store(Memory {
            name: name.into(),
            content: Content::Columns(Typed::new(name, columns)?),
        }))
    }

    /// No data, for a command that can do without.
    pub fn empty() -> Self {
        Self::new("no data", Vec::new()).expect("no column is ragged")
    }

    /// A table of numbers.
    pub fn from_rows(name: &str, rows: &Rows) -> Self {
        let column = |(i, name): (usize, &String)| {
            Column::numbers(name, rows.observations().columns().map(|row| row[i]))
        };
        let columns = rows.names().iter().enumerate().map(column).collect();
        Self::new(name, columns).expect("columns of one length")
    }

    /// An array of curves or matrices, which needs [labels](Frame::with_labels).
    pub fn from_array(name: &str, array: Array) -> Result<Self, FrameError> {
        match array.shape.iter().try_fold(1usize, |total, &size| total.checked_mul(size)) {
            Some(total) if total == array.values.len() => {
                Ok(Self::from_store(Memory { name: name.into(), content: Content::Array(array) }))
            }
            _ => Err(FrameError::new(name, Fault::ArrayShape)),
        }
    }
}

struct Memory {
    name: String,
    content: Content,
}

enum Content {
    Columns(Typed),
    Array(Array),
}

impl Memory {
    fn columns(&self, reading: &Reading) -> Result<Typed, FrameError> {
        let fault = match (&self.content, reading.not_for_typed()) {
            (_, Some(option)) => Fault::NotApplicable(option, "a table in memory"),
            (Content::Array(_), _) => Fault::Array,
            (Content::Columns(columns), _) => return Ok(columns.clone()),
        };
        Err(FrameError::new(&self.name, fault))
    }
}

impl Store for Memory {
    fn name(&self) -> &str {
        &self.name
    }

    fn is_empty(&self) -> bool {
        matches!(&self.content, Content::Columns(columns) if columns.is_empty())
    }

    fn cells(&self, reading: &Reading) -> Result<Box<dyn Cells + '_>, FrameError> {
        Ok(self.columns(reading)?.cells(reading))
    }

    fn matrix(&self, reading: &Reading) -> Result<NamedMatrix, FrameError> {
        self.columns(reading)?.matrix(reading)
    }

    fn may_be_matrix(&self, _: &Reading) -> Result<bool, FrameError> {
        Ok(true)
    }

    fn array(&self) -> Result<Option<Array>, FrameError> {
        Ok(if let Content::Array(array) = &self.content { Some(array.clone()) } else { None })
    }
}
