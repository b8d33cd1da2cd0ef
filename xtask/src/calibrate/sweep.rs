//! True trees and models with links, in situations that are drawn at random, so that none was tuned to.

use super::{ALPHA, Effort, MOST_REJECTED, Shares};
use crate::Results;
use crate::generate::{self, Edges, Shape};
use crate::linked::Links;
use crate::scenario::{Link, Missing, Scenario, Tails};
use anyhow::Result;
use gltm_analysis::{Settings, Verdict, judge};
use gltm_fit::{Estimate, FitError, Grouping, RowSettings};
use gltm_report::{Cell, Table};
use gltm_stats::{SILENT, Seed, Stream};

const OF_TREES: usize = 200;
const WITH_LINKS: usize = 60;
const SITUATIONS: usize = OF_TREES + WITH_LINKS;
const SETS: usize = 200;
/// Standard errors by which a situation may pass the target. If all were at the target, one would do so in about one sweep of three.
const BEYOND_CHANCE: f64 = 3.0;
/// The situations that the table shows.
const SHOWN: usize = 8;

struct Situation {
    m: usize,
    shape: Shape,
    links: Option<Links>,
    edges: (f64, f64),
    scenario: Scenario,
    name: String,
}

fn one_of<T: Clone>(stream: &mut Stream, choices: &[T]) -> T {
    choices[stream.below(choices.len())].clone()
}

fn log_uniform(stream: &mut Stream, low: f64, high: f64) -> usize {
    stream.uniform(low.ln(), high.ln()).exp().round() as usize
}

/// Evenly spaced thresholds about a random centre.
fn cuts(stream: &mut Stream, levels: usize, skew: f64) -> Vec<f64> {
    let (centre, step) = (stream.uniform(-skew, skew), stream.uniform(2.0, 4.0) / levels as f64);
    (1..levels).map(|cut| centre + step * (cut as f64 - levels as f64 / 2.0)).collect()
}

impl Situation {
    fn draw(links: Option<Links>, stream: &mut Stream) -> Self {
        let fewest = if links.is_some() { 9.0 } else { 4.0 };
        let (m, n) = (log_uniform(stream, fewest, 30.0), 2 * log_uniform(stream, 40.0, 1000.0));
        let shape =
            one_of(stream, &[Shape::Random, Shape::Random, Shape::Star, Shape::Caterpillar]);
        let (low, high) =
            one_of(stream, &[(0.5, 0.9), (0.5, 0.9), (0.3, 0.7), (0.75, 0.95), (-0.9, 0.9)]);
        let (share_of_items, levels) = (
            one_of(stream, &[0.0, 0.0, 0.2, 0.5, 1.0, 1.0]),
            one_of(stream, &[2, 2, 3, 4, 5, 5, 7, 11]),
        );
        let skew = stream.uniform(0.1, 1.5);
        let column = |_| {
            if stream.uniform(0.0, 1.0) < share_of_items {
                cuts(stream, levels, skew)
            } else {
                Vec::new()
            }
        };
        let cuts = (0..m).map(column).collect();
        let dof = stream.uniform(5.0, 12.0).round();
        let tails =
            one_of(stream, &[Tails::Gaussian, Tails::Gaussian, Tails::Student(dof), Tails::Skewed]);
        let [phi, share, chance] = [(0.2, 0.8), (0.05, 0.6), (0.02, 0.3)]
            .map(|(low, high)| (stream.uniform(low, high) * 100.0).round() / 100.0);
        let size = log_uniform(stream, 2.0, n as f64 / 15.0);
        let dependent = [Link::Serial(phi), Link::Clusters(size, share), Link::Waves(phi)];
        let link = one_of(stream, &[&dependent[..], &[Link::Independent; 4]].concat());
        let missing = one_of(
            stream,
            &[Missing::None, Missing::None, Missing::Anywhere(chance), Missing::GivenFirst(chance)],
        );
        let columns = match share_of_items {
            0.0 => "continuous".into(),
            1.0 => format!("{levels} levels, centres within ±{skew:.1}"),
            _ => format!(
                "{:.0}% with {levels} levels, centres within ±{skew:.1}",
                100.0 * share_of_items
            ),
        };
        let truth = links.map_or(format!("{shape:?} tree"), |links| links.name().into());
        let name = format!(
            "m = {m}, n = {n}, {truth}, edges U({low}, {high}), {columns}, {tails:?}, {link:?}, gaps: {missing:?}"
        );
        Self {
            m,
            shape,
            links,
            edges: (low, high),
            scenario: Scenario { n, tails, link, cuts, missing },
            name,
        }
    }

