//! The answers of gltm as text, HTML, Markdown, SVG and CSV.
//!
//! An answer becomes a [`Document`], and every format is written from that, so they cannot
//! disagree. This crate does not know how an answer was computed.
//!
//! ```
//! use gltm_report::{Cell, Document, Table};
//!
//! let mut table = Table::new("edges", &["variable", "correlation"]);
//! table.row([Cell::text("<b>x1</b>"), Cell::fixed(0.7719, 2)]);
//! let mut document = Document::new("A fit");
//! document.table(table);
//! assert!(document.to_text().contains("<b>x1</b>"));
//! assert!(!document.to_html().contains("<b>x1"));
//! ```

mod document;
mod html;
mod pages;
pub mod plot;
mod sketch;
mod table;
mod text;
mod words;

pub use document::{Document, Figure};
pub use pages::{Detail, Page, scores_columns, scores_csv};
pub use table::{Cell, Table, csv_text};
