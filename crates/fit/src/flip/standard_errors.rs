//! Standard errors of the free parameters.

use super::projection::{Information, Tangent};
use super::{Hypothesis, MIN_UNITS};
use crate::{Dependence, FitError};
use gltm_stats::{Control, effort};
use rayon::prelude::*;

/// A standard error above this, for a correlation, comes from the ridge and not from the data.
const UNDETERMINED: f64 = 10.0;

/// One entry a parameter; `None` at a bound, or where the data do not determine it.
#[derive(Clone, Debug, PartialEq)]
pub struct StandardErrors {
    /// The ones to quote: from the expected information for independent continuous rows or a
    /// matrix, as lavaan gives them, and otherwise the robust ones.
    pub usual: Vec<Option<f64>>,
    /// Sandwich estimates, which assume no distribution. A matrix has none.
    pub robust: Vec<Option<f64>>,
}

/// One entry for each free direction.
pub(crate) fn standard_errors(
    hypothesis: &Hypothesis,
    control: Control,
) -> Result<StandardErrors, FitError> {
    let (estimate, tangent) = (hypothesis.estimate, Tangent::new(hypothesis));
    let groups = effort::testing::pattern_groups(estimate.m());
    let information =
        tangent.information(&estimate.kind().precisions(&hypothesis.point, groups)?)?;
    let model: Vec<f64> =
        information.variances().iter().map(|one| one / estimate.n() as f64).collect();
    let sandwich = sandwich(hypothesis, &tangent, &information, control)?;
    let errors = |variances: &[f64]| {
        let error =
            |k: usize| Some(variances.get(k)?.sqrt()).filter(|_| model[k].sqrt() < UNDETERMINED);
        (0..hypothesis.directions.free.len()).map(error).collect()
    };
    let is_plain =
        *estimate.dependence() == Dependence::Independent && !estimate.description().has_items;
    Ok(StandardErrors {
        usual: errors(if is_plain { &model } else { &sandwich }),
        robust: errors(&sandwich),
    })
}

/// The variances from the spread of what each unit does to the estimates; none without enough rows.
fn sandwich(
    hypothesis: &Hypothesis,
    tangent: &Tangent,
    information: &Information,
    control: Control,
) -> Result<Vec<f64>, FitError> {
    let estimate = hypothesis.estimate;
    if estimate.rows().is_none() || estimate.independent_units() < MIN_UNITS {
        return Ok(Vec::new());
    }
    let most = effort::testing::sandwich_units(estimate.m());
    let units = estimate.kind().units(estimate, &hypothesis.point, most)?.swap_remove(0);
    let shift = |unit| {
        control.check()?;
        Ok(information.solve(&tangent.scores(&(units.score)(unit)?.matrix)))
    };
    let shifts =
        (0..units.count).into_par_iter().map(shift).collect::<Result<Vec<_>, FitError>>()?;
    let (count, n) = (units.count as f64, estimate.n() as f64);
    let factor = count / (count - 1.0) / (n * n);
    let variance = |k: usize| factor * shifts.iter().map(|shift| shift[k] * shift[k]).sum::<f64>();
    Ok((0..hypothesis.directions.free.len()).map(variance).collect())
}
