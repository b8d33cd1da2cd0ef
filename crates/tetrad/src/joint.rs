//! The statistic T = Qᵀ V⁻¹ Q of a set of tetrads.

use crate::moments::minor;
use crate::quartets::places;
use crate::{Form, Quartet, TetradError, covariance};
use gltm_linalg::{Cholesky, Matrix, independent_columns, vector};
use gltm_stats::{Control, PValue, Sample, Seed, Wishart, tail};
use rayon::prelude::*;

/// The most tetrads in T. Time grows as their cube.
pub const MAX_TETRADS: usize = 4000;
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
    /// Why there is no test, such as a name that the sample lacks. T and p are then NaN, so that
    /// they neither pass nor fail any comparison.
    pub fault: Option<TetradError>,
}

impl JointTest {
    /// The test, or its fault as an error.
    pub fn checked(self) -> Result<Self, TetradError> {
        self.fault.clone().map_or(Ok(self), Err)
    }
}

/// Tests that the tetrads of these quartets all vanish.
pub fn joint_test(sample: &Sample, quartets: &[[impl AsRef<str>; 4]], form: Form) -> JointTest {
    let of_places = |quartets: Vec<Quartet>| {
        statistic(sample.correlation(), form.size(sample), &quartets, form)
    };
    match places(sample.names(), quartets).and_then(of_places) {
        Ok((statistic, df)) => JointTest {
            statistic,
            df,
            p_value: tail::chi_square(statistic, df as f64),
            fault: None,
        },
        Err(fault) => {
            JointTest { statistic: f64::NAN, df: 0, p_value: f64::NAN, fault: Some(fault) }
        }
    }
}

/// T and its degrees of freedom, with V taken at the sample covariance or correlation matrix.
/// `size` is ν, or n for the classical form, and the quartets are places in the matrix.
pub fn statistic(
    matrix: &Matrix,
    size: usize,
    quartets: &[Quartet],
    form: Form,
) -> Result<(f64, usize), TetradError> {
    let v = covariance(matrix, size, quartets, form)?;
    let clear = |factor: &Cholesky| {
        (0..v.rows()).all(|k| factor.lower()[(k, k)].powi(2) > REDUNDANT * v[(k, k)])
    };
    let Some(factor) = Cholesky::new(&v).ok().filter(clear) else {
        let mut kept: Vec<Quartet> =
            independent_columns(&v, 10.0 * REDUNDANT).iter().map(|&k| quartets[k]).collect();
        kept.truncate(quartets.len() - 1);
        return statistic(matrix, size, &kept, form);
    };
    let minors = quartets.iter().map(|&quartet| minor(matrix, size, quartet, form));
    let white = factor.whiten(Matrix::from_vec(v.rows(), 1, minors.collect()));
    Ok((vector::dot(white.values(), white.values()), quartets.len()))
}

/// The p-value of T among `draws` Gaussian samples of the same size from the correlations of
/// `null`, such as those of a fitted tree.
pub fn bootstrap(
    sample: &Sample,
    quartets: &[[impl AsRef<str>; 4]],
    form: Form,
    null: &Sample,
    draws: usize,
    seed: Seed,
    control: Control,
) -> Result<PValue, TetradError> {
    if draws == 0 {
        return Err(TetradError::NoDraws);
    }
    let observed = joint_test(sample, quartets, form).checked()?.statistic;
    let null = null.sorted();
    let quartets = places(null.names(), quartets)?;
    let wishart =
        Wishart::new(null.correlation(), sample.dof()).map_err(|_| TetradError::NullMatrix)?;
    let task = control.task("bootstrap", draws);
    let reaches = |draw: usize| -> Result<usize, TetradError> {
        task.advance(1)?;
        let matrix = wishart.draw_covariance(&mut seed.stream(draw));
        Ok(usize::from(statistic(&matrix, form.size(sample), &quartets, form)?.0 >= observed))
    };
    let reached = (0..draws).into_par_iter().map(reaches).try_reduce(|| 0, |a, b| Ok(a + b))?;
    Ok(PValue::monte_carlo(reached, draws))
}
