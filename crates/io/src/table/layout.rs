//! Where the header is, how wide the table is, and how it writes its numbers.

use crate::cell::{self, Decimal, Marks};
use crate::records::{Line, Separator};
use crate::{Options, limits};
use itertools::Itertools;

#[derive(Clone, Debug)]
pub(super) struct Layout {
    pub separator: Separator,
    pub names: Vec<String>,
    /// The header as it was written, to know it if it comes again.
    pub header: Option<Vec<String>>,
    /// The line on which the rows begin.
    pub first_line: usize,
    /// The first rows.
    pub head: Vec<Line>,
    /// For each column its decimal mark, or the cell that leaves it in doubt.
    pub decimals: Vec<Result<Decimal, String>>,
    /// Whether rows labelled like summaries, and values like codes for a gap, are data.
    pub as_is: bool,
    missing_codes: Vec<String>,
    missing_values: Vec<f64>,
}

/// The most common number of cells among the lines that hold numbers, or else among all.
pub(super) fn usual_width(lines: &[Line]) -> usize {
    let numeric = lines.iter().filter(|line| numbers(line) > 0).collect_vec();
    let counted = if numeric.is_empty() { lines.iter().collect() } else { numeric };
    let widths = counted.iter().map(|line| line.cells.len()).counts();
    let width =
        widths.into_iter().max_by_key(|&(width, count)| (count, width)).map_or(0, |most| most.0);
    let used = |line: &Line| {
        line.cells.iter().rposition(|cell| !cell.is_empty()).map_or(0, |last| last + 1)
    };
    width.min(lines.iter().map(used).max().unwrap_or(0))
}

/// Whether a record has this width, but for empty cells at its end.
pub(super) fn fits(cells: &[impl AsRef<str>], width: usize) -> bool {
    cells.len() >= width && cells[width..].iter().all(|cell| cell.as_ref().is_empty())
}

/// Whether a line fills enough of the table to be more than a title.
pub(super) fn is_full(line: &Line, width: usize) -> bool {
    let filled = line.cells.iter().filter(|cell| !cell.is_empty()).count();
    line.cells.len() + 1 >= width && (2 * filled > width || filled > 3)
}

fn numbers(line: &Line) -> usize {
    line.cells.iter().filter(|cell| cell::is_number(cell)).count()
}

impl Layout {
    pub fn new(
        separator: Separator,
        mut lines: Vec<Line>,
        options: &Options,
    ) -> Result<Self, String> {
        if lines.is_empty() {
            return Err("the file is empty".into());
        }
        // numpy writes its header as a comment.
        lines
            .iter_mut()
            .filter(|line| line.cells[0] == "#" && separator.0 == b' ')
            .for_each(|line| _ = line.cells.remove(0));
        lines.retain(|line| !line.cells.is_empty());
        let width = usual_width(&lines);
        if width > limits::COLUMNS {
            return Err(format!("it has {width} columns, past the limit of {}", limits::COLUMNS));
        }
        let first = first_row(&lines, width, options.header);
        let head = lines.split_off(first);
        let first_line = head.first().ok_or("it has no rows below its header")?.number;
        let header = header(&lines, width)?.map(|line| line.cells.clone());
        let mut names = header.clone().unwrap_or_default();
        if header.is_some() && names.len() + 1 == width {
            // R writes no name above its row names.
            names.insert(0, String::new());
        }
        names.resize(width, String::new());
        for (column, name) in names.iter_mut().enumerate() {
            *name = match name.trim_start_matches("# ").split_whitespace().join(" ") {
                blank if blank.is_empty() => format!("V{}", column + 1),
                name => name,
            };
        }
        let missing_codes = options.missing_codes.clone();
        let missing_values = missing_codes.iter().filter_map(|code| code.parse().ok()).collect();
        let mut layout = Self {
            separator,
            names,
            header,
            first_line,
            head,
            decimals: Vec::new(),
            as_is: options.as_is,
            missing_codes,
            missing_values,
        };
        layout.decimals = match options.decimal {
            Some(decimal) => vec![Ok(decimal); width],
            None => layout.find_decimals(),
        };
        Ok(layout)
    }

