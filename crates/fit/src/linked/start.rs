//! Where the descents start.

use gltm_linalg::{Matrix, vector};
use gltm_stats::{Control, Stream};
use gltm_tree::{Network, System, Term, TermKind};
use itertools::Itertools;
use std::collections::HashMap;

/// A first loading is at least this large, since nothing moves a factor whose loadings are all zero.
const LEAST: f64 = 0.1;
const MOST: f64 = 0.97;
/// The share of its first loading that a node keeps when a whole further factor is still to come.
const SHARED: f64 = 0.8;
/// The first value of an admixture. At zero, the place of its source would make no difference.
const FIRST_ADMIXTURE: f64 = 0.15;
const POWER_STEPS: usize = 8;

/// A weighted sum of leaves that stands in for a node.
struct Composite {
    weights: Vec<f64>,
    /// Its covariance with each leaf. Both are scaled to make its covariance with the node one.
    covariances: Vec<f64>,
    variance: f64,
}

impl Composite {
    /// The correlation of two nodes.
    fn with(&self, other: &Self) -> f64 {
        vector::dot(&self.weights, &other.covariances).clamp(-MOST, MOST)
    }

    fn of_children(children: &[&Self], loadings: &[f64]) -> Self {
        let m = children[0].weights.len();
        let precision = |(child, loading): (&&Self, &f64)| {
            loading / (child.variance - loading * loading).max(0.1)
        };
        let shares: Vec<f64> = children.iter().zip(loadings).map(precision).collect();
        let (total, mut weights, mut covariances) =
            (vector::dot(&shares, loadings), vec![0.0; m], vec![0.0; m]);
        for (child, share) in children.iter().zip(shares) {
            vector::add_scaled(&mut weights, share / total, &child.weights);
            vector::add_scaled(&mut covariances, share / total, &child.covariances);
        }
        Self { variance: vector::dot(&weights, &covariances).max(1.0), weights, covariances }
    }
}

/// The loadings of one factor that explains the correlations off the diagonal, by principal axes.
pub(crate) fn one_factor(mut r: Matrix) -> Vec<f64> {
    let count = r.rows();
    if count == 1 {
        return vec![MOST];
    }
    (0..count).for_each(|i| r[(i, i)] = 0.0);
    let strength = |&i: &usize| vector::dot(r.col(i), r.col(i));
    let hub = (0..count).max_by(|a, b| strength(a).total_cmp(&strength(b))).unwrap_or(0);
    let mut loadings: Vec<f64> =
        r.col(hub).iter().map(|rho| rho.abs().sqrt().copysign(*rho)).collect();
    loadings[hub] = loadings.iter().fold(LEAST, |most, loading| most.max(loading.abs()));
    for _ in 0..POWER_STEPS {
        let pulled: Vec<f64> =
            (0..count).map(|i| vector::dot(r.col(i), &loadings) + loadings[i].powi(3)).collect();
        let length = vector::dot(&loadings, &loadings);
        loadings = pulled
            .iter()
            .map(|pull| (pull.abs() / length).clamp(LEAST, MOST).copysign(*pull))
            .collect();
        // The plain iteration swings between too long and too short.
        let swing = (length / vector::dot(&loadings, &loadings)).powf(0.25);
        loadings.iter_mut().for_each(|loading| *loading = (*loading * swing).clamp(-MOST, MOST));
    }
    loadings
}

