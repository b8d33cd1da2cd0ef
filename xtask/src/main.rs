//! Tasks of the project: `cargo xtask --help`.

mod bench;
#[cfg(test)]
mod beside_lavaan;
mod calibrate;
mod dist;
mod examples;
mod generate;
mod linked;
mod reproduce;
mod scenario;

use anyhow::{Context, Result, ensure};
use clap::Parser;
use gltm_io::{Input, Reading};
use gltm_report::Document;
use gltm_stats::{Rows, SILENT};
use indicatif::{ProgressBar, ProgressStyle};
use std::path::{Path, PathBuf};

/// Reproduction, calibration and benchmarks. Each writes to target/, and fails if a value misses.
#[derive(Parser)]
#[command(bin_name = "cargo xtask")]
enum Task {
    /// Recompute the thesis's tables and figures
    Reproduce(Run<reproduce::Part>),
    /// Measure the size and power of the verdict
    Calibrate {
        #[command(flatten)]
        run: Run<calibrate::Part>,
        /// A tenth of the data sets, with limits widened by the Monte Carlo error
        #[arg(long, conflicts_with = "docs")]
        quick: bool,
    },
    /// Time gltm beside the alternatives in xtask/baselines
    Bench(Run<bench::Part>),
    /// Build the Python wheel and the R source package
    Dist {
        /// The packages to build [default: both]
        packages: Vec<dist::Package>,
        /// Cargo's profile for the wheel
        #[arg(long, default_value = "release")]
        profile: String,
    },
    /// Simulate the examples in docs/examples anew
    Examples,
}

#[derive(clap::Args)]
struct Run<P: clap::ValueEnum + Send + Sync + 'static> {
    /// The parts to run [default: all]
    parts: Vec<P>,
    /// Also rewrite the page in docs/, or these parts' sections of it
    #[arg(long)]
    docs: bool,
}

/// A page being written, and the values on it that missed their targets.
struct Results {
    page: Document,
    misses: Vec<String>,
    pool: calibrate::Pool,
}

impl Results {
    fn new(title: &str) -> Self {
        Self { page: Document::new(title), misses: Vec::new(), pool: Default::default() }
    }

    /// Records whether a target was met, and gives the word for a table.
    fn check(&mut self, what: &str, met: bool) -> gltm_report::Cell {
        self.misses.extend((!met).then(|| what.to_owned()));
        gltm_report::Cell::text(if met { "yes" } else { "NO" })
    }
}

impl<P: clap::ValueEnum + Send + Sync> Run<P> {
    fn perform(
        &self,
        name: &str,
        mut results: Results,
        part: impl Fn(&P, &mut Results) -> Result<()>,
    ) -> Result<()> {
        let parts = if self.parts.is_empty() { P::value_variants() } else { &self.parts };
        parts.iter().try_for_each(|one| part(one, &mut results))?;
        let (page, folder) = (&results.page, root().join("target").join(name));
        print!("{}", page.to_text());
        let tables = page.tables().map(|table| (format!("{}.md", table.id), table.to_markdown()));
        write_all(
            &folder,
            page.files()
                .into_iter()
                .chain(tables)
                .chain([("index.md".into(), page.to_markdown(""))]),
        )?;
        if self.docs {
            write_all(
                &root().join("docs/figures"),
                page.files().into_iter().filter(|file| file.0.ends_with(".svg")),
            )?;
            let (file, mut text) =
                (root().join(format!("docs/{name}.md")), page.to_markdown("figures/"));
            if !self.parts.is_empty() {
                text = with_sections(&std::fs::read_to_string(&file)?, &text);
            }
            std::fs::write(file, text)?;
        }
        println!("\nWritten to target/{name}.");
        ensure!(results.misses.is_empty(), "missed:\n  {}", results.misses.join("\n  "));
        Ok(())
    }
}

/// A page with the sections of another in place of those with the same headings, or else at its end.
fn with_sections(page: &str, other: &str) -> String {
    const HEADING: &str = "\n## ";
    let mut sections: Vec<&str> = page.split(HEADING).collect();
    for new in other.split(HEADING) {
        match sections.iter_mut().find(|old| old.lines().next() == new.lines().next()) {
            Some(old) => *old = new,
            None => sections.push(new),
        }
    }
    sections.join(HEADING)
}

fn root() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("..")
}

/// The real data, where they are at hand.
fn corpus() -> Option<PathBuf> {
    Some(Path::new(&std::env::var_os("GLTM_CORPUS")?).join("data"))
}

fn read_columns(file: &Path, columns: &[String]) -> Result<Rows> {
    let frame = Input::file(file)?.into_frame();
    let table = frame.table(&Reading::default())?;
    Ok(table.read(&table.resolve(columns)?, &[], SILENT)?.rows)
}

/// What an R script of `xtask/baselines` answers, in JSON, to a file of JSON.
fn ask_r(script: &str, question: &serde_json::Value) -> Result<serde_json::Value> {
    let file = tempfile::NamedTempFile::new()?;
    std::fs::write(&file, question.to_string())?;
    let script = root().join("xtask/baselines").join(script);
    let output = std::process::Command::new("Rscript").arg(script).arg(file.path()).output()?;
    serde_json::from_slice(&output.stdout)
        .context(String::from_utf8_lossy(&output.stderr).into_owned())
}

fn write_all(folder: &Path, files: impl IntoIterator<Item = (String, String)>) -> Result<()> {
    std::fs::create_dir_all(folder)?;
    Ok(files
        .into_iter()
        .try_for_each(|(name, content)| std::fs::write(folder.join(name), content))?)
}

/// A bar on a terminal, which clears itself.
fn progress(task: &str, total: usize) -> ProgressBar {
    let style = ProgressStyle::with_template("{bar:30} {percent:>3}% {wide_msg}")
        .expect("a valid template");
    ProgressBar::new(total as u64).with_style(style).with_message(task.to_owned())
}

fn main() -> Result<()> {
    match Task::parse() {
        Task::Reproduce(run) => run.perform("reproduction", reproduce::start(), reproduce::run),
        Task::Calibrate { run, quick } => {
            run.perform("calibration", calibrate::start(), |part, results| {
                calibrate::run(part, quick, results)
            })
        }
        Task::Bench(run) => run.perform("benchmarks", bench::start(), bench::run),
        Task::Dist { packages, profile } => dist::build(&packages, &profile),
        Task::Examples => write_all(&root().join("docs/examples"), examples::files()?),
    }
}
