//! A model with links as it was written or pruned, and its reduction to a [`Network`].

use super::MAX_TERMS;
use crate::{Draft, DraftNode, Network, Term, TermKind, TreeError};
use gltm_stats::Listing;
use itertools::Itertools;

/// Nodes in any order, of which some may do nothing.
pub(crate) struct Graph {
    pub(super) labels: Vec<Option<String>>,
    pub(super) is_leaf: Vec<bool>,
    pub(super) terms: Vec<Term>,
    /// The nodes that are still there, with the tops as they are written.
    pub(super) nodes: Vec<usize>,
    pub(super) beyond_root: Option<usize>,
}

impl Graph {
    pub fn of_draft(draft: &Draft) -> Result<Self, TreeError> {
        let count = draft.nodes.len() - usize::from(draft.is_forest);
        let edges = draft.nodes[..count].iter().enumerate().flat_map(|(from, node)| {
            let edge = move |&to: &usize| Term {
                kind: TermKind::Edge,
                from,
                to,
                value: draft.nodes[to].correlation,
            };
            node.children.iter().map(edge)
        });
        let terms = edges.chain(draft.links.iter().copied()).collect_vec();
        if terms.len() > MAX_TERMS {
            return Err(TreeError::TooManyTerms(terms.len()));
        }
        let tops = draft.nodes[count..].iter().flat_map(|join| join.children.iter().copied());
        let mut graph = Self {
            labels: draft.nodes[..count].iter().map(|node| node.label.clone()).collect(),
            is_leaf: draft.leaf_marks(),
            terms,
            nodes: tops.chain(0..count).unique().collect(),
            beyond_root: None,
        };
        graph.children_first()?;
        graph.remove_idle_nodes();
        if !draft.is_forest {
            graph.merge_two_way_top();
        }
        Ok(graph)
    }

    /// Pruning leaves parameters that only their sum or product shows, and those are merged.
    pub fn renamed(network: &Network, name: impl Fn(usize) -> Option<String>) -> Self {
        let m = network.leaves();
        let label =
            |node| if node < m { name(node) } else { network.label(node).map(String::from) };
        let labels = (0..network.nodes()).map(label).collect_vec();
        let as_written = (m..network.nodes()).flat_map(|node| network.children(node));
        let order = as_written.filter_map(|&child| network.edge_to(child)).chain(network.links());
        let mut graph = Self {
            is_leaf: (0..network.nodes()).map(|node| node < m && labels[node].is_some()).collect(),
            terms: order.map(|term| network.terms()[term]).collect(),
            nodes: network.tops().iter().copied().chain(0..network.nodes()).unique().collect(),
            beyond_root: network.beyond_root,
            labels,
        };
        if graph.is_leaf[..m].contains(&false) {
            loop {
                let before = graph.terms.len();
                graph.remove_idle_nodes();
                graph.merge_two_way_top();
                graph.merge_repeated_terms();
                if graph.terms.len() == before {
                    break;
                }
            }
        }
        graph
    }

    fn paths(&self, has: impl Fn(&Term) -> bool) -> Vec<usize> {
        self.terms.iter().positions(|term| term.kind.is_path() && has(term)).collect()
    }

    fn is_top(&self, node: usize) -> bool {
        self.paths(|path| path.to == node).is_empty()
    }

    fn is_tied(&self, node: usize) -> bool {
        self.terms.iter().any(|term| !term.kind.is_path() && [term.from, term.to].contains(&node))
    }

    /// A hidden node without children goes, and one with a single child is merged into it.
    pub(super) fn remove_idle_nodes(&mut self) {
        let mut at = 0;
        while let Some(&node) = self.nodes.get(at) {
            at += 1;
            match self.paths(|path| path.from == node)[..] {
                [] if !self.is_leaf[node] => {
                    self.terms.retain(|term| term.from != node && term.to != node);
                    self.nodes.remove(at - 1);
                }
                [only] => self.merge_into_child(only),
                _ => continue,
            }
            at = 0;
        }
    }

