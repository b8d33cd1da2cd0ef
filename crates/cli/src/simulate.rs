//! `gltm simulate`, whose rows stream out.

use crate::flags::{Cli, Files, Simulate};
use crate::output::{Output, print, remark};
use crate::request::{self, FLAGS};
use anyhow::{Result, anyhow};
use gltm_analysis::{AnalysisError, Conflict, Simulation, SimulationOptions, Worded};
use rayon::prelude::*;
use std::fmt::Write as _;
use std::path::Path;

/// Rows that one thread writes out at a time.
const ROWS: usize = 64;

pub fn run(flags: &Simulate, cli: &Cli) -> Result<()> {
    let (files, inputs) = (Files::default(), Vec::from_iter(flags.tree.as_ref().map(Path::new)));
    let output = Output::new(cli.json, &files, Some(&flags.newick), &inputs)?;
    let worded = |fault: AnalysisError| anyhow!(fault.words(FLAGS));
    let options = SimulationOptions {
        tree: flags.tree.as_deref().map(request::tree).transpose()?,
        leaves: flags.leaves.map(|leaves| leaves as usize),
        edges: match flags.edges[..] {
            [] => None,
            [low, high] => Some((low, high)),
            _ => return Err(worded(Conflict::EdgeRange.into())),
        },
        n: flags.n as usize,
    };
    let simulation = Simulation::new(&options, cli.seed).map_err(worded)?;
    let whole = cli.json.then(|| simulation.answer()).transpose().map_err(worded)?;
    output.save(Some(simulation.network()), None)?;
    if let Some(answer) = whole {
        return print(&(serde_json::to_string(&answer)? + "\n")).map(drop);
    }
    match simulation.has_random_edges() {
        _ if cli.quiet => (),
        true if !simulation.network().is_newick() => {
            remark("The edges and links were drawn at random.")
        }
        true if flags.newick.path.is_none() => {
            remark("The edges were drawn at random; --newick FILE saves the tree.")
        }
        false if simulation.has_long_branches() => remark(
            "An edge's correlation is exp(−length), so these long branches give almost none; --edges \
             0.5,0.9 ignores them.",
        ),
        _ => (),
    }
    stream_csv(&simulation)
}

fn stream_csv(simulation: &Simulation) -> Result<()> {
    let m = simulation.tree().leaves();
    let lines = |rows: &[f64]| {
        let mut text = String::new();
        for row in rows.chunks(m) {
            row.iter().for_each(|&value| _ = write!(text, "{},", value as f32));
            text.replace_range(text.len() - 1.., "\n");
        }
        text
    };
    let header = gltm_report::Table::new("", &simulation.names()).to_csv();
    let blocks = simulation.blocks().map(|block| block.par_chunks(ROWS * m).map(lines).collect());
    for text in std::iter::once(header).chain(blocks) {
        if print(&text)?.is_break() {
            break;
        }
    }
    Ok(())
}
