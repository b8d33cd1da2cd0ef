//! Lists in messages: "a, b and 3 more".

use std::fmt::{self, Display, Formatter};

/// A list that is cut to its first few items.
///
/// ```
/// use gltm_stats::Listing;
///
/// assert_eq!(Listing::of(&[1, 2, 3, 4], 2).to_string(), "1, 2 and 2 more");
/// assert_eq!(Listing::names(&["a", "b", "c"]).with_and().to_string(), "`a`, `b` and `c`");
/// ```
#[derive(Clone, Debug)]
pub struct Listing {
    shown: Vec<String>,
    more: usize,
    last_joint: &'static str,
}

impl Listing {
    /// The most names that a message shows.
    pub const NAMES: usize = 12;

    /// The first `most` items.
    pub fn of(items: &[impl Display], most: usize) -> Self {
        let shown: Vec<String> = items.iter().take(most).map(ToString::to_string).collect();
        Self { more: items.len() - shown.len(), shown, last_joint: ", " }
    }

    /// The first [`Listing::NAMES`] names, in backticks.
    pub fn names(names: &[impl Display]) -> Self {
        let mut listing = Self::of(names, Self::NAMES);
        listing.shown.iter_mut().for_each(|name| *name = format!("`{name}`"));
        listing
    }

    /// Puts "and" before the last item of a whole list too.
    pub fn with_and(self) -> Self {
        Self { last_joint: " and ", ..self }
    }

    /// How many items are not shown.
    pub fn more(&self) -> usize {
        self.more
    }

    /// The items that are shown, with commas between them.
    pub fn shown(&self) -> String {
        self.shown.join(", ")
    }
}

impl Display for Listing {
    fn fmt(&self, out: &mut Formatter) -> fmt::Result {
        match self.shown.split_last() {
            _ if self.more > 0 => write!(out, "{} and {} more", self.shown(), self.more),
            Some((last, rest)) if !rest.is_empty() => {
                write!(out, "{}{}{last}", rest.join(", "), self.last_joint)
            }
            _ => out.write_str(&self.shown()),
        }
    }
}
