//! The variables of a correlation or covariance matrix.

use super::{Trees, check_count, choose, names_at, unused};
use crate::{AnalysisError, Conflict, Dataset, Frame, Opt, Reading, Request};
use gltm_stats::{Centring, Sample};
use gltm_tree::Tree;

/// Without `n`, the file must begin with its sample size.
pub(super) fn read(
    frame: &Frame,
    request: &Request,
    trees: &mut Trees,
    (n, centring): (Option<usize>, Centring),
) -> Result<Dataset, AnalysisError> {
    let Request { reading, columns, .. } = request;
    let (given, mut notes) = (frame.matrix(reading)?, Vec::new());
    if let Some((asked, own)) = request.n.zip(given.n).filter(|(asked, own)| asked != own) {
        return Err(AnalysisError::OtherSize { asked, own });
    }
    let n = n.or(given.n).ok_or(AnalysisError::MatrixNeedsSize)?;
    if reading.transpose
        || reading.header
        || reading.counts
        || !reading.missing_codes.is_empty()
        || !reading.levels.is_empty()
    {
        return Err(Conflict::MatrixIsNoTable.into());
    }
    if request.cluster.is_some() || !request.covariates.is_empty() {
        return Err(Conflict::MatrixHasNoRows.into());
    }
    let columns = (!columns.is_empty()).then(|| given.resolve(columns)).transpose();
    let columns = columns.map_err(|fault| frame.error(fault))?;
    let chosen = choose(&given.names, columns, request.prune, trees, &mut notes)?;
    let chosen = chosen.unwrap_or_else(|| (0..given.names.len()).collect());
    check_count(&chosen)?;
    notes.extend(unused(&given.names, &chosen));
    let names = names_at(&given.names, &chosen);
    let sample = Sample::from_matrix(&names, &given.matrix.block(&chosen), n, centring)?;
    Ok(Dataset::matrix(given.step.into_iter().try_fold(sample, Sample::rounded_to)?)
        .with_notes(notes))
}

/// The tree whose constraints are wanted, and the matrix to check unless the frame is empty.
pub(crate) fn known_matrix(
    frame: &Frame,
    request: &Request,
    mut trees: Trees,
) -> Result<(Option<Dataset>, Tree), AnalysisError> {
    super::refuse_row_options(request)?;
    let needs_columns = !trees.have_leaves();
    let matrix = if !frame.is_empty() {
        // A known matrix is that of infinitely many rows.
        Some(read(frame, request, &mut trees, (Some(usize::MAX), Centring::KnownZero))?)
    } else if request.reading != Reading::default()
        || request.prune
        || request.columns.is_empty() == needs_columns
    {
        return Err(Conflict::NothingToRead.into());
    } else {
        None
    };
    let tree = trees.on(matrix.as_ref().map_or(&request.columns, Dataset::names))?.pop();
    Ok((matrix, tree.ok_or(Conflict::Needed(Opt::Tree))?.require_tree()?.clone()))
}
