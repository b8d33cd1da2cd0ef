//! From chosen variables to what the parts of an answer are computed from.

use crate::dataset::Numbers;
use crate::evidence::Evidence;
use crate::{AnalysisError, Conflict, Control, Dataset, Description, InputNote, Note, Opt};
use crate::{Outlier, SampleInfo, Scale, Settings};
use gltm_fit::{Dependence, Estimate, FitError, RowSettings};
use gltm_stats::{Rows, Sample, ordinal};
use gltm_tree::Tree;

/// In fewer rows than this any column has few levels, and any table may be wide.
const FEW_ROWS: usize = 20;
/// A table with this many columns for each of its few rows is probably on its side.
const WIDE: usize = 3;

/// What every answer to a dataset starts from.
pub(crate) struct Prepared {
    pub sample: SampleInfo,
    pub evidence: Evidence,
    pub notes: Vec<Note>,
}

/// For commands that fit a model.
pub(crate) fn for_fitting(
    dataset: Dataset,
    tree: Option<&Tree>,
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
    tree: Option<&Tree>,
    settings: &Settings,
    estimates_items: bool,
    control: Control,
) -> Result<(Option<Estimate>, Prepared), AnalysisError> {
    let (dataset, sample) = admit(dataset, tree, settings)?;
    if dataset.clusters.is_some() || settings.block.is_some() {
        return Err(Conflict::AssumesIndependence.into());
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
    Ok((None, Prepared { sample, evidence, notes: dataset.notes }))
}

/// Checks a dataset against the tree and the settings, and drops the rows that are not to be used.
fn admit(
    mut dataset: Dataset,
    tree: Option<&Tree>,
    settings: &Settings,
) -> Result<(Dataset, SampleInfo), AnalysisError> {
    settings.check()?;
    check_variables(dataset.names(), tree)?;
    let variables = tree.map_or_else(|| dataset.names().to_vec(), Tree::written_names);
    let (kind, rows_read, n, gaps) = match &mut dataset.numbers {
        Numbers::Moments(moments) => (Description::CONTINUOUS, moments.n(), moments.n(), 0),
        Numbers::Matrix(matrix) => {
            dataset.notes.extend(admit_matrix(matrix, settings)?.into_iter().map(Note::from));
            (Description::of_matrix(matrix), matrix.n(), matrix.n(), 0)
        }
        Numbers::Rows(rows) => {
            let (read, listwise) = (rows.n(), settings.listwise);
            let kept = rows.rows_with(if listwise { rows.m() } else { 1 });
            if kept.len() < read {
                dataset.notes.push(
                    InputNote::RowsDropped { dropped: read - kept.len(), read, listwise }.into(),
                );
                dataset.clusters = dataset.clusters.map(|labels| labels.take(&kept));
                *rows = rows.take(&kept)?;
            }
            let kind = row_settings(settings, None).describe(rows)?;
            dataset.notes.extend(items_among_continuous(rows, kind, settings));
            (kind, read, rows.n(), rows.gaps())
        }
    };
    Ok((dataset, SampleInfo { n, rows_read, gaps, ..SampleInfo::new(variables, kind) }))
}

fn check_variables(names: &[String], tree: Option<&Tree>) -> Result<(), AnalysisError> {
    let is_leaf = |tree: &Tree, name| tree.names().binary_search(name).is_ok();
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

fn items_among_continuous(rows: &Rows, kind: Description, settings: &Settings) -> Option<Note> {
    if kind.has_items || settings.scale != Scale::Auto || rows.n() < FEW_ROWS {
        return None;
    }
    let items = (0..rows.m()).filter(|&i| ordinal::is_item(rows.values_of(i)));
    let names: Vec<String> = items.map(|i| rows.names()[i].clone()).collect();
    (!names.is_empty()).then(|| InputNote::MixedScales(names).into())
}

fn row_settings(settings: &Settings, dependence: Option<Dependence>) -> RowSettings {
    RowSettings { scale: settings.scale, centring: settings.centring(), dependence }
}

fn estimate(
    dataset: Dataset,
    mut sample: SampleInfo,
    settings: &Settings,
    control: Control,
) -> Result<(Estimate, Prepared), AnalysisError> {
    tracing::debug!(n = sample.n, kind = sample.kind.name, "estimating the correlations");
    let Dataset { numbers, clusters, mut notes } = dataset;
    let dependence = match (clusters, settings.block) {
        (Some(_), Some(_)) => return Err(Conflict::Both(Opt::Cluster, Opt::Block).into()),
        (Some(labels), None) => Some(Dependence::Clusters(labels.levels().codes)),
        (None, Some(1)) => Some(Dependence::Independent),
        (None, length) => length.map(Dependence::Blocks),
    };
    let (estimate, rows_with_gaps) = match numbers {
        Numbers::Rows(rows) => {
            let kept = (sample.gaps > 0).then(|| rows.clone());
            (Estimate::from_rows(rows, &row_settings(settings, dependence), control)?, kept)
        }
        Numbers::Moments(matrix) | Numbers::Matrix(matrix) => {
            (Estimate::from_matrix(&matrix)?, None)
        }
    };
    let is_dependent = *estimate.dependence() != Dependence::Independent;
    sample.independent_groups = is_dependent.then(|| estimate.independent_units());
    notes.extend(notes_on(&estimate).into_iter().map(Note::from));
    let evidence = Evidence::new(estimate.complete(), rows_with_gaps, &sample, settings);
    Ok((estimate, Prepared { sample, evidence, notes }))
}

fn notes_on(estimate: &Estimate) -> Vec<InputNote> {
    let mut notes = Vec::new();
    if let Dependence::Serial { autocorrelation, length } = *estimate.dependence() {
        notes.push(InputNote::SerialDependence {
            autocorrelation,
            length,
            blocks: estimate.independent_units(),
        });
    }
    notes.extend(Outlier::worth_a_look(estimate).map(InputNote::Outlier));
    if estimate.rows().is_some_and(|rows| rows.n() < FEW_ROWS && rows.m() > WIDE * rows.n()) {
        notes.push(InputNote::WideTable);
    }
    let named = |(i, j): (usize, usize)| [i, j].map(|k| estimate.names()[k].clone());
    let pairs: Vec<[String; 2]> = estimate.unobserved_pairs().into_iter().map(named).collect();
    if !pairs.is_empty() {
        notes.push(InputNote::UnobservedPairs {
            pairs,
            are_items: estimate.description().has_items,
        });
    }
    notes.extend(estimate.remarks().into_iter().map(InputNote::Estimate));
    notes
}
