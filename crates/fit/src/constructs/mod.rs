//! A model's named factors as scales: their loadings, and the reliability of their sums.

mod observed;

use crate::Fit;
use crate::linked::chart::Chart;
use crate::linked::start::one_factor;
use gltm_linalg::vector;
use gltm_stats::effort;
use gltm_tree::{Network, System, TermKind};
use itertools::{Itertools, iproduct};
use observed::Observed;

/// A factor, and the plain sum of its variables with the reversed ones turned round.
#[derive(Clone, Debug, PartialEq)]
pub struct Construct {
    /// The factor.
    pub node: usize,
    /// The variables that it reaches.
    pub leaves: Vec<usize>,
    /// Those of them that were turned round.
    pub reversed: Vec<usize>,
    /// Whether another named factor lies within it, which makes its omega the hierarchical one.
    pub is_general: bool,
    /// The variance that the factor gives the sum, (Σλ)², over the sum's observed variance. For items the
    /// first is that of the answers, and not of the variables that they were cut from.
    pub omega: f64,
    /// Cronbach's alpha of the recorded values.
    pub alpha: f64,
    /// The average variance extracted, Σλ²/Σσ²; for items, of the hidden variables.
    pub ave: f64,
}

/// A variable's loading on a named factor with no other named factor between them.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Loading {
    /// The factor.
    pub node: usize,
    /// The variable.
    pub leaf: usize,
    /// The product of the standardised paths between them.
    pub value: f64,
    /// The path, if it is a single one.
    pub term: Option<usize>,
}

/// The named factors of a fit. In a model without names, a single factor counts as one; and so does a
/// common parent of named ones.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Constructs {
    /// The factors.
    pub factors: Vec<Construct>,
    /// Their loadings, factor by factor.
    pub loadings: Vec<Loading>,
    /// For [`standard_errors_with`](crate::standard_errors_with): the derivatives of each omega, and then
    /// of each loading that is no single path.
    pub derivatives: Vec<Vec<f64>>,
}

impl Constructs {
    /// Works them out.
    pub fn new(fit: &Fit) -> Self {
        let (network, nodes) = (fit.network(), factor_nodes(fit.network()));
        if nodes.is_empty() {
            return Self::default();
        }
        let (system, observed) = (System::new(network, fit.model().values()), Observed::new(fit));
        let scale =
            Scales { fit, chart: Chart::new(network, &system, network.terms().len()), observed };
        let sets = nodes.iter().map(|&node| scale.leaves_of(node)).collect_vec();
        let mut all = Self::default();
        for (&node, leaves) in nodes.iter().zip(&sets) {
            let is_within = |other: &Vec<usize>| {
                other.len() < leaves.len() && other.iter().all(|leaf| leaves.contains(leaf))
            };
            let (construct, derivatives) =
                scale.construct(node, leaves, sets.iter().any(is_within));
            all.factors.push(construct);
            all.derivatives.push(derivatives);
        }
        for (node, leaf, paths) in nodes.iter().flat_map(|&node| nearest(network, node)) {
            let values = fit.model().values();
            let product = |except: Option<usize>| {
                paths
                    .iter()
                    .filter(|&&path| Some(path) != except)
                    .map(|&path| values[path])
                    .product()
            };
            let term = paths.iter().copied().exactly_one().ok();
            all.loadings.push(Loading { node, leaf, value: product(None), term });
            let derivative =
                |path: usize| if paths.contains(&path) { product(Some(path)) } else { 0.0 };
            all.derivatives
                .extend(term.is_none().then(|| (0..values.len()).map(derivative).collect()));
        }
        all
    }
}

/// In the order in which they are written.
fn factor_nodes(network: &Network) -> Vec<usize> {
    let is_named = |&node: &usize| node >= network.leaves() && network.label(node).is_some();
    let place = |&node: &usize| {
        let first = network.below(node)[0];
        (network.written().iter().position(|&leaf| leaf == first), std::cmp::Reverse(node))
    };
    let named = (0..network.nodes())
        .filter(is_named)
        .take(effort::testing::CONSTRUCTS)
        .sorted_by_cached_key(place);
    let is_common = |&top: &usize| {
        let children = network.children(top);
        !is_named(&top) && (children.iter().all(is_named) || children.len() == network.leaves())
    };
    named.chain(network.tops().iter().copied().exactly_one().ok().filter(is_common)).collect()
}

