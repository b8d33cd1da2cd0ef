//! Correlation and covariance matrices as programs save them and papers print them.

use crate::cell::{self, Decimal, Marks};
use crate::records::{Line, Separator};
use crate::{Input, Options, ReadError};
use gltm_linalg::{Cholesky, Matrix};
use itertools::Itertools;

/// Columns and rows that papers print beside their correlations.
const DESCRIPTIVES: [&str; 10] =
    ["m", "mean", "means", "sd", "s.d.", "n", "α", "alpha", "ω", "omega"];

/// A matrix as it was printed.
#[derive(Clone, Debug, PartialEq)]
pub struct PrintedMatrix {
    /// The variables' names, or V1, V2, ….
    pub names: Vec<String>,
    /// The entries, with a missing triangle mirrored and a missing diagonal set to one.
    pub matrix: Matrix,
    /// The step that the entries were rounded to, unless they have seven decimals or more.
    pub step: Option<f64>,
}

impl PrintedMatrix {
    /// The variables that names and ranges such as `x1:x9` choose.
    pub fn resolve(&self, wanted: &[String]) -> Result<Vec<usize>, String> {
        crate::table::resolve(&self.names, wanted)
    }
}

/// One line: its label, and its entries without stars, dashes and blanks.
struct Row<'a> {
    line: usize,
    label: String,
    entries: Vec<&'a str>,
    /// Whether a dash or a reliability stands in for the diagonal.
    marks_diagonal: bool,
}

/// Reads a full, lower or upper matrix, with or without names or the diagonal.
///
/// ```
/// use gltm_io::{Input, Options, read_matrix};
///
/// let pasted = "1. a\t—\n2. b\t.53**\t—\n3. c\t−.20\t.49*\t—\n";
/// let found = read_matrix(Input::bytes("paper", pasted), &Options::default())?;
/// assert_eq!((found.names[2].as_str(), found.matrix[(0, 2)], found.step), ("c", -0.2, Some(0.01)));
/// # Ok::<(), gltm_io::ReadError>(())
/// ```
pub fn read_matrix(input: Input, options: &Options) -> Result<PrintedMatrix, ReadError> {
    let input = input.flattened(options.sheet.as_deref())?;
    let text = input.read_text()?;
    let separator = Separator::of(text.as_bytes());
    let lines = separator.lines(text.as_bytes(), 10_000);
    parse(&unwrapped(without_spss_rows(lines)), separator.0 == b' ', options)
        .map_err(|cause| input.error(cause))
}

/// SPSS prints three rows for each variable, of which only the first holds correlations.
fn without_spss_rows(mut lines: Vec<Line>) -> Vec<Line> {
    let is_statistic =
        |cell: &String| ["Pearson Correlation", "Pearson", "Correlation"].contains(&cell.as_str());
    let is_significance = |line: &Line| line.cells.iter().any(|cell| cell.starts_with("Sig."));
    if let Some(first) = lines.iter().position(is_significance).filter(|&first| first > 0) {
        let rows = lines.split_off(first - 1).into_iter();
        lines.extend(
            rows.filter(|line| {
                line.cells.iter().any(is_statistic) && !line.cells[0].starts_with('*')
            }),
        );
        lines.iter_mut().for_each(|line| line.cells.retain(|cell| !is_statistic(cell)));
        lines.retain(|line| !line.cells.is_empty());
    }
    lines
}

/// R prints a wide matrix in blocks of columns, each with the same rows under a line of names.
fn unwrapped(mut lines: Vec<Line>) -> Vec<Line> {
    let label =
        |at: usize| lines.get(at).map(|line| &line.cells[0]).filter(|label| !is_entry(label));
    let repeats = |period: &usize| {
        (period + 1..lines.len())
            .all(|at| at % period == 0 || label(at).is_some() && label(at) == label(at % period))
    };
    if let Some(period) =
        (4..=lines.len() / 2).filter(|&period| lines.len().is_multiple_of(period)).find(repeats)
    {
        for (at, line) in lines.split_off(period).into_iter().enumerate() {
            lines[at % period]
                .cells
                .extend(line.cells.into_iter().skip(usize::from(at % period > 0)));
        }
    }
    lines
}

fn bare(cell: &str) -> &str {
    cell.trim_end_matches(['*', '†', '‡', '∗', '⁎', 'ᵃ', 'ᵇ', ' '])
        .trim_end_matches("ns")
        .trim_end()
}

