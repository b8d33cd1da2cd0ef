//! What each command's answer says, in words that need no thesis.

mod constraints;
mod cva;
mod cva_figures;
mod evidence;
mod fit;
mod methods;
mod test;
mod trees;

use crate::{Document, words};
use gltm_analysis::{Answer, SampleInfo};

/// How much to say.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Detail {
    /// About one screen, without figures.
    Screen,
    /// Every table and figure, and the methods.
    Full,
}

/// An answer that can be laid out.
pub trait Page {
    /// The answer as a document. `source` names the data in its title.
    fn page(&self, source: &str, detail: Detail) -> Document;
}

fn what_was_read(document: &mut Document, sample: &SampleInfo) {
    let (n, read, m) =
        (words::count(sample.n), words::count(sample.rows_read), sample.variables.len());
    let what = match sample.kind {
        "correlation_matrix" => format!("the correlation matrix (n = {n}) of {m} variables"),
        "covariance_matrix" => format!("the covariance matrix (n = {n}) of {m} variables"),
        "ordinal" => format!("{n} of {read} rows and {m} ordinal items"),
        _ => format!("{n} of {read} rows and {m} variables"),
    };
    let groups = sample.independent_groups.map_or(String::new(), |count| {
        format!(" The rows count as {} independent groups.", words::count(count))
    });
    document.paragraph(format!("Used {what}: {}.{groups}", words::names(&sample.variables, 9)));
}

fn notes<T>(document: &mut Document, answer: &Answer<T>) {
    // The verdict has already given the reason, and a page has no empty keys to explain.
    let mut shown = answer
        .notes
        .iter()
        .filter(|note| !matches!(note.code, "inconclusive" | "not_requested"))
        .peekable();
    if shown.peek().is_some() {
        document.heading("Notes");
    }
    shown.for_each(|note| document.item(&note.message));
}
