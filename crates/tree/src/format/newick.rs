//! Reading Newick, with an explicit stack.

use super::hybrids::{self, Tagged};
use super::tokens::Cursor;
use super::{MAX_NODES, treemix};
use crate::{Draft, DraftNode, TreeError};

/// Reads trees until the text ends. A line between them that starts no tree is passed over, unless
/// it is one of TreeMix's migrations.
pub(super) fn parse(text: &str) -> Result<Vec<Draft>, TreeError> {
    let (mut cursor, mut drafts) = (Cursor::new(text), Vec::new());
    loop {
        cursor.skip()?;
        match cursor.peek() {
            None => return Ok(drafts),
            Some('(') => drafts.push(tree(&mut cursor)?),
            Some(first) if drafts.is_empty() && first != '#' => {
                return Err(cursor.error(
                    "expected a tree: Newick starts with `(`, NEXUS with `#NEXUS`, and a factor \
                     model has lines like `f =~ a + b + c`",
                ));
            }
            Some(')' | ',') => return Err(cursor.error("the tree goes on after its `;`")),
            Some(_) => {
                let end = cursor.rest.find(['\n', '\r']).unwrap_or(cursor.rest.len());
                if let Some(draft) = drafts.last_mut() {
                    treemix::read(&cursor.rest[..end], cursor, draft)?;
                }
                cursor.rest = &cursor.rest[end..];
            }
        }
    }
}

/// Reads one tree and its semicolon, which the end of the text may stand for.
pub(super) fn tree(cursor: &mut Cursor) -> Result<Draft, TreeError> {
    let (mut draft, mut tagged) = (Draft::default(), Vec::new());
    let mut open: Vec<(Cursor, Vec<usize>)> = Vec::new();
    loop {
        cursor.skip()?;
        if open.len().max(draft.nodes.len()) >= MAX_NODES {
            return Err(cursor.error(format!("the tree passes the limit of {MAX_NODES} nodes")));
        }
        let here = *cursor;
        if cursor.eat('(') {
            open.push((here, Vec::new()));
            continue;
        }
        let mut children = Vec::new();
        loop {
            let (node, tag) = node(cursor, children, draft.nodes.len(), !open.is_empty())?;
            let node = draft.push(node);
            tagged.extend(tag);
            let Some((bracket, mut siblings)) = open.pop() else {
                return match cursor.peek() {
                    Some(')') => Err(cursor.error("this `)` closes nothing")),
                    Some(other) if !cursor.eat(';') => Err(cursor.error(format!(
                        "expected `;` after the tree, not `{other}`; is an outer bracket missing?"
                    ))),
                    _ => hybrids::join(&mut draft, &tagged).map(|()| draft),
                };
            };
            siblings.push(node);
            if cursor.eat(',') {
                open.push((bracket, siblings));
                break;
            }
            match cursor.peek() {
                _ if cursor.eat(')') => children = siblings,
                None | Some(';') => return Err(bracket.error("this `(` is never closed")),
                Some(other) => {
                    return Err(cursor.error(format!("expected `,` or `)`, not `{other}`")));
                }
            }
        }
    }
}

/// Reads what follows the node with this number: its label, length and comments. Inside
/// brackets, a line may be wrapped in the middle of a word.
fn node<'a>(
    cursor: &mut Cursor<'a>,
    children: Vec<usize>,
    index: usize,
    is_inside: bool,
) -> Result<(DraftNode, Option<Tagged<'a>>), TreeError> {
    let ends = |c: char| "()[],:;".contains(c) || !is_inside && "\n\r".contains(c);
    let mut comments = Vec::new();
    cursor.skip_with(|comment| comments.push(comment))?;
    let (place, label) = (*cursor, cursor.label(ends)?);
    let parts = match label.quoted {
        true if cursor.peek() == Some('#') => {
            Some((label.text.clone(), cursor.label(ends)?.text[1..].to_owned()))
        }
        true => None,
        false => hybrids::split(&label.text).map(|(name, tag)| (name.to_owned(), tag.to_owned())),
    };
    if label.text.is_empty() && children.is_empty() {
        return Err(cursor.error("expected the name of a leaf"));
    }
    cursor.skip_with(|comment| comments.push(comment))?;
    let mut node = DraftNode { children, ..DraftNode::default() };
    // Extended Newick has three fields, which may be empty: length, support and share.
    let mut numbers = [None; 3];
    for (field, noun) in numbers.iter_mut().zip(["length", "support", "share"]) {
        if cursor.eat(':') {
            cursor.skip_with(|comment| comments.push(comment))?;
            let (here, text) = (*cursor, cursor.label(ends)?.text);
            let is_unknown = ["na", "nan", "-nan"].contains(&text.to_lowercase().as_str());
            if !is_unknown && (!text.is_empty() || cursor.peek() != Some(':')) {
                *field = Some(
                    number(&text).ok_or_else(|| here.error(format!("`{text}` is no {noun}")))?,
                );
            }
            cursor.skip_with(|comment| comments.push(comment))?;
        }
    }
    let annotation = |key: &str| {
        let fields =
            comments.iter().filter_map(|c| c.strip_prefix('&')).flat_map(|c| c.split([',', ':']));
        fields.filter_map(|field| field.trim().strip_prefix(key)).next_back()
    };
    let fault = |text| cursor.error(format!("`rho={text}` is no correlation"));
    let rho = annotation("rho=").map(|text| number(text).ok_or_else(|| fault(text))).transpose()?;
    node.correlation = rho.or(numbers[0].map(|length| (-length).exp()));
    let share = numbers[2].or_else(|| number(annotation("gamma=")?));
    let tagged = parts.map(|(name, tag)| Tagged {
        node: index,
        name,
        tag,
        place,
        share,
        has_rho: rho.is_some(),
    });
    // IQ-TREE joins several supports with slashes, and leaves out any that it lacks.
    let supports: Option<Vec<f64>> =
        label.text.split('/').filter(|part| !part.is_empty()).map(number).collect();
    match supports.filter(|_| !node.children.is_empty() && !label.quoted) {
        Some(supports) => node.support = supports.first().copied(),
        None => node.label = Some(label.text).filter(|text| !text.is_empty()),
    }
    Ok((node, tagged))
}

pub(super) fn number(text: &str) -> Option<f64> {
    text.trim().parse().ok().filter(|value: &f64| value.is_finite())
}
