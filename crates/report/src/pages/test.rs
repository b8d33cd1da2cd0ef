//! The verdict, how large the misfit is, and where.

use super::{Detail, Page, changes, evidence, fit, links, methods, notes, trees, what_was_read};
use crate::words::{self, p_is};
use crate::{Cell, Document, Table};
use gltm_analysis::blocks::{Comparison, EdgeFault, FitBlock, PairFault, Size};
use gltm_analysis::{Answer, Method, Settings, TestBody, Verdict};
use itertools::Itertools;

impl Page for Answer<TestBody> {
    fn page(&self, source: &str, detail: Detail) -> Document {
        let (body, alpha) = (&self.body, self.settings.shared.alpha);
        let mut document = Document::new(&format!("A latent tree test of {source}"));
        let noun = fit::noun(body.fit.as_ref());
        let is_single = body.method == Method::Given && body.trees_fitted <= 1;
        document.verdict(match is_single {
            true => verdict_on_one(body),
            false => trees::verdict_on_many(
                body.verdict,
                body.p_value,
                body.reason.as_ref(),
                body.method,
                &body.candidates,
            ),
        });
        what_was_read(&mut document, &self.sample, detail);
        if !is_single {
            let settings = &self.settings.shared;
            trees::candidates(
                &mut document,
                &body.candidates,
                body.method,
                body.trees_fitted,
                settings,
                detail,
            );
            comparisons(&mut document, &body.comparisons, alpha);
        }
        if let Some(block) = &body.fit {
            document.heading(match is_single {
                true => "How large is the misfit?".into(),
                false => format!("How large is the misfit of the best {noun}?"),
            });
            document.paragraph(format!("{} {}", size_in_words(body, block), fit::indices(block)));
            let failing =
                body.misfit.worst_pairs.iter().filter(|pair| pair.p_value <= alpha).collect_vec();
            if detail == Detail::Full {
                fit::for_a_paper(&mut document, block, &failing, &self.sample, &body.descriptives);
            } else {
                if block.variables.len() <= 12 || !is_single {
                    fit::tree(&mut document, block, &failing, detail);
                }
                links::show(&mut document, block, detail, false);
            }
            places(&mut document, body, &self.settings.shared, detail);
        }
        groups(&mut document, body);
        trees::nearby(&mut document, body.nearby.as_ref());
        if let Some(block) = body.fit.as_ref().filter(|_| detail == Detail::Full) {
            fit::in_full(&mut document, block);
            let lines = body.tree.iter().flat_map(|text| text.lines()).map(String::from);
            document.folded(format!("The {noun} as text"), |document| document.verbatim(lines));
        }
        document.folded(
            format!("Evidence from the {noun}'s constraints (not used for the verdict)"),
            |document| {
                evidence::in_brief(document, &body.posterior, body.tetrads.as_ref(), detail);
            },
        );
        notes(&mut document, self);
        let parts = [
            (body.method != Method::Given).then_some(methods::SEARCH),
            (body.misfit.flips > 0).then_some(methods::TEST),
            (!body.explanations.is_empty()).then_some(methods::EXPLANATIONS),
            (!body.comparisons.is_empty()).then_some(methods::NESTED),
            (body.posterior.triple_count > 0).then_some(methods::EVIDENCE),
        ];
        methods::write(
            &mut document,
            self,
            detail,
            body.fit.as_ref(),
            &parts.into_iter().flatten().collect_vec(),
        );
        document
    }
}

fn verdict_on_one(body: &TestBody) -> String {
    let (p, noun) = (trees::in_brackets(body.p_value), fit::noun(body.fit.as_ref()));
    match body.verdict {
        Verdict::Rejected if body.misfit.size == Some(Size::Tiny) => {
            format!(
                "REJECTED, BUT CLOSE: the data depart from the {noun} by more than chance{p}, yet by very little."
            )
        }
        Verdict::Rejected => format!("REJECTED: the {noun} does not fit these data{p}."),
        Verdict::NotRejected => format!(
            "NOT REJECTED: the data are consistent with the {noun}{p}. Other {noun}s may fit too."
        ),
        Verdict::Inconclusive => {
            format!(
                "INCONCLUSIVE: {}{p}.",
                body.reason.as_ref().map_or("", |reason| &reason.message)
            )
        }
    }
}

