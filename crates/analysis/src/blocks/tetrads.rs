//! The thesis's tetrad tests.

use crate::dataset::Study;
use crate::{AnalysisError, Setting, unsupported};
use gltm_fit::{Data, Source};
use gltm_linalg::Matrix;
use gltm_stats::{Progress, SILENT};
use gltm_tetrad::{Estimate, Form, Quartet, complete_basis, defining_quartets};
use gltm_tree::constraints::{Counts, choose};
use gltm_tree::{Tree, names};
use rayon::prelude::*;
use serde::Serialize;

/// The most tetrads in T by default. A larger basis is thinned evenly.
const MOST_IN_BASIS: usize = 300;
/// The most tetrads in T at all.
const MOST_TESTED: usize = 4000;

/// Which tetrads T tests.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub enum TetradSet {
    /// A basis of all the tree's equalities.
    #[default]
    Complete,
    /// The quartets that determine the tree, as in the thesis.
    Defining,
    /// These quartets [a, b, c, d], for ab|cd.
    Listed(Vec<[String; 4]>),
}

/// Options of the `tetrads` command.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct TetradOptions {
    /// Which tetrads T tests.
    pub set: TetradSet,
    /// Bollen and Ting's form instead of the thesis's.
    pub classical: bool,
    /// One side of a split to test by its rank.
    pub split: Option<Vec<String>>,
    /// Draws from the fitted tree that give T a p-value.
    pub bootstrap: Option<usize>,
}

/// One tetrad σ_ac σ_bd − σ_ad σ_bc.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct TetradRow {
    /// [a, b, c, d].
    pub variables: [String; 4],
    /// The rows behind it.
    pub n: usize,
    /// The estimate, in the data's units; for ordinal items, of polychoric correlations.
    pub estimate: f64,
    /// Its standard error; for ordinal items, a robust one.
    pub standard_error: f64,
    /// The estimate on the scale of correlations.
    pub standardised: f64,
    /// The estimate over its standard error.
    pub z: f64,
    /// The p-value, adjusted for all tetrads of its list.
    pub p_value: f64,
    /// The lower end of an interval that holds for all of them at once.
    pub low: f64,
    /// Its upper end.
    pub high: f64,
}

/// The rank test of a split.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct SplitRow {
    /// The given side.
    pub variables: Vec<String>,
    /// The canonical correlations, largest first.
    pub canonical_correlations: Vec<f64>,
    /// The statistic.
    pub statistic: f64,
    /// Its degrees of freedom.
    pub df: usize,
    /// From χ².
    pub p_value: f64,
}

/// The tetrads within one named group.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct GroupTetrads {
    /// The group.
    pub name: String,
    /// How many tetrads the tree makes vanish in it.
    pub count: u64,
    /// The worst, worst first.
    pub worst: Vec<TetradRow>,
}

/// Tetrad estimates and their joint test.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
pub struct TetradsBlock {
    /// "complete", "subset", "defining", "listed", "split" or "all".
    pub set: &'static str,
    /// Whether the form is Bollen and Ting's.
    pub classical: bool,
    /// The complete rows behind the statistic.
    pub n: usize,
    /// T; or the rank statistic, where only a split was asked for.
    pub statistic: Option<f64>,
    /// Its degrees of freedom.
    pub df: Option<usize>,
    /// Its p-value from χ².
    pub p_value: Option<f64>,
    /// Its p-value under the fitted tree.
    pub bootstrap_p_value: Option<f64>,
    /// The quartets in T.
    pub tested: Vec<[String; 4]>,
    /// How many tetrads `worst` was chosen from.
    pub count: u64,
    /// The tetrads furthest from zero, worst first.
    pub worst: Vec<TetradRow>,
    /// The rank test, if a split was given.
    pub split: Option<SplitRow>,
    /// The tetrads of each named group of four or more; from the `tetrads` command only.
    pub groups: Vec<GroupTetrads>,
}

/// Estimates single tetrads in the way that suits the data.
struct Estimator<'a> {
    study: &'a Study<'a>,
    form: Form,
    /// For ordinal items: the data, and independent units' influence on their correlations.
    items: Option<(&'a Data, Vec<Matrix>)>,
}

impl<'a> Estimator<'a> {
    fn new(study: &'a Study, data: Option<&'a Data>, form: Form) -> Self {
        let items = data.and_then(|data| {
            let Source::Ordinal { polychoric, .. } = data.source() else { return None };
            let units =
                data.dependence().units(data.n(), (20_000_000 / data.m().pow(2)).clamp(32, 1024));
            Some((data, units.par_iter().map(|unit| polychoric.influence(unit)).collect()))
        });
        Self { study, form, items }
    }

