//! Runs the Rust in the manual as documentation tests.

#[cfg(doctest)]
#[doc = include_str!("../../docs/library.md")]
struct Manual;

#[cfg(doctest)]
#[doc = include_str!("../../tests/released/programs.md")]
struct ReleasedPrograms;
