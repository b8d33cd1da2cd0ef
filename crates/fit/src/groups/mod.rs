//! Groups of variables under freely correlated factors.
//!
//! Many small clusters are merged, each time the two whose factors correlate most, and after each merge
//! every variable goes to the factor that it correlates with most. The likelihood has no say: on real
//! questionnaires it takes each pair of like items for a factor, and breaks up scales to imitate
//! cross-loadings.

mod linkage;
mod partition;

pub use linkage::{Merge, merges};

use crate::{Estimate, FitError};
use gltm_linalg::{Matrix, pairs};
use gltm_stats::Control;
use partition::{Group, Partition};
use std::collections::HashSet;

/// Factors that correlate less than this are distinct.
const DISTINCT: f64 = 0.8;
/// So many standard errors must also lie between their correlation and one.
const SURE: f64 = 3.0;
/// What is added to the correlations of a pair's factor, which holds all that the two share, their
/// wording too.
const OF_A_PAIR: f64 = 0.3;
/// The same for a lone variable, which is no factor at all.
const OF_A_LONE_ONE: f64 = 2.0;

/// How many groups are wanted.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Count {
    /// The most whose factors are all distinct.
    Auto,
    /// This many.
    Exactly(usize),
}

/// Variables in groups, by their places in the estimate.
///
/// ```
/// use gltm_fit::{Count, Estimate, Groups, RowSettings};
/// use gltm_stats::{SILENT, Seed};
/// use gltm_tree::Network;
///
/// let truth: Network = "f =~ a + c + e; g =~ b + d + h; k =~ i + j + l".parse()?;
/// let rows = truth.with_random_values(0.6, 0.8, Seed(1))?.simulate(500, Seed(2));
/// let estimate = Estimate::from_rows(rows, &RowSettings::default(), SILENT)?;
/// assert_eq!(Groups::find(&estimate, Count::Auto, SILENT)?.chosen, [[0, 2, 4], [1, 3, 5], [6, 7, 8]]);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Groups {
    /// The groups that were asked for.
    pub chosen: Vec<Vec<usize>>,
    /// The groups at each count, from many down to one.
    pub path: Vec<Vec<Vec<usize>>>,
}

impl Groups {
    /// Finds them. The result is deterministic.
    pub fn find(estimate: &Estimate, count: Count, control: Control) -> Result<Self, FitError> {
        let m = estimate.m();
        let least = match count {
            Count::Exactly(count) if !(1..=m / 2).contains(&count) => {
                return Err(FitError::GroupCount(m / 2));
            }
            Count::Exactly(count) => count,
            Count::Auto => 1,
        };
        let known =
            |i, j| if estimate.count(i, j) > 0 { estimate.correlation()[(i, j)] } else { 0.0 };
        let (r, first) = (Matrix::symmetric(m, known), (2 * m / 5).max((m / 2).min(5)).max(least));
        let mut partition = Partition::new(&r, linkage::clusters(&r, first));
        let (mut path, mut distinct, mut have_recruited) = (Vec::new(), None, HashSet::new());
        while let Some(((a, b), closeness)) = closest(&partition.groups, estimate.n()) {
            control.check()?;
            let is_new_pair = |&group: &usize| {
                let members = &partition.groups[group].members;
                closeness < OF_A_LONE_ONE
                    && members.len() == 2
                    && have_recruited.insert(members.clone())
            };
            if let Some(pair) = [a, b].into_iter().find(is_new_pair) {
                partition = partition.with_recruits(pair);
                continue;
            }
            distinct = distinct.or((closeness < DISTINCT).then_some(path.len()));
            path.push(partition.members());
            partition = partition.merged(a, b);
        }
        path.push(partition.members());
        let place = match count {
            Count::Auto => distinct.unwrap_or(path.len() - 1),
            Count::Exactly(count) => first - count,
        };
        Ok(Self { chosen: path[place].clone(), path })
    }
}

/// The two groups to merge next, and their factors' correlation with its allowance.
fn closest(groups: &[std::rc::Rc<Group>], n: usize) -> Option<((usize, usize), f64)> {
    let closeness = |(a, b): (usize, usize)| {
        let (first, second) = (&groups[a], &groups[b]);
        let error = 1.0 / (n as f64 * first.strength * second.strength).sqrt();
        let for_size = match first.members.len().min(second.members.len()) {
            1 => OF_A_LONE_ONE,
            2 => OF_A_PAIR,
            _ => 0.0,
        };
        (
            (a, b),
            first.with(second).abs() + for_size.max((SURE * error - (1.0 - DISTINCT)).min(1.0)),
        )
    };
    pairs(groups.len()).map(closeness).max_by(|a, b| a.1.total_cmp(&b.1))
}
