//! What a reader decided about a file, and the user should know.

use crate::{Idiom, Opt, Worded};
use itertools::Itertools;

/// A decision that was made in reading.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Notice {
    /// Of several sheets, this one was read.
    Sheet(String),
    /// The cells are pairs of allele counts.
    Counts,
    /// These lines below the header are labels.
    LabelLines(Vec<usize>),
    /// So many values are declared missing by the file.
    DeclaredMissing(usize),
    /// The file weights its rows by this column.
    Weighted(String),
}

impl Notice {
    /// A stable name for programs.
    pub fn code(&self) -> &'static str {
        match self {
            Self::Sheet(_) => "sheet",
            Self::Counts => "allele_counts",
            Self::LabelLines(_) => "label_rows",
            Self::DeclaredMissing(_) => "declared_missing",
            Self::Weighted(_) => "weights_ignored",
        }
    }
}

impl Worded for Notice {
    fn words(&self, say: Idiom) -> String {
        match self {
            Self::Sheet(name) => {
                format!("The sheet `{name}` was read; {} chooses another.", say.name(Opt::Sheet))
            }
            Self::Counts => format!(
                "The cells were read as pairs of allele counts, each giving the first allele's \
                 frequency, with 0,0 as a gap. If they are decimals, add {}.",
                say.set(Opt::Decimal, "comma")
            ),
            Self::LabelLines(lines) => format!(
                "Taken as labels of the columns, not as data: line {}.",
                lines.iter().join(", ")
            ),
            Self::DeclaredMissing(count) => format!(
                "The file declares {count} of its values missing, and they are taken as gaps."
            ),
            Self::Weighted(column) => {
                format!("The file weights its rows by `{column}`, but every row counts once here.")
            }
        }
    }
}
