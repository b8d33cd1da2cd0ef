//! A correlation or covariance matrix as a user gave it.

use crate::Fault;
use gltm_linalg::{Matrix, pairs};

/// Entries with this many decimals are as good as exact.
const EXACT_DECIMALS: usize = 7;

/// A square matrix with a name for each variable.
#[derive(Clone, Debug, PartialEq)]
pub struct NamedMatrix {
    /// The variables' names, or V1, V2, ….
    pub names: Vec<String>,
    /// The entries, with a missing triangle mirrored and a missing diagonal set to one.
    pub matrix: Matrix,
    /// The step that the entries were rounded to, unless they are as good as exact.
    pub step: Option<f64>,
    /// The sample size, if the file begins with it.
    pub n: Option<usize>,
}

impl NamedMatrix {
    /// The step of entries of which the longest has this many decimals.
    pub fn step_of(decimals: usize) -> Option<f64> {
        (decimals < EXACT_DECIMALS).then(|| 1.0 / 10f64.powi(decimals as i32))
    }

    /// The variables that names and ranges such as `x1:x9` choose.
    pub fn resolve(&self, wanted: &[String]) -> Result<Vec<usize>, Fault> {
        crate::choice::resolve(&self.names, wanted)
    }

    pub(crate) fn are_distances(&self) -> bool {
        self.matrix.diagonal().iter().all(|&entry| entry == 0.0)
    }

    /// A slip or two does not make a matrix a table.
    pub(crate) fn looks_symmetric(&self) -> bool {
        let (matrix, m) = (&self.matrix, self.matrix.rows());
        let differs = |&(i, j): &(usize, usize)| {
            (matrix[(i, j)] - matrix[(j, i)]).abs() > 1e-6 * matrix[(i, j)].abs()
        };
        m > 2 && pairs(m).filter(differs).count() < m / 2
    }
}
