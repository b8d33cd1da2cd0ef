//! Cutting text into records of cells.

use crate::cell;
use csv::ByteRecord;
use std::borrow::Cow;

/// The byte between cells. A space stands for any run of spaces and tabs.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Separator(pub u8);

/// One record, with the line on which it starts.
#[derive(Clone, Debug)]
pub(crate) struct Line {
    pub number: usize,
    pub cells: Vec<String>,
}

impl Line {
    /// How many cells are not empty.
    pub fn filled(&self) -> usize {
        self.cells.iter().filter(|cell| !cell.is_empty()).count()
    }

    /// The number of the line after its last.
    pub fn end(&self) -> usize {
        self.number + 1 + self.cells.iter().map(|cell| count_lines(cell.as_bytes())).sum::<usize>()
    }

    /// How many cells are numbers.
    pub fn numbers(&self) -> usize {
        self.cells.iter().filter(|cell| cell::is_number(cell)).count()
    }
}

impl Separator {
    pub fn new(mark: char) -> Option<Self> {
        u8::try_from(mark)
            .ok()
            .filter(|byte| byte.is_ascii() && !b"\"\r\n\0".contains(byte))
            .map(Self)
    }

    pub fn is_space(self) -> bool {
        self.0 == b' '
    }

    /// The text with `\n` for every line end, and for a space separator with spaces for tabs.
    pub fn normalise(self, text: &[u8]) -> Cow<'_, [u8]> {
        let tab = if self.is_space() { b'\t' } else { b'\r' };
        if memchr::memchr2(b'\r', tab, text).is_none() {
            return text.into();
        }
        let (mut out, mut from) = (Vec::with_capacity(text.len()), 0);
        for at in memchr::memchr2_iter(b'\r', tab, text) {
            out.extend_from_slice(&text[from..at]);
            from = at + 1;
            match text[at] {
                b'\t' => out.push(b' '),
                _ if text.get(from) != Some(&b'\n') => out.push(b'\n'),
                _ => (),
            }
        }
        out.extend_from_slice(&text[from..]);
        out.into()
    }

    /// Shows `visit` each record and the byte at which it starts, until it returns false.
    pub fn for_each(self, text: &[u8], mut visit: impl FnMut(usize, &ByteRecord) -> bool) {
        let mut reader = csv::ReaderBuilder::new()
            .delimiter(self.0)
            .has_headers(false)
            .flexible(true)
            .from_reader(text);
        let (mut record, mut packed) = (ByteRecord::new(), ByteRecord::new());
        while reader.read_byte_record(&mut record).unwrap_or(false) {
            let from = record.position().map_or(0, |position| position.byte() as usize);
            let start =
                from + text[from..].iter().take_while(|byte| b"\r\n".contains(byte)).count();
            if self.is_space() {
                packed.clear();
                packed.extend(record.iter().filter(|cell| !cell.is_empty()));
            }
            if !visit(start, if self.is_space() { &packed } else { &record }) {
                return;
            }
        }
    }

    /// The first `most` records that hold anything, with their cells trimmed.
    pub fn lines(self, text: &[u8], most: usize) -> Vec<Line> {
        let text = self.normalise(text);
        let (mut lines, mut number, mut counted) = (Vec::new(), 1, 0);
        self.for_each(&text, |start, record| {
            number += count_lines(&text[counted..start]);
            counted = start;
            let cells: Vec<String> = record.iter().map(|cell| label(cell).into()).collect();
            if !is_decoration(&cells) {
                lines.push(Line { number, cells });
            }
            lines.len() < most
        });
        lines
    }
}

pub(crate) fn count_lines(text: &[u8]) -> usize {
    memchr::memchr_iter(b'\n', text).count()
}

/// A cell's text, without the quotes that a space after the separator hides from the CSV reader.
pub(crate) fn label(raw: &[u8]) -> &str {
    let text = cell::text(raw);
    let hidden = || text.strip_prefix('"')?.strip_suffix('"').filter(|_| raw.starts_with(b" "));
    // The apostrophe that keeps a spreadsheet from running a name as a formula is no part of it.
    let guarded = || text.strip_prefix('\'').filter(|rest| rest.starts_with(['=', '+', '-', '@']));
    hidden().or_else(guarded).unwrap_or(text)
}

/// Whether a record is empty, a rule or a code fence.
pub(crate) fn is_decoration(cells: &[impl AsRef<str>]) -> bool {
    let is_rule = |text: &str| text.len() >= 3 && text.bytes().all(|byte| b"-=:_+".contains(&byte));
    cells
        .iter()
        .map(AsRef::as_ref)
        .all(|text| text.is_empty() || is_rule(text) || text.starts_with("```"))
}
