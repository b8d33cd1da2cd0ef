//! The calibrated test of a fitted tree: a sign-flip score test.
//!
//! Under the tree, each independent unit's score, less what the fit can absorb, has mean zero. So
//! random signs on the units give the null law of any statistic of their sum, with no refit and no
//! assumption of normality. The kinds of data differ only in [`scores`].

mod errors;
mod features;
mod flips;
mod scores;
mod tangent;

pub use errors::{StandardErrors, standard_errors};

use crate::{Data, Fit, FitError};
use features::Features;
use flips::{BLOCK, Statistics};
use gltm_stats::{Progress, SILENT, Seed};

/// Fewer independent rows, clusters or blocks than this cannot be tested.
pub const MIN_UNITS: usize = 8;
/// The share of the level that goes to diffuse misfit, to the worst pair and to the worst edge.
const SHARES: [f64; 3] = [0.3, 0.55, 0.15];

/// Settings for [`test()`].
#[derive(Clone, Copy)]
pub struct TestSettings<'a> {
    /// The level that the p-value will be compared with. More flips are made when it is close.
    pub alpha: f64,
    /// The seed of the flips.
    pub seed: Seed,
    /// Told of progress.
    pub progress: Progress<'a>,
}

impl TestSettings<'_> {
    /// For the level 0.05.
    pub fn new(seed: u64) -> Self {
        Self { alpha: 0.05, seed: Seed(seed), progress: SILENT }
    }
}

/// A place where the tree may fail.
#[derive(Clone, Debug, PartialEq)]
pub struct Finding<T> {
    /// Where.
    pub place: T,
    /// The standardised score there.
    pub z: f64,
    /// Its p-value, adjusted for all places of its kind.
    pub p_value: f64,
}

/// How an edge may fail.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct EdgeFinding {
    /// The edge.
    pub edge: usize,
    /// A neighbour of its lower node and a neighbour of its upper node, which are related otherwise
    /// than the edge allows. `None` where the edge is at ±1 and the data would take it further.
    pub between: Option<[usize; 2]>,
}

/// The answer of [`test()`]. Lists are worst first, and leave out what the fit determines.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Test {
    /// The one p-value, which responds to all three kinds of misfit.
    pub p_value: f64,
    /// The p-value of diffuse misfit alone.
    pub diffuse_p_value: f64,
    /// The number of flips; 0 if nothing was left to test.
    pub flips: usize,
    /// Pairs of leaves; a positive z means that they are more alike than the tree allows.
    pub pairs: Vec<Finding<(usize, usize)>>,
    /// Leaves, by the squared scores of all their pairs.
    pub leaves: Vec<Finding<usize>>,
    /// Edges, each by its worst score.
    pub edges: Vec<Finding<EdgeFinding>>,
}

/// Tests a fit to these data. The answer does not depend on the thread count.
pub fn test(data: &Data, fit: &Fit, settings: &TestSettings) -> Result<Test, FitError> {
    let units = data.dependence().count(data.n());
    if units < MIN_UNITS {
        return Err(FitError::TooFewUnits(units));
    }
    let features = Features::new(data, fit, settings.progress)?;
    if features.is_empty() {
        return Ok(Test { p_value: 1.0, diffuse_p_value: 1.0, ..Test::default() });
    }
    let alpha = settings.alpha;
    let first = ((40.0 / alpha) as usize).clamp(2000, 400_000).div_ceil(BLOCK);
    let mut statistics = Statistics::observed(&features);
    statistics.flip(&features, 0..first, settings);
    let p = combine(&statistics);
    if (p - alpha).abs() < 3.0 * (alpha * (1.0 - alpha) / statistics.len() as f64).sqrt() {
        let factor = if features.pairs.len() < 20_000 { 8 } else { 2 };
        statistics.flip(&features, first..factor * first, settings);
    }

    let pairs = features.pairs.iter().copied().zip(features.observed_pairs());
    let mut edges =
        findings(features.edges.iter().copied().zip(features.observed_edges()), &statistics.edge);
    let mut pairs = findings(pairs, &statistics.pair);
    // A standardised score saturates under gross misfit, so pairs that no flip reaches are put in
    // order of the size of theirs.
    let beyond = pairs.partition_point(|pair| pair.p_value <= 1.0 / statistics.len() as f64);
    pairs[..beyond].sort_by(|a, b| features.size(b.place).total_cmp(&features.size(a.place)));
    let mut seen = vec![false; fit.tree().edges()];
    edges.retain(|finding| !std::mem::replace(&mut seen[finding.place.edge], true));
    let (leaves, worst_leaf) = statistics.standardised_leaves();
    Ok(Test {
        p_value: combine(&statistics),
        diffuse_p_value: tail_shares(&statistics.sum)[0],
        flips: statistics.len() - 1,
        pairs,
        leaves: findings(leaves.into_iter().enumerate(), &worst_leaf),
        edges,
    })
}

/// For each value, the share of values at least as large.
fn tail_shares(values: &[f32]) -> Vec<f64> {
    let mut order: Vec<usize> = (0..values.len()).collect();
    order.sort_unstable_by(|&a, &b| values[b].total_cmp(&values[a]));
    let (mut shares, mut reached) = (vec![0.0; values.len()], 0);
    for ties in order.chunk_by(|&a, &b| values[a] == values[b]) {
        reached += ties.len();
        ties.iter().for_each(|&k| shares[k] = reached as f64 / values.len() as f64);
    }
    shares
}

/// Ranks the observed statistics among the flips by their smallest weighted p-value.
fn combine(statistics: &Statistics) -> f64 {
    let kinds = [&statistics.sum, &statistics.pair, &statistics.edge].map(|kind| tail_shares(kind));
    // A kind with nothing to test is constant, and its share of 1 then stays out of the way.
    let smallest = |k: usize| {
        let weighted = (0..3).map(|kind| (kinds[kind][k], SHARES[kind]));
        weighted.map(|(p, share)| p / share).fold(f64::INFINITY, f64::min)
    };
    let observed = smallest(0);
    (0..statistics.len()).filter(|&k| smallest(k) <= observed).count() as f64
        / statistics.len() as f64
}

/// Sets each score against the largest of its kind in each flip.
fn findings<T>(scores: impl Iterator<Item = (T, Option<f32>)>, largest: &[f32]) -> Vec<Finding<T>> {
    let mut flips = largest[1..].to_vec();
    flips.sort_unstable_by(|a, b| b.total_cmp(a));
    let finding = |(place, z): (T, Option<f32>)| {
        let reached = z.map(|z| flips.partition_point(|&flip| flip >= z.abs()))?;
        Some(Finding {
            place,
            z: z?.into(),
            p_value: gltm_stats::tail::monte_carlo(reached, flips.len()),
        })
    };
    let mut all: Vec<Finding<T>> = scores.filter_map(finding).collect();
    // Scores that are equal but for rounding keep their order.
    all.sort_by_key(|finding| std::cmp::Reverse((finding.z.abs() * 1e4).round() as i64));
    all
}
