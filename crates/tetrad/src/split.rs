//! All tetrads of a split at once.

use crate::TetradError;
use gltm_linalg::{Cholesky, Eigen};
use gltm_stats::{Sample, tail};

/// The test that the covariances between two sets of variables have rank at most one.
#[derive(Clone, Debug, PartialEq)]
pub struct SplitTest {
    /// The canonical correlations r_k, largest first.
    pub canonical_correlations: Vec<f64>,
    /// −(ν − (m + 1)/2) Σ_{k ≥ 2} ln(1 − r_k²).
    pub statistic: f64,
    /// (|A| − 1)(|B| − 1).
    pub df: usize,
    /// From χ², which is conservative at small n.
    pub p_value: f64,
}

/// Tests the split of the variables named in `side` from all the others.
pub fn split_test(sample: &Sample, side: &[impl AsRef<str>]) -> Result<SplitTest, TetradError> {
    let side = sample.positions(side)?;
    let (r, m) = (sample.correlation(), sample.m());
    let (a, b): (Vec<usize>, Vec<usize>) = (0..m).partition(|i| side.contains(i));
    let (a, b) = if a.len() <= b.len() { (a, b) } else { (b, a) };
    if a.len() < 2 {
        return Err(TetradError::SmallSide);
    }
    let factor = |side: &[usize]| {
        let factor = Cholesky::new(&r.block(side)).ok().filter(|_| sample.dof() >= m);
        factor.ok_or(TetradError::TooFewRows { n: sample.n(), m })
    };
    let between = factor(&b)?.whiten(factor(&a)?.whiten(r.select(&a, &b)).transpose());
    let squares = Eigen::new(&between.inner_square()).values;
    let log_lambda: f64 = squares[1..].iter().map(|square| (-square.max(0.0)).ln_1p()).sum();
    let statistic = -(sample.dof() as f64 - (m as f64 + 1.0) / 2.0) * log_lambda;
    let df = (a.len() - 1) * (b.len() - 1);
    Ok(SplitTest {
        canonical_correlations: squares.iter().map(|square| square.max(0.0).sqrt()).collect(),
        statistic,
        df,
        p_value: tail::chi_square(statistic, df as f64),
    })
}
