//! Choosing columns by name, range or shape.

use crate::names::{self, Mismatch};
use crate::{Fault, Role, Table};
use itertools::Itertools;

/// The places of names and ranges among `available`. A range is `a:b`, `a..b` or `a-b`, whose ends
/// are names or positions from 1.
pub(crate) fn resolve(available: &[String], wanted: &[String]) -> Result<Vec<usize>, Fault> {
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
            .ok_or_else(|| unmatched(name.trim(), available))?;
        places.extend(found);
        rest = &rest[used..];
    }
    match places.iter().duplicates().next() {
        Some(&twice) => Err(Fault::ChosenTwice(available[twice].clone())),
        None => Ok(places),
    }
}

fn unmatched(name: &str, available: &[String]) -> Fault {
    match available.iter().filter(|other| *other == name).count() {
        0 | 1 => Fault::Unmatched(Mismatch::new(&[name], available, "column")),
        _ => Fault::NamedTwice(name.into()),
    }
}

impl Table<'_> {
    /// The columns whose names differ from this one's only in their digits, itself included.
    pub fn family(&self, column: usize) -> Vec<usize> {
        (0..self.names().len()).filter(|&other| self.stem(other) == self.stem(column)).collect()
    }

    fn stem(&self, column: usize) -> Option<String> {
        Some(self.names().get(column)?.replace(|c: char| c.is_ascii_digit() || c == '.', ""))
    }

    /// The last run of two or more measurements whose names differ only in their digits, such as
    /// h0, h1, …; `skip` are columns that have another use.
    pub fn trailing_run(&self, skip: &[usize]) -> Vec<usize> {
        let numeric = (0..self.names().len())
            .rev()
            .filter(|c| !skip.contains(c))
            .skip_while(|&c| self.roles()[c] == Role::Text);
        let mut numeric = numeric.peekable();
        let last = numeric.peek().map(|&column| self.stem(column));
        let mut run = numeric.take_while(|&column| Some(self.stem(column)) == last).collect_vec();
        run.reverse();
        if run.len() > 1 { run } else { Vec::new() }
    }
}
