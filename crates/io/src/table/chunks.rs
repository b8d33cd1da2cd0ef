//! Cutting a stream of text into pieces that threads can parse apart.

use crate::FileFault;
use crate::records::Separator;
use std::io::Read;

/// Bytes in a chunk: few enough to stay in cache.
const CHUNK: usize = 1 << 19;
/// Bytes in the first chunk, which must hold the whole head, and in one that has a very long row.
const LARGE_CHUNK: usize = 2 * super::HEAD_BYTES;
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

    /// Reads `size` more bytes, and gives the whole records among them, if there are any.
    fn read(&mut self, text: &mut Vec<u8>, size: usize) -> Result<Option<Chunk>, FileFault> {
        text.reserve(size.min(CHUNK));
        let read = self.reader.by_ref().take(size as u64).read_to_end(text)?;
        let is_first = std::mem::take(&mut self.is_first);
        if read < size {
            return Ok(Some(Chunk { text: std::mem::take(text), is_first, is_last: true }));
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
            return Ok(None);
        }
        self.rest = Some(text.split_off(cut));
        Ok(Some(Chunk { text: std::mem::take(text), is_first, is_last: false }))
    }
}

impl Iterator for Chunks {
    type Item = Result<Chunk, FileFault>;

    fn next(&mut self) -> Option<Self::Item> {
        let mut text = self.rest.take()?;
        let mut sizes = [CHUNK, LARGE_CHUNK].into_iter().skip(usize::from(self.is_first));
        let chunk = sizes.find_map(|size| self.read(&mut text, size).transpose());
        chunk.or(Some(Err(FileFault::LongRow(LARGE_CHUNK))))
    }
}
