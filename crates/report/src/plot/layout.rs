//! Where a model's nodes go in its figure: tops to the left, leaves in a column, and factors that
//! have only links to the right of those.

use super::{shortened, text_width};
use gltm_tree::{Network, Term, TermKind};

const WIDTH: f64 = 880.0;
/// Room for arcs between leaves.
pub(super) const ARCS: f64 = 110.0;
/// Room for arcs between tops, which each have a number.
pub(super) const TOP_ARCS: f64 = 160.0;
/// Room for the correlation of a leaf's edge.
const LEAF_EDGE: f64 = 44.0;
/// Room for a factor to the right of the leaves.
const FAN: f64 = 260.0;
/// More correlations between tops than this would be a tangle, and are left to their table.
pub(super) const MOST_CORRELATIONS: usize = 10;

pub(super) struct Layout {
    pub places: Vec<(f64, f64)>,
    /// The labels of leaves and tops, cut to their room.
    pub labels: Vec<String>,
    pub font: f64,
    /// Where the tops' labels begin, and where the leaves' end.
    pub margins: (f64, f64),
    pub size: (f64, f64),
}

/// Whether a node is drawn to the right of the leaves.
pub(super) fn is_fan(network: &Network, node: usize) -> bool {
    node >= network.leaves() && network.children(node).is_empty() && network.edge_to(node).is_none()
}

impl Layout {
    pub fn new(network: &Network, has_failing: bool) -> Self {
        let (m, nodes) = (network.leaves(), network.nodes());
        let (row, font) = if m <= 30 { (26.0, 12.0) } else { (14.0, 10.0) };
        let label = |node| {
            shortened(
                network.label(node).unwrap_or_default(),
                font,
                if node < m { 260.0 } else { 140.0 },
            )
        };
        let labels: Vec<String> = (0..nodes).map(label).collect();
        let room = |nodes: &[usize]| {
            nodes.iter().map(|&node| text_width(&labels[node], font)).fold(0.0, f64::max)
        };
        let (fans, tops): (Vec<usize>, Vec<usize>) =
            network.tops().iter().partition(|&&top| is_fan(network, top));
        let count = |kind| network.terms().iter().filter(|term| term.kind == kind).count();

        let (mut level, mut y, mut rows) = (vec![0.0; nodes], vec![0.0; nodes], 0.0);
        let mut stack: Vec<usize> = tops.iter().rev().copied().collect();
        while let Some(node) = stack.pop() {
            stack.extend(network.children(node).iter().rev());
            if network.children(node).is_empty() {
                (y[node], rows) = (8.0 + row * (rows + 0.5), rows + 1.0);
            }
        }
        for node in m..nodes {
            let children = network.children(node);
            level[node] = 1.0 + children.iter().map(|&child| level[child]).fold(0.0, f64::max);
            if let Some((&first, &last)) = children.first().zip(children.last()) {
                y[node] = (y[first] + y[last]) / 2.0;
            }
        }
        let before = if (1..=MOST_CORRELATIONS).contains(&count(TermKind::Correlation)) {
            TOP_ARCS
        } else {
            0.0
        };
        let after = if has_failing || count(TermKind::Residual) > 0 { ARCS } else { 0.0 };
        let after = if fans.is_empty() { after } else { FAN + room(&fans) + 14.0 };
        let (left, name_room) = (before + 14.0 + room(&tops), room(network.written()) + 12.0);
        let depth = tops.iter().map(|&top| level[top]).fold(1.0, f64::max);
        let step =
            ((WIDTH - left - LEAF_EDGE - name_room - after) / (depth - 1.0).max(1.0)).min(190.0);
        let last = if !network.links().is_empty() && depth < 3.0 {
            200.0
        } else if depth * step < 400.0 {
            110.0
        } else {
            LEAF_EDGE
        };
        let tips = left + step * (depth - 1.0) + last;
        let x = |node: usize| match node {
            _ if node < m => tips,
            _ if tops.contains(&node) => left,
            _ => left + step * (depth - level[node]),
        };
        let mut places: Vec<(f64, f64)> = (0..nodes).map(|node| (x(node), y[node])).collect();

        // Fans keep the order of the middles of their children, and are spread evenly.
        let middle = |fan: usize| {
            network.linked_children(fan).map(|child| y[child]).sum::<f64>()
                / network.linked_children(fan).count() as f64
        };
        let mut fans = fans;
        fans.sort_by(|&a, &b| middle(a).total_cmp(&middle(b)));
        for (place, &fan) in fans.iter().enumerate() {
            places[fan] = (
                tips + name_room + FAN,
                8.0 + row * rows * (place as f64 + 0.5) / fans.len() as f64,
            );
        }
        Self {
            places,
            font,
            margins: (before + 4.0, tips + name_room),
            size: (tips + name_room + after, 16.0 + row * rows),
            labels,
        }
    }
}

impl Layout {
    /// Makes each edge of a model with one top as long as −ln|ρ|, and gives the width of a length of one.
    /// An admixed node's edge is as long as all its paths together would be.
    pub fn set_lengths(&mut self, network: &Network) -> f64 {
        /// A correlation of zero would be infinitely long.
        const WEAKEST: f64 = 0.01;
        const SCALE_BAR: f64 = 26.0;
        let (terms, mut depths) = (network.terms(), vec![0.0; network.nodes()]);
        for Term { from, to, .. } in terms[network.edges()].iter().rev() {
            let weight: f64 =
                network.paths_to(*to).map(|path| terms[path].value.unwrap_or(1.0).abs()).sum();
            depths[*to] = depths[*from] - weight.clamp(WEAKEST, 1.0).ln();
        }
        let (left, names) = (self.places[network.tops()[0]].0, self.margins.1 - self.places[0].0);
        let unit = (WIDTH - left - names) / depths.iter().copied().fold(WEAKEST, f64::max);
        self.places.iter_mut().zip(depths).for_each(|(place, depth)| place.0 = left + unit * depth);
        (self.size, self.margins.1) = ((WIDTH, self.size.1 + SCALE_BAR), WIDTH);
        unit
    }
}
