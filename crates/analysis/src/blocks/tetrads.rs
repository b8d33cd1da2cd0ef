//! The thesis's tetrad tests.

use super::TetradRow;
use super::tetrad_rows::Estimator;
use crate::evidence::Evidence;
use crate::note::Noted;
use crate::{AnalysisError, Conflict, Control, EvidenceNote, Note, Opt, PValue, Setting, Settings};
use gltm_fit::Estimate;
use gltm_stats::Sample;
use gltm_stats::effort::tetrads as effort;
use gltm_tetrad::{Form, SplitTest, defining_quartets};
use gltm_tree::Network;
use gltm_tree::constraints::{Implied, choose};
use itertools::Itertools;
use serde::Serialize;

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

/// What the statistic of a [`TetradsBlock`] rests on.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
#[serde(into = "&'static str")]
pub enum Basis {
    /// A basis of all the tree's equalities.
    Complete,
    /// An evenly spaced part of one.
    Subset,
    /// The quartets that determine the tree.
    Defining,
    /// The caller's own quartets.
    Listed,
    /// A split alone.
    Split,
    /// Nothing: all tetrads are estimated, and none is tested.
    #[default]
    All,
}

impl From<Basis> for &'static str {
    fn from(basis: Basis) -> Self {
        match basis {
            Basis::Complete => "complete",
            Basis::Subset => "subset",
            Basis::Defining => "defining",
            Basis::Listed => "listed",
            Basis::Split => "split",
            Basis::All => "all",
        }
    }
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
    /// What the statistic rests on.
    pub set: Basis,
    /// Whether the model has links, and so other equalities besides its tetrads.
    #[serde(skip)]
    pub has_links: bool,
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
    pub bootstrap_p_value: Option<PValue>,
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

impl TetradsBlock {
    /// The tetrads as they stand beside a verdict.
    pub(crate) fn beside_verdict(
        data: (&Evidence, Option<&Estimate>),
        model: (&Network, &Implied),
        settings: &Settings,
        control: Control,
    ) -> Result<Noted<Self>, AnalysisError> {
        let scans = Scans { whole: effort::SCANNED_BESIDE, group: 0 };
        Self::new(data, Some(model), (&TetradOptions::default(), scans), settings, control)
    }

    /// The tetrads when they are asked for themselves.
    pub(crate) fn in_full(
        data: (&Evidence, Option<&Estimate>),
        model: Option<(&Network, &Implied)>,
        options: &TetradOptions,
        settings: &Settings,
        control: Control,
    ) -> Result<Noted<Self>, AnalysisError> {
        let scans = Scans { whole: effort::SCANNED, group: effort::SCANNED_GROUP };
        Self::new(data, model, (options, scans), settings, control)
    }

    fn new(
        (evidence, estimate): (&Evidence, Option<&Estimate>),
        model: Option<(&Network, &Implied)>,
        (options, scans): (&TetradOptions, Scans),
        settings: &Settings,
        control: Control,
    ) -> Result<Noted<Self>, AnalysisError> {
        tracing::debug!("estimating tetrads");
        let (tree, implied) = model.unzip();
        let (m, (set, tested)) = (evidence.names().len(), options.set.quartets(model)?);
        let has_links = tree.is_some_and(|network| network.as_tree().is_none());
        let mut block =
            Self { set, tested, has_links, classical: options.classical, ..Self::default() };
        let on_joint_test = block.test_jointly(evidence, options.form())?;
        let estimator = Estimator::new(evidence, estimate, options.form(), settings);
        let skips_scan = implied.is_some_and(|implied| m > scans.whole || implied.equalities == 0);
        if set == Basis::Listed || skips_scan {
            block.count = block.tested.len() as u64;
            let keep = if skips_scan { settings.top } else { usize::MAX };
            block.worst = estimator.worst_of(&block.tested, block.count.into(), keep);
        } else if tree.is_some() || options.split.is_none() {
            (block.count, block.worst) = estimator.scan(implied, control)?;
        }
        if let Some(tree) = tree {
            for group in tree
                .groups()
                .iter()
                .filter(|group| (4..m.min(scans.group)).contains(&group.leaves.len()))
            {
                let (count, worst) = estimator
                    .scan(Some(&Implied::of(&tree.prune_to(&group.leaves)?)), control.quiet())?;
                block.groups.extend((count > 0).then(|| GroupTetrads {
                    name: group.name.into(),
                    count,
                    worst,
                }));
            }
        }
        if let Some(side) = &options.split {
            block.test_split(evidence, side)?;
        }
        let notes = [
            (set == Basis::Subset).then_some(EvidenceNote::TetradSubset(block.tested.len())),
            (skips_scan && block.count > 0)
                .then_some(EvidenceNote::TetradsNotScanned(choose(m, 4))),
            on_joint_test.filter(|&note| note != EvidenceNote::NoTetrads || m == 3),
            EvidenceNote::on_links(implied, |implied| implied.equalities),
            (block.set == Basis::All).then_some(EvidenceNote::NoJointTest),
            options.bootstrap.is_none().then_some(EvidenceNote::BootstrapNotAsked),
        ];
        Ok((block, notes.into_iter().flatten().map(Note::from).chain(evidence.caveats()).collect()))
    }

