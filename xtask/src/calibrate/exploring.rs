//! The verdict on the class of all trees, on rows and on components of spectrograms.

use super::{ALPHA, Effort, MOST_REJECTED, Shares};
use crate::Results;
use crate::generate::{self, Gaps, Law, Shape, USUAL};
use anyhow::{Context, Result};
use gltm_analysis::{CvaOptions, Dataset, Judgement, Method, Settings, Verdict, explore};
use gltm_report::{Cell, Table};
use gltm_stats::{Rows, SILENT, Seed};
use gltm_tree::{Model, numbered_names};

/// The least that data which fit no tree must be rejected.
const LEAST_POWER: f64 = 0.9;

pub fn class(effort: Effort, results: &mut Results) -> Result<()> {
    results.page.heading("No tree given");
    results.page.paragraph(
        "Random trees with edges U(0.5, 0.9) must be rejected at most 7% of the time, and the confidence set must hold them at \
         least 93% of the time. Two factors with cross-loadings fit no tree, and must be rejected at least 90% of the time. \
         The test of the class is conservative, because some tree usually fits the rows better than the true one.",
    );
    let mut table = Table::new(
        "class",
        &["truth", "m", "n", "data sets", "class rejected", "true tree in the set", "target met"],
    );
    let sizes = [(5, 200), (6, 100), (8, 200), (15, 200), (30, 200)];
    let true_trees = [Law::Gaussian, Law::Heavy]
        .into_iter()
        .flat_map(|law| sizes.map(|(m, n)| (Some(law), m, n, 1000)));
    for (law, m, n, sets) in true_trees.chain([6, 9, 15].map(|m| (None, m, 500, 200))) {
        let one = |seed: Seed| {
            let (model, settings) =
                (generate::model(m, Shape::Random, USUAL, seed), Settings::new(seed.0));
            let rows = match law {
                Some(law) => generate::rows(&model, n, law, Gaps::None, seed),
                None => Rows::new(
                    &numbered_names(m),
                    generate::gaussian(&generate::cross_loaded(m), n, &mut seed.stream(0)),
                )?,
            };
            let found =
                explore(&Dataset::rows(rows).estimate(&settings, SILENT)?, &settings, SILENT)?;
            let splits = model.tree().splits();
            let covers = |judged: &Judgement| {
                judged.fit.tree().splits() == splits && judged.p_value().is_none_or(|p| p > ALPHA)
            };
            let has_set = law.is_some() && found.method == Method::Exhaustive;
            Ok([
                f64::from(found.p_value().is_some_and(|p| p <= ALPHA)),
                if has_set { f64::from(found.judged.iter().any(covers)) } else { f64::NAN },
            ])
        };
        let meets = |shares: &Shares<2>| match law {
            Some(_) => shares.at_most(0, MOST_REJECTED) && (m > 6 || shares.at_least(1, 0.93)),
            None => shares.at_least(0, LEAST_POWER),
        };
        let truth = law.map_or("cross-loadings", |law| {
            if law == Law::Heavy { "a tree, t₆ rows" } else { "a tree, Gaussian rows" }
        });
        let name = format!("{truth}, m = {m}");
        let (shares, met) = effort.measure(&name, sets, one, meets)?;
        let counts = [m, n, shares.sets].map(Cell::count);
        table.row([Cell::text(truth)].into_iter().chain(counts).chain([
            shares.percent(0),
            shares.percent(1),
            results.check(&name, met),
        ]));
    }
    results.page.table(table);
    Ok(())
}

pub fn cva(effort: Effort, results: &mut Results) -> Result<()> {
    results.page.heading("Components of spectrograms");
    results.page.paragraph(
        "Simulated 6 × 8 matrices, two for each of five groups and 200 units. The leading component is chosen on the same data \
         that test it. When it follows a tree (edges 0.75), that tree and the class must each be rejected at most 7% of the \
         time, and the tree must be the best one 90% of the time. Otherwise the class must be rejected 90% of the time.",
    );
    let truth = Model::new("((a,b),c,(d,e));".parse()?, vec![0.75; 7])?;
    // A ring, in which each group resembles its two neighbours only.
    let ring = gltm_linalg::Matrix::symmetric(5, |i, j| [1.0, 0.45, 0.0, 0.0, 0.45][j - i]);
    let header = [
        "leading component",
        "data sets",
        "class rejected",
        "true tree rejected",
        "true tree best",
        "target met",
    ];
    let mut table = Table::new("cva", &header);
    for (name, leading, is_tree, sets) in
        [("follows a tree", truth.correlation(), true, 1000), ("follows a ring", ring, false, 200)]
    {
        let topology = gltm_tree::binary_trees(truth.tree().names())?
            .find(|tree| tree.splits() == truth.tree().splits());
        let topology = topology.context("the true tree is binary")?.to_string();
        let one = |seed: Seed| {
            let curves = generate::curves(truth.tree().names(), &leading, 200, (6, 8), seed);
            let options = CvaOptions { components: Some(1), permutations: Some(0) };
            let answer = gltm_analysis::cva(curves, None, options, &Settings::new(seed.0), SILENT)?;
            let test = &answer.body.components[0].test.as_ref().context("a test")?.body;
            let place = test
                .candidates
                .iter()
                .position(|candidate| candidate.topology == topology)
                .context("every tree")?;
            let of_tree = |outcome: bool| if is_tree { f64::from(outcome) } else { f64::NAN };
            Ok([
                f64::from(test.verdict == Verdict::Rejected),
                of_tree(!test.candidates[place].in_confidence_set),
                of_tree(place == 0),
            ])
        };
        let meets = |shares: &Shares<3>| match is_tree {
            true => {
                shares.at_most(0, MOST_REJECTED)
                    && shares.at_most(1, MOST_REJECTED)
                    && shares.at_least(2, LEAST_POWER)
            }
            false => shares.at_least(0, LEAST_POWER),
        };
        let (shares, met) = effort.measure(name, sets, one, meets)?;
        table.row(
            [Cell::text(name), Cell::count(shares.sets)]
                .into_iter()
                .chain((0..3).map(|k| shares.percent(k)))
                .chain([results.check(name, met)]),
        );
    }
    results.page.table(table);
    Ok(())
}
