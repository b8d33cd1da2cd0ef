//! The numbers that a model's terms are reported by, with their derivatives.

use crate::{Model, Term, TermKind};

/// A number that is read off a model.
#[derive(Clone, Debug, PartialEq)]
pub struct Reported {
    /// Its value.
    pub value: f64,
    /// Its derivatives: in each term, and then in the variance of each node's own part.
    pub derivatives: Vec<f64>,
}

impl Model {
    /// A term as lavaan's `std.all` has it: a residual covariance becomes the correlation of the two
    /// own parts, and every other term is its value. It panics on a number that is no term.
    pub fn standardised(&self, term: usize) -> Reported {
        let (Term { kind, from, to, .. }, terms) =
            (self.network().terms()[term], self.values().len());
        let (mut value, mut derivatives) =
            (self.values()[term], vec![0.0; terms + self.network().nodes()]);
        derivatives[term] = 1.0;
        if let Some(system) = self.system().filter(|_| kind == TermKind::Residual) {
            let own = |node: usize| system.own_variances()[node].max(f64::EPSILON);
            derivatives[term] /= (own(from) * own(to)).sqrt();
            value = (value * derivatives[term]).clamp(-1.0, 1.0);
            [from, to]
                .into_iter()
                .for_each(|node| derivatives[terms + node] = -0.5 * value / own(node));
        }
        Reported { value, derivatives }
    }

    /// Whether every share that is known lies between 0 and 1, as those of a real mixture do.
    pub fn has_proper_shares(&self) -> bool {
        self.network()
            .links()
            .filter_map(|link| self.share(link))
            .all(|share| (0.0..1.0).contains(&share.value))
    }

    /// The part of an admixed node's covariance with the root that passes along the admixture.
    ///
    /// `None` for any other term; and where the node has ancestors on both sides of a two-way root,
    /// since the data do not say where on its edge that root lies.
    pub fn share(&self, link: usize) -> Option<Reported> {
        let (network, effects) = (self.network(), self.system()?.vectors());
        let &Term { from, to, .. } =
            network.terms().get(link).filter(|term| term.kind == TermKind::Admixture)?;
        let from_root = |node: usize| effects[(node, network.tops()[0])];
        if let Some(beyond) = network.beyond_root {
            let far_share = effects[(to, beyond)] * from_root(beyond) / from_root(to);
            if far_share != 0.0 && (far_share - 1.0).abs() > 1e-12 {
                return None;
            }
        }
        let weight = self.values()[link];
        let value =
            Some(weight * from_root(from) / from_root(to)).filter(|share| share.is_finite())?;
        let of_term = |term: &Term| match term.kind.is_path() {
            true => {
                (weight * effects[(from, term.to)] - value * effects[(to, term.to)])
                    * from_root(term.from)
                    / from_root(to)
            }
            false => 0.0,
        };
        let mut derivatives: Vec<f64> =
            network.terms().iter().map(of_term).chain(vec![0.0; network.nodes()]).collect();
        derivatives[link] += from_root(from) / from_root(to);
        Some(Reported { value, derivatives })
    }
}
