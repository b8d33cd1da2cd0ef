//! A model, and the changes that lead from it to another.

use gltm_fit::{Fit, Proposal, Scout};
use gltm_stats::effort::mending as effort;
use gltm_tree::{Change, Network};

/// A change, and the model that it gives, with values to start a fit from.
#[derive(Clone)]
pub(crate) struct Stride {
    pub change: Change,
    pub after: Network,
}

#[derive(Clone)]
pub(crate) struct Path {
    start: Network,
    pub outgroup: Option<usize>,
    pub strides: Vec<Stride>,
}

/// A path less one of its changes, as a scout sees it.
pub(crate) struct Without {
    pub path: Path,
    /// The scout's fit of its end.
    pub fit: Fit,
    /// The change that was left out, as one of that end.
    pub change: Change,
}

impl Path {
    pub fn new(start: Network, outgroup: Option<usize>) -> Self {
        Self { start, outgroup, strides: Vec::new() }
    }

    /// The model before a change; past the last, the end.
    pub fn before(&self, step: usize) -> &Network {
        step.checked_sub(1).map_or(&self.start, |last| &self.strides[last].after)
    }

    pub fn end(&self) -> &Network {
        self.before(self.strides.len())
    }

    /// Adds a change of the end, unless it was never refitted.
    pub fn with(mut self, proposal: Proposal) -> Option<Self> {
        self.strides
            .push(Stride { change: proposal.change, after: proposal.fit?.network().clone() });
        Some(self)
    }

    /// The scout's refitted changes of one of its fits, best first.
    pub fn choices(&self, scout: &Scout, base: &Fit) -> Vec<Proposal> {
        let usual =
            effort::refitted_to_choose(base.network().terms().len(), self.outgroup.is_some());
        // The best few may all be changes that the model cannot take.
        let found = |count| scout.proposals(base, count, 0).ok().filter(|all| !all.is_empty());
        found(usual).or_else(|| found(8 * usual)).unwrap_or_default()
    }

    /// The same changes with the one that helps most first, and so on; `None` if that order leads elsewhere.
    pub fn best_first(&self, scout: &Scout) -> Option<Self> {
        let mut path = Self::new(self.start.clone(), self.outgroup);
        let (mut fit, mut left) =
            (scout.refit(&self.start).ok()?, Vec::from_iter(0..self.strides.len()));
        while !left.is_empty() {
            let made = |&step: &usize| {
                let change = self.strides[step].change.carried(self.before(step), path.end());
                Some((step, scout.attempt(&fit, change)?))
            };
            let (step, best) =
                left.iter().filter_map(made).max_by(|a, b| a.1.merit().total_cmp(&b.1.merit()))?;
            left.retain(|&other| other != step);
            fit = best.fit.clone()?;
            path = path.with(best)?;
        }
        (path.end().shape() == self.end().shape()).then_some(path)
    }

    /// `None` if a later change cannot be made without this one.
    pub fn without(&self, step: usize, scout: &Scout) -> Option<Without> {
        let mut path = Self { strides: self.strides[..step].to_vec(), ..self.clone() };
        let mut fit = scout.refit(path.end()).ok()?;
        for (later, stride) in self.strides.iter().enumerate().skip(step + 1) {
            let made =
                scout.attempt(&fit, stride.change.carried(self.before(later), path.end()))?;
            fit = made.fit.clone()?;
            path = path.with(made)?;
        }
        let change = self.strides[step].change.carried(self.before(step), path.end());
        Some(Without { path, fit, change })
    }
}
