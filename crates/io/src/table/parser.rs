//! One chunk of text to numbers and labels.

use super::chunks::Chunk;
use super::layout::{Layout, fits};
use crate::cell::{self, Decimal};
use crate::records::{count_lines, is_decoration, label};
use csv::ByteRecord;
use gltm_stats::Moments;
use itertools::Itertools;
use unicode_normalization::UnicodeNormalization;

/// Labels of a row at the foot of a table that sums up the others.
const SUMMARIES: [&str; 11] = [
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
];
/// Labels that do so only beside one of those, since they are also names.
const BESIDE_SUMMARIES: [&str; 8] = ["min", "max", "count", "n", "var", "25%", "50%", "75%"];

/// What one chunk holds. Its line numbers count from its own start.
#[derive(Default)]
pub(super) struct Piece {
    pub values: Vec<f64>,
    pub rows: usize,
    pub labels: Vec<String>,
    pub moments: Option<Moments>,
    pub skipped: Vec<usize>,
    pub lines: usize,
    pub fault: Option<(usize, String)>,
}

pub(super) struct Parser<'a> {
    layout: &'a Layout,
    columns: Vec<(usize, Decimal)>,
    labels: &'a [usize],
}

impl<'a> Parser<'a> {
    pub fn new(layout: &'a Layout, columns: &[usize], labels: &'a [usize]) -> Result<Self, String> {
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

    pub fn parse(&self, chunk: &Chunk) -> Piece {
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
        let start = start + self.plain_rows(&text[start..end], &mut piece);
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

    /// Reads rows for as long as they need no CSV reader, at twice its speed, and gives the bytes
    /// that they took. Anything unusual is left to the reader, which also words the faults.
    fn plain_rows(&self, text: &[u8], piece: &mut Piece) -> usize {
        let mut places = vec![None; self.layout.names.len()];
        self.columns
            .iter()
            .enumerate()
            .for_each(|(place, &(column, decimal))| places[column] = Some((place, decimal)));
        let (mut rest, mut row) = (text, vec![0.0; self.columns.len()]);
        while self.labels.is_empty()
            && self.layout.separator.0 != b' '
            && let Some(after) = self.plain_row(rest, &places, &mut row)
            && !row.iter().all(|x| x.is_nan())
        {
            piece.values.extend_from_slice(&row);
            (piece.rows, rest) = (piece.rows + 1, after);
        }
        text.len() - rest.len()
    }

    #[inline]
    fn plain_row<'t>(
        &self,
        mut text: &'t [u8],
        places: &[Option<(usize, Decimal)>],
        row: &mut [f64],
    ) -> Option<&'t [u8]> {
        let separator = self.layout.separator.0;
        for (column, place) in places.iter().enumerate() {
            let end = if column + 1 == places.len() { b'\n' } else { separator };
            let quick = place.and_then(|(place, decimal)| {
                Some((place, self.layout.leading_value(text, decimal)?))
            });
            if let Some((place, (value, length))) =
                quick.filter(|(_, (_, length))| text.get(*length) == Some(&end))
            {
                (row[place], text) = (value, &text[length + 1..]);
                continue;
            }
            let length = text
                .iter()
                .position(|&byte| byte == separator || byte == b'\n')
                .filter(|&at| text[at] == end)?;
            let cell = match &text[..length] {
                [b'"', inside @ .., b'"'] if !inside.contains(&b'"') => inside,
                [b'"', ..] => return None,
                cell => cell,
            };
            if let Some((place, decimal)) = *place {
                row[place] = self.layout.value(cell, decimal)?;
            }
            text = &text[length + 1..];
        }
        Some(text)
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
            // An accent may be stored with its letter or after it.
            piece.labels.push(text.nfc().collect());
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
        let (mut end, mut footer, mut labels) = (text.len(), Vec::new(), Vec::new());
        let mut remarks_only = (end, 0);
        while let Some(from) = memchr::memrchr(b'\n', &text[start..end]).map(|at| start + at) {
            if let Some(line) = self.layout.separator.lines(&text[from..end], 1).first() {
                let mut filled = line.cells.iter().filter(|cell| !cell.is_empty());
                let first = filled
                    .next()
                    .map_or(String::new(), |cell| cell.trim_end_matches(':').to_lowercase());
                let is_remark = ["note", "source", "*"].iter().any(|word| first.starts_with(word))
                    && filled.filter(|cell| cell::is_number(cell)).count()
                        < self.columns.len().div_ceil(2);
                let is_summary =
                    SUMMARIES.iter().chain(&BESIDE_SUMMARIES).any(|label| *label == first);
                if !is_remark && (!is_summary || self.layout.as_is) {
                    break;
                }
                labels.extend(is_summary.then_some(first));
                footer.push(from + 1);
            }
            end = from;
            if labels.is_empty() {
                remarks_only = (end, footer.len());
            }
        }
        // A label that comes twice names a group of rows.
        if !labels.iter().all_unique()
            || !labels.iter().any(|label| SUMMARIES.contains(&label.as_str()))
        {
            end = remarks_only.0;
            footer.truncate(remarks_only.1);
        }
        (end, footer)
    }
}
