//! The changes that mend a model.

use super::changes::in_words;
use super::{Detail, Page, fit, links, methods, notes, trees, what_was_read};
use crate::words::fixed;
use crate::{Cell, Document, Table};
use gltm_analysis::{Answer, MendBody, Opt, Settings, Standing, Step, Stop};
use itertools::Itertools;

impl Page for Answer<MendBody> {
    fn page(&self, source: &str, detail: Detail) -> Document {
        let (body, mut document) =
            (&self.body, Document::new(&format!("A model mended to fit {source}")));
        document.verdict(outcome(body, &self.settings.shared));
        what_was_read(&mut document, &self.sample, detail);
        if !body.steps.is_empty() {
            document.heading("The changes, each with the fit after it");
            document.table(path(body));
            body.steps
                .iter()
                .zip(1..)
                .flat_map(|(step, number)| remarks(step, number))
                .for_each(|remark| document.item(remark));
            holdouts(&mut document, &body.steps);
        }
        document.heading(format!("How close is the {} now?", fit::noun(Some(&body.fit))));
        document.paragraph(format!(
            "{} {}",
            fit::residuals_in_words(&body.fit),
            fit::indices(&body.fit)
        ));
        if detail == Detail::Full {
            fit::for_a_paper(&mut document, &body.fit, &[], &self.sample, &[]);
            fit::in_full(&mut document, &body.fit);
        } else {
            if body.outgroup.is_some() || body.fit.scales.reliability.is_empty() {
                fit::tree(&mut document, &body.fit, &[], detail);
            }
            links::show(&mut document, &body.fit, detail, false);
        }
        document.heading("The model, ready to paste");
        document.verbatim(body.model.lines().map(String::from));
        notes(&mut document, self);
        let search = if body.was_given { "" } else { methods::SEARCH };
        methods::write(
            &mut document,
            self,
            detail,
            Some(&body.fit),
            &[search, methods::TEST, methods::MEND],
        );
        document
    }
}

fn outcome(body: &MendBody, settings: &Settings) -> String {
    let (p, count) = (trees::in_brackets(body.p_value), body.steps.len());
    let model = match (count, body.was_given) {
        (0, true) => format!("the {} as given", fit::noun(Some(&body.fit))),
        (0, false) => "the best tree".into(),
        (1, _) => "after 1 change, the model".into(),
        _ => format!("after {count} changes, the model"),
    };
    match body.stopped {
        Stop::Passes if count == 0 && body.was_given => {
            format!("NOTHING TO MEND: {model} is not rejected{p}.")
        }
        Stop::Passes => format!(
            "{}: {model} is not rejected{p}. It was chosen to fit these data, so that confirms nothing.",
            if count == 0 { "NOTHING TO MEND" } else { "MENDED" }
        ),
        Stop::Most => format!(
            "STILL REJECTED: {model} does not fit{p}. That is the limit that {} sets.",
            settings.idiom.name(Opt::Most)
        ),
        Stop::Negligible => format!(
            "CLOSE ENOUGH: {model} is still rejected{p}, but the misfit left is negligible."
        ),
        Stop::NoChange => {
            format!("STILL REJECTED: {model} does not fit{p}, and no further change helps.")
        }
        Stop::Inconclusive => format!(
            "INCONCLUSIVE: {model} cannot be judged, since {}{p}.",
            body.reason.as_ref().map_or("", |reason| &reason.message)
        ),
    }
}

fn path(body: &MendBody) -> Table {
    let size = if body.outgroup.is_some() { "share" } else { "size" };
    let mut table = Table::new("steps", &["", size, "χ²", "scaled", "df", "p", "change"]);
    let standing = |after: &Standing| {
        [
            Cell::fixed(after.chi_square, 1),
            Cell::fixed(after.scaled.chi_square, 1),
            Cell::count(after.df),
            Cell::p_value(after.p_value),
        ]
    };
    let first = if body.was_given { "as given" } else { "the best tree" };
    let mut add = |number: usize, size: Option<f64>, after: &Standing, words: &str| {
        let cells = [Cell::count(number), Cell::fixed(size, 3)].into_iter().chain(standing(after));
        table.row(cells.chain([Cell::text(words)]));
    };
    add(0, None, &body.start, first);
    for (Step { change, after, .. }, number) in body.steps.iter().zip(1..) {
        let size = match body.outgroup {
            Some(_) => change.share.and_then(|share| share.share),
            None => Some(change.estimate),
        };
        add(number, size, after, &in_words(change));
    }
    table
}

/// What the data leave open about a change.
fn remarks(Step { change, ties, .. }: &Step, number: usize) -> Vec<String> {
    let interval = change.share.and_then(|share| share.share_interval).map(|(low, high)| {
        format!(
            "The share of change {number} has the 95% interval {} to {}.",
            fixed(low, 3),
            fixed(high, 3)
        )
    });
    let unknown = (!change.identified).then(|| {
        format!("Change {number} joins branches so close that neither its direction nor its share is identified. The model has a residual correlation for it.")
    });
    let is_reversed = ties
        .iter()
        .any(|other| change.share.is_some() && other.share.is_some() && other.to != change.to);
    let tied = (!ties.is_empty()).then(|| {
        let direction = if is_reversed { ", so its direction is not identified" } else { "" };
        format!(
            "The data cannot tell change {number} from these{direction}: {}.",
            ties.iter().map(in_words).join("; ")
        )
    });
    [interval, unknown, tied].into_iter().flatten().collect()
}

fn holdouts(document: &mut Document, steps: &[Step]) {
    let Some(halves) = steps.iter().find_map(|step| Some(step.holdout?.halves)) else { return };
    document.heading("Do they hold up in rows that did not choose them?");
    document.paragraph(format!("Each of {halves} random halves of the rows chose a change for itself, and the other half tested it."));
    let mut table = Table::new("halves", &["change", "chosen by", "confirmed", "reading"]);
    for (step, number) in steps.iter().zip(1..) {
        let Some(held) = step.holdout else { continue };
        let reading = match 10 * held.confirmed / held.halves {
            8.. => "holds up",
            _ if held.plain == held.halves => "real, but others do as well",
            5.. => "mostly holds up",
            _ => "may be chance",
        };
        let counts = [number, held.chosen, held.confirmed].map(Cell::count);
        table.row(counts.into_iter().chain([Cell::text(reading)]));
    }
    document.table(table);
}
