//! Reading the rows, a chunk a thread.

use super::Table;
use super::chunks::{Chunk, Chunks};
use super::layout::{Layout, fits};
use crate::cell::{self, Decimal};
use crate::records::{count_lines, is_decoration, label};
use crate::{ReadError, limits};
use csv::ByteRecord;
use gltm_stats::{Moments, Rows};
use itertools::Itertools;
use rayon::prelude::*;

/// Labels of a row at the foot of a table that sums up the others.
const SUMMARIES: [&str; 14] = [
    "total",
    "totals",
    "grand total",
    "sum",
    "mean",
    "means",
    "average",
    "median",
    "sd",
    "stdev",
    "std",
    "min",
    "max",
    "count",
];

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

/// What one chunk holds. Its line numbers count from its own start.
#[derive(Default)]
struct Piece {
    values: Vec<f64>,
    rows: usize,
    labels: Vec<String>,
    moments: Option<Moments>,
    skipped: Vec<usize>,
    lines: usize,
    fault: Option<(usize, String)>,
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
    /// `None` as soon as a gap shows.
    pub fn moments(&self, columns: &[usize]) -> Result<Option<(Moments, Vec<usize>)>, ReadError> {
        let mut total = Moments::empty(columns.len());
        let skipped = self.stream(columns, &[], true, |piece| {
            piece.moments.map(|part| total.merge(&part)).is_some()
        })?;
        Ok(skipped.map(|skipped| (total, skipped)))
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
            if reduce && piece.fault.is_none() && !piece.values.iter().any(|x| x.is_nan()) {
                piece.moments =
                    Some(Moments::of(columns.len(), &std::mem::take(&mut piece.values)));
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

struct Parser<'a> {
    layout: &'a Layout,
    columns: Vec<(usize, Decimal)>,
    labels: &'a [usize],
}

impl<'a> Parser<'a> {
    fn new(layout: &'a Layout, columns: &[usize], labels: &'a [usize]) -> Result<Self, String> {
        let with_mark = |&column: &usize| match &layout.decimals[column] {
            Ok(decimal) => Ok((column, *decimal)),
            Err(cell) => Err(format!(
                "column `{}`: the mark in `{cell}` could set off decimals or thousands; say which mark is \
                 the decimal one with --decimal point or --decimal comma",
                layout.names[column]
            )),
        };
        Ok(Self {
            layout,
            columns: columns.iter().map(with_mark).collect::<Result<_, _>>()?,
            labels,
        })
    }

    fn parse(&self, chunk: &Chunk) -> Piece {
        let text = self.layout.separator.normalise(&chunk.text);
        let mut piece = Piece { lines: count_lines(&text), ..Piece::default() };
        let above = if chunk.is_first { self.layout.first_line - 1 } else { 0 };
        let start = above
            .checked_sub(1)
            .and_then(|k| memchr::memchr_iter(b'\n', &text).nth(k))
            .map_or(0, |at| at + 1);
        let (end, footer) =
            if chunk.is_last { self.footer(&text, start) } else { (text.len(), Vec::new()) };
        piece.values.reserve(
            self.columns.len() * (piece.lines + 1).min(text.len() / self.layout.names.len()),
        );
        let (mut line, mut counted) = (1, 0);
        let mut line_at = |at: usize| {
            line += count_lines(&text[counted..at]);
            counted = at;
            line
        };
        self.layout.separator.for_each(&text[start..end], |at, record| {
            let before = (piece.values.len(), piece.labels.len());
            let outcome = self.row(record, &mut piece);
            let nothing = piece.values[before.0..].iter().all(|x| x.is_nan());
            if outcome.is_err() || nothing {
                let cells = record.iter().map(label).collect_vec();
                let (blank, is_note) = (is_decoration(&cells), self.is_note(&cells));
                if blank || (is_note && outcome.is_err()) {
                    piece.values.truncate(before.0);
                    piece.labels.truncate(before.1);
                    piece.skipped.extend((!blank).then(|| line_at(start + at)));
                    return true;
                }
            }
            piece.rows += 1;
            piece.fault = outcome.err().map(|cause| (line_at(start + at), cause));
            piece.fault.is_none()
        });
        piece.skipped.extend(footer.into_iter().rev().map(line_at));
        piece
    }

    fn row(&self, record: &ByteRecord, piece: &mut Piece) -> Result<(), String> {
        let Layout { names, separator, .. } = self.layout;
        if record.len() != names.len()
            && !fits(&record.iter().map(label).collect_vec(), names.len())
        {
            return Err(format!(
                " has {} cells, but the table has {} columns",
                record.len(),
                names.len()
            ));
        }
        let swallows_rows = |cell: &[u8]| {
            cell.split(|&byte| byte == b'\n')
                .skip(1)
                .any(|line| line.iter().filter(|&&b| b == separator.0).count() + 1 == names.len())
        };
        if names.len() > 2
            && memchr::memchr(b'\n', record.as_slice()).is_some()
            && record.iter().any(swallows_rows)
        {
            return Err(": a quote opens here and takes in the rows below it".into());
        }
        for &(column, decimal) in &self.columns {
            let fault = || {
                let text: String = label(&record[column]).chars().take(40).collect();
                let hint = if text.contains(|c: char| c.is_ascii_digit()) {
                    ""
                } else {
                    "; if it marks a missing value, pass it to --na"
                };
                format!(", column `{}`: `{text}` is no number{hint}", names[column])
            };
            piece.values.push(self.layout.value(&record[column], decimal).ok_or_else(fault)?);
        }
        for &column in self.labels {
            let text = label(&record[column]);
            if text.is_empty() {
                return Err(format!(", column `{}`: the label is missing", names[column]));
            }
            piece.labels.push(text.into());
        }
        Ok(())
    }

    /// Whether a line that is no row is a remark, a comment, or the header again.
    fn is_note(&self, cells: &[&str]) -> bool {
        let numbers = cells.iter().filter(|cell| cell::is_number(cell)).count();
        let alone = cells.iter().skip(1).all(|cell| cell.is_empty()) && !cells.is_empty();
        let is_words = |text: &str| {
            text.chars().filter(|c| c.is_alphabetic()).count() > 2 && !text.contains('\n')
        };
        (alone && numbers == 0 && is_words(cells[0]) && !cells[0].contains(['\t', ';']))
            || (cells.first().is_some_and(|cell| cell.starts_with('#')) && numbers == 0)
            || self.layout.header.as_ref().is_some_and(|header| header.iter().eq(cells))
    }

    /// Where the rows end, and where each line of notes or summaries below them starts, last first.
    fn footer(&self, text: &[u8], start: usize) -> (usize, Vec<usize>) {
        let (mut end, mut footer) = (text.len(), Vec::new());
        while let Some(from) = memchr::memrchr(b'\n', &text[start..end]).map(|at| start + at) {
            if let Some(line) = self.layout.separator.lines(&text[from..end], 1).first() {
                let mut filled = line.cells.iter().filter(|cell| !cell.is_empty());
                let first = filled
                    .next()
                    .map_or(String::new(), |cell| cell.trim_end_matches(':').to_lowercase());
                let is_remark = ["note", "source", "*"].iter().any(|word| first.starts_with(word))
                    && filled.filter(|cell| cell::is_number(cell)).count()
                        < self.columns.len().div_ceil(2);
                if !is_remark && !SUMMARIES.contains(&first.as_str()) {
                    break;
                }
                footer.push(from + 1);
            }
            end = from;
        }
        (end, footer)
    }
}
