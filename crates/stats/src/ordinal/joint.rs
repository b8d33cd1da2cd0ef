//! The correlations of items under skip logic, from the likelihood of whole rows.
//!
//! Who is asked depends on answers that the row holds, so that likelihood is right where the pairs'
//! own are not. It is maximised over all correlations and thresholds, with the outer product of the
//! rows' scores as the information.

use super::columns::{Column, Item};
use super::margin::{FAR, Margin};
use super::propagation::Posterior;
use super::{Pair, Polychoric, Terms};
use crate::{Cancelled, Control, effort};
use gltm_linalg::{Cholesky, Matrix, pairs, vector};
use rayon::prelude::*;

/// A step that would gain less than this χ² is the last.
const SETTLED: f64 = 1e-3;
/// Added to the information at unit diagonal.
const RIDGE: f64 = 1e-8;
/// The least variance that an item may keep given the others, at the start and on the way.
const LEAST_OWN: [f64; 2] = [0.15, 0.01];
/// The variances of the estimates hold up with this many rows of every pair for each item.
const ROWS_AN_ITEM: f64 = 6.0;

/// The inverse of an outer product is too large by about 1/(1 − h), with h the rows' leverage. A
/// power of ½ would take all of that from the influences; this leaves some for the estimates' skew.
const OF_LEVERAGE: f64 = 0.4;

/// One pair's part of the joint estimate.
#[derive(Clone, Debug)]
pub(super) struct Jointly {
    pub correlation: f64,
    pub count: f64,
    /// The inverse of the estimate's variance.
    pub weight: f64,
    /// n times the change in the estimate that is due to each row.
    pub influences: Vec<f32>,
}

impl Jointly {
    /// These rows' part of n(r − ρ). An estimate that came out too strong also seems too precise, so
    /// the influences are widened to what they would be at ρ.
    pub fn residual(&self, rows: &[usize], rho: f64) -> f64 {
        let widening = ((1.0 - rho * rho) / (1.0 - self.correlation.powi(2))).max(1.0);
        rows.iter()
            .map(|&row| widening * f64::from(self.influences[row]) + self.correlation - rho)
            .sum()
    }

    pub fn terms(&self, rho: f64) -> Terms {
        let (weight, residual) = (self.weight, self.correlation - rho);
        Terms {
            value: -0.5 * weight * residual * residual,
            score: weight * residual,
            expected: weight,
            observed: weight,
        }
    }
}

/// The parameters are the correlations in the order of [`pairs`], and then each item's thresholds.
struct Problem<'a> {
    items: Vec<&'a Item>,
    /// Where each item's thresholds start, and where the last one's end.
    starts: Vec<usize>,
}

/// Parameters with their rows' scores and the step that those ask for.
struct State {
    parameters: Vec<f64>,
    scores: Matrix,
    information: Cholesky,
    /// What each score was divided by.
    units: Vec<f64>,
    step: Vec<f64>,
    gain: f64,
}

impl Problem<'_> {
    fn correlations(&self, parameters: &[f64]) -> Matrix {
        Matrix::symmetric(self.items.len(), |i, j| {
            if i == j { 1.0 } else { parameters[j * (j - 1) / 2 + i] }
        })
    }

    fn is_proper(&self, parameters: &[f64], least_own: f64) -> bool {
        let are_ordered = self.starts.windows(2).all(|own| parameters[own[0]..own[1]].is_sorted());
        let precision =
            Cholesky::new(&self.correlations(parameters)).map(|factor| factor.inverse());
        are_ordered
            && precision.is_ok_and(|k| k.diagonal().iter().all(|&entry| entry * least_own < 1.0))
    }

    /// The places of the thresholds below and above an answer; none at the ends of the scale.
    fn thresholds(&self, item: usize, row: usize) -> [Option<usize>; 2] {
        let (level, start) = (usize::from(self.items[item].codes[row]), self.starts[item]);
        [
            level.checked_sub(1).map(|below| start + below),
            Some(start + level).filter(|&at| at < self.starts[item + 1]),
        ]
    }

    fn score(&self, parameters: &[f64], correlations: &Matrix, row: usize, out: &mut [f64]) {
        let is_answered = |&i: &usize| usize::from(self.items[i].codes[row]) < self.items[i].levels;
        let answered: Vec<usize> = (0..self.items.len()).filter(is_answered).collect();
        let bounds = |&i: &usize| {
            let [low, high] = self.thresholds(i, row).map(|at| at.map(|at| parameters[at]));
            [low.unwrap_or(-FAR), high.unwrap_or(FAR)]
        };
        let posterior = Posterior::new(
            correlations.block(&answered),
            &Vec::from_iter(answered.iter().map(bounds)),
        );
        for (b, &j) in answered.iter().enumerate() {
            for (a, &i) in answered[..b].iter().enumerate() {
                out[j * (j - 1) / 2 + i] = posterior.correlation_score(a, b);
            }
            for (at, score) in
                self.thresholds(j, row).into_iter().zip(posterior.threshold_scores(b))
            {
                at.into_iter().for_each(|at| out[at] = score);
            }
        }
    }

    fn state(&self, parameters: Vec<f64>) -> Option<State> {
        let (size, correlations) = (parameters.len(), self.correlations(&parameters));
        let mut scores = Matrix::zeros(size, self.items[0].codes.len());
        let rows = scores.values_mut().par_chunks_mut(size).enumerate().with_min_len(64);
        rows.for_each(|(row, out)| self.score(&parameters, &correlations, row, out));
        let (information, units) = scores.outer_square().to_unit_diagonal();
        let information = Cholesky::with_ridge(information, RIDGE).ok()?;
        let mut total = vec![0.0; size];
        scores.columns().for_each(|row| vector::add_scaled(&mut total, 1.0, row));
        let divided =
            |values: &[f64]| Vec::from_iter(values.iter().zip(&units).map(|(x, unit)| x / unit));
        let step = divided(&information.solve_vector(&divided(&total)));
        let gain = vector::dot(&step, &total);
        gain.is_finite().then_some(State { parameters, scores, information, units, step, gain })
    }

    /// Goes along a state's step to about where the likelihood stops rising.
    fn advance(&self, now: &State) -> Option<State> {
        let along = |length: f64| {
            let moved = |length: f64| {
                Vec::from_iter(
                    now.parameters.iter().zip(&now.step).map(|(x, step)| x + length * step),
                )
            };
            let lengths = (0..8).map(|halvings| length / f64::from(1 << halvings));
            let length =
                lengths.into_iter().find(|&length| self.is_proper(&moved(length), LEAST_OWN[1]))?;
            Some((length, self.state(moved(length))?))
        };
        let (length, next) = along(1.0)?;
        let slope: f64 = next.scores.columns().map(|row| vector::dot(row, &now.step)).sum();
        match slope / now.gain {
            left @ (..-0.5 | 0.5..1.0) => {
                along((length / (1.0 - left)).min(3.0)).map(|found| found.1)
            }
            _ => Some(next),
        }
    }
}

