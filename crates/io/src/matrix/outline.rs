//! Where the matrix stands among its title, header, descriptives and notes.

use super::MatrixFault;
use super::entry::{bare, count_up, is_descriptive, is_entry, is_placeholder, numbering};
use crate::cell;
use crate::records::Line;
use gltm_frame::Decimal;

const NOTE_STARTS: [&str; 7] = ["note.", "note:", "notes", "note ", "n =", "n=", "source"];

pub(super) struct Outline<'a> {
    header: Option<&'a Line>,
    /// Whether the header numbers the columns instead of naming them.
    is_numbered: bool,
    /// Whether the rows have labels.
    is_labelled: bool,
    /// One line a variable.
    pub body: &'a [Line],
}

impl<'a> Outline<'a> {
    pub fn find(lines: &'a [Line]) -> Result<Self, MatrixFault> {
        let first_values = lines.iter().position(has_values).ok_or(MatrixFault::NoNumbers)?;
        let is_labelled = lines[first_values].cells.iter().any(|cell| !is_entry(cell));
        let has_bare_first_row = is_labelled && follows_bare_label(lines, first_values);
        let first = first_values - usize::from(has_bare_first_row);
        let header = first.checked_sub(1).map(|above| &lines[above]);
        let is_numbered = header.is_some_and(numbers_columns);
        let mut outline = Self { header, is_numbered, is_labelled, body: &lines[first..] };
        let rows = outline.body.iter().take_while(|line| !outline.ends_at(line)).count();
        outline.body = &outline.body[..rows];
        Ok(outline)
    }

    /// The names in the header, if it has any.
    pub fn column_names(&self) -> Vec<String> {
        let cells =
            self.header.filter(|_| !self.is_numbered).into_iter().flat_map(|line| &line.cells);
        cells.filter(|cell| !cell.is_empty() && !self.is_extra(cell)).cloned().collect()
    }

    /// How many columns of descriptives come before the matrix, and how many after.
    pub fn extra_columns(&self) -> (usize, usize) {
        let cells = self.header.map_or(&[][..], |header| &header.cells);
        let starts_matrix =
            |cell: &String| numbering(cell).is_some() || !self.is_numbered && self.has_row(cell);
        let (before, after) =
            cells.split_at(cells.iter().position(starts_matrix).unwrap_or(cells.len()));
        let extras = |cells: &[String]| cells.iter().filter(|cell| self.is_extra(cell)).count();
        (extras(before), extras(after))
    }

    /// Whether each row starts with its number.
    pub fn has_row_numbers(&self) -> bool {
        self.body.len() > 2 && count_up(self.body.iter().map(|line| &line.cells[0]))
    }

    /// Whether a line is a note, or a row of descriptives that has no column.
    fn ends_at(&self, line: &Line) -> bool {
        let label = &line.cells[0];
        let lacks_column = |header: &Line| self.is_numbered || !header.cells.contains(label);
        is_note(line) || is_descriptive(label) && self.header.is_some_and(lacks_column)
    }

    fn has_row(&self, name: &str) -> bool {
        self.body.iter().any(|line| line.cells[0] == name)
    }

    /// Whether a name in the header is that of a column of descriptives.
    fn is_extra(&self, name: &str) -> bool {
        is_descriptive(name) && (self.is_numbered || self.is_labelled && !self.has_row(name))
    }
}

/// The entries at the end of a line, last first.
fn closing_entries(line: &Line) -> impl Iterator<Item = &String> {
    line.cells.iter().rev().take_while(|cell| is_entry(cell)).filter(|cell| !cell.is_empty())
}

fn has_values(line: &Line) -> bool {
    let is_title = line.cells[0].starts_with("Table") || line.cells.iter().any(|cell| cell == "=");
    closing_entries(line).next().is_some() && !numbers_columns(line) && !is_title
}

fn numbers_columns(line: &Line) -> bool {
    let numbers = line.cells.iter().filter(|cell| cell::is_number(cell));
    numbers.clone().count() > 1 && count_up(numbers)
}

fn is_note(line: &Line) -> bool {
    let text = line.cells.join(" ").to_lowercase();
    let explains_stars = text.starts_with(['*', '†']) && text.contains(['<', '=', '≤']);
    explains_stars
        || text.contains("significant at")
        || NOTE_STARTS.iter().any(|word| text.starts_with(word))
}

/// Without a diagonal, the first row of a lower triangle is its label alone. Says whether the line
/// before the first values is such a row.
fn follows_bare_label(lines: &[Line], first_values: usize) -> bool {
    let Some((previous, above)) = lines[..first_values].split_last() else { return false };
    let is_one_label =
        previous.filled() - usize::from(numbering(&previous.cells[0]).is_some()) == 1;
    let is_label = is_one_label
        || previous.cells[0].starts_with("1.")
        || above.last().is_some_and(numbers_columns);
    is_label && !numbers_columns(previous) && is_one_correlation(&lines[first_values])
}

/// Whether a line has a single entry, which cannot be the first of the diagonal.
fn is_one_correlation(line: &Line) -> bool {
    match closing_entries(line).collect::<Vec<_>>()[..] {
        [only] => !is_placeholder(only) && cell::number(bare(only), Decimal::Point) != Some(1.0),
        _ => false,
    }
}
