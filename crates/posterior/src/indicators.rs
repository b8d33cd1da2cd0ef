//! The thesis's indicator functions on one correlation matrix, word for word.
//!
//! [`Checks`](crate::Checks) counts the same events much faster, and is tested against these.
//! Each gives `None` if the matrix lacks one of the variables.

use gltm_linalg::Matrix;
use gltm_tree::Quartet;

/// 6.1.1: the triple meets its tripod constraint.
pub fn tripod(r: &Matrix, [i, j, k]: [usize; 3]) -> Option<bool> {
    Some(gltm_tree::constraints::tripod(r.get(i, j)?, r.get(i, k)?, r.get(j, k)?) >= 0.0)
}

/// The further condition of PO+(T): these variables all correlate positively.
pub fn all_positive(r: &Matrix, variables: &[usize]) -> Option<bool> {
    let mut entries = variables.iter().flat_map(|&i| variables.iter().map(move |&j| r.get(i, j)));
    entries.try_fold(true, |all, rho| Some(all & (rho? > 0.0)))
}

fn tripods(r: &Matrix, [a, b, c, d]: Quartet) -> Option<bool> {
    r.get(a.max(b).max(c).max(d), a.max(b).max(c).max(d))?;
    let mut triples = [[a, b, c], [a, b, d], [a, c, d], [b, c, d]].into_iter();
    triples.try_fold(true, |all, triple| Some(all & tripod(r, triple)?))
}

/// 6.1.3: the quartet ab|cd has both ratios at most 1, and meets its four tripod constraints.
pub fn quartet_by_ratios(r: &Matrix, [a, b, c, d]: Quartet) -> Option<bool> {
    let tripods = tripods(r, [a, b, c, d])?;
    let within = r[(a, b)] * r[(c, d)];
    let across = [r[(a, d)] * r[(b, c)], r[(a, c)] * r[(b, d)]];
    Some(tripods && across.iter().all(|product| product / within <= 1.0))
}

/// 6.1.5: the same event without a division, by the sign of ρ_ab ρ_ac ρ_ad.
pub fn quartet_by_signs(r: &Matrix, [a, b, c, d]: Quartet) -> Option<bool> {
    let tripods = tripods(r, [a, b, c, d])?;
    let sign = (r[(a, b)] * r[(a, c)] * r[(a, d)]).signum();
    let minors = [r.minor([a, d, b, c]), r.minor([a, c, b, d])];
    Some(tripods && minors.iter().all(|minor| sign * minor >= 0.0))
}
