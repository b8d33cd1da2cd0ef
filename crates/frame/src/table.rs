//! A frame as a table of rows.

use crate::vocabulary::Gaps;
use crate::{
    Body, Cells, Fault, FrameError, Head, LabelColumns, Labels, Notice, Reading, Role, Streamed,
    choice, roles, scales, suspects, tally, worded,
};
use gltm_linalg::Matrix;
use gltm_stats::{Control, Rows, SampleError, ordinal};

/// A table whose head has been read, so that its columns can be chosen.
pub struct Table<'a> {
    cells: Box<dyn Cells + 'a>,
    names: Vec<String>,
    heads: Vec<Head>,
    roles: Vec<Role>,
    reading: Reading,
}

impl<'a> Table<'a> {
    pub(crate) fn new(cells: Box<dyn Cells + 'a>, reading: &Reading) -> Self {
        let heads = cells.heads();
        let mut roles = Role::of_all(&heads);
        worded::promote(&mut roles, &heads, &reading.levels);
        Self {
            names: heads.iter().map(|head| head.name.clone()).collect(),
            roles,
            heads,
            cells,
            reading: reading.clone(),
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

    /// What the file says that a column is, such as an item's wording.
    pub fn label(&self, column: usize) -> Option<&str> {
        self.heads.get(column)?.label.as_deref()
    }

    /// What was decided in opening the table.
    pub fn notices(&self) -> Vec<Notice> {
        self.cells.notices()
    }

    /// The columns that go through the same few labels again and again, each with its first cells.
    pub fn cycling_columns(&self) -> impl Iterator<Item = (&String, &[String])> {
        let others =
            self.heads.iter().zip(&self.roles).filter(|(_, role)| **role != Role::Measurement);
        others
            .filter(|(head, _)| roles::cycles(head))
            .map(|(head, _)| (&head.name, &head.cells[..]))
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
            !matches!(self.roles[column], Role::Measurement | Role::Annotation)
                || roles::names_group(&self.names[column])
        };
        let all = (0..self.names.len()).map(|column| (column, is_sure(column)));
        let mut all: Vec<_> = all
            .filter(|&(column, is_sure)| is_sure || roles::may_be_codes(&self.heads[column]))
            .collect();
        all.sort_by_key(|&(_, is_sure)| !is_sure);
        all
    }

    /// Whether a column holds categories: text, a kind of group by its name, or codes with labels.
    pub fn has_categories(&self, column: usize) -> bool {
        let is_coded = |head: &Head| {
            roles::names_group(&head.name)
                || head
                    .values
                    .iter()
                    .all(|value| head.value_labels.iter().any(|level| level.0 == *value))
        };
        self.heads.get(column).is_some_and(|head| {
            self.roles[column] == Role::Text || self.has_words(column) || is_coded(head)
        })
    }

    /// The first cells of the first column of text, which may be the names of the rows.
    pub fn row_names(&self) -> &[String] {
        let column =
            self.roles.iter().position(|role| matches!(role, Role::Text | Role::Identifier));
        column.map_or(&[], |column| &self.heads[column].cells)
    }

    /// Reads `numbers` as measurements and `labels` as text, and refuses suspect values. Worded
    /// answers become the numbers of their levels.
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
        let (worded, plain): (Vec<usize>, Vec<usize>) =
            numbers.iter().partition(|&&column| self.has_words(column));
        let all = [labels.all, &worded].concat();
        let Body { mut rows, labels: mut found, skipped, .. } =
            self.cells.read(&plain, LabelColumns { all: &all, ..labels }, control)?;
        let words: Vec<_> = worded
            .iter()
            .map(|&column| self.names[column].as_str())
            .zip(found.split_off(labels.all.len()))
            .collect();
        let coded = worded::code(&words, &self.reading.levels, &Gaps::new(&self.reading))
            .map_err(|fault| self.error(fault))?;
        let (mut of_plain, mut of_coded) = (0.., coded.iter());
        // For each variable, its codes or else its place among the plain ones.
        let source = |column| match worded.contains(column) {
            true => (of_coded.next(), 0),
            false => (None, of_plain.next().unwrap_or_default()),
        };
        let sources: Vec<(Option<&worded::Coded>, usize)> = numbers.iter().map(source).collect();
        if let Some(first) = coded.first() {
            let value = |i: usize, row: usize| {
                sources[i].0.map_or_else(|| rows[(sources[i].1, row)], |coded| coded.values[row])
            };
            rows = Matrix::from_fn(numbers.len(), first.values.len(), value);
        }
        let heads: Vec<&Head> = numbers.iter().map(|&column| &self.heads[column]).collect();
        let names: Vec<&String> = heads.iter().map(|head| &head.name).collect();
        let rows = Rows::new(&names, rows.into_values()).map_err(|fault| self.error(fault))?;
        let mut tallies = tally::of_columns(&rows);
        tallies
            .iter_mut()
            .zip(&sources)
            .filter(|(_, source)| source.0.is_some())
            .for_each(|(tally, _)| *tally = None);
        let suspect = || {
            suspects::find(&rows, &tallies, &heads).or_else(|| self.second_table(&rows, numbers))
        };
        if let Some(fault) = (!self.reading.as_is).then(suspect).flatten() {
            return Err(self.error(fault));
        }
        let levels = |i: usize| match sources[i].0 {
            Some(coded) => Some(coded.levels.clone()),
            None => scales::of_numbers(heads[i], tallies[i].as_ref()?),
        };
        let scales =
            scales::gather((0..numbers.len()).filter_map(|i| Some((names[i], levels(i)?))));
        Ok(Body { rows, labels: found, skipped, scales })
    }

    /// An empty column parts two tables if those do not end together.
    fn second_table(&self, rows: &Rows, numbers: &[usize]) -> Option<Fault> {
        let is_empty =
            |column: usize| self.heads[column].is_unnamed && self.heads[column].cells.is_empty();
        let first = (1..numbers.len()).find(|&i| {
            (numbers[i - 1]..numbers[i]).any(is_empty) && suspects::end_apart(rows, i)
        })?;
        Some(Fault::SideBySide(rows.names()[first].clone()))
    }

    fn has_words(&self, column: usize) -> bool {
        worded::has_words(&self.heads[column], &self.reading.levels)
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
        let may_be_item = |&column: &usize| {
            self.has_words(column) || ordinal::is_item(self.heads[column].values.iter().copied())
        };
        if columns.is_empty() || columns.iter().any(may_be_item) {
            return Ok(None);
        }
        let is_plain = |Streamed { moments, foot, .. }: &Streamed| {
            !suspects::stream_has_summary(moments, foot)
        };
        Ok(self.cells.stream(columns, control)?.filter(is_plain))
    }

    fn check(&self, columns: &[usize]) -> Result<(), FrameError> {
        SampleError::check_indices(columns, self.names.len()).map_err(|fault| self.error(fault))
    }
}
