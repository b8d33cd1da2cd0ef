//! TreeMix's pairs of allele counts, which look just like numbers with a decimal comma.

use crate::FileFault;
use crate::records::{Line, Separator};
use gltm_frame::vocabulary::is_gap;
use itertools::Itertools;

/// So many long fractions would have one with a leading zero among them.
const MANY_FRACTIONS: usize = 100;

/// The first allele's frequency in the pair at the start of some text, and the pair's length. 0,0 is NaN.
#[inline]
pub(super) fn leading_frequency(text: &[u8]) -> Option<(f64, usize)> {
    let count = |from: usize| {
        let digits = text.get(from..)?.iter().take(15).take_while(|byte| byte.is_ascii_digit());
        let (value, end) = digits.fold((0.0, from), |(value, end), digit| {
            (10.0 * value + f64::from(digit - b'0'), end + 1)
        });
        (end > from).then_some((value, end))
    };
    let (first, comma) = count(0).filter(|&(_, end)| text.get(end) == Some(&b','))?;
    let (second, end) = count(comma + 1)?;
    Some((first / (first + second), end))
}

/// The two counts as they are written, if neither has a leading zero.
fn pair(cell: &str) -> Option<(&str, &str)> {
    let is_count = |digits: &str| {
        digits.bytes().all(|byte| byte.is_ascii_digit())
            && (digits.len() == 1 || digits.starts_with(|c| c != '0'))
    };
    cell.split_once(',').filter(|(first, second)| is_count(first) && is_count(second))
}

/// Whether the rows hold pairs of counts, unless that cannot be told.
pub(super) fn are_counts(
    rows: &[Line],
    width: usize,
    separator: Separator,
) -> Result<bool, FileFault> {
    let cells = |column: usize| {
        rows.iter().map(move |row| row.cells[column].as_str()).filter(|cell| !is_gap(cell))
    };
    let with_commas = (0..width).filter(|&column| cells(column).any(|cell| pair(cell).is_some()));
    let columns: Option<Vec<Vec<(&str, &str)>>> =
        with_commas.map(|column| cells(column).map(pair).collect()).collect();
    let Some(columns) = columns.filter(|columns| columns.len() >= 3 && 2 * columns.len() > width)
    else {
        return Ok(false);
    };
    let all = columns.concat();
    let most = |has: fn(&[(&str, &str)]) -> bool| {
        2 * columns.iter().filter(|pairs| has(pairs)).count() > columns.len()
    };
    let long = all.iter().filter(|(whole, fraction)| fraction.len() > 1 && *whole != "0").count();
    let are_mostly_fixed =
        3 * all.iter().filter(|&&(first, second)| first == "0" || second == "0").count()
            > all.len();
    match separator.0 {
        b';' => Ok(false),
        _ if most(has_ragged_zeros)
            || most(has_fixed_total)
            || long > MANY_FRACTIONS && most(is_ragged) =>
        {
            Ok(true)
        }
        _ if separator.is_space() || are_mostly_fixed && all.iter().any(|pair| pair.0 != "0") => {
            Err(FileFault::CountsOrDecimals(format!("{},{}", all[0].0, all[0].1)))
        }
        _ => Ok(false),
    }
}

fn is_ragged(pairs: &[(&str, &str)]) -> bool {
    !pairs.iter().map(|pair| pair.1.len()).all_equal()
}

/// Decimals are printed to one length, or else without zeros at the end.
fn has_ragged_zeros(pairs: &[(&str, &str)]) -> bool {
    is_ragged(pairs) && pairs.iter().any(|pair| pair.1.len() > 1 && pair.1.ends_with('0'))
}

/// Most sites have the same number of genomes, split in different ways.
fn has_fixed_total(pairs: &[(&str, &str)]) -> bool {
    let total = |(first, second): &&(&str, &str)| {
        Some(first.parse::<u64>().ok()?.saturating_add(second.parse().ok()?))
    };
    let seen = pairs.iter().filter(|&&pair| pair != ("0", "0")).collect_vec();
    let is_usual = |same: &Vec<&(&str, &str)>| {
        2 * same.len() > seen.len() && same.len() >= 5 && !same.iter().all_equal()
    };
    seen.iter().copied().into_group_map_by(total).values().any(is_usual)
}
