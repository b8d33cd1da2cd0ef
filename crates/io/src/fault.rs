//! Why bytes are no table or array.

use crate::limits;
use gltm_frame::{Cause, Idiom, Opt, Place, Worded, worded_error};
use gltm_stats::Listing;
use itertools::Itertools;

/// Why a file cannot be read. Lines count from 1.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum FileFault {
    /// The system's own message.
    System(String),
    /// It is larger than this many bytes.
    TooLarge(u64),
    /// It is compressed, and expands to more than this many bytes.
    ExpandsTooFar(u64),
    /// It is of a kind that gltm does not read, which is this.
    Unsupported(&'static str),
    /// The library that reads this kind of file gave this message.
    Damaged(&'static str, String),
    /// No encoding has this name.
    UnknownEncoding(String),
    /// This character cannot part cells.
    BadSeparator(char),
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
    /// A table starts on each of these lines or rows.
    SeveralTables(Vec<Place>),
    /// A later table was asked for than this many.
    NoSuchTable(usize),
    /// Cells like this one are allele counts or decimals.
    CountsOrDecimals(String),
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
    /// The formula in this cell has no saved value.
    Uncalculated(String),
    /// One of these sheets must be chosen.
    SeveralSheets(Vec<String>),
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
worded_error!(FileFault);

impl Worded for FileFault {
    fn words(&self, say: Idiom) -> String {
        match self {
            Self::System(message) => message.clone(),
            Self::TooLarge(bytes) => format!("larger than the limit of {} GiB", bytes >> 30),
            Self::ExpandsTooFar(bytes) => {
                format!("it expands to more than the limit of {} GiB", bytes >> 30)
            }
            Self::Unsupported(what) => format!(
                "this is {what}, which gltm does not read; save it as CSV, plain or gzipped"
            ),
            Self::Damaged(kind, message) => format!("cannot be read as {kind}: {message}"),
            Self::UnknownEncoding(name) => {
                format!("no encoding is called `{name}`; try utf-8, latin1, utf-16le or shift_jis")
            }
            Self::BadSeparator(mark) => format!(
                "{mark:?} cannot part cells; {} takes one ASCII character",
                say.name(Opt::Separator)
            ),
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
            Self::SeveralTables(starts) => format!(
                "it holds {} tables, which start at {}; choose one, as with {}",
                starts.len(),
                Listing::of(&starts.iter().map(Place::to_string).collect_vec(), 12),
                say.set(Opt::Table, 1)
            ),
            Self::NoSuchTable(count) => format!(
                "{} counts from 1, and the tables here number {count}",
                say.name(Opt::Table)
            ),
            Self::CountsOrDecimals(cell) => format!(
                "cells such as `{cell}` could be pairs of allele counts or numbers with a decimal comma; add {} or {}",
                say.name(Opt::Counts),
                say.set(Opt::Decimal, "comma")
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
            Self::Uncalculated(cell) => format!(
                "cell {cell} holds a formula whose value was never saved; open the workbook in a \
                 spreadsheet program and save it again"
            ),
            Self::SeveralSheets(names) => {
                format!(
                    "choose one of its sheets with {}: {}",
                    say.name(Opt::Sheet),
                    Listing::names(names)
                )
            }
            Self::ArrayShape(shape) => format!("its shape is {shape:?}, not (observations, F, T)"),
            Self::ArrayType(name) => format!("its type is {name}; save it as float32 or float64"),
        }
    }
}
