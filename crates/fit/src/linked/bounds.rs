//! The moves that are left to a fit on the boundary of the admissible values.

use super::chart::Chart;
use gltm_linalg::{Eigen, Matrix, vector};
use gltm_tree::{Network, System};
use itertools::Itertools;

/// A variance below this is zero. It is what an edge at its bound leaves.
pub(crate) const NO_VARIANCE: f64 = 2e-6;
/// A weight below this is the optimiser's error.
const NO_WEIGHT: f64 = 1e-3;

/// The combinations of the nodes' own parts that have no variance, which span the null space of S.
/// Those of nodes that are tied to others come last, as one group.
fn null_vectors(network: &Network, system: &System) -> Vec<Vec<Vec<f64>>> {
    let ties = network.terms().iter().filter(|term| !term.kind.is_path());
    let tied = ties.flat_map(|tie| [tie.from, tie.to]).sorted().dedup().collect_vec();
    let spread = |nodes: &[usize], weights: &[f64]| {
        let mut all = vec![0.0; network.nodes()];
        nodes
            .iter()
            .zip(weights)
            .filter(|pair| pair.1.abs() > NO_WEIGHT)
            .for_each(|(&node, &weight)| all[node] = weight);
        all
    };
    let alone = (0..network.nodes())
        .filter(|node| system.own_variances()[*node] < NO_VARIANCE && !tied.contains(node));
    let mut groups = alone.map(|node| vec![spread(&[node], &[1.0])]).collect_vec();
    if !tied.is_empty() {
        let Eigen { values, vectors } = Eigen::new(&system.own_covariances().block(&tied));
        let null = vectors.columns().zip(values).filter(|pair| pair.1 < NO_VARIANCE);
        groups.push(null.map(|(weights, _)| spread(&tied, weights)).collect());
    }
    groups
}

/// The nodes whose own part is nothing, or is made up of other nodes' own parts.
pub(crate) fn bounded_nodes(network: &Network, system: &System) -> Vec<usize> {
    let null = null_vectors(network, system).concat();
    (0..network.nodes()).filter(|&node| null.iter().any(|weights| weights[node] != 0.0)).collect()
}

/// The moves of the terms that keep wᵀSw′ at zero for all null vectors.
pub(crate) struct Freedom {
    /// One move a column.
    pub moves: Matrix,
    /// One term for each constraint, which follows the others.
    pub held: Vec<usize>,
}

impl Freedom {
    /// By Gauss and Jordan's elimination. The chart's free atoms must be the terms.
    pub fn new(network: &Network, chart: &Chart, holds_bounds: bool) -> Self {
        let mut rows: Vec<(usize, Vec<f64>)> = Vec::new();
        let groups = if holds_bounds { null_vectors(network, chart.system) } else { Vec::new() };
        for group in groups {
            for (a, b) in
                group.iter().enumerate().flat_map(|(k, a)| group[k..].iter().map(move |b| (a, b)))
            {
                let of_atom = |&[i, j]: &[usize; 2]| {
                    if j < a.len() { a[i] * b[j] + a[j] * b[i] } else { 0.0 }
                };
                let mut row = chart.reduce(&chart.atoms.iter().map(of_atom).collect_vec());
                for (pivot, earlier) in &rows {
                    let weight = -row[*pivot];
                    vector::add_scaled(&mut row, weight, earlier);
                }
                let pivot = row.iter().position_max_by(|x, y| x.abs().total_cmp(&y.abs()));
                let Some(pivot) = pivot.filter(|&pivot| row[pivot].abs() > NO_WEIGHT) else {
                    continue;
                };
                let row = row.iter().map(|entry| entry / row[pivot]).collect_vec();
                for (_, earlier) in &mut rows {
                    let weight = -earlier[pivot];
                    vector::add_scaled(earlier, weight, &row);
                }
                rows.push((pivot, row));
            }
        }
        let (terms, held) = (network.terms().len(), rows.iter().map(|row| row.0).collect_vec());
        let free = (0..terms).filter(|term| !held.contains(term)).collect_vec();
        let mut moves = Matrix::zeros(terms, free.len());
        for (column, &term) in free.iter().enumerate() {
            moves[(term, column)] = 1.0;
            rows.iter().for_each(|(pivot, row)| moves[(*pivot, column)] = -row[term]);
        }
        Self { moves, held }
    }
}
