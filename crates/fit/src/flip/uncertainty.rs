//! How noisy a fit is: the standard errors of its parameters, and the noise in what it leaves.

use super::centred::Centred;
use super::reader::Reader;
use super::{Hypothesis, MIN_UNITS, observed};
use crate::{Dependence, FitError};
use gltm_linalg::{Matrix, vector};
use gltm_stats::{Control, tail};

/// A correlation with a standard error above this could be anything.
const UNDETERMINED: f64 = 1.0;
/// Rows are taken as Gaussian while the sandwich's variances exceed the model's by less than this
/// factor on average, which costs an interval about one point of its coverage.
const NEAR_GAUSSIAN: f64 = 1.1;
/// One parameter is an exception if its own sandwich exceeds the model's variance by this factor.
const PLAINLY_LARGER: f64 = 1.5;

/// One entry a parameter; `None` at a bound, or where the data do not determine it.
#[derive(Clone, Debug, PartialEq)]
pub struct StandardErrors {
    /// The ones to quote. They are from the information, as lavaan gives them, for a matrix and for
    /// independent continuous rows that bear that out; and otherwise the robust ones.
    pub usual: Vec<Option<f64>>,
    /// Sandwich estimates, which assume neither a distribution nor that the model is true. A matrix
    /// has none.
    pub robust: Vec<Option<f64>>,
    /// The ones to quote for the shares of admixtures, by the number of the term.
    pub shares: Vec<Option<f64>>,
    /// The ones to quote for the derived numbers that were asked for.
    pub derived: Vec<Option<f64>>,
    /// How many standard errors a 95% interval reaches to each side: Student's quantile for the
    /// effective number of independent units.
    pub reach: f64,
    /// The squared length of the misfit's score over the length that noise alone would give it.
    pub(crate) excess: Option<Excess>,
}

/// The misfit beside the noise.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Excess {
    /// n times the squared length of the mean score: a χ² if the scores were as the metric assumes.
    pub statistic: f64,
    /// What noise adds to that for each of its dimensions; 1 for independent Gaussian rows.
    pub noise: f64,
    pub dimension: usize,
}

/// One entry for each reported parameter, and then for each column of derivatives in those.
pub(crate) fn standard_errors(
    hypothesis: &Hypothesis,
    derived: &Matrix,
    control: Control,
) -> Result<StandardErrors, FitError> {
    let (estimate, reader) = (hypothesis.estimate, Reader::new(hypothesis)?);
    let observed = observed::Observed::new(hypothesis, &reader)?;
    // With gaps the expected information is wrong unless they fall completely at random.
    let for_model = if estimate.kind().has_own_likelihood() { observed.as_ref() } else { None };
    let for_model = for_model.map_or(&reader.information, |observed| &observed.information);
    let rows = estimate.n() as f64 * estimate.share_unregressed();
    let root =
        with_derived(reader.tangent.report(&for_model.root_of_inverse().transpose()), derived);
    let model = summed_squares(&root, |_| 1.0 / rows);
    let (free, own) = (model.len(), derived.rows());
    let has_units = estimate.rows().is_some() && estimate.independent_units() >= MIN_UNITS;
    let spread = has_units
        .then(|| Spread::new(hypothesis, &reader, observed.as_ref(), derived, control))
        .transpose()?;
    let Spread { variances: sandwich, if_true, excess } = spread.unwrap_or_default();

    let is_plain =
        *estimate.dependence() == Dependence::Independent && !estimate.description().has_items;
    let ratios: Vec<f64> =
        if_true.iter().zip(&model).map(|(robust, model)| robust / model).collect();
    let is_gaussian =
        is_plain && (ratios.is_empty() || vector::mean(&ratios[..own]) < NEAR_GAUSSIAN);
    let quoted = |k: usize| match ratios.get(k) {
        Some(&ratio) if !is_gaussian || ratio > PLAINLY_LARGER => Some(sandwich[k]),
        _ => is_plain.then_some(model[k]),
    };
    let error =
        |variance: Option<f64>| variance.map(f64::sqrt).filter(|&error| error < UNDETERMINED);
    let usual: Vec<Option<f64>> =
        (0..free).map(|k| error(quoted(k).filter(|_| model[k].sqrt() < UNDETERMINED))).collect();
    Ok(StandardErrors {
        robust: (0..free)
            .map(|k| usual[k].and(sandwich.get(k)).map(|variance| variance.sqrt()))
            .collect(),
        usual,
        shares: Vec::new(),
        derived: Vec::new(),
        reach: tail::student_quantile(0.975, (estimate.effective_units() - 1.0).max(1.0)),
        excess,
    })
}

