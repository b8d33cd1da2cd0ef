//! What Newton's method minimises, as a function of the correlations that a model implies.

use super::sides::{forms, times_sides, weighted_information};
use gltm_linalg::{Cholesky, Matrix, vector};
use gltm_stats::ordinal::{PairLikelihood, Polychoric};
use gltm_tree::Tree;

/// Minus twice a log-likelihood, for one row.
#[derive(Clone, Copy)]
pub(crate) enum Objective<'a> {
    /// ln det Σ + tr(Σ⁻¹C), for this C.
    Gaussian(&'a Matrix),
    /// That of the pairs, each taken alone.
    Pairwise(&'a Polychoric),
}

/// What an objective's derivatives at some correlations are made from.
pub(crate) enum Local<'a> {
    Gaussian { target: &'a Matrix, precision: Matrix },
    Pairwise(PairLikelihood),
}

impl<'a> Objective<'a> {
    pub fn at(self, implied: &Matrix) -> Option<(f64, Local<'a>)> {
        match self {
            Self::Gaussian(target) => {
                let factor = Cholesky::new(implied).ok()?;
                let precision = factor.inverse();
                Some((
                    factor.log_det() + precision.inner(target),
                    Local::Gaussian { target, precision },
                ))
            }
            Self::Pairwise(pairs) => {
                pairs.likelihood(implied).map(|found| (-2.0 * found.value, Local::Pairwise(found)))
            }
        }
    }
}

impl Local<'_> {
    /// W, the derivative in Σ. For the Gaussian objective that is K − KCK.
    pub fn derivative(&self, implied: &Matrix) -> Matrix {
        match self {
            Self::Gaussian { target, precision } => precision.sandwich(&implied.plus(-1.0, target)),
            Self::Pairwise(pairs) => pairs.scores.scaled(-1.0),
        }
    }

    /// The expected information about each edge alone. `sides` are the edges' side vectors.
    pub fn informations(&self, tree: &Tree, edges: &[f64], sides: &Matrix) -> Vec<f64> {
        match self {
            Self::Gaussian { precision, .. } => {
                let (count, products) = (edges.len(), times_sides(tree, edges, precision));
                let form = |a: usize, b: usize| vector::dot(sides.col(a), products.col(b));
                let of_edge =
                    |u: usize| form(u, u) * form(count + u, count + u) + form(u, count + u).powi(2);
                (0..count).map(of_edge).collect()
            }
            Self::Pairwise(pairs) => weighted_information(tree, edges, &pairs.expected).diagonal(),
        }
    }

    /// The Hessian in the edges, but for the curvature of Σ itself. `w` holds the [`forms`] of the
    /// derivative. For the Gaussian objective it is tr((K − 2W) Σ_e K Σ_f).
    pub fn flat_hessian(&self, tree: &Tree, edges: &[f64], w: &Matrix) -> Matrix {
        match self {
            Self::Gaussian { precision, .. } => {
                let (count, k) = (edges.len(), forms(tree, edges, precision));
                let sides: Vec<[usize; 2]> = (0..count).map(|edge| [edge, count + edge]).collect();
                gaussian_hessian(&sides, &k, &k.plus(-2.0, w))
            }
            Self::Pairwise(pairs) => weighted_information(tree, edges, &pairs.observed).scaled(2.0),
        }
    }
}

/// tr(K ∂Σ Y ∂Σ′) for every two directions, from the forms of K and Y in their vectors.
pub(crate) fn gaussian_hessian(directions: &[[usize; 2]], k: &Matrix, y: &Matrix) -> Matrix {
    let columns: Vec<[&[f64]; 4]> =
        directions.iter().map(|&[a, b]| [k.col(a), k.col(b), y.col(a), y.col(b)]).collect();
    Matrix::symmetric(directions.len(), |e, f| {
        let ([u, v], [ka, kb, ya, yb]) = (directions[e], columns[f]);
        ka[v] * yb[u] + kb[v] * ya[u] + ka[u] * yb[v] + kb[u] * ya[v]
    })
}
