//! The covariances of a network's nodes.

use crate::{Network, Term};
use gltm_linalg::{Matrix, simd, vector};

/// A network at some values: each node is the weighted sum of its parents, plus a part of its own.
///
/// With the weights in A and the own parts' covariances in S, the nodes' covariances are C = B S Bᵀ,
/// where B = (I − A)⁻¹. Every derivative of C is u vᵀ + v uᵀ for two columns of [B C].
///
/// Like indexing a slice, it panics on values that are not one for each term.
#[derive(Clone, Debug)]
pub struct System {
    /// Parent, child and weight, in the order of the children.
    paths: Vec<(usize, usize, f64)>,
    ties: Vec<(usize, usize, f64)>,
    own: Vec<f64>,
    vectors: Matrix,
}

impl System {
    /// `values` has one number for each term. It may go on with the variance of each leaf's own part;
    /// every other node's is what brings its variance to one, even if that is negative.
    pub fn new(network: &Network, values: &[f64]) -> Self {
        let (terms, nodes) = (network.terms(), network.nodes());
        let (mut paths, mut ties) = (Vec::new(), Vec::new());
        for (&Term { kind, from, to, .. }, &value) in terms.iter().zip(values) {
            if kind.is_path() { &mut paths } else { &mut ties }.push((from, to, value));
        }
        paths.sort_by_key(|path| path.1);
        let mut vectors = Matrix::from_fn(nodes, 2 * nodes, |i, j| f64::from(i == j));
        let mut system = Self { paths, ties, own: vec![1.0; nodes], vectors: Matrix::zeros(0, 0) };
        system.sweep_up(&mut vectors);

        let Self { ties, own, .. } = &mut system;
        for &(i, j, value) in &*ties {
            // Only a node below both ends gains variance from a tie.
            let effects = vectors.col(i).iter().zip(vectors.col(j)).take(i.min(j) + 1);
            own.iter_mut().zip(effects).for_each(|(left, (a, b))| *left -= 2.0 * value * a * b);
        }
        for node in (network.leaves()..nodes).rev() {
            let variance = own[node];
            own[..node]
                .iter_mut()
                .zip(vectors.col(node))
                .for_each(|(left, b)| *left -= variance * b * b);
        }
        let given = &values[terms.len()..];
        own[..given.len()].copy_from_slice(given);
        system.sweep_down(&mut vectors);
        Self { vectors, ..system }
    }

    /// [B C], with one row a node.
    pub fn vectors(&self) -> &Matrix {
        &self.vectors
    }

    /// The covariance of two nodes.
    pub fn covariance(&self, i: usize, j: usize) -> f64 {
        self.vectors[(i, self.own.len() + j)]
    }

    /// The covariances of the first `count` nodes.
    pub fn covariances(&self, count: usize) -> Matrix {
        Matrix::symmetric(count, |i, j| self.covariance(i, j))
    }

    /// The variance of each node's own part.
    pub fn own_variances(&self) -> &[f64] {
        &self.own
    }

    /// S. The values are admissible if it is positive semidefinite.
    pub fn own_covariances(&self) -> Matrix {
        let nodes = self.own.len();
        let mut all = Matrix::from_fn(nodes, nodes, |i, j| if i == j { self.own[i] } else { 0.0 });
        self.ties.iter().for_each(|&(i, j, value)| all.set_both(i, j, all[(i, j)] + value));
        all
    }

    /// M [B C], in two sweeps of the network. M has a column for each of the first nodes.
    pub fn times_vectors(&self, matrix: &Matrix) -> Matrix {
        let mut out = Matrix::zeros(matrix.rows(), 2 * self.own.len());
        out.values_mut()[..matrix.values().len()].copy_from_slice(matrix.values());
        self.sweep_up(&mut out);
        self.sweep_down(&mut out);
        out
    }

    /// aᵀ M b for every two columns a and b of [B C], for a symmetric M on the first nodes.
    pub fn forms(&self, matrix: &Matrix) -> Matrix {
        self.times_vectors(&self.times_vectors(matrix).transpose())
    }

    /// From M to M B, in the left half.
    fn sweep_up(&self, out: &mut Matrix) {
        add_columns(out, self.paths.iter().copied());
    }

    /// From M B in the left half to M B S Bᵀ in the right.
    fn sweep_down(&self, out: &mut Matrix) {
        let right = self.own.len();
        add_columns(out, self.own.iter().enumerate().map(|(node, &own)| (right + node, node, own)));
        add_columns(out, self.ties.iter().map(|&(i, j, value)| (right + i, j, value)));
        add_columns(out, self.ties.iter().map(|&(i, j, value)| (right + j, i, value)));
        add_columns(
            out,
            self.paths.iter().rev().map(|&(from, to, value)| (right + to, right + from, value)),
        );
    }

    /// Turns the nodes' own parts into the nodes.
    pub(crate) fn pass_down(&self, nodes: &mut [f64]) {
        self.paths.iter().rev().for_each(|&(from, to, value)| nodes[to] += value * nodes[from]);
    }
}

/// Each step adds to a target column a source column times a weight.
fn add_columns(out: &mut Matrix, steps: impl Iterator<Item = (usize, usize, f64)>) {
    simd::widen(
        #[inline(always)]
        || {
            for (target, source, weight) in steps {
                let (target, source) = out.col_pair(target, source);
                vector::add_scaled(target, weight, source);
            }
        },
    );
}
