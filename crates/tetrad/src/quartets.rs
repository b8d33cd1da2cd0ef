//! Quartets by name, and their places in a sample.

use crate::{Quartet, TetradError};
use gltm_tree::{Tree, constraints};

/// The quartets that determine the tree: m − 3 of them if it is binary.
pub fn defining_quartets(tree: &Tree) -> Vec<[String; 4]> {
    let quartets = constraints::defining_quartets(tree).into_iter();
    quartets.map(|quartet| named(tree.names(), quartet)).collect()
}

/// A basis of all the tree's equalities: C(m, 2) − edges quartets.
pub fn complete_basis(tree: &Tree) -> impl Iterator<Item = [String; 4]> {
    constraints::complete_basis(tree).map(|quartet| named(tree.names(), quartet))
}

pub(crate) fn named(names: &[String], quartet: Quartet) -> [String; 4] {
    quartet.map(|place| names[place].clone())
}

/// The places of the quartets' variables among `names`.
pub(crate) fn places(
    names: &[String],
    quartets: &[[impl AsRef<str>; 4]],
) -> Result<Vec<Quartet>, TetradError> {
    let places = gltm_stats::positions(names, quartets.as_flattened())?;
    let quartets = places.as_chunks::<4>().0;
    match quartets.iter().find(|quartet| (1..4).any(|k| quartet[..k].contains(&quartet[k]))) {
        Some(&repeats) => Err(TetradError::Repeated(named(names, repeats))),
        None => Ok(quartets.to_vec()),
    }
}
