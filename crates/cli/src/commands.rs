//! Each command: its flags become a request, and its answer goes out.

use crate::flags::{self, Cli, Command as Flags, Files};
use crate::output::Output;
use crate::progress::Bar;
use crate::request::{self, FLAGS, Job};
use anyhow::{Result, anyhow};
use gltm_analysis::{AnalysisError, Frame, Outcome, SILENT, Verdict, Worded};
use std::path::Path;
use std::process::ExitCode;

pub fn run(cli: &Cli) -> Result<ExitCode> {
    let job = match &cli.command {
        Flags::Test(flags) => request::test(flags, cli.seed),
        Flags::Fit(flags) => request::fit(flags, cli.seed),
        Flags::Scores(flags) => request::scores(flags, cli.seed),
        Flags::Search(flags) => request::search(flags, cli.seed),
        Flags::Mend(flags) => request::mend(flags, cli.seed),
        Flags::Posterior(flags) => request::posterior(flags, cli.seed),
        Flags::Tetrads(flags) => request::tetrads(flags, cli.seed)?,
        Flags::Constraints(flags) => request::constraints(flags, cli.seed),
        Flags::Cva(flags) => request::cva(flags, cli.seed),
        Flags::Simulate(flags) => {
            return crate::simulate::run(flags, cli).map(|()| ExitCode::SUCCESS);
        }
    };
    let outcome = carry_out(job, cli)?;
    let fails_on_reject =
        matches!(cli.command, Flags::Test(flags::Test { fail_on_reject: true, .. }));
    let is_rejected =
        matches!(outcome, Outcome::Test(answer) if answer.body.verdict == Verdict::Rejected);
    Ok(ExitCode::from(u8::from(fails_on_reject && is_rejected)))
}

fn carry_out(job: Job, cli: &Cli) -> Result<Outcome> {
    let Job { mut request, data, labels, samples, trees, files, newick } = job;
    let no_files = Files::default();
    let inputs: Vec<&Path> =
        data.into_iter().chain(labels).chain(samples).chain(trees.iter().map(Path::new)).collect();
    let output = Output::new(cli.json, files.unwrap_or(&no_files), newick, &inputs)?;
    request.trees = trees.iter().map(|argument| request::tree(argument)).collect::<Result<_>>()?;
    request.samples = samples.map(request::samples).transpose()?.unwrap_or_default();
    let mut frame = data.map_or(Ok(Frame::empty()), request::frame)?;
    if let Some(labels) = labels {
        frame = frame.with_labels(request::frame(labels)?);
    }
    let bar = Bar::new(!cli.quiet && !cli.verbose);
    let progress = |task, done, total| bar.report(task, done, total);
    let outcome = gltm_analysis::run(&frame, &request, SILENT.reporting_to(&progress));
    drop(bar);
    let outcome = outcome.map_err(|fault| match fault {
        AnalysisError::Frame(_) => anyhow!(fault.words(FLAGS)),
        _ if frame.is_empty() => anyhow!(fault.words(FLAGS)),
        _ => anyhow!("{}: {}", frame.name(), fault.words(FLAGS)),
    })?;
    output.deliver(&outcome, cli.quiet)?;
    Ok(outcome)
}
