//! One unit's score with the fit's share removed, read off for pairs, for probes and as a whole.

use super::projection::{Information, Tangent};
use super::{Directions, Hypothesis};
use crate::FitError;
use crate::estimate::kind::UnitScore;
use gltm_linalg::{Cholesky, Matrix, pairs, vector};

/// How much a unit pulls the fit towards itself.
pub(super) struct Leverage {
    /// sᵀI⁻¹s, with s its scores along the fit's directions.
    pub of_unit: f64,
    /// The share of that which falls on a typical row of it.
    pub concentration: f64,
}

pub(super) struct Reader<'a> {
    directions: &'a Directions<'a>,
    tangent: Tangent<'a>,
    information: Information,
    ku: Matrix,
    kv: Matrix,
    /// C with C Cᵀ = K⁻¹, so that CᵀGC has uncorrelated entries.
    whitener: Matrix,
    /// 1/√K_ii for each variable.
    pair_scales: Vec<f64>,
    /// 1/√(aᵀKa bᵀKb) for each probe.
    probe_scales: Vec<f64>,
    /// The pairs that are observed together.
    pub pairs: Vec<(usize, usize)>,
}

impl<'a> Reader<'a> {
    pub fn new(hypothesis: &'a Hypothesis) -> Result<Self, FitError> {
        let Hypothesis { estimate, point, directions } = hypothesis;
        let tangent = Tangent::new(hypothesis);
        // With gaps one mean precision stands for all patterns. Any other projection than the exact
        // one leaves more variance in the flips, so this can only make the test conservative.
        let precisions = estimate.kind().precisions(point, 1)?;
        let k = &precisions[0].1;
        let selves: Vec<[usize; 2]> = (0..directions.vectors.cols()).map(|a| [a, a]).collect();
        let lengths = directions.forms(k, &selves);
        let probe_scale = |&[a, b]: &[usize; 2]| 1.0 / (lengths[a] * lengths[b]).max(1e-200).sqrt();
        Ok(Self {
            directions,
            information: tangent.information(&precisions)?,
            ku: k.times(&tangent.u),
            kv: k.times(&tangent.v),
            tangent,
            whitener: Cholesky::new(k)?.lower_inverse().transpose(),
            pair_scales: k.diagonal().iter().map(|x| 1.0 / x.sqrt()).collect(),
            probe_scales: directions.probes.iter().map(probe_scale).collect(),
            pairs: pairs(estimate.m()).filter(|&(i, j)| estimate.count(i, j) > 0).collect(),
        })
    }

    /// The number of a unit's local scores, and of the entries of its whole score.
    pub fn sizes(&self) -> (usize, usize) {
        let m = self.whitener.rows();
        (self.pairs.len() + self.probe_scales.len(), m * (m + 1) / 2)
    }

    /// Writes one unit's local and whole scores.
    pub fn read(&self, score: UnitScore, local: &mut [f32], whole: &mut [f32]) -> Leverage {
        let UnitScore { matrix: mut g, concentration } = score;
        let of_unit = self.remove_fitted_part(&mut g);
        let (of_pairs, of_probes) = local.split_at_mut(self.pairs.len());
        self.read_pairs(&g, of_pairs);
        self.read_probes(&g, of_probes);
        self.read_whole(&g, whole);
        Leverage { of_unit, concentration }
    }

    /// Subtracts K ∂Σ K for the move ∂Σ that this score would cause, and gives its leverage.
    fn remove_fitted_part(&self, g: &mut Matrix) -> f64 {
        let scores = self.tangent.scores(g);
        let shift = self.information.solve(&scores);
        let shifted = Matrix::from_fn(g.rows(), shift.len(), |i, k| self.ku[(i, k)] * shift[k]);
        let moved = shifted.times_t(&self.kv);
        g.add_scaled(-1.0, &moved);
        g.add_scaled(-1.0, &moved.transpose());
        vector::dot(&scores, &shift)
    }

    fn read_pairs(&self, g: &Matrix, out: &mut [f32]) {
        for (out, &(i, j)) in out.iter_mut().zip(&self.pairs) {
            *out = (g[(i, j)] * self.pair_scales[i] * self.pair_scales[j]) as f32;
        }
    }

    fn read_probes(&self, g: &Matrix, out: &mut [f32]) {
        let forms = self.directions.forms(g, &self.directions.probes);
        for ((out, form), scale) in out.iter_mut().zip(forms).zip(&self.probe_scales) {
            *out = (scale * form) as f32;
        }
    }

    fn read_whole(&self, g: &Matrix, out: &mut [f32]) {
        let (white, m) = (self.whitener.sandwich(g), g.rows());
        let diagonal = (0..m).map(|i| white[(i, i)] * std::f64::consts::FRAC_1_SQRT_2);
        let entries = pairs(m).map(|at| white[at]).chain(diagonal);
        entries.enumerate().for_each(|(k, value)| out[k] = value as f32);
    }
}
