//! False trees that must not pass, and answers that must not be withheld for the wrong reason.

use super::{exam, items, random, tested};
use crate::Results;
use crate::calibrate::Effort;
use crate::scenario::{Missing, Scenario, frame, loaded, three_factors};
use anyhow::Result;
use gltm_analysis::{Answer, InputNote, Note, Reason, Said, TestBody, Transform, Verdict};
use gltm_report::{Cell, Table};
use gltm_stats::{Rows, Seed, tail};
use gltm_tree::{Model, Tree, numbered_names};

fn changed(rows: &Rows, change: impl FnOnce(&mut Vec<f64>)) -> Result<Rows> {
    let mut values = rows.clone().into_values();
    change(&mut values);
    Ok(Rows::new(rows.names(), values)?)
}

pub fn run(effort: Effort, results: &mut Results) -> Result<()> {
    results.page.heading("False trees on weak data, and answers withheld");
    results.page.paragraph(
        "Unless a row says otherwise, the truth is three factors under a weak general one (0.45), and the tree tested is a star. \
         A false tree may pass in at most 5%. The other targets must hold in 90%.",
    );
    let header = [
        "data",
        "data sets",
        "rejected",
        "inconclusive",
        "not rejected",
        "target",
        "reached in",
        "target met",
    ];
    let mut table = Table::new("weak", &header);
    type Target = (&'static str, f64, fn(&Answer<TestBody>) -> bool);
    let mut row = |name: &str,
                   (target, share, holds): Target,
                   one: &(dyn Fn(Seed) -> Result<Answer<TestBody>> + Sync)| {
        let outcomes = |seed| {
            let answer = one(seed)?;
            let [a, b, c] = [Verdict::Rejected, Verdict::Inconclusive, Verdict::NotRejected]
                .map(|verdict| answer.body.verdict == verdict);
            Ok([a, b, c, holds(&answer)].map(f64::from))
        };
        let (shares, met) =
            effort.measure(name, 400, outcomes, |shares| shares.at_least(3, share))?;
        let verdicts = (0..3).map(|k| shares.percent(k));
        let outcome = [Cell::text(target), shares.percent(3), results.check(name, met)];
        table.row(
            [Cell::text(name), Cell::count(shares.sets)].into_iter().chain(verdicts).chain(outcome),
        );
        anyhow::Ok(())
    };
    let never_passes: Target =
        ("does not pass", 0.95, |answer| answer.body.verdict != Verdict::NotRejected);
    let weak = |scenario: Scenario, seed| scenario.rows(&three_factors(0.45, seed), seed);
    let as_star = |rows: &Rows, groups: Option<Vec<usize>>, alpha: f64, seed| {
        let cluster = groups.as_ref().map(|_| "label".to_owned());
        tested(&frame(rows, groups), &Tree::star(rows.names())?, seed, |request| {
            (request.cluster, request.settings.alpha) = (cluster, alpha);
        })
    };
    for n in [25, 35, 45] {
        row(&format!("n = {n}"), never_passes, &|seed| {
            as_star(&weak(Scenario::plain(n), seed), None, 0.05, seed)
        })?;
    }
    row("binary items that 2% endorse, n = 300", never_passes, &|seed| {
        // An item that nobody endorses is refused, so such data are drawn again.
        let rare = items(300, &[tail::normal_quantile(0.98)]);
        let draws = (0..).map(|k| weak(rare.clone(), seed.child("again", k)));
        let mut answers = draws.map(|rows| as_star(&rows, None, 0.05, seed)).take(10);
        answers.find(Result::is_ok).expect("one of ten data sets is usable")
    })?;
    row("n = 1,000 in 12 clusters, one with 78% of the rows", never_passes, &|seed| {
        let groups = (0..1000usize).map(|row| row.saturating_sub(760) / 20).collect();
        as_star(&weak(Scenario::plain(1000), seed), Some(groups), 0.05, seed)
    })?;
    row("n = 1,000 in 10 clusters, α = 0.001", never_passes, &|seed| {
        as_star(
            &weak(Scenario::plain(1000), seed),
            Some((0..1000).map(|row| row / 100).collect()),
            0.001,
            seed,
        )
    })?;
    row("cumulative sums, n = 3,000", never_passes, &|seed| {
        let add_up =
            |values: &mut Vec<f64>| (12..values.len()).for_each(|k| values[k] += values[k - 12]);
        as_star(&changed(&weak(Scenario::plain(3000), seed), add_up)?, None, 0.05, seed)
    })?;
    let exponentials = |model: &Model, n: usize, sigma: f64, seed| {
        changed(&Scenario::plain(n).rows(model, seed), |values| {
            values.iter_mut().for_each(|x| *x = (sigma * *x).exp())
        })
    };
    for sigma in [1.0, 2.0] {
        row(
            &format!("exponentials (σ = {sigma}) of six leaves, every pair wrong, n = 2,000"),
            never_passes,
            &|seed| {
                let model = loaded(&"((a,b),(c,d),(e,f));".parse()?, (0.8, 0.9), 0.8, seed);
                tested(
                    &frame(&exponentials(&model, 2000, sigma, seed)?, None),
                    &"((a,c),(b,e),(d,f));".parse()?,
                    seed,
                    |_| (),
                )
            },
        )?;
    }
    let is_rejected: Target = ("rejected", 0.9, |answer| answer.body.verdict == Verdict::Rejected);
    row("an exam with two factors that correlate 0.7, n = 500", is_rejected, &|seed| {
        let names = numbered_names(20);
        let whole = Tree::star(&names)?;
        let half = |first: usize| {
            whole.names().iter().skip(first).step_by(2).cloned().collect::<Vec<_>>().join(",")
        };
        let model =
            loaded(&format!("(({}),{});", half(0), half(1)).parse()?, (0.5, 0.8), 0.7, seed);
        as_star(&exam(500, 0.05).rows(&model, seed), None, 0.05, seed)
    })?;
    let advises_logs: Target = ("advises logarithms", 0.9, |answer| {
        let is_advice = |note: &Said<Note>| {
            matches!(note.value, Note::Input(InputNote::Skewed(Transform::Log)))
        };
        let blames_a_value = answer
            .body
            .reason
            .as_ref()
            .is_some_and(|reason| matches!(reason.value, Reason::Outlier(_)));
        answer.notes.iter().any(is_advice) && !blames_a_value
    });
    row("a true tree, log-normal, m = 30, n = 200", advises_logs, &|seed| {
        let model = random::<30>(seed);
        tested(&frame(&exponentials(&model, 200, 1.0, seed)?, None), model.tree(), seed, |_| ())
    })?;
    let sees_correlation: Target = ("sees the correlations", 0.9, |answer| {
        answer.body.reason.as_ref().is_none_or(|reason| reason.value != Reason::NoCorrelation)
    });
    for (gaps, missing) in [("no", Missing::None), ("10%", Missing::Anywhere(0.1))] {
        row(&format!("a true tree, m = 40, n = 30, {gaps} gaps"), sees_correlation, &|seed| {
            let (model, scenario) =
                (random::<40>(seed), Scenario { missing: missing.clone(), ..Scenario::plain(30) });
            tested(&frame(&scenario.rows(&model, seed), None), model.tree(), seed, |_| ())
        })?;
    }
    results.page.table(table);
    Ok(())
}
