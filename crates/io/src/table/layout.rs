//! How a text table is laid out, as its first lines show.

use super::{decimals, header, width};
use crate::records::{self, Line, Separator};
use crate::{FileFault, cell, limits};
use gltm_frame::vocabulary::{Gaps, column_name};
use gltm_frame::{Decimal, Head, Reading};

#[derive(Clone, Debug)]
pub(super) struct Layout {
    pub separator: Separator,
    pub names: Vec<String>,
    /// The header as it was written, to know it if it comes again.
    pub header: Option<Vec<String>>,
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
        let mut above = without_comment_marks(lines, separator);
        let width = width::usual(&above);
        if width > limits::COLUMNS {
            return Err(FileFault::TooWide(width));
        }
        let mut first_rows = above.split_off(header::first_row(&above, width, reading.header));
        let first_line = first_rows.first().ok_or(FileFault::NoRows)?.number;
        first_rows.retain(|row| row.cells.len() >= width);
        let header = header::among(&above, width)?.map(|line| line.cells.clone());
        Ok(Self {
            separator,
            names: names(header.as_deref().unwrap_or_default(), width),
            header,
            first_line,
            decimals: match reading.decimal {
                Some(decimal) => vec![Ok(decimal); width],
                None => decimals::of_columns(&first_rows, width, separator),
            },
            as_is: reading.as_is,
            first_rows,
            gaps: Gaps::new(reading),
        })
    }

    /// What the first rows show of a column.
    pub fn head(&self, column: usize) -> Head {
        let decimal = self.decimals[column].clone().unwrap_or(Decimal::Point);
        let all = self.first_rows.iter().map(|row| &row.cells[column]);
        let cells: Vec<String> = all.filter(|cell| !self.gaps.has(cell)).cloned().collect();
        let values = cells.iter().filter_map(|cell| self.value(cell.as_bytes(), decimal));
        let lacks_name = |header| padded(header, self.names.len()).nth(column) == Some("");
        Head {
            name: self.names[column].clone(),
            is_unnamed: self.header.as_deref().is_some_and(lacks_name),
            numbers: cells.iter().filter(|cell| cell::is_number(cell)).count(),
            values: values.filter(|value| !value.is_nan()).collect(),
            cells,
        }
    }

    /// The plain number at the start of some text, and its length.
    #[inline(always)]
    pub fn leading_value(&self, text: &[u8], decimal: Decimal) -> Option<(f64, usize)> {
        let (value, length) = fast_float2::parse_partial::<f64, _>(text).ok()?;
        (decimal == Decimal::Point && value.is_finite()).then(|| (self.gaps.clear(value), length))
    }

    /// A cell's value, NaN for a gap, or `None` if it is neither.
    pub fn value(&self, raw: &[u8], decimal: Decimal) -> Option<f64> {
        match self.leading_value(raw, decimal) {
            Some((value, length)) if length == raw.len() => Some(value),
            _ => self.gaps.value(records::label(raw), |text| cell::number(text, decimal)),
        }
    }
}

/// numpy writes its header as a comment.
fn without_comment_marks(mut lines: Vec<Line>, separator: Separator) -> Vec<Line> {
    let comments = lines.iter_mut().filter(|line| separator.is_space() && line.cells[0] == "#");
    comments.for_each(|line| _ = line.cells.remove(0));
    lines.retain(|line| !line.cells.is_empty());
    lines
}

/// The header's cell for each column. R writes none above its row names.
fn padded(header: &[String], width: usize) -> impl Iterator<Item = &str> {
    let corner = (header.len() + 1 == width).then_some("");
    corner
        .into_iter()
        .chain(header.iter().map(String::as_str))
        .chain(std::iter::repeat(""))
        .take(width)
}

fn names(header: &[String], width: usize) -> Vec<String> {
    let name = |(column, cell): (usize, &str)| column_name(cell.trim_start_matches("# "), column);
    padded(header, width).enumerate().map(name).collect()
}
