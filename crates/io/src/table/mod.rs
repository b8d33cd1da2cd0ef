//! Tables of rows. The head of the file settles its layout, and then the body streams.

mod body;
mod choice;
mod chunks;
mod layout;
mod parser;
mod roles;
mod suspects;

pub use body::Body;
pub use choice::coded_among_continuous;
pub(crate) use choice::resolve;
pub use roles::Role;

use crate::records::{Line, Separator};
use crate::{Input, Options, ReadError, limits};
use layout::Layout;
use std::io::Read;

/// The head is at most this many bytes and [`HEAD_LINES`] lines.
const HEAD_BYTES: usize = 2 << 20;
const HEAD_LINES: usize = 200;

/// A table whose head has been read.
#[derive(Clone, Debug)]
pub struct Table {
    input: Input,
    layout: Layout,
    roles: Vec<Role>,
}

impl Table {
    /// Finds the separator, the header, the decimal mark and what each column holds.
    pub fn open(input: Input, options: &Options) -> Result<Self, ReadError> {
        let mut input = input.flattened(options.sheet.as_deref())?;
        if options.transpose {
            input = transposed(&input)?;
        }
        let (separator, lines) = head(&input)?;
        let layout = Layout::new(separator, lines, options).map_err(|cause| input.error(cause))?;
        let roles = (0..layout.names.len()).map(|column| Role::of(&layout, column)).collect();
        Ok(Self { input, layout, roles })
    }

    /// Whether a file holds a correlation or covariance matrix rather than rows.
    pub fn is_matrix(input: &Input, options: &Options) -> Result<bool, ReadError> {
        let input = input.clone().flattened(options.sheet.as_deref())?;
        let lines = head(&input)?.1;
        let widest = lines.iter().map(|line| line.cells.len()).max().unwrap_or(0);
        let options = Options { sheet: None, ..options.clone() };
        let symmetric = |found: crate::PrintedMatrix| {
            let matrix = found.matrix;
            let gap = |(i, j): (usize, usize)| {
                (matrix[(i, j)] - matrix[(j, i)]).abs() > 1e-6 * matrix[(i, j)].abs()
            };
            // A slip or two does not make it a table.
            matrix.rows() > 2
                && gltm_linalg::pairs(matrix.rows()).filter(|&at| gap(at)).count()
                    < matrix.rows() / 2
        };
        let could_be = lines.len() <= widest + 12 && widest <= 5000;
        Ok(could_be && crate::read_matrix(input, &options).is_ok_and(symmetric))
    }

    /// The file.
    pub fn input(&self) -> &Input {
        &self.input
    }

    /// The columns' names. Those without one are V1, V2, … by position.
    pub fn names(&self) -> &[String] {
        &self.layout.names
    }

    /// Whether the file has a row of names.
    pub fn has_header(&self) -> bool {
        self.layout.header.is_some()
    }

    /// What each column seems to hold.
    pub fn roles(&self) -> &[Role] {
        &self.roles
    }

    /// The columns that hold measurements: no text, identifiers, dates or row numbers.
    pub fn measurements(&self) -> Vec<usize> {
        (0..self.roles.len()).filter(|&column| self.roles[column] == Role::Measurement).collect()
    }

    /// The first cells of the first column of text, which may be the names of the rows.
    pub fn row_names(&self) -> Vec<&str> {
        let column =
            self.roles.iter().position(|role| matches!(role, Role::Text | Role::Identifier));
        column.map_or(Vec::new(), |column| self.layout.column(column).collect())
    }
}

fn head(input: &Input) -> Result<(Separator, Vec<Line>), ReadError> {
    let mut text = Vec::new();
    input
        .text()?
        .take(HEAD_BYTES as u64)
        .read_to_end(&mut text)
        .map_err(|cause| input.error(cause))?;
    if text.iter().take(4096).filter(|&&byte| byte < 9).count() * 20 > text.len().min(4096) {
        return Err(
            input.error("this is not text in a known encoding; save it as CSV (UTF-8) or .xlsx")
        );
    }
    if text.len() == HEAD_BYTES {
        let too_wide = || {
            input.error(format!(
                "its first line is longer than the limit of {} MiB",
                HEAD_BYTES >> 20
            ))
        };
        text.truncate(memchr::memrchr2(b'\n', b'\r', &text).ok_or_else(too_wide)?);
    }
    let separator = Separator::of(&text);
    Ok((separator, separator.lines(&text, HEAD_LINES)))
}

/// The table with rows and columns exchanged, from its header down.
fn transposed(input: &Input) -> Result<Input, ReadError> {
    let text = input.read_text()?;
    let separator = head(input)?.0;
    let mut lines = separator.lines(text.as_bytes(), limits::COLUMNS + HEAD_LINES);
    if lines.len() > limits::COLUMNS {
        return Err(
            input.error(format!("transposed, it passes the limit of {} columns", limits::COLUMNS))
        );
    }
    let width = layout::usual_width(&lines);
    lines.retain(|line| line.cells.iter().skip(1).any(|cell| !cell.is_empty()));
    let title = lines.iter().take_while(|line| !layout::is_full(line, width)).count();
    let lines = &mut lines[title..];
    if let Some(header) = lines.first_mut().filter(|header| header.cells.len() + 1 == width) {
        header.cells.insert(0, String::new());
    }
    if let Some(line) = lines.iter().find(|line| !layout::fits(&line.cells, width)) {
        let (number, cells) = (line.number, line.cells.len());
        return Err(
            input.error(format!("line {number} has {cells} cells, but the others have {width}"))
        );
    }
    let rows =
        (0..width).map(|column| lines.iter().map(|line| line.cells[column].as_str()).collect());
    let name = format!("{} (transposed)", input.name());
    Ok(Input::bytes(&name, []).rewritten(rows))
}
