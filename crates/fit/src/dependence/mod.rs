//! Which rows may depend on each other, and the independent units that follow.

mod labels;
mod notice;
mod order;
mod resemblance;
mod serial;

pub use labels::Grouping;
pub(crate) use notice::notice;
pub use notice::{FEWEST_CLUSTERS, Noticed};

use crate::FitError;
use gltm_stats::Seed;
use std::collections::BTreeMap;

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
    /// Checks that this can describe `n` rows. The other methods rely on it.
    pub(crate) fn check(&self, n: usize) -> Result<(), FitError> {
        match self {
            Self::Clusters(labels) if labels.len() != n => Err(FitError::Dependence),
            Self::Blocks(0) | Self::Serial { length: 0, .. } => Err(FitError::Dependence),
            _ => Ok(()),
        }
    }

    /// The number of rows, clusters or blocks among `n` rows.
    pub(crate) fn count(&self, n: usize) -> usize {
        match self {
            Self::Independent => n,
            Self::Clusters(_) => self.groups(n).len(),
            Self::Blocks(length) | Self::Serial { length, .. } => (n / length).max(1),
        }
    }

    pub(crate) fn effective_count(&self, n: usize) -> f64 {
        match self {
            Self::Clusters(_) => {
                let squares: usize = self.groups(n).iter().map(|rows| rows.len().pow(2)).sum();
                (n as f64).powi(2) / squares as f64
            }
            _ => self.count(n) as f64,
        }
    }

    /// The share of a sum's variance that the units show. Blocks miss what passes between them.
    pub(crate) fn share_seen(&self) -> f64 {
        match *self {
            Self::Serial { autocorrelation, length } => serial::share_seen(autocorrelation, length),
            _ => 1.0,
        }
    }

    /// Whether neighbouring units touch, and so still depend on each other a little.
    pub(crate) fn is_serial(&self) -> bool {
        matches!(self, Self::Blocks(_) | Self::Serial { .. })
    }

    /// The rows of each independent unit.
    fn groups(&self, n: usize) -> Vec<Vec<usize>> {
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
    pub(crate) fn units(&self, n: usize, most: usize) -> Vec<Vec<usize>> {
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
