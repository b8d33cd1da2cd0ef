//! The `gltm` command: flags to a request, files in and out, progress, and exit codes.

mod commands;
mod flags;
mod output;
mod progress;
mod request;
mod save;
mod simulate;

use anyhow::{Context, Result, bail};
use clap::Parser;
use gltm_linalg::simd::Level;
use std::process::ExitCode;

fn main() -> ExitCode {
    let cli = flags::Cli::parse();
    match set_up(&cli).and_then(|()| commands::run(&cli)) {
        Ok(code) => code,
        Err(error) => {
            // A file's own text may be quoted, and must not steer the terminal.
            let message = format!("{error:#}").replace(|c: char| c.is_control() && c != '\n', " ");
            output::remark(&format!("error: {message}"));
            ExitCode::from(2)
        }
    }
}

fn set_up(cli: &flags::Cli) -> Result<()> {
    if cli.verbose {
        let log = tracing_subscriber::fmt()
            .with_writer(std::io::stderr)
            .log_internal_errors(false)
            .with_max_level(tracing::Level::DEBUG);
        log.with_timer(tracing_subscriber::fmt::time::uptime()).with_target(false).init();
    }
    if let Some(threads) = cli.threads {
        rayon::ThreadPoolBuilder::new()
            .num_threads(threads.into())
            .build_global()
            .context("starting threads")?;
    }
    match std::env::var("GLTM_SIMD").as_deref() {
        Ok("scalar") => Level::Scalar.set_as_limit(),
        Ok("avx2") => Level::Avx2.set_as_limit(),
        Ok("avx512" | "") | Err(_) => (),
        Ok(other) => bail!("GLTM_SIMD must be scalar, avx2 or avx512, not `{other}`"),
    }
    Ok(())
}
