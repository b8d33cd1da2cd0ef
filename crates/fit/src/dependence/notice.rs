//! Choosing a dependence between rows where the caller has declared none.

use super::resemblance::White;
use super::{Dependence, Grouping, order, serial};
use crate::MIN_UNITS;
use gltm_stats::Rows;

/// A label with fewer levels than this marks kinds of rows, such as the sexes, and not a sample of clusters.
pub const FEWEST_CLUSTERS: usize = MIN_UNITS + 2;
/// Groups lie together in the table if each comes in at most this many runs on average.
const RUNS_OF_A_GROUP: usize = 2;

/// What was noticed in the rows.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Noticed {
    /// The grouping at this place marks clusters.
    Clusters(usize),
    /// The grouping at this place has groups that differ, but too few to be clusters.
    FewGroups(usize),
    /// Rows are repeated whole, and the copies are clusters.
    Copies,
    /// Neighbours resemble each other only because the table is sorted by its own values.
    Sorted,
    /// The columns wander as prices do.
    Wandering,
}

/// Looks for dependence in rows, which `standard` holds standardised.
pub(crate) fn notice(
    rows: &Rows,
    standard: &Rows,
    groupings: &[Grouping],
) -> (Dependence, Option<Noticed>) {
    let Some(white) = White::new(standard) else { return (Dependence::Independent, None) };
    let copies = order::copies(rows);
    let named =
        groupings.iter().enumerate().map(|(place, grouping)| (Noticed::Clusters(place), grouping));
    let all = copies.iter().map(|copies| (Noticed::Copies, copies)).chain(named);
    let mut harmful: Vec<_> =
        all.filter_map(|found| Some((found.1.harm(standard, &white)?, found))).collect();
    harmful.sort_by(|a, b| b.0.total_cmp(&a.0));
    let clusters = harmful
        .iter()
        .map(|ranked| ranked.1)
        .find(|(_, grouping)| grouping.sizes().len() >= FEWEST_CLUSTERS);
    match (clusters, serial::notice(&white, rows.n())) {
        (Some((_, grouping)), Some(blocks))
            if serial::wanders(standard) || carries_on(&white, grouping) =>
        {
            of_series(blocks, standard)
        }
        (Some((noticed, grouping)), _) => {
            (Dependence::Clusters(grouping.groups.clone()), Some(noticed))
        }
        (None, Some(_)) if order::is_sorted(rows) => {
            (Dependence::Independent, Some(Noticed::Sorted))
        }
        (None, Some(blocks)) => of_series(blocks, standard),
        (None, None) => match harmful.first() {
            Some(&(_, (Noticed::Clusters(place), _))) => {
                (Dependence::Independent, Some(Noticed::FewGroups(place)))
            }
            _ => (Dependence::Independent, None),
        },
    }
}

fn of_series(blocks: Dependence, standard: &Rows) -> (Dependence, Option<Noticed>) {
    (blocks, serial::wanders(standard).then_some(Noticed::Wandering))
}

/// Whether the groups are stretches of one series, such as its weeks, that resemble the next.
fn carries_on(white: &White, grouping: &Grouping) -> bool {
    let starts =
        (1..white.rows.cols()).filter(|&row| grouping.groups[row] != grouping.groups[row - 1]);
    starts.clone().count() < RUNS_OF_A_GROUP * grouping.sizes().len()
        && serial::is_plain(white, starts)
}
