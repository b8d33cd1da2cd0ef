//! An admixture among drifting allele frequencies, which follow no Gaussian model.

use crate::Results;
use crate::calibrate::Effort;
use crate::generate;
use anyhow::Result;
use gltm_analysis::blocks::Remedy;
use gltm_analysis::{Dataset, MendOptions, Settings};
use gltm_report::{Cell, Table};
use gltm_stats::{SILENT, Seed};
use gltm_tree::Network;

const SITES: usize = 100_000;
const SHARE: f64 = 0.2;
/// The leaves below the source's edge, and below each edge that touches it.
const NEAR_SOURCE: [&[&str]; 3] = [&["E"], &["F"], &["E", "F"]];

pub fn run(effort: Effort, results: &mut Results) -> Result<()> {
    results.page.heading("An admixture");
    results.page.paragraph(format!(
        "Allele frequencies start at Beta(½, ½) and drift down {} by Beta steps with F from 0.01 to 0.08, and C takes 20% from the edge \
         above E. Of 100,000 sites with 20 alleles a population, those with a pooled frequency from 5% to 95% are kept. In 90% of the \
         data sets, the first change of `mend --outgroup H` must be an admixture into C, from E's edge or one that touches it, with a share \
         within 0.05.",
        generate::POPULATIONS
    ));
    let mut table = Table::new(
        "admixture",
        &["start", "data sets", "found", "the only change", "interval covers", "target met"],
    );
    let tree: Network = generate::POPULATIONS.parse()?;
    for (start, given) in [("the true tree", Some(&tree)), ("the best tree", None)] {
        let trial = |seed: Seed| {
            let dataset = Dataset::rows(generate::frequencies(SITES, SHARE, seed));
            let options = MendOptions { outgroup: Some("H".into()), most: None };
            let steps = gltm_analysis::mend(
                dataset,
                given.map(|tree| tree as _),
                &options,
                &Settings::new(seed.0),
                SILENT,
            )?
            .body
            .steps;
            let first = steps.first().map(|step| &step.change).filter(|change| {
                change.kind == Remedy::Admixture
                    && change.to == ["C"]
                    && NEAR_SOURCE.iter().any(|near| change.from == *near)
            });
            let share = first.and_then(|change| change.share).unwrap_or_default();
            Ok([
                f64::from(share.share.is_some_and(|share| (share - SHARE).abs() <= 0.05)),
                f64::from(steps.len() == 1),
                share
                    .share_interval
                    .map_or(f64::NAN, |(low, high)| f64::from((low..=high).contains(&SHARE))),
            ])
        };
        let name = format!("an admixture, from {start}");
        let (shares, met) = effort.measure(&name, 50, trial, |shares| shares.at_least(0, 0.9))?;
        let about = [Cell::text(start), Cell::count(shares.sets)];
        table.row(
            about
                .into_iter()
                .chain([0, 1, 2].map(|k| shares.percent(k)))
                .chain([results.check(&name, met)]),
        );
    }
    results.page.table(table);
    let Some(folder) = crate::corpus() else { return Ok(()) };
    let tree: Network = std::fs::read_to_string(folder.join("arctic_treemix.nwk"))?.parse()?;
    let dataset =
        Dataset::rows(crate::read_columns(&folder.join("arctic.treemix.gz"), tree.names())?);
    let options = MendOptions { outgroup: Some("Yoruba".into()), most: Some(1) };
    let body = gltm_analysis::mend(dataset, Some(&tree), &options, &Settings::new(1), SILENT)?.body;
    let [before, after] = [body.start.chi_square, body.fit.chi_square]
        .map(|chi_square| chi_square.unwrap_or(f64::NAN));
    results.check("the first link on Arctic", after <= 2810.0);
    results.page.paragraph(format!(
        "On the Arctic populations of Nielsen et al. (2023), the first link takes χ² from {before:.1} to {after:.1}; the target is 2810."
    ));
    Ok(())
}
