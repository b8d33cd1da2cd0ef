//! Guarding against local optima, which arise where edges are weak or at a bound.

use super::newton::{Optimum, polish};
use super::objective::Objective;
use super::working_tree::WorkingTree;
use gltm_linalg::Matrix;
use gltm_stats::effort::fitting as effort;
use gltm_stats::{Control, Seed, Stream};
use gltm_tree::{Tree, is_at_bound};

/// The size of an edge of which nothing is known yet.
pub(super) const TYPICAL: f64 = 0.7;
/// An edge below this may belong to a node that could as well sit elsewhere.
const WEAK: f64 = 0.3;
/// A restart must gain this much to count; less is rounding error.
pub(super) const GAIN: f64 = 1e-9;
/// A restart whose edges differ from the best by more than this has found another basin.
const ELSEWHERE: f64 = 0.05;
/// Newton's method can gain about this much on a restart that has not quite converged.
const UNPOLISHED: f64 = 1e-3;

/// Near the optimum that typical edges lead to.
pub(super) fn first_fit<'a>(tree: &Tree, target: &'a Matrix) -> WorkingTree<'a> {
    let mut working = WorkingTree::new(target, tree, &vec![TYPICAL; tree.edges()]);
    working.align_signs();
    working.relax(&working.all(), effort::FIRST_PASSES, 1e-5);
    working
}

/// The best optimum found, or `None` if no start converges or the run is stopped.
pub(super) fn best_fit<'a>(
    tree: &Tree,
    target: &'a Matrix,
    control: Control,
) -> Option<Optimum<'a>> {
    let m = tree.leaves();
    let mut stream = Seed(0).child("restarts", 0).stream(0);
    let mut working = first_fit(tree, target);
    let all = working.all();
    let mut best = polish(tree, Objective::Gaussian(target), working.edges().to_vec(), control);
    let keep_better = |best: &mut Option<Optimum<'a>>, working: &WorkingTree| {
        let other = polish(tree, Objective::Gaussian(target), working.edges().to_vec(), control);
        let bar = best.as_ref().map_or(f64::INFINITY, |best| best.value - GAIN);
        if other.as_ref().is_some_and(|other| other.value < bar) {
            *best = other;
        }
    };

    let is_doubtful = best.as_ref().is_none_or(|best| !doubtful_edges(&best.edges).is_empty());
    for restart in 0..effort::restarts(m, is_doubtful) {
        control.check().ok()?;
        scatter(&mut working, &all, &mut stream);
        if restart % 2 == 0 {
            working.align_signs();
        }
        let value = working.relax(&all, effort::RESTART_PASSES, 1e-6);
        if best.as_ref().is_none_or(|best| may_beat(best, working.edges(), value)) {
            keep_better(&mut best, &working);
        }
    }

    for _ in 0..effort::LOCAL_ROUNDS {
        control.check().ok()?;
        let Optimum { edges, value, .. } = best.as_ref()?;
        all.iter().for_each(|&edge| working.set(edge, edges[edge]));
        if !restart_locally(&mut working, *value, &mut stream) {
            break;
        }
        keep_better(&mut best, &working);
    }
    best
}

/// Whether a restart that ended at these edges deserves Newton's method.
fn may_beat(best: &Optimum, edges: &[f64], value: f64) -> bool {
    let is_small = best.implied.rows() <= effort::ALWAYS_POLISHED;
    let has_moved =
        best.edges.iter().zip(edges).any(|(a, b)| (a.abs() - b.abs()).abs() > ELSEWHERE);
    value < best.value - GAIN || (is_small && has_moved && value < best.value + UNPOLISHED)
}

pub(super) fn doubtful_edges(edges: &[f64]) -> Vec<usize> {
    (0..edges.len()).filter(|&e| edges[e].abs() < WEAK || is_at_bound(edges[e])).collect()
}

/// Random values, many near 0 or ±1, because local optima differ in which leaf a node follows.
fn scatter(working: &mut WorkingTree, edges: &[usize], stream: &mut Stream) {
    for &edge in edges {
        let size = 0.5 + 0.47 * stream.uniform(0.0, std::f64::consts::PI).cos();
        working.set(edge, if stream.below(2) == 0 { size } else { -size });
    }
}

/// Restarts the neighbourhood of each doubtful edge, as far as a budget of work goes, since in a
/// large tree no whole restart gets every neighbourhood right. Says whether anything was gained.
fn restart_locally(working: &mut WorkingTree, start: f64, stream: &mut Stream) -> bool {
    let mut centres = doubtful_edges(working.edges());
    stream.shuffle(&mut centres);
    let (mut value, mut budget) = (start, effort::restarted_edges(working.leaves()));
    for (radius, &centre) in (1..=3).flat_map(|radius| centres.iter().map(move |c| (radius, c))) {
        let near = working.around(centre, radius);
        let Some(left) = budget.checked_sub(near.len()) else { break };
        budget = left;
        let saved = working.values_of(&near);
        scatter(working, &near, stream);
        match working.relax(&near, effort::LOCAL_PASSES, 1e-6) {
            better if better < value - 1e-7 => value = better,
            _ => working.set_each(&near, &saved),
        }
    }
    value < start
}