/// The leaves that a factor reaches through nameless nodes alone, each with the paths on the way.
fn nearest(network: &Network, factor: usize) -> Vec<(usize, usize, Vec<usize>)> {
    let (mut found, mut stack) = (Vec::new(), vec![(factor, Vec::new())]);
    while let Some((node, way)) = stack.pop() {
        if node < network.leaves() {
            found.push((factor, node, way));
        } else if node == factor || network.label(node).is_none() {
            // Only the factor's own links count, so that a leaf is reached by few ways.
            let links = network.links().filter(|&link| {
                node == factor
                    && network.terms()[link].kind == TermKind::Loading
                    && network.terms()[link].from == node
            });
            let paths = network
                .children(node)
                .iter()
                .filter_map(|&child| network.edge_to(child))
                .chain(links);
            stack.extend(
                paths.rev().map(|path| (network.terms()[path].to, [&way[..], &[path]].concat())),
            );
        }
    }
    found
}

struct Scales<'a> {
    fit: &'a Fit,
    chart: Chart<'a>,
    observed: Observed,
}

impl Scales<'_> {
    fn leaves_of(&self, node: usize) -> Vec<usize> {
        let network = self.fit.network();
        // Of two correlated factors, a tree keeps one below the other.
        let group = network.as_tree().and_then(|tree| {
            tree.groups().last().filter(|_| node == tree.root() && tree.label(node).is_some())
        });
        let reached = network
            .written()
            .iter()
            .copied()
            .filter(|&leaf| self.chart.system.vectors()[(leaf, node)] != 0.0);
        group.map_or_else(|| reached.collect(), |group| group.leaves)
    }

    fn construct(&self, node: usize, leaves: &[usize], is_general: bool) -> (Construct, Vec<f64>) {
        let (Observed { covariance, deviations, .. }, effects) =
            (&self.observed, self.chart.system.vectors());
        let axis = if leaves.is_empty() {
            Vec::new()
        } else {
            one_factor(self.fit.implied().block(leaves))
        };
        // The sum points the same way as the factor, and so as its loadings and scores.
        let turn: f64 =
            leaves.iter().zip(&axis).map(|(&leaf, way)| way * effects[(leaf, node)]).sum();
        let parts = leaves
            .iter()
            .zip(&axis)
            .map(|(&leaf, way)| (leaf, (way * turn).signum(), effects[(leaf, node)]))
            .collect_vec();
        let total: f64 =
            iproduct!(&parts, &parts).map(|(a, b)| a.1 * b.1 * covariance[(a.0, b.0)]).sum();
        let (own, count): (f64, f64) =
            (leaves.iter().map(|&leaf| covariance[(leaf, leaf)]).sum(), leaves.len() as f64);
        let variance =
            |leaf: usize| deviations.as_ref().map_or(1.0, |deviations| deviations[leaf].powi(2));
        let extracted: f64 =
            parts.iter().map(|&(leaf, _, loading)| variance(leaf) * loading * loading).sum();
        let omega = self.observed.variance_from(&parts) / total;
        let construct = Construct {
            node,
            leaves: leaves.to_vec(),
            reversed: parts.iter().filter(|part| part.1 < 0.0).map(|part| part.0).collect(),
            is_general,
            omega,
            alpha: count / (count - 1.0) * (1.0 - own / total),
            ave: extracted / leaves.iter().map(|&leaf| variance(leaf)).sum::<f64>(),
        };
        (construct, self.derivatives(node, &parts, omega, total))
    }

    /// Those of ω = L²/V in the standardised terms, where each variable counts by the linear part of its
    /// recorded value. The variables' scales move ω only by weighing them anew, which is left out.
    fn derivatives(
        &self,
        node: usize,
        parts: &[(usize, f64, f64)],
        omega: f64,
        total: f64,
    ) -> Vec<f64> {
        let (model, vectors) = (self.fit.model(), self.chart.system.vectors());
        let mut weights = vec![0.0; model.network().leaves()];
        parts
            .iter()
            .for_each(|&(leaf, sign, _)| weights[leaf] = sign * self.observed.series[leaf][0]);
        let along = vectors
            .columns()
            .map(|column| vector::dot(&column[..weights.len()], &weights))
            .collect_vec();
        let of_total = self.chart.reduce(
            &self.chart.atoms.iter().map(|&[u, v]| 2.0 * along[u] * along[v]).collect_vec(),
        );
        let own = self.chart.system.own_variances();
        let of_term = |(term, of_total): (&gltm_tree::Term, f64)| {
            let of_sum =
                if term.kind.is_path() { along[term.to] * vectors[(term.from, node)] } else { 0.0 };
            let unit = if term.kind == TermKind::Residual {
                (own[term.from] * own[term.to]).abs().sqrt()
            } else {
                1.0
            };
            unit * (2.0 * omega * of_sum / along[node] - omega * of_total / total)
        };
        model.network().terms().iter().zip(of_total).map(of_term).collect()
    }
}
