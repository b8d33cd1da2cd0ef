//! The factors of simulated and real questionnaires.

use super::{factors, valued};
use crate::Results;
use crate::calibrate::Effort;
use crate::generate::{self, Gaps, Law};
use anyhow::Result;
use gltm_fit::{Count, Estimate, Groups, RowSettings};
use gltm_report::{Cell, Table};
use gltm_stats::{SILENT, Seed};
use gltm_tree::{Model, Network, TermKind};
use itertools::{Itertools, iproduct};
use std::ops::RangeInclusive;

pub fn run(effort: Effort, results: &mut Results) -> Result<()> {
    results.page.heading("The factors of a questionnaire");
    results.page.paragraph(
        "Loadings are U(0.5, 0.8), and a third of the items are reversed. One central factor correlates U(0.45, 0.65) with the others, and \
         those U(0.15, 0.35) with each other. Every other factor has a doublet, whose residuals correlate U(0.25, 0.45). \
         `--factors auto` must find exactly the true groups 90% of the time.",
    );
    let mut table = Table::new(
        "groups",
        &["factors", "items a factor", "n", "data", "data sets", "all groups exact", "target met"],
    );
    let cases =
        [(3, 4..=6, 500), (5, 5..=5, 500), (6, 4..=8, 1000), (4, 8..=12, 500), (12, 4..=6, 2000)];
    for ((count, sizes, n), (data, law)) in
        iproduct!(cases, [("Gaussian", Law::Gaussian), ("Likert", Law::Items)])
    {
        let trial = |seed: Seed| {
            let truth = questionnaire(count, &sizes, seed);
            let estimate = Estimate::from_rows(
                generate::rows(&truth, n, law, Gaps::None, seed),
                &RowSettings::default(),
                SILENT,
            )?;
            let found = Groups::find(&estimate, Count::Auto, SILENT)?;
            Ok([f64::from(exact(truth.network(), &found.chosen) == count)])
        };
        let name = format!("{count} factors, {data}");
        let (shares, met) = effort.measure(&name, 200, trial, |shares| shares.at_least(0, 0.9))?;
        let items = [sizes.start(), sizes.end()].into_iter().dedup().join(" to ");
        let about = [
            Cell::count(count),
            Cell::text(items),
            Cell::count(n),
            Cell::text(data),
            Cell::count(shares.sets),
        ];
        table.row(about.into_iter().chain([shares.percent(0), results.check(&name, met)]));
    }
    results.page.table(table);
    real(results)
}

fn questionnaire(count: usize, sizes: &RangeInclusive<usize>, seed: Seed) -> Model {
    let mut stream = seed.child("questionnaire", 0).stream(0);
    let sizes =
        (0..count).map(|_| sizes.start() + stream.below(sizes.clone().count())).collect_vec();
    let doublets =
        ('a'..).take(count).step_by(2).map(|letter| format!("{letter}1 ~~ {letter}2")).join("\n");
    let mut draw = || {
        valued(&(factors(&sizes) + &doublets), |network, term| {
            let is_central =
                [term.from, term.to].iter().any(|&node| network.label(node) == Some("A"));
            match term.kind {
                TermKind::Edge => {
                    stream.uniform(0.5, 0.8) * if term.to % 3 == 0 { -1.0 } else { 1.0 }
                }
                TermKind::Correlation if is_central => stream.uniform(0.45, 0.65),
                TermKind::Correlation => stream.uniform(0.15, 0.35),
                _ => {
                    stream.uniform(0.25, 0.45)
                        * if term.to % 3 == 0 || term.from % 3 == 0 { -1.0 } else { 1.0 }
                }
            }
        })
    };
    loop {
        if let Some(model) = draw() {
            return model;
        }
    }
}

/// How many of a model's factors of leaves are among some groups.
fn exact(key: &Network, groups: &[Vec<usize>]) -> usize {
    let scales = key.groups().into_iter().filter(|group| group.leaves.len() < key.leaves());
    scales.filter(|scale| groups.contains(&scale.leaves.iter().copied().sorted().collect())).count()
}

fn real(results: &mut Results) -> Result<()> {
    let Some(folder) = crate::corpus() else { return Ok(()) };
    results.page.paragraph(
        "The published scales that are found exactly in bfi (Revelle, Wilt and Rosenthal 2010), ability (Condon and Revelle 2014) and \
         spi (Condon 2018). The method's constants were chosen with these three in view. This table needs `GLTM_CORPUS`.",
    );
    let mut table = Table::new(
        "scales",
        &["data", "--factors", "groups", "exact", "target", "on the path", "target", "met"],
    );
    let cases = [
        ("bfi", "bfi", Count::Exactly(5), [5, 5]),
        ("ability", "ability", Count::Exactly(4), [4, 4]),
        ("spi", "spi27", Count::Auto, [19, 23]),
    ];
    for (data, key, count, targets) in cases {
        let key: Network = std::fs::read_to_string(folder.join(format!("{key}.lav")))?.parse()?;
        let rows = crate::read_columns(&folder.join(format!("{data}.csv")), key.names())?;
        let found = Groups::find(
            &Estimate::from_rows(rows, &RowSettings::default(), SILENT)?,
            count,
            SILENT,
        )?;
        let (chosen, on_path) = (exact(&key, &found.chosen), exact(&key, &found.path.concat()));
        let asked =
            if count == Count::Auto { "auto".into() } else { found.chosen.len().to_string() };
        let counts = [found.chosen.len(), chosen, targets[0], on_path, targets[1]].map(Cell::count);
        let met = results.check(data, chosen >= targets[0] && on_path >= targets[1]);
        table.row([Cell::text(data), Cell::text(asked)].into_iter().chain(counts).chain([met]));
    }
    results.page.table(table);
    Ok(())
}
