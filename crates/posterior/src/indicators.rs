//! The thesis's indicator functions on one correlation matrix, word for word.
//!
//! [`Checks`](crate::Checks) counts the same events much faster, and is tested against these.

use gltm_linalg::Matrix;
use gltm_tree::Quartet;

/// 6.1.1: the triple meets its tripod constraint.
pub fn tripod(r: &Matrix, [i, j, k]: [usize; 3]) -> bool {
    gltm_tree::constraints::tripod(r[(i, j)], r[(i, k)], r[(j, k)]) >= 0.0
}

/// The further condition of PO+(T): these variables all correlate positively.
pub fn all_positive(r: &Matrix, variables: &[usize]) -> bool {
    r.block(variables).values().iter().all(|&rho| rho > 0.0)
}

fn tripods(r: &Matrix, [a, b, c, d]: Quartet) -> bool {
    [[a, b, c], [a, b, d], [a, c, d], [b, c, d]].into_iter().all(|triple| tripod(r, triple))
}

/// 6.1.3: the quartet ab|cd has both ratios at most 1, and meets its four tripod constraints.
pub fn quartet_by_ratios(r: &Matrix, [a, b, c, d]: Quartet) -> bool {
    let within = r[(a, b)] * r[(c, d)];
    let across = [r[(a, d)] * r[(b, c)], r[(a, c)] * r[(b, d)]];
    across.iter().all(|product| product / within <= 1.0) && tripods(r, [a, b, c, d])
}

/// 6.1.5: the same event without a division, by the sign of ρ_ab ρ_ac ρ_ad.
pub fn quartet_by_signs(r: &Matrix, [a, b, c, d]: Quartet) -> bool {
    let sign = (r[(a, b)] * r[(a, c)] * r[(a, d)]).signum();
    let minors = [r.minor([a, d, b, c]), r.minor([a, c, b, d])];
    minors.iter().all(|minor| sign * minor >= 0.0) && tripods(r, [a, b, c, d])
}
