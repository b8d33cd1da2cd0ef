//! How a move of Σ changes the mean score, which also says how long a score is.

use super::Hypothesis;
use super::projection::Tangent;
use crate::FitError;
use gltm_linalg::{Cholesky, Matrix, pairs};

pub(super) enum Metric<'a> {
    /// The Gaussian likelihood's: a move ∂Σ gives K ∂Σ K.
    Gaussian {
        k: Matrix,
        /// K times the tangent's u and v.
        sides: [Matrix; 2],
        /// C with C Cᵀ = K⁻¹, so that CᵀGC has uncorrelated entries.
        whitener: Matrix,
    },
    /// The pairwise likelihood's: each entry of ∂Σ is multiplied by the pair's weight.
    Pairs { weights: &'a Matrix, sides: [Matrix; 2] },
}

impl<'a> Metric<'a> {
    pub fn new(hypothesis: &'a Hypothesis, tangent: &Tangent) -> Result<Self, FitError> {
        if let Some(pairs) = &hypothesis.point.pairs {
            return Ok(Self::Pairs {
                weights: &pairs.expected,
                sides: [tangent.u.clone(), tangent.v.clone()],
            });
        }
        // With gaps one mean precision stands for all patterns. Any other projection than the exact
        // one leaves more variance in the flips, so this can only make the test conservative.
        let k = hypothesis.estimate.kind().strata(&hypothesis.point, 1)?.swap_remove(0).precision;
        let whitener = Cholesky::new(&k)?.lower_inverse().transpose();
        Ok(Self::Gaussian { sides: [k.times(&tangent.u), k.times(&tangent.v)], whitener, k })
    }

    /// The expected information of one row about the tangent's directions.
    pub fn information(&self, tangent: &Tangent) -> Matrix {
        match self {
            Self::Gaussian { k, .. } => tangent.gaussian_information(k, None),
            Self::Pairs { weights, .. } => tangent.weighted_information(weights),
        }
    }

    /// The score that is caused by moving along each column of the tangent by its `shift`.
    pub fn of_shift(&self, shift: &[f64]) -> Matrix {
        let (Self::Gaussian { sides: [u, v], .. } | Self::Pairs { sides: [u, v], .. }) = self;
        let half = Matrix::from_fn(u.rows(), shift.len(), |i, k| u[(i, k)] * shift[k]).times_t(v);
        let mut moved = half.transpose();
        moved.add_scaled(1.0, &half);
        if let Self::Pairs { weights, .. } = self {
            moved
                .values_mut()
                .iter_mut()
                .zip(weights.values())
                .for_each(|(x, weight)| *x *= weight);
        }
        moved
    }

    /// The score that is caused by adding one to a pair's covariance.
    pub fn of_pair(&self, (i, j): (usize, usize)) -> Matrix {
        match self {
            Self::Gaussian { k, .. } => {
                Matrix::symmetric(k.rows(), |a, b| k[(a, i)] * k[(b, j)] + k[(a, j)] * k[(b, i)])
            }
            Self::Pairs { weights, .. } => {
                let mut score = Matrix::zeros(weights.rows(), weights.rows());
                score.set_both(i, j, weights[(i, j)]);
                score
            }
        }
    }

    /// About the inverse of the standard deviation of one row's score for a pair.
    pub fn pair_scale(&self, (i, j): (usize, usize)) -> f64 {
        match self {
            Self::Gaussian { k, .. } => 1.0 / (k[(i, i)] * k[(j, j)]).sqrt(),
            Self::Pairs { weights, .. } if weights[(i, j)] > 0.0 => 1.0 / weights[(i, j)].sqrt(),
            Self::Pairs { .. } => 0.0,
        }
    }

    /// A matrix L such that aᵀLa bᵀLb is about the variance of one row's aᵀGb.
    pub fn lengths(&self) -> Matrix {
        match self {
            Self::Gaussian { k, .. } => k.clone(),
            Self::Pairs { weights, .. } => Matrix::identity(weights.rows()),
        }
    }

    /// The entries of a score, each with about unit variance and as little correlated as can be.
    pub fn whiten(&self, g: &Matrix, mut take: impl FnMut(usize, f64)) {
        let m = g.rows();
        match self {
            Self::Gaussian { whitener, .. } => {
                let white = whitener.sandwich(g);
                let diagonal = (0..m).map(|i| white[(i, i)] * std::f64::consts::FRAC_1_SQRT_2);
                pairs(m)
                    .map(|at| white[at])
                    .chain(diagonal)
                    .enumerate()
                    .for_each(|(k, value)| take(k, value));
            }
            Self::Pairs { .. } => {
                pairs(m).enumerate().for_each(|(k, at)| take(k, g[at] * self.pair_scale(at)))
            }
        }
    }

    /// The move of Σ that would cause a score with those entries.
    pub fn shift_of(&self, m: usize, entries: &[f64]) -> Matrix {
        let mut white = Matrix::zeros(m, m);
        pairs(m).zip(entries).for_each(|((i, j), &entry)| white.set_both(i, j, entry));
        match self {
            Self::Gaussian { whitener, .. } => {
                let diagonal = entries[entries.len() - m..].iter().enumerate();
                diagonal.for_each(|(i, entry)| white[(i, i)] = entry * std::f64::consts::SQRT_2);
                whitener.transpose().sandwich(&white)
            }
            Self::Pairs { .. } => {
                Matrix::symmetric(m, |i, j| white[(i, j)] * self.pair_scale((i, j)))
            }
        }
    }

    /// The sum of the squares of those entries.
    pub fn squared_length(&self, g: &Matrix) -> f64 {
        let mut sum = 0.0;
        self.whiten(g, |_, entry| sum += entry * entry);
        sum
    }

    /// The number of those entries.
    pub fn entries(&self, m: usize) -> usize {
        match self {
            Self::Gaussian { .. } => m * (m + 1) / 2,
            Self::Pairs { .. } => m * (m - 1) / 2,
        }
    }
}
