//! The two sides of each edge, as vectors over the leaves.
//!
//! For an edge e, u_e holds the correlations of the leaves below it with its lower node, and v_e
//! those of the other leaves with its upper node. Then ∂Σ/∂θ_e = u_e v_eᵀ + v_e u_eᵀ.

use gltm_linalg::{Matrix, simd, vector};
use gltm_tree::Tree;

/// M [u_0 … u_E−1, v_0 … v_E−1] for a matrix M with one column a leaf, in two sweeps of the tree.
pub(crate) fn times_sides(tree: &Tree, edges: &[f64], matrix: &Matrix) -> Matrix {
    let (count, rows) = (edges.len(), matrix.rows());
    let mut out = Matrix::zeros(rows, 2 * count);
    out.values_mut()[..matrix.values().len()].copy_from_slice(matrix.values());
    let mut running = vec![0.0; rows];
    simd::widen(
        #[inline(always)]
        || {
            for edge in (0..count).filter(|&edge| tree.parent(edge) != tree.root()) {
                let (above, own) = out.col_pair(tree.parent(edge), edge);
                vector::add_scaled(above, edges[edge], own);
            }
            // A child's v adds up what is above its parent, its earlier siblings and its later ones.
            for node in (tree.leaves()..tree.nodes()).rev() {
                running.fill(0.0);
                if node != tree.root() {
                    vector::add_scaled(&mut running, edges[node], out.col(count + node));
                }
                for &child in tree.children(node) {
                    out.col_mut(count + child).copy_from_slice(&running);
                    vector::add_scaled(&mut running, edges[child], out.col(child));
                }
                running.fill(0.0);
                for &child in tree.children(node).iter().rev() {
                    vector::add_scaled(out.col_mut(count + child), 1.0, &running);
                    vector::add_scaled(&mut running, edges[child], out.col(child));
                }
            }
        },
    );
    out
}

/// aᵀ M b for every two side vectors a and b of a symmetric M, in O(m²).
pub(crate) fn forms(tree: &Tree, edges: &[f64], matrix: &Matrix) -> Matrix {
    times_sides(tree, edges, &times_sides(tree, edges, matrix).transpose())
}

/// ½ tr(M ∂²Σ/∂θ_e∂θ_f) for every two edges, from the [`forms`] of M. That derivative joins the far
/// sides of the two edges by the path between them.
pub(crate) fn curvature(tree: &Tree, edges: &[f64], forms: &Matrix) -> Matrix {
    let paths = tree.node_correlations(edges).expect("one correlation an edge");
    Matrix::symmetric(edges.len(), |e, f| match e == f {
        true => 0.0,
        false if tree.is_below(e, f) => paths[(tree.parent(e), f)] * forms[(e, edges.len() + f)],
        false => paths[(tree.parent(e), tree.parent(f))] * forms[(e, f)],
    })
}

/// The sum over pairs of W_ij ∂ρ_ij/∂θ_e ∂ρ_ij/∂θ_f for every two edges, in O(m²). Only pairs whose
/// path has both edges count, and their other edges enter squared.
pub(crate) fn weighted_information(tree: &Tree, edges: &[f64], weights: &Matrix) -> Matrix {
    let squares: Vec<f64> = edges.iter().map(|edge| edge * edge).collect();
    let forms = forms(tree, &squares, weights);
    let mut information = curvature(tree, &squares, &forms).rescaled(edges);
    (0..edges.len()).for_each(|e| information[(e, e)] = forms[(e, edges.len() + e)]);
    information
}
