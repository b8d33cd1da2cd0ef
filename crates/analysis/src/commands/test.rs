//! `gltm test`.

use crate::blocks::{FitBlock, Misfit, PosteriorBlock, TetradOptions, TetradsBlock};
use crate::dataset::Study;
use crate::{
    AnalysisError, Answer, Candidate, Dataset, Difference, Exploration, Method, Settings, Verdict,
};
use crate::{explore, judge, unsupported};
use gltm_fit::{Data, Fit, Indices, MIN_UNITS};
use gltm_stats::{Progress, SILENT, tail};
use gltm_tree::Tree;
use itertools::Itertools;
use serde::Serialize;

/// Posterior draws in every answer.
const DRAWS: usize = 10_000;
/// The given trees' number times the square of their size stays below this, and so do the groups'.
const MOST_WORK: usize = 3_000_000;

/// The findings of [`test()`].
#[derive(Clone, Debug, Serialize)]
pub struct TestBody {
    /// The verdict: on the given tree, on the best of several, or on all trees.
    pub verdict: Verdict,
    /// The calibrated p-value; with several trees, the largest.
    pub p_value: Option<f64>,
    /// Why the verdict is inconclusive.
    pub reason: Option<String>,
    /// How the trees were chosen.
    pub method: Method,
    /// How many trees were fitted.
    pub trees_fitted: usize,
    /// The Newick of the tree that the rest describes: the given one, or the most likely one that
    /// is not rejected, or the most likely of all.
    pub tree: Option<String>,
    /// Its fit, unless the rows are too few.
    pub fit: Option<FitBlock>,
    /// The size and places of its misfit.
    #[serde(flatten)]
    pub misfit: Misfit,
    /// Its named groups of four or more leaves, each tested alone.
    pub groups: Vec<GroupRow>,
    /// For a rejected given tree, the tree that local changes lead to.
    pub nearby: Option<Nearby>,
    /// The trees tested, most likely first.
    pub candidates: Vec<Candidate>,
    /// The thesis's posterior: for the tree if one was given, else of the triples alone.
    pub posterior: PosteriorBlock,
    /// The thesis's tetrad test of the tree.
    pub tetrads: Option<TetradsBlock>,
}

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
    pub p_value: Option<f64>,
    /// Its root mean square residual correlation.
    pub srmr: f64,
    /// Its worst pair.
    pub worst_pair: Option<[String; 2]>,
}

/// The tree that local changes to a rejected tree lead to.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Nearby {
    /// Its Newick.
    pub tree: String,
    /// The verdict on it. It was chosen to fit these rows, so passing is weak evidence.
    pub verdict: Verdict,
    /// Its p-value.
    pub p_value: Option<f64>,
    /// Its likelihood ratio statistic.
    pub chi_square: Option<f64>,
    /// Its degrees of freedom.
    pub df: usize,
    /// The splits that differ.
    #[serde(flatten)]
    pub difference: Difference,
}

/// Tests one tree, compares several on the same leaves, or with none judges the class of all trees.
pub fn test(
    dataset: Dataset,
    trees: &[Tree],
    settings: &Settings,
    progress: Progress,
) -> Result<Answer<TestBody>, AnalysisError> {
    let mut study = Study::new(dataset, trees.first(), settings, progress)?;
    let data = study.data()?;
    let distinct: Vec<Tree> = trees.iter().unique_by(|tree| tree.splits()).cloned().collect();
    if distinct.len() < trees.len() {
        study.note(
            "repeated_trees",
            format!(
                "The {} trees have {} different shapes, each tested once.",
                trees.len(),
                distinct.len()
            ),
        );
    }
    let most = (MOST_WORK / data.m().pow(2)).clamp(5, 2000);
    if distinct.len() > most {
        return unsupported(format!(
            "at most {most} different trees of this size can be compared, and there are {}",
            distinct.len()
        ));
    }
    tracing::debug!(trees = distinct.len(), "fitting and testing");
    let exploration = match &distinct[..] {
        _ if data.n() < MIN_UNITS => None,
        [] => Some(explore(&data, settings, progress)?),
        given => Some(Exploration::of_given(&data, given, settings, progress)?),
    };
    let p_value = exploration.as_ref().and_then(Exploration::p_value);
    let (verdict, reason) = Verdict::of(&data, p_value, settings.alpha);
    if let Some(reason) = &reason {
        study.note("inconclusive", format!("The verdict is inconclusive: {reason}."));
    }

    let leader = exploration.as_ref().map(|exploration| exploration.leader(settings.alpha));
    let tree = leader.map(|leader| leader.fit.tree()).or(trees.first());
    let fit =
        leader.map(|leader| FitBlock::new(&mut study, &data, &leader.fit, &[])).transpose()?;
    let (mut misfit, mut groups, mut nearby) = (Misfit::default(), Vec::new(), None);
    if let Some(((leader, test), block)) =
        leader.and_then(|leader| Some((leader, leader.test.as_ref()?))).zip(fit.as_ref())
    {
        misfit = Misfit::new(&study, &data, &leader.fit, block, test)?;
        groups = test_groups(&mut study, &data, leader.fit.tree());
        if verdict == Verdict::Rejected && !trees.is_empty() && data.m() > 3 {
            nearby = look_nearby(&mut study, &data, &leader.fit).unwrap_or_else(|fault| {
                study.note("nearby_skipped", format!("No nearby tree could be tested: {fault}."));
                None
            });
        }
    }
    let body = TestBody {
        verdict,
        p_value,
        reason,
        method: exploration.as_ref().map_or(Method::Given, |exploration| exploration.method),
        trees_fitted: exploration.as_ref().map_or(0, |exploration| exploration.fitted),
        tree: tree.map(Tree::to_string),
        fit,
        misfit,
        groups,
        nearby,
        candidates: exploration
            .iter()
            .flat_map(|e| e.candidates(&data, study.complete.as_ref(), trees, settings.alpha))
            .collect(),
        posterior: posterior_beside(&mut study, tree.filter(|_| !trees.is_empty()))?,
        tetrads: tree
            .map(|tree| {
                TetradsBlock::new(
                    &mut study,
                    Some(&data),
                    Some(tree),
                    &TetradOptions::default(),
                    false,
                )
            })
            .transpose()?,
    };
    Ok(study.finish("test", body))
}