    /// One column's cells in the head.
    pub fn column(&self, column: usize) -> impl Iterator<Item = &str> + Clone {
        let rows = self.head.iter().filter(|line| line.cells.len() >= self.names.len());
        rows.map(move |line| line.cells[column].as_str())
    }

    /// A column's own cells decide; failing that the other columns', and then the separator.
    fn find_decimals(&self) -> Vec<Result<Decimal, String>> {
        let marks =
            (0..self.names.len()).map(|column| Marks::of(self.column(column))).collect_vec();
        let told = marks.iter().filter_map(Marks::decimal).collect_vec();
        let commas = told.iter().filter(|&&decimal| decimal == Decimal::Comma).count();
        let of_file = (!told.is_empty()).then_some(if 2 * commas > told.len() {
            Decimal::Comma
        } else {
            Decimal::Point
        });
        let grouped = marks.iter().any(|marks| marks.grouped);
        let decide = |(column, marks): (usize, &Marks)| {
            let decimal = marks.decimal().or(of_file);
            // Where 987 stands beside 1.234, the mark may be grouping; the scale would then be wrong.
            let beside_hundreds = || {
                let short =
                    |cell: &str| cell.len() == 3 && cell.bytes().all(|byte| byte.is_ascii_digit());
                self.column(column).any(short)
            };
            match (decimal, marks.doubtful_point, marks.doubtful_comma) {
                (Some(Decimal::Comma), Some(cell), _) if !grouped && !beside_hundreds() => {
                    Err(cell.into())
                }
                (Some(decimal), ..) => Ok(decimal),
                (None, Some(cell), _) if beside_hundreds() => Err(cell.into()),
                (None, _, Some(cell)) if self.separator.0 != b';' || beside_hundreds() => {
                    Err(cell.into())
                }
                (None, _, comma) => {
                    Ok(if comma.is_some() { Decimal::Comma } else { Decimal::Point })
                }
            }
        };
        marks.iter().enumerate().map(decide).collect()
    }

    pub fn is_gap(&self, text: &str) -> bool {
        cell::is_gap(text) || self.missing_codes.iter().any(|code| code == text)
    }

    /// The plain number at the start of some text, and its length.
    #[inline(always)]
    pub fn leading_value(&self, text: &[u8], decimal: Decimal) -> Option<(f64, usize)> {
        let (value, length) = fast_float2::parse_partial::<f64, _>(text).ok()?;
        (decimal == Decimal::Point && value.is_finite())
            .then(|| (self.unless_missing(value), length))
    }

    #[inline(always)]
    fn unless_missing(&self, value: f64) -> f64 {
        if !self.missing_values.is_empty() && self.missing_values.contains(&value) {
            f64::NAN
        } else {
            value
        }
    }

    /// A cell's value, NaN for a gap, or `None` if it is neither.
    pub fn value(&self, raw: &[u8], decimal: Decimal) -> Option<f64> {
        match self.leading_value(raw, decimal) {
            Some((value, length)) if length == raw.len() => Some(value),
            _ => match crate::records::label(raw) {
                text if self.is_gap(text) => Some(f64::NAN),
                text if text.eq_ignore_ascii_case("true") => Some(1.0),
                text if text.eq_ignore_ascii_case("false") => Some(0.0),
                text => cell::number(text, decimal).map(|value| self.unless_missing(value)),
            },
        }
    }

    /// One column's values in the head, without gaps and text.
    pub fn values(&self, column: usize) -> Vec<f64> {
        let decimal = self.decimals[column].clone().unwrap_or(Decimal::Point);
        self.column(column)
            .filter_map(|cell| self.value(cell.as_bytes(), decimal))
            .filter(|x| !x.is_nan())
            .collect()
    }
}

