//! Validated samples, seeded streams, tail areas and budgets of work. This crate knows no trees.
//!
//! [`Rows`] are observations, which may have gaps. A [`Sample`] is what the Gaussian theory needs
//! of them, or of a published matrix: names, correlations and degrees of freedom.
//!
//! ```
//! use gltm_stats::{Centring, Rows, Sample};
//!
//! let values = vec![1.0, 2.0, 2.0, 1.0, 3.0, 5.0, 4.0, 3.0];
//! let rows = Rows::new(&["height", "weight"], values)?;
//! let sample = Sample::from_rows(&rows, Centring::Estimated)?;
//! assert_eq!((sample.n(), sample.dof()), (4, 3));
//! assert!((sample.correlation()[(0, 1)] - 0.5292).abs() < 1e-4);
//! # Ok::<(), gltm_stats::SampleError>(())
//! ```

mod control;
mod covariates;
pub mod effort;
mod error;
pub mod gaps;
mod listing;
mod moments;
pub mod ordinal;
mod p_value;
mod random;
mod ranking;
pub mod root;
mod rows;
mod sample;
mod scores;
pub mod tail;
mod validation;
mod wishart;

pub use control::{Cancelled, Control, Progress, SILENT, Task};
pub use covariates::Covariates;
pub use error::SampleError;
pub use gltm_linalg::Matrix;
pub use listing::Listing;
pub use moments::Moments;
pub use p_value::PValue;
pub use random::{Seed, Stream};
pub use ranking::Largest;
pub use rows::{Rows, positions};
pub use sample::{Centring, Sample};
pub use scores::normal_scores;
pub use validation::{MAX_VARIABLES, check_size};
pub use wishart::Wishart;
