//! Where bytes come from, and how they become text.

use crate::{FileFault, limits};
use calamine::{Data, Reader};
use chardetng::{EncodingDetector, Iso2022JpDetection, Utf8Detection};
use gltm_frame::{Fault, FrameError};
use itertools::Itertools;
use std::io::{Cursor, Read};
use std::path::{Path, PathBuf};
use std::sync::Arc;

/// A file, or bytes that stand for one. It can be read more than once.
#[derive(Clone, Debug)]
pub struct Input {
    name: String,
    source: Source,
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
        let input = Self { name: path.display().to_string(), source: Source::File(path.into()) };
        let metadata = std::fs::metadata(path).map_err(|cause| input.failed(cause))?;
        if !metadata.is_file() {
            return Self::reader(&input.name, input.raw()?);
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
        Self { name: name.into(), source: Source::Bytes(bytes.as_ref().into()) }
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
        String::from_utf8(self.drain(self.text()?)?).map_err(|cause| self.failed(cause))
    }

    /// Whether the file is in NumPy's `.npy` format.
    pub(crate) fn is_array(&self) -> Result<bool, FrameError> {
        Ok(self.start(6)? == b"\x93NUMPY")
    }

    pub(crate) fn raw(&self) -> Result<Box<dyn Read + Send>, FrameError> {
        Ok(match &self.source {
            Source::File(path) => {
                Box::new(std::fs::File::open(path).map_err(|cause| self.failed(cause))?)
            }
            Source::Bytes(bytes) => Box::new(Cursor::new(bytes.clone())),
        })
    }

    /// The text as a stream of UTF-8.
    pub(crate) fn text(&self) -> Result<Box<dyn Read + Send>, FrameError> {
        let mut detector = EncodingDetector::new(Iso2022JpDetection::Deny);
        let start = self.start(1 << 20)?;
        // The detector is slow, and only lines beyond ASCII tell it anything.
        let telling = start.split_inclusive(|&byte| byte == b'\n').filter(|line| !line.is_ascii());
        telling.take(100).for_each(|line| _ = detector.feed(line, false));
        let decoder = encoding_rs_io::DecodeReaderBytesBuilder::new()
            .encoding(Some(detector.guess(None, Utf8Detection::Allow)))
            .bom_override(true)
            .strip_bom(true)
            .build_with_buffer(self.raw()?, vec![0; 1 << 17]);
        Ok(Box::new(decoder.map_err(|cause| self.failed(cause))?))
    }

    /// A workbook's sheet as comma-separated text, row for row; any other file as it is.
    pub(crate) fn flattened(self, sheet: Option<&str>) -> Result<Self, FrameError> {
        if !matches!(&self.start(4)?[..], b"PK\x03\x04" | b"\xd0\xcf\x11\xe0") {
            return sheet.map_or(Ok(()), |_| Err(self.error(FileFault::NoWorkbook))).map(|()| self);
        }
        let unreadable =
            |cause: calamine::Error| self.error(FileFault::Workbook(cause.to_string()));
        let bytes: Arc<[u8]> = self.drain(self.raw()?)?.into();
        let mut workbook =
            calamine::open_workbook_auto_from_rs(Cursor::new(bytes)).map_err(unreadable)?;
        let names = workbook.sheet_names();
        let mut filled = Vec::new();
        for name in
            names.iter().filter(|name| sheet.is_none_or(|sheet| name.eq_ignore_ascii_case(sheet)))
        {
            let range = workbook.worksheet_range(name).map_err(unreadable)?;
            if range.used_cells().any(|cell| !matches!(cell.2, Data::String(_)))
                || sheet.is_some()
                || names.len() == 1
            {
                filled.push(range);
            }
        }
        let [range] = &filled[..] else {
            return Err(self.error(FileFault::SeveralSheets(names)));
        };
        let text = |cell: &Data| match cell {
            Data::DateTime(moment) => format!("date {moment}"),
            other => other.to_string(),
        };
        let above = (0..range.start().map_or(0, |start| start.0)).map(|_| vec![String::new(); 2]);
        Ok(self.rewritten(above.chain(range.rows().map(|row| row.iter().map(text).collect_vec()))))
    }

    /// Other cells under the same name, as comma-separated text.
    pub(crate) fn rewritten<C: AsRef<[u8]>>(&self, rows: impl Iterator<Item = Vec<C>>) -> Self {
        let mut writer =
            csv::WriterBuilder::new().flexible(true).from_writer(Vec::from("\u{feff}"));
        rows.for_each(|row| writer.write_record(row).expect("writing to memory"));
        Self::bytes(&self.name, writer.into_inner().expect("writing to memory"))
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
