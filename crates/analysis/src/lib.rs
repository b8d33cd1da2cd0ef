//! The analyses of gltm: one function a command, from data and settings to a serialisable answer.
//!
//! Each answer serialises to the JSON that the command line prints. This crate knows no file
//! formats and no terminals.
//!
//! ```
//! use gltm_analysis::{Dataset, Settings, Verdict};
//! use gltm_stats::{SILENT, Seed};
//! use gltm_tree::{Model, Tree};
//!
//! let tree: Tree = "((a,b,c),(d,e,f));".parse()?;
//! let rows = Model::random(tree, 0.6, 0.8, Seed(1))?.simulate(400, Seed(2));
//! let star = Tree::star(rows.names())?;
//! let answer = gltm_analysis::test(Dataset::rows(rows), &[star], &Settings::new(1), SILENT)?;
//! assert_eq!(answer.body.verdict, Verdict::Rejected);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod answer;
pub mod blocks;
mod commands;
mod dataset;
mod explore;
mod judge;
mod naming;

pub use answer::{Answer, Note, Recorded, SCHEMA_VERSION, SampleInfo, Scale, Setting, Settings};
pub use commands::constraints::{
    ConstraintRow, Constraints, ConstraintsBody, ConstraintsOptions, constraints,
};
pub use commands::cva::{
    BoxRow, ComponentRow, Curves, CvaBody, CvaOptions, DirectionRow, Normality, cva,
};
pub use commands::fit::{FitBody, fit};
pub use commands::posterior::{PosteriorBody, PosteriorOptions, posterior};
pub use commands::search::{SearchBody, SearchOptions, SupportInfo, search};
pub use commands::test::{GroupRow, Nearby, TestBody, test};
pub use commands::tetrads::{TetradsBody, tetrads};
pub use dataset::{Dataset, Observed};
pub use explore::{Candidate, Exploration, Method, explore};
pub use gltm_fit::MAX_VARIABLES;
pub use judge::{Judgement, Verdict, judge};
pub use naming::Difference;

/// Why there is no answer. The messages are written for the user.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub enum AnalysisError {
    /// The numbers are no sample.
    #[error(transparent)]
    Sample(#[from] gltm_stats::SampleError),
    /// The names make no tree.
    #[error(transparent)]
    Tree(#[from] gltm_tree::TreeError),
    /// The posterior cannot be drawn.
    #[error(transparent)]
    Posterior(#[from] gltm_posterior::PosteriorError),
    /// A tetrad test cannot be made.
    #[error(transparent)]
    Tetrad(#[from] gltm_tetrad::TetradError),
    /// There is no fit.
    #[error(transparent)]
    Fit(#[from] gltm_fit::FitError),
    /// There is no canonical variate analysis.
    #[error(transparent)]
    Cva(#[from] gltm_cva::CvaError),
    /// The settings do not suit the data or each other.
    #[error("{0}")]
    Unsupported(String),
}

fn unsupported<T>(cause: impl Into<String>) -> Result<T, AnalysisError> {
    Err(AnalysisError::Unsupported(cause.into()))
}
