//! Extended Newick, which writes a node once under each of its parents, with a tag such as `#H1`.

use super::tokens::Cursor;
use crate::{Draft, Term, TermKind, TreeError};
use itertools::Itertools;

/// A node whose label ends in what may be a tag.
pub(super) struct Tagged<'a> {
    pub node: usize,
    pub name: String,
    pub tag: String,
    pub place: Cursor<'a>,
    /// The share of the node's ancestry that comes from this parent, if it is given.
    pub share: Option<f64>,
    /// Whether a comment gave the edge its coefficient, which then has the share in it.
    pub has_rho: bool,
}

/// The name and the tag of a label such as `x#H1`.
pub(super) fn split(label: &str) -> Option<(&str, &str)> {
    let (name, tag) = label.rsplit_once('#')?;
    let number = tag.trim_start_matches(|c: char| c.is_ascii_alphabetic());
    (!number.is_empty() && number.bytes().all(|byte| byte.is_ascii_digit())).then_some((name, tag))
}

/// Makes one node of each tag. Its first parent is the one under which its subtree is written.
pub(super) fn join(draft: &mut Draft, tagged: &[Tagged]) -> Result<(), TreeError> {
    let all = tagged.iter().sorted_by_key(|one| &one.tag).collect_vec();
    for copies in all.chunk_by(|a, b| a.tag == b.tag) {
        let (tag, first) = (&copies[0].tag, copies[0]);
        let fault =
            |cause: &str| Err(first.place.error(format!("the hybrid node `#{tag}` {cause}")));
        let names = copies
            .iter()
            .map(|copy| &copy.name)
            .filter(|name| !name.is_empty())
            .unique()
            .collect_vec();
        let inner = copies
            .iter()
            .map(|copy| copy.node)
            .filter(|&node| !draft.nodes[node].children.is_empty());
        let is_number = tag.starts_with(|c: char| c.is_ascii_digit());
        let hybrid = match (&inner.collect_vec()[..], &names[..], copies.len()) {
            // PAML marks branches with `#1`.
            (inner, _, count) if is_number && inner.len() + names.len() >= count => continue,
            (_, [], 1) => return fault("has only one parent"),
            // Names such as `a#s1` and `b#s1` are only names.
            (_, _, count) if names.len() == count => continue,
            (_, [_, _, ..], _) => return fault("has two names"),
            ([], [], _) => return fault("has neither a name nor children"),
            ([], _, _) => copies.iter().find(|copy| !copy.name.is_empty()).unwrap_or(&first).node,
            (&[node], _, _) => node,
            _ => return fault("has children in two places"),
        };
        let given = copies.iter().filter_map(|copy| copy.share).collect_vec();
        let even = (1.0 - given.iter().sum::<f64>()) / (copies.len() - given.len()) as f64;
        for &&Tagged { node, share, has_rho, .. } in copies {
            let own = &mut draft.nodes[node];
            own.label = names.first().filter(|_| node == hybrid).map(|&name| name.clone());
            own.correlation =
                own.correlation.map(|rho| if has_rho { rho } else { rho * share.unwrap_or(even) });
            if node != hybrid {
                draft.links.push(Term {
                    kind: TermKind::Admixture,
                    from: node,
                    to: hybrid,
                    value: Some(1.0),
                });
            }
        }
    }
    Ok(())
}
