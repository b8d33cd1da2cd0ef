//! Writing Newick and extended Newick.

use super::newick::number;
use crate::{Network, TermKind, Tree};
use itertools::Itertools;
use std::fmt::{self, Display, Formatter};

/// The length written for a correlation of zero, whose true length is infinite.
const LONGEST: f64 = 50.0;

/// Newick. An edge with a correlation ρ gets the length −ln|ρ| and the comment `[&rho=…]`. A hidden
/// node gets its label, or else its edge's support.
///
/// With `{:#}` the comment is `[&&NHX:rho=…]`, which more programs read.
impl Display for Tree {
    fn fmt(&self, out: &mut Formatter) -> fmt::Result {
        let mut stack = vec![(self.root(), 0)];
        while let Some((node, written)) = stack.pop() {
            if let Some(&child) = self.children(node).get(written) {
                out.write_str(if written == 0 { "(" } else { "," })?;
                stack.extend([(node, written + 1), (child, 0)]);
                continue;
            }
            if written > 0 {
                out.write_str(")")?;
            }
            let is_edge = node < self.edges();
            match (self.label(node), is_edge.then(|| self.support(node)).flatten()) {
                (Some(label), _) => write_label(out, label, written > 0)?,
                (None, Some(support)) => write!(out, "{}", short(support))?,
                (None, None) => (),
            }
            write_edge(out, self.correlation(node))?;
        }
        out.write_str(";")
    }
}

/// Newick for a tree, extended Newick for a tree with admixtures, and otherwise
/// [lavaan's syntax](Network::to_lavaan).
impl Display for Network {
    fn fmt(&self, out: &mut Formatter) -> fmt::Result {
        match self.as_tree() {
            Some(tree) => tree.fmt(out),
            None if self.is_newick() => self.write_extended(out),
            None => out.write_str(&self.to_lavaan()),
        }
    }
}

/// What is still to be written of extended Newick.
enum Piece {
    Text(&'static str),
    /// A node, from its opening bracket on.
    Open(usize),
    /// A node's label and its edge.
    Close(usize),
    /// The tag under a further parent, by the link's number.
    Link(usize),
}

impl Network {
    /// Whether it is written as Newick, which it is unless it has links other than admixtures.
    pub fn is_newick(&self) -> bool {
        self.tops().len() == 1
            && self.links().all(|link| self.terms()[link].kind == TermKind::Admixture)
    }

    /// A node with several parents hangs from a hybrid node by an edge of length zero. So does the
    /// top from a two-way root, which is put back because shares are measured from it.
    fn write_extended(&self, out: &mut Formatter) -> fmt::Result {
        let (terms, top) = (self.terms(), self.tops()[0]);
        let hybrids = self.links().map(|link| terms[link].to).unique().collect_vec();
        let tag =
            |node: usize| hybrids.iter().position(|&hybrid| hybrid == node).map(|place| place + 1);
        let unit = terms[0].value.map(|_| 1.0);
        let mut stack = match self.beyond_root {
            None => vec![Piece::Open(top)],
            Some(beyond) => {
                let [last, first] =
                    if self.children(top)[0] == beyond { [top, beyond] } else { [beyond, top] };
                vec![
                    Piece::Text(")"),
                    Piece::Open(last),
                    Piece::Text(","),
                    Piece::Open(first),
                    Piece::Text("("),
                ]
            }
        };
        while let Some(piece) = stack.pop() {
            match piece {
                Piece::Text(text) => out.write_str(text)?,
                Piece::Open(node) => {
                    out.write_str(if tag(node).is_some() { "(" } else { "" })?;
                    stack.push(Piece::Close(node));
                    let children = self
                        .children(node)
                        .iter()
                        .filter(|&&child| Some(child) != self.beyond_root);
                    let links =
                        self.links().filter(|&link| terms[link].from == node).map(Piece::Link);
                    let inside =
                        children.map(|&child| Piece::Open(child)).chain(links).collect_vec();
                    stack.extend((!inside.is_empty()).then_some(Piece::Text(")")));
                    for (place, piece) in inside.into_iter().enumerate().rev() {
                        stack.extend([piece, Piece::Text(if place == 0 { "(" } else { "," })]);
                    }
                }
                Piece::Close(node) => {
                    if let Some(label) = self.label(node) {
                        write_label(out, label, node >= self.leaves())?;
                    }
                    if let Some(tag) = tag(node) {
                        write_edge(out, unit)?;
                        write!(out, ")#H{tag}")?;
                    }
                    write_edge(
                        out,
                        self.edge_to(node)
                            .map_or(self.beyond_root.and(unit), |edge| terms[edge].value),
                    )?;
                }
                Piece::Link(link) => {
                    write!(out, "#H{}", tag(terms[link].to).unwrap_or_default())?;
                    write_edge(out, terms[link].value)?;
                }
            }
        }
        out.write_str(";")
    }
}

fn write_edge(out: &mut Formatter, correlation: Option<f64>) -> fmt::Result {
    let Some(rho) = correlation else { return Ok(()) };
    let mark = if out.alternate() { "&&NHX:" } else { "&" };
    write!(out, ":{}[{mark}rho={}]", short((-rho.abs().ln()).clamp(0.0, LONGEST)), short(rho))
}

/// Eight decimals at most, and no negative zero.
fn short(value: f64) -> f64 {
    (value * 1e8).round() / 1e8 + 0.0
}

fn write_label(out: &mut Formatter, label: &str, is_hidden: bool) -> fmt::Result {
    let plain = label.chars().all(super::is_plain);
    if plain && !(is_hidden && number(label).is_some()) {
        out.write_str(label)
    } else {
        write!(out, "'{}'", label.replace('\'', "''"))
    }
}
