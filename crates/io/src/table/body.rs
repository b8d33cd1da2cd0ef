//! Reading the rows, a chunk a thread.

use super::Table;
use super::chunks::{Chunk, Chunks};
use super::parser::{Parser, Piece};
use super::suspects;
use crate::{ReadError, limits};
use gltm_stats::{Moments, Rows};
use itertools::Itertools;
use rayon::prelude::*;

/// The rows of a table.
#[derive(Clone, Debug)]
pub struct Body {
    /// The chosen columns, with NaN for gaps.
    pub rows: Rows,
    /// For each column that was read as labels, one label a row.
    pub labels: Vec<Vec<String>>,
    /// Lines that hold no row: notes, summaries at the foot, and repeats of the header.
    pub skipped_lines: Vec<usize>,
}

impl Table {
    /// Reads `columns` as numbers and `labels` as text.
    pub fn read(&self, columns: &[usize], labels: &[usize]) -> Result<Body, ReadError> {
        let (mut values, mut found) = (Vec::new(), vec![Vec::new(); labels.len()]);
        let skipped_lines = self.stream(columns, labels, false, |piece| {
            values.extend_from_slice(&piece.values);
            piece
                .labels
                .into_iter()
                .enumerate()
                .for_each(|(k, text)| found[k % labels.len()].push(text));
            values.len() <= limits::VALUES
        })?;
        let too_many =
            || self.input.error(format!("it passes the limit of {} values", limits::VALUES));
        let skipped_lines = skipped_lines.ok_or_else(too_many)?;
        let names = columns.iter().map(|&column| &self.names()[column]).collect_vec();
        let rows = Rows::new(&names, values).map_err(|cause| self.input.error(cause))?;
        if let Some(cause) = (!self.layout.as_is).then(|| suspects::find(&rows)).flatten() {
            return Err(self.input.error(cause));
        }
        Ok(Body { rows, labels: found, skipped_lines })
    }

    /// Reads just one column, as text.
    pub fn read_labels(&self, column: usize) -> Result<Vec<String>, ReadError> {
        let mut labels = Vec::new();
        self.stream(&[], &[column], false, |piece| {
            labels.extend(piece.labels);
            true
        })?;
        Ok(labels)
    }

    /// The moments of these columns and the skipped lines, without ever holding the rows; or
    /// `None` as soon as something shows that needs them: a gap, what may be a code for one, or what
    /// may be a row of totals.
    pub fn moments(&self, columns: &[usize]) -> Result<Option<(Moments, Vec<usize>)>, ReadError> {
        let mut total = Moments::empty(columns.len());
        let mut last = Vec::new();
        let skipped = self.stream(columns, &[], true, |piece| {
            last = if piece.rows > 0 { piece.values } else { std::mem::take(&mut last) };
            piece.moments.map(|part| total.merge(&part)).is_some()
        })?;
        let sums: Vec<f64> =
            total.mean.iter().zip(&last).map(|(mean, last)| mean * total.n as f64 - last).collect();
        Ok(skipped.filter(|_| !suspects::are_totals(&sums, &last)).map(|skipped| (total, skipped)))
    }

    /// Hands the pieces to `take` in order, until it returns false. Gives the skipped lines if it never did.
    fn stream(
        &self,
        columns: &[usize],
        labels: &[usize],
        reduce: bool,
        mut take: impl FnMut(Piece) -> bool,
    ) -> Result<Option<Vec<usize>>, ReadError> {
        let parser =
            Parser::new(&self.layout, columns, labels).map_err(|cause| self.input.error(cause))?;
        let parse = |chunk: &Chunk| {
            let mut piece = parser.parse(chunk);
            if reduce
                && piece.fault.is_none()
                && !piece.values.iter().any(|&x| x.is_nan() || suspects::is_large_code(x))
            {
                piece.moments = Some(Moments::of(columns.len(), &piece.values));
                piece.values.drain(..piece.values.len().saturating_sub(columns.len()));
            }
            piece
        };
        let mut chunks = Chunks::new(self.input.text()?, self.layout.separator);
        let mut next_batch = || {
            chunks.by_ref().take(2 * rayon::current_num_threads()).collect::<Result<Vec<_>, _>>()
        };
        let (mut batch, mut skipped, mut lines, mut rows) = (next_batch(), Vec::new(), 0, 0);
        loop {
            let now = batch.map_err(|cause| self.input.error(cause))?;
            if now.is_empty() {
                return Ok(Some(skipped));
            }
            let pieces: Vec<Piece>;
            (batch, pieces) = rayon::join(&mut next_batch, || {
                now.par_iter().with_max_len(1).map(parse).collect()
            });
            for piece in pieces {
                if let Some((line, cause)) = &piece.fault {
                    return Err(self.input.error(format!("line {}{cause}", lines + line)));
                }
                skipped.extend(piece.skipped.iter().map(|line| lines + line));
                (lines, rows) = (lines + piece.lines, rows + piece.rows);
                if rows > limits::ROWS {
                    return Err(self
                        .input
                        .error(format!("it passes the limit of {} rows", limits::ROWS)));
                }
                if !take(piece) {
                    return Ok(None);
                }
            }
        }
    }
}
