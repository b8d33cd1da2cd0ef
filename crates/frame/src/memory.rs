//! Frames that a caller holds in memory.

use crate::vocabulary::{self, Gaps};
use crate::{
    Array, Body, Cells, Fault, Frame, FrameError, HEAD_ROWS, Head, LabelColumns, Labels,
    NamedMatrix,
};
use crate::{Opt, Place, Reading, Store};
use gltm_linalg::Matrix;
use gltm_stats::{Control, Rows, SampleError};
use std::borrow::Cow;

/// A named column.
#[derive(Clone, Debug, PartialEq)]
pub struct Column {
    /// Its name. A first column without one names the rows.
    pub name: String,
    /// Its cells.
    pub values: Values,
}

/// The cells of a column.
#[derive(Clone, Debug, PartialEq)]
pub enum Values {
    /// Numbers, with NaN for gaps.
    Numbers(Vec<f64>),
    /// Text, with an empty string for gaps. Text that spells numbers is read as those.
    Text(Vec<String>),
}

impl Column {
    /// A column of numbers, with NaN for gaps.
    pub fn numbers(name: &str, values: impl IntoIterator<Item = f64>) -> Self {
        Self { name: name.into(), values: Values::Numbers(values.into_iter().collect()) }
    }

    /// A column of text, with an empty string for gaps.
    pub fn text(name: &str, values: impl IntoIterator<Item = impl Into<String>>) -> Self {
        Self {
            name: name.into(),
            values: Values::Text(values.into_iter().map(Into::into).collect()),
        }
    }

    fn len(&self) -> usize {
        match &self.values {
            Values::Numbers(numbers) => numbers.len(),
            Values::Text(texts) => texts.len(),
        }
    }

    fn cell(&self, row: usize) -> Cow<'_, str> {
        match &self.values {
            Values::Numbers(numbers) if numbers[row].is_nan() => "".into(),
            Values::Numbers(numbers) => numbers[row].to_string().into(),
            Values::Text(texts) => texts[row].trim().into(),
        }
    }

    /// A cell's value, NaN for a gap, or `None` if it is neither.
    fn value(&self, row: usize, gaps: &Gaps) -> Option<f64> {
        match &self.values {
            Values::Numbers(numbers) if numbers[row].is_finite() => Some(gaps.clear(numbers[row])),
            _ => gaps.value(&self.cell(row), number),
        }
    }
}

fn number(text: &str) -> Option<f64> {
    text.parse().ok().filter(|value: &f64| value.is_finite())
}

impl Frame {
    /// A table of columns of one length. `name` is what messages call it. A square table of
    /// numbers can also be read as a correlation or covariance matrix.
    pub fn new(name: &str, columns: Vec<Column>) -> Result<Self, FrameError> {
        match columns.iter().find(|column| column.len() != columns[0].len()) {
            Some(column) => Err(FrameError::new(name, Fault::Ragged(column.name.clone()))),
            None => Ok(Self::from_store(Memory {
                name: name.into(),
                content: Content::Columns(columns),
            })),
        }
    }

    /// No data, for a command that can do without.
    pub fn empty() -> Self {
        Self::from_store(Memory { name: "no data".into(), content: Content::Columns(Vec::new()) })
    }

    /// A table of numbers.
    pub fn from_rows(name: &str, rows: &Rows) -> Self {
        let column = |(i, name): (usize, &String)| {
            Column::numbers(name, rows.observations().columns().map(|row| row[i]))
        };
        let columns = rows.names().iter().enumerate().map(column).collect();
        Self::from_store(Memory { name: name.into(), content: Content::Columns(columns) })
    }

    /// An array of curves or matrices, which needs [labels](Frame::with_labels).
    pub fn from_array(name: &str, array: Array) -> Result<Self, FrameError> {
        match array.shape.iter().try_fold(1usize, |total, &size| total.checked_mul(size)) {
            Some(total) if total == array.values.len() => {
                Ok(Self::from_store(Memory { name: name.into(), content: Content::Array(array) }))
            }
            _ => Err(FrameError::new(name, Fault::ArrayShape)),
        }
    }
}

