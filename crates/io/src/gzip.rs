//! Gzip, with a limit on what it expands to.

use crate::{FileFault, limits};
use flate2::bufread::MultiGzDecoder;
use std::io::{self, BufReader, Read};

pub(crate) const SIGNATURE: [u8; 2] = [0x1f, 0x8b];
/// After this many bytes, the rate of expansion so far is taken to hold for the whole file.
const TELLING_BYTES: u64 = 64 << 20;

/// The expanded bytes. Reading fails as soon as they are on course to pass the limit.
pub(crate) struct Expanded<R> {
    decoder: MultiGzDecoder<BufReader<io::Take<R>>>,
    size: u64,
    given: u64,
}

impl<R: Read> Expanded<R> {
    /// `size` is that of the compressed bytes.
    pub fn new(compressed: R, size: u64) -> Self {
        Self {
            decoder: MultiGzDecoder::new(BufReader::with_capacity(1 << 15, compressed.take(size))),
            size,
            given: 0,
        }
    }

    fn expected_size(&self) -> f64 {
        let taken = self.size - self.decoder.get_ref().get_ref().limit();
        self.given as f64 * self.size as f64 / taken.max(1) as f64
    }
}

impl<R: Read> Read for Expanded<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let damaged =
            |cause| io::Error::other(format!("its gzip data are damaged or cut short ({cause})"));
        let count = self.decoder.read(buffer).map_err(damaged)?;
        self.given += count as u64;
        match self.given > TELLING_BYTES && self.expected_size() > limits::FILE_BYTES as f64 {
            true => Err(io::Error::other(FileFault::ExpandsTooFar(limits::FILE_BYTES))),
            false => Ok(count),
        }
    }
}
