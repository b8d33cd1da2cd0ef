//! A fitted tree.

use super::{Detail, Page, links, methods, notes, scales, what_was_read};
use crate::plot::{self, Anchor, Frame, Palette, Svg};
use crate::words::fixed;
use crate::{Cell, Document, Table, sketch};
use gltm_analysis::blocks::{Descriptive, FitBlock, PairFault};
use gltm_analysis::{Answer, FitBody, SampleInfo};

/// A scaled χ² within this share of the plain one differs from it by no more than its own noise.
const SAME: f64 = 0.1;

impl Page for Answer<FitBody> {
    fn page(&self, source: &str, detail: Detail) -> Document {
        let (mut document, fit) =
            (Document::new(&format!("A latent tree fitted to {source}")), &self.body.fit);
        let test = self.settings.shared.idiom.command("test");
        let noun = noun(Some(fit));
        let how = if self.sample.kind.has_items {
            "by pairwise likelihood"
        } else {
            "by maximum likelihood"
        };
        document.verdict(format!("Fitted {how}. To know whether the {noun} fits, run {test}."));
        what_was_read(&mut document, &self.sample, detail);
        document.heading("How close is the fit?");
        document.paragraph(format!("{} {}", residuals_in_words(fit), indices(fit)));
        if detail == Detail::Full {
            for_a_paper(&mut document, fit, &[], &self.sample, &self.body.descriptives);
            in_full(&mut document, fit);
        } else {
            document.heading(match fit.links.is_empty() {
                true => "The tree, with the correlation along each edge",
                false => "The model, with the standardised weight of each edge",
            });
            tree(&mut document, fit, &[], detail);
            edges(&mut document, fit);
            // Unless a nameless node lies between, the edges are the loadings.
            if fit.network.nodes() > fit.variables.len() + fit.scales.reliability.len() {
                scales::loadings(&mut document, &fit.scales, &self.sample);
            }
            links::show(&mut document, fit, detail, true);
            scales::reliability(&mut document, &fit.scales, &self.sample);
        }
        if detail == Detail::Screen && fit.variables.len() <= 12 {
            document.heading("Implied correlations (below the diagonal) and residuals (above it)");
            document.table(matrix("both", fit, |i, j| {
                if i >= j { Some(fit.implied[i][j]) } else { fit.residuals[i][j] }
            }));
        }
        document.heading(if fit.network.is_newick() { "Newick" } else { "In lavaan's syntax" });
        document.verbatim(self.body.tree.lines().map(String::from));
        notes(&mut document, self);
        methods::write(&mut document, self, detail, Some(fit), &[]);
        document
    }
}

/// What a referee reads first, for a page.
pub(super) fn for_a_paper(
    document: &mut Document,
    fit: &FitBlock,
    failing: &[&PairFault],
    sample: &SampleInfo,
    descriptives: &[Descriptive],
) {
    document.heading(format!("The {}", noun(Some(fit))));
    tree(document, fit, failing, Detail::Full);
    scales::loadings(document, &fit.scales, sample);
    links::show(document, fit, Detail::Full, true);
    scales::reliability(document, &fit.scales, sample);
    scales::descriptives(document, descriptives);
}

/// The residuals, and every edge.
pub(super) fn in_full(document: &mut Document, fit: &FitBlock) {
    document.heading("Residuals");
    residuals(document, fit);
    document.folded("Every edge", |document| edges(document, fit));
}

/// What sentences call the model.
pub(super) fn noun(fit: Option<&FitBlock>) -> &'static str {
    if fit.is_none_or(|fit| fit.network.as_tree().is_some()) { "tree" } else { "model" }
}

pub(super) fn residuals_in_words(fit: &FitBlock) -> String {
    let largest = fit.largest_residual.as_ref().map_or(String::new(), |largest| {
        let [a, b] = &largest.variables;
        format!(", and by {} at most ({a} with {b})", fixed(largest.residual.abs(), 3))
    });
    format!(
        "The {} misses the correlations by {} typically (SRMR){largest}.",
        noun(Some(fit)),
        fixed(fit.srmr, 3)
    )
}

/// Whether the scaled χ² is as good as the plain one.
pub(super) fn needs_no_scaling(fit: &FitBlock) -> bool {
    let both = fit.chi_square.zip(fit.scaled.chi_square);
    both.is_some_and(|(plain, scaled)| (scaled - plain).abs() <= SAME * plain)
}

/// The scaled indices, unless they are as good as the plain ones.
pub(super) fn indices(fit: &FitBlock) -> String {
    let (plain, scaled, agree) = (fit.chi_square, &fit.scaled, needs_no_scaling(fit));
    let (lead, chi_square, rmsea, interval, cfi, tli) = match agree {
        true => ("", plain, fit.rmsea, fit.rmsea_interval, fit.cfi, fit.tli),
        false => (
            "Scaled ",
            scaled.chi_square,
            scaled.rmsea,
            scaled.rmsea_interval,
            scaled.cfi,
            scaled.tli,
        ),
    };
    let interval = interval
        .map_or(String::new(), |(low, high)| format!(" (90% interval {low:.3} to {high:.3})"));
    let parts = [
        chi_square.map(|chi_square| format!("{lead}χ²({}) = {chi_square:.1}", fit.df)),
        rmsea.map(|rmsea| format!("RMSEA {rmsea:.3}{interval}")),
        cfi.map(|cfi| format!("CFI {cfi:.3}")),
        tli.map(|tli| format!("TLI {tli:.3}")),
    ];
    let parts: Vec<String> = parts.into_iter().flatten().collect();
    let unscaled = plain.filter(|_| !agree && !parts.is_empty());
    let unscaled =
        unscaled.map_or(String::new(), |plain| format!(" Unscaled, χ²({}) = {plain:.1}.", fit.df));
    if parts.is_empty() { String::new() } else { format!("{}.{unscaled}", parts.join(", ")) }
}

