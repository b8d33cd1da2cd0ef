//! Matching the names that a user typed to the names that a file has.

use itertools::Itertools;
use std::collections::HashMap;
use unicode_normalization::UnicodeNormalization;

/// The most names that a message lists.
const LISTED: usize = 12;

/// For each wanted name, its place among the `available` ones.
///
/// An exact match comes first. Failing that, an underscore may stand for a space and an
/// accent be a character of its own, and then the
/// letter case may differ, provided that just one unclaimed name fits and no other wants it.
///
/// ```
/// let found = gltm_tree::names::find(&["Vel_nor", "dumi", "x"], &["Dumi", "Vel nor"]);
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

/// Says which wanted names [`find`] did not find, with likely corrections, and what was left on
/// the other side. `noun` is what the available names are, such as "column".
pub fn explain(wanted: &[impl AsRef<str>], available: &[impl AsRef<str>], noun: &str) -> String {
    let found = find(wanted, available);
    let mut unused: Vec<&str> = available.iter().map(AsRef::as_ref).collect();
    found.iter().flatten().for_each(|&at| unused[at] = "");
    unused.retain(|name| !name.is_empty());
    let lacking = wanted.iter().zip(&found).filter(|(_, at)| at.is_none());
    let lacking: Vec<&str> = lacking.map(|(name, _)| name.as_ref()).collect();
    let nearest = |name: &str| {
        let name = name.to_lowercase();
        let likeness =
            |other: &str| strsim::normalized_damerau_levenshtein(&name, &other.to_lowercase());
        let scored = unused.iter().rev().map(|&other| (likeness(other), other));
        scored.max_by(|a, b| a.0.total_cmp(&b.0)).filter(|best| best.0 >= 0.6).map(|best| best.1)
    };
    let mut message = format!("no {noun} {}", list(&lacking));
    let hints = lacking.iter().take(LISTED).filter_map(|&name| Some((name, nearest(name)?)));
    let mut hints = hints.map(|(name, guess)| match lacking.len() {
        1 => format!("`{guess}`"),
        _ => format!("`{guess}` for `{name}`"),
    });
    match hints.join(", ") {
        hints if hints.is_empty() => message.push('.'),
        hints => message += &format!("; did you mean {hints}?"),
    }
    if !unused.is_empty() {
        message += &format!(" Unused {noun}s: {}.", list(&unused));
    }
    message
}

/// Names in backticks for a message, cut to the first few.
pub fn list(names: &[impl AsRef<str>]) -> String {
    let shown = names.iter().take(LISTED).map(|name| format!("`{}`", name.as_ref())).join(", ");
    match names.len().saturating_sub(LISTED) {
        0 => shown,
        more => format!("{shown} and {more} more"),
    }
}
