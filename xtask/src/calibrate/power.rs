//! How often false trees are rejected.

use super::size::{Trial, trial};
use super::{Effort, Shares};
use crate::Results;
use crate::generate::{self, Gaps};
use anyhow::Result;
use gltm_analysis::{Dataset, Settings, Verdict};
use gltm_linalg::Matrix;
use gltm_report::{Cell, Table};
use gltm_stats::{Rows, Seed};
use gltm_tree::{Model, Tree};

pub fn run(effort: Effort, results: &mut Results) -> Result<()> {
    results.page.heading("False trees");
    results.page.paragraph(
        "The tree tested is (((a,b),(c,d)),(e,f),(g,h)), with n = 500 and all edges 0.75 unless the row says otherwise. The \
         pair must head the list in 85% of the rejections of the first row, and using every value must beat listwise deletion.",
    );
    let tree: Tree = "(((a,b),(c,d)),(e,f),(g,h));".parse()?;
    let mut extra = Model::new(tree.clone(), vec![0.75; 13])?.correlation();
    extra.set_both(0, 7, extra[(0, 7)] + 0.12);
    let short = (0..13).map(|edge| {
        if [[0, 1], [2, 3]].iter().any(|pair| tree.below(edge) == pair) { 0.93 } else { 0.75 }
    });
    let swapped =
        Model::new(tree.clone(), short.collect())?.correlation().block(&[0, 2, 1, 3, 4, 5, 6, 7]);
    let tripod = Matrix::from_rows(&[[1.0, 0.7, 0.7], [0.7, 1.0, 0.35], [0.7, 0.35, 1.0]]);
    let three: Tree = "(a,b,c);".parse()?;

    let header = [
        "truth",
        "data sets",
        "gltm rejects",
        "target",
        "a, h first",
        "likelihood ratio",
        "thesis's T",
        "target met",
    ];
    let (mut table, mut listwise_power) = (Table::new("power", &header), None);
    let cases = [
        ("0.12 added to ρ(a,h)", &extra, &tree, 500, Gaps::None, false, Some(0.77)),
        (
            "edges above (a,b) and (c,d) at 0.93, b and c swapped",
            &swapped,
            &tree,
            500,
            Gaps::None,
            false,
            Some(0.70),
        ),
        (
            "three variables, r = (0.7, 0.7, 0.35), n = 100",
            &tripod,
            &three,
            100,
            Gaps::None,
            false,
            None,
        ),
        (
            "as the first row with 10% gaps, listwise deletion",
            &extra,
            &tree,
            500,
            Gaps::CompletelyAtRandom,
            true,
            None,
        ),
        (
            "as the first row with 10% gaps, every value",
            &extra,
            &tree,
            500,
            Gaps::CompletelyAtRandom,
            false,
            None,
        ),
    ];
    for (place, (name, truth, tree, n, gaps, listwise, target)) in cases.into_iter().enumerate() {
        let one = |seed: Seed| {
            let mut stream = seed.stream(0);
            let mut values = generate::gaussian(truth, n, &mut stream);
            generate::punch(&mut values, tree.leaves(), gaps, 0.0, &mut stream);
            let settings = Settings { listwise, ..Settings::new(seed.0) };
            let Trial { judged, verdict, likelihood_ratio, thesis } =
                trial(Dataset::rows(Rows::new(tree.names(), values)?), tree, &settings)?;
            let first = judged
                .test
                .and_then(|test| Some(test.pairs.first()?.place))
                .filter(|_| verdict == Verdict::Rejected && *truth == extra);
            Ok([
                f64::from(verdict == Verdict::Rejected),
                first.map_or(f64::NAN, |pair| f64::from(pair == (0, 7))),
                likelihood_ratio,
                thesis,
            ])
        };
        let target = target.or(listwise_power);
        let meets = |shares: &Shares<4>| {
            target.is_none_or(|target| shares.at_least(0, target))
                && (place > 0 || shares.at_least(1, 0.85))
        };
        let (shares, met) = effort.measure(name, 4000, one, meets)?;
        listwise_power = listwise.then_some(shares.mean[0]);
        let wanted = Cell::number(target, |target| format!("{:.0}%", 100.0 * target));
        let cells = [Cell::text(name), Cell::count(shares.sets), shares.percent(0), wanted]
            .into_iter()
            .chain((1..4).map(|k| shares.percent(k)));
        table.row(cells.chain([target.map_or(Cell::text(""), |_| results.check(name, met))]));
    }
    results.page.table(table);
    Ok(())
}
