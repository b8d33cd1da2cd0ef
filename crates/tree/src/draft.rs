//! A tree as it was written or assembled, and its reduction to a [`Tree`] or a [`Network`].

use crate::network::Graph;
use crate::{Network, Term, TermKind, Tree, TreeError};

/// One node of a [`Draft`].
#[derive(Clone, Debug, Default)]
pub struct DraftNode {
    /// A leaf's name, or the name of a group.
    pub label: Option<String>,
    /// Nodes pushed earlier, each the child of one node only. A node without any is a leaf.
    pub children: Vec<usize>,
    /// The correlation on the edge above.
    pub correlation: Option<f64>,
    /// The support of the edge above.
    pub support: Option<f64>,
}

/// A rooted tree built from the leaves up; the last node is its root. It may have nodes of degree
/// two and repeated names, and one that was read from text may have links.
#[derive(Clone, Debug, Default)]
pub struct Draft {
    pub(crate) nodes: Vec<DraftNode>,
    pub(crate) links: Vec<Term>,
    /// Whether the last node only lists the tops, and is no node of the model.
    pub(crate) is_forest: bool,
}

/// Whether these tops with these links are a tree: one alone, or two that correlate.
pub(crate) fn is_plain(tops: &[usize], links: &[Term]) -> bool {
    match (tops, links) {
        ([_], []) => true,
        ([_, _], [tie]) => tie.kind == TermKind::Correlation,
        _ => false,
    }
}

impl Draft {
    /// Adds a node, and gives its number.
    pub fn push(&mut self, node: DraftNode) -> usize {
        self.nodes.push(node);
        self.nodes.len() - 1
    }

    /// Adds a leaf, and gives its number.
    pub fn leaf(&mut self, name: &str) -> usize {
        self.push(DraftNode { label: Some(name.into()), ..DraftNode::default() })
    }

    /// Adds a hidden node above `children`, and gives its number.
    pub fn join(&mut self, children: Vec<usize>) -> usize {
        self.push(DraftNode { children, ..DraftNode::default() })
    }

    /// The number of leaves.
    pub fn leaves(&self) -> usize {
        self.leaf_marks().into_iter().filter(|&is_leaf| is_leaf).count()
    }

    /// For each node, whether no edge and no link leads down from it.
    pub(crate) fn leaf_marks(&self) -> Vec<bool> {
        let mut marks: Vec<bool> = self.nodes.iter().map(|node| node.children.is_empty()).collect();
        self.links
            .iter()
            .filter(|link| link.kind.is_path())
            .for_each(|link| marks[link.from] = false);
        marks
    }

    fn is_plain(&self) -> bool {
        match self.nodes.last().filter(|_| self.is_forest) {
            Some(join) => is_plain(&join.children, &self.links),
            None => self.links.is_empty(),
        }
    }

    /// The model with its links, less the hidden nodes that do nothing.
    pub fn network(&self) -> Result<Network, TreeError> {
        let mut network = match self.is_plain() {
            true => self.build()?.into(),
            false => Graph::of_draft(self)?.into_network()?,
        };
        let hidden = self.nodes.iter().zip(self.leaf_marks()).filter(|(_, is_leaf)| !is_leaf);
        network.written_labels = hidden.filter_map(|(node, _)| node.label.clone()).collect();
        Ok(network)
    }

    /// Checks the names, unroots the tree and suppresses nodes of degree two. A model with links is
    /// refused.
    pub fn build(&self) -> Result<Tree, TreeError> {
        if !self.is_plain() {
            return self.network()?.require_tree().cloned();
        }
        if self.nodes.iter().any(|node| node.children.is_empty() && node.label.is_none()) {
            return Err(TreeError::UnnamedLeaf);
        }
        if self.leaves() < 3 {
            return Err(TreeError::TooFewLeaves(self.leaves()));
        }
        self.check_parents()?;
        let mut nodes = self.nodes.clone();
        let top = suppress_chains(&mut nodes);
        let (root, outside) = unroot(&mut nodes, top);
        number(nodes, root, outside)
    }

    /// Every node but the last must be the child of just one later node.
    fn check_parents(&self) -> Result<(), TreeError> {
        let mut has_parent = vec![false; self.nodes.len()];
        for (index, node) in self.nodes.iter().enumerate() {
            for &child in &node.children {
                if child >= index || std::mem::replace(&mut has_parent[child], true) {
                    return Err(TreeError::Disconnected);
                }
            }
        }
        has_parent.pop();
        if has_parent.contains(&false) { Err(TreeError::Disconnected) } else { Ok(()) }
    }
}

