//! What any kind of data gives a fit: correlations, each unit's score, and resamples.

pub(crate) mod kind;
mod kinds;

pub use kind::{Description, Remark};

use crate::{Dependence, FitError, dependence};
use gltm_linalg::{Matrix, pairs};
use gltm_stats::{Centring, Control, Rows, Sample, SampleError, ordinal, tail};
use kind::{Correlations, Input, Kind, Origin};
use std::sync::Arc;

/// Whether columns are ordinal items.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, serde::Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Scale {
    /// They are if every one has at most seven integer levels.
    #[default]
    Auto,
    /// They are not.
    Continuous,
    /// They are.
    Ordinal,
}

impl Scale {
    /// What [`Scale::Auto`] comes to for these rows.
    fn of(self, rows: &Rows) -> Self {
        match self {
            Self::Auto if (0..rows.m()).all(|i| ordinal::is_item(rows.values_of(i))) => {
                Self::Ordinal
            }
            Self::Auto => Self::Continuous,
            declared => declared,
        }
    }
}

/// How rows are to be taken.
#[derive(Clone, Debug, Default)]
pub struct RowSettings {
    /// Whether the columns are ordinal items.
    pub scale: Scale,
    /// Whether the means are estimated.
    pub centring: Centring,
    /// How the rows depend on each other. With `None`, plain serial dependence is noticed.
    pub dependence: Option<Dependence>,
}

impl RowSettings {
    /// The kind of data that these rows are, without estimating anything.
    pub fn describe(&self, rows: &Rows) -> Result<Description, FitError> {
        let scale = self.scale.of(rows);
        if scale == Scale::Ordinal && self.centring == Centring::KnownZero {
            return Err(FitError::ItemsWithZeroMean);
        }
        Ok(kinds::of_rows(rows, scale).description)
    }
}

/// The correlations of some data, ready for fitting. The variables are in order of name, like a
/// tree's leaves. A clone shares the data.
#[derive(Clone, Debug)]
pub struct Estimate {
    shared: Arc<Shared>,
    dependence: Arc<Dependence>,
}

#[derive(Debug)]
struct Shared {
    kind: Box<dyn Kind>,
    description: Description,
    correlations: Correlations,
    complete: Option<Sample>,
    scale: Scale,
    centring: Centring,
}

impl Estimate {
    /// From rows of any kind, with or without gaps.
    pub fn from_rows(
        rows: Rows,
        settings: &RowSettings,
        control: Control,
    ) -> Result<Self, FitError> {
        settings.describe(&rows)?;
        let complete = rows.validate(settings.centring)?.map(|sample| sample.sorted());
        let (scale, centring) = (settings.scale.of(&rows), settings.centring);
        let shared =
            Shared::of_rows(Input { rows: rows.sorted(), complete, scale, centring, control })?;
        let dependence = match (&settings.dependence, shared.kind.origin()) {
            (Some(declared), _) => declared.clone(),
            (None, Origin::Continuous(standard)) => dependence::notice(standard),
            (None, Origin::Coded(rows)) => dependence::notice(&rows.standardised(centring)?.0),
            (None, Origin::Matrix(_)) => Dependence::Independent,
        };
        Self::new(shared).with_dependence(dependence)
    }

    /// From a matrix, which is taken to come from independent Gaussian rows.
    pub fn from_matrix(sample: &Sample) -> Result<Self, FitError> {
        gltm_stats::check_size(sample.m())?;
        let sample = sample.sorted();
        let (description, centring) = (Description::of_matrix(&sample), sample.centring());
        let (kind, correlations) = kinds::matrix::estimate(sample.clone());
        let (complete, scale) = (Some(sample), Scale::Continuous);
        Ok(Self::new(Shared { kind, description, correlations, complete, scale, centring }))
    }

    fn new(shared: Shared) -> Self {
        Self { shared: Arc::new(shared), dependence: Arc::new(Dependence::Independent) }
    }

    /// Declares how the rows depend on each other, in place of what was noticed.
    pub fn with_dependence(self, dependence: Dependence) -> Result<Self, FitError> {
        if dependence != Dependence::Independent {
            dependence.check(self.rows().ok_or(FitError::Dependence)?.n())?;
        }
        Ok(Self { dependence: Arc::new(dependence), ..self })
    }

    /// Some of the variables, with the same scale and the same dependence between rows.
    pub fn select(&self, names: &[impl AsRef<str>], control: Control) -> Result<Self, FitError> {
        let rows = match self.kind().origin() {
            Origin::Matrix(sample) => return Self::from_matrix(&sample.select(names)?),
            Origin::Continuous(rows) | Origin::Coded(rows) => rows.select(names)?.sorted(),
        };
        let places = gltm_stats::positions(self.names(), rows.names())?;
        let mut part = self.of_other_rows(rows, control)?;
        let scales = part.correlations.scales.iter_mut().zip(places);
        scales.for_each(|(scale, i)| *scale *= self.scales()[i]);
        Ok(Self { shared: Arc::new(part), dependence: self.dependence.clone() })
    }

    /// Rows that were made from these ones, and so need no checks, taken in the same way.
    fn of_other_rows(&self, rows: Rows, control: Control) -> Result<Shared, FitError> {
        let Shared { scale, centring, .. } = *self.shared;
        Shared::of_rows(Input { rows, complete: None, scale, centring, control })
    }

    pub(crate) fn kind(&self) -> &dyn Kind {
        &*self.shared.kind
    }

