//! The correlations of items once covariates are allowed for.
//!
//! Each answer is replaced by the mean of its hidden residual, given the level and the row's covariates.
//! Two such columns have a Pearson correlation that is a known series in the hidden one, which is then
//! solved for.

use super::columns::Column;
use super::hermite::{add_step, series};
use super::probit::{Probit, mass_and_mean};
use super::products::Products;
use super::{BOUND, FEWEST_ROWS, Pair, Polychoric, Terms};
use crate::root::{self, Probe};
use crate::{Control, Covariates, Rows, SampleError, effort, normal_scores};
use gltm_linalg::{Matrix, pairs, vector};
use rayon::prelude::*;

/// The terms of each series, which leave about 0.01 at a correlation of 0.95.
const TERMS: usize = 20;
/// A series is taken to rise at least this fast, even near ±1.
const LEAST_SLOPE: f64 = 0.02;

/// One column's residual and its square in Hermite's polynomials, with one entry a watched row for each
/// term in turn. The residual has variance one over all those rows.
struct Expansion {
    residual: Vec<f64>,
    /// From the constant term on.
    square: Vec<f64>,
}

impl Expansion {
    fn new(column: &Column, probit: Option<&Probit>, watched: &[usize]) -> Self {
        let count = watched.len();
        let (mut residual, mut square) = (vec![0.0; TERMS * count], vec![0.0; (TERMS + 1) * count]);
        for (place, &row) in watched.iter().enumerate() {
            let (mut own, mut squared) = ([0.0; TERMS], [0.0; TERMS + 1]);
            match (column, probit) {
                (Column::Item(item), Some(probit)) => {
                    let mut below = None;
                    for bounds in (0..item.levels).map(|level| probit.bounds(level, row)) {
                        let (mass, mean) = mass_and_mean(bounds);
                        squared[0] += mass * mean * mean;
                        if let Some(below) = below.replace(mean) {
                            add_step(&mut own, bounds[0], mean - below);
                            add_step(&mut squared[1..], bounds[0], mean * mean - below * below);
                        }
                    }
                }
                _ => (own[0], squared[0], squared[2]) = (1.0, 1.0, std::f64::consts::SQRT_2),
            }
            own.iter().enumerate().for_each(|(k, &value)| residual[k * count + place] = value);
            squared.iter().enumerate().for_each(|(k, &value)| square[k * count + place] = value);
        }
        let variance = vector::mean(&square[..count]).max(f64::MIN_POSITIVE);
        residual.iter_mut().for_each(|value| *value /= variance.sqrt());
        square.iter_mut().for_each(|value| *value /= variance);
        Self { residual, square }
    }
}

/// Two columns of residuals.
#[derive(Clone, Debug)]
pub(super) struct Adjusted {
    pub products: Products,
    /// The series of their Pearson correlation, and that of their product's mean square.
    mean: [f32; TERMS],
    square: [f32; TERMS + 1],
    /// The sum of the squares of the rows' standardised products.
    seen_squares: f64,
    pub correlation: f64,
}

impl Adjusted {
    fn new(columns: [&Column; 2], [first, second]: [&Expansion; 2], n: usize) -> Option<Self> {
        let (products, count) =
            (Products::new(columns, n, FEWEST_ROWS.min(n))?, first.residual.len() / TERMS);
        let term = |a: &[f64], b: &[f64], k: usize| {
            let span = k * count..(k + 1) * count;
            (vector::dot(&a[span.clone()], &b[span]) / count as f64) as f32
        };
        let mut pair = Self {
            mean: std::array::from_fn(|k| term(&first.residual, &second.residual, k)),
            square: std::array::from_fn(|k| term(&first.square, &second.square, k)),
            seen_squares: products.squares(columns, n),
            products,
            correlation: 0.0,
        };
        pair.correlation = root::bracketed((-BOUND, BOUND), 0.0, 1e-8, |rho| {
            let (pearson, slope) = pair.pearson(rho);
            let missed = pair.products.correlation - pearson;
            Probe { is_past_root: missed <= 0.0, proposal: rho + missed / slope }
        });
        Some(pair)
    }

