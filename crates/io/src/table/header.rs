//! Where a table's rows begin, and which lines above them name and label the columns.

use super::width::is_full;
use crate::records::Line;
use crate::{FileFault, cell};
use gltm_frame::Decimal;
use gltm_frame::vocabulary::is_gap;
use itertools::Itertools;
use std::collections::HashSet;

/// The last lines of the head, which are surely rows, show how much text a row has.
const SURE_ROWS: usize = 9;
/// More numbers than this in even steps are names, whatever lies below them.
const LONG_SCALE: usize = 8;

/// The most lines of labels between the names and the rows.
const LABEL_LINES: usize = 4;
/// A column of answers has at most this many different ones, in at least twice as many rows.
const FEW_ANSWERS: usize = 12;

/// The place of the first row of data among the lines.
pub(super) fn first_row(lines: &[Line], width: usize, has_header: bool) -> usize {
    let usual = Usual::new(&lines[lines.len() / 2..], width);
    let first = first_with_numbers(lines, width, has_header, &usual);
    // Rows of words have no numbers to tell them from labels.
    let labels = lines.iter().skip(first).take(if first > 0 { LABEL_LINES } else { 0 });
    first
        + labels
            .take_while(|line| is_names(line, width) && usual.is_foreign(line) == Some(true))
            .count()
}

/// What the columns hold in lines that are surely rows: numbers, or a few answers.
struct Usual<'a>(Vec<(usize, HashSet<&'a str>)>);

impl<'a> Usual<'a> {
    fn new(rows: &'a [Line], width: usize) -> Self {
        let of_column = |column: usize| {
            let cells = rows
                .iter()
                .filter_map(|row| row.cells.get(column))
                .filter(|cell| !is_gap(cell))
                .collect_vec();
            let words: HashSet<&str> = cells
                .iter()
                .map(|cell| cell.as_str())
                .filter(|cell| !cell::is_number(cell))
                .collect();
            let is_telling = words.is_empty() && !cells.is_empty()
                || words.len() <= FEW_ANSWERS && cells.len() >= 2 * FEW_ANSWERS;
            is_telling.then_some((column, words))
        };
        Self((0..width).filter_map(of_column).collect())
    }

    /// Whether nearly all of a line's cells are words that their columns never hold, if that can be told.
    fn is_foreign(&self, line: &Line) -> Option<bool> {
        let cells =
            self.0.iter().filter_map(|(column, words)| Some((line.cells.get(*column)?, words)));
        let new = cells
            .filter(|(cell, _)| !is_gap(cell))
            .map(|(cell, words)| !words.contains(cell.as_str()))
            .collect_vec();
        let are_different = line.cells.iter().filter(|cell| !cell.is_empty()).unique().count() > 1;
        let has_answers = self.0.iter().any(|(_, words)| !words.is_empty());
        (!new.is_empty()).then(|| {
            5 * new.iter().filter(|&&is_new| is_new).count() > 4 * new.len()
                && (are_different || !has_answers)
        })
    }
}

fn first_with_numbers(lines: &[Line], width: usize, has_header: bool, usual: &Usual) -> usize {
    let Some(full) = lines.iter().position(|line| is_full(line, width)) else { return 1 };
    let usual_words = usual_words(lines);
    let is_data = |line: &Line| {
        let allowed_words = usual_words + usize::from(line.numbers() > 1);
        line.cells.len() >= width && line.numbers() > 0 && words(line) <= allowed_words
    };
    match lines[full..].iter().position(is_data) {
        Some(0) if !has_header && !is_numeric_header(&lines[full], &lines[full + 1..]) => full,
        None | Some(0 | 1) => full + 1,
        // Rows that are mostly gaps may come before the first that is recognised.
        Some(below) => {
            let is_heading = |line: &Line| {
                is_names(line, width) && usual.is_foreign(line).unwrap_or(usual_words == 0)
            };
            let last_names = lines[..full + below].iter().rposition(is_heading);
            last_names.unwrap_or(full) + 1
        }
    }
}

/// The line above the data that names the columns, and then those that label them: an item's wording,
/// or units. A line with fewer names above them all spans groups of columns, and is passed over.
pub(super) fn among(above: &[Line], width: usize) -> Result<&[Line], FileFault> {
    let Some(last) = above.last() else { return Ok(&[]) };
    let spans_table =
        |line: &Line| is_full(line, width) && line.cells.iter().skip(width).all(String::is_empty);
    let may_name = |line: &Line| {
        spans_table(line) && line.cells.iter().filter(|cell| !cell.is_empty()).all_unique()
    };
    let heads_the_rest = |&at: &usize| {
        let (line, rest) = (&above[at], &above[at + 1..]);
        let are_labels =
            above[at..].iter().tuple_windows().all(|(upper, lower)| lower.number == upper.end())
                && rest.iter().all(|label| {
                    label.filled() <= line.filled() + usize::from(line.cells.len() < width)
                        && label.cells.len() >= line.cells.len()
                });
        may_name(line)
            && are_labels
            && (rest.is_empty() || !line.cells[0].starts_with('#') && line.numbers() == 0)
    };
    match (above.len().saturating_sub(1 + LABEL_LINES)..above.len()).find(heads_the_rest) {
        Some(at) => Ok(&above[at..]),
        None if spans_table(last) => Ok(&above[above.len() - 1..]),
        None => Err(FileFault::HeaderWidth { line: last.number, names: last.filled(), width }),
    }
}

/// The cells that are neither numbers nor gaps.
fn words(line: &Line) -> usize {
    line.cells.iter().filter(|cell| !is_gap(cell) && !cell::is_number(cell)).count()
}

fn usual_words(lines: &[Line]) -> usize {
    let counts = lines.iter().rev().take(SURE_ROWS).map(words).sorted().collect_vec();
    counts.get(counts.len() / 2).copied().unwrap_or(0)
}

fn is_names(line: &Line, width: usize) -> bool {
    is_full(line, width) && line.numbers() == 0 && words(line) > 0
}

/// Whether a line is names that happen to be numbers, such as years or wavelengths.
fn is_numeric_header(line: &Line, rest: &[Line]) -> bool {
    has_named_corner(line, rest) || is_scale(line, rest)
}

/// Whether the first cell is blank above filled ones, or a word above numbers.
fn has_named_corner(line: &Line, rest: &[Line]) -> bool {
    let (corner, mut below) = (&line.cells[0], rest.iter().map(|row| &row.cells[0]));
    if corner.is_empty() {
        return below.all(|cell| !cell.is_empty());
    }
    let is_word = cell::number(corner, Decimal::Point).is_none() && !is_gap(corner);
    is_word && below.all(|cell| cell::is_number(cell))
}

/// Whether the numbers rise, and are rounder than the data below them.
fn is_scale(line: &Line, rest: &[Line]) -> bool {
    let values =
        line.cells.iter().filter_map(|cell| cell::number(cell, Decimal::Point)).collect_vec();
    let rises = values.len() > 2 && values.is_sorted_by(|a, b| a < b);
    let is_even =
        values.windows(3).all(|three| (three[2] - 2.0 * three[1] + three[0]).abs() < 1e-9);
    let is_round = is_even || values.iter().all(|x| x.fract() == 0.0);
    let rest_has_decimals =
        rest.iter().flat_map(|row| &row.cells).any(|cell| cell.contains(['.', ',']));
    rises && (is_round && rest_has_decimals || is_even && values.len() > LONG_SCALE)
}
