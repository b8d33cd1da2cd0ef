//! Watching and stopping long runs.

use std::sync::atomic::{AtomicBool, AtomicU64, Ordering};

/// Told what is being done, how much of it is done, and how much there is; from any thread.
pub type Progress<'a> = &'a (dyn Fn(&'static str, u64, u64) + Sync);

/// A caller's hold on a run: it hears of progress, and can stop the work.
///
/// ```
/// use gltm_stats::{Cancelled, SILENT};
/// use std::sync::atomic::{AtomicBool, Ordering};
///
/// let stop = AtomicBool::new(false);
/// let control = SILENT.stopped_by(&stop);
/// assert_eq!(control.check(), Ok(()));
/// stop.store(true, Ordering::Relaxed);
/// assert_eq!(control.check(), Err(Cancelled));
/// ```
#[derive(Clone, Copy)]
pub struct Control<'a> {
    progress: Option<Progress<'a>>,
    stop: Option<&'a AtomicBool>,
}

/// Ignores progress, and never stops a run.
pub const SILENT: Control<'static> = Control { progress: None, stop: None };

/// The caller stopped the run.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[error("the run was cancelled")]
pub struct Cancelled;

impl<'a> Control<'a> {
    /// Reports progress to this function.
    pub fn reporting_to(self, progress: Progress<'a>) -> Self {
        Self { progress: Some(progress), ..self }
    }

    /// Ends the run with [`Cancelled`] soon after this flag is set. It must then stay set.
    pub fn stopped_by(self, stop: &'a AtomicBool) -> Self {
        Self { stop: Some(stop), ..self }
    }

    /// For the parts of a task that reports for itself: they can be stopped, and report nothing.
    pub fn quiet(self) -> Self {
        Self { progress: None, ..self }
    }

    /// Fails if the caller has stopped the run.
    #[inline]
    pub fn check(self) -> Result<(), Cancelled> {
        match self.stop {
            Some(stop) if stop.load(Ordering::Relaxed) => Err(Cancelled),
            _ => Ok(()),
        }
    }

    /// Starts a task of `total` steps.
    pub fn task(self, name: &'static str, total: usize) -> Task<'a> {
        Task { control: self, name, done: AtomicU64::new(0), total: total as u64 }
    }
}

/// Adds up work that several threads finish, and reports the sum.
pub struct Task<'a> {
    control: Control<'a>,
    name: &'static str,
    done: AtomicU64,
    total: u64,
}

impl Task<'_> {
    /// Reports that `steps` more are done, and fails if the run has been stopped.
    pub fn advance(&self, steps: usize) -> Result<(), Cancelled> {
        if let Some(progress) = self.control.progress.filter(|_| steps > 0) {
            let done = self.done.fetch_add(steps as u64, Ordering::Relaxed) + steps as u64;
            progress(self.name, done, self.total);
        }
        self.control.check()
    }
}
