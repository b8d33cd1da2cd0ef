//! Words in cells that mean the same in any table.

use crate::Reading;
use itertools::Itertools;

const GAPS: [&str; 8] = ["", "NA", "N/A", "#N/A", "<NA>", "NaN", "null", "."];
/// Labels of a row at the foot of a table that sums up the others.
const SUMMARIES: [&str; 18] = [
    "total",
    "totals",
    "grand total",
    "sum",
    "mean",
    "means",
    "average",
    "median",
    "sd",
    "stdev",
    "std",
    "avg",
    "st dev",
    "std dev",
    "std deviation",
    "standard deviation",
    "standard error",
    "overall mean",
];
/// Labels that do so only beside one of those, since they are also names.
const BESIDE_SUMMARIES: [&str; 10] =
    ["m", "se", "min", "max", "count", "n", "var", "25%", "50%", "75%"];

/// Whether a trimmed cell is one of the usual ways to write a missing value.
pub fn is_gap(text: &str) -> bool {
    GAPS.iter().any(|gap| gap.eq_ignore_ascii_case(text))
}

/// A label in the form in which it is compared with those of summaries.
pub fn plain_label(text: &str) -> String {
    text.trim_end_matches(':').to_lowercase().replace('.', "")
}

/// Whether a [plain label](plain_label) could be that of a row that sums up the others.
pub fn may_be_summary(label: &str) -> bool {
    is_summary(label) || BESIDE_SUMMARIES.contains(&label)
}

/// HTSeq's totals of the reads without a gene begin with two underscores.
fn is_summary(label: &str) -> bool {
    SUMMARIES.contains(&label) || label.starts_with("__")
}

/// Whether closing rows that each [may be a summary](may_be_summary) are. A label that comes twice
/// names a group of rows.
pub fn are_summaries(labels: &[String]) -> bool {
    labels.iter().all_unique() && labels.iter().any(|label| is_summary(label))
}

/// What counts as a missing value in one table.
#[derive(Clone, Debug)]
pub struct Gaps {
    codes: Vec<String>,
    values: Vec<f64>,
}

impl Gaps {
    /// The usual ways to write one, and the user's own codes.
    pub fn new(reading: &Reading) -> Self {
        let codes = reading.missing_codes.clone();
        Self { values: codes.iter().filter_map(|code| code.parse().ok()).collect(), codes }
    }

    /// Whether a trimmed cell is a gap.
    pub fn has(&self, text: &str) -> bool {
        is_gap(text) || self.codes.iter().any(|code| code == text)
    }

    /// The value, or NaN if it is one of the user's codes.
    #[inline(always)]
    pub fn clear(&self, value: f64) -> f64 {
        if !self.values.is_empty() && self.values.contains(&value) { f64::NAN } else { value }
    }

    /// A trimmed cell's value, NaN for a gap, or `None` if `number` finds none in it either.
    pub fn value(&self, text: &str, number: impl FnOnce(&str) -> Option<f64>) -> Option<f64> {
        match text {
            _ if self.has(text) => Some(f64::NAN),
            _ if text.eq_ignore_ascii_case("true") => Some(1.0),
            _ if text.eq_ignore_ascii_case("false") => Some(0.0),
            _ => number(text).map(|value| self.clear(value)),
        }
    }
}

/// A column's name without stray spaces; V1, V2, … by position if it has none.
pub fn column_name(written: &str, position: usize) -> String {
    match written.split_whitespace().join(" ") {
        blank if blank.is_empty() => format!("V{}", position + 1),
        name => name,
    }
}
