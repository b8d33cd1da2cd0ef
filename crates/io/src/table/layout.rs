//! How a text table is laid out, as its first lines show.

use super::{counts, decimals, header, width};
use crate::records::{self, Line, Separator};
use crate::{FileFault, cell, limits};
use gltm_frame::vocabulary::{Gaps, column_name};
use gltm_frame::{Decimal, Head, Notice, Reading};

#[derive(Clone, Debug)]
pub(crate) struct Layout {
    pub separator: Separator,
    pub names: Vec<String>,
    /// The header as it was written, to know it if it comes again.
    pub header: Option<Vec<String>>,
    /// The lines between the header and the rows.
    label_lines: Vec<Line>,
    /// Whether the cells are pairs of allele counts.
    has_counts: bool,
    /// The line on which the rows begin.
    pub first_line: usize,
    /// For each column its decimal mark, or the cell that leaves it in doubt.
    pub decimals: Vec<Result<Decimal, String>>,
    /// Whether rows labelled like summaries are data.
    pub as_is: bool,
    /// The first rows that are as wide as the table.
    first_rows: Vec<Line>,
    gaps: Gaps,
}

impl Layout {
    pub fn new(
        separator: Separator,
        lines: Vec<Line>,
        reading: &Reading,
    ) -> Result<Self, FileFault> {
        if lines.is_empty() {
            return Err(FileFault::Empty);
        }
        let mut above = without_comment_marks(without_preamble(lines), separator);
        let width = width::usual(&above);
        if width > limits::COLUMNS {
            return Err(FileFault::TooWide(width));
        }
        let mut first_rows =
            above.split_off(header::first_row(&above, width, reading.header).min(above.len()));
        let first_line = first_rows.first().ok_or(FileFault::NoRows)?.number;
        first_rows.retain(|row| row.cells.len() >= width);
        let heading = header::among(&above, width)?;
        let header = heading.first().map(|line| line.cells.clone());
        let has_counts = reading.counts
            || reading.decimal.is_none() && counts::are_counts(&first_rows, width, separator)?;
        Ok(Self {
            separator,
            names: names(header.as_deref().unwrap_or_default(), width),
            header,
            label_lines: heading.iter().skip(1).cloned().collect(),
            has_counts,
            first_line,
            decimals: match reading.decimal.or(has_counts.then_some(Decimal::Point)) {
                Some(decimal) => vec![Ok(decimal); width],
                None => decimals::of_columns(&first_rows, width, separator),
            },
            as_is: reading.as_is,
            first_rows,
            gaps: Gaps::new(reading),
        })
    }

    /// The header's cell for a column, which may be empty.
    pub fn written_name(&self, column: usize) -> Option<&str> {
        Some(cell_above(self.header.as_ref()?, column, self.names.len()))
    }

    /// What the line below the header says of a column.
    pub fn label(&self, column: usize) -> Option<String> {
        let label = cell_above(&self.label_lines.first()?.cells, column, self.names.len());
        (!label.is_empty()).then(|| label.into())
    }

    pub fn notices(&self) -> Vec<Notice> {
        let labels = self
            .label_lines
            .first()
            .map(|_| Notice::LabelLines(self.label_lines.iter().map(|line| line.number).collect()));
        labels.into_iter().chain(self.has_counts.then_some(Notice::Counts)).collect()
    }

    /// What the first rows show of a column.
    pub fn head(&self, column: usize) -> Head {
        let decimal = self.decimals[column].clone().unwrap_or(Decimal::Point);
        let all = self.first_rows.iter().map(|row| &row.cells[column]);
        let cells: Vec<String> = all.filter(|cell| !self.gaps.has(cell)).cloned().collect();
        let values = cells.iter().filter_map(|cell| self.value(cell.as_bytes(), decimal));
        Head {
            name: self.names[column].clone(),
            is_unnamed: self.written_name(column) == Some(""),
            label: self.label(column),
            value_labels: Vec::new(),
            // Among counts, a column of plain numbers is the sites' position or the like.
            numbers: cells
                .iter()
                .filter(|cell| cell::is_number(cell) && (!self.has_counts || cell.contains(',')))
                .count(),
            values: values.filter(|value| !value.is_nan()).collect(),
            cells,
        }
    }

    /// The plain number at the start of some text, and its length.
    #[inline(always)]
    pub fn leading_value(&self, text: &[u8], decimal: Decimal) -> Option<(f64, usize)> {
        if self.has_counts {
            return counts::leading_frequency(text);
        }
        let (value, length) = fast_float2::parse_partial::<f64, _>(text).ok()?;
        (decimal == Decimal::Point && value.is_finite()).then(|| (self.gaps.clear(value), length))
    }

    /// A cell's value, NaN for a gap, or `None` if it is neither.
    pub fn value(&self, raw: &[u8], decimal: Decimal) -> Option<f64> {
        match self.leading_value(raw, decimal) {
            Some((value, length)) if length == raw.len() => Some(value),
            _ => self.gaps.value(records::label(raw), |text| match self.has_counts {
                true => counts::leading_frequency(text.as_bytes())
                    .filter(|found| found.1 == text.len())
                    .map(|found| found.0),
                false => cell::number(text, decimal),
            }),
        }
    }
}

/// GEO marks each line before its header with `!`, and VCF with `##`. A row may begin so too, as that of
/// the !Kung does, but is never followed by a header.
pub(super) fn without_preamble(mut lines: Vec<Line>) -> Vec<Line> {
    let marked = lines.iter().take_while(|line| is_preamble(line.cells[0].as_bytes())).count();
    if lines.get(marked).is_some_and(|header| header.numbers() == 0) {
        lines.drain(..marked);
    }
    lines
}

pub(super) fn is_preamble(line: &[u8]) -> bool {
    matches!(line, [b'!' | b'^', ..] | [b'#', b'#', ..])
}

/// numpy writes its header as a comment.
fn without_comment_marks(mut lines: Vec<Line>, separator: Separator) -> Vec<Line> {
    let comments = lines.iter_mut().filter(|line| separator.is_space() && line.cells[0] == "#");
    comments.for_each(|line| _ = line.cells.remove(0));
    lines.retain(|line| !line.cells.is_empty());
    lines
}

/// A heading's cell for a column. R writes none above its row names.
fn cell_above(heading: &[String], column: usize, width: usize) -> &str {
    let at = column.checked_sub(usize::from(heading.len() + 1 == width));
    at.and_then(|at| heading.get(at)).map_or("", |cell| cell.trim_start_matches("# "))
}

fn names(header: &[String], width: usize) -> Vec<String> {
    (0..width).map(|column| column_name(cell_above(header, column, width), column)).collect()
}
