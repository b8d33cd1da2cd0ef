//! How often resampled data give each edge.

use crate::{Estimate, FitError};
use gltm_stats::{Cancelled, Control, Seed};
use gltm_tree::{Split, Tree, is_at_bound};
use rayon::prelude::*;
use std::collections::HashSet;

/// The answer of [`support`].
#[derive(Clone, Debug, PartialEq)]
pub struct Support {
    /// The resamples that could be searched; one in which a variable is constant cannot.
    pub replicates: usize,
    /// For each inner edge in order, the share of them whose tree has its split; empty if
    /// there are no resamples.
    pub shares: Vec<f64>,
}

/// Searches afresh on resampled rows, clusters or blocks, or on Wishart draws from a matrix.
///
/// An edge that a resample estimates at ±1 separates nothing, so it is not counted.
pub fn support(
    estimate: &Estimate,
    tree: &Tree,
    replicates: usize,
    seed: Seed,
    control: Control,
) -> Result<Support, FitError> {
    if tree.names() != estimate.names() {
        return Err(FitError::OtherVariables);
    }
    let (seed, task) = (seed.child("support", 0), control.task("edge support", replicates));
    let resample = estimate.kind().resampler(estimate, control.quiet())?;
    let wanted: Vec<Split> = tree.inner_edges().map(|edge| tree.split(edge)).collect();
    let replicate = |index: usize| {
        task.advance(1)?;
        let Some(r) = resample(&mut seed.stream(index)) else { return Ok(None) };
        let mut climber = super::start::grow(&r, estimate.n(), None, control)?;
        climber.climb(None, &control.quiet().task("", 0))?;
        let found = climber.working.to_tree(estimate.names());
        let separates = |&edge: &usize| !found.correlation(edge).is_some_and(is_at_bound);
        let splits: HashSet<Split> =
            found.inner_edges().filter(separates).map(|e| found.split(e)).collect();
        Ok(Some(wanted.iter().map(|split| splits.contains(split)).collect()))
    };
    let found =
        (0..replicates).into_par_iter().map(replicate).collect::<Result<Vec<_>, Cancelled>>()?;
    control.check()?;
    let found: Vec<Vec<bool>> = found.into_iter().flatten().collect();
    let share = |k: usize| found.iter().filter(|has| has[k]).count() as f64 / found.len() as f64;
    let shares = (0..wanted.len()).filter(|_| !found.is_empty()).map(share).collect();
    Ok(Support { replicates: found.len(), shares })
}
