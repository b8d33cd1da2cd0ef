//! What every answer has: its settings, its notes and its sample.

use serde::Serialize;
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
    pub notes: Vec<Note>,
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
        options: Options,
        notes: Vec<Note>,
        sample: SampleInfo,
        body: T,
    ) -> Self {
        let version = env!("CARGO_PKG_VERSION");
        Self {
            schema_version: SCHEMA_VERSION,
            version,
            command,
            settings: Recorded { shared: settings.clone(), options },
            notes,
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

pub(crate) type Options = BTreeMap<&'static str, Setting>;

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

/// A remark on an answer.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Note {
    /// A stable name for programs.
    pub code: &'static str,
    /// A sentence for people.
    pub message: String,
}

impl Note {
    /// A note.
    pub fn new(code: &'static str, message: impl Into<String>) -> Self {
        Self { code, message: message.into() }
    }
}

/// What was analysed.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
pub struct SampleInfo {
    /// The variables, in the tree's order or else the file's.
    pub variables: Vec<String>,
    /// The rows used.
    pub n: usize,
    /// The rows read.
    pub rows_read: usize,
    /// "continuous", "ordinal", "correlation_matrix", "covariance_matrix", "curves" or "none".
    pub kind: &'static str,
    /// The empty cells in the rows used.
    pub gaps: usize,
    /// The clusters or blocks, where rows are not taken as independent.
    pub independent_groups: Option<usize>,
}

/// Whether columns are ordinal items.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Scale {
    /// They are if every one has at most seven integer levels.
    #[default]
    Auto,
    /// They are not.
    Continuous,
    /// They are.
    Ordinal,
}

/// The settings that commands share.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Settings {
    /// The seed of everything random.
    pub seed: u64,
    /// The level of tests.
    pub alpha: f64,
    /// How many of the worst of each kind to list.
    pub top: usize,
    /// Whether columns are ordinal items.
    pub scale: Scale,
    /// Whether the means are known to be zero.
    pub zero_mean: bool,
    /// Whether rows with a gap are dropped.
    pub listwise: bool,
    /// The rows in a block of serially dependent ones; 1 declares them independent.
    pub block: Option<usize>,
}

impl Settings {
    /// The defaults of the command line, with this seed.
    pub fn new(seed: u64) -> Self {
        Self {
            seed,
            alpha: 0.05,
            top: 5,
            scale: Scale::Auto,
            zero_mean: false,
            listwise: false,
            block: None,
        }
    }
}
