//! Writing Newick.

use super::newick::number;
use crate::Tree;
use std::fmt::{self, Display, Formatter};

/// The length written for a correlation of zero, whose true length is infinite.
const LONGEST: f64 = 50.0;

/// Newick. An edge with a correlation ρ gets the length −ln|ρ| and the comment `[&rho=…]`. A hidden
/// node gets its label, or else its edge's support.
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
            if let Some(rho) = is_edge.then(|| self.correlation(node)).flatten() {
                write!(out, ":{}[&rho={}]", short((-rho.abs().ln()).min(LONGEST)), short(rho))?;
            }
        }
        out.write_str(";")
    }
}

/// Eight decimals at most, and no negative zero.
fn short(value: f64) -> f64 {
    (value * 1e8).round() / 1e8 + 0.0
}

fn write_label(out: &mut Formatter, label: &str, is_hidden: bool) -> fmt::Result {
    let plain = label.chars().all(|c| c.is_alphanumeric() || "_.-".contains(c));
    if plain && !(is_hidden && number(label).is_some()) {
        out.write_str(label)
    } else {
        write!(out, "'{}'", label.replace('\'', "''"))
    }
}
