//! From lavaan's text to its terms, each with its modifiers.

use crate::TreeError;
use std::ops::Range;

/// One `left operator modifiers*right`.
pub(super) struct Written<'a> {
    pub left: String,
    pub is_loading: bool,
    pub right: String,
    pub modifiers: Vec<Modifier<'a>>,
    /// The number of its statement.
    pub statement: usize,
    /// The modifiers and the right side, as a part of the text.
    pub text: &'a str,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Modifier<'a> {
    Free,
    Fixed(f64),
    Label(&'a str),
    Start,
}

const QUOTES: &str = "'\"‘’“”";

/// lavaan's other operators, each before any that it contains, and what it is for.
const OTHERS: [(&str, &str); 10] = [
    ("~*~", "a scaling factor"),
    ("<~", "a composite"),
    (":=", "a defined parameter"),
    ("==", "a constraint"),
    ("|~", "an instrument"),
    ("~", "a regression or an intercept"),
    ("|", "a threshold"),
    ("<", "a constraint"),
    (">", "a constraint"),
    ("%", "a weight of groups"),
];

/// Where `first` is followed by a tilde; lavaan allows spaces between them.
fn operator(code: &str, first: char) -> Option<Range<usize>> {
    code.match_indices(first).find_map(|(at, _)| {
        let rest = code[at + 1..].trim_start_matches([' ', '\t']).strip_prefix('~')?;
        Some(at..code.len() - rest.len())
    })
}

/// A part of the text, beside a copy in which nothing quoted or bracketed looks like syntax.
#[derive(Clone, Copy)]
struct Span<'a, 'b> {
    text: &'a str,
    code: &'b str,
}

impl Span<'_, '_> {
    fn part(self, range: Range<usize>) -> Self {
        let code = &self.code[range.clone()];
        let is_padding = |c: char| c.is_whitespace() || QUOTES.contains(c);
        let start = range.end - code.trim_start_matches(is_padding).len();
        let range = start..start + code.trim_matches(is_padding).len();
        Self { text: &self.text[range.clone()], code: &self.code[range] }
    }

    fn split(self, marks: &[char]) -> Vec<Self> {
        let mut start = 0;
        let ends = self.code.match_indices(marks).map(|found| found.0).chain([self.code.len()]);
        ends.map(|end| self.part(std::mem::replace(&mut start, end + 1)..end)).collect()
    }

    fn name(self) -> String {
        match self.text.strip_prefix('`').and_then(|rest| rest.strip_suffix('`')) {
            Some(quoted) => quoted.replace("``", "`"),
            None => self.text.into(),
        }
    }
}

/// Byte for byte: comments become spaces, and what is in backticks or brackets becomes `_`.
fn masked(text: &str) -> String {
    let (mut code, mut in_comment, mut in_name, mut depth) = (String::new(), false, false, 0usize);
    for c in text.chars() {
        if !in_name && "\n\r".contains(c) {
            (in_comment, depth) = (false, 0);
        }
        in_comment |= !in_name && "#!".contains(c);
        in_name ^= !in_comment && c == '`';
        let is_syntax = !in_comment && !in_name;
        depth = depth.saturating_sub(usize::from(is_syntax && c == ')'));
        match is_syntax && depth == 0 {
            true => code.push(c),
            false => {
                code.extend(std::iter::repeat_n(if in_comment { ' ' } else { '_' }, c.len_utf8()))
            }
        }
        depth += usize::from(is_syntax && c == '(');
    }
    code
}

/// A model copied from an R script comes as `name <- ' … '` or `name = ' … '`. Any other R could
/// change its meaning, as `orthogonal = TRUE` does, and is given as the error.
fn without_assignment<'a, 'b>(whole: Span<'a, 'b>) -> Result<Span<'a, 'b>, Span<'a, 'b>> {
    let (code, is_name) = (whole.code, |c: char| c.is_alphanumeric() || "._".contains(c));
    let after_name = code.trim_start().trim_start_matches(is_name).trim_start();
    let value = after_name.strip_prefix("<-").or(after_name.strip_prefix('=')).map(str::trim_start);
    let (start, end) = match value
        .and_then(|value| Some((value, value.chars().next().filter(|c| QUOTES.contains(*c))?)))
    {
        Some((value, quote)) => {
            let start = code.len() - value.len() + quote.len_utf8();
            (start, code[start..].find(quote).map_or(code.len(), |length| start + length))
        }
        None => (0, code.len()),
    };
    let (model, rest) = (whole.part(start..end), whole.part(end..code.len()));
    let mut others = model
        .split(&['\n', '\r'])
        .into_iter()
        .filter(|line| line.code.contains("<-"))
        .chain(rest.split(&['\n', '\r', ';']));
    others.find(|other| !other.code.is_empty()).map_or(Ok(model), Err)
}

/// Each statement as its pieces of lines: a line without an operator continues the one before.
fn statements<'a, 'b>(whole: Span<'a, 'b>) -> Vec<Vec<Span<'a, 'b>>> {
    let mut all: Vec<Vec<Span>> = Vec::new();
    let pieces = whole.split(&['\n', '\r', ';']).into_iter();
    for piece in pieces.filter(|piece| !piece.code.is_empty()) {
        match all.last_mut() {
            Some(last)
                if !piece.code.contains(['~', '=', '|', '<', '>']) && !opens_block(piece) =>
            {
                last.push(piece)
            }
            _ => all.push(vec![piece]),
        }
    }
    all
}

fn opens_block(piece: Span) -> bool {
    let word = piece.code.split_once(':').map(|(word, _)| word.trim().to_lowercase());
    word.is_some_and(|word| ["group", "level", "block", "class"].contains(&word.as_str()))
}

/// All terms, in order.
pub(super) fn terms(text: &str) -> Result<Vec<Written<'_>>, TreeError> {
    let (code, mut all) = (masked(text), Vec::new());
    let model = without_assignment(Span { text, code: &code }).map_err(|other| {
        TreeError::at(
            text,
            other.text,
            format!("`{}` is R code; give one model and nothing else", other.text),
        )
    })?;
    for (statement, pieces) in statements(model).into_iter().enumerate() {
        let first = pieces[0];
        let fault = |cause: String| TreeError::at(text, first.text, cause);
        let loading = operator(first.code, '=');
        let at =
            loading.clone().or_else(|| operator(first.code, '~')).filter(|_| !opens_block(first));
        let at = at.ok_or_else(|| fault(not_measurement(first)))?;
        let (lefts, right) =
            (first.part(0..at.start).split(&['+']), first.part(at.end..first.code.len()));
        if let Some(left) = lefts.iter().find(|left| left.code.contains('*')) {
            return Err(fault(format!(
                "`{}` has a modifier on the left, and gltm fits no exploratory blocks",
                left.text
            )));
        }
        if right.code.contains(['~', '=']) {
            return Err(fault(format!(
                "`{}` has two operators; part statements by `;` or a new line",
                first.text
            )));
        }
        let rights: Vec<Span> = [&[right], &pieces[1..]]
            .concat()
            .iter()
            .flat_map(|piece| piece.split(&['+']))
            .collect();
        if lefts.iter().chain(rights.last()).any(|side| side.code.is_empty()) {
            return Err(fault("a name is missing in this statement".into()));
        }
        if all.len() + lefts.len() * rights.len() > crate::format::MAX_NODES {
            return Err(fault(format!(
                "the model passes the limit of {} nodes",
                crate::format::MAX_NODES
            )));
        }
        for left in lefts {
            for &term in rights.iter().filter(|term| !term.code.is_empty()) {
                let (modifiers, right) =
                    modifiers(term).map_err(|cause| TreeError::at(text, term.text, cause))?;
                let (left, is_loading) = (left.name(), loading.is_some());
                all.push(Written {
                    left,
                    is_loading,
                    right,
                    modifiers,
                    statement,
                    text: term.text,
                });
            }
        }
    }
    Ok(all)
}

