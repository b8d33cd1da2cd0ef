//! Matching the leaves of given trees to the data's names.

use super::samples;
use crate::{AnalysisError, Conflict, Given, InputNote, Note, Opt, TreeFault};
use gltm_frame::names::{self, Mismatch};
use gltm_tree::{Network, Tree, TreeError};
use itertools::Itertools;

/// The trees of a request, in order.
pub(crate) struct Trees {
    /// Those that have leaves, each with the name of its source.
    with_leaves: Vec<(Network, String)>,
    /// Whether a star is waiting for the chosen variables to be its leaves.
    has_lone_star: bool,
    /// Columns with the leaves that they are samples of, in either order.
    map: Vec<[String; 2]>,
}

impl Trees {
    /// A star beside other trees takes their leaves.
    pub fn new(given: &[Given]) -> Result<Self, TreeError> {
        let first = given.iter().find_map(|one| match one {
            Given::Trees { trees, source } => Some((trees.first()?, source)),
            Given::Star => None,
        });
        let mut with_leaves = Vec::new();
        for one in given {
            match (one, first) {
                (Given::Trees { trees, .. }, _) if trees.is_empty() => {
                    return Err(TreeError::Count(0));
                }
                (Given::Trees { trees, source }, _) => {
                    with_leaves.extend(trees.iter().map(|tree| (tree.clone(), source.clone())));
                }
                (Given::Star, Some((tree, source))) => {
                    with_leaves.push((Tree::star(tree.names())?.into(), source.clone()))
                }
                (Given::Star, None) => (),
            }
        }
        Ok(Self {
            has_lone_star: with_leaves.is_empty() && !given.is_empty(),
            with_leaves,
            map: Vec::new(),
        })
    }

    pub fn with_map(self, map: &[[String; 2]]) -> Result<Self, Conflict> {
        match map.is_empty() || self.have_leaves() {
            true => Ok(Self { map: map.to_vec(), ..self }),
            false => Err(Conflict::Needs(Opt::Samples, Opt::Tree)),
        }
    }

    /// Puts columns under the leaves that they are samples of: by the map, or else by their stems.
    pub fn take_samples(&mut self, available: &[String]) -> Result<Option<Note>, AnalysisError> {
        let mut taken = Vec::new();
        for (tree, _) in &mut self.with_leaves {
            let samples = match self.map.is_empty() {
                true => samples::by_stems(tree.names(), available)?,
                false => samples::by_map(&self.map, tree.names(), available)?,
            };
            let of_leaf = samples.into_iter().into_group_map();
            if !of_leaf.is_empty() {
                taken = tree
                    .written()
                    .iter()
                    .filter_map(|leaf| {
                        Some((tree.names()[*leaf].clone(), of_leaf.get(leaf)?.clone()))
                    })
                    .collect();
                *tree =
                    tree.with_samples(|leaf| of_leaf.get(&leaf).cloned().unwrap_or_default())?;
            }
        }
        Ok((!taken.is_empty()).then(|| InputNote::Samples(taken).into()))
    }

    pub fn at_most_one(&self) -> Result<(), TreeFault> {
        match &self.with_leaves[..] {
            all @ [(_, source), _, ..] => {
                Err(TreeFault::SeveralTrees { source: source.clone(), count: all.len() })
            }
            _ => Ok(()),
        }
    }

    pub fn have_leaves(&self) -> bool {
        !self.with_leaves.is_empty()
    }

    fn leaves(&self) -> &[String] {
        self.with_leaves.first().map_or(&[], |(tree, _)| tree.names())
    }

    pub fn have_leaf(&self, name: &String) -> bool {
        self.leaves().binary_search(name).is_ok()
    }

    /// Whether enough leaves for a tree are among these names.
    pub fn have_leaves_among(&self, others: &[String]) -> bool {
        names::find(self.leaves(), others).iter().flatten().count() >= 3
    }

    /// Renames the leaves as the `available` names spell them. `noun` is what those are.
    pub fn bind(
        &mut self,
        available: &[String],
        noun: &'static str,
        prune: bool,
    ) -> Result<Vec<Note>, AnalysisError> {
        let mut notes = Vec::new();
        for (tree, source) in &mut self.with_leaves {
            let mismatch = Mismatch::new(tree.names(), available, noun);
            if let Some(name) = mismatch.lacking.iter().find(|name| available.contains(name)) {
                return Err(TreeFault::NamedTwice { noun, name: name.clone() }.into());
            }
            let can_prune = tree.leaves() - mismatch.lacking.len() >= 3;
            match mismatch.lacking.is_empty() {
                true => (),
                false if prune && can_prune => {
                    notes.push(InputNote::Pruned { noun, leaves: mismatch.lacking }.into())
                }
                false => {
                    return Err(TreeFault::Unmatched {
                        source: source.clone(),
                        mismatch,
                        can_prune,
                    }
                    .into());
                }
            }
            let labels = tree.hidden_labels().into_iter().map(String::from);
            let names: Vec<String> = labels.filter(|label| available.contains(label)).collect();
            notes.extend(
                (!names.is_empty()).then(|| InputNote::HiddenNotObserved { noun, names }.into()),
            );
            let found = names::find(tree.names(), available);
            *tree = tree.rename(|leaf| found[leaf].map(|at| available[at].clone()))?;
        }
        match self.with_leaves.iter().position(|(tree, _)| tree.names() != self.leaves()) {
            Some(other) => Err(TreeFault::OtherLeaves(other + 1).into()),
            None => Ok(notes),
        }
    }

    /// The trees, for data whose variables are already chosen.
    pub fn on(self, variables: &[String]) -> Result<Vec<Network>, TreeError> {
        match self.has_lone_star {
            true => Ok(vec![Tree::star(variables)?.into()]),
            false => Ok(self.with_leaves.into_iter().map(|(tree, _)| tree).collect()),
        }
    }
}
