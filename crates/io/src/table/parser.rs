//! One chunk of text to numbers and labels.

use super::chunks::Chunk;
use super::layout::Layout;
use super::notes::{is_note, is_remark};
use super::width::fits;
use crate::FileFault;
use crate::records::{count_lines, is_decoration, label};
use csv::ByteRecord;
use gltm_frame::{Decimal, Fault, LabelColumns, Labels, Place, vocabulary};
use itertools::Itertools;

/// The rows of one chunk.
pub(super) struct Piece {
    pub values: Vec<f64>,
    pub rows: usize,
    pub labels: Vec<Labels>,
}

/// The lines of one chunk, which count from its own start.
pub(super) struct Lines {
    pub count: usize,
    pub skipped: Vec<usize>,
}

/// What is wrong with a row whose line in the file is not known yet.
pub(super) enum RowFault {
    Width { cells: usize, width: usize },
    OpenQuote,
    NoNumber { column: String, cell: String },
    MissingLabel { column: String },
}

impl RowFault {
    pub fn at(self, line: usize) -> Fault {
        match self {
            Self::Width { cells, width } => FileFault::RowWidth { line, cells, width }.into(),
            Self::OpenQuote => FileFault::OpenQuote(line).into(),
            Self::NoNumber { column, cell } => Fault::no_number(Place::Line(line), &column, &cell),
            Self::MissingLabel { column } => Fault::MissingLabel(Place::Line(line), column),
        }
    }
}

pub(super) struct Parser<'a> {
    layout: &'a Layout,
    columns: Vec<(usize, Decimal)>,
    labels: LabelColumns<'a>,
}

impl<'a> Parser<'a> {
    pub fn new(
        layout: &'a Layout,
        columns: &[usize],
        labels: LabelColumns<'a>,
    ) -> Result<Self, FileFault> {
        let with_mark = |&column: &usize| match &layout.decimals[column] {
            Ok(decimal) => Ok((column, *decimal)),
            Err(cell) => Err(FileFault::DoubtfulMark(layout.names[column].clone(), cell.clone())),
        };
        Ok(Self {
            layout,
            columns: columns.iter().map(with_mark).collect::<Result<_, _>>()?,
            labels,
        })
    }

    /// The chunk's rows, or its first fault with the line that it is on.
    pub fn parse(&self, chunk: &Chunk) -> Result<(Piece, Lines), (usize, RowFault)> {
        let text = self.layout.separator.normalise(&chunk.text);
        let labels = vec![Labels::default(); self.labels.all.len()];
        let mut piece = Piece { values: Vec::new(), rows: 0, labels };
        let (mut lines, mut fault) =
            (Lines { count: count_lines(&text), skipped: Vec::new() }, None);
        let above = if chunk.is_first { self.layout.first_line - 1 } else { 0 };
        let start = above
            .checked_sub(1)
            .and_then(|k| memchr::memchr_iter(b'\n', &text).nth(k))
            .map_or(0, |at| at + 1);
        let (end, footer) =
            if chunk.is_last { self.footer(&text, start) } else { (text.len(), Vec::new()) };
        piece.values.reserve(
            self.columns.len() * (lines.count + 1).min(text.len() / self.layout.names.len()),
        );
        let start = start + self.plain_rows(&text[start..end], &mut piece);
        let (mut line, mut counted) = (1, 0);
        let mut line_at = |at: usize| {
            line += count_lines(&text[counted..at]);
            counted = at;
            line
        };
        self.layout.separator.for_each(&text[start..end], |at, record| {
            let before = piece.values.len();
            let outcome = self.row(record, &mut piece);
            let nothing = piece.values[before..].iter().all(|x| x.is_nan());
            if outcome.is_err() || nothing {
                let cells = record.iter().map(label).collect_vec();
                let (blank, is_note) =
                    (is_decoration(&cells), is_note(&cells, self.layout.header.as_deref()));
                if blank || is_note && (outcome.is_err() || self.columns.is_empty()) {
                    piece.values.truncate(before);
                    piece.labels.iter_mut().for_each(|labels| labels.truncate(piece.rows));
                    lines.skipped.extend((!blank).then(|| line_at(start + at)));
                    return true;
                }
            }
            piece.rows += 1;
            fault = outcome.err().map(|cause| (line_at(start + at), cause));
            fault.is_none()
        });
        lines.skipped.extend(footer.into_iter().rev().map(line_at));
        fault.map_or(Ok((piece, lines)), Err)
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
        let (mut cells, required) =
            (vec![&text[..0]; places.len()], &self.labels.all[..self.labels.required]);
        while self.labels.all.iter().all(|&column| places[column].is_none())
            && let Some(after) = self.plain_row(rest, &places, &mut row, &mut cells)
            && !row.iter().all(|x| x.is_nan())
            && required.iter().all(|&column| !label(cells[column]).is_empty())
        {
            piece.values.extend_from_slice(&row);
            for (labels, &column) in piece.labels.iter_mut().zip(self.labels.all) {
                labels.push(label(cells[column]));
            }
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
        cells: &mut [&'t [u8]],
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
                // A run of spaces is one separator.
                [] if separator == b' ' => return None,
                cell => cell,
            };
            if let Some((place, decimal)) = *place {
                row[place] = self.layout.value(cell, decimal)?;
            }
            (cells[column], text) = (cell, &text[length + 1..]);
        }
        Some(text)
    }

