//! The thesis's posterior probabilities.

use crate::dataset::Study;
use crate::{AnalysisError, Setting};
use gltm_posterior::{Probabilities, Settings, Share, Space, probabilities};
use gltm_stats::{SILENT, tail};
use gltm_tree::{Draft, Tree};
use serde::Serialize;

/// A share of the posterior draws, with its 95% Monte Carlo interval.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize)]
pub struct Probability {
    /// The share; `None` if it could only be bounded, or not computed.
    pub probability: Option<f64>,
    /// The interval's lower end.
    pub low: Option<f64>,
    /// Its upper end.
    pub high: Option<f64>,
}

impl From<Share> for Probability {
    fn from(share: Share) -> Self {
        let ((low, high), exact) = (share.interval(), !share.upper_bound);
        Self {
            probability: exact.then(|| share.probability()),
            low: Some(if exact { low } else { 0.0 }),
            high: Some(high),
        }
    }
}

/// One triple, or one quartet ab|cd.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Listed {
    /// The variables.
    pub variables: Vec<String>,
    /// The rows that observe them all.
    pub n: usize,
    /// The probability that its constraints hold; a quartet's include its four triples'.
    #[serde(flatten)]
    pub probability: Probability,
    /// That times the number of its kind, and at most 1. No draw at all counts as one, and gives
    /// `None` if the draws are too few for the product to fall below 0.05.
    pub adjusted: Option<f64>,
    /// For a quartet, the probability of its own inequalities alone.
    pub own_probability: Option<f64>,
}

/// The joint probability in Gaussian samples of the same size from the fitted tree.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct TrueTrees {
    /// The number of samples.
    pub replicates: usize,
    /// The median.
    pub median: f64,
    /// The 5% point.
    pub low: f64,
    /// The 95% point.
    pub high: f64,
}

/// The posterior probabilities of the inequalities.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct PosteriorBlock {
    /// The complete rows behind the joint probabilities.
    pub n: usize,
    /// The number of draws.
    pub draws: usize,
    /// Whether all correlations must also be positive: PO+(T).
    pub positive: bool,
    /// The prior's degrees of freedom.
    pub prior_df: f64,
    /// The prior's scale.
    pub prior_scale: f64,
    /// All inequalities at once.
    pub joint: Probability,
    /// All positivity constraints at once.
    pub positivity: Probability,
    /// The number of triples.
    pub triple_count: u64,
    /// The number of quartets that the tree resolves.
    pub quartet_count: u64,
    /// The lowest triples, lowest first.
    pub triples: Vec<Listed>,
    /// The lowest quartets, lowest first.
    pub quartets: Vec<Listed>,
    /// The joint probability before any data; from the `posterior` command only.
    pub prior_probability: Option<f64>,
    /// What true trees give; from the `posterior` command only.
    pub true_trees: Option<TrueTrees>,
}

impl PosteriorBlock {
    pub(crate) fn new(
        study: &mut Study,
        tree: Option<&Tree>,
        settings: &Settings,
    ) -> Result<Self, AnalysisError> {
        tracing::debug!(draws = settings.draws, "drawing from the posterior");
        let m = study.names().len();
        let whole = study
            .complete
            .as_ref()
            .map(|sample| probabilities(sample, tree, settings))
            .transpose()?;
        let found = match whole.clone().filter(|_| study.info.gaps == 0) {
            Some(found) => found,
            None => {
                let wider = Settings {
                    keep: settings.keep.saturating_mul(3),
                    draws: settings.draws.min(2000),
                    ..*settings
                };
                probabilities(&study.screening()?, tree, &wider)?
            }
        };
        let mut block = Self {
            n: study.complete.as_ref().map_or(0, |sample| sample.n()),
            draws: settings.draws,
            positive: settings.space == Space::Positive,
            prior_df: settings.prior.dof.unwrap_or(m as f64),
            prior_scale: settings.prior.scale,
            joint: whole.as_ref().map_or(Probability::default(), |whole| whole.joint.into()),
            positivity: whole
                .as_ref()
                .map_or(Probability::default(), |whole| whole.positivity.into()),
            triple_count: found.triple_count as u64,
            quartet_count: found.quartet_count as u64,
            triples: Vec::new(),
            quartets: Vec::new(),
            prior_probability: None,
            true_trees: None,
        };
        let triples =
            found.triples.iter().map(|triple| (&triple.variables[..], triple.share, None));
        let quartets = found
            .quartets
            .iter()
            .map(|quartet| (&quartet.variables[..], quartet.share, Some(quartet.own)));
        block.triples = list(study, triples, found.triple_count, settings);
        block.quartets = list(study, quartets, found.quartet_count, settings);
        study.options.extend([
            ("draws", Setting::Count(block.draws)),
            ("positive", Setting::Flag(block.positive)),
            ("prior_df", Setting::Number(block.prior_df)),
            ("prior_scale", Setting::Number(block.prior_scale)),
        ]);
        block.explain(study, &found, whole.is_some());
        Ok(block)
    }

