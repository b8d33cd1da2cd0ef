//! Matching the names that a user typed to the names that a file has.

use gltm_stats::Listing;
use itertools::Itertools;
use std::collections::HashMap;
use std::fmt::{self, Display, Formatter};
use unicode_normalization::UnicodeNormalization;

/// A name must be at least this like another to be offered in its place: two slips in five letters.
const ALIKE: f64 = 0.6;

/// For each wanted name, its place among the `available` ones.
///
/// An exact match comes first. Failing that, an underscore may stand for a space and an
/// accent be a character of its own, and then the
/// letter case may differ, provided that just one unclaimed name fits and no other wants it.
///
/// ```
/// let found = gltm_frame::names::find(&["Vel_nor", "dumi", "x"], &["Dumi", "Vel nor"]);
/// assert_eq!(found, [Some(1), Some(0), None]);
/// ```
pub fn find(wanted: &[impl AsRef<str>], available: &[impl AsRef<str>]) -> Vec<Option<usize>> {
    let spellings: [fn(&str) -> String; 3] = [
        str::to_owned,
        |name| name.replace('_', " ").nfc().collect(),
        |name| name.replace('_', " ").to_lowercase().nfc().collect(),
    ];
    let (mut found, mut claimed) = (vec![None; wanted.len()], vec![false; available.len()]);
    for spell in spellings {
        let unclaimed = (0..available.len()).filter(|&at| !claimed[at]);
        let offers: HashMap<String, Vec<usize>> =
            unclaimed.into_group_map_by(|&at| spell(available[at].as_ref()));
        let open = (0..wanted.len()).filter(|&k| found[k].is_none());
        for (spelling, askers) in open.into_group_map_by(|&k| spell(wanted[k].as_ref())) {
            if let ([asker], Some([at])) = (&askers[..], offers.get(&spelling).map(Vec::as_slice)) {
                (found[*asker], claimed[*at]) = (Some(*at), true);
            }
        }
    }
    found
}

/// For each of the `available` names that no wanted one matches, the wanted one that is its stem and has
/// no match itself. A stem ends at punctuation, or where digits follow a letter, and the longest counts.
///
/// ```
/// let stems = gltm_frame::names::stems(&["Pan", "x1"], &["pan_kidney", "Pan2", "Panda", "x10"]);
/// assert_eq!(stems, [Some(0), Some(0), None, None]);
/// ```
pub fn stems(wanted: &[impl AsRef<str>], available: &[impl AsRef<str>]) -> Vec<Option<usize>> {
    let spell = |name: &str| name.replace('_', " ").to_lowercase().nfc().collect::<String>();
    let found = find(wanted, available);
    let open: HashMap<String, usize> =
        found.iter().positions(Option::is_none).map(|k| (spell(wanted[k].as_ref()), k)).collect();
    let stem = |(at, name): (usize, String)| {
        let ends = name.char_indices().tuple_windows().filter(|((_, last), (_, next))| {
            !next.is_alphanumeric() || last.is_alphabetic() && next.is_numeric()
        });
        let longest = ends.filter_map(|(_, (end, _))| open.get(&name[..end]).copied()).last();
        longest.filter(|_| !found.contains(&Some(at)))
    };
    available.iter().map(|name| spell(name.as_ref())).enumerate().map(stem).collect()
}

/// Names that [`find`] did not find, and what was left on the other side.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Mismatch {
    /// What the available names are, such as "column".
    pub noun: &'static str,
    /// The wanted names without a match.
    pub lacking: Vec<String>,
    /// The available names that nothing matched.
    pub unused: Vec<String>,
}

impl Mismatch {
    /// What [`find`] leaves over.
    pub fn new(
        wanted: &[impl AsRef<str>],
        available: &[impl AsRef<str>],
        noun: &'static str,
    ) -> Self {
        let found = find(wanted, available);
        let mut unused: Vec<String> = available.iter().map(|name| name.as_ref().into()).collect();
        found.iter().flatten().for_each(|&at| unused[at].clear());
        unused.retain(|name| !name.is_empty());
        let lacking = wanted.iter().zip(&found).filter(|(_, at)| at.is_none());
        Self { noun, lacking: lacking.map(|(name, _)| name.as_ref().into()).collect(), unused }
    }

    /// The unused name that may have been meant.
    pub fn nearest(&self, name: &str) -> Option<&str> {
        let name = name.to_lowercase();
        let likeness =
            |other: &str| strsim::normalized_damerau_levenshtein(&name, &other.to_lowercase());
        let rated = self.unused.iter().rev().map(|other| (likeness(other), other.as_str()));
        rated.max_by(|a, b| a.0.total_cmp(&b.0)).filter(|best| best.0 >= ALIKE).map(|best| best.1)
    }
}

impl Display for Mismatch {
    fn fmt(&self, out: &mut Formatter) -> fmt::Result {
        write!(out, "no {} {}", self.noun, Listing::names(&self.lacking))?;
        let hint = |name: &String| match (self.nearest(name)?, self.lacking.len()) {
            (guess, 1) => Some(format!("`{guess}`")),
            (guess, _) => Some(format!("`{guess}` for `{name}`")),
        };
        match self.lacking.iter().take(Listing::NAMES).filter_map(hint).join(", ") {
            hints if hints.is_empty() => out.write_str(".")?,
            hints => write!(out, "; did you mean {hints}?")?,
        }
        if !self.unused.is_empty() {
            write!(out, " Unused {}s: {}.", self.noun, Listing::names(&self.unused))?;
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::find;

    #[test]
    fn ambiguous_names_are_not_guessed() {
        assert_eq!(find(&["ab", "AB"], &["Ab"]), [None, None]);
        assert_eq!(find(&["e\u{301}"], &["é"]), [Some(0)]);
        assert_eq!(find(&["ab"], &["Ab", "AB"]), [None]);
        assert_eq!(find(&["ab", "Ab"], &["Ab", "AB"]), [Some(1), Some(0)]);
    }
}
