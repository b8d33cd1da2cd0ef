//! How wide a table is, and which lines are as wide.

use crate::records::Line;
use itertools::Itertools;

/// The most common number of cells among the lines that hold numbers, or else among all, without
/// columns at the end that are empty throughout.
pub(super) fn usual(lines: &[Line]) -> usize {
    let has_numbers = lines.iter().any(|line| line.numbers() > 0);
    let counted = lines.iter().filter(|line| !has_numbers || line.numbers() > 0);
    let counts = counted.map(|line| line.cells.len()).counts();
    let commonest = counts.into_iter().max_by_key(|&(width, count)| (count, width));
    let used = |line: &Line| {
        line.cells.iter().rposition(|cell| !cell.is_empty()).map_or(0, |last| last + 1)
    };
    commonest.map_or(0, |(width, _)| width).min(lines.iter().map(used).max().unwrap_or(0))
}

/// Whether a record has this width, but for empty cells at its end.
pub(super) fn fits(cells: &[impl AsRef<str>], width: usize) -> bool {
    cells.len() >= width && cells[width..].iter().all(|cell| cell.as_ref().is_empty())
}

/// Whether a line fills enough of the table to be more than a title.
pub(super) fn is_full(line: &Line, width: usize) -> bool {
    line.cells.len() + 1 >= width && (2 * line.filled() > width || line.filled() > 3)
}
