//! The Gaussian likelihood of rows with gaps, each row on the block that it observes.
//!
//! With K = Σ⁻¹ and a row that misses the set M, the missing values have mean −K_MM⁻¹ K_MO x_O
//! and covariance K_MM⁻¹, and ln det Σ_OO = ln det Σ + ln det K_MM. So a row costs a factor as
//! large as its gaps, not as large as its values.

use crate::{Centring, Moments, Rows};
use gltm_linalg::{Cholesky, Matrix, NotPositiveDefinite, vector};
use rayon::prelude::*;
use std::collections::BTreeMap;

/// Patterns that one thread handles at a time.
const CHUNK: usize = 512;

/// A Gaussian law.
#[derive(Clone, Debug)]
pub struct Gaussian {
    /// The means.
    pub mean: Vec<f64>,
    /// The covariance matrix.
    pub covariance: Matrix,
}

/// Rows that miss the same variables.
#[derive(Clone, Debug)]
pub struct Pattern {
    /// The variables that are missing.
    pub missing: Vec<usize>,
    /// How many rows miss just those.
    pub count: usize,
    /// The observed means, with zero in the gaps.
    mean: Vec<f64>,
    /// Columns whose outer products add up to the centred scatter: at most m, however many rows.
    spread: Matrix,
}

/// Rows sorted by what they miss.
#[derive(Clone, Debug)]
pub struct Patterns {
    patterns: Vec<Pattern>,
    of_row: Vec<u32>,
    m: usize,
    centring: Centring,
}

/// One step of the EM algorithm.
#[derive(Clone, Debug)]
pub struct Step {
    /// The log-likelihood of the law that the step started from.
    pub log_likelihood: f64,
    /// The expected mean and covariance (divided by n) of the completed rows.
    pub expected: Gaussian,
}

/// The law of one pattern's missing values, given the observed ones.
pub struct Conditional<'a> {
    missing: &'a [usize],
    precision: &'a Matrix,
    /// K_MM⁻¹.
    pub covariance: Matrix,
    log_det: f64,
}

impl<'a> Conditional<'a> {
    /// For rows that miss `missing`, under a law with this precision matrix.
    pub fn new(precision: &'a Matrix, missing: &'a [usize]) -> Result<Self, NotPositiveDefinite> {
        let factor = Cholesky::new(&precision.block(missing))?;
        Ok(Self { missing, precision, covariance: factor.inverse(), log_det: factor.log_det() })
    }

    /// Writes the expected values into the gaps of a centred row.
    pub fn complete(&self, row: &mut [f64]) {
        self.missing.iter().for_each(|&i| row[i] = 0.0);
        let pull = |&i: &usize| vector::dot(self.precision.col(i), row);
        let pulls: Vec<f64> = self.missing.iter().map(pull).collect();
        for (k, &i) in self.missing.iter().enumerate() {
            row[i] = -vector::dot(self.covariance.col(k), &pulls);
        }
    }

    /// Adds `weight` times the covariance of the gaps to an m × m matrix.
    pub fn add_covariance(&self, weight: f64, total: &mut Matrix) {
        for (b, &j) in self.missing.iter().enumerate() {
            for (a, &i) in self.missing.iter().enumerate() {
                total[(i, j)] += weight * self.covariance[(a, b)];
            }
        }
    }
}

impl Patterns {
    /// Sorts rows, which should be on a standard scale, by their gaps.
    pub fn new(rows: &Rows, centring: Centring) -> Self {
        let m = rows.m();
        let mut members: BTreeMap<Vec<usize>, Vec<usize>> = BTreeMap::new();
        for a in 0..rows.n() {
            let missing = (0..m).filter(|&i| rows.row(a)[i].is_nan()).collect();
            members.entry(missing).or_default().push(a);
        }
        let mut of_row = vec![0; rows.n()];
        for (index, list) in members.values().enumerate() {
            list.iter().for_each(|&a| of_row[a] = index as u32);
        }
        let summarise = |(missing, list): (Vec<usize>, Vec<usize>)| {
            let block = rows.observations().select_columns(list.iter().copied());
            let block = block.map(|x| if x.is_nan() { 0.0 } else { x });
            let (mean, spread) = if list.len() > 4 * m {
                let moments = Moments::of(m, block.values());
                let eigen = gltm_linalg::Eigen::new(&moments.scatter);
                (moments.mean, eigen.weighted_vectors(m, |value| value.max(0.0).sqrt()))
            } else {
                let (mut mean, weight) = (vec![0.0; m], 1.0 / list.len() as f64);
                block.columns().for_each(|row| vector::add_scaled(&mut mean, weight, row));
                let columns = if list.len() == 1 { 0 } else { list.len() };
                let spread = Matrix::from_fn(m, columns, |i, a| block[(i, a)] - mean[i]);
                (mean, spread)
            };
            Pattern { missing, count: list.len(), mean, spread }
        };
        Self { patterns: members.into_par_iter().map(summarise).collect(), of_row, m, centring }
    }

    /// The patterns.
    pub fn all(&self) -> &[Pattern] {
        &self.patterns
    }

