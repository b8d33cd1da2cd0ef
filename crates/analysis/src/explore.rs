//! Judging many trees: all of them, the best that a search finds, or several given ones.
//!
//! The class of trees is rejected only if every tree examined is, so its p-value is the largest of
//! theirs. That is what allows for learning the tree from the same rows: the true tree, or one that
//! fits the rows better still, is among them.

use crate::{AnalysisError, Control, Judgement, PValue, Settings, Verdict, judge};
use gltm_fit::{Estimate, Fit, FitError, Indices};
use gltm_stats::{Sample, effort};
use gltm_tetrad::{Form, defining_quartets, joint_test};
use gltm_tree::{AsNetwork, Network, Tree, binary_trees};
use rayon::prelude::*;
use serde::Serialize;

/// How the trees were chosen.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Method {
    /// They were given.
    Given,
    /// Every binary tree was fitted and tested.
    Exhaustive,
    /// Every binary tree was fitted, and the most likely were tested.
    Ranked,
    /// A heuristic search found one, and it and its closest rivals were tested.
    Heuristic,
}

/// One tree among several.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Candidate {
    /// Its text, with the fitted edges if that is Newick.
    pub tree: String,
    /// Its text without them.
    pub topology: String,
    /// For a given tree, its place among them from 1.
    pub given: Option<usize>,
    /// The log-likelihood.
    pub log_likelihood: f64,
    /// Akaike's criterion; `None` for items.
    pub aic: Option<f64>,
    /// Schwarz's criterion, likewise.
    pub bic: Option<f64>,
    /// The likelihood ratio statistic.
    pub chi_square: Option<f64>,
    /// Its degrees of freedom.
    pub df: usize,
    /// The calibrated p-value.
    pub p_value: Option<PValue>,
    /// Whether it is not rejected.
    pub in_confidence_set: bool,
    /// The verdict on it alone. A tree stays in the set when the data could not have rejected it.
    pub verdict: Verdict,
    /// The thesis's T on the defining quartets, from the complete rows.
    pub tetrad_statistic: Option<f64>,
    /// Its p-value from χ².
    pub tetrad_p_value: Option<f64>,
}

/// Several trees, judged.
#[derive(Clone, Debug)]
pub struct Exploration {
    /// How they were chosen.
    pub method: Method,
    /// How many were fitted.
    pub fitted: usize,
    /// Those that were tested, most likely first.
    pub judged: Vec<Judgement>,
}

/// Looks for the best trees and tests them.
pub fn explore(
    estimate: &Estimate,
    settings: &Settings,
    control: Control,
) -> Result<Exploration, AnalysisError> {
    explore_also_from(None, estimate, settings, control)
}

/// The same, where a heuristic search also starts from a given fit.
pub(crate) fn explore_also_from(
    given: Option<&Fit>,
    estimate: &Estimate,
    settings: &Settings,
    control: Control,
) -> Result<Exploration, AnalysisError> {
    let (m, n) = (estimate.m(), estimate.n());
    if m <= effort::searching::ENUMERATED {
        let mut fits =
            fit_all(estimate, &binary_trees(estimate.names())?.collect::<Vec<Tree>>(), control)?;
        let fitted = fits.len();
        fits.truncate(effort::searching::tested(m, n));
        let method = if fits.len() == fitted { Method::Exhaustive } else { Method::Ranked };
        return Ok(Exploration { method, fitted, judged: judge_all(fits, settings, control)? });
    }
    tracing::debug!(m, "searching");
    let mut found = vec![gltm_fit::search(estimate, control)?];
    found.extend(given.and_then(|given| gltm_fit::improve(given, control).ok()));
    rank(&mut found);
    let best = found.swap_remove(0);
    let rivals = gltm_fit::neighbours(&best, effort::searching::rivals(m, n));
    let mut fits = fit_all(estimate, &rivals, control.quiet()).unwrap_or_default();
    fits.insert(0, best);
    rank(&mut fits);
    let fitted = fits.len();
    Ok(Exploration {
        method: Method::Heuristic,
        fitted,
        judged: judge_all(fits, settings, control)?,
    })
}

