//! Trees that do not suit the data or each other.

use crate::{Idiom, Opt, Worded};
use gltm_frame::names::Mismatch;

/// Trees that do not suit the data or each other.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum TreeFault {
    /// Some leaves are not among the data's names.
    Unmatched {
        /// What messages call the tree.
        source: String,
        /// The names on both sides.
        mismatch: Mismatch,
        /// Whether enough leaves match for a tree.
        can_prune: bool,
    },
    /// A leaf's name is that of two columns or groups.
    NamedTwice {
        /// "column" or "group".
        noun: &'static str,
        /// The name.
        name: String,
    },
    /// The leaves name the table's rows.
    InRows {
        /// Whether that is because it was transposed.
        is_transposed: bool,
    },
    /// The tree with this place, from 1, has other leaves than the first.
    OtherLeaves(usize),
    /// A map gives this column to two leaves.
    SampleOfTwo(String),
    /// A column has a leaf as its stem, but may be of another kind.
    DoubtfulSample {
        /// The leaf.
        leaf: String,
        /// The column.
        column: String,
    },
    /// No line of a map has a column and a leaf.
    NoSamples,
    /// A command that takes one tree was given several.
    SeveralTrees {
        /// What messages call them.
        source: String,
        /// How many.
        count: usize,
    },
    /// There are more different trees than can be compared.
    TooManyTrees {
        /// How many.
        count: usize,
        /// The most of this size.
        most: usize,
    },
}

impl Worded for TreeFault {
    fn words(&self, say: Idiom) -> String {
        let prune = say.name(Opt::Prune);
        match self {
            Self::Unmatched { source, mismatch, can_prune: false } => {
                format!("matching {source}: {mismatch}")
            }
            Self::Unmatched { source, mismatch, can_prune: true } => {
                format!(
                    "matching {source}: {mismatch} {prune} drops the leaves that have no match."
                )
            }
            Self::NamedTwice { noun, name } => format!("two {noun}s are named `{name}`"),
            Self::InRows { is_transposed } => format!(
                "the tree's leaves are in the rows of this table, but they must be its columns: {} {}",
                if *is_transposed { "leave out" } else { "add" },
                say.name(Opt::Transpose)
            ),
            Self::OtherLeaves(place) => format!(
                "trees are compared on the same leaves, but tree {place} has other leaves than tree \
                 1; choose common ones with {} and {prune}",
                say.name(Opt::Columns)
            ),
            Self::SampleOfTwo(column) => {
                format!("{} gives `{column}` to two leaves", say.name(Opt::Samples))
            }
            Self::DoubtfulSample { leaf, column } => format!(
                "`{column}` starts as the samples of `{leaf}` do, but has a further word that may name something else; say with {} which columns belong to each leaf",
                say.name(Opt::Samples)
            ),
            Self::NoSamples => format!(
                "no line of {} has one of the data's columns beside one of the tree's leaves",
                say.name(Opt::Samples)
            ),
            Self::SeveralTrees { source, count } => format!(
                "{source} holds {count} trees, and this command takes one; {} compares several",
                say.command("test")
            ),
            Self::TooManyTrees { count, most } => {
                format!(
                    "at most {most} different trees of this size can be compared, and there are {count}"
                )
            }
        }
    }
}
