//! Documents as one page that needs no network.

use crate::document::{Block, Document};
use minijinja::value::{Serde, Value};
use minijinja::{Environment, context};

impl Document {
    /// A self-contained page. The template escapes all text; figures escape their own.
    pub fn to_html(&self) -> String {
        let block = |block: &Block| match block {
            Block::Verdict(text) => context! { kind => "verdict", text => text.as_str() },
            Block::Heading(text) => context! { kind => "heading", text => text.as_str() },
            Block::Fold(text) => context! { kind => "fold", text => text.as_str() },
            Block::Unfold => context! { kind => "unfold" },
            Block::Paragraph(text) => context! { kind => "paragraph", text => text.as_str() },
            Block::Item(text) => context! { kind => "item", text => text.as_str() },
            Block::Verbatim(lines) => context! { kind => "verbatim", text => lines.join("\n") },
            Block::Table(table) => {
                let class =
                    |column: usize| if table.is_numeric(column) { "number" } else { "text" };
                let header: Vec<_> = table.header.iter().zip((0..).map(class)).collect();
                let rows = table
                    .rows
                    .iter()
                    .map(|row| row.iter().map(|cell| &cell.shown).zip((0..).map(class)).collect());
                let rows: Vec<Vec<_>> = rows.collect();
                context! { kind => "table", id => table.id.as_str(), header => Serde(header), rows => Serde(rows), csv => table.to_csv() }
            }
            Block::Figure(figure) => {
                let svg = Value::from_safe_string(figure.svg.clone());
                context! { kind => "figure", id => figure.id.as_str(), text => figure.caption.as_str(), svg }
            }
        };
        let page = context! { title => self.title.as_str(), blocks => self.blocks.iter().map(block).collect::<Vec<Value>>() };
        // The name's ending is what turns escaping on.
        let rendered = Environment::new().render_named_str(
            "report.html",
            include_str!("../templates/report.html"),
            page,
        );
        rendered.expect("the template is part of the crate")
    }
}
