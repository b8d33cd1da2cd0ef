//! The statistic T = Qᵀ V⁻¹ Q of a set of tetrads.

use crate::{Form, Quartet, TetradError, covariance, unbiased_minor};
use gltm_linalg::{Cholesky, Matrix, independent_columns, vector};
use gltm_stats::{Counter, Progress, Sample, Seed, Wishart, tail};
use rayon::prelude::*;

/// A tetrad with less than this share of its variance to itself is redundant.
const REDUNDANT: f64 = 1e-10;

/// The joint test of some tetrads.
#[derive(Clone, Debug, PartialEq)]
pub struct JointTest {
    /// T.
    pub statistic: f64,
    /// The number of tetrads that earlier ones do not determine.
    pub df: usize,
    /// From χ². It is very conservative for the unbiased form; see [`bootstrap`].
    pub p_value: f64,
}

/// Tests that the tetrads of these quartets, given as places in the sample, all vanish.
pub fn joint_test(sample: &Sample, quartets: &[Quartet], form: Form) -> JointTest {
    let (statistic, df) = statistic(sample.correlation(), size(sample, form), quartets, form);
    JointTest { statistic, df, p_value: tail::chi_square(statistic, df as f64) }
}

fn size(sample: &Sample, form: Form) -> usize {
    if form == Form::Classical { sample.n() } else { sample.dof() }
}

/// T and its degrees of freedom, with V taken at the sample covariance or correlation matrix.
/// `size` is ν, or n for the classical form.
pub fn statistic(matrix: &Matrix, size: usize, quartets: &[Quartet], form: Form) -> (f64, usize) {
    let minor = |&quartet: &Quartet| match form {
        Form::Unbiased => unbiased_minor(matrix, size, quartet),
        Form::Classical => matrix.minor(quartet),
    };
    let v = covariance(matrix, size, quartets, form);
    let clear = |factor: &Cholesky| {
        (0..v.rows()).all(|k| factor.lower()[(k, k)].powi(2) > REDUNDANT * v[(k, k)])
    };
    let Some(factor) = Cholesky::new(&v).ok().filter(clear) else {
        let mut kept: Vec<Quartet> =
            independent_columns(&v, 10.0 * REDUNDANT).iter().map(|&k| quartets[k]).collect();
        kept.truncate(quartets.len() - 1);
        return statistic(matrix, size, &kept, form);
    };
    let white = factor.whiten(Matrix::from_vec(v.rows(), 1, quartets.iter().map(minor).collect()));
    (vector::dot(white.values(), white.values()), quartets.len())
}

/// The p-value of T among `draws` Gaussian samples of the same size from `null`, such as the
/// correlations of a fitted tree, in the sample's order of variables.
pub fn bootstrap(
    sample: &Sample,
    quartets: &[Quartet],
    form: Form,
    null: &Matrix,
    draws: usize,
    seed: Seed,
    progress: Progress,
) -> Result<f64, TetradError> {
    let observed = joint_test(sample, quartets, form).statistic;
    let wishart = Wishart::new(null, sample.dof()).map_err(|_| TetradError::NullMatrix)?;
    let counter = Counter::new(progress, "bootstrap", draws);
    let reaches = |&draw: &usize| {
        let matrix = wishart.draw_covariance(&mut seed.stream(draw));
        counter.advance(1);
        statistic(&matrix, size(sample, form), quartets, form).0 >= observed
    };
    Ok(tail::monte_carlo((0..draws).into_par_iter().filter(reaches).count(), draws))
}
