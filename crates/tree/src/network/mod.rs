//! Models near a tree: one or several trees, with links.

mod change;
mod graph;
mod reported;
mod shape;
mod system;
mod values;

pub use change::{Change, ChangeKind};
pub(crate) use graph::Graph;
pub use reported::Reported;
pub use shape::Shape;
pub use system::System;

use crate::{Group, Tree, TreeError};
use gltm_stats::SampleError;
use itertools::Itertools;
use std::borrow::Cow;

/// The most parameters of a model with links. A fit's time grows as their cube.
pub const MAX_TERMS: usize = 3000;

/// What a parameter of a [`Network`] stands for. All but edges are *links*.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TermKind {
    /// The path to a node from its first parent.
    Edge,
    /// The path from a further factor.
    Loading,
    /// The path from a further ancestor.
    Admixture,
    /// A covariance between the own parts of two nodes.
    Residual,
    /// The correlation of two nodes without parents.
    Correlation,
}

impl TermKind {
    /// Whether it runs from a parent to a child. The other kinds *tie* two nodes.
    pub fn is_path(self) -> bool {
        matches!(self, Self::Edge | Self::Loading | Self::Admixture)
    }
}

/// One parameter.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Term {
    /// What it stands for.
    pub kind: TermKind,
    /// The parent, or one end of a tie.
    pub from: usize,
    /// The child, or the other end.
    pub to: usize,
    /// The path's coefficient or the tie's covariance, when every node has variance one.
    pub value: Option<f64>,
}

/// A tree, or several, with any number of links.
///
/// Nodes are numbered as in a [`Tree`]: the leaves first, in order of name, and every node before
/// all its parents. The edges are the first terms. A network made from a tree keeps its numbers.
///
/// ```
/// use gltm_tree::{Network, TermKind};
///
/// let model: Network = "f =~ a + b + c; g =~ d + e + h; a ~~ d".parse()?;
/// let kinds: Vec<TermKind> = model.links().map(|link| model.terms()[link].kind).collect();
/// assert_eq!(kinds, [TermKind::Correlation, TermKind::Residual]);
/// assert!(model.as_tree().is_none());
/// # Ok::<(), gltm_tree::TreeError>(())
/// ```
#[derive(Clone, Debug)]
pub struct Network {
    pub(crate) tree: Tree,
    is_tree: bool,
    labels: Vec<Option<String>>,
    terms: Vec<Term>,
    edges: usize,
    /// Along edges only, as they are written.
    children: Vec<Vec<usize>>,
    tops: Vec<usize>,
    /// Where a two-way root was merged away: the child of the top on the root's other side.
    pub(crate) beyond_root: Option<usize>,
    /// Every label that the text gave a hidden node, even one that was merged into its only child.
    pub(crate) written_labels: Vec<String>,
}

impl Network {
    /// The leaves' names, sorted. A leaf's number is its place here.
    pub fn names(&self) -> &[String] {
        self.tree.names()
    }

    /// The number of leaves.
    pub fn leaves(&self) -> usize {
        self.tree.leaves()
    }

    /// The number of nodes, leaves included.
    pub fn nodes(&self) -> usize {
        self.children.len()
    }

    /// The parameters.
    pub fn terms(&self) -> &[Term] {
        &self.terms
    }

    /// The terms that are edges, in the order of the nodes below them.
    pub fn edges(&self) -> std::ops::Range<usize> {
        0..self.edges
    }

    /// The terms that are links.
    pub fn links(&self) -> std::ops::Range<usize> {
        self.edges..self.terms.len()
    }

    /// The edge from a node's first parent, unless it has none.
    pub fn edge_to(&self, node: usize) -> Option<usize> {
        self.terms[self.edges()].binary_search_by_key(&node, |edge| edge.to).ok()
    }

    /// The terms of all paths into a node.
    pub fn paths_to(&self, node: usize) -> impl Iterator<Item = usize> {
        let enters =
            move |&link: &usize| self.terms[link].kind.is_path() && self.terms[link].to == node;
        self.edge_to(node).into_iter().chain(self.links().filter(enters))
    }

    /// The nodes whose first parent this is.
    pub fn children(&self, node: usize) -> &[usize] {
        &self.children[node]
    }

    /// The nodes without a parent, as they are written.
    pub fn tops(&self) -> &[usize] {
        &self.tops
    }

    /// The model as a tree, if it is nothing more.
    pub fn as_tree(&self) -> Option<&Tree> {
        self.is_tree.then_some(&self.tree)
    }

    /// The tree that is left without the links, with several tops under one parent.
    pub fn tree(&self) -> &Tree {
        &self.tree
    }

    /// The name of a leaf, or the label of a hidden node.
    pub fn label(&self, node: usize) -> Option<&str> {
        self.names().get(node).or(self.labels.get(node)?.as_ref()).map(String::as_str)
    }

