//! Numbers and names as a reader wants them.

use gltm_stats::{Listing, PValue};
use itertools::Itertools;

/// A number with fixed decimals, and no negative zero.
pub(crate) fn fixed(value: f64, decimals: usize) -> String {
    let text = format!("{value:.decimals$}");
    if text.bytes().all(|byte| b"-0.".contains(&byte)) { text.replace('-', "") } else { text }
}

/// About four significant digits, whatever the units.
pub(crate) fn significant(value: f64) -> String {
    match value.abs() {
        0.0 => "0".into(),
        size @ 1e-3..1e6 => fixed(value, (3.0 - size.log10().floor()).max(0.0) as usize),
        _ => format!("{value:.3e}"),
    }
}

/// A probability.
pub(crate) fn probability(p: f64) -> String {
    match p {
        0.0 => "0".into(),
        ..1e-4 => format!("{p:.0e}"),
        ..0.01 => fixed(p, 4),
        _ => fixed(p, 3),
    }
}

/// A p-value. A bound is rounded up, and so is a tail area that underflows.
pub(crate) fn p_value(p: PValue) -> String {
    match p.value() {
        ..1e-300 => "< 1e-300".into(),
        bound if p.is_bound() => {
            let last_digit = match bound {
                ..1e-4 => 10f64.powf(bound.log10().floor()),
                ..0.01 => 1e-4,
                _ => 1e-3,
            };
            format!("< {}", probability((bound / last_digit - 1e-9).ceil() * last_digit))
        }
        exact => probability(exact),
    }
}

/// "p = 0.031" or "p < 0.0005".
pub(crate) fn p_is(p: impl Into<PValue>) -> String {
    let number = p_value(p.into());
    if number.starts_with('<') { format!("p {number}") } else { format!("p = {number}") }
}

/// A whole number with commas between thousands.
pub(crate) fn count(number: impl ToString) -> String {
    let digits: Vec<char> = number.to_string().chars().collect();
    digits.rchunks(3).rev().map(String::from_iter).join(",")
}

/// Names, cut to the first `most` unless that leaves out just one.
pub(crate) fn names(all: &[String], most: usize) -> String {
    Listing::of(all, if all.len() > most + 1 { most } else { all.len() }).to_string()
}

/// A triple as "a, b, c", and a quartet as "a, b | c, d".
pub(crate) fn grouping(variables: &[String]) -> String {
    match variables {
        [a, b, c, d] => format!("{a}, {b} | {c}, {d}"),
        _ => variables.join(", "),
    }
}

/// Text without the control characters that would steer a terminal or break XML.
pub(crate) fn printable(text: &str) -> String {
    text.replace(|c: char| c.is_control() || matches!(c, '\u{fffe}' | '\u{ffff}'), " ")
}
