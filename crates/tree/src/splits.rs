//! The two sides of an edge, comparable between trees on the same leaves.

use crate::{Tree, TreeError};
use std::collections::HashSet;

/// A division of the leaves in two.
#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Split {
    /// The side without leaf 0, a bit a leaf.
    words: Vec<u64>,
    leaves: usize,
}

impl Split {
    /// The split of `leaves` leaves that has `side` as one side.
    pub(crate) fn new(leaves: usize, side: &[usize]) -> Self {
        let mut words = vec![0u64; leaves.div_ceil(64)];
        side.iter().for_each(|&leaf| words[leaf / 64] |= 1 << (leaf % 64));
        if words[0] & 1 == 1 {
            (0..leaves).for_each(|leaf| words[leaf / 64] ^= 1 << (leaf % 64));
        }
        Self { words, leaves }
    }

    /// The leaves of the smaller side; of equal sides, the one with the first leaf.
    pub fn smaller_side(&self) -> Vec<usize> {
        let (with_first, other): (Vec<usize>, Vec<usize>) =
            (0..self.leaves).partition(|&leaf| self.words[leaf / 64] >> (leaf % 64) & 1 == 0);
        if with_first.len() <= other.len() { with_first } else { other }
    }
}

impl Tree {
    /// The split that an edge makes.
    pub fn split(&self, edge: usize) -> Split {
        Split::new(self.leaves(), self.below(edge))
    }

    /// The splits of the inner edges, sorted. They determine the tree.
    pub fn splits(&self) -> Vec<Split> {
        let mut splits: Vec<Split> = self.inner_edges().map(|edge| self.split(edge)).collect();
        splits.sort_unstable();
        splits
    }

    /// The splits of this tree that `other`, a tree on the same leaves, lacks.
    pub fn splits_not_in(&self, other: &Tree) -> Result<Vec<Split>, TreeError> {
        if self.names() != other.names() {
            return Err(TreeError::OtherLeaves);
        }
        let theirs: HashSet<Split> = other.splits().into_iter().collect();
        Ok(self.splits().into_iter().filter(|split| !theirs.contains(split)).collect())
    }
}