    fn merge_into_child(&mut self, path: usize) {
        let Term { kind, from: node, to: child, value } = self.terms.remove(path);
        for term in self.terms.iter_mut().filter(|term| [term.from, term.to].contains(&node)) {
            *(if term.to == node { &mut term.to } else { &mut term.from }) = child;
            term.value = term.value.zip(value).map(|(a, b)| a * b);
            if term.kind.is_path() && kind != TermKind::Edge {
                term.kind = kind;
            }
        }
        self.terms.retain(|term| term.from != term.to);
        if kind == TermKind::Edge {
            self.labels[child] = self.labels[child].take().or(self.labels[node].take());
        }
        self.beyond_root =
            self.beyond_root.map(|beyond| if beyond == node { child } else { beyond });
        self.replace_node(node, child);
    }

    /// The heir takes the node's place in the order.
    fn replace_node(&mut self, node: usize, heir: usize) {
        self.nodes =
            self.nodes.iter().map(|&own| if own == node { heir } else { own }).unique().collect();
    }

    /// Only the product of the two paths from an untied top shows. It becomes a path from one child
    /// to the other if that can be, and otherwise a tie.
    pub(super) fn merge_two_way_top(&mut self) {
        let tops =
            self.nodes.iter().copied().filter(|&node| self.is_top(node) && !self.is_tied(node));
        let two_way = |top| self.paths(|path| path.from == top).into_iter().collect_tuple();
        let Some((first, second)) = tops.filter_map(two_way).next() else { return };
        let can_be_top = |&path: &usize| {
            let child = self.terms[path].to;
            !self.is_leaf[child]
                && !self.is_tied(child)
                && self.paths(|other| other.to == child).len() == 1
        };
        let heir = [first, second].into_iter().find(can_be_top);
        let (up, down) = if heir == Some(second) { (second, first) } else { (first, second) };
        let (up, down) = (self.terms[up], self.terms[down]);
        let value = up.value.zip(down.value).map(|(a, b)| a * b);
        let kind = if heir.is_some() { down.kind } else { TermKind::Residual };
        self.terms.retain(|term| term.from != up.from);
        let place = if heir == Some(second) { 0 } else { self.terms.len() };
        self.terms.insert(place, Term { kind, from: up.to, to: down.to, value });
        self.beyond_root = heir.map(|_| down.to);
        self.replace_node(up.from, up.to);
    }

    /// Of the terms between two nodes one stays: an edge if there is one, or else a path.
    fn merge_repeated_terms(&mut self) {
        let ends = |term: &Term| (term.from.min(term.to), term.from.max(term.to));
        let rank = |term: &Term| (term.kind != TermKind::Edge, !term.kind.is_path());
        let ranked = (0..self.terms.len()).sorted_by_key(|&term| rank(&self.terms[term]));
        let kept = ranked.unique_by(|&term| ends(&self.terms[term])).sorted();
        self.terms =
            kept.map(|term| self.terms[term]).filter(|term| term.from != term.to).collect();
    }

    /// The nodes in the order in which they close, depth first.
    pub(super) fn children_first(&self) -> Result<Vec<usize>, TreeError> {
        let mut children = vec![Vec::new(); self.labels.len()];
        let paths = self.terms.iter().filter(|term| term.kind.is_path());
        paths
            .sorted_by_key(|path| path.kind != TermKind::Edge)
            .for_each(|path| children[path.from].push(path.to));
        let (mut order, mut is_done) = (Vec::new(), vec![false; self.labels.len()]);
        let (tops, others): (Vec<usize>, Vec<usize>) =
            self.nodes.iter().partition(|&&node| self.is_top(node));
        for start in tops.into_iter().chain(others) {
            let mut open = vec![start];
            while let Some(&node) = open.last().filter(|_| !is_done[start]) {
                match children[node].iter().find(|&&child| !is_done[child]) {
                    Some(child) if open.contains(child) => {
                        return Err(self.loop_from(*child, &open));
                    }
                    Some(&child) => open.push(child),
                    None => {
                        is_done[node] = true;
                        order.extend(open.pop());
                    }
                }
            }
        }
        Ok(order)
    }

