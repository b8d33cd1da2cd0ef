//! Standard errors of the edges.

use super::scores::Scores;
use super::tangent::Tangent;
use crate::{Data, Dependence, Fit, FitError, MIN_UNITS, Source};
use rayon::prelude::*;

/// A standard error above this says that the data do not determine the edge.
const UNDETERMINED: f64 = 10.0;

/// One entry an edge; `None` at a bound, or where the data do not determine the edge.
#[derive(Clone, Debug, PartialEq)]
pub struct StandardErrors {
    /// The ones to quote: from the expected information for independent continuous rows or a
    /// matrix, as lavaan gives them, and otherwise the robust ones.
    pub usual: Vec<Option<f64>>,
    /// Sandwich estimates, which assume no distribution. A matrix has none.
    pub robust: Vec<Option<f64>>,
}

/// The standard errors of a fit to these data, with the edges at a bound held there.
pub fn standard_errors(data: &Data, fit: &Fit) -> Result<StandardErrors, FitError> {
    let (m, n) = (data.m(), data.n() as f64);
    let cube = (m * m * m).max(1);
    let is_matrix = matches!(data.source, Source::Matrix(_));
    let scores = Scores::new(
        data,
        fit,
        if is_matrix { 1 } else { (400_000_000 / cube).clamp(64, 4096) },
        0,
    )?;
    let tangent = Tangent::new(fit);
    let information =
        tangent.information(&scores.precisions((100_000_000 / cube).clamp(1, 2000))?)?;
    let model: Vec<f64> = information.variances().iter().map(|variance| variance / n).collect();
    let by_edge = |variances: &[f64]| {
        let mut errors = vec![None; fit.tree().edges()];
        for (k, &edge) in tangent.free.iter().enumerate().take(variances.len()) {
            errors[edge] = (model[k].sqrt() < UNDETERMINED).then(|| variances[k].sqrt());
        }
        errors
    };
    let (units, mut sandwich) = (scores.units.len(), Vec::new());
    if !is_matrix && units >= MIN_UNITS {
        let shift = |unit| Ok(information.solve(&tangent.scores(&scores.of_unit(unit)?.matrix)));
        let shifts = (0..units).into_par_iter().map(shift).collect::<Result<Vec<_>, FitError>>()?;
        let factor = units as f64 / (units as f64 - 1.0) / (n * n);
        let variance =
            |k: usize| factor * shifts.iter().map(|shift| shift[k] * shift[k]).sum::<f64>();
        sandwich = (0..tangent.free.len()).map(variance).collect();
    }
    let plain = *data.dependence() == Dependence::Independent
        && !matches!(data.source, Source::Ordinal { .. });
    Ok(StandardErrors {
        usual: by_edge(if plain { &model } else { &sandwich }),
        robust: by_edge(&sandwich),
    })
}
