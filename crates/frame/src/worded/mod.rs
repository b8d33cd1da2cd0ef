//! Answers in words, such as "Strongly agree", as the levels of ordinal items.

mod order;

pub(crate) use order::{is_middle, is_no_answer};

use crate::vocabulary::Gaps;
use crate::{Fault, Head, Labels, Role};
use gltm_stats::ordinal::{self, MAX_LEVELS, RECOGNISED_LEVELS};
use itertools::Itertools;
use std::collections::{HashMap, HashSet};

/// Fewer worded columns than this are no questionnaire.
const FEWEST_ITEMS: usize = 3;
/// A scale with fewer answers than this is as often a fact about the respondent as an item.
const RATING_LEVELS: usize = 4;

/// Answers that differ only in case and spacing are one.
fn key(answer: &str) -> String {
    answer.to_lowercase().split_whitespace().join(" ")
}

/// The different answers in the first rows, most frequent first.
fn answers(head: &Head) -> Vec<&str> {
    let counts = head.cells.iter().counts_by(|cell| key(cell));
    let distinct = head.cells.iter().map(String::as_str).unique_by(|cell| key(cell));
    distinct.sorted_by_key(|cell| std::cmp::Reverse(counts[&key(cell)])).collect()
}

/// Whether a column that is to be used holds words for levels, and not numbers with a slip among them.
pub(crate) fn has_words(head: &Head, given: &[Vec<String>]) -> bool {
    if head.values.len() == head.cells.len() {
        return false;
    }
    let is_given = |answer: &&str| given.iter().flatten().any(|level| key(level) == key(answer));
    let are_numbered =
        || head.cells.iter().all(|cell| order::number(cell).is_some() || is_no_answer(cell));
    let (answers, is_text) = (answers(head), 2 * head.values.len() < head.cells.len());
    let has_numbered_words = answers
        .iter()
        .any(|answer| order::number(answer).is_some() && answer.parse::<i64>().is_err());
    answers.len() <= MAX_LEVELS
        && (is_text || answers.iter().any(is_given) || has_numbered_words && are_numbered())
}

/// Makes measurements of the worded columns, if they are what the table is about: those on a given
/// or a known scale, and those that share their answers with others. Among numbered items, so are
/// those on a scale for ratings.
pub(crate) fn promote(roles: &mut [Role], heads: &[Head], given: &[Vec<String>]) {
    let may_be_item =
        |&column: &usize| roles[column] == Role::Text && has_words(&heads[column], given);
    let worded = (0..heads.len())
        .filter(may_be_item)
        .map(|column| (column, answers(&heads[column])))
        .collect_vec();
    let users = worded.iter().flat_map(|(_, answers)| answers).counts_by(|answer| key(answer));
    let is_given =
        |answers: &[&str]| given.iter().flatten().any(|level| key(level) == key(answers[0]));
    let is_item = |answers: &[&str]| {
        let real = answers.iter().copied().filter(|answer| !is_no_answer(answer)).collect_vec();
        let are_shared =
            real.iter().filter(|answer| users[&key(answer)] >= FEWEST_ITEMS).count() > 1;
        is_given(answers)
            || (2..=RECOGNISED_LEVELS).contains(&real.len())
                && (are_shared || order::of(&real).is_some())
    };
    let items = worded.iter().filter(|(_, answers)| is_item(answers)).collect_vec();
    let numeric = heads.iter().zip(&*roles).filter(|column| *column.1 == Role::Measurement);
    let (numbered, continuous): (Vec<_>, Vec<_>) =
        numeric.partition(|(head, _)| ordinal::is_item(head.values.iter().copied()));
    let are_main = items.len() >= FEWEST_ITEMS.max(numbered.len() + continuous.len());
    let are_among_items = numbered.len() >= FEWEST_ITEMS.max(continuous.len());
    let is_rating = |answers: &[&str]| answers.len() >= RATING_LEVELS && are_among_items;
    items
        .iter()
        .filter(|(_, answers)| are_main || is_given(answers) || is_rating(answers))
        .for_each(|(column, _)| roles[*column] = Role::Measurement);
}

