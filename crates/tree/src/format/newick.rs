//! Reading Newick, with an explicit stack.

use super::MAX_NODES;
use super::tokens::Cursor;
use crate::{Draft, DraftNode, TreeError};

/// Reads trees until the text ends. Text between them that starts no tree is passed over, as
/// TreeMix's list of migrations must be.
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
            Some(_) => cursor.rest = cursor.rest.trim_start_matches(|c| c != '\n' && c != '\r'),
        }
    }
}

/// Reads one tree and its semicolon, which the end of the text may stand for.
pub(super) fn tree(cursor: &mut Cursor) -> Result<Draft, TreeError> {
    let mut draft = Draft::default();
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
            let node = draft.push(node(cursor, children)?);
            let Some((bracket, mut siblings)) = open.pop() else {
                return match cursor.peek() {
                    Some(')') => Err(cursor.error("this `)` closes nothing")),
                    Some(other) if !cursor.eat(';') => Err(cursor.error(format!(
                        "expected `;` after the tree, not `{other}`; is an outer bracket missing?"
                    ))),
                    _ => Ok(draft),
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

/// Reads what follows a node: its label, length and comments.
fn node(cursor: &mut Cursor, children: Vec<usize>) -> Result<DraftNode, TreeError> {
    let ends = |c: char| "()[],:;\n\r".contains(c);
    let mut comments = Vec::new();
    cursor.skip_with(|comment| comments.push(comment))?;
    let label = cursor.label(ends)?;
    if label.text.is_empty() && children.is_empty() {
        return Err(cursor.error("expected the name of a leaf"));
    }
    cursor.skip_with(|comment| comments.push(comment))?;
    let mut node = DraftNode { children, ..DraftNode::default() };
    if cursor.eat(':') {
        cursor.skip_with(|comment| comments.push(comment))?;
        let here = *cursor;
        let text = cursor.label(ends)?.text;
        let length = number(&text).ok_or_else(|| here.error(format!("`{text}` is no length")))?;
        node.correlation = Some((-length).exp());
        cursor.skip_with(|comment| comments.push(comment))?;
    }
    let fields = comments.iter().filter_map(|c| c.strip_prefix('&')).flat_map(|c| c.split(','));
    for text in fields.filter_map(|field| field.trim().strip_prefix("rho=")) {
        let fault = || cursor.error(format!("`rho={text}` is no correlation"));
        node.correlation = Some(number(text).ok_or_else(fault)?);
    }
    // IQ-TREE joins several supports with slashes.
    let supports: Option<Vec<f64>> = label.text.split('/').map(number).collect();
    match supports.filter(|_| !node.children.is_empty() && !label.quoted) {
        Some(supports) => node.support = supports.first().copied(),
        None => node.label = Some(label.text).filter(|text| !text.is_empty()),
    }
    Ok(node)
}

pub(super) fn number(text: &str) -> Option<f64> {
    text.trim().parse().ok().filter(|value: &f64| value.is_finite())
}
