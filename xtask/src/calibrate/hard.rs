//! Ordinary situations in which simple methods go wrong. Each goes through `run`, as a user's table does.

use super::{Effort, MOST_REJECTED, Shares};
use crate::Results;
use crate::generate::{self, Shape, USUAL};
use crate::scenario::{Link, Missing, Scenario, Tails, frame, loaded, three_factors};
use anyhow::{Result, bail};
use gltm_analysis::*;
use gltm_report::{Cell, Table};
use gltm_stats::{Rows, Seed, tail};
use gltm_tree::{Model, Tree, numbered_names};

/// The most that a true tree may be left inconclusive.
const MOST_WITHHELD: f64 = 0.1;
/// How far the scaled χ² of a true tree may average from its degrees of freedom.
const SCALED_WITHIN: f64 = 0.15;
const FIVE_POINTS: [f64; 4] = [-1.2, -0.4, 0.4, 1.2];
const SKEWED_POINTS: [f64; 4] = [0.0, 0.6, 1.1, 1.6];

type Truth = fn(Seed) -> Model;

fn three(seed: Seed) -> Model {
    three_factors(0.7, seed)
}

fn star(m: usize, loadings: (f64, f64), seed: Seed) -> Model {
    loaded(&Tree::star(&numbered_names(m)).expect("a star"), loadings, 1.0, seed)
}

fn random<const M: usize>(seed: Seed) -> Model {
    generate::model(M, Shape::Random, USUAL, seed)
}

fn items(n: usize, cuts: &[f64]) -> Scenario {
    Scenario { cuts: vec![cuts.to_vec()], ..Scenario::plain(n) }
}

fn linked(n: usize, link: Link) -> Scenario {
    Scenario { link, ..Scenario::plain(n) }
}

/// Twenty binary items whose pass rates are spread evenly on the probit scale.
fn exam(n: usize, hardest: f64) -> Scenario {
    let cut = |item: usize| vec![tail::normal_quantile(hardest) * (1.0 - item as f64 / 9.5)];
    Scenario { cuts: (0..20).map(cut).collect(), ..Scenario::plain(n) }
}

fn changed(rows: &Rows, change: impl FnOnce(&mut Vec<f64>)) -> Result<Rows> {
    let mut values = rows.clone().into_values();
    change(&mut values);
    Ok(Rows::new(rows.names(), values)?)
}

fn tested(
    frame: &Frame,
    tree: &Tree,
    seed: Seed,
    change: impl FnOnce(&mut Request),
) -> Result<Answer<TestBody>> {
    let mut request =
        Request { trees: vec![tree.topology().into()], ..Request::new(Command::Test, seed.0) };
    change(&mut request);
    match run(frame, &request, SILENT)? {
        Outcome::Test(answer) => Ok(*answer),
        _ => bail!("another answer than that of a test"),
    }
}

fn true_tree_cases() -> Vec<(&'static str, Truth, Scenario)> {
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

pub fn true_trees(effort: Effort, results: &mut Results) -> Result<()> {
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
    for (name, truth, scenario) in true_tree_cases() {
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
    anyhow::Context::context(
        answer.body.components.swap_remove(0).test.map(|test| test.body),
        "a test",
    )
}

pub fn false_trees(effort: Effort, results: &mut Results) -> Result<()> {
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

pub fn intervals(effort: Effort, results: &mut Results) -> Result<()> {
    results.page.heading("Intervals");
    results.page.paragraph(
        "The share of edges whose 95% interval holds the truth, which must be at least 92%. An edge without an interval is not \
         counted. The truth is three factors, as above.",
    );
    let header =
        ["data", "data sets", "the interval shown", "± 1.96 standard errors", "target met"];
    let mut table = Table::new("intervals", &header);
    let cases = [
        ("Gaussian rows, n = 100", Scenario::plain(100)),
        ("10 clusters of 30", linked(300, Link::Clusters(30, 0.3))),
        ("20 clusters of 30", linked(600, Link::Clusters(30, 0.3))),
        ("AR(0.8) rows, n = 500", linked(500, Link::Serial(0.8))),
        ("t₆ rows, n = 300", Scenario { tails: Tails::Student(6.0), ..Scenario::plain(300) }),
        (
            "70% gaps where the first variable is high, n = 500",
            Scenario { missing: Missing::GivenFirst(0.7), ..Scenario::plain(500) },
        ),
        ("skewed five-point items, n = 300", items(300, &SKEWED_POINTS)),
        ("binary items endorsed by 10%, n = 500", items(500, &[1.28])),
    ];
    for (name, scenario) in cases {
        let one = |seed: Seed| {
            let model = three(seed);
            let request = Request {
                trees: vec![model.tree().topology().into()],
                ..Request::new(Command::Fit, seed.0)
            };
            let Outcome::Fit(answer) =
                run(&frame(&scenario.rows(&model, seed), scenario.groups()), &request, SILENT)?
            else {
                bail!("another answer than that of a fit")
            };
            let (tree, mut hits) = (model.tree(), Vec::new());
            for (edge, &truth) in model.edges().iter().enumerate() {
                let found = answer
                    .body
                    .fit
                    .edges
                    .iter()
                    .find(|row| row.leaves == tree.names_of(tree.below(edge)));
                hits.extend(found.and_then(|row| {
                    let ((low, high), error) = row.interval.zip(row.standard_error)?;
                    Some([
                        (low..=high).contains(&truth),
                        (row.correlation - truth).abs() <= tail::Z_95 * error,
                    ])
                }));
            }
            Ok([0, 1].map(|k| hits.iter().filter(|hit| hit[k]).count() as f64 / hits.len() as f64))
        };
        let (shares, met) = effort.measure(name, 500, one, |shares| shares.at_least(0, 0.92))?;
        table.row([
            Cell::text(name),
            Cell::count(shares.sets),
            shares.percent(0),
            shares.percent(1),
            results.check(name, met),
        ]);
    }
    results.page.table(table);
    Ok(())
}