    fn explain(&self, study: &mut Study, found: &Probabilities, has_rows: bool) {
        if !has_rows {
            study.note_too_few_complete_rows();
        } else if self.joint.probability.is_none() || self.positivity.probability.is_none() {
            study.note("posterior_bounded", "Too many constraints are in doubt to draw them together, so a joint probability is given only as an upper bound.");
        }
        if self.triples.iter().chain(&self.quartets).any(|listed| listed.adjusted.is_none()) {
            study.note("too_few_draws", "Some constraints held in no draw, and the draws are too few to adjust that for their number.");
        }
        if found.quartets_sampled {
            study.note("quartets_sampled", "The quartets are too many to screen, so the lowest come from a random million of them.");
        } else if found.screened {
            study.note("posterior_screened", "Posterior draws were made only for the triples and quartets that the sample leaves in doubt.");
        }
        study.note_gaussian_evidence();
    }
}

fn list<'a>(
    study: &Study,
    found: impl Iterator<Item = (&'a [String], Share, Option<Share>)>,
    count: u128,
    settings: &Settings,
) -> Vec<Listed> {
    let describe = |(variables, share, own): (&[String], Share, Option<Share>)| {
        let (n, share, own) = match study.info.gaps {
            0 => (study.info.n, share, own),
            _ => on_own_rows(study, variables, settings)?,
        };
        let adjusted =
            tail::bonferroni(share.hits.max(1) as f64 / share.draws as f64, count as f64);
        let adjusted = Some(adjusted).filter(|&adjusted| share.hits > 0 || adjusted < 0.05);
        let own_probability = own.map(|own| own.probability());
        Some(Listed {
            variables: variables.to_vec(),
            n,
            probability: share.into(),
            adjusted,
            own_probability,
        })
    };
    let mut listed: Vec<Listed> = found.filter_map(describe).collect();
    listed.sort_by(|a, b| {
        a.probability.high.unwrap_or(1.0).total_cmp(&b.probability.high.unwrap_or(1.0))
    });
    listed.truncate(settings.keep);
    listed
}

/// A triple or quartet on the rows that are complete in it, under its marginal prior.
fn on_own_rows(
    study: &Study,
    variables: &[String],
    settings: &Settings,
) -> Option<(usize, Share, Option<Share>)> {
    let sample = study.complete_for(variables)?;
    let mut settings = Settings { keep: 1, progress: SILENT, ..*settings };
    settings.prior.dof =
        settings.prior.dof.map(|dof| dof - (study.names().len() - variables.len()) as f64);
    let mut draft = Draft::default();
    let mut leaves: Vec<usize> = variables.iter().map(|name| draft.leaf(name)).collect();
    let mut top = leaves.split_off(2);
    top.push(draft.join(leaves));
    draft.join(top);
    let found = probabilities(&sample, Some(&draft.build().ok()?), &settings).ok()?;
    Some((sample.n(), found.joint, found.quartets.first().map(|quartet| quartet.own)))
}

impl<'a> Study<'a> {
    pub(crate) fn posterior_settings(&self) -> Settings<'a> {
        Settings {
            keep: self.settings.top,
            progress: self.progress,
            ..Settings::new(self.seed("posterior").0)
        }
    }

    pub(crate) fn note_too_few_complete_rows(&mut self) {
        self.note(
            "too_few_complete_rows",
            "Too few rows are complete for the joint posterior probabilities and T.",
        );
    }

    /// Says how the thesis's evidence, which assumes complete independent Gaussian rows, was got.
    pub(crate) fn note_gaussian_evidence(&mut self) {
        if self.info.gaps > 0 {
            self.note("complete_rows", "The posterior and T use the rows that are complete in the variables concerned; each states its n.");
        }
        if self.is_ordinal() {
            self.note("item_scores", "The posterior, T and the violated triples take the item scores as numbers, so they are only a rough guide.");
        }
        if self.info.independent_groups.is_some() {
            self.note("evidence_assumes_independence", "χ², the posterior, the tetrads and the violated triples assume independent rows, and so overstate the evidence.");
        }
    }
}
