//! Changing a model until it passes.
//!
//! While the verdict rejects, the best change is made. Each earlier one is then dropped if it is no
//! longer worth its parameters, or exchanged if another does better. Stopping at the first model that
//! passes bounds the chance of changing a true one by α.

mod halves;
mod path;

pub use halves::Holdout;
pub(crate) use halves::holdouts;
pub(crate) use path::{Path, Without};

use crate::blocks::Size;
use crate::{AnalysisError, Control, Judgement, Settings, Verdict, judge};
use gltm_fit::{Estimate, Fit, Indices, Scout};
use gltm_stats::effort::mending as effort;
use gltm_tree::{Network, Shape};
use serde::Serialize;
use std::collections::HashMap;

/// Tiny misfit is negligible unless one change would remove this share of it.
const WORTH_REMOVING: f64 = 0.1;
/// A revision must gain this much χ², so that equivalent models do not take turns.
const LEAST_GAIN: f64 = 0.01;
/// A model may pass without a change whose merit is below this, which is then worth a test.
const DISPENSABLE: f64 = 25.0;

/// Why no further change was made.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Stop {
    /// The model is not rejected.
    Passes,
    /// The limit on the changes was reached.
    Most,
    /// The misfit is tiny, and no change would remove a tenth of it.
    Negligible,
    /// The data cannot tell whether the model fits.
    Inconclusive,
    /// No change that the model can take improves it.
    NoChange,
}

pub(crate) struct Mender<'a> {
    estimate: &'a Estimate,
    /// The plain χ² over the scaled one.
    noise: f64,
    settings: &'a Settings,
    control: Control<'a>,
    judged: HashMap<Shape, Judgement>,
}

impl<'a> Mender<'a> {
    pub fn new(
        estimate: &'a Estimate,
        noise: f64,
        settings: &'a Settings,
        control: Control<'a>,
    ) -> Self {
        Self { estimate, noise, settings, control, judged: HashMap::new() }
    }

    /// Remembers a verdict that has been reached already.
    pub fn knowing(mut self, judged: Judgement) -> Self {
        self.judged.insert(judged.fit.network().shape(), judged);
        self
    }

    /// Fits and tests a model as `test` would.
    pub fn judge(&mut self, network: &Network) -> Result<Judgement, AnalysisError> {
        // One shape can be written in several ways, which number its nodes differently.
        let ends =
            |own: &Network| Vec::from_iter(own.terms().iter().map(|term| (term.from, term.to)));
        let known = self.judged.get(&network.shape());
        if let Some(known) = known.filter(|known| ends(known.fit.network()) == ends(network)) {
            return Ok(known.clone());
        }
        let fit = gltm_fit::fit(self.estimate, network, self.control.quiet())?;
        let judged = judge(fit, self.settings, self.control.quiet())?;
        self.judged.insert(network.shape(), judged.clone());
        Ok(judged)
    }

    pub fn scout(
        &self,
        estimate: &Estimate,
        near: &Fit,
        path: &Path,
    ) -> Result<Scout<'a>, AnalysisError> {
        Ok(Scout::new(estimate, near.implied(), self.noise, path.outgroup, self.control.quiet())?)
    }

    /// Makes at most `most` changes.
    pub fn mend(&mut self, mut path: Path, most: usize) -> Result<(Path, Stop), AnalysisError> {
        // Changes that are dropped again use up rounds too.
        let rounds = most.saturating_mul(2);
        let task = self.control.task("mending", most);
        for round in 0.. {
            let now = self.judge(path.end())?;
            match now.verdict().0 {
                Verdict::NotRejected => return Ok((self.shortened(path, &now.fit)?, Stop::Passes)),
                Verdict::Inconclusive => return Ok((path, Stop::Inconclusive)),
                Verdict::Rejected if path.strides.len() >= most => return Ok((path, Stop::Most)),
                Verdict::Rejected => (),
            }
            let scout = self.scout(self.estimate, &now.fit, &path)?;
            let choices = path.choices(&scout, &scout.refit(now.fit.network())?);
            if self.is_negligible(&now.fit, choices.first().map_or(0.0, |best| best.gain)) {
                return Ok((path, Stop::Negligible));
            }
            let tried =
                choices.into_iter().take(if round < rounds { effort::FALLBACKS } else { 0 });
            // The whole fit may fail, or find a maximum with an impossible share, where the scout's did not.
            let is_sound = |longer: &Path| {
                self.judge(longer.end()).is_ok_and(|judged| judged.fit.model().has_proper_shares())
            };
            let longer = tried
                .filter_map(|choice| path.clone().with(choice))
                .map(|longer| revised(longer, &scout))
                .find(is_sound);
            let Some(longer) = longer else { break };
            task.advance(longer.strides.len().saturating_sub(path.strides.len()))?;
            path = longer;
        }
        Ok((path, Stop::NoChange))
    }

    fn is_negligible(&self, fit: &Fit, best_gain: f64) -> bool {
        let Indices { chi_square, df, .. } = Indices::new(fit);
        let is_spread = |plain: f64| best_gain < WORTH_REMOVING * (plain / self.noise - df as f64);
        Size::of(fit) == Size::Tiny && chi_square.is_none_or(is_spread)
    }

    /// A path that passes, less each change that it also passes without.
    fn shortened(&mut self, mut path: Path, end: &Fit) -> Result<Path, AnalysisError> {
        if path.strides.len() < 2 {
            return Ok(path);
        }
        let scout = self.scout(self.estimate, end, &path)?;
        for step in (0..path.strides.len()).rev() {
            let whole = scout.refit(path.end())?;
            let is_dispensable = |rest: &Without| scout.advantage(&whole, &rest.fit) < DISPENSABLE;
            if let Some(rest) = path.without(step, &scout).filter(is_dispensable)
                && self
                    .judge(rest.path.end())
                    .is_ok_and(|judged| judged.verdict().0 == Verdict::NotRejected)
            {
                path = rest.path;
            }
        }
        Ok(path)
    }
}

/// Tries once to drop or exchange each change but the last.
fn revised(mut path: Path, scout: &Scout) -> Path {
    let mut is_exchanged = false;
    for step in (0..path.strides.len() - 1).rev() {
        let (Ok(whole), Some(rest)) = (scout.refit(path.end()), path.without(step, scout)) else {
            continue;
        };
        let own = scout.advantage(&whole, &rest.fit);
        if own < 0.0 {
            path = rest.path;
        } else if let Some(other) = path.choices(scout, &rest.fit).into_iter().next()
            && other.merit() > own + LEAST_GAIN
        {
            (path, is_exchanged) = (rest.path.with(other).unwrap_or(path), true);
        }
    }
    is_exchanged.then(|| path.best_first(scout)).flatten().unwrap_or(path)
}
