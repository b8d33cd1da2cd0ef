//! A frame as a table of rows.

use crate::{
    Body, Cells, Fault, FrameError, Head, LabelColumns, Labels, Reading, Role, Streamed, choice,
    roles, suspects,
};
use gltm_stats::{Control, Rows, SampleError, ordinal};

/// A table whose head has been read, so that its columns can be chosen.
pub struct Table<'a> {
    cells: Box<dyn Cells + 'a>,
    names: Vec<String>,
    heads: Vec<Head>,
    roles: Vec<Role>,
    as_is: bool,
}

impl<'a> Table<'a> {
    pub(crate) fn new(cells: Box<dyn Cells + 'a>, reading: &Reading) -> Self {
        let heads = cells.heads();
        Self {
            names: heads.iter().map(|head| head.name.clone()).collect(),
            roles: heads.iter().enumerate().map(|(at, head)| Role::of(head, at == 0)).collect(),
            heads,
            cells,
            as_is: reading.as_is,
        }
    }

    /// A fault of this table.
    pub fn error(&self, fault: impl Into<Fault>) -> FrameError {
        FrameError::new(self.cells.name(), fault)
    }

    /// The columns' names. Those without one are V1, V2, … by position.
    pub fn names(&self) -> &[String] {
        &self.names
    }

    /// Whether the columns came with names.
    pub fn has_header(&self) -> bool {
        self.cells.has_header()
    }

    /// What each column seems to hold.
    pub fn roles(&self) -> &[Role] {
        &self.roles
    }

    /// The columns with this role.
    pub fn columns_of(&self, role: Role) -> Vec<usize> {
        (0..self.roles.len()).filter(|&column| self.roles[column] == role).collect()
    }

    /// The columns that hold measurements: no text, identifiers, dates or row numbers.
    pub fn measurements(&self) -> Vec<usize> {
        self.columns_of(Role::Measurement)
    }

    /// The columns that names and ranges such as `x1:x9` or `7:15` choose.
    pub fn resolve(&self, wanted: &[String]) -> Result<Vec<usize>, FrameError> {
        choice::resolve(&self.names, wanted).map_err(|fault| self.error(fault))
    }

    /// One column, by name or position.
    pub fn column(&self, name: &str) -> Result<usize, FrameError> {
        match self.resolve(&[name.into()])?[..] {
            [column] => Ok(column),
            _ => Err(self.error(Fault::RangeForOne(name.into()))),
        }
    }

    /// The columns that may label rows or their groups, each with whether it surely is a label and
    /// not perhaps a measurement. The sure ones come first.
    pub fn possible_labels(&self) -> Vec<(usize, bool)> {
        let is_sure = |column: usize| {
            self.roles[column] != Role::Measurement || roles::names_group(&self.names[column])
        };
        let all = (0..self.names.len()).map(|column| (column, is_sure(column)));
        let mut all: Vec<_> = all
            .filter(|&(column, is_sure)| is_sure || roles::may_be_codes(&self.heads[column]))
            .collect();
        all.sort_by_key(|&(_, is_sure)| !is_sure);
        all
    }

    /// The first cells of the first column of text, which may be the names of the rows.
    pub fn row_names(&self) -> &[String] {
        let column =
            self.roles.iter().position(|role| matches!(role, Role::Text | Role::Identifier));
        column.map_or(&[], |column| &self.heads[column].cells)
    }

    /// Reads `numbers` as measurements and `labels` as text, and refuses suspect values.
    pub fn read(
        &self,
        numbers: &[usize],
        labels: &[usize],
        control: Control,
    ) -> Result<Body, FrameError> {
        self.read_with(numbers, labels.into(), control)
    }

    /// The same where some of the labels may be empty.
    pub fn read_with(
        &self,
        numbers: &[usize],
        labels: LabelColumns,
        control: Control,
    ) -> Result<Body, FrameError> {
        self.check(&[numbers, labels.all].concat())?;
        let Body { rows, labels, skipped } = self.cells.read(numbers, labels, control)?;
        let names: Vec<&String> = numbers.iter().map(|&column| &self.names[column]).collect();
        let rows = Rows::new(&names, rows.into_values()).map_err(|fault| self.error(fault))?;
        match (!self.as_is).then(|| suspects::find(&rows)).flatten() {
            Some(fault) => Err(self.error(fault)),
            None => Ok(Body { rows, labels, skipped }),
        }
    }

    /// Reads some columns as text alone.
    pub fn read_labels(
        &self,
        columns: &[usize],
        control: Control,
    ) -> Result<Vec<Labels>, FrameError> {
        self.check(columns)?;
        Ok(self.cells.read(&[], columns.into(), control)?.labels)
    }

    /// The moments of these columns without ever holding the rows; or `None` if something needs
    /// them: an item, a gap, what may be a code for one, or what may be a row of totals.
    pub fn stream(
        &self,
        columns: &[usize],
        control: Control,
    ) -> Result<Option<Streamed>, FrameError> {
        self.check(columns)?;
        let may_be_item =
            |&column: &usize| ordinal::is_item(self.heads[column].values.iter().copied());
        if columns.is_empty() || columns.iter().any(may_be_item) {
            return Ok(None);
        }
        let ends_in_totals = |Streamed { moments, last_row, .. }: &Streamed| {
            let others = |(mean, last): (&f64, &f64)| mean * moments.n() as f64 - last;
            let sums: Vec<f64> = moments.mean().iter().zip(last_row).map(others).collect();
            suspects::are_totals(&sums, last_row)
        };
        Ok(self.cells.stream(columns, control)?.filter(|streamed| !ends_in_totals(streamed)))
    }

    fn check(&self, columns: &[usize]) -> Result<(), FrameError> {
        SampleError::check_indices(columns, self.names.len()).map_err(|fault| self.error(fault))
    }
}
