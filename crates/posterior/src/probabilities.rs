//! The joint and single probabilities of a sample, at any number of variables.

use crate::{Checks, InverseWishart, PosteriorError, Settings, Tally, screen};
use gltm_stats::effort::posterior::{self as effort, COUNTED_TOGETHER, DOUBTS, FIRST_BLOCK};
use gltm_stats::{Matrix, Sample, tail};
use gltm_tree::constraints::{self, Implied, choose};
use gltm_tree::{Quartet, Tree};
use rayon::prelude::*;

/// A share of the draws.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Share {
    /// The draws that met the constraints.
    pub hits: u64,
    /// All draws.
    pub draws: u64,
    /// Whether doubtful constraints had to be left out, so that the share is only an upper bound.
    pub upper_bound: bool,
}

impl Share {
    /// The share.
    pub fn probability(&self) -> f64 {
        self.hits as f64 / self.draws as f64
    }

    /// Its 95% Monte Carlo interval (Wilson's).
    pub fn interval(&self) -> (f64, f64) {
        tail::wilson(self.hits, self.draws)
    }
}

/// One triple's probability (6.1.2).
#[derive(Clone, Debug, PartialEq)]
pub struct TripleShare {
    /// The variables, in order of name.
    pub variables: [String; 3],
    /// The draws that meet its tripod constraint.
    pub share: Share,
}

/// One quartet's probability (6.1.3 and 6.1.5).
#[derive(Clone, Debug, PartialEq)]
pub struct QuartetShare {
    /// [a, b, c, d] for ab|cd.
    pub variables: [String; 4],
    /// The draws that meet its inequalities and its four tripod constraints.
    pub share: Share,
    /// The draws that meet its own inequalities, whatever the tripods do.
    pub own: Share,
}

/// The answer of [`probabilities`].
#[derive(Clone, Debug, PartialEq)]
pub struct Probabilities {
    /// All tripod constraints, and with a tree all quartet inequalities, at once.
    pub joint: Share,
    /// All positivity constraints at once.
    pub positivity: Share,
    /// The lowest triples, lowest first.
    pub triples: Vec<TripleShare>,
    /// The lowest quartets that the tree resolves, lowest first.
    pub quartets: Vec<QuartetShare>,
    /// The number of triples.
    pub triple_count: u128,
    /// The number of quartets that the tree resolves.
    pub quartet_count: u128,
    /// Whether only the constraints that looked doubtful were drawn for.
    pub screened: bool,
    /// Whether only a random sample of the quartets was screened.
    pub quartets_sampled: bool,
}

/// The probabilities of a tree's inequalities, or without a tree of those that all trees share.
///
/// The answer does not depend on the order of the variables, the thread count or the CPU.
pub fn probabilities(
    sample: &Sample,
    tree: Option<&Tree>,
    settings: &Settings,
) -> Result<Probabilities, PosteriorError> {
    probabilities_under(sample, tree.map(Implied::of_tree).as_ref(), settings)
}

/// The same for the inequalities that any model implies, such as one with links.
pub fn probabilities_under(
    sample: &Sample,
    implied: Option<&Implied>,
    settings: &Settings,
) -> Result<Probabilities, PosteriorError> {
    let sample = implied.map_or(Ok(sample.sorted()), |implied| sample.select(implied.names()))?;
    let law = InverseWishart::posterior(sample.correlation(), sample.dof(), settings.prior)?;
    Job { law, names: sample.names(), implied, settings }.run()
}

/// The joint probability before any data, for m variables: about 0.32 for one triple.
pub fn prior_probability(
    m: usize,
    tree: Option<&Tree>,
    settings: &Settings,
) -> Result<Share, PosteriorError> {
    prior_probability_under(m, tree.map(Implied::of_tree).as_ref(), settings)
}

/// The same for the inequalities that any model implies.
pub fn prior_probability_under(
    m: usize,
    implied: Option<&Implied>,
    settings: &Settings,
) -> Result<Share, PosteriorError> {
    gltm_stats::check_size(m)?;
    let names = implied.map_or(gltm_tree::numbered_names(m), |implied| implied.names().to_vec());
    if names.len() != m {
        return Err(gltm_stats::SampleError::Shape { values: m, variables: names.len() }.into());
    }
    let law = InverseWishart::posterior(&Matrix::identity(m), 0, settings.prior)?;
    let settings =
        &Settings { keep: 0, budget: settings.budget.min(effort::PRIOR_CHECKS), ..*settings };
    Ok(Job { law, names: &names, implied, settings }.run()?.joint)
}

