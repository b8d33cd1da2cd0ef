//! Reading the rows, a chunk a thread.

use super::TextTable;
use super::chunks::{Chunk, Chunks};
use super::parser::{Parser, Piece};
use crate::{FileFault, limits};
use gltm_frame::{Body, Fault, FrameError, LabelColumns, Labels, Place, Streamed, suspects};
use gltm_linalg::Matrix;
use gltm_stats::{Control, Moments, SampleError};
use rayon::prelude::*;
use std::ops::ControlFlow;

impl TextTable {
    pub(super) fn read_body(
        &self,
        numbers: &[usize],
        labels: LabelColumns,
        control: Control,
    ) -> Result<Body<Matrix>, FrameError> {
        let (mut values, mut rows, mut found) =
            (Vec::new(), 0, vec![Labels::default(); labels.all.len()]);
        let keep = |piece: Piece| {
            values.extend_from_slice(&piece.values);
            rows += piece.rows;
            found.iter_mut().zip(&piece.labels).for_each(|(all, more)| all.append(more));
            if values.len() <= limits::VALUES {
                ControlFlow::Continue(())
            } else {
                ControlFlow::Break(())
            }
        };
        let skipped = self.for_each_piece((numbers, labels), control, |piece| piece, keep)?;
        let skipped = skipped
            .ok_or_else(|| self.input.error(FileFault::TooMany(limits::VALUES, "values")))?;
        Ok(Body {
            rows: Matrix::from_vec(numbers.len(), rows, values),
            labels: found,
            skipped,
            scales: Vec::new(),
        })
    }

    pub(super) fn stream_body(
        &self,
        numbers: &[usize],
        control: Control,
    ) -> Result<Option<Streamed>, FrameError> {
        let (mut moments, mut foot) = (Moments::empty(numbers.len()), Vec::new());
        let foot_of = |values: &[f64]| {
            values[values.len().saturating_sub(suspects::FOOT_ROWS * numbers.len())..].to_vec()
        };
        let reduce = |piece: Piece| {
            let rows = Matrix::from_vec(numbers.len(), piece.rows, piece.values);
            suspects::are_plain(rows.values()).then(|| (Moments::of(&rows), foot_of(rows.values())))
        };
        let merge = |reduced: Option<(Moments, Vec<f64>)>| match reduced {
            Some((part, last)) if moments.merge(&part).is_ok() => {
                foot = foot_of(&[std::mem::take(&mut foot), last].concat());
                ControlFlow::Continue(())
            }
            _ => ControlFlow::Break(()),
        };
        let skipped =
            self.for_each_piece((numbers, LabelColumns::default()), control, reduce, merge)?;
        Ok(skipped.map(|skipped| Streamed { moments, foot, skipped }))
    }

    /// Parses and `reduce`s the chunks on all threads, and hands them to `take` in order. Gives the
    /// skipped lines, unless `take` broke off.
    fn for_each_piece<T: Send>(
        &self,
        (numbers, labels): (&[usize], LabelColumns),
        control: Control,
        reduce: impl Fn(Piece) -> T + Sync,
        mut take: impl FnMut(T) -> ControlFlow<()>,
    ) -> Result<Option<Vec<Place>>, FrameError> {
        let fail = |fault: Fault| self.input.error(fault);
        let parser =
            Parser::new(&self.layout, numbers, labels).map_err(|fault| fail(fault.into()))?;
        let parse = |chunk: &Chunk| {
            parser.parse(chunk).map(|(piece, lines)| (piece.rows, reduce(piece), lines))
        };
        let mut chunks = Chunks::new(self.input.text()?, self.layout.separator);
        let mut next_batch = || {
            chunks.by_ref().take(2 * rayon::current_num_threads()).collect::<Result<Vec<_>, _>>()
        };
        let (mut batch, mut skipped, mut lines_before, mut rows_before) =
            (next_batch(), Vec::new(), 0, 0);
        loop {
            control.check().map_err(|stop| fail(SampleError::from(stop).into()))?;
            let now = batch.map_err(|fault| fail(fault.into()))?;
            if now.is_empty() {
                if !skipped.is_empty() {
                    super::check_single(&self.input, self.layout.separator)?;
                }
                return Ok(Some(skipped));
            }
            let pieces: Vec<_>;
            (batch, pieces) = rayon::join(&mut next_batch, || {
                now.par_iter().with_max_len(1).map(parse).collect()
            });
            for piece in pieces {
                let (rows, reduced, lines) = piece.map_err(|(line, fault)| {
                    let several = super::check_single(&self.input, self.layout.separator).err();
                    several.unwrap_or_else(|| fail(fault.at(lines_before + line)))
                })?;
                skipped.extend(lines.skipped.iter().map(|line| Place::Line(lines_before + line)));
                (lines_before, rows_before) = (lines_before + lines.count, rows_before + rows);
                if rows_before > limits::ROWS {
                    return Err(fail(FileFault::TooMany(limits::ROWS, "rows").into()));
                }
                if take(reduced).is_break() {
                    return Ok(None);
                }
            }
        }
    }
}
