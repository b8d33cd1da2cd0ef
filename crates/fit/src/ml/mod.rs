//! Maximum likelihood for a given tree.
//!
//! The objective is ln det Σ + tr(Σ⁻¹C) over edges in [−1, 1]. At its minimum the variances of Σ
//! equal those of C, so it is enough to fit correlations. Exact steps on one edge at a time
//! ([`working_tree`]) find the signs and the basin, and Newton's method ([`newton`]) finishes. Items
//! go on from there to the maximum of their pairwise likelihood.

pub(crate) mod message;
mod newton;
mod objective;
mod restarts;
pub(crate) mod sides;
pub(crate) mod working_tree;

use crate::estimate::kind::{Settled, gaussian_log_likelihood};
use crate::{Estimate, FitError};
use gltm_linalg::Matrix;
use gltm_stats::Control;
use gltm_stats::gaps::Gaussian;
use gltm_stats::ordinal::Polychoric;
use gltm_tree::{Model, Tree, is_at_bound};
use newton::Optimum;
use objective::Objective;

/// A converged maximum likelihood fit. It keeps hold of the data that it was fitted to, so it can
/// never be tested or measured on others.
#[derive(Clone, Debug)]
pub struct Fit {
    estimate: Estimate,
    model: Model,
    implied: Matrix,
    settled: Settled,
    pub(crate) standard_log_likelihood: f64,
    /// The edges at the maximum of the Gaussian likelihood, where a search goes on from.
    pub(crate) gaussian_edges: Vec<f64>,
}

impl Fit {
    /// The data.
    pub fn estimate(&self) -> &Estimate {
        &self.estimate
    }

    /// The tree with its estimated edges. A hidden node's sign is arbitrary; it is chosen to make
    /// the edges below it add up to a positive number.
    pub fn model(&self) -> &Model {
        &self.model
    }

    /// The fitted tree.
    pub fn tree(&self) -> &Tree {
        self.model.tree()
    }

    /// The correlations that the fit implies.
    pub fn implied(&self) -> &Matrix {
        &self.implied
    }

    /// The fitted law of the standardised rows. With gaps its means and scales are not 0 and 1.
    pub fn law(&self) -> &Gaussian {
        &self.settled.law
    }

    /// The correlations that the edges were last fitted to: the data's, completed under the fit.
    pub(crate) fn target(&self) -> &Matrix {
        &self.settled.target
    }

    /// The observed less the implied correlation, unless the pair is never observed together.
    pub fn residual(&self, i: usize, j: usize) -> Option<f64> {
        (self.estimate.count(i, j) > 0)
            .then(|| self.estimate.correlation()[(i, j)] - self.implied[(i, j)])
    }

    /// The Gaussian log-likelihood, in the data's units. For ordinal items it is that of the
    /// polychoric matrix, good only for comparing trees.
    pub fn log_likelihood(&self) -> f64 {
        let scales = self.estimate.scales().iter().enumerate();
        let units: f64 =
            scales.map(|(i, scale)| self.estimate.count(i, i) as f64 * scale.ln()).sum();
        self.standard_log_likelihood - units
    }

    /// Whether an edge is estimated at ±1.
    pub fn at_bound(&self, edge: usize) -> bool {
        self.tree().correlation(edge).is_some_and(is_at_bound)
    }
}

/// Fits a tree whose leaves are the data's variables. Lengths in the tree are ignored.
///
/// With gaps the likelihood is that of every observed value. The result is deterministic.
pub fn fit(estimate: &Estimate, tree: &Tree, control: Control) -> Result<Fit, FitError> {
    if tree.names() != estimate.names() {
        return Err(FitError::OtherVariables);
    }
    let m = estimate.m();
    if let Some(i) = (0..m).find(|&i| (0..m).all(|j| i == j || estimate.count(i, j) == 0)) {
        return Err(FitError::Isolated(estimate.names()[i].clone()));
    }
    let Reached { mut edges, implied, mut value } =
        Reached::new(restarts::best_fit(tree, estimate.correlation(), control), control)?;
    let mut last = implied.clone();
    let mut settled = estimate.kind().settle(estimate, implied, &mut |target| {
        let optimum = newton::polish(tree, Objective::Gaussian(target), edges.clone(), control);
        Reached { edges, implied: last, value } = Reached::new(optimum, control)?;
        Ok(last.clone())
    })?;
    orient(tree, &mut edges);
    let gaussian_edges = edges.clone();
    if let Some(pairs) = estimate.kind().pairwise() {
        Reached { edges, implied: last, .. } =
            Reached::new(best_pairwise(tree, pairs, edges, control), control)?;
        settled.law.covariance = last.clone();
        orient(tree, &mut edges);
    }
    Ok(Fit {
        estimate: estimate.clone(),
        model: Model::new(tree.topology(), edges)?,
        implied: last,
        standard_log_likelihood: settled.log_likelihood.unwrap_or(gaussian_log_likelihood(
            estimate.n(),
            m,
            value,
        )),
        gaussian_edges,
        settled,
    })
}

/// Where an optimiser ended.
struct Reached {
    edges: Vec<f64>,
    implied: Matrix,
    value: f64,
}

impl Reached {
    fn new(optimum: Option<Optimum>, control: Control) -> Result<Self, FitError> {
        control.check()?;
        let Optimum { edges, implied, value, .. } = optimum.ok_or(FitError::NotConverged)?;
        Ok(Self { edges, implied, value })
    }
}

/// Unsteady correlations can drive the Gaussian fit into a corner. So if that has doubtful edges, a
/// start with only its signs is tried as well.
fn best_pairwise<'a>(
    tree: &Tree,
    pairs: &'a Polychoric,
    start: Vec<f64>,
    control: Control,
) -> Option<Optimum<'a>> {
    let is_doubtful = !restarts::doubtful_edges(&start).is_empty();
    let neutral =
        is_doubtful.then(|| start.iter().map(|&edge| restarts::TYPICAL.copysign(edge)).collect());
    let ends = std::iter::once(start)
        .chain(neutral)
        .filter_map(|start| newton::polish(tree, Objective::Pairwise(pairs), start, control));
    ends.reduce(|best, next| if next.value < best.value - restarts::GAIN { next } else { best })
}

fn orient(tree: &Tree, edges: &mut [f64]) {
    for node in tree.leaves()..tree.nodes() {
        if tree.children(node).iter().map(|&child| edges[child]).sum::<f64>() < 0.0 {
            tree.neighbours(node).for_each(|(_, edge)| edges[edge] = -edges[edge]);
        }
    }
}