impl Polychoric {
    /// The same items with all correlations estimated together, which allows for any gaps that
    /// depend on observed answers. `None` if some variable is continuous, some pair has too few rows
    /// in which both items vary, the work is beyond its budget, or the likelihood has no maximum.
    pub fn jointly(&self, control: Control) -> Result<Option<Self>, Cancelled> {
        let (m, counts) = (self.columns.len(), self.counts());
        let items = self
            .columns
            .iter()
            .map(|column| if let Column::Item(item) = column { Some(item) } else { None });
        let has_rows = pairs(m).all(|at| counts[at] >= ROWS_AN_ITEM * m as f64);
        let items = items
            .collect::<Option<Vec<&Item>>>()
            .filter(|_| has_rows && effort::fitting::affords_joint_items(m, self.n));
        let Some(items) = items else { return Ok(None) };
        let mut parameters: Vec<f64> = pairs(m).map(|at| self.correlation[at]).collect();
        let mut starts = vec![parameters.len()];
        for item in &items {
            parameters.extend(&Margin::of(item).thresholds[1..item.levels]);
            starts.push(parameters.len());
        }
        let problem = Problem { items, starts };
        while !problem.is_proper(&parameters, LEAST_OWN[0]) {
            parameters[..self.pairs.len()].iter_mut().for_each(|r| *r *= 0.95);
        }
        let mut state = problem.state(parameters);
        for _ in 0..effort::fitting::JOINT_STEPS {
            control.check()?;
            match state {
                Some(last) if last.gain < SETTLED => {
                    return Ok(Some(self.with_joint(&problem, &last)));
                }
                Some(now) => state = problem.advance(&now),
                None => break,
            }
        }
        Ok(None)
    }

    fn with_joint(&self, problem: &Problem, state: &State) -> Self {
        let (State { parameters, scores, information, units, .. }, n) = (state, self.n as f64);
        let scores = Matrix::from_fn(scores.rows(), self.n, |k, row| scores[(k, row)] / units[k]);
        let shifts = information.solve(scores.clone());
        let kept = |(score, shift)| (1.0 - vector::dot(score, shift)).max(0.0).powf(OF_LEVERAGE);
        let kept: Vec<f64> = scores.columns().zip(shifts.columns()).map(kept).collect();
        let shifts =
            Matrix::from_fn(self.n, self.pairs.len(), |row, k| shifts[(k, row)] * kept[row]);
        let pair = |(k, pair): (usize, &Pair)| {
            let (own, centre) = (shifts.col(k), vector::mean(shifts.col(k)));
            Pair::Jointly(Jointly {
                correlation: parameters[k],
                count: pair.correlation_and_count().1,
                weight: units[k] * units[k] / vector::dot(own, own),
                influences: own
                    .iter()
                    .map(|shift| (n * (shift - centre) / units[k]) as f32)
                    .collect(),
            })
        };
        let (pairs, correlation) =
            (self.pairs.iter().enumerate().map(pair).collect(), problem.correlations(parameters));
        Self {
            cuts: Vec::new(),
            columns: self.columns.clone(),
            n: self.n,
            pairs,
            correlation,
            influences: Default::default(),
        }
    }
}
