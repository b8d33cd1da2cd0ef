//! Separable canonical variate analysis of curves and spectrograms (Shiers 2016, section 7.1).
//!
//! Observations are F × T matrices in groups; a curve is the case F = 1. Each direction gets its
//! own canonical variates, and a component is a pair of them, so nothing of size FT × FT is ever
//! formed. This crate knows no trees.
//!
//! ```
//! use gltm_cva::{Cva, Observations};
//!
//! // Six curves of three points. The groups differ at the middle one.
//! let values = vec![
//!     0.1, 0.0, 0.3, -0.2, 0.1, 0.0, 0.0, -0.1, -0.1, //
//!     0.2, 2.1, -0.2, -0.1, 1.8, 0.1, 0.0, 2.0, 0.3,
//! ];
//! let curves = Observations::new(values, (1, 3), vec![0, 0, 0, 1, 1, 1])?;
//! let cva = Cva::new(&curves)?;
//! assert!(cva.components[0].share > 0.999);
//! let scores = cva.scores(&curves, 1)?;
//! assert!(scores[(0, 0)] < 0.0 && scores[(0, 5)] > 0.0);
//! # Ok::<(), gltm_cva::CvaError>(())
//! ```

mod box_m;
mod decomposition;
mod mardia;
mod observations;

pub use box_m::{BoxM, Homogeneity, homogeneity};
pub use decomposition::{Component, Cva, Direction};
pub use gltm_linalg::Matrix;
pub use gltm_stats::Seed;
pub use mardia::{Mardia, mardia};
pub use observations::{Axis, Observations};

/// The most points along one direction. Time grows as their cube.
pub const MAX_POINTS: usize = 4000;

/// Why there is no analysis.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum CvaError {
    /// The values do not fill the observations.
    #[error("{values} values do not make {observations} observations of {rows} × {columns}")]
    Shape {
        /// How many values there are.
        values: usize,
        /// How many group labels there are.
        observations: usize,
        /// F.
        rows: usize,
        /// T.
        columns: usize,
    },
    /// A direction has more than [`MAX_POINTS`].
    #[error("a direction may have at most {MAX_POINTS} points, not {0}")]
    TooManyPoints(usize),
    /// An observation has a value that is not finite.
    #[error("observation {0} has a value that is missing, infinite or too large to square")]
    NotFinite(usize),
    /// There are fewer than two groups, or a group number is unused.
    #[error("at least two groups are needed, each with an observation")]
    Groups,
    /// The observations within each group are all alike.
    #[error("nothing varies within the groups; each needs repeated observations")]
    NoVariationWithin,
    /// The groups' means are all alike.
    #[error("the groups have the same means, so nothing separates them")]
    NoVariationBetween,
    /// Observations are projected on variates of another shape.
    #[error("the observations differ in shape from those that were decomposed")]
    OtherShape,
    /// More components are asked for than there are.
    #[error("there are only {0} components")]
    TooManyComponents(usize),
    /// The caller stopped the run.
    #[error(transparent)]
    Cancelled(#[from] gltm_stats::Cancelled),
}
