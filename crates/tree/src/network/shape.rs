//! Telling models apart, and naming their parts.

use crate::{Network, Split, Term, TermKind, Tree, TreeError};
use gltm_stats::Listing;
use itertools::Itertools;
use std::hash::{DefaultHasher, Hash, Hasher};

/// What two models on the same leaves share when they differ only in how they are written.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Shape(Vec<Split>, Vec<(bool, u64, u64)>);

impl Network {
    /// The model's shape.
    pub fn shape(&self) -> Shape {
        if let Some(tree) = self.as_tree() {
            return Shape(tree.splits(), Vec::new());
        }
        // A hidden node is known by its children.
        let mut marks: Vec<u64> = (0..self.leaves() as u64).collect();
        for node in self.leaves()..self.nodes() {
            let children = self.children(node).iter().copied().chain(self.linked_children(node));
            let mut hasher = DefaultHasher::new();
            children.map(|child| marks[child]).sorted().collect_vec().hash(&mut hasher);
            marks.push(hasher.finish());
        }
        let mark = |term: &Term| {
            let (a, b) = (marks[term.from], marks[term.to]);
            (term.kind.is_path(), a.min(b), a.max(b))
        };
        Shape(Vec::new(), self.terms().iter().map(mark).sorted().collect())
    }

    /// The model as a tree, or an error that says what makes it none.
    pub fn require_tree(&self) -> Result<&Tree, TreeError> {
        let fault = || {
            let other = self.links().find(|&link| self.terms()[link].kind != TermKind::Correlation);
            let is_taken =
                |name: &String| (0..self.nodes()).any(|node| self.label(node) == Some(name));
            let general =
                (1..).map(|k| "g".repeat(k)).find(|name| !is_taken(name)).unwrap_or_default();
            TreeError::NotATree(match other {
                Some(link) => {
                    format!("a plain tree is needed here, and `{}` is a link", self.term_name(link))
                }
                None => format!(
                    "a plain tree is needed here, and {} top factors are none; this line gives them a \
                     common parent:\n    {general} =~ {}",
                    self.tops().len(),
                    self.tops().iter().map(|&top| self.node_name(top)).join(" + ")
                ),
            })
        };
        self.as_tree().ok_or_else(fault)
    }

    /// Leaves as a set, cut to the first few.
    pub fn set_name(&self, leaves: &[usize]) -> String {
        let names = self.tree().names_of(leaves);
        let listing = Listing::of(&names, if leaves.len() > 4 { 3 } else { 4 });
        match listing.more() {
            0 => format!("{{{listing}}}"),
            more => format!("{{{}, +{more}}}", listing.shown()),
        }
    }

    /// A leaf's name, a hidden node's label, or else the leaves below it.
    pub fn node_name(&self, node: usize) -> String {
        match (self.label(node), self.children(node)) {
            (Some(label), _) => label.into(),
            _ if self.tops() == [node] => "(centre)".into(),
            (_, &[only]) => {
                let mut below = only;
                while let (None, &[next]) = (self.label(below), self.children(below)) {
                    below = next;
                }
                format!("(above {})", self.node_name(below))
            }
            _ => self.set_name(&self.below(node)),
        }
    }

    /// A term as lavaan would write it, such as `f =~ a` or `a ~~ b`.
    pub fn term_name(&self, term: usize) -> String {
        let Term { kind, from, to, .. } = self.terms()[term];
        let operator = if kind.is_path() { "=~" } else { "~~" };
        format!("{} {operator} {}", self.node_name(from), self.node_name(to))
    }
}
