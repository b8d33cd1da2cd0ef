//! The thesis's evidence: posterior probabilities and tetrads.

use super::{Detail, Page, notes, what_was_read};
use crate::words::{self, count, grouping, p_is, probability, significant};
use crate::{Cell, Document, Table};
use gltm_analysis::blocks::{Basis, Listed, PosteriorBlock, Probability, TetradRow, TetradsBlock};
use gltm_analysis::{Answer, EvidenceNote, Note, Opt, PValue, PosteriorBody, TetradsBody};

impl Page for Answer<PosteriorBody> {
    fn page(&self, source: &str, detail: Detail) -> Document {
        let (block, mut document) =
            (&self.body.posterior, Document::new(&format!("Posterior probabilities for {source}")));
        let say = self.settings.shared.idiom;
        let has_links = self
            .notes
            .iter()
            .any(|note| matches!(note.value, Note::Evidence(EvidenceNote::StillImplied)));
        let whose = match self.body.tree {
            Some(_) if has_links => "the inequalities that the model still implies",
            Some(_) => "the tree's inequalities",
            None => "the inequalities that every tree implies",
        };
        let space = if block.positive { ", with every correlation positive," } else { "" };
        document.verdict(format!(
            "The posterior probability that all {whose}{space} hold is {}.",
            with_interval(&block.joint)
        ));
        what_was_read(&mut document, &self.sample, detail);
        document.heading("What to compare it with");
        if let Some(prior) = block.prior_probability {
            document.item(format!("Before any data it is {}.", probability(prior)));
        }
        if let Some(true_trees) = block.true_trees {
            let [median, low, high] =
                [true_trees.median, true_trees.low, true_trees.high].map(probability);
            document.item(format!("Samples of this size from the fitted tree give {median} typically, and {low} to {high} nine times in ten."));
        }
        document.item(format!(
"It falls to 0 as variables are added even if the tree is true, so it is no verdict; {} \
             gives one.",
 say.command("test")));
        document.item(format!(
            "The weaker condition that each triple's correlations have a positive product: {}.",
            with_interval(&block.positivity)
        ));
        document.heading(format!(
            "The least probable constraints ({} draws, n = {})",
            count(block.draws),
            count(block.n)
        ));
        lowest(&mut document, block);
        notes(&mut document, self);
        document
    }
}

impl Page for Answer<TetradsBody> {
    fn page(&self, source: &str, detail: Detail) -> Document {
        let (block, mut document) =
            (&self.body.tetrads, Document::new(&format!("Tetrads of {source}")));
        let say = self.settings.shared.idiom;
        if let Some(sentence) = joint_test(block) {
            document.verdict(sentence);
        }
        if let Some(split) = &block.split {
            let side = words::names(&split.variables, 8);
            document.verdict(format!(
                "Split of {side} from the rest: χ²({}) = {:.3}, {}.",
                split.df,
                split.statistic,
                p_is(split.p_value)
            ));
            let correlations: Vec<String> =
                split.canonical_correlations.iter().map(|r| format!("{r:.3}")).collect();
            document.paragraph(format!(
                "Canonical correlations, of which one edge can carry only the first: {}.",
                words::names(&correlations, 8)
            ));
        }
        what_was_read(&mut document, &self.sample, detail);
        if block.statistic.is_some()
            && block.bootstrap_p_value.is_none()
            && !block.classical
            && block.set != Basis::Split
        {
            document.paragraph(format!(
"This p-value is very conservative. With a tree, {} gives a calibrated one; {} has more \
                 power.",
 say.set(Opt::Bootstrap, 999), say.command("test")));
        }
        if !block.worst.is_empty() {
            document.heading(format!(
                "The {} furthest from zero, of {} tetrads",
                block.worst.len(),
                count(block.count)
            ));
            document.paragraph("a, b | c, d is cov(a,c) cov(b,d) − cov(a,d) cov(b,c). Intervals and p allow for their number.");
            document.table(tetrads("tetrads", &block.worst));
        }
        for (k, group) in block.groups.iter().enumerate() {
            document.heading(format!(
                "Within {}: the worst of {} tetrads",
                group.name,
                count(group.count)
            ));
            document.table(tetrads(&format!("group-{}", k + 1), &group.worst));
        }
        if !block.tested.is_empty() && block.set != Basis::Listed {
            let tested: Vec<String> =
                block.tested.iter().map(|quartet| format!("({})", grouping(quartet))).collect();
            document.heading("The tetrads in T");
            let cut = if tested.len() > 31 {
                format!("; {} lists them all", say.name(Opt::Json))
            } else {
                String::new()
            };
            document.paragraph(format!("{}{cut}.", words::names(&tested, 30)));
        }
        notes(&mut document, self);
        document
    }
}

