//! Matrix-valued observations in groups, and their scatter along each direction.

use crate::{CvaError, MAX_POINTS};
use gltm_linalg::{Matrix, vector};
use rayon::prelude::*;

/// Values in one block of residuals, few enough to stay in cache.
const BLOCK: usize = 1 << 16;

/// A direction of the observations.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Axis {
    /// Down the F rows: frequency, in a spectrogram.
    First,
    /// Along the T columns: time.
    Second,
}

/// F × T matrices, each in a group.
#[derive(Clone, Debug)]
pub struct Observations {
    /// One observation a column, row after row.
    data: Matrix,
    shape: (usize, usize),
    groups: Vec<usize>,
    sizes: Vec<usize>,
    /// One group's mean a column.
    means: Matrix,
}

impl Observations {
    /// Takes over observations that lie one after another, each row after row. Groups are
    /// numbered from 0.
    pub fn new(
        values: Vec<f64>,
        shape: (usize, usize),
        groups: Vec<usize>,
    ) -> Result<Self, CvaError> {
        let ((rows, columns), n) = (shape, groups.len());
        if rows.max(columns) > MAX_POINTS {
            return Err(CvaError::TooManyPoints(rows.max(columns)));
        }
        if values.is_empty() || values.len() != n * rows * columns {
            return Err(CvaError::Shape { values: values.len(), observations: n, rows, columns });
        }
        let count = groups.iter().max().map_or(0, |last| last.saturating_add(1));
        if count < 2 || count > n {
            return Err(CvaError::Groups);
        }
        let mut sizes = vec![0; count];
        groups.iter().for_each(|&group| sizes[group] += 1);
        if sizes.contains(&0) {
            return Err(CvaError::Groups);
        }
        let data = Matrix::from_vec(rows * columns, n, values);
        let mut means = Matrix::zeros(rows * columns, count);
        for (x, &group) in data.columns().zip(&groups) {
            vector::add_scaled(means.col_mut(group), 1.0 / sizes[group] as f64, x);
        }
        let is_fit = |x: &[f64]| x.iter().all(|value| value.abs() < 1e150);
        if !is_fit(means.values()) {
            return Err(CvaError::NotFinite(
                data.columns().position(|x| !is_fit(x)).unwrap_or(0) + 1,
            ));
        }
        Ok(Self { data, shape, groups, sizes, means })
    }

    /// The number of observations.
    pub fn n(&self) -> usize {
        self.groups.len()
    }

    /// F and T.
    pub fn shape(&self) -> (usize, usize) {
        self.shape
    }

    /// Each observation's group.
    pub fn groups(&self) -> &[usize] {
        &self.groups
    }

    /// The number of observations in each group.
    pub fn sizes(&self) -> &[usize] {
        &self.sizes
    }

    /// The points along a direction, and along the other.
    pub(crate) fn extent(&self, axis: Axis) -> (usize, usize) {
        if axis == Axis::First { self.shape } else { (self.shape.1, self.shape.0) }
    }

    pub(crate) fn observation(&self, index: usize) -> &[f64] {
        self.data.col(index)
    }

    pub(crate) fn grand_mean(&self) -> Vec<f64> {
        let mut mean = vec![0.0; self.means.rows()];
        for (own, &size) in self.means.columns().zip(&self.sizes) {
            vector::add_scaled(&mut mean, size as f64 / self.n() as f64, own);
        }
        mean
    }

    /// Some observations less their groups' means, one after another.
    pub(crate) fn residuals(&self, which: std::ops::Range<usize>) -> Vec<f64> {
        let mut values = Vec::with_capacity(which.len() * self.data.rows());
        for a in which {
            values.extend(
                self.data
                    .col(a)
                    .iter()
                    .zip(self.means.col(self.groups[a]))
                    .map(|(x, mean)| x - mean),
            );
        }
        values
    }

    /// Matrices that lie one after another, as vectors along `axis`, one a column.
    pub(crate) fn vectors(&self, axis: Axis, values: Vec<f64>) -> Matrix {
        let (f, t) = self.shape;
        if axis == Axis::Second {
            return Matrix::from_vec(t, values.len() / t, values);
        }
        let mut turned = Vec::with_capacity(values.len());
        for x in values.chunks_exact(f * t) {
            (0..t).for_each(|column| turned.extend((0..f).map(|row| x[row * t + column])));
        }
        Matrix::from_vec(f, values.len() / f, turned)
    }

    /// Σ X Xᵀ and Σ Xᵀ X.
    fn scatter(&self, values: Vec<f64>) -> [Matrix; 2] {
        let (f, t) = self.shape;
        let rows = Matrix::from_vec(t, values.len() / t, values);
        [rows.inner_squares_of_runs(f), rows.outer_square()]
    }

    /// The scatter within groups along each direction: W = Σ (X − X̄_g)(X − X̄_g)ᵀ and its twin.
    pub fn within(&self) -> [Matrix; 2] {
        let (n, (f, t)) = (self.n(), self.shape);
        let step = (BLOCK.max(4 * f.max(t).pow(2)) / (f * t)).max(1);
        let add = |mut total: [Matrix; 2], part: [Matrix; 2]| {
            total.iter_mut().zip(&part).for_each(|(total, part)| total.add_scaled(1.0, part));
            total
        };
        // Eight fixed shares, so that the order of the sums does not follow the thread count.
        let share = |k: usize| {
            let starts = (0..n).step_by(step).skip(k).step_by(8);
            starts.map(|start| self.scatter(self.residuals(start..n.min(start + step)))).reduce(add)
        };
        let shares: Vec<_> = (0..8).into_par_iter().filter_map(share).collect();
        shares.into_iter().reduce(add).expect("at least one observation")
    }

    /// The scatter between groups along each direction: B = Σ n_g (X̄_g − X̄)(X̄_g − X̄)ᵀ and its twin.
    pub fn between(&self) -> [Matrix; 2] {
        let grand = self.grand_mean();
        let entry =
            |k: usize, g: usize| (self.sizes[g] as f64).sqrt() * (self.means[(k, g)] - grand[k]);
        self.scatter(Matrix::from_fn(grand.len(), self.sizes.len(), entry).into_values())
    }

    /// For each point along a direction, a scatter so small that it is only rounding error.
    pub(crate) fn noise_floor(&self, axis: Axis) -> Vec<f64> {
        let means = self.vectors(axis, self.means.values().to_vec());
        let largest =
            |i: usize| means.columns().fold(0.0, |top: f64, mean| top.max(mean[i] * mean[i]));
        (0..means.rows())
            .map(|i| 1e-26 * largest(i) * (self.n() * self.extent(axis).1) as f64)
            .collect()
    }
}
