//! A file as the store of a frame.

use crate::table::{self, TextTable};
use crate::{Input, array, matrix};
use gltm_frame::{Array, Cells, Fault, Frame, FrameError, NamedMatrix, Reading, Store};

/// A printed matrix has at most this many lines of titles, descriptives and notes.
const LINES_BESIDE_MATRIX: usize = 12;
/// Wider files are not tried as a matrix, which would mean reading them whole.
const WIDEST_MATRIX: usize = 5000;

impl Input {
    /// The file as a frame. Nothing is read until it is used, and then only what is needed.
    pub fn into_frame(self) -> Frame {
        Frame::from_store(self)
    }

    fn as_text(&self, reading: &Reading) -> Result<Self, FrameError> {
        if self.is_array()? {
            return Err(self.error(Fault::Array));
        }
        self.clone().flattened(reading.sheet.as_deref())
    }
}

impl Store for Input {
    fn name(&self) -> &str {
        self.name()
    }

    fn cells(&self, reading: &Reading) -> Result<Box<dyn Cells + '_>, FrameError> {
        Ok(Box::new(TextTable::open(self.as_text(reading)?, reading)?))
    }

    fn matrix(&self, reading: &Reading) -> Result<NamedMatrix, FrameError> {
        let text = self.as_text(reading)?.read_text()?;
        matrix::parse(&text, reading).map_err(|fault| self.error(fault))
    }

    fn may_be_matrix(&self, reading: &Reading) -> Result<bool, FrameError> {
        let lines = table::head(&self.as_text(reading)?)?.1;
        let widest = lines.iter().map(|line| line.cells.len()).max().unwrap_or(0);
        Ok(lines.len() <= widest + LINES_BESIDE_MATRIX && widest <= WIDEST_MATRIX)
    }

    fn array(&self) -> Result<Option<Array>, FrameError> {
        self.is_array()?.then(|| array::read(self)).transpose()
    }
}