    /// The worst of some quartets, which stand for `count`.
    fn worst_of(&self, quartets: &[[String; 4]], count: u128, keep: usize) -> Vec<TetradRow> {
        let row = |variables: &[String; 4]| {
            let (n, estimate) = match &self.items {
                Some((data, influences)) => {
                    let q = variables
                        .each_ref()
                        .map(|name| data.names().partition_point(|other| other < name));
                    let n = [(0, 2), (0, 3), (1, 2), (1, 3)]
                        .map(|(a, b)| data.count(q[a], q[b]))
                        .into_iter()
                        .min()?;
                    Some((n, Estimate::robust(data.correlation(), influences, data.n(), q)))
                        .filter(|_| n > 0)?
                }
                None => self
                    .study
                    .complete_for(variables)
                    .map(|own| (own.n(), Estimate::new(&own, [0, 1, 2, 3], self.form)))?,
            };
            let (low, high) = estimate.interval(self.study.settings.alpha, count);
            let Estimate { value, standard_error, standardised, z, .. } = estimate;
            let p_value = estimate.p_value(count);
            Some(TetradRow {
                variables: variables.clone(),
                n,
                estimate: value,
                standard_error,
                standardised,
                z,
                p_value,
                low,
                high,
            })
        };
        let mut rows: Vec<TetradRow> = quartets.par_iter().filter_map(row).collect();
        rows.sort_by(|a, b| b.z.abs().total_cmp(&a.z.abs()));
        rows.truncate(keep);
        rows
    }

    /// The worst of all tetrads that a tree implies. The scan's Gaussian scores are final for
    /// complete continuous rows, and otherwise choose a wider field.
    fn scan(
        &self,
        tree: Option<&Tree>,
        progress: Progress,
    ) -> Result<(u64, Vec<TetradRow>), AnalysisError> {
        let (screening, top) = (self.study.screening()?, self.study.settings.top);
        let margin = match (self.items.is_some(), self.study.info.gaps) {
            (true, _) => 1000,
            (false, 0) => 0,
            (false, _) => (20_000_000 / self.study.info.n).min(200),
        };
        let found =
            gltm_tetrad::scan(&screening, tree, self.form, top.saturating_add(margin), progress)?;
        let quartets: Vec<[String; 4]> =
            found.worst.iter().map(|one| name(screening.names(), one.quartet)).collect();
        Ok((found.count as u64, self.worst_of(&quartets, found.count, top)))
    }
}

fn name(names: &[String], quartet: Quartet) -> [String; 4] {
    quartet.map(|i| names[i].clone())
}

impl TetradsBlock {
    /// `in_full` is for the `tetrads` command: it scans larger trees, and each group.
    pub(crate) fn new(
        study: &mut Study,
        data: Option<&Data>,
        tree: Option<&Tree>,
        options: &TetradOptions,
        in_full: bool,
    ) -> Result<Self, AnalysisError> {
        tracing::debug!("estimating tetrads");
        let (m, form) = (study.names().len(), options.form());
        let mut block = Self { set: "all", classical: options.classical, ..Self::default() };
        block.choose(study, tree, &options.set)?;
        let estimator = Estimator::new(study, data, form);
        let most_scanned = if in_full { 600 } else { 300 };
        let skips_scan = tree.is_some() && m > most_scanned;
        if block.set == "listed" || skips_scan {
            let keep = if skips_scan { study.settings.top } else { usize::MAX };
            block.count = block.tested.len() as u64;
            block.worst = estimator.worst_of(&block.tested, block.count.into(), keep);
        } else if tree.is_some() || options.split.is_none() {
            (block.count, block.worst) = estimator.scan(tree, study.progress)?;
        }
        for group in tree
            .into_iter()
            .flat_map(Tree::groups)
            .filter(|group| in_full && (4..m.min(200)).contains(&group.leaves.len()))
        {
            let subtree = tree.map(|tree| tree.prune_to(&group.leaves)).transpose()?;
            let (count, worst) = estimator.scan(subtree.as_ref(), SILENT)?;
            block.groups.push(GroupTetrads { name: group.name.into(), count, worst });
        }
        if skips_scan {
            study.note("tetrads_not_scanned", format!("The {} quartets are too many to scan here, so the worst tetrads come from those in T.", choose(m, 4)));
        }
        block.test_jointly(study, form)?;
        if let Some(side) = &options.split {
            block.test_split(study, side)?;
        }
        if block.statistic.is_none() && block.set == "all" {
            study.note("no_joint_test", "Without a tree or quartets there is no joint test. A tree makes one or all of the three tetrads of each four variables vanish, so large ones do not speak against trees.");
        }
        study.options.extend([
            ("tetrad_set", Setting::Word(block.set)),
            ("classical", Setting::Flag(options.classical)),
        ]);
        match options.bootstrap {
            Some(draws) => _ = study.options.insert("bootstrap", Setting::Count(draws)),
            None => study.note(
                "not_requested",
                "T has a bootstrap p-value only from `gltm tetrads --bootstrap`.",
            ),
        }
        study.note_gaussian_evidence();
        Ok(block)
    }

