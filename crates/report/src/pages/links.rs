//! A fitted model's links, and the correlations of its top factors.

use super::Detail;
use crate::words::fixed;
use crate::{Cell, Document, Table};
use gltm_analysis::blocks::{FitBlock, LinkKind, LinkRow};

/// The columns of correlations that fit a screen.
const SCREEN_COLUMNS: usize = 10;

/// An estimate, or why there is none to quote.
pub(super) fn estimate(value: f64, at_bound: bool, determined: bool) -> Cell {
    match determined {
        true => Cell::number(value, |value| {
            if at_bound { format!("{value:.0} (bound)") } else { fixed(value, 3) }
        }),
        false => Cell::text("undetermined"),
    }
}

/// The correlations as a triangle, and the other links as a list. The list may have the
/// correlations too, with their errors.
pub(super) fn show(document: &mut Document, fit: &FitBlock, detail: Detail, lists_all: bool) {
    let is_correlation = |link: &&LinkRow| link.kind == LinkKind::Correlation;
    if fit.links.iter().any(|link| is_correlation(&link)) {
        let has_factors = fit.network.tops().iter().any(|&top| top >= fit.network.leaves());
        document.heading(if has_factors { "Factor correlations" } else { "Correlations" });
        correlations(document, fit, detail);
    } else if detail == Detail::Full && fit.scales.correlations.len() > 1 {
        document.heading("Factor correlations, as the model implies them");
        document.table(implied(&fit.scales.correlations));
    }
    let listed: Vec<&LinkRow> =
        fit.links.iter().filter(|link| lists_all || !is_correlation(link)).collect();
    if !listed.is_empty() {
        document.heading("Links (standardised)");
        document.table(list(&listed));
    }
}

fn implied(rows: &[(String, Vec<f64>)]) -> Table {
    let numbers = (1..rows.len()).map(|column| column.to_string());
    let mut table = Table::new(
        "correlations",
        &Vec::from_iter(std::iter::once("factor".into()).chain(numbers)),
    );
    for ((name, row), number) in rows.iter().zip(1..) {
        let cells = row[..number - 1]
            .iter()
            .map(|&value| Cell::fixed(value, 3))
            .chain([Cell::fixed(1.0, 0)]);
        table.row(
            std::iter::once(Cell::text(format!("{number} {name}"))).chain(cells).take(rows.len()),
        );
    }
    table
}

fn list(links: &[&LinkRow]) -> Table {
    let header = ["link", "kind", "estimate", "s.e.", "95% from", "to", "share", "its s.e."];
    let columns = header.len() - if links.iter().any(|link| link.share.is_some()) { 0 } else { 2 };
    let mut table = Table::new("links", &header[..columns]);
    for link in links {
        let (joint, kind) = match link.kind {
            LinkKind::Residual => ("with", "residual correlation"),
            LinkKind::Correlation => ("with", "factor correlation"),
            LinkKind::Loading => ("to", "loading"),
            LinkKind::Admixture => ("to", "admixture"),
        };
        let (low, high) = link.interval.unzip();
        let shares =
            link.share.map_or([None; 2], |share| [share.share, share.share_standard_error]);
        let numbers = [link.standard_error, low, high]
            .into_iter()
            .chain(shares)
            .map(|value| Cell::fixed(value, 3));
        let cells = [
            Cell::text(format!("{} {joint} {}", link.from_node, link.to_node)),
            Cell::text(kind),
            estimate(link.estimate, link.at_bound, link.determined),
        ];
        table.row(cells.into_iter().chain(numbers).take(columns));
    }
    table
}

fn correlations(document: &mut Document, fit: &FitBlock, detail: Detail) {
    let (network, tops) = (&fit.network, fit.network.tops());
    let between = |a: usize, b: usize| {
        let joins = |link: usize| {
            [[a, b], [b, a]].contains(&[network.terms()[link].from, network.terms()[link].to])
        };
        match network.links().position(joins).map(|place| &fit.links[place]) {
            Some(link) if link.determined => Cell::fixed(link.estimate, 3),
            Some(_) => Cell::fixed(None, 3),
            None => Cell::fixed(0.0, 0),
        }
    };
    let last = tops.len() - 1;
    let width = if detail == Detail::Screen { SCREEN_COLUMNS } else { last };
    for first in (0..last).step_by(width) {
        let columns = first..last.min(first + width);
        let numbers = columns.clone().map(|column| (column + 1).to_string());
        let mut table = Table::new(
            "correlations",
            &Vec::from_iter(std::iter::once("factor".into()).chain(numbers)),
        );
        for row in first..tops.len() {
            let name = Cell::text(format!("{} {}", row + 1, network.node_name(tops[row])));
            let below = columns.clone().take_while(|&column| column <= row);
            let cells = below.map(|column| {
                if column == row { Cell::fixed(1.0, 0) } else { between(tops[row], tops[column]) }
            });
            table.row(std::iter::once(name).chain(cells));
        }
        document.table(table);
    }
}
