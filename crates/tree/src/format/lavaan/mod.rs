//! Reading lavaan's measurement syntax, with the meaning that its `cfa` gives it.

mod parameters;
mod syntax;
mod write;

use crate::{Draft, DraftNode, MAX_TERMS, Term, TermKind, TreeError};
use gltm_stats::Listing;
use itertools::Itertools;
use parameters::Parameter;
use std::collections::{HashMap, HashSet};
use syntax::Written;

pub(super) fn parse(text: &str) -> Result<Draft, TreeError> {
    let all = parameters::resolve(text, syntax::terms(text)?)?;
    let (loadings, ties): (Vec<&Parameter>, Vec<&Parameter>) =
        all.iter().partition(|one| one.written.is_loading);
    let free = loadings.iter().filter(|one| !one.is_zero()).map(|one| &one.written).collect_vec();
    let factors: HashSet<&str> = free.iter().map(|loading| loading.left.as_str()).collect();
    if let Some(empty) = loadings.iter().find(|one| !factors.contains(one.written.left.as_str())) {
        let Written { left, text: term, .. } = &empty.written;
        return Err(TreeError::at(text, term, format!("every loading of `{left}` is fixed at 0")));
    }
    if all.is_empty() {
        return Err(TreeError::Count(0));
    }
    let (edges, further) = choose_edges(&free);
    let has_parent: HashSet<&str> = edges.iter().map(|edge| edge.right.as_str()).collect();
    let names =
        loadings.iter().chain(&ties).flat_map(|one| [&one.written.left, &one.written.right]);
    let names = names.map(String::as_str).unique().collect_vec();
    let tops = names.iter().copied().filter(|name| !has_parent.contains(name)).collect_vec();
    let (mut draft, number) = forest(&names, &tops, &edges)?;

    // Factors that are nobody's indicators correlate, unless the text says otherwise.
    let indicators: HashSet<&str> = loadings.iter().map(|one| one.written.right.as_str()).collect();
    let exogenous = tops
        .iter()
        .copied()
        .filter(|top| factors.contains(top) && !indicators.contains(top))
        .collect_vec();
    let pair_count = exogenous.len() * exogenous.len().saturating_sub(1) / 2;
    if pair_count > MAX_TERMS + ties.len() {
        return Err(TreeError::TooManyTerms(pair_count - ties.len()));
    }
    let ends = |a: &str, b: &str| (number[a].min(number[b]), number[a].max(number[b]));
    let (zeros, stated): (Vec<&Parameter>, Vec<&Parameter>) =
        ties.iter().filter(|tie| !tie.written.is_variance()).partition(|tie| tie.is_zero());
    let zeros: HashSet<_> =
        zeros.iter().map(|tie| ends(&tie.written.left, &tie.written.right)).collect();
    let stated = stated.iter().map(|tie| (tie.written.left.as_str(), tie.written.right.as_str()));
    let tied =
        exogenous.iter().copied().tuple_combinations().chain(stated).unique_by(|(a, b)| ends(a, b));
    let link =
        |kind, from: &str, to: &str| Term { kind, from: number[from], to: number[to], value: None };
    for (a, b) in tied.filter(|(a, b)| !zeros.contains(&ends(a, b))) {
        let joins_tops = !has_parent.contains(a) && !has_parent.contains(b);
        draft.links.push(link(
            if joins_tops { TermKind::Correlation } else { TermKind::Residual },
            a,
            b,
        ));
    }
    draft.links.extend(
        further.iter().map(|loading| link(TermKind::Loading, &loading.left, &loading.right)),
    );
    Ok(draft)
}

/// Parts the loadings into each indicator's edge and its further ones. The model is the same either
/// way. A loading that a later line adds to a factor is a link; otherwise the edge comes from a
/// factor that has indicators all its own, and then from the smaller factor.
fn choose_edges<'a>(loadings: &[&'a Written<'a>]) -> (Vec<&'a Written<'a>>, Vec<&'a Written<'a>>) {
    let of_indicator = loadings.iter().copied().into_group_map_by(|loading| &loading.right);
    let of_factor = loadings.iter().copied().into_group_map_by(|loading| &loading.left);
    let has_its_own =
        |own: &[&Written]| own.iter().any(|loading| of_indicator[&loading.right].len() == 1);
    let traits: HashMap<_, _> = of_factor
        .iter()
        .map(|(&factor, own)| (factor, (own[0].statement, has_its_own(own), own.len())))
        .collect();
    let rank = |loading: &&&Written| {
        let (first_statement, has_its_own, size) = traits[&loading.left];
        (loading.statement != first_statement, !has_its_own, size)
    };
    let parent: HashMap<_, _> = of_indicator
        .iter()
        .filter_map(|(&name, own)| Some((name, &own.iter().min_by_key(rank)?.left)))
        .collect();
    loadings.iter().partition(|loading| *parent[&loading.right] == loading.left)
}

/// The trees under the tops, and the number that each name has in them.
fn forest<'a>(
    names: &[&str],
    tops: &[&'a str],
    edges: &[&'a Written],
) -> Result<(Draft, HashMap<&'a str, usize>), TreeError> {
    let children =
        edges.iter().map(|edge| (edge.left.as_str(), edge.right.as_str())).into_group_map();
    let mut order = tops.to_vec();
    let mut at = 0;
    while let Some(&name) = order.get(at) {
        order.extend(children.get(name).into_iter().flatten());
        at += 1;
    }
    let (mut draft, mut number) = (Draft { is_forest: true, ..Draft::default() }, HashMap::new());
    for &name in order.iter().rev() {
        let children =
            children.get(name).into_iter().flatten().map(|child| number[child]).collect();
        number.insert(
            name,
            draft.push(DraftNode { label: Some(name.into()), children, ..DraftNode::default() }),
        );
    }
    let looped = names
        .iter()
        .filter(|&name| children.contains_key(name) && !number.contains_key(name))
        .collect_vec();
    if !looped.is_empty() {
        return Err(TreeError::NotATree(format!(
            "the factors {} form a loop",
            Listing::names(&looped)
        )));
    }
    draft.join(tops.iter().map(|top| number[top]).collect());
    Ok((draft, number))
}
