//! The changes that would improve a model most.
//!
//! Every link that the model lacks is scored at once. The best of each kind, and the moves of branches
//! that they suggest, are then refitted from the model's own values.

mod candidates;

use crate::findings::hypothesis;
use crate::flip::{Hypothesis, screen};
use crate::{Estimate, Fit, FitError, linked, ml, stand_in};
use gltm_linalg::Matrix;
use gltm_stats::{Control, tail};
use gltm_tree::{Change, ChangeKind, Network, System};
use itertools::Itertools;
use rayon::prelude::*;
use std::collections::HashMap;

/// The χ² that a parameter must gain to be worth having: chance gives that once in a hundred.
const PRICE: f64 = 6.63;
/// Models whose χ² differ by less than this are about equally likely.
const TIE: f64 = 2.0;
/// A refit that gains less than this has not left the model.
const NOTHING: f64 = 1e-3;

/// A change, with what it would do.
#[derive(Clone, Debug)]
pub struct Proposal {
    /// The change.
    pub change: Change,
    /// The fall of χ², on the scale of independent Gaussian rows.
    pub gain: f64,
    /// The parameters that it adds.
    pub added: isize,
    /// The standardised estimate of the link, or of the edge to a moved branch.
    pub estimate: f64,
    /// The changed model on the scout's matrix. Without it, the figures are those of a first step.
    pub fit: Option<Fit>,
}

impl Proposal {
    /// The gain, less the price of its parameters.
    pub fn merit(&self) -> f64 {
        self.gain - PRICE * self.added as f64
    }

    /// Whether the data cannot tell this change from a better one.
    pub fn ties_with(&self, better: &Self) -> bool {
        better.merit() - self.merit() < TIE
    }
}

/// Tries many models near a fitted one, quickly and for any kind of data.
///
/// ```
/// use gltm_fit::{Estimate, RowSettings, Scout};
/// use gltm_stats::{SILENT, Seed};
/// use gltm_tree::Network;
///
/// let model = "f =~ a + b + c + d; g =~ e + h + i + j";
/// let truth: Network = format!("{model}; a ~~ e").parse()?;
/// let rows = truth.with_random_values(0.5, 0.7, Seed(1))?.simulate(500, Seed(2));
/// let estimate = Estimate::from_rows(rows, &RowSettings::default(), SILENT)?;
/// let fit = gltm_fit::fit(&estimate, &model.parse::<Network>()?, SILENT)?;
/// let scout = Scout::new(&estimate, fit.implied(), 1.0, None, SILENT)?;
/// let best = scout.proposals(&scout.refit(fit.network())?, 3, 1)?[0].change;
/// assert_eq!([best.from, best.to].map(|leaf| fit.network().node_name(leaf)), ["a", "e"]);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub struct Scout<'a> {
    stand_in: Estimate,
    noise: f64,
    outgroup: Option<usize>,
    control: Control<'a>,
}

impl<'a> Scout<'a> {
    /// Near a model that has these `implied` correlations. `noise` is the plain χ² over the scaled one.
    /// With an outgroup, which must hang from the top of every model, the links are admixtures.
    pub fn new(
        estimate: &Estimate,
        implied: &Matrix,
        noise: f64,
        outgroup: Option<usize>,
        control: Control<'a>,
    ) -> Result<Self, FitError> {
        if !implied.is_square_of(estimate.m()) {
            return Err(FitError::OtherVariables);
        }
        let weights = stand_in::weights(estimate, implied)?;
        Ok(Self {
            stand_in: stand_in::matrix(estimate, implied, estimate.correlation(), &weights)?,
            noise,
            outgroup,
            control,
        })
    }

    /// Fits a model to the scout's matrix, from any values that it carries.
    pub fn refit(&self, network: &Network) -> Result<Fit, FitError> {
        match network.as_tree() {
            _ if network.names() != self.stand_in.names() => Err(FitError::OtherVariables),
            Some(tree) => ml::fit(&self.stand_in, tree, self.control),
            None => linked::refit(&self.stand_in, network, self.control),
        }
    }

    /// A fit's merit over another's, both of them the scout's.
    pub fn advantage(&self, fit: &Fit, other: &Fit) -> f64 {
        self.gain(fit, other) - PRICE * self.added(fit, other) as f64
    }

