//! Named groups, each tested on its own variables.

use crate::note::Noted;
use crate::{AnalysisError, Control, FitNote, Note, PValue, Settings, Verdict, judge};
use gltm_fit::{Estimate, FitError, Indices};
use gltm_stats::effort::testing as effort;
use gltm_tree::{Group, Network};
use itertools::Itertools;
use serde::Serialize;

/// A named group, tested on its own variables.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct GroupRow {
    /// Its name.
    pub name: String,
    /// Its variables.
    pub variables: Vec<String>,
    /// The rows that observe any of them.
    pub n: usize,
    /// The verdict on its subtree.
    pub verdict: Verdict,
    /// The p-value, adjusted for the number of groups.
    pub p_value: Option<PValue>,
    /// Its root mean square residual correlation.
    pub srmr: f64,
    /// Its worst pair.
    pub worst_pair: Option<[String; 2]>,
}

pub(crate) fn test_groups(
    estimate: &Estimate,
    tree: &Network,
    settings: &Settings,
    control: Control,
) -> Noted<Vec<GroupRow>> {
    let written_place =
        |group: &Group| tree.written().iter().position(|&leaf| leaf == group.leaves[0]);
    let testable =
        tree.groups().into_iter().filter(|group| (4..estimate.m()).contains(&group.leaves.len()));
    let mut groups = testable.sorted_by_key(written_place).collect_vec();
    let (all, mut work) = (groups.len(), 0);
    groups.retain(|group| {
        work += effort::group_cost(group.leaves.len(), estimate.n());
        work <= effort::GROUPS
    });
    let mut notes =
        Vec::from_iter((groups.len() < all).then(|| FitNote::GroupsSkipped(groups.len(), all)));
    let mut rows = Vec::new();
    for group in &groups {
        match test_group(estimate, (tree, group, groups.len() as f64), settings, control.quiet()) {
            Ok(row) => rows.extend(row),
            Err(AnalysisError::Fit(FitError::NotIdentified(_))) => (),
            Err(fault) => notes.push(FitNote::GroupNotTested(group.name.into(), fault)),
        }
    }
    (rows, notes.into_iter().map(Note::from).collect())
}

/// Tests one of `count` groups of a tree on its own variables, unless links leave it nothing to test.
fn test_group(
    estimate: &Estimate,
    (tree, group, count): (&Network, &Group, f64),
    settings: &Settings,
    control: Control,
) -> Result<Option<GroupRow>, AnalysisError> {
    let subtree = tree.prune_to(&group.leaves)?;
    if subtree.terms().len() >= subtree.leaves() * (subtree.leaves() - 1) / 2 {
        return Ok(None);
    }
    let part = estimate.select(subtree.names(), control)?;
    let level =
        Settings { alpha: (settings.alpha / count).max(effort::GROUP_ALPHA), ..settings.clone() };
    let judged = judge(gltm_fit::fit(&part, &subtree, control)?, &level, control)?;
    let p_value = judged.p_value().map(|p| p.among(count));
    let worst = judged.test.as_ref().and_then(|test| test.pairs.first());
    Ok(Some(GroupRow {
        name: group.name.into(),
        variables: tree.tree().names_of(&group.leaves),
        n: part.rows().map_or(part.n(), |rows| rows.rows_with(1).len()),
        verdict: match judged.verdict().0 {
            // Past many groups, the flips resolve a higher level than each group's share of α.
            Verdict::Rejected if p_value.is_some_and(|p| p > settings.alpha) => {
                Verdict::Inconclusive
            }
            verdict => verdict,
        },
        p_value,
        srmr: Indices::new(&judged.fit).srmr,
        worst_pair: worst
            .map(|worst| [worst.place.0, worst.place.1].map(|i| part.names()[i].clone())),
    }))
}
