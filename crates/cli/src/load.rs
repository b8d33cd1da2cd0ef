//! From a file and flags to the data of an analysis.

use crate::flags::{self, Mark, Reading};
use crate::trees::Given;
use anyhow::{Context, Result, bail};
use gltm_analysis::{Dataset, MAX_VARIABLES, Note, Observed};
use gltm_io::{Decimal, Input, Options, Role, Table};
use gltm_stats::{Centring, Rows, Sample};
use gltm_tree::{Tree, names};
use std::path::Path;

/// What a command needs of a table.
#[derive(Clone, Copy)]
pub enum Need<'a> {
    /// The rows, and perhaps a column of clusters.
    Rows(Option<&'a str>),
    /// Only the moments, so rows can stream. Without a tree or --columns, any names given here
    /// choose the columns.
    Moments(&'a [String]),
}

pub fn input(path: &Path) -> Result<Input> {
    Ok(if path == Path::new("-") {
        Input::reader("standard input", std::io::stdin().lock())?
    } else {
        Input::file(path)?
    })
}

pub fn options(reading: &Reading) -> Options {
    let decimal = reading
        .decimal
        .map(|mark| if matches!(mark, Mark::Point) { Decimal::Point } else { Decimal::Comma });
    Options {
        transpose: reading.transpose,
        missing_codes: reading.na.clone(),
        decimal,
        header: reading.header,
        as_is: reading.as_is,
        sheet: reading.sheet.clone(),
    }
}

/// Reads the data, and the trees with their leaves spelt as the data spell them.
pub fn load(data: &flags::Data, mut given: Given, need: Need) -> Result<(Dataset, Vec<Tree>)> {
    let (input, mut notes) = (input(&data.data)?, Vec::new());
    tracing::debug!(file = input.name(), "reading");
    if input.is_array()? {
        bail!(
            input.error("this is a NumPy array, which only `gltm cva` reads; save a table as CSV")
        );
    }
    let centring = if data.zero_mean { Centring::KnownZero } else { Centring::Estimated };
    let (observed, clusters) = match data.n {
        Some(n) => (
            Observed::Matrix(matrix(
                input,
                &data.reading,
                &mut given,
                n as usize,
                centring,
                &mut notes,
            )?),
            None,
        ),
        None if Table::is_matrix(&input, &options(&data.reading))? => {
            bail!(input.error(
                "this is a correlation or covariance matrix, and needs its sample size: add --n"
            ))
        }
        None => table(input, data, &mut given, need, centring, &mut notes)?,
    };
    let dataset = Dataset { observed, clusters, notes };
    let trees = given.into_trees(dataset.names()).context(data.data.display().to_string())?;
    Ok((dataset, trees))
}

/// The variables that --columns and the tree choose, if either does.
fn choose(
    all: &[String],
    columns: Option<Vec<usize>>,
    reading: &Reading,
    given: &mut Given,
    notes: &mut Vec<Note>,
) -> Result<Option<Vec<usize>>> {
    if columns.is_some() && !reading.prune && matches!(given, Given::Trees(..)) {
        bail!("a tree's leaves choose the columns; add --prune to cut the tree down to --columns");
    }
    let offered = columns.clone().unwrap_or_else(|| (0..all.len()).collect());
    let available: Vec<String> = offered.iter().map(|&column| all[column].clone()).collect();
    let leaves = given.bind(&available, "column", reading.prune, notes)?;
    Ok(leaves.map(|places| places.into_iter().map(|at| offered[at]).collect()).or(columns))
}

pub fn matrix(
    input: Input,
    reading: &Reading,
    given: &mut Given,
    n: usize,
    centring: Centring,
    notes: &mut Vec<Note>,
) -> Result<Sample> {
    if reading.transpose || reading.header || !reading.na.is_empty() {
        bail!("--transpose, --header and --na apply to tables of rows, not to a matrix");
    }
    let printed = gltm_io::read_matrix(input.clone(), &options(reading))?;
    let columns = (!reading.columns.is_empty())
        .then(|| printed.resolve(&reading.columns))
        .transpose()
        .map_err(|cause| input.error(cause))?;
    let chosen =
        choose(&printed.names, columns, reading, given, notes).context(input.name().to_owned())?;
    let chosen = chosen.unwrap_or_else(|| (0..printed.names.len()).collect());
    check_count(&input, chosen.len())?;
    note_unused(&printed.names, &chosen, notes);
    let names: Vec<&String> = chosen.iter().map(|&at| &printed.names[at]).collect();
    let sample = Sample::from_matrix(&names, &printed.matrix.block(&chosen), n, centring)
        .map_err(|cause| input.error(cause))?;
    Ok(printed.step.into_iter().fold(sample, Sample::rounded_to))
}

fn check_count(input: &Input, count: usize) -> Result<()> {
    match count {
        0 => bail!(input.error("no column holds measurements")),
        1..=MAX_VARIABLES => Ok(()),
        _ => bail!(input.error(format!("there are {count} variables, past the limit of {MAX_VARIABLES}; if they are observations, add --transpose"))),
    }
}

fn note_unused(all: &[String], used: &[usize], notes: &mut Vec<Note>) {
    let unused: Vec<&String> =
        (0..all.len()).filter(|column| !used.contains(column)).map(|column| &all[column]).collect();
    if !unused.is_empty() {
        notes.push(Note::new(
            "columns_unused",
            format!("Columns not used: {}.", names::list(&unused)),
        ));
    }
}

pub fn note_skipped(lines: &[usize], notes: &mut Vec<Note>) {
    if !lines.is_empty() {
        let shown: Vec<String> = lines.iter().take(8).map(usize::to_string).collect();
        let more = if lines.len() > shown.len() { " and more" } else { "" };
        notes.push(Note::new(
            "lines_skipped",
            format!(
                "Left out as remarks, totals or repeated headers: line {}{more}.",
                shown.join(", ")
            ),
        ));
    }
}

/// One column, by name or position.
pub fn column(table: &Table, name: &str) -> Result<usize> {
    match table.resolve(&[name.into()])?[..] {
        [column] => Ok(column),
        _ => bail!(table.input().error(format!("`{name}` is a range, where one column is needed"))),
    }
}

fn table(
    input: Input,
    data: &flags::Data,
    given: &mut Given,
    need: Need,
    centring: Centring,
    notes: &mut Vec<Note>,
) -> Result<(Observed, Option<Vec<String>>)> {
    let table = Table::open(input, &options(&data.reading))?;
    let input = table.input();
    if given.has_leaves_among(&table.row_names())
        && !given.has_leaves_among(&table.names().iter().map(String::as_str).collect::<Vec<_>>())
    {
        let advice =
            if data.reading.transpose { "leave out --transpose" } else { "add --transpose" };
        bail!(input.error(format!("the tree's leaves are in the rows of this table, but they must be its columns: {advice}")));
    }
    let wanted = match need {
        Need::Moments(names)
            if data.reading.columns.is_empty() && matches!(given, Given::Nothing) =>
        {
            names
        }
        _ => &data.reading.columns,
    };
    let cluster =
        if let Need::Rows(Some(name)) = need { Some(column(&table, name)?) } else { None };
    let columns = (!wanted.is_empty()).then(|| table.resolve(wanted)).transpose()?;
    let named = choose(table.names(), columns, &data.reading, given, notes)
        .context(input.name().to_owned())?;
    let chosen = named.clone().unwrap_or_else(|| {
        table.measurements().into_iter().filter(|&column| Some(column) != cluster).collect()
    });
    if cluster.is_some_and(|column| chosen.contains(&column)) {
        bail!(input.error("the column of --cluster cannot also be a variable"));
    }
    check_count(input, chosen.len())?;
    match named {
        Some(_) => note_unused(table.names(), &[&chosen[..], cluster.as_slice()].concat(), notes),
        None => note_left_out(&table, cluster, notes),
    }
    if !table.has_header() {
        notes.push(Note::new(
            "no_header",
            "The table has no row of names, so its columns are called V1, V2, …. If its first row names them, add --header.",
        ));
    }
    let names: Vec<&String> = chosen.iter().map(|&column| &table.names()[column]).collect();
    if matches!(need, Need::Moments(_))
        && !data.ordinal
        && !table.may_hold_items(&chosen)
        && let Some((moments, skipped)) = table.moments(&chosen)?
    {
        note_skipped(&skipped, notes);
        return Ok((
            Observed::Moments(
                Sample::from_moments(&names, &moments, centring)
                    .map_err(|cause| input.error(cause))?,
            ),
            None,
        ));
    }
    let mut body = table.read(&chosen, cluster.as_slice())?;
    note_skipped(&body.skipped_lines, notes);
    if named.is_none() {
        body.rows = without_empty_columns(body.rows, notes).map_err(|cause| input.error(cause))?;
        refuse_coded(&body.rows, data).context(input.name().to_owned())?;
    }
    Ok((Observed::Rows(body.rows), body.labels.pop()))
}

fn note_left_out(table: &Table, cluster: Option<usize>, notes: &mut Vec<Note>) {
    for (role, what) in [
        (Role::Text, "text"),
        (Role::Identifier, "identifiers or row numbers"),
        (Role::Date, "dates"),
    ] {
        let has_role = |&column: &usize| table.roles()[column] == role && Some(column) != cluster;
        let left_out: Vec<&String> = (0..table.names().len())
            .filter(has_role)
            .map(|column| &table.names()[column])
            .collect();
        if !left_out.is_empty() {
            notes.push(Note::new(
                "columns_left_out",
                format!("Left out as {what}: {}.", names::list(&left_out)),
            ));
        }
    }
}

fn without_empty_columns(
    rows: Rows,
    notes: &mut Vec<Note>,
) -> Result<Rows, gltm_stats::SampleError> {
    let is_empty = |i: usize| rows.observations().columns().all(|row| row[i].is_nan());
    let (empty, filled): (Vec<usize>, Vec<usize>) = (0..rows.m()).partition(|&i| is_empty(i));
    let names_of = |columns: &[usize]| {
        columns.iter().map(|&i| rows.names()[i].clone()).collect::<Vec<String>>()
    };
    if empty.is_empty() || filled.is_empty() {
        return Ok(rows);
    }
    notes.push(Note::new(
        "columns_left_out",
        format!("Left out as empty: {}.", names::list(&names_of(&empty))),
    ));
    rows.select(&names_of(&filled))
}

fn refuse_coded(rows: &Rows, data: &flags::Data) -> Result<()> {
    let Some((apart, meant)) = gltm_io::coded_among_continuous(rows).filter(|_| !data.ordinal)
    else {
        return Ok(());
    };
    let names_of = |columns: Vec<usize>| {
        columns.into_iter().map(|i| rows.names()[i].as_str()).collect::<Vec<&str>>()
    };
    let list = names_of(meant).join(",");
    let is_plain = list.chars().all(|c| c.is_alphanumeric() || ",._-".contains(c));
    bail!(
        "it mixes coded columns (a few whole-number levels) with columns of another kind, and {} may not be measurements. Say which to use, for example:\n    --columns {}",
        names::list(&names_of(apart)),
        if is_plain { list } else { format!("'{}'", list.replace('\'', "'\\''")) }
    )
}
