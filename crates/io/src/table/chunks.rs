//! Cutting a stream of text into pieces that threads can parse apart.

use crate::records::Separator;
use std::io::Read;

/// Bytes in a chunk. The first must hold the whole head.
const CHUNK: usize = 2 * super::HEAD_BYTES;
/// Bytes that are held back, so that any footer is in the last chunk.
const TAIL: usize = 1 << 16;

/// Whole records.
pub(super) struct Chunk {
    pub text: Vec<u8>,
    pub is_first: bool,
    pub is_last: bool,
}

pub(super) struct Chunks {
    reader: Box<dyn Read + Send>,
    separator: Separator,
    rest: Option<Vec<u8>>,
    is_first: bool,
}

impl Chunks {
    pub fn new(reader: Box<dyn Read + Send>, separator: Separator) -> Self {
        Self { reader, separator, rest: Some(Vec::new()), is_first: true }
    }

    fn read(&mut self, mut text: Vec<u8>) -> Result<Chunk, String> {
        let is_first = std::mem::take(&mut self.is_first);
        if !is_first {
            text.reserve(CHUNK);
        }
        let read = self
            .reader
            .by_ref()
            .take(CHUNK as u64)
            .read_to_end(&mut text)
            .map_err(|cause| cause.to_string())?;
        if read < CHUNK {
            return Ok(Chunk { text, is_first, is_last: true });
        }
        let body = &text[..text.len() - TAIL];
        let mut cut = memchr::memrchr(b'\n', body)
            .or_else(|| memchr::memrchr(b'\r', body))
            .map_or(0, |at| at + 1);
        if memchr::memchr(b'"', body).is_some() {
            // Only the CSV reader knows which line ends lie inside quotes.
            self.separator.for_each(body, |start, _| {
                cut = start;
                true
            });
        }
        if cut == 0 {
            return Err(format!(
                "a row is longer than {} MiB; is a quote never closed?",
                CHUNK >> 20
            ));
        }
        self.rest = Some(text.split_off(cut));
        Ok(Chunk { text, is_first, is_last: false })
    }
}

impl Iterator for Chunks {
    type Item = Result<Chunk, String>;

    fn next(&mut self) -> Option<Self::Item> {
        self.rest.take().map(|rest| self.read(rest))
    }
}
