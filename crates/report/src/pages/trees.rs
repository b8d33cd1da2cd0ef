//! Several trees: a search, a comparison, or a tree near a rejected one.

use super::test::verdict_word;
use super::{Detail, Page, evidence, fit, methods, notes, what_was_read};
use crate::words::{self, p_is};
use crate::{Cell, Document, Table};
use gltm_analysis::{Answer, Candidate, Difference, Method, Nearby, Opt, PValue, Reason, Said};
use gltm_analysis::{SearchBody, Settings, Verdict};
use itertools::Itertools;

impl Page for Answer<SearchBody> {
    fn page(&self, source: &str, detail: Detail) -> Document {
        let (body, mut document) =
            (&self.body, Document::new(&format!("A search for the latent tree of {source}")));
        document.verdict(verdict_on_many(
            body.verdict,
            body.p_value,
            body.reason.as_ref(),
            body.method,
            &body.candidates,
        ));
        if body.verdict == Verdict::Rejected {
            let say = self.settings.shared.idiom;
            document.paragraph(format!(
                "For a questionnaire, {} finds groups under freely correlated factors. For populations, {} adds admixtures.",
                say.set(Opt::Factors, "auto"),
                say.command_with("mend", Opt::Outgroup)
            ));
        }
        what_was_read(&mut document, &self.sample, detail);
        document.heading(match body.support.resamples {
            0 => "The best tree, with the correlation along each edge".into(),
            count => format!(
                "The best tree, with each edge's correlation and its support in {count} resamples"
            ),
        });
        fit::tree(&mut document, &body.fit, &[], detail);
        document.paragraph(format!(
            "{} {}",
            fit::residuals_in_words(&body.fit),
            fit::indices(&body.fit)
        ));
        let support = body.fit.edges.iter().filter_map(|edge| edge.support).collect_vec();
        match body.support.collapse {
            Some(least) => document.paragraph(format!(
                "Edges with support below {least} were contracted: {}.",
                body.support.collapsed
            )),
            None if support.iter().any(|&share| share < 0.7) => {
                let weak = support.iter().filter(|&&share| share < 0.7).count();
                document.paragraph(format!(
                    "Inner edges with support below 70%: {weak} of {}; {} contracts them.",
                    support.len(),
                    self.settings.shared.idiom.set(Opt::Collapse, 0.7)
                ));
            }
            None => (),
        }
        if let Some((given, difference)) = body.given.as_ref().zip(body.difference.as_ref()) {
            document.heading("Beside the given tree");
            document.paragraph(format!(
                "The verdict on the given tree is: {}{}.",
                verdict_word(given.verdict),
                in_brackets(given.p_value)
            ));
            differences(&mut document, difference);
        }
        candidates(
            &mut document,
            &body.candidates,
            body.method,
            body.trees_fitted,
            &self.settings.shared,
            detail,
        );
        if detail == Detail::Full {
            fit::in_full(&mut document, &body.fit);
        }
        document.folded(
            "Evidence from the constraints that all trees share (not used for the verdict)",
            |document| {
                evidence::in_brief(document, &body.posterior, None, detail);
            },
        );
        document.heading("Newick");
        document.verbatim([body.tree.clone()]);
        notes(&mut document, self);
        methods::write(
            &mut document,
            self,
            detail,
            Some(&body.fit),
            &[methods::SEARCH, methods::TEST, methods::EVIDENCE],
        );
        document
    }
}

pub(super) fn verdict_on_many(
    verdict: Verdict,
    p: Option<PValue>,
    reason: Option<&Said<Reason>>,
    method: Method,
    all: &[Candidate],
) -> String {
    let p = in_brackets(p);
    let passing = all.iter().filter(|candidate| candidate.in_confidence_set).count();
    match (verdict, method) {
        (Verdict::Inconclusive, _) => {
            format!("INCONCLUSIVE: {}{p}.", reason.map_or("", |reason| &reason.message))
        }
        (Verdict::Rejected, Method::Given) => {
            format!("REJECTED: none of the {} given trees fits these data{p}.", all.len())
        }
        (Verdict::Rejected, Method::Exhaustive) => format!("REJECTED: no tree fits these data{p}."),
        (Verdict::Rejected, _) => {
            format!("REJECTED: not even the best tree found fits these data{p}.")
        }
        (Verdict::NotRejected, Method::Given) => format!(
            "NOT REJECTED: the data are consistent with {passing} of the {} given trees{p}.",
            all.len()
        ),
        (Verdict::NotRejected, _) => {
            format!("NOT REJECTED: the data are consistent with a tree{p}.")
        }
    }
}

