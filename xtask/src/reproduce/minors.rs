//! The moments of the minors (6.4.2).

use super::{Comparison, ERRORS, SEED};
use crate::Results;
use anyhow::Result;
use gltm_linalg::{Matrix, vector};
use gltm_stats::{Stream, Wishart};
use gltm_tetrad::{Form, Quartet, unbiased_minor, variance};
use rayon::prelude::*;

const DOF: usize = 100;
const REPLICATES: usize = 1000;

/// The upper triangles of the thesis's four matrices, row by row.
const PRINTED: [(&str, &str, [f64; 21]); 4] = [
    (
        "simulated-means",
        "Means of the estimators",
        [
            31.6, 14.1, 19.8, -10.3, -14.5, 0.0, 58.9, 50.5, 23.0, 15.4, -18.1, 90.0, 15.4, 31.5,
            10.6, 121.6, 98.3, -38.1, 180.9, 22.3, 192.3,
        ],
    ),
    (
        "minors",
        "True minors",
        [
            31.6, 14.1, 19.9, -10.3, -14.5, 0.0, 59.0, 50.5, 23.1, 15.4, -18.1, 90.1, 15.4, 31.7,
            10.6, 121.9, 98.5, -38.1, 181.2, 22.3, 192.6,
        ],
    ),
    (
        "simulated-variances",
        "Variances of the estimators",
        [
            41.6, 25.2, 41.6, 42.1, 64.7, 15.3, 142.0, 132.8, 91.9, 70.9, 127.2, 336.9, 74.3,
            202.6, 180.9, 605.8, 510.0, 287.5, 1335.6, 373.8, 1526.1,
        ],
    ),
    (
        "variances",
        "True variances",
        [
            40.5, 25.2, 41.3, 42.9, 65.3, 15.8, 141.3, 132.2, 90.2, 70.5, 127.0, 329.5, 73.4,
            198.6, 182.2, 603.1, 521.5, 285.9, 1333.9, 374.9, 1506.9,
        ],
    ),
];

fn quartets() -> Vec<Quartet> {
    let pairs = [[0, 1], [0, 2], [0, 3], [1, 2], [1, 3], [2, 3]];
    (0..6)
        .flat_map(|a| (a..6).map(move |b| [pairs[a][0], pairs[a][1], pairs[b][0], pairs[b][1]]))
        .collect()
}

/// The mean of some values, and its standard error.
pub fn mean_and_error(values: &[f64]) -> (f64, f64) {
    let (mean, n) = (vector::mean(values), values.len() as f64);
    (
        mean,
        (values.iter().map(|value| (value - mean).powi(2)).sum::<f64>() / (n * (n - 1.0))).sqrt(),
    )
}

/// For each minor, its entry of each of the four matrices, with a standard error.
fn simulate(sigma: &Matrix, stream: &mut Stream) -> Vec<[(f64, f64); 4]> {
    let wishart = Wishart::new(sigma, DOF).expect("positive definite");
    let samples: Vec<Matrix> = (0..REPLICATES).map(|_| wishart.draw_covariance(stream)).collect();
    let entries = |quartet: Quartet| {
        let estimates: Vec<f64> = samples
            .iter()
            .map(|sample| unbiased_minor(sample, DOF, quartet).expect("a minor"))
            .collect();
        let mean = mean_and_error(&estimates);
        let squares: Vec<f64> = estimates
            .iter()
            .map(|q| (q - mean.0).powi(2) * REPLICATES as f64 / (REPLICATES - 1) as f64)
            .collect();
        [
            mean,
            (sigma.minor(quartet), 0.0),
            mean_and_error(&squares),
            (variance(sigma, DOF, quartet, Form::Unbiased).expect("a minor"), 0.0),
        ]
    };
    quartets().into_iter().map(entries).collect()
}

pub fn run(results: &mut Results) -> Result<()> {
    results.page.heading("Moments of the minors (6.4.2)");
    let rows = [
        [4.0, 2.1, 2.24, 3.15],
        [2.1, 9.0, 4.704, 6.615],
        [2.24, 4.704, 16.0, 14.4],
        [3.15, 6.615, 14.4, 25.0],
    ];
    let ours = simulate(&Matrix::from_rows(&rows), &mut SEED.child("minors", 0).stream(0));
    for (which, (id, title, printed)) in PRINTED.into_iter().enumerate() {
        let mut comparison = Comparison::new(id, 3);
        for (k, [a, b, c, d]) in quartets().into_iter().enumerate() {
            let (value, error) = ours[k][which];
            let remark = ((which, k) == (1, 2)).then_some("no: misrounded in the thesis");
            let name = format!("Q {}{},{}{}", a + 1, b + 1, c + 1, d + 1);
            comparison.add(results, &name, [printed[k], value, 0.05 + ERRORS * error], remark);
        }
        results.page.paragraph(format!(
            "{title}, with a known zero mean and ν = {DOF}{}:",
            if which % 2 == 0 { ", over 1,000 samples" } else { "" }
        ));
        results.page.table(comparison.table);
    }

    let bar = crate::progress("6.4.2, random matrices", 1000);
    let differences = |index: usize| {
        bar.inc(1);
        let mut stream = SEED.child("random covariances", 0).stream(index);
        let entries = simulate(&stream.normal_matrix(4, 4).outer_square(), &mut stream);
        [0, 2].map(|k| {
            entries
                .iter()
                .map(|entry| 100.0 * (entry[k].0 / entry[k + 1].0 - 1.0).abs())
                .sum::<f64>()
                / 21.0
        })
    };
    let all: Vec<[f64; 2]> = (0..1000).into_par_iter().map(differences).collect();
    results.page.paragraph(
        "The average percentage differences over 1,000 random covariance matrices. The thesis does not say how it drew them; ours \
         are A Aᵀ for a 4 × 4 standard normal A. The figure for the variances hardly depends on that choice. The one for the means \
         divides by minors that may be near zero, so it depends on it entirely, and is not judged.",
    );
    let mut comparison = Comparison::new("average-differences", 2);
    for (k, name, printed, remark) in
        [(0, "means, %", 2.5, Some("set-up unstated")), (1, "variances, %", 3.9, None)]
    {
        let (mean, error) = mean_and_error(&all.iter().map(|both| both[k]).collect::<Vec<f64>>());
        comparison.add(results, name, [printed, mean, 0.05 + ERRORS * error], remark);
    }
    results.page.table(comparison.table);
    Ok(())
}
