//! Which of a lavaan model's terms are free, as its `cfa` has them.
//!
//! gltm's models have no fixed values but zero, and no equalities. One fixed value for each factor
//! only sets its scale, and so changes nothing.

use super::syntax::{Modifier, Written};
use crate::TreeError;
use itertools::Itertools;
use std::collections::HashMap;

/// A term with all that the text says of it.
pub(super) struct Parameter<'a> {
    pub written: Written<'a>,
    fixed: Option<f64>,
}

impl Parameter<'_> {
    pub fn is_zero(&self) -> bool {
        self.fixed == Some(0.0)
    }
}

impl Written<'_> {
    fn whole(&self) -> String {
        format!("{} {} {}", self.left, if self.is_loading { "=~" } else { "~~" }, self.text)
    }

    pub fn is_variance(&self) -> bool {
        !self.is_loading && self.left == self.right
    }
}

/// The parameters, each once, unless the text constrains them.
pub(super) fn resolve<'a>(
    text: &str,
    terms: Vec<Written<'a>>,
) -> Result<Vec<Parameter<'a>>, TreeError> {
    let mut all: Vec<Parameter> = Vec::new();
    let mut places = HashMap::new();
    for mut term in terms {
        let mut ends = [term.left.clone(), term.right.clone()];
        if !term.is_loading {
            ends.sort_unstable();
        }
        let place = *places.entry((term.is_loading, ends)).or_insert(all.len());
        match all.get_mut(place).map(|known| &mut known.written) {
            None => all.push(Parameter { written: term, fixed: None }),
            // Repeating a name is lavaan's way to give it two modifiers.
            Some(known) if known.statement == term.statement && !term.modifiers.is_empty() => {
                known.modifiers.append(&mut term.modifiers);
            }
            Some(known) if !term.is_loading && known.modifiers == term.modifiers => (),
            Some(_) => {
                let cause = format!("`{}` is listed twice with `{}`", term.right, term.left);
                return Err(TreeError::at(text, term.text, cause));
            }
        }
    }
    for Parameter { written, fixed } in &mut all {
        let value = |modifier: &Modifier| {
            if let Modifier::Fixed(value) = modifier { Some(*value) } else { None }
        };
        *fixed = written.modifiers.iter().rev().find_map(value);
    }
    let checked = check_labels(&all).and_then(|()| check_fixed(&all));
    checked.map_err(|(term, cause)| {
        TreeError::at(text, term.text, format!("`{}` {cause}", term.whole()))
    })?;
    Ok(all)
}

type Fault<'a> = (&'a Written<'a>, String);

fn check_labels<'a>(all: &'a [Parameter]) -> Result<(), Fault<'a>> {
    let mut owners = HashMap::new();
    for Parameter { written, .. } in all {
        for modifier in written.modifiers.iter().dedup() {
            if let Modifier::Label(label) = modifier
                && let Some(other) = owners.insert(label, written)
            {
                return Err((
                    written,
                    format!(
                        "shares the label `{label}` with `{}`, which makes them equal, and gltm has no equality \
                     constraints; remove the labels to estimate both",
                        other.whole()
                    ),
                ));
            }
        }
    }
    Ok(())
}

fn check_fixed<'a>(all: &'a [Parameter]) -> Result<(), Fault<'a>> {
    let loadings = all.iter().filter(|one| one.written.is_loading);
    let of_factor = loadings.clone().into_group_map_by(|one| one.written.left.as_str());
    let parents = loadings.counts_by(|one| one.written.right.as_str());
    let is_factor_itself = |name: &str| {
        parents.get(name) == Some(&1)
            && of_factor.values().any(|own| own.len() == 1 && own[0].written.right == name)
    };
    let mut scales: HashMap<&str, &Written> = HashMap::new();
    for (factor, own) in &of_factor {
        if own[0].fixed.is_none() && !own[0].written.modifiers.contains(&Modifier::Free) {
            scales.insert(factor, &own[0].written);
        }
    }
    for Parameter { written, fixed } in all {
        if fixed.is_none() && written.is_variance() && is_factor_itself(&written.left) {
            return Err((
                written,
                "frees the error of a factor's only indicator, which is not identified; remove it"
                    .into(),
            ));
        }
        let (Some(value), Written { left, right, .. }) = (*fixed, written) else { continue };
        let is_factor = of_factor.contains_key(left.as_str());
        if value == 0.0 && (!written.is_variance() || is_factor_itself(left)) {
            continue;
        }
        if !(written.is_loading || written.is_variance() && is_factor && value > 0.0) {
            return Err((
                written,
                format!(
                    "fixes a parameter, which gltm cannot do; write `{right}` alone to estimate it"
                ),
            ));
        }
        if let Some(other) = scales.insert(left, written) {
            return Err((
                written,
                format!(
                    "fixes a parameter, which gltm cannot do, since `{}` already sets the scale of `{left}`; \
                 write `{right}` alone to estimate it, or free the other as `NA*{}`",
                    other.whole(),
                    other.right
                ),
            ));
        }
    }
    Ok(())
}
