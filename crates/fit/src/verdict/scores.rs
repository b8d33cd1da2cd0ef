//! What a unit of rows contributes to the score, for each kind of data.
//!
//! A contribution is a symmetric matrix G with mean zero under the tree. With K = Σ⁻¹ it is
//! y yᵀ − K for a complete row x and y = Kx; the same on the observed block for a row with gaps;
//! and K (influence + R − Σ) K for a row of ordinal items.

use crate::{Data, Dependence, Fit, FitError, Source};
use gltm_linalg::{Cholesky, Eigen, Matrix, vector};
use gltm_stats::gaps::{Conditional, Pattern};
use gltm_stats::{Centring, Sample, Seed};

/// One unit's contribution.
pub(super) struct Score {
    pub matrix: Matrix,
    /// The share of the unit's leverage that falls on a typical independent piece of it.
    pub concentration: f64,
}

pub(super) struct Scores<'a> {
    data: &'a Data,
    fit: &'a Fit,
    precision: Matrix,
    /// K (R − Σ) K, the mean contribution of a row.
    misfit: Matrix,
    /// The rows of each unit.
    pub units: Vec<Vec<usize>>,
    /// For a matrix: rows that have exactly its correlations.
    stand_in: Option<StandIn>,
    /// The rows in one independent piece.
    span: f64,
}

struct StandIn {
    rows: Matrix,
    /// Each unit's rounding error, which adds up to zero over the units.
    rounding: Vec<Matrix>,
}

impl<'a> Scores<'a> {
    /// The scores in at most `most` units. For a matrix, each `replicate` invents other rows.
    pub fn new(
        data: &'a Data,
        fit: &'a Fit,
        most: usize,
        replicate: usize,
    ) -> Result<Self, FitError> {
        let precision =
            Cholesky::new(&fit.law.covariance).map_err(|_| FitError::NotConverged)?.inverse();
        let misfit = precision.sandwich(&fit.target.plus(-1.0, fit.implied()));
        let span = data.n() as f64 / data.dependence().count(data.n()) as f64;
        let (units, stand_in) = match &data.source {
            Source::Matrix(sample) => {
                let n = sample.n().min(8 * sample.m().max(64));
                let units = Dependence::Independent.units(n, most);
                let stand_in =
                    StandIn::new(sample, n, units.len(), Seed(0).child("rows", replicate))?;
                (units, Some(stand_in))
            }
            _ => (data.dependence().units(data.n(), most), None),
        };
        Ok(Self { data, fit, precision, misfit, units, stand_in, span })
    }

    /// The mean precision of the rows' observed blocks, in at most `most` groups of like patterns,
    /// each with its share of the rows. Without gaps it is K alone.
    pub fn precisions(&self, most: usize) -> Result<Vec<(f64, Matrix)>, FitError> {
        let Source::Gaps { patterns, .. } = &self.data.source else {
            return Ok(vec![(1.0, self.precision.clone())]);
        };
        let pool = |group: &[Pattern]| {
            let rows: f64 = group.iter().map(|pattern| pattern.count as f64).sum();
            let mut unknown = Matrix::zeros(self.data.m(), self.data.m());
            for pattern in group {
                self.conditional(pattern)?
                    .add_covariance(pattern.count as f64 / rows, &mut unknown);
            }
            Ok((
                rows / self.data.n() as f64,
                self.precision.plus(-1.0, &self.precision.sandwich(&unknown)),
            ))
        };
        patterns.all().chunks(patterns.all().len().div_ceil(most)).map(pool).collect()
    }

    fn conditional<'b>(&'b self, pattern: &'b Pattern) -> Result<Conditional<'b>, FitError> {
        Conditional::new(&self.precision, &pattern.missing).map_err(|_| FitError::NotConverged)
    }