    /// Whether the true tree is rejected, and whether the answer is withheld; NaN if the rows are refused.
    fn trial(&self, seed: Seed) -> Result<[f64; 2]> {
        let model = match self.links {
            Some(links) => links.model(self.m, self.edges, seed),
            None => generate::model(
                self.m,
                self.shape,
                Edges::Uniform(self.edges.0, self.edges.1),
                seed,
            ),
        };
        let groupings = Vec::from_iter(
            self.scenario.groups().map(|groups| Grouping { groups, is_label: true }),
        );
        let settings = RowSettings { groupings, ..RowSettings::default() };
        let estimate = Estimate::from_rows(self.scenario.rows(&model, seed), &settings, SILENT);
        let fit =
            match estimate.and_then(|estimate| gltm_fit::fit(&estimate, model.network(), SILENT)) {
                Err(FitError::Sample(_) | FitError::Isolated(_)) => return Ok([f64::NAN; 2]),
                Err(FitError::NotConverged) => {
                    eprintln!("no convergence, counted as a rejection: {}", self.name);
                    return Ok([1.0, 0.0]);
                }
                fit => fit?,
            };
        let verdict =
            judge(fit, &Settings { alpha: ALPHA, ..Settings::new(seed.0) }, SILENT)?.verdict().0;
        Ok([Verdict::Rejected, Verdict::Inconclusive].map(|kind| f64::from(verdict == kind)))
    }
}

pub fn run(effort: Effort, results: &mut Results) -> Result<()> {
    results.page.heading("True models in random situations");
    let mut found = Vec::new();
    for index in 0..SITUATIONS {
        let links = index.checked_sub(OF_TREES).map(|k| Links::ALL[k % Links::ALL.len()]);
        let situation = Situation::draw(links, &mut Seed(0).child("situations", 2).stream(index));
        let meets = |shares: &Shares<2>| shares.at_most(0, MOST_REJECTED);
        let shares = effort.measure(&situation.name, SETS, |seed| situation.trial(seed), meets)?.0;
        results.pool.add(&shares);
        found.push((situation.name, shares));
    }
    let mean = |k: usize| {
        100.0 * found.iter().map(|found| found.1.mean[k]).sum::<f64>() / SITUATIONS as f64
    };
    results.page.paragraph(format!(
        "{SITUATIONS} situations are drawn at random, {OF_TREES} with a tree and {WITH_LINKS} with links: 4 to 30 variables, 80 to 2,000 rows, the tree and its edges, continuous, \
         ordinal or mixed columns, the thresholds, the tails, the gaps, and serial, clustered or repeated measurements without a \
         flag. Each has {SETS} data sets, a fit that does not converge counts as a rejection, and none may pass 7% by more than {BEYOND_CHANCE} standard errors. On average {:.1}% are \
         rejected and {:.1}% inconclusive. These are the highest; being picked for that, their shares overstate their rates.",
        mean(0),
        mean(1)
    ));
    found.sort_by(|a, b| b.1.mean[0].total_cmp(&a.1.mean[0]));
    let mut table =
        Table::new("sweep", &["situation", "data sets", "rejected", "inconclusive", "target met"]);
    for (place, (name, shares)) in found.iter().enumerate() {
        let met = shares.mean[0] <= MOST_REJECTED + BEYOND_CHANCE * shares.error(0, MOST_REJECTED);
        let check = results.check(name, met);
        if place < SHOWN || !met {
            table.row([
                Cell::text(name),
                Cell::count(shares.count[0]),
                shares.percent(0),
                shares.percent(1),
                check,
            ]);
        }
    }
    results.page.table(table);
    Ok(())
}
