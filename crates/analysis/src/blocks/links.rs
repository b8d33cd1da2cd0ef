//! The links of a fitted model.

use super::uncertainty::Uncertainty;
use gltm_fit::Fit;
use gltm_tree::{Term, TermKind};
use serde::Serialize;

/// What a link stands for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum LinkKind {
    /// A correlation between the own parts of two nodes.
    Residual,
    /// A path from a factor to a further child.
    Loading,
    /// A correlation between two top factors.
    Correlation,
    /// A path from a further ancestor.
    Admixture,
}

/// One link.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct LinkRow {
    /// What it stands for.
    pub kind: LinkKind,
    /// The leaves at or below its parent, or its first end.
    pub from: Vec<String>,
    /// Those at or below its child, or its other end.
    pub to: Vec<String>,
    /// The name of the first node.
    pub from_node: String,
    /// The name of the other.
    pub to_node: String,
    /// Its estimate, standardised as by lavaan's `std.all`.
    pub estimate: f64,
    /// The standard error to quote; `None` at a bound or where the data do not determine the link.
    pub standard_error: Option<f64>,
    /// Its 95% interval.
    pub interval: Option<(f64, f64)>,
    /// Whether the data determine it.
    pub determined: bool,
    /// The sandwich estimate, which needs rows.
    pub robust_standard_error: Option<f64>,
    /// Whether it is estimated at ±1.
    pub at_bound: bool,
    /// An admixture's share.
    #[serde(flatten)]
    pub share: Option<Share>,
}

/// The part of a node's covariance with the root that passes along an admixture.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize)]
pub struct Share {
    /// The share; `None` if it depends on where the root lies on its edge.
    pub share: Option<f64>,
    /// Its standard error.
    pub share_standard_error: Option<f64>,
    /// Its 95% interval.
    pub share_interval: Option<(f64, f64)>,
}

impl LinkRow {
    pub(super) fn new(fit: &Fit, link: usize, uncertainty: &Uncertainty) -> Self {
        let (network, errors) = (fit.network(), &uncertainty.errors);
        let (Term { kind, from, to, .. }, estimate) =
            (network.terms()[link], fit.model().standardised(link).value);
        let share = || {
            let (share, error) =
                (fit.model().share(link).map(|share| share.value), errors.shares[link]);
            let interval = |(share, error): (f64, f64)| {
                let (low, high) = (share - errors.reach * error, share + errors.reach * error);
                if (0.0..=1.0).contains(&share) {
                    (low.max(0.0), high.min(1.0))
                } else {
                    (low, high)
                }
            };
            Share {
                share,
                share_standard_error: error,
                share_interval: share.zip(error).map(interval),
            }
        };
        Self {
            kind: match kind {
                TermKind::Edge | TermKind::Loading => LinkKind::Loading,
                TermKind::Admixture => LinkKind::Admixture,
                TermKind::Residual => LinkKind::Residual,
                TermKind::Correlation => LinkKind::Correlation,
            },
            from: network.tree().names_of(&network.below(from)),
            to: network.tree().names_of(&network.below(to)),
            from_node: network.node_name(from),
            to_node: network.node_name(to),
            estimate,
            standard_error: errors.usual[link],
            interval: uncertainty.interval(link, estimate),
            determined: uncertainty.is_determined(link),
            robust_standard_error: errors.robust[link],
            at_bound: fit.at_bound(link),
            share: (kind == TermKind::Admixture).then(share),
        }
    }
}