    /// The residuals' correlation when the hidden one is `rho`, and its derivative.
    pub fn pearson(&self, rho: f64) -> (f64, f64) {
        let (value, slope) = series(self.mean.iter().map(|&term| term.into()), rho);
        (value.clamp(-1.0, 1.0), slope.max(LEAST_SLOPE))
    }

    pub fn terms(&self, rho: f64) -> Terms {
        let (pearson, slope) = self.pearson(rho);
        let Terms { value, score, expected, observed } = self.products.terms(pearson);
        Terms {
            value,
            score: score * slope,
            expected: expected * slope * slope,
            observed: observed * slope * slope,
        }
    }

    /// By how much the products' sum of squares falls short of what `rho` implies, as it does when two
    /// rare answers never meet.
    pub fn unseen_squares(&self, rho: f64) -> f64 {
        let implied = f64::from(self.square[0])
            + series(self.square[1..].iter().map(|&term| term.into()), rho).0;
        (self.products.count * implied - self.seen_squares).max(0.0)
    }
}

impl Polychoric {
    /// The correlations of the same `rows` once the covariates have shifted each hidden variable.
    pub fn adjusted(
        &self,
        rows: &Rows,
        covariates: &Covariates,
        control: Control,
    ) -> Result<Self, SampleError> {
        let (m, n) = (self.columns.len(), self.n);
        if (rows.m(), rows.n(), covariates.n()) != (m, n, n) {
            return Err(SampleError::Shape { values: covariates.n(), variables: m });
        }
        let watched =
            Vec::from_iter((0..n).step_by(n.div_ceil(effort::fitting::watched_for_covariates(m))));
        let adjust = |(i, column): (usize, &Column)| {
            control.check()?;
            let (residuals, probit) = match column {
                Column::Item(item) => {
                    let probit = Probit::new(item, covariates);
                    let residual =
                        |(row, &code): (usize, &u8)| match usize::from(code) < item.levels {
                            true => mass_and_mean(probit.bounds(code.into(), row)).1,
                            false => f64::NAN,
                        };
                    (item.codes.iter().enumerate().map(residual).collect(), Some(probit))
                }
                Column::Continuous(_) => {
                    let own = rows.select(&rows.names()[i..=i])?;
                    (normal_scores(&covariates.residuals(&own, control)?.into_values()), None)
                }
            };
            let expansion = Expansion::new(column, probit.as_ref(), &watched);
            let cut = probit.zip(column.item().cloned());
            Ok((Column::Continuous(residuals), (expansion, cut)))
        };
        let all = self
            .columns
            .par_iter()
            .enumerate()
            .map(adjust)
            .collect::<Result<Vec<_>, SampleError>>()?;
        let (columns, (expansions, cuts)): (Vec<Column>, (Vec<Expansion>, Vec<_>)) =
            all.into_iter().unzip();
        let pair = |(i, j): (usize, usize)| {
            control.check()?;
            let pair =
                Adjusted::new([&columns[i], &columns[j]], [&expansions[i], &expansions[j]], n);
            Ok(pair.map_or(Pair::Unestimated, |pair| Pair::Adjusted(Box::new(pair))))
        };
        let pairs = Vec::from_iter(pairs(m))
            .into_par_iter()
            .map(pair)
            .collect::<Result<_, SampleError>>()?;
        Ok(Self { cuts, ..Self::of_pairs(columns, n, pairs) })
    }

    /// The columns' residuals, one row a column, if they were [adjusted](Self::adjusted).
    pub fn residuals(&self) -> Option<Matrix> {
        let value = |i: usize, row: usize| {
            if let Column::Continuous(values) = &self.columns[i] { values[row] } else { f64::NAN }
        };
        (!self.cuts.is_empty()).then(|| Matrix::from_fn(self.columns.len(), self.n, value))
    }
}
