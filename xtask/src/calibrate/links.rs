//! How often true models with links are rejected, and how often their intervals hold the truth.

use super::{ALPHA, Effort, MOST_REJECTED, Shares};
use crate::Results;
use crate::generate::{self, Gaps, Law};
use crate::linked::Links;
use anyhow::{Context, Result};
use gltm_analysis::{Settings, Verdict, judge};
use gltm_fit::Fit;
use gltm_report::{Cell, Table};
use gltm_stats::{SILENT, Seed};
use gltm_tree::Model;

const ROWS: usize = 400;
const SETS: usize = 500;
/// The least share of the links' intervals that must hold the truth.
const LEAST_COVERED: f64 = 0.9;

const DATA: [(&str, Law, Gaps); 5] = [
    ("Gaussian", Law::Gaussian, Gaps::None),
    ("t₆", Law::Heavy, Gaps::None),
    ("Likert", Law::Items, Gaps::None),
    ("10% gaps", Law::Gaussian, Gaps::GivenFirst),
    ("matrix", Law::Matrix, Gaps::None),
];

pub fn run(effort: Effort, results: &mut Results) -> Result<()> {
    results.page.heading("True models with links");
    results.page.paragraph(format!(
        "Each data set has {ROWS} rows from a new identified model of 9 to 16 variables, with edges U(0.5, 0.9) as far as its \
         links allow. Likert items are skewed, and gaps depend on the first variable. At most 7% may be rejected. Of the links \
         that have a standard error, at least 90% must lie within the reach of their 95% interval."
    ));
    let mut table = Table::new(
        "links",
        &["links", "data", "data sets", "rejected", "inconclusive", "links covered", "target met"],
    );
    for (links, (data, law, gaps)) in itertools::iproduct!(Links::ALL, DATA) {
        let name = format!("{}, {data}", links.name());
        let meets = |shares: &Shares<3>| {
            shares.at_most(0, MOST_REJECTED) && shares.at_least(2, LEAST_COVERED)
        };
        let (shares, met) =
            effort.measure(&name, SETS, |seed| trial(links, law, gaps, seed), meets)?;
        results.pool.add(&shares);
        let about = [Cell::text(links.name()), Cell::text(data), Cell::count(shares.sets)];
        table.row(
            about
                .into_iter()
                .chain([0, 1, 2].map(|k| shares.percent(k)))
                .chain([results.check(&name, met)]),
        );
    }
    results.page.table(table);
    Ok(())
}

fn trial(links: Links, law: Law, gaps: Gaps, seed: Seed) -> Result<[f64; 3]> {
    let model = links.model(9 + seed.stream(0).below(8), (0.5, 0.9), seed);
    let settings = Settings { alpha: ALPHA, ..Settings::new(seed.0) };
    let dataset =
        generate::dataset(generate::rows(&model, ROWS, law, gaps, seed), law).context("no data")?;
    let fit = gltm_fit::fit(&dataset.estimate(&settings, SILENT)?, model.network(), SILENT)?;
    let covered = covered(&fit, &model)?;
    let verdict = judge(fit, &settings, SILENT)?.verdict().0;
    Ok([
        f64::from(verdict == Verdict::Rejected),
        f64::from(verdict == Verdict::Inconclusive),
        covered,
    ])
}

/// By their sizes, since a hidden node may be fitted the other way round.
fn covered(fit: &Fit, truth: &Model) -> Result<f64> {
    let errors = gltm_fit::standard_errors(fit, SILENT)?;
    let hit = |link: usize| {
        let miss =
            fit.model().standardised(link).value.abs() - truth.standardised(link).value.abs();
        Some(f64::from(miss.abs() <= errors.reach * errors.usual[link]?))
    };
    Ok(gltm_linalg::vector::mean(&fit.network().links().filter_map(hit).collect::<Vec<f64>>()))
}
