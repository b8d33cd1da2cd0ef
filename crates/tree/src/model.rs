//! A tree with a correlation on each edge.

use crate::{Seed, Tree, TreeError};
use gltm_linalg::Matrix;
use gltm_stats::{Rows, Stream};

/// Rows that share one random stream.
const BLOCK: usize = 1024;

/// An edge this close to ±1 is at its bound. Optimisers land on the bound itself, and anything
/// nearer than this is rounding error.
const AT_BOUND: f64 = 1e-6;

/// Whether an edge with this correlation is at ±1, where the nodes at its ends are one.
pub fn is_at_bound(correlation: f64) -> bool {
    correlation.abs() >= 1.0 - AT_BOUND
}

/// A Gaussian latent tree model in which every node has variance one.
#[derive(Clone, Debug)]
pub struct Model {
    tree: Tree,
    edges: Vec<f64>,
}

impl Model {
    /// The model with these correlations, in the tree's order of edges: the leaves' come first.
    pub fn new(mut tree: Tree, edges: Vec<f64>) -> Result<Self, TreeError> {
        tree.check_count(&edges)?;
        if let Some(edge) = edges.iter().position(|rho| !(-1.0..=1.0).contains(rho)) {
            return Err(TreeError::Correlations(format!(
                "{} has the correlation {}, outside [-1, 1]; a negative length gives that",
                describe(&tree, edge),
                edges[edge]
            )));
        }
        tree.correlations = edges.iter().copied().map(Some).collect();
        Ok(Self { tree, edges })
    }

    /// The model that a tree's text gives, by `[&rho=…]` comments or lengths.
    pub fn from_annotations(tree: Tree) -> Result<Self, TreeError> {
        let lacking = |edge| {
            let edge = describe(&tree, edge);
            TreeError::Correlations(format!("{edge} has neither a length nor a [&rho=…] comment"))
        };
        let edges =
            (0..tree.edges()).map(|edge| tree.correlation(edge).ok_or_else(|| lacking(edge)));
        let edges = edges.collect::<Result<_, _>>()?;
        Self::new(tree, edges)
    }

    /// A model whose edges are uniform between `low` and `high`.
    pub fn random(tree: Tree, low: f64, high: f64, seed: Seed) -> Result<Self, TreeError> {
        let mut stream = seed.child("edges", 0).stream(0);
        let edges = (0..tree.edges()).map(|_| stream.uniform(low, high)).collect();
        Self::new(tree, edges)
    }

    /// The tree, which carries the correlations and so writes them in its Newick.
    pub fn tree(&self) -> &Tree {
        &self.tree
    }

    /// The correlation of each edge.
    pub fn edges(&self) -> &[f64] {
        &self.edges
    }

    /// The correlations of the leaves: ρ_ij is the product along the path from i to j.
    pub fn correlation(&self) -> Matrix {
        let leaves: Vec<usize> = (0..self.tree.leaves()).collect();
        self.node_correlations().block(&leaves)
    }

    /// The correlations of all nodes, hidden ones too.
    pub fn node_correlations(&self) -> Matrix {
        self.tree.node_correlations(&self.edges).expect("one correlation an edge")
    }

    /// `n` Gaussian rows with mean zero and variance one.
    pub fn simulate(&self, n: usize, seed: Seed) -> Rows {
        let values = self.simulate_blocks(n, seed).flatten().collect();
        Rows::new(self.tree.names(), values).expect("finite values of distinct leaves")
    }

    /// The same rows a block at a time, for more of them than memory holds.
    pub fn simulate_blocks(&self, n: usize, seed: Seed) -> impl Iterator<Item = Vec<f64>> {
        let seed = seed.child("rows", 0);
        (0..n.div_ceil(BLOCK)).map(move |block| {
            self.draw(BLOCK.min(n - block * BLOCK), &mut seed.stream(block), Stream::fill_normal)
        })
    }

    /// `n` rows, one after another, whose nodes receive the noise that `fill` makes. Any noise
    /// that is uncorrelated with variance one gives the model's correlations.
    pub fn draw(
        &self,
        n: usize,
        stream: &mut Stream,
        fill: impl Fn(&mut Stream, &mut [f64]),
    ) -> Vec<f64> {
        let own: Vec<f64> = self.edges.iter().map(|rho| (1.0 - rho * rho).sqrt()).collect();
        let mut nodes = vec![0.0; self.tree.nodes()];
        let mut values = Vec::with_capacity(n * self.tree.leaves());
        for _ in 0..n {
            fill(stream, &mut nodes);
            for e in (0..self.tree.edges()).rev() {
                nodes[e] = self.edges[e] * nodes[self.tree.parent(e)] + own[e] * nodes[e];
            }
            values.extend_from_slice(&nodes[..self.tree.leaves()]);
        }
        values
    }
}

fn describe(tree: &Tree, edge: usize) -> String {
    match tree.label(edge) {
        Some(label) => format!("the edge to `{label}`"),
        None => format!("an inner edge above `{}`", tree.names()[tree.below(edge)[0]]),
    }
}

impl Tree {
    /// The correlations of all nodes, hidden ones too, when the edges have these correlations.
    pub fn node_correlations(&self, edges: &[f64]) -> Result<Matrix, TreeError> {
        self.check_count(edges)?;
        let mut all = Matrix::identity(self.nodes());
        // No later node is below this one, so its paths to them all pass through its parent.
        for node in (0..self.edges()).rev() {
            for other in node + 1..self.nodes() {
                all.set_both(other, node, edges[node] * all[(other, self.parent(node))]);
            }
        }
        Ok(all)
    }

    fn check_count(&self, edges: &[f64]) -> Result<(), TreeError> {
        match (edges.len(), self.edges()) {
            (have, need) if have == need => Ok(()),
            (have, need) => {
                Err(TreeError::Correlations(format!("{have} correlations for {need} edges")))
            }
        }
    }
}
