//! Parts of a tree in the user's own names.

use gltm_stats::Listing;
use gltm_tree::{Split, Tree, TreeError, is_at_bound};
use itertools::Itertools;
use serde::Serialize;

/// Leaves as a set, cut to the first few.
fn set(tree: &Tree, leaves: &[usize]) -> String {
    let listing = Listing::of(&tree.names_of(leaves), if leaves.len() > 4 { 3 } else { 4 });
    match listing.more() {
        0 => format!("{{{listing}}}"),
        more => format!("{{{}, +{more}}}", listing.shown()),
    }
}

/// A leaf's name, a hidden node's label, or else the leaves below it.
pub(crate) fn node(tree: &Tree, node: usize) -> String {
    match tree.label(node) {
        Some(label) => label.into(),
        None if node == tree.root() => "(centre)".into(),
        None => set(tree, tree.below(node)),
    }
}

/// The branch that leaves `from` through its neighbour `next`.
pub(crate) fn branch(tree: &Tree, from: usize, next: usize) -> String {
    if next < from { node(tree, next) } else { set(tree, &tree.branch(from, next)) }
}

/// How a found tree differs from a given one. Each split is named by its smaller side.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize)]
pub struct Difference {
    /// Splits of the given tree that the found one lacks.
    pub lost: Vec<Vec<String>>,
    /// Splits of the found tree that the given one lacks.
    pub gained: Vec<Vec<String>>,
}

impl Difference {
    pub(crate) fn new(given: &Tree, found: &Tree) -> Result<Self, TreeError> {
        let name = |splits: Vec<Split>| {
            let sides = splits.iter().map(|split| given.names_of(&split.smaller_side()));
            sides.sorted_by(|a, b| a.len().cmp(&b.len()).then_with(|| a.cmp(b))).collect()
        };
        // An edge at ±1 separates nothing, so its split is no finding.
        let separating = found.collapse(|edge| found.correlation(edge).is_some_and(is_at_bound));
        Ok(Self {
            lost: name(given.splits_not_in(found)?),
            gained: name(separating.splits_not_in(given)?),
        })
    }
}
