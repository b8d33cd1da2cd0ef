//! Reading lavaan's measurement syntax, where it describes a tree.

use super::MAX_NODES;
use crate::{Draft, DraftNode, TreeError};
use gltm_stats::Listing;
use itertools::Itertools;
use std::collections::HashMap;

/// The `=~` and `~~` lines of a model.
#[derive(Default)]
struct Statements<'a> {
    /// In order of appearance.
    factors: Vec<&'a str>,
    indicators: HashMap<&'a str, Vec<&'a str>>,
    parent: HashMap<&'a str, &'a str>,
    covariances: Vec<(&'a str, &'a str)>,
}

pub(super) fn parse(text: &str) -> Result<Draft, TreeError> {
    let mut model = Statements::default();
    for pieces in statements(text) {
        model.add(text, &pieces)?;
    }
    model.into_draft()
}

/// Each statement as its pieces of lines: a line without an operator continues the one before.
fn statements(text: &str) -> Vec<Vec<&str>> {
    let mut all: Vec<Vec<&str>> = Vec::new();
    for line in text.split(['\n', '\r']) {
        let code = line.split(['#', '!']).next().unwrap_or_default();
        // A model copied from an R script comes as `name <- ' … '`.
        let code = code.split_once("<-").map_or(code, |(_, model)| model);
        let pieces = code.split(';').map(|piece| piece.trim().trim_matches(['\'', '"']).trim());
        for piece in pieces.filter(|piece| !piece.is_empty()) {
            match all.last_mut() {
                Some(last) if !piece.contains(['~', '=', '|']) => last.push(piece),
                _ => all.push(vec![piece]),
            }
        }
    }
    all
}

impl<'a> Statements<'a> {
    fn add(&mut self, text: &str, pieces: &[&'a str]) -> Result<(), TreeError> {
        let first = pieces[0];
        let loading = first.split_once("=~");
        let Some((left, right)) = loading.or_else(|| first.split_once("~~")) else {
            let cause = format!("`{first}` is not part of a tree; write only `=~` lines");
            return Err(TreeError::at(text, first, cause));
        };
        let left = left.trim();
        let terms = std::iter::once(right).chain(pieces[1..].iter().copied());
        let terms: Vec<&str> = terms.flat_map(|piece| piece.split('+')).map(str::trim).collect();
        if left.is_empty() || terms.last().is_some_and(|term| term.is_empty()) {
            return Err(TreeError::at(text, first, "a name is missing in this statement"));
        }
        for (place, term) in terms.into_iter().filter(|term| !term.is_empty()).enumerate() {
            let (modifier, name) = term.rsplit_once('*').unwrap_or(("NA", term));
            let (modifier, name) = (modifier.trim(), name.trim());
            // Fixing a first loading or a variance at 1 only sets a scale.
            let sets_scale =
                modifier == "1" && if loading.is_some() { place == 0 } else { name == left };
            if name.is_empty()
                || !(modifier == "NA" || modifier.starts_with("start(") || sets_scale)
            {
                let cause = format!(
                    "`{term}` fixes or labels a parameter, but a tree leaves every edge free. Write `{name}` alone to estimate it; only Newick can give an edge a value, for `simulate`"
                );
                return Err(TreeError::at(text, term, cause));
            }
            match loading {
                Some(_) => self.add_indicator(left, name)?,
                None if left != name => self.covariances.push((left, name)),
                None => (),
            }
        }
        Ok(())
    }

    fn add_indicator(&mut self, factor: &'a str, name: &'a str) -> Result<(), TreeError> {
        let fault = match self.parent.insert(name, factor) {
            Some(other) if other == factor => format!("`{name}` is listed twice under `{factor}`"),
            Some(other) => format!(
                "`{name}` has two parents, `{other}` and `{factor}` (a cross-loading), so this is no tree"
            ),
            None if self.parent.len() > MAX_NODES => {
                format!("the model passes the limit of {MAX_NODES} nodes")
            }
            None => {
                let new = || {
                    self.factors.push(factor);
                    Vec::new()
                };
                self.indicators.entry(factor).or_insert_with(new).push(name);
                return Ok(());
            }
        };
        Err(TreeError::NotATree(fault))
    }

    fn into_draft(self) -> Result<Draft, TreeError> {
        let is_top =
            |name: &str| self.indicators.contains_key(name) && !self.parent.contains_key(name);
        if let Some((a, b)) = self.covariances.iter().find(|(a, b)| !is_top(a) || !is_top(b)) {
            return Err(TreeError::NotATree(format!(
                "`{a} ~~ {b}` is a residual covariance, which a tree does not have; to let the two \
                 share more, put them under a factor of their own"
            )));
        }
        let tops: Vec<&str> = self.factors.iter().copied().filter(|name| is_top(name)).collect();
        if tops.len() > 3 {
            let taken =
                |g: &String| self.indicators.contains_key(&**g) || self.parent.contains_key(&**g);
            let general = (1..).map(|k| "g".repeat(k)).find(|g| !taken(g)).unwrap_or_default();
            return Err(TreeError::NotATree(format!(
                "{} freely correlated factors are no tree (up to three are); this line gives them \
                 a common parent and makes them one:\n    {general} =~ {}",
                tops.len(),
                tops.join(" + ")
            )));
        }
        let mut order = tops.clone();
        let mut at = 0;
        while let Some(&name) = order.get(at) {
            order.extend(self.indicators.get(name).into_iter().flatten());
            at += 1;
        }
        let (mut draft, mut number) = (Draft::default(), HashMap::new());
        for &name in order.iter().rev() {
            let children =
                self.indicators.get(name).into_iter().flatten().map(|c| number[c]).collect();
            let node = DraftNode { label: Some(name.into()), children, ..DraftNode::default() };
            number.insert(name, draft.push(node));
        }
        let looped = self.factors.iter().filter(|name| !number.contains_key(*name)).collect_vec();
        if !looped.is_empty() {
            let looped = Listing::names(&looped);
            return Err(TreeError::NotATree(format!(
                "the factors {looped} form a loop, so this is no tree"
            )));
        }
        if tops.is_empty() {
            return Err(TreeError::Count(0));
        }
        draft.join(tops.iter().map(|top| number[top]).collect());
        Ok(draft)
    }
}