    /// The leaves that a node reaches by edges; or by its links, if it has only those.
    pub fn below(&self, node: usize) -> Vec<usize> {
        if let Some(tree) = self.as_tree() {
            return tree.below(node).to_vec();
        }
        let (mut leaves, mut stack) = (Vec::new(), vec![node]);
        let mut is_seen = vec![false; self.nodes()];
        while let Some(node) = stack.pop() {
            match self.children(node) {
                _ if std::mem::replace(&mut is_seen[node], true) => (),
                _ if node < self.leaves() => leaves.push(node),
                [] => stack.extend(self.linked_children(node).rev()),
                children => stack.extend(children.iter().rev()),
            }
        }
        leaves
    }

    /// The nodes that have this one as a further parent.
    pub fn linked_children(&self, node: usize) -> impl DoubleEndedIterator<Item = usize> {
        let links = self.terms[self.links()].iter();
        links.filter(move |link| link.kind.is_path() && link.from == node).map(|link| link.to)
    }

    /// All leaves, as they are written.
    pub fn written(&self) -> &[usize] {
        self.tree.below(self.tree.root())
    }

    /// The labelled groups.
    pub fn groups(&self) -> Vec<Group<'_>> {
        let group = |node| Some(Group { name: self.label(node)?, leaves: self.below(node) });
        match self.as_tree() {
            Some(tree) => tree.groups().collect(),
            None => (self.leaves()..self.nodes()).filter_map(group).collect(),
        }
    }

    /// The labels of hidden nodes, with those that were merged into an only child when it was read.
    pub fn hidden_labels(&self) -> Vec<&str> {
        let groups = self.groups().into_iter().map(|group| group.name);
        groups.chain(self.written_labels.iter().map(String::as_str)).unique().collect()
    }

    /// The same shape and groups, without values or support.
    pub fn topology(&self) -> Network {
        let terms = self.terms.iter().map(|&term| Term { value: None, ..term }).collect();
        Network { tree: self.tree.topology(), terms, ..self.clone() }
    }

    /// The model with each leaf renamed, or pruned where `name` gives `None`.
    pub fn rename(&self, name: impl Fn(usize) -> Option<String>) -> Result<Network, TreeError> {
        match self.as_tree() {
            Some(tree) => tree.rename(name).map(Network::from),
            None => Graph::renamed(self, name).into_network(),
        }
    }

    /// The same without the labels of hidden nodes, and with `_` for each character of a name that would
    /// need quotes in Newick.
    pub fn with_plain_names(&self) -> Result<Network, TreeError> {
        let mut plain = self.rename(|leaf| {
            Some(self.names()[leaf].replace(|c| !crate::format::is_plain(c), "_"))
        })?;
        let m = plain.leaves();
        plain.labels[m..].fill(None);
        plain.tree.labels.fill(None);
        Ok(plain)
    }

    /// The model of the given leaves alone.
    pub fn prune_to(&self, leaves: &[usize]) -> Result<Network, TreeError> {
        SampleError::check_indices(leaves, self.leaves())?;
        let mut keep = vec![false; self.leaves()];
        leaves.iter().for_each(|&leaf| keep[leaf] = true);
        self.rename(|leaf| keep[leaf].then(|| self.names()[leaf].clone()))
    }

    pub(crate) fn set_values(&mut self, values: &[f64]) {
        self.terms.iter_mut().zip(values).for_each(|(term, &value)| term.value = Some(value));
        if self.is_tree {
            self.tree.correlations = values.iter().copied().map(Some).collect();
        }
    }
}

impl From<Tree> for Network {
    fn from(tree: Tree) -> Self {
        let edge = |to| Term {
            kind: TermKind::Edge,
            from: tree.parent(to),
            to,
            value: tree.correlation(to),
        };
        Self {
            is_tree: true,
            labels: tree.labels.clone(),
            terms: (0..tree.edges()).map(edge).collect(),
            edges: tree.edges(),
            children: tree.children.clone(),
            tops: vec![tree.root()],
            beyond_root: None,
            written_labels: Vec::new(),
            tree,
        }
    }
}

impl std::str::FromStr for Network {
    type Err = TreeError;

    /// Reads the one model of a Newick, NEXUS, TreeMix or lavaan text.
    fn from_str(text: &str) -> Result<Network, TreeError> {
        crate::format::parse_one(text)?.network()
    }
}

/// A [`Tree`] or a [`Network`], for functions that take either.
pub trait AsNetwork: Sync {
    /// The model as a network.
    fn as_network(&self) -> Cow<'_, Network>;
}

impl AsNetwork for Network {
    fn as_network(&self) -> Cow<'_, Network> {
        Cow::Borrowed(self)
    }
}

impl AsNetwork for Tree {
    fn as_network(&self) -> Cow<'_, Network> {
        Cow::Owned(self.clone().into())
    }
}
