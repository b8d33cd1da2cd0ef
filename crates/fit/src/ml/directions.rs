//! A fitted tree as the flip test sees it.

use super::sides::{curvature, forms, times_sides, weighted_information};
use crate::findings::{View, on_scale};
use crate::flip::Directions;
use crate::{EdgeFinding, Fit};
use gltm_linalg::{Matrix, pairs};

/// An edge at a bound is not free, which is what lets a violated inequality count as misfit.
fn free_edges(fit: &Fit) -> impl Iterator<Item = usize> {
    (0..fit.tree().edges()).filter(|&edge| !fit.at_bound(edge))
}

/// The vectors are the two sides of each edge, on the scale of the fitted covariance.
pub(crate) fn view(fit: &Fit) -> View<'_> {
    let (tree, scales) = (fit.tree(), fit.law().covariance.to_unit_diagonal().1);
    let (edges, free) = (fit.model().edges(), Vec::from_iter(free_edges(fit)));
    let (own_scales, own_free) = (scales.clone(), free.clone());
    let curvature = move |g: &Matrix| {
        curvature(tree, edges, &forms(tree, edges, &g.rescaled(&own_scales))).block(&own_free)
    };
    let times_vectors = move |g: &Matrix| times_sides(tree, edges, &on_scale(g, &scales));
    let (places, probes) = probes(fit).into_iter().unzip();
    let directions = Directions {
        vectors: times_vectors(&Matrix::identity(tree.leaves())),
        times_vectors: Box::new(times_vectors),
        weighted_information: Box::new(move |weights| {
            weighted_information(tree, edges, weights).block(&free)
        }),
        curvature: Box::new(curvature),
        atoms: free_edges(fit).map(|edge| [edge, tree.edges() + edge]).collect(),
        combinations: None,
        probes,
        shared_regression: shared_regression(fit),
    };
    View { directions, places, reported: free_edges(fit).collect() }
}

/// Each edge at a bound; and for each inner edge, every branch at one end with every branch at the
/// other. Each comes with its two sides.
fn probes(fit: &Fit) -> Vec<(EdgeFinding, [usize; 2])> {
    let (tree, count) = (fit.tree(), fit.tree().edges());
    let bound = |edge| (EdgeFinding { edge, between: None }, [edge, count + edge]);
    let mut all: Vec<_> = (0..count).filter(|&edge| fit.at_bound(edge)).map(bound).collect();
    for edge in tree.inner_edges() {
        for (far, via) in tree.neighbours(tree.parent(edge)).filter(|&(_, via)| via != edge) {
            let side = if far == via { via } else { count + via };
            let probe = |&near| (EdgeFinding { edge, between: Some([near, far]) }, [near, side]);
            all.extend(tree.children(edge).iter().map(probe));
        }
    }
    all
}

/// Fitting the leaves' edges regresses each on its parent, which takes one row from pairs with one
/// parent, and ρ² of one from pairs whose parents correlate at ρ. This is the mean of that over the
/// pairs: 1 for a star.
fn shared_regression(fit: &Fit) -> f64 {
    let (tree, m, nodes) = (fit.tree(), fit.tree().leaves(), fit.model().node_correlations());
    let total: f64 = pairs(m).map(|(i, j)| nodes[(tree.parent(i), tree.parent(j))].powi(2)).sum();
    total / (m * (m - 1) / 2) as f64
}
