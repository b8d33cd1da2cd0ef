//! `tetrads`.

use super::posterior::fitted_null;
use crate::blocks::{TetradOptions, TetradSet, TetradsBlock};
use crate::evidence::Evidence;
use crate::note::keep;
use crate::prepare::{self, Prepared};
use crate::{AnalysisError, Answer, Conflict, Control, Dataset, Opt, PValue, Setting, Settings};
use gltm_frame::names::{self, Mismatch};
use gltm_tree::constraints::Implied;
use gltm_tree::{AsNetwork, Network};
use serde::Serialize;

/// The most bootstrap draws.
const MOST_DRAWS: usize = 1_000_000;

/// The findings of [`tetrads()`].
#[derive(Clone, Debug, Serialize)]
pub struct TetradsBody {
    /// The given model's text.
    pub tree: Option<String>,
    /// The estimates and tests.
    pub tetrads: TetradsBlock,
}

/// Estimates and tests a tree's tetrads, listed ones, or without either all of them.
pub fn tetrads(
    dataset: Dataset,
    tree: Option<&dyn AsNetwork>,
    options: &TetradOptions,
    settings: &Settings,
    control: Control,
) -> Result<Answer<TetradsBody>, AnalysisError> {
    match options.bootstrap {
        Some(draws) if !(1..=MOST_DRAWS).contains(&draws) => {
            return Err(Conflict::OutOfRange(Opt::Bootstrap, 1.0, MOST_DRAWS as f64).into());
        }
        Some(_) if tree.is_none() => return Err(Conflict::Needs(Opt::Bootstrap, Opt::Tree).into()),
        _ => (),
    }
    let tree = tree.map(AsNetwork::as_network);
    let tree = tree.as_deref();
    let options = &spelt_as(dataset.names(), options.clone())?;
    let (estimate, Prepared { sample, evidence, mut notes, .. }) =
        prepare::for_evidence(dataset, tree, settings, true, control)?;
    if sample.variables.len() < 4 {
        return Err(AnalysisError::NoTetrads);
    }
    let implied = tree.map(Implied::of);
    if implied.as_ref().is_some_and(|implied| implied.equalities == 0) {
        return Err(AnalysisError::NothingImplied(sample.variables.len()));
    }
    let (data, model) = ((&evidence, estimate.as_ref()), tree.zip(implied.as_ref()));
    let mut block =
        keep(&mut notes, TetradsBlock::in_full(data, model, options, settings, control)?);
    if let Some(model) = model {
        block.bootstrap_p_value = bootstrap(&evidence, &block, model, options, settings, control)?;
    }
    let draws = options.bootstrap.map(|draws| ("bootstrap", Setting::Count(draws)));
    let applied = block.options().into_iter().chain(draws);
    let body = TetradsBody { tree: tree.map(|tree| tree.topology().to_string()), tetrads: block };
    Ok(Answer::new("tetrads", settings, applied, notes, sample, body))
}

/// The options with their names as the data spell them.
fn spelt_as(
    variables: &[String],
    mut options: TetradOptions,
) -> Result<TetradOptions, AnalysisError> {
    let listed = match &mut options.set {
        TetradSet::Listed(quartets) => quartets.as_flattened_mut(),
        _ => &mut [],
    };
    for name in listed.iter_mut().chain(options.split.iter_mut().flatten()) {
        let unmatched = || AnalysisError::Unmatched(Mismatch::new(&[&name], variables, "variable"));
        *name = variables[names::find(&[&name], variables)[0].ok_or_else(unmatched)?].clone();
    }
    Ok(options)
}

/// The p-value of T among samples from the fitted tree, if it was asked for.
fn bootstrap(
    evidence: &Evidence,
    block: &TetradsBlock,
    (network, implied): (&Network, &Implied),
    options: &TetradOptions,
    settings: &Settings,
    control: Control,
) -> Result<Option<PValue>, AnalysisError> {
    let Some(draws) = options.bootstrap else { return Ok(None) };
    let sample = block.rows(evidence).ok_or(AnalysisError::TooFewCompleteRows(Opt::Bootstrap))?;
    let leaf = |name: &String| network.names().partition_point(|other| other < name);
    if let Some(quartet) =
        block.tested.iter().find(|quartet| !implied.paths().implies(quartet.each_ref().map(leaf)))
    {
        return Err(Conflict::TetradNotImplied(quartet.clone()).into());
    }
    // A part of a model with links need not be identified.
    let null = match (network.as_tree(), &evidence.complete) {
        (None, Some(whole)) => {
            fitted_null(whole, Some(network), control)?.select(sample.names())?
        }
        _ => {
            let part =
                network.prune_to(&gltm_stats::positions(network.names(), sample.names())?)?;
            fitted_null(&sample, Some(&part), control)?
        }
    };
    let (form, seed) = (options.form(), settings.seed_for("bootstrap"));
    Ok(Some(gltm_tetrad::bootstrap(&sample, &block.tested, form, &null, draws, seed, control)?))
}