fn rank(fits: &mut [Fit]) {
    // Trees that collapse to the same fit tie, and then keep their order.
    fits.sort_by_cached_key(|fit| std::cmp::Reverse((fit.log_likelihood() * 1e4).round() as i64));
}

fn fit_all(
    estimate: &Estimate,
    trees: &[impl AsNetwork],
    control: Control,
) -> Result<Vec<Fit>, FitError> {
    let task = control.task("fitting trees", trees.len());
    let fit = |tree| {
        task.advance(1)?;
        gltm_fit::fit(estimate, tree, control.quiet())
    };
    let mut fits = trees.par_iter().map(fit).collect::<Result<Vec<Fit>, _>>()?;
    rank(&mut fits);
    Ok(fits)
}

fn judge_all(
    fits: Vec<Fit>,
    settings: &Settings,
    control: Control,
) -> Result<Vec<Judgement>, AnalysisError> {
    let task = control.task("testing trees", fits.len());
    let of_each = if fits.len() == 1 { control } else { control.quiet() };
    let are_small = fits.iter().all(|fit| fit.estimate().m() <= effort::testing::SIDE_BY_SIDE);
    let one = |fit: Fit| {
        let judgement = judge(fit, settings, of_each)?;
        task.advance(1)?;
        Ok(judgement)
    };
    if are_small {
        fits.into_par_iter().map(one).collect()
    } else {
        fits.into_iter().map(one).collect()
    }
}

impl Exploration {
    pub(crate) fn of_given(
        estimate: &Estimate,
        trees: &[Network],
        settings: &Settings,
        control: Control,
    ) -> Result<Self, AnalysisError> {
        let judged = judge_all(fit_all(estimate, trees, control)?, settings, control)?;
        Ok(Self { method: Method::Given, fitted: trees.len(), judged })
    }

    /// The largest p-value of the trees tested.
    pub fn p_value(&self) -> Option<PValue> {
        self.judged.iter().filter_map(Judgement::p_value).reduce(PValue::max)
    }

    /// The most likely tree that is not rejected, or else the most likely of all.
    pub(crate) fn leader(&self, alpha: f64) -> &Judgement {
        self.judged
            .iter()
            .find(|judged| judged.p_value().is_some_and(|p| p > alpha))
            .unwrap_or(&self.judged[0])
    }

    pub(crate) fn candidates(
        &self,
        complete: Option<&Sample>,
        given: &[Network],
    ) -> Vec<Candidate> {
        let given: Vec<_> = given.iter().map(Network::shape).collect();
        let describe = |judged: &Judgement| {
            let (tree, indices) = (judged.fit.network(), Indices::new(&judged.fit));
            let thesis =
                complete.filter(|_| (4..=effort::tetrads::CANDIDATE).contains(&tree.leaves()));
            let thesis = thesis
                .zip(tree.as_tree())
                .map(|(sample, tree)| joint_test(sample, &defining_quartets(tree), Form::Unbiased));
            let (shape, verdict) = (tree.shape(), judged.verdict().0);
            Candidate {
                tree: tree.to_string(),
                topology: tree.topology().to_string(),
                given: given.iter().position(|other| *other == shape).map(|place| place + 1),
                log_likelihood: judged.fit.log_likelihood(),
                aic: judged.fit.aic(),
                bic: judged.fit.bic(),
                chi_square: indices.chi_square,
                df: indices.df,
                p_value: judged.p_value(),
                in_confidence_set: verdict != Verdict::Rejected,
                verdict,
                tetrad_statistic: thesis.as_ref().map(|test| test.statistic),
                tetrad_p_value: thesis.map(|test| test.p_value),
            }
        };
        self.judged.iter().map(describe).collect()
    }
}
