//! Lines among and below the rows that hold no observation.

use crate::cell;
use gltm_frame::vocabulary::{may_be_summary, plain_label};

const REMARKS: [&str; 3] = ["note", "source", "*"];

/// Whether a line that is no row is a remark, a comment, or the header again.
pub(crate) fn is_note(cells: &[&str], header: Option<&[String]>) -> bool {
    let has_numbers = || cells.iter().any(|cell| cell::is_number(cell));
    let is_words = |text: &str| {
        text.chars().filter(|c| c.is_alphabetic()).count() > 2 && !text.contains(['\n', '\t', ';'])
    };
    match cells {
        [first, rest @ ..]
            if first.starts_with('#')
                || rest.iter().all(|cell| cell.is_empty()) && is_words(first) =>
        {
            !has_numbers()
        }
        _ => header.is_some_and(|header| header.iter().eq(cells)),
    }
}

/// Whether a line at the foot is a remark, in a table with so many columns of numbers.
pub(crate) fn is_remark(cells: &[impl AsRef<str>], columns: usize) -> bool {
    let mut filled = cells.iter().map(AsRef::as_ref).filter(|cell| !cell.is_empty());
    let first = plain_label(filled.next().unwrap_or_default());
    REMARKS.iter().any(|word| first.starts_with(word))
        && filled.filter(|cell| cell::is_number(cell)).count() < columns.div_ceil(2).max(1)
}

/// Whether a plain label could begin a remark or a row of summaries.
pub(super) fn may_be_footer(label: &str) -> bool {
    may_be_summary(label) || REMARKS.iter().any(|word| label.starts_with(word))
}
