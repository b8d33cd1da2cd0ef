//! Newton's method on all edges at once, with the exact Hessian and the bounds held exactly.

use super::sides::{forms, times_sides};
use gltm_linalg::{Cholesky, Matrix, vector};
use gltm_stats::{Control, effort};
use gltm_tree::Tree;

/// The gradient, in units of its standard deviation for one row, at which iteration stops.
const FINISHED: f64 = 1e-8;
/// The gradient that is still accepted once rounding error stops all progress.
const ACCEPTED: f64 = 1e-4;

/// Edges with what they give.
pub(super) struct Optimum {
    pub edges: Vec<f64>,
    pub implied: Matrix,
    /// ln det Σ + tr(Σ⁻¹C).
    pub value: f64,
    precision: Matrix,
}

impl Optimum {
    fn at(tree: &Tree, target: &Matrix, edges: Vec<f64>) -> Option<Self> {
        let leaves: Vec<usize> = (0..tree.leaves()).collect();
        let implied = tree.node_correlations(&edges).ok()?.block(&leaves);
        let factor = Cholesky::new(&implied).ok()?;
        let precision = factor.inverse();
        let value = factor.log_det() + precision.inner(target);
        value.is_finite().then_some(Self { edges, implied, value, precision })
    }
}

/// The nearest local minimum, or `None` if the projected gradient does not vanish or the run
/// is stopped.
pub(super) fn polish(
    tree: &Tree,
    target: &Matrix,
    edges: Vec<f64>,
    control: Control,
) -> Option<Optimum> {
    let mut now = Optimum::at(tree, target, edges)?;
    let (mut damping, mut steps, mut stalled) = (1e-9, 0, false);
    loop {
        control.check().ok()?;
        let slope = Slope::new(tree, target, &now);
        let steepest = slope.open.iter().map(|&e| slope.gradient[e].abs()).fold(0.0, f64::max);
        if steepest < FINISHED
            || steps == effort::fitting::NEWTON_STEPS
            || (stalled && steepest < ACCEPTED)
        {
            return (steepest < ACCEPTED).then_some(now);
        }
        let hessian = slope.hessian(tree, &now);
        let next = loop {
            control.check().ok()?;
            let trial = slope.step(&hessian, &now.edges, damping);
            let trial = trial.and_then(|edges| Optimum::at(tree, target, edges));
            match trial.filter(|trial| trial.value < now.value) {
                Some(better) => break better,
                None if damping > 1e6 || steepest < 1e-6 => {
                    return (steepest < ACCEPTED).then_some(now);
                }
                None => damping = (damping * 10.0).max(1e-5),
            }
        };
        stalled = now.value - next.value < 1e-12;
        (now, damping, steps) = (next, (damping / 10.0).max(1e-9), steps + 1);
    }
}

/// First derivatives, with each edge measured in units that give it information about one.
struct Slope {
    /// W = K − KCK, the derivative of the objective in Σ.
    residual: Matrix,
    gradient: Vec<f64>,
    unit: Vec<f64>,
    /// The edges that a bound does not hold.
    open: Vec<usize>,
}

impl Slope {
    fn new(tree: &Tree, target: &Matrix, now: &Optimum) -> Self {
        let (count, k) = (now.edges.len(), &now.precision);
        let residual = k.sandwich(&now.implied.plus(-1.0, target));
        let [sides, w_sides, k_sides] =
            [&Matrix::identity(k.rows()), &residual, k].map(|a| times_sides(tree, &now.edges, a));
        let form =
            |a: &Matrix, left: usize, right: usize| vector::dot(sides.col(left), a.col(right));
        let unit = |e: usize| {
            let (u, v) = (e, count + e);
            let information =
                form(&k_sides, u, u) * form(&k_sides, v, v) + form(&k_sides, u, v).powi(2);
            1.0 / (2.0 * information + 1e-6).sqrt()
        };
        let unit: Vec<f64> = (0..count).map(unit).collect();
        let gradient: Vec<f64> =
            (0..count).map(|e| 2.0 * form(&w_sides, e, count + e) * unit[e]).collect();
        let open = (0..count).filter(|&e| !pushes_out(now.edges[e], -gradient[e])).collect();
        Self { residual, gradient, unit, open }
    }

