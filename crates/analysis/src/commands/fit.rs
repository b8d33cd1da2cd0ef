//! `gltm fit`.

use crate::blocks::FitBlock;
use crate::dataset::Study;
use crate::{AnalysisError, Answer, Dataset, Settings, unsupported};
use gltm_fit::{Data, MIN_UNITS};
use gltm_stats::Progress;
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
    progress: Progress,
) -> Result<Answer<FitBody>, AnalysisError> {
    let mut study = Study::new(dataset, Some(tree), settings, progress)?;
    let data = enough_rows(study.data()?)?;
    let fit = FitBlock::new(&mut study, &data, &gltm_fit::fit(&data, tree)?, &[])?;
    Ok(study.finish("fit", FitBody { tree: fit.tree.to_string(), fit }))
}

pub(super) fn enough_rows(data: Data) -> Result<Data, AnalysisError> {
    match data.n() {
        n @ ..MIN_UNITS => unsupported(format!(
            "{n} rows are too few to fit a tree; at least {MIN_UNITS} are needed"
        )),
        _ => Ok(data),
    }
}
