//! Values replaced by their ranks.

use crate::tail;

/// The normal quantile of each value's rank r among the k observed ones, at (r − ½)/k. Ties share
/// their mean rank, and NaN stays NaN.
///
/// ```
/// let scores = gltm_stats::normal_scores(&[1000.0, f64::NAN, 1.0, 10.0]);
/// assert!((scores[0] - 0.9674).abs() < 1e-4 && scores[1].is_nan() && scores[3].abs() < 1e-12);
/// ```
pub fn normal_scores(values: &[f64]) -> Vec<f64> {
    let mut order: Vec<usize> = (0..values.len()).filter(|&row| !values[row].is_nan()).collect();
    order.sort_unstable_by(|&a, &b| values[a].total_cmp(&values[b]));
    let (mut scores, mut below) = (vec![f64::NAN; values.len()], 0);
    for ties in order.chunk_by(|&a, &b| values[a] == values[b]) {
        let score =
            tail::normal_quantile((below as f64 + 0.5 * ties.len() as f64) / order.len() as f64);
        ties.iter().for_each(|&row| scores[row] = score);
        below += ties.len();
    }
    scores
}