/// From the leaves upwards, each node is the one factor of its children. A factor that has only
/// links is then the one factor of what the edges leave.
pub(super) fn informed(network: &Network, r: &Matrix) -> Vec<f64> {
    let (m, terms) = (network.leaves(), network.terms());
    let mut values = vec![0.0; terms.len()];
    let leaf = |i: usize| Composite {
        weights: (0..m).map(|j| f64::from(i == j)).collect(),
        covariances: r.col(i).to_vec(),
        variance: 1.0,
    };
    let mut composites: Vec<Composite> = (0..m).map(leaf).collect();
    for node in m..network.nodes() {
        let has_edges = !network.children(node).is_empty();
        let leads = |&term: &usize| terms[term].from == node && terms[term].kind.is_path();
        let paths: Vec<usize> =
            if has_edges { network.edges() } else { network.links() }.filter(leads).collect();
        let children: Vec<&Composite> =
            paths.iter().map(|&path| &composites[terms[path].to]).collect();
        let loadings =
            one_factor(Matrix::symmetric(paths.len(), |a, b| children[a].with(children[b])));
        paths
            .iter()
            .zip(&loadings)
            .filter(|_| has_edges)
            .for_each(|(&path, &loading)| values[path] = loading);
        composites.push(Composite::of_children(&children, &loadings));
    }
    for link in network.links() {
        let correlation = composites[terms[link].from].with(&composites[terms[link].to]);
        let has_edges = |node: usize| node < m || !network.children(node).is_empty();
        match terms[link].kind {
            TermKind::Correlation if has_edges(terms[link].from) && has_edges(terms[link].to) => {
                values[link] = 0.9 * correlation
            }
            TermKind::Admixture => values[link] = FIRST_ADMIXTURE.copysign(correlation),
            _ => (),
        }
    }
    for factor in (m..network.nodes()).filter(|&node| network.children(node).is_empty()) {
        let paths: Vec<usize> = network
            .links()
            .filter(|&link| terms[link].from == factor && terms[link].kind.is_path())
            .collect();
        paths
            .iter()
            .filter_map(|&path| network.edge_to(terms[path].to))
            .for_each(|edge| values[edge] *= SHARED);
        let system = System::new(network, &values);
        let left = Matrix::symmetric(paths.len(), |a, b| {
            let (a, b) = (terms[paths[a]].to, terms[paths[b]].to);
            composites[a].with(&composites[b]) - system.covariance(a, b)
        });
        paths.iter().zip(one_factor(left)).for_each(|(&path, loading)| values[path] = loading);
    }
    network.make_admissible(&mut values);
    values
}

/// The fit of one tree without its links, so that they can only add to it.
pub(super) fn from_tree(
    network: &Network,
    r: &Matrix,
    restarts: bool,
    control: Control,
) -> Option<Vec<f64>> {
    let tree = Some(network.tree()).filter(|_| network.tops().len() == 1)?;
    let side = |below: &[usize]| {
        (0..tree.leaves()).filter(|leaf| below.contains(leaf) != below.contains(&0)).collect_vec()
    };
    let edges = crate::ml::likely_edges(tree, r, restarts, control)?;
    let of_split: HashMap<Vec<usize>, f64> =
        (0..tree.edges()).map(|edge| side(tree.below(edge))).zip(edges).collect();
    let mut values = vec![0.0; network.terms().len()];
    // The sources of admixtures cut an edge into pieces.
    for (split, pieces) in
        network.edges().into_group_map_by(|&edge| side(&network.below(network.terms()[edge].to)))
    {
        let whole = of_split.get(&split).copied().unwrap_or(LEAST);
        pieces.iter().for_each(|&piece| {
            values[piece] = whole.abs().powf(1.0 / pieces.len() as f64).min(0.995)
        });
        values[pieces[0]] *= whole.signum();
    }
    network.make_admissible(&mut values);
    Some(values)
}

/// The same values with the terms at some nodes drawn afresh. Many are near 0 or ±1, because local
/// optima differ in which child a node follows.
pub(super) fn scattered(
    network: &Network,
    values: &[f64],
    nodes: &[usize],
    stream: &mut Stream,
) -> Vec<f64> {
    let turns_signs = stream.below(2) == 0;
    let scatter = |(term, &value): (&Term, &f64)| {
        let size = 0.5 + 0.42 * stream.uniform(0.0, std::f64::consts::PI).cos();
        let is_turned = (turns_signs || term.kind != TermKind::Edge) && stream.below(2) == 0;
        let drawn = size.copysign(if is_turned { -value } else { value });
        match term.kind.is_path() {
            true if nodes.contains(&term.from) => {
                drawn * if term.kind == TermKind::Edge { 1.0 } else { 0.7 }
            }
            false if nodes.contains(&term.from) || nodes.contains(&term.to) => 0.2 * drawn,
            _ => MOST * value,
        }
    };
    let mut values: Vec<f64> = network.terms().iter().zip(values).map(scatter).collect();
    network.make_admissible(&mut values);
    values
}
