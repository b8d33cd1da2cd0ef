//! Ordinal or binary items, perhaps among continuous variables, with or without gaps.

use crate::estimate::bias::Bias;
use crate::estimate::kind::*;
use crate::{Estimate, FitError};
use gltm_linalg::{Cholesky, Eigen, Matrix};
use gltm_stats::ordinal::{Polychoric, Skip};
use gltm_stats::{Rows, effort};

/// A completed correlation that moves less than this has settled.
const SETTLED: f64 = 1e-6;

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
    bias: Option<Bias>,
}

fn estimate(
    Input { rows, items, centring, covariates, control, .. }: Input,
) -> Result<Estimated, FitError> {
    let is_item = |name: &String| items.binary_search(name).is_ok();
    let by_pairs = Polychoric::mixed(&rows, |i| is_item(&rows.names()[i]), control)?;
    let skip = by_pairs.skip(rows.names());
    // Skip logic bends the tables too, and has its own remedy.
    let bias = skip.is_none().then(|| Bias::new(&by_pairs));
    let (is_joint, polychoric) = match (&covariates, &skip) {
        (Some(covariates), _) => (false, by_pairs.adjusted(&rows, covariates, control)?),
        (None, Some(_)) => {
            by_pairs.jointly(control)?.map_or((false, by_pairs), |joint| (true, joint))
        }
        (None, None) => (false, by_pairs),
    };
    let continuous = rows.names().iter().filter(|name| !is_item(name)).cloned().collect();
    let (matrix, scales) = (polychoric.correlation().clone(), vec![1.0; rows.m()]);
    let correlations = Correlations {
        counts: Some(polychoric.counts()),
        ..Correlations::new(matrix, rows.n(), scales, centring)
    };
    Ok((Box::new(Items { skip, is_joint, bias, rows, polychoric, continuous }), correlations))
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

    fn unseen<'a>(&'a self, at: &'a Point) -> Option<Unseen<'a>> {
        Some(Box::new(self.polychoric.hidden(&at.law.covariance)))
    }

    fn residuals(&self) -> Option<Rows> {
        Rows::new(self.rows.names(), self.polychoric.residuals()?.into_values()).ok()
    }

    fn bias(&self) -> Option<&Bias> {
        self.bias.as_ref()
    }

    fn unmodelled_skip(&self) -> Option<&Skip> {
        self.skip.as_ref().filter(|_| !self.is_joint)
    }

    fn remarks(&self) -> Vec<Remark> {
        let (r, sparse) = (self.polychoric.correlation(), self.polychoric.sparse_pairs());
        let mut remarks =
            vec![Remark::Polychoric { pairwise: self.rows.gaps() > 0 && !self.is_joint }];
        remarks.extend(self.skip.clone().filter(|_| self.is_joint).map(Remark::SkipAllowedFor));
        remarks.extend(
            self.bias.iter().map(Bias::size).filter(|&size| size > 0.0).map(Remark::NotNormal),
        );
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
