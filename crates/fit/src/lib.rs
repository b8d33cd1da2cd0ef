//! Maximum likelihood, a calibrated test, and search for Gaussian latent trees.
//!
//! [`Data`] holds complete rows, rows with gaps, ordinal items or a matrix. [`fit()`] estimates a
//! tree's edges, [`test()`] says whether and where the tree fails, and [`search()`] looks for the
//! best tree. This crate knows no files.
//!
//! ```
//! use gltm_fit::{Data, TestSettings};
//! use gltm_stats::{Centring, Seed};
//! use gltm_tree::{Model, Tree};
//!
//! let truth: Tree = "((a,b),c,(d,e));".parse()?;
//! let rows = Model::new(truth.clone(), vec![0.8; 7])?.simulate(500, Seed(1));
//! let data = Data::from_rows(&rows, Centring::Estimated)?;
//! let p_value = |tree: &Tree| {
//!     let fit = gltm_fit::fit(&data, tree)?;
//!     gltm_fit::test(&data, &fit, &TestSettings::new(2)).map(|test| test.p_value)
//! };
//! assert!(p_value(&truth)? > 0.05);
//! assert!(p_value(&"((a,d),c,(b,e));".parse()?)? < 0.001);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod data;
mod dependence;
mod indices;
mod ml;
mod search;
mod verdict;

pub use data::{Data, Source};
pub use dependence::Dependence;
pub use indices::Indices;
pub use ml::{Fit, fit};
pub use search::{Support, improve, neighbours, search, support};
pub use verdict::{
    EdgeFinding, Finding, MIN_UNITS, StandardErrors, Test, TestSettings, standard_errors, test,
};

/// The most variables that can be fitted. Time grows as m³ and memory as m².
pub const MAX_VARIABLES: usize = 2000;

/// Why there is no fit or no test.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub enum FitError {
    /// The numbers are no sample.
    #[error(transparent)]
    Sample(#[from] gltm_stats::SampleError),
    /// The names make no tree.
    #[error(transparent)]
    Tree(#[from] gltm_tree::TreeError),
    /// The tree's leaves are not the data's variables.
    #[error("the tree's leaves must be exactly the variables of the data")]
    OtherVariables,
    /// A variable has no correlation that can be estimated.
    #[error("`{0}` is observed together with the other variables too rarely for any correlation")]
    Isolated(String),
    /// There are more than [`MAX_VARIABLES`].
    #[error("fitting is limited to {MAX_VARIABLES} variables, and there are {0}")]
    TooManyVariables(usize),
    /// Clusters or blocks do not suit the data.
    #[error("clusters and blocks need rows, each with one cluster, and at least one row a block")]
    Dependence,
    /// The optimiser did not reach a maximum.
    #[error("the fit did not converge: the rows are too few, or some variables are almost copies")]
    NotConverged,
    /// There are fewer than [`MIN_UNITS`] independent rows, clusters or blocks.
    #[error("{0} independent rows or groups of rows are too few to test anything")]
    TooFewUnits(usize),
}
