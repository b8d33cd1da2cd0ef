//! Guarding against local optima, which arise where paths are weak or a bound is reached.

use super::bounds::bounded_nodes;
use super::descent::{Descent, Minimum};
use super::start;
use crate::ml::objective::Objective;
use gltm_stats::Seed;
use gltm_stats::effort::fitting as effort;
use gltm_tree::{Network, System, Term, TermKind};
use rayon::prelude::*;

/// Minima that differ by less than this are one; the rest is the optimiser's error.
const SAME: f64 = 1e-8;
/// A node that has a third of its paths below this may as well follow other children.
const WEAK: f64 = 0.35;
/// A model that misses a correlation by this much may be able to explain other ones instead.
const GROSS: f64 = 0.2;

/// Descends from a start, and then from others in rounds. The more often those end somewhere else,
/// the more rounds follow.
pub(super) fn best_minimum(descent: Descent, first: &[f64]) -> Option<Minimum> {
    let (network, seed) = (descent.network, Seed(0).child("restarts", 0));
    let mut best = descent.run_afresh(first, None);
    let hidden = Vec::from_iter(network.leaves()..network.nodes());
    let target = match descent.objective {
        Objective::Gaussian(target) => Some(target),
        Objective::Pairwise(_) => None,
    };
    let least = if best.is_none() { effort::LINKED_ROUND } else { 0 };
    let most = effort::linked_restarts(first.len(), target.is_none()).max(least);
    let is_gross = best
        .as_ref()
        .zip(target)
        .is_some_and(|(best, target)| best.implied.distance(target) > GROSS);
    let (mut done, mut wanted) =
        (0, if is_gross { effort::UNDER_GROSS_MISFIT } else { effort::LINKED_ROUND });
    while done < wanted.min(most) {
        let terms = best.as_ref().map_or_else(|| first.to_vec(), |best| best.standardised(network));
        let doubtful =
            if best.is_some() { doubtful_nodes(network, &terms) } else { hidden.clone() };
        if doubtful.is_empty() {
            break;
        }
        let restart = |index: usize| {
            // The first restart of the second round, which only doubt brings about, takes more trouble.
            let of_tree = target
                .filter(|_| [0, effort::LINKED_ROUND].contains(&index))
                .and_then(|target| start::from_tree(network, target, index > 0, descent.control));
            let mut stream = seed.stream(index);
            let near = around(network, doubtful[stream.below(doubtful.len())]);
            let (values, nodes) = match index % 4 {
                0 => (first, &doubtful[..]),
                1 => (&terms[..], &near[..1]),
                2 => (first, &hidden[..]),
                _ => (&terms[..], &near[..]),
            };
            descent.run_afresh(
                &of_tree.unwrap_or_else(|| start::scattered(network, values, nodes, &mut stream)),
                best.as_ref(),
            )
        };
        let round = done..most.min(done + effort::LINKED_ROUND);
        done = round.end;
        for found in round.into_par_iter().map(restart).collect::<Vec<Option<Minimum>>>() {
            let gain =
                best.as_ref().zip(found.as_ref()).map(|(best, found)| best.value - found.value);
            match gain.unwrap_or(if found.is_some() { f64::INFINITY } else { -1.0 }) {
                SAME.. => (best, wanted) = (found, wanted.max(done + effort::AFTER_A_GAIN)),
                gain if gain < -SAME => wanted += effort::AFTER_A_LOSS,
                _ => (),
            }
        }
    }
    best
}

/// A node, and then the hidden nodes that share a path with it.
fn around(network: &Network, node: usize) -> Vec<usize> {
    let paths = network.terms().iter().filter(|term| term.kind.is_path());
    let ends = paths.map(|path| [path.from, path.to]).filter(|ends| ends.contains(&node));
    std::iter::once(node)
        .chain(ends.flatten().filter(|&other| other != node && other >= network.leaves()))
        .collect()
}

/// Hidden nodes that could as well stand for something else: those with many weak paths, those next
/// to a bound, and the sources of admixtures.
fn doubtful_nodes(network: &Network, values: &[f64]) -> Vec<usize> {
    let bounded = bounded_nodes(network, &System::new(network, values));
    let is_doubtful = |&node: &usize| {
        let terms = network.terms().iter().zip(values);
        let paths: Vec<_> =
            terms.filter(|(term, _)| term.from == node && term.kind.is_path()).collect();
        let is_open = |term: &Term| term.kind == TermKind::Admixture || bounded.contains(&term.to);
        3 * paths.iter().filter(|(_, value)| value.abs() < WEAK).count() >= paths.len()
            || paths.iter().any(|(term, _)| is_open(term))
            || bounded.contains(&node)
    };
    (network.leaves()..network.nodes()).filter(is_doubtful).collect()
}
