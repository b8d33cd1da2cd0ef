//! A fitted model, with its links and the pairs that it fails.

use super::layout::{ARCS, Layout, MOST_CORRELATIONS, TOP_ARCS, is_fan};
use super::{Anchor, Style, Svg, shortened};
use crate::words;
use gltm_analysis::blocks::{FitBlock, LinkRow};
use gltm_tree::{Network, Term, TermKind};

type Place = (f64, f64);

/// Draws the model from left to right. `failing` has pairs of leaves, each with whether it is more
/// alike than the model allows.
pub(crate) fn draw_tree(
    fit: &FitBlock,
    failing: &[(usize, usize, bool)],
    has_lengths: bool,
) -> String {
    let (network, mut layout) = (&fit.network, Layout::new(&fit.network, !failing.is_empty()));
    let unit = has_lengths.then(|| layout.set_lengths(network));
    let mut svg = Svg::new(layout.size.0, layout.size.1);
    unit.into_iter().for_each(|unit| scale_bar(&mut svg, &layout, unit));
    for node in network.leaves()..network.nodes() {
        let children = network.children(node);
        if let [first, .., last] = children {
            svg.line(
                [first, last].map(|&child| (layout.places[node].0, layout.places[child].1)),
                Style::PLAIN,
            );
        }
    }
    network.edges().for_each(|edge| draw_edge(&mut svg, network, &layout, edge, has_lengths));
    for node in (0..network.nodes()).filter(|&node| !layout.labels[node].is_empty()) {
        let ((x, y), label) = (layout.places[node], &layout.labels[node]);
        if node < network.leaves() || is_fan(network, node) {
            svg.text((x + 5.0, y), layout.font, Anchor::Start, label);
        } else if network.tops().contains(&node) {
            svg.text((x - 6.0, y), layout.font, Anchor::End, label);
        }
    }
    let links = network
        .links()
        .zip(&fit.links)
        .map(|(link, row)| (draw_link(&mut svg, network, &layout, link, row), row));
    let mut taken: Vec<Place> = layout.places.iter().map(|&(x, y)| (x - 15.0, y - 7.0)).collect();
    for (places, row) in links.collect::<Vec<_>>() {
        let Some(place) = freest(&places, &taken) else { continue };
        let share =
            row.share.and_then(|share| share.share).map(|share| format!("{:.0}%", 100.0 * share));
        svg.tag(place, layout.font - 2.0, &share.unwrap_or(number(row.estimate)));
        taken.push(place);
    }
    for &(i, j, more_alike) in failing {
        let mut style = Style::series(usize::from(more_alike));
        style.dash = if more_alike { "" } else { "5 3" };
        arc(
            &mut svg,
            &layout,
            [i, j].map(|leaf| (layout.margins.1, layout.places[leaf].1)),
            1.0,
            style,
        );
    }
    svg.finish()
}

/// `unit` is the width of a length of one.
fn scale_bar(svg: &mut Svg, layout: &Layout, unit: f64) {
    let decimals = (unit / 150.0).log10().ceil();
    let (length, (x, y)) = (10f64.powf(-decimals), (layout.margins.0 + 10.0, layout.size.1 - 12.0));
    svg.line([(x, y), (x + length * unit, y)], Style::PLAIN);
    svg.text(
        (x + length * unit + 5.0, y),
        layout.font,
        Anchor::Start,
        &words::fixed(length, decimals.max(0.0) as usize),
    );
}

/// The first place that is clear of the numbers already there, or else the clearest.
fn freest(places: &[Place], taken: &[Place]) -> Option<Place> {
    const CLEAR: f64 = 13.0;
    let room = |&(x, y): &Place| {
        taken.iter().map(|at| (0.45 * (at.0 - x)).hypot(at.1 - y)).fold(CLEAR, f64::min)
    };
    places.iter().rev().copied().max_by(|a, b| room(a).total_cmp(&room(b)))
}

fn number(value: f64) -> String {
    words::fixed(value, 2).replace('-', "−")
}

/// Wider for a larger value, and dashed for a negative one.
fn weighted(mut style: Style, value: f64) -> Style {
    (style.width, style.dash) =
        (0.5 + 1.7 * value.abs().min(1.0), if value < 0.0 { "4 2" } else { "" });
    style
}

