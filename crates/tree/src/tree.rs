//! The unrooted tree, in an arena.

use crate::{Draft, DraftNode, TreeError};
use gltm_stats::SampleError;

/// An unrooted tree with named leaves, and inner nodes of degree three or more.
///
/// Nodes are numbered: the leaves come first, in order of name, and every node comes before its
/// parent. The last node is the root, which only says where the tree is written from. An edge has
/// the number of the node below it. Nothing recurses on depth.
///
/// Walking the tree by these numbers is like indexing a slice: [`Tree::parent`], [`Tree::below`] and
/// their like panic on a number that the tree did not give.
#[derive(Clone, Debug)]
pub struct Tree {
    pub(crate) names: Vec<String>,
    pub(crate) parent: Vec<usize>,
    pub(crate) children: Vec<Vec<usize>>,
    /// The leaves as they are written; those below any node form one run of it.
    pub(crate) written: Vec<usize>,
    pub(crate) runs: Vec<std::ops::Range<usize>>,
    pub(crate) labels: Vec<Option<String>>,
    /// Where a two-way root was merged away: the child of the root that its label does not cover.
    pub(crate) outside_root: Option<usize>,
    pub(crate) correlations: Vec<Option<f64>>,
    pub(crate) support: Vec<Option<f64>>,
}

/// Leaves that the tree's text names as a group, such as a questionnaire's construct.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Group<'a> {
    /// The label.
    pub name: &'a str,
    /// Its leaves, as they are written.
    pub leaves: Vec<usize>,
}

impl Tree {
    /// The leaves' names, sorted. A leaf's number is its place here.
    pub fn names(&self) -> &[String] {
        &self.names
    }

    /// The number of leaves.
    #[inline]
    pub fn leaves(&self) -> usize {
        self.names.len()
    }

    /// The number of nodes, leaves included.
    #[inline]
    pub fn nodes(&self) -> usize {
        self.children.len()
    }

    /// The number of edges, which is the dimension of the model.
    #[inline]
    pub fn edges(&self) -> usize {
        self.parent.len()
    }

    /// The node that the tree is written from.
    #[inline]
    pub fn root(&self) -> usize {
        self.parent.len()
    }

    /// The edges between two hidden nodes.
    pub fn inner_edges(&self) -> std::ops::Range<usize> {
        self.leaves()..self.edges()
    }

    /// The node above an edge.
    #[inline]
    pub fn parent(&self, edge: usize) -> usize {
        self.parent[edge]
    }

    /// The nodes just below a node.
    #[inline]
    pub fn children(&self, node: usize) -> &[usize] {
        &self.children[node]
    }

    /// Each neighbour of a node, with the edge that leads to it.
    pub fn neighbours(&self, node: usize) -> impl Iterator<Item = (usize, usize)> {
        let above = self.parent.get(node).map(|&parent| (parent, node));
        self.children[node].iter().map(|&child| (child, child)).chain(above)
    }

    /// The leaves below a node, as they are written. Below the root are all of them.
    #[inline]
    pub fn below(&self, node: usize) -> &[usize] {
        &self.written[self.runs[node].clone()]
    }

    /// The leaves that are not below a node.
    pub fn above(&self, node: usize) -> impl Iterator<Item = usize> {
        let run = &self.runs[node];
        self.written[..run.start].iter().chain(&self.written[run.end..]).copied()
    }

    /// The leaves that one reaches from `node` through its neighbour `next`.
    pub fn branch(&self, node: usize, next: usize) -> Vec<usize> {
        if next < node { self.below(next).to_vec() } else { self.above(node).collect() }
    }

    /// Whether `node` is `top` or lies below it.
    #[inline]
    pub fn is_below(&self, node: usize, top: usize) -> bool {
        let (inner, outer) = (&self.runs[node], &self.runs[top]);
        outer.start <= inner.start && inner.end <= outer.end
    }

    /// The name of a leaf, or the label of a hidden node.
    pub fn label(&self, node: usize) -> Option<&str> {
        self.names.get(node).or(self.labels.get(node)?.as_ref()).map(String::as_str)
    }

    /// The names of some leaves.
    pub fn names_of(&self, leaves: &[usize]) -> Vec<String> {
        leaves.iter().map(|&leaf| self.names[leaf].clone()).collect()
    }

