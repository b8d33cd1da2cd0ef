//! Writing files whole or not at all.

use anyhow::{Context, Result};
use signal_hook::consts::TERM_SIGNALS;
use signal_hook::{flag, low_level};
use std::io::Write;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};
use tempfile::NamedTempFile;

/// More links in a chain than any system follows.
const MOST_LINKS: usize = 64;

/// Writes every file beside its destination, and then moves them all into place.
pub fn all(files: &[(PathBuf, String)]) -> Result<()> {
    let writing = |path: &Path| format!("writing {}", path.display());
    let staged = files.iter().map(|(path, content)| stage(path, content).context(writing(path)));
    for (file, (path, _)) in staged.collect::<Result<Vec<_>>>()?.into_iter().zip(files) {
        file.persist(destination(path)).map_err(|fault| fault.error).context(writing(path))?;
    }
    Ok(())
}

/// The file that writing to a path changes: the end of its links, whether that exists or not.
pub fn destination(path: &Path) -> PathBuf {
    let follow = |link: &PathBuf| Some(folder_of(link).join(link.read_link().ok()?));
    let end = std::iter::successors(Some(path.to_owned()), follow).take(MOST_LINKS).last();
    let end = end.unwrap_or_default();
    let folder = folder_of(&end).canonicalize().ok();
    folder.zip(end.file_name()).map_or(end.clone(), |(folder, name)| folder.join(name))
}

pub fn folder_of(path: &Path) -> &Path {
    path.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."))
}

fn stage(path: &Path, content: &str) -> std::io::Result<NamedTempFile> {
    let destination = destination(path);
    // Created like any other file, since a temporary one would be private.
    let create = |path: &Path| std::fs::File::create_new(path);
    let mut file = tempfile::Builder::new().make_in(folder_of(&destination), create)?;
    if let Ok(old) = destination.metadata() {
        file.as_file().set_permissions(old.permissions())?;
    }
    file.write_all(content.as_bytes())?;
    Ok(file)
}

/// Holds back Ctrl-C and its like until the work has left no temporary file behind.
pub fn uninterrupted(work: impl FnOnce() -> Result<()>) -> Result<()> {
    let (is_done, held) = (Arc::new(AtomicBool::new(false)), Arc::new(AtomicUsize::new(0)));
    for &signal in TERM_SIGNALS {
        flag::register_usize(signal, held.clone(), signal as usize)?;
        flag::register_conditional_default(signal, is_done.clone())?;
    }
    let outcome = work();
    is_done.store(true, Ordering::SeqCst);
    if let signal @ 1.. = held.load(Ordering::SeqCst) {
        low_level::emulate_default_handler(signal as i32)?;
    }
    outcome
}
