//! Correlation and covariance matrices as programs save them and papers print them.
//!
//! The steps: undo what a program's [`printout`] did, find the matrix's [`outline`] among titles
//! and notes, take its [`rows`], tell its [`shape`] from their lengths, and give it [`names`].

mod entry;
mod fault;
mod names;
mod outline;
mod printout;
mod rows;
mod shape;

pub use fault::MatrixFault;

use crate::cell::Marks;
use crate::records::{Line, Separator};
use gltm_frame::{Decimal, NamedMatrix, Reading};
use outline::Outline;
use rows::Row;
use shape::Shape;

/// More lines than a matrix of the most variables has, even as SPSS prints it.
pub(crate) const MOST_LINES: usize = 10_000;

/// Reads a full, lower or upper matrix, with or without names or the diagonal.
pub(crate) fn parse(
    mut lines: Vec<Line>,
    separator: Separator,
    reading: &Reading,
) -> Result<NamedMatrix, MatrixFault> {
    let count = take_leading_count(&mut lines);
    let lines = printout::undo(lines);
    let outline = Outline::find(&lines)?;
    let (rows, header) = (rows::read(&outline, separator)?, outline.column_names());
    let decimal = decimal_mark(&rows, reading)?;
    let (shape, mut matrix) = Shape::of(&rows)?.fill(&rows, &header, decimal)?;
    // PHYLIP's distances begin with their number of taxa, and may leave out their zeros.
    if count == Some(matrix.rows()) && !shape.has_diagonal && !reading.as_is {
        (0..matrix.rows()).for_each(|i| matrix[(i, i)] = 0.0);
    }
    if shape.has_diagonal && entries(&rows).all(entry::lacks_leading_zero) && !reading.as_is {
        return Err(MatrixFault::DiagonalNotOne);
    }
    let decimals = entries(&rows).map(|entry| entry::decimals(entry, decimal)).max();
    Ok(NamedMatrix {
        names: names::of_variables(&rows, header, matrix.rows(), shape)?,
        step: decimals.and_then(NamedMatrix::step_of),
        n: count.filter(|&count| count != matrix.rows()),
        matrix,
    })
}

/// A whole number alone on the first line, unless the second shows it to begin a triangle.
fn take_leading_count(lines: &mut Vec<Line>) -> Option<usize> {
    let [first, second, ..] = &lines[..] else { return None };
    let count = first.cells[0]
        .parse()
        .ok()
        .filter(|&count| count >= 3 && first.filled() == 1 && second.numbers() != 2)?;
    lines.remove(0);
    Some(count)
}

fn entries<'a>(rows: &[Row<'a>]) -> impl Iterator<Item = &'a str> {
    rows.iter().flat_map(|row| row.entries.iter().copied())
}

fn decimal_mark(rows: &[Row], reading: &Reading) -> Result<Decimal, MatrixFault> {
    let marks = Marks::of(entries(rows));
    match (reading.decimal.or(marks.decimal()), marks.doubtful_comma) {
        (None, Some(cell)) => Err(MatrixFault::DoubtfulMark(cell.into())),
        (decimal, _) => Ok(decimal.unwrap_or(Decimal::Point)),
    }
}
