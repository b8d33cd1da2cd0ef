//! The one entry: from a frame and a request to an answer.

use crate::select::{self, Need, Trees};
use crate::{AnalysisError, Answer, Command, Conflict, Control, Frame, Opt, Request};
use crate::{ConstraintsBody, CvaBody, FitBody, PosteriorBody, SearchBody, TestBody, TetradsBody};
use crate::{FactorsBody, MendBody, ScoresBody};
use gltm_tree::{AsNetwork, Network};
use serde::Serialize;

/// The answer to a request, by its command.
#[derive(Clone, Debug, Serialize)]
#[serde(untagged)]
pub enum Outcome {
    /// Of [`Command::Test`].
    Test(Box<Answer<TestBody>>),
    /// Of [`Command::Fit`].
    Fit(Box<Answer<FitBody>>),
    /// Of [`Command::Scores`].
    Scores(Box<Answer<ScoresBody>>),
    /// Of [`Command::Search`].
    Search(Box<Answer<SearchBody>>),
    /// Of [`Command::Factors`].
    Factors(Box<Answer<FactorsBody>>),
    /// Of [`Command::Mend`].
    Mend(Box<Answer<MendBody>>),
    /// Of [`Command::Posterior`].
    Posterior(Box<Answer<PosteriorBody>>),
    /// Of [`Command::Tetrads`].
    Tetrads(Box<Answer<TetradsBody>>),
    /// Of [`Command::Constraints`].
    Constraints(Box<Answer<ConstraintsBody>>),
    /// Of [`Command::Cva`].
    Cva(Box<Answer<CvaBody>>),
}

/// Chooses the variables that a request asks for, matches its trees to them, and carries out its
/// command. A frame in memory and one in a file get the same choices, notes and refusals.
///
/// A run that `control` stops ends with [`AnalysisError::Cancelled`].
pub fn run(frame: &Frame, request: &Request, control: Control) -> Result<Outcome, AnalysisError> {
    let outcome = carry_out(frame, request, control);
    control.check()?;
    outcome
}

fn carry_out(frame: &Frame, request: &Request, control: Control) -> Result<Outcome, AnalysisError> {
    let settings = &request.settings;
    settings.check()?;
    let trees = Trees::new(&request.trees)?.with_map(&request.samples)?;
    if !matches!(request.command, Command::Test) {
        trees.at_most_one()?;
    }
    let variables = |trees, need| select::variables(frame, request, trees, need, control);
    Ok(match &request.command {
        Command::Test => {
            let (dataset, trees) = variables(trees, Need::Rows)?;
            Outcome::Test(crate::test_networks(dataset, &trees, settings, control)?.into())
        }
        Command::Fit => {
            let (dataset, trees) = variables(trees, Need::Rows)?;
            let tree = trees.first().ok_or(Conflict::Needed(Opt::Tree))?;
            Outcome::Fit(crate::fit(dataset, tree, settings, control)?.into())
        }
        Command::Scores => {
            let (dataset, trees) = variables(trees, Need::Rows)?;
            let tree = trees.first().ok_or(Conflict::Needed(Opt::Tree))?;
            Outcome::Scores(crate::scores(dataset, tree, settings, control)?.into())
        }
        Command::Search(options) => {
            let (dataset, trees) = variables(trees, Need::Rows)?;
            Outcome::Search(
                crate::search(dataset, first(&trees), *options, settings, control)?.into(),
            )
        }
        Command::Factors(count) => {
            let (dataset, trees) = variables(trees, Need::Rows)?;
            Outcome::Factors(
                crate::factors(dataset, first(&trees), *count, settings, control)?.into(),
            )
        }
        Command::Mend(options) => {
            let (dataset, trees) = variables(trees, Need::Rows)?;
            Outcome::Mend(crate::mend(dataset, first(&trees), options, settings, control)?.into())
        }
        Command::Posterior(options) => {
            let (dataset, trees) = variables(trees, Need::Moments(Vec::new()))?;
            Outcome::Posterior(
                crate::posterior(dataset, first(&trees), *options, settings, control)?.into(),
            )
        }
        Command::Tetrads(options) => {
            let (dataset, trees) = variables(trees, Need::Moments(options.chosen_variables()))?;
            Outcome::Tetrads(
                crate::tetrads(dataset, first(&trees), options, settings, control)?.into(),
            )
        }
        Command::Constraints(options) => {
            let (matrix, tree) = select::known_matrix(frame, request, trees)?;
            Outcome::Constraints(crate::constraints(matrix, &tree, *options, settings)?.into())
        }
        Command::Cva(columns, options) => {
            let (curves, trees) = select::curves(frame, request, columns, trees, control)?;
            Outcome::Cva(crate::cva(curves, first(&trees), *options, settings, control)?.into())
        }
    })
}

fn first(trees: &[Network]) -> Option<&dyn AsNetwork> {
    Some(trees.first()?)
}
