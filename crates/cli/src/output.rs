//! Printing an answer and saving its files: each whole or not at all, and never over an input.

use crate::flags::Files;
use anyhow::{Context, Result, bail};
use gltm_report::{Detail, Page};
use serde::Serialize;
use std::io::Write;
use std::path::{Path, PathBuf};

/// Where one answer goes.
pub struct Output<'a> {
    json: bool,
    files: &'a Files,
    newick: Option<&'a Path>,
    inputs: Vec<PathBuf>,
    source: String,
}

impl<'a> Output<'a> {
    /// Checks the destinations before any work is done. The first input names the report.
    pub fn new(
        json: bool,
        files: &'a Files,
        newick: Option<&'a Path>,
        inputs: &[&Path],
    ) -> Result<Self> {
        let name = inputs.first().and_then(|path| path.file_name()).filter(|name| *name != "-");
        let source =
            name.map_or("standard input".into(), |name| name.to_string_lossy().into_owned());
        // Standard input may be a file too.
        let inputs = inputs
            .iter()
            .map(|&path| if path == Path::new("-") { Path::new("/dev/stdin") } else { path });
        let output = Self {
            json,
            files,
            newick,
            inputs: inputs.filter_map(|path| path.canonicalize().ok()).collect(),
            source,
        };
        for path in files.report.as_deref().into_iter().chain(newick) {
            output.check(path)?;
            if !folder_of(path).is_dir() {
                bail!(
                    "{}: the folder {} does not exist",
                    path.display(),
                    folder_of(path).display()
                );
            }
        }
        let is_page = |path: &&PathBuf| {
            path.extension().is_some_and(|end| {
                end.eq_ignore_ascii_case("html") || end.eq_ignore_ascii_case("htm")
            })
        };
        if let Some(path) = files.report.as_ref().filter(|path| !is_page(path)) {
            bail!("{}: --report writes a page, so its name must end in .html", path.display());
        }
        if newick.is_some() && newick == files.report.as_deref() {
            bail!("--report and --newick name the same file");
        }
        if let Some(path) = files.export.as_ref().filter(|path| path.exists() && !path.is_dir()) {
            bail!("{}: --export needs a folder, and this is a file", path.display());
        }
        Ok(output)
    }

    fn check(&self, path: &Path) -> Result<()> {
        if path.canonicalize().is_ok_and(|path| self.inputs.contains(&path)) {
            bail!("{}: this is an input, and is not written over", path.display());
        }
        if path.exists() && !path.is_file() {
            bail!("{}: this is not a regular file, and is not written over", path.display());
        }
        Ok(())
    }

    /// The data's name, for messages.
    pub fn source(&self) -> String {
        self.source.clone()
    }

    pub fn save_tree(&self, newick: &str) -> Result<()> {
        self.newick.map_or(Ok(()), |path| save(path, &format!("{newick}\n")))
    }

    /// Saves what was asked for, and then prints the answer.
    pub fn deliver(&self, answer: &(impl Page + Serialize)) -> Result<()> {
        tracing::debug!("writing");
        if self.files.report.is_some() || self.files.export.is_some() {
            let document = answer.page(&self.source, Detail::Full);
            let mut files =
                Vec::from_iter(self.files.report.clone().map(|path| (path, document.to_html())));
            if let Some(folder) = &self.files.export {
                std::fs::create_dir_all(folder).context(folder.display().to_string())?;
                files.extend(
                    document
                        .files()
                        .into_iter()
                        .map(|(name, content)| (folder.join(name), content)),
                );
            }
            files.iter().try_for_each(|(path, _)| self.check(path))?;
            files.iter().try_for_each(|(path, content)| save(path, content))?;
        }
        let text = if self.json {
            serde_json::to_string_pretty(answer)? + "\n"
        } else {
            answer.page(&self.source, Detail::Screen).to_text()
        };
        Ok(std::io::stdout().lock().write_all(text.as_bytes())?)
    }
}

fn folder_of(path: &Path) -> &Path {
    path.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."))
}

fn save(path: &Path, content: &str) -> Result<()> {
    let write = || {
        // Created like any other file, since a temporary one would be private.
        let create = |path: &Path| std::fs::File::create_new(path);
        let mut file = tempfile::Builder::new().make_in(folder_of(path), create)?;
        file.write_all(content.as_bytes())?;
        file.persist(path).map(drop).map_err(|fault| fault.error)
    };
    write().with_context(|| format!("writing {}", path.display()))
}
