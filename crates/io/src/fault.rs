//! Why bytes are no table or array.

use crate::limits;
use gltm_frame::{Cause, Idiom, Opt, Worded};
use gltm_stats::Listing;
use itertools::Itertools;

/// Why a file cannot be read. Lines count from 1.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum FileFault {
    /// The system's own message.
    System(String),
    /// It is larger than this many bytes.
    TooLarge(u64),
    /// It passes this limit on this kind of thing.
    TooMany(usize, &'static str),
    /// It has this many columns.
    TooWide(usize),
    /// Its first line is longer than this many bytes.
    LongHeader(usize),
    /// A row is longer than this many bytes.
    LongRow(usize),
    /// It is not text.
    NotText,
    /// It is empty.
    Empty,
    /// It has only a header.
    NoRows,
    /// Each of these lines could be the header.
    SeveralHeaders(Vec<usize>),
    /// The first of these lines lies between the second, which is the header, and the numbers.
    BelowHeader(usize, usize),
    /// The header and the rows differ in width.
    HeaderWidth {
        /// The header's line.
        line: usize,
        /// Its names.
        names: usize,
        /// The cells in a row.
        width: usize,
    },
    /// A row is not as wide as the table.
    RowWidth {
        /// Its line.
        line: usize,
        /// Its cells.
        cells: usize,
        /// The table's columns.
        width: usize,
    },
    /// A quote that opens on this line takes in further rows.
    OpenQuote(usize),
    /// In this column, this cell reads under both decimal marks.
    DoubtfulMark(String, String),
    /// A sheet was named, and the file is no workbook.
    NoWorkbook,
    /// The workbook's reader gave this message.
    Workbook(String),
    /// One of these sheets must be chosen.
    SeveralSheets(Vec<String>),
    /// The array's reader gave this message.
    Array(String),
    /// The array has this shape.
    ArrayShape(Vec<u64>),
    /// The array has this type.
    ArrayType(String),
}

impl From<std::io::Error> for FileFault {
    fn from(cause: std::io::Error) -> Self {
        Self::System(cause.to_string())
    }
}

impl Cause for FileFault {}

impl Worded for FileFault {
    fn words(&self, say: Idiom) -> String {
        match self {
            Self::System(message) => message.clone(),
            Self::TooLarge(bytes) => format!("larger than the limit of {} GiB", bytes >> 30),
            Self::TooMany(limit, things) => format!("it passes the limit of {limit} {things}"),
            Self::TooWide(width) => {
                format!("it has {width} columns, past the limit of {}", limits::COLUMNS)
            }
            Self::LongHeader(bytes) => {
                format!("its first line is longer than the limit of {} MiB", bytes >> 20)
            }
            Self::LongRow(bytes) => {
                format!("a row is longer than {} MiB; is a quote never closed?", bytes >> 20)
            }
            Self::NotText => {
                "this is not text in a known encoding; save it as CSV (UTF-8) or .xlsx".into()
            }
            Self::Empty => "the file is empty".into(),
            Self::NoRows => "it has no rows below its header".into(),
            Self::SeveralHeaders(lines) => format!(
                "lines {} could each be the column names; keep just one of them",
                lines.iter().join(" and ")
            ),
            Self::BelowHeader(line, header) => format!(
                "line {line} lies between the column names (line {header}) and the numbers; remove it if it holds units"
            ),
            Self::HeaderWidth { line, names, width } => {
                format!("line {line} has {names} names, but the rows below it have {width} cells")
            }
            Self::RowWidth { line, cells, width } => {
                format!("line {line} has {cells} cells, but the table has {width} columns")
            }
            Self::OpenQuote(line) => {
                format!("line {line}: a quote opens here and takes in the rows below it")
            }
            Self::DoubtfulMark(column, cell) => format!(
                "column `{column}`: the mark in `{cell}` could set off decimals or thousands; say \
                 which mark is the decimal one with {} or {}",
                say.set(Opt::Decimal, "point"),
                say.set(Opt::Decimal, "comma")
            ),
            Self::NoWorkbook => format!("{} applies to workbooks only", say.name(Opt::Sheet)),
            Self::Workbook(message) => format!("cannot be read as a workbook: {message}"),
            Self::SeveralSheets(names) => {
                format!(
                    "choose one of its sheets with {}: {}",
                    say.name(Opt::Sheet),
                    Listing::names(names)
                )
            }
            Self::Array(message) => format!("cannot be read as a NumPy array: {message}"),
            Self::ArrayShape(shape) => format!("its shape is {shape:?}, not (observations, F, T)"),
            Self::ArrayType(name) => format!("its type is {name}; save it as float32 or float64"),
        }
    }
}
