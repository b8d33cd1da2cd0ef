//! The observed information, which is right where the expected is not: when the model is false, and
//! when gaps depend on other variables.

use super::Hypothesis;
use super::projection::{Information, Tangent};
use super::reader::Reader;
use crate::FitError;
use gltm_linalg::{Cholesky, Matrix, vector};
use gltm_stats::effort;
use gltm_stats::gaps::Stratum;

pub(super) struct Observed {
    /// About the tangent's directions, with the means estimated too.
    pub information: Information,
    /// What a unit's score for the means takes from its score for each direction, one a column.
    through_means: Option<Matrix>,
}

impl Observed {
    /// `None` if it is not positive definite, as it may fail to be on a ridge of the likelihood.
    pub fn new(hypothesis: &Hypothesis, reader: &Reader) -> Result<Option<Self>, FitError> {
        let (Hypothesis { estimate, point, .. }, tangent) = (hypothesis, &reader.tangent);
        let mut information = tangent.curvature(&point.misfit).scaled(-1.0);
        let mut through_means = None;
        if let Some(pairs) = &point.pairs {
            information.add_scaled(1.0, &tangent.weighted_information(&pairs.observed));
        } else {
            let strata =
                estimate.kind().strata(point, effort::testing::pattern_groups(estimate.m()))?;
            for Stratum { share, precision, score, .. } in &strata {
                let part =
                    tangent.gaussian_information(precision, Some(&precision.plus(2.0, score)));
                information.add_scaled(*share, &part);
            }
            if estimate.has_means() && !strata[0].pull.is_empty() {
                let (cross, of_means) = with_means(tangent, &strata);
                let solved = Cholesky::new(&of_means)?.solve(cross.clone());
                information.add_scaled(-1.0, &cross.t_times(&solved));
                through_means = Some(solved);
            }
        }
        let is_proper = information.diagonal().iter().all(|&entry| entry > 0.0);
        let information = Information::new(&information).ok().filter(|_| is_proper);
        Ok(information.map(|information| Self { information, through_means }))
    }

    /// How far each unit moves the estimates, from its scores and its pull on the means.
    pub fn shifts(&self, mut scores: Matrix, pulls: Vec<f64>) -> Matrix {
        if let Some(through) = &self.through_means {
            scores.add_scaled(
                -1.0,
                &through.t_times(&Matrix::from_vec(through.rows(), scores.cols(), pulls)),
            );
        }
        self.information.solve_all(&scores)
    }
}

/// The information between the means and each direction, K ∂Σ ȳ, and that about the means, K.
fn with_means(tangent: &Tangent, strata: &[Stratum]) -> (Matrix, Matrix) {
    let Tangent { u, v, .. } = tangent;
    let (mut cross, mut own) =
        (Matrix::zeros(u.rows(), u.cols()), Matrix::zeros(u.rows(), u.rows()));
    for Stratum { share, precision, pull, .. } in strata {
        let along = |sides: &Matrix| {
            sides.columns().map(|side| vector::dot(side, pull)).collect::<Vec<f64>>()
        };
        let (of_u, of_v) = (along(u), along(v));
        let moved =
            Matrix::from_fn(u.rows(), u.cols(), |i, a| u[(i, a)] * of_v[a] + v[(i, a)] * of_u[a]);
        cross.add_scaled(*share, &precision.times(&moved));
        own.add_scaled(*share, precision);
    }
    (tangent.combine(cross), own)
}
