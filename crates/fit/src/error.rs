//! Why there is no fit or no test.

use gltm_linalg::NotPositiveDefinite;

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
    /// Clusters or blocks do not suit the data.
    #[error("clusters and blocks need rows, each with one cluster, and at least one row a block")]
    Dependence,
    /// Scores were asked of a matrix.
    #[error("scores need rows, which a matrix does not have")]
    NoRows,
    /// Ordinal items were said to have mean zero.
    #[error("ordinal items have no known mean")]
    ItemsWithZeroMean,
    /// The level of a test is not among [`ALPHAS`](crate::ALPHAS).
    #[error("a test cannot be made at the level {0}")]
    Alpha(f64),
    /// These terms of a model with links can change without changing any correlation.
    #[error(
        "the model is not identified: {} can change without changing any correlation; remove a link \
         among them, or give their factor more indicators",
        gltm_stats::Listing::of(&.0.iter().map(|term| format!("`{term}`")).collect::<Vec<String>>(), 12)
    )]
    NotIdentified(Vec<String>),
    /// More groups were asked for than this, which is half the variables; or none.
    #[error("the number of factors must lie between 1 and {0}, which is half the variables")]
    GroupCount(usize),
    /// The optimiser did not reach a maximum.
    #[error("the fit did not converge: the rows are too few, or some variables are almost copies")]
    NotConverged,
    /// There are fewer than [`MIN_UNITS`](crate::MIN_UNITS) independent rows, clusters or blocks.
    #[error("{0} independent rows or groups of rows are too few to test anything")]
    TooFewUnits(usize),
    /// The caller stopped the run.
    #[error(transparent)]
    Cancelled(#[from] gltm_stats::Cancelled),
}

/// A fitted covariance or an information matrix without a factor means that the fit broke down.
impl From<NotPositiveDefinite> for FitError {
    fn from(_: NotPositiveDefinite) -> Self {
        Self::NotConverged
    }
}
