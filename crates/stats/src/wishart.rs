//! Scatter matrices drawn without their rows.

use crate::Stream;
use gltm_linalg::{Cholesky, Matrix, NotPositiveDefinite};

/// The law of the scatter matrix of `dof` Gaussian rows with mean zero.
#[derive(Clone, Debug)]
pub struct Wishart {
    factor: Cholesky,
    dof: usize,
}

impl Wishart {
    /// The law for rows with this covariance. The scatter of no rows is not positive definite.
    pub fn new(covariance: &Matrix, dof: usize) -> Result<Self, NotPositiveDefinite> {
        if dof == 0 {
            return Err(NotPositiveDefinite);
        }
        Ok(Self { factor: Cholesky::new(covariance)?, dof })
    }

    /// One sample covariance matrix S/ν, by Bartlett's decomposition. It is singular if ν < m.
    pub fn draw_covariance(&self, stream: &mut Stream) -> Matrix {
        let m = self.factor.lower().rows();
        let mut bartlett = Matrix::zeros(m, m.min(self.dof));
        for j in 0..bartlett.cols() {
            bartlett[(j, j)] = stream.chi_square((self.dof - j) as f64).sqrt();
            stream.fill_normal(&mut bartlett.col_mut(j)[j + 1..]);
        }
        self.factor.lower().times(&bartlett).outer_square().scaled(1.0 / self.dof as f64)
    }
}
