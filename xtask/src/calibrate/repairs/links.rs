//! Questionnaires whose model lacks a few links: the first explanation, and what `mend` makes of them.

use super::{factors, valued};
use crate::Results;
use crate::calibrate::{Effort, MOST_REJECTED, Shares};
use crate::generate::{self, Gaps, Law};
use anyhow::{Context, Result};
use gltm_analysis::blocks::{ChangeRow, Remedy};
use gltm_analysis::{Dataset, MendOptions, Settings};
use gltm_report::{Cell, Table};
use gltm_stats::{Centring, Rows, SILENT, Sample, Seed};
use gltm_tree::{Network, TermKind};
use itertools::{Itertools, iproduct};

const LAWS: [(&str, Law); 3] =
    [("Gaussian", Law::Gaussian), ("t₆", Law::Heavy), ("Likert", Law::Items)];
const ROWS: usize = 500;
const SETS: usize = 300;
/// The data sets that lavaan is given.
const FOR_LAVAAN: usize = 100;

/// Residual correlations across factors and cross-loadings, on different variables.
fn faults(size: usize, residuals: usize, loadings: usize, seed: Seed) -> Vec<String> {
    let mut stream = seed.child("faults", 0).stream(0);
    loop {
        let mut all = iproduct!(['a', 'b', 'c'], 1..=size).collect_vec();
        stream.shuffle(&mut all);
        let (tied, loaded) = all[..2 * residuals + loadings].split_at(2 * residuals);
        let tie = |pair: &[(char, usize)]| {
            pair.iter().sorted().map(|(factor, k)| format!("{factor}{k}")).join(" ~~ ")
        };
        let loading = |&(own, k): &(char, usize)| {
            let others = ['A', 'B', 'C']
                .into_iter()
                .filter(|other| !other.eq_ignore_ascii_case(&own))
                .collect_vec();
            format!("{} =~ {own}{k}", others[stream.below(2)])
        };
        if tied.chunks(2).all(|pair| pair[0].0 != pair[1].0) {
            return tied.chunks(2).map(tie).chain(loaded.iter().map(loading)).sorted().collect();
        }
    }
}

/// Three factors with these faults. `sizes` are the loadings' range, the factors' correlation and a link's value.
fn rows(
    model: &str,
    faults: &[String],
    [low, high, correlation, link]: [f64; 4],
    (n, law): (usize, Law),
    seed: Seed,
) -> Result<Rows> {
    let mut stream = seed.child("loadings", 0).stream(0);
    let truth = valued(&format!("{model}{}", faults.join("\n")), |_, term| match term.kind {
        TermKind::Edge => stream.uniform(low, high),
        TermKind::Correlation => correlation,
        _ => link,
    });
    Ok(generate::rows(&truth.context("an impossible model")?, n, law, Gaps::None, seed))
}

fn written(change: &ChangeRow) -> String {
    let operator = match change.kind {
        Remedy::Loading => "=~",
        Remedy::Residual => "~~",
        _ => "to",
    };
    format!("{} {operator} {}", change.from_node, change.to_node)
}

pub fn explanations(effort: Effort, results: &mut Results) -> Result<()> {
    results.page.heading("The first explanation");
    results.page.paragraph(
        "Three factors that correlate at 0.49, with loadings U(0.6, 0.75). The model tested lacks a cross-loading or a residual \
         correlation of 0.35, or has one item under the wrong factor. In 90% of the rejections, the first explanation must be that fault. \
         With three items a factor, a cross-loading has close rivals. Gaussian rows tell them apart that often; t₆ and Likert rows, which \
         hold less information, do not, and are shown without a target.",
    );
    let mut table = Table::new(
        "explanations",
        &[
            "fault",
            "items a factor",
            "n",
            "data",
            "data sets",
            "rejected",
            "first is true",
            "target met",
        ],
    );
    let cases = [
        ("cross-loading", 4, ROWS),
        ("cross-loading", 3, ROWS),
        ("cross-loading", 4, 3000),
        ("residual", 4, ROWS),
        ("wrong factor", 4, ROWS),
    ];
    for ((fault, size, n), (data, law)) in iproduct!(cases, LAWS) {
        let trial = |seed: Seed| {
            let model = factors(&[size; 3]);
            let (faults, tested, truth) = match fault {
                "wrong factor" => (
                    Vec::new(),
                    model.replace(" + a4", "").replace("b1", "a4 + b1"),
                    "a4 to A".into(),
                ),
                _ => {
                    let faults = faults(
                        size,
                        usize::from(fault == "residual"),
                        usize::from(fault != "residual"),
                        seed,
                    );
                    (faults.clone(), model.clone(), faults.concat())
                }
            };
            let dataset =
                Dataset::rows(rows(&model, &faults, [0.6, 0.75, 0.49, 0.35], (n, law), seed)?);
            let answer = gltm_analysis::test_networks(
                dataset,
                &[tested.parse()?],
                &Settings::new(seed.0),
                SILENT,
            )?;
            let first = answer.body.explanations.first();
            Ok([
                first.map_or(f64::NAN, |first| f64::from(written(&first.change) == truth)),
                f64::from(first.is_some()),
            ])
        };
        let name = format!("{fault}, {size} items, n = {n}, {data}");
        let has_target = size > 3 || matches!(law, Law::Gaussian);
        let meets = |shares: &Shares<2>| !has_target || shares.at_least(0, 0.9);
        let (shares, met) = effort.measure(&name, SETS, trial, meets)?;
        let about = [
            Cell::text(fault),
            Cell::count(size),
            Cell::count(n),
            Cell::text(data),
            Cell::count(shares.sets),
        ];
        table.row(about.into_iter().chain([
            shares.percent(1),
            shares.percent(0),
            if has_target { results.check(&name, met) } else { Cell::text("") },
        ]));
    }
    results.page.table(table);
    Ok(())
}

