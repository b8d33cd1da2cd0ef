//! Exchanging rows and columns.

use super::width;
use crate::records::Line;
use crate::{FileFault, limits};

/// The columns of a table, from its header down.
pub(super) fn turned(mut lines: Vec<Line>) -> Result<Vec<Vec<String>>, FileFault> {
    let width = keep_table(&mut lines)?;
    if let Some(header) = lines.first_mut().filter(|header| header.cells.len() + 1 == width) {
        header.cells.insert(0, String::new());
    }
    if let Some(line) = lines.iter().find(|line| !width::fits(&line.cells, width)) {
        return Err(FileFault::RowWidth { line: line.number, cells: line.cells.len(), width });
    }
    Ok((0..width)
        .map(|column| {
            lines.iter_mut().map(|line| std::mem::take(&mut line.cells[column])).collect()
        })
        .collect())
}

/// Drops titles and remarks, which would become columns, and gives the table's width.
pub(crate) fn keep_table(lines: &mut Vec<Line>) -> Result<usize, FileFault> {
    if lines.len() > limits::COLUMNS {
        return Err(FileFault::TooMany(limits::COLUMNS, "columns once transposed"));
    }
    *lines = super::layout::without_preamble(std::mem::take(lines));
    let width = width::usual(lines);
    lines.retain(|line| line.cells.iter().skip(1).any(|cell| !cell.is_empty()));
    let titles = lines.iter().take_while(|line| !width::is_full(line, width)).count();
    lines.drain(..titles);
    Ok(width)
}