fn comparisons(document: &mut Document, all: &[Comparison], alpha: f64) {
    let mut table = Table::new("comparisons", &["smaller", "larger", "Δχ²", "Δdf", "p", "reading"]);
    for one in all {
        let reading = if one.p_value <= alpha {
            "the larger fits better"
        } else {
            "the smaller may be enough"
        };
        let numbers = [
            Cell::count(one.smaller),
            Cell::count(one.larger),
            Cell::fixed(one.chi_square, 1),
            Cell::count(one.df),
        ];
        table.row(numbers.into_iter().chain([Cell::p_value(one.p_value), Cell::text(reading)]));
    }
    if !all.is_empty() {
        document.heading("Nested models (p is calibrated on these data, and not taken from Δχ²)");
        document.table(table);
    }
}

fn size_in_words(body: &TestBody, block: &FitBlock) -> String {
    let word = match (body.verdict, body.misfit.size) {
        (Verdict::Inconclusive, _) | (_, None) => "",
        (Verdict::NotRejected, _) => "No more than chance gives. ",
        (_, Some(Size::Tiny)) => "Tiny. ",
        (_, Some(Size::Small)) => "Small. ",
        (_, Some(Size::Moderate)) => "Moderate. ",
        (_, Some(Size::Large)) => "Large. ",
    };
    let shown = match body.misfit.detectable_residual.filter(|_| body.verdict != Verdict::Rejected)
    {
        Some(1.0..) => " A fault in a single pair could not have been found.".into(),
        Some(least) => format!(
            " An error of {least:.*} in a typical pair's correlation would have been found four times in five.",
            if least < 0.1 { 3 } else { 2 }
        ),
        None => String::new(),
    };
    format!("{word}{}{shown}", fit::residuals_in_words(block))
}

fn places(document: &mut Document, body: &TestBody, settings: &Settings, detail: Detail) {
    let (misfit, verdict, noun) = (&body.misfit, body.verdict, fit::noun(body.fit.as_ref()));
    if misfit.size.is_none() {
        return;
    }
    if misfit.flips == 0 {
        return document.paragraph(format!(
            "The correlations meet the {noun}'s inequalities, and there is nothing else to test."
        ));
    }
    let question =
        if verdict == Verdict::Rejected { "Where does it fail?" } else { "Where is it weakest?" };
    let is_explained = !body.explanations.is_empty();
    if is_explained {
        document.heading(format!(
            "{question} (the best explanations; p allows for looking everywhere)"
        ));
        changes::explanations(document, &body.explanations, settings, detail);
    }
    if !is_explained || detail == Detail::Full {
        document.heading(match is_explained {
            true => "The worst pairs, variables and edges".into(),
            false => format!("{question} (the worst few; p allows for looking everywhere)"),
        });
        pairs_and_edges(document, body, settings.alpha, detail);
    }
    let violated = misfit.violated_triples.iter().filter(|triple| triple.p_value <= settings.alpha);
    for triple in violated.take(if detail == Detail::Full { usize::MAX } else { 2 }) {
        document.item(format!(
            "No tree can give the three correlations of {} ({}).",
            words::grouping(&triple.variables),
            p_is(triple.p_value)
        ));
    }
}

