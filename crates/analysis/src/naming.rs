//! Parts of a tree in the user's own names.

use gltm_tree::{Split, Tree};
use itertools::Itertools;
use serde::Serialize;
use unicode_normalization::UnicodeNormalization;

/// Leaves as a set, cut to the first few.
fn set(tree: &Tree, leaves: &[usize]) -> String {
    let shown = if leaves.len() > 4 { 3 } else { leaves.len() };
    let names = tree.names_of(&leaves[..shown]).join(", ");
    if shown < leaves.len() {
        format!("{{{names}, +{}}}", leaves.len() - shown)
    } else {
        format!("{{{names}}}")
    }
}

/// A leaf's name, a hidden node's label, or else the leaves below it.
pub(crate) fn node(tree: &Tree, node: usize) -> String {
    match tree.label(node) {
        Some(label) => label.into(),
        None if node == tree.root() => "(centre)".into(),
        None => set(tree, tree.below(node)),
    }
}

/// The branch that leaves `from` through its neighbour `next`.
pub(crate) fn branch(tree: &Tree, from: usize, next: usize) -> String {
    if next < from { node(tree, next) } else { set(tree, &tree.branch(from, next)) }
}

/// The first few pairs, for a note.
pub(crate) fn pairs(names: &[String], pairs: &[(usize, usize)]) -> String {
    let shown =
        pairs.iter().take(8).map(|&(i, j)| format!("{} with {}", names[i], names[j])).join(", ");
    if pairs.len() > 8 { format!("{shown} and {} more pairs", pairs.len() - 8) } else { shown }
}

/// The distinct labels in order of appearance, and each label's place among them.
pub(crate) fn levels<'a>(labels: impl Iterator<Item = &'a String>) -> (Vec<String>, Vec<usize>) {
    let (mut levels, mut places) = (Vec::new(), std::collections::HashMap::new());
    let place = |label: &'a String| {
        *places.entry(label).or_insert_with(|| {
            levels.push(label.clone());
            levels.len() - 1
        })
    };
    let codes = labels.map(place).collect();
    (levels, codes)
}

/// Refuses a label that occurs once and looks like a slip for a more frequent one, since it would
/// silently become a group of its own.
pub(crate) fn check_spelling(
    noun: &str,
    levels: &[String],
    codes: &[usize],
) -> Result<(), crate::AnalysisError> {
    let counts = codes.iter().copied().counts();
    let plain = |level: usize| {
        levels[level].trim_end_matches('.').nfkc().collect::<String>().to_lowercase()
    };
    let frequent: std::collections::HashMap<String, usize> = (0..levels.len())
        .filter(|level| counts[level] > 2)
        .map(|level| (plain(level), level))
        .collect();
    match (0..levels.len())
        .filter(|level| counts[level] == 1)
        .find_map(|level| Some((level, *frequent.get(&plain(level))?)))
    {
        Some((slip, meant)) => crate::unsupported(format!(
            "among the {noun}, `{}` occurs once and looks like a slip for `{}`; spell them alike, or more differently",
            levels[slip], levels[meant]
        )),
        None => Ok(()),
    }
}

/// How a found tree differs from a given one. Each split is named by its smaller side.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize)]
pub struct Difference {
    /// Splits of the given tree that the found one lacks.
    pub lost: Vec<Vec<String>>,
    /// Splits of the found tree that the given one lacks.
    pub gained: Vec<Vec<String>>,
}

impl Difference {
    pub(crate) fn new(given: &Tree, found: &Tree) -> Self {
        let name = |splits: Vec<Split>| {
            let sides = splits.iter().map(|split| given.names_of(&split.smaller_side()));
            sides.sorted_by(|a, b| a.len().cmp(&b.len()).then_with(|| a.cmp(b))).collect()
        };
        // An edge at ±1 separates nothing, so its split is no finding.
        let separating =
            found.collapse(|edge| found.correlation(edge).is_some_and(|rho| rho.abs() >= 1.0));
        Self {
            lost: name(given.splits_not_in(found)),
            gained: name(separating.splits_not_in(given)),
        }
    }
}
