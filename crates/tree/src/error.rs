//! Why text or numbers are no tree.

use crate::MAX_TERMS;

/// Why there is no tree. The messages are written for the user.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub enum TreeError {
    /// The text is malformed.
    #[error("line {line}, column {column}: {cause}")]
    Syntax {
        /// The line, from 1.
        line: usize,
        /// The character in that line, from 1.
        column: usize,
        /// What is wrong there.
        cause: String,
    },
    /// The text holds no tree, or several where one was wanted.
    #[error("expected one tree, but found {0}")]
    Count(usize),
    /// A model is well formed, but has a loop, or links where a plain tree is needed.
    #[error("{0}")]
    NotATree(String),
    /// A model with links has more than [`MAX_TERMS`] parameters.
    #[error(
        "a model with links is limited to {MAX_TERMS} parameters, and this one has at least {0}"
    )]
    TooManyTerms(usize),
    /// A leaf has no name.
    #[error("a leaf has no name: look for a doubled comma or empty brackets")]
    UnnamedLeaf,
    /// Two leaves share a name.
    #[error("two leaves are named `{0}`, so they cannot be matched to columns")]
    DuplicateLeaf(String),
    /// Fewer than three leaves.
    #[error("a tree needs at least 3 leaves to constrain anything, and this one has {0}")]
    TooFewLeaves(usize),
    /// The edges do not each have a correlation in [−1, 1].
    #[error("{0}")]
    Correlations(String),
    /// Nodes or edges that were given by number do not join up.
    #[error("the nodes do not form one tree")]
    Disconnected,
    /// Two trees that are compared have different leaves.
    #[error("the trees have different leaves")]
    OtherLeaves,
    /// A name, a number or a matrix does not suit the tree.
    #[error(transparent)]
    Sample(#[from] gltm_stats::SampleError),
    /// A tolerance is not at least 0 and below 1.
    #[error("a tolerance must be at least 0 and below 1")]
    Tolerance,
}

impl TreeError {
    /// A fault in `text` at the place where `rest`, a part of it, begins.
    pub(crate) fn at(text: &str, rest: &str, cause: impl Into<String>) -> Self {
        let before = &text[..rest.as_ptr() as usize - text.as_ptr() as usize];
        let column = before.chars().rev().take_while(|&c| c != '\n').count() + 1;
        Self::Syntax { line: before.matches('\n').count() + 1, column, cause: cause.into() }
    }
}