    /// The leaves' names as they are written.
    pub fn written_names(&self) -> Vec<String> {
        self.names_of(&self.written)
    }

    /// The labelled groups, in the order in which they close in the text.
    pub fn groups(&self) -> impl Iterator<Item = Group<'_>> {
        (self.leaves()..self.nodes()).filter_map(|node| {
            let name = self.labels[node].as_deref()?;
            let leaves = match self.outside_root.filter(|_| node == self.root()) {
                Some(outside) => self.above(outside).collect(),
                None => self.below(node).to_vec(),
            };
            Some(Group { name, leaves })
        })
    }

    /// The correlation that the text gave an edge: its `[&rho=…]`, or else exp(−length).
    pub fn correlation(&self, edge: usize) -> Option<f64> {
        *self.correlations.get(edge)?
    }

    /// The support of an edge: a numeric label in the text, or what was set.
    pub fn support(&self, edge: usize) -> Option<f64> {
        *self.support.get(edge)?
    }

    /// Sets or clears the support of an edge.
    pub fn set_support(&mut self, edge: usize, support: Option<f64>) -> Result<(), TreeError> {
        SampleError::check_indices(&[edge], self.edges())?;
        self.support[edge] = support;
        Ok(())
    }

    /// The same shape and groups, without correlations or support.
    pub fn topology(&self) -> Tree {
        let none = vec![None; self.edges()];
        Tree { correlations: none.clone(), support: none, ..self.clone() }
    }

    /// The tree with each leaf renamed, or pruned where `name` gives `None`.
    pub fn rename(&self, name: impl Fn(usize) -> Option<String>) -> Result<Tree, TreeError> {
        self.redraft(name, |_| false).build()
    }

    /// The subtree on the given leaves. Edges that merge multiply their correlations.
    pub fn prune_to(&self, leaves: &[usize]) -> Result<Tree, TreeError> {
        SampleError::check_indices(leaves, self.leaves())?;
        let mut keep = vec![false; self.leaves()];
        leaves.iter().for_each(|&leaf| keep[leaf] = true);
        self.rename(|leaf| keep[leaf].then(|| self.names[leaf].clone()))
    }

    /// The tree with the chosen inner edges contracted.
    pub fn collapse(&self, contract: impl Fn(usize) -> bool) -> Tree {
        let draft = self.redraft(|leaf| Some(self.names[leaf].clone()), contract);
        draft.build().expect("the same leaves")
    }

    fn redraft(
        &self,
        name: impl Fn(usize) -> Option<String>,
        contract: impl Fn(usize) -> bool,
    ) -> Draft {
        let mut draft = Draft::default();
        // What each node hands to its parent: itself, nothing, or its children if contracted.
        let mut handed: Vec<Vec<usize>> = vec![Vec::new(); self.nodes()];
        for node in 0..self.nodes() {
            let is_leaf = node < self.leaves();
            let outside = self.outside_root.filter(|_| node == self.root());
            let own = self.children[node].iter().filter(|&&child| Some(child) != outside);
            let children: Vec<usize> = own.flat_map(|&c| std::mem::take(&mut handed[c])).collect();
            let label = if is_leaf { name(node) } else { self.labels[node].clone() };
            let vanishes = if is_leaf { label.is_none() } else { children.is_empty() };
            if vanishes || (self.inner_edges().contains(&node) && contract(node)) {
                handed[node] = children;
                continue;
            }
            let correlation = self.correlations.get(node).copied().unwrap_or(Some(1.0));
            let support = self.support.get(node).copied().flatten();
            handed[node] = vec![draft.push(DraftNode { label, children, correlation, support })];
        }
        if let Some(outside) = self.outside_root {
            draft.join([self.root(), outside].iter().flat_map(|&n| handed[n].clone()).collect());
        }
        draft
    }
}

impl std::str::FromStr for Tree {
    type Err = TreeError;

    /// Reads the one tree of a Newick, NEXUS or lavaan text. For links, read a
    /// [`Network`](crate::Network).
    fn from_str(text: &str) -> Result<Tree, TreeError> {
        crate::format::parse_one(text)?.build()
    }
}
