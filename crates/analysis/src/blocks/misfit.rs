//! How large the misfit is, and where.

use crate::evidence::Evidence;
use crate::{AnalysisError, PValue, naming};
use gltm_fit::{EdgeFinding, Finding, Fit, Test};
use gltm_linalg::{Cholesky, Matrix, pairs};
use gltm_stats::tail;
use gltm_tree::constraints::{Implied, choose};
use serde::Serialize;

/// The slope of a correlation in its Fisher transform, at 0.5.
const AT_ONE_HALF: f64 = 0.75;

/// The size of the residuals, whatever their significance, on a scale that means the same for weak
/// and for strong correlations.
///
/// A pair's miss is the residual that it would have at a correlation of 0.5, by Fisher's transform,
/// and at least its own. For continuous variables it is also at least 3/8 of the partial correlation
/// that is missed, which shows faults between well-measured variables that correlate little.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Size {
    /// No miss reaches 0.05, and no nearby tree is far better.
    Tiny,
    /// None reaches 0.1.
    Small,
    /// None reaches 0.2, and their root mean square is below 0.08.
    Moderate,
    /// Anything larger.
    Large,
}

impl Size {
    /// The limits are the customary ones: 0.1 for a residual worth a look, 0.08 for the SRMR.
    pub(crate) fn of(fit: &Fit) -> Self {
        let (m, implied) = (fit.estimate().m(), fit.implied());
        let residuals = Matrix::symmetric(m, |i, j| fit.residual(i, j).unwrap_or(0.0));
        let factor =
            Cholesky::new(implied).ok().filter(|_| !fit.estimate().description().has_items);
        let partial = factor.map(|factor| {
            let k = factor.inverse();
            k.sandwich(&residuals)
                .rescaled(&Vec::from_iter(k.diagonal().iter().map(|x| 1.0 / x.sqrt())))
        });
        let miss = |at| {
            let fisher = (implied[at] + residuals[at]).atanh() - implied[at].atanh();
            let own = partial.as_ref().map_or(0.0, |partial| partial[at].abs() / 2.0);
            (AT_ONE_HALF * fisher.abs().max(own)).max(residuals[at].abs())
        };
        let squares: f64 = pairs(m).map(|at| miss(at).powi(2)).sum();
        match pairs(m).map(miss).fold(0.0, f64::max) {
            ..0.05 => Self::Tiny,
            ..0.1 => Self::Small,
            ..0.2 if (squares / (m * (m + 1) / 2) as f64).sqrt() < 0.08 => Self::Moderate,
            _ => Self::Large,
        }
    }
}

/// A pair whose correlation the tree misses.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct PairFault {
    /// The pair.
    pub variables: [String; 2],
    /// The rows that observe both.
    pub n: usize,
    /// Their correlation.
    pub observed: f64,
    /// The one that the tree implies.
    pub implied: f64,
    /// The difference.
    pub residual: f64,
    /// The standardised score; positive if their correlation is above the tree's.
    pub z: f64,
    /// Whether they share more than the tree allows, whichever way round either is scored.
    pub shares_more: bool,
    /// Its p-value, adjusted for all pairs.
    pub p_value: PValue,
}

/// A variable whose pairs, taken together, the tree misses.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct LeafFault {
    /// The variable.
    pub variable: String,
    /// Its p-value, adjusted for all variables.
    pub p_value: PValue,
}

/// An edge that does not carry all that passes between its two sides.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct EdgeFault {
    /// The node below it.
    pub node: String,
    /// The leaves below it.
    pub leaves: Vec<String>,
    /// A branch at each end, related otherwise than the edge allows; `None` where the edge is at
    /// ±1 and the data would take it further.
    pub between: Option<[String; 2]>,
    /// The standardised score.
    pub z: f64,
    /// Its p-value, adjusted for all edges.
    pub p_value: PValue,
}

/// A triple whose correlations no tree can produce.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct TripleFault {
    /// The triple.
    pub variables: [String; 3],
    /// The rows that observe all three.
    pub n: usize,
    /// The size of the partial correlation that has the wrong sign.
    pub partial_correlation: f64,
    /// Its p-value for Gaussian rows, adjusted for all triples.
    pub p_value: f64,
}