    /// A tie that stands for an admixture counts as one, with its two parameters.
    fn added(&self, fit: &Fit, other: &Fit) -> isize {
        let size = |fit: &Fit| {
            let terms = fit.network().terms();
            terms.len()
                + terms
                    .iter()
                    .filter(|term| self.outgroup.is_some() && !term.kind.is_path())
                    .count()
        };
        size(fit) as isize - size(other) as isize
    }

    fn gain(&self, fit: &Fit, other: &Fit) -> f64 {
        2.0 * (fit.log_likelihood() - other.log_likelihood()) / self.noise
    }

    /// Makes one change to one of the scout's fits. `None` if the model is then not identified, or an
    /// admixture's share is not between 0 and 1.
    ///
    /// Where only an admixture's direction and share are not identified, a tie stands for it.
    pub fn attempt(&self, base: &Fit, change: Change) -> Option<Proposal> {
        let fit = match self.refit(&base.network().changed(change, self.outgroup).ok()?) {
            Err(FitError::NotIdentified(_)) if change.kind == ChangeKind::Admixture => {
                return self.attempt(base, Change { kind: ChangeKind::Tie, ..change });
            }
            fit => fit.ok()?,
        };
        let term = changed_term(base.network(), change, fit.network())?;
        let estimate = fit.model().standardised(term).value;
        let is_proper = self.outgroup.is_none() || change.is_move() || estimate > 0.0;
        (is_proper && fit.model().has_proper_shares()).then(|| Proposal {
            change,
            gain: self.gain(&fit, base),
            added: self.added(&fit, base),
            estimate,
            fit: Some(fit),
        })
    }

    /// The best changes of one of the scout's fits, best first. `refitted` links of each kind are
    /// refitted, with their moves. Further links fill the list up to `least` of each kind.
    pub fn proposals(
        &self,
        base: &Fit,
        refitted: usize,
        least: usize,
    ) -> Result<Vec<Proposal>, FitError> {
        let by_kind =
            self.first_steps(base)?.into_iter().into_group_map_by(|one| one.change.kind as usize);
        let (mut tried, mut all) = (Vec::new(), Vec::new());
        for (_, best) in by_kind.into_iter().sorted_by_key(|kind| kind.0) {
            tried.extend(best.iter().take(refitted).map(|one| one.change));
            all.extend(best.into_iter().take(least).skip(refitted));
        }
        let moves = tried
            .iter()
            .flat_map(|&link| candidates::moves(base.network(), link))
            .unique()
            .collect_vec();
        tried.extend(moves);
        all.par_extend(tried.into_par_iter().filter_map(|change| self.attempt(base, change)));
        self.control.check()?;
        all.retain(|one| one.gain > NOTHING);
        // Equivalent models keep their order, except that an identified or a positive link says more.
        let is_stand_in =
            |one: &Proposal| self.outgroup.is_some() && one.change.kind == ChangeKind::Tie;
        all.sort_by_key(|one| {
            (
                std::cmp::Reverse((one.merit() * 100.0).round() as i64),
                is_stand_in(one),
                one.estimate < 0.0,
            )
        });
        let mut seen = std::collections::HashSet::from([base.network().shape()]);
        all.retain(|one| one.fit.as_ref().is_none_or(|fit| seen.insert(fit.network().shape())));
        Ok(all)
    }

