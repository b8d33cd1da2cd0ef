//! The migration lines that follow the tree in TreeMix's `.treeout`.

use super::newick::number;
use super::tokens::Cursor;
use crate::{Draft, DraftNode, MAX_TERMS, Term, TermKind, TreeError};
use std::collections::HashSet;

/// Reads a line's migration into the draft, if it has one: a weight, three statistics, and the
/// subtrees below the source and the target.
pub(super) fn read(line: &str, place: Cursor, draft: &mut Draft) -> Result<(), TreeError> {
    let fields: Vec<&str> = line.split_whitespace().collect();
    let is_statistic =
        |field: &&str| *field == "NA" || field.trim_start_matches('<').parse::<f64>().is_ok();
    let has_statistics =
        fields.get(1..4).is_some_and(|statistics| statistics.iter().all(is_statistic));
    let Some(weight) = fields.first().and_then(|first| number(first)).filter(|_| has_statistics)
    else {
        return Ok(());
    };
    let [source, target] = fields[4..] else {
        return Err(
            place.error("a migration line must end in two subtrees, its source and its target")
        );
    };
    if draft.nodes.len() > MAX_TERMS {
        return Err(TreeError::TooManyTerms(draft.nodes.len()));
    }
    let find = |subtree: &str| {
        clade(draft, subtree)
            .ok_or_else(|| place.error(format!("`{subtree}` is no branch of the tree above")))
    };
    let (source, target) = (find(source)?, find(target)?);
    let kept = &mut draft.nodes[target].correlation;
    *kept = kept.map(|rho| rho * (1.0 - weight));

    // The source is a new node halfway along its edge, and comes just after the node below it.
    let half = draft.nodes[source].correlation.map(f64::sqrt);
    let after = |node: usize| node + usize::from(node > source);
    let children = draft.nodes.iter_mut().flat_map(|node| &mut node.children);
    children.for_each(|child| *child += usize::from(*child >= source));
    draft
        .links
        .iter_mut()
        .for_each(|link| (link.from, link.to) = (after(link.from), after(link.to)));
    draft.nodes[source].correlation = half;
    draft.nodes.insert(
        source + 1,
        DraftNode { children: vec![source], correlation: half, ..DraftNode::default() },
    );
    let value = half.map(|_| weight);
    draft.links.push(Term {
        kind: TermKind::Admixture,
        from: source + 1,
        to: after(target),
        value,
    });
    Ok(())
}

/// The lowest node that has just the leaves of a subtree below it.
fn clade(draft: &Draft, subtree: &str) -> Option<usize> {
    let names = subtree.split(['(', ')', ',']).filter_map(|piece| piece.split(':').next());
    let wanted: HashSet<&str> = names.filter(|name| !name.is_empty()).collect();
    // For each node, its number of leaves if all are wanted.
    let mut counts: Vec<Option<usize>> = Vec::new();
    for node in &draft.nodes {
        counts.push(match node.children.is_empty() {
            true => node.label.as_deref().filter(|name| wanted.contains(name)).map(|_| 1),
            false => node.children.iter().map(|&child| counts[child]).sum(),
        });
    }
    counts.iter().position(|&count| count == Some(wanted.len()))
}
