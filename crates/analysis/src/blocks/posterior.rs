//! The thesis's posterior probabilities.

use crate::evidence::Evidence;
use crate::note::Noted;
use crate::{AnalysisError, Control, EvidenceNote, Note, Setting};
use gltm_posterior::{Probabilities, Settings, Share, Space, probabilities, probabilities_under};
use gltm_stats::{effort, tail};
use gltm_tree::Draft;
use gltm_tree::constraints::Implied;
use serde::Serialize;

/// A constraint that held in no draw has an adjusted probability only if the draws resolve it this far.
const RESOLVED: f64 = 0.05;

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
    /// The settings of the posterior that follow from those of the analysis.
    pub(crate) fn settings<'a>(shared: &crate::Settings, control: Control<'a>) -> Settings<'a> {
        Settings { keep: shared.top, control, ..Settings::new(shared.seed_for("posterior").0) }
    }

    /// The posterior as it stands beside a verdict.
    pub(crate) fn beside_verdict(
        evidence: &Evidence,
        implied: Option<&Implied>,
        shared: &crate::Settings,
        control: Control,
    ) -> Result<Noted<Self>, AnalysisError> {
        let (draws, budget) = (effort::posterior::BESIDE_DRAWS, effort::posterior::BESIDE_CHECKS);
        let (block, mut notes) = Self::new(
            evidence,
            implied,
            &Settings { draws, budget, ..Self::settings(shared, control) },
        )?;
        notes.insert(0, EvidenceNote::ComparisonNotAsked.into());
        Ok((block, notes))
    }

    pub(crate) fn new(
        evidence: &Evidence,
        implied: Option<&Implied>,
        settings: &Settings,
    ) -> Result<Noted<Self>, AnalysisError> {
        tracing::debug!(draws = settings.draws, "drawing from the posterior");
        let whole = evidence
            .complete
            .as_ref()
            .map(|sample| probabilities_under(sample, implied, settings))
            .transpose()?;
        let found = match whole.clone().filter(|_| evidence.rows_with_gaps().is_none()) {
            Some(found) => found,
            None => {
                let keep = settings.keep.saturating_mul(effort::posterior::SCREENING_MARGIN);
                let draws = settings.draws.min(effort::posterior::SCREENING_DRAWS);
                probabilities_under(
                    evidence.screening()?,
                    implied,
                    &Settings { keep, draws, ..*settings },
                )?
            }
        };
        let whole = whole.filter(|whole| whole.triple_count > 0);
        let triples = found.triples.iter().map(|one| (&one.variables[..], one.share, None));
        let quartets =
            found.quartets.iter().map(|one| (&one.variables[..], one.share, Some(one.own)));
        let block = Self {
            n: evidence.complete_rows(),
            draws: settings.draws,
            positive: settings.space == Space::Positive,
            prior_df: settings.prior.dof.unwrap_or(evidence.names().len() as f64),
            prior_scale: settings.prior.scale,
            joint: whole.as_ref().map(|whole| whole.joint.into()).unwrap_or_default(),
            positivity: whole.as_ref().map(|whole| whole.positivity.into()).unwrap_or_default(),
            triple_count: found.triple_count as u64,
            quartet_count: found.quartet_count as u64,
            triples: list(evidence, triples, found.triple_count, settings),
            quartets: list(evidence, quartets, found.quartet_count, settings),
            prior_probability: None,
            true_trees: None,
        };
        settings.control.check()?;
        let on_links = EvidenceNote::on_links(implied, |implied| implied.triples).map(Note::from);
        let notes = block.notes(&found).chain(on_links).chain(evidence.caveats()).collect();
        Ok((block, notes))
    }

    /// The options as they were applied.
    pub(crate) fn options(&self) -> [(&'static str, Setting); 4] {
        [
            ("draws", Setting::Count(self.draws)),
            ("positive", Setting::Flag(self.positive)),
            ("prior_df", Setting::Number(self.prior_df)),
            ("prior_scale", Setting::Number(self.prior_scale)),
        ]
    }

    fn notes(&self, found: &Probabilities) -> impl Iterator<Item = Note> + use<> {
        let is_bounded = self.joint.probability.is_none() || self.positivity.probability.is_none();
        let is_unadjusted =
            self.triples.iter().chain(&self.quartets).any(|listed| listed.adjusted.is_none());
        let notes = [
            (self.n == 0, EvidenceNote::TooFewCompleteRows),
            (self.n > 0 && self.triple_count > 0 && is_bounded, EvidenceNote::PosteriorBounded),
            (is_unadjusted, EvidenceNote::TooFewDraws),
            (found.quartets_sampled, EvidenceNote::QuartetsSampled),
            (found.screened && !found.quartets_sampled, EvidenceNote::PosteriorScreened),
        ];
        notes.into_iter().filter(|note| note.0).map(|note| note.1.into())
    }
}

fn list<'a>(
    evidence: &Evidence,
    found: impl Iterator<Item = (&'a [String], Share, Option<Share>)>,
    count: u128,
    settings: &Settings,
) -> Vec<Listed> {
    let describe = |(variables, share, own): (&[String], Share, Option<Share>)| {
        let (n, share, own) = match evidence.rows_with_gaps() {
            None => (evidence.complete_rows(), share, own),
            Some(_) => on_own_rows(evidence, variables, settings)?,
        };
        let adjusted =
            tail::bonferroni(share.hits.max(1) as f64 / share.draws as f64, count as f64);
        let adjusted = Some(adjusted).filter(|&adjusted| share.hits > 0 || adjusted < RESOLVED);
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
    evidence: &Evidence,
    variables: &[String],
    settings: &Settings,
) -> Option<(usize, Share, Option<Share>)> {
    let sample = evidence.complete_in(variables)?;
    let mut settings = Settings { keep: 1, control: settings.control.quiet(), ..*settings };
    settings.prior.dof =
        settings.prior.dof.map(|dof| dof - (evidence.names().len() - variables.len()) as f64);
    let mut draft = Draft::default();
    let mut leaves: Vec<usize> = variables.iter().map(|name| draft.leaf(name)).collect();
    let mut top = leaves.split_off(2);
    top.push(draft.join(leaves));
    draft.join(top);
    let found = probabilities(&sample, Some(&draft.build().ok()?), &settings).ok()?;
    Some((sample.n(), found.joint, found.quartets.first().map(|quartet| quartet.own)))
}
