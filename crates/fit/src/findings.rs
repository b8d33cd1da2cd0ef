//! A fitted tree as the flip test sees it, and the test's findings as places in the tree.

use crate::estimate::kind::Point;
use crate::flip::{self, Directions, Hypothesis};
use crate::ml::sides::{curvature, forms, times_sides, weighted_information};
use crate::{Finding, Fit, FitError, Sensitivity, StandardErrors, TestSettings};
use gltm_linalg::{Cholesky, Matrix, pairs};
use gltm_stats::{Control, PValue};

/// How an edge may fail.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct EdgeFinding {
    /// The edge.
    pub edge: usize,
    /// A neighbour of its lower node and a neighbour of its upper node, which are related otherwise
    /// than the edge allows. `None` where the edge is at ±1 and the data would take it further.
    pub between: Option<[usize; 2]>,
}

/// The answer of [`test()`]. Lists are worst first, and leave out what the fit determines.
#[derive(Clone, Debug, PartialEq)]
pub struct Test {
    /// The one p-value, which responds to all three kinds of misfit.
    pub p_value: PValue,
    /// The p-value of diffuse misfit alone.
    pub diffuse_p_value: PValue,
    /// The number of flips; 0 if nothing was left to test.
    pub flips: usize,
    /// The least misfit that would have been found; `None` if the tree has no equalities.
    pub sensitivity: Option<Sensitivity>,
    /// Pairs of leaves; a positive z means that their correlation is above the tree's.
    pub pairs: Vec<Finding<(usize, usize)>>,
    /// Leaves, by the squared scores of all their pairs.
    pub leaves: Vec<Finding<usize>>,
    /// Edges, each by its worst score.
    pub edges: Vec<Finding<EdgeFinding>>,
}

/// Tests a fit on the data that it was fitted to. The answer does not depend on the thread count.
pub fn test(fit: &Fit, settings: &TestSettings) -> Result<Test, FitError> {
    let found = flip::test(&hypothesis(fit)?, settings)?;
    let (probes, mut is_listed) = (probes(fit), vec![false; fit.tree().edges()]);
    let first_of_edge = |Finding { place, z, p_value }: Finding<usize>| {
        let place: EdgeFinding = probes[place].0;
        (!std::mem::replace(&mut is_listed[place.edge], true)).then_some(Finding {
            place,
            z,
            p_value,
        })
    };
    Ok(Test {
        p_value: found.p_value,
        diffuse_p_value: found.diffuse_p_value,
        flips: found.flips,
        sensitivity: found.sensitivity,
        pairs: found.pairs,
        leaves: found.variables,
        edges: found.probes.into_iter().filter_map(first_of_edge).collect(),
    })
}

/// The standard error of each edge, with those at a bound held there.
pub fn standard_errors(fit: &Fit, control: Control) -> Result<StandardErrors, FitError> {
    let of_free = flip::standard_errors(&hypothesis(fit)?, control)?;
    let is_lost = structurally_undetermined(fit);
    let by_edge = |errors: &[Option<f64>]| {
        let mut all = vec![None; fit.tree().edges()];
        free_edges(fit)
            .zip(errors)
            .for_each(|(edge, error)| all[edge] = error.filter(|_| !is_lost[edge]));
        all
    };
    Ok(StandardErrors {
        usual: by_edge(&of_free.usual),
        robust: by_edge(&of_free.robust),
        ..of_free
    })
}

/// For each edge, whether the pairs that are never observed together leave it open, whatever its
/// value: as for two sisters, of whom the others show only the products with their parent's edge.
pub fn structurally_undetermined(fit: &Fit) -> Vec<bool> {
    /// Ordinary edges, long enough for a deep tree to keep its information.
    const GENERIC: f64 = 0.9;
    const RIDGE: f64 = 1e-10;
    let (tree, estimate) = (fit.tree(), fit.estimate());
    if estimate.unobserved_pairs().is_empty() {
        return vec![false; tree.edges()];
    }
    let seen =
        Matrix::symmetric(tree.leaves(), |i, j| f64::from(i != j && estimate.count(i, j) > 0));
    let information = weighted_information(tree, &vec![GENERIC; tree.edges()], &seen);
    match Cholesky::with_ridge(
        information.to_unit_diagonal().0.map(|x| if x.is_nan() { 0.0 } else { x }),
        RIDGE,
    ) {
        Ok(factor) => {
            factor.inverse().diagonal().iter().map(|variance| variance * RIDGE > 1e-4).collect()
        }
        Err(_) => vec![true; tree.edges()],
    }
}

fn hypothesis(fit: &Fit) -> Result<Hypothesis<'_>, FitError> {
    let point = Point::new(fit.estimate(), fit.law(), fit.target())?;
    Ok(Hypothesis { estimate: fit.estimate(), point, directions: directions(fit) })
}

/// An edge at a bound is not free, which is what lets a violated inequality count as misfit.
fn free_edges(fit: &Fit) -> impl Iterator<Item = usize> {
    (0..fit.tree().edges()).filter(|&edge| !fit.at_bound(edge))
}

/// The vectors are the two sides of each edge, on the scale of the fitted covariance.
fn directions(fit: &Fit) -> Directions<'_> {
    let (tree, scales) = (fit.tree(), fit.law().covariance.to_unit_diagonal().1);
    let (edges, free) = (fit.model().edges(), Vec::from_iter(free_edges(fit)));
    let (own_scales, own_free) = (scales.clone(), free.clone());
    let curvature = move |g: &Matrix| {
        curvature(tree, edges, &forms(tree, edges, &g.rescaled(&own_scales))).block(&own_free)
    };
    let times_vectors = move |g: &Matrix| {
        let scaled = Matrix::from_fn(g.rows(), g.cols(), |i, j| g[(i, j)] * scales[j]);
        times_sides(tree, edges, &scaled)
    };
    Directions {
        vectors: times_vectors(&Matrix::identity(tree.leaves())),
        times_vectors: Box::new(times_vectors),
        weighted_information: Box::new(move |weights| {
            weighted_information(tree, edges, weights).block(&free)
        }),
        curvature: Box::new(curvature),
        free: free_edges(fit).map(|edge| [edge, tree.edges() + edge]).collect(),
        probes: probes(fit).into_iter().map(|probe| probe.1).collect(),
        shared_regression: shared_regression(fit),
    }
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