fn with_interval(share: &Probability) -> String {
    match (share.probability, share.low.zip(share.high)) {
        (Some(p), Some((low, high))) => format!(
            "{} (Monte Carlo interval {} to {})",
            probability(p),
            probability(low),
            probability(high)
        ),
        _ => plain(share),
    }
}

fn plain(share: &Probability) -> String {
    let bound =
        || share.high.map_or("unknown".into(), |high| format!("at most {}", probability(high)));
    share.probability.map_or_else(bound, probability)
}

fn joint_test(block: &TetradsBlock) -> Option<String> {
    let set = match block.set {
        Basis::Complete if block.has_links => "the model's vanishing tetrads",
        Basis::Subset if block.has_links => "a subset of the model's vanishing tetrads",
        Basis::Complete => "all the tree's equalities",
        Basis::Subset => "a subset of the tree's equalities",
        Basis::Defining => "the tree's defining quartets",
        Basis::Listed => "the listed quartets",
        Basis::Split | Basis::All => return None,
    };
    let form = if block.classical { "Bollen and Ting's test" } else { "Tetrad test" };
    let bootstrap = block
        .bootstrap_p_value
        .map_or(String::new(), |p| format!("; under the fitted tree, {}", p_is(p)));
    Some(format!(
        "{form} of {set} (n = {}): T = {:.2} on {} df, {}{bootstrap}.",
        count(block.n),
        block.statistic?,
        block.df?,
        p_is(block.p_value?)
    ))
}

fn lowest(document: &mut Document, block: &PosteriorBlock) {
    for (id, noun, listed, total) in [
        ("triples", "triple", &block.triples, block.triple_count),
        ("quartets", "quartet", &block.quartets, block.quartet_count),
    ] {
        let is_sure =
            |one: &Listed| one.probability.probability.is_some_and(|p| probability(p) == "1.000");
        if listed.first().is_some_and(is_sure) {
            document.paragraph(format!(
                "Every {noun} has the probability 1.000 ({} in all).",
                count(total)
            ));
            continue;
        }
        let header = [
            format!("{noun} (lowest of {})", count(total)),
            "n".into(),
            "probability".into(),
            "low".into(),
            "high".into(),
            "adjusted for their number".into(),
        ];
        let mut table = Table::new(id, &header);
        for Listed { variables, n, probability, adjusted, .. } in listed {
            let numbers = [probability.probability, probability.low, probability.high, *adjusted]
                .map(Cell::probability);
            table
                .row([Cell::text(grouping(variables)), Cell::count(*n)].into_iter().chain(numbers));
        }
        document.table(table);
    }
}

fn tetrads(id: &str, rows: &[TetradRow]) -> Table {
    let mut table = Table::new(id, &["tetrad", "n", "estimate", "s.e.", "low", "high", "z", "p"]);
    for row in rows {
        let numbers = [row.estimate, row.standard_error, row.low, row.high]
            .map(|value| Cell::number(value, significant));
        let p_value = Cell::p_value(PValue::exactly(row.p_value));
        table.row(
            [Cell::text(grouping(&row.variables)), Cell::count(row.n)]
                .into_iter()
                .chain(numbers)
                .chain([Cell::fixed(row.z, 2), p_value]),
        );
    }
    table
}

/// The evidence as it stands beside a verdict.
pub(super) fn in_brief(
    document: &mut Document,
    posterior: &PosteriorBlock,
    block: Option<&TetradsBlock>,
    detail: Detail,
) {
    let weakest = posterior.triples.first().filter(|_| posterior.triple_count > 1).map_or(
        String::new(),
        |triple| {
            format!(
                " The least probable of {} triples is {} ({}).",
                count(posterior.triple_count),
                grouping(&triple.variables),
                plain(&triple.probability)
            )
        },
    );
    let caution =
        if posterior.triple_count > 20 && posterior.joint.high.is_some_and(|high| high < 0.1) {
            " It is often near 0 for true trees of this size."
        } else {
            ""
        };
    if posterior.triple_count > 0 {
        document.item(format!(
            "Posterior probability that all the inequalities hold (n = {}): {}.{caution}{weakest}",
            count(posterior.n),
            plain(&posterior.joint)
        ));
    } else {
        document.item("No triple is constrained, so there is no posterior probability.");
    }
    if let Some((block, sentence)) = block.and_then(|block| Some((block, joint_test(block)?))) {
        let worst = block.worst.first().map_or(String::new(), |row| {
            format!(" The worst tetrad is {} ({}).", grouping(&row.variables), p_is(row.p_value))
        });
        document.item(format!("{sentence} This test is very conservative.{worst}"));
    }
    if detail == Detail::Full {
        lowest(document, posterior);
        document.table(tetrads("tetrads", block.map_or(&[], |block| &block.worst)));
    }
}
