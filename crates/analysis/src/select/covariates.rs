//! The columns that are allowed for.

use crate::{AnalysisError, Control, Covariate, Request};
use gltm_frame::Table;
use gltm_frame::vocabulary::Gaps;
use itertools::Itertools;

/// Each column, with whether it is categorical.
pub(super) fn resolve(
    table: &Table,
    wanted: &[String],
) -> Result<Vec<(usize, bool)>, AnalysisError> {
    let as_factor =
        |name: &String| Some(name.trim().strip_prefix("factor(")?.strip_suffix(')')?.to_owned());
    let (factors, plain): (Vec<String>, Vec<String>) =
        wanted.iter().partition_map(|name| match as_factor(name) {
            Some(inner) => itertools::Either::Left(inner),
            None => itertools::Either::Right(name.clone()),
        });
    let plain =
        table.resolve(&plain)?.into_iter().map(|column| (column, table.has_categories(column)));
    Ok(table
        .resolve(&factors)?
        .into_iter()
        .map(|column| (column, true))
        .chain(plain)
        .unique_by(|column| column.0)
        .collect())
}

pub(super) fn read(
    table: &Table,
    columns: &[(usize, bool)],
    request: &Request,
    control: Control,
) -> Result<Vec<(String, Covariate)>, AnalysisError> {
    let of_kind = |kind: bool| {
        columns.iter().filter(|column| column.1 == kind).map(|column| column.0).collect_vec()
    };
    let (numeric, categorical, gaps) = (of_kind(false), of_kind(true), Gaps::new(&request.reading));
    let mut all = Vec::new();
    if !numeric.is_empty() {
        let rows = table.read(&numeric, &[], control)?.rows;
        all.extend(
            rows.observations()
                .transpose()
                .columns()
                .map(|values| Covariate::Numbers(values.to_vec())),
        );
    }
    if !categorical.is_empty() {
        let labels = table.read_labels(&categorical, control)?.into_iter();
        all.extend(labels.map(|labels| {
            Covariate::Categories(
                labels.iter().map(|label| if gaps.has(label) { "" } else { label }).collect(),
            )
        }));
    }
    Ok(numeric
        .into_iter()
        .chain(categorical)
        .map(|column| table.names()[column].clone())
        .zip(all)
        .collect())
}
