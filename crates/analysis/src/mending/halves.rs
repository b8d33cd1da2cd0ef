//! How well changes hold up in rows that did not choose them.

use super::{Mender, Path, Without};
use crate::AnalysisError;
use gltm_fit::{Estimate, Fit, Scout};
use gltm_stats::effort::mending as effort;
use gltm_stats::tail;
use rayon::prelude::*;
use serde::Serialize;

/// What halves of the rows say of one change, given the others. Each half chooses a change for itself,
/// and the other half then tests it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
pub struct Holdout {
    /// The halves that were tried.
    pub halves: usize,
    /// Those that chose this change, or could not tell it from the one that they chose.
    pub chosen: usize,
    /// Those of them whose other half bore it out, at the level α and with the same sign.
    pub confirmed: usize,
    /// The halves in which it is plain, whichever change they chose: significant at a hundredth of α.
    pub plain: usize,
}

/// One change in one half.
#[derive(Clone, Copy, Default)]
struct Trial {
    is_chosen: bool,
    is_significant: bool,
    is_plain: bool,
    is_positive: bool,
}

/// One for each change of a path that ends in this fit; `None` where there are no halves.
pub(crate) fn holdouts(
    mender: &Mender,
    path: &Path,
    end: &Fit,
    rests: &[Without],
) -> Result<Option<Vec<Holdout>>, AnalysisError> {
    let (estimate, control) = (mender.estimate, mender.control);
    let count = effort::halvings(end.network().terms().len(), estimate.resample_seconds());
    let (seed, task) = (mender.settings.seed_for("halves"), control.task("halves", count));
    let in_half = |half: &Estimate| {
        let scout = mender.scout(half, end, path).ok()?;
        let of_change = |rest| trial(&scout, rest, mender.settings.alpha).unwrap_or_default();
        Some(rests.par_iter().map(of_change).collect::<Vec<Trial>>())
    };
    let halving = |index: usize| {
        task.advance(1).ok()?;
        let [first, second] = estimate.halves(&mut seed.stream(index), control.quiet())?;
        let (first, second) = rayon::join(|| in_half(&first), || in_half(&second));
        first.zip(second)
    };
    let all: Vec<(Vec<Trial>, Vec<Trial>)> =
        (0..count).into_par_iter().filter_map(halving).collect();
    control.check()?;
    let holdout = |step: usize| {
        let both_ways = all.iter().flat_map(|(a, b)| [(a[step], b[step]), (b[step], a[step])]);
        let plain = both_ways.clone().filter(|(own, _)| own.is_plain).count();
        let chosen = both_ways.filter(|(own, _)| own.is_chosen);
        let agrees = |(own, other): &(Trial, Trial)| {
            other.is_significant && own.is_positive == other.is_positive
        };
        Holdout {
            halves: 2 * all.len(),
            chosen: chosen.clone().count(),
            confirmed: chosen.filter(agrees).count(),
            plain,
        }
    };
    Ok((!all.is_empty()).then(|| (0..rests.len()).map(holdout).collect()))
}

fn trial(scout: &Scout, rest: &Without, alpha: f64) -> Option<Trial> {
    let base = scout.refit(rest.fit.network()).ok()?;
    let own = scout.attempt(&base, rest.change)?;
    let rivals =
        scout.proposals(&base, effort::refitted_in_half(base.network().terms().len()), 0).ok()?;
    // A model too large for refits is compared by first steps, with like against like.
    let leads = || Some(scout.first_steps(&base).ok()?.first()?.change == rest.change);
    let p_value = tail::chi_square(own.gain.max(0.0), own.added.max(1) as f64);
    Some(Trial {
        is_chosen: rivals.first().map(|best| own.ties_with(best)).or_else(leads)?,
        is_significant: p_value <= alpha,
        is_plain: p_value <= alpha / 100.0,
        is_positive: own.estimate > 0.0,
    })
}
