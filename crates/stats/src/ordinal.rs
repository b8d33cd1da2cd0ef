//! Polychoric correlations of ordinal items, with each row's influence on them.
//!
//! An item is a standard normal variable cut at thresholds. For each pair, over the rows that
//! observe both, the thresholds come from the table's margins and the correlation maximises its
//! likelihood. Thresholds from all of an item's rows would bias it when gaps depend on other items.
//! A row's influence is its score for the correlation, corrected for what the row does to the
//! thresholds, over the information.

use crate::root::{self, Probe};
use crate::{Control, Rows, SampleError, tail};
use gltm_linalg::{Dense, Matrix, pairs};
use rayon::prelude::*;

/// Data are taken as ordinal when every column has at most this many integer levels.
pub const RECOGNISED_LEVELS: usize = 7;
/// The most levels that an item may have.
pub const MAX_LEVELS: usize = 20;
/// A pair with gaps that fewer rows than this observe is not estimated.
const FEWEST_ROWS: usize = 10;
/// Estimates stay within ± this.
const BOUND: f64 = 0.999;
/// Stands for an infinite threshold.
const FAR: f64 = 8.5;

/// Whether observed values are those of an item: at most [`RECOGNISED_LEVELS`] whole numbers.
pub fn is_item(values: impl IntoIterator<Item = f64>) -> bool {
    let levels = levels(values, RECOGNISED_LEVELS);
    levels.is_some_and(|levels| levels.iter().all(|level| level.fract() == 0.0))
}

/// The distinct values in order, unless there are more than `most`.
pub fn levels(values: impl IntoIterator<Item = f64>, most: usize) -> Option<Vec<f64>> {
    let mut levels = Vec::new();
    for value in values {
        // Without an early exit, which would be mispredicted in every other row.
        if !levels.iter().fold(false, |is_known, &level| is_known | (level == value)) {
            levels.push(value);
            if levels.len() > most {
                return None;
            }
        }
    }
    levels.sort_unstable_by(f64::total_cmp);
    Some(levels)
}

/// One variable. Its codes count levels from 0; the code after the last level is a gap.
#[derive(Clone, Debug)]
struct Item {
    codes: Vec<u8>,
    levels: usize,
}

impl Item {
    fn new(rows: &Rows, variable: usize) -> Result<Self, SampleError> {
        let name = || rows.names()[variable].clone();
        let levels = levels(rows.values_of(variable), MAX_LEVELS)
            .ok_or_else(|| SampleError::TooManyLevels(name(), MAX_LEVELS))?;
        let reached = |value: f64| levels.iter().filter(|&&level| level >= value).count();
        let code = |row: &[f64]| (levels.len() - reached(row[variable])) as u8;
        match levels.len() {
            0 => Err(SampleError::Unobserved(name())),
            1 => Err(SampleError::Constant(name())),
            count => {
                Ok(Self { codes: rows.observations().columns().map(code).collect(), levels: count })
            }
        }
    }
}

/// One side of a pair's table, without the levels that its rows do not use.
struct Margin {
    /// The code of each level.
    used: Vec<usize>,
    /// With −FAR and FAR at the ends.
    thresholds: Vec<f64>,
    /// The share of the rows below each threshold.
    below: Vec<f64>,
}

impl Margin {
    fn new(counts: Vec<u32>) -> Self {
        let used: Vec<usize> = (0..counts.len()).filter(|&code| counts[code] > 0).collect();
        let up_to = |end: usize| f64::from(counts[..end].iter().sum::<u32>());
        let below: Vec<f64> = used
            .iter()
            .chain([&counts.len()])
            .map(|&end| up_to(end) / up_to(counts.len()).max(1.0))
            .collect();
        let thresholds = below.iter().map(|&p| tail::normal_quantile(p).clamp(-FAR, FAR)).collect();
        Self { used, thresholds, below }
    }

    fn levels(&self) -> usize {
        self.used.len()
    }

    /// What a row at this level does to threshold `t`, times the number of rows.
    fn threshold_influence(&self, level: usize, t: usize) -> f64 {
        (f64::from(level < t) - self.below[t]) / tail::normal_density(self.thresholds[t])
    }
}

/// The probabilities of a pair's cells at one correlation, and their derivatives in it.
struct Cells {
    probability: Matrix,
    slope: Matrix,
}

