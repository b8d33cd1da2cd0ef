//! The variables as they were read.

use crate::Dataset;
use crate::dataset::Numbers;
use gltm_tree::Network;
use serde::Serialize;

/// One variable over all the rows read, before any transform or covariate.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Descriptive {
    /// The variable.
    pub variable: String,
    /// Its values.
    pub n: usize,
    /// Their mean, which a matrix does not give.
    pub mean: Option<f64>,
    /// Their standard deviation, with n − 1; `None` for a correlation matrix.
    pub sd: Option<f64>,
    /// The least and the greatest.
    pub range: Option<(f64, f64)>,
    /// The mean cube of the standardised values.
    pub skewness: Option<f64>,
    /// Their mean fourth power, less 3.
    pub excess_kurtosis: Option<f64>,
}

/// In the model's order, or else in that of the names.
pub(crate) fn describe(dataset: &Dataset, model: Option<&Network>) -> Vec<Descriptive> {
    let mut all = of_columns(dataset);
    all.sort_by(|a, b| a.variable.cmp(&b.variable));
    match model.filter(|model| model.leaves() == all.len()) {
        Some(model) => model.written().iter().map(|&leaf| all[leaf].clone()).collect(),
        None => all,
    }
}

fn of_columns(dataset: &Dataset) -> Vec<Descriptive> {
    let blank = |name: &String, n, sd| Descriptive {
        variable: name.clone(),
        n,
        mean: None,
        sd,
        range: None,
        skewness: None,
        excess_kurtosis: None,
    };
    let rows = match &dataset.numbers {
        Numbers::Rows(rows) => rows,
        Numbers::Moments(sample) | Numbers::Matrix(sample) => {
            let each = sample.names().iter().zip(sample.deviations());
            return each
                .map(|(name, &sd)| {
                    blank(name, sample.n(), (!sample.is_correlation()).then_some(sd))
                })
                .collect();
        }
    };
    // Powers are summed about each column's first value, which keeps a large offset from costing digits.
    let origins = Vec::from_iter((0..rows.m()).map(|i| rows.values_of(i).next().unwrap_or(0.0)));
    let mut columns = vec![([0.0; 5], (f64::INFINITY, f64::NEG_INFINITY)); rows.m()];
    for row in rows.observations().columns() {
        for (((sums, range), &value), origin) in
            columns.iter_mut().zip(row).zip(&origins).filter(|cell| !cell.0.1.is_nan())
        {
            let (x, square) = (value - origin, (value - origin) * (value - origin));
            sums.iter_mut()
                .zip([1.0, x, square, x * square, square * square])
                .for_each(|(sum, power)| *sum += power);
            *range = (range.0.min(value), range.1.max(value));
        }
    }
    let describe = |(((sums, range), name), origin): ((([f64; 5], _), _), &f64)| {
        let [_, mean, square, cube, fourth] = sums.map(|sum| sum / sums[0]);
        let variance = square - mean * mean;
        let third = cube - mean * (3.0 * square - 2.0 * mean * mean);
        let fourth = fourth - mean * (4.0 * cube - mean * (6.0 * square - 3.0 * mean * mean));
        let finite = |value: f64| Some(value).filter(|value| value.is_finite());
        Descriptive {
            mean: finite(origin + mean),
            range: Some(range),
            skewness: finite(third / variance.powf(1.5)),
            excess_kurtosis: finite(fourth / (variance * variance) - 3.0),
            ..blank(name, sums[0] as usize, finite((variance * sums[0] / (sums[0] - 1.0)).sqrt()))
        }
    };
    columns.into_iter().zip(rows.names()).zip(&origins).map(describe).collect()
}
