//! Where a table's rows begin, and which line above them names the columns.

use super::width::is_full;
use crate::records::Line;
use crate::{FileFault, cell};
use gltm_frame::Decimal;
use gltm_frame::vocabulary::is_gap;
use itertools::Itertools;

/// The last lines of the head, which are surely rows, show how much text a row has.
const SURE_ROWS: usize = 9;
/// More numbers than this in even steps are names, whatever lies below them.
const LONG_SCALE: usize = 8;

/// The place of the first row of data among the lines.
pub(super) fn first_row(lines: &[Line], width: usize, has_header: bool) -> usize {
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
            let last_names = lines[..full + below].iter().rposition(|line| is_names(line, width));
            last_names.unwrap_or(full) + 1
        }
    }
}

/// The one line above the data that names the columns.
pub(super) fn among(above: &[Line], width: usize) -> Result<Option<&Line>, FileFault> {
    let Some(last) = above.last() else { return Ok(None) };
    let spans_table =
        |line: &Line| is_full(line, width) && line.cells.iter().skip(width).all(String::is_empty);
    let is_distinct = |line: &Line| line.cells.iter().filter(|cell| !cell.is_empty()).all_unique();
    let candidates =
        above.iter().filter(|line| spans_table(line) && is_distinct(line)).collect_vec();
    match candidates[..] {
        [.., upper, lower] if rivals(upper, lower) => {
            Err(FileFault::SeveralHeaders(candidates.iter().map(|line| line.number).collect()))
        }
        [.., only] if only.number == last.number => Ok(Some(only)),
        [.., only] => Err(FileFault::BelowHeader(last.number, only.number)),
        [] if spans_table(last) => Ok(Some(last)),
        [] => Err(FileFault::HeaderWidth { line: last.number, names: last.filled(), width }),
    }
}

/// Whether a line has as good a claim to be the header as the one below it.
fn rivals(upper: &Line, lower: &Line) -> bool {
    upper.number + 1 == lower.number
        && upper.filled() >= lower.filled()
        && !upper.cells[0].starts_with('#')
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
