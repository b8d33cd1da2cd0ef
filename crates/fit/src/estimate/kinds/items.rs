//! Ordinal or binary items, perhaps among continuous variables, with or without gaps.

use crate::estimate::kind::*;
use crate::{Estimate, FitError};
use gltm_linalg::{Cholesky, Eigen, Matrix};
use gltm_stats::ordinal::{Polychoric, Skip};
use gltm_stats::{Rows, effort};

/// A completed correlation that moves less than this has settled.
const SETTLED: f64 = 1e-6;

/// Hidden variables that are skewed or heavy-tailed bias the correlations. What a tree cannot absorb
/// of that is up to about this many times the root of the tables' departure from normality.
const BIAS_FROM_PAIRS: f64 = 0.25;
/// The same for the departure of triples: where only they show it, and where the pairs do too.
const BIAS_FROM_TRIPLES: [f64; 2] = [0.7, 0.45];
/// Below this root of the triples' departure the skew is mild, and a fit absorbs its first order.
const MILD_SKEW: f64 = 0.045;
/// Heavy tails are rows of varying scale. The variance of its logarithm is up to this many times the
/// root of the pairs' departure.
const DRIFT_FROM_PAIRS: f64 = 2.5;

pub(super) const KIND: Registration = Registration {
    description: Description {
        name: "ordinal",
        columns: "ordinal items",
        summary: None,
        method: "The items were treated as ordinal, as cut from normal variables, and the edges \
            maximise the sum of the pairs' likelihoods.",
        has_items: true,
    },
    suits: |rows, items| items.len() == rows.m(),
    estimate,
};

pub(super) const MIXED: Registration = Registration {
    description: Description {
        name: "mixed",
        columns: "items and continuous variables",
        method: "Items were treated as ordinal, as cut from normal variables, and the other columns as \
            continuous, by their normal scores. Each pair entered by its polychoric, polyserial or Pearson correlation.",
        ..KIND.description
    },
    suits: |_, items| !items.is_empty(),
    estimate,
};

#[derive(Debug)]
struct Items {
    rows: Rows,
    polychoric: Polychoric,
    continuous: Vec<String>,
    skip: Option<Skip>,
    /// Whether the correlations were estimated together, to allow for the skip.
    is_joint: bool,
    systematic_error: f64,
    most_drift: f64,
}

fn estimate(Input { rows, items, centring, control, .. }: Input) -> Result<Estimated, FitError> {
    let is_item = |name: &String| items.binary_search(name).is_ok();
    let by_pairs = Polychoric::mixed(&rows, |i| is_item(&rows.names()[i]), control)?;
    let skip = by_pairs.skip(rows.names());
    // Skip logic bends the tables too, and has its own remedy.
    let [of_pairs, of_triples] = if skip.is_some() {
        [0.0; 2]
    } else {
        [by_pairs.departure(), by_pairs.coarse_departure()].map(f64::sqrt)
    };
    let of_triples = of_triples * (of_triples / MILD_SKEW).min(1.0);
    let systematic_error = (BIAS_FROM_PAIRS * of_pairs)
        .max(BIAS_FROM_TRIPLES[usize::from(of_pairs > 0.0)] * of_triples);
    let joint = if skip.is_some() { by_pairs.jointly(control)? } else { None };
    let (is_joint, polychoric) = (joint.is_some(), joint.unwrap_or(by_pairs));
    let continuous = rows.names().iter().filter(|name| !is_item(name)).cloned().collect();
    let (matrix, scales) = (polychoric.correlation().clone(), vec![1.0; rows.m()]);
    let correlations = Correlations {
        counts: Some(polychoric.counts()),
        ..Correlations::new(matrix, rows.n(), scales, centring)
    };
    Ok((
        Box::new(Items {
            skip,
            is_joint,
            systematic_error,
            most_drift: DRIFT_FROM_PAIRS * of_pairs,
            rows,
            polychoric,
            continuous,
        }),
        correlations,
    ))
}

impl Kind for Items {
    fn origin(&self) -> Origin<'_> {
        Origin::Coded(&self.rows)
    }

    /// A row's score is that of each pair's likelihood, at the fitted correlation.
    fn units<'a>(
        &'a self,
        estimate: &Estimate,
        at: &'a Point,
        most: usize,
    ) -> Result<Vec<Units<'a>>, FitError> {
        let scores = self.polychoric.scores(&at.law.covariance).ok_or(FitError::OtherVariables)?;
        let unseen = Some(scores.unseen.clone());
        let score = move |rows: &[usize]| {
            Ok(UnitScore {
                matrix: scores.sum(rows)?,
                concentration: 1.0 / rows.len() as f64,
                pull: Vec::new(),
            })
        };
        Ok(vec![Units { unseen, ..Units::of_rows(estimate.units(most), score) }])
    }

    fn pairwise(&self) -> Option<&Polychoric> {
        Some(&self.polychoric)
    }

    fn resample_seconds(&self, m: f64, n: f64) -> f64 {
        m * m * if self.is_joint { n * 2e-6 } else { n * 1e-9 + 1e-5 }
    }

    /// A pair without an estimate takes the value that the model implies, and so has no say.
    fn settle(
        &self,
        estimate: &Estimate,
        mut implied: Matrix,
        refit: Refit,
    ) -> Result<Settled, FitError> {
        let (unobserved, mut target) =
            (estimate.unobserved_pairs(), estimate.correlation().clone());
        for _ in 0..effort::fitting::EM_STEPS {
            let has_settled =
                unobserved.iter().all(|&at| (target[at] - implied[at]).abs() < SETTLED);
            unobserved.iter().for_each(|&(i, j)| target.set_both(i, j, implied[(i, j)]));
            if has_settled {
                return Ok(Settled::new(implied, target));
            }
            implied = refit(&target)?;
        }
        Err(FitError::NotConverged)
    }

    fn influence(&self, rows: &[usize]) -> Option<Matrix> {
        self.polychoric.influence(rows).ok()
    }

    fn systematic_error(&self) -> f64 {
        self.systematic_error
    }

    fn drift(&self) -> Option<Matrix> {
        let most = Some(self.most_drift).filter(|&most| most > 0.0)?;
        let centres = self.polychoric.centres();
        Some(Matrix::symmetric(centres.len(), |i, j| most * centres[i] * centres[j]))
    }

    fn unmodelled_skip(&self) -> Option<&Skip> {
        self.skip.as_ref().filter(|_| !self.is_joint)
    }

    fn remarks(&self) -> Vec<Remark> {
        let (r, sparse) = (self.polychoric.correlation(), self.polychoric.sparse_pairs());
        let mut remarks =
            vec![Remark::Polychoric { pairwise: self.rows.gaps() > 0 && !self.is_joint }];
        remarks.extend(self.skip.clone().filter(|_| self.is_joint).map(Remark::SkipAllowedFor));
        if self.systematic_error > 0.0 {
            remarks.push(Remark::NotNormal(self.systematic_error));
        }
        if !self.continuous.is_empty() {
            remarks.push(Remark::Mixed(self.continuous.clone()));
        }
        if !sparse.is_empty() {
            let named = |&(i, j): &(usize, usize)| [i, j].map(|k| self.rows.names()[k].clone());
            remarks.push(Remark::SparseTables(sparse.iter().map(named).collect()));
        }
        if Cholesky::new(r).is_err() {
            remarks.push(Remark::NotPositiveDefinite(Eigen::new(r).values[r.rows() - 1]));
        }
        remarks
    }
}
