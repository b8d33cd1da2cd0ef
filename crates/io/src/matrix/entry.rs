//! What one cell of a printed matrix is.

use crate::cell;
use gltm_frame::Decimal;
use gltm_frame::vocabulary::is_gap;

/// Columns and rows that papers print beside their correlations.
const DESCRIPTIVES: [&str; 10] =
    ["m", "mean", "means", "sd", "s.d.", "n", "α", "alpha", "ω", "omega"];

/// The cell without its marks of significance.
pub(super) fn bare(cell: &str) -> &str {
    cell.trim_end_matches(['*', '†', '‡', '∗', '⁎', 'ᵃ', 'ᵇ', ' '])
        .trim_end_matches("ns")
        .trim_end()
}

/// Whether the cell is blank, a dash or a bracketed reliability.
pub(super) fn is_placeholder(cell: &str) -> bool {
    let is_bracketed = cell.starts_with('(') || cell.starts_with('[') && !cell.contains(',');
    let is_reliability = is_bracketed && cell::is_number(cell.trim_matches(['(', ')', '[', ']']));
    is_reliability || is_gap(cell) || cell.chars().all(|c| "-−–—_".contains(c))
}

/// Whether the cell belongs to the matrix, and is no label.
pub(super) fn is_entry(cell: &str) -> bool {
    is_placeholder(bare(cell)) || cell::is_number(bare(cell))
}

pub(super) fn is_descriptive(cell: &str) -> bool {
    DESCRIPTIVES.contains(&cell.to_lowercase().as_str())
}

/// The number in "3", "3." or "(3)".
pub(super) fn numbering(cell: &str) -> Option<usize> {
    cell.trim_start_matches('(').trim_end_matches(['.', ')']).parse().ok()
}

/// Whether the cells count 1, 2, … or 0, 1, ….
pub(super) fn count_up<'a>(cells: impl Iterator<Item = &'a String> + Clone) -> bool {
    (0..2).any(|first| cells.clone().zip(first..).all(|(cell, k)| numbering(cell) == Some(k)))
}

/// Papers drop the leading zero only from numbers that cannot pass 1.
pub(super) fn lacks_leading_zero(entry: &str) -> bool {
    entry.trim_start_matches(['-', '−', '–']).starts_with(['.', ','])
}

/// The decimals that an entry is printed with. One with an exponent counts as exact.
pub(super) fn decimals(entry: &str, decimal: Decimal) -> usize {
    if entry.contains(['e', 'E']) {
        return usize::MAX;
    }
    let mark = if decimal == Decimal::Point { '.' } else { ',' };
    entry.rsplit_once(mark).map_or(0, |(_, fraction)| fraction.len())
}
