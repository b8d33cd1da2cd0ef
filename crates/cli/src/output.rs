//! Printing an answer and saving its files, never over an input.

use crate::flags::{Cli, Files, Newick};
use crate::save::{self, destination, folder_of};
use anyhow::{Context, Result, bail};
use gltm_analysis::{Idiom, Opt, Outcome};
use gltm_report::{Detail, Document, Page};
use gltm_tree::Network;
use std::io::{ErrorKind, Write};
use std::ops::ControlFlow;
use std::path::{Path, PathBuf};

/// Where one answer goes.
pub struct Output {
    files: Files,
    newick: Option<PathBuf>,
    plain_names: bool,
    inputs: Vec<PathBuf>,
    /// What a page calls the data.
    pub source: String,
    say: Idiom,
    holds_signals: bool,
}

/// The fitted model of the commands that have one.
fn model(outcome: &Outcome) -> Option<&Network> {
    match outcome {
        Outcome::Test(answer) => answer.body.fit.as_ref().map(|fit| &fit.network),
        Outcome::Fit(answer) => Some(&answer.body.fit.network),
        Outcome::Search(answer) => Some(&answer.body.fit.network),
        Outcome::Factors(answer) => Some(&answer.body.fit.network),
        Outcome::Mend(answer) => Some(&answer.body.fit.network),
        _ => None,
    }
}

impl Output {
    /// Checks the destinations before any work is done. The first input names the report.
    pub fn new(
        files: Files,
        newick: Option<&Newick>,
        inputs: &[&Path],
        say: Idiom,
    ) -> Result<Self> {
        let plain_names = newick.is_some_and(|flags| flags.plain_names);
        let newick = newick.and_then(|flags| flags.path.as_deref());
        let name = inputs.first().and_then(|path| path.file_name()).filter(|name| *name != "-");
        let source =
            name.map_or("standard input".into(), |name| name.to_string_lossy().into_owned());
        // Standard input may be a file too.
        let inputs = inputs
            .iter()
            .map(|&path| if path == Path::new("-") { Path::new("/dev/stdin") } else { path });
        let output = Self {
            files: files.clone(),
            newick: newick.map(Path::to_owned),
            say,
            holds_signals: false,
            plain_names,
            inputs: inputs.filter_map(|path| path.canonicalize().ok()).collect(),
            source,
        };
        for path in files.report.as_deref().into_iter().chain(newick) {
            output.check(path)?;
            let folder = folder_of(&destination(path)).to_owned();
            if !folder.is_dir() {
                bail!("{}: the folder {} does not exist", path.display(), folder.display());
            }
        }
        let is_page = |path: &&PathBuf| {
            path.extension().is_some_and(|end| {
                end.eq_ignore_ascii_case("html") || end.eq_ignore_ascii_case("htm")
            })
        };
        if let Some(path) = files.report.as_ref().filter(|path| !is_page(path)) {
            bail!(
                "{}: {} writes a page, so its name must end in .html",
                path.display(),
                say.name(Opt::Report)
            );
        }
        if newick.is_some() && newick.map(destination) == files.report.as_deref().map(destination) {
            bail!("{} and {} name the same file", say.name(Opt::Report), say.name(Opt::Newick));
        }
        if let Some(path) = files.export.as_ref().filter(|path| path.exists() && !path.is_dir()) {
            bail!(
                "{}: {} needs a folder, and this is a file",
                path.display(),
                say.name(Opt::Export)
            );
        }
        Ok(output)
    }

    /// For a process of our own. In another program's, the signals are that program's to handle.
    pub fn holding_signals(self) -> Self {
        Self { holds_signals: true, ..self }
    }

    /// The inputs that must not be written over.
    pub fn inputs(&self) -> &[PathBuf] {
        &self.inputs
    }

    fn check(&self, path: &Path) -> Result<()> {
        if path.canonicalize().is_ok_and(|path| self.inputs.contains(&path)) {
            bail!("{}: this is an input, and is not written over", path.display());
        }
        if destination(path).symlink_metadata().is_ok_and(|file| !file.is_file())
            || path.exists() && !path.is_file()
        {
            bail!("{}: this is not a regular file, and is not written over", path.display());
        }
        Ok(())
    }

    /// Saves the files of an answer that were asked for.
    pub fn save_answer(&self, outcome: &Outcome) -> Result<()> {
        let wants_page = self.files.report.is_some() || self.files.export.is_some();
        self.save(model(outcome), wants_page.then(|| outcome.page(&self.source, Detail::Full)))
    }

    /// Saves what was asked for, and then prints the answer.
    pub fn deliver(&self, outcome: &Outcome, cli: &Cli) -> Result<()> {
        tracing::debug!("writing");
        self.save_answer(outcome)?;
        let on_screen = || outcome.page(&self.source, Detail::Screen).to_text();
        let text = match outcome {
            _ if cli.json => serde_json::to_string_pretty(outcome)? + "\n",
            Outcome::Scores(answer) => {
                if !cli.quiet {
                    remark(on_screen().trim_end());
                }
                gltm_report::scores_csv(&answer.body)
            }
            _ => on_screen(),
        };
        print(&text).map(drop)
    }

    /// Saves a tree and a page, as far as they were asked for.
    pub fn save(&self, tree: Option<&Network>, page: Option<Document>) -> Result<()> {
        let newick = match self.newick.as_ref().zip(tree) {
            Some((path, tree)) if self.plain_names => {
                let plain = tree
                    .with_plain_names()
                    .context(format!("with {}", self.say.name(Opt::PlainNames)))?;
                Some((path.to_owned(), format!("{plain:#}\n")))
            }
            Some((path, tree)) => Some((path.to_owned(), format!("{tree:#}\n"))),
            None => None,
        };
        let report =
            self.files.report.clone().zip(page.as_ref()).map(|(path, page)| (path, page.to_html()));
        let mut files: Vec<(PathBuf, String)> = newick.into_iter().chain(report).collect();
        if let Some((folder, page)) = self.files.export.as_ref().zip(page) {
            std::fs::create_dir_all(folder).context(folder.display().to_string())?;
            files.extend(
                page.files().into_iter().map(|(name, content)| (folder.join(name), content)),
            );
        }
        self.write(&files)
    }

    /// Writes these files whole, unless one is an input.
    pub fn write(&self, files: &[(PathBuf, String)]) -> Result<()> {
        files.iter().try_for_each(|(path, _)| self.check(path))?;
        match self.holds_signals && !files.is_empty() {
            true => save::uninterrupted(|| save::all(files)),
            false => save::all(files),
        }
    }
}

/// Writes to stdout, and breaks off if nobody reads it any more. That is no fault, and leaves the
/// exit code to the answer.
pub fn print(text: &str) -> Result<ControlFlow<()>> {
    match std::io::stdout().lock().write_all(text.as_bytes()) {
        Ok(()) => Ok(ControlFlow::Continue(())),
        Err(fault) if fault.kind() == ErrorKind::BrokenPipe => Ok(ControlFlow::Break(())),
        Err(fault) => Err(fault).context("writing the answer"),
    }
}

/// Writes a line to stderr, if that can be written to.
pub fn remark(line: &str) {
    _ = writeln!(std::io::stderr(), "{line}");
}
