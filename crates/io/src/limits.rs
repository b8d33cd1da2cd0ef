//! Sizes past which a file is refused at once.

/// Bytes in a file that is streamed.
pub const FILE_BYTES: u64 = 8 << 30;
/// Bytes in anything that is held whole: standard input, a workbook, a matrix, a tree file or a
/// table to transpose.
pub const MEMORY_BYTES: u64 = 1 << 30;
/// Columns in a table.
pub const COLUMNS: usize = 100_000;
/// Rows in a table.
pub const ROWS: usize = 50_000_000;
/// Numbers kept from one file: rows times the columns used.
pub const VALUES: usize = 400_000_000;
