//! From chosen variables to what the parts of an answer are computed from.

use crate::dataset::{Numbers, UnusedColumn};
use crate::evidence::Evidence;
use crate::{AnalysisError, Conflict, Control, Dataset, Description, InputNote, Note, Opt};
use crate::{Levels, SampleInfo, Scale, Settings, Transform, noticed};
use gltm_fit::{Dependence, Estimate, FitError, Grouping, RowSettings};
use gltm_frame::AnswerScale;
use gltm_stats::Sample;
use gltm_tree::Network;

/// What every answer to a dataset starts from.
pub(crate) struct Prepared {
    pub sample: SampleInfo,
    pub evidence: Evidence,
    pub notes: Vec<Note>,
    /// The places of the rows used among those read, unless they are all.
    pub kept: Option<Vec<usize>>,
}

/// For commands that fit a model.
pub(crate) fn for_fitting(
    dataset: Dataset,
    tree: Option<&Network>,
    settings: &Settings,
    control: Control,
) -> Result<(Estimate, Prepared), AnalysisError> {
    let (dataset, sample) = admit(dataset, tree, settings)?;
    estimate(dataset, sample, settings, control)
}

/// For the thesis's commands, whose theory has no place for dependent rows. Only items have an
/// estimate, and only if `estimates_items`.
pub(crate) fn for_evidence(
    dataset: Dataset,
    tree: Option<&Network>,
    settings: &Settings,
    estimates_items: bool,
    control: Control,
) -> Result<(Option<Estimate>, Prepared), AnalysisError> {
    let (dataset, sample) = admit(dataset, tree, settings)?;
    if dataset.clusters.is_some() || settings.block.is_some() {
        return Err(Conflict::AssumesIndependence.into());
    }
    if !dataset.covariates.is_empty() {
        return Err(Conflict::NotForCommand(Opt::Covariates).into());
    }
    if estimates_items && sample.kind.has_items {
        let (estimate, prepared) = estimate(dataset, sample, settings, control)?;
        return Ok((Some(estimate), prepared));
    }
    let (complete, rows) = match dataset.numbers {
        Numbers::Rows(rows) => {
            (rows.validate(settings.centring())?, (sample.gaps > 0).then_some(rows))
        }
        Numbers::Moments(moments) | Numbers::Matrix(moments) => (Some(moments), None),
    };
    let evidence = Evidence::new(complete.as_ref(), rows, &sample, settings);
    Ok((None, Prepared { sample, evidence, notes: dataset.notes, kept: dataset.kept }))
}

/// Checks a dataset against the tree and the settings, and drops the rows that are not to be used.
fn admit(
    mut dataset: Dataset,
    tree: Option<&Network>,
    settings: &Settings,
) -> Result<(Dataset, SampleInfo), AnalysisError> {
    settings.check()?;
    check_variables(dataset.names(), tree)?;
    let variables =
        tree.map_or_else(|| dataset.names().to_vec(), |model| model.tree().written_names());
    let rows_read = dataset.n();
    if let Some(transform) = settings.transform {
        transform.apply(&mut dataset, settings.scale)?;
    }
    if settings.zero_mean && !dataset.covariates.is_empty() {
        return Err(Conflict::Both(Opt::ZeroMean, Opt::Covariates).into());
    }
    drop_rows_without_covariates(&mut dataset)?;
    drop_rows_with_gaps(&mut dataset, settings.listwise)?;
    let (kind, gaps) = match &dataset.numbers {
        Numbers::Moments(_) => (Description::CONTINUOUS, 0),
        Numbers::Matrix(matrix) => {
            dataset.notes.extend(admit_matrix(matrix, settings)?.into_iter().map(Note::from));
            (Description::of_matrix(matrix), 0)
        }
        Numbers::Rows(rows) => (row_settings(settings).describe(rows)?, rows.gaps()),
    };
    let is_worded =
        |scale: &AnswerScale| scale.levels.iter().any(|level| level.parse::<i64>().is_err());
    let scales = std::mem::take(&mut dataset.scales)
        .into_iter()
        .filter(|scale| kind.has_items || is_worded(scale));
    let levels =
        scales.map(|AnswerScale { variables, levels }| Levels { variables, levels }).collect();
    let labels = std::mem::take(&mut dataset.labels);
    let sample = SampleInfo {
        n: dataset.n(),
        rows_read,
        gaps,
        covariates: dataset
            .covariates
            .iter()
            .map(|(name, covariate)| covariate.info(name))
            .collect(),
        levels,
        labels,
        ..SampleInfo::new(variables, kind)
    };
    Ok((dataset, sample))
}