fn is_placeholder(cell: &str) -> bool {
    let is_reliability = (cell.starts_with('(') || cell.starts_with('[') && !cell.contains(','))
        && cell::is_number(cell.trim_matches(['(', ')', '[', ']']));
    is_reliability || cell::is_gap(cell) || cell.chars().all(|c| "-−–—_".contains(c))
}

fn is_entry(cell: &str) -> bool {
    is_placeholder(bare(cell)) || cell::is_number(bare(cell))
}

/// The number in "3", "3." or "(3)".
fn numbering(cell: &str) -> Option<usize> {
    cell.trim_start_matches('(').trim_end_matches(['.', ')']).parse().ok()
}

/// Whether a line numbers the columns 1, 2, … or 0, 1, ….
fn is_numbered(line: &Line) -> bool {
    let numbers = line
        .cells
        .iter()
        .filter(|cell| cell::is_number(cell))
        .map(|cell| numbering(cell))
        .collect_vec();
    numbers.len() > 1
        && (0..2).any(|first| numbers.iter().zip(first..).all(|(&number, k)| number == Some(k)))
}

fn is_descriptive(cell: &str) -> bool {
    DESCRIPTIVES.contains(&cell.to_lowercase().as_str())
}

fn parse(lines: &[Line], spaced: bool, options: &Options) -> Result<PrintedMatrix, String> {
    let has_values = |line: &Line| {
        let after_label = line.cells.iter().rev().take_while(|cell| is_entry(cell));
        after_label.clone().any(|cell| !cell.is_empty())
            && !is_numbered(line)
            && !line.cells[0].starts_with("Table")
            && !line.cells.iter().any(|cell| cell == "=")
    };
    let mut first = lines.iter().position(has_values).ok_or("it holds no matrix of numbers")?;
    // Without a diagonal, the first row of a lower triangle is its label alone.
    let filled = |line: &Line| line.cells.iter().filter(|cell| !cell.is_empty()).count();
    let label_width = |line: &Line| filled(line) - usize::from(numbering(&line.cells[0]).is_some());
    let below_header = first > 1
        && (is_numbered(&lines[first - 2])
            || filled(&lines[first - 2]) > 1 && label_width(&lines[first - 1]) == 1);
    let labelled = lines[first].cells.iter().any(|cell| !is_entry(cell));
    let alone = |line: &Line| {
        !is_numbered(line) && (label_width(line) == 1 || line.cells[0].starts_with("1."))
    };
    if labelled
        && first > 0
        && !is_numbered(&lines[first - 1])
        && (below_header || alone(&lines[first - 1]))
    {
        let one_entry = lines[first]
            .cells
            .iter()
            .rev()
            .take_while(|c| is_entry(c))
            .filter(|c| !c.is_empty())
            .collect_vec();
        first -= usize::from(
            matches!(one_entry[..], [only] if !is_placeholder(only) && cell::number(bare(only), Decimal::Point) != Some(1.0)),
        );
    }
    let header = first.checked_sub(1).map(|above| &lines[above]);
    let numbered = header.is_some_and(is_numbered);
    let is_note = |line: &&Line| {
        let start = line.cells.join(" ").to_lowercase();
        (start.starts_with(['*', '†']) && start.contains(['<', '=', '≤'])
            || start.contains("significant at"))
            || ["note.", "note:", "notes", "note ", "n =", "n=", "source"]
                .iter()
                .any(|word| start.starts_with(word))
            || (is_descriptive(&line.cells[0])
                && header.is_some_and(|header| numbered || !header.cells.contains(&line.cells[0])))
    };
    let body = lines[first..].iter().take_while(|line| !is_note(line)).collect_vec();
    // Columns of descriptives, which have no row: how many come before the matrix, and how many after.
    let has_row = |name: &str| body.iter().any(|line| line.cells[0] == name);
    let is_extra = |name: &str| is_descriptive(name) && (numbered || labelled && !has_row(name));
    let beside = header.map_or((0, 0), |header| {
        let before = header
            .cells
            .iter()
            .take_while(|cell| numbering(cell).is_none() && (numbered || !has_row(cell)));
        let before = before.filter(|cell| is_extra(cell)).count();
        (before, header.cells.iter().filter(|cell| is_extra(cell)).count() - before)
    });
    let counted = body.len() > 2
        && (0..2).any(|from| {
            body.iter().zip(from..).all(|(line, k)| numbering(&line.cells[0]) == Some(k))
        });
    let rows = body
        .iter()
        .map(|line| row(line, spaced, counted, beside))
        .collect::<Result<Vec<Row>, _>>()?;
    let named = header.filter(|_| !numbered).map(|line| {
        line.cells.iter().filter(|c| !c.is_empty() && !is_extra(c)).cloned().collect_vec()
    });
    assemble(&rows, named.unwrap_or_default(), options)
}

