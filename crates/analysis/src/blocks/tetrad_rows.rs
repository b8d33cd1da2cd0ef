//! Single tetrads, estimated in the way that suits the data.

use crate::evidence::Evidence;
use crate::{AnalysisError, Control, Settings};
use gltm_fit::Estimate;
use gltm_linalg::Matrix;
use gltm_stats::effort;
use gltm_tetrad::{Form, Tetrad};
use gltm_tree::constraints::Implied;
use rayon::prelude::*;
use serde::Serialize;

/// One tetrad σ_ac σ_bd − σ_ad σ_bc.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct TetradRow {
    /// [a, b, c, d].
    pub variables: [String; 4],
    /// The rows behind it.
    pub n: usize,
    /// The estimate, in the data's units; for ordinal items, of polychoric correlations.
    pub estimate: f64,
    /// Its standard error; for ordinal items, a robust one.
    pub standard_error: f64,
    /// The estimate on the scale of correlations.
    pub standardised: f64,
    /// The estimate over its standard error.
    pub z: f64,
    /// The p-value, adjusted for all tetrads of its list.
    pub p_value: f64,
    /// The lower end of an interval that holds for all of them at once.
    pub low: f64,
    /// Its upper end.
    pub high: f64,
}

pub(super) struct Estimator<'a> {
    evidence: &'a Evidence,
    settings: &'a Settings,
    form: Form,
    /// Correlations that are not Pearson's, with independent units' influence on them.
    robust: Option<(&'a Estimate, Vec<Matrix>)>,
}

impl<'a> Estimator<'a> {
    pub fn new(
        evidence: &'a Evidence,
        estimate: Option<&'a Estimate>,
        form: Form,
        settings: &'a Settings,
    ) -> Self {
        let influences =
            estimate.and_then(|one| one.influences(effort::tetrads::robust_units(one.m())));
        Self { evidence, settings, form, robust: estimate.zip(influences) }
    }

    /// The worst `keep` of some quartets, which stand for `count`.
    pub fn worst_of(&self, quartets: &[[String; 4]], count: u128, keep: usize) -> Vec<TetradRow> {
        let row = |quartet: &[String; 4]| {
            let (n, tetrad) = self.estimate(quartet)?;
            let ((low, high), p_value) =
                (tetrad.interval(self.settings.alpha, count), tetrad.p_value(count));
            let Tetrad { variables, value: estimate, standard_error, standardised, z } = tetrad;
            Some(TetradRow {
                variables,
                n,
                estimate,
                standard_error,
                standardised,
                z,
                p_value,
                low,
                high,
            })
        };
        let mut rows: Vec<TetradRow> = quartets.par_iter().filter_map(row).collect();
        rows.sort_by(|a, b| b.z.abs().total_cmp(&a.z.abs()));
        rows.truncate(keep);
        rows
    }

    /// The worst of all tetrads that a model implies, and their number. The scan's Gaussian
    /// estimates are final for complete continuous rows, and otherwise choose a wider field.
    pub fn scan(
        &self,
        implied: Option<&Implied>,
        control: Control,
    ) -> Result<(u64, Vec<TetradRow>), AnalysisError> {
        let margin = match self.robust {
            Some(_) => effort::tetrads::ROBUST_MARGIN,
            None => self.evidence.rows_with_gaps().map_or(0, effort::tetrads::gaps_margin),
        };
        let keep = self.settings.top.saturating_add(margin);
        let found =
            gltm_tetrad::scan_under(self.evidence.screening()?, implied, self.form, keep, control)?;
        let quartets: Vec<[String; 4]> = found.worst.into_iter().map(|one| one.variables).collect();
        Ok((found.count as u64, self.worst_of(&quartets, found.count, self.settings.top)))
    }

    /// A tetrad and the rows behind it, unless there are none.
    fn estimate(&self, quartet: &[String; 4]) -> Option<(usize, Tetrad)> {
        let Some((estimate, influences)) = &self.robust else {
            let own = self.evidence.complete_in(quartet)?;
            return Some((own.n(), Tetrad::new(&own, quartet, self.form).ok()?));
        };
        let [a, b, c, d] =
            quartet.each_ref().map(|name| estimate.names().partition_point(|other| other < name));
        let n = [(a, c), (a, d), (b, c), (b, d)]
            .map(|(i, j)| estimate.count(i, j))
            .into_iter()
            .min()?;
        let correlations = (estimate.names(), estimate.correlation(), estimate.n());
        Some((n, Tetrad::robust(correlations, influences, quartet).ok()?)).filter(|_| n > 0)
    }
}
