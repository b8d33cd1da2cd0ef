//! Guarding against local optima, which arise where edges are weak or at a bound.

use super::network::Network;
use super::newton::{Optimum, polish};
use crate::FitError;
use gltm_linalg::Matrix;
use gltm_stats::{Seed, Stream};
use gltm_tree::Tree;

/// An edge below this may belong to a node that could as well sit elsewhere.
const WEAK: f64 = 0.3;
/// A restart must gain this much to count.
const GAIN: f64 = 1e-9;
/// Trees up to this size can afford Newton's method after every restart.
const SMALL: usize = 12;

pub(super) fn best_fit(tree: &Tree, target: &Matrix) -> Result<Optimum, FitError> {
    let m = tree.leaves();
    let mut stream = Seed(0).child("restarts", 0).stream(0);
    let mut network = Network::new(target, tree, &vec![0.7; tree.edges()]);
    let all = network.all();
    network.align_signs();
    network.relax(&all, 20, 1e-5);
    let mut best = polish(tree, target, network.edges().to_vec());
    let keep_better = |best: &mut Option<Optimum>, network: &Network| {
        let other = polish(tree, target, network.edges().to_vec());
        let bar = best.as_ref().map_or(f64::INFINITY, |best| best.value - GAIN);
        if other.as_ref().is_some_and(|other| other.value < bar) {
            *best = other;
        }
    };

    let doubtful = |best: &Option<Optimum>| {
        best.as_ref().is_none_or(|best| !doubtful_edges(&best.edges).is_empty())
    };
    let restarts = (2_000_000 / (m * m)).clamp(2, 24);
    for restart in 0..if doubtful(&best) { restarts } else { restarts.min(3) } {
        scatter(&mut network, &all, &mut stream);
        if restart % 2 == 0 {
            network.align_signs();
        }
        let value = network.relax(&all, 30, 1e-6);
        let margin = if m <= SMALL { 1e-3 } else { -GAIN };
        let is_new = |best: &Optimum| {
            let moved = best
                .edges
                .iter()
                .zip(network.edges())
                .any(|(a, b)| (a.abs() - b.abs()).abs() > 0.05);
            value < best.value - GAIN || (moved && value < best.value + margin)
        };
        if best.as_ref().is_none_or(is_new) {
            keep_better(&mut best, &network);
        }
    }

    for _ in 0..5 {
        let Some(Optimum { edges, value, .. }) = &best else { break };
        all.iter().for_each(|&edge| network.set(edge, edges[edge]));
        if !restart_locally(&mut network, *value, &mut stream) {
            break;
        }
        keep_better(&mut best, &network);
    }
    best.ok_or(FitError::NotConverged)
}

fn doubtful_edges(edges: &[f64]) -> Vec<usize> {
    (0..edges.len()).filter(|&e| !(WEAK..1.0).contains(&edges[e].abs())).collect()
}

/// Random values, many near 0 or ±1, because local optima differ in which leaf a node follows.
fn scatter(network: &mut Network, edges: &[usize], stream: &mut Stream) {
    for &edge in edges {
        let size = 0.5 + 0.47 * stream.uniform(0.0, std::f64::consts::PI).cos();
        network.set(edge, if stream.below(2) == 0 { size } else { -size });
    }
}

/// Restarts the neighbourhood of each doubtful edge, as far as a budget of work goes, since in a
/// large tree no whole restart gets every neighbourhood right. Says whether anything was gained.
fn restart_locally(network: &mut Network, start: f64, stream: &mut Stream) -> bool {
    let mut centres = doubtful_edges(network.edges());
    stream.shuffle(&mut centres);
    let (mut value, mut budget) =
        (start, (3_000_000 / network.leaves()).min(150 * network.leaves()));
    for (radius, &centre) in (1..=3).flat_map(|radius| centres.iter().map(move |c| (radius, c))) {
        let near = network.around(centre, radius);
        let Some(left) = budget.checked_sub(near.len()) else { break };
        budget = left;
        let saved: Vec<f64> = near.iter().map(|&edge| network.edges()[edge]).collect();
        scatter(network, &near, stream);
        match network.relax(&near, 15, 1e-6) {
            better if better < value - 1e-7 => value = better,
            _ => near.iter().zip(saved).for_each(|(&edge, old)| network.set(edge, old)),
        }
    }
    value < start
}