    fn row(&self, record: &ByteRecord, piece: &mut Piece) -> Result<(), RowFault> {
        let Layout { names, separator, .. } = self.layout;
        if record.len() != names.len()
            && !fits(&record.iter().map(label).collect_vec(), names.len())
        {
            return Err(RowFault::Width { cells: record.len(), width: names.len() });
        }
        let is_row = |line: &[u8]| {
            let cells = line.split(|&byte| byte == separator.0).collect_vec();
            let holds_number = |&&(column, decimal): &&(usize, Decimal)| {
                self.layout.value(cells[column], decimal).is_some()
            };
            cells.len() == names.len()
                && 2 * self.columns.iter().filter(holds_number).count() >= self.columns.len()
        };
        let swallows_rows = |cell: &[u8]| cell.split(|&byte| byte == b'\n').skip(1).any(is_row);
        if names.len() > 2
            && memchr::memchr(b'\n', record.as_slice()).is_some()
            && record.iter().any(swallows_rows)
        {
            return Err(RowFault::OpenQuote);
        }
        for &(column, decimal) in &self.columns {
            let fault = || RowFault::NoNumber {
                column: names[column].clone(),
                cell: label(&record[column]).into(),
            };
            piece.values.push(self.layout.value(&record[column], decimal).ok_or_else(fault)?);
        }
        for (k, (labels, &column)) in piece.labels.iter_mut().zip(self.labels.all).enumerate() {
            match label(&record[column]) {
                "" if k < self.labels.required => {
                    return Err(RowFault::MissingLabel { column: names[column].clone() });
                }
                text => labels.push(text),
            }
        }
        Ok(())
    }

    /// Where the rows end, and where each line of notes or summaries below them starts, last first.
    fn footer(&self, text: &[u8], start: usize) -> (usize, Vec<usize>) {
        let (mut end, mut footer, mut labels) = (text.len(), Vec::new(), Vec::new());
        let mut remarks_only = (end, 0);
        while let Some(from) = memchr::memrchr(b'\n', &text[start..end]).map(|at| start + at) {
            if let Some(line) = self.layout.separator.lines(&text[from..end], 1).first() {
                let first = line.cells.iter().find(|cell| !cell.is_empty());
                let first = first.map_or(String::new(), |cell| vocabulary::plain_label(cell));
                let is_remark = is_remark(&line.cells, self.columns.len());
                let is_summary = vocabulary::may_be_summary(&first);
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
        if !vocabulary::are_summaries(&labels) {
            end = remarks_only.0;
            footer.truncate(remarks_only.1);
        }
        (end, footer)
    }
}
