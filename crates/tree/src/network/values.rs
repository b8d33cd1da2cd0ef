//! From a network to a model, by giving its terms values.

use crate::model::{check_count, root_of_own};
use crate::{Model, Network, Seed, System, Term, TermKind, TreeError};
use gltm_linalg::Cholesky;

/// Random links are drawn from this range, and then shrunk as far as the model needs.
const RANDOM_LINKS: (f64, f64) = (0.25, 0.5);

impl Network {
    /// The model with these values, one for each term.
    pub fn with_values(mut self, values: Vec<f64>) -> Result<Model, TreeError> {
        check_count(&values, self.terms().len())?;
        let system = self.as_tree().is_none().then(|| System::new(&self, &values));
        match (&system, values.iter().position(|rho| !(-1.0..=1.0).contains(rho))) {
            (None, Some(edge)) => {
                return Err(TreeError::Correlations(format!(
                    "{} has the correlation {}, outside [-1, 1]; a negative length gives that",
                    describe(&self, edge),
                    values[edge]
                )));
            }
            (Some(system), _) if root_of_own(system).is_none() => {
                return Err(TreeError::Correlations(
                    "these edges and links would need a negative variance; make them weaker".into(),
                ));
            }
            _ => (),
        }
        self.set_values(&values);
        Ok(Model { network: self, values, system })
    }

    /// The model that a text gives, by `[&rho=…]` comments or lengths.
    pub fn with_annotations(self) -> Result<Model, TreeError> {
        let lacking = |edge| {
            let edge = describe(&self, edge);
            TreeError::Correlations(format!("{edge} has neither a length nor a [&rho=…] comment"))
        };
        let values =
            self.terms().iter().enumerate().map(|(at, term)| term.value.ok_or_else(|| lacking(at)));
        let values = values.collect::<Result<_, _>>()?;
        self.with_values(values)
    }

    /// A model whose edges are uniform between `low` and `high`. Links are positive and moderate.
    /// Where they would need a negative variance, they and the edges that they compete with shrink.
    pub fn with_random_values(self, low: f64, high: f64, seed: Seed) -> Result<Model, TreeError> {
        let mut stream = seed.child("edges", 0).stream(0);
        let mut values: Vec<f64> = self.edges().map(|_| stream.uniform(low, high)).collect();
        values.extend(self.links().map(|_| stream.uniform(RANDOM_LINKS.0, RANDOM_LINKS.1)));
        if !self.links().is_empty() {
            self.make_admissible(&mut values);
        }
        self.with_values(values)
    }

    /// The model at fixed values that are positive and have no accident among them. Its edges are
    /// long enough for a deep tree to keep its information.
    pub fn generic(&self) -> Model {
        self.clone().with_random_values(0.7, 0.92, Seed(0)).expect("random values are admissible")
    }

    /// Shrinks the paths into each node whose parents explain too much of it, and then the ties, until
    /// S is positive definite with room to spare. `values` has one number for each term.
    pub fn make_admissible(&self, values: &mut [f64]) {
        const ROUNDS: usize = 200;
        const SHRINK: f64 = 0.9;
        /// Of the variance of a node with several parents, or of what a tie could have.
        const ROOM: f64 = 0.05;
        let is_mixed: Vec<bool> =
            (0..self.nodes()).map(|node| self.paths_to(node).count() > 1).collect();
        for _ in 0..ROUNDS {
            let system = System::new(self, values);
            let is_crowded = |node: usize| {
                system.own_variances()[node] < if is_mixed[node] { ROOM } else { 0.0 }
            };
            let has_crowded = (0..self.nodes()).any(is_crowded);
            let mut roomy = system.own_covariances();
            (0..self.nodes()).for_each(|node| roomy[(node, node)] *= 1.0 - ROOM);
            if !has_crowded && Cholesky::with_ridge(roomy, f64::EPSILON).is_ok() {
                return;
            }
            for (value, &Term { kind, to, .. }) in values.iter_mut().zip(self.terms()) {
                let shrinks = match kind {
                    TermKind::Residual | TermKind::Correlation => !has_crowded,
                    _ => is_crowded(to),
                };
                *value *= if shrinks { SHRINK } else { 1.0 };
            }
        }
    }
}

fn describe(network: &Network, term: usize) -> String {
    let node = network.terms()[term].to;
    match network.label(node) {
        Some(label) => format!("the edge to `{label}`"),
        None => format!("an inner edge above `{}`", network.names()[network.below(node)[0]]),
    }
}
