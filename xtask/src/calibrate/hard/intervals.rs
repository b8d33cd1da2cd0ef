//! How often the edges' intervals hold the truth.

use super::{SKEWED_POINTS, items, linked, three};
use crate::Results;
use crate::calibrate::Effort;
use crate::scenario::{Link, Missing, Scenario, Tails, frame};
use anyhow::{Result, bail};
use gltm_analysis::{Command, Outcome, Request, SILENT};
use gltm_report::{Cell, Table};
use gltm_stats::{Seed, tail};

pub fn run(effort: Effort, results: &mut Results) -> Result<()> {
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
            let Outcome::Fit(answer) = gltm_analysis::run(
                &frame(&scenario.rows(&model, seed), scenario.groups()),
                &request,
                SILENT,
            )?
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
