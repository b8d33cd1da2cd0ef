//! Columns whose effect on the variables' means is allowed for.

use crate::gaps::Patterns;
use crate::{Centring, Control, Rows, SampleError};
use gltm_linalg::{Cholesky, Matrix, independent_columns, vector};

/// A column with less than this share of its variance left is explained in full.
const EXPLAINED: f64 = 1e-10;

/// The span of some complete columns, beside a constant.
///
/// ```
/// use gltm_stats::{Covariates, Matrix, Rows, SILENT};
///
/// let sex = Covariates::new(&Matrix::from_rows(&[[0.0, 0.0, 1.0, 1.0]]))?;
/// let left = sex.residuals(&Rows::new(&["height"], vec![1.0, 3.0, 11.0, 13.0])?, SILENT)?;
/// assert!((left.row(0)[0] - left.row(2)[0]).abs() < 1e-12);
/// # Ok::<(), gltm_stats::SampleError>(())
/// ```
#[derive(Clone, Debug)]
pub struct Covariates {
    /// Uncorrelated variables of mean zero and variance one, with one observation a column.
    basis: Matrix,
}

impl Covariates {
    /// From a matrix with one observation a column. Covariates that earlier ones explain are passed over.
    pub fn new(design: &Matrix) -> Result<Self, SampleError> {
        if design.values().iter().any(|value| !value.is_finite()) {
            return Err(SampleError::NotFinite("a covariate".into()));
        }
        let (n, mut centred) = (design.cols(), design.transpose());
        for column in centred.values_mut().chunks_exact_mut(n.max(1)) {
            // Measuring from the first row makes a constant exactly zero.
            let first = column[0];
            column.iter_mut().for_each(|value| *value -= first);
            let mean = vector::mean(column);
            column.iter_mut().for_each(|value| *value -= mean);
        }
        let covariance = centred.inner_square().scaled(1.0 / n as f64);
        let kept = independent_columns(&covariance, EXPLAINED);
        let factor =
            Cholesky::new(&covariance.block(&kept)).map_err(|_| SampleError::TooFewRows(n))?;
        Ok(Self { basis: factor.whiten(centred.select_columns(kept).transpose()) })
    }

    /// The dimension of the span.
    pub fn count(&self) -> usize {
        self.basis.rows()
    }

    /// The number of rows.
    pub fn n(&self) -> usize {
        self.basis.cols()
    }

    pub(crate) fn row(&self, row: usize) -> &[f64] {
        self.basis.col(row)
    }

    /// The covariates of the given rows, which may repeat.
    pub fn take(&self, rows: &[usize]) -> Result<Self, SampleError> {
        SampleError::check_indices(rows, self.n())?;
        Self::new(&self.basis.select_columns(rows.iter().copied()))
    }

    /// The share of the differences between these groups of rows that a regression takes away.
    pub fn share_of(&self, groups: &[Vec<usize>]) -> f64 {
        let of_group = |group: &Vec<usize>| {
            let mut sum = vec![0.0; self.count()];
            group
                .iter()
                .filter(|&&row| row < self.n())
                .for_each(|&row| vector::add_scaled(&mut sum, 1.0, self.row(row)));
            vector::dot(&sum, &sum) / (group.len().max(1) * self.n()) as f64
        };
        let between = groups.iter().map(of_group).sum::<f64>() / groups.len() as f64;
        between.max(self.count() as f64 / self.n() as f64)
    }

    /// The rows less their regression on the covariates. With gaps it is that of the full-information
    /// likelihood, since each column's own rows would bias it when gaps depend on other variables.
    pub fn residuals(&self, rows: &Rows, control: Control) -> Result<Rows, SampleError> {
        if rows.n() != self.n() {
            return Err(SampleError::Shape { values: self.n(), variables: rows.n() });
        }
        let (standard, scales) = rows.standardised(Centring::Estimated)?;
        let slopes = match rows.gaps() {
            0 => standard.observations().times_t(&self.basis).scaled(1.0 / self.n() as f64),
            _ => self.slopes_with_gaps(&standard, control)?,
        };
        let left = standard.observations().plus(-1.0, &slopes.times(&self.basis));
        let left = Rows::new(rows.names(), left.into_values())?;
        if let Some(i) =
            (0..rows.m()).find(|&i| left.values_of(i).all(|value| value * value < EXPLAINED))
        {
            return Err(SampleError::Explained(rows.names()[i].clone()));
        }
        if let Err(SampleError::Collinear { name, parts }) = left.validate(Centring::Estimated) {
            rows.validate(Centring::Estimated)?;
            return Err(SampleError::CombinationExplained([parts, vec![name]].concat()));
        }
        let in_units = Matrix::from_fn(rows.m(), rows.n(), |i, row| left.row(row)[i] * scales[i]);
        Rows::new(rows.names(), in_units.into_values())
    }

    /// The likelihood of complete covariates factors out, so they need not be Gaussian themselves.
    fn slopes_with_gaps(&self, standard: &Rows, control: Control) -> Result<Matrix, SampleError> {
        let (m, all) = (standard.m(), standard.m() + self.count());
        let joint =
            (0..self.n()).flat_map(|row| standard.row(row).iter().chain(self.row(row)).copied());
        let names = Vec::from_iter((0..all).map(|place| place.to_string()));
        let law = Patterns::new(Rows::new(&names, joint.collect())?, Centring::Estimated)
            .saturated(control)?
            .0;
        Ok(law.covariance.select(&Vec::from_iter(0..m), &Vec::from_iter(m..all)))
    }
}
