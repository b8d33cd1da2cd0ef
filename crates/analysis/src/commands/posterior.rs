//! `posterior`.

use crate::blocks::{PosteriorBlock, TrueTrees};
use crate::note::keep;
use crate::prepare::{self, Prepared};
use crate::{
    AnalysisError, Answer, Conflict, Control, Dataset, EvidenceNote, Opt, Scale, Settings,
};
use gltm_fit::{Estimate, MIN_UNITS};
use gltm_posterior::{Prior, Space, probabilities_under};
use gltm_stats::effort::posterior as effort;
use gltm_stats::{Sample, Seed, Wishart};
use gltm_tree::constraints::Implied;
use gltm_tree::{AsNetwork, Network};
use rayon::prelude::*;
use serde::Serialize;

/// The most draws.
const MOST_DRAWS: usize = 10_000_000_000;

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
    /// The given model's text.
    pub tree: Option<String>,
    /// The probabilities.
    pub posterior: PosteriorBlock,
}

/// The posterior probabilities of a tree's inequalities, or of those that all trees share.
pub fn posterior(
    dataset: Dataset,
    tree: Option<&dyn AsNetwork>,
    options: PosteriorOptions,
    settings: &Settings,
    control: Control,
) -> Result<Answer<PosteriorBody>, AnalysisError> {
    if settings.scale == Scale::Ordinal {
        return Err(Conflict::NoOrdinalPosterior.into());
    }
    if options.draws.is_some_and(|draws| !(1..=MOST_DRAWS).contains(&draws)) {
        return Err(Conflict::OutOfRange(Opt::Draws, 1.0, MOST_DRAWS as f64).into());
    }
    let tree = tree.map(AsNetwork::as_network);
    let tree = tree.as_deref();
    let Prepared { sample, evidence, mut notes, .. } =
        prepare::for_evidence(dataset, tree, settings, false, control)?.1;
    let (m, implied) = (sample.variables.len(), tree.map(Implied::of));
    let implied = implied.as_ref();
    if implied.is_some_and(|implied| implied.triples == 0) {
        return Err(AnalysisError::NothingImplied(m));
    }
    let own = gltm_posterior::Settings {
        draws: options.draws.unwrap_or(effort::draws(m)),
        space: if options.positive { Space::Positive } else { Space::Signed },
        prior: Prior { dof: options.prior_df, scale: options.prior_scale.unwrap_or(1.0) },
        ..PosteriorBlock::settings(settings, control)
    };
    let mut block = keep(&mut notes, PosteriorBlock::new(&evidence, implied, &own)?);
    match evidence
        .complete
        .as_ref()
        .filter(|complete| m <= effort::COMPARED && complete.n() >= MIN_UNITS)
    {
        Some(complete) => {
            let (budget, control_of_each) = (effort::COMPARISON_CHECKS, control.quiet());
            let light = |draws| gltm_posterior::Settings {
                draws,
                keep: 0,
                budget,
                control: control_of_each,
                ..own
            };
            let prior =
                gltm_posterior::prior_probability_under(m, implied, &light(effort::PRIOR_DRAWS))?;
            block.prior_probability = Some(prior.probability());
            let seed = settings.seed_for("true trees");
            block.true_trees = true_trees(
                complete,
                (tree, implied),
                &light(effort::TRUE_TREE_DRAWS),
                seed,
                control,
            );
            control.check()?;
        }
        None => notes.push(EvidenceNote::NoComparison.into()),
    }
    let applied = block.options();
    let body =
        PosteriorBody { tree: tree.map(|tree| tree.topology().to_string()), posterior: block };
    Ok(Answer::new("posterior", settings, applied, notes, sample, body))
}

/// The correlations of the given tree, or of the best one, fitted to a Gaussian sample.
pub(super) fn fitted_null(
    sample: &Sample,
    tree: Option<&Network>,
    control: Control,
) -> Result<Sample, AnalysisError> {
    let estimate = Estimate::from_matrix(sample)?;
    let fit = match tree {
        Some(tree) => gltm_fit::fit(&estimate, tree, control.quiet())?,
        None => gltm_fit::search(&estimate, control.quiet())?,
    };
    Ok(Sample::from_matrix(estimate.names(), fit.implied(), sample.n(), sample.centring())?)
}

fn true_trees(
    sample: &Sample,
    (tree, implied): (Option<&Network>, Option<&Implied>),
    settings: &gltm_posterior::Settings,
    seed: Seed,
    control: Control,
) -> Option<TrueTrees> {
    let wishart =
        Wishart::new(fitted_null(sample, tree, control).ok()?.correlation(), sample.dof()).ok()?;
    let count = effort::true_trees(sample.m());
    let task = control.task("samples from a true tree", count);
    let replicate = |index: usize| {
        control.check().ok()?;
        let matrix = wishart.draw_covariance(&mut seed.stream(index));
        let drawn =
            Sample::from_matrix(sample.names(), &matrix, sample.n(), sample.centring()).ok()?;
        task.advance(1).ok()?;
        let settings = gltm_posterior::Settings { seed: seed.child("draws", index), ..*settings };
        Some(probabilities_under(&drawn, implied, &settings).ok()?.joint.probability())
    };
    let mut joints: Vec<f64> = (0..count).into_par_iter().filter_map(replicate).collect();
    joints.sort_unstable_by(f64::total_cmp);
    let at = |percent: usize| joints.get(joints.len() * percent / 100).copied();
    Some(TrueTrees { replicates: joints.len(), median: at(50)?, low: at(5)?, high: at(95)? })
}