fn not_measurement(statement: Span) -> String {
    let other = OTHERS.iter().find(|(operator, _)| statement.code.contains(operator));
    let what = match other {
        _ if opens_block(statement) => "the start of a block for one group or level",
        Some((_, what)) => what,
        None => "no statement",
    };
    format!("`{}` is {what}, and gltm reads only `=~` and `~~` lines", statement.text)
}

/// The modifiers of a term, and its name.
fn modifiers<'a>(term: Span<'a, '_>) -> Result<(Vec<Modifier<'a>>, String), String> {
    // `0.5?x` is short for `start(0.5)*x`.
    let start = term.code.split_once('?').map(|(value, _)| &term.text[..value.len()]);
    let start = start.filter(|value| constant(value).is_some());
    let mut parts =
        term.part(start.map_or(0, |value| value.len() + 1)..term.code.len()).split(&['*']);
    let name = parts.pop().map(Span::name).filter(|name| !name.is_empty());
    let name = name.ok_or_else(|| format!("`{}` lacks a name", term.text))?;
    let read = |part: &Span<'a, '_>| {
        let call = part.text.strip_suffix(')').and_then(|call| call.split_once('('));
        let call = call.map(|(function, argument)| {
            (function.trim(), argument.trim().trim_matches(['"', '\'']))
        });
        let is_word = |text: &str| {
            !text.is_empty() && text.chars().all(|c| c.is_alphanumeric() || "._".contains(c))
        };
        match (constant(part.text), call) {
            (Some(value), _) => Ok(Modifier::Fixed(value)),
            (_, None) if part.text == "NA" => Ok(Modifier::Free),
            (_, None) if is_word(part.text) => Ok(Modifier::Label(part.text)),
            (_, Some(("label", label))) if is_word(label) => Ok(Modifier::Label(label)),
            (_, Some(("start", _))) => Ok(Modifier::Start),
            _ => Err(format!(
                "`{}` has the modifier `{}`, which gltm cannot honour; write `{name}` alone to estimate it freely",
                term.text, part.text
            )),
        }
    };
    let all = parts.iter().map(read).chain(start.map(|_| Ok(Modifier::Start)));
    Ok((all.collect::<Result<_, _>>()?, name))
}

fn constant(text: &str) -> Option<f64> {
    crate::format::newick::number(text.trim().trim_start_matches('(').trim_end_matches(')'))
}
