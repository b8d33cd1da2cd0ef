//! Parts of a tree in the user's own names.

use gltm_tree::{Network, Split, Tree, TreeError, is_at_bound};
use itertools::Itertools;
use serde::Serialize;

/// The branch that leaves `from` through its neighbour `next`. With links it is named by that node.
pub(crate) fn branch(network: &Network, from: usize, next: usize) -> String {
    match network.as_tree().filter(|_| next > from) {
        Some(tree) => network.set_name(&tree.branch(from, next)),
        None => network.node_name(next),
    }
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