/// The place of the first row of data among the lines.
fn first_row(lines: &[Line], width: usize, has_header: bool) -> usize {
    let is_row = |line: &Line| {
        let text =
            line.cells.iter().filter(|cell| !cell::is_gap(cell) && !cell::is_number(cell)).count();
        (line.cells.len() >= width, numbers(line), text)
    };
    // Rows may have text of their own, as much as the last lines have.
    let usual_text = lines
        .iter()
        .rev()
        .take(9)
        .map(|line| is_row(line).2)
        .sorted()
        .nth(lines.len().min(9) / 2)
        .unwrap_or(0);
    let Some(full) = lines.iter().position(|line| is_full(line, width)) else { return 1 };
    let looks_like_data = |line: &Line| {
        let (wide, numbers, text) = is_row(line);
        wide && numbers > 0 && text <= usual_text + usize::from(numbers > 1)
    };
    let Some(mut first) = lines[full..].iter().position(looks_like_data).map(|at| at + full) else {
        return full + 1;
    };
    if first == full && (has_header || is_numeric_header(&lines[first..])) {
        first += 1;
    }
    // Rows that are mostly gaps may come before the first that is recognised.
    lines[..first]
        .iter()
        .rposition(|line| {
            is_full(line, width)
                && numbers(line) == 0
                && !line.cells.iter().all(|c| cell::is_gap(c))
        })
        .filter(|_| first > full + 1)
        .map_or(first.min(full + 1), |header| header + 1)
}

/// Whether the first line is names that happen to be numbers, such as years or wavelengths.
fn is_numeric_header(lines: &[Line]) -> bool {
    let [first, rest @ ..] = lines else { return false };
    let value = |cell: &String| cell::number(cell, Decimal::Point);
    let values = first.cells.iter().filter_map(value).collect_vec();
    let over_numbers = |column: usize| {
        rest.iter().filter_map(|line| line.cells.get(column)).all(|c| cell::is_number(c))
    };
    let named_corner = (first.cells[0].is_empty()
        && rest.iter().all(|line| !line.cells[0].is_empty()))
        || (value(&first.cells[0]).is_none() && !cell::is_gap(&first.cells[0]) && over_numbers(0));
    let rising = values.len() > 2 && values.is_sorted_by(|a, b| a < b);
    let evenly = values.windows(3).all(|w| (w[2] - 2.0 * w[1] + w[0]).abs() < 1e-9);
    let unlike_rest =
        rest.iter().any(|line| line.cells.iter().any(|cell| cell.contains(['.', ','])));
    named_corner
        || (rising
            && (unlike_rest && (evenly || values.iter().all(|x| x.fract() == 0.0))
                || values.len() > 8 && evenly))
}

/// The one line above the data that names the columns.
fn header(above: &[Line], width: usize) -> Result<Option<&Line>, String> {
    let names_all = |line: &&Line| {
        let filled = line.cells.iter().filter(|cell| !cell.is_empty()).collect_vec();
        is_full(line, width)
            && line.cells.iter().skip(width).all(String::is_empty)
            && filled.iter().all_unique()
    };
    let candidates = above.iter().filter(names_all).collect_vec();
    let filled = |line: &Line| line.cells.iter().filter(|cell| !cell.is_empty()).count();
    match (&candidates[..], above.last()) {
        (_, None) => Ok(None),
        ([.., upper, lower], _)
            if upper.number + 1 == lower.number
                && filled(upper) >= filled(lower)
                && !upper.cells[0].starts_with('#') =>
        {
            let lines = candidates.iter().map(|line| line.number).join(" and ");
            Err(format!("lines {lines} could each be the column names; keep just one of them"))
        }
        ([.., only], Some(last)) if only.number == last.number => Ok(Some(only)),
        ([.., only], Some(last)) => Err(format!(
            "line {} lies between the column names (line {}) and the numbers; remove it if it holds units",
            last.number, only.number
        )),
        ([], Some(last))
            if is_full(last, width) && last.cells.iter().skip(width).all(String::is_empty) =>
        {
            Ok(Some(last))
        }
        ([], Some(last)) => Err(format!(
            "line {} has {} names, but the rows below it have {width} cells",
            last.number,
            filled(last)
        )),
    }
}
