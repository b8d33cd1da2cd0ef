//! Documents and small trees for a terminal.

use crate::document::{Block, Document};
use crate::{Table, words};
use comfy_table::CellAlignment;
use gltm_tree::Tree;
use unicode_width::UnicodeWidthStr;

const WIDTH: usize = 100;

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
                Block::Heading(text) => {
                    lines.extend([String::new(), wrap(text, "", "")]);
                    indent = "  ";
                }
                Block::Paragraph(text) => lines.push(wrap(text, indent, indent)),
                Block::Item(text) => lines.push(wrap(text, "  - ", "    ")),
                Block::Verbatim(own) => lines.extend(own.iter().map(|line| format!("  {line}"))),
                Block::Table(table) => lines.extend(aligned(table)),
                Block::Figure(_) => (),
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

/// The tree with one line a leaf, unless that would not fit a screen.
pub(crate) fn sketch(tree: &Tree, undetermined: &[usize]) -> Option<Vec<String>> {
    if tree.leaves() > 30 {
        return None;
    }
    let (mut lines, mut line) =
        (Vec::new(), tree.label(tree.root()).map_or(String::new(), |label| format!("{label} ")));
    // Each entry: a node, the margin of its later lines, and the next child to draw.
    let mut stack = vec![(tree.root(), " ".repeat(line.width()), 0)];
    while let Some((node, margin, next)) = stack.pop() {
        let Some(&child) = tree.children(node).get(next) else { continue };
        let is_last = next + 1 == tree.children(node).len();
        let rho = tree.correlation(child).map(|rho| {
            if undetermined.contains(&child) { "?".into() } else { words::fixed(rho, 2) }
        });
        let support = tree.support(child).map(|share| format!("({:.0}%)", 100.0 * share));
        let parts = [rho, support, tree.label(child).map(words::printable)];
        let text = format!("─ {} ", parts.into_iter().flatten().collect::<Vec<String>>().join(" "));
        line += &format!(
            "{}{}{text}",
            if next == 0 { "" } else { &margin },
            if next == 0 {
                '┬'
            } else if is_last {
                '└'
            } else {
                '├'
            }
        );
        let inner =
            format!("{margin}{}{}", if is_last { ' ' } else { '│' }, " ".repeat(text.width()));
        stack.extend([(node, margin, next + 1), (child, inner, 0)]);
        if child < tree.leaves() {
            lines.push(std::mem::take(&mut line).trim_end().to_owned());
        }
    }
    lines.iter().all(|line| line.width() < WIDTH - 1).then_some(lines)
}