struct Job<'a> {
    law: InverseWishart,
    names: &'a [String],
    implied: Option<&'a Implied>,
    settings: &'a Settings<'a>,
}

type Singles = (Vec<(u64, [usize; 3])>, Vec<([u64; 2], Quartet)>);

impl Job<'_> {
    fn run(&self) -> Result<Probabilities, PosteriorError> {
        let m = self.law.m();
        if self.settings.draws == 0 {
            return Err(PosteriorError::NoDraws);
        }
        let mut found = Probabilities {
            joint: self.share(0),
            positivity: self.share(0),
            triples: Vec::new(),
            quartets: Vec::new(),
            triple_count: self.implied.map_or(choose(m, 3), |implied| implied.triples),
            quartet_count: self.implied.map_or(0, |implied| implied.resolved),
            screened: false,
            quartets_sampled: false,
        };
        if found.triple_count == 0 && self.implied.is_some() {
            let all = self.share(self.settings.draws as u64);
            return Ok(Probabilities { joint: all, positivity: all, ..found });
        }
        let checks = (choose(m, 3) + found.quartet_count) as f64;
        let affordable =
            (self.settings.budget / self.settings.draws as f64).min(COUNTED_TOGETHER as f64);
        found.screened = m > FIRST_BLOCK && checks > affordable;
        let (mut triples, mut quartets) = if found.screened {
            self.count_doubtful(&mut found)?
        } else {
            self.count_all(&mut found)?
        };
        triples.sort_unstable();
        quartets.sort_unstable();
        let name = |i: usize| self.names[i].clone();
        for &(hits, triple) in triples.iter().take(self.settings.keep) {
            found
                .triples
                .push(TripleShare { variables: triple.map(name), share: self.share(hits) });
        }
        for &(hits, quartet) in quartets.iter().take(self.settings.keep) {
            let [share, own] = hits.map(|hits| self.share(hits));
            found.quartets.push(QuartetShare { variables: quartet.map(name), share, own });
        }
        Ok(found)
    }

    fn share(&self, hits: u64) -> Share {
        Share { hits, draws: self.settings.draws as u64, upper_bound: false }
    }

    fn resolve(&self, four: [usize; 4]) -> Option<Quartet> {
        self.implied?.resolve(four)
    }

    /// The model, if it leaves some triples free.
    fn with_links(&self) -> Option<&Implied> {
        self.implied.filter(|implied| implied.tree().is_none())
    }

    fn has_triple(&self, triple: [usize; 3]) -> bool {
        self.implied.is_none_or(|implied| implied.has_triple(triple))
    }

    /// Counts on some of the variables, or on all. The quartets are by their places among those.
    fn count(
        &self,
        block: Option<&[usize]>,
        quartets: &[Quartet],
    ) -> Result<Tally, PosteriorError> {
        let Settings { draws, space, seed, control, .. } = *self.settings;
        let marginal = block.map(|block| self.law.marginal(block)).transpose()?;
        let law = marginal.as_ref().unwrap_or(&self.law);
        let is_single = law.m() < self.law.m() && law.m() <= 4;
        let control = if is_single { control.quiet() } else { control };
        let mut checks = Checks::new(law.m(), quartets, space)?;
        if self.with_links().is_some() {
            checks = checks
                .only(|triple| self.has_triple(triple.map(|i| block.map_or(i, |block| block[i]))));
        }
        checks.count_parallel(law, draws, seed, control)
    }

    fn count_all(&self, found: &mut Probabilities) -> Result<Singles, PosteriorError> {
        let m = self.law.m();
        let fours = constraints::fours(if found.quartet_count > 0 { m } else { 0 });
        let quartets: Vec<Quartet> = fours.filter_map(|four| self.resolve(four)).collect();
        let tally = self.count(None, &quartets)?;
        (found.joint.hits, found.positivity.hits) = (tally.joint, tally.positivity);
        let triples = constraints::triples(m)
            .filter(|&triple| self.has_triple(triple))
            .filter_map(|triple| Some((tally.triple(triple)?, triple)))
            .collect();
        Ok((triples, tally.quartets.into_iter().zip(quartets).collect()))
    }

    fn count_doubtful(&self, found: &mut Probabilities) -> Result<Singles, PosteriorError> {
        let (r, dof, keep) = (self.law.centre(), self.law.excess(), self.settings.keep);
        let most = DOUBTS.max(keep);
        let triples = screen::triples(r, dof, self.settings.space, self.with_links(), most);
        let seed = self.settings.seed.child("quartets", 0);
        let nothing = (screen::Doubts { ranked: Vec::new(), complete: true }, false);
        let (quartets, sampled) =
            self.implied.map_or(nothing, |implied| screen::quartets(r, dof, implied, most, seed));
        found.quartets_sampled = sampled;

        let mut doubts: Vec<(f64, Vec<usize>)> = Vec::new();
        doubts.extend(triples.uncertain().map(|(z, triple)| (z, triple.to_vec())));
        doubts.extend(quartets.uncertain().map(|(z, quartet)| (z, quartet.to_vec())));
        doubts.sort_by(|a, b| b.0.total_cmp(&a.0));
        let cover = (triples.complete && quartets.complete, quartets.complete);
        found.joint = self.on_blocks(&doubts, cover, |tally| tally.joint)?;
        // A triple can break positivity only where it breaks its tripod constraint.
        let (doubts, complete): (Vec<_>, bool) = match self.with_links() {
            Some(_) => (
                triples.uncertain().map(|(z, triple)| (z, triple.to_vec())).collect(),
                triples.complete,
            ),
            None => {
                let signs = screen::signs(r, dof, DOUBTS);
                (signs.uncertain().map(|(z, pair)| (z, pair.to_vec())).collect(), signs.complete)
            }
        };
        found.positivity = self.on_blocks(&doubts, (complete, true), |tally| tally.positivity)?;

        let triples: Vec<[usize; 3]> = triples.ranked.iter().take(keep).map(|t| t.1).collect();
        let mut quartets: Vec<Quartet> = quartets.ranked.iter().take(keep).map(|q| q.1).collect();
        // A quartet is no more probable than any of its triples.
        if let Some(&[i, j, k]) = triples.first() {
            let around = (0..self.law.m()).filter(|l| ![i, j, k].contains(l)).filter_map(|l| {
                let mut four = [i, j, k, l];
                four.sort_unstable();
                self.resolve(four)
            });
            quartets.extend(around.take(keep));
        }
        quartets.sort_unstable();
        quartets.dedup();
        let triple = |t: [usize; 3]| Ok((self.count(Some(&t), &[])?.joint, t));
        let quartet = |q: Quartet| Ok((self.count(Some(&q), &[[0, 1, 2, 3]])?.quartets[0], q));
        Ok((
            triples.into_par_iter().map(triple).collect::<Result<_, PosteriorError>>()?,
            quartets.into_par_iter().map(quartet).collect::<Result<_, PosteriorError>>()?,
        ))
    }

    /// Counts on the block of variables that the most doubtful constraints involve. That is exact
    /// if no draw passes, or the block holds them all: `complete` says that `doubts` lists them all,
    /// and `quartets_listed` that it lists at least the quartets, as a block counts all its triples.
    fn on_blocks(
        &self,
        doubts: &[(f64, Vec<usize>)],
        (complete, quartets_listed): (bool, bool),
        hits: fn(&Tally) -> u64,
    ) -> Result<Share, PosteriorError> {
        let m = self.law.m();
        let mut share = self.share(0);
        for size in effort::blocks(self.settings.draws) {
            let mut block: Vec<usize> = Vec::new();
            let (mut quartets, mut taken) = (Vec::new(), 0);
            for (_, variables) in doubts {
                let new: Vec<usize> =
                    variables.iter().copied().filter(|v| !block.contains(v)).collect();
                if block.len() + new.len() > size {
                    continue;
                }
                block.extend(new);
                taken += 1;
                let inside = |v| block.iter().position(|&b| b == v).unwrap_or_default();
                quartets.extend(Quartet::try_from(&variables[..]).map(|q| q.map(inside)));
            }
            // Further variables tie the block's signs to those that are certain outside it.
            let whole = !complete && m <= size;
            let others: Vec<usize> = (0..m).filter(|v| !block.contains(v)).collect();
            block.extend(others.iter().take(if whole { m } else { 3 }));
            share.hits = hits(&self.count(Some(&block), &quartets)?);
            let covered = whole && quartets_listed;
            share.upper_bound = share.hits > 0 && !(covered || complete && taken == doubts.len());
            if !share.upper_bound {
                break;
            }
        }
        Ok(share)
    }
}
