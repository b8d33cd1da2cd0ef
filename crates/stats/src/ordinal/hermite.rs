//! Step functions of a standard normal variable, in Hermite's polynomials.
//!
//! If f and g have the coefficients a and b, and their variables correlate at ρ, then f and g have the
//! covariance Σ aₖ bₖ ρᵏ over k ≥ 1. That is Mehler's formula.

use crate::tail;

/// Adds the coefficients from k = 1 on of a step of `jump` at `threshold`.
pub(super) fn add_step(coefficients: &mut [f64], threshold: f64, jump: f64) {
    let (mut before, mut now) = (0.0, jump * tail::normal_density(threshold));
    for (k, coefficient) in coefficients.iter_mut().enumerate() {
        let root = (k as f64 + 1.0).sqrt();
        *coefficient += now / root;
        (before, now) = (now, (threshold * now - (k as f64).sqrt() * before) / root);
    }
}

/// The first `count` coefficients of an item's answers, as a function of its hidden variable.
pub fn of_answers(answers: impl Iterator<Item = f64>, count: usize) -> Vec<f64> {
    let mut sorted: Vec<f64> = answers.collect();
    sorted.sort_unstable_by(f64::total_cmp);
    let mut coefficients = vec![0.0; count];
    for (place, pair) in sorted.windows(2).enumerate().filter(|(_, pair)| pair[1] > pair[0]) {
        let threshold = tail::normal_quantile((place + 1) as f64 / sorted.len() as f64);
        add_step(&mut coefficients, threshold, pair[1] - pair[0]);
    }
    coefficients
}

/// Σ cₖ ρᵏ over k ≥ 1, and its derivative.
pub fn series(coefficients: impl DoubleEndedIterator<Item = f64>, rho: f64) -> (f64, f64) {
    let (value, slope) =
        coefficients.rfold((0.0, 0.0), |(value, slope), c| (value * rho + c, slope * rho + value));
    (value * rho, slope * rho + value)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_series_gives_the_covariance_of_two_cuts() {
        for (s, t, rho) in [(0.0, 0.0, 0.5), (1.2, -0.4, -0.7), (1.5, 2.0, 0.85)] {
            let [a, b] = [s, t].map(|threshold| {
                let mut coefficients = vec![0.0; 80];
                add_step(&mut coefficients, threshold, 1.0);
                coefficients
            });
            let exact = |rho: f64| owens_t::biv_norm(s, t, rho) - tail::normal(s) * tail::normal(t);
            let (value, slope) = series(a.iter().zip(&b).map(|(a, b)| a * b), rho);
            assert!((value - exact(rho)).abs() < 1e-8);
            assert!((slope - (exact(rho + 1e-6) - exact(rho)) / 1e-6).abs() < 1e-5);
        }
    }
}