struct Memory {
    name: String,
    content: Content,
}

enum Content {
    Columns(Vec<Column>),
    Array(Array),
}

impl Memory {
    fn columns(&self, reading: &Reading) -> Result<&[Column], FrameError> {
        let fault = match &self.content {
            _ if reading.decimal.is_some() => Fault::OnlyForFiles(Opt::Decimal),
            _ if reading.header => Fault::OnlyForFiles(Opt::Header),
            _ if reading.sheet.is_some() => Fault::OnlyForFiles(Opt::Sheet),
            Content::Array(_) => Fault::Array,
            Content::Columns(columns) => return Ok(columns),
        };
        Err(FrameError::new(&self.name, fault))
    }

    fn open<'a>(&'a self, columns: Cow<'a, [Column]>, reading: &Reading) -> Opened<'a> {
        let all = columns.first().map_or(0, Column::len);
        let rows = if reading.as_is { all } else { all - closing_summaries(&columns) };
        Opened { name: &self.name, columns, gaps: Gaps::new(reading), rows }
    }
}

impl Store for Memory {
    fn name(&self) -> &str {
        &self.name
    }

    fn is_empty(&self) -> bool {
        matches!(&self.content, Content::Columns(columns) if columns.is_empty())
    }

    fn cells(&self, reading: &Reading) -> Result<Box<dyn Cells + '_>, FrameError> {
        let columns = self.columns(reading)?;
        let columns = if reading.transpose { transposed(columns).into() } else { columns.into() };
        Ok(Box::new(self.open(columns, reading)))
    }

    fn matrix(&self, reading: &Reading) -> Result<NamedMatrix, FrameError> {
        let table = self.open(self.columns(reading)?.into(), reading);
        // One more column than rows is a column of the variables' names.
        let first = table.columns.len().checked_sub(table.rows).filter(|&extra| extra < 2);
        let first = first.ok_or(FrameError::new(&self.name, Fault::NotSquare))?;
        let columns: Vec<usize> = (first..table.columns.len()).collect();
        let given = table.read(&columns, LabelColumns::default(), gltm_stats::SILENT)?.rows;
        let entry = |i: usize, j: usize| {
            let written = [given[(j, i)], given[(i, j)]].into_iter().find(|x| !x.is_nan());
            written.unwrap_or(if i == j { 1.0 } else { f64::NAN })
        };
        let matrix = Matrix::from_fn(table.rows, table.rows, entry);
        let decimals = |x: &f64| x.to_string().split_once('.').map_or(0, |parts| parts.1.len());
        let step = matrix.values().iter().try_fold(1.0, |step: f64, x| {
            NamedMatrix::step_of(decimals(x)).map(|own| own.min(step))
        });
        let name = |k: usize| vocabulary::column_name(&table.columns[first + k].name, k);
        Ok(NamedMatrix { names: (0..table.rows).map(name).collect(), matrix, step })
    }

    fn may_be_matrix(&self, _: &Reading) -> Result<bool, FrameError> {
        Ok(true)
    }

    fn array(&self) -> Result<Option<Array>, FrameError> {
        Ok(if let Content::Array(array) = &self.content { Some(array.clone()) } else { None })
    }
}

/// The rows as columns, named by the first column if that is text.
fn transposed(columns: &[Column]) -> Vec<Column> {
    let names = columns.first().filter(|first| matches!(first.values, Values::Text(_)));
    let rest = &columns[usize::from(names.is_some())..];
    let turned = |row: usize| {
        let name = names.map_or(Cow::Borrowed(""), |names| names.cell(row));
        Column::text(
            &vocabulary::column_name(&name, row),
            rest.iter().map(|column| column.cell(row)),
        )
    };
    let corner =
        Column::text(names.map_or("", |names| &names.name), rest.iter().map(|column| &column.name));
    std::iter::once(corner).chain((0..columns.first().map_or(0, Column::len)).map(turned)).collect()
}

