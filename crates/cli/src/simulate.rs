//! `gltm simulate`.

use crate::flags::{Files, Simulate};
use crate::output::Output;
use crate::trees::Given;
use anyhow::{Result, bail};
use gltm_stats::Seed;
use gltm_tree::{Model, Tree, numbered_names};
use rayon::prelude::*;
use std::fmt::Write as _;
use std::io::Write;
use std::path::Path;

/// The most numbers in a JSON answer, which is built whole.
const MOST_IN_JSON: usize = 20_000_000;

pub fn run(flags: &Simulate, seed: u64, json: bool, quiet: bool) -> Result<()> {
    let (files, n) = (Files::default(), flags.n as usize);
    let output = Output::new(
        json,
        &files,
        flags.newick.as_deref(),
        &Vec::from_iter(flags.tree.as_ref().map(Path::new)),
    )?;
    let (model, is_random) = model(flags, Seed(seed))?;
    let (tree, m) = (model.tree(), model.tree().leaves());
    let order = tree.below(tree.root()).to_vec();
    let order = if flags.leaves.is_some() { (0..m).collect() } else { order };
    if json && n.saturating_mul(m) > MOST_IN_JSON {
        bail!("--json is limited to {MOST_IN_JSON} numbers; the CSV output streams");
    }
    output.save_tree(&tree.to_string())?;
    let mut out = std::io::stdout().lock();
    if json {
        let simulated = model.simulate(n, Seed(seed));
        let rows: Vec<Vec<f64>> = simulated
            .observations()
            .columns()
            .map(|row| order.iter().map(|&leaf| row[leaf]).collect())
            .collect();
        let answer = serde_json::json!({
            "schema_version": gltm_analysis::SCHEMA_VERSION,
            "version": env!("CARGO_PKG_VERSION"),
            "command": "simulate",
            "settings": { "seed": seed },
            "notes": [],
            "sample": { "variables": tree.names_of(&order), "n": n },
            "tree": tree.to_string(),
            "rows": rows,
        });
        return Ok(writeln!(out, "{answer}")?);
    }
    if is_random && flags.newick.is_none() && !quiet {
        eprintln!("The edges were drawn at random; --newick FILE saves the tree.");
    }
    if !is_random
        && !quiet
        && 2 * model.edges().iter().filter(|rho| rho.abs() < 0.01).count() > tree.edges()
    {
        eprintln!(
            "An edge's correlation is exp(−length), so these long branches give almost none; --edges 0.5,0.9 ignores them."
        );
    }
    out.write_all(gltm_report::Table::new("", &tree.names_of(&order)).to_csv().as_bytes())?;
    let format = |rows: &[f64]| {
        let mut text = String::new();
        for row in rows.chunks(m) {
            order.iter().for_each(|&leaf| _ = write!(text, "{},", row[leaf] as f32));
            text.replace_range(text.len() - 1.., "\n");
        }
        text
    };
    for block in model.simulate_blocks(n, Seed(seed)) {
        let pieces: Vec<String> = block.par_chunks(64 * m).map(format).collect();
        out.write_all(pieces.concat().as_bytes())?;
    }
    Ok(())
}

/// The model, and whether its edges are random.
fn model(flags: &Simulate, seed: Seed) -> Result<(Model, bool)> {
    let tree = match (Given::read_one(flags.tree.as_ref())?, flags.leaves) {
        (Given::Trees(mut trees, _), _) => trees.remove(0),
        (_, Some(leaves)) => Tree::random(&numbered_names(leaves as usize), seed)?,
        _ => bail!("`star` has no leaves here; write the tree out, such as '(a,b,c,d);'"),
    };
    let (low, high) = match flags.edges[..] {
        [] if (0..tree.edges()).any(|edge| tree.correlation(edge).is_some()) => {
            return Ok((Model::from_annotations(tree)?, false));
        }
        [] => (0.5, 0.9),
        [low, high] if -1.0 <= low && low <= high && high <= 1.0 => (low, high),
        _ => bail!("--edges takes two correlations, the lower first, such as 0.5,0.9"),
    };
    Ok((Model::random(tree.topology(), low, high, seed)?, true))
}
