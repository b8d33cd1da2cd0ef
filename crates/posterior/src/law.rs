//! Inverse Wishart correlation matrices, one draw a SIMD lane.

use crate::{PosteriorError, Prior};
use gltm_linalg::simd::{self, Isa, Kernel, Lanes, MAX_WIDTH};
use gltm_linalg::{Cholesky, Matrix};
use gltm_stats::{SampleError, Stream};

/// Draws whose χ² variates are made together.
const ROUND: usize = 256;

/// The law of the correlations of Σ ~ IW(dof, Ψ).
#[derive(Clone, Debug)]
pub struct InverseWishart {
    /// Ψ at unit diagonal, which has the same law of correlations.
    centre: Matrix,
    factor: Cholesky,
    /// dof − m, which every marginal block shares.
    excess: f64,
}

/// The place of the pair (i, j), i ≠ j, in a packed triangle without its diagonal.
#[inline(always)]
pub(crate) fn slot(i: usize, j: usize) -> usize {
    i.max(j) * (i.max(j) - 1) / 2 + i.min(j)
}

/// Receives the draws.
pub(crate) trait Visitor {
    /// `r` holds the correlations by [`slot`], and `live` has a bit for each lane that counts.
    fn visit<I: Isa>(&mut self, r: &[Lanes<I>], live: u16);
}

impl InverseWishart {
    /// The posterior IW(prior dof + ν, prior scale × I + νR) after correlations R on ν degrees of
    /// freedom. With ν = 0 it is the prior.
    pub fn posterior(r: &Matrix, dof: usize, prior: Prior) -> Result<Self, PosteriorError> {
        let (m, nu) = (r.rows(), dof as f64);
        SampleError::check_square(r, m)?;
        PosteriorError::check_size(m)?;
        let prior_excess = prior.dof.map_or(0.0, |dof| dof - m as f64);
        if !(prior_excess > -1.0 && prior_excess.is_finite()) {
            return Err(PosteriorError::PriorDof(m - 1));
        }
        if !(prior.scale > 0.0 && prior.scale.is_finite()) {
            return Err(PosteriorError::PriorScale);
        }
        let shrink = nu / (nu + prior.scale);
        let centre = Matrix::symmetric(m, |i, j| if i == j { 1.0 } else { shrink * r[(i, j)] });
        let factor = Cholesky::new(&centre).map_err(|_| PosteriorError::PriorScale)?;
        Ok(Self { centre, factor, excess: prior_excess + nu })
    }

    /// The number of variables.
    pub fn m(&self) -> usize {
        self.centre.rows()
    }

    /// The marginal law of three or more variables, which is inverse Wishart too.
    pub fn marginal(&self, variables: &[usize]) -> Result<Self, PosteriorError> {
        PosteriorError::check_size(variables.len())?;
        PosteriorError::check_distinct(variables, self.m())?;
        let centre = self.centre.block(variables);
        let factor = Cholesky::new(&centre).map_err(|_| PosteriorError::PriorScale)?;
        Ok(Self { centre, factor, excess: self.excess })
    }

    pub(crate) fn centre(&self) -> &Matrix {
        &self.centre
    }

    pub(crate) fn excess(&self) -> f64 {
        self.excess
    }

    /// Correlation matrices: the very draws that [`Checks::count`](crate::Checks::count) sees.
    pub fn draw(&self, draws: usize, stream: &mut Stream) -> Vec<Matrix> {
        struct Collect(usize, Vec<Matrix>);
        impl Visitor for Collect {
            fn visit<I: Isa>(&mut self, r: &[Lanes<I>], live: u16) {
                for lane in 0..live.count_ones() as usize {
                    let entry = |i, j| if i == j { 1.0 } else { r[slot(i, j)].lane(lane) };
                    self.1.push(Matrix::symmetric(self.0, entry));
                }
            }
        }
        let mut collect = Collect(self.m(), Vec::with_capacity(draws));
        self.visit(draws, stream, &mut collect);
        collect.1
    }

    pub(crate) fn visit(&self, draws: usize, stream: &mut Stream, visitor: &mut impl Visitor) {
        if draws > 0 {
            simd::run(Draws { law: self, draws, stream, visitor });
        }
    }
}

struct Draws<'a, V> {
    law: &'a InverseWishart,
    draws: usize,
    stream: &'a mut Stream,
    visitor: &'a mut V,
}

