//! Which way a tree pairs any four leaves.

use crate::Tree;
use gltm_linalg::Matrix;

/// Four variables [a, b, c, d] paired as ab|cd. Its tetrad is σ_ac σ_bd − σ_ad σ_bc.
pub type Quartet = [usize; 4];

/// The number of edges between each two leaves, which answers quartet queries in constant time.
#[derive(Clone, Debug)]
pub struct Paths {
    lengths: Matrix,
}

impl Paths {
    /// Measures a tree, in O(m²) time and memory.
    pub fn new(tree: &Tree) -> Self {
        let mut depth = vec![0.0; tree.nodes()];
        (0..tree.edges()).rev().for_each(|node| depth[node] = depth[tree.parent(node)] + 1.0);
        let mut lengths = Matrix::zeros(tree.leaves(), tree.leaves());
        tree.for_each_pair(|i, j, top| {
            lengths.set_both(i, j, depth[i] + depth[j] - 2.0 * depth[top]);
        });
        Self { lengths }
    }

    /// From lengths whose sums count as equal when they differ by less than a half.
    pub(crate) fn of_lengths(lengths: Matrix) -> Self {
        Self { lengths }
    }

    /// The path lengths.
    pub fn lengths(&self) -> &Matrix {
        &self.lengths
    }

    /// The four leaves as the tree pairs them, or `None` if they meet at one node.
    #[inline]
    pub fn resolve(&self, [a, b, c, d]: [usize; 4]) -> Option<Quartet> {
        let within = |[a, b, c, d]: Quartet| self.lengths[(a, b)] + self.lengths[(c, d)];
        let (first, second) = (within([a, b, c, d]), within([a, c, b, d]));
        if first != second {
            return Some(if first < second { [a, b, c, d] } else { [a, c, b, d] });
        }
        (within([a, d, b, c]) < first).then_some([a, d, b, c])
    }

    /// Whether the tree makes the tetrad of this quartet vanish.
    #[inline]
    pub fn implies(&self, [a, b, c, d]: Quartet) -> bool {
        let lengths = &self.lengths;
        (lengths[(a, c)] + lengths[(b, d)] - lengths[(a, d)] - lengths[(b, c)]).abs() < 0.5
    }
}

impl Tree {
    /// Calls `visit(i, j, top)` once for each two leaves, with the highest node on their path.
    pub fn for_each_pair(&self, mut visit: impl FnMut(usize, usize, usize)) {
        for top in self.leaves()..self.nodes() {
            for &child in self.children(top) {
                let earlier = &self.written[self.runs[top].start..self.runs[child].start];
                for &j in self.below(child) {
                    earlier.iter().for_each(|&i| visit(i, j, top));
                }
            }
        }
    }
}