/// Shifts of the reported parameters, one a column, with those of the derived numbers below them.
fn with_derived(shifts: Matrix, derived: &Matrix) -> Matrix {
    if derived.cols() == 0 {
        return shifts;
    }
    let more = derived.t_times(&shifts);
    let stacked = shifts
        .columns()
        .zip(more.columns())
        .flat_map(|(own, more)| own.iter().chain(more).copied());
    Matrix::from_vec(shifts.rows() + more.rows(), shifts.cols(), stacked.collect())
}

/// For each row, the sum of its squares with a weight for each column.
fn summed_squares(shifts: &Matrix, weight: impl Fn(usize) -> f64) -> Vec<f64> {
    let mut sums = vec![0.0; shifts.rows()];
    for (shift, weight) in shifts.columns().zip((0..).map(weight)) {
        sums.iter_mut().zip(shift).for_each(|(sum, shift)| *sum += weight * shift * shift);
    }
    sums
}

/// What the differences between the units show.
#[derive(Default)]
struct Spread {
    /// Of the reported parameters.
    variances: Vec<f64>,
    /// The same if the model is true, which differ from the model's own only by the rows' distribution.
    if_true: Vec<f64>,
    excess: Option<Excess>,
}

impl Spread {
    fn new(
        hypothesis: &Hypothesis,
        reader: &Reader,
        observed: Option<&observed::Observed>,
        derived: &Matrix,
        control: Control,
    ) -> Result<Self, FitError> {
        let Hypothesis { estimate, point, .. } = hypothesis;
        let Centred { scores, sizes, pulls, length, kept } =
            Centred::new(hypothesis, reader, control)?;
        let shifts = reader.information.solve_all(&scores);
        let residual = length - scores.inner(&shifts);

        let (n, seen) = (
            estimate.n() as f64,
            estimate.dependence().share_seen() * estimate.share_unregressed(),
        );
        // Leaving a unit out would move the estimates by its shift over one less its share of the rows.
        let sandwich = |shifts: &Matrix| {
            let shifts = with_derived(reader.tangent.report(shifts), derived);
            summed_squares(&shifts, |unit| 1.0 / (seen * (n - sizes[unit]).powi(2)))
        };
        let variances = sandwich(
            observed.map(|observed| observed.shifts(scores, pulls)).as_ref().unwrap_or(&shifts),
        );
        let if_true = if estimate.kind().has_own_likelihood() {
            variances.clone()
        } else {
            sandwich(&shifts)
        };

        let dimension = match point.pairs {
            Some(_) => reader.pairs.len().saturating_sub(reader.tangent.dimension()),
            None => reader.dimension(),
        };
        // The noise is divided by, and the inverse of an estimate on ν degrees of freedom is ν/(ν − 2) too large.
        let dof = dimension as f64 * (estimate.effective_units() - 1.0);
        let noise =
            residual / (n * kept * seen * dimension as f64) * dof / (dof - 2.0).max(0.5 * dof);
        let excess = (dimension > 0 && noise > 0.0).then(|| Excess {
            statistic: n * reader.metric.squared_length(&point.misfit),
            noise,
            dimension,
        });
        Ok(Self { variances, if_true, excess })
    }
}