/// The size and the places of the misfit. Each list is worst first.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
pub struct Misfit {
    /// The size.
    #[serde(rename = "misfit_size")]
    pub size: Option<Size>,
    /// The error in a typical pair's correlation that the test finds four times in five; `None` if
    /// none is large enough, or the tree has no equalities.
    pub detectable_residual: Option<f64>,
    /// The p-value of diffuse misfit alone.
    pub diffuse_p_value: Option<PValue>,
    /// The sign flips behind the p-values.
    pub flips: usize,
    /// The worst pairs.
    pub worst_pairs: Vec<PairFault>,
    /// The worst variables.
    pub worst_leaves: Vec<LeafFault>,
    /// The worst edges.
    pub worst_edges: Vec<EdgeFault>,
    /// Triples whose sample correlations break the tripod constraint.
    pub violated_triples: Vec<TripleFault>,
}

impl Misfit {
    pub(crate) fn new(
        fit: &Fit,
        test: &Test,
        (evidence, implied): (&Evidence, Option<&Implied>),
        top: usize,
    ) -> Result<Self, AnalysisError> {
        let (tree, estimate) = (fit.network(), fit.estimate());
        let pair = |&Finding { place: (i, j), z, p_value }: &Finding<(usize, usize)>| {
            let (observed, implied) = (estimate.correlation()[(i, j)], fit.implied()[(i, j)]);
            let variables = [i, j].map(|k| estimate.names()[k].clone());
            PairFault {
                variables,
                n: estimate.count(i, j),
                observed,
                implied,
                residual: observed - implied,
                z,
                shares_more: z * (observed + implied) > 0.0,
                p_value,
            }
        };
        let leaf = |found: &Finding<usize>| LeafFault {
            variable: estimate.names()[found.place].clone(),
            p_value: found.p_value,
        };
        let edge = |&Finding { place: EdgeFinding { edge, between }, z, p_value }: &Finding<
            EdgeFinding,
        >| EdgeFault {
            node: tree.node_name(edge),
            leaves: tree.tree().names_of(&tree.below(edge)),
            between: between.map(|[near, far]| {
                let parent = tree.edge_to(edge).map_or(edge, |above| tree.terms()[above].from);
                [tree.node_name(near), naming::branch(tree, parent, far)]
            }),
            z,
            p_value,
        };
        Ok(Self {
            size: Some(Size::of(fit)),
            detectable_residual: test
                .sensitivity
                .map(|least| least.correlation)
                .filter(|&least| least < 2.0),
            diffuse_p_value: Some(test.diffuse_p_value),
            flips: test.flips,
            worst_pairs: test.pairs.iter().take(top).map(pair).collect(),
            worst_leaves: test.leaves.iter().take(top).map(leaf).collect(),
            worst_edges: test.edges.iter().take(top).map(edge).collect(),
            violated_triples: violated_triples(
                evidence,
                implied.filter(|implied| implied.tree().is_none()),
                top,
            )?,
        })
    }
}

/// `among` is a model with links, which leaves some triples free.
fn violated_triples(
    evidence: &Evidence,
    among: Option<&Implied>,
    top: usize,
) -> Result<Vec<TripleFault>, AnalysisError> {
    let count = among.map_or(choose(evidence.names().len(), 3), |among| among.triples) as f64;
    let on_own_rows = |screened: gltm_posterior::TripleViolation| {
        let sample = evidence.complete_in(&screened.variables)?;
        let found = gltm_posterior::violated_triples(&sample, 1).pop()?;
        let p_value = tail::bonferroni(found.p_value, count);
        Some((
            found.p_value,
            TripleFault {
                variables: found.variables,
                n: sample.n(),
                partial_correlation: found.partial_correlation,
                p_value,
            },
        ))
    };
    let (sample, keep) = (evidence.screening()?, top.saturating_mul(2));
    let screened = match among {
        Some(among) => gltm_posterior::violated_triples_under(sample, among, keep)?,
        None => gltm_posterior::violated_triples(sample, keep),
    };
    let mut triples: Vec<(f64, TripleFault)> =
        screened.into_iter().filter_map(on_own_rows).collect();
    triples.sort_by(|a, b| a.0.total_cmp(&b.0));
    Ok(triples.into_iter().take(top).map(|ranked| ranked.1).collect())
}
