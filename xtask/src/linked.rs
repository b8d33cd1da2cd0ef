//! Random models with links, all identified and admissible.

use gltm_stats::{Seed, Stream};
use gltm_tree::{Model, Network, TermKind, Tree, numbered_names};
use itertools::Itertools;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Links {
    /// Three or more freely correlated factors.
    Correlations,
    /// One to three residual correlations, on a random tree or on correlated factors.
    Residuals,
    /// One to three cross-loadings among correlated factors.
    Loadings,
    /// A general factor and group factors, all uncorrelated.
    Bifactor,
    /// Correlated factors, and an uncorrelated one on every other variable.
    Wording,
    /// One or two admixtures on a random tree.
    Admixtures,
}

impl Links {
    pub const ALL: [Self; 6] = [
        Self::Correlations,
        Self::Residuals,
        Self::Loadings,
        Self::Bifactor,
        Self::Wording,
        Self::Admixtures,
    ];

    pub fn name(self) -> &'static str {
        [
            "correlated factors",
            "residual links",
            "cross-loadings",
            "bifactor",
            "a wording factor",
            "admixtures",
        ][self as usize]
    }

    /// A model of at least nine variables, whose edges are drawn from a range as far as the links allow.
    pub fn model(self, m: usize, (low, high): (f64, f64), seed: Seed) -> Model {
        let mut stream = seed.child("links", 0).stream(0);
        let network = loop {
            let network = self.text(&numbered_names(m), &mut stream).parse::<Network>();
            let is_fit = |network: &Network| {
                network.as_tree().is_none() && gltm_fit::check_identified(network).is_ok()
            };
            if let Some(network) = network.ok().filter(is_fit) {
                break network;
            }
        };
        let mut draw = |kind: TermKind| {
            let sign = if stream.below(3) == 0 { -1.0 } else { 1.0 };
            match (kind, self) {
                (TermKind::Edge, Self::Bifactor) => 0.7 * stream.uniform(low, high),
                (TermKind::Edge, _) => stream.uniform(low, high),
                (TermKind::Correlation, _) => stream.uniform(-0.3, 0.6),
                (TermKind::Loading, Self::Bifactor) => stream.uniform(0.4, 0.7),
                (TermKind::Loading, Self::Wording) | (TermKind::Admixture, _) => {
                    stream.uniform(0.25, 0.45)
                }
                (TermKind::Loading, _) => sign * stream.uniform(0.2, 0.45),
                (TermKind::Residual, _) => sign * stream.uniform(0.1, 0.25),
            }
        };
        let mut values = network.terms().iter().map(|term| draw(term.kind)).collect_vec();
        network.make_admissible(&mut values);
        network.with_values(values).expect("admissible values")
    }

    /// A model of this kind, which may not be identified.
    fn text(self, names: &[String], stream: &mut Stream) -> String {
        let (m, count) = (names.len(), 3 + stream.below(names.len() / 3 - 2).min(5));
        let group =
            |k: usize| format!("F{k} =~ {}", names[k * m / count..(k + 1) * m / count].join(" + "));
        let factors = (0..count).map(group).join("\n");
        let tree = Tree::random(names, Seed(stream.bits().into())).expect("names");
        let apart =
            |name: &str, from: usize| (from..count).map(|k| format!("{name} ~~ 0*F{k}\n")).join("");
        let few = 0..1 + stream.below(3);
        match self {
            Self::Correlations => factors,
            Self::Residuals => {
                let base =
                    if stream.below(2) == 0 { factors } else { Network::from(tree).to_lavaan() };
                few.fold(base, |text, _| {
                    format!("{text}\n{} ~~ {}", names[stream.below(m)], names[stream.below(m)])
                })
            }
            Self::Loadings => few.fold(factors, |text, _| {
                format!("{text}\nF{} =~ {}", stream.below(count), names[stream.below(m)])
            }),
            Self::Bifactor => {
                let others = (0..count).map(|k| apart(&format!("F{k}"), k + 1)).join("");
                format!("{factors}\ng =~ {}\n{}{others}", names.join(" + "), apart("g", 0))
            }
            Self::Wording => format!(
                "{factors}\nw =~ {}\n{}",
                names.iter().step_by(2).join(" + "),
                apart("w", 0)
            ),
            Self::Admixtures => {
                let count = 1 + stream.below(2);
                let mut branch = || tree.names_of(tree.below(stream.below(tree.edges()))).join(",");
                (0..count).fold(tree.to_string(), |text, _| {
                    format!("{text}\n0.3 NA NA NA ({}) ({})", branch(), branch())
                })
            }
        }
    }
}
