//! The layouts in which SPSS and R print a matrix, turned into one line a variable.

use super::entry::is_entry;
use crate::records::Line;

pub(super) fn undo(lines: Vec<Line>) -> Vec<Line> {
    unwrapped(without_spss_rows(lines))
}

/// SPSS prints three rows for each variable, of which only the first holds correlations.
fn without_spss_rows(mut lines: Vec<Line>) -> Vec<Line> {
    let is_significance = |line: &Line| line.cells.iter().any(|cell| cell.starts_with("Sig."));
    let Some(second) = lines.iter().position(is_significance).filter(|&at| at > 0) else {
        return lines;
    };
    let is_statistic =
        |cell: &String| ["Pearson Correlation", "Pearson", "Correlation"].contains(&cell.as_str());
    let has_correlations =
        |line: &Line| line.cells.iter().any(is_statistic) && !line.cells[0].starts_with('*');
    let body = lines.split_off(second - 1);
    lines.extend(body.into_iter().filter(has_correlations));
    lines.iter_mut().for_each(|line| line.cells.retain(|cell| !is_statistic(cell)));
    lines.retain(|line| !line.cells.is_empty());
    lines
}

/// R prints a wide matrix in blocks of columns, each with the same rows under a line of names.
fn unwrapped(mut lines: Vec<Line>) -> Vec<Line> {
    let Some(height) = block_height(&lines) else { return lines };
    for (at, line) in lines.split_off(height).into_iter().enumerate() {
        let repeated_label = usize::from(at % height > 0);
        lines[at % height].cells.extend(line.cells.into_iter().skip(repeated_label));
    }
    lines
}

/// The lines in one block, if the rows' labels repeat in blocks.
fn block_height(lines: &[Line]) -> Option<usize> {
    let label = |at: usize| Some(&lines[at].cells[0]).filter(|label| !is_entry(label));
    let repeats = |&height: &usize| {
        let mut later_rows = (height + 1..lines.len()).filter(|at| at % height > 0);
        later_rows.all(|at| label(at).is_some() && label(at) == label(at % height))
    };
    (4..=lines.len() / 2).filter(|&height| lines.len().is_multiple_of(height)).find(repeats)
}
