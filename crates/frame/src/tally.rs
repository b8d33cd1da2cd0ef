//! How often each value occurs in the columns that have only a few whole numbers.

use gltm_stats::{Rows, ordinal};
use std::collections::BTreeMap;

/// An item's levels, and a few codes beside them.
const MOST_VALUES: usize = ordinal::RECOGNISED_LEVELS + 6;

/// The count of each value.
pub(crate) type Tally = BTreeMap<i64, usize>;

/// For each variable its tally, unless it has a fraction or too many values.
pub(crate) fn of_columns(rows: &Rows) -> Vec<Option<Tally>> {
    let mut open: Vec<(usize, Vec<(f64, usize)>)> =
        (0..rows.m()).map(|i| (i, Vec::new())).collect();
    for row in rows.observations().columns() {
        open.retain_mut(|(i, counts)| {
            let value = row[*i];
            // Without an early exit, which would be mispredicted in every other row.
            let mut is_known = value.is_nan();
            for (known, count) in &mut *counts {
                *count += usize::from(*known == value);
                is_known |= *known == value;
            }
            counts.extend((!is_known).then_some((value, 1)));
            is_known || value.fract() == 0.0 && value.abs() < 1e9 && counts.len() <= MOST_VALUES
        });
        if open.is_empty() {
            break;
        }
    }
    let mut all = vec![None; rows.m()];
    for (i, counts) in open {
        all[i] = Some(counts.into_iter().map(|(value, count)| (value as i64, count)).collect());
    }
    all
}

pub(crate) fn pooled<'a>(tallies: impl Iterator<Item = &'a Tally>) -> Tally {
    let mut all = Tally::new();
    tallies.flatten().for_each(|(&value, count)| *all.entry(value).or_default() += count);
    all
}
