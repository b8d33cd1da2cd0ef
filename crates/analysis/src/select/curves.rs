//! From a wide table, or an array with its labels, to curves or matrices.

use super::{Trees, names_at};
use crate::{
    AnalysisError, Control, CurveColumns, CurveFault, CurveNote, Curves, Frame, Note, Request,
};
use gltm_frame::{Array, Labels, Role, Table};
use gltm_tree::Network;
use itertools::Itertools;

type Shape = (usize, usize);

/// The observations, and the tree with its leaves spelt as the groups are.
pub(crate) fn curves(
    frame: &Frame,
    request: &Request,
    wanted: &CurveColumns,
    mut trees: Trees,
    control: Control,
) -> Result<(Curves, Vec<Network>), AnalysisError> {
    if !request.samples.is_empty() {
        return Err(crate::Conflict::NotForCommand(crate::Opt::Samples).into());
    }
    super::refuse_row_options(request)?;
    let array = frame.array()?;
    let table = match (&array, frame.labels()) {
        (Some(_), Some(labels)) => labels.table(&request.reading)?,
        (None, None) => frame.table(&request.reading)?,
        (Some(_), None) => return Err(CurveFault::ArrayNeedsLabels.into()),
        (None, Some(_)) => return Err(CurveFault::TableHasLabels.into()),
    };
    let labels = std::iter::once(&wanted.group).chain(&wanted.unit).map(|name| table.column(name));
    let labels = labels.collect::<Result<Vec<usize>, _>>()?;
    if !labels.iter().all_unique() {
        return Err(CurveFault::GroupIsUnit.into());
    }
    let mut curves = match array {
        Some(_) if !request.columns.is_empty() => return Err(CurveFault::ArrayHasNoColumns.into()),
        Some(array) => from_array(array, wanted.shape, table.read_labels(&labels, control)?)?,
        None => {
            let (columns, shape, mut notes) =
                value_columns(&table, &request.columns, wanted.shape, &labels)?;
            let body = table.read(&columns, &labels, control)?;
            notes.extend(super::skipped(body.skipped));
            labelled(body.rows.into_values(), shape, body.labels, notes)
        }
    };
    let groups = curves.groups.levels().names.into_iter().sorted().collect_vec();
    curves.notes.extend(trees.bind(&groups, "group", request.prune)?);
    Ok((curves, trees.on(&groups)?))
}

fn labelled(values: Vec<f64>, shape: Shape, labels: Vec<Labels>, notes: Vec<Note>) -> Curves {
    let mut labels = labels.into_iter();
    Curves { values, shape, groups: labels.next().unwrap_or_default(), units: labels.next(), notes }
}

fn from_array(
    array: Array,
    wanted: Option<Shape>,
    labels: Vec<Labels>,
) -> Result<Curves, CurveFault> {
    let [n, f, t] = array.shape;
    let shape = wanted.unwrap_or((f, t));
    let folds_curves = f == 1 && shape.0.checked_mul(shape.1) == Some(t);
    if shape != (f, t) && !folds_curves {
        return Err(CurveFault::ArrayShape { stored: (f, t), wanted: shape });
    }
    if labels[0].len() != n {
        return Err(CurveFault::LabelCount { labels: labels[0].len(), observations: n });
    }
    Ok(labelled(array.values, shape, labels, vec![CurveNote::ArrayAxes(n, shape).into()]))
}

/// The columns that hold the values, their shape, and notes on how they are read.
fn value_columns(
    table: &Table,
    named: &[String],
    wanted: Option<Shape>,
    labels: &[usize],
) -> Result<(Vec<usize>, Shape, Vec<Note>), AnalysisError> {
    let (names, run) = (table.names(), table.trailing_run(labels));
    let columns = match wanted {
        _ if !named.is_empty() => table.resolve(named)?,
        Some((f, t)) => {
            let is_numeric =
                |&column: &usize| table.roles()[column] != Role::Text && !labels.contains(&column);
            (0..names.len()).filter(is_numeric).tail(f.saturating_mul(t).min(names.len())).collect()
        }
        None if run.is_empty() => return Err(CurveFault::NoStem.into()),
        None => run.clone(),
    };
    let shape @ (f, t) = wanted.unwrap_or((1, columns.len()));
    if columns.is_empty() || columns.len() != f.saturating_mul(t) {
        return Err(CurveFault::ColumnCount { shape, columns: columns.len() }.into());
    }
    let ends = |columns: &[usize]| {
        [columns[0], columns[columns.len() - 1]].map(|column| names[column].clone())
    };
    let family = table.family(columns[0]);
    if named.is_empty() && family.len() == columns.len() && family != columns {
        let [_, last] = ends(&columns);
        return Err(CurveFault::ShiftedWindow { count: f * t, last, meant: ends(&family) }.into());
    }
    let spelling = if named.is_empty() && run.len() > columns.len() { &run } else { &columns };
    let spelt = shape_in_names(&names_at(names, spelling)).filter(|&spelt| spelt != shape);
    if let Some(spelt) = spelt.filter(|_| f > 1) {
        return Err(CurveFault::NamesDisagree { shape, spelt }.into());
    }
    let order = CurveNote::ColumnOrder {
        rows: f,
        first: ends(&columns[..t]),
        last: ends(&columns[(f - 1) * t..]),
    };
    let notes =
        spelt.map(CurveNote::PossibleShape).into_iter().chain([order]).map(Note::from).collect();
    Ok((columns, shape, notes))
}

/// The shape that names with two indices, such as f01_t01, spell out.
fn shape_in_names(names: &[String]) -> Option<Shape> {
    let indices = names.iter().map(|name| {
        let numbers = name.split(|c: char| !c.is_ascii_digit() && c != '.');
        numbers.filter(|index| !index.is_empty()).collect_array::<2>()
    });
    let indices = indices.collect::<Option<Vec<[&str; 2]>>>()?;
    // Either index may be the one that runs slowly.
    (0..2).find_map(|slow| {
        let runs = indices.chunk_by(|a, b| a[slow] == b[slow]).map(<[_]>::len).collect_vec();
        (runs.len() > 1 && runs[0] > 1 && runs.iter().all_equal()).then(|| (runs.len(), runs[0]))
    })
}
