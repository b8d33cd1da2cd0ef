//! What `cva` finds.

use crate::{Answer, PValue, TestBody};
use serde::Serialize;

/// One of Box's tests.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct BoxRow {
    /// The group that is set against the rest; `None` for all groups at once.
    pub group: Option<String>,
    /// M.
    pub statistic: f64,
    /// Box's scaled statistic.
    pub chi_square: f64,
    /// Its degrees of freedom.
    pub df: usize,
    /// From permutations.
    pub p_value: PValue,
}

/// One direction of the observations.
#[derive(Clone, Debug, Serialize)]
pub struct DirectionRow {
    /// The points along it.
    pub points: usize,
    /// The rank of its within-group covariance.
    pub rank: usize,
    /// The variates' shares, largest first.
    pub shares: Vec<f64>,
    /// Their running sums.
    pub cumulative: Vec<f64>,
    /// Box's M over all groups, and then for each against the rest.
    pub box_m: Vec<BoxRow>,
    /// The weights of each variate that a kept component uses.
    pub loadings: Vec<Vec<f64>>,
    /// The covariance within groups, for drawing.
    #[serde(skip)]
    pub within: Vec<Vec<f64>>,
    /// The covariance between groups, for drawing.
    #[serde(skip)]
    pub between: Vec<Vec<f64>>,
}

/// Mardia's test of a component's table.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct Normality {
    /// The complete units.
    pub n: usize,
    /// The skewness.
    pub skewness: f64,
    /// Its p-value.
    pub skewness_p_value: PValue,
    /// The kurtosis.
    pub kurtosis: f64,
    /// Its p-value.
    pub kurtosis_p_value: PValue,
}

/// One component.
#[derive(Clone, Debug, Serialize)]
pub struct ComponentRow {
    /// Its share of the between- to within-group variation.
    pub share: f64,
    /// The sum of the shares so far.
    pub cumulative: f64,
    /// Its variate of each direction, from 1.
    pub variates: [usize; 2],
    /// The tree test of its table of unit means.
    pub test: Option<Answer<TestBody>>,
    /// Whether that table looks Gaussian.
    pub normality: Option<Normality>,
    /// Each observation's score.
    #[serde(skip)]
    pub scores: Vec<f64>,
    /// For each group, each unit's mean score, with NaN where it has none.
    #[serde(skip)]
    pub table: Vec<Vec<f64>>,
}

/// The findings of [`cva()`](super::cva). The sample's variables are the groups.
#[derive(Clone, Debug, Serialize)]
pub struct CvaBody {
    /// F and T.
    pub shape: [usize; 2],
    /// The observations in each group.
    pub group_sizes: Vec<usize>,
    /// The units.
    pub units: Vec<String>,
    /// The permutations behind Box's M.
    pub permutations: usize,
    /// The first direction and the second.
    pub directions: [DirectionRow; 2],
    /// The components kept, largest first.
    pub components: Vec<ComponentRow>,
    /// For each observation used: its place in the input from 0, its group and its unit.
    #[serde(skip)]
    pub observations: Vec<(usize, usize, Option<usize>)>,
}
