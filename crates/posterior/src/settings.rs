//! What to compute, and why it may not be possible.

use gltm_stats::{Cancelled, Control, SILENT, SampleError, Seed, effort};
use gltm_tree::constraints::Space;

/// The prior IW(dof, scale × I) on the standardised scale.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Prior {
    /// Its degrees of freedom, above m − 1; `None` means m.
    pub dof: Option<f64>,
    /// The multiple of the identity.
    pub scale: f64,
}

impl Default for Prior {
    fn default() -> Self {
        Self { dof: None, scale: 1.0 }
    }
}

/// Settings for [`probabilities`](crate::probabilities()).
#[derive(Clone, Copy)]
pub struct Settings<'a> {
    /// The number of draws.
    pub draws: usize,
    /// M(T) or PO+(T).
    pub space: Space,
    /// The prior.
    pub prior: Prior,
    /// How many of the lowest triples, and of the lowest quartets, to list.
    pub keep: usize,
    /// Every triple and quartet is counted while their number times the draws is below this.
    /// Past it, only those that the sample leaves in doubt are.
    pub budget: f64,
    /// The seed.
    pub seed: Seed,
    /// Hears of progress, and can stop the run.
    pub control: Control<'a>,
}

impl Settings<'_> {
    /// 100,000 draws for M(T) under the default prior, listing the ten lowest of each kind.
    pub fn new(seed: u64) -> Self {
        Self {
            draws: 100_000,
            space: Space::Signed,
            prior: Prior::default(),
            keep: 10,
            budget: effort::posterior::CHECKS,
            seed: Seed(seed),
            control: SILENT,
        }
    }
}

/// Why there are no probabilities.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub enum PosteriorError {
    /// A leaf is not in the sample.
    #[error(transparent)]
    Sample(#[from] SampleError),
    /// There is no triple.
    #[error("the inequalities need at least 3 variables, not {0}")]
    TooFewVariables(usize),
    /// No draws were asked for.
    #[error("at least one draw is needed")]
    NoDraws,
    /// The prior is improper.
    #[error(
        "the prior's degrees of freedom must exceed {0}, one less than the number of variables"
    )]
    PriorDof(usize),
    /// The prior's scale leaves no positive definite matrix.
    #[error("the prior's scale must be positive, and large enough to tell from rounding error")]
    PriorScale,
    /// A quartet or a block names a variable twice.
    #[error("a variable is named twice")]
    Repeated,
    /// The caller stopped the run.
    #[error(transparent)]
    Cancelled(#[from] Cancelled),
}

impl PosteriorError {
    /// Checks that the variables are different ones among m.
    pub(crate) fn check_distinct(variables: &[usize], m: usize) -> Result<(), Self> {
        SampleError::check_indices(variables, m)?;
        let repeats = (1..variables.len()).any(|k| variables[..k].contains(&variables[k]));
        if repeats { Err(Self::Repeated) } else { Ok(()) }
    }

    pub(crate) fn check_size(m: usize) -> Result<(), Self> {
        if m < 3 { Err(Self::TooFewVariables(m)) } else { Ok(()) }
    }
}
