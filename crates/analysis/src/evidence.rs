//! The rows as the thesis's posterior and tetrads need them: complete, and taken as Gaussian.

use crate::{EvidenceNote, Note, SampleInfo, Settings};
use gltm_stats::{Centring, Moments, Rows, Sample, SampleError};
use std::sync::OnceLock;

/// The variables are in order of name.
pub(crate) struct Evidence {
    /// The complete rows' moments, unless they are too few.
    pub complete: Option<Sample>,
    /// The rows, if they have gaps.
    rows: Option<Rows>,
    screening: OnceLock<Result<Sample, SampleError>>,
    centring: Centring,
    /// How these data depart from what the theory assumes.
    caveats: Vec<EvidenceNote>,
}

impl Evidence {
    pub fn new(
        complete: Option<&Sample>,
        rows_with_gaps: Option<Rows>,
        sample: &SampleInfo,
        settings: &Settings,
    ) -> Self {
        let caveats = [
            (sample.gaps > 0).then_some(EvidenceNote::CompleteRows),
            sample.kind.has_items.then_some(EvidenceNote::ItemScores),
            sample.independent_groups.map(|_| EvidenceNote::AssumesIndependence),
        ];
        Self {
            complete: complete.map(Sample::sorted),
            rows: rows_with_gaps.map(Rows::sorted),
            screening: OnceLock::new(),
            centring: settings.centring(),
            caveats: caveats.into_iter().flatten().collect(),
        }
    }

    pub fn names(&self) -> &[String] {
        let of_complete = self.complete.as_ref().map(Sample::names);
        self.rows.as_ref().map(Rows::names).or(of_complete).unwrap_or_default()
    }

    /// The number of rows, if they have gaps.
    pub fn rows_with_gaps(&self) -> Option<usize> {
        self.rows.as_ref().map(Rows::n)
    }

    /// The number of complete rows, or 0 if they are too few to use.
    pub fn complete_rows(&self) -> usize {
        self.complete.as_ref().map_or(0, Sample::n)
    }

    /// The moments of the rows that are complete in these variables, unless they are too few.
    pub fn complete_in(&self, names: &[String]) -> Option<Sample> {
        match &self.rows {
            Some(rows) => rows.select(names).ok()?.complete_sample(self.centring),
            None => self.complete.as_ref()?.select(names).ok(),
        }
    }

    /// A sample that only decides which triples and quartets to look at. With gaps it has the
    /// means in them, so no reported number may come from it.
    pub fn screening(&self) -> Result<&Sample, SampleError> {
        let Some(rows) = &self.rows else {
            return self.complete.as_ref().ok_or(SampleError::TooFewRows(0));
        };
        let with_means = || {
            let standard = rows.standardised(self.centring)?.0;
            let filled = standard.observations().map(|x| if x.is_nan() { 0.0 } else { x });
            Sample::from_moments(rows.names(), &Moments::of(&filled), self.centring)
        };
        self.screening.get_or_init(with_means).as_ref().map_err(Clone::clone)
    }

    pub fn caveats(&self) -> impl Iterator<Item = Note> {
        self.caveats.iter().map(|&caveat| caveat.into())
    }
}
