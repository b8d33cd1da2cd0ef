//! Which columns are samples of which leaf.

use crate::TreeFault;
use gltm_frame::names;
use itertools::Itertools;

/// A leaf's place, and the name of one of its samples.
type Sampled = (usize, String);

/// What a map gives to the leaves. Lines with no such leaf, as a header is, are passed over. A sample
/// without a column is kept, to be refused or pruned as any leaf without one is.
pub(super) fn by_map(
    map: &[[String; 2]],
    leaves: &[String],
    columns: &[String],
) -> Result<Vec<Sampled>, TreeFault> {
    let place = |name: &String, among: &[String]| names::find(&[name], among)[0];
    let read = |[column, leaf]: [usize; 2]| {
        let of_line = |line: &[String; 2]| {
            Some((place(&line[leaf], leaves)?, place(&line[column], columns), line[column].clone()))
        };
        map.iter().filter_map(of_line).collect_vec()
    };
    let found =
        |lines: &Vec<(usize, Option<usize>, String)>| lines.iter().flat_map(|line| line.1).count();
    let lines = std::cmp::max_by_key(read([1, 0]), read([0, 1]), found);
    if found(&lines) == 0 {
        return Err(TreeFault::NoSamples);
    }
    let in_order = lines.into_iter().sorted_by_key(|line| line.1);
    let samples = in_order
        .map(|(leaf, at, name)| (leaf, at.map_or(name, |at| columns[at].clone())))
        .unique()
        .collect_vec();
    match samples.iter().map(|sample| &sample.1).duplicates().next() {
        Some(column) => Err(TreeFault::SampleOfTwo(column.clone())),
        None => Ok(samples),
    }
}

/// The columns that have a leaf as their stem. `Mouse_lemur_1` beside `Mouse_1` is refused: it has more
/// words than another sample of its leaf, and no other leaf's sample goes on with the same one.
pub(super) fn by_stems(leaves: &[String], columns: &[String]) -> Result<Vec<Sampled>, TreeFault> {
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
        None => Ok(samples.iter().map(|&(leaf, column, _)| (leaf, column.clone())).collect()),
    }
}