fn pairs_and_edges(document: &mut Document, body: &TestBody, alpha: f64, detail: Detail) {
    let (misfit, verdict, noun) = (&body.misfit, body.verdict, fit::noun(body.fit.as_ref()));
    let has_links = body.fit.as_ref().is_some_and(|fit| fit.network.as_tree().is_none());
    let reading = |pair: &PairFault| match (pair.p_value <= alpha, pair.shares_more) {
        (false, _) => "could be chance".into(),
        (true, true) => format!("share more than the {noun} allows"),
        (true, false) => format!("share less than the {noun} needs"),
    };
    let mut table =
        Table::new("pairs", &["pair", "observed r", &format!("{noun}'s r"), "p", "reading"]);
    for pair in &misfit.worst_pairs {
        let numbers = [
            Cell::fixed(pair.observed, 3),
            Cell::fixed(pair.implied, 3),
            Cell::p_value(pair.p_value),
        ];
        table.row(
            [Cell::text(pair.variables.join(", "))]
                .into_iter()
                .chain(numbers)
                .chain([Cell::text(reading(pair))]),
        );
    }
    document.table(table);
    let most = if detail == Detail::Full { usize::MAX } else { 2 };
    let leaves = misfit.worst_leaves.iter().filter(|leaf| leaf.p_value <= alpha);
    let leaves =
        leaves.map(|leaf| format!("{} ({})", leaf.variable, p_is(leaf.p_value))).join(", ");
    if !leaves.is_empty() {
        document.item(format!("Variables that fit worst: {leaves}."));
    }
    // Factors that are wrongly uncorrelated make their children seem related too, so they come first.
    let is_denied =
        |edge: &&EdgeFault| edge.between.as_ref().is_some_and(|[near, _]| *near == edge.node);
    let edges = misfit.worst_edges.iter().filter(|edge| edge.p_value <= alpha);
    for edge in edges.sorted_by_key(|edge| !is_denied(edge)).take(most) {
        let node = &edge.node;
        let what = match (&edge.between, has_links) {
            (Some([near, far]), false) => format!(
                "The edge to {node}: {near} and {far} are related in a way that it does not carry"
            ),
            (Some([near, far]), true) if near == node => {
                format!("{node} and {far} are related, which the model denies")
            }
            (Some([near, far]), true) => {
                format!("{near} and {far} are related in a way that {node} does not carry")
            }
            (None, false) => {
                format!("The edge to {node}: the data would need its correlation to pass ±1")
            }
            (None, true) => format!(
                "The data would need a negative variance or impossible correlations at {node}"
            ),
        };
        document.item(format!("{what} ({}).", p_is(edge.p_value)));
    }
    if verdict != Verdict::Rejected && misfit.worst_pairs.iter().any(|pair| pair.p_value <= alpha) {
        document.item("A pair stands out among the pairs, but not once the other ways to fail are allowed for too.");
    }
    if verdict == Verdict::Rejected && misfit.worst_pairs.iter().all(|pair| pair.p_value > alpha) {
        let diffuse = misfit
            .diffuse_p_value
            .filter(|&p| p <= alpha)
            .map_or(String::new(), |p| format!("; the misfit is spread out ({})", p_is(p)));
        document.item(format!("No single pair stands out{diffuse}."));
    }
}

pub(super) fn verdict_word(verdict: Verdict) -> &'static str {
    match verdict {
        Verdict::Rejected => "rejected",
        Verdict::NotRejected => "not rejected",
        Verdict::Inconclusive => "inconclusive",
    }
}

fn groups(document: &mut Document, body: &TestBody) {
    if body.groups.is_empty() {
        return;
    }
    document.heading("Each named group on its own (p allows for their number)");
    let mut table =
        Table::new("groups", &["group", "variables", "n", "SRMR", "p", "verdict", "worst pair"]);
    for group in &body.groups {
        table.row([
            Cell::text(&group.name),
            Cell::count(group.variables.len()),
            Cell::count(group.n),
            Cell::fixed(group.srmr, 3),
            Cell::p_value(group.p_value),
            Cell::text(verdict_word(group.verdict)),
            Cell::text(group.worst_pair.as_ref().map_or(String::new(), |pair| pair.join(", "))),
        ]);
    }
    document.table(table);
}
