//! `gltm simulate`, whose rows stream out.

use crate::flags::{Cli, Files, Simulate};
use crate::output::{Output, print, remark};
use crate::request::{self, FLAGS};
use anyhow::{Result, anyhow};
use gltm_analysis::{AnalysisError, Conflict, Idiom, Simulation, SimulationOptions, Worded};
use rayon::prelude::*;
use std::fmt::Write as _;
use std::path::Path;

/// Rows that one thread writes out at a time.
const ROWS: usize = 64;

/// The simulation, and the checked place that its tree is to be saved in.
pub fn prepare(flags: &Simulate, seed: u64, say: Idiom) -> Result<(Simulation, Output)> {
    let inputs = Vec::from_iter(flags.tree.as_ref().map(Path::new));
    let output = Output::new(Files::default(), Some(&flags.newick), &inputs, say)?;
    let worded = |fault: AnalysisError| anyhow!(fault.words(say));
    let options = SimulationOptions {
        tree: flags.tree.as_deref().map(|tree| request::tree(tree, say)).transpose()?,
        leaves: flags.leaves.map(|leaves| leaves as usize),
        edges: match flags.edges[..] {
            [] => None,
            [low, high] => Some((low, high)),
            _ => return Err(worded(Conflict::EdgeRange.into())),
        },
        n: flags.n as usize,
    };
    Ok((Simulation::new(&options, seed).map_err(worded)?, output))
}

pub fn run(flags: &Simulate, cli: &Cli) -> Result<()> {
    let (simulation, output) = prepare(flags, cli.seed, FLAGS)?;
    let whole = cli
        .json
        .then(|| simulation.answer())
        .transpose()
        .map_err(|fault| anyhow!(fault.words(FLAGS)))?;
    output.holding_signals().save(Some(simulation.network()), None)?;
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
