//! The `gltm` binary, as users run it.

mod answers;
mod browser;
mod corpus;
mod files;
mod links;
mod manual;
mod memory;
mod mending;
mod mistakes;
mod output;
mod paper;
mod places;
mod recorded;
mod reference;
mod refusals;
mod run;
mod typed;
mod verdicts;
