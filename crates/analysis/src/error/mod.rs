//! Why there is no answer.

mod conflict;
mod curves;
mod trees;

pub use conflict::Conflict;
pub use curves::CurveFault;
pub use trees::TreeFault;

use crate::{Idiom, Opt, Worded};
use gltm_cva::CvaError;
use gltm_fit::{FitError, MIN_UNITS};
use gltm_frame::names::Mismatch;
use gltm_frame::{FrameError, worded_error};
use gltm_posterior::PosteriorError;
use gltm_stats::{Cancelled, SampleError};
use gltm_tetrad::TetradError;
use gltm_tree::TreeError;

/// Why there is no answer. [`Worded::words`] puts it into a front end's own idiom.
#[derive(Clone, Debug)]
pub enum AnalysisError {
    /// The frame cannot be read. This is the only kind whose message names the frame.
    Frame(FrameError),
    /// The options do not suit the data or each other.
    Conflict(Conflict),
    /// The trees do not suit the data or each other.
    Trees(TreeFault),
    /// The data are no curves.
    Curves(CurveFault),
    /// The numbers are no sample.
    Sample(SampleError),
    /// The names make no tree.
    Tree(TreeError),
    /// The posterior cannot be drawn.
    Posterior(PosteriorError),
    /// A tetrad test cannot be made.
    Tetrad(TetradError),
    /// There is no fit.
    Fit(FitError),
    /// There is no canonical variate analysis.
    Cva(CvaError),
    /// The frame is a matrix, and its sample size was not given.
    MatrixNeedsSize,
    /// A matrix begins with another sample size than was given.
    OtherSize {
        /// The one that was given.
        asked: usize,
        /// The file's.
        own: usize,
    },
    /// No column holds measurements.
    NoMeasurements,
    /// There are only this many variables.
    TooFewVariables(usize),
    /// Tetrads were asked of three variables.
    NoTetrads,
    /// A model with links, of this many variables, has no constraint of the kind that was asked for.
    NothingImplied(usize),
    /// There are only this many rows to fit.
    TooFewRows(usize),
    /// Too few rows are complete for what this option asks.
    TooFewCompleteRows(Opt),
    /// A name in an option is not among the variables.
    Unmatched(Mismatch),
    /// The caller stopped the run.
    Cancelled,
}

macro_rules! wrap {
    ($($variant:ident($cause:ty)),*) => {
        $(impl From<$cause> for AnalysisError {
            fn from(cause: $cause) -> Self {
                Self::$variant(cause)
            }
        })*
    };
}
wrap!(
    Frame(FrameError),
    Conflict(Conflict),
    Trees(TreeFault),
    Curves(CurveFault),
    Sample(SampleError)
);
wrap!(Tree(TreeError), Posterior(PosteriorError), Tetrad(TetradError), Cva(CvaError));

impl From<FitError> for AnalysisError {
    fn from(cause: FitError) -> Self {
        match cause {
            FitError::Sample(cause) => Self::Sample(cause),
            FitError::Cancelled(_) => Self::Cancelled,
            other => Self::Fit(other),
        }
    }
}

impl From<Cancelled> for AnalysisError {
    fn from(_: Cancelled) -> Self {
        Self::Cancelled
    }
}

impl Worded for AnalysisError {
    fn words(&self, say: Idiom) -> String {
        match self {
            Self::Frame(cause) => cause.words(say),
            Self::Conflict(cause) => cause.words(say),
            Self::Trees(cause) => cause.words(say),
            Self::Curves(cause) => cause.words(say),
            Self::Sample(cause @ SampleError::TooManyVariables(_)) => {
                format!("{cause}; if they are observations, add {}", say.name(Opt::Transpose))
            }
            Self::Fit(FitError::ItemsWithZeroMean) => format!(
                "{} does not apply to ordinal items; add {} to take them as numbers",
                say.name(Opt::ZeroMean),
                say.name(Opt::Continuous)
            ),
            Self::Sample(cause) => cause.to_string(),
            Self::Tree(cause) => cause.to_string(),
            Self::Posterior(cause) => cause.to_string(),
            Self::Tetrad(cause) => cause.to_string(),
            Self::Fit(cause) => cause.to_string(),
            Self::Cva(cause) => cause.to_string(),
            Self::MatrixNeedsSize => format!(
                "this is a correlation or covariance matrix, and needs its sample size: add {}",
                say.name(Opt::N)
            ),
            Self::OtherSize { asked, own } => format!(
                "its first line gives the sample size {own}, but {} says {asked}",
                say.name(Opt::N)
            ),
            Self::NoMeasurements => "no column holds measurements".into(),
            Self::TooFewVariables(m) => {
                format!("at least 3 variables are needed, and there are {m}")
            }
            Self::NoTetrads => format!(
                "a tetrad needs 4 variables, and there are 3; {} and {} work with 3",
                say.command("test"),
                say.command("posterior")
            ),
            Self::NothingImplied(m) => format!(
                "the posterior and the tetrads cannot be given, since {}; {} judges the model all the same",
                crate::EvidenceNote::nothing_implied(*m),
                say.command("test")
            ),
            Self::TooFewRows(n) => {
                format!("{n} rows are too few to fit a tree; at least {MIN_UNITS} are needed")
            }
            Self::TooFewCompleteRows(option) => {
                format!("too few rows are complete for {}", say.name(*option))
            }
            Self::Unmatched(mismatch) => mismatch.to_string(),
            Self::Cancelled => Cancelled.to_string(),
        }
    }
}
worded_error!(AnalysisError);
