//! Ordinal or binary items, with or without gaps.

use crate::estimate::kind::*;
use crate::{Estimate, FitError, Scale};
use gltm_linalg::{Cholesky, Eigen, Matrix};
use gltm_stats::ordinal::Polychoric;
use gltm_stats::{Rows, effort};

/// A completed correlation that moves less than this has settled.
const SETTLED: f64 = 1e-6;

pub(super) const KIND: Registration = Registration {
    description: Description {
        name: "ordinal",
        columns: "ordinal items",
        summary: None,
        method: "The items were treated as ordinal, with polychoric correlations and each row's influence on them.",
        has_items: true,
    },
    suits: |_, scale| scale == Scale::Ordinal,
    estimate,
};

#[derive(Debug)]
struct Items {
    rows: Rows,
    polychoric: Polychoric,
}

fn estimate(Input { rows, centring, control, .. }: Input) -> Result<Estimated, FitError> {
    let polychoric = Polychoric::new(&rows, control)?;
    let (matrix, scales) = (polychoric.correlation().clone(), vec![1.0; rows.m()]);
    let correlations = Correlations {
        counts: Some(polychoric.counts()),
        ..Correlations::new(matrix, rows.n(), scales, centring)
    };
    Ok((Box::new(Items { rows, polychoric }), correlations))
}

impl Kind for Items {
    fn origin(&self) -> Origin<'_> {
        Origin::Coded(&self.rows)
    }

    /// A row's score is K (influence + R − Σ) K.
    fn units<'a>(
        &'a self,
        estimate: &Estimate,
        at: &'a Point,
        most: usize,
    ) -> Result<Vec<Units<'a>>, FitError> {
        let score = |rows: &[usize]| {
            let (influence, size) = (self.polychoric.influence(rows)?, rows.len() as f64);
            let matrix = at.precision.sandwich(&influence).plus(size, &at.misfit);
            Ok(UnitScore { matrix, concentration: 1.0 / size })
        };
        Ok(vec![Units::of_rows(estimate.units(most), score)])
    }

    fn resample_seconds(&self, m: f64, n: f64) -> f64 {
        m * m * (n * 1e-9 + 1e-5)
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

    fn remarks(&self) -> Vec<Remark> {
        let (r, sparse) = (self.polychoric.correlation(), self.polychoric.sparse_pairs());
        let mut remarks = vec![Remark::Polychoric { pairwise: self.rows.gaps() > 0 }];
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
