//! Progress of long runs, as a callback.

use std::sync::atomic::{AtomicU64, Ordering};

/// Told what is being done, how much of it is done, and how much there is; from any thread.
pub type Progress<'a> = &'a (dyn Fn(&'static str, u64, u64) + Sync);

/// Ignores progress.
pub const SILENT: Progress<'static> = &|_, _, _| {};

/// Adds up work that several threads finish, and reports the sum.
pub struct Counter<'a> {
    progress: Progress<'a>,
    task: &'static str,
    done: AtomicU64,
    total: u64,
}

impl<'a> Counter<'a> {
    /// Starts a task of `total` steps.
    pub fn new(progress: Progress<'a>, task: &'static str, total: usize) -> Self {
        Self { progress, task, done: AtomicU64::new(0), total: total as u64 }
    }

    /// Reports that `steps` more are done.
    pub fn advance(&self, steps: usize) {
        let done = self.done.fetch_add(steps as u64, Ordering::Relaxed) + steps as u64;
        (self.progress)(self.task, done, self.total);
    }
}
