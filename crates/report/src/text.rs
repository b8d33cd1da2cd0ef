//! Documents for a terminal.

use crate::Table;
use crate::document::{Block, Document};
use comfy_table::CellAlignment;

pub(crate) const WIDTH: usize = 100;

impl Document {
    /// Plain text, without the title and the figures.
    pub fn to_text(&self) -> String {
        let (mut lines, mut indent) = (Vec::new(), "");
        let wrap = |text: &str, first: &str, rest: &str| {
            let options =
                textwrap::Options::new(WIDTH).initial_indent(first).subsequent_indent(rest);
            textwrap::fill(
                text,
                options.break_words(false).word_splitter(textwrap::WordSplitter::NoHyphenation),
            )
        };
        for block in &self.blocks {
            match block {
                Block::Verdict(text) => lines.push(wrap(text, "", "")),
                Block::Heading(text) | Block::Fold(text) => {
                    lines.extend([String::new(), wrap(text, "", "")]);
                    indent = "  ";
                }
                Block::Paragraph(text) => lines.push(wrap(text, indent, indent)),
                Block::Item(text) => lines.push(wrap(text, "  - ", "    ")),
                Block::Verbatim(own) => lines.extend(own.iter().map(|line| format!("  {line}"))),
                Block::Table(table) => lines.extend(aligned(table)),
                Block::Figure(_) | Block::Unfold => (),
            }
        }
        lines.join("\n").trim_start_matches('\n').to_owned() + "\n"
    }
}

fn aligned(table: &Table) -> Vec<String> {
    let mut grid = comfy_table::Table::new();
    grid.load_style(comfy_table::presets::NOTHING).set_header(&table.header);
    grid.add_rows(table.rows.iter().map(|row| row.iter().map(|cell| &cell.shown)));
    for (index, column) in grid.column_iter_mut().enumerate() {
        column.set_padding((2, 0));
        column.set_cell_alignment(if table.is_numeric(index) {
            CellAlignment::Right
        } else {
            CellAlignment::Left
        });
    }
    grid.lines().map(|line| line.trim_end().to_owned()).collect()
}
