//! Tetrad tests (Shiers 2016, sections 6.2 and 6.3; Bollen and Ting 1993).
//!
//! The tetrad of the quartet ab|cd is σ_ac σ_bd − σ_ad σ_bc. It vanishes when a tree separates a
//! and b from c and d. This crate estimates tetrads without bias, tests sets of them, tests a
//! whole split, and scans all tetrads for the worst. It fits nothing: the bootstrap is handed its
//! null matrix. Quartets of a sample are given by name, so the order of its variables never matters.
//!
//! ```
//! use gltm_tetrad::{Centring, Form, Sample, Seed, Tree, complete_basis};
//! use gltm_tree::Model;
//!
//! let tree: Tree = "((a,b),c,(d,e));".parse()?;
//! let rows = Model::random(tree.clone(), 0.5, 0.9, Seed(1))?.simulate(500, Seed(2));
//! let sample = Sample::from_rows(&rows, Centring::Estimated)?;
//! let quartets: Vec<_> = complete_basis(&tree).collect();
//! let test = gltm_tetrad::joint_test(&sample, &quartets, Form::Unbiased);
//! assert_eq!(test.df, 3);
//! assert!(test.p_value > 0.05);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod joint;
mod moments;
mod quartets;
mod scan;
mod single;
mod split;

pub use gltm_stats::{Centring, Matrix, Rows, Sample, Seed};
pub use gltm_tree::{Quartet, Tree};
pub use joint::{JointTest, MAX_TETRADS, bootstrap, joint_test, statistic};
pub use moments::{Form, covariance, unbiased_minor, variance};
pub use quartets::{complete_basis, defining_quartets};
pub use scan::{MAX_SCAN_VARIABLES, Scan, scan, scan_under};
pub use single::Tetrad;
pub use split::{SplitTest, split_test};

/// Why a tetrad test cannot be made.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub enum TetradError {
    /// A leaf is not in the sample.
    #[error(transparent)]
    Sample(#[from] gltm_stats::SampleError),
    /// A side of a split is too small.
    #[error("each side of a split needs at least 2 variables")]
    SmallSide,
    /// The canonical correlations of a split are not defined.
    #[error("the test of a split needs more rows than variables, not {n} rows for {m} variables")]
    TooFewRows {
        /// The rows.
        n: usize,
        /// The variables.
        m: usize,
    },
    /// A scan would take too long.
    #[error(
        "a scan of all tetrads is limited to {MAX_SCAN_VARIABLES} variables, and there are {0}"
    )]
    TooManyVariables(usize),
    /// The bootstrap cannot draw from its null matrix.
    #[error("the null matrix of the bootstrap is not positive definite")]
    NullMatrix,
    /// A quartet names a variable twice.
    #[error("a quartet needs four different variables, not {}", gltm_stats::Listing::names(.0))]
    Repeated([String; 4]),
    /// There are more than [`MAX_TETRADS`].
    #[error("T is limited to {MAX_TETRADS} tetrads, and this set has {0}")]
    TooManyTetrads(usize),
    /// A variance needs two degrees of freedom, or two groups of rows.
    #[error("the variance of a tetrad needs at least 2 degrees of freedom")]
    NoVariance,
    /// A bootstrap of no draws.
    #[error("at least one draw is needed")]
    NoDraws,
    /// The caller stopped the run.
    #[error(transparent)]
    Cancelled(#[from] gltm_stats::Cancelled),
}
