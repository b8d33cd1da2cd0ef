//! `gltm posterior`.

use crate::blocks::{PosteriorBlock, TrueTrees};
use crate::dataset::Study;
use crate::{AnalysisError, Answer, Dataset, Settings, unsupported};
use gltm_fit::{Data, MIN_UNITS};
use gltm_posterior::{Prior, Space, probabilities};
use gltm_stats::{Counter, Progress, SILENT, Sample, Wishart};
use gltm_tree::Tree;
use rayon::prelude::*;
use serde::Serialize;

/// The most draws.
const MOST_DRAWS: usize = 10_000_000_000;
/// Past this many variables the joint probability is not set beside anything.
const MOST_COMPARED: usize = 100;

/// Options of [`posterior()`].
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct PosteriorOptions {
    /// The draws. `None` is 100,000, or 10,000 past 30 variables.
    pub draws: Option<usize>,
    /// Whether all correlations must also be positive: PO+(T).
    pub positive: bool,
    /// The prior's degrees of freedom; `None` is m.
    pub prior_df: Option<f64>,
    /// The prior's scale; `None` is 1.
    pub prior_scale: Option<f64>,
}

/// The findings of [`posterior()`].
#[derive(Clone, Debug, Serialize)]
pub struct PosteriorBody {
    /// The given tree's Newick.
    pub tree: Option<String>,
    /// The probabilities.
    pub posterior: PosteriorBlock,
}

/// The posterior probabilities of a tree's inequalities, or of those that all trees share.
pub fn posterior(
    dataset: Dataset,
    tree: Option<&Tree>,
    options: PosteriorOptions,
    settings: &Settings,
    progress: Progress,
) -> Result<Answer<PosteriorBody>, AnalysisError> {
    let mut study = Study::new(dataset, tree, settings, progress)?;
    study.refuse_dependence()?;
    let m = study.names().len();
    let own = gltm_posterior::Settings {
        draws: options.draws.unwrap_or(if m <= 30 { 100_000 } else { 10_000 }),
        space: if options.positive { Space::Positive } else { Space::Signed },
        prior: Prior { dof: options.prior_df, scale: options.prior_scale.unwrap_or(1.0) },
        ..study.posterior_settings()
    };
    if own.draws > MOST_DRAWS {
        return unsupported(format!("--draws is limited to {MOST_DRAWS}"));
    }
    let mut block = PosteriorBlock::new(&mut study, tree, &own)?;
    match study.complete.as_ref().filter(|sample| m <= MOST_COMPARED && sample.n() >= MIN_UNITS) {
        Some(sample) => {
            let light = gltm_posterior::Settings { draws: 20_000, keep: 0, budget: 2e6, progress: SILENT, ..own };
            block.prior_probability = Some(gltm_posterior::prior_probability(m, tree, &light)?.probability());
            block.true_trees = true_trees(&study, sample, tree, &gltm_posterior::Settings { draws: 1000, ..light });
        }
        None => study.note("no_comparison", format!(
            "The joint probability is set beside its prior and beside true trees only with at least {MIN_UNITS} complete \
             rows and at most {MOST_COMPARED} variables."
        )),
    }
    Ok(study.finish(
        "posterior",
        PosteriorBody { tree: tree.map(|tree| tree.topology().to_string()), posterior: block },
    ))
}

/// The correlations of the given tree, or of the best one, fitted to a Gaussian sample.
pub(super) fn fitted_null(
    sample: &Sample,
    tree: Option<&Tree>,
) -> Result<gltm_linalg::Matrix, AnalysisError> {
    let data = Data::from_matrix(sample)?;
    let fit =
        tree.map_or_else(|| gltm_fit::search(&data, SILENT), |tree| gltm_fit::fit(&data, tree))?;
    Ok(fit.implied().clone())
}

fn true_trees(
    study: &Study,
    sample: &Sample,
    tree: Option<&Tree>,
    settings: &gltm_posterior::Settings,
) -> Option<TrueTrees> {
    let wishart = Wishart::new(&fitted_null(sample, tree).ok()?, sample.dof()).ok()?;
    let (seed, count) = (study.seed("true trees"), if sample.m() <= 30 { 200 } else { 40 });
    let counter = Counter::new(study.progress, "samples from a true tree", count);
    let replicate = |index: usize| {
        let matrix = wishart.draw_covariance(&mut seed.stream(index));
        let drawn =
            Sample::from_matrix(sample.names(), &matrix, sample.n(), sample.centring()).ok()?;
        counter.advance(1);
        let settings = gltm_posterior::Settings { seed: seed.child("draws", index), ..*settings };
        Some(probabilities(&drawn, tree, &settings).ok()?.joint.probability())
    };
    let mut joints: Vec<f64> = (0..count).into_par_iter().filter_map(replicate).collect();
    joints.sort_unstable_by(f64::total_cmp);
    let at = |percent: usize| joints.get(joints.len() * percent / 100).copied();
    Some(TrueTrees { replicates: joints.len(), median: at(50)?, low: at(5)?, high: at(95)? })
}
