//! `gltm search`.

use super::fit::enough_rows;
use crate::blocks::{FitBlock, PosteriorBlock};
use crate::dataset::Study;
use crate::{
    AnalysisError, Answer, Candidate, Dataset, Difference, Exploration, Method, Settings, Verdict,
};
use crate::{Setting, explore, unsupported};
use gltm_fit::{Data, Source};
use gltm_stats::Progress;
use gltm_tree::Tree;
use serde::Serialize;

/// Options of [`search()`].
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct SearchOptions {
    /// Resamples for the edges' support. `None` is 100, or fewer for large data.
    pub resamples: Option<usize>,
    /// Edges with less support than this are contracted, and the tree refitted.
    pub collapse: Option<f64>,
}

/// How support was measured.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct SupportInfo {
    /// The resamples that were searched.
    pub resamples: usize,
    /// The support below which edges were contracted.
    pub collapse: Option<f64>,
    /// How many were.
    pub collapsed: usize,
}

/// The findings of [`search()`].
#[derive(Clone, Debug, Serialize)]
pub struct SearchBody {
    /// The verdict on the class of all trees.
    pub verdict: Verdict,
    /// The largest p-value of the candidates.
    pub p_value: Option<f64>,
    /// Why the verdict is inconclusive.
    pub reason: Option<String>,
    /// How the trees were chosen.
    pub method: Method,
    /// How many trees were fitted.
    pub trees_fitted: usize,
    /// The best tree's Newick, with lengths and support.
    pub tree: String,
    /// Its fit.
    pub fit: FitBlock,
    /// How support was measured.
    pub support: SupportInfo,
    /// The trees tested, most likely first.
    pub candidates: Vec<Candidate>,
    /// The given tree, if there is one to compare with.
    pub given: Option<Candidate>,
    /// How the best tree differs from it.
    pub difference: Option<Difference>,
    /// The posterior of the triples, which holds for every tree.
    pub posterior: PosteriorBlock,
}

/// Finds the best trees and the support of the best one's edges. `given` is only compared with.
pub fn search(
    dataset: Dataset,
    given: Option<&Tree>,
    options: SearchOptions,
    settings: &Settings,
    progress: Progress,
) -> Result<Answer<SearchBody>, AnalysisError> {
    let mut study = Study::new(dataset, given, settings, progress)?;
    let data = enough_rows(study.data()?)?;
    let resamples = options.resamples.unwrap_or_else(|| affordable_resamples(&mut study, &data));
    if options.collapse.is_some_and(|least| resamples == 0 || !(0.0..=1.0).contains(&least)) {
        return unsupported(
            "--collapse takes a support between 0 and 1, and needs --bootstrap above 0",
        );
    }
    study.options.insert("bootstrap", Setting::Count(resamples));
    study.options.extend(options.collapse.map(|least| ("collapse", Setting::Number(least))));
    let exploration = explore(&data, settings, progress)?;
    let (verdict, reason) = Verdict::of(&data, exploration.p_value(), settings.alpha);
    if exploration.method == Method::Heuristic {
        study.note("heuristic", "The search was heuristic, so a better tree may exist.");
    }
    let best = &exploration.judged[0].fit;
    tracing::debug!(resamples, "resampling");
    let support =
        gltm_fit::support(&data, best.tree(), resamples, study.seed("support"), progress)?;
    let mut shares = if support.replicates > 0 { support.shares } else { Vec::new() };
    let mut shown = best.clone();
    if let Some(least) = options.collapse.filter(|_| !shares.is_empty()) {
        shown =
            gltm_fit::fit(&data, &best.tree().collapse(|edge| shares[edge - data.m()] < least))?;
        shares.retain(|&share| share >= least);
    }
    let fit = FitBlock::new(&mut study, &data, &shown, &shares)?;
    let given_trees = Vec::from_iter(given.cloned());
    let compared = given
        .map(|_| Exploration::of_given(&data, &given_trees, settings, progress))
        .transpose()?;
    let describe = |trees: &Exploration| {
        trees.candidates(&data, study.complete.as_ref(), &given_trees, settings.alpha)
    };
    let body = SearchBody {
        verdict,
        p_value: exploration.p_value(),
        reason,
        method: exploration.method,
        trees_fitted: exploration.fitted,
        tree: fit.tree.to_string(),
        support: SupportInfo {
            resamples: support.replicates,
            collapse: options.collapse,
            collapsed: best.tree().edges() - shown.tree().edges(),
        },
        fit,
        candidates: describe(&exploration),
        given: compared.and_then(|compared| describe(&compared).pop()),
        difference: given.map(|given| Difference::new(given, shown.tree())),
        posterior: super::test::posterior_beside(&mut study, None)?,
    };
    Ok(study.finish("search", body))
}

/// A hundred, or as many as take about twenty seconds of one core; none if that is under ten.
fn affordable_resamples(study: &mut Study, data: &Data) -> usize {
    let (m, n) = (data.m() as f64, data.n() as f64);
    let correlations = match data.source() {
        Source::Matrix(_) => 0.0,
        Source::Complete(_) => n * m * 8e-9,
        Source::Ordinal { .. } => m * m * (n * 1e-9 + 1e-5),
        Source::Gaps { .. } => n * m * (m * 2e-9 + 3e-7),
    };
    let count = (20.0 / (correlations + m * m * 5e-6)).min(100.0) as usize;
    match count {
        ..10 => study.note("support_skipped", "Support would take long at this size, and was left out; ask for it with --bootstrap 100."),
        10..100 => study.note("support_reduced", format!("To save time, support rests on {count} resamples; --bootstrap sets more.")),
        _ => (),
    }
    if count < 10 { 0 } else { count }
}
