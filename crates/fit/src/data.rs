//! The four kinds of data, reduced to what fitting and testing need.

use crate::{Dependence, FitError, MAX_VARIABLES, dependence};
use gltm_linalg::{Cholesky, Matrix, pairs};
use gltm_stats::gaps::{Gaussian, Patterns};
use gltm_stats::ordinal::Polychoric;
use gltm_stats::{Centring, Moments, Rows, Sample, SampleError, tail};

/// Where the correlations come from. Rows are standardised, except those of ordinal items.
#[derive(Clone, Debug)]
pub enum Source {
    /// A covariance or correlation matrix, taken to come from Gaussian rows.
    Matrix(Sample),
    /// Rows without gaps.
    Complete(Rows),
    /// Rows with gaps, each counted on the variables that it observes.
    Gaps {
        /// The rows.
        rows: Rows,
        /// The rows sorted by their gaps.
        patterns: Patterns,
        /// The unrestricted estimate, or a stand-in for it.
        saturated: Gaussian,
    },
    /// Ordinal items, perhaps with gaps.
    Ordinal {
        /// The answers.
        rows: Rows,
        /// Their polychoric correlations.
        polychoric: Polychoric,
    },
}

/// Data ready for fitting, with the variables in order of name like a tree's leaves.
#[derive(Clone, Debug)]
pub struct Data {
    pub(crate) source: Source,
    pub(crate) centring: Centring,
    correlation: Matrix,
    /// What each variable was divided by.
    pub(crate) scales: Vec<f64>,
    /// How many rows observe each pair, where some have gaps.
    counts: Option<Matrix>,
    /// The largest log-likelihood of any Gaussian law, on the standard scale, if there is one.
    pub(crate) saturated: Option<f64>,
    dependence: Dependence,
}

impl Data {
    /// Continuous rows, with or without gaps. Plain serial dependence is noticed here.
    pub fn from_rows(rows: &Rows, centring: Centring) -> Result<Self, FitError> {
        Self::continuous(in_name_order(rows)?.as_ref(), centring)?.watch_for_serial_dependence()
    }

    /// Ordinal or binary items, with or without gaps.
    pub fn from_items(rows: &Rows) -> Result<Self, FitError> {
        let rows = in_name_order(rows)?.into_owned();
        if rows.gaps() == 0 {
            Sample::from_rows(&rows, Centring::Estimated)?;
        }
        Self::ordinal(rows)?.watch_for_serial_dependence()
    }

    /// A matrix.
    pub fn from_matrix(sample: &Sample) -> Result<Self, FitError> {
        check_size(sample.m())?;
        let sample = sample.sorted();
        let to_likelihood_scale = (sample.dof() as f64 / sample.n() as f64).sqrt();
        let scales = sample.deviations().iter().map(|sd| sd * to_likelihood_scale).collect();
        let (r, centring) = (sample.correlation().clone(), sample.centring());
        Ok(Self::new(Source::Matrix(sample), r, scales, centring))
    }

    /// Declares how the rows depend on each other, in place of what was noticed.
    pub fn with_dependence(mut self, dependence: Dependence) -> Result<Self, FitError> {
        let suits = match &dependence {
            Dependence::Independent => true,
            Dependence::Clusters(labels) => self.rows().is_some() && labels.len() == self.n(),
            Dependence::Blocks(length) | Dependence::Serial { length, .. } => {
                self.rows().is_some() && *length > 0
            }
        };
        self.dependence = dependence;
        if suits { Ok(self) } else { Err(FitError::Dependence) }
    }

    fn new(source: Source, correlation: Matrix, scales: Vec<f64>, centring: Centring) -> Self {
        let dependence = Dependence::Independent;
        let mut data = Self {
            source,
            centring,
            correlation,
            scales,
            counts: None,
            saturated: None,
            dependence,
        };
        data.counts = data.rows().filter(|rows| rows.gaps() > 0).map(Rows::pair_counts);
        let (n, m) = (data.n() as f64, data.m() as f64);
        let factor =
            Cholesky::new(&data.correlation).ok().filter(|_| centring.dof(data.n()) >= data.m());
        data.saturated =
            factor.map(|f| -0.5 * n * (m * std::f64::consts::TAU.ln() + f.log_det() + m));
        data
    }

    fn continuous(rows: &Rows, centring: Centring) -> Result<Self, FitError> {
        if rows.n() < 3 {
            return Err(SampleError::TooFewRows(rows.n()).into());
        }
        let (rows, scales) = rows.standardised(centring)?;
        if rows.gaps() == 0 {
            let r = Sample::from_rows(&rows, centring)?.correlation().clone();
            return Ok(Self::new(Source::Complete(rows), r, scales, centring));
        }
        // A sum score shows in the complete rows, if they are enough to rule out chance.
        let complete = rows.complete();
        if complete.n() > rows.m() + 5
            && let Err(fault @ SampleError::Collinear { .. }) =
                Sample::from_rows(&complete, centring)
        {
            return Err(fault.into());
        }
        drop(complete);
        let patterns = Patterns::new(&rows, centring);
        let (saturated, log_likelihood) = patterns.saturated();
        let r = saturated.covariance.to_unit_diagonal().0;
        let data = Self::new(Source::Gaps { rows, patterns, saturated }, r, scales, centring);
        Ok(Self { saturated: log_likelihood, ..data })
    }

    fn ordinal(rows: Rows) -> Result<Self, FitError> {
        let polychoric = Polychoric::new(&rows)?;
        let (r, scales) = (polychoric.correlation().clone(), vec![1.0; rows.m()]);
        Ok(Self::new(Source::Ordinal { rows, polychoric }, r, scales, Centring::Estimated))
    }

