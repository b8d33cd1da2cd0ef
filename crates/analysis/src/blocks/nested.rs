//! Given models of which one is a special case of another.

use crate::note::Noted;
use crate::{AnalysisError, Control, FitNote, Judgement, PValue, Settings};
use gltm_fit::{Indices, TestSettings};
use gltm_stats::{Seed, effort::testing as effort};
use gltm_tree::Network;
use itertools::{Itertools, iproduct};
use serde::Serialize;

/// The test of one given model against a larger one that holds it.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Comparison {
    /// The smaller model's place among those given, from 1.
    pub smaller: usize,
    /// The larger one's.
    pub larger: usize,
    /// The difference of their plain χ².
    pub chi_square: Option<f64>,
    /// The parameters that the larger one adds.
    pub df: usize,
    /// The calibrated p-value that those are not needed.
    pub p_value: PValue,
}

/// Every nested pair, in the order given.
pub(crate) fn compare(
    judged: &[Judgement],
    given: &[Network],
    settings: &Settings,
    control: Control,
) -> Result<Noted<Vec<Comparison>>, AnalysisError> {
    let sizes = judged.iter().map(|one| one.fit.network().terms().len());
    if sizes.clone().all_equal() || judged.iter().any(|one| one.test.is_none()) {
        return Ok(Default::default());
    }
    if judged.len() > effort::NESTED_MODELS || sizes.max() > Some(effort::NESTED_TERMS) {
        return Ok((Vec::new(), vec![FitNote::NestedSkipped.into()]));
    }
    let place = |one: &Judgement| {
        given
            .iter()
            .position(|model| model.shape() == one.fit.network().shape())
            .map_or(0, |place| place + 1)
    };
    let of_test = TestSettings { alpha: settings.alpha, seed: Seed(settings.seed), control };
    let mut all = Vec::new();
    for (smaller, larger) in iproduct!(judged, judged) {
        if gltm_fit::is_nested(smaller.fit.network(), larger.fit.network(), control.quiet())? {
            let [own, other] = [smaller, larger].map(|one| Indices::new(&one.fit));
            all.push(Comparison {
                smaller: place(smaller),
                larger: place(larger),
                chi_square: own
                    .chi_square
                    .zip(other.chi_square)
                    .map(|(own, other)| (own - other).max(0.0)),
                df: own.df - other.df,
                p_value: gltm_fit::test_nested(&smaller.fit, larger.fit.network(), &of_test)?,
            });
        }
    }
    all.sort_by_key(|one| (one.smaller, one.larger));
    Ok((all, Vec::new()))
}
