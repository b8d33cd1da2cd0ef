//! Heuristic search for the binary tree with the highest likelihood.

mod moves;
mod reconnect;
mod start;
mod support;

pub use support::{Support, support};

use crate::ml::network::Network;
use crate::{Data, Fit, FitError, Source, fit};
use gltm_linalg::Matrix;
use gltm_stats::{Counter, Progress, SILENT, Seed};
use gltm_tree::Tree;
use moves::Climber;
use rayon::prelude::*;

/// The best tree found, fitted.
///
/// Trees are grown from the shortest distances outwards and improved by regrafting subtrees and
/// exchanging neighbours, from several starts. The result is deterministic.
pub fn search(data: &Data, progress: Progress) -> Result<Fit, FitError> {
    Tree::star(data.names())?;
    let m = data.m();
    let starts = (400 / m).clamp(2, 16);
    let counter = Counter::new(progress, "tree search", starts * moves::STAGES);
    let climb = |start: usize| climb(data.correlation(), data.n(), start, true, &counter);
    let found: Vec<(f64, Network)> = (0..starts).into_par_iter().map(climb).collect();
    let (_, best) = found.iter().min_by(|a, b| a.0.total_cmp(&b.0)).expect("at least one start");
    let fitted = fit(data, &best.to_tree(data.names()))?;
    // With gaps the climb saw the unrestricted estimate, which is not the full likelihood.
    if matches!(data.source, Source::Gaps { .. }) { improve(data, &fitted) } else { Ok(fitted) }
}

fn climb<'a>(
    r: &'a Matrix,
    n: usize,
    start: usize,
    thorough: bool,
    counter: &Counter,
) -> (f64, Network<'a>) {
    let mut stream = Seed(0).child("search", 0).stream(start);
    let mut climber = start::grow(r, n, (start > 0).then_some(&mut stream));
    (climber.climb(thorough.then_some(&mut stream), counter), climber.network)
}

/// The binary tree that local moves reach from a fitted tree, fitted.
pub fn improve(data: &Data, start: &Fit) -> Result<Fit, FitError> {
    let mut best: Option<Fit> = None;
    // Each round climbs on the correlations that the last fit completed: structural EM.
    for _ in 0..if matches!(data.source, Source::Gaps { .. }) { 10 } else { 1 } {
        let now = best.as_ref().unwrap_or(start);
        let network = Network::new(&now.target, now.tree(), now.model().edges()).unfixed();
        let mut climber = Climber::new(network, data.n());
        climber.climb(None, &Counter::new(SILENT, "", 0));
        let next = fit(data, &climber.network.to_tree(data.names()))?;
        let gain = next.log_likelihood() - now.log_likelihood();
        if gain > 0.0 || best.is_none() {
            best = Some(next);
        }
        if gain < 1e-3 {
            break;
        }
    }
    best.ok_or(FitError::NotConverged)
}

/// The `count` most likely trees that are one exchange of neighbours from a fitted binary tree.
pub fn neighbours(data: &Data, fitted: &Fit, count: usize) -> Vec<Tree> {
    let network = Network::new(&fitted.target, fitted.tree(), fitted.model().edges()).unfixed();
    Climber::new(network, data.n()).best_exchanges(data.names(), count)
}