/// A worded column as numbers.
pub(crate) struct Coded {
    /// Each row's level from 1, or NaN.
    pub values: Vec<f64>,
    /// The levels of its scale, from low to high.
    pub levels: Vec<String>,
}

/// Codes some columns, each with its name. Columns on one scale get the same numbers.
pub(crate) fn code(
    columns: &[(&str, Labels)],
    given: &[Vec<String>],
    gaps: &Gaps,
) -> Result<Vec<Coded>, Fault> {
    let seen = columns.iter().map(|(_, labels)| labels.levels()).collect_vec();
    let is_gap = |answer: &str| {
        gaps.has(answer)
            || order::number(answer).is_some_and(|code| gaps.clear(code as f64).is_nan())
    };
    let own = seen.iter().map(|seen| {
        seen.names
            .iter()
            .map(String::as_str)
            .filter(|name| !is_gap(name))
            .unique_by(|name| key(name))
            .collect_vec()
    });
    let own = own.collect_vec();
    // Scales grow by each column that keeps their order plain.
    let mut scales: Vec<Vec<&str>> =
        given.iter().map(|levels| levels.iter().map(String::as_str).collect()).collect();
    let mut scale_of = vec![0; columns.len()];
    for column in (0..columns.len()).sorted_by_key(|&column| std::cmp::Reverse(own[column].len())) {
        let with = |scale: &[_]| {
            scale.iter().chain(&own[column]).copied().unique_by(|answer| key(answer)).collect_vec()
        };
        let holding = scales.iter().position(|scale| with(scale).len() == scale.len());
        let overlaps = |&at: &usize| with(&scales[at]).len() < scales[at].len() + own[column].len();
        let joined = || {
            (given.len()..scales.len())
                .filter(overlaps)
                .find_map(|at| Some((at, order::of(&with(&scales[at]))?)))
        };
        scale_of[column] = match holding {
            Some(at) => at,
            None => {
                let alone = || Some((scales.len(), order::of(&own[column])?));
                let (at, ordered) = joined()
                    .or_else(alone)
                    .ok_or_else(|| unordered(columns[column].0, &own, column, given))?;
                scales.resize(scales.len().max(at + 1), Vec::new());
                scales[at] = ordered;
                at
            }
        };
    }
    let coded = |(seen, scale): (&crate::Levels, usize)| {
        let places: HashMap<String, f64> = scales[scale]
            .iter()
            .zip(1..)
            .map(|(level, place)| (key(level), place.into()))
            .collect();
        let of_name = |name: &String| {
            places.get(&key(name)).copied().filter(|_| !is_gap(name)).unwrap_or(f64::NAN)
        };
        let by_code = seen.names.iter().map(of_name).collect_vec();
        Coded {
            values: seen.codes.iter().map(|&code| by_code[code]).collect(),
            levels: scales[scale].iter().map(|&level| level.into()).collect(),
        }
    };
    Ok(seen.iter().zip(scale_of).map(coded).collect())
}

/// The refusal of a column, with the answers of all that are like it.
fn unordered(name: &str, answers: &[Vec<&str>], column: usize, given: &[Vec<String>]) -> Fault {
    let own: HashSet<String> = answers[column].iter().map(|answer| key(answer)).collect();
    let is_alike = |other: &&Vec<&str>| {
        2 * other.iter().filter(|answer| own.contains(&key(answer))).count() > other.len()
    };
    let all = answers.iter().filter(is_alike).flatten().copied().unique_by(|answer| key(answer));
    let (gaps, real): (Vec<&str>, Vec<&str>) = all.partition(|answer| is_no_answer(answer));
    let nearest = given.iter().find(|levels| levels.iter().any(|level| own.contains(&key(level))));
    let is_new = |answer: &&str| {
        nearest.is_some_and(|levels| levels.iter().all(|level| key(level) != key(answer)))
    };
    let ordered = order::of(&real);
    let owned =
        |answers: Vec<&str>| answers.into_iter().take(MAX_LEVELS).map(String::from).collect();
    Fault::Unordered {
        column: name.into(),
        unlisted: owned(real.iter().copied().filter(is_new).collect()),
        levels: if ordered.is_some() { Vec::new() } else { owned(real) },
        gaps: owned(gaps),
    }
}
