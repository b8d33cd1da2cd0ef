//! The size and power of the verdict, by simulation.

mod cells;
mod exploring;
mod hard;
mod links;
mod paper;
mod power;
mod recovery;
mod repairs;
mod size;
mod sweep;

use crate::Results;
use anyhow::Result;
use gltm_report::Cell;
use gltm_stats::Seed;
use rayon::prelude::*;

const ALPHA: f64 = 0.05;
/// The most that true trees may be rejected.
const MOST_REJECTED: f64 = 0.07;

#[derive(Clone, Copy, clap::ValueEnum)]
pub enum Part {
    /// True trees
    Size,
    /// True trees with gaps and Likert items
    Questionnaires,
    /// True trees on hard data
    Hard,
    /// True models with links
    Links,
    /// True trees and models with links, in random situations
    Sweep,
    /// False trees on weak data
    Weak,
    /// The coverage of the edges' intervals
    Intervals,
    /// False trees
    Power,
    /// The class of all trees
    Class,
    /// How good the search's tree is
    Search,
    /// The first explanation of a rejection
    Explanations,
    /// What `mend` makes of a questionnaire
    Mending,
    /// What it makes of admixed populations
    Admixture,
    /// The groups that `--factors` finds
    Factors,
    /// True models with covariates
    Covariates,
    /// True models against larger ones
    Nested,
    /// The coverage of omega's intervals
    Omega,
    /// Components of simulated spectrograms
    Cva,
}

pub fn start() -> Results {
    let mut results = Results::new("Calibration");
    results.page.paragraph(
        "`cargo xtask calibrate --docs` writes this page. Every figure is a share of simulated data sets at α = 0.05, each \
         with a new tree and new edges, analysed as the command line does it. With 1,000 data sets, a share near 5% has a \
         standard error of 0.7 points. A cell that misses its target is run once more on four times as many fresh data sets, \
         and that result stands. CI runs `--quick`: a tenth of the data sets, with targets widened by three standard errors; \
         but the true trees of each part together must meet 7% as it stands.",
    );
    results
}

pub fn run(part: &Part, quick: bool, results: &mut Results) -> Result<()> {
    let effort = Effort { quick };
    results.pool = Pool::default();
    match part {
        Part::Size => size::continuous(effort, results),
        Part::Questionnaires => size::questionnaires(effort, results),
        Part::Hard => hard::true_trees::run(effort, results),
        Part::Links => links::run(effort, results),
        Part::Sweep => sweep::run(effort, results),
        Part::Weak => hard::false_trees::run(effort, results),
        Part::Intervals => hard::intervals::run(effort, results),
        Part::Power => power::run(effort, results),
        Part::Class => exploring::class(effort, results),
        Part::Search => recovery::run(effort, results),
        Part::Explanations => repairs::links::explanations(effort, results),
        Part::Mending => repairs::links::mending(effort, results),
        Part::Admixture => repairs::admixture::run(effort, results),
        Part::Factors => repairs::groups::run(effort, results),
        Part::Covariates => paper::covariates(effort, results),
        Part::Nested => paper::nested(effort, results),
        Part::Omega => paper::omega(effort, results),
        Part::Cva => exploring::cva(effort, results),
    }?;
    if let cells @ 1.. = results.pool.cells {
        let share = results.pool.share();
        results.check("all cells together", share <= MOST_REJECTED);
        results.page.paragraph(format!(
            "The mean share rejected in these {cells} cells is {:.1}%.",
            100.0 * share
        ));
    }
    Ok(())
}

/// The true trees of one part together. One cell of a quick run cannot tell 5% from 12%, but
/// thousands of data sets can, and their share gets no allowance for chance.
#[derive(Clone, Copy, Default)]
pub struct Pool {
    rejected: f64,
    cells: usize,
}

impl Pool {
    fn share(self) -> f64 {
        self.rejected / self.cells as f64
    }

    fn add<const N: usize>(&mut self, shares: &Shares<N>) {
        self.rejected += shares.mean[0];
        self.cells += 1;
    }
}

#[derive(Clone, Copy)]
pub struct Effort {
    quick: bool,
}

/// The means of several outcomes over the data sets. An outcome of NaN does not count.
struct Shares<const N: usize> {
    mean: [f64; N],
    count: [usize; N],
    sets: usize,
    quick: bool,
}

impl Effort {
    /// Runs `sets` trials, and four times as many fresh ones if `meets` is not content.
    fn measure<const N: usize>(
        self,
        name: &str,
        sets: usize,
        trial: impl Fn(Seed) -> Result<[f64; N]> + Sync,
        meets: impl Fn(&Shares<N>) -> bool,
    ) -> Result<(Shares<N>, bool)> {
        let sets = if self.quick { sets.div_ceil(10) } else { sets };
        let round = |indices: std::ops::Range<usize>| {
            let (sets, bar) = (indices.len(), crate::progress(name, indices.len()));
            let one = |index: usize| {
                bar.inc(1);
                trial(Seed(0).child(name, index))
                    .map_err(|fault| fault.context(format!("{name}, data set {index}")))
            };
            let outcomes = indices.into_par_iter().map(one).collect::<Result<Vec<[f64; N]>>>()?;
            let counted =
                |k: usize| outcomes.iter().map(move |outcome| outcome[k]).filter(|x| !x.is_nan());
            let count = std::array::from_fn(|k| counted(k).count());
            let mean = std::array::from_fn(|k| counted(k).sum::<f64>() / count[k] as f64);
            let shares = Shares { mean, count, sets, quick: self.quick };
            let met = meets(&shares);
            anyhow::Ok((shares, met))
        };
        let first = round(0..sets)?;
        if first.1 { Ok(first) } else { round(sets..5 * sets) }
    }
}

impl<const N: usize> Shares<N> {
    fn slack(&self, k: usize, target: f64) -> f64 {
        if self.quick { 3.0 * self.error(k, target) } else { 0.0 }
    }

    /// The standard error of a share whose rate is `target`.
    fn error(&self, k: usize, target: f64) -> f64 {
        (target * (1.0 - target) / self.count[k] as f64).sqrt()
    }

    fn at_most(&self, k: usize, target: f64) -> bool {
        self.mean[k] <= target + self.slack(k, target)
    }

    fn at_least(&self, k: usize, target: f64) -> bool {
        self.mean[k] >= target - self.slack(k, target)
    }

    fn percent(&self, k: usize) -> Cell {
        Cell::number(self.mean[k], |share| format!("{:.1}%", 100.0 * share))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn twenty_quick_cells_together_tell_a_rate_of_12_percent_from_one_of_5() {
        for (rate, should_pass) in [(0.05, true), (0.12, false)] {
            let mut pool = Pool::default();
            for cell in 0..20 {
                let trial = |seed: Seed| Ok([f64::from(seed.stream(0).uniform(0.0, 1.0) < rate)]);
                let meets = |shares: &Shares<1>| shares.at_most(0, MOST_REJECTED);
                pool.add(
                    &Effort { quick: true }
                        .measure(&cell.to_string(), 1000, trial, meets)
                        .unwrap()
                        .0,
                );
            }
            assert_eq!(pool.share() <= MOST_REJECTED, should_pass);
        }
    }
}
