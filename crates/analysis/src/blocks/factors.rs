//! Groups of variables, each under a factor of its own.

use crate::{AnalysisError, Control};
use gltm_fit::{Fit, Groups, Merge, Proposal, Scout};
use gltm_stats::{effort, tail};
use gltm_tree::{Change, ChangeKind, Network};
use itertools::Itertools;
use serde::Serialize;

/// A loading below this is too weak to count, by the custom of factor analysis.
const SALIENT: f64 = 0.3;
/// A further loading shares the variable with its first, and counts from a little less.
const SALIENT_BESIDE: f64 = 0.25;

/// The groups that a search found.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct FactorsBlock {
    /// How many there are.
    pub count: usize,
    /// The name of each one's factor.
    pub names: Vec<String>,
    /// The variables of each.
    pub groups: Vec<Vec<String>>,
    /// Every variable, group by group.
    pub loadings: Vec<Membership>,
    /// How the factors merge, the most correlated first.
    pub merges: Vec<MergeRow>,
    /// The groups at each count that the search went through, from many down to one.
    pub path: Vec<Grouping>,
    /// The named groups of a given model, each with whether it was found exactly.
    pub given: Vec<GivenGroup>,
}

/// Where one variable belongs.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Membership {
    /// The variable.
    pub variable: String,
    /// Its group's factor.
    pub factor: String,
    /// Its standardised loading on that.
    pub loading: f64,
    /// Whether it has no salient loading on any factor, or is a group by itself.
    pub belongs_nowhere: bool,
    /// Another factor that it plainly measures too.
    pub also: Option<String>,
    /// About its loading on that one.
    pub also_loading: Option<f64>,
}

/// Two sets of factors that become one.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct MergeRow {
    /// The factors on each side.
    pub factors: [Vec<String>; 2],
    /// The mean size of the correlations between the sides.
    pub correlation: f64,
}

/// The groups at one count.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Grouping {
    /// The count.
    pub count: usize,
    /// The variables of each group.
    pub groups: Vec<Vec<String>>,
}

/// A group that the user had in mind.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct GivenGroup {
    /// Its name.
    pub name: String,
    /// Whether one of the groups found has just its variables.
    pub found: bool,
}

impl FactorsBlock {
    /// `names` are those of the chosen groups, whose fit comes with its noise.
    pub(crate) fn new(
        found: &Groups,
        names: Vec<String>,
        (fit, noise): (&Fit, f64),
        given: Option<&Network>,
        alpha: f64,
        control: Control,
    ) -> Result<Self, AnalysisError> {
        let (network, correlations) = (fit.network(), fit.model().node_correlations());
        let named = |groups: &[Vec<usize>]| {
            groups.iter().map(|group| fit.tree().names_of(group)).collect_vec()
        };
        // A factor with one variable is that variable.
        let node = |group: &Vec<usize>| match network.edge_to(group[0]) {
            Some(edge) if group.len() > 1 => network.terms()[edge].from,
            _ => group[0],
        };
        let nodes = found.chosen.iter().map(node).collect_vec();
        let second = second_loadings(fit, noise, alpha, control)?;
        let membership = |(group, leaf): (usize, usize)| {
            let (loading, also) = (correlations[(leaf, nodes[group])], second[leaf]);
            Membership {
                variable: network.names()[leaf].clone(),
                factor: names[group].clone(),
                loading,
                belongs_nowhere: (loading.abs() < SALIENT || nodes[group] == leaf)
                    && also.is_none(),
                also: also.map(|(factor, _)| network.node_name(factor)),
                also_loading: also.map(|(_, loading)| loading),
            }
        };
        let members = found
            .chosen
            .iter()
            .enumerate()
            .flat_map(|(place, group)| group.iter().map(move |&leaf| (place, leaf)));
        let is_found = |leaves: &[usize]| {
            found.chosen.iter().any(|group| group.iter().sorted().eq(leaves.iter().sorted()))
        };
        let wanted = given
            .iter()
            .flat_map(|given| given.groups())
            .filter(|group| group.leaves.len() < network.leaves());
        Ok(Self {
            count: names.len(),
            groups: named(&found.chosen),
            loadings: members.map(membership).collect(),
            merges: merge_rows(gltm_fit::merges(&correlations.block(&nodes)), &names),
            path: found
                .path
                .iter()
                .map(|groups| Grouping { count: groups.len(), groups: named(groups) })
                .collect(),
            given: wanted
                .map(|group| GivenGroup { name: group.name.into(), found: is_found(&group.leaves) })
                .collect(),
            names,
        })
    }
}

fn merge_rows(merges: Vec<Merge>, names: &[String]) -> Vec<MergeRow> {
    let mut sets = names.iter().map(|name| vec![name.clone()]).collect_vec();
    let row = |Merge { clusters: [low, high], correlation }| {
        let factors = [sets[low].clone(), std::mem::take(&mut sets[high])];
        sets[low] = factors.concat();
        MergeRow { factors, correlation }
    };
    merges.into_iter().map(row).collect()
}

/// For each leaf, the factor and size of a further loading that is salient and significant, and that
/// explains more than any one residual correlation of the leaf would. They are fitted together, since one
/// leaves echoes among the other variables of its factor.
fn second_loadings(
    fit: &Fit,
    noise: f64,
    alpha: f64,
    control: Control,
) -> Result<Vec<Option<(usize, f64)>>, AnalysisError> {
    let m = fit.network().leaves();
    if fit.network().terms().len() > effort::mending::EXPLAINED {
        return Ok(vec![None; m]);
    }
    let scout = Scout::new(fit.estimate(), fit.implied(), noise, None, control)?;
    let (base, steps) = (fit.network(), scout.first_steps(&scout.refit(fit.network())?)?);
    let count = (m * (fit.network().nodes() - m)) as f64;
    let of_leaf = |leaf: usize| {
        let touches = |step: &&Proposal| step.change.to == leaf || step.change.from == leaf;
        let &Proposal { change, gain, estimate, .. } = steps.iter().find(touches)?;
        let is_plain = tail::bonferroni(tail::chi_square(gain, 1.0), count) <= alpha;
        (change.kind == ChangeKind::Loading && estimate.abs() >= SALIENT_BESIDE && is_plain)
            .then_some((change, estimate))
    };
    let mut found = (0..m).filter_map(of_leaf).collect_vec();
    let add = |network: Network, (change, _): &(Change, f64)| {
        network.changed(change.carried(base, &network), None)
    };
    let whole =
        found.iter().try_fold(base.clone(), add).ok().and_then(|whole| scout.refit(&whole).ok());
    if let Some(whole) = whole {
        let (network, values) = (whole.network(), whole.model().values());
        for (change, estimate) in &mut found {
            let loading = network.paths_to(change.to).last();
            *estimate =
                loading.map_or(*estimate, |loading| values[loading].abs().copysign(*estimate));
        }
    }
    let mut all = vec![None; m];
    for (Change { from, to, .. }, estimate) in found {
        all[to] = (estimate.abs() >= SALIENT_BESIDE).then_some((from, estimate));
    }
    Ok(all)
}