/// Draws the tree.
pub(super) fn tree(
    document: &mut Document,
    fit: &FitBlock,
    failing: &[&PairFault],
    detail: Detail,
) {
    if detail == Detail::Screen {
        return document.verbatim(sketch::draw(&fit.network, &fit.undetermined()));
    }
    let leaf = |name: &String| fit.network.names().partition_point(|other| other < name);
    let arcs: Vec<_> = failing
        .iter()
        .map(|pair| (leaf(&pair.variables[0]), leaf(&pair.variables[1]), pair.shares_more))
        .collect();
    let noun = noun(Some(fit));
    let mut caption = String::from(match fit.network.as_tree() {
        Some(_) => {
            "The fitted tree, which has no root. Numbers and widths are the edges' correlations; negative edges are dashed."
        }
        None => {
            "The fitted model. Numbers and widths are standardised estimates, and negative ones are dashed. Purple \
                 arrows are further parents, with an admixture's share in percent. Green arcs are correlations; \
                 those of more than five factors are only in their table."
        }
    });
    if fit.edges.iter().any(|edge| edge.support.is_some()) {
        caption += " Percentages are support, and a dot marks 70% or more.";
    }
    if !arcs.is_empty() {
        caption += &format!(
            " Red arcs join pairs that share more than the {noun} allows, and dashed blue ones pairs that share less."
        );
    }
    document.figure("tree", caption, plot::draw_tree(fit, &arcs, false));
    if fit.network.is_newick() && fit.network.nodes() > fit.variables.len() + 1 {
        let caption = "The same with branch lengths. An edge is as long as −ln|ρ|, so that lengths add up along a path as correlations \
            multiply. Where the drawing starts has no meaning unless an outgroup gave it.";
        let draw = |document: &mut Document| {
            document.figure("tree-lengths", caption, plot::draw_tree(fit, &[], true))
        };
        if fit.scales.reliability.is_empty() {
            draw(document)
        } else {
            document.folded("With branch lengths", draw)
        }
    }
}

pub(super) fn edges(document: &mut Document, fit: &FitBlock) {
    let has_support = fit.edges.iter().any(|edge| edge.support.is_some());
    let weight = if fit.links.is_empty() { "correlation" } else { "estimate" };
    let header = ["edge to", "from", weight, "s.e.", "95% from", "to", "support"];
    let columns = header.len() - usize::from(!has_support);
    let mut table = Table::new("edges", &header[..columns]);
    for edge in &fit.edges {
        let correlation = links::estimate(edge.correlation, edge.at_bound, edge.determined);
        let (low, high) = edge.interval.unzip();
        let errors = [edge.standard_error, low, high].map(|value| Cell::fixed(value, 3));
        let cells = [Cell::text(&edge.node), Cell::text(&edge.parent), correlation]
            .into_iter()
            .chain(errors);
        table.row(cells.chain([Cell::fixed(edge.support, 2)]).take(columns));
    }
    document.table(table);
}

fn matrix(id: &str, fit: &FitBlock, entry: impl Fn(usize, usize) -> Option<f64>) -> Table {
    let mut table = Table::new(id, &[&[String::new()], &fit.variables[..]].concat());
    for (i, name) in fit.variables.iter().enumerate() {
        table.row(
            std::iter::once(Cell::text(name))
                .chain((0..fit.variables.len()).map(|j| Cell::fixed(entry(i, j), 2))),
        );
    }
    table
}

pub(super) fn residuals(document: &mut Document, fit: &FitBlock) {
    let m = fit.variables.len();
    let side = (m as f64 * 34.0).clamp(220.0, 720.0);
    let size = (side / m as f64 - 0.8).min(12.0);
    let labels: Vec<String> = fit
        .variables
        .iter()
        .filter(|_| size >= 4.5)
        .map(|name| plot::shortened(name, size, 150.0))
        .collect();
    let margin =
        14.0 + labels.iter().map(|label| plot::text_width(label, size)).fold(0.0, f64::max);
    let mut svg = Svg::new(margin + side + 100.0, margin + side + 12.0);
    let frame = Frame::new(margin, margin, side, side);
    let palette = Palette::Diverging(
        fit.largest_residual.as_ref().map_or(0.0, |largest| largest.residual.abs()).max(0.02),
    );
    plot::heat_map(&mut svg, frame, (m, m), palette, |i, j| fit.residuals[i][j].filter(|_| i != j));
    frame.outline(&mut svg);
    for (k, label) in labels.iter().enumerate() {
        let along = margin + side * (k as f64 + 0.5) / m as f64;
        svg.text((margin - 4.0, along), size, Anchor::End, label);
        svg.text_upwards((along, margin - 4.0), size, Anchor::Start, label);
    }
    plot::colour_bar(
        &mut svg,
        Frame::new(margin + side + 14.0, margin, 12.0, side.min(300.0)),
        palette,
        "observed − implied",
    );
    let noun = noun(Some(fit));
    let caption = format!(
        "Residual correlations, in the {noun}'s order. Red pairs correlate more than the {noun} implies and blue ones less."
    );
    document.figure("residuals", caption, svg.finish());
    document.attach(matrix("observed", fit, |i, j| Some(fit.implied[i][j] + fit.residuals[i][j]?)));
    document.attach(matrix("implied", fit, |i, j| Some(fit.implied[i][j])));
    document.attach(matrix("residuals", fit, |i, j| fit.residuals[i][j]));
}
