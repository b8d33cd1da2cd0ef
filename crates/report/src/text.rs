//! Documents and small trees for a terminal.

use crate::document::{Block, Document};
use crate::{Table, words};
use comfy_table::CellAlignment;
use gltm_tree::Network;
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

/// The edges with one line a leaf, unless that would not fit a screen.
pub(crate) fn sketch(network: &Network, undetermined: &[usize]) -> Option<Vec<String>> {
    if network.leaves() > 30 {
        return None;
    }
    let tops = network.tops().iter().filter(|&&top| !network.children(top).is_empty());
    let name = |top: usize| {
        network.label(top).map_or(String::new(), |label| words::printable(label) + " ")
    };
    let width = tops.clone().map(|&top| name(top).width()).max().unwrap_or(0);
    let padded = |top: usize| name(top) + &" ".repeat(width - name(top).width());
    let mut lines: Vec<String> =
        tops.flat_map(|&top| sketch_below(network, top, padded(top), undetermined)).collect();
    lines.extend(
        network
            .tops()
            .iter()
            .filter(|&&top| top < network.leaves())
            .map(|&leaf| name(leaf).trim_end().into()),
    );
    lines.iter().all(|line| line.width() < WIDTH - 1).then_some(lines)
}

fn sketch_below(
    tree: &Network,
    top: usize,
    mut line: String,
    undetermined: &[usize],
) -> Vec<String> {
    let mut lines = Vec::new();
    // Each entry: a node, the margin of its later lines, and the next child to draw.
    let mut stack = vec![(top, " ".repeat(line.width()), 0)];
    while let Some((node, margin, next)) = stack.pop() {
        let Some(&child) = tree.children(node).get(next) else { continue };
        let is_last = next + 1 == tree.children(node).len();
        let rho = tree.edge_to(child).and_then(|edge| {
            let rho = tree.terms()[edge].value?;
            Some(if undetermined.contains(&edge) { "?".into() } else { words::fixed(rho, 2) })
        });
        let support = tree
            .as_tree()
            .and_then(|tree| tree.support(child))
            .map(|share| format!("({:.0}%)", 100.0 * share));
        let parts = [rho, support, tree.label(child).map(words::printable)];
        let text = format!("─ {} ", parts.into_iter().flatten().collect::<Vec<String>>().join(" "));
        let fork = match (next, is_last) {
            (0, true) => '─',
            (0, false) => '┬',
            (_, true) => '└',
            (_, false) => '├',
        };
        line += &format!("{}{fork}{text}", if next == 0 { "" } else { &margin });
        let inner =
            format!("{margin}{}{}", if is_last { ' ' } else { '│' }, " ".repeat(text.width()));
        stack.extend([(node, margin, next + 1), (child, inner, 0)]);
        if tree.children(child).is_empty() {
            lines.push(std::mem::take(&mut line).trim_end().to_owned());
        }
    }
    lines
}
