//! The variables of a table of rows.

use super::{Need, Trees, check_count, choose, covariates, names_at, skipped, unused};
use crate::dataset::UnusedColumn;
use crate::{
    AnalysisError, Conflict, Control, Dataset, InputNote, Note, Request, Scale, TreeFault,
};
use gltm_frame::{Fault, LabelColumns, Notice, Role, Table};
use gltm_stats::{Rows, Sample, SampleError, effort};
use itertools::Itertools;

/// The columns that an analysis uses.
struct Choice {
    variables: Vec<usize>,
    /// Whether the caller named them. Otherwise they are all that look like measurements.
    is_named: bool,
    cluster: Option<usize>,
    /// Each with whether it is categorical.
    covariates: Vec<(usize, bool)>,
    notes: Vec<Note>,
}

pub(super) fn read(
    table: &Table,
    request: &Request,
    trees: &mut Trees,
    need: Need,
    control: Control,
) -> Result<Dataset, AnalysisError> {
    let Choice { variables, is_named, cluster, covariates, mut notes } =
        Choice::new(table, request, trees, &need)?;
    let label =
        |&column: &usize| Some((table.names()[column].clone(), table.label(column)?.into()));
    let labels = variables.iter().filter_map(label).collect();
    let may_be_continuous = request.settings.scale != Scale::Ordinal;
    let may_stream = matches!(need, Need::Moments(_))
        && may_be_continuous
        && cluster.is_none()
        && covariates.is_empty()
        && request.settings.transform.is_none();
    if may_stream && let Some(streamed) = table.stream(&variables, control)? {
        notes.extend(skipped(streamed.skipped));
        let names = names_at(table.names(), &variables);
        let sample = Sample::from_moments(&names, &streamed.moments, request.settings.centring())?;
        return Ok(Dataset { labels, notes, ..Dataset::moments(sample) });
    }
    let is_spare =
        |(column, _): &(usize, bool)| !variables.contains(column) && Some(*column) != cluster;
    let spare: Vec<_> = table
        .possible_labels()
        .into_iter()
        .filter(is_spare)
        .take(effort::fitting::TRIED_LABELS)
        .collect();
    let all: Vec<usize> = cluster.into_iter().chain(spare.iter().map(|spare| spare.0)).collect();
    let required = usize::from(cluster.is_some());
    let mut body = table.read_with(&variables, LabelColumns { all: &all, required }, control)?;
    let describe = |((column, is_label), labels): ((usize, bool), _)| UnusedColumn {
        name: table.names()[column].clone(),
        labels,
        is_label,
    };
    let unused = spare.into_iter().zip(body.labels.split_off(required)).map(describe).collect();
    notes.extend(skipped(body.skipped));
    if !is_named {
        body.rows = without_empty_columns(body.rows, &mut notes)?;
        if may_be_continuous && !table.notices().contains(&Notice::Counts) {
            table.refuse_mixed_kinds(&body.rows)?;
        }
    }
    let covariates = covariates::read(table, &covariates, request, control)?;
    let dataset = Dataset {
        covariates,
        unused,
        notes,
        labels,
        scales: body.scales,
        ..Dataset::rows(body.rows)
    };
    body.labels.into_iter().try_fold(dataset, Dataset::with_clusters)
}

impl Choice {
    fn new(
        table: &Table,
        request: &Request,
        trees: &mut Trees,
        need: &Need,
    ) -> Result<Self, AnalysisError> {
        let long =
            |(key, _): (&String, _)| AnalysisError::from(table.error(Fault::Long(key.clone())));
        let holds_leaves = |(_, cells): &(_, &[String])| {
            trees.have_leaves_among(&cells.iter().unique().cloned().collect_vec())
        };
        if let Some(key) = table
            .cycling_columns()
            .find(holds_leaves)
            .filter(|_| !trees.have_leaves_among(table.names()))
        {
            return Err(long(key));
        }
        if trees.have_leaves_among(table.row_names()) && !trees.have_leaves_among(table.names()) {
            return Err(TreeFault::InRows { is_transposed: request.reading.transpose }.into());
        }
        let wanted = match need {
            Need::Moments(names) if request.columns.is_empty() && request.trees.is_empty() => names,
            _ => &request.columns,
        };
        let cluster = request.cluster.as_ref().map(|name| table.column(name)).transpose()?;
        let covariates = covariates::resolve(table, &request.covariates)?;
        let aside =
            cluster.into_iter().chain(covariates.iter().map(|covariate| covariate.0)).collect_vec();
        let columns = (!wanted.is_empty()).then(|| table.resolve(wanted)).transpose()?;
        let mut notes =
            table.notices().into_iter().map(|notice| InputNote::Read(notice).into()).collect();
        let named = choose(table.names(), columns, request.prune, trees, &mut notes)?;
        let is_named = named.is_some();
        let of_role = |role| {
            table.columns_of(role).into_iter().filter(|column| !aside.contains(column)).collect()
        };
        let variables: Vec<usize> = named.unwrap_or_else(|| of_role(Role::Measurement));
        if cluster.is_some_and(|column| variables.contains(&column)) {
            return Err(Conflict::ClusterIsVariable.into());
        }
        if let Some(&both) = aside.iter().find(|column| variables.contains(column)) {
            return Err(Conflict::CovariateIsVariable(table.names()[both].clone()).into());
        }
        if let Some(key) =
            table.cycling_columns().next().filter(|_| !is_named && variables.len() < 3)
        {
            return Err(long(key));
        }
        check_count(&variables)?;
        if is_named {
            notes.extend(unused(table.names(), &[&variables[..], &aside].concat()));
        } else {
            let others = [Role::Text, Role::Identifier, Role::Date, Role::Annotation]
                .map(|role| (role, of_role(role)));
            for (role, columns) in others.into_iter().filter(|(_, columns)| !columns.is_empty()) {
                notes.push(InputNote::LeftOut(role, names_at(table.names(), &columns)).into());
            }
        }
        notes.extend((!table.has_header()).then_some(InputNote::NoHeader.into()));
        Ok(Self { variables, is_named, cluster, covariates, notes })
    }
}

fn without_empty_columns(rows: Rows, notes: &mut Vec<Note>) -> Result<Rows, SampleError> {
    let (empty, filled): (Vec<usize>, Vec<usize>) =
        (0..rows.m()).partition(|&i| rows.values_of(i).next().is_none());
    if empty.is_empty() || filled.is_empty() {
        return Ok(rows);
    }
    notes.push(InputNote::EmptyColumns(names_at(rows.names(), &empty)).into());
    rows.select(&names_at(rows.names(), &filled))
}