pub fn mending(effort: Effort, results: &mut Results) -> Result<()> {
    results.page.heading("Mended models");
    results.page.paragraph(format!(
        "Three factors of four items that correlate at 0.35, with loadings U(0.55, 0.75) and n = {ROWS}. The model given lacks \
         residual correlations across factors and cross-loadings, each of 0.3. From Gaussian rows `mend` must make exactly those \
         changes 85% of the time, and with any rows it may change a true model at most 7% of the time. Beside it is the best rule \
         for lavaan's modification indices that we know: free the largest while it is above 10.83, with the default estimator, \
         on the first {FOR_LAVAAN} data sets. That column needs R with lavaan and jsonlite."
    ));
    let mut table = Table::new(
        "mending",
        &[
            "residuals",
            "loadings",
            "data",
            "data sets",
            "exact",
            "by lavaan's indices",
            "target met",
        ],
    );
    let model = factors(&[4; 3]);
    let network: Network = model.parse()?;
    for ((data, law), (residuals, loadings)) in
        iproduct!(LAWS, [(0, 0), (1, 0), (0, 1), (1, 1), (2, 1)])
    {
        let case = |seed: Seed| {
            let faults = faults(4, residuals, loadings, seed);
            anyhow::Ok((rows(&model, &faults, [0.55, 0.75, 0.35, 0.3], (ROWS, law), seed)?, faults))
        };
        let trial = |seed: Seed| {
            let ((rows, faults), settings) = (case(seed)?, Settings::new(seed.0));
            let answer = gltm_analysis::mend(
                Dataset::rows(rows),
                Some(&network),
                &MendOptions::default(),
                &settings,
                SILENT,
            )?;
            Ok([f64::from(
                answer.body.steps.iter().map(|step| written(&step.change)).sorted().eq(faults),
            )])
        };
        let target = match (residuals + loadings, law) {
            (0, _) => Some(1.0 - MOST_REJECTED),
            (_, Law::Gaussian) => Some(0.85),
            _ => None,
        };
        let name = format!("{residuals} residuals and {loadings} loadings, {data}");
        let meets = |shares: &Shares<1>| target.is_none_or(|target| shares.at_least(0, target));
        let (shares, met) = effort.measure(&name, SETS, trial, meets)?;
        let shared = (0..if effort.quick { 0 } else { FOR_LAVAAN })
            .map(|index| case(Seed(0).child(&name, index)));
        let theirs = by_modification_indices(&model, shared.collect::<Result<_>>()?);
        table.row([
            Cell::count(residuals),
            Cell::count(loadings),
            Cell::text(data),
            Cell::count(shares.sets),
            shares.percent(0),
            Cell::number(theirs, |share| format!("{:.0}%", 100.0 * share)),
            target.map_or(Cell::text(""), |_| results.check(&name, met)),
        ]);
    }
    results.page.table(table);
    Ok(())
}

/// The share of the cases whose faults lavaan's indices find exactly; `None` without cases or without R.
fn by_modification_indices(model: &str, cases: Vec<(Rows, Vec<String>)>) -> Option<f64> {
    let job = |(rows, _): &(Rows, _)| {
        let r = Sample::from_rows(rows, Centring::Estimated).ok()?.correlation().to_rows();
        Some(serde_json::json!({"model": model, "names": rows.names(), "r": r, "n": rows.n()}))
    };
    let jobs = cases.iter().map(job).collect::<Option<Vec<_>>>().filter(|jobs| !jobs.is_empty())?;
    let freed: Vec<Vec<String>> =
        serde_json::from_value(crate::ask_r("indices.R", &jobs.into()).ok()?).ok()?;
    let exact = freed.iter().zip(&cases).filter(|(freed, case)| freed.iter().sorted().eq(&case.1));
    Some(exact.count() as f64 / cases.len() as f64)
}
