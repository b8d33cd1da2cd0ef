//! `gltm tetrads`.

use crate::blocks::{TetradOptions, TetradsBlock};
use crate::dataset::Study;
use crate::{AnalysisError, Answer, Dataset, Settings, unsupported};
use gltm_stats::Progress;
use gltm_tree::{Paths, Tree};
use serde::Serialize;

/// The most bootstrap draws.
const MOST_DRAWS: usize = 1_000_000;

/// The findings of [`tetrads()`].
#[derive(Clone, Debug, Serialize)]
pub struct TetradsBody {
    /// The given tree's Newick.
    pub tree: Option<String>,
    /// The estimates and tests.
    pub tetrads: TetradsBlock,
}

/// Estimates and tests a tree's tetrads, listed ones, or without either all of them.
pub fn tetrads(
    dataset: Dataset,
    tree: Option<&Tree>,
    options: &TetradOptions,
    settings: &Settings,
    progress: Progress,
) -> Result<Answer<TetradsBody>, AnalysisError> {
    let mut study = Study::new(dataset, tree, settings, progress)?;
    study.refuse_dependence()?;
    if study.names().len() < 4 {
        return unsupported(
            "a tetrad needs 4 variables, and there are 3; `gltm test` and `gltm posterior` work with 3",
        );
    }
    if options.bootstrap.is_some_and(|draws| tree.is_none() || !(1..=MOST_DRAWS).contains(&draws)) {
        return unsupported(format!(
            "--bootstrap takes 1 to {MOST_DRAWS} draws from a fitted tree, so it needs --tree"
        ));
    }
    let data = study.is_ordinal().then(|| study.data()).transpose()?;
    let mut block = TetradsBlock::new(&mut study, data.as_ref(), tree, options, true)?;
    if let Some((draws, tree)) = options.bootstrap.zip(tree) {
        block.bootstrap_p_value = Some(bootstrap(&study, &block, tree, options, draws)?);
    }
    Ok(study.finish(
        "tetrads",
        TetradsBody { tree: tree.map(|tree| tree.topology().to_string()), tetrads: block },
    ))
}

fn bootstrap(
    study: &Study,
    block: &TetradsBlock,
    tree: &Tree,
    options: &TetradOptions,
    draws: usize,
) -> Result<f64, AnalysisError> {
    let Some((sample, quartets)) = block.basis(study) else {
        return unsupported("too few rows are complete for --bootstrap");
    };
    let leaves: Vec<usize> = (0..tree.leaves())
        .filter(|&leaf| sample.names().binary_search(&tree.names()[leaf]).is_ok())
        .collect();
    let subtree = tree.prune_to(&leaves)?;
    let paths = Paths::new(&subtree);
    if let Some(k) = quartets.iter().position(|&quartet| !paths.implies(quartet)) {
        return unsupported(format!(
            "--bootstrap draws from the tree, which does not make the tetrad {} vanish",
            block.tested[k].join(",")
        ));
    }
    let null = super::posterior::fitted_null(&sample, Some(&subtree))?;
    Ok(gltm_tetrad::bootstrap(
        &sample,
        &quartets,
        options.form(),
        &null,
        draws,
        study.seed("bootstrap"),
        study.progress,
    )?)
}
