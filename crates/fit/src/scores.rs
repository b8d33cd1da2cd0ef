//! Each row's estimate of each hidden node.

use crate::estimate::kind::Point;
use crate::{Fit, FitError};
use gltm_linalg::{Matrix, vector};
use gltm_stats::Control;
use gltm_stats::gaps::Gaussian;
use rayon::prelude::*;

/// The mean and the standard deviation of each hidden node given what a row shows, at the fitted values.
/// A node has mean zero and variance one. For continuous rows these are the regression scores, C Σ⁻¹ x.
#[derive(Clone, Debug, PartialEq)]
pub struct NodeScores {
    /// One hidden node a row, and one observation a column.
    pub means: Matrix,
    /// Their standard errors, which leave out the uncertainty of the fit itself.
    pub errors: Matrix,
}

impl NodeScores {
    /// For each node, one less the mean squared standard error: its squared correlation with its scores.
    pub fn reliabilities(&self) -> Vec<f64> {
        self.errors
            .transpose()
            .columns()
            .map(|errors| 1.0 - vector::dot(errors, errors) / errors.len() as f64)
            .collect()
    }
}

/// The scores of the rows that a fit was made to. Those of items come by expectation propagation.
pub fn node_scores(fit: &Fit, control: Control) -> Result<NodeScores, FitError> {
    let (estimate, point) = (fit.estimate(), Point::new(fit)?);
    let (rows, m) = (estimate.rows().ok_or(FitError::NoRows)?, estimate.m());
    let (nodes, deviations) =
        (fit.model().node_correlations(), fit.law().covariance.to_unit_diagonal().1);
    let with_leaves = Matrix::from_fn(m, nodes.rows() - m, |leaf, node| {
        nodes[(leaf, m + node)] * deviations[leaf]
    });
    let (weights, hidden) = (point.precision.times(&with_leaves), with_leaves.cols());
    let along = |other: &Matrix| {
        Vec::from_iter(weights.columns().zip(other.columns()).map(|(a, b)| vector::dot(a, b)))
    };
    let left =
        Vec::from_iter(along(&with_leaves).iter().map(|explained| (1.0 - explained).max(0.0)));
    let Some(unseen) = estimate.kind().unseen(&point) else {
        let errors = Matrix::from_fn(hidden, rows.n(), |node, _| left[node].sqrt());
        return Ok(NodeScores { means: weights.t_times(rows.observations()), errors });
    };
    let task = control.task("scores", rows.n());
    let of_row = |row: usize| {
        task.advance(1)?;
        let Gaussian { mean, covariance } = unseen(row).ok_or(FitError::NotConverged)?;
        let variances = along(&covariance.times(&weights)).into_iter().zip(&left);
        let errors: Vec<f64> =
            variances.map(|(unseen, left)| (unseen.max(0.0) + left).sqrt()).collect();
        Ok((Vec::from_iter(weights.columns().map(|weights| vector::dot(weights, &mean))), errors))
    };
    let all = (0..rows.n()).into_par_iter().map(of_row).collect::<Result<Vec<_>, FitError>>()?;
    let (means, errors): (Vec<_>, Vec<_>) = all.into_iter().unzip();
    let [means, errors] =
        [means, errors].map(|all| Matrix::from_vec(hidden, rows.n(), all.concat()));
    Ok(NodeScores { means, errors })
}
