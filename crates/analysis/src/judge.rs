//! A fit with its test.

use crate::{AnalysisError, Control, PValue, Reason, Settings, Verdict};
use gltm_fit::{Fit, FitError, Test, TestSettings};
use gltm_stats::Seed;

/// A fitted tree and its test.
#[derive(Clone, Debug)]
pub struct Judgement {
    /// The fit.
    pub fit: Fit,
    /// The test, unless the independent rows are too few for one.
    pub test: Option<Test>,
    alpha: f64,
}

/// Tests a fit as every command does.
pub fn judge(fit: Fit, settings: &Settings, control: Control) -> Result<Judgement, AnalysisError> {
    let settings = TestSettings { alpha: settings.alpha, seed: Seed(settings.seed), control };
    match gltm_fit::test(&fit, &settings) {
        Err(FitError::TooFewUnits(_)) => Ok(Judgement { fit, alpha: settings.alpha, test: None }),
        test => Ok(Judgement { fit, alpha: settings.alpha, test: Some(test?) }),
    }
}

impl Judgement {
    /// The calibrated p-value.
    pub fn p_value(&self) -> Option<PValue> {
        self.test.as_ref().map(|test| test.p_value)
    }

    /// The verdict at the level that it was tested at, with the reason if it is inconclusive.
    pub fn verdict(&self) -> (Verdict, Option<Reason>) {
        let m = self.fit.estimate().m();
        match Verdict::of(self.fit.estimate(), self.test.as_ref(), self.alpha) {
            (verdict, Some(Reason::NothingToTest))
                if self.fit.network().terms().len() >= m * (m - 1) / 2 =>
            {
                (verdict, Some(Reason::Saturated))
            }
            other => other,
        }
    }
}
