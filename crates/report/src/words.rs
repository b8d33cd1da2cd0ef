//! Numbers and names as a reader wants them.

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

/// A p-value or a probability.
pub(crate) fn probability(p: f64) -> String {
    match p {
        0.0 => "0".into(),
        ..1e-4 => format!("{p:.0e}"),
        // 1/2049, the least that the usual number of flips can show.
        4.88e-4..4.89e-4 => "< 0.0005".into(),
        ..0.01 => fixed(p, 4),
        _ => fixed(p, 3),
    }
}

/// "p = 0.031"; tail areas underflow to zero.
pub(crate) fn p_is(p: f64) -> String {
    if p < 1e-300 {
        "p < 1e-300".into()
    } else {
        format!("p = {}", probability(p)).replace("= <", "<")
    }
}

/// A whole number with commas between thousands.
pub(crate) fn count(number: impl ToString) -> String {
    let digits: Vec<char> = number.to_string().chars().collect();
    digits.rchunks(3).rev().map(String::from_iter).join(",")
}

/// Names, cut to the first `most`.
pub(crate) fn names(all: &[String], most: usize) -> String {
    match all.len() > most + 1 {
        true => format!("{} and {} more", all[..most].join(", "), all.len() - most),
        false => all.join(", "),
    }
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
