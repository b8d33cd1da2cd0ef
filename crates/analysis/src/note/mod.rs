//! What was left out, assumed or undefined, and why. Each note is a value with a stable code, and
//! is put into words in the caller's idiom.

mod curves;
mod evidence;
mod fit;
mod input;

pub use curves::CurveNote;
pub use evidence::EvidenceNote;
pub use fit::FitNote;
pub use input::InputNote;

use crate::{Idiom, Worded};
use gltm_stats::Listing;

/// A remark on an answer.
#[derive(Clone, Debug)]
pub enum Note {
    /// On what was read and how it is taken.
    Input(InputNote),
    /// On a fit, a verdict or a search.
    Fit(FitNote),
    /// On the posterior, the tetrads or the constraints.
    Evidence(EvidenceNote),
    /// On canonical variates.
    Curves(CurveNote),
}

/// What a step gives, and what it has to say.
pub(crate) type Noted<T> = (T, Vec<Note>);

impl Note {
    /// A stable name for programs.
    pub fn code(&self) -> &'static str {
        self.code_and_words(Idiom::KEYWORDS).0
    }

    fn code_and_words(&self, say: Idiom) -> (&'static str, String) {
        match self {
            Self::Input(note) => note.code_and_words(say),
            Self::Fit(note) => note.code_and_words(say),
            Self::Evidence(note) => note.code_and_words(say),
            Self::Curves(note) => note.code_and_words(say),
        }
    }

    /// Whether the note only accounts for a key of the JSON, which a page does not have.
    pub fn explains_a_key(&self) -> bool {
        use EvidenceNote::{BootstrapNotAsked, ComparisonNotAsked};
        matches!(
            self,
            Self::Fit(FitNote::Inconclusive(_))
                | Self::Evidence(BootstrapNotAsked | ComparisonNotAsked)
        )
    }
}

impl Worded for Note {
    fn words(&self, say: Idiom) -> String {
        self.code_and_words(say).1
    }
}

macro_rules! wrap {
    ($($variant:ident($note:ty)),*) => {
        $(impl From<$note> for Note {
            fn from(note: $note) -> Self {
                Self::$variant(note)
            }
        })*
    };
}
wrap!(Input(InputNote), Fit(FitNote), Evidence(EvidenceNote), Curves(CurveNote));

/// Keeps a step's notes, and gives its value.
pub(crate) fn keep<T>(all: &mut Vec<Note>, (value, notes): Noted<T>) -> T {
    all.extend(notes);
    value
}

/// The most pairs or lines that a note shows.
const SHOWN: usize = 8;

fn pairs(pairs: &[[String; 2]]) -> String {
    let listing =
        Listing::of(&pairs.iter().map(|pair| pair.join(" with ")).collect::<Vec<_>>(), SHOWN);
    format!("{listing}{}", if listing.more() > 0 { " pairs" } else { "" })
}
