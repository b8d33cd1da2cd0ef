//! Numbers that are no measurements: codes for a gap, and an unlabelled row of totals.

use gltm_linalg::vector;
use gltm_stats::{Rows, ordinal};

/// What statistics packages and their users write for a missing value.
const CODES: [f64; 14] =
    [-1., 9., -9., 99., -99., 999., -999., 9999., -9999., -77., -88., 888., -888., 99999.];

/// Whether a value could be a code that stands out among continuous measurements.
#[inline]
pub(super) fn is_large_code(value: f64) -> bool {
    value.abs() > 50.0 && CODES.contains(&value)
}

/// Says what is wrong, if the rows hold something that would silently distort every correlation.
pub(super) fn find(rows: &Rows) -> Option<String> {
    (rows.n() >= 10).then(|| code_for_gap(rows).or_else(|| totals(rows))).flatten()
}

fn code_for_gap(rows: &Rows) -> Option<String> {
    // For each variable, its two lowest and its two highest distinct values.
    let mut ends = vec![[[f64::INFINITY; 2]; 2]; rows.m()];
    for row in rows.observations().columns() {
        for (sides, &value) in ends.iter_mut().zip(row) {
            for ([first, second], value) in sides.iter_mut().zip([value, -value]) {
                if value < *second && value != *first {
                    (*first, *second) = (value.min(*first), value.max(*first));
                }
            }
        }
    }
    let suspect = |i: usize| {
        let [[lowest, low], [highest, high]] = ends[i];
        [(lowest, low, -highest), (-highest, -high, lowest)].into_iter().find_map(
            |(code, next, far)| {
                let (gap, range) = ((code - next).abs(), (far - next).abs());
                let stands_out = || match is_large_code(code) {
                    true => gap > range || (code < 0.0 && next >= 0.0 && gap > range / 4.0),
                    false => gap >= 2.0 && ordinal::is_item(rows, i),
                };
                (CODES.contains(&code) && range > 0.0 && range.is_finite() && stands_out())
                    .then_some((i, code, next.min(far), next.max(far)))
            },
        )
    };
    // A small code must show in two columns, since counts have stray values too.
    let suspects: Vec<_> = (0..rows.m()).filter_map(suspect).collect();
    let is_telling = |code: f64| {
        is_large_code(code) || suspects.iter().filter(|other| other.1 == code).count() > 1
    };
    let &(i, code, low, high) = suspects.iter().find(|found| is_telling(found.1))?;
    Some(format!(
        "column `{}` runs from {low} to {high} except for the value {code}. If that marks a gap, add --na {code}; if it is real, add --as-is",
        rows.names()[i]
    ))
}

fn totals(rows: &Rows) -> Option<String> {
    let mut sums = vec![0.0; rows.m()];
    (0..rows.n() - 1).for_each(|a| vector::add_scaled(&mut sums, 1.0, rows.row(a)));
    are_totals(&sums, rows.row(rows.n() - 1))
        .then(|| "its last row is the sum of the others; remove it, or add --as-is".into())
}

/// Whether most of the last row equals the sums of the rows before it.
pub(super) fn are_totals(sums: &[f64], last: &[f64]) -> bool {
    let is_sum =
        |(sum, last): &(&f64, &f64)| **last != 0.0 && (*sum - *last).abs() <= 2e-3 * last.abs();
    2 * sums.iter().zip(last).filter(is_sum).count() > last.len().max(4)
}
