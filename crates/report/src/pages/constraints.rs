//! A tree's constraints.

use super::{Detail, Page, notes};
use crate::words::{count, significant};
use crate::{Cell, Document, Table};
use gltm_analysis::{Answer, ConstraintRow, ConstraintsBody, Idiom, Opt};

impl Page for Answer<ConstraintsBody> {
    fn page(&self, _: &str, _: Detail) -> Document {
        let (found, mut document) =
            (&self.body.constraints, Document::new("The constraints of a tree"));
        let model = if found.positive {
            "the tree's model with positive correlations, PO+(T)"
        } else {
            "the tree's model, M(T)"
        };
        match found.member {
            Some(true) => document.verdict(format!("MEMBER: the matrix lies in {model}.")),
            Some(false) => {
                document.verdict(format!("NOT A MEMBER: the matrix lies outside {model}."))
            }
            None => document.verdict(format!("The constraints of {model}.")),
        }
        document.paragraph(format!(
            "The tree has {} leaves and {} edges, which is the model's dimension.",
            count(self.sample.variables.len()),
            count(found.dimension)
        ));
        document.item(format!(
            "Triples, each with a positivity and a tripod inequality: {}.",
            count(found.tripod)
        ));
        document.item(format!("Tetrad inequalities: {}.", count(found.tetrad_inequalities)));
        document.item(format!(
            "Tetrad equalities: {}, of which {} are independent.",
            count(found.tetrad_equalities),
            count(found.independent_equalities)
        ));
        match found.member {
            Some(true) => {
                document.heading("Edge correlations that produce it");
                let mut table = Table::new("edges", &["edge to", "from", "correlation"]);
                found.edges.iter().for_each(|edge| {
                    table.row([
                        Cell::text(&edge.node),
                        Cell::text(&edge.parent),
                        Cell::fixed(edge.correlation, 6),
                    ])
                });
                document.table(table);
            }
            Some(false) => {
                document.heading(format!(
                    "The worst {} of the {} constraints that it breaks",
                    found.violations.len(),
                    count(found.violation_count)
                ));
                let mut table = Table::new("violations", &["kind", "off by", "what must hold"]);
                for row in &found.violations {
                    table.row([
                        Cell::text(row.kind.replace('_', " ")),
                        Cell::number(row.amount, significant),
                        Cell::text(&row.formula),
                    ]);
                }
                document.table(table);
            }
            None => {
                let say = self.settings.shared.idiom;
                let inequalities = found.tripod + found.tetrad_inequalities;
                list(
                    &mut document,
                    say,
                    "Equalities that determine the tree",
                    &found.defining,
                    found.defining.len() == self.settings.shared.top,
                );
                list(
                    &mut document,
                    say,
                    "A basis of all equalities",
                    &found.basis,
                    found.basis.len() < found.independent_equalities,
                );
                list(
                    &mut document,
                    say,
                    "Inequalities (a tripod implies positivity)",
                    &found.inequalities,
                    (found.inequalities.len() as u128) < inequalities,
                );
            }
        }
        notes(&mut document, self);
        document
    }
}

fn list(document: &mut Document, say: Idiom, heading: &str, rows: &[ConstraintRow], is_cut: bool) {
    if !rows.is_empty() {
        document.heading(match is_cut {
            true => format!("{heading}: the first few; {} shows more", say.name(Opt::Top)),
            false => heading.into(),
        });
        document.verbatim(rows.iter().map(|row| row.formula.clone()));
    }
}
