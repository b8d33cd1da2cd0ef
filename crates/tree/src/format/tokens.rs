//! The tokens that Newick and NEXUS share.

use crate::TreeError;
use winnow::combinator::{alt, delimited, repeat};
use winnow::token::{take_till, take_while};
use winnow::{Parser, Result as Parsed};

/// A place in a text.
#[derive(Clone, Copy)]
pub(super) struct Cursor<'a> {
    text: &'a str,
    pub rest: &'a str,
}

impl<'a> Cursor<'a> {
    pub fn new(text: &'a str) -> Self {
        Self { text, rest: text }
    }

    pub fn error(&self, cause: impl Into<String>) -> TreeError {
        TreeError::at(self.text, self.rest, cause)
    }

    pub fn peek(&self) -> Option<char> {
        self.rest.chars().next()
    }

    /// Passes `symbol` if it comes next.
    pub fn eat(&mut self, symbol: char) -> bool {
        self.rest.strip_prefix(symbol).map(|rest| self.rest = rest).is_some()
    }

    /// Passes white space and comments, which may nest, and shows each comment to `seen`.
    pub fn skip_with(&mut self, mut seen: impl FnMut(&'a str)) -> Result<(), TreeError> {
        loop {
            self.rest = self.rest.trim_start();
            if self.peek() != Some('[') {
                return Ok(());
            }
            let mut depth = 0;
            let closes = |c: char| {
                depth += i64::from(c == '[') - i64::from(c == ']');
                depth == 0
            };
            let end =
                self.rest.find(closes).ok_or_else(|| self.error("this `[` is never closed"))?;
            seen(&self.rest[1..end]);
            self.rest = &self.rest[end + 1..];
        }
    }

    pub fn skip(&mut self) -> Result<(), TreeError> {
        self.skip_with(|_| ())
    }

    /// A quoted label, or else the text up to a character for which `ends` holds. A quote counts
    /// only at the start, since programs leave apostrophes bare inside names.
    pub fn label(&mut self, ends: impl Fn(char) -> bool) -> Result<Label, TreeError> {
        let start = *self;
        let (text, quoted) = match self.peek() {
            Some('\'') => (quoted(&mut self.rest, '\'', "''"), true),
            Some('"') => (quoted(&mut self.rest, '"', "\"\""), true),
            Some('‘' | '“') => (typographic(&mut self.rest), true),
            _ => (
                take_till(0.., ends)
                    .map(|s: &str| s.trim_end().replace(['\n', '\r'], ""))
                    .parse_next(&mut self.rest),
                false,
            ),
        };
        let text = text.map_err(|_| start.error("this quote is never closed"))?;
        Ok(Label { text, quoted })
    }
}

pub(super) struct Label {
    pub text: String,
    pub quoted: bool,
}

fn quoted(input: &mut &str, quote: char, doubled: &'static str) -> Parsed<String> {
    let piece = alt((take_till(1.., quote), doubled.value(&doubled[..1])));
    delimited(quote, repeat(0.., piece), quote).parse_next(input)
}

/// The quotes that a word processor puts in.
fn typographic(input: &mut &str) -> Parsed<String> {
    let (open, close) = (take_while(1, ['‘', '“']), take_while(1, ['’', '”']));
    delimited(open, take_till(0.., ['’', '”']), close).map(String::from).parse_next(input)
}