/// Makes the edge above `node` take in another edge, from which no leaf separates it.
fn absorb(node: &mut DraftNode, correlation: Option<f64>, support: Option<f64>) {
    node.correlation = node.correlation.zip(correlation).map(|(a, b)| a * b);
    node.support = node.support.or(support);
}

/// Replaces each node that has one child by that child, and gives the new root.
fn suppress_chains(nodes: &mut [DraftNode]) -> usize {
    let mut stands_for: Vec<usize> = (0..nodes.len()).collect();
    for index in 0..nodes.len() {
        nodes[index].children.iter_mut().for_each(|child| *child = stands_for[*child]);
        if let [only] = nodes[index].children[..] {
            let gone = std::mem::take(&mut nodes[index]);
            absorb(&mut nodes[only], gone.correlation, gone.support);
            nodes[only].label = nodes[only].label.take().or(gone.label);
            stands_for[index] = only;
        }
    }
    stands_for[nodes.len() - 1]
}

/// Hangs one child of a two-way root on the other, and gives the root and the child that moved.
fn unroot(nodes: &mut [DraftNode], top: usize) -> (usize, Option<usize>) {
    let [first, second] = nodes[top].children[..] else { return (top, None) };
    let first_is_leaf = nodes[first].children.is_empty();
    let (root, moved) = if first_is_leaf { (second, first) } else { (first, second) };
    let (correlation, support) = (nodes[root].correlation, nodes[root].support);
    absorb(&mut nodes[moved], correlation, support);
    let place = if first_is_leaf { 0 } else { nodes[root].children.len() };
    nodes[root].children.insert(place, moved);
    (root, nodes[root].label.is_some().then_some(moved))
}

fn number(nodes: Vec<DraftNode>, root: usize, outside: Option<usize>) -> Result<Tree, TreeError> {
    // Parents first and last children first: reversed, that is the order in which nodes close.
    let (mut order, mut stack) = (Vec::new(), vec![root]);
    while let Some(node) = stack.pop() {
        order.push(node);
        stack.extend(&nodes[node].children);
    }
    let (leaves, inner): (Vec<usize>, Vec<usize>) =
        order.iter().rev().partition(|&&node| nodes[node].children.is_empty());
    let name = |node: usize| nodes[node].label.as_deref().unwrap_or_default();
    let mut old: Vec<usize> = leaves.clone();
    old.sort_unstable_by_key(|&leaf| name(leaf));
    if let Some(twins) = old.windows(2).find(|pair| name(pair[0]) == name(pair[1])) {
        return Err(TreeError::DuplicateLeaf(name(twins[0]).into()));
    }
    let names: Vec<String> = old.iter().map(|&leaf| name(leaf).into()).collect();
    old.extend(inner);
    let mut new = vec![0; nodes.len()];
    old.iter().enumerate().for_each(|(number, &node)| new[node] = number);

    let (m, edges) = (names.len(), old.len() - 1);
    let renumber = |list: &[usize]| list.iter().map(|&node| new[node]).collect::<Vec<usize>>();
    let children: Vec<Vec<usize>> = old.iter().map(|&n| renumber(&nodes[n].children)).collect();
    let written = renumber(&leaves);
    let (mut parent, mut runs) = (vec![0; edges], vec![0..0; old.len()]);
    written.iter().enumerate().for_each(|(place, &leaf)| runs[leaf] = place..place + 1);
    for (node, below) in children.iter().enumerate().skip(m) {
        below.iter().for_each(|&child| parent[child] = node);
        runs[node] = runs[below[0]].start..runs[below[below.len() - 1]].end;
    }
    Ok(Tree {
        labels: (0..=edges).map(|n| nodes[old[n]].label.clone().filter(|_| n >= m)).collect(),
        correlations: (0..edges).map(|n| nodes[old[n]].correlation).collect(),
        support: (0..edges).map(|n| nodes[old[n]].support.filter(|_| n >= m)).collect(),
        outside_root: outside.map(|node| new[node]),
        names,
        parent,
        children,
        written,
        runs,
    })
}