impl<V: Visitor> Kernel for Draws<'_, V> {
    type Output = ();

    /// Variates are laid out for [`MAX_WIDTH`] lanes whatever the CPU has.
    #[inline(always)]
    fn run<I: Isa>(self, isa: I) {
        let m = self.law.m();
        let pairs = m * (m - 1) / 2;
        let round = ROUND.min(self.draws.next_multiple_of(MAX_WIDTH));
        // As many normal variates at a time as stay in the first cache.
        let group = (1024 / (pairs * MAX_WIDTH)).clamp(1, round / MAX_WIDTH) * MAX_WIDTH;
        let mut variates = vec![0.0; m * round + pairs * group];
        let (squares, normals) = variates.split_at_mut(m * round);
        let mut lanes = vec![Lanes::splat(isa, 0.0); 2 * pairs + 2 * m];
        let (triangle, rest) = lanes.split_at_mut(pairs);
        let (rows, diagonal) = rest.split_at_mut(pairs + m);

        for start in (0..self.draws).step_by(round) {
            let count = round.min(self.draws - start);
            for (i, values) in squares.chunks_exact_mut(round).enumerate() {
                self.stream.fill_chi_square(self.law.excess + 1.0 + i as f64, values);
            }
            for draw in (0..count).step_by(I::WIDTH) {
                if draw % group == 0 {
                    let wanted = group.min((count - draw).next_multiple_of(MAX_WIDTH));
                    self.stream.fill_normal(&mut normals[..pairs * wanted]);
                }
                let one = Lanes::splat(isa, 1.0);
                for (i, inverse) in diagonal.iter_mut().enumerate() {
                    *inverse = one / Lanes::load(isa, &squares[i * round + draw..]).sqrt();
                }
                let first = draw % group / MAX_WIDTH * pairs * MAX_WIDTH + draw % MAX_WIDTH;
                for (k, entry) in triangle.iter_mut().enumerate() {
                    *entry = Lanes::load(isa, &normals[first + k * MAX_WIDTH..]);
                }
                unit_rows(isa, self.law.factor.lower(), diagonal, triangle, rows);
                correlations(isa, m, rows, triangle);
                let live = Lanes::<I>::ALL >> I::WIDTH.saturating_sub(count - draw);
                self.visitor.visit(triangle, live);
            }
        }
    }
}

/// Solves C A = L row by row, and scales each row to length one.
///
/// A is the Bartlett factor: `below` holds its rows without the diagonal, and `inverse_diagonal`
/// the rest. Then Σ = C Cᵀ, and no matrix is inverted.
#[inline(always)]
fn unit_rows<I: Isa>(
    isa: I,
    lower: &Matrix,
    inverse_diagonal: &[Lanes<I>],
    below: &[Lanes<I>],
    mut rows: &mut [Lanes<I>],
) {
    for i in 0..inverse_diagonal.len() {
        let row;
        (row, rows) = rows.split_at_mut(i + 1);
        for (j, entry) in row.iter_mut().enumerate() {
            *entry = Lanes::splat(isa, lower[(i, j)]);
        }
        let mut length = Lanes::splat(isa, 0.0);
        // Two entries a pass, which halves the loads and stores that bound this loop.
        for k in (1..=i).rev().step_by(2) {
            let (upper, lower) = (&below[slot(0, k)..][..k], &below[slot(0, k) + 1 - k..][..k - 1]);
            let first = row[k] * inverse_diagonal[k];
            let second = (row[k - 1] - first * upper[k - 1]) * inverse_diagonal[k - 1];
            (row[k], row[k - 1]) = (first, second);
            length = length + (first * first + second * second);
            for ((entry, &a), &b) in row[..k - 1].iter_mut().zip(upper).zip(lower) {
                *entry = *entry - (first * a + second * b);
            }
        }
        if i % 2 == 0 {
            row[0] = row[0] * inverse_diagonal[0];
            length = length + row[0] * row[0];
        }
        let scale = Lanes::splat(isa, 1.0) / length.sqrt();
        for entry in row {
            *entry = *entry * scale;
        }
    }
}

/// The inner products of the rows, for two of the longer rows a pass.
#[inline(always)]
fn correlations<I: Isa>(isa: I, m: usize, rows: &[Lanes<I>], out: &mut [Lanes<I>]) {
    for j in (1..m).rev().step_by(2) {
        let (long, other) = (&rows[j * (j + 1) / 2..][..j], &rows[j * (j - 1) / 2..][..j]);
        for i in 0..j {
            let [mut first, mut second] = [Lanes::splat(isa, 0.0); 2];
            for ((&a, &b), &c) in rows[i * (i + 1) / 2..][..=i].iter().zip(long).zip(other) {
                (first, second) = (first + a * b, second + a * c);
            }
            out[j * (j - 1) / 2 + i] = first;
            if i + 1 < j {
                out[(j - 1) * (j - 2) / 2 + i] = second;
            }
        }
    }
}
