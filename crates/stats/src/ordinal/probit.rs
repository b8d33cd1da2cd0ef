//! An item's hidden variable as a regression on covariates: the ordered probit.

use super::columns::Item;
use super::margin::{FAR, Margin};
use crate::{Covariates, effort, tail};
use gltm_linalg::{Cholesky, Matrix, vector};

/// The precision of a slope's prior, which keeps it finite when all of a category give one answer.
const PRIOR: f64 = 0.25;
/// A level's chance counts as at least this.
const LEAST_MASS: f64 = 1e-12;
/// A step that promises less log-likelihood than this is the last.
const SETTLED: f64 = 1e-8;

/// The hidden variable is its row's shift plus a standard normal residual.
#[derive(Clone, Debug)]
pub(super) struct Probit {
    /// With −FAR and FAR at the ends.
    thresholds: Vec<f64>,
    shifts: Vec<f64>,
}

/// The chance that a standard normal variable lies between two bounds, and its mean there.
pub(super) fn mass_and_mean([low, high]: [f64; 2]) -> (f64, f64) {
    let mass = if low > 0.0 {
        tail::normal(low) - tail::normal(high)
    } else {
        tail::normal(-high) - tail::normal(-low)
    };
    match mass > LEAST_MASS {
        true => (mass, (tail::normal_density(low) - tail::normal_density(high)) / mass),
        false => (LEAST_MASS, 0f64.clamp(low, high.max(low))),
    }
}

impl Probit {
    /// An item without covariates.
    pub fn plain(item: &Item) -> Self {
        Self { thresholds: Margin::of(item).thresholds, shifts: Vec::new() }
    }

    /// By Newton's method on the log-likelihood, which is concave.
    pub fn new(item: &Item, covariates: &Covariates) -> Self {
        let cuts = item.levels - 1;
        let at = |values: &[f64]| Self {
            thresholds: [&[-FAR], &values[..cuts], &[FAR]].concat(),
            shifts: (0..covariates.n())
                .map(|row| vector::dot(&values[cuts..], covariates.row(row)))
                .collect(),
        };
        let mut values =
            [&Self::plain(item).thresholds[1..=cuts], &vec![0.0; covariates.count()]].concat();
        for _ in 0..effort::fitting::NEWTON_STEPS {
            let (mut score, information) = at(&values).derivatives(item, covariates);
            (cuts..values.len()).for_each(|k| score[k] -= PRIOR * values[k]);
            let Ok(factor) = Cholesky::new(&information) else { break };
            let step = factor.solve_vector(&score);
            // Short steps keep the thresholds in order.
            let moved = |length: f64| {
                Vec::from_iter(values.iter().zip(&step).map(|(value, step)| value + length * step))
            };
            let lengths = std::iter::successors(Some(1.0), |length| Some(0.5 * length)).take(30);
            let Some(next) =
                lengths.map(moved).find(|next| next[..cuts].is_sorted_by(|a, b| a < b))
            else {
                break;
            };
            values = next;
            if vector::dot(&step, &score) < SETTLED {
                break;
            }
        }
        at(&values)
    }

    /// The bounds of the residual at a level in a row.
    pub fn bounds(&self, level: usize, row: usize) -> [f64; 2] {
        let shift = self.shifts.get(row).copied().unwrap_or(0.0);
        [level, level + 1].map(|cut| {
            if self.thresholds[cut].abs() < FAR {
                self.thresholds[cut] - shift
            } else {
                self.thresholds[cut]
            }
        })
    }

    /// The score and the observed information, in the inner thresholds and then the slopes.
    fn derivatives(&self, item: &Item, covariates: &Covariates) -> (Vec<f64>, Matrix) {
        let (cuts, size) = (item.levels - 1, item.levels - 1 + covariates.count());
        let mut score = vec![0.0; size];
        let mut information =
            Matrix::from_fn(size, size, |i, j| if i == j && i >= cuts { PRIOR } else { 0.0 });
        let mut sides = [vec![0.0; size], vec![0.0; size]];
        for (row, level) in item
            .codes
            .iter()
            .map(|&code| usize::from(code))
            .enumerate()
            .filter(|row| row.1 < item.levels)
        {
            let bounds = self.bounds(level, row);
            let mass = mass_and_mean(bounds).0;
            // The derivatives of the log-likelihood in the two bounds, and of those in the parameters.
            let slopes =
                [-tail::normal_density(bounds[0]) / mass, tail::normal_density(bounds[1]) / mass];
            for (side, cut) in sides.iter_mut().zip([level, level + 1]) {
                side[..cuts]
                    .iter_mut()
                    .zip(1..)
                    .for_each(|(entry, own)| *entry = f64::from(own == cut));
                side[cuts..].iter_mut().zip(covariates.row(row)).for_each(|(entry, x)| *entry = -x);
            }
            for (a, b) in [(0, 0), (0, 1), (1, 0), (1, 1)] {
                let bend = slopes[a] * (slopes[b] + if a == b { bounds[a] } else { 0.0 });
                for (j, entry) in sides[b].iter().enumerate().filter(|entry| *entry.1 != 0.0) {
                    vector::add_scaled(information.col_mut(j), bend * entry, &sides[a]);
                }
            }
            sides
                .iter()
                .zip(slopes)
                .for_each(|(side, slope)| vector::add_scaled(&mut score, slope, side));
        }
        (score, information)
    }
}
