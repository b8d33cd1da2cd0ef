//! Models as text: Newick, extended Newick, NEXUS and TreeMix's trees as programs write them, and
//! lavaan's syntax.

mod hybrids;
mod lavaan;
mod newick;
mod nexus;
mod tokens;
mod treemix;
mod write;

use crate::{Draft, TreeError};

/// The most brackets that may be open at once, and the most nodes in one tree.
pub const MAX_NODES: usize = 1_000_000;

/// Reads every tree of a text, whose format it recognises.
///
/// ```
/// use gltm_tree::format::parse;
///
/// let factors = parse("f =~ a + b + c \n g =~ d + e")?[0].build()?;
/// let newick = parse("[a comment] ((a:1,b:2,c:3)90,(d,e));")?[0].build()?;
/// assert_eq!(factors.splits(), newick.splits());
/// # Ok::<(), gltm_tree::TreeError>(())
/// ```
pub fn parse(text: &str) -> Result<Vec<Draft>, TreeError> {
    let text = text.trim_start_matches('\u{feff}');
    let start = text.trim_start();
    let drafts = if start.get(..6).is_some_and(|word| word.eq_ignore_ascii_case("#nexus")) {
        nexus::parse(text)?
    } else if text.contains('~') && !start.starts_with(['(', '[']) {
        vec![lavaan::parse(text)?]
    } else {
        newick::parse(text)?
    };
    if drafts.is_empty() { Err(TreeError::Count(0)) } else { Ok(drafts) }
}

pub(crate) fn parse_one(text: &str) -> Result<Draft, TreeError> {
    match <[Draft; 1]>::try_from(parse(text)?) {
        Ok([draft]) => Ok(draft),
        Err(drafts) => Err(TreeError::Count(drafts.len())),
    }
}

/// Whether every program reads a character in a name without quotes.
pub(crate) fn is_plain(c: char) -> bool {
    c.is_alphanumeric() || "_.-".contains(c)
}
