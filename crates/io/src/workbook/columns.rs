//! From a sheet's rows to typed columns. Only cells that are stored as text are ever parsed.

use super::{Sheet, text};
use crate::records::{Line, is_decoration};
use crate::table::{Layout, decimals, notes, turn};
use crate::{FileFault, Input, cell};
use calamine::{Data, DataType};
use gltm_frame::{Column, Decimal, FrameError, HEAD_ROWS, Reading, Typed, Values};
use itertools::Itertools;

impl Sheet {
    pub fn table(&self, input: &Input, reading: &Reading) -> Result<Typed, FrameError> {
        let turned = reading
            .transpose
            .then(|| self.turned())
            .transpose()
            .map_err(|fault| input.error(fault))?;
        let sheet = turned.as_ref().unwrap_or(self);
        let plain = Reading { decimal: Some(Decimal::Point), ..reading.clone() };
        let layout = Layout::new(Self::SEPARATOR, sheet.lines().take(HEAD_ROWS).collect(), &plain)
            .map_err(|fault| input.error(fault))?;
        let (rows, skipped) = sheet.body(&layout);
        let marks = match reading.decimal {
            Some(decimal) => vec![Ok(decimal); layout.names.len()],
            None => marks_of_text(&rows, layout.names.len()),
        };
        let column = |(at, mark): (usize, Result<Decimal, String>)| {
            let doubt = |cell| input.error(FileFault::DoubtfulMark(layout.names[at].clone(), cell));
            let values = values(rows.iter().map(|(_, row)| &row[at]), mark).map_err(doubt)?;
            Ok(Column {
                label: layout.label(at),
                ..Column::new(layout.written_name(at).unwrap_or_default(), values)
            })
        };
        let columns =
            marks.into_iter().enumerate().map(column).collect::<Result<_, FrameError>>()?;
        let notices = self.notice.iter().cloned().chain(layout.notices()).collect();
        Ok(Typed::new(input.name(), columns)?
            .in_sheet(rows.iter().map(|row| row.0).collect(), skipped)
            .with_notices(notices))
    }

    fn turned(&self) -> Result<Self, FileFault> {
        let mut lines = self.lines().collect_vec();
        let width = turn::keep_table(&mut lines)?;
        let is_kept = |row: &&(usize, Vec<Data>)| {
            lines.binary_search_by_key(&row.0, |line| line.number).is_ok()
        };
        let kept = self.rows.iter().filter(is_kept).collect_vec();
        Ok(Self {
            rows: (0..width)
                .map(|at| (at + 1, kept.iter().map(|(_, row)| row[at].clone()).collect()))
                .collect(),
            notice: None,
        })
    }

    /// The rows of observations, and the numbers of the remarks among and below them.
    fn body(&self, layout: &Layout) -> (Vec<&(usize, Vec<Data>)>, Vec<usize>) {
        let (mut rows, mut skipped) = (Vec::new(), Vec::new());
        let texts = |row: &[Data]| row.iter().map(text).collect_vec();
        for row in self.rows.iter().filter(|row| row.0 >= layout.first_line) {
            let words =
                (!row.1.iter().any(|cell| cell.is_float() || cell.is_int())).then(|| texts(&row.1));
            match words.as_ref().map(|words| words.iter().map(String::as_str).collect_vec()) {
                Some(cells) if is_decoration(&cells) => (),
                Some(cells) if notes::is_note(&cells, layout.header.as_deref()) => {
                    skipped.push(row.0)
                }
                _ => rows.push(row),
            }
        }
        while let Some(remark) =
            rows.pop_if(|row| notes::is_remark(&texts(&row.1), layout.names.len()))
        {
            skipped.push(remark.0);
        }
        skipped.sort_unstable();
        (rows, skipped)
    }
}

/// Each column's decimal mark, from the cells that are text.
fn marks_of_text(rows: &[&(usize, Vec<Data>)], width: usize) -> Vec<Result<Decimal, String>> {
    let with_text = rows
        .iter()
        .filter(|(_, row)| row.iter().any(|cell| cell.get_string().is_some_and(cell::is_number)));
    let line = |(number, row): &&(usize, Vec<Data>)| Line {
        number: *number,
        cells: row
            .iter()
            .map(|cell| if cell.is_string() { text(cell) } else { String::new() })
            .collect(),
    };
    decimals::of_columns(
        &with_text.take(HEAD_ROWS).map(line).collect_vec(),
        width,
        Sheet::SEPARATOR,
    )
}

/// Numbers if no cell is anything else. Otherwise text, in which each number is spelt plainly; or the
/// cell that leaves a column of numbers in doubt.
fn values<'a>(
    cells: impl Iterator<Item = &'a Data> + Clone,
    mark: Result<Decimal, String>,
) -> Result<Values, String> {
    let typed = |cell: &Data| match cell {
        Data::Float(value) => Some(*value),
        Data::Int(value) => Some(*value as f64),
        Data::Empty => Some(f64::NAN),
        _ => None,
    };
    if let Some(numbers) = cells.clone().map(typed).collect() {
        return Ok(Values::Numbers(numbers));
    }
    let filled =
        cells.clone().filter(|cell| !cell.is_empty()).take(HEAD_ROWS).map(text).collect_vec();
    let is_numeric = 2 * filled.iter().filter(|text| cell::is_number(text)).count() >= filled.len();
    let mark = if is_numeric { mark? } else { mark.unwrap_or(Decimal::Point) };
    let plainly = |cell: &Data| {
        let written = text(cell);
        // An identifier such as 007 keeps its zeros.
        let number = cell::number(&written, mark)
            .filter(|&number| cell.is_string() && written.parse() != Ok(number));
        number.map_or(written, |number| number.to_string())
    };
    Ok(Values::Text(cells.map(plainly).collect()))
}
