//! What each command's answer says, in words that need no thesis.

mod changes;
mod constraints;
mod cva;
mod cva_figures;
mod evidence;
mod factors;
mod fit;
mod links;
mod mend;
mod methods;
mod scales;
mod scores;
mod test;
mod trees;

pub use scores::{scores_columns, scores_csv};

use crate::{Cell, Document, Table, words};
use gltm_analysis::{Answer, CovariateInfo, Levels, Outcome, SampleInfo};
use itertools::Itertools;

/// The most sets of levels that are listed.
const SHOWN_SCALES: usize = 4;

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

impl Page for Outcome {
    fn page(&self, source: &str, detail: Detail) -> Document {
        match self {
            Self::Test(answer) => answer.page(source, detail),
            Self::Fit(answer) => answer.page(source, detail),
            Self::Scores(answer) => answer.page(source, detail),
            Self::Search(answer) => answer.page(source, detail),
            Self::Factors(answer) => answer.page(source, detail),
            Self::Mend(answer) => answer.page(source, detail),
            Self::Posterior(answer) => answer.page(source, detail),
            Self::Tetrads(answer) => answer.page(source, detail),
            Self::Constraints(answer) => answer.page(source, detail),
            Self::Cva(answer) => answer.page(source, detail),
        }
    }
}

fn what_was_read(document: &mut Document, sample: &SampleInfo, detail: Detail) {
    let (n, read, m) =
        (words::count(sample.n), words::count(sample.rows_read), sample.variables.len());
    let columns = sample.kind.columns;
    let what = match sample.kind.summary {
        Some(summary) => format!("the {summary} (n = {n}) of {m} {columns}"),
        None => format!("{n} of {read} rows and {m} {columns}"),
    };
    let groups = sample.independent_groups.map_or(String::new(), |count| {
        format!(" The rows count as {} independent groups.", words::count(count))
    });
    let covariates =
        covariates(sample).map_or(String::new(), |list| format!(" Allowed for: {list}."));
    document.paragraph(format!(
        "Used {what}: {}.{groups}{covariates}",
        words::names(&sample.variables, 9)
    ));
    let scale = |Levels { variables, levels }: &Levels| match sample.levels.len() {
        1 => levels.join(" < "),
        _ => format!("{} in {}", levels.join(" < "), words::names(variables, 3)),
    };
    if !sample.levels.is_empty() {
        let more = if sample.levels.len() > SHOWN_SCALES { "; and others" } else { "" };
        document.paragraph(format!(
            "Levels found: {}{more}.",
            sample.levels.iter().take(SHOWN_SCALES).map(scale).join("; ")
        ));
    }
    if detail == Detail::Full && !sample.labels.is_empty() {
        let mut labels = Table::new("labels", &["variable", "label"]);
        let labelled =
            sample.variables.iter().filter_map(|name| Some([name, sample.labels.get(name)?]));
        labelled.for_each(|row| labels.row(row.map(Cell::text)));
        document.folded("The variables' labels", |document| document.table(labels));
    }
}

/// "age (linear), site (4 categories)".
fn covariates(sample: &SampleInfo) -> Option<String> {
    let one = |CovariateInfo { name, categories, levels }: &CovariateInfo| match categories {
        Some(count) => format!("{name} ({count} categories: {})", crate::words::names(levels, 5)),
        None => format!("{name} (linear)"),
    };
    (!sample.covariates.is_empty()).then(|| sample.covariates.iter().map(one).join(", "))
}

fn notes<T>(document: &mut Document, answer: &Answer<T>) {
    let mut shown = answer.notes.iter().filter(|note| !note.value.explains_a_key()).peekable();
    if shown.peek().is_some() {
        document.heading("Notes");
    }
    shown.for_each(|note| document.item(&note.message));
}
