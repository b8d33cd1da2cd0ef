//! How good the heuristic search's tree is.

use super::{Effort, Shares};
use crate::Results;
use crate::generate::{self, Shape, USUAL};
use anyhow::Result;
use gltm_fit::{Estimate, RowSettings, fit, search};
use gltm_linalg::{Matrix, pairs};
use gltm_report::{Cell, Table};
use gltm_stats::{SILENT, Seed};
use gltm_tree::{Draft, Tree, binary_trees};

/// Log-likelihoods this close are the same optimum.
const SAME: f64 = 1e-3;

pub fn run(effort: Effort, results: &mut Results) -> Result<()> {
    results.page.heading("The heuristic search");
    results.page.paragraph(
        "Random trees with edges U(0.5, 0.9) and n = 500. Up to seven leaves the search must find the best of all trees 99% of \
         the time. Beyond, its tree must be at least as likely as the true one 95% of the time, and at m = 200 have at most half \
         the wrong splits of neighbour joining on −ln|r|.",
    );
    let header = [
        "m",
        "data sets",
        "compared with",
        "at least as likely",
        "wrong splits",
        "by neighbour joining",
        "target met",
    ];
    let mut table = Table::new("search", &header);
    for (m, sets) in
        [(5, 1000), (6, 500), (7, 200), (10, 1000), (20, 500), (50, 200), (100, 100), (200, 60)]
    {
        let one = |seed: Seed| {
            let model = generate::model(m, Shape::Random, USUAL, seed);
            let data =
                Estimate::from_rows(model.simulate(500, seed), &RowSettings::default(), SILENT)?;
            let found = search(&data, SILENT)?;
            let rivals: Vec<Tree> = if m <= 7 {
                binary_trees(data.names())?.collect()
            } else {
                vec![model.tree().clone()]
            };
            let mut best = f64::MIN;
            for rival in &rivals {
                best = best.max(fit(&data, rival, SILENT)?.log_likelihood());
            }
            let wrong = |tree: &Tree| {
                tree.splits_not_in(model.tree()).map(|splits| splits.len() as f64 / (m - 3) as f64)
            };
            Ok([
                f64::from(found.log_likelihood() >= best - SAME),
                wrong(found.tree())?,
                wrong(&neighbour_joining(&data)?)?,
            ])
        };
        let meets = |shares: &Shares<3>| {
            shares.at_least(0, if m <= 7 { 0.99 } else { 0.95 })
                && (m < 200 || shares.mean[1] <= shares.mean[2] / 2.0)
        };
        let name = format!("search, m = {m}");
        let (shares, met) = effort.measure(&name, sets, one, meets)?;
        let cells = [
            Cell::count(m),
            Cell::count(shares.sets),
            Cell::text(if m <= 7 { "all trees" } else { "the true tree" }),
        ];
        table.row(
            cells
                .into_iter()
                .chain((0..3).map(|k| shares.percent(k)))
                .chain([results.check(&name, met)]),
        );
    }
    results.page.table(table);
    Ok(())
}

fn neighbour_joining(data: &Estimate) -> Result<Tree> {
    let mut distance: Matrix = data.correlation().map(|r| -r.abs().ln());
    let mut draft = Draft::default();
    // Each cluster's row of the matrix, and its node.
    let mut open: Vec<(usize, usize)> =
        data.names().iter().map(|name| draft.leaf(name)).enumerate().collect();
    while open.len() > 3 {
        let totals: Vec<f64> =
            open.iter().map(|a| open.iter().map(|b| distance[(a.0, b.0)]).sum()).collect();
        let cost = |(i, j): (usize, usize)| {
            (open.len() - 2) as f64 * distance[(open[i].0, open[j].0)] - totals[i] - totals[j]
        };
        let (i, j) =
            pairs(open.len()).min_by(|&a, &b| cost(a).total_cmp(&cost(b))).expect("four clusters");
        let ((a, first), (b, second)) = (open[i], open.swap_remove(j));
        for &(c, _) in open.iter().filter(|other| other.0 != a) {
            distance.set_both(a, c, (distance[(a, c)] + distance[(b, c)] - distance[(a, b)]) / 2.0);
        }
        open[i].1 = draft.join(vec![first, second]);
    }
    draft.join(open.into_iter().map(|cluster| cluster.1).collect());
    Ok(draft.build()?)
}