    pub fn of_unit(&self, unit: usize) -> Result<Score, FitError> {
        let (members, k) = (&self.units[unit], &self.precision);
        let size = members.len() as f64;
        let gather = |all: &Matrix| all.select_columns(members.iter().copied());
        let mut score = match &self.data.source {
            Source::Complete(rows) => self.gaussian(&gather(rows.observations())),
            Source::Gaps { rows, patterns, .. } => {
                let (mut x, mut unknown) =
                    (gather(rows.observations()), Matrix::zeros(k.rows(), k.rows()));
                for (column, &row) in members.iter().enumerate() {
                    vector::add_scaled(x.col_mut(column), -1.0, &self.fit.law.mean);
                    let conditional = self.conditional(patterns.of_row(row))?;
                    conditional.complete(x.col_mut(column));
                    conditional.add_covariance(1.0, &mut unknown);
                }
                let mut score = self.gaussian(&x);
                score.matrix.add_scaled(1.0, &k.sandwich(&unknown));
                score
            }
            Source::Ordinal { polychoric, .. } => Score {
                matrix: k.sandwich(&polychoric.influence(members)).plus(size, &self.misfit),
                concentration: 1.0 / size,
            },
            Source::Matrix(sample) => {
                let StandIn { rows, rounding } = self.stand_in.as_ref().expect("made for a matrix");
                // Each invented row stands for this many: its noise grows as the root of that.
                let times = sample.n() as f64 / rows.cols() as f64;
                let Score { matrix, concentration } = self.gaussian(&gather(rows));
                let mut matrix =
                    matrix.scaled(times.sqrt()).plus(size * (times - times.sqrt()), &self.misfit);
                if let Some(error) = rounding.get(unit) {
                    matrix.add_scaled(1.0, &k.sandwich(error));
                }
                Score { matrix, concentration }
            }
        };
        score.concentration = (score.concentration * self.span).min(1.0);
        Ok(score)
    }

    fn gaussian(&self, x: &Matrix) -> Score {
        let y = self.precision.times(x);
        // A row's leverage grows as the square of its squared Mahalanobis distance.
        let leverages = x.columns().zip(y.columns()).map(|(x, y)| vector::dot(x, y).powi(2));
        let (sum, squares) =
            leverages.fold((0.0, 0.0), |(sum, squares), h| (sum + h, squares + h * h));
        let mut matrix = y.outer_square();
        matrix.add_scaled(-(x.cols() as f64), &self.precision);
        Score { matrix, concentration: if sum > 0.0 { squares / (sum * sum) } else { 1.0 } }
    }
}

impl StandIn {
    /// Under Gaussian theory, the rows behind a matrix are √n R^½ Q with Q uniformly orthonormal.
    fn new(sample: &Sample, n: usize, units: usize, seed: Seed) -> Result<Self, FitError> {
        let (m, mut stream) = (sample.m(), seed.stream(0));
        let rank = m.min(sample.centring().dof(n));
        let mut noise = stream.normal_matrix(n, rank);
        if sample.centring() == Centring::Estimated {
            for column in noise.values_mut().chunks_exact_mut(n) {
                let mean = vector::mean(column);
                column.iter_mut().for_each(|x| *x -= mean);
            }
        }
        let orthonormal =
            Cholesky::new(&noise.inner_square()).map_err(|_| FitError::NotConverged)?;
        let root = Eigen::new(sample.correlation())
            .weighted_vectors(rank, |v| (v.max(0.0) * n as f64).sqrt());
        let rows = root.times(&orthonormal.whiten(noise.transpose()));

        let mut rounding = Vec::new();
        if let Some(steps) = sample.rounding() {
            let scale = sample.n() as f64 / (units as f64).sqrt();
            let mut error =
                || Matrix::symmetric(m, |i, j| scale * steps[(i, j)] * stream.uniform(-0.5, 0.5));
            rounding = (0..units).map(|_| error()).collect();
            let mut mean = Matrix::zeros(m, m);
            rounding.iter().for_each(|error| mean.add_scaled(1.0 / units as f64, error));
            rounding.iter_mut().for_each(|error| error.add_scaled(-1.0, &mean));
        }
        Ok(Self { rows, rounding })
    }
}