    fn choose(
        &mut self,
        study: &mut Study,
        tree: Option<&Tree>,
        set: &TetradSet,
    ) -> Result<(), AnalysisError> {
        let named = |quartet: Quartet| name(study.names(), quartet);
        (self.set, self.tested) = match (set, tree) {
            (TetradSet::Listed(quartets), _) => ("listed", quartets.clone()),
            (TetradSet::Complete, None) => return Ok(()),
            (TetradSet::Defining, None) => return unsupported("--set needs a tree"),
            (TetradSet::Defining, Some(tree)) => {
                ("defining", defining_quartets(tree).into_iter().map(named).collect())
            }
            (TetradSet::Complete, Some(tree)) => {
                let total = Counts::of(tree).independent;
                let wanted = total.min(MOST_IN_BASIS);
                let spaced =
                    complete_basis(tree).enumerate().filter(|(k, _)| k * wanted % total < wanted);
                (
                    if wanted < total { "subset" } else { "complete" },
                    spaced.map(|(_, quartet)| named(quartet)).collect(),
                )
            }
        };
        if self.set == "subset" {
            study.note(
                "tetrad_subset",
                format!("T uses {MOST_IN_BASIS} evenly spaced tetrads of the complete basis."),
            );
        }
        if self.tested.len() > MOST_TESTED {
            return unsupported(format!(
                "T is limited to {MOST_TESTED} tetrads, and this set has {}",
                self.tested.len()
            ));
        }
        let repeats = |quartet: &&[String; 4]| (1..4).any(|k| quartet[..k].contains(&quartet[k]));
        if let Some(quartet) = self.tested.iter().find(repeats) {
            return unsupported(format!(
                "a quartet needs four different variables, not {}",
                names::list(quartet)
            ));
        }
        match self
            .tested
            .as_flattened()
            .iter()
            .find(|name| study.names().binary_search(name).is_err())
        {
            Some(name) => Err(gltm_stats::SampleError::UnknownName(name.clone()).into()),
            None => Ok(()),
        }
    }

    /// The rows that are complete in the variables of T, and its quartets as places among them.
    pub(crate) fn basis(&self, study: &Study) -> Option<(gltm_stats::Sample, Vec<Quartet>)> {
        let mut used = self.tested.as_flattened().to_vec();
        used.sort_unstable();
        used.dedup();
        let places = |quartet: &[String; 4]| {
            quartet.each_ref().map(|name| used.partition_point(|other| other < name))
        };
        Some((study.complete_for(&used)?, self.tested.iter().map(places).collect()))
    }

    fn test_jointly(&mut self, study: &mut Study, form: Form) -> Result<(), AnalysisError> {
        if self.tested.is_empty() {
            self.n = study.complete.as_ref().map_or(0, |sample| sample.n());
            if self.set != "all" {
                self.df = Some(0);
                study.note("no_tetrads", "Three variables have no tetrads, so there is no T.");
            }
            return Ok(());
        }
        let Some((sample, quartets)) = self.basis(study) else {
            study.note_too_few_complete_rows();
            return Ok(());
        };
        let test = gltm_tetrad::joint_test(&sample, &quartets, form);
        if test.df < quartets.len() {
            study.note(
                "redundant_tetrads",
                format!(
                    "{} of the tetrads follow from the others, and are not counted in T.",
                    quartets.len() - test.df
                ),
            );
        }
        (self.n, self.statistic, self.df, self.p_value) =
            (sample.n(), Some(test.statistic), Some(test.df), Some(test.p_value));
        Ok(())
    }

    fn test_split(&mut self, study: &Study, side: &[String]) -> Result<(), AnalysisError> {
        let Some(sample) = &study.complete else {
            return unsupported("too few rows are complete to test a split");
        };
        let gltm_tetrad::SplitTest { canonical_correlations, statistic, df, p_value } =
            gltm_tetrad::split_test(sample, &sample.positions(side)?)?;
        if self.set == "all" {
            (self.set, self.statistic, self.df, self.p_value) =
                ("split", Some(statistic), Some(df), Some(p_value));
        }
        self.split = Some(SplitRow {
            variables: side.to_vec(),
            canonical_correlations,
            statistic,
            df,
            p_value,
        });
        Ok(())
    }
}

impl TetradOptions {
    pub(crate) fn form(&self) -> Form {
        if self.classical { Form::Classical } else { Form::Unbiased }
    }
}
