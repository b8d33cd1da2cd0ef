//! A fitted tree.

use crate::{AnalysisError, Control, FitNote, Note, naming};
use gltm_fit::{Fit, Indices, MIN_UNITS};
use gltm_linalg::pairs;
use gltm_tree::{Tree, is_at_bound};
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
    /// The Tucker-Lewis index.
    pub tli: Option<f64>,
    /// The indices to publish, corrected for items, heavy tails, dependence and few rows.
    pub scaled: Scaled,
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

/// Indices whose χ² averages its degrees of freedom under a true tree. See [`Indices::scaled`].
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Scaled {
    /// The scaled χ².
    pub chi_square: Option<f64>,
    /// Its degrees of freedom.
    pub df: usize,
    /// The robust root mean square error of approximation.
    pub rmsea: Option<f64>,
    /// Its 90% interval.
    pub rmsea_interval: Option<(f64, f64)>,
    /// The robust comparative fit index.
    pub cfi: Option<f64>,
    /// The robust Tucker-Lewis index.
    pub tli: Option<f64>,
}

impl From<Indices> for Scaled {
    fn from(indices: Indices) -> Self {
        let Indices { chi_square, df, rmsea, cfi, tli, .. } = indices;
        Self { chi_square, df, rmsea, rmsea_interval: indices.rmsea_interval(), cfi, tli }
    }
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
    /// Its 95% interval.
    pub interval: Option<(f64, f64)>,
    /// Whether the data determine it. If not, `correlation` is one of many values that fit as well.
    pub determined: bool,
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
            interval: None,
            determined: true,
            robust_standard_error: None,
            at_bound: tree.correlation(edge).is_some_and(is_at_bound),
            support: tree.support(edge),
        };
        in_written_order(tree).map(move |edge| (edge, row(edge)))
    }
}

/// The leaves' edges in the tree's order, and then the inner ones.
fn in_written_order(tree: &Tree) -> impl Iterator<Item = usize> {
    tree.below(tree.root()).iter().copied().chain(tree.inner_edges())
}

impl FitBlock {
    /// `support` has a share for each inner edge, or is empty.
    pub(crate) fn new(fit: &Fit, support: &[f64], control: Control) -> Result<Self, AnalysisError> {
        let (estimate, indices) = (fit.estimate(), Indices::new(fit));
        let (errors, mut tree) = (gltm_fit::standard_errors(fit, control)?, fit.tree().clone());
        for (edge, &share) in tree.inner_edges().zip(support) {
            tree.set_support(edge, Some(share))?;
        }
        let is_open = gltm_fit::structurally_undetermined(fit);
        let has_errors = estimate.rows().is_none() || estimate.independent_units() >= MIN_UNITS;
        let with_errors = |(edge, row): (usize, EdgeRow)| EdgeRow {
            standard_error: errors.usual[edge],
            interval: errors.usual[edge]
                .map(|error| interval(row.correlation, errors.reach * error)),
            determined: !is_open[edge]
                && (row.at_bound || errors.usual[edge].is_some() || !has_errors),
            robust_standard_error: errors.robust[edge],
            ..row
        };
        let residuals = pairs(estimate.m()).filter_map(|(i, j)| Some((i, j, fit.residual(i, j)?)));
        let largest = residuals.max_by(|a, b| a.2.abs().total_cmp(&b.2.abs()));
        let order = tree.below(tree.root());
        Ok(Self {
            n: estimate.n(),
            chi_square: indices.chi_square,
            df: indices.df,
            log_likelihood: fit.log_likelihood(),
            srmr: indices.srmr,
            rmsea: indices.rmsea,
            rmsea_interval: indices.rmsea_interval(),
            cfi: indices.cfi,
            tli: indices.tli,
            scaled: Indices::scaled(fit, &errors).into(),
            largest_residual: largest.map(|(i, j, residual)| Residual {
                variables: [i, j].map(|k| estimate.names()[k].clone()),
                residual,
            }),
            edges: EdgeRow::all(&tree).map(with_errors).collect(),
            variables: tree.names_of(order),
            implied: fit.implied().block(order).to_rows(),
            residuals: order
                .iter()
                .map(|&i| order.iter().map(|&j| fit.residual(i, j)).collect())
                .collect(),
            tree,
        })
    }

    /// The edges of [`tree`](Self::tree) that the data do not determine.
    pub fn undetermined(&self) -> Vec<usize> {
        let rows = in_written_order(&self.tree).zip(&self.edges);
        rows.filter(|(_, row)| !row.determined).map(|(edge, _)| edge).collect()
    }

    /// What is undefined in this fit, and why.
    pub(crate) fn notes(&self) -> Vec<Note> {
        let about = |note: fn(Vec<String>) -> FitNote, keep: fn(&EdgeRow) -> bool| {
            let nodes: Vec<String> =
                self.edges.iter().filter(|edge| keep(edge)).map(|edge| edge.node.clone()).collect();
            (!nodes.is_empty()).then(|| note(nodes))
        };
        let notes = [
            self.scaled.chi_square.is_none().then_some(FitNote::NoChiSquare),
            self.chi_square.filter(|_| self.df == 0).map(|_| FitNote::NoEqualities),
            about(FitNote::LeavesAtBound, |edge| {
                edge.at_bound && edge.determined && edge.leaves.len() == 1
            }),
            about(FitNote::InnerEdgesAtBound, |edge| {
                edge.at_bound && edge.determined && edge.leaves.len() > 1
            }),
            about(FitNote::UndeterminedEdges, |edge| !edge.determined),
        ];
        notes.into_iter().flatten().map(Note::from).collect()
    }
}

/// The estimate ± `reach`, within [−1, 1]. An estimate that came out too strong also has too small an
/// error, so the side towards zero goes on to where Fisher's transform puts it, or by half as much again.
fn interval(estimate: f64, reach: f64) -> (f64, f64) {
    let size = estimate.abs();
    let fisher = size - (size.atanh() - reach / (1.0 - size * size)).tanh();
    let (low, high) =
        ((size - fisher.clamp(reach, 1.5 * reach)).max(-1.0), (size + reach).min(1.0));
    if estimate < 0.0 { (-high, -low) } else { (low, high) }
}
