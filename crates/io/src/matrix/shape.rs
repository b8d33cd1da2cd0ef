//! Which cells of a matrix are printed, and the matrix that they make.

use super::MatrixFault;
use super::rows::{Row, are_labelled};
use crate::cell;
use gltm_frame::Decimal;
use gltm_linalg::{Cholesky, Matrix};

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Part {
    Full,
    Lower,
    Upper,
}

#[derive(Clone, Copy)]
pub(super) struct Shape {
    pub part: Part,
    pub has_diagonal: bool,
    /// Whether the row that a triangle without diagonal leaves empty is left out.
    lacks_a_row: bool,
}

impl Shape {
    /// The shape that the lengths of the rows fit. Of two that do, one with a diagonal comes first.
    pub fn of(rows: &[Row]) -> Result<Self, MatrixFault> {
        let whole = |has_diagonal| {
            [Part::Full, Part::Lower, Part::Upper].map(|part| Self {
                part,
                has_diagonal,
                lacks_a_row: false,
            })
        };
        let shapes = whole(true)
            .into_iter()
            .chain(whole(false))
            .chain([Part::Lower, Part::Upper].map(Self::short));
        let best = shapes.min_by_key(|shape| shape.misfits(rows).count()).expect("eight shapes");
        let Some(at) = best.misfits(rows).next() else { return Ok(best) };
        let (line, entries) = (rows[at].line, rows[at].entries.len());
        Err(match 2 * best.misfits(rows).count() > rows.len() {
            true => MatrixFault::NoShape { rows: rows.len(), line, entries },
            false => {
                MatrixFault::RowLength { line, entries, needed: best.cells(at, rows.len()).count() }
            }
        })
    }

    /// The matrix, and its shape once the entries have shown whether a diagonal is one.
    pub fn fill(
        self,
        rows: &[Row],
        header: &[String],
        decimal: Decimal,
    ) -> Result<(Self, Matrix), MatrixFault> {
        let matrix = self.matrix(rows, decimal)?;
        let is_triangle = self.has_diagonal && self.part != Part::Full;
        let may_be_correlations = matrix.values().iter().all(|x| x.abs() < 1.0);
        if is_triangle && may_be_correlations && lacks_diagonal(rows, header, &matrix)? {
            let larger = Self::short(self.part);
            return Ok((larger, larger.matrix(rows, decimal)?));
        }
        Ok((self, matrix))
    }

    fn short(part: Part) -> Self {
        Self { part, has_diagonal: false, lacks_a_row: true }
    }

    /// The places in the matrix of the entries on the k-th of `rows` lines.
    fn cells(self, k: usize, rows: usize) -> impl Iterator<Item = (usize, usize)> {
        let i = k + usize::from(self.lacks_a_row && self.part == Part::Lower);
        let is_printed = move |j: &usize| match j.cmp(&i) {
            std::cmp::Ordering::Less => self.part != Part::Upper,
            std::cmp::Ordering::Equal => self.has_diagonal,
            std::cmp::Ordering::Greater => self.part != Part::Lower,
        };
        (0..rows + usize::from(self.lacks_a_row)).filter(is_printed).map(move |j| (i, j))
    }

    /// The rows that do not have this shape's length.
    fn misfits(self, rows: &[Row]) -> impl Iterator<Item = usize> {
        (0..rows.len()).filter(move |&k| self.cells(k, rows.len()).count() != rows[k].entries.len())
    }

    fn matrix(self, rows: &[Row], decimal: Decimal) -> Result<Matrix, MatrixFault> {
        let mut matrix = Matrix::identity(rows.len() + usize::from(self.lacks_a_row));
        for (k, row) in rows.iter().enumerate() {
            for ((i, j), &entry) in self.cells(k, rows.len()).zip(&row.entries) {
                let fault = || MatrixFault::NoNumber(row.line, entry.into());
                matrix[(i, j)] = cell::number(entry, decimal).ok_or_else(fault)?;
                if self.part != Part::Full {
                    matrix[(j, i)] = matrix[(i, j)];
                }
            }
        }
        Ok(matrix)
    }
}

/// Whether a triangle of small numbers is a larger one without its diagonal, which looks the same.
fn lacks_diagonal(
    rows: &[Row],
    header: &[String],
    with_diagonal: &Matrix,
) -> Result<bool, MatrixFault> {
    if rows.iter().any(|row| row.marks_diagonal) {
        return Ok(true);
    }
    let (k, is_labelled) = (rows.len(), are_labelled(rows));
    let columns = &header[header.len().saturating_sub(k)..];
    if is_labelled && columns.len() == k && !name_rows(columns, rows) {
        // The names run one ahead of the labels, or one behind.
        return Ok(
            name_rows(&columns[1..], &rows[..k - 1]) || name_rows(&columns[..k - 1], &rows[1..])
        );
    }
    let is_definite = Cholesky::new(with_diagonal).is_ok();
    match header.len() {
        names if names == k + 1 => Ok(!is_labelled || !is_definite),
        names if names == k || is_labelled => Ok(false),
        _ if is_definite => Err(MatrixFault::DoubtfulDiagonal),
        _ => Ok(true),
    }
}

fn name_rows(names: &[String], rows: &[Row]) -> bool {
    !names.is_empty() && names.iter().eq(rows.iter().map(|row| &row.label))
}
