//! The names of a matrix's variables, from its rows' labels or its header.

use super::MatrixFault;
use super::rows::{Row, are_labelled};
use super::shape::{Part, Shape};
use gltm_frame::vocabulary::column_name;
use itertools::Itertools;

pub(super) fn of_variables(
    rows: &[Row],
    header: Vec<String>,
    m: usize,
    shape: Shape,
) -> Result<Vec<String>, MatrixFault> {
    if rows.is_empty() || !are_labelled(rows) {
        return from_header(header, m);
    }
    let mut labels = rows.iter().map(|row| row.label.clone()).collect_vec();
    if labels.len() < m {
        add_missing_label(&mut labels, &header, shape.part)?;
    }
    let columns = &header[header.len().saturating_sub(m)..];
    let is_reordered = columns != labels && columns.iter().sorted().eq(labels.iter().sorted());
    if is_reordered { Err(MatrixFault::DifferentOrders) } else { Ok(labels) }
}

/// A line that is far from having one name a variable is a title.
fn from_header(header: Vec<String>, m: usize) -> Result<Vec<String>, MatrixFault> {
    match header.len().abs_diff(m) {
        0 => Ok(header),
        1 => Err(MatrixFault::NameCount(header.len(), m)),
        _ => Ok((0..m).map(|k| column_name("", k)).collect()),
    }
}

/// A lower triangle without its diagonal has no row for the first variable, and an upper one none
/// for the last.
fn add_missing_label(
    labels: &mut Vec<String>,
    header: &[String],
    part: Part,
) -> Result<(), MatrixFault> {
    let (place, name) = match part {
        Part::Upper => (labels.len(), header.last()),
        _ => (0, header.iter().rev().find(|name| !labels.contains(name))),
    };
    labels.insert(place, name.ok_or(MatrixFault::Unnamed)?.clone());
    Ok(())
}
