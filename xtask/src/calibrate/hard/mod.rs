//! Ordinary situations in which simple methods go wrong. Each goes through `run`, as a user's table does.

pub mod false_trees;
pub mod intervals;
pub mod true_trees;

use crate::generate::{self, Shape, USUAL};
use crate::scenario::{Link, Scenario, three_factors};
use anyhow::{Result, bail};
use gltm_analysis::{Answer, Command, Frame, Outcome, Request, SILENT, TestBody, run};
use gltm_stats::{Seed, tail};
use gltm_tree::{Model, Tree};

const FIVE_POINTS: [f64; 4] = [-1.2, -0.4, 0.4, 1.2];
const SKEWED_POINTS: [f64; 4] = [0.0, 0.6, 1.1, 1.6];

fn three(seed: Seed) -> Model {
    three_factors(0.7, seed)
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