/// The posterior as it stands beside a verdict.
pub(super) fn posterior_beside(
    study: &mut Study,
    tree: Option<&Tree>,
) -> Result<PosteriorBlock, AnalysisError> {
    let settings =
        gltm_posterior::Settings { draws: DRAWS, budget: 2e7, ..study.posterior_settings() };
    study.note(
        "not_requested",
        "Only `gltm posterior` sets the joint probability beside its prior and true trees.",
    );
    PosteriorBlock::new(study, tree, &settings)
}

fn test_groups(study: &mut Study, data: &Data, tree: &Tree) -> Vec<GroupRow> {
    let mut groups: Vec<_> =
        tree.groups().filter(|group| (4..data.m()).contains(&group.leaves.len())).collect();
    groups.sort_by_key(|group| {
        tree.below(tree.root()).iter().position(|&leaf| leaf == group.leaves[0])
    });
    let (all, mut work) = (groups.len(), 0);
    groups.retain(|group| {
        let cost = group.leaves.len().pow(2).max(group.leaves.len() * data.n() / 200);
        work += cost;
        work <= MOST_WORK / 10
    });
    if groups.len() < all {
        study.note(
            "groups_skipped",
            format!(
                "To save time, only the first {} of {all} named groups were tested alone.",
                groups.len()
            ),
        );
    }
    let (settings, count) = (study.settings, groups.len() as f64);
    let row = |group: &gltm_tree::Group| {
        let subtree = tree.prune_to(&group.leaves)?;
        let part = data.select(subtree.names())?;
        let level = Settings { alpha: (settings.alpha / count).max(1e-3), ..settings.clone() };
        let judged = judge(&part, gltm_fit::fit(&part, &subtree)?, &level, SILENT)?;
        let p_value = judged.p_value().map(|p| tail::bonferroni(p, count));
        let worst = judged.test.as_ref().and_then(|test| test.pairs.first());
        Ok(GroupRow {
            name: group.name.into(),
            variables: tree.names_of(&group.leaves),
            n: part.rows().map_or(part.n(), |rows| rows.rows_with(1).len()),
            verdict: Verdict::of(&part, p_value, settings.alpha).0,
            p_value,
            srmr: Indices::new(&part, &judged.fit).srmr,
            worst_pair: worst
                .map(|worst| [worst.place.0, worst.place.1].map(|i| part.names()[i].clone())),
        })
    };
    let mut rows = Vec::new();
    for group in &groups {
        match row(group) {
            Ok(found) => rows.push(found),
            Err::<_, AnalysisError>(fault) => study.note(
                "group_not_tested",
                format!("`{}` was not tested alone: {fault}.", group.name),
            ),
        }
    }
    rows
}

fn look_nearby(
    study: &mut Study,
    data: &Data,
    given: &Fit,
) -> Result<Option<Nearby>, AnalysisError> {
    if data.m() > 600 {
        study.note(
            "nearby_skipped",
            "With this many variables no nearby tree is looked for; `gltm search` does that.",
        );
        return Ok(None);
    }
    tracing::debug!("looking for a nearby tree");
    let judged = judge(data, gltm_fit::improve(data, given)?, study.settings, study.progress)?;
    let indices = Indices::new(data, &judged.fit);
    Ok(Some(Nearby {
        tree: judged.fit.tree().to_string(),
        verdict: Verdict::of(data, judged.p_value(), study.settings.alpha).0,
        p_value: judged.p_value(),
        chi_square: indices.chi_square,
        df: indices.df,
        difference: Difference::new(given.tree(), judged.fit.tree()),
    }))
}
