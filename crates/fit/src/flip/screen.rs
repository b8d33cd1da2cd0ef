//! What freeing each probe would gain, and how sure that is.

use super::Hypothesis;
use super::features::Features;
use super::metric::Metric;
use super::reader::Reader;
use crate::FitError;
use gltm_linalg::{Matrix, vector};
use gltm_stats::{Control, effort};
use itertools::Itertools;

/// The fit absorbs a direction that keeps less than this share of its information.
const ABSORBED: f64 = 1e-6;

/// The first step of a fit in which a probe is free.
#[derive(Clone, Copy, Default)]
pub(crate) struct Promise {
    /// The fall of χ²: n s²/I, for the score s and the information I that the fit leaves.
    pub gain: f64,
    /// The estimate, s/I.
    pub shift: f64,
}

/// One for each probe, under the Gaussian likelihood. Of very many, those with small scores get none.
pub(crate) fn promises(hypothesis: &Hypothesis) -> Result<Vec<Promise>, FitError> {
    let (reader, directions) = (Reader::new(hypothesis)?, &hypothesis.directions);
    let mut all = vec![Promise::default(); directions.probes.len()];
    let Metric::Gaussian { k, sides, .. } = &reader.metric else { return Ok(all) };
    let mut misfit = hypothesis.point.misfit.clone();
    reader.remove_fitted_part(&mut misfit);
    let scores = directions.forms(&misfit, &directions.probes);
    let forms = (directions.times_vectors)(&(directions.times_vectors)(k).transpose());
    let whole = |probe: usize| {
        let [u, v] = directions.probes[probe];
        forms[(u, u)] * forms[(v, v)] + forms[(u, v)].powi(2)
    };
    let least_gain = |probe: usize| scores[probe].powi(2) / whole(probe).max(f64::MIN_POSITIVE);
    let most = effort::mending::screened(reader.tangent.dimension());
    let kept = (0..all.len())
        .k_largest_by(most, |&a, &b| least_gain(a).total_cmp(&least_gain(b)))
        .collect_vec();

    let [a, b] = sides.each_ref().map(|side| (directions.times_vectors)(&side.transpose()));
    let with_atoms = Matrix::from_fn(kept.len(), a.rows(), |place, atom| {
        let [u, v] = directions.probes[kept[place]];
        a[(atom, u)] * b[(atom, v)] + a[(atom, v)] * b[(atom, u)]
    });
    let shared = reader.tangent.combine(with_atoms).transpose();
    let solved = reader.information.solve_all(&shared);
    for (place, &probe) in kept.iter().enumerate() {
        let left = whole(probe) - vector::dot(shared.col(place), solved.col(place));
        if left > ABSORBED * whole(probe) {
            let shift = scores[probe] / left;
            all[probe] =
                Promise { gain: hypothesis.estimate.n() as f64 * shift * scores[probe], shift };
        }
    }
    Ok(all)
}

/// Each probe's score over its spread among the units, which is about normal under the model for any
/// kind of data.
pub(crate) fn standard_scores(
    hypothesis: &Hypothesis,
    control: Control,
) -> Result<Vec<f64>, FitError> {
    let features = Features::new(hypothesis, control)?;
    let weights = features.sets[0].weights.iter().map(|&weight| f64::from(weight).powi(2));
    let given_back = vector::mean(&weights.collect_vec()).sqrt();
    Ok(features.observed_probes().map(|z| f64::from(z.unwrap_or(0.0)) / given_back).collect())
}
