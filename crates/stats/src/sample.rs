//! Correlations with names and degrees of freedom, checked once.

use crate::rows::{check_variance, distinct, positions};
use crate::{Moments, Rows, SampleError};
use gltm_linalg::{Cholesky, Eigen, Matrix, independent_columns, pairs};

/// A variable with less than this share of its variance to itself is collinear.
const COLLINEAR: f64 = 1e-10;

/// Whether means are estimated, which costs a degree of freedom.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Centring {
    /// Subtract the sample means; ν = n − 1.
    #[default]
    Estimated,
    /// The means are known to be zero, as in the thesis; ν = n.
    KnownZero,
}

impl Centring {
    /// The degrees of freedom ν of `n` rows.
    pub fn dof(self, n: usize) -> usize {
        n.saturating_sub(usize::from(self == Centring::Estimated))
    }
}

/// The sample correlations of named variables, with their scales and degrees of freedom.
///
/// No variable is constant or a copy of another, and the matrix is positive definite unless there
/// are too few rows for that.
#[derive(Clone, Debug)]
pub struct Sample {
    names: Vec<String>,
    correlation: Matrix,
    deviations: Vec<f64>,
    n: usize,
    centring: Centring,
    rounding: Option<Matrix>,
}

impl Sample {
    /// From complete rows.
    pub fn from_rows(rows: &Rows, centring: Centring) -> Result<Self, SampleError> {
        let moments = Moments::of(rows.observations());
        Self::from_moments(rows.names(), &moments, centring)
    }

    /// From the moments of complete rows.
    pub fn from_moments(
        names: &[impl AsRef<str>],
        moments: &Moments,
        centring: Centring,
    ) -> Result<Self, SampleError> {
        Self::from_matrix(names, &moments.covariance(centring), moments.n(), centring)
    }

    /// From the covariance matrix S/ν, or the correlation matrix, of `n` rows.
    pub fn from_matrix(
        names: &[impl AsRef<str>],
        matrix: &Matrix,
        n: usize,
        centring: Centring,
    ) -> Result<Self, SampleError> {
        let (names, m) = (distinct(names)?, names.len());
        SampleError::check_square(matrix, m)?;
        if n < 3 {
            return Err(SampleError::TooFewRows(n));
        }
        (0..m).try_for_each(|i| check_variance(&names[i], matrix[(i, i)]))?;
        let (correlation, deviations) = matrix.to_unit_diagonal();
        for (i, j) in pairs(m) {
            let (upper, lower) = (matrix[(i, j)], matrix[(j, i)]);
            if !(upper + lower).is_finite() {
                return Err(SampleError::NotFinite(names[j].clone()));
            }
            if (upper - lower).abs() > 1e-8 * deviations[i] * deviations[j] {
                let (a, b) = (names[i].clone(), names[j].clone());
                return Err(SampleError::Asymmetric(a, b, upper, lower));
            }
        }
        let sample = Self { names, correlation, deviations, n, centring, rounding: None };
        sample.check_definite()?;
        Ok(sample)
    }

    /// Records that the matrix was printed to a multiple of `step`, such as 0.01.
    pub fn rounded_to(mut self, step: f64) -> Result<Self, SampleError> {
        if !(step >= 0.0 && step.is_finite()) {
            return Err(SampleError::Rounding(step));
        }
        let is_correlation = self.is_correlation();
        let sd = &self.deviations;
        let entry = |i, j| if i == j && is_correlation { 0.0 } else { step / (sd[i] * sd[j]) };
        self.rounding = Some(Matrix::symmetric(self.m(), entry));
        Ok(self)
    }

    /// The variables' names.
    pub fn names(&self) -> &[String] {
        &self.names
    }

    /// The number of variables.
    pub fn m(&self) -> usize {
        self.names.len()
    }

    /// The number of rows.
    pub fn n(&self) -> usize {
        self.n
    }

