//! Validated samples, seeded random streams and tail areas. This crate knows no trees.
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

mod error;
pub mod gaps;
mod moments;
pub mod ordinal;
mod progress;
mod random;
mod ranking;
mod rows;
mod sample;
pub mod tail;
mod wishart;

pub use error::SampleError;
pub use gltm_linalg::Matrix;
pub use moments::Moments;
pub use progress::{Counter, Progress, SILENT};
pub use random::{Seed, Stream};
pub use ranking::Largest;
pub use rows::Rows;
pub use sample::{Centring, Sample};
pub use wishart::Wishart;