impl Cells {
    fn new(first: &Margin, second: &Margin, rho: f64) -> Self {
        let (a, b) = (&first.thresholds, &second.thresholds);
        let inner = |s: usize, t: usize| a[s].abs() < FAR && b[t].abs() < FAR;
        let above = Matrix::from_fn(a.len(), b.len(), |s, t| match inner(s, t) {
            true => owens_t::biv_norm(a[s], b[t], rho),
            false => (1.0 - first.below[s]).min(1.0 - second.below[t]),
        });
        let spread = (1.0 - rho * rho).sqrt();
        let density = Matrix::from_fn(a.len(), b.len(), |s, t| match inner(s, t) {
            true => tail::normal_density(a[s]) * tail::normal_density((b[t] - rho * a[s]) / spread),
            false => 0.0,
        });
        let cells = |corner: &Matrix| {
            Matrix::from_fn(a.len() - 1, b.len() - 1, |s, t| {
                corner[(s, t)] - corner[(s + 1, t)] - corner[(s, t + 1)] + corner[(s + 1, t + 1)]
            })
        };
        let probability = cells(&above).map(|p| p.max(1e-14));
        Self { probability, slope: cells(&density).scaled(1.0 / spread) }
    }

    fn scores(&self) -> Matrix {
        let (p, slope) = (&self.probability, &self.slope);
        Matrix::from_fn(p.rows(), p.cols(), |s, t| slope[(s, t)] / p[(s, t)])
    }
}

/// One pair's estimate.
#[derive(Clone, Debug)]
struct Pair {
    correlation: f64,
    /// n times the change in the estimate that is due to a row, by the row's two codes.
    influence: Dense<f32>,
    count: f64,
    sparse: bool,
}

impl Pair {
    fn new(first: &Item, second: &Item) -> Self {
        let (n, mut influence) =
            (first.codes.len(), Dense::zeros(first.levels + 1, second.levels + 1));
        let mut all = Dense::<u32>::zeros(first.levels + 1, second.levels + 1);
        for (&s, &t) in first.codes.iter().zip(&second.codes) {
            all[(s.into(), t.into())] += 1;
        }
        let (down, across) = (0..first.levels, 0..second.levels);
        let first =
            &Margin::new(down.clone().map(|s| across.clone().map(|t| all[(s, t)]).sum()).collect());
        let second = &Margin::new(across.map(|t| all.col(t)[down.clone()].iter().sum()).collect());
        let (k, l) = (first.levels(), second.levels());
        let seen = all.select(&first.used, &second.used).map(f64::from);
        let count: f64 = seen.values().iter().sum();
        if k < 2 || l < 2 || count < FEWEST_ROWS.min(n) as f64 {
            return Self { correlation: 0.0, influence, count: 0.0, sparse: false };
        }
        let mut table = seen.clone();
        let empty = table.values().iter().filter(|&&cell| cell == 0.0).count();
        let mut rho = maximise(first, second, &table);
        // Empty cells can put the maximum at ±1; half a row spread over them takes it off.
        let corrected = empty > 0 && (k * l == 4 || rho.abs() > BOUND - 1e-6);
        if corrected {
            table = table.map(|cell| if cell == 0.0 { 0.5 / empty as f64 } else { cell });
            rho = maximise(first, second, &table);
        }
        let cells = Cells::new(first, second, rho);
        let scores = cells.scores();
        let information = cells.slope.inner(&scores);
        let through_first = through_thresholds(first, second, rho, &scores);
        let through_second = through_thresholds(second, first, rho, &scores.transpose());
        let own =
            Matrix::from_fn(k, l, |s, t| scores[(s, t)] - through_first[s] - through_second[t]);
        let mean = own.inner(&seen) / count;
        // A row in a rare cell pulls the estimate towards itself, and so hides part of its influence.
        let moment = |power: i32| own.map(|value| (value - mean).powi(power)).inner(&seen);
        let leverage = (moment(4) / moment(2).powi(2)).min(0.5);
        let scale = n as f64 / (count * information * (1.0 - leverage).sqrt());
        for (s, t) in (0..k * l).map(|cell| (cell % k, cell / k)) {
            influence[(first.used[s], second.used[t])] = ((own[(s, t)] - mean) * scale) as f32;
        }
        Self { correlation: rho, influence, count, sparse: corrected || 3 * empty > k * l }
    }
}