    /// tr((K − 2W) Σ_e K Σ_f) + tr(W Σ_ef), where Σ_ef joins the far sides of two edges by the
    /// path between them.
    fn hessian(&self, tree: &Tree, now: &Optimum) -> Matrix {
        let count = now.edges.len();
        let (k, w) =
            (forms(tree, &now.edges, &now.precision), forms(tree, &now.edges, &self.residual));
        let paths = tree.node_correlations(&now.edges).expect("one correlation an edge");
        let term = |first: (usize, usize), second: (usize, usize)| {
            k[first] * (k[second] - 2.0 * w[second])
        };
        Matrix::symmetric(count, |e, f| {
            let (u, v, a, b) = (e, count + e, f, count + f);
            let first = term((v, a), (u, b))
                + term((v, b), (u, a))
                + term((u, a), (v, b))
                + term((u, b), (v, a));
            let second = match e == f {
                true => 0.0,
                false if tree.is_below(e, f) => paths[(tree.parent(e), f)] * w[(u, b)],
                false => paths[(tree.parent(e), tree.parent(f))] * w[(u, a)],
            };
            (first + 2.0 * second) * self.unit[e] * self.unit[f]
        })
    }

    /// The damped Newton step. An edge that it would take past a bound stops there, and the others
    /// are solved for again.
    fn step(&self, hessian: &Matrix, from: &[f64], damping: f64) -> Option<Vec<f64>> {
        let (mut open, mut gradient, mut edges) =
            (self.open.clone(), self.gradient.clone(), from.to_vec());
        for _ in 0..4 {
            let factor = Cholesky::with_ridge(hessian.block(&open), damping).ok()?;
            let moves =
                factor.solve_vector(&open.iter().map(|&e| gradient[e]).collect::<Vec<f64>>());
            open.iter().zip(moves).for_each(|(&e, by)| edges[e] = from[e] - by * self.unit[e]);
            let before = open.len();
            open.retain(|&e| {
                let inside = edges[e].abs() <= 1.0;
                if !inside {
                    edges[e] = edges[e].signum();
                    vector::add_scaled(
                        &mut gradient,
                        (edges[e] - from[e]) / self.unit[e],
                        hessian.col(e),
                    );
                }
                inside
            });
            if open.len() == before {
                break;
            }
        }
        Some(edges)
    }
}

fn pushes_out(edge: f64, direction: f64) -> bool {
    edge.abs() >= 1.0 && edge * direction >= 0.0
}

#[cfg(test)]
mod tests {
    use super::*;
    use gltm_stats::Seed;
    use gltm_tree::{Model, numbered_names};

    #[test]
    fn the_gradient_and_the_hessian_equal_finite_differences() {
        const STEP: f64 = 1e-4;
        for seed in 0..8 {
            let tree = Tree::random(&numbered_names(4 + seed as usize), Seed(seed)).unwrap();
            let tree = tree.collapse(|edge| seed % 2 == 1 && edge % 2 == 0);
            let random = |seed| Model::random(tree.clone(), -0.9, 0.9, Seed(seed)).unwrap();
            let (target, edges) = (random(seed + 100).correlation(), random(seed).edges().to_vec());
            let moved = |moves: [(usize, f64); 2]| {
                let mut edges = edges.clone();
                moves.iter().for_each(|&(edge, steps)| edges[edge] += steps * STEP);
                Optimum::at(&tree, &target, edges).unwrap().value
            };
            let now = Optimum::at(&tree, &target, edges.clone()).unwrap();
            let slope = Slope::new(&tree, &target, &now);
            let hessian = slope.hessian(&tree, &now);
            for e in 0..tree.edges() {
                let first = (moved([(e, 0.5); 2]) - moved([(e, -0.5); 2])) / (2.0 * STEP);
                assert!((slope.gradient[e] / slope.unit[e] - first).abs() < 1e-5);
                for f in 0..tree.edges() {
                    let across = |a: f64| moved([(e, a), (f, 1.0)]) - moved([(e, a), (f, -1.0)]);
                    let second = (across(1.0) - across(-1.0)) / (4.0 * STEP * STEP);
                    let ours = hessian[(e, f)] / (slope.unit[e] * slope.unit[f]);
                    assert!((ours - second).abs() < 1e-4 * (1.0 + second.abs()), "{e}, {f}");
                }
            }
        }
    }
}
