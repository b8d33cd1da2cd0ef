//! Sizes past which a file is refused at once.

use crate::FileFault;

/// Bytes in a file that is streamed, once it is expanded.
pub const FILE_BYTES: u64 = 8 << 30;
/// Bytes in anything that is held whole: standard input, a workbook, an SPSS or Stata file, a matrix, a tree file or a
/// table to transpose.
pub const MEMORY_BYTES: u64 = 1 << 30;
/// Columns in a table.
pub const COLUMNS: usize = 100_000;
/// Rows in a table.
pub const ROWS: usize = 50_000_000;
/// Numbers kept from one file: rows times the columns used.
pub const VALUES: usize = 400_000_000;

/// For a file whose columns are all held.
pub(crate) fn check_typed(rows: usize, columns: usize) -> Result<(), FileFault> {
    let sizes = [
        (columns, COLUMNS, "columns"),
        (rows, ROWS, "rows"),
        (rows.saturating_mul(columns), VALUES, "values"),
    ];
    match sizes.into_iter().find(|(size, limit, _)| size > limit) {
        Some((_, limit, things)) => Err(FileFault::TooMany(limit, things)),
        None => Ok(()),
    }
}