pub(super) fn candidates(
    document: &mut Document,
    all: &[Candidate],
    method: Method,
    fitted: usize,
    settings: &Settings,
    detail: Detail,
) {
    let (tested, passing) =
        (all.len(), all.iter().filter(|candidate| candidate.in_confidence_set).count());
    let level =
        words::fixed(100.0 * (1.0 - settings.alpha), if settings.alpha < 0.01 { 2 } else { 0 });
    document.heading("Which trees?");
    document.paragraph(match method {
        Method::Given => "The given trees, most likely first, and numbered in the order given.".into(),
        Method::Exhaustive => format!("Every binary tree was tested ({fitted}). Those that pass are a {level}% confidence set, which holds {passing}."),
        Method::Ranked => format!("Every binary tree was fitted ({fitted}), and of the {tested} most likely, {passing} pass the test."),
        Method::Heuristic => format!(
            "The search was heuristic. It tested the best tree and its closest rivals ({tested} in all), and the p-value is the \
             largest of theirs, which allows for learning the tree from the same rows."
        ),
    });
    let shown = if detail == Detail::Full || method == Method::Given {
        tested
    } else {
        settings.top.min(tested)
    };
    let fits_line = all.iter().all(|candidate| {
        candidate.topology.chars().count() <= if detail == Detail::Full { 160 } else { 70 }
    });
    // A search's trees are of one size, which the likelihood and both criteria rank alike.
    let has_sizes = method == Method::Given;
    let has_criteria = has_sizes && all.iter().all(|candidate| candidate.aic.is_some());
    let criteria = ["χ²", "df", "AIC", "BIC"]
        .into_iter()
        .take(2 * (usize::from(has_sizes) + usize::from(has_criteria)));
    let header =
        ["tree", "log-likelihood"].into_iter().chain(criteria.clone()).chain(["p", "passes", "T"]);
    let mut table =
        Table::new("candidates", &header.chain(fits_line.then_some("shape")).collect_vec());
    for (rank, candidate) in all[..shown].iter().enumerate() {
        let sizes = [
            Cell::fixed(candidate.chi_square, 1),
            Cell::count(candidate.df),
            Cell::fixed(candidate.aic, 1),
            Cell::fixed(candidate.bic, 1),
        ];
        let first = [
            Cell::count(candidate.given.filter(|_| method == Method::Given).unwrap_or(rank + 1)),
            Cell::fixed(candidate.log_likelihood, 1),
        ];
        let cells = [
            Cell::p_value(candidate.p_value),
            Cell::text(match candidate.verdict {
                Verdict::NotRejected => "yes",
                Verdict::Rejected => "no",
                Verdict::Inconclusive => "cannot tell",
            }),
            Cell::fixed(candidate.tetrad_statistic, 1),
        ];
        table.row(
            first
                .into_iter()
                .chain(sizes.into_iter().take(criteria.len()))
                .chain(cells)
                .chain(fits_line.then(|| Cell::text(candidate.topology.replace('\n', "; ")))),
        );
    }
    document.table(table);
    if shown < tested {
        document.paragraph(format!(
            "These are the {shown} most likely; {} shows more.",
            settings.idiom.name(Opt::Top)
        ));
    }
}

pub(super) fn in_brackets(p: Option<PValue>) -> String {
    p.map_or(String::new(), |p| format!(" ({})", p_is(p)))
}

pub(super) fn nearby(document: &mut Document, nearby: Option<&Nearby>) {
    let Some(nearby) = nearby else { return };
    document.heading("Does a nearby tree fit?");
    let p = in_brackets(nearby.p_value);
    document.paragraph(match nearby.verdict {
        _ if nearby.difference == Difference::default() => {
            "No. Moving branches does not improve on the given tree.".into()
        }
        Verdict::Rejected => {
            format!("No. The best tree that moving branches leads to is rejected too{p}.")
        }
        Verdict::Inconclusive => format!(
            "The data cannot tell. The best tree that moving branches leads to passes{p}, but so \
             could a grossly false one."
        ),
        Verdict::NotRejected => {
            format!("Yes{p}, but it was chosen to fit these rows, so confirm it on new ones.")
        }
    });
    if nearby.difference != Difference::default() {
        differences(document, &nearby.difference);
    }
}

fn differences(document: &mut Document, difference: &Difference) {
    let list = |splits: &[Vec<String>]| {
        let sets = splits.iter().map(|side| format!("{{{}}}", words::names(side, 5))).collect_vec();
        words::names(&sets, 4)
    };
    match difference.lost.is_empty() {
        true => document.item("The best tree keeps every grouping of the given one."),
        false => document.item(format!("The best tree breaks up: {}.", list(&difference.lost))),
    }
    if !difference.gained.is_empty() {
        document.item(format!("It newly groups: {}.", list(&difference.gained)));
    }
}