    /// Every link that would gain anything, by the first step of its fit alone, best first.
    pub fn first_steps(&self, base: &Fit) -> Result<Vec<Proposal>, FitError> {
        let (network, system) =
            (base.network(), System::new(base.network(), base.model().values()));
        let links = candidates::links(network, &system, self.outgroup);
        let promises = screen::promises(&probing(base, &system, &links)?)?;
        let upward: HashMap<(usize, usize), f64> = (links.iter().zip(&promises))
            .filter(|(link, promise)| link.kind == ChangeKind::Admixture && promise.shift > 0.0)
            .map(|(link, promise)| ((link.from, link.to), promise.gain))
            .collect();
        let own = |node: usize| system.own_variances()[node].max(f64::EPSILON);
        let propose = |(&change, promise): (&Change, &screen::Promise)| {
            let Change { kind, from, to } = change;
            let (gain, estimate) = match kind {
                ChangeKind::Tie => {
                    (promise.gain, (promise.shift / (own(from) * own(to)).sqrt()).clamp(-1.0, 1.0))
                }
                // The source lies somewhere between the two ends of its edge.
                ChangeKind::Admixture => {
                    let above = network.edge_to(from).map(|edge| network.terms()[edge].from);
                    let ends =
                        above.into_iter().chain([from]).filter_map(|end| upward.get(&(end, to)));
                    (0.5 * ends.sum::<f64>(), promise.shift)
                }
                _ => (promise.gain, promise.shift),
            };
            Proposal { change, gain: gain / self.noise, added: 1, estimate, fit: None }
        };
        let all = links.iter().zip(&promises).map(propose).filter(|one| one.gain > NOTHING);
        Ok(all.sorted_by_key(|one| std::cmp::Reverse((one.gain * 1e4).round() as i64)).collect())
    }

    /// For changes of a fit to the data themselves, the p-value that each is not needed, by Bonferroni's
    /// rule over all the links that the model lacks.
    pub fn p_values(&self, fit: &Fit, changes: &[Change]) -> Result<Vec<f64>, FitError> {
        let ends = changes.iter().flat_map(|change| [change.from, change.to]).collect_vec();
        gltm_stats::SampleError::check_indices(&ends, fit.network().nodes())?;
        let system = System::new(fit.network(), fit.model().values());
        let count = candidates::links(fit.network(), &system, self.outgroup).len() as f64;
        let scores = screen::standard_scores(&probing(fit, &system, changes)?, self.control)?;
        Ok(scores
            .into_iter()
            .map(|z| tail::bonferroni(2.0 * tail::normal(z.abs()), count))
            .collect())
    }
}

/// The term of the changed model that a change made: its link, or the edge to the branch that it moved.
pub fn changed_term(before: &Network, change: Change, after: &Network) -> Option<usize> {
    match after.links().next_back() {
        _ if change.is_move() => after.edge_to(before.counterpart(change.from, after)),
        Some(link) => Some(link),
        // Two tops that are tied are a tree.
        None => after.edges().next_back(),
    }
}

/// A fit whose probes are these changes. A tree too is seen as a network, which has every direction.
fn probing<'a>(
    fit: &'a Fit,
    system: &'a System,
    changes: &[Change],
) -> Result<Hypothesis<'a>, FitError> {
    let mut directions = linked::directions::view(fit, system, true).directions;
    directions.probes =
        changes.iter().map(|&change| candidates::direction(fit.network(), change)).collect();
    hypothesis(fit, directions)
}

#[cfg(test)]
mod tests {
    use super::*;
    use gltm_stats::{Centring, SILENT, Sample, Seed};

    #[test]
    fn first_steps_equal_refits_where_the_misfit_is_slight() {
        for text in
            ["((a,b,c),(d,e),(h,i));", "f =~ a + b + c; g =~ d + e + a; k =~ h + i + j; b ~~ h"]
        {
            let network: Network = text.parse().unwrap();
            let rows = network
                .clone()
                .with_random_values(0.5, 0.8, Seed(1))
                .unwrap()
                .simulate(200_000, Seed(2));
            let estimate =
                Estimate::from_matrix(&Sample::from_rows(&rows, Centring::Estimated).unwrap())
                    .unwrap();
            let fit = crate::fit(&estimate, &network, SILENT).unwrap();
            let scout = Scout::new(&estimate, fit.implied(), 1.0, None, SILENT).unwrap();
            let fit = scout.refit(fit.network()).unwrap();
            let steps = scout.first_steps(&fit).unwrap();
            assert!(steps.len() > 15);
            for step in steps {
                let refitted = scout.attempt(&fit, step.change).unwrap();
                assert!((refitted.gain - step.gain).abs() < 0.05 * step.gain + 0.01, "{step:?}");
                assert!(
                    (refitted.estimate - step.estimate).abs() < 0.1 * step.estimate.abs() + 1e-3,
                    "{step:?}"
                );
            }
        }
    }
}
