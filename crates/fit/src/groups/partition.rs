//! Variables in groups, each group with one factor.

use crate::linked::start::one_factor;
use gltm_linalg::{Matrix, vector};
use itertools::Itertools;
use std::collections::HashSet;
use std::rc::Rc;

/// A pair recruits this many variables,
const RECRUITS: usize = 2;
/// each of which must correlate with it at least this share as strongly as with its own factor.
const NEARLY: f64 = 0.7;

pub(super) struct Group {
    pub members: Vec<usize>,
    loadings: Vec<f64>,
    /// The sum of the squared loadings.
    pub strength: f64,
    /// Each variable's correlation with the factor, by least squares from its other members.
    correlations: Vec<f64>,
}

impl Group {
    fn new(r: &Matrix, mut members: Vec<usize>) -> Rc<Self> {
        members.sort_unstable();
        let loadings = one_factor(r.block(&members));
        let (strength, mut correlations) = (vector::dot(&loadings, &loadings), vec![0.0; r.rows()]);
        for (&member, loading) in members.iter().zip(&loadings) {
            vector::add_scaled(&mut correlations, loading / strength, r.col(member));
        }
        for (&member, loading) in members.iter().zip(&loadings).filter(|_| members.len() > 1) {
            correlations[member] =
                (correlations[member] * strength - loading) / (strength - loading * loading);
        }
        Rc::new(Self { members, loadings, strength, correlations })
    }

    /// The correlation of two groups' factors.
    pub fn with(&self, other: &Self) -> f64 {
        let members = self.members.iter().zip(&self.loadings);
        members.map(|(&member, loading)| loading * other.correlations[member]).sum::<f64>()
            / self.strength
    }
}

#[derive(Clone)]
pub(super) struct Partition<'a> {
    r: &'a Matrix,
    pub groups: Vec<Rc<Group>>,
}

impl<'a> Partition<'a> {
    pub fn new(r: &'a Matrix, groups: Vec<Vec<usize>>) -> Self {
        Self { r, groups: groups.into_iter().map(|members| Group::new(r, members)).collect() }
            .settled()
    }

    /// The groups in the order of their first members.
    pub fn members(&self) -> Vec<Vec<usize>> {
        self.groups.iter().map(|group| group.members.clone()).sorted().collect()
    }

    pub fn merged(mut self, first: usize, second: usize) -> Self {
        let members = [first, second].map(|group| &self.groups[group].members[..]).concat();
        self.groups[first] = Group::new(self.r, members);
        self.groups.remove(second);
        self.settled()
    }

    /// The same after a pair has taken in the variables nearest to it, and all have settled again. A
    /// pair is often the core of a weak factor whose other members a stronger one has drawn away.
    pub fn with_recruits(&self, pair: usize) -> Self {
        let mut grown = self.clone();
        for _ in 0..RECRUITS {
            let offers = grown
                .movable()
                .filter(|&(_, home, _)| home != pair && grown.groups[home].members.len() > 3);
            let pulls = offers.map(|(variable, home, own)| {
                (variable, home, self.groups[pair].correlations[variable].abs() / own)
            });
            if let Some((variable, home, _)) =
                pulls.max_by(|a, b| a.2.total_cmp(&b.2)).filter(|best| best.2 > NEARLY)
            {
                grown.transfer(variable, home, pair);
            }
        }
        grown.settled()
    }

    /// The variables that a group can spare, each with that group and its correlation with it.
    fn movable(&self) -> impl Iterator<Item = (usize, usize, f64)> {
        let large = self.groups.iter().enumerate().filter(|(_, group)| group.members.len() > 2);
        large.flat_map(|(home, group)| {
            group
                .members
                .iter()
                .map(move |&member| (member, home, group.correlations[member].abs()))
        })
    }

    fn transfer(&mut self, variable: usize, from: usize, to: usize) {
        let left = self.groups[from].members.iter().copied().filter(|&member| member != variable);
        self.groups[from] = Group::new(self.r, left.collect());
        self.groups[to] = Group::new(self.r, [&self.groups[to].members[..], &[variable]].concat());
    }

    /// Moves variables to the factor that they correlate with most, the plainest case first. None goes
    /// back to a group that it has left, so this ends.
    fn settled(mut self) -> Self {
        let mut left: HashSet<(usize, usize)> = HashSet::new();
        loop {
            let mut nearest = vec![(0.0, 0); self.r.rows()];
            for (place, group) in
                self.groups.iter().enumerate().filter(|group| group.1.members.len() > 1)
            {
                for (best, correlation) in nearest.iter_mut().zip(&group.correlations) {
                    *best =
                        if correlation.abs() > best.0 { (correlation.abs(), place) } else { *best };
                }
            }
            let wishes = self
                .movable()
                .map(|(variable, home, own)| (variable, home, nearest[variable].0 / own));
            let open = wishes.filter(|&(variable, _, ratio)| {
                ratio > 1.0 && !left.contains(&(variable, nearest[variable].1))
            });
            let Some((variable, home, _)) = open.max_by(|a, b| a.2.total_cmp(&b.2)) else {
                return self;
            };
            left.insert((variable, home));
            self.transfer(variable, home, nearest[variable].1);
        }
    }
}
