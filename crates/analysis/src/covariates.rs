//! Columns whose effect on the variables is allowed for.

use crate::{AnalysisError, Conflict};
use gltm_frame::Labels;
use gltm_linalg::Matrix;
use gltm_stats::Covariates;
use serde::Serialize;

/// The most terms, counting each category but the first.
const MOST_TERMS: usize = 500;
/// Each term needs this many rows.
const ROWS_A_TERM: usize = 4;

/// One such column.
#[derive(Clone, Debug, PartialEq)]
pub enum Covariate {
    /// Its effect is linear. NaN is a gap.
    Numbers(Vec<f64>),
    /// Each label has a mean of its own. An empty one is a gap.
    Categories(Labels),
}

/// How a covariate was taken.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct CovariateInfo {
    /// Its name.
    pub name: String,
    /// The number of its categories; `None` if its effect is linear.
    pub categories: Option<usize>,
    /// Their names.
    #[serde(skip)]
    pub levels: Vec<String>,
}

impl Covariate {
    pub(crate) fn len(&self) -> usize {
        match self {
            Self::Numbers(values) => values.len(),
            Self::Categories(labels) => labels.len(),
        }
    }

    pub(crate) fn is_known(&self, row: usize) -> bool {
        match self {
            Self::Numbers(values) => !values[row].is_nan(),
            Self::Categories(labels) => labels.get(row) != Some(""),
        }
    }

    pub(crate) fn take(&self, rows: &[usize]) -> Self {
        match self {
            Self::Numbers(values) => Self::Numbers(rows.iter().map(|&row| values[row]).collect()),
            Self::Categories(labels) => Self::Categories(labels.take(rows)),
        }
    }

    pub(crate) fn info(&self, name: &str) -> CovariateInfo {
        let levels = match self {
            Self::Categories(labels) => Some(labels.levels().names),
            Self::Numbers(_) => None,
        };
        CovariateInfo {
            name: name.into(),
            categories: levels.as_ref().map(Vec::len),
            levels: levels.unwrap_or_default(),
        }
    }
}

/// The span of covariates without gaps, unless there are none.
pub(crate) fn span(all: &[(String, Covariate)]) -> Result<Option<Covariates>, AnalysisError> {
    let Some(n) = all.first().map(|first| first.1.len()) else { return Ok(None) };
    let terms = all
        .iter()
        .map(|(name, one)| one.info(name).categories.map_or(1, |count| count.saturating_sub(1)))
        .sum();
    if terms > MOST_TERMS.min(n / ROWS_A_TERM) {
        return Err(Conflict::TooManyCovariates(terms, n).into());
    }
    let mut values = Vec::new();
    for (_, covariate) in all {
        match covariate {
            Covariate::Numbers(numbers) => values.extend(numbers),
            Covariate::Categories(labels) => {
                let levels = labels.levels();
                let indicator =
                    |level: usize| levels.codes.iter().map(move |&code| f64::from(code == level));
                values.extend((1..levels.names.len()).flat_map(indicator));
            }
        }
    }
    Ok(Some(Covariates::new(&Matrix::from_vec(n, terms, values).transpose())?))
}
