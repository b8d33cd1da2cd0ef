//! From a wide table, or an array with its labels, to curves or matrices.

use crate::{flags, load};
use anyhow::{Result, bail};
use gltm_analysis::{Curves, Note};
use gltm_io::{Input, Role, Table};

pub fn read(flags: &flags::Cva) -> Result<Curves> {
    let input = load::input(&flags.data)?;
    let label_input = match (&flags.labels, input.is_array()?) {
        (Some(labels), true) => load::input(labels)?,
        (None, false) => input.clone(),
        (None, true) => {
            bail!(input.error("an array needs --labels, a table with one row for each observation"))
        }
        (Some(_), false) => bail!(
            input.error("--labels goes with an .npy array; a table has its labels in columns")
        ),
    };
    let table = Table::open(label_input, &load::options(&flags.reading))?;
    let labels = [Some(&flags.group), flags.unit.as_ref()]
        .into_iter()
        .flatten()
        .map(|name| load::column(&table, name));
    let labels = labels.collect::<Result<Vec<usize>>>()?;
    if labels.first() == labels.get(1) {
        bail!("--group and --unit must be different columns");
    }
    if flags.labels.is_some() {
        from_array(flags, &input, &table, &labels)
    } else {
        from_table(flags, &table, &labels)
    }
}

fn from_array(
    flags: &flags::Cva,
    input: &Input,
    table: &Table,
    labels: &[usize],
) -> Result<Curves> {
    let gltm_io::Array { shape: [n, f, t], values } = gltm_io::read_array(input)?;
    if !flags.reading.columns.is_empty() {
        bail!("--columns does not apply to an array");
    }
    let shape = match flags.shape {
        Some((rows, columns)) if (rows, columns) != (f, t) && !(f == 1 && rows * columns == t) => {
            bail!(input.error(format!("its observations are {f} × {t}, not {rows} × {columns}")))
        }
        shape => shape.unwrap_or((f, t)),
    };
    let mut read = labels
        .iter()
        .map(|&column| table.read_labels(column))
        .collect::<Result<Vec<_>, _>>()?
        .into_iter();
    let groups = read.next().unwrap_or_default();
    if groups.len() != n {
        bail!(table.input().error(format!(
            "it has {} rows of labels, but the array's first axis has {n} observations",
            groups.len()
        )));
    }
    let order = Note::new(
        "axis_order",
        format!("The array's axes are read as {n} observations × {} × {}.", shape.0, shape.1),
    );
    Ok(Curves { values, shape, groups, units: read.next(), notes: vec![order] })
}

fn from_table(flags: &flags::Cva, table: &Table, labels: &[usize]) -> Result<Curves> {
    let (input, names) = (table.input(), table.names());
    let run = table.trailing_run(labels);
    let columns = match flags.shape {
        _ if !flags.reading.columns.is_empty() => table.resolve(&flags.reading.columns)?,
        Some((f, t)) => {
            let numeric: Vec<usize> = (0..names.len()).filter(|c| table.roles()[*c] != Role::Text && !labels.contains(c)).collect();
            numeric[numeric.len().saturating_sub(f * t)..].to_vec()
        }
        None if run.is_empty() => bail!(input.error("its last columns share no stem (h0, h1, …); say which hold the values with --columns or --shape")),
        None => run.clone(),
    };
    let (f, t) = flags.shape.unwrap_or((1, columns.len()));
    if columns.len() != f * t {
        bail!(input.error(format!(
            "--shape {f}x{t} needs {} numeric columns, and there are {}",
            f * t,
            columns.len()
        )));
    }
    let chosen: Vec<&str> = columns.iter().map(|&column| names[column].as_str()).collect();
    let own =
        if flags.reading.columns.is_empty() && run.len() > columns.len() { &run } else { &columns };
    let implied =
        shape_in_names(&own.iter().map(|&column| names[column].as_str()).collect::<Vec<&str>>());
    let family = table.family(columns[0]);
    if flags.reading.columns.is_empty() && family.len() == columns.len() && family != columns {
        let (first, last) = (&names[family[0]], &names[family[family.len() - 1]]);
        bail!(input.error(format!("the last {} numeric columns end in `{}`, but `{first}` to `{last}` seem to be meant; choose with --columns", f * t, chosen[f * t - 1])));
    }
    let mut notes = Vec::new();
    match implied.filter(|&implied| implied != (f, t)) {
        Some((rows, across)) if flags.shape.is_some() && f > 1 => {
            bail!(input.error(format!(
                "--shape {f}x{t} disagrees with the columns' names, which run as {rows}x{across}"
            )))
        }
        Some((rows, across)) => notes.push(Note::new(
            "possible_shape",
            format!("The columns' names suggest matrices; --shape {rows}x{across} reads them so."),
        )),
        None => (),
    }
    let span = |row: usize| format!("`{}` to `{}`", chosen[row * t], chosen[row * t + t - 1]);
    notes.push(Note::new(
        "axis_order",
        match f {
            1 => format!("Each curve is {}.", span(0)),
            _ => format!("Row 1 of each matrix is {}, and row {f} is {}.", span(0), span(f - 1)),
        },
    ));
    let body = table.read(&columns, labels)?;
    load::note_skipped(&body.skipped_lines, &mut notes);
    let mut read = body.labels.into_iter();
    Ok(Curves {
        values: body.rows.into_values(),
        shape: (f, t),
        groups: read.next().unwrap_or_default(),
        units: read.next(),
        notes,
    })
}

/// The shape that names with two indices, such as f01_t01, spell out.
fn shape_in_names(names: &[&str]) -> Option<(usize, usize)> {
    let indices = names.iter().map(|name| {
        let numbers =
            name.split(|c: char| !c.is_ascii_digit() && c != '.').filter(|index| !index.is_empty());
        <[&str; 2]>::try_from(numbers.collect::<Vec<&str>>()).ok()
    });
    let indices = indices.collect::<Option<Vec<[&str; 2]>>>()?;
    // Either index may be the one that runs slowly.
    (0..2).find_map(|slow| {
        let runs: Vec<usize> =
            indices.chunk_by(|a, b| a[slow] == b[slow]).map(<[_]>::len).collect();
        (runs.len() > 1 && runs[0] > 1 && runs.iter().all(|&run| run == runs[0]))
            .then(|| (runs.len(), runs[0]))
    })
}