/// The zero of the score: secant steps from a scoring step, kept inside a bracket.
fn maximise(first: &Margin, second: &Margin, table: &Matrix) -> f64 {
    let count: f64 = table.values().iter().sum();
    let mut last: Option<(f64, f64)> = None;
    root::bracketed((-BOUND, BOUND), 0.0, 1e-7, |rho| {
        let cells = Cells::new(first, second, rho);
        let scores = cells.scores();
        let score = table.inner(&scores);
        let secant = last.map(|(at, value)| (value - score) / (rho - at)).filter(|&c| c > 0.0);
        last = Some((rho, score));
        let step = score / secant.unwrap_or_else(|| count * cells.slope.inner(&scores));
        Probe { is_past_root: score <= 0.0, proposal: rho + step }
    })
}

/// For each level of `item`, the fall in the mean score that a row causes by moving its thresholds.
fn through_thresholds(item: &Margin, other: &Margin, rho: f64, scores: &Matrix) -> Vec<f64> {
    let spread = (1.0 - rho * rho).sqrt();
    let cross_information = |s: usize| {
        let at = item.thresholds[s];
        let above = |t: usize| tail::normal((other.thresholds[t] - rho * at) / spread);
        let moved = |t: usize| (above(t) - above(t + 1)) * (scores[(s - 1, t)] - scores[(s, t)]);
        tail::normal_density(at) * (0..other.levels()).map(moved).sum::<f64>()
    };
    let cross: Vec<f64> = (1..item.levels()).map(cross_information).collect();
    let total =
        |code| cross.iter().zip(1..).map(|(c, s)| c * item.threshold_influence(code, s)).sum();
    (0..item.levels()).map(total).collect()
}

/// The polychoric correlations of a table of items.
#[derive(Clone, Debug)]
pub struct Polychoric {
    items: Vec<Item>,
    /// In the order of [`pairs`].
    pairs: Vec<Pair>,
    correlation: Matrix,
}

impl Polychoric {
    /// Estimates every pair. One that cannot be estimated gets 0 and no influence.
    pub fn new(rows: &Rows, control: Control) -> Result<Self, SampleError> {
        let m = rows.m();
        let items: Vec<_> = (0..m).into_par_iter().map(|i| Item::new(rows, i)).collect();
        let items = items.into_iter().collect::<Result<Vec<Item>, _>>()?;
        let list: Vec<(usize, usize)> = pairs(m).collect();
        let pair =
            |&(i, j): &(usize, usize)| control.check().map(|()| Pair::new(&items[i], &items[j]));
        let pairs: Vec<Pair> = list.par_iter().map(pair).collect::<Result<_, _>>()?;
        let mut correlation = Matrix::identity(m);
        list.iter().zip(&pairs).for_each(|(&(i, j), p)| correlation.set_both(i, j, p.correlation));
        Ok(Self { items, pairs, correlation })
    }

    /// The estimates. The matrix need not be positive definite, and is never smoothed.
    pub fn correlation(&self) -> &Matrix {
        &self.correlation
    }

    /// The pairs whose table is over a third empty, or needed half a row in its empty cells.
    pub fn sparse_pairs(&self) -> Vec<(usize, usize)> {
        let all = pairs(self.items.len()).zip(&self.pairs);
        all.filter(|(_, pair)| pair.sparse).map(|(at, _)| at).collect()
    }

    /// How many rows observe each pair; 0 if they are too few for an estimate, or one item is
    /// constant in them. The diagonal counts single items.
    pub fn counts(&self) -> Matrix {
        let mut counts = Matrix::zeros(self.items.len(), self.items.len());
        for (i, item) in self.items.iter().enumerate() {
            let answers = item.codes.iter().filter(|&&code| usize::from(code) < item.levels);
            counts[(i, i)] = answers.count() as f64;
        }
        let all = pairs(self.items.len()).zip(&self.pairs);
        all.for_each(|((i, j), pair)| counts.set_both(i, j, pair.count));
        counts
    }

    /// The summed influence of some rows. Over all rows it is zero, and the estimate's error is
    /// about the mean of the rows' influences.
    pub fn influence(&self, rows: &[usize]) -> Result<Matrix, SampleError> {
        SampleError::check_indices(rows, self.items[0].codes.len())?;
        let m = self.items.len();
        let gather = |item: &Item| rows.iter().map(|&a| item.codes[a]).collect();
        let codes: Vec<Vec<u8>> = self.items.iter().map(gather).collect();
        let mut total = Matrix::zeros(m, m);
        for ((i, j), pair) in pairs(m).zip(&self.pairs) {
            let cells = codes[i].iter().zip(&codes[j]);
            let sum = cells.map(|(&s, &t)| f64::from(pair.influence[(s.into(), t.into())])).sum();
            total.set_both(i, j, sum);
        }
        Ok(total)
    }
}
