//! Tables that keep full precision beside what they show.

use crate::words;
use gltm_analysis::Column;
use gltm_stats::PValue;
use itertools::Itertools;
use std::borrow::Cow;

/// One cell.
#[derive(Clone, Debug, PartialEq)]
pub struct Cell {
    pub(crate) shown: String,
    /// For a number, its value, which may be undefined.
    number: Option<Option<f64>>,
}

impl Cell {
    /// Text.
    pub fn text(text: impl AsRef<str>) -> Self {
        Self { shown: words::printable(text.as_ref()), number: None }
    }

    /// A number that is shown in its own way.
    pub fn number(value: impl Into<Option<f64>>, show: impl Fn(f64) -> String) -> Self {
        let value = value.into().filter(|value| value.is_finite());
        Self { shown: value.map_or("–".into(), show), number: Some(value) }
    }

    /// A number with fixed decimals.
    pub fn fixed(value: impl Into<Option<f64>>, decimals: usize) -> Self {
        Self::number(value, |value| words::fixed(value, decimals))
    }

    /// A p-value, shown with `<` if it is a bound.
    pub fn p_value(p: impl Into<Option<PValue>>) -> Self {
        let p = p.into();
        Self::number(p.map(PValue::value), |_| p.map(words::p_value).unwrap_or_default())
    }

    /// A probability.
    pub fn probability(value: impl Into<Option<f64>>) -> Self {
        Self::number(value, words::probability)
    }

    /// A whole number.
    pub fn count(value: usize) -> Self {
        Self::number(value as f64, words::count)
    }
}

/// A table with a header.
#[derive(Clone, Debug, PartialEq)]
pub struct Table {
    /// The stem of its file's name.
    pub id: String,
    pub(crate) header: Vec<String>,
    pub(crate) rows: Vec<Vec<Cell>>,
}

impl Table {
    /// A table without rows.
    pub fn new(id: &str, header: &[impl AsRef<str>]) -> Self {
        let header = header.iter().map(|name| words::printable(name.as_ref())).collect();
        Self { id: id.into(), header, rows: Vec::new() }
    }

    /// Adds a row. Short rows are filled with blanks, and a long one adds columns without a name.
    pub fn row(&mut self, cells: impl IntoIterator<Item = Cell>) {
        let mut cells: Vec<Cell> = cells.into_iter().collect();
        if cells.len() > self.header.len() {
            self.header.resize(cells.len(), String::new());
            self.rows.iter_mut().for_each(|row| row.resize(cells.len(), Cell::text("")));
        }
        cells.resize(self.header.len(), Cell::text(""));
        self.rows.push(cells);
    }

    /// The columns at full precision, with NaN where a column of numbers has none.
    pub fn columns(&self) -> Vec<Column> {
        let column = |(at, name): (usize, &String)| {
            let cells = self.rows.iter().map(|row| &row[at]);
            match self.is_numeric(at) {
                true => Column::numbers(
                    name,
                    cells.map(|cell| cell.number.flatten().unwrap_or(f64::NAN)),
                ),
                false => Column::text(name, cells.map(|cell| &cell.shown)),
            }
        };
        self.header.iter().enumerate().map(column).collect()
    }

    pub(crate) fn is_numeric(&self, column: usize) -> bool {
        self.rows.iter().any(|row| row[column].number.is_some())
    }

    /// CSV with every digit. An undefined number is empty.
    pub fn to_csv(&self) -> String {
        let field = |cell: &Cell| match cell.number {
            Some(number) => number.map_or(String::new(), |value| value.to_string()),
            None => csv_text(&cell.shown).into_owned(),
        };
        let header = self.header.iter().map(|name| csv_text(name).into_owned()).collect_vec();
        let mut writer = csv::Writer::from_writer(Vec::new());
        for record in std::iter::once(header)
            .chain(self.rows.iter().map(|row| row.iter().map(field).collect()))
        {
            writer.write_record(record).expect("rows as long as the header");
        }
        String::from_utf8(writer.into_inner().expect("writing to memory")).expect("text")
    }

    /// A Markdown table.
    pub fn to_markdown(&self) -> String {
        let line = |cells: Vec<&str>| {
            format!("| {} |\n", cells.iter().map(|cell| cell.replace('|', "\\|")).join(" | "))
        };
        let rule = (0..self.header.len())
            .map(|column| if self.is_numeric(column) { "---:" } else { "---" });
        let rows =
            self.rows.iter().map(|row| line(row.iter().map(|cell| cell.shown.as_str()).collect()));
        line(self.header.iter().map(String::as_str).collect())
            + &line(rule.collect())
            + &rows.collect::<String>()
    }
}

/// Text for a CSV field, with an apostrophe before anything that a spreadsheet would run as a formula.
pub fn csv_text(text: &str) -> Cow<'_, str> {
    let is_formula = text.starts_with(['=', '+', '-', '@']) && text.parse::<f64>().is_err();
    if is_formula { format!("'{text}").into() } else { text.into() }
}
