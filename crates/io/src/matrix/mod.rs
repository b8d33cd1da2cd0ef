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
use crate::records::Separator;
use gltm_frame::{Decimal, NamedMatrix, Reading};
use outline::Outline;
use rows::Row;
use shape::Shape;

/// More lines than a matrix of the most variables has, even as SPSS prints it.
const MOST_LINES: usize = 10_000;

/// Reads a full, lower or upper matrix, with or without names or the diagonal.
pub(crate) fn parse(text: &str, reading: &Reading) -> Result<NamedMatrix, MatrixFault> {
    let separator = Separator::of(text.as_bytes());
    let lines = printout::undo(separator.lines(text.as_bytes(), MOST_LINES));
    let outline = Outline::find(&lines)?;
    let (rows, header) = (rows::read(&outline, separator)?, outline.column_names());
    let decimal = decimal_mark(&rows, reading)?;
    let (shape, matrix) = Shape::of(&rows)?.fill(&rows, &header, decimal)?;
    if matrix.diagonal().iter().all(|&entry| entry == 0.0) {
        return Err(MatrixFault::Distances);
    }
    if shape.has_diagonal && entries(&rows).all(entry::lacks_leading_zero) && !reading.as_is {
        return Err(MatrixFault::DiagonalNotOne);
    }
    let decimals = entries(&rows).map(|entry| entry::decimals(entry, decimal)).max();
    Ok(NamedMatrix {
        names: names::of_variables(&rows, header, matrix.rows(), shape)?,
        step: decimals.and_then(NamedMatrix::step_of),
        matrix,
    })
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