    fn loop_from(&self, start: usize, open: &[usize]) -> TreeError {
        let looped = open.iter().skip_while(|&&node| node != start);
        let names = looped.filter_map(|&node| self.labels[node].as_ref()).collect_vec();
        TreeError::NotATree(match names.is_empty() {
            true => "an admixture runs from a node to one of its own ancestors, which forms a loop"
                .into(),
            false => format!("the factors {} form a loop", Listing::names(&names)),
        })
    }

    /// Gives each node with parents one edge, and each tie its kind.
    fn settle_kinds(&mut self) {
        for node in self.nodes.clone() {
            let paths = self.paths(|path| path.to == node);
            if let Some(&first) = paths.first()
                && paths.iter().all(|&path| self.terms[path].kind != TermKind::Edge)
            {
                self.terms[first].kind = TermKind::Edge;
            }
        }
        for at in 0..self.terms.len() {
            let Term { kind, from, to, .. } = self.terms[at];
            if !kind.is_path() {
                let joins_tops = self.is_top(from) && self.is_top(to);
                self.terms[at].kind =
                    if joins_tops { TermKind::Correlation } else { TermKind::Residual };
            }
        }
    }

    pub fn into_network(mut self) -> Result<Network, TreeError> {
        self.settle_kinds();
        let (mut old, hidden): (Vec<usize>, Vec<usize>) =
            self.children_first()?.into_iter().partition(|&node| self.is_leaf[node]);
        let m = old.len();
        old.sort_by_key(|&leaf| &self.labels[leaf]);
        old.extend(hidden);
        let mut new = vec![0; self.labels.len()];
        old.iter().enumerate().for_each(|(number, &node)| new[node] = number);

        let renumbered =
            self.terms.iter().map(|term| Term { from: new[term.from], to: new[term.to], ..*term });
        let (mut terms, links): (Vec<Term>, Vec<Term>) =
            renumbered.partition(|term| term.kind == TermKind::Edge);
        let mut children = vec![Vec::new(); old.len()];
        terms.iter().for_each(|edge| children[edge.from].push(edge.to));
        terms.sort_by_key(|edge| edge.to);
        let labels = old.iter().map(|&node| self.labels[node].take()).collect_vec();
        let tops =
            self.nodes.iter().filter(|&&node| self.is_top(node)).map(|&top| new[top]).collect_vec();

        let tree = skeleton(m, &labels, &children, &tops).build()?;
        if crate::draft::is_plain(&tops, &links) {
            return Ok(tree.into());
        }
        let beyond_root = self.beyond_root.filter(|beyond| self.nodes.contains(beyond));
        let beyond_root =
            beyond_root.map(|node| new[node]).filter(|beyond| children[tops[0]].contains(beyond));
        let edges = terms.len();
        terms.extend(links);
        let network = Network {
            tree,
            is_tree: false,
            labels,
            terms,
            edges,
            children,
            tops,
            beyond_root,
            written_labels: Vec::new(),
        };
        let ends = |&term: &usize| {
            let Term { kind, from, to, .. } = network.terms[term];
            (kind.is_path(), from.min(to), from.max(to))
        };
        match (0..network.terms.len()).duplicates_by(ends).next() {
            None => Ok(network),
            Some(term) => Err(TreeError::NotATree(format!(
                "the model is not identified: it has `{}` twice, once by way of a node with a single child",
                network.term_name(term)
            ))),
        }
    }
}

/// The edges alone, with the tops joined. The first `m` nodes are leaves.
fn skeleton(m: usize, labels: &[Option<String>], children: &[Vec<usize>], tops: &[usize]) -> Draft {
    let (mut draft, mut drafted) = (Draft::default(), Vec::<Option<usize>>::new());
    for (node, label) in labels.iter().enumerate() {
        let children = children[node].iter().filter_map(|&child| drafted[child]).collect_vec();
        let stays = node < m || !children.is_empty();
        drafted.push(stays.then(|| {
            draft.push(DraftNode { label: label.clone(), children, ..DraftNode::default() })
        }));
    }
    draft.join(tops.iter().filter_map(|&top| drafted[top]).collect());
    draft
}
