//! One unit's score with the fit's share removed, read off for pairs, for probes and as a whole.

use super::Hypothesis;
use super::metric::Metric;
use super::projection::{Information, Tangent};
use crate::FitError;
use crate::estimate::kind::UnitScore;
use gltm_linalg::{Matrix, pairs, vector};

/// How much a unit pulls the fit towards itself.
pub(super) struct Leverage {
    /// sᵀI⁻¹s, with s its scores along the fit's directions.
    pub of_unit: f64,
    /// The share of that which falls on a typical row of it.
    pub concentration: f64,
}

pub(super) struct Reader<'a> {
    pub tangent: Tangent<'a>,
    pub metric: Metric<'a>,
    pub information: Information,
    /// The pairs that are observed together.
    pub pairs: Vec<(usize, usize)>,
    /// What gives each of their scores, and then each probe's, a variance of about one.
    pub scales: Vec<f64>,
}

impl<'a> Reader<'a> {
    pub fn new(hypothesis: &'a Hypothesis) -> Result<Self, FitError> {
        let Hypothesis { estimate, directions, .. } = hypothesis;
        let tangent = Tangent::new(hypothesis);
        let metric = Metric::new(hypothesis, &tangent)?;
        let selves: Vec<[usize; 2]> = (0..directions.vectors.cols()).map(|a| [a, a]).collect();
        let lengths = directions.forms(&metric.lengths(), &selves);
        let probe_scale = |&[a, b]: &[usize; 2]| 1.0 / (lengths[a] * lengths[b]).max(1e-200).sqrt();
        let pairs: Vec<_> =
            pairs(estimate.m()).filter(|&(i, j)| estimate.count(i, j) > 0).collect();
        let scales = pairs
            .iter()
            .map(|&at| metric.pair_scale(at))
            .chain(directions.probes.iter().map(probe_scale))
            .collect();
        let information = Information::new(&metric.information(&tangent))?;
        Ok(Self { tangent, metric, information, pairs, scales })
    }

    /// The number of a unit's local scores, and of the entries of its whole score.
    pub fn sizes(&self) -> (usize, usize) {
        (self.scales.len(), self.metric.entries(self.tangent.u.rows()))
    }

    /// The entries of the whole score that the fit leaves free.
    pub fn dimension(&self) -> usize {
        self.sizes().1.saturating_sub(self.tangent.dimension())
    }

    /// Writes one unit's local and whole scores.
    pub fn read(&self, score: UnitScore, local: &mut [f32], whole: &mut [f32]) -> Leverage {
        let UnitScore { matrix: mut g, concentration, .. } = score;
        let of_unit = self.remove_fitted_part(&mut g);
        let directions = self.tangent.directions;
        let values =
            self.pairs.iter().map(|&at| g[at]).chain(directions.forms(&g, &directions.probes));
        values.enumerate().for_each(|(k, value)| local[k] = (value * self.scales[k]) as f32);
        self.metric.whiten(&g, |k, value| whole[k] = value as f32);
        Leverage { of_unit, concentration }
    }

    /// The variance of each local score, from those of the pairs' scores taken as independent.
    pub fn local_variances(&self, of_pairs: &Matrix) -> Vec<f64> {
        let squares = self.tangent.directions.vectors.map(|x| x * x);
        let products = of_pairs.times(&squares);
        let of_probes = self
            .tangent
            .directions
            .probes
            .iter()
            .map(|&[a, b]| vector::dot(products.col(a), squares.col(b)));
        let all = self.pairs.iter().map(|&at| of_pairs[at]).chain(of_probes);
        all.zip(&self.scales).map(|(variance, scale)| variance * scale * scale).collect()
    }

    /// Subtracts the score of the move that this one would cause, and gives its leverage.
    pub fn remove_fitted_part(&self, g: &mut Matrix) -> f64 {
        let scores = self.tangent.scores(g);
        let shift = self.information.solve(&scores);
        let leverage = vector::dot(&scores, &shift);
        g.add_scaled(-1.0, &self.metric.of_shift(&self.tangent.spread(shift)));
        leverage
    }
}
