//! The lists that `package/R/tables.R` and `call.R` prepare, as frames and keywords.

use gltm::hosted::{Array, Column, Frame, Keyword};
use savvy::{ListSexp, RealSexp, Result, Sexp, StringSexp, TypedSexp, savvy_err};

fn texts(value: Sexp) -> Result<Vec<String>> {
    Ok(StringSexp::try_from(value)?.iter().map(String::from).collect())
}

/// Each keyword is a list of character vectors.
pub fn keywords(all: &ListSexp) -> Result<Vec<Keyword>> {
    let keyword = |(name, groups): (&str, Sexp)| {
        Ok((
            name.into(),
            ListSexp::try_from(groups)?.values_iter().map(texts).collect::<Result<_>>()?,
        ))
    };
    all.iter().map(keyword).collect()
}

/// A list of columns; or an array whose axes are reversed, since R's first one runs fastest.
pub fn frame(name: &str, table: Sexp) -> Result<Frame> {
    let made = match table.into_typed() {
        TypedSexp::List(columns) => {
            Frame::new(name, columns.iter().map(column).collect::<Result<_>>()?)
        }
        TypedSexp::Real(array) => {
            let Some(&[times, bands, rows]) = array.get_dim() else {
                return Err(savvy_err!("`{name}` needs three axes"));
            };
            Frame::from_array(
                name,
                Array {
                    shape: [rows, bands, times].map(|size| size as usize),
                    values: array.to_vec(),
                },
            )
        }
        _ => return Err(savvy_err!("`{name}` is no table")),
    };
    Ok(made?)
}

/// A list with `text` or `numbers`. Numbers may be places among `levels`, or have `meanings` for some `codes`.
fn column((name, parts): (&str, Sexp)) -> Result<Column> {
    let parts = ListSexp::try_from(parts)?;
    let words = |part: &str| parts.get(part).map(texts).transpose();
    let numbers = |part: &str| {
        parts.get(part).map_or(Ok(Vec::new()), |values| {
            RealSexp::try_from(values).map(|values| values.to_vec())
        })
    };
    let mut column = match (words("text")?, words("levels")?) {
        (Some(cells), _) => Column::text(name, cells),
        (None, Some(levels)) => {
            Column::categories(name, numbers("numbers")?, &levels, parts.get("ordered").is_some())
        }
        (None, None) => Column {
            value_labels: numbers("codes")?
                .into_iter()
                .zip(words("meanings")?.unwrap_or_default())
                .collect(),
            ..Column::numbers(name, numbers("numbers")?)
        },
    };
    column.label = words("label")?.map(|label| label.concat());
    Ok(column)
}
