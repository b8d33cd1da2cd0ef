//! Tables of rows. The head of the file settles its layout, and then the body streams.

mod body;
mod chunks;
mod decimals;
mod header;
mod layout;
mod parser;
mod width;

use crate::records::{Line, Separator};
use crate::{FileFault, Input, limits};
use gltm_frame::{Body, Cells, FrameError, HEAD_ROWS, Head, LabelColumns, Reading, Streamed};
use gltm_linalg::Matrix;
use gltm_stats::Control;
use layout::Layout;
use std::io::Read;

/// The head is at most this many bytes and [`HEAD_ROWS`] lines.
const HEAD_BYTES: usize = 2 << 20;

/// A table in text, whose head has been read.
pub(crate) struct TextTable {
    input: Input,
    layout: Layout,
}

impl TextTable {
    /// Finds the separator, the header and the decimal marks.
    pub fn open(input: Input, reading: &Reading) -> Result<Self, FrameError> {
        let input = if reading.transpose { transposed(&input)? } else { input };
        let (separator, lines) = head(&input)?;
        let layout = Layout::new(separator, lines, reading).map_err(|fault| input.error(fault))?;
        Ok(Self { input, layout })
    }
}

impl Cells for TextTable {
    fn name(&self) -> &str {
        self.input.name()
    }

    fn heads(&self) -> Vec<Head> {
        (0..self.layout.names.len()).map(|column| self.layout.head(column)).collect()
    }

    fn has_header(&self) -> bool {
        self.layout.header.is_some()
    }

    fn read(
        &self,
        numbers: &[usize],
        labels: LabelColumns,
        control: Control,
    ) -> Result<Body<Matrix>, FrameError> {
        self.read_body(numbers, labels, control)
    }

    fn stream(&self, numbers: &[usize], control: Control) -> Result<Option<Streamed>, FrameError> {
        self.stream_body(numbers, control)
    }
}

pub(crate) fn head(input: &Input) -> Result<(Separator, Vec<Line>), FrameError> {
    let mut text = Vec::new();
    input
        .text()?
        .take(HEAD_BYTES as u64)
        .read_to_end(&mut text)
        .map_err(|cause| input.failed(cause))?;
    if text.iter().take(4096).filter(|&&byte| byte < 9).count() * 20 > text.len().min(4096) {
        return Err(input.error(FileFault::NotText));
    }
    if text.len() == HEAD_BYTES {
        let too_wide = || input.error(FileFault::LongHeader(HEAD_BYTES));
        text.truncate(memchr::memrchr2(b'\n', b'\r', &text).ok_or_else(too_wide)?);
    }
    let separator = Separator::of(&text);
    Ok((separator, separator.lines(&text, HEAD_ROWS)))
}

/// The table with rows and columns exchanged, from its header down.
fn transposed(input: &Input) -> Result<Input, FrameError> {
    let text = input.read_text()?;
    let separator = head(input)?.0;
    let mut lines = separator.lines(text.as_bytes(), limits::COLUMNS + HEAD_ROWS);
    if lines.len() > limits::COLUMNS {
        return Err(input.error(FileFault::TooMany(limits::COLUMNS, "columns once transposed")));
    }
    let width = width::usual(&lines);
    lines.retain(|line| line.cells.iter().skip(1).any(|cell| !cell.is_empty()));
    let title = lines.iter().take_while(|line| !width::is_full(line, width)).count();
    let lines = &mut lines[title..];
    if let Some(header) = lines.first_mut().filter(|header| header.cells.len() + 1 == width) {
        header.cells.insert(0, String::new());
    }
    if let Some(line) = lines.iter().find(|line| !width::fits(&line.cells, width)) {
        let (line, cells) = (line.number, line.cells.len());
        return Err(input.error(FileFault::RowWidth { line, cells, width }));
    }
    let rows =
        (0..width).map(|column| lines.iter().map(|line| line.cells[column].as_str()).collect());
    let name = format!("{} (transposed)", input.name());
    Ok(Input::bytes(&name, []).rewritten(rows))
}
