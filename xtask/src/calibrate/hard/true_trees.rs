//! True trees, which must not be rejected.

use super::{FIVE_POINTS, SKEWED_POINTS, exam, items, linked, random, tested, three};
use crate::Results;
use crate::calibrate::{Effort, MOST_REJECTED, Shares};
use crate::generate;
use crate::scenario::{Link, Missing, Scenario, Tails, frame, loaded};
use anyhow::{Context, Result};
use gltm_analysis::{CvaOptions, SILENT, Settings, TestBody, Verdict, cva};
use gltm_report::{Cell, Table};
use gltm_stats::{Seed, tail};
use gltm_tree::{Model, Tree, numbered_names};

/// The most that a true tree may be left inconclusive.
const MOST_WITHHELD: f64 = 0.1;
/// How far the scaled χ² of a true tree may average from its degrees of freedom.
const SCALED_WITHIN: f64 = 0.15;

type Truth = fn(Seed) -> Model;

fn star(m: usize, loadings: (f64, f64), seed: Seed) -> Model {
    loaded(&Tree::star(&numbered_names(m)).expect("a star"), loadings, 1.0, seed)
}

fn cases() -> Vec<(&'static str, Truth, Scenario)> {
    let rare = |n, share: f64| items(n, &[-tail::normal_quantile(share)]);
    let ceiling = [-2.6, -2.3, -2.0, -1.7, -1.4, -1.1, -0.8, -0.5, -0.2, 0.1];
    let mut mixed = Scenario { cuts: vec![SKEWED_POINTS.to_vec(); 12], ..Scenario::plain(500) };
    mixed.cuts.iter_mut().step_by(2).for_each(|cuts| cuts.iter_mut().for_each(|cut| *cut = -*cut));
    mixed.cuts[11].clear();
    let screened = Missing::Skipped { gates: 2, least: 6.0, asked: 2..9 };
    let routed = Missing::Skipped { gates: 1, least: 4.0, asked: 1..6 };
    let one_factor: Truth = |seed| star(20, (0.5, 0.8), seed);
    vec![
        ("an exam, pass rates 5% to 95%, n = 500", one_factor, exam(500, 0.05)),
        ("an exam, 10% to 90%, n = 300", one_factor, exam(300, 0.1)),
        ("an exam, 10% to 90%, n = 2,000", one_factor, exam(2000, 0.1)),
        ("binary, each endorsed by 5%, n = 300", three, rare(300, 0.05)),
        ("binary, each endorsed by 2%, n = 1,000", three, rare(1000, 0.02)),
        ("a random tree, 40 five-point items, n = 100", random::<40>, items(100, &FIVE_POINTS)),
        ("the same with skewed items", random::<40>, items(100, &SKEWED_POINTS)),
        ("ratings from 0 to 10 with a ceiling, n = 1,000", three, items(1000, &ceiling)),
        ("11 skewed items and a continuous column, n = 500", three, mixed),
        (
            "skip logic: 7 of 9 items asked after two screening ones, n = 1,000",
            |seed| star(9, (0.65, 0.85), seed),
            Scenario { missing: screened, ..items(1000, &[0.0, 0.7, 1.3]) },
        ),
        (
            "skip logic: 5 items asked if the first is above 3, n = 1,000",
            three,
            Scenario { missing: routed, ..items(1000, &FIVE_POINTS) },
        ),
        ("20 schools of 30, no flag", three, linked(600, Link::Clusters(30, 0.2))),
        ("20 schools of 100, no flag", three, linked(2000, Link::Clusters(100, 0.2))),
        ("two waves of 200 people, no flag", three, linked(400, Link::Waves(0.7))),
        ("a file of 300 rows appended to itself", three, linked(600, Link::Doubled)),
        ("AR(0.7) rows, n = 500", three, linked(500, Link::Serial(0.7))),
        (
            "t₆ rows, n = 300",
            three,
            Scenario { tails: Tails::Student(6.0), ..Scenario::plain(300) },
        ),
        (
            "30% gaps, n = 300",
            three,
            Scenario { missing: Missing::Anywhere(0.3), ..Scenario::plain(300) },
        ),
        ("a random tree, 50 variables, n = 100", random::<50>, Scenario::plain(100)),
    ]
}

pub fn run(effort: Effort, results: &mut Results) -> Result<()> {
    results.page.heading("True trees on hard data");
    results.page.paragraph(
        "Unless a row says otherwise, the truth is three factors of four variables, with loadings U(0.6, 0.85), under a general \
         factor (0.7). An exam is one factor with 20 binary items. Targets: at most 7% rejected, at most 10% inconclusive, and a \
         scaled χ² that averages within 15% of its degrees of freedom.",
    );
    let mut table = Table::new(
        "hard",
        &["data", "data sets", "rejected", "inconclusive", "scaled χ² / df", "target met"],
    );
    let mut row = |name: &str, sets: usize, one: &(dyn Fn(Seed) -> Result<TestBody> + Sync)| {
        let outcomes = |seed| {
            let TestBody { verdict, fit, .. } = one(seed)?;
            let ratio = fit.and_then(|fit| Some(fit.scaled.chi_square? / fit.df as f64));
            Ok([
                f64::from(verdict == Verdict::Rejected),
                f64::from(verdict == Verdict::Inconclusive),
                ratio.unwrap_or(f64::NAN),
            ])
        };
        let meets = |shares: &Shares<3>| {
            shares.at_most(0, MOST_REJECTED)
                && shares.at_most(1, MOST_WITHHELD)
                && (shares.mean[2] - 1.0).abs() <= SCALED_WITHIN
        };
        let (shares, met) = effort.measure(name, sets, outcomes, meets)?;
        results.pool.add(&shares);
        let ratio = Cell::fixed(shares.mean[2], 2);
        table.row([
            Cell::text(name),
            Cell::count(shares.sets),
            shares.percent(0),
            shares.percent(1),
            ratio,
            results.check(name, met),
        ]);
        anyhow::Ok(())
    };
    for (name, truth, scenario) in cases() {
        let is_slow = matches!(scenario.missing, Missing::Skipped { .. });
        row(name, if is_slow { 300 } else { 1000 }, &|seed| {
            let model = truth(seed);
            Ok(tested(
                &frame(&scenario.rows(&model, seed), scenario.groups()),
                model.tree(),
                seed,
                |_| (),
            )?
            .body)
        })?;
    }
    row("`cva`, five groups whose 200 units follow AR(0.7)", 1000, &serial_curves)?;
    results.page.table(table);
    Ok(())
}

fn serial_curves(seed: Seed) -> Result<TestBody> {
    let truth = Model::new("((a,b),c,(d,e));".parse()?, vec![0.75; 7])?;
    let leading = linked(200, Link::Serial(0.7)).rows(&truth, seed).into_values();
    let curves = generate::curves_with(truth.tree().names(), leading, (6, 8), seed);
    let options = CvaOptions { components: Some(1), permutations: Some(0) };
    let mut answer = cva(curves, Some(truth.tree()), options, &Settings::new(seed.0), SILENT)?;
    Ok(answer.body.components.swap_remove(0).test.context("a test")?.body)
}