    /// The degrees of freedom ν.
    pub fn dof(&self) -> usize {
        self.centring.dof(self.n)
    }

    /// Whether the means were estimated.
    pub fn centring(&self) -> Centring {
        self.centring
    }

    /// The correlation matrix R.
    pub fn correlation(&self) -> &Matrix {
        &self.correlation
    }

    /// The standard deviations, with ν as the divisor.
    pub fn deviations(&self) -> &[f64] {
        &self.deviations
    }

    /// Whether every variance is one, as in a correlation matrix.
    pub fn is_correlation(&self) -> bool {
        self.deviations.iter().all(|&deviation| deviation == 1.0)
    }

    /// The covariance matrix S/ν.
    pub fn covariance(&self) -> Matrix {
        self.correlation.rescaled(&self.deviations)
    }

    /// The step to which each entry was rounded, on the scale of correlations.
    pub fn rounding(&self) -> Option<&Matrix> {
        self.rounding.as_ref()
    }

    /// Where the given names are.
    pub fn positions(&self, names: &[impl AsRef<str>]) -> Result<Vec<usize>, SampleError> {
        positions(&self.names, names)
    }

    /// The named variables, in the order given.
    pub fn select(&self, names: &[impl AsRef<str>]) -> Result<Self, SampleError> {
        let at = self.positions(names)?;
        Ok(Self {
            names: distinct(names)?,
            correlation: self.correlation.block(&at),
            deviations: at.iter().map(|&i| self.deviations[i]).collect(),
            rounding: self.rounding.as_ref().map(|steps| steps.block(&at)),
            ..*self
        })
    }

    /// The variables in order of name, which makes seeded results independent of column order.
    pub fn sorted(&self) -> Self {
        let mut names = self.names.clone();
        names.sort_unstable();
        self.select(&names).expect("its own names")
    }

    fn check_definite(&self) -> Result<(), SampleError> {
        let (r, m) = (&self.correlation, self.m());
        let clear = |factor: Cholesky| factor.lower().diagonal().iter().all(|d| d * d > COLLINEAR);
        if Cholesky::new(r).is_ok_and(clear) {
            return Ok(());
        }
        if Cholesky::with_ridge(r.clone(), 1e-7).is_err() {
            return Err(self.blame_entry());
        }
        for j in 0..m {
            if let Some(i) = (0..j).find(|&i| 1.0 - r[(i, j)] * r[(i, j)] < COLLINEAR) {
                let parts = vec![self.names[i].clone()];
                return Err(SampleError::Collinear { name: self.names[j].clone(), parts });
            }
        }
        if self.dof() < m {
            return Ok(());
        }
        let kept = independent_columns(r, COLLINEAR);
        let Some(j) = (0..m).find(|&j| kept.get(j) != Some(&j)) else { return Ok(()) };
        let earlier = Cholesky::new(&r.block(&kept[..j])).map_err(|_| self.blame_entry())?;
        let weights = earlier.solve_vector(&r.col(j)[..j]);
        let parts = (0..j).filter(|&i| weights[i].abs() > 1e-4).map(|i| self.names[i].clone());
        Err(SampleError::Collinear { name: self.names[j].clone(), parts: parts.collect() })
    }

    /// The entry that does most to make the lowest eigenvalue negative.
    fn blame_entry(&self) -> SampleError {
        let (r, m) = (&self.correlation, self.m());
        let eigen = Eigen::new(r);
        let v = eigen.vectors.col(m - 1);
        let pull = |&(i, j): &(usize, usize)| v[i] * v[j] * r[(i, j)];
        let (i, j) = pairs(m).min_by(|a, b| pull(a).total_cmp(&pull(b))).expect("two variables");
        let entry = r[(i, j)] * self.deviations[i] * self.deviations[j];
        let shown = format!("{entry:.9e}").parse().unwrap_or(entry);
        SampleError::NotPositiveDefinite(self.names[i].clone(), self.names[j].clone(), shown)
    }
}
