//! The settings that commands share.

use crate::{AnalysisError, Conflict, Idiom, Opt, Scale, Transform};
use gltm_stats::{Centring, Seed};
use serde::Serialize;

/// The settings that commands share.
#[derive(Clone, Debug, Serialize)]
pub struct Settings {
    /// The seed of everything random.
    pub seed: u64,
    /// The level of tests.
    pub alpha: f64,
    /// How many of the worst of each kind to list.
    pub top: usize,
    /// Whether columns are ordinal items.
    pub scale: Scale,
    /// What is done to every column first.
    pub transform: Option<Transform>,
    /// Whether the means are known to be zero.
    pub zero_mean: bool,
    /// Whether rows with a gap are dropped.
    pub listwise: bool,
    /// The rows in a block of serially dependent ones; 1 declares them independent.
    pub block: Option<usize>,
    /// How the answer's messages write options and commands.
    #[serde(skip)]
    pub idiom: Idiom,
}

impl Settings {
    /// The defaults of the command line, with this seed.
    pub fn new(seed: u64) -> Self {
        Self {
            seed,
            alpha: 0.05,
            top: 5,
            scale: Scale::Auto,
            transform: None,
            zero_mean: false,
            listwise: false,
            block: None,
            idiom: Idiom::KEYWORDS,
        }
    }

    pub(crate) fn check(&self) -> Result<(), AnalysisError> {
        let (low, high) = gltm_fit::ALPHAS.into_inner();
        if !(low..=high).contains(&self.alpha) {
            return Err(Conflict::OutOfRange(Opt::Alpha, low, high).into());
        }
        if self.transform.is_some() && self.scale == Scale::Ordinal {
            return Err(Conflict::Both(Opt::Transform, Opt::Ordinal).into());
        }
        match (self.top, self.block) {
            (0, _) => Err(Conflict::Zero(Opt::Top).into()),
            (_, Some(0)) => Err(Conflict::Zero(Opt::Block).into()),
            _ => Ok(()),
        }
    }

    pub(crate) fn seed_for(&self, purpose: &str) -> Seed {
        Seed(self.seed).child(purpose, 0)
    }

    pub(crate) fn centring(&self) -> Centring {
        if self.zero_mean { Centring::KnownZero } else { Centring::Estimated }
    }
}