    fn watch_for_serial_dependence(mut self) -> Result<Self, FitError> {
        self.dependence = match &self.source {
            Source::Matrix(_) => Dependence::Independent,
            Source::Ordinal { rows, .. } => {
                dependence::notice(&rows.standardised(self.centring)?.0)
            }
            Source::Complete(rows) | Source::Gaps { rows, .. } => dependence::notice(rows),
        };
        Ok(self)
    }

    /// The same kind of correlations from resampled rows, unless a variable is constant in them.
    /// Repeated rows may make the matrix singular, which a search does not mind.
    pub(crate) fn correlation_of(&self, rows: &Rows) -> Option<Matrix> {
        let Source::Complete(_) = self.source else {
            return self.with_rows(rows.clone()).ok().map(|data| data.correlation);
        };
        let moments = Moments::of(rows.m(), rows.observations().values());
        let r = moments.covariance(self.centring).to_unit_diagonal().0;
        pairs(r.rows()).all(|at| r[at].abs() < 1.0 - 1e-12).then_some(r)
    }

    fn with_rows(&self, rows: Rows) -> Result<Self, FitError> {
        match self.source {
            Source::Ordinal { .. } => Self::ordinal(rows),
            _ => Self::continuous(&rows, self.centring),
        }
    }

    /// Some of the variables, with the same dependence between rows.
    pub fn select(&self, names: &[impl AsRef<str>]) -> Result<Self, FitError> {
        let mut names: Vec<&str> = names.iter().map(AsRef::as_ref).collect();
        names.sort_unstable();
        let mut part = match &self.source {
            Source::Matrix(sample) => return Self::from_matrix(&sample.select(&names)?),
            Source::Complete(rows) | Source::Gaps { rows, .. } | Source::Ordinal { rows, .. } => {
                self.with_rows(rows.select(&names)?)?
            }
        };
        let places = (0..self.m()).filter(|&i| names.binary_search(&&*self.names()[i]).is_ok());
        part.scales.iter_mut().zip(places).for_each(|(scale, i)| *scale *= self.scales[i]);
        part.with_dependence(self.dependence.clone())
    }

    /// Where the correlations come from.
    pub fn source(&self) -> &Source {
        &self.source
    }

    /// The rows, unless the data are a matrix.
    pub fn rows(&self) -> Option<&Rows> {
        match &self.source {
            Source::Matrix(_) => None,
            Source::Complete(rows) | Source::Gaps { rows, .. } | Source::Ordinal { rows, .. } => {
                Some(rows)
            }
        }
    }

    /// The variables' names, sorted.
    pub fn names(&self) -> &[String] {
        match &self.source {
            Source::Matrix(sample) => sample.names(),
            Source::Complete(rows) | Source::Gaps { rows, .. } | Source::Ordinal { rows, .. } => {
                rows.names()
            }
        }
    }

    /// The number of variables.
    pub fn m(&self) -> usize {
        self.correlation.rows()
    }

    /// The number of rows.
    pub fn n(&self) -> usize {
        match &self.source {
            Source::Matrix(sample) => sample.n(),
            _ => self.rows().map_or(0, Rows::n),
        }
    }

    /// The correlations: Pearson's, the full-information estimate, or polychoric ones. The entry
    /// of a pair that is never observed together means nothing.
    pub fn correlation(&self) -> &Matrix {
        &self.correlation
    }

    /// How the rows depend on each other.
    pub fn dependence(&self) -> &Dependence {
        &self.dependence
    }

    /// How many rows observe both variables; 0 for items whose correlation cannot be estimated.
    pub fn count(&self, i: usize, j: usize) -> usize {
        match &self.source {
            Source::Ordinal { polychoric, .. } if i != j => polychoric.count(i, j),
            _ => self.counts.as_ref().map_or(self.n(), |counts| counts[(i, j)] as usize),
        }
    }

    /// The pairs that no row observes together.
    pub fn unobserved_pairs(&self) -> Vec<(usize, usize)> {
        pairs(self.m()).filter(|&(i, j)| self.count(i, j) == 0).collect()
    }

    /// For continuous rows, the value that holds the largest share of its variable's sum of squares:
    /// its row, its variable and that share.
    pub fn most_extreme_value(&self) -> Option<(usize, usize, f64)> {
        let (Source::Complete(rows) | Source::Gaps { rows, .. }) = &self.source else {
            return None;
        };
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
        let square = |(i, j)| self.correlation[(i, j)].powi(2) * (self.count(i, j) - 1) as f64;
        let (count, sum, largest) = observed
            .map(square)
            .fold((0.0, 0.0, 0.0), |(k, sum, top), z2| (k + 1.0, sum + z2, z2.max(top)));
        let one = tail::bonferroni(tail::chi_square(largest, 1.0), f64::max(count, 1.0));
        tail::bonferroni(one.min(tail::chi_square(sum, count)), 2.0)
    }
}

fn check_size(m: usize) -> Result<(), FitError> {
    if m > MAX_VARIABLES { Err(FitError::TooManyVariables(m)) } else { Ok(()) }
}

fn in_name_order(rows: &Rows) -> Result<std::borrow::Cow<'_, Rows>, FitError> {
    check_size(rows.m())?;
    if rows.names().is_sorted() {
        return Ok(std::borrow::Cow::Borrowed(rows));
    }
    let mut names = rows.names().to_vec();
    names.sort_unstable();
    Ok(std::borrow::Cow::Owned(rows.select(&names)?))
}