fn drop_rows_without_covariates(dataset: &mut Dataset) -> Result<(), AnalysisError> {
    let is_known =
        |&row: &usize| dataset.covariates.iter().all(|(_, covariate)| covariate.is_known(row));
    let dropped = (0..dataset.covariates.first().map_or(0, |first| first.1.len()))
        .filter(|row| !is_known(row))
        .count();
    if dropped > 0 {
        dataset.keep_rows(&Vec::from_iter((0..dataset.n()).filter(is_known)))?;
        dataset.notes.push(InputNote::CovariatesLacking(dropped).into());
    }
    Ok(())
}

fn drop_rows_with_gaps(dataset: &mut Dataset, listwise: bool) -> Result<(), AnalysisError> {
    let Numbers::Rows(rows) = &dataset.numbers else { return Ok(()) };
    let (read, kept) = (rows.n(), rows.rows_with(if listwise { rows.m() } else { 1 }));
    if kept.len() < read {
        dataset
            .notes
            .push(InputNote::RowsDropped { dropped: read - kept.len(), read, listwise }.into());
        dataset.keep_rows(&kept)?;
    }
    Ok(())
}

fn check_variables(names: &[String], tree: Option<&Network>) -> Result<(), AnalysisError> {
    let is_leaf = |tree: &Network, name| tree.names().binary_search(name).is_ok();
    if tree.is_some_and(|tree| {
        tree.leaves() != names.len() || !names.iter().all(|name| is_leaf(tree, name))
    }) {
        return Err(FitError::OtherVariables.into());
    }
    match names.len() {
        m @ ..3 => Err(AnalysisError::TooFewVariables(m)),
        m => Ok(gltm_stats::check_size(m)?),
    }
}

fn admit_matrix(matrix: &Sample, settings: &Settings) -> Result<Vec<InputNote>, Conflict> {
    if settings.scale == Scale::Ordinal || settings.listwise || settings.block.is_some() {
        return Err(Conflict::MatrixHasNoRows);
    }
    let is_small = matrix.deviations().iter().all(|&sd| sd < 1.0);
    Ok(is_small
        .then_some(InputNote::SmallVariances)
        .into_iter()
        .chain([InputNote::AssumesGaussian])
        .collect())
}

fn row_settings(settings: &Settings) -> RowSettings {
    let scale = if settings.transform == Some(Transform::Returns) {
        Scale::Continuous
    } else {
        settings.scale
    };
    RowSettings { scale, centring: settings.centring(), ..RowSettings::default() }
}

fn estimate(
    dataset: Dataset,
    mut sample: SampleInfo,
    settings: &Settings,
    control: Control,
) -> Result<(Estimate, Prepared), AnalysisError> {
    tracing::debug!(n = sample.n, kind = sample.kind.name, "estimating the correlations");
    let Dataset { numbers, clusters, covariates, kept, unused, mut notes, .. } = dataset;
    let dependence = match (clusters, settings.block) {
        (Some(_), Some(_)) => return Err(Conflict::Both(Opt::Cluster, Opt::Block).into()),
        (Some(labels), None) => Some(Dependence::Clusters(labels.levels().codes)),
        (None, Some(1)) => Some(Dependence::Independent),
        (None, length) => length.map(Dependence::Blocks),
    };
    let tried = if dependence.is_none() { &unused[..] } else { &[] };
    let grouping = |column: &UnusedColumn| Grouping {
        groups: column.labels.groups(),
        is_label: column.is_label,
    };
    let of_rows = RowSettings {
        dependence,
        covariates: crate::covariates::span(&covariates)?,
        groupings: tried.iter().map(grouping).collect(),
        ..row_settings(settings)
    };
    let (estimate, rows_with_gaps, skew) = match numbers {
        Numbers::Rows(rows) => {
            let with_gaps = (sample.gaps > 0).then(|| rows.clone());
            let skew = settings.transform.is_none().then(|| Transform::for_skew(&rows)).flatten();
            let estimate = Estimate::from_rows(rows, &of_rows, control)?;
            let with_gaps = with_gaps.map(|rows| estimate.residuals().unwrap_or(rows));
            (estimate, with_gaps, skew)
        }
        Numbers::Moments(matrix) | Numbers::Matrix(matrix) => {
            (Estimate::from_matrix(&matrix)?, None, None)
        }
    };
    let is_dependent = *estimate.dependence() != Dependence::Independent;
    sample.independent_groups = is_dependent.then(|| estimate.independent_units());
    notes.extend(noticed::notes(&estimate, skew, &unused));
    let evidence = Evidence::new(estimate.complete(), rows_with_gaps, &sample, settings);
    Ok((estimate, Prepared { sample, evidence, notes, kept }))
}
