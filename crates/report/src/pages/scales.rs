//! The tables of a validation paper: loadings, reliability and descriptives.

use crate::words::{self, significant};
use crate::{Cell, Document, Table};
use gltm_analysis::SampleInfo;
use gltm_analysis::blocks::{Descriptive, Scales};

pub(super) fn loadings(document: &mut Document, scales: &Scales, sample: &SampleInfo) {
    let header = ["factor", "variable", "loading", "s.e.", "95% from", "to", "label"];
    let columns = header.len() - usize::from(sample.labels.is_empty());
    let mut table = Table::new("loadings", &header[..columns]);
    for one in &scales.loadings {
        let (low, high) = one.interval.unzip();
        let numbers =
            [Some(one.estimate), one.standard_error, low, high].map(|value| Cell::fixed(value, 3));
        let label = Cell::text(sample.labels.get(&one.variable).map_or("", String::as_str));
        table.row(
            [&one.factor, &one.variable]
                .map(Cell::text)
                .into_iter()
                .chain(numbers)
                .chain([label])
                .take(columns),
        );
    }
    if !scales.loadings.is_empty() {
        document.heading("Standardised loadings");
        document.table(table);
    }
}

pub(super) fn reliability(document: &mut Document, scales: &Scales, sample: &SampleInfo) {
    let all = &scales.reliability;
    if all.is_empty() {
        return;
    }
    let columns = 7 + usize::from(all.iter().any(|one| !one.reversed.is_empty()));
    let mut table = Table::new(
        "reliability",
        &["factor", "variables", "omega", "95% from", "to", "alpha", "AVE", "turned round"]
            [..columns],
    );
    for one in all {
        let (low, high) = one.omega_interval.unzip();
        let name = format!("{}{}", one.name, if one.hierarchical { " (hierarchical)" } else { "" });
        let numbers = [Some(one.omega), low, high, Some(one.alpha), Some(one.ave)]
            .map(|value| Cell::fixed(value, 3));
        let cells = [Cell::text(name), Cell::count(one.variables.len())].into_iter().chain(numbers);
        table.row(cells.chain([Cell::text(words::names(&one.reversed, 4))]).take(columns));
    }
    document.heading("Reliability of each factor's sum score");
    document.table(table);
    let sentences = [
        Some("Omega is the factor's share of the observed variance of the plain sum.".into()),
        Some(match sample.kind.has_items {
            true => "It and alpha are of the answers as given, not of the hidden variables behind them; AVE is the mean squared loading.",
            false => "AVE is the summed squared loadings over the summed variances. All three are in the units analysed: after any transform, and standardised for a correlation matrix.",
        }.into()),
        all.iter().any(|one| one.hierarchical).then(|| "Hierarchical omega leaves out what the narrower factors add.".into()),
        (!sample.covariates.is_empty()).then(|| "All are of what the covariates leave.".into()),
    ];
    document.paragraph(sentences.into_iter().flatten().collect::<Vec<String>>().join(" "));
}

pub(super) fn descriptives(document: &mut Document, all: &[Descriptive]) {
    if all.iter().all(|one| one.sd.is_none()) {
        return;
    }
    let mut table = Table::new(
        "descriptives",
        &["variable", "n", "mean", "SD", "least", "most", "skewness", "excess kurtosis"],
    );
    for one in all {
        let (least, most) = one.range.unzip();
        let centre = [one.mean, one.sd].map(|value| Cell::number(value, significant));
        let ends = [least, most].map(|value| {
            Cell::number(value, |value| {
                if value.fract() == 0.0 && value.abs() < 1e6 {
                    words::fixed(value, 0)
                } else {
                    significant(value)
                }
            })
        });
        let shape = [one.skewness, one.excess_kurtosis].map(|value| Cell::fixed(value, 2));
        table.row(
            [Cell::text(&one.variable), Cell::count(one.n)]
                .into_iter()
                .chain(centre)
                .chain(ends)
                .chain(shape),
        );
    }
    document.heading("The variables as they were read");
    document.table(table);
}
