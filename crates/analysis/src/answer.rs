//! What every answer has: its settings, its notes and its sample.

use crate::{CovariateInfo, Description, Idiom, Note, Reason, Settings, Worded};
use itertools::Itertools;
use serde::ser::SerializeStruct;
use serde::{Serialize, Serializer};
use std::collections::BTreeMap;

/// The version of the JSON's layout. Keys may be added without changing it.
pub const SCHEMA_VERSION: u32 = 1;

/// An answer, whose body depends on the command.
#[derive(Clone, Debug, Serialize)]
pub struct Answer<T> {
    /// [`SCHEMA_VERSION`].
    pub schema_version: u32,
    /// The version of gltm.
    pub version: &'static str,
    /// The command.
    pub command: &'static str,
    /// The settings.
    pub settings: Recorded,
    /// What was left out, assumed or undefined, and why.
    pub notes: Vec<Said<Note>>,
    /// What was analysed.
    pub sample: SampleInfo,
    /// The findings.
    #[serde(flatten)]
    pub body: T,
}

impl<T> Answer<T> {
    pub(crate) fn new(
        command: &'static str,
        settings: &Settings,
        options: impl IntoIterator<Item = (&'static str, Setting)>,
        notes: Vec<Note>,
        sample: SampleInfo,
        body: T,
    ) -> Self {
        let notes = notes.into_iter().map(|note| Said::new(note, settings.idiom));
        Self {
            schema_version: SCHEMA_VERSION,
            version: env!("CARGO_PKG_VERSION"),
            command,
            settings: Recorded { shared: settings.clone(), options: options.into_iter().collect() },
            notes: notes.unique_by(|note| note.message.clone()).collect(),
            sample,
            body,
        }
    }
}

/// The settings behind an answer.
#[derive(Clone, Debug, Serialize)]
pub struct Recorded {
    /// Those that commands share.
    #[serde(flatten)]
    pub shared: Settings,
    /// The command's own, as they were applied.
    #[serde(flatten)]
    pub options: BTreeMap<&'static str, Setting>,
}

/// The value of one option.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[serde(untagged)]
pub enum Setting {
    /// On or off.
    Flag(bool),
    /// A count.
    Count(usize),
    /// A number.
    Number(f64),
    /// A choice.
    Word(&'static str),
}

/// A typed note or reason, with its words in the caller's idiom.
#[derive(Clone, Debug, PartialEq)]
pub struct Said<T> {
    /// For programs.
    pub value: T,
    /// For people.
    pub message: String,
}

impl<T: Worded> Said<T> {
    pub(crate) fn new(value: T, idiom: Idiom) -> Self {
        Self { message: value.words(idiom), value }
    }
}

impl Serialize for Said<Note> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut note = serializer.serialize_struct("Note", 2)?;
        note.serialize_field("code", self.value.code())?;
        note.serialize_field("message", &self.message)?;
        note.end()
    }
}

impl Serialize for Said<Reason> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(&self.message)
    }
}

/// What was analysed.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct SampleInfo {
    /// The variables, in the tree's order or else the file's.
    pub variables: Vec<String>,
    /// The rows used.
    pub n: usize,
    /// The rows read.
    pub rows_read: usize,
    /// "continuous", "ordinal", "correlation_matrix", "covariance_matrix", "curves" or "none".
    pub kind: Description,
    /// The empty cells in the rows used.
    pub gaps: usize,
    /// The clusters or blocks, where rows are not taken as independent.
    pub independent_groups: Option<usize>,
    /// What was allowed for.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub covariates: Vec<CovariateInfo>,
    /// The levels that the items were found to have.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub levels: Vec<Levels>,
    /// What the file calls the variables beside their names, such as an item's wording.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub labels: BTreeMap<String, String>,
}

/// Items that have their levels in common.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Levels {
    /// The items.
    pub variables: Vec<String>,
    /// The levels from low to high.
    pub levels: Vec<String>,
}

impl SampleInfo {
    /// Of no rows.
    pub(crate) fn new(variables: Vec<String>, kind: Description) -> Self {
        Self {
            variables,
            kind,
            n: 0,
            rows_read: 0,
            gaps: 0,
            independent_groups: None,
            covariates: Vec::new(),
            levels: Vec::new(),
            labels: BTreeMap::new(),
        }
    }
}
