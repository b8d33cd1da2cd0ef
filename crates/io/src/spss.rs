//! SPSS's `.sav` and `.zsav`.

use crate::{FileFault, Input, limits};
use ambers::{MissingSpec, SpssMetadata, Value};
use arrow_array::cast::AsArray;
use arrow_array::types::Float64Type;
use arrow_array::{Array, ArrayRef};
use gltm_frame::{Column, FrameError, Notice, Typed, Values};

/// Rows that are expanded at a time, so that a file past the limit is refused before it fills memory.
const BATCH: usize = 10_000;

pub(crate) fn read(input: &Input) -> Result<Typed, FrameError> {
    let damaged = |cause: ambers::error::SpssError| {
        input.error(FileFault::Damaged("an SPSS file", cause.to_string()))
    };
    let mut scanner = ambers::scan_sav_from_reader(input.whole()?, BATCH).map_err(damaged)?;
    let (declared, width) =
        (scanner.metadata().number_rows, scanner.metadata().variable_names.len());
    let check = |rows: usize| limits::check_typed(rows, width).map_err(|fault| input.error(fault));
    check(declared.unwrap_or(0).max(0) as usize)?;
    let mut batches = Vec::new();
    while let Some(batch) = scanner.next_batch().map_err(damaged)? {
        batches.push(batch);
        check(scanner.rows_read())?;
    }
    if let Some(declared) = declared.filter(|&declared| declared > scanner.rows_read() as i64) {
        let cause = format!("it is cut short after {} of its {declared} rows", scanner.rows_read());
        return Err(input.error(FileFault::Damaged("an SPSS file", cause)));
    }
    let (metadata, mut cleared) = (scanner.metadata(), 0);
    let column = |(at, name): (usize, &String)| {
        let parts: Vec<&ArrayRef> =
            batches.iter().filter_map(|batch| batch.columns().get(at)).collect();
        column(name, &parts, metadata, &mut cleared)
    };
    let columns = metadata.variable_names.iter().enumerate().map(column).collect();
    let notices = [
        (cleared > 0).then_some(Notice::DeclaredMissing(cleared)),
        metadata.weight_variable.clone().map(Notice::Weighted),
    ];
    Ok(Typed::new(input.name(), columns)?.with_notices(notices.into_iter().flatten().collect()))
}

/// `cleared` counts the values that are declared missing.
fn column(name: &str, parts: &[&ArrayRef], metadata: &SpssMetadata, cleared: &mut usize) -> Column {
    let missing = metadata.variable_missing_values.get(name).map_or(&[][..], Vec::as_slice);
    let mut is_missing = |number: f64, text: &str| {
        let is_declared = missing.iter().any(|spec| match spec {
            MissingSpec::Value(code) => *code == number,
            MissingSpec::Range { lo, hi } => (*lo..=*hi).contains(&number),
            MissingSpec::StringValue(code) => code.trim() == text.trim(),
        });
        *cleared += usize::from(is_declared);
        is_declared
    };
    let numbers: Option<Vec<_>> =
        parts.iter().map(|part| part.as_primitive_opt::<Float64Type>()).collect();
    let texts: Option<Vec<_>> = parts.iter().map(|part| part.as_string_view_opt()).collect();
    let values = match (numbers, texts) {
        (Some(parts), _) => Values::Numbers(
            parts
                .into_iter()
                .flatten()
                .map(|x| x.filter(|&x| !is_missing(x, "")).unwrap_or(f64::NAN))
                .collect(),
        ),
        (_, Some(parts)) => Values::Text(
            parts
                .into_iter()
                .flatten()
                .map(|text| {
                    text.filter(|text| !is_missing(f64::NAN, text)).unwrap_or_default().into()
                })
                .collect(),
        ),
        _ => times(parts),
    };
    let labels = metadata.variable_value_labels.get(name).into_iter().flatten();
    let of_number = |(value, label): (&Value, &String)| {
        if let Value::Numeric(value) = value { Some((*value, label.clone())) } else { None }
    };
    Column {
        label: metadata.variable_labels.get(name).filter(|label| !label.is_empty()).cloned(),
        value_labels: labels.filter_map(of_number).collect(),
        ..Column::new(name, values)
    }
}

/// A duration is a measurement, in seconds. A date only labels its row.
fn times(parts: &[&ArrayRef]) -> Values {
    use arrow_array::types::{Date32Type, DurationMicrosecondType, TimestampMicrosecondType};
    let durations: Option<Vec<_>> =
        parts.iter().map(|part| part.as_primitive_opt::<DurationMicrosecondType>()).collect();
    if let Some(parts) = durations {
        return Values::Numbers(
            parts
                .into_iter()
                .flatten()
                .map(|time| time.map_or(f64::NAN, |time| time as f64 / 1e6))
                .collect(),
        );
    }
    let date = |part: &ArrayRef, row: usize| {
        let day = || Some(part.as_primitive_opt::<Date32Type>()?.value_as_date(row)?.to_string());
        let moment = || {
            Some(
                part.as_primitive_opt::<TimestampMicrosecondType>()?
                    .value_as_datetime(row)?
                    .to_string(),
            )
        };
        day().or_else(moment).filter(|_| part.is_valid(row)).unwrap_or_default()
    };
    Values::Text(parts.iter().flat_map(|part| (0..part.len()).map(|row| date(part, row))).collect())
}
