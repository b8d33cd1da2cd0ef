//! What the flips work on: every unit's scores with the fit's share removed, and their sums.
//!
//! A unit has *local* scores, one for each pair and each probe, and a *whole* score, whose entries
//! are uncorrelated under the model.

use super::Hypothesis;
use super::drift::excused_score;
use super::reader::{Leverage, Reader};
use super::sensitivity::Responses;
use crate::FitError;
use crate::estimate::kind::Units;
use gltm_linalg::{Dense, Matrix};
use gltm_stats::{Control, Seed, Stream, Task, effort};
use rayon::prelude::*;

/// A score with less than this share of its variance left is determined by the fit. What remains
/// of such a score is the optimiser's error.
const DETERMINED: f64 = 1e-6;
/// A unit is taken to keep at least this share of its score, so that its weight stays finite.
const LEAST_KEPT: f64 = 0.01;

pub(super) struct Features {
    pub m: usize,
    pub pairs: Vec<(usize, usize)>,
    /// One for rows. A matrix gets several, each from other invented rows.
    pub sets: Vec<UnitSet>,
    /// What standardises each local score; 0 for those that the fit determines.
    pub scales: Vec<f32>,
    /// The standardised sum over the units of each local score.
    pub observed: Vec<f32>,
    /// The squared length of the sum of the units' whole scores.
    pub observed_sum: f32,
    pub responses: Responses,
}

/// The scores of one set of independent units.
pub(super) struct UnitSet {
    /// The pairs' scores and then the probes', one column a unit.
    pub local: Dense<f32>,
    pub whole: Whole,
    /// What gives a flipped unit back what fitting took from it.
    pub weights: Vec<f32>,
}

/// The units' whole scores, in whichever form is smaller.
pub(super) enum Whole {
    /// One column a unit.
    Scores(Dense<f32>),
    /// Their inner products.
    Gram(Dense<f32>),
}

impl Features {
    pub fn new(hypothesis: &Hypothesis, control: Control) -> Result<Self, FitError> {
        let estimate = hypothesis.estimate;
        let most = effort::testing::units(estimate.m());
        let sets = estimate.kind().units(estimate, &hypothesis.point, most)?;
        let reader = Reader::new(hypothesis)?;
        let task = control.task("scores", sets.iter().map(Units::count).sum());
        let read = |units| {
            let Scores { local, whole, weights } = Scores::read(hypothesis, &reader, units, &task)?;
            Ok(UnitSet {
                local,
                whole: Whole::new(whole, estimate.dependence().is_serial()),
                weights,
            })
        };
        let responses = Responses::new(hypothesis, &reader, &sets[0]);
        let unseen = sets[0].unseen.as_ref().map(|unseen| reader.local_variances(unseen));
        let sets = sets.iter().map(read).collect::<Result<Vec<UnitSet>, FitError>>()?;

        let (sums, squares) = local_totals(&sets);
        let is_left = |square: f64| square > DETERMINED * estimate.n() as f64;
        // The rows of a sparse table can agree by chance, and their spread is then far too small.
        let scale = |square: f64, unseen: Option<f64>| match is_left(square) {
            true => 1.0 / (square + unseen.unwrap_or(0.0)).sqrt(),
            false => 0.0,
        };
        let unseen = |k: usize| unseen.as_ref().map(|unseen| unseen[k]);
        let scales: Vec<f64> =
            squares.iter().enumerate().map(|(k, &square)| scale(square, unseen(k))).collect();
        let unflipped = Dense::from_fn(1, sets[0].weights.len(), |_, _| 1.0);
        Ok(Self {
            m: estimate.m(),
            pairs: reader.pairs,
            observed: sums.iter().zip(&scales).map(|(sum, scale)| (sum * scale) as f32).collect(),
            observed_sum: sets[0].whole.squared_lengths(&unflipped)[0],
            scales: scales.iter().map(|&scale| scale as f32).collect(),
            sets,
            responses,
        })
    }

    /// Whether the fit determines everything.
    pub fn is_empty(&self) -> bool {
        self.scales.iter().all(|&scale| scale == 0.0)
    }

    pub fn observed_pairs(&self) -> impl Iterator<Item = Option<f32>> {
        self.observed_scores().take(self.pairs.len())
    }

    pub fn observed_probes(&self) -> impl Iterator<Item = Option<f32>> {
        self.observed_scores().skip(self.pairs.len())
    }

    fn observed_scores(&self) -> impl Iterator<Item = Option<f32>> {
        self.observed.iter().zip(&self.scales).map(|(&z, &scale)| (scale > 0.0).then_some(z))
    }
}

