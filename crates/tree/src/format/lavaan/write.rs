//! Writing lavaan's syntax.

use crate::{Network, Term};
use itertools::Itertools;
use std::collections::HashSet;

impl Network {
    /// The model in lavaan's syntax, a statement a line and without values. Hidden nodes without a
    /// label of their own are called `f1`, `f2`, …. A name that lavaan cannot read is in backticks.
    pub fn to_lavaan(&self) -> String {
        let (names, m) = (self.distinct_names(), self.leaves());
        let sum = |nodes: &[usize]| nodes.iter().map(|&node| &names[node]).join(" + ");
        let mut lines = Vec::new();
        let hidden = (m..self.nodes()).filter(|&node| !self.children(node).is_empty());
        // Two correlated factors are kept as a tree, but written side by side.
        let beside = self.as_tree().and_then(|tree| tree.outside_root).filter(|&node| node >= m);
        let below = |node: usize| {
            self.children(node).iter().copied().filter(|&child| Some(child) != beside).collect_vec()
        };
        let in_order = hidden.sorted_by_key(|&node| Some(node) == beside);
        lines.extend(in_order.map(|node| format!("{} =~ {}", names[node], sum(&below(node)))));
        for (node, name) in names.iter().enumerate().skip(m) {
            let further = self.linked_children(node).collect_vec();
            lines.extend((!further.is_empty()).then(|| format!("{name} =~ {}", sum(&further))));
        }

        let ties = self.terms().iter().filter(|term| !term.kind.is_path());
        let tied: HashSet<_> =
            ties.clone().flat_map(|tie| [(tie.from, tie.to), (tie.to, tie.from)]).collect();
        let (alone, factors): (Vec<usize>, Vec<usize>) =
            self.tops().iter().partition(|&&top| top < m);
        for (place, &factor) in factors.iter().enumerate() {
            let apart =
                factors[place + 1..].iter().filter(|&&other| !tied.contains(&(factor, other)));
            let zeros = apart.map(|&other| format!("0*{}", names[other])).join(" + ");
            lines.extend((!zeros.is_empty()).then(|| format!("{} ~~ {zeros}", names[factor])));
        }
        let stated = ties.filter(|tie| !(factors.contains(&tie.from) && factors.contains(&tie.to)));
        lines.extend(
            stated.map(|&Term { from, to, .. }| format!("{} ~~ {}", names[from], names[to])),
        );
        let untied = alone.into_iter().filter(|&leaf| !tied.iter().any(|tie| tie.0 == leaf));
        lines.extend(untied.map(|leaf| format!("{0} ~~ {0}", names[leaf])));
        lines.join("\n")
    }

    fn distinct_names(&self) -> Vec<String> {
        let labels: HashSet<&str> = (0..self.nodes()).filter_map(|node| self.label(node)).collect();
        let mut fresh =
            (1..).map(|k| format!("f{k}")).filter(|name| !labels.contains(name.as_str()));
        let mut used = HashSet::new();
        let name = |node| match self.label(node).filter(|&label| used.insert(label)) {
            Some(label) if label.chars().all(|c| c.is_alphanumeric() || "._".contains(c)) => {
                label.into()
            }
            Some(label) => format!("`{}`", label.replace('`', "``")),
            None => fresh.next().unwrap_or_default(),
        };
        (0..self.nodes()).map(name).collect()
    }
}
