//! A progress bar, on a terminal, once a run has lasted long enough to need one.

use indicatif::{ProgressBar, ProgressStyle};
use std::io::IsTerminal;
use std::sync::OnceLock;
use std::time::{Duration, Instant};

const PATIENCE: Duration = Duration::from_millis(500);

pub struct Bar {
    start: Option<Instant>,
    bar: OnceLock<ProgressBar>,
}

impl Bar {
    pub fn new(wanted: bool) -> Self {
        Self {
            start: (wanted && std::io::stderr().is_terminal()).then(Instant::now),
            bar: OnceLock::new(),
        }
    }

    pub fn report(&self, task: &'static str, done: u64, total: u64) {
        if self.start.is_some_and(|start| start.elapsed() > PATIENCE) {
            let style = || {
                ProgressStyle::with_template("{msg:26} {bar:40} {percent:>3}%")
                    .expect("a valid template")
            };
            let bar = self.bar.get_or_init(|| ProgressBar::new(total).with_style(style()));
            bar.set_message(task);
            bar.update(|state| {
                state.set_len(total);
                state.set_pos(done);
            });
        }
    }
}

impl Drop for Bar {
    fn drop(&mut self) {
        self.bar.get().into_iter().for_each(ProgressBar::finish_and_clear);
    }
}
