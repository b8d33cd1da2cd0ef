//! Workbooks: which sheet is meant, and its cells with their types.

mod columns;

use crate::records::{self, Line, Separator};
use crate::table::Sections;
use crate::{FileFault, Input};
use calamine::{Data, Range, Reader, SheetType, SheetVisible};
use gltm_frame::{FrameError, Notice, Place, Reading};
use itertools::Itertools;

/// The rows of one table.
pub(crate) struct Sheet {
    /// Each with its number in the sheet. None is empty, and all are equally long.
    rows: Vec<(usize, Vec<Data>)>,
    notice: Option<Notice>,
}

impl Sheet {
    /// What stands for the walls between cells, where text has a separator.
    pub const SEPARATOR: Separator = Separator(b'\t');

    pub fn open(input: &Input, reading: &Reading) -> Result<Self, FrameError> {
        let damaged = |cause: calamine::Error| {
            input.error(FileFault::Damaged("a workbook", cause.to_string()))
        };
        let mut workbook = calamine::open_workbook_auto_from_rs(input.whole()?)
            .map_err(|_| input.error(FileFault::Unsupported(NO_WORKBOOK)))?;
        let all = workbook
            .sheets_metadata()
            .iter()
            .filter(|sheet| sheet.typ == SheetType::WorkSheet)
            .cloned()
            .collect_vec();
        let is_offered = |sheet: &&calamine::Sheet| match &reading.sheet {
            Some(name) => sheet.name.to_lowercase() == name.to_lowercase(),
            None => sheet.visible == SheetVisible::Visible,
        };
        let read = |sheet: &calamine::Sheet| {
            Ok((sheet.name.clone(), workbook.worksheet_range(&sheet.name).map_err(damaged)?))
        };
        let offered =
            all.iter().filter(is_offered).map(read).collect::<Result<Vec<_>, FrameError>>()?;
        let several = || {
            input.error(FileFault::SeveralSheets(
                all.iter().map(|sheet| sheet.name.clone()).collect(),
            ))
        };
        let (name, range) = with_data(offered).into_iter().exactly_one().map_err(|_| several())?;

        let formulas = workbook.worksheet_formula(&name).unwrap_or_default();
        let (top, left) = formulas.start().unwrap_or_default();
        let places =
            formulas.used_cells().map(|(row, column, _)| (top + row as u32, left + column as u32));
        if let Some(place) = places
            .into_iter()
            .find(|&place| range.get_value(place).is_none_or(|value| *value == Data::Empty))
        {
            return Err(input.error(FileFault::Uncalculated(cell_name(place))));
        }
        let numbers = range.start().map_or(0, |start| start.0 as usize) + 1..;
        let filled = numbers
            .zip(range.rows())
            .filter(|(_, row)| row.iter().any(|cell| *cell != Data::Empty));
        let mut sheet = Self {
            rows: filled.map(|(number, row)| (number, row.to_vec())).collect(),
            notice: (all.len() > 1).then_some(Notice::Sheet(name)),
        };
        let wanted = sheet
            .sections()
            .choose(reading.table, Place::Row)
            .map_err(|fault| input.error(fault))?;
        sheet.rows.retain(|(number, _)| wanted.contains(number));
        Ok(sheet)
    }

    /// The rows as text, by which their layout is judged.
    pub fn lines(&self) -> impl Iterator<Item = Line> {
        let lines = self
            .rows
            .iter()
            .map(|(number, row)| Line { number: *number, cells: row.iter().map(text).collect() });
        lines.filter(|line| !records::is_decoration(&line.cells))
    }

    fn sections(&self) -> Sections {
        let mut sections = Sections::default();
        for (number, row) in &self.rows {
            // Only whether a cell is a number matters here.
            let cells = row.iter().map(|cell| {
                if let Data::String(words) = cell {
                    words.trim()
                } else if *cell == Data::Empty {
                    ""
                } else {
                    "1"
                }
            });
            sections.see(*number..number + 1, &cells.collect_vec());
        }
        sections
    }
}

const NO_WORKBOOK: &str =
    "a ZIP archive, another Office document, or a damaged or encrypted workbook";

/// Those that are not empty, less the sheets of text alone beside a larger one: notes and codebooks.
fn with_data(mut sheets: Vec<(String, Range<Data>)>) -> Vec<(String, Range<Data>)> {
    let size = |range: &Range<Data>| range.used_cells().count();
    let largest = sheets.iter().map(|(_, range)| size(range)).max().unwrap_or(0);
    let has_numbers =
        |range: &Range<Data>| range.used_cells().any(|cell| crate::cell::is_number(&text(cell.2)));
    let is_alone = sheets.len() == 1;
    sheets.retain(|(_, range)| {
        is_alone || size(range) > 0 && (has_numbers(range) || 2 * size(range) > largest)
    });
    sheets
}

/// A cell on one line. A date is no number, whatever it is stored as.
fn text(cell: &Data) -> String {
    match cell {
        Data::String(words) => records::label(words.as_bytes()).replace('\n', " "),
        Data::DateTime(moment) => format!("date {moment}"),
        other => other.to_string(),
    }
}

/// "D2" for the second row and the fourth column.
fn cell_name((row, column): (u32, u32)) -> String {
    let places = std::iter::successors(Some(column), |rest| (rest / 26).checked_sub(1));
    let letters = places.map(|rest| char::from(b'A' + (rest % 26) as u8)).collect_vec();
    format!("{}{}", letters.iter().rev().join(""), row + 1)
}
