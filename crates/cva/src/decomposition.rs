//! The canonical variates of each direction, and their products.

use crate::{Axis, CvaError, Observations};
use gltm_linalg::{Cholesky, Eigen, Matrix, vector};
use rayon::prelude::*;

/// Within-group variation below this share, at unit diagonal, counts as none.
const SINGULAR: f64 = 1e-10;

/// The solution of B a = λ W a along one direction.
#[derive(Clone, Debug)]
pub struct Direction {
    /// The covariance within groups.
    pub within: Matrix,
    /// The covariance between groups.
    pub between: Matrix,
    /// The rank of W. Where it is singular, the variates stay in the space that it spans.
    pub rank: usize,
    /// The eigenvalues of the scatter matrices that are above zero, largest first.
    pub eigenvalues: Vec<f64>,
    /// One variate a column, with within-group variance one and its largest weight positive.
    pub loadings: Matrix,
}

/// A variate of each direction. Its score for an observation X is aᵀ X b.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Component {
    /// Which variate of the first direction, and which of the second.
    pub variates: (usize, usize),
    /// λ μ as a share of the total.
    pub share: f64,
}

/// A separable canonical variate analysis.
#[derive(Clone, Debug)]
pub struct Cva {
    /// The first direction and the second.
    pub directions: [Direction; 2],
    /// Every component, largest first.
    pub components: Vec<Component>,
    centre: Vec<f64>,
}

impl Cva {
    /// Decomposes the observations.
    pub fn new(observations: &Observations) -> Result<Self, CvaError> {
        let ([within_f, within_t], [between_f, between_t]) =
            (observations.within(), observations.between());
        let (first, second) = rayon::join(
            || Direction::new(observations, Axis::First, &within_f, &between_f),
            || Direction::new(observations, Axis::Second, &within_t, &between_t),
        );
        let directions = [first?, second?];
        let [first, second] = directions.each_ref().map(Direction::shares);
        let all = (0..first.len()).flat_map(|j| (0..second.len()).map(move |k| (j, k)));
        let mut components: Vec<Component> =
            all.map(|(j, k)| Component { variates: (j, k), share: first[j] * second[k] }).collect();
        components.sort_by(|a, b| b.share.total_cmp(&a.share));
        Ok(Self { directions, components, centre: observations.grand_mean() })
    }

    /// How many components have at least this share; the thesis keeps those with 0.001.
    pub fn count_with_share(&self, least: f64) -> usize {
        self.components.partition_point(|component| component.share >= least)
    }

    /// The scores of observations of the same shape on the first `count` components, one
    /// observation a column, measured from the mean of those that were decomposed.
    pub fn scores(&self, observations: &Observations, count: usize) -> Result<Matrix, CvaError> {
        let (all, (f, t)) = (&self.components, observations.shape());
        let components = all.get(..count).ok_or(CvaError::TooManyComponents(all.len()))?;
        if [f, t] != self.directions.each_ref().map(|direction| direction.loadings.rows()) {
            return Err(CvaError::OtherShape);
        }
        let used = components.iter().map(|component| component.variates.1 + 1).max().unwrap_or(0);
        let second = self.directions[1].loadings.select_columns(0..used);
        let score = |a: usize| {
            let x = Matrix::from_fn(t, f, |i, j| {
                observations.observation(a)[j * t + i] - self.centre[j * t + i]
            });
            let half = x.t_times(&second);
            let one = move |c: &Component| {
                vector::dot(self.directions[0].loadings.col(c.variates.0), half.col(c.variates.1))
            };
            components.iter().map(one)
        };
        let scores = (0..observations.n()).into_par_iter().flat_map_iter(score).collect();
        Ok(Matrix::from_vec(count, observations.n(), scores))
    }
}

/// A matrix P with Pᵀ W P = I on the space that W spans. With `ordered`, its columns are principal
/// components, largest first.
pub(crate) fn whitener(within: &Matrix, floor: &[f64], ordered: bool) -> Matrix {
    let unit = |i: usize| if within[(i, i)] > floor[i] { 1.0 / within[(i, i)].sqrt() } else { 0.0 };
    let units: Vec<f64> = (0..within.rows()).map(unit).collect();
    let scaled = within.rescaled(&units);
    let inverse =
        Cholesky::new(&scaled).ok().filter(|_| !ordered).map(|factor| factor.lower_inverse());
    let white = match inverse.filter(|inverse| inverse.inner(inverse) < 1.0 / SINGULAR) {
        Some(inverse) => inverse.transpose(),
        None => {
            let eigen = Eigen::new(&scaled);
            let rank =
                eigen.values.partition_point(|&value| value > SINGULAR * eigen.values[0].max(1.0));
            eigen.weighted_vectors(rank, |value| 1.0 / value.sqrt())
        }
    };
    Matrix::from_fn(white.rows(), white.cols(), |i, k| white[(i, k)] * units[i])
}

impl Direction {
    fn new(
        observations: &Observations,
        axis: Axis,
        within: &Matrix,
        between: &Matrix,
    ) -> Result<Self, CvaError> {
        let white = whitener(within, &observations.noise_floor(axis), false);
        if white.cols() == 0 {
            return Err(CvaError::NoVariationWithin);
        }
        let eigen = Eigen::new(&white.sandwich(between));
        let kept =
            eigen.values.partition_point(|&value| value > 1e-20f64.max(1e-11 * eigen.values[0]));
        if kept == 0 {
            return Err(CvaError::NoVariationBetween);
        }
        let (groups, (points, across)) = (observations.sizes().len(), observations.extent(axis));
        let dof = ((observations.n() - groups) * across) as f64;
        let mut loadings = white.times(&eigen.weighted_vectors(kept, |_| dof.sqrt()));
        for variate in loadings.values_mut().chunks_exact_mut(points) {
            let largest =
                variate.iter().copied().max_by(|a, b| a.abs().total_cmp(&b.abs())).unwrap_or(1.0);
            // A direction of one point has nothing to weigh.
            let factor = if points == 1 { 1.0 / largest } else { largest.signum() };
            variate.iter_mut().for_each(|weight| *weight *= factor);
        }
        Ok(Self {
            within: within.scaled(1.0 / dof),
            between: between.scaled(1.0 / ((groups - 1) * across) as f64),
            rank: white.cols(),
            eigenvalues: eigen.values[..kept].to_vec(),
            loadings,
        })
    }

    /// Each eigenvalue as a share of their sum.
    pub fn shares(&self) -> Vec<f64> {
        let total: f64 = self.eigenvalues.iter().sum();
        self.eigenvalues.iter().map(|value| value / total).collect()
    }
}
