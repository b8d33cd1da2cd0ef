//! The commands for a host language, such as Python or R.
//!
//! Keywords go through the command line's own parser, so that both have the same options, defaults and limits.
//! The work runs on other threads, and the host waits in short steps between which it can hear Ctrl-C.
//!
//! ```
//! use gltm::hosted::{Call, Idiom, InMemory};
//!
//! let keywords = [("leaves", "4"), ("n", "9")].map(|(name, value)| (name.into(), vec![vec![value.into()]]));
//! let call = Call { command: "simulate".into(), keywords: keywords.into(), held: InMemory::default(), idiom: Idiom::KEYWORDS };
//! let running = call.start()?;
//! let reply = std::iter::repeat_with(|| running.wait()).flatten().next().unwrap()?;
//! assert_eq!(reply.value()["sample"]["n"], 9);
//! # Ok::<(), gltm::hosted::Failure>(())
//! ```

mod keywords;
mod reply;
mod running;

pub use crate::commands::InMemory;
pub use gltm_analysis::{Array, Column, Frame, Idiom, Opt, Values};
pub use keywords::{Keyword, assignment};
pub use reply::{Reply, Report, save_report};
pub use running::Running;

use crate::flags::{Cli, Command};
use crate::{commands, simulate};
use anyhow::anyhow;
use gltm_analysis::{Control, Worded};
use std::panic::{AssertUnwindSafe, catch_unwind};

/// One call of a command.
pub struct Call {
    /// Its name, such as `test`.
    pub command: String,
    /// Its options. `data` is the path of the data.
    pub keywords: Vec<Keyword>,
    /// The tables that are given in memory instead of by a path.
    pub held: InMemory,
    /// How messages name keywords.
    pub idiom: Idiom,
}

/// Why a call has no answer.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Failure {
    /// The data or the options were refused, in these words.
    Refused(String),
    /// A fault of gltm's own.
    Internal(String),
}

impl From<anyhow::Error> for Failure {
    fn from(error: anyhow::Error) -> Self {
        Self::Refused(crate::message(&error))
    }
}

/// Turns a panic into a failure, so that it does not reach the host.
pub fn guarded<T>(work: impl FnOnce() -> Result<T, Failure>) -> Result<T, Failure> {
    catch_unwind(AssertUnwindSafe(work)).unwrap_or_else(|panic| {
        let text =
            panic.downcast_ref::<String>().map(String::as_str).or(panic.downcast_ref().copied());
        Err(Failure::Internal(format!(
            "gltm has a fault; please report it: {}",
            text.unwrap_or("a panic")
        )))
    })
}

impl Call {
    /// Checks the keywords, and starts the work.
    pub fn start(self) -> Result<Running, Failure> {
        let cli = keywords::parse(&self).map_err(Failure::Refused)?;
        Running::start(cli.threads, move |control| Ok(self.carry_out(&cli, control)?))
    }

    fn carry_out(self, cli: &Cli, control: Control) -> anyhow::Result<Reply> {
        if let Command::Simulate(flags) = &cli.command {
            let (simulation, output) = simulate::prepare(flags, cli.seed, self.idiom)?;
            let answer = simulation.answer().map_err(|fault| anyhow!(fault.words(self.idiom)))?;
            let answer = serde_json::to_value(answer)?;
            control.check()?;
            output.save(Some(simulation.network()), None)?;
            return Ok(Reply::of_simulation(answer, output));
        }
        let (outcome, output) =
            commands::carry_out(commands::job(cli, self.idiom)?, self.held, control)?;
        output.save_answer(&outcome)?;
        Ok(Reply::of_outcome(outcome, output))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_panic_on_any_thread_of_the_work_is_a_failure() {
        let work = |_: Control| rayon::join(|| (), || panic!("on purpose")).1;
        let running = Running::start(Some(2), work).unwrap();
        let failure = std::iter::repeat_with(|| running.wait()).flatten().next().unwrap().err();
        assert!(matches!(failure, Some(Failure::Internal(text)) if text.ends_with("on purpose")));
    }
}
