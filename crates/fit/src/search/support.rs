//! How often resampled data give each edge.

use crate::{Data, FitError, Source};
use gltm_linalg::Matrix;
use gltm_stats::{Counter, Progress, SILENT, Seed, Stream, Wishart};
use gltm_tree::{Split, Tree};
use rayon::prelude::*;
use std::collections::HashSet;

/// The answer of [`support`].
#[derive(Clone, Debug, PartialEq)]
pub struct Support {
    /// The resamples that could be searched; one in which a variable is constant cannot.
    pub replicates: usize,
    /// For each inner edge in order, the share of them whose tree has its split.
    pub shares: Vec<f64>,
}

/// Searches afresh on resampled rows, clusters or blocks, or on Wishart draws from a matrix.
///
/// An edge that a resample estimates at ±1 separates nothing, so it is not counted.
pub fn support(
    data: &Data,
    tree: &Tree,
    replicates: usize,
    seed: Seed,
    progress: Progress,
) -> Result<Support, FitError> {
    if tree.names() != data.names() {
        return Err(FitError::OtherVariables);
    }
    let (seed, counter) =
        (seed.child("support", 0), Counter::new(progress, "edge support", replicates));
    let resampler = Resampler::new(data)?;
    let wanted: Vec<Split> = tree.inner_edges().map(|edge| tree.split(edge)).collect();
    let replicate = |index: usize| {
        counter.advance(1);
        let r = resampler.draw(&mut seed.stream(index))?;
        let found = super::climb(&r, data.n(), 0, false, &Counter::new(SILENT, "", 0))
            .1
            .to_tree(data.names());
        let separates = |&edge: &usize| found.correlation(edge).is_some_and(|rho| rho.abs() < 1.0);
        let splits: HashSet<Split> =
            found.inner_edges().filter(separates).map(|e| found.split(e)).collect();
        Some(wanted.iter().map(|split| splits.contains(split)).collect())
    };
    let found: Vec<Vec<bool>> = (0..replicates).into_par_iter().filter_map(replicate).collect();
    let share =
        |k: usize| found.iter().filter(|has| has[k]).count() as f64 / found.len().max(1) as f64;
    Ok(Support { replicates: found.len(), shares: (0..wanted.len()).map(share).collect() })
}

enum Resampler<'a> {
    Matrix(Wishart),
    Rows(&'a Data, Vec<Vec<usize>>),
}

impl<'a> Resampler<'a> {
    fn new(data: &'a Data) -> Result<Self, FitError> {
        let Source::Matrix(sample) = &data.source else {
            // Merged units resample as well as single rows do, once there are thousands.
            return Ok(Self::Rows(data, data.dependence().units(data.n(), 10_000)));
        };
        let definite = sample.correlation().plus(1e-6, &Matrix::identity(sample.m()));
        Wishart::new(&definite, sample.dof()).map(Self::Matrix).map_err(|_| FitError::NotConverged)
    }

    fn draw(&self, stream: &mut Stream) -> Option<Matrix> {
        match self {
            Self::Matrix(wishart) => Some(wishart.draw_covariance(stream).to_unit_diagonal().0),
            Self::Rows(data, units) => {
                let chosen =
                    (0..units.len()).flat_map(|_| units[stream.below(units.len())].iter().copied());
                data.correlation_of(&data.rows()?.take(chosen))
            }
        }
    }
}