fn draw_edge(svg: &mut Svg, network: &Network, layout: &Layout, edge: usize, has_lengths: bool) {
    let Term { from: parent, to: node, value, .. } = network.terms()[edge];
    let (from, (to, y), rho) = (layout.places[parent].0, layout.places[node], value.unwrap_or(1.0));
    svg.line(
        [(from, y), (to, y)],
        weighted(Style::PLAIN, if has_lengths { 0.5f64.copysign(rho) } else { rho }),
    );
    let small = layout.font - 1.5;
    if to - from >= 3.2 * small && !has_lengths {
        svg.text((to - 4.0, y - 0.5 * small - 2.2), small, Anchor::End, &number(rho));
    }
    if node < network.leaves() {
        return;
    }
    let support = network.as_tree().and_then(|tree| tree.support(edge));
    let percent = support.map(|share| format!("{:.0}%", 100.0 * share));
    let below: Vec<&str> =
        [network.label(node), percent.as_deref()].into_iter().flatten().collect();
    if !below.is_empty() && to - from >= 3.6 * small {
        let text = shortened(&below.join(" "), small, to - from - 4.0);
        svg.text((to - 4.0, y + 0.5 * small + 2.6), small, Anchor::End, &text);
    }
    if support.is_some_and(|share| share >= 0.7) {
        svg.points([(to, y)], Style::series(0));
    }
}

/// Gives the places where its number could stand, the best first.
fn draw_link(
    svg: &mut Svg,
    network: &Network,
    layout: &Layout,
    link: usize,
    row: &LinkRow,
) -> Vec<Place> {
    let Term { kind, from, to, .. } = network.terms()[link];
    let style = weighted(Style::series(if kind.is_path() { 3 } else { 2 }), row.estimate);
    let is_right = |node: usize| node < network.leaves() || is_fan(network, node);
    let beside = |node: usize| {
        if node < network.leaves() {
            (layout.margins.1, layout.places[node].1)
        } else {
            layout.places[node]
        }
    };
    let correlations =
        || network.terms().iter().filter(|term| term.kind == TermKind::Correlation).count();
    match kind {
        TermKind::Correlation if correlations() > MOST_CORRELATIONS => Vec::new(),
        _ if is_fan(network, from) && kind.is_path() => {
            arrow(svg, layout.places[from], beside(to), 0.8, style)
        }
        _ if kind.is_path() => {
            // A leaf's number stands at the end of its edge, so the arrow lands before it.
            let (x, y) = layout.places[to];
            arrow(
                svg,
                layout.places[from],
                (if to < network.leaves() { x - 34.0 } else { x }, y),
                0.55,
                style,
            )
        }
        _ if is_right(from) && is_right(to) => arc(svg, layout, [from, to].map(beside), 1.0, style),
        TermKind::Correlation => arc(
            svg,
            layout,
            [from, to].map(|top| (layout.margins.0, layout.places[top].1)),
            -1.0,
            style,
        ),
        _ => arc(svg, layout, [from, to].map(|node| layout.places[node]), 0.5, style),
    }
}

/// Bows to the right by `side` times the usual reach, and gives its middle. Arcs to the left, between
/// tops, grow in step with their span.
fn arc(
    svg: &mut Svg,
    layout: &Layout,
    [(x0, y0), (x1, y1)]: [Place; 2],
    side: f64,
    style: Style,
) -> Vec<Place> {
    let span = (y0 - y1).abs() / layout.size.1;
    let reach =
        side * if side < 0.0 { 1.25 * TOP_ARCS * span } else { 14.0 + (ARCS + 2.0) * span.sqrt() };
    svg.stroke(
        &format!(
            "M{x0:.1} {y0:.1}C{:.1} {y0:.1} {:.1} {y1:.1} {x1:.1} {y1:.1}",
            x0 + reach,
            x1 + reach
        ),
        style,
    );
    vec![((x0 + x1) / 2.0 + 0.75 * reach, (y0 + y1) / 2.0)]
}

/// Gives places along it, first the one at this share of the way.
fn arrow(svg: &mut Svg, (x0, y0): Place, (x1, y1): Place, share: f64, style: Style) -> Vec<Place> {
    let length = (x1 - x0).hypot(y1 - y0).max(1.0);
    let (dx, dy) = (8.0 * (x1 - x0) / length, 8.0 * (y1 - y0) / length);
    svg.line([(x0, y0), (x1 - dx, y1 - dy)], style);
    let head = format!(
        "M{x1:.1} {y1:.1}l{:.1} {:.1}l{:.1} {:.1}z",
        -dx - 0.4 * dy,
        0.4 * dx - dy,
        0.8 * dy,
        -0.8 * dx
    );
    svg.fill(&head, style.colour, "");
    [share, 0.45, 0.65, 0.35, 0.75, 0.25, 0.15]
        .map(|share| (x0 + share * (x1 - x0), y0 + share * (y1 - y0)))
        .into()
}
