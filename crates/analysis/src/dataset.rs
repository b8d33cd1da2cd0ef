//! The variables of one analysis, once they have been chosen.

use crate::{AnalysisError, Conflict, Control, Covariate, Note, Settings, prepare};
use gltm_fit::{Estimate, FitError};
use gltm_frame::{AnswerScale, Labels};
use gltm_stats::{Rows, Sample, SampleError};
use std::collections::BTreeMap;

/// The variables of one analysis. [`run`](crate::run) chooses them from a frame; a caller who has
/// just those variables can hand them to a command directly. With a tree, they must be its leaves.
#[derive(Clone, Debug)]
pub struct Dataset {
    pub(crate) numbers: Numbers,
    pub(crate) clusters: Option<Labels>,
    pub(crate) covariates: Vec<(String, Covariate)>,
    /// The places among the rows read of those that are left, once any has been dropped.
    pub(crate) kept: Option<Vec<usize>>,
    /// Other columns, which may name the rows or mark their clusters.
    pub(crate) unused: Vec<UnusedColumn>,
    /// The levels of the variables that have few.
    pub(crate) scales: Vec<AnswerScale>,
    /// What the file calls each variable, beside its name.
    pub(crate) labels: BTreeMap<String, String>,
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

#[derive(Clone, Debug)]
pub(crate) struct UnusedColumn {
    pub name: String,
    pub labels: Labels,
    /// Whether it surely is a label, and not perhaps a measurement.
    pub is_label: bool,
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
        Self {
            numbers,
            clusters: None,
            covariates: Vec::new(),
            kept: None,
            unused: Vec::new(),
            scales: Vec::new(),
            labels: BTreeMap::new(),
            notes: Vec::new(),
        }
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

    /// Allows for one more column. Rows in which it has a gap are left out.
    pub fn with_covariate(
        mut self,
        name: &str,
        covariate: Covariate,
    ) -> Result<Self, AnalysisError> {
        match &self.numbers {
            Numbers::Rows(rows) if rows.n() == covariate.len() => {
                self.covariates.push((name.into(), covariate))
            }
            Numbers::Rows(rows) => {
                return Err(
                    SampleError::Shape { values: covariate.len(), variables: rows.n() }.into()
                );
            }
            _ => return Err(Conflict::MatrixHasNoRows.into()),
        }
        Ok(self)
    }

    pub(crate) fn n(&self) -> usize {
        match &self.numbers {
            Numbers::Rows(rows) => rows.n(),
            Numbers::Moments(sample) | Numbers::Matrix(sample) => sample.n(),
        }
    }

    /// Keeps only these rows.
    pub(crate) fn keep_rows(&mut self, kept: &[usize]) -> Result<(), AnalysisError> {
        if let Numbers::Rows(rows) = &mut self.numbers {
            *rows = rows.take(kept)?;
        }
        let all_labels =
            self.clusters.iter_mut().chain(self.unused.iter_mut().map(|column| &mut column.labels));
        all_labels.for_each(|labels| *labels = labels.take(kept));
        self.covariates.iter_mut().for_each(|(_, covariate)| *covariate = covariate.take(kept));
        self.kept = Some(
            kept.iter().map(|&row| self.kept.as_ref().map_or(row, |before| before[row])).collect(),
        );
        Ok(())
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

/// One row, as a message points to it.
#[derive(Clone, Debug, PartialEq)]
pub struct RowName {
    /// Its place from 1.
    pub number: usize,
    /// A column that names it, and that name.
    pub label: Option<(String, String)>,
}

impl RowName {
    /// By the first label that no other row has.
    pub(crate) fn new(row: usize, columns: &[UnusedColumn]) -> Self {
        let own = |column: &UnusedColumn| {
            let label =
                column.labels.get(row).filter(|label| column.is_label && !label.is_empty())?;
            let is_unique = column.labels.iter().filter(|other| *other == label).count() == 1;
            is_unique.then(|| (column.name.clone(), label.to_owned()))
        };
        Self { number: row + 1, label: columns.iter().find_map(own) }
    }

    /// "the row with id `A17`", or "row 3" and then `among`.
    pub(crate) fn words(&self, among: &str) -> String {
        match &self.label {
            Some((column, label)) => format!("the row with {column} `{label}`"),
            None => format!("row {}{among}", self.number),
        }
    }
}