fn row(
    line: &Line,
    spaced: bool,
    counted: bool,
    (before, after): (usize, usize),
) -> Result<Row<'_>, String> {
    let cells = &line.cells[usize::from(counted)..];
    let words = cells
        .iter()
        .take(if spaced { usize::MAX } else { 1 })
        .take_while(|cell| !is_entry(cell))
        .count();
    let label = cells[..words].join(" ");
    let label = match label.split_once(' ') {
        Some((number, name)) if numbering(number).is_some() && number.ends_with(['.', ')']) => {
            name.trim().into()
        }
        _ => label,
    };
    let cells =
        cells[words..].iter().map(|cell| bare(cell)).filter(|cell| !cell.is_empty()).collect_vec();
    if let Some(bad) = cells.iter().find(|cell| !is_entry(cell)) {
        return Err(format!("line {}: `{bad}` is no number", line.number));
    }
    let cells = cells.get(before..cells.len().saturating_sub(after)).unwrap_or_default();
    let entries = cells.iter().copied().filter(|cell| !is_placeholder(cell)).collect_vec();
    Ok(Row { line: line.number, label, marks_diagonal: entries.len() < cells.len(), entries })
}

/// Which cells a layout prints.
#[derive(Clone, Copy, PartialEq)]
struct Shape {
    lower: bool,
    upper: bool,
    diagonal: bool,
    /// Whether the row that a triangle without diagonal leaves empty is left out.
    short: bool,
}

impl Shape {
    const ALL: [Shape; 8] = {
        const fn shape(lower: bool, upper: bool, diagonal: bool, short: bool) -> Shape {
            Shape { lower, upper, diagonal, short }
        }
        let (yes, no) = (true, false);
        [
            shape(yes, yes, yes, no),
            shape(yes, no, yes, no),
            shape(no, yes, yes, no),
            shape(yes, yes, no, no),
            shape(yes, no, no, no),
            shape(no, yes, no, no),
            shape(yes, no, no, yes),
            shape(no, yes, no, yes),
        ]
    };

    /// The variable of the k-th of `rows` lines, and the variables of its entries.
    fn cells(self, k: usize, rows: usize) -> (usize, impl Iterator<Item = usize>) {
        let i = k + usize::from(self.short && self.lower);
        let printed = move |&j: &usize| {
            (j < i && self.lower) || (j > i && self.upper) || (j == i && self.diagonal)
        };
        (i, (0..rows + usize::from(self.short)).filter(printed))
    }
}

