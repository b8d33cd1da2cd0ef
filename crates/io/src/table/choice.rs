//! Choosing columns by name, range or shape.

use super::{Role, Table};
use crate::ReadError;
use gltm_stats::{Rows, ordinal};
use gltm_tree::names;
use itertools::Itertools;

/// The places of names and ranges among `available`. A range is `a:b`, `a..b` or `a-b`, whose ends
/// are names or positions from 1.
pub(crate) fn resolve(available: &[String], wanted: &[String]) -> Result<Vec<usize>, String> {
    let place = |name: &str| {
        let by_position =
            || name.parse::<usize>().ok()?.checked_sub(1).filter(|&at| at < available.len());
        names::find(&[name], available)[0].or_else(by_position)
    };
    let range = |text: &str| {
        let cuts = [":", "..", "-"].into_iter().flat_map(|mark| text.match_indices(mark));
        let ends = cuts.filter_map(|(at, mark)| {
            place(text[..at].trim()).zip(place(text[at + mark.len()..].trim()))
        });
        ends.map(|(first, last)| (first.min(last)..=first.max(last)).collect_vec()).next()
    };
    let (mut places, mut rest) = (Vec::new(), wanted);
    while let Some(name) = rest.first() {
        // A name with commas in it arrives in pieces.
        let whole = (2..=rest.len().min(4))
            .find_map(|k| Some((k, names::find(&[rest[..k].join(",")], available)[0]?)));
        let one = || {
            place(name.trim()).map(|at| vec![at]).or_else(|| range(name)).map(|found| (1, found))
        };
        let (used, found) = whole
            .map(|(k, at)| (k, vec![at]))
            .or_else(one)
            .ok_or_else(|| explain(&[name.trim()], available))?;
        places.extend(found);
        rest = &rest[used..];
    }
    match places.iter().duplicates().next() {
        Some(&twice) => Err(format!("the column `{}` is chosen twice", available[twice])),
        None => Ok(places),
    }
}

fn explain(wanted: &[&str], available: &[String]) -> String {
    match available.iter().duplicates().find(|name| wanted.contains(&name.as_str())) {
        Some(name) => format!("two columns are named `{name}`"),
        None => names::explain(wanted, available, "column"),
    }
}

impl Table {
    /// The columns that names and ranges such as `x1:x9` or `7:15` choose.
    pub fn resolve(&self, wanted: &[String]) -> Result<Vec<usize>, ReadError> {
        resolve(self.names(), wanted).map_err(|cause| self.input.error(cause))
    }

    /// Whether any of these columns could be an ordinal item, to judge from the head.
    pub fn may_hold_items(&self, columns: &[usize]) -> bool {
        columns.iter().any(|&column| {
            let values = self.layout.values(column);
            let levels = values.iter().map(|&value| value as i64).unique().count();
            levels <= ordinal::RECOGNISED_LEVELS && values.iter().all(|value| value.fract() == 0.0)
        })
    }

    /// The columns whose names differ from this one's only in their digits, itself included.
    pub fn family(&self, column: usize) -> Vec<usize> {
        (0..self.roles.len()).filter(|&other| self.stem(other) == self.stem(column)).collect()
    }

    fn stem(&self, column: usize) -> String {
        self.names()[column].replace(|c: char| c.is_ascii_digit() || c == '.', "")
    }

    /// The last run of two or more measurements whose names differ only in their digits, such as
    /// h0, h1, …; `skip` are columns that have another use.
    pub fn trailing_run(&self, skip: &[usize]) -> Vec<usize> {
        let numeric = (0..self.roles.len())
            .rev()
            .filter(|c| !skip.contains(c))
            .skip_while(|&c| self.roles[c] == Role::Text);
        let mut numeric = numeric.peekable();
        let last = numeric.peek().map(|&column| self.stem(column));
        let mut run = numeric.take_while(|&column| Some(self.stem(column)) == last).collect_vec();
        run.reverse();
        if run.len() > 1 { run } else { Vec::new() }
    }
}

/// Where coded columns (sex, grade) sit among continuous ones, or a few continuous ones among
/// items: the columns that stand apart, and those that seem to be meant.
pub fn coded_among_continuous(rows: &Rows) -> Option<(Vec<usize>, Vec<usize>)> {
    let column =
        |i: usize| rows.observations().columns().map(move |row| row[i]).filter(|x| !x.is_nan());
    let levels = |i: usize| column(i).map(|x| x as i64).unique().count();
    let (coded, other): (Vec<usize>, Vec<usize>) =
        (0..rows.m()).partition(|&i| ordinal::is_item(rows, i));
    // In a handful of rows any count has few levels, and a constant has a message of its own.
    let binary = coded.iter().filter(|&&i| levels(i) == 2).count();
    let mostly_scales = 4 * binary < coded.len() && coded.iter().all(|&i| levels(i) != 3);
    if (other.is_empty() && !(binary > 0 && mostly_scales))
        || rows.n() < 20
        || coded.iter().all(|&i| levels(i) < 2)
    {
        return None;
    }
    let meant = if coded.len() > other.len() {
        let usual = coded.iter().map(|&i| levels(i)).sorted().nth(coded.len() / 2);
        coded
            .into_iter()
            .filter(|&i| if other.is_empty() { levels(i) > 2 } else { Some(levels(i)) == usual })
            .collect_vec()
    } else {
        let fractional =
            other.iter().copied().filter(|&i| column(i).any(|x| x.fract() != 0.0)).collect_vec();
        if 2 * fractional.len() > other.len() { fractional } else { other }
    };
    Some(((0..rows.m()).filter(|i| !meant.contains(i)).collect(), meant))
}
