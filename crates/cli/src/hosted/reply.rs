//! An answer in the forms that a host shows.

use super::{Column, Failure, Idiom};
use crate::flags::Files;
use crate::output::Output;
use gltm_analysis::Outcome;
use gltm_report::{Detail, Document, Page};
use serde_json::Value;
use std::path::{Path, PathBuf};

/// The answer to a [call](super::Call). Each form is made when it is asked for.
pub struct Reply {
    content: Content,
    output: Output,
}

enum Content {
    Outcome(Outcome),
    Simulation(Value),
}

/// The whole report on an answer.
pub struct Report {
    /// As a page.
    pub html: String,
    /// Its tables by name. The first holds the rows of `scores` or `simulate`.
    pub tables: Vec<(String, Vec<Column>)>,
}

impl Reply {
    pub(super) fn of_outcome(outcome: Outcome, output: Output) -> Self {
        Self { content: Content::Outcome(outcome), output }
    }

    pub(super) fn of_simulation(answer: Value, output: Output) -> Self {
        Self { content: Content::Simulation(answer), output }
    }

    /// What `--json` prints, on one line.
    pub fn json(&self) -> String {
        match &self.content {
            Content::Outcome(outcome) => {
                serde_json::to_string(outcome).expect("keys that are text")
            }
            Content::Simulation(answer) => answer.to_string(),
        }
    }

    /// The same as a tree of values.
    pub fn value(&self) -> Value {
        match &self.content {
            Content::Outcome(outcome) => serde_json::to_value(outcome).expect("keys that are text"),
            Content::Simulation(answer) => answer.clone(),
        }
    }

    /// What the screen shows.
    pub fn text(&self) -> String {
        self.page(Detail::Screen).to_text()
    }

    /// The page and its tables.
    pub fn report(&self) -> Report {
        let rows = match &self.content {
            Content::Outcome(Outcome::Scores(answer)) => {
                Some(("scores".into(), gltm_report::scores_columns(&answer.body)))
            }
            Content::Outcome(_) => None,
            Content::Simulation(answer) => Some(("rows".into(), simulated_columns(answer))),
        };
        let page = self.page(Detail::Full);
        let tables = page.tables().map(|table| (table.id.clone(), table.columns()));
        Report { html: page.to_html(), tables: rows.into_iter().chain(tables).collect() }
    }

    /// The files that it was made from.
    pub fn inputs(&self) -> &[PathBuf] {
        self.output.inputs()
    }

    fn page(&self, detail: Detail) -> Document {
        match &self.content {
            Content::Outcome(outcome) => outcome.page(&self.output.source, detail),
            Content::Simulation(answer) => {
                let mut page = Document::new("Simulated rows");
                page.paragraph(format!(
                    "{} Gaussian rows were drawn from this model:",
                    answer["sample"]["n"]
                ));
                page.verbatim(
                    answer["tree"].as_str().unwrap_or_default().lines().map(String::from),
                );
                page
            }
        }
    }
}

fn simulated_columns(answer: &Value) -> Vec<Column> {
    let [names, rows] = [&answer["sample"]["variables"], &answer["rows"]]
        .map(|list| list.as_array().map_or(&[][..], Vec::as_slice));
    let column = |(at, name): (usize, &Value)| {
        Column::numbers(
            name.as_str().unwrap_or_default(),
            rows.iter().filter_map(|row| row[at].as_f64()),
        )
    };
    names.iter().enumerate().map(column).collect()
}

/// Saves a page as `--report` does: whole or not at all, and never over one of these inputs.
pub fn save_report(html: String, path: PathBuf, inputs: &[PathBuf]) -> Result<(), Failure> {
    let inputs: Vec<&Path> = inputs.iter().map(PathBuf::as_path).collect();
    let files = Files { report: Some(path.clone()), export: None };
    Ok(Output::new(files, None, &inputs, Idiom::KEYWORDS)?.write(&[(path, html)])?)
}
