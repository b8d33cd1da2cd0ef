//! A reply as plain R values, which can be saved, or sent back from a forked worker.

use gltm::hosted::{Column, Reply, Values};
use savvy::{
    NotAvailableValue, NullSexp, OwnedListSexp, OwnedRealSexp, OwnedStringSexp, Result, Sexp,
};
use serde_json::Value;

/// Each element joins the list as soon as it is made, since nothing else protects it from R's collector.
fn list<'a>(
    is_named: bool,
    elements: impl ExactSizeIterator<Item = (&'a str, Result<Sexp>)>,
) -> Result<Sexp> {
    let mut list = OwnedListSexp::new(elements.len(), is_named)?;
    for (at, (name, element)) in elements.enumerate() {
        list.set_value(at, element?)?;
        if is_named {
            list.set_name(at, name)?;
        }
    }
    list.into()
}

// These two go through slices, since savvy's `try_from_iter` overruns an empty iterator's vector.
fn numbers(values: impl Iterator<Item = Option<f64>>) -> Result<OwnedRealSexp> {
    let or_gap = |value: Option<f64>| value.filter(|value| !value.is_nan()).unwrap_or(f64::na());
    OwnedRealSexp::try_from_slice(Vec::from_iter(values.map(or_gap)))
}

fn texts(values: impl Iterator<Item = impl AsRef<str>>) -> Result<Sexp> {
    OwnedStringSexp::try_from_slice(Vec::from_iter(values))?.into()
}

pub fn reply(reply: &Reply) -> Result<Sexp> {
    let report = reply.report();
    let part = |name| match name {
        "fields" => json(&reply.value()),
        "text" => reply.text().try_into(),
        "html" => report.html.as_str().try_into(),
        "tables" => {
            list(true, report.tables.iter().map(|(id, columns)| (id.as_str(), table(columns))))
        }
        _ => texts(reply.inputs().iter().map(|path| path.to_string_lossy())),
    };
    list(
        true,
        ["fields", "text", "html", "tables", "inputs"].into_iter().map(|name| (name, part(name))),
    )
}

fn table(columns: &[Column]) -> Result<Sexp> {
    let vector = |values: &Values| match values {
        Values::Numbers(values) => numbers(values.iter().copied().map(Some))?.into(),
        Values::Text(cells) => texts(cells.iter()),
    };
    list(true, columns.iter().map(|column| (column.name.as_str(), vector(&column.values))))
}

/// Arrays of numbers or of text become vectors, and equal rows of numbers a matrix.
fn json(value: &Value) -> Result<Sexp> {
    let are_numbers = |items: &[Value]| items.iter().all(|item| item.is_number() || item.is_null());
    let width = |row: &Value| {
        row.as_array().filter(|row| !row.is_empty() && are_numbers(row)).map(Vec::len)
    };
    match value {
        Value::Null => Ok(NullSexp.into()),
        Value::Bool(value) => (*value).try_into(),
        Value::Number(value) => value.as_f64().unwrap_or(f64::NAN).try_into(),
        Value::String(text) => text.as_str().try_into(),
        Value::Object(fields) => {
            list(true, fields.iter().map(|(name, field)| (name.as_str(), json(field))))
        }
        Value::Array(items) => match items.first().map(width) {
            Some(_) if are_numbers(items) => numbers(items.iter().map(Value::as_f64))?.into(),
            Some(_) if items.iter().all(Value::is_string) => {
                texts(items.iter().filter_map(Value::as_str))
            }
            Some(Some(columns)) if items.iter().all(|row| width(row) == Some(columns)) => {
                let mut matrix = numbers(
                    (0..columns).flat_map(|at| items.iter().map(move |row| row[at].as_f64())),
                )?;
                matrix.set_dim(&[items.len(), columns])?;
                matrix.into()
            }
            _ => list(false, items.iter().map(|item| ("", json(item)))),
        },
    }
}
