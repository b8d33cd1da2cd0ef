//! Each line of a matrix as its label and its entries.

use super::MatrixFault;
use super::entry::{bare, is_entry, is_placeholder, numbering};
use super::outline::Outline;
use crate::records::{Line, Separator};

pub(super) struct Row<'a> {
    pub line: usize,
    pub label: String,
    /// Without stars, dashes and blanks.
    pub entries: Vec<&'a str>,
    /// Whether a dash or a reliability stands in for the diagonal.
    pub marks_diagonal: bool,
}

pub(super) fn read<'a>(
    outline: &Outline<'a>,
    separator: Separator,
) -> Result<Vec<Row<'a>>, MatrixFault> {
    let (row_number, (before, after)) =
        (usize::from(outline.has_row_numbers()), outline.extra_columns());
    // Where spaces separate the cells, a label of several words is several cells.
    let most_words = if separator.is_space() { usize::MAX } else { 1 };
    let row = |line: &'a Line| {
        let cells = &line.cells[row_number..];
        let words = cells.iter().take(most_words).take_while(|cell| !is_entry(cell)).count();
        let filled = filled_entries(&cells[words..], line.number)?;
        let own = filled.get(before..filled.len().saturating_sub(after)).unwrap_or_default();
        let entries: Vec<&str> = own.iter().copied().filter(|cell| !is_placeholder(cell)).collect();
        let label = without_number(&cells[..words].join(" ")).into();
        Ok(Row { line: line.number, label, marks_diagonal: entries.len() < own.len(), entries })
    };
    outline.body.iter().map(row).collect()
}

pub(super) fn are_labelled(rows: &[Row]) -> bool {
    rows.iter().all(|row| !row.label.is_empty())
}

fn filled_entries(cells: &[String], line: usize) -> Result<Vec<&str>, MatrixFault> {
    let filled = cells.iter().map(|cell| bare(cell)).filter(|cell| !cell.is_empty());
    let checked = |cell| {
        if is_entry(cell) { Ok(cell) } else { Err(MatrixFault::NoNumber(line, String::from(cell))) }
    };
    filled.map(checked).collect()
}

/// "3. recall" is "recall".
fn without_number(label: &str) -> &str {
    match label.split_once(' ') {
        Some((number, name)) if numbering(number).is_some() && number.ends_with(['.', ')']) => {
            name.trim()
        }
        _ => label,
    }
}
