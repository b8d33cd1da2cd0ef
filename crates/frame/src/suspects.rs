//! Numbers that are no measurements: codes for a gap, and an unlabelled row of totals.

use crate::Fault;
use gltm_linalg::vector;
use gltm_stats::{Rows, ordinal};

/// What statistics packages and their users write for a missing value.
const CODES: [f64; 14] =
    [-1., 9., -9., 99., -99., 999., -999., 9999., -9999., -77., -88., 888., -888., 99999.];

/// In fewer rows than this any value may stand apart.
const FEWEST_ROWS: usize = 10;
/// How far a printed total may be from the sum of the rounded values above it.
const ROUNDED_SUM: f64 = 2e-3;

/// Whether continuous values have no gap and nothing that may be a code for one, so that their
/// moments say all that matters.
pub fn are_plain(values: &[f64]) -> bool {
    !values.iter().any(|&x| x.is_nan() || is_large_code(x))
}

/// Whether a value could be a code that stands out among continuous measurements.
#[inline]
fn is_large_code(value: f64) -> bool {
    value.abs() > 50.0 && CODES.contains(&value)
}

/// Says what is wrong, if the rows hold something that would silently distort every correlation.
pub(crate) fn find(rows: &Rows) -> Option<Fault> {
    (rows.n() >= FEWEST_ROWS).then(|| code_for_gap(rows).or_else(|| totals(rows))).flatten()
}

fn code_for_gap(rows: &Rows) -> Option<Fault> {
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
                    false => gap >= 2.0 && ordinal::has_few_levels(rows.values_of(i)),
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
    Some(Fault::GapCode { column: rows.names()[i].clone(), code, range: (low, high) })
}

fn totals(rows: &Rows) -> Option<Fault> {
    let mut sums = vec![0.0; rows.m()];
    (0..rows.n() - 1).for_each(|a| vector::add_scaled(&mut sums, 1.0, rows.row(a)));
    are_totals(&sums, rows.row(rows.n() - 1)).then_some(Fault::Totals)
}

/// Whether most of the last row equals the sums of the rows before it.
pub(crate) fn are_totals(sums: &[f64], last: &[f64]) -> bool {
    let is_sum = |(sum, last): &(&f64, &f64)| {
        **last != 0.0 && (*sum - *last).abs() <= ROUNDED_SUM * last.abs()
    };
    2 * sums.iter().zip(last).filter(is_sum).count() > last.len().max(4)
}
