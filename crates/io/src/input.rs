//! Where bytes come from, and how they become text.

use crate::format::{Format, TELLING_BYTES};
use crate::records::Separator;
use crate::{FileFault, gzip, limits};
use chardetng::{EncodingDetector, Iso2022JpDetection, Utf8Detection};
use encoding_rs::Encoding;
use gltm_frame::{Fault, FrameError, Reading};
use std::io::{Cursor, Read};
use std::path::{Path, PathBuf};
use std::sync::Arc;

/// A file, or bytes that stand for one. It can be read more than once, and gzip is undone.
#[derive(Clone, Debug)]
pub struct Input {
    name: String,
    source: Source,
    /// What the user said, in place of what the bytes suggest.
    encoding: Option<&'static Encoding>,
    pub(crate) separator: Option<Separator>,
}

#[derive(Clone, Debug)]
enum Source {
    File(PathBuf),
    Bytes(Arc<[u8]>),
}

impl Input {
    /// A file. A pipe, which can be read only once, is taken into memory.
    pub fn file(path: impl AsRef<Path>) -> Result<Self, FrameError> {
        let path = path.as_ref();
        let input = Self::new(&path.display().to_string(), Source::File(path.into()));
        let metadata = std::fs::metadata(path).map_err(|cause| input.failed(cause))?;
        if !metadata.is_file() {
            return Self::reader(&input.name, input.stored()?.0);
        }
        input.check_size(metadata.len(), limits::FILE_BYTES)?;
        Ok(input)
    }

    /// All that a reader gives, such as standard input.
    pub fn reader(name: &str, reader: impl Read) -> Result<Self, FrameError> {
        Ok(Self::bytes(name, Self::bytes(name, []).drain(reader)?))
    }

    /// Bytes in memory, with a name for messages.
    pub fn bytes(name: &str, bytes: impl AsRef<[u8]>) -> Self {
        Self::new(name, Source::Bytes(bytes.as_ref().into()))
    }

    fn new(name: &str, source: Source) -> Self {
        Self { name: name.into(), source, encoding: None, separator: None }
    }

    /// The same, to be read with the encoding and the separator that were asked for.
    pub(crate) fn as_asked(&self, reading: &Reading) -> Result<Self, FrameError> {
        let encoding = reading.encoding.as_ref().map(|name| {
            let by_label = |label: &str| Encoding::for_label_no_replacement(label.as_bytes());
            // R and Python write latin-1 and utf_16 too.
            let found = by_label(name)
                .or_else(|| by_label(&name.replace('_', "-")))
                .or_else(|| by_label(&name.replace(['-', '_'], "")));
            found.ok_or_else(|| self.error(FileFault::UnknownEncoding(name.clone())))
        });
        let separator = reading.separator.map(|mark| {
            Separator::new(mark).ok_or_else(|| self.error(FileFault::BadSeparator(mark)))
        });
        Ok(Self {
            encoding: encoding.transpose()?,
            separator: separator.transpose()?,
            ..self.clone()
        })
    }

    /// The name that messages use.
    pub fn name(&self) -> &str {
        &self.name
    }

    pub(crate) fn error(&self, fault: impl Into<Fault>) -> FrameError {
        FrameError::new(&self.name, fault)
    }

    /// A fault that the system reported.
    pub(crate) fn failed(&self, cause: impl ToString) -> FrameError {
        self.error(FileFault::System(cause.to_string()))
    }

    /// The whole text, in whatever encoding it was saved.
    pub fn read_text(&self) -> Result<String, FrameError> {
        if let Source::File(path) = &self.source {
            self.check_size(
                std::fs::metadata(path).map_or(0, |file| file.len()),
                limits::MEMORY_BYTES,
            )?;
        }
        match self.format()? {
            Format::Text => {
                String::from_utf8(self.drain(self.text()?)?).map_err(|cause| self.failed(cause))
            }
            Format::Other(name) => Err(self.error(FileFault::Unsupported(name))),
            _ => Err(self.error(FileFault::NotText)),
        }
    }

    pub(crate) fn format(&self) -> Result<Format, FrameError> {
        Ok(Format::of(&self.start(TELLING_BYTES)?))
    }

    /// The bytes as they are stored, and their number.
    fn stored(&self) -> Result<(Box<dyn Read + Send>, u64), FrameError> {
        Ok(match &self.source {
            Source::File(path) => {
                let file = std::fs::File::open(path).map_err(|cause| self.failed(cause))?;
                let size = file.metadata().map_err(|cause| self.failed(cause))?.len();
                (Box::new(file), size)
            }
            Source::Bytes(bytes) => (Box::new(Cursor::new(bytes.clone())), bytes.len() as u64),
        })
    }

    pub(crate) fn raw(&self) -> Result<Box<dyn Read + Send>, FrameError> {
        let is_compressed = self.drain(self.stored()?.0.take(2))? == gzip::SIGNATURE;
        let (stored, size) = self.stored()?;
        Ok(if is_compressed { Box::new(gzip::Expanded::new(stored, size)) } else { stored })
    }

    /// All the bytes, for a library that jumps about in them.
    pub(crate) fn whole(&self) -> Result<Cursor<Arc<[u8]>>, FrameError> {
        Ok(Cursor::new(self.drain(self.raw()?)?.into()))
    }

    /// The text as a stream of UTF-8.
    pub(crate) fn text(&self) -> Result<Box<dyn Read + Send>, FrameError> {
        let mut detector = EncodingDetector::new(Iso2022JpDetection::Deny);
        let start = self.start(1 << 20)?;
        // The detector is slow, and only lines beyond ASCII tell it anything.
        let telling = start.split_inclusive(|&byte| byte == b'\n').filter(|line| !line.is_ascii());
        telling.take(100).for_each(|line| _ = detector.feed(line, false));
        let decoder = encoding_rs_io::DecodeReaderBytesBuilder::new()
            .encoding(self.encoding.or_else(|| Some(detector.guess(None, Utf8Detection::Allow))))
            .bom_override(true)
            .strip_bom(true)
            .build_with_buffer(self.raw()?, vec![0; 1 << 17]);
        Ok(Box::new(decoder.map_err(|cause| self.failed(cause))?))
    }

    /// Other cells under the same name, as comma-separated text.
    pub(crate) fn rewritten<C: AsRef<[u8]>>(&self, rows: impl Iterator<Item = Vec<C>>) -> Self {
        let mut writer =
            csv::WriterBuilder::new().flexible(true).from_writer(Vec::from("\u{feff}"));
        rows.for_each(|row| writer.write_record(row).expect("writing to memory"));
        let text = writer.into_inner().expect("writing to memory");
        Self { separator: Separator::new(','), ..Self::bytes(&self.name, text) }
    }

    fn start(&self, length: u64) -> Result<Vec<u8>, FrameError> {
        self.drain(self.raw()?.take(length))
    }

    fn drain(&self, reader: impl Read) -> Result<Vec<u8>, FrameError> {
        let mut bytes = Vec::new();
        reader
            .take(limits::MEMORY_BYTES + 1)
            .read_to_end(&mut bytes)
            .map_err(|cause| self.failed(cause))?;
        self.check_size(bytes.len() as u64, limits::MEMORY_BYTES)?;
        Ok(bytes)
    }

    fn check_size(&self, size: u64, limit: u64) -> Result<(), FrameError> {
        if size > limit { Err(self.error(FileFault::TooLarge(limit))) } else { Ok(()) }
    }
}
