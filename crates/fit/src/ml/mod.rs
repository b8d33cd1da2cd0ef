//! Maximum likelihood for a given tree.
//!
//! The objective is ln det Σ + tr(Σ⁻¹C) over edges in [−1, 1]. At its minimum the variances of Σ
//! equal those of C, so it is enough to fit correlations. Exact steps on one edge at a time
//! ([`network`]) find the signs and the basin, and Newton's method ([`newton`]) finishes.

pub(crate) mod message;
pub(crate) mod network;
mod newton;
mod restarts;
pub(crate) mod sides;

use crate::{Data, FitError, Source};
use gltm_linalg::Matrix;
use gltm_stats::gaps::Gaussian;
use gltm_tree::{Model, Tree};
use newton::Optimum;

/// An edge this close to ±1 is at its bound.
const AT_BOUND: f64 = 1e-6;
const MOST_EM_STEPS: usize = 5000;

/// A converged maximum likelihood fit.
#[derive(Clone, Debug)]
pub struct Fit {
    model: Model,
    implied: Matrix,
    /// The fitted law of the standardised rows. With gaps its means and scales are not 0 and 1.
    pub(crate) law: Gaussian,
    /// The correlations that the edges were last fitted to: the data's, completed under the fit.
    pub(crate) target: Matrix,
    pub(crate) standard_log_likelihood: f64,
    log_likelihood: f64,
}

impl Fit {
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
        &self.law
    }

    /// The observed less the implied correlation, unless the pair is never observed together.
    pub fn residual(&self, data: &Data, i: usize, j: usize) -> Option<f64> {
        (data.count(i, j) > 0).then(|| data.correlation()[(i, j)] - self.implied[(i, j)])
    }

    /// The Gaussian log-likelihood, in the data's units. For ordinal items it is that of the
    /// polychoric matrix, good only for comparing trees.
    pub fn log_likelihood(&self) -> f64 {
        self.log_likelihood
    }

    /// Whether an edge is estimated at ±1.
    pub fn at_bound(&self, edge: usize) -> bool {
        self.model.edges()[edge].abs() >= 1.0 - AT_BOUND
    }
}

/// Fits a tree whose leaves are the data's variables. Lengths in the tree are ignored.
///
/// With gaps the likelihood is that of every observed value. The result is deterministic.
pub fn fit(data: &Data, tree: &Tree) -> Result<Fit, FitError> {
    if tree.names() != data.names() {
        return Err(FitError::OtherVariables);
    }
    let (m, n) = (data.m(), data.n() as f64);
    if let Some(i) = (0..m).find(|&i| (0..m).all(|j| i == j || data.count(i, j) == 0)) {
        return Err(FitError::Isolated(data.names()[i].clone()));
    }
    let mut target = data.correlation().clone();
    let mut best = restarts::best_fit(tree, &target)?;
    let mut law = Gaussian { mean: vec![0.0; m], covariance: best.implied.clone() };
    let mut full_information = None;
    let unobserved = data.unobserved_pairs();
    match &data.source {
        Source::Gaps { patterns, saturated, .. } => {
            let scales = saturated.covariance.to_unit_diagonal().1;
            law = Gaussian {
                mean: saturated.mean.clone(),
                covariance: best.implied.rescaled(&scales),
            };
            best = complete_and_refit(tree, best, &mut target, |implied, target| {
                law.covariance = implied.rescaled(&law.covariance.to_unit_diagonal().1);
                let step = patterns.step(&law).map_err(|_| FitError::NotConverged)?;
                let gain = step.log_likelihood - full_information.unwrap_or(f64::MIN);
                full_information = Some(step.log_likelihood);
                if gain < 1e-7 + 1e-14 * step.log_likelihood.abs() {
                    return Ok(true);
                }
                *target = step.expected.covariance.to_unit_diagonal().0;
                law = step.expected;
                Ok(false)
            })?;
        }
        Source::Ordinal { .. } if !unobserved.is_empty() => {
            best = complete_and_refit(tree, best, &mut target, |implied, target| {
                let settled = unobserved.iter().all(|&at| (target[at] - implied[at]).abs() < 1e-6);
                unobserved.iter().for_each(|&(i, j)| target.set_both(i, j, implied[(i, j)]));
                Ok(settled)
            })?;
            law.covariance = best.implied.clone();
        }
        _ => (),
    }
    let standard =
        full_information.unwrap_or(-0.5 * n * (m as f64 * std::f64::consts::TAU.ln() + best.value));
    let units: f64 = (0..m).map(|i| data.count(i, i) as f64 * data.scales[i].ln()).sum();
    orient(tree, &mut best.edges);
    Ok(Fit {
        model: Model::new(tree.topology(), best.edges)?,
        implied: best.implied,
        law,
        target,
        standard_log_likelihood: standard,
        log_likelihood: standard - units,
    })
}

/// The EM loop: `complete` rewrites the target under the implied correlations, or says that
/// nothing moves any more.
fn complete_and_refit(
    tree: &Tree,
    mut best: Optimum,
    target: &mut Matrix,
    mut complete: impl FnMut(&Matrix, &mut Matrix) -> Result<bool, FitError>,
) -> Result<Optimum, FitError> {
    for _ in 0..MOST_EM_STEPS {
        if complete(&best.implied, target)? {
            return Ok(best);
        }
        best = newton::polish(tree, target, best.edges).ok_or(FitError::NotConverged)?;
    }
    Err(FitError::NotConverged)
}

fn orient(tree: &Tree, edges: &mut [f64]) {
    for node in tree.leaves()..tree.nodes() {
        if tree.children(node).iter().map(|&child| edges[child]).sum::<f64>() < 0.0 {
            tree.neighbours(node).for_each(|(_, edge)| edges[edge] = -edges[edge]);
        }
    }
}
