//! Means and scatter, accumulated block by block.

use crate::{Centring, SampleError};
use gltm_linalg::{Matrix, vector};
use rayon::prelude::*;

/// Rows in one block of [`Moments::of`].
const BLOCK: usize = 2048;

/// The count, mean and centred scatter of complete rows. Blocks merge, so rows can stream.
#[derive(Clone, Debug)]
pub struct Moments {
    n: usize,
    mean: Vec<f64>,
    scatter: Matrix,
}

impl Moments {
    /// The moments of no rows.
    pub fn empty(variables: usize) -> Self {
        Self { n: 0, mean: vec![0.0; variables], scatter: Matrix::zeros(variables, variables) }
    }

    /// The number of rows.
    pub fn n(&self) -> usize {
        self.n
    }

    /// The mean of each variable.
    pub fn mean(&self) -> &[f64] {
        &self.mean
    }

    /// Σ (x − mean)(x − mean)ᵀ.
    pub fn scatter(&self) -> &Matrix {
        &self.scatter
    }

    /// The moments of observations, one a column.
    pub fn of(observations: &Matrix) -> Self {
        let (variables, values) = (observations.rows(), observations.values());
        let mut total = Self::empty(variables);
        // A few blocks at a time, because each holds a whole scatter matrix.
        for group in values.chunks(variables.max(1) * BLOCK * 8) {
            let blocks = group.par_chunks(variables * BLOCK);
            let blocks: Vec<Self> = blocks.map(|block| Self::of_block(variables, block)).collect();
            blocks.iter().for_each(|block| total.add(block));
        }
        total
    }

    fn of_block(variables: usize, values: &[f64]) -> Self {
        let n = values.len() / variables;
        // Measuring from the first row keeps a large offset from costing digits, and makes the
        // scatter of a constant exactly zero.
        let origin = &values[..variables];
        let mut centred = Matrix::from_vec(variables, n, values.to_vec());
        let mut mean = vec![0.0; variables];
        for row in centred.values_mut().chunks_exact_mut(variables) {
            vector::add_scaled(row, -1.0, origin);
            vector::add_scaled(&mut mean, 1.0 / n as f64, row);
        }
        for row in centred.values_mut().chunks_exact_mut(variables) {
            vector::add_scaled(row, -1.0, &mean);
        }
        vector::add_scaled(&mut mean, 1.0, origin);
        Self { n, mean, scatter: centred.outer_square() }
    }

    /// The covariance matrix S/ν.
    pub fn covariance(&self, centring: Centring) -> Matrix {
        let about_zero = if centring == Centring::KnownZero { self.n as f64 } else { 0.0 };
        let dof = centring.dof(self.n) as f64;
        Matrix::symmetric(self.mean.len(), |i, j| {
            (self.scatter[(i, j)] + about_zero * self.mean[i] * self.mean[j]) / dof
        })
    }

    /// Adds the rows of `other`, which must have as many variables.
    pub fn merge(&mut self, other: &Self) -> Result<(), SampleError> {
        SampleError::check_square(&other.scatter, self.mean.len())?;
        self.add(other);
        Ok(())
    }

    fn add(&mut self, other: &Self) {
        if other.n == 0 {
            return;
        }
        let share = other.n as f64 / (self.n + other.n) as f64;
        let mut shift = other.mean.clone();
        vector::add_scaled(&mut shift, -1.0, &self.mean);
        self.scatter.add_scaled(1.0, &other.scatter);
        for j in 0..shift.len() {
            vector::add_scaled(self.scatter.col_mut(j), self.n as f64 * share * shift[j], &shift);
        }
        vector::add_scaled(&mut self.mean, share, &shift);
        self.n += other.n;
    }
}
