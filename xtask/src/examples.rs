//! The simulated examples of the manual.

use crate::generate::{self, Gaps, Law};
use anyhow::Result;
use gltm_stats::{Rows, Seed};
use gltm_tree::{Model, Tree};

pub fn files() -> Result<Vec<(String, String)>> {
    // calm1 and calm2 are worded alike, which the model that the tutorial tests does not know.
    let survey: Tree = "(((calm1:.15,calm2:.15):.4,calm3:.2,calm4:.2):.4,(drive1:.3,drive2:.25,drive3:.4,drive4:.3):.4,\
        (trust1:.3,trust2:.35,trust3:.25,trust4:.4):.5);"
        .parse()?;
    let answers = generate::rows(
        &Model::from_annotations(survey)?,
        600,
        Law::Items,
        Gaps::CompletelyAtRandom,
        Seed(1),
    );
    let model = "calm  =~ calm1 + calm2 + calm3 + calm4\ndrive =~ drive1 + drive2 + drive3 + drive4\n\
        trust =~ trust1 + trust2 + trust3 + trust4\n";

    let species: Tree =
        "(((A:.1,B:.1):.1,C:.2):.1,((D:.1,E:.15):.08,F:.2):.1,(G:.2,H:.25):.15);".parse()?;
    let genes = Model::from_annotations(species)?.simulate(800, Seed(2));

    let strains = Model::from_annotations(
        "((north:.15,east:.15):.3,mid:.2,(south:.15,west:.15):.3);".parse()?,
    )?;
    let curves =
        generate::curves(strains.tree().names(), &strains.correlation(), 120, (1, 12), Seed(3));
    let hours: Vec<String> = (0..12).map(|hour| format!("h{hour}")).collect();
    let table = generate::csv(&Rows::new(&hours, curves.values)?, 1);
    let labels = curves
        .groups
        .iter()
        .zip(curves.units.iter().flat_map(|units| units.iter()))
        .map(|(group, unit)| format!("{group},{unit}"));
    let labels = std::iter::once("strain,condition".to_owned()).chain(labels);

    let files = [
        ("survey.csv", generate::csv(&answers, 0)),
        ("survey.lav", model.into()),
        ("species.csv", generate::csv(&genes, 2)),
        ("species.nwk", "(((A,B),C),((D,F),E),(G,H));\n".into()),
        ("populations.csv", generate::csv(&generate::frequencies(6000, 0.3, Seed(4)), 2)),
        (
            "curves.csv",
            labels.zip(table.lines()).map(|(labels, line)| format!("{labels},{line}\n")).collect(),
        ),
    ];
    Ok(files.map(|(name, content)| (name.into(), content)).into())
}
