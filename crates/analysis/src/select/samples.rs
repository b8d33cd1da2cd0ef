//! Which columns are samples of which leaf.

use crate::TreeFault;
use gltm_frame::names;
use itertools::Itertools;

/// For each column, the leaf that a map gives it. Lines with no such column or leaf, as a header is, are
/// passed over.
pub(super) fn by_map(
    map: &[[String; 2]],
    leaves: &[String],
    columns: &[String],
) -> Result<Vec<Option<usize>>, TreeFault> {
    let place = |name: &String, among: &[String]| names::find(&[name], among)[0];
    let pairs = |[column, leaf]: [usize; 2]| {
        map.iter()
            .filter_map(|line| place(&line[column], columns).zip(place(&line[leaf], leaves)))
            .collect_vec()
    };
    let mut owners = vec![None; columns.len()];
    for (column, leaf) in std::cmp::max_by_key(pairs([1, 0]), pairs([0, 1]), Vec::len) {
        if owners[column].replace(leaf).is_some_and(|other| other != leaf) {
            return Err(TreeFault::SampleOfTwo(columns[column].clone()));
        }
    }
    if owners.iter().any(Option::is_some) { Ok(owners) } else { Err(TreeFault::NoSamples) }
}

/// For each column, the leaf that is its stem. `Mouse_lemur_1` beside `Mouse_1` is refused: it has more
/// words than another sample of its leaf, and no other leaf's sample goes on with the same one.
pub(super) fn by_stems(
    leaves: &[String],
    columns: &[String],
) -> Result<Vec<Option<usize>>, TreeFault> {
    let words = |name: &str| {
        name.split(|c: char| !c.is_alphabetic())
            .filter(|word| word.chars().count() > 1)
            .map(str::to_lowercase)
            .collect_vec()
    };
    let owners = names::stems(leaves, columns);
    let with_further_words = |(leaf, column): (&Option<usize>, _)| {
        let (leaf, column): (usize, &String) = ((*leaf)?, column);
        Some((
            leaf,
            column,
            words(column).into_iter().skip(words(&leaves[leaf]).len()).collect_vec(),
        ))
    };
    let samples = owners.iter().zip(columns).filter_map(with_further_words).collect_vec();
    let fewest =
        samples.iter().map(|(leaf, _, further)| (*leaf, further.len())).into_grouping_map().min();
    let users = samples
        .iter()
        .filter_map(|(leaf, _, further)| Some((further.first()?, *leaf)))
        .unique()
        .counts_by(|pair| pair.0);
    match samples
        .iter()
        .find(|(leaf, _, further)| further.len() > fewest[leaf] && users[&further[0]] == 1)
    {
        Some(&(leaf, column, _)) => {
            Err(TreeFault::DoubtfulSample { leaf: leaves[leaf].clone(), column: column.clone() })
        }
        None => Ok(owners),
    }
}
