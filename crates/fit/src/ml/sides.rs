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
