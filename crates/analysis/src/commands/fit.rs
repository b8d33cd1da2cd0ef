//! `fit`.

use crate::blocks::FitBlock;
use crate::prepare::{self, Prepared};
use crate::{AnalysisError, Answer, Control, Dataset, Settings};
use gltm_fit::{Estimate, MIN_UNITS};
use gltm_tree::Tree;
use serde::Serialize;

/// The findings of [`fit()`].
#[derive(Clone, Debug, Serialize)]
pub struct FitBody {
    /// The fitted tree's Newick.
    pub tree: String,
    /// The fit.
    pub fit: FitBlock,
}

/// Estimates a tree's edges by maximum likelihood.
pub fn fit(
    dataset: Dataset,
    tree: &Tree,
    settings: &Settings,
    control: Control,
) -> Result<Answer<FitBody>, AnalysisError> {
    let (estimate, Prepared { sample, mut notes, .. }) =
        prepare::for_fitting(dataset, Some(tree), settings, control)?;
    check_rows(&estimate)?;
    let fit = FitBlock::new(&gltm_fit::fit(&estimate, tree, control)?, &[], control)?;
    notes.extend(fit.notes());
    Ok(Answer::new("fit", settings, [], notes, sample, FitBody { tree: fit.tree.to_string(), fit }))
}

pub(super) fn check_rows(estimate: &Estimate) -> Result<(), AnalysisError> {
    match estimate.n() {
        n @ ..MIN_UNITS => Err(AnalysisError::TooFewRows(n)),
        _ => Ok(()),
    }
}