    /// The pattern of one row.
    pub fn of_row(&self, row: usize) -> &Pattern {
        &self.patterns[self.of_row[row] as usize]
    }

    /// The likelihood of a law, and the moments that it expects of the completed rows.
    pub fn step(&self, law: &Gaussian) -> Result<Step, NotPositiveDefinite> {
        let (m, n) = (self.m, self.of_row.len() as f64);
        let factor = Cholesky::new(&law.covariance)?;
        let precision = factor.inverse();
        let mut total = Sums::zero(m);
        for group in self.patterns.chunks(CHUNK * 8) {
            let sum = |chunk| Sums::of(chunk, &law.mean, &precision);
            let sums: Result<Vec<Sums>, _> = group.par_chunks(CHUNK).map(sum).collect();
            sums?.iter().for_each(|part| total.add(part));
        }
        // tr(K × K_MM⁻¹) is the number of gaps, which the observed rows' quadratic forms lack.
        let quadratic = precision.inner(&total.scatter) - total.gaps;
        let constant = (n * m as f64 - total.gaps) * std::f64::consts::TAU.ln();
        let deviance = constant + n * factor.log_det() + total.log_det + quadratic;
        let moves = f64::from(self.centring == Centring::Estimated);
        let shift: Vec<f64> = total.sum.iter().map(|sum| moves * sum / n).collect();
        let expected = Gaussian {
            mean: law.mean.iter().zip(&shift).map(|(mean, shift)| mean + shift).collect(),
            covariance: Matrix::symmetric(m, |i, j| {
                total.scatter[(i, j)] / n - shift[i] * shift[j]
            }),
        };
        Ok(Step { log_likelihood: -0.5 * deviance, expected })
    }

    /// The unrestricted estimate by EM, with its log-likelihood.
    ///
    /// The likelihood is `None` where the rows are too few to give it a maximum. The law is then
    /// an early step shrunk towards independence, good as a starting point and for nothing else.
    pub fn saturated(&self) -> (Gaussian, Option<f64>) {
        const MOST_STEPS: usize = 2000;
        const EARLY: usize = 4;
        let (m, n) = (self.m, self.of_row.len());
        let identity = Matrix::identity(m);
        let mut law = Gaussian { mean: vec![0.0; m], covariance: identity.clone() };
        for _ in 0..EARLY {
            let Ok(step) = self.step(&law) else { break };
            law = step.expected;
            law.covariance = law.covariance.plus(1.0 / n as f64, &identity);
        }
        let cells: usize = self.patterns.iter().map(|p| p.count * (m - p.missing.len())).sum();
        if cells <= m * (m + 1) {
            return (law, None);
        }
        let (mut current, mut last_gain, mut last) = (law.clone(), f64::INFINITY, f64::MIN);
        for count in 0..MOST_STEPS {
            let Ok(step) = self.step(&current) else { break };
            let gain = step.log_likelihood - last;
            if gain < 1e-7 + 1e-14 * step.log_likelihood.abs() {
                return (step.expected, Some(step.log_likelihood));
            }
            // Near a maximum the gains shrink. Steady large ones mean a collapsing variance.
            if count > 50 && gain > 0.1 && gain > 0.995 * last_gain {
                break;
            }
            (current, last_gain, last) = (step.expected, gain, step.log_likelihood);
        }
        (law, None)
    }
}

/// Sums over completed rows, measured from the law's mean.
struct Sums {
    sum: Vec<f64>,
    scatter: Matrix,
    log_det: f64,
    gaps: f64,
}

impl Sums {
    fn zero(m: usize) -> Self {
        Self { sum: vec![0.0; m], scatter: Matrix::zeros(m, m), log_det: 0.0, gaps: 0.0 }
    }

    fn of(patterns: &[Pattern], mean: &[f64], k: &Matrix) -> Result<Self, NotPositiveDefinite> {
        let m = mean.len();
        let (mut sums, mut columns) = (Self::zero(m), Vec::new());
        for pattern in patterns {
            let (count, start) = (pattern.count as f64, columns.len());
            let conditional = Conditional::new(k, &pattern.missing)?;
            columns.extend((0..m).map(|i| count.sqrt() * (pattern.mean[i] - mean[i])));
            columns.extend_from_slice(pattern.spread.values());
            columns[start..].chunks_exact_mut(m).for_each(|column| conditional.complete(column));
            vector::add_scaled(&mut sums.sum, count.sqrt(), &columns[start..start + m]);
            conditional.add_covariance(count, &mut sums.scatter);
            sums.log_det += count * conditional.log_det;
            sums.gaps += count * pattern.missing.len() as f64;
        }
        let columns = Matrix::from_vec(m, columns.len() / m, columns);
        sums.scatter.add_scaled(1.0, &columns.outer_square());
        Ok(sums)
    }

    fn add(&mut self, other: &Self) {
        vector::add_scaled(&mut self.sum, 1.0, &other.sum);
        self.scatter.add_scaled(1.0, &other.scatter);
        self.log_det += other.log_det;
        self.gaps += other.gaps;
    }
}
