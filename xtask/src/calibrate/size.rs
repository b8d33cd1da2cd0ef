//! How often true trees are rejected.

use super::cells::{self, Situation};
use super::{ALPHA, Effort, MOST_REJECTED, Shares};
use crate::Results;
use crate::generate::{self, Gaps, Law, USUAL};
use anyhow::Result;
use gltm_analysis::{Dataset, Judgement, Settings, Verdict, judge};
use gltm_fit::Indices;
use gltm_report::{Cell, Table};
use gltm_stats::{SILENT, Seed, tail};
use gltm_tetrad::{Form, defining_quartets, joint_test};
use gltm_tree::Tree;

/// What the three tests say of one tree on one data set.
pub struct Trial {
    pub judged: Judgement,
    pub verdict: Verdict,
    /// 1 for a rejection, 0 for none, NaN where the test is undefined.
    pub likelihood_ratio: f64,
    pub thesis: f64,
}

pub fn trial(dataset: Dataset, tree: &Tree, settings: &Settings) -> Result<Trial> {
    let data = dataset.estimate(settings, SILENT)?;
    let judged = judge(gltm_fit::fit(&data, tree, SILENT)?, settings, SILENT)?;
    let rejects = |p: Option<f64>| p.map_or(f64::NAN, |p| f64::from(p <= ALPHA));
    let indices = Indices::new(&judged.fit);
    let quartets = defining_quartets(tree);
    Ok(Trial {
        verdict: judged.verdict().0,
        likelihood_ratio: rejects(
            indices
                .chi_square
                .filter(|_| indices.df > 0)
                .map(|x| tail::chi_square(x, indices.df as f64)),
        ),
        thesis: rejects(
            data.complete()
                .filter(|_| !quartets.is_empty())
                .map(|sample| joint_test(sample, &quartets, Form::Unbiased).p_value),
        ),
        judged,
    })
}

pub fn continuous(effort: Effort, results: &mut Results) -> Result<()> {
    results.page.heading("True trees");
    results.page.paragraph(
        "Targets: at most 7% rejected; at least 2.5% for Gaussian rows or their exact matrix with m ≥ 5, n ≥ 200 and edges \
         U(0.5, 0.9); under 5% inconclusive with those edges, n ≥ 100 and n ≥ 2m. Beside gltm stand the likelihood ratio against \
         χ² and the thesis's T on its defining quartets, where they are defined. A rounded matrix that is not positive definite \
         is refused, and not counted.",
    );
    table("size", &cells::continuous(), effort, results)
}

pub fn questionnaires(effort: Effort, results: &mut Results) -> Result<()> {
    results.page.heading("True trees with gaps and Likert items");
    results.page.paragraph(
        "The target is at most 7% rejected. Items have five points and are skewed in turn to the left and the right. MCAR gaps \
         fall anywhere; MAR gaps fall only in rows whose first variable is above its median. T uses the complete rows.",
    );
    table("questionnaires", &cells::questionnaires(), effort, results)
}

fn table(id: &str, situations: &[Situation], effort: Effort, results: &mut Results) -> Result<()> {
    let outcomes = [
        "data sets",
        "gltm rejects",
        "inconclusive",
        "likelihood ratio",
        "thesis's T",
        "target met",
    ];
    let mut table = Table::new(id, &[&Situation::HEADER[..], &outcomes].concat());
    for situation @ &Situation { m, n, shape, edges, law, gaps } in situations {
        let one = |seed: Seed| {
            let model = generate::model(m, shape, edges, seed);
            let Some(dataset) = generate::dataset(generate::rows(&model, n, law, gaps, seed), law)
            else {
                return Ok([f64::NAN; 4]);
            };
            let Trial { verdict, likelihood_ratio, thesis, .. } =
                trial(dataset, model.tree(), &Settings::new(seed.0))?;
            Ok([
                f64::from(verdict == Verdict::Rejected),
                f64::from(verdict == Verdict::Inconclusive),
                likelihood_ratio,
                thesis,
            ])
        };
        let is_plain = matches!(law, Law::Gaussian | Law::Matrix)
            && gaps == Gaps::None
            && edges == USUAL
            && m >= 5
            && n >= 200;
        let can_tell = edges == USUAL && n >= 100 && n >= 2 * m;
        let meets = |shares: &Shares<4>| {
            shares.at_most(0, MOST_REJECTED)
                && (!is_plain || shares.at_least(0, 0.025))
                && (!can_tell || shares.at_most(1, 0.0499))
        };
        let name = situation.describe().join(", ");
        let (shares, met) = effort.measure(&name, 1000, one, meets)?;
        results.pool.add(&shares);
        let cells =
            situation.describe().map(Cell::text).into_iter().chain([Cell::count(shares.count[0])]);
        table
            .row(cells.chain((0..4).map(|k| shares.percent(k))).chain([results.check(&name, met)]));
    }
    results.page.table(table);
    Ok(())
}
