//! The kinds of data, one a file. A new kind of rows is a new file and an entry in [`OF_ROWS`].

mod complete;
mod gaps;
mod items;
pub(super) mod matrix;

use super::kind::Registration;
use gltm_stats::Rows;

/// The first that suits the rows is used. The last suits any.
const OF_ROWS: &[Registration] = &[items::KIND, items::MIXED, gaps::KIND, complete::KIND];

pub(super) fn of_rows(rows: &Rows, items: &[String]) -> &'static Registration {
    OF_ROWS.iter().find(|kind| (kind.suits)(rows, items)).unwrap_or(&complete::KIND)
}
