//! What an answer says, before it has a format.

use crate::Table;
use crate::words::printable;

/// A drawing with its caption.
#[derive(Clone, Debug, PartialEq)]
pub struct Figure {
    /// The stem of its file's name.
    pub id: String,
    /// What it shows.
    pub caption: String,
    /// A whole SVG document.
    pub svg: String,
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Block {
    Verdict(String),
    Heading(String),
    /// What follows, up to the next [`Block::Unfold`], is hidden on a page until it is asked for.
    Fold(String),
    Unfold,
    Paragraph(String),
    Item(String),
    Verbatim(Vec<String>),
    Table(Table),
    Figure(Figure),
}

/// Paragraphs, tables and figures in order.
#[derive(Clone, Debug, PartialEq)]
pub struct Document {
    pub(crate) title: String,
    pub(crate) blocks: Vec<Block>,
    /// Tables that are too long to show, and are only saved.
    attachments: Vec<Table>,
}

impl Document {
    /// An empty document.
    pub fn new(title: &str) -> Self {
        Self { title: printable(title), blocks: Vec::new(), attachments: Vec::new() }
    }

    /// Adds the sentence that matters most.
    pub fn verdict(&mut self, text: impl AsRef<str>) {
        self.blocks.push(Block::Verdict(printable(text.as_ref())));
    }

    /// Starts a section.
    pub fn heading(&mut self, text: impl AsRef<str>) {
        self.blocks.push(Block::Heading(printable(text.as_ref())));
    }

    /// Adds a section that a page keeps folded.
    pub fn folded(&mut self, title: impl AsRef<str>, fill: impl FnOnce(&mut Self)) {
        self.blocks.push(Block::Fold(printable(title.as_ref())));
        fill(self);
        self.blocks.push(Block::Unfold);
    }

    /// Adds a paragraph.
    pub fn paragraph(&mut self, text: impl AsRef<str>) {
        self.blocks.push(Block::Paragraph(printable(text.as_ref())));
    }

    /// Adds an item of a list.
    pub fn item(&mut self, text: impl AsRef<str>) {
        self.blocks.push(Block::Item(printable(text.as_ref())));
    }

    /// Adds lines that must not be wrapped.
    pub fn verbatim(&mut self, lines: impl IntoIterator<Item = String>) {
        self.blocks.push(Block::Verbatim(lines.into_iter().map(|line| printable(&line)).collect()));
    }

    /// Adds a table, unless it is empty.
    pub fn table(&mut self, table: Table) {
        self.blocks.extend((!table.rows.is_empty()).then_some(Block::Table(table)));
    }

    /// Adds a table that is saved by [`Document::files`] but not shown.
    pub fn attach(&mut self, table: Table) {
        self.attachments.push(table);
    }

    /// Adds a figure.
    pub fn figure(&mut self, id: &str, caption: impl AsRef<str>, svg: String) {
        self.blocks.push(Block::Figure(Figure {
            id: id.into(),
            caption: printable(caption.as_ref()),
            svg,
        }));
    }

    /// The tables that are shown, and then the attached ones.
    pub fn tables(&self) -> impl Iterator<Item = &Table> {
        let shown = self
            .blocks
            .iter()
            .filter_map(|block| if let Block::Table(table) = block { Some(table) } else { None });
        shown.chain(&self.attachments)
    }

    /// The name and content of a CSV file for each table and an SVG file for each figure.
    pub fn files(&self) -> Vec<(String, String)> {
        let figure = |block: &Block| match block {
            Block::Figure(Figure { id, svg, .. }) => Some((format!("{id}.svg"), svg.clone())),
            _ => None,
        };
        let tables = self.tables().map(|table| (format!("{}.csv", table.id), table.to_csv()));
        tables.chain(self.blocks.iter().filter_map(figure)).collect()
    }

    /// Markdown for text that is the project's own, with the figures' files in `folder`.
    pub fn to_markdown(&self, folder: &str) -> String {
        let wrap =
            |text: &str| textwrap::fill(text, textwrap::Options::new(100).break_words(false));
        let block = |block: &Block| match block {
            Block::Verdict(text) => format!("\n**{text}**\n"),
            Block::Unfold => String::new(),
            Block::Heading(text) | Block::Fold(text) => format!("\n## {text}\n"),
            Block::Paragraph(text) => format!("\n{}\n", wrap(text)),
            Block::Item(text) => format!("\n- {}\n", wrap(text).replace('\n', "\n  ")),
            Block::Verbatim(lines) => format!("\n```text\n{}\n```\n", lines.join("\n")),
            Block::Table(table) => format!("\n{}", table.to_markdown()),
            Block::Figure(Figure { id, caption, .. }) => {
                format!("\n![{id}]({folder}{id}.svg)\n\n{}\n", wrap(caption))
            }
        };
        format!("# {}\n{}", self.title, self.blocks.iter().map(block).collect::<String>())
    }
}