/// How many rows at the foot are labelled as summaries of the others.
fn closing_summaries(columns: &[Column]) -> usize {
    let label = |row: usize| {
        let first = columns.iter().map(|column| column.cell(row)).find(|cell| !cell.is_empty());
        vocabulary::plain_label(&first.unwrap_or_default())
    };
    let from_foot = (0..columns.first().map_or(0, Column::len)).rev().map(label);
    let labels: Vec<String> =
        from_foot.take_while(|label| vocabulary::may_be_summary(label)).collect();
    if vocabulary::are_summaries(&labels) { labels.len() } else { 0 }
}

struct Opened<'a> {
    name: &'a str,
    columns: Cow<'a, [Column]>,
    gaps: Gaps,
    /// The rows above any summaries.
    rows: usize,
}

impl Opened<'_> {
    fn column_name(&self, column: usize) -> String {
        vocabulary::column_name(&self.columns[column].name, column)
    }

    fn numbers(&self, row: usize, columns: &[usize], out: &mut [f64]) -> Result<(), Fault> {
        for (out, &column) in out.iter_mut().zip(columns) {
            *out = self.columns[column].value(row, &self.gaps).ok_or_else(|| {
                let text = self.columns[column].cell(row);
                Fault::no_number(Place::Row(row + 1), &self.column_name(column), &text)
            })?;
        }
        Ok(())
    }

    fn body(
        &self,
        numbers: &[usize],
        labels: LabelColumns,
        control: Control,
    ) -> Result<Body<Matrix>, Fault> {
        let mut rows = Matrix::zeros(numbers.len(), self.rows);
        let mut found = vec![Labels::default(); labels.all.len()];
        for row in 0..self.rows {
            control.check().map_err(SampleError::from)?;
            self.numbers(row, numbers, rows.col_mut(row))?;
            for (k, (found, &column)) in found.iter_mut().zip(labels.all).enumerate() {
                match self.columns[column].cell(row) {
                    blank if blank.is_empty() && k < labels.required => {
                        return Err(Fault::MissingLabel(
                            Place::Row(row + 1),
                            self.column_name(column),
                        ));
                    }
                    label => found.push(&label),
                }
            }
        }
        let summaries = self.rows..self.columns.first().map_or(0, Column::len);
        Ok(Body {
            rows,
            labels: found,
            skipped: summaries.map(|row| Place::Row(row + 1)).collect(),
        })
    }
}

impl Cells for Opened<'_> {
    fn name(&self) -> &str {
        self.name
    }

    fn heads(&self) -> Vec<Head> {
        let rows = 0..self.rows.min(HEAD_ROWS);
        let head = |(at, column): (usize, &Column)| {
            let cells = rows.clone().map(|row| column.cell(row).into_owned());
            let cells: Vec<String> = cells.filter(|cell| !self.gaps.has(cell)).collect();
            let values = rows.clone().filter_map(|row| column.value(row, &self.gaps));
            Head {
                name: self.column_name(at),
                is_unnamed: self.has_header() && column.name.trim().is_empty(),
                numbers: cells.iter().filter(|cell| number(cell).is_some()).count(),
                values: values.filter(|value| !value.is_nan()).collect(),
                cells,
            }
        };
        self.columns.iter().enumerate().map(head).collect()
    }

    fn has_header(&self) -> bool {
        self.columns.iter().any(|column| !column.name.trim().is_empty())
    }

    fn read(
        &self,
        numbers: &[usize],
        labels: LabelColumns,
        control: Control,
    ) -> Result<Body<Matrix>, FrameError> {
        self.body(numbers, labels, control).map_err(|fault| FrameError::new(self.name, fault))
    }
}
