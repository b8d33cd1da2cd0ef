//! Sets of tetrads chosen by the tree's shape and its leaves' names, and by nothing else.

use crate::{Quartet, Tree};

/// For each hidden node, its neighbours in order of the first leaf of their branch: (leaf, node).
pub(super) fn branches(tree: &Tree) -> Vec<Vec<(usize, usize)>> {
    let mut first: Vec<usize> = (0..tree.nodes()).collect();
    for node in 0..tree.edges() {
        first[tree.parent(node)] = first[tree.parent(node)].min(first[node]);
    }
    let mut all: Vec<Vec<(usize, usize)>> = vec![Vec::new(); tree.nodes()];
    for node in (tree.leaves()..tree.nodes()).rev() {
        let mut own: Vec<_> =
            tree.children(node).iter().map(|&child| (first[child], child)).collect();
        if node != tree.root() {
            let [leaf, _] = two_apart_from(&all[tree.parent(node)], node);
            own.push((leaf, tree.parent(node)));
        }
        own.sort_unstable();
        all[node] = own;
    }
    all
}

/// The first leaves of the first two branches that do not lead to `excluded`.
pub(super) fn two_apart_from(branches: &[(usize, usize)], excluded: usize) -> [usize; 2] {
    let mut leaves = branches.iter().filter(|branch| branch.1 != excluded).map(|branch| branch.0);
    std::array::from_fn(|_| leaves.next().expect("a hidden node has three branches"))
}

/// The same tetrad up to sign, with each pair and the two pairs in order.
fn tidy([a, b, c, d]: Quartet) -> Quartet {
    let (left, right) = ([a.min(b), a.max(b)], [c.min(d), c.max(d)]);
    let ([a, b], [c, d]) = (left.min(right), left.max(right));
    [a, b, c, d]
}

/// Quartets that determine the tree: m − 3 of them if it is binary.
///
/// Each inner edge gives the first leaves by name of two branches at each end. A node of higher
/// degree adds the two equalities that tie each further branch to its first three.
pub fn defining_quartets(tree: &Tree) -> Vec<Quartet> {
    let branches = branches(tree);
    let mut quartets = Vec::new();
    for edge in tree.inner_edges() {
        let [a, b] = two_apart_from(&branches[edge], tree.parent(edge));
        let [c, d] = two_apart_from(&branches[tree.parent(edge)], edge);
        quartets.push(tidy([a, b, c, d]));
    }
    for own in &branches[tree.leaves()..] {
        let [a, b, c] = [own[0].0, own[1].0, own[2].0];
        quartets.extend(own[3..].iter().flat_map(|&(d, _)| [[a, b, c, d], [a, c, b, d]]));
    }
    quartets.sort_unstable();
    quartets
}

/// A basis of all the tree's equalities: C(m, 2) − edges tetrads.
///
/// Leaves join in order of name. A new leaf x meets the earlier ones at some node, and each
/// tetrad ties one new correlation of x to those fixed before it, so the set is triangular in
/// ln|ρ| and therefore independent.
pub fn complete_basis(tree: &Tree) -> impl Iterator<Item = Quartet> {
    let branches = branches(tree);
    (3..tree.leaves()).flat_map(move |x| {
        // Walk from x towards leaf 0 until earlier leaves lie in two directions.
        let mut node = tree.parent(x);
        while branches[node][1].0 >= x {
            node = branches[node][0].1;
        }
        let earlier: Vec<_> = branches[node].iter().copied().take_while(|b| b.0 < x).collect();
        let mut tetrads = Vec::new();
        for (place, &(first, next)) in earlier.iter().enumerate() {
            let other = earlier[usize::from(place == 0)].0;
            let mates = tree.branch(node, next).into_iter().filter(|&j| j < x && j != first);
            tetrads.extend(mates.map(|j| tidy([first, j, other, x])));
            if place > 0 && earlier.len() > 2 {
                let third = earlier[if place == 1 { 2 } else { 1 }].0;
                tetrads.push(tidy([other, first, third, x]));
            }
        }
        tetrads.sort_unstable();
        tetrads
    })
}
