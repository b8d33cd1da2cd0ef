//! The named factors as scales: loadings and reliability.

use super::uncertainty::{Uncertainty, of_correlation};
use gltm_fit::{Construct, Constructs, Fit, Loading};
use serde::Serialize;

/// A variable's standardised loading on a named factor, through any nameless nodes between them.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct LoadingRow {
    /// The factor.
    pub factor: String,
    /// The variable.
    pub variable: String,
    /// The loading.
    pub estimate: f64,
    /// Its standard error; `None` at a bound or where the data do not determine it.
    pub standard_error: Option<f64>,
    /// Its 95% interval.
    pub interval: Option<(f64, f64)>,
}

/// The reliability of the plain sum of a factor's variables. [`Construct`] has the definitions.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Reliability {
    /// The factor.
    pub name: String,
    /// The variables in the sum.
    pub variables: Vec<String>,
    /// Those that were turned round first.
    pub reversed: Vec<String>,
    /// The share of the sum's observed variance that is due to the factor.
    pub omega: f64,
    /// Its 95% interval.
    pub omega_interval: Option<(f64, f64)>,
    /// Whether the factor is general to others, so that this is hierarchical omega.
    pub hierarchical: bool,
    /// Cronbach's alpha.
    pub alpha: f64,
    /// The average variance extracted.
    pub ave: f64,
}

/// What a scale's author reports. Both lists are empty for a model without factors of that kind.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
pub struct Scales {
    /// The loadings, factor by factor.
    pub loadings: Vec<LoadingRow>,
    /// One for each factor.
    pub reliability: Vec<Reliability>,
    /// The factors that are general to no other, each with its correlations with them all.
    #[serde(skip)]
    pub correlations: Vec<(String, Vec<f64>)>,
}

impl Scales {
    /// `uncertainty` has the standard errors of the constructs' derived numbers.
    pub(super) fn new(fit: &Fit, constructs: Constructs, uncertainty: &Uncertainty) -> Self {
        let (network, reach) = (fit.network(), uncertainty.errors.reach);
        let narrow = Vec::from_iter(
            constructs.factors.iter().filter(|one| !one.is_general).map(|one| one.node),
        );
        let between =
            (narrow.len() > 1).then(|| fit.model().node_correlations().block(&narrow).to_rows());
        let correlations = narrow
            .iter()
            .map(|&node| network.node_name(node))
            .zip(between.unwrap_or_default())
            .collect();
        let mut errors = uncertainty.errors.derived.iter().copied();
        let reliability =
            |Construct { node, leaves, reversed, is_general, omega, alpha, ave }| Reliability {
                name: network.node_name(node),
                variables: fit.tree().names_of(&leaves),
                reversed: fit.tree().names_of(&reversed),
                omega,
                omega_interval: errors
                    .next()
                    .flatten()
                    .and_then(|error| of_share(omega, reach * error)),
                hierarchical: is_general,
                alpha,
                ave,
            };
        let reliability = constructs.factors.into_iter().map(reliability).collect();
        let loading = |Loading { node, leaf, value, term }| {
            let standard_error =
                term.map_or_else(|| errors.next().flatten(), |term| uncertainty.errors.usual[term]);
            let through_nodes = || {
                standard_error
                    .filter(|_| value.abs() < 1.0)
                    .map(|error| of_correlation(value, reach * error))
            };
            LoadingRow {
                factor: network.node_name(node),
                variable: network.node_name(leaf),
                estimate: value,
                standard_error,
                interval: term.map_or_else(through_nodes, |term| uncertainty.interval(term, value)),
            }
        };
        Self {
            loadings: constructs.loadings.into_iter().map(loading).collect(),
            reliability,
            correlations,
        }
    }
}

/// The estimate ± `reach` on the scale of logits.
fn of_share(share: f64, reach: f64) -> Option<(f64, f64)> {
    let end = |sign: f64| {
        1.0 / (1.0 + (1.0 - share) / share * (-sign * reach / (share * (1.0 - share))).exp())
    };
    (share > 0.0 && share < 1.0).then(|| (end(-1.0), end(1.0)))
}
