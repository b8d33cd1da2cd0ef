//! From a model to one that differs from it in one place.

use super::{Graph, MAX_TERMS};
use crate::{Draft, DraftNode, Network, Term, TermKind, TreeError};
use gltm_stats::SampleError;
use itertools::Itertools;

/// The share that a new admixture starts with. At zero, its source could be anywhere.
const FIRST_SHARE: f64 = 0.25;

/// What a [`Change`] does.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum ChangeKind {
    /// The own parts of the two nodes correlate.
    Tie,
    /// `from` is a further parent of `to`.
    Loading,
    /// A new node on the edge above `from` is a further parent of `to`.
    Admixture,
    /// The same in place of the last admixture that `to` has.
    Reroute,
    /// `from`, with all below it, becomes a child of `to`.
    MoveUnder,
    /// `from`, with all below it, hangs from a new node on the edge above `to`.
    MoveBeside,
}

/// One more link, or one branch in another place. The numbers are nodes of the model that it changes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Change {
    /// What it does.
    pub kind: ChangeKind,
    /// The parent, the source, the branch that moves, or one end of a tie.
    pub from: usize,
    /// The child, the destination, or the other end.
    pub to: usize,
}

impl Change {
    /// Whether it moves a branch, and so adds no link.
    pub fn is_move(self) -> bool {
        matches!(self.kind, ChangeKind::MoveUnder | ChangeKind::MoveBeside)
    }

    /// The like change of another model on the same leaves.
    pub fn carried(self, own: &Network, other: &Network) -> Self {
        let [from, to] = [self.from, self.to].map(|node| own.counterpart(node, other));
        Self { from, to, ..self }
    }
}

impl Network {
    /// The model with a change. A new link is its last term, and any values are kept as far as they
    /// can be. Shares are measured from the edge to the `outgroup`, which must hang from the top.
    ///
    /// ```
    /// use gltm_tree::{Change, ChangeKind, Network};
    ///
    /// let tree: Network = "((a,b),c,(d,e));".parse()?;
    /// let moved = tree.changed(Change { kind: ChangeKind::MoveBeside, from: 0, to: 3 }, None)?;
    /// assert_eq!(moved.shape(), "(b,c,((d,a),e));".parse::<Network>()?.shape());
    /// # Ok::<(), gltm_tree::TreeError>(())
    /// ```
    pub fn changed(&self, change: Change, outgroup: Option<usize>) -> Result<Network, TreeError> {
        let Change { kind, from, to } = change;
        SampleError::check_indices(&[from, to], self.nodes())?;
        let impossible = || TreeError::NotATree("the change does not suit the model".into());
        let parent = if kind == ChangeKind::Loading { from } else { to };
        let needs_hidden = matches!(kind, ChangeKind::Loading | ChangeKind::MoveUnder);
        if from == to || needs_hidden && parent < self.leaves() {
            return Err(impossible());
        }
        let mut graph = self.graph(outgroup.is_none());
        graph.beyond_root = outgroup.or(graph.beyond_root);
        graph.apply(change).ok_or_else(impossible)?;
        if graph.terms.len() > MAX_TERMS {
            return Err(TreeError::TooManyTerms(graph.terms.len()));
        }
        graph.children_first()?;
        if change.is_move() || kind == ChangeKind::Reroute {
            graph.remove_idle_nodes();
            graph.merge_two_way_top();
        }
        graph.into_network()
    }

    /// Two correlated factors are kept as a tree, but were written side by side.
    fn graph(&self, parts_factors: bool) -> Graph {
        let mut graph = Graph::renamed(self, |leaf| Some(self.names()[leaf].clone()));
        let beside_root = self.as_tree().and_then(|tree| tree.outside_root);
        let factor = beside_root.filter(|&node| node >= self.leaves() && parts_factors);
        factor
            .and_then(|factor| graph.edge(factor))
            .into_iter()
            .for_each(|edge| edge.kind = TermKind::Correlation);
        graph
    }

    /// The model in which each leaf that has `samples` is a hidden node above them, with its name. A leaf
    /// with one sample is just renamed.
    ///
    /// ```
    /// let tree: gltm_tree::Network = "(a,b,c);".parse()?;
    /// let samples = |leaf| if leaf == 0 { vec!["a1".into(), "a2".into()] } else { Vec::new() };
    /// assert_eq!(tree.with_samples(samples)?.to_string(), "((a1,a2)a,b,c);");
    /// # Ok::<(), gltm_tree::TreeError>(())
    /// ```
    pub fn with_samples(
        &self,
        samples: impl Fn(usize) -> Vec<String>,
    ) -> Result<Network, TreeError> {
        let mut graph = self.topology().graph(true);
        for leaf in 0..self.leaves() {
            let names = samples(leaf);
            graph.is_leaf[leaf] = names.len() < 2;
            for name in names {
                if graph.is_leaf[leaf] {
                    graph.labels[leaf] = Some(name);
                } else {
                    let to = graph.add_node(Some(name));
                    graph.terms.push(Term { kind: TermKind::Edge, from: leaf, to, value: None });
                }
            }
        }
        graph.into_network()
    }

