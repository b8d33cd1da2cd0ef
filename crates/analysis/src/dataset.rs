//! The variables of one analysis, once they have been chosen.

use crate::{AnalysisError, Conflict, Control, Note, Settings, prepare};
use gltm_fit::{Estimate, FitError};
use gltm_frame::Labels;
use gltm_stats::{Rows, Sample};

/// The variables of one analysis. [`run`](crate::run) chooses them from a frame; a caller who has
/// just those variables can hand them to a command directly. With a tree, they must be its leaves.
#[derive(Clone, Debug)]
pub struct Dataset {
    pub(crate) numbers: Numbers,
    pub(crate) clusters: Option<Labels>,
    /// What choosing them had to say.
    pub(crate) notes: Vec<Note>,
}

#[derive(Clone, Debug)]
pub(crate) enum Numbers {
    Rows(Rows),
    /// Of complete continuous rows that were not kept.
    Moments(Sample),
    Matrix(Sample),
}

impl Dataset {
    /// Rows, with NaN for gaps.
    pub fn rows(rows: Rows) -> Self {
        Self::new(Numbers::Rows(rows))
    }

    /// A covariance or correlation matrix.
    pub fn matrix(sample: Sample) -> Self {
        Self::new(Numbers::Matrix(sample))
    }

    pub(crate) fn moments(sample: Sample) -> Self {
        Self::new(Numbers::Moments(sample))
    }

    fn new(numbers: Numbers) -> Self {
        Self { numbers, clusters: None, notes: Vec::new() }
    }

    /// Says which rows may depend on each other: those with the same label.
    pub fn with_clusters(self, labels: Labels) -> Result<Self, AnalysisError> {
        match &self.numbers {
            Numbers::Rows(rows) if rows.n() == labels.len() => {
                Ok(Self { clusters: Some(labels), ..self })
            }
            Numbers::Rows(_) => Err(FitError::Dependence.into()),
            _ => Err(Conflict::MatrixHasNoRows.into()),
        }
    }

    pub(crate) fn with_notes(self, notes: Vec<Note>) -> Self {
        Self { notes, ..self }
    }

    /// The variables' names.
    pub fn names(&self) -> &[String] {
        match &self.numbers {
            Numbers::Rows(rows) => rows.names(),
            Numbers::Moments(sample) | Numbers::Matrix(sample) => sample.names(),
        }
    }

    /// The correlations as every command estimates them under these settings.
    pub fn estimate(
        self,
        settings: &Settings,
        control: Control,
    ) -> Result<Estimate, AnalysisError> {
        Ok(prepare::for_fitting(self, None, settings, control)?.0)
    }
}