    /// The options as they were applied.
    pub(crate) fn options(&self) -> [(&'static str, Setting); 2] {
        [
            ("tetrad_set", Setting::Word(self.set.into())),
            ("classical", Setting::Flag(self.classical)),
        ]
    }

    /// The rows that are complete in the variables of T.
    pub(crate) fn rows(&self, evidence: &Evidence) -> Option<Sample> {
        evidence
            .complete_in(&self.tested.as_flattened().iter().sorted().dedup().cloned().collect_vec())
    }

    fn test_jointly(
        &mut self,
        evidence: &Evidence,
        form: Form,
    ) -> Result<Option<EvidenceNote>, AnalysisError> {
        if self.tested.is_empty() {
            (self.n, self.df) = (evidence.complete_rows(), (self.set != Basis::All).then_some(0));
            return Ok(self.df.map(|_| EvidenceNote::NoTetrads));
        }
        let Some(sample) = self.rows(evidence) else {
            return Ok(Some(EvidenceNote::TooFewCompleteRows));
        };
        let test = gltm_tetrad::joint_test(&sample, &self.tested, form).checked()?;
        (self.n, self.df) = (sample.n(), Some(test.df));
        (self.statistic, self.p_value) = (Some(test.statistic), Some(test.p_value));
        let redundant = self.tested.len() - test.df;
        Ok((redundant > 0).then_some(EvidenceNote::RedundantTetrads(redundant)))
    }

    fn test_split(&mut self, evidence: &Evidence, side: &[String]) -> Result<(), AnalysisError> {
        let sample =
            evidence.complete.as_ref().ok_or(AnalysisError::TooFewCompleteRows(Opt::Split))?;
        let SplitTest { canonical_correlations, statistic, df, p_value } =
            gltm_tetrad::split_test(sample, side)?;
        if self.set == Basis::All {
            (self.set, self.df) = (Basis::Split, Some(df));
            (self.statistic, self.p_value) = (Some(statistic), Some(p_value));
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

/// The sizes up to which all tetrads of the whole tree, and of a named group, are scanned.
#[derive(Clone, Copy)]
struct Scans {
    whole: usize,
    group: usize,
}

impl TetradSet {
    fn quartets(
        &self,
        model: Option<(&Network, &Implied)>,
    ) -> Result<(Basis, Vec<[String; 4]>), AnalysisError> {
        match (self, model) {
            (Self::Listed(quartets), _) if !quartets.is_empty() => {
                Ok((Basis::Listed, quartets.clone()))
            }
            (Self::Listed(_), _) => Err(Conflict::Zero(Opt::Set).into()),
            (Self::Complete, None) => Ok((Basis::All, Vec::new())),
            (Self::Defining, None) => Err(Conflict::Needs(Opt::Set, Opt::Tree).into()),
            (Self::Defining, Some((network, _))) => {
                Ok((Basis::Defining, defining_quartets(network.require_tree()?)))
            }
            (Self::Complete, Some((network, implied))) => {
                let (quartets, is_whole) = implied.basis(effort::IN_BASIS);
                let named = quartets
                    .iter()
                    .map(|quartet| quartet.map(|leaf| network.names()[leaf].clone()));
                Ok((if is_whole { Basis::Complete } else { Basis::Subset }, named.collect()))
            }
        }
    }
}

impl TetradOptions {
    pub(crate) fn form(&self) -> Form {
        if self.classical { Form::Classical } else { Form::Unbiased }
    }

    /// The variables that listed quartets choose. A split needs all the others too.
    pub(crate) fn chosen_variables(&self) -> Vec<String> {
        match (&self.set, &self.split) {
            (TetradSet::Listed(quartets), None) => {
                quartets.as_flattened().iter().sorted().dedup().cloned().collect()
            }
            _ => Vec::new(),
        }
    }
}
