//! Noticing that neighbouring rows resemble each other.

use super::Dependence;
use super::resemblance::{Resemblance, White, trace};
use gltm_linalg::vector;
use gltm_stats::Rows;

/// Standard errors by which neighbours must resemble each other: chance gives that once in 370.
const PLAIN: f64 = 3.0;
/// The share of that resemblance that must lie across directions.
const ACROSS: f64 = 0.3;
/// The share of the variance that blocks may miss, which moves a level of 5% by about 0.3 points.
const MISSED: f64 = 0.03;
/// The blocks that are kept even if they are then shorter than wanted, since fewer have no power.
const BLOCKS: usize = 20;
/// Blocks may be this many times shorter than wanted, and are then hardly longer than the
/// dependence lasts.
const MOST_SHORTENING: usize = 6;
/// A random walk would ask for blocks without end.
const MOST_DEPENDENCE: f64 = 0.98;

/// A series wanders if it keeps more than this of its value from one row to the next.
const PERSISTENT: f64 = 0.85;
/// And if n(1 − autocorrelation) is below this, as it is for 99 random walks in 100.
const RETURNS_TO_MEAN: f64 = 20.0;

/// Looks for serial dependence among `n` rows.
pub(super) fn notice(white: &White, n: usize) -> Option<Dependence> {
    let (m, watched) = (white.rows.rows(), white.rows.cols());
    if !is_plain(white, 1..watched) {
        return None;
    }
    let lagged =
        white.rows.select_columns(1..watched).times_t(&white.rows.select_columns(0..watched - 1));
    // Centring alone makes neighbours correlate at −1/n.
    let gamma = lagged.plus(1.0, &white.covariance).scaled(1.0 / watched as f64);
    let found = Resemblance::new(&gamma, white);
    let length = block_length(found.of_products.min(MOST_DEPENDENCE), n);
    (found.across >= ACROSS && found.is_harmful(1.0, m))
        .then_some(Dependence::Serial { autocorrelation: found.of_values, length })
}

/// Whether these rows plainly resemble the ones before them.
pub(super) fn is_plain(white: &White, rows: impl Iterator<Item = usize>) -> bool {
    let offset = trace(&white.covariance) / white.rows.cols() as f64;
    let products = rows.map(|a| vector::dot(white.rows.col(a - 1), white.rows.col(a)) + offset);
    let (sum, squares) = products.fold((0.0, 0.0), |(sum, squares), t| (sum + t, squares + t * t));
    sum * sum > PLAIN * PLAIN * squares
}

/// Whether most of the standardised columns wander as prices do, and have no mean to return to.
pub(super) fn wanders(rows: &Rows) -> bool {
    let wanders = |&i: &usize| {
        let values = rows.values_of(i);
        let steps: f64 =
            values.clone().zip(values.clone().skip(1)).map(|(a, b)| (a - b) * (a - b)).sum();
        // Half the mean squared step is one less the autocorrelation.
        let lost = 0.5 * steps;
        lost < RETURNS_TO_MEAN && lost < (1.0 - PERSISTENT) * values.count() as f64
    };
    2 * (0..rows.m()).filter(wanders).count() > rows.m()
}

/// Blocks of length b miss a share 2ρ/((1 − ρ²) b) of the variance.
fn block_length(rho: f64, n: usize) -> usize {
    let wanted = (2.0 * rho / ((1.0 - rho * rho) * MISSED)).ceil() as usize;
    wanted.min((n / BLOCKS).max(wanted / MOST_SHORTENING)).max(3)
}

/// What blocks of this length show of the variance of summed products, under a first-order autoregression.
pub(super) fn share_seen(autocorrelation: f64, length: usize) -> f64 {
    let rho = autocorrelation.powi(2).min(MOST_DEPENDENCE);
    1.0 - 2.0 * rho * (1.0 - rho.powf(length as f64)) / ((1.0 - rho * rho) * length as f64)
}
