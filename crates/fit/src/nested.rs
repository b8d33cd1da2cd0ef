//! Whether a model needs what a larger one adds.

use crate::findings::{View, hypothesis};
use crate::flip::wild::Wild;
use crate::{ALPHAS, Estimate, Fit, FitError, Indices, MIN_UNITS, TestSettings, fit, stand_in};
use gltm_stats::{Centring, Control, PValue, Sample, effort};
use gltm_tree::Network;
use rayon::prelude::*;

/// A discrepancy below this is the optimiser's error.
const EXACT: f64 = 1e-7;
/// Flips that are made together.
const ROUND: usize = 20;

/// Whether every matrix of the first model is one of the second, which has more parameters. It is
/// judged by fitting the second to the first at generic values, so the way they are written has no say.
pub fn is_nested(smaller: &Network, larger: &Network, control: Control) -> Result<bool, FitError> {
    const ROWS: usize = 1_000_000;
    if smaller.terms().len() >= larger.terms().len() {
        return Ok(false);
    }
    let generic = Sample::from_matrix(
        smaller.names(),
        &smaller.generic().correlation(),
        ROWS,
        Centring::Estimated,
    )?;
    let chi_square =
        Indices::new(&fit(&Estimate::from_matrix(&generic)?, larger, control)?).chi_square;
    Ok(chi_square.is_some_and(|chi_square| chi_square < EXACT * ROWS as f64))
}

/// The p-value of a fit against a model that it is [nested](is_nested) in.
///
/// The statistic is their likelihood ratio. Its law comes from fitting both to matrices in which the
/// units' misfit has random signs, so it holds for any kind of data, at a bound, and where the larger
/// model has parameters that mean nothing in the smaller.
pub fn test_nested(
    smaller: &Fit,
    larger: &Network,
    settings: &TestSettings,
) -> Result<PValue, FitError> {
    let (estimate, control) = (smaller.estimate(), settings.control.quiet());
    if !ALPHAS.contains(&settings.alpha) {
        return Err(FitError::Alpha(settings.alpha));
    }
    if let units @ ..MIN_UNITS = estimate.independent_units() {
        return Err(FitError::TooFewUnits(units));
    }
    let hypothesis = hypothesis(smaller, View::new(smaller).directions)?;
    let (wild, seed) = (Wild::new(&hypothesis, control)?, settings.seed.child("nested", 0));
    let weights = stand_in::weights(estimate, smaller.implied())?;
    let ratio = |r| {
        let matrix = stand_in::matrix(estimate, smaller.implied(), &r, &weights)?;
        Ok(fit(&matrix, larger, control)?.log_likelihood()
            - fit(&matrix, smaller.network(), control)?.log_likelihood())
    };
    let observed: Result<f64, FitError> = ratio(wild.correlations(None));
    let bar = observed? - EXACT * estimate.n() as f64;
    let (most, enough) = effort::testing::nested_flips(settings.alpha, larger.terms().len());
    let (task, mut reached) = (settings.control.task("comparing models", most), 0);
    // A flip that cannot be fitted counts against the larger model.
    let reaches = |flip: usize| {
        !ratio(wild.correlations(Some(&mut seed.stream(flip)))).is_ok_and(|own| own < bar)
    };
    for start in (0..most).step_by(ROUND) {
        let round: Vec<bool> =
            (start..most.min(start + ROUND)).into_par_iter().map(reaches).collect();
        task.advance(round.len())?;
        for (has_reached, made) in round.into_iter().zip(start + 1..) {
            reached += usize::from(has_reached);
            // Stopping at a fixed number of these leaves the p-value exact.
            if reached == enough {
                return Ok(PValue::exactly(enough as f64 / made as f64));
            }
        }
    }
    Ok(PValue::monte_carlo(reached, most))
}
