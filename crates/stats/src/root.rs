//! The root of a monotone function, kept inside a bracket.

/// Enough halvings to exhaust a double.
const MOST_STEPS: usize = 100;
/// A bracket that has shrunk to this share of its width holds the root as well as it can be known.
const NARROW: f64 = 1e-11;

/// What a function says of one point.
#[derive(Clone, Copy, Debug)]
pub struct Probe {
    /// Whether the root lies below the point.
    pub is_past_root: bool,
    /// Where Newton's or the secant method would go next; NaN asks for bisection.
    pub proposal: f64,
}

/// The root between `low` and `high`, or the end that it lies beyond.
///
/// A proposal is followed while it stays inside the bracket, which is otherwise halved. The search
/// ends when a proposal moves by less than `tolerance`.
///
/// ```
/// use gltm_stats::root::{Probe, bracketed};
///
/// let newton = |x: f64| Probe { is_past_root: x * x > 2.0, proposal: (x + 2.0 / x) / 2.0 };
/// assert!((bracketed((0.0, 9.0), 1.0, 1e-9, newton) - 2f64.sqrt()).abs() < 1e-12);
/// ```
#[inline(always)]
pub fn bracketed(
    (mut low, mut high): (f64, f64),
    start: f64,
    tolerance: f64,
    mut probe: impl FnMut(f64) -> Probe,
) -> f64 {
    let (mut x, narrow) = (start, NARROW * (high - low));
    for _ in 0..MOST_STEPS {
        let Probe { is_past_root, proposal } = probe(x);
        *(if is_past_root { &mut high } else { &mut low }) = x;
        if (low..=high).contains(&proposal) && (proposal - x).abs() < tolerance {
            return proposal;
        }
        if high - low < narrow {
            return low;
        }
        x = if low < proposal && proposal < high { proposal } else { (low + high) / 2.0 };
    }
    x
}