    /// The same model with this leaf hanging from its top. A model with links cannot be turned, so it
    /// must be a tree with admixtures that is rooted there already.
    pub fn rooted_at(&self, outgroup: usize) -> Result<Network, TreeError> {
        SampleError::check_indices(&[outgroup], self.leaves())?;
        let is_rooted = self.children(self.tops()[0]).contains(&outgroup);
        let Some(tree) = self.as_tree().filter(|_| !is_rooted) else {
            return match self.is_newick() && is_rooted && self.paths_to(outgroup).count() == 1 {
                true => Ok(Network { beyond_root: Some(outgroup), ..self.clone() }),
                false => Err(TreeError::NotATree(format!(
                    "with an outgroup, a model may have no links but admixtures, and `{}` must then hang from its root",
                    self.names()[outgroup]
                ))),
            };
        };
        // Each node with its new parent, parents first.
        let (mut order, mut at) = (vec![(tree.parent(outgroup), usize::MAX)], 0);
        while let Some(&(node, parent)) = order.get(at) {
            let below = tree.neighbours(node).filter(|next| next.0 != parent);
            order.extend(below.map(|next| (next.0, node)));
            at += 1;
        }
        let (mut draft, mut children) = (Draft::default(), vec![Vec::new(); tree.nodes()]);
        for &(node, parent) in order.iter().rev() {
            let is_same_group = node < tree.edges() && tree.parent(node) == parent;
            let number = draft.push(DraftNode {
                label: tree.label(node).filter(|_| is_same_group).map(String::from),
                children: std::mem::take(&mut children[node]),
                ..DraftNode::default()
            });
            children.get_mut(parent).into_iter().for_each(|sisters| sisters.insert(0, number));
        }
        Ok(draft.build()?.into())
    }

    /// The node of another model on the same leaves that is most like this one: by its label, its
    /// leaves, and its place among the sources on one edge.
    pub fn counterpart(&self, node: usize, other: &Network) -> usize {
        if node < self.leaves() {
            return node;
        }
        let height = |network: &Network, node: usize| {
            let only_child =
                |&node: &usize| network.children(node).iter().copied().exactly_one().ok();
            std::iter::successors(Some(node), only_child).count()
        };
        let own: std::collections::HashSet<usize> = self.below(node).into_iter().collect();
        let distance = |&rival: &usize| {
            let leaves = other.below(rival);
            let shared = leaves.iter().filter(|leaf| own.contains(leaf)).count();
            let is_namesake = self.label(node).is_some() && self.label(node) == other.label(rival);
            let apart = own.len() + leaves.len() - 2 * shared;
            (!is_namesake, apart, height(self, node).abs_diff(height(other, rival)))
        };
        (0..other.nodes()).rev().min_by_key(distance).unwrap_or(node)
    }
}

impl Graph {
    fn edge(&mut self, node: usize) -> Option<&mut Term> {
        self.terms.iter_mut().find(|term| term.kind == TermKind::Edge && term.to == node)
    }

    /// `None` if a node lacks the edge that the change needs.
    fn apply(&mut self, Change { kind, from, to }: Change) -> Option<()> {
        let link = |kind, from, value| Term { kind, from, to, value };
        match kind {
            ChangeKind::Tie => self.terms.push(link(TermKind::Residual, from, Some(0.0))),
            ChangeKind::Loading => self.terms.push(link(TermKind::Loading, from, Some(0.0))),
            ChangeKind::Admixture => {
                let (source, edge) = (self.split_edge(from)?, self.edge(to)?);
                let whole = edge.value;
                edge.value = whole.map(|value| value * (1.0 - FIRST_SHARE));
                self.terms.push(link(
                    TermKind::Admixture,
                    source,
                    whole.map(|value| value * FIRST_SHARE),
                ));
            }
            ChangeKind::Reroute => {
                let old = self
                    .terms
                    .iter()
                    .rposition(|term| term.kind == TermKind::Admixture && term.to == to)?;
                let (value, source) = (self.terms.remove(old).value, self.split_edge(from)?);
                self.terms.push(link(TermKind::Admixture, source, value));
            }
            ChangeKind::MoveUnder | ChangeKind::MoveBeside => {
                let parent = if kind == ChangeKind::MoveUnder { to } else { self.split_edge(to)? };
                let moved = Term { from: parent, ..*self.edge(from)? };
                self.terms.retain(|term| term.kind != TermKind::Edge || term.to != from);
                self.terms.push(moved);
            }
        }
        Some(())
    }

    /// Puts a new node halfway along the edge above `node`. On the outgroup's edge it is the new top,
    /// as a lineage that left before all the others.
    fn split_edge(&mut self, node: usize) -> Option<usize> {
        let (new, is_basal) = (self.add_node(None), self.beyond_root == Some(node));
        let edge = self.edge(node)?;
        let half = edge.value.map(|value| value.abs().sqrt());
        let lower = Term {
            from: new,
            value: edge.value.zip(half).map(|(whole, half)| half.copysign(whole)),
            ..*edge
        };
        let (from, to) = if is_basal { (new, edge.from) } else { (edge.from, new) };
        *edge = Term { from, to, value: half, ..*edge };
        self.terms.push(lower);
        Some(new)
    }

    /// A leaf if it has a name.
    fn add_node(&mut self, name: Option<String>) -> usize {
        self.is_leaf.push(name.is_some());
        self.labels.push(name);
        self.nodes.push(self.labels.len() - 1);
        self.labels.len() - 1
    }
}
