//! What is said beside the rows' scores, which are themselves a table.

use super::{Detail, Page, notes, what_was_read};
use crate::{Cell, Document, Table};
use gltm_analysis::{Answer, Column, ScoresBody};

impl Page for Answer<ScoresBody> {
    fn page(&self, source: &str, detail: Detail) -> Document {
        let mut document = Document::new(&format!("The hidden nodes of {source}"));
        document.verdict("Each score is a hidden node's mean given the row, on a scale of mean 0 and variance 1.");
        what_was_read(&mut document, &self.sample, detail);
        document.heading("Reliability: each node's squared correlation with its scores");
        let mut table =
            Table::new("reliability", &["node", "reliability", "closest variable", "their r"]);
        for node in &self.body.nodes {
            let (variable, correlation) = &node.closest;
            table.row([
                Cell::text(&node.name),
                Cell::fixed(node.reliability, 3),
                Cell::text(variable),
                Cell::fixed(*correlation, 3),
            ]);
        }
        document.table(table);
        notes(&mut document, self);
        document
    }
}

/// Each node's scores, and then their standard errors.
fn numbers(body: &ScoresBody) -> impl Iterator<Item = (String, &Vec<Option<f64>>)> {
    let errors = body.nodes.iter().map(|node| (format!("{}_se", node.name), &node.standard_errors));
    body.nodes.iter().map(|node| (node.name.clone(), &node.scores)).chain(errors)
}

/// The columns of [`scores_csv`], with NaN for rows that were left out.
pub fn scores_columns(body: &ScoresBody) -> Vec<Column> {
    let columns = numbers(body).map(|(name, values)| {
        Column::numbers(&name, values.iter().map(|value| value.unwrap_or(f64::NAN)))
    });
    std::iter::once(Column::text(&body.identifier, &body.rows)).chain(columns).collect()
}

/// The scores as CSV: the rows' names, each node's scores, and then their standard errors.
pub fn scores_csv(body: &ScoresBody) -> String {
    let (names, columns): (Vec<String>, Vec<_>) = numbers(body).unzip();
    let mut writer = csv::Writer::from_writer(Vec::new());
    let header = std::iter::once(&body.identifier)
        .chain(&names)
        .map(|name| crate::csv_text(name).into_owned());
    writer.write_record(header).expect("writing to memory");
    for (row, name) in body.rows.iter().enumerate() {
        let numbers = columns
            .iter()
            .map(|column| column[row].map_or(String::new(), |value| (value as f32).to_string()));
        writer
            .write_record(std::iter::once(crate::csv_text(name).into_owned()).chain(numbers))
            .expect("rows as long as the header");
    }
    String::from_utf8(writer.into_inner().expect("writing to memory")).expect("text")
}
