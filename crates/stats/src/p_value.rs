//! P-values that know when they are only a bound.

use std::cmp::Ordering;

/// A p-value. One from random draws is a *bound* when no draw reached the observed statistic:
/// more draws would lower it.
///
/// It compares with plain numbers, and serialises as one.
///
/// ```
/// use gltm_stats::PValue;
///
/// let p = PValue::monte_carlo(0, 999);
/// assert!(p == 0.001 && p.is_bound());
/// assert!(!PValue::monte_carlo(1, 999).is_bound());
/// ```
#[derive(Clone, Copy, Debug, PartialEq, serde::Serialize)]
#[serde(transparent)]
pub struct PValue {
    value: f64,
    #[serde(skip)]
    is_bound: bool,
}

impl PValue {
    /// That of a test with nothing to find.
    pub const ONE: Self = Self::exactly(1.0);

    /// A value that is no bound.
    pub const fn exactly(value: f64) -> Self {
        Self { value, is_bound: false }
    }

    /// An upper bound.
    pub const fn at_most(value: f64) -> Self {
        Self { value, is_bound: true }
    }

    /// (reached + 1) / (draws + 1), for a statistic that `reached` of `draws` null draws reached.
    pub fn monte_carlo(reached: usize, draws: usize) -> Self {
        let value = (reached.min(draws) as f64 + 1.0) / (draws as f64 + 1.0);
        Self { value, is_bound: reached == 0 }
    }

    /// Bonferroni's adjustment for being one of `count`.
    pub fn among(self, count: f64) -> Self {
        let value = crate::tail::bonferroni(self.value, count);
        Self { value, is_bound: self.is_bound && value < 1.0 }
    }

    /// The number.
    pub fn value(self) -> f64 {
        self.value
    }

    /// Whether the p-value is only known to be at most this.
    pub fn is_bound(self) -> bool {
        self.is_bound
    }

    /// The larger of two.
    pub fn max(self, other: Self) -> Self {
        if (other.value, self.is_bound) > (self.value, other.is_bound) { other } else { self }
    }

    /// The smaller of two.
    pub fn min(self, other: Self) -> Self {
        if other.value < self.value { other } else { self }
    }
}

impl From<f64> for PValue {
    fn from(value: f64) -> Self {
        Self::exactly(value)
    }
}

impl PartialEq<f64> for PValue {
    fn eq(&self, other: &f64) -> bool {
        self.value == *other
    }
}

impl PartialOrd<f64> for PValue {
    fn partial_cmp(&self, other: &f64) -> Option<Ordering> {
        self.value.partial_cmp(other)
    }
}
