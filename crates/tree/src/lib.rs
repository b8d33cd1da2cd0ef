//! Gaussian latent trees: their shape, their files, their constraints and simulation from them.
//!
//! The variables are the leaves of an unrooted [`Tree`] whose inner nodes are hidden. A [`Model`]
//! gives each edge a correlation, and two leaves correlate as the product along their path. The
//! matrices that arise this way are M(T), and [`constraints`] describes that set. A [`Network`]
//! is a tree, or several, with links beyond the edges. This crate knows no tests.
//!
//! ```
//! use gltm_tree::constraints::{self, Space};
//! use gltm_tree::{Model, Tree};
//!
//! let tree: Tree = "((a,b),(c,d));".parse()?;
//! let model = Model::new(tree.clone(), vec![0.9, 0.8, -0.7, 0.6, 0.5])?;
//! let (names, matrix) = (tree.names(), model.correlation());
//! assert!(constraints::check(&tree, names, &matrix, Space::Signed, 1e-9, 10)?.is_member());
//!
//! let other: Tree = "((a,c),(b,d));".parse()?;
//! assert!(!constraints::check(&other, names, &matrix, Space::Signed, 1e-9, 10)?.is_member());
//! # Ok::<(), gltm_tree::TreeError>(())
//! ```

pub mod constraints;
mod draft;
mod error;
pub mod format;
mod generate;
mod model;
mod network;
mod paths;
mod splits;
mod tree;

pub use draft::{Draft, DraftNode};
pub use error::TreeError;
pub use generate::{binary_trees, numbered_names};
pub use gltm_linalg::Matrix;
pub use gltm_stats::Seed;
pub use model::{Model, is_at_bound};
pub use network::{
    AsNetwork, Change, ChangeKind, MAX_TERMS, Network, Reported, Shape, System, Term, TermKind,
};
pub use paths::{Paths, Quartet};
pub use splits::Split;
pub use tree::{Group, Tree};
