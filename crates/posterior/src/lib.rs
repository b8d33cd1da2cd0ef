//! Posterior probabilities that a tree's inequalities hold (Shiers 2016, section 6.1).
//!
//! The posterior of the covariance matrix is IW(m + ν, I + νR) by default: an inverse Wishart law
//! on the standardised scale, so that units cannot matter. Each probability is the share of draws
//! that meet a constraint. The joint probability falls to zero as m grows even when the tree is
//! true, so it is no verdict; the lowest single triples and quartets say more.
//!
//! ```
//! use gltm_posterior::{Centring, Matrix, Sample, Settings};
//!
//! let r = Matrix::from_rows(&[[1.0, 0.7, 0.7], [0.7, 1.0, 0.35], [0.7, 0.35, 1.0]]);
//! let sample = Sample::from_matrix(&["a", "b", "c"], &r, 100, Centring::Estimated)?;
//! let found = gltm_posterior::probabilities(&sample, None, &Settings::new(7))?;
//! assert!(found.positivity.probability() > 0.99);
//! assert!(found.joint.probability() < 0.02);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod counting;
pub mod indicators;
mod law;
mod probabilities;
mod screen;
mod settings;

pub use counting::{Checks, Tally};
pub use gltm_stats::{Centring, Matrix, Rows, Sample, Seed};
pub use gltm_tree::Tree;
pub use gltm_tree::constraints::Space;
pub use law::InverseWishart;
pub use probabilities::{
    Probabilities, QuartetShare, Share, TripleShare, prior_probability, prior_probability_under,
    probabilities, probabilities_under,
};
pub use screen::{TripleViolation, violated_triples, violated_triples_under};
pub use settings::{PosteriorError, Prior, Settings};