fn assemble(rows: &[Row], header: Vec<String>, options: &Options) -> Result<PrintedMatrix, String> {
    let k = rows.len();
    let misfits = |shape: Shape| {
        (0..k).filter(move |&at| shape.cells(at, k).1.count() != rows[at].entries.len())
    };
    let shape =
        Shape::ALL.into_iter().min_by_key(|&shape| misfits(shape).count()).expect("eight shapes");
    if let Some(at) = misfits(shape).next() {
        let (line, have, need) =
            (rows[at].line, rows[at].entries.len(), shape.cells(at, k).1.count());
        return Err(match 2 * misfits(shape).count() > k {
            true => format!(
                "this is no square or triangular matrix ({k} lines of numbers, of which line {line} has {have}); --n is for matrices, and a table of rows needs none"
            ),
            false => format!("line {line} has {have} entries where the matrix needs {need}"),
        });
    }
    let entries = || rows.iter().flat_map(|row| row.entries.iter().copied());
    let marks = Marks::of(entries());
    let decimal = match (options.decimal.or(marks.decimal()), marks.doubtful_comma) {
        (None, Some(cell)) => {
            return Err(format!(
                "the mark in `{cell}` could set off decimals or thousands; use --decimal"
            ));
        }
        (decimal, _) => decimal.unwrap_or(Decimal::Point),
    };
    let build = |shape: Shape| {
        let mut matrix = Matrix::identity(k + usize::from(shape.short));
        for (at, row) in rows.iter().enumerate() {
            let (i, columns) = shape.cells(at, k);
            for (j, entry) in columns.zip(&row.entries) {
                let value = cell::number(entry, decimal)
                    .ok_or_else(|| format!("line {}: `{entry}` is no number", row.line))?;
                if shape.lower && shape.upper {
                    matrix[(i, j)] = value
                } else {
                    matrix.set_both(i, j, value)
                }
            }
        }
        Ok::<Matrix, String>(matrix)
    };
    let mut shape = shape;
    let mut matrix = build(shape)?;
    let labelled = rows.iter().all(|row| !row.label.is_empty());
    let is_triangle = shape.diagonal && shape.lower != shape.upper;
    if is_triangle
        && matrix.values().iter().all(|x| x.abs() < 1.0)
        && lacks_diagonal(rows, &header, &matrix)?
    {
        shape = Shape { diagonal: false, short: true, ..shape };
        matrix = build(shape)?;
    }
    if matrix.diagonal().iter().all(|&entry| entry == 0.0) {
        return Err(
            "its diagonal is zero, like that of distances; gltm needs correlations or covariances"
                .into(),
        );
    }
    if shape.diagonal && is_bounded(rows) && !options.as_is {
        return Err("its diagonal is not 1. Put 1 in place of reliabilities, or add a line of names if the diagonal is left out; if these are covariances, add --as-is".into());
    }
    let labels = rows.iter().filter(|_| labelled).map(|row| row.label.clone()).collect_vec();
    let names = names(labels, header, matrix.rows(), shape)?;
    let decimals = |entry: &str| match entry.contains(['e', 'E']) {
        true => usize::MAX,
        false => entry
            .rsplit_once(if decimal == Decimal::Point { '.' } else { ',' })
            .map_or(0, |parts| parts.1.len()),
    };
    let step = entries()
        .map(decimals)
        .max()
        .filter(|&most| most < 7)
        .map(|most| 1.0 / 10f64.powi(most as i32));
    Ok(PrintedMatrix { names, matrix, step })
}

/// Papers drop the leading zero only from numbers that cannot pass 1.
fn is_bounded(rows: &[Row]) -> bool {
    let mut entries = rows.iter().flat_map(|row| &row.entries);
    entries.all(|entry| entry.trim_start_matches(['-', '−', '–']).starts_with(['.', ',']))
}

/// Whether a triangle of small numbers is a larger one without its diagonal, which looks the same.
fn lacks_diagonal(rows: &[Row], header: &[String], with_diagonal: &Matrix) -> Result<bool, String> {
    let (k, labelled) = (rows.len(), rows.iter().all(|row| !row.label.is_empty()));
    let columns = &header[header.len().saturating_sub(k)..];
    let matches = |names: &[String], rows: &[Row]| {
        !names.is_empty() && names.iter().eq(rows.iter().map(|row| &row.label))
    };
    let is_definite = Cholesky::new(with_diagonal).is_ok();
    Ok(match header.len() {
        _ if rows.iter().any(|row| row.marks_diagonal) => true,
        // The names run one ahead of the labels, or one behind.
        count if labelled && count >= k && !matches(columns, rows) => {
            matches(&columns[1..], &rows[..k - 1]) || matches(&columns[..k - 1], &rows[1..])
        }
        count if count == k + 1 => !labelled || !is_definite,
        count if count == k || labelled => false,
        _ if !is_definite => true,
        _ => {
            return Err("this triangle could be covariances, or correlations without their diagonal; add a line with the variables' names".into());
        }
    })
}

fn names(
    mut labels: Vec<String>,
    header: Vec<String>,
    m: usize,
    shape: Shape,
) -> Result<Vec<String>, String> {
    if labels.is_empty() {
        return match header.len() {
            count if count == m => Ok(header),
            count if count + 1 == m || count == m + 1 => {
                Err(format!("it has {count} names for {m} variables"))
            }
            _ => Ok((1..=m).map(|k| format!("V{k}")).collect()),
        };
    }
    if labels.len() < m {
        let unnamed = "one variable has no row of its own, and no line of names gives it";
        let own = if shape.lower {
            header.iter().rev().find(|name| !labels.contains(name))
        } else {
            header.last()
        };
        labels.insert(if shape.lower { 0 } else { m - 1 }, own.ok_or(unnamed)?.clone());
    }
    let columns = &header[header.len().saturating_sub(m)..];
    if columns != labels && columns.iter().sorted().eq(labels.iter().sorted()) {
        return Err("its rows and its columns name the variables in different orders".into());
    }
    Ok(labels)
}
