//! A fitted tree, with the pairs that it fails.

use super::{Anchor, Style, Svg, shortened, text_width};
use crate::words;
use gltm_tree::Tree;

const WIDTH: f64 = 880.0;
/// Room for the arcs of failing pairs.
const ARCS: f64 = 110.0;
/// Room for the correlation of a leaf's edge.
const LEAF_EDGE: f64 = 44.0;

/// Draws the tree from left to right. `failing` has pairs of leaves, each with whether it is more
/// alike than the tree allows.
pub(crate) fn draw_tree(tree: &Tree, failing: &[(usize, usize, bool)]) -> String {
    let m = tree.leaves();
    let (row, size) = if m <= 30 { (26.0, 12.0) } else { (14.0, 10.0) };
    let names: Vec<String> = tree.names().iter().map(|name| shortened(name, size, 260.0)).collect();
    let name_room = names.iter().map(|name| text_width(name, size)).fold(0.0, f64::max) + 12.0;
    let (mut level, mut y) = (vec![0.0; tree.nodes()], vec![0.0; tree.nodes()]);
    tree.below(tree.root())
        .iter()
        .enumerate()
        .for_each(|(place, &leaf)| y[leaf] = 8.0 + row * (place as f64 + 0.5));
    for node in m..tree.nodes() {
        let children = tree.children(node);
        level[node] = 1.0 + children.iter().map(|&child| level[child]).fold(0.0, f64::max);
        y[node] = (y[children[0]] + y[children[children.len() - 1]]) / 2.0;
    }
    let root_label = tree.label(tree.root()).map(|label| shortened(label, size, 140.0));
    let left = 10.0 + root_label.as_ref().map_or(0.0, |label| text_width(label, size) + 4.0);
    let arcs = if failing.is_empty() { 0.0 } else { ARCS };
    let depth = level[tree.root()];
    let step = ((WIDTH - left - LEAF_EDGE - name_room - arcs) / (depth - 1.0).max(1.0)).min(190.0);
    let tips = left + step * (depth - 1.0) + if depth * step < 400.0 { 110.0 } else { LEAF_EDGE };
    let x = |node: usize| if node < m { tips } else { left + step * (depth - level[node]) };

    let mut svg = Svg::new(tips + name_room + arcs, 16.0 + row * m as f64);
    if let Some(label) = &root_label {
        svg.text((left - 6.0, y[tree.root()]), size, Anchor::End, label);
    }
    for node in m..tree.nodes() {
        let ends = [tree.children(node)[0], tree.children(node)[tree.children(node).len() - 1]];
        svg.line(ends.map(|child| (x(node), y[child])), Style::PLAIN);
    }
    for edge in 0..tree.edges() {
        let (from, to, rho) =
            (x(tree.parent(edge)), x(edge), tree.correlation(edge).unwrap_or(1.0));
        let mut style = Style::PLAIN;
        (style.width, style.dash) = (0.5 + 1.7 * rho.abs(), if rho < 0.0 { "4 2" } else { "" });
        svg.line([(from, y[edge]), (to, y[edge])], style);
        let small = size - 1.5;
        let above = (to - 4.0, y[edge] - 0.5 * small - 2.2);
        if to - from >= 3.2 * small {
            svg.text(above, small, Anchor::End, &words::fixed(rho, 2).replace('-', "−"));
        }
        if edge < m {
            svg.text((tips + 5.0, y[edge]), size, Anchor::Start, &names[edge]);
            continue;
        }
        let support = tree.support(edge).map(|share| format!("{:.0}%", 100.0 * share));
        let below: Vec<&str> =
            [tree.label(edge), support.as_deref()].into_iter().flatten().collect();
        if !below.is_empty() && to - from >= 3.6 * small {
            let text = shortened(&below.join(" "), small, to - from - 4.0);
            svg.text((above.0, y[edge] + 0.5 * small + 2.6), small, Anchor::End, &text);
        }
        if tree.support(edge).is_some_and(|share| share >= 0.7) {
            svg.points([(to, y[edge])], Style::series(0));
        }
    }
    for &(i, j, more_alike) in failing {
        let start = tips + name_room;
        let reach = start + 14.0 + (ARCS + 12.0) * ((y[i] - y[j]).abs() / (row * m as f64)).sqrt();
        let mut style = Style::series(usize::from(more_alike));
        style.dash = if more_alike { "" } else { "5 3" };
        svg.stroke(
            &format!(
                "M{start:.1} {0:.1}C{reach:.1} {0:.1} {reach:.1} {1:.1} {start:.1} {1:.1}",
                y[i], y[j]
            ),
            style,
        );
    }
    svg.finish()
}
