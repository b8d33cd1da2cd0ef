//! Telling measurements from the columns that only label rows.

use super::layout::Layout;
use crate::cell;
use itertools::Itertools;

/// What a column holds, judged from the head of the file.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    /// Mostly numbers. A bad cell in it is an error, not a reason to drop it.
    Measurement,
    /// Mostly text, which includes dates as they are usually written.
    Text,
    /// Numbers that name or count the rows.
    Identifier,
    /// Numbers that are dates or years.
    Date,
}

const IDENTIFIERS: [&str; 27] = [
    "pin",
    "id",
    "ids",
    "pid",
    "sid",
    "uid",
    "idx",
    "index",
    "row",
    "rows",
    "rownames",
    "rowid",
    "unnamed",
    "subject",
    "subj",
    "participant",
    "respondent",
    "person",
    "case",
    "obs",
    "record",
    "replicate",
    "rep",
    "trial",
    "zip",
    "postcode",
    "phone",
];
const SUFFIXES: [&str; 6] = ["id", "no", "nr", "num", "number", "code"];

impl Role {
    pub(super) fn of(layout: &Layout, column: usize) -> Self {
        let values = layout.values(column);
        let present = layout.column(column).filter(|cell| !layout.is_gap(cell));
        let numbers = present.clone().filter(|cell| cell::is_number(cell)).count();
        if 2 * numbers < present.clone().count() {
            return Self::Text;
        }
        let words = words(&layout.names[column]);
        let word_is = |list: &[&str], at: usize| {
            words.get(at).is_some_and(|word| list.contains(&word.as_str()))
        };
        let whole = !values.is_empty() && values.iter().all(|value| value.fract() == 0.0);
        let is_day = |&value: &f64| {
            let (year, month, day) =
                (value as i64 / 10_000, value as i64 / 100 % 100, value as i64 % 100);
            (1800..2200).contains(&year) && (1..=12).contains(&month) && (1..=31).contains(&day)
        };
        let is_year =
            word_is(&["year"], 0) && values.iter().all(|year| (1000.0..2200.0).contains(year));
        let says_date = (0..words.len()).any(|at| word_is(&["date", "datetime", "timestamp"], at));
        if says_date || (whole && (is_year || values.iter().all(is_day))) {
            return Self::Date;
        }
        let says_identifier = match words.len() {
            0 => true,
            1 => {
                word_is(&IDENTIFIERS, 0)
                    || word_is(&SUFFIXES, 0)
                    || words[0].strip_suffix("id").is_some_and(|stem| IDENTIFIERS.contains(&stem))
            }
            n => {
                word_is(&["id"], n - 1)
                    || word_is(&["id", "unnamed"], 0)
                    || (word_is(&IDENTIFIERS, 0) && word_is(&SUFFIXES, n - 1))
            }
        };
        let unnamed_first = column == 0
            && layout
                .header
                .as_ref()
                .is_some_and(|h| h[0].is_empty() || h.len() < layout.names.len());
        let steps = values.windows(2).map(|pair| pair[1] - pair[0]).collect_vec();
        let even = steps.len() >= 5
            && steps.iter().all(|step| *step != 0.0 && (step / steps[0] - 1.0).abs() < 1e-6);
        let counts_up = column == 0
            && whole
            && steps.len() >= 10
            && steps.iter().all(|&step| step >= 1.0)
            && 2 * steps.iter().filter(|&&step| step == 1.0).count() > steps.len();
        let zero_padded = whole
            && present.clone().any(|cell| {
                cell.len() > 2 && cell.starts_with('0') && !cell.contains(['.', ',', 'e', 'E'])
            });
        if (whole && says_identifier) || unnamed_first || even || counts_up || zero_padded {
            return Self::Identifier;
        }
        Self::Measurement
    }
}

/// The lower-case words of a name, cut at punctuation and where a capital follows a small letter.
fn words(name: &str) -> Vec<String> {
    let mut spaced = String::new();
    for (before, letter) in std::iter::once(' ').chain(name.chars()).tuple_windows() {
        if before.is_lowercase() && letter.is_uppercase() {
            spaced.push(' ');
        }
        spaced.push(if letter.is_alphanumeric() { letter } else { ' ' });
    }
    spaced.split_whitespace().map(str::to_lowercase).collect()
}
