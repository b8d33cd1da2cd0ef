//! From a frame and a request to the variables of an analysis, with the trees matched to them.

mod covariates;
mod curves;
mod matrix;
mod samples;
mod table;
mod trees;

pub(crate) use curves::curves;
pub(crate) use matrix::known_matrix;
pub(crate) use trees::Trees;

use crate::{AnalysisError, Conflict, Control, Dataset, Frame, InputNote, Note, Opt, Request};
use gltm_frame::Place;
use gltm_tree::Network;

/// What a command needs of a table.
pub(crate) enum Need {
    Rows,
    /// Only the moments, so rows can stream. Without a tree or a choice of columns, any names
    /// given here choose them.
    Moments(Vec<String>),
}

/// The data, and the trees with their leaves spelt as the data spell them.
pub(crate) fn variables(
    frame: &Frame,
    request: &Request,
    mut trees: Trees,
    need: Need,
    control: Control,
) -> Result<(Dataset, Vec<Network>), AnalysisError> {
    tracing::debug!(source = frame.name(), "reading");
    if frame.labels().is_some() {
        return Err(Conflict::NotForCommand(Opt::Labels).into());
    }
    let centring = request.settings.centring();
    let dataset = match request.n {
        Some(n) => matrix::read(frame, request, &mut trees, (Some(n), centring))?,
        None if frame.is_matrix(&request.reading)? => {
            matrix::read(frame, request, &mut trees, (None, centring))?
        }
        None => table::read(&frame.table(&request.reading)?, request, &mut trees, need, control)?,
    };
    let trees = trees.on(dataset.names())?;
    Ok((dataset, trees))
}

/// The variables that the request's columns and the trees choose among `all`, if either does.
fn choose(
    all: &[String],
    columns: Option<Vec<usize>>,
    prune: bool,
    trees: &mut Trees,
    notes: &mut Vec<Note>,
) -> Result<Option<Vec<usize>>, AnalysisError> {
    if !trees.have_leaves() {
        return Ok(columns);
    }
    if columns.is_some() && !prune {
        return Err(Conflict::ColumnsBesideTree.into());
    }
    let offered = columns.unwrap_or_else(|| (0..all.len()).collect());
    let available = names_at(all, &offered);
    notes.extend(trees.take_samples(&available)?);
    notes.extend(trees.bind(&available, "column", prune)?);
    let leaves = offered.into_iter().zip(&available).filter(|(_, name)| trees.have_leaf(name));
    Ok(Some(leaves.map(|(column, _)| column).collect()))
}

fn names_at(all: &[String], places: &[usize]) -> Vec<String> {
    places.iter().map(|&place| all[place].clone()).collect()
}

/// Refuses a choice before anything is read for it.
fn check_count(chosen: &[usize]) -> Result<(), AnalysisError> {
    if chosen.is_empty() {
        return Err(AnalysisError::NoMeasurements);
    }
    Ok(gltm_stats::check_size(chosen.len())?)
}

fn unused(all: &[String], used: &[usize]) -> Option<Note> {
    let unused: Vec<usize> = (0..all.len()).filter(|column| !used.contains(column)).collect();
    (!unused.is_empty()).then(|| InputNote::ColumnsUnused(names_at(all, &unused)).into())
}

fn skipped(places: Vec<Place>) -> Option<Note> {
    (!places.is_empty()).then(|| InputNote::Skipped(places).into())
}

/// For commands that take no sample of rows.
fn refuse_row_options(request: &Request) -> Result<(), Conflict> {
    let settings = &request.settings;
    let given = [
        (Opt::N, request.n.is_some()),
        (Opt::Cluster, request.cluster.is_some()),
        (Opt::Covariates, !request.covariates.is_empty()),
        (Opt::Block, settings.block.is_some()),
        (Opt::Missing, settings.listwise),
        (Opt::Ordinal, settings.scale == crate::Scale::Ordinal),
        (Opt::Transform, settings.transform.is_some()),
        (Opt::ZeroMean, settings.zero_mean),
    ];
    given
        .into_iter()
        .find(|option| option.1)
        .map_or(Ok(()), |(option, _)| Err(Conflict::NotForCommand(option)))
}
