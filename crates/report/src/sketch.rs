//! A model drawn for a terminal, with one line a leaf.

use crate::text::WIDTH;
use crate::words::{fixed, printable};
use gltm_tree::{Network, TermKind};
use itertools::Itertools;
use unicode_width::UnicodeWidthStr;

const FOLDED: &str =
    "(To save width, each largest branch goes on downwards, along an edge drawn as ┊.)";

/// A deep tree is folded, so that its width grows only as the logarithm of its size.
pub(crate) fn draw(network: &Network, undetermined: &[usize]) -> Vec<String> {
    let mut sizes = vec![1; network.nodes()];
    for node in network.leaves()..network.nodes() {
        sizes[node] = network.children(node).iter().map(|&child| sizes[child]).sum();
    }
    let plain = Sketch { network, undetermined, sizes: None };
    let folded = || {
        Sketch { sizes: Some(sizes), ..plain }
            .lines()
            .unwrap_or_default()
            .into_iter()
            .chain([FOLDED.into()])
            .collect()
    };
    plain.lines().unwrap_or_else(folded)
}

struct Sketch<'a> {
    network: &'a Network,
    undetermined: &'a [usize],
    /// The leaves below each node, if the drawing is folded.
    sizes: Option<Vec<usize>>,
}

impl Sketch<'_> {
    /// `None` if it is not folded, and should be.
    fn lines(&self) -> Option<Vec<String>> {
        let network = self.network;
        let (lone, tops): (Vec<usize>, Vec<usize>) =
            network.tops().iter().partition(|&&top| top < network.leaves());
        let tops = tops.into_iter().filter(|&top| !network.children(top).is_empty()).collect_vec();
        let name = |top: usize| self.name(top).map_or(String::new(), |name| name + " ");
        let width = tops.iter().map(|&top| name(top).width()).max().unwrap_or(0);
        let mut lines = Vec::new();
        for top in tops {
            lines.extend(self.below(top, name(top) + &" ".repeat(width - name(top).width()))?);
        }
        lines.extend(lone.into_iter().filter_map(|leaf| self.name(leaf)));
        Some(lines)
    }

    /// A node's label, and an arrow with its number for each admixture that leaves or reaches it.
    fn name(&self, node: usize) -> Option<String> {
        let terms = &self.network.terms()[self.network.links()];
        let admixtures = terms.iter().filter(|term| term.kind == TermKind::Admixture).zip(1..);
        let arrows = admixtures.filter_map(|(term, number)| match node {
            _ if node == term.from => Some(format!("[{number}]→")),
            _ => (node == term.to).then(|| format!("←[{number}]")),
        });
        Some(self.network.label(node).map(printable).into_iter().chain(arrows).join(" "))
            .filter(|name| !name.is_empty())
    }

    /// What is written along the edge to a node.
    fn edge(&self, node: usize) -> String {
        let rho = self.network.edge_to(node).and_then(|edge| {
            let rho = self.network.terms()[edge].value?;
            Some(if self.undetermined.contains(&edge) { "?".into() } else { fixed(rho, 2) })
        });
        let support = self.network.as_tree().and_then(|tree| tree.support(node));
        let support = support.map(|share| format!("({:.0}%)", 100.0 * share));
        [rho, support, self.name(node)].into_iter().flatten().join(" ")
    }

    fn children(&self, node: usize) -> std::vec::IntoIter<usize> {
        let size = |&child: &usize| self.sizes.as_ref().map(|sizes| sizes[child]);
        self.network.children(node).iter().copied().sorted_by_key(size)
    }

    fn below(&self, top: usize, mut line: String) -> Option<Vec<String>> {
        let mut lines = Vec::new();
        // Each entry: the children still to draw, and the margin of their lines.
        let mut stack = vec![(self.children(top), " ".repeat(line.width()))];
        let mut starts_fork = true;
        while let Some((mut children, margin)) = stack.pop() {
            let Some(child) = children.next() else { continue };
            let (is_last, is_leaf) = (children.len() == 0, child < self.network.leaves());
            if self.sizes.is_some() && is_last && !is_leaf && !starts_fork {
                lines.push(format!("{margin}┊ {}", self.edge(child)));
                stack.push((self.children(child), margin));
                continue;
            }
            let (start, text) =
                (if starts_fork { "" } else { &margin }, format!("─ {} ", self.edge(child)));
            let fork = match (starts_fork, is_last) {
                (true, true) => '─',
                (true, false) => '┬',
                (false, true) => '└',
                (false, false) => '├',
            };
            line += &format!("{start}{fork}{text}");
            if self.sizes.is_none() && margin.width() > WIDTH - 30 {
                return None;
            }
            let inner =
                format!("{margin}{}{}", if is_last { ' ' } else { '│' }, " ".repeat(text.width()));
            stack.extend([(children, margin), (self.children(child), inner)]);
            starts_fork = !self.network.children(child).is_empty();
            if !starts_fork {
                lines.push(std::mem::take(&mut line).trim_end().to_owned());
            }
        }
        Some(lines)
    }
}
