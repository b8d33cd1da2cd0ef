//! A fitted tree.

use crate::dataset::Study;
use crate::{AnalysisError, naming};
use gltm_fit::{Data, Fit, Indices};
use gltm_linalg::pairs;
use gltm_tree::{Tree, names};
use serde::Serialize;

/// A maximum likelihood fit.
#[derive(Clone, Debug, Serialize)]
pub struct FitBlock {
    /// The rows behind it.
    pub n: usize,
    /// n times the maximum likelihood discrepancy, as in lavaan.
    pub chi_square: Option<f64>,
    /// Its degrees of freedom.
    pub df: usize,
    /// The log-likelihood in the data's units.
    pub log_likelihood: f64,
    /// The root mean square residual correlation.
    pub srmr: f64,
    /// The root mean square error of approximation.
    pub rmsea: Option<f64>,
    /// Its 90% interval.
    pub rmsea_interval: Option<(f64, f64)>,
    /// The comparative fit index.
    pub cfi: Option<f64>,
    /// The largest residual correlation.
    pub largest_residual: Option<Residual>,
    /// The edges: the leaves' in the tree's order, and then the inner ones.
    pub edges: Vec<EdgeRow>,
    /// The variables in the tree's order, which is that of the matrices below.
    pub variables: Vec<String>,
    /// The correlations that the tree implies.
    pub implied: Vec<Vec<f64>>,
    /// The observed less the implied; `None` for a pair that is never observed together.
    pub residuals: Vec<Vec<Option<f64>>>,
    /// The tree with its correlations and support, for drawing.
    #[serde(skip)]
    pub tree: Tree,
}

/// One residual correlation.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Residual {
    /// The pair.
    pub variables: [String; 2],
    /// The observed less the implied correlation.
    pub residual: f64,
}

/// One edge.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct EdgeRow {
    /// The leaf or hidden node below it.
    pub node: String,
    /// The hidden node above it.
    pub parent: String,
    /// The leaves below it.
    pub leaves: Vec<String>,
    /// Its correlation.
    pub correlation: f64,
    /// The standard error to quote; `None` at a bound or where the data do not determine the edge.
    pub standard_error: Option<f64>,
    /// The sandwich estimate, which needs rows.
    pub robust_standard_error: Option<f64>,
    /// Whether it is estimated at ±1.
    pub at_bound: bool,
    /// The share of resamples that have it, in a search.
    pub support: Option<f64>,
}

impl EdgeRow {
    /// The edges of a tree that carries its correlations, without standard errors.
    pub(crate) fn all(tree: &Tree) -> impl Iterator<Item = (usize, Self)> {
        let row = move |edge: usize| Self {
            node: naming::node(tree, edge),
            parent: naming::node(tree, tree.parent(edge)),
            leaves: tree.names_of(tree.below(edge)),
            correlation: tree.correlation(edge).unwrap_or_default(),
            standard_error: None,
            robust_standard_error: None,
            at_bound: tree.correlation(edge).is_some_and(|rho| rho.abs() == 1.0),
            support: tree.support(edge),
        };
        tree.below(tree.root())
            .iter()
            .copied()
            .chain(tree.inner_edges())
            .map(move |edge| (edge, row(edge)))
    }
}

impl FitBlock {
    /// `support` has a share for each inner edge, or is empty.
    pub(crate) fn new(
        study: &mut Study,
        data: &Data,
        fit: &Fit,
        support: &[f64],
    ) -> Result<Self, AnalysisError> {
        let (indices, errors) = (Indices::new(data, fit), gltm_fit::standard_errors(data, fit)?);
        let mut tree = fit.tree().clone();
        tree.inner_edges()
            .zip(support)
            .for_each(|(edge, &share)| tree.set_support(edge, Some(share)));
        let with_errors = |(edge, row): (usize, EdgeRow)| EdgeRow {
            standard_error: errors.usual[edge],
            robust_standard_error: errors.robust[edge],
            at_bound: fit.at_bound(edge),
            ..row
        };
        let residuals =
            pairs(data.m()).filter_map(|(i, j)| Some((i, j, fit.residual(data, i, j)?)));
        let largest = residuals.max_by(|a, b| a.2.abs().total_cmp(&b.2.abs()));
        let order = tree.below(tree.root());
        let block = Self {
            n: data.n(),
            chi_square: indices.chi_square,
            df: indices.df,
            log_likelihood: fit.log_likelihood(),
            srmr: indices.srmr,
            rmsea: indices.rmsea,
            rmsea_interval: indices.rmsea_interval(),
            cfi: indices.cfi,
            largest_residual: largest.map(|(i, j, residual)| Residual {
                variables: [i, j].map(|k| data.names()[k].clone()),
                residual,
            }),
            edges: EdgeRow::all(&tree).map(with_errors).collect(),
            variables: tree.names_of(order),
            implied: fit.implied().block(order).to_rows(),
            residuals: order
                .iter()
                .map(|&i| order.iter().map(|&j| fit.residual(data, i, j)).collect())
                .collect(),
            tree,
        };
        block.explain(study);
        Ok(block)
    }

    fn explain(&self, study: &mut Study) {
        if self.chi_square.is_none() {
            study.note(
                "no_chi_square",
                "χ², RMSEA and CFI are undefined: they compare with an unrestricted matrix, which these data do not \
                 determine (too few rows for the variables, or correlations that are not positive definite).",
            );
        } else if self.df == 0 {
            study.note("no_equalities", "This tree has no equalities (0 degrees of freedom), so RMSEA is undefined and only its inequalities can fail.");
        }
        let list = |keep: &dyn Fn(&EdgeRow) -> bool| {
            let chosen: Vec<&String> =
                self.edges.iter().filter(|edge| keep(edge)).map(|edge| &edge.node).collect();
            (!chosen.is_empty()).then(|| names::list(&chosen))
        };
        if let Some(leaves) = list(&|edge| edge.at_bound && edge.leaves.len() == 1) {
            study.note("leaf_at_bound", format!(
                "At the bound ±1, without a standard error: the edge to {leaves}. Such a variable is estimated to be its \
                 hidden parent exactly, with no noise of its own; an unbounded fit would give it a negative variance."
            ));
        }
        if let Some(nodes) = list(&|edge| edge.at_bound && edge.leaves.len() > 1) {
            study.note("inner_edge_at_bound", format!(
                "At the bound ±1, without a standard error: the edge above {nodes}. The hidden nodes at its ends are \
                 estimated to be one, so the data give that grouping no support."
            ));
        }
        if let Some(nodes) = list(&|edge| !edge.at_bound && edge.standard_error.is_none()) {
            study.note(
                "undetermined_edges",
                format!(
                    "The data do not determine the edge above {nodes}, so it has no standard error."
                ),
            );
        }
    }
}
