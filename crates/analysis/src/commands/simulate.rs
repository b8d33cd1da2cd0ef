//! `simulate`, the one command that takes no data.

use crate::select::Trees;
use crate::{AnalysisError, Conflict, Given, Opt, SCHEMA_VERSION};
use gltm_stats::Seed;
use gltm_tree::{Model, Network, Tree, format::MAX_NODES, numbered_names};
use serde::Serialize;

/// Random edges are drawn from this range, unless another is given.
const USUAL_EDGES: (f64, f64) = (0.5, 0.9);
/// An edge below this leaves the leaves on its two sides as good as independent.
const NEGLIGIBLE: f64 = 0.01;
/// The most numbers in a serialised answer, which is built whole.
const MOST_SERIALISED: usize = 20_000_000;

/// Options of a [`Simulation`].
#[derive(Clone, Debug, Default)]
pub struct SimulationOptions {
    /// The tree. An edge is its `[&rho=…]`, or exp(−length), or random if none has either.
    pub tree: Option<Given>,
    /// Instead, draw a random binary tree with this many leaves.
    pub leaves: Option<usize>,
    /// Draw the edges uniformly from this range, whatever the tree says.
    pub edges: Option<(f64, f64)>,
    /// The number of rows.
    pub n: usize,
}

/// Gaussian rows from a tree, which are made as they are asked for.
#[derive(Clone, Debug)]
pub struct Simulation {
    model: Model,
    has_random_edges: bool,
    /// The leaves in the order of the columns.
    order: Vec<usize>,
    n: usize,
    seed: u64,
}

#[derive(Serialize)]
struct Whole {
    command: &'static str,
    notes: [(); 0],
    rows: Vec<Vec<f64>>,
    sample: Size,
    schema_version: u32,
    settings: Seeded,
    tree: String,
    version: &'static str,
}

#[derive(Serialize)]
struct Size {
    n: usize,
    variables: Vec<String>,
}

#[derive(Serialize)]
struct Seeded {
    seed: u64,
}

impl Simulation {
    /// Settles the tree and its edges.
    pub fn new(options: &SimulationOptions, seed: u64) -> Result<Self, AnalysisError> {
        let (tree, order) = match (&options.tree, options.leaves) {
            (Some(given), None) => {
                let tree = only_tree(given)?;
                let written = tree.written().to_vec();
                (tree, written)
            }
            (None, Some(m)) if m > MAX_NODES / 2 => {
                return Err(Conflict::OutOfRange(Opt::Leaves, 3.0, (MAX_NODES / 2) as f64).into());
            }
            (None, Some(m)) => {
                (Tree::random(&numbered_names(m), Seed(seed))?.into(), (0..m).collect())
            }
            (Some(_), Some(_)) => return Err(Conflict::Both(Opt::Tree, Opt::Leaves).into()),
            (None, None) => return Err(Conflict::Needed(Opt::Tree).into()),
        };
        let is_annotated = tree.terms().iter().any(|term| term.value.is_some());
        let has_random_edges = options.edges.is_some() || !is_annotated;
        let model = match options.edges.unwrap_or(USUAL_EDGES) {
            _ if !has_random_edges => tree.with_annotations()?,
            (low, high) if -1.0 <= low && low <= high && high <= 1.0 => {
                tree.topology().with_random_values(low, high, Seed(seed))?
            }
            _ => return Err(Conflict::EdgeRange.into()),
        };
        Ok(Self { model, has_random_edges, order, n: options.n, seed })
    }

    /// The tree with its edges.
    pub fn tree(&self) -> &Tree {
        self.model.tree()
    }

    /// The same with its links.
    pub fn network(&self) -> &Network {
        self.model.network()
    }

    /// Whether the edges were drawn at random.
    pub fn has_random_edges(&self) -> bool {
        self.has_random_edges
    }

    /// Whether most edges give next to no correlation, as branch lengths in years do.
    pub fn has_long_branches(&self) -> bool {
        2 * self.model.edges().iter().filter(|rho| rho.abs() < NEGLIGIBLE).count()
            > self.model.edges().len()
    }

    /// The columns' names.
    pub fn names(&self) -> Vec<String> {
        self.tree().names_of(&self.order)
    }

    /// The rows a block at a time, one after another.
    pub fn blocks(&self) -> impl Iterator<Item = Vec<f64>> {
        self.model.simulate_blocks(self.n, Seed(self.seed)).map(|block| {
            let rows = block.chunks(self.order.len());
            rows.flat_map(|row| self.order.iter().map(|&leaf| row[leaf])).collect()
        })
    }

    /// The answer that the command line prints as JSON.
    pub fn answer(&self) -> Result<impl Serialize, AnalysisError> {
        let m = self.order.len();
        if self.n.saturating_mul(m) > MOST_SERIALISED {
            return Err(Conflict::TooLargeForJson(MOST_SERIALISED).into());
        }
        let values: Vec<f64> = self.blocks().flatten().collect();
        Ok(Whole {
            command: "simulate",
            notes: [],
            rows: values.chunks(m).map(<[f64]>::to_vec).collect(),
            sample: Size { n: self.n, variables: self.names() },
            schema_version: SCHEMA_VERSION,
            settings: Seeded { seed: self.seed },
            tree: self.network().to_string(),
            version: env!("CARGO_PKG_VERSION"),
        })
    }
}

fn only_tree(given: &Given) -> Result<Network, AnalysisError> {
    let trees = Trees::new(std::slice::from_ref(given))?;
    trees.at_most_one()?;
    if !trees.have_leaves() {
        return Err(Conflict::StarWithoutLeaves.into());
    }
    Ok(trees.on(&[])?.swap_remove(0))
}
