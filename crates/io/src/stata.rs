//! Stata's `.dta`.

use crate::{FileFault, Input, limits};
use dta::stata::dta::dta_error::DtaError;
use dta::stata::dta::dta_reader::DtaReader;
use dta::stata::dta::long_string_table::LongStringTable;
use dta::stata::dta::value::Value;
use dta::stata::dta::variable::Variable;
use dta::stata::dta::variable_type::VariableType;
use dta::stata::temporal::TemporalKind;
use gltm_frame::{Column, FrameError, Typed, Values};

pub(crate) fn read(input: &Input) -> Result<Typed, FrameError> {
    let damaged =
        |cause: DtaError| input.error(FileFault::Damaged("a Stata file", cause.to_string()));
    let schema = DtaReader::new().from_reader(input.whole()?).read_header().map_err(damaged)?;
    let (rows, width) = (schema.header().observation_count(), schema.header().variable_count());
    limits::check_typed(rows as usize, width as usize).map_err(|fault| input.error(fault))?;
    let mut characteristics = schema.read_schema().map_err(damaged)?;
    characteristics.skip_to_end().map_err(damaged)?;
    let mut records = characteristics.into_record_reader().map_err(damaged)?;
    let variables = records.schema().variables().to_vec();
    let (mut columns, mut long): (Vec<Column>, _) =
        (variables.iter().map(empty_column).collect(), Vec::new());
    while let Some(record) = records.read_record().map_err(damaged)? {
        for (at, (column, value)) in columns.iter_mut().zip(record.values()).enumerate() {
            match (&mut column.values, value) {
                (Values::Numbers(numbers), _) => numbers.push(number(value).unwrap_or(f64::NAN)),
                (Values::Text(texts), Value::String(text)) => texts.push(text.to_string()),
                (Values::Text(texts), _) => {
                    if let Value::LongStringRef(reference) = value {
                        long.push((at, texts.len(), *reference));
                    }
                    texts.push(number(value).map_or(String::new(), |time| format!("date {time}")));
                }
            }
        }
    }
    let (mut strings, mut table) =
        (records.into_long_string_reader().map_err(damaged)?, LongStringTable::for_reading());
    strings.read_remaining_into(&mut table).map_err(damaged)?;
    for (at, row, reference) in long {
        if let (Values::Text(texts), Some(text)) = (&mut columns[at].values, table.get(&reference))
        {
            texts[row] =
                text.data_str(strings.encoding()).unwrap_or_default().trim_end_matches('\0').into();
        }
    }
    let mut labels = strings.into_value_label_reader().map_err(damaged)?;
    while let Some(set) = labels.read_value_label_set().map_err(damaged)? {
        for (column, _) in columns
            .iter_mut()
            .zip(&variables)
            .filter(|(_, variable)| variable.value_label_name() == set.name())
        {
            column.value_labels = set
                .entries()
                .iter()
                .map(|entry| (entry.value().into(), entry.label().into()))
                .collect();
        }
    }
    Typed::new(input.name(), columns)
}

/// A date only labels its row, and so is text.
fn empty_column(variable: &Variable) -> Column {
    let is_text =
        matches!(variable.variable_type(), VariableType::FixedString(_) | VariableType::LongString)
            || TemporalKind::from_format(variable.format()).is_some();
    let values = if is_text { Values::Text(Vec::new()) } else { Values::Numbers(Vec::new()) };
    Column {
        label: Some(variable.label()).filter(|label| !label.is_empty()).map(String::from),
        ..Column::new(variable.name(), values)
    }
}

/// `None` for text, and for `.` and `.a` to `.z`.
fn number(value: &Value) -> Option<f64> {
    match value {
        Value::Byte(value) => value.present().map(f64::from),
        Value::Int(value) => value.present().map(f64::from),
        Value::Long(value) => value.present().map(f64::from),
        Value::Float(value) => value.present().map(f64::from),
        Value::Double(value) => value.present(),
        Value::String(_) | Value::LongStringRef(_) => None,
    }
}