/// Each local score's sum and sum of squares over the units, averaged over the sets.
fn local_totals(sets: &[UnitSet]) -> (Vec<f64>, Vec<f64>) {
    let (size, count) = (sets[0].local.rows(), sets.len() as f64);
    let (mut sums, mut squares) = (vec![0.0; size], vec![0.0; size]);
    for unit in sets.iter().flat_map(|set| set.local.columns()) {
        for (k, &score) in unit.iter().enumerate() {
            sums[k] += f64::from(score) / count;
            squares[k] += f64::from(score).powi(2) / count;
        }
    }
    (sums, squares)
}

/// The same as a [`UnitSet`], with the whole scores as they were read.
pub(super) struct Scores {
    local: Dense<f32>,
    pub whole: Dense<f32>,
    pub weights: Vec<f32>,
}

impl Scores {
    pub fn read(
        hypothesis: &Hypothesis,
        reader: &Reader,
        units: &Units,
        task: &Task,
    ) -> Result<Self, FitError> {
        let excused = excused_score(hypothesis, reader);
        let errors = hypothesis
            .estimate
            .kind()
            .bias()
            .and_then(|bias| bias.errors(&hypothesis.point.law.covariance));
        let (local_size, whole_size) = reader.sizes();
        let mut local = Dense::zeros(local_size, units.count());
        let mut whole = Dense::zeros(whole_size, units.count());
        let local_columns = local.values_mut().par_chunks_mut(local_size.max(1));
        let columns = local_columns.zip(whole.values_mut().par_chunks_mut(whole_size));
        let read = |(unit, (local, whole))| {
            task.advance(1)?;
            let mut score = (units.score)(unit)?;
            excused.iter().for_each(|excused| score.matrix.add_scaled(-units.sizes[unit], excused));
            let error = |draw| systematic_error(hypothesis, draw, unit, units.count());
            errors.as_ref().and_then(error).inspect(|error| score.matrix.add_scaled(1.0, error));
            Ok(reader.read(score, local, whole))
        };
        let leverages =
            columns.enumerate().map(read).collect::<Result<Vec<Leverage>, FitError>>()?;
        Ok(Self { local, whole, weights: weights(hypothesis, &leverages) })
    }
}

/// One unit's share of a random error in every correlation, as a score. Units share theirs in twos
/// with opposite signs, so that the errors add up to zero and only flips bring them out.
fn systematic_error(
    hypothesis: &Hypothesis,
    draw: impl Fn(&mut Stream) -> Matrix,
    unit: usize,
    units: usize,
) -> Option<Matrix> {
    let has_partner = unit | 1 < units;
    let weights = &hypothesis.point.pairs.as_ref().filter(|_| has_partner)?.expected;
    let sign = if unit.is_multiple_of(2) { 1.0 } else { -1.0 };
    let scale = sign * hypothesis.estimate.n() as f64 / (units as f64).sqrt();
    let error = draw(&mut Seed(0).child("errors", 0).stream(unit / 2));
    Some(Matrix::symmetric(error.rows(), |i, j| scale * weights[(i, j)] * error[(i, j)]))
}

/// √(1/(1 − h) + ch) for each unit, where h is the share of all leverage that falls on a typical
/// independent piece of it, and c is the model's shared regression. What covariates took is given back too.
fn weights(hypothesis: &Hypothesis, leverages: &[Leverage]) -> Vec<f32> {
    let estimate = hypothesis.estimate;
    let rows_in_piece = estimate.n() as f64 / estimate.independent_units() as f64;
    let unregressed = estimate.share_unregressed();
    let total: f64 = leverages.iter().map(|leverage| leverage.of_unit).sum();
    let weight = |leverage: &Leverage| {
        let share = leverage.of_unit / total * (leverage.concentration * rows_in_piece).min(1.0);
        let given_back =
            1.0 / (1.0 - share).max(LEAST_KEPT) + hypothesis.directions.shared_regression * share;
        (given_back / unregressed).sqrt() as f32
    };
    leverages.iter().map(weight).collect()
}

impl Whole {
    fn new(scores: Dense<f32>, is_serial: bool) -> Self {
        if !is_serial && scores.rows() <= scores.cols() {
            return Self::Scores(scores);
        }
        let mut gram = scores.inner_square();
        if is_serial {
            // Blocks that touch still correlate, and over many pairs that would add up to a bias.
            (1..gram.cols()).for_each(|unit| gram.set_both(unit - 1, unit, 0.0));
        }
        Self::Gram(gram)
    }

    /// The squared length of the weighted sum of the scores, for each row of weights.
    pub fn squared_lengths(&self, weights: &Dense<f32>) -> Vec<f32> {
        let (Self::Scores(matrix) | Self::Gram(matrix)) = self;
        let (products, mut lengths) = (weights.times_t(matrix), vec![0.0; weights.rows()]);
        let partners = if matches!(self, Self::Gram(_)) { weights } else { &products };
        for (products, partners) in products.columns().zip(partners.columns()) {
            lengths.iter_mut().zip(products).zip(partners).for_each(|((sum, a), b)| *sum += a * b);
        }
        lengths
    }
}
