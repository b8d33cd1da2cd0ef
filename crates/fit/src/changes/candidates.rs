//! The changes that a model allows, and the direction in which each starts to move its covariances.

use gltm_linalg::pairs;
use gltm_tree::{Change, ChangeKind, Network, System};
use itertools::{Itertools, iproduct};
use std::collections::HashSet;

/// Every link that the model lacks. With an outgroup they are admixtures. Otherwise they are ties
/// between leaves or between hidden nodes, and loadings of leaves.
pub(super) fn links(network: &Network, system: &System, outgroup: Option<usize>) -> Vec<Change> {
    let (m, nodes) = (network.leaves(), network.nodes());
    let descends = |low: usize, high: usize| system.vectors()[(low, high)] != 0.0;
    let has_edge = |node: usize| network.edge_to(node).is_some();
    let of_kind = |kind| move |(from, to)| Change { kind, from, to };
    if let Some(outgroup) = outgroup {
        let ends = iproduct!(0..nodes, 0..nodes).filter(|&(from, to)| {
            has_edge(from) && has_edge(to) && to != outgroup && !descends(from, to)
        });
        return ends.map(of_kind(ChangeKind::Admixture)).collect();
    }
    let ends = network.terms().iter().flat_map(|term| [(term.from, term.to), (term.to, term.from)]);
    let joined: HashSet<(usize, usize)> = ends.collect();
    let are_peers = |&(a, b): &(usize, usize)| {
        ((a < m) == (b < m) || !has_edge(a) && !has_edge(b)) && !descends(a, b)
    };
    let ties = pairs(nodes).filter(are_peers).map(of_kind(ChangeKind::Tie));
    let loadings = iproduct!(m..nodes, (0..m).filter(|&leaf| has_edge(leaf)));
    let all = ties.chain(loadings.map(of_kind(ChangeKind::Loading)));
    all.filter(|change| !joined.contains(&(change.from, change.to))).collect()
}

/// The places of u and v among the [`System`]'s vectors. An admixture's source is taken at the lower
/// end of its edge, and a move starts as a loading on the destination.
pub(super) fn direction(network: &Network, Change { kind, from, to }: Change) -> [usize; 2] {
    match kind {
        ChangeKind::Tie => [from, to],
        ChangeKind::Loading | ChangeKind::Admixture | ChangeKind::Reroute => {
            [to, network.nodes() + from]
        }
        ChangeKind::MoveUnder | ChangeKind::MoveBeside => [from, network.nodes() + to],
    }
}

/// The moves that could do what a link does. A branch of a two-way fork goes to another edge, and one
/// of a factor's several goes to another factor, so that the model keeps its size. An admixed node
/// may also have its source moved.
pub(super) fn moves(network: &Network, Change { kind, from, to }: Change) -> Vec<Change> {
    let parent = |node: usize| network.edge_to(node).map(|edge| network.terms()[edge].from);
    let is_fork =
        |node: usize| network.children(node).len() + usize::from(parent(node).is_some()) <= 3;
    let beside = |(from, to)| Change { kind: ChangeKind::MoveBeside, from, to };
    let is_loading = kind == ChangeKind::Loading;
    let in_fork = |node: usize| parent(node).is_some_and(is_fork) && network.is_newick();
    match kind {
        ChangeKind::Admixture if network.paths_to(to).count() > 1 => {
            vec![beside((to, from)), Change { kind: ChangeKind::Reroute, from, to }]
        }
        ChangeKind::Admixture => vec![beside((to, from))],
        _ if is_loading && !(in_fork(to) && is_fork(from)) => {
            vec![Change { kind: ChangeKind::MoveUnder, from: to, to: from }]
        }
        _ => {
            let below =
                network.children(from).iter().filter(|_| is_loading).map(|&child| (to, child));
            let all = [(to, from), (from, to)].into_iter().chain(below);
            all.filter(|&(moved, _)| in_fork(moved)).map(beside).collect_vec()
        }
    }
}
