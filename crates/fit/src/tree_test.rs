//! A fitted tree as the flip test sees it, and the test's findings as places in the tree.

use crate::estimate::kind::Point;
use crate::flip::{self, Directions, Hypothesis};
use crate::ml::sides::times_sides;
use crate::{Finding, Fit, FitError, StandardErrors, TestSettings};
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
    /// Pairs of leaves; a positive z means that they are more alike than the tree allows.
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
        pairs: found.pairs,
        leaves: found.variables,
        edges: found.probes.into_iter().filter_map(first_of_edge).collect(),
    })
}

/// The standard error of each edge, with those at a bound held there.
pub fn standard_errors(fit: &Fit, control: Control) -> Result<StandardErrors, FitError> {
    let of_free = flip::standard_errors(&hypothesis(fit)?, control)?;
    let by_edge = |errors: Vec<Option<f64>>| {
        let mut all = vec![None; fit.tree().edges()];
        free_edges(fit).zip(errors).for_each(|(edge, error)| all[edge] = error);
        all
    };
    Ok(StandardErrors { usual: by_edge(of_free.usual), robust: by_edge(of_free.robust) })
}

fn hypothesis(fit: &Fit) -> Result<Hypothesis<'_>, FitError> {
    let precision = Cholesky::new(&fit.law().covariance)?.inverse();
    let misfit = precision.sandwich(&fit.target().plus(-1.0, fit.implied()));
    let point = Point { law: fit.law(), precision, misfit };
    Ok(Hypothesis { estimate: fit.estimate(), point, directions: directions(fit) })
}

/// An edge at a bound is not free, which is what lets a violated inequality count as misfit.
fn free_edges(fit: &Fit) -> impl Iterator<Item = usize> {
    (0..fit.tree().edges()).filter(|&edge| !fit.at_bound(edge))
}

/// The vectors are the two sides of each edge, on the scale of the fitted covariance.
fn directions(fit: &Fit) -> Directions<'_> {
    let (tree, scales) = (fit.tree(), fit.law().covariance.to_unit_diagonal().1);
    let times_vectors = move |g: &Matrix| {
        let scaled = Matrix::from_fn(g.rows(), g.cols(), |i, j| g[(i, j)] * scales[j]);
        times_sides(tree, fit.model().edges(), &scaled)
    };
    Directions {
        vectors: times_vectors(&Matrix::identity(tree.leaves())),
        times_vectors: Box::new(times_vectors),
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
