//! Noticing that neighbouring rows resemble each other.

use super::Dependence;
use gltm_linalg::{Cholesky, Matrix, vector};
use gltm_stats::{Rows, effort};

/// Standard errors by which neighbours must resemble each other: chance gives that once in 370.
const PLAIN: f64 = 3.0;
/// The share of that resemblance that must lie across directions. Dependence in one direction
/// alone, as in a table sorted by a column, has none, and does the test no harm.
const ACROSS: f64 = 0.3;
/// Dependence of products below this, over the number of variables, leaves the level as it is.
const HARMLESS: f64 = 0.05;
/// The share of the variance that blocks may miss, which moves a level of 5% by about 0.3 points.
const MISSED: f64 = 0.03;
/// The blocks that are kept even if they are then shorter than wanted, since fewer have no power.
const BLOCKS: usize = 20;
/// Blocks may be this many times shorter than wanted, and are then hardly longer than the
/// dependence lasts.
const MOST_SHORTENING: usize = 6;
/// A random walk would ask for blocks without end.
const MOST_DEPENDENCE: f64 = 0.98;

/// Looks for serial dependence in standardised rows.
///
/// With Γ the lag-one covariance of the whitened rows, products of two directions have an
/// autocorrelation of about ρ = ((tr Γ)² − tr Γ²)/(m(m − 1)), and those products are what the test
/// adds up.
pub(crate) fn notice(rows: &Rows) -> Dependence {
    let (m, n) = (rows.m(), rows.n().min(effort::fitting::WATCHED_ROWS));
    let x = rows.observations().select_columns(0..n).map(|x| if x.is_nan() { 0.0 } else { x });
    let covariance = x.outer_square().scaled(1.0 / n as f64);
    let Ok(factor) = Cholesky::with_ridge(covariance, m as f64 / n as f64) else {
        return Dependence::Independent;
    };
    let white = factor.lower_inverse().times(&x);
    let trace = |a: &Matrix| a.diagonal().iter().sum::<f64>();
    let now = white.outer_square();
    // Centring alone makes neighbours correlate at −1/n.
    let offset = trace(&now) / (n * n) as f64;
    let products = (1..n).map(|a| vector::dot(white.col(a - 1), white.col(a)) + offset);
    let (sum, squares) = products.fold((0.0, 0.0), |(sum, squares), t| (sum + t, squares + t * t));
    if sum * sum <= PLAIN * PLAIN * squares {
        return Dependence::Independent;
    }
    let lagged = white.select_columns(1..n).times_t(&white.select_columns(0..n - 1));
    let across = sum * sum - lagged.inner(&lagged.transpose());
    let rho = (across / (trace(&now).powi(2) - now.inner(&now))).min(MOST_DEPENDENCE);
    if across < ACROSS * sum * sum || rho * (m.max(10) as f64) < HARMLESS {
        return Dependence::Independent;
    }
    Dependence::Serial { autocorrelation: sum / trace(&now), length: block_length(rho, rows.n()) }
}

/// Blocks of length b miss a share 2ρ/((1 − ρ²) b) of the variance.
fn block_length(rho: f64, n: usize) -> usize {
    let wanted = (2.0 * rho / ((1.0 - rho * rho) * MISSED)).ceil() as usize;
    wanted.min((n / BLOCKS).max(wanted / MOST_SHORTENING)).max(3)
}