    /// What each variable was divided by.
    pub(crate) fn scales(&self) -> &[f64] {
        &self.shared.correlations.scales
    }

    /// The largest log-likelihood of any Gaussian law, on the standard scale, if there is one.
    pub(crate) fn saturated_log_likelihood(&self) -> Option<f64> {
        self.shared.correlations.saturated_log_likelihood
    }

    /// The kind of data.
    pub fn description(&self) -> Description {
        self.shared.description
    }

    /// What a reader should know about these correlations.
    pub fn remarks(&self) -> Vec<Remark> {
        self.kind().remarks()
    }

    /// The rows, unless the data are a matrix. Continuous ones are standardised.
    pub fn rows(&self) -> Option<&Rows> {
        match self.kind().origin() {
            Origin::Continuous(rows) | Origin::Coded(rows) => Some(rows),
            Origin::Matrix(_) => None,
        }
    }

    /// The moments of the complete rows, unless those are too few or the variables were selected.
    pub fn complete(&self) -> Option<&Sample> {
        self.shared.complete.as_ref()
    }

    /// The variables' names, sorted.
    pub fn names(&self) -> &[String] {
        match self.kind().origin() {
            Origin::Continuous(rows) | Origin::Coded(rows) => rows.names(),
            Origin::Matrix(sample) => sample.names(),
        }
    }

    /// The number of variables.
    pub fn m(&self) -> usize {
        self.correlation().rows()
    }

    /// The number of rows.
    pub fn n(&self) -> usize {
        self.shared.correlations.n
    }

    /// The correlations: Pearson's, the full-information estimate, or polychoric ones. The entry
    /// of a pair that is never observed together means nothing.
    pub fn correlation(&self) -> &Matrix {
        &self.shared.correlations.matrix
    }

    /// How the rows depend on each other.
    pub fn dependence(&self) -> &Dependence {
        &self.dependence
    }

    /// The number of independent rows, clusters or blocks.
    pub fn independent_units(&self) -> usize {
        self.dependence.count(self.n())
    }

    /// The rows of at most `most` independent units, merged where there are more.
    pub fn units(&self, most: usize) -> Vec<Vec<usize>> {
        self.dependence.units(self.n(), most.max(1))
    }

    /// How many rows observe both variables: 0 if there is no such pair, or its correlation cannot
    /// be estimated.
    pub fn count(&self, i: usize, j: usize) -> usize {
        match &self.shared.correlations.counts {
            _ if i.max(j) >= self.m() => 0,
            Some(counts) => counts[(i, j)] as usize,
            None => self.n(),
        }
    }

    /// The pairs that no row observes together.
    pub fn unobserved_pairs(&self) -> Vec<(usize, usize)> {
        pairs(self.m()).filter(|&(i, j)| self.count(i, j) == 0).collect()
    }

    /// The summed influence of each of at most `most` units on the correlations, for kinds whose
    /// correlations are not Pearson's.
    pub fn influences(&self, most: usize) -> Option<Vec<Matrix>> {
        use rayon::prelude::*;
        self.kind().influence(&[])?;
        self.units(most).par_iter().map(|unit| self.kind().influence(unit)).collect()
    }

    /// About the seconds that one core takes for the correlations of one resample.
    pub fn resample_seconds(&self) -> f64 {
        self.kind().resample_seconds(self.m() as f64, self.n() as f64)
    }

    /// For continuous rows, the value that holds the largest share of its variable's sum of squares:
    /// its row, its variable and that share.
    pub fn most_extreme_value(&self) -> Option<(usize, usize, f64)> {
        let Origin::Continuous(rows) = self.kind().origin() else { return None };
        let (m, values) = (self.m(), rows.observations().values());
        let weights: Vec<f64> = (0..m).map(|i| 1.0 / self.count(i, i) as f64).collect();
        let shares = values.iter().zip(weights.iter().cycle()).map(|(x, weight)| x * x * weight);
        let (at, share) =
            shares.enumerate().fold((0, 0.0), |top, next| if next.1 > top.1 { next } else { top });
        Some((at / m, at % m, share))
    }

    /// The p-value, under Gaussian theory, of the hypothesis that no two variables correlate. It
    /// responds to one large correlation and to many small ones.
    pub fn independence_p_value(&self) -> f64 {
        let observed = pairs(self.m()).filter(|&(i, j)| self.count(i, j) > 2);
        let square = |(i, j)| self.correlation()[(i, j)].powi(2) * (self.count(i, j) - 1) as f64;
        let (count, sum, largest) = observed
            .map(square)
            .fold((0.0, 0.0, 0.0), |(k, sum, top), z2| (k + 1.0, sum + z2, z2.max(top)));
        let one = tail::bonferroni(tail::chi_square(largest, 1.0), count);
        tail::bonferroni(one.min(tail::chi_square(sum, count)), 2.0)
    }
}

impl Shared {
    fn of_rows(input: Input) -> Result<Self, FitError> {
        if input.rows.n() < 3 {
            return Err(SampleError::TooFewRows(input.rows.n()).into());
        }
        let (complete, scale, centring) = (input.complete.clone(), input.scale, input.centring);
        let registered = kinds::of_rows(&input.rows, scale);
        let (kind, correlations) = (registered.estimate)(input)?;
        Ok(Self {
            kind,
            description: registered.description,
            correlations,
            complete,
            scale,
            centring,
        })
    }
}
