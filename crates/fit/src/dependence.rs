//! Which rows may depend on each other, and the independent units that follow.

use gltm_linalg::{Cholesky, Matrix, vector};
use gltm_stats::{Rows, Seed};
use std::collections::BTreeMap;

/// Serial dependence is looked for in this many leading rows.
const WATCHED_ROWS: usize = 100_000;

/// How rows depend on each other.
#[derive(Clone, Debug, PartialEq)]
pub enum Dependence {
    /// They do not.
    Independent,
    /// Rows with the same label may; there is one label a row.
    Clusters(Vec<usize>),
    /// Rows that are fewer than about this many apart may.
    Blocks(usize),
    /// Neighbouring rows were seen to resemble each other, so blocks are used unasked.
    Serial {
        /// The mean correlation of a row with the next.
        autocorrelation: f64,
        /// The rows in a block.
        length: usize,
    },
}

impl Dependence {
    /// The number of rows, clusters or blocks among `n` rows.
    pub fn count(&self, n: usize) -> usize {
        match self {
            Self::Independent => n,
            Self::Clusters(_) => self.groups(n).len(),
            Self::Blocks(length) | Self::Serial { length, .. } => (n / length).max(1),
        }
    }

    /// Whether neighbouring units touch, and so still depend on each other a little.
    pub(crate) fn is_serial(&self) -> bool {
        matches!(self, Self::Blocks(_) | Self::Serial { .. })
    }

    /// The rows of each independent unit.
    pub(crate) fn groups(&self, n: usize) -> Vec<Vec<usize>> {
        let Self::Clusters(labels) = self else { return runs((0..n).collect(), self.count(n)) };
        let mut clusters: BTreeMap<usize, Vec<usize>> = BTreeMap::new();
        labels
            .iter()
            .enumerate()
            .for_each(|(row, &label)| clusters.entry(label).or_default().push(row));
        clusters.into_values().collect()
    }

    /// The rows in at most `most` independent units, merging where there are more.
    ///
    /// Rows and clusters merge at random, so that a sorted table is no different from any other.
    /// The seed of that is fixed: it is bookkeeping, and should not move an answer between runs.
    pub fn units(&self, n: usize, most: usize) -> Vec<Vec<usize>> {
        if self.count(n) <= most {
            return self.groups(n);
        }
        let mut stream = Seed(0).child("units", 0).stream(0);
        let mut rows: Vec<usize> = (0..n).collect();
        let mut units = match self {
            Self::Blocks(_) | Self::Serial { .. } => return runs(rows, most),
            Self::Independent => {
                stream.shuffle(&mut rows);
                runs(rows, most)
            }
            Self::Clusters(_) => {
                let mut clusters = self.groups(n);
                stream.shuffle(&mut clusters);
                runs(clusters, most).into_iter().map(|merged| merged.concat()).collect()
            }
        };
        units.iter_mut().for_each(|unit| unit.sort_unstable());
        units
    }
}

/// Cuts items into `count` runs of nearly equal length.
fn runs<T>(items: Vec<T>, count: usize) -> Vec<Vec<T>> {
    let (total, mut items) = (items.len(), items.into_iter());
    let length = |k: usize| (k + 1) * total / count - k * total / count;
    (0..count).map(|k| items.by_ref().take(length(k)).collect()).collect()
}

/// Looks for serial dependence in standardised rows.
///
/// With Γ the lag-one covariance of the whitened rows, products of two directions have an
/// autocorrelation of about ρ = ((tr Γ)² − tr Γ²)/(m(m − 1)), and those products are what the test
/// adds up. Dependence in one direction alone, as in a table sorted by a column, gives ρ = 0.
pub(crate) fn notice(rows: &Rows) -> Dependence {
    let (m, n) = (rows.m(), rows.n().min(WATCHED_ROWS));
    let x = rows.observations().select_columns(0..n).map(|x| if x.is_nan() { 0.0 } else { x });
    let covariance = x.outer_square().scaled(1.0 / n as f64);
    let Ok(factor) = Cholesky::with_ridge(covariance, m as f64 / n as f64) else {
        return Dependence::Independent;
    };
    let white = factor.lower_inverse().times(&x);
    let trace = |a: &Matrix| a.diagonal().iter().sum::<f64>();
    let now = white.outer_square();
    // Centring alone makes neighbours correlate at −1/n.
    let offset = trace(&now) / (n * n) as f64;
    let products = (1..n).map(|a| vector::dot(white.col(a - 1), white.col(a)) + offset);
    let (sum, squares) = products.fold((0.0, 0.0), |(sum, squares), t| (sum + t, squares + t * t));
    if sum * sum <= 9.0 * squares {
        return Dependence::Independent;
    }
    let lagged = white.select_columns(1..n).times_t(&white.select_columns(0..n - 1));
    let across = sum * sum - lagged.inner(&lagged.transpose());
    let rho = (across / (trace(&now).powi(2) - now.inner(&now))).min(0.98);
    if across < 0.3 * sum * sum || rho * (m.max(10) as f64) < 0.05 {
        return Dependence::Independent;
    }
    // Blocks of length b miss a share 2ρ/((1 − ρ²) b) of the variance; aim for 3%, but keep
    // twenty blocks unless that leaves them hardly longer than the dependence lasts.
    let wanted = (2.0 * rho / ((1.0 - rho * rho) * 0.03)).ceil() as usize;
    let length = wanted.min((rows.n() / 20).max(wanted / 6)).max(3);
    Dependence::Serial { autocorrelation: sum / trace(&now), length }
}
