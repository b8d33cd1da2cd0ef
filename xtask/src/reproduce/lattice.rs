//! Table 6.1 and Figures 6.2 to 6.5: the posterior over a lattice of 3 × 3 matrices.

use super::{Comparison, ERRORS, SEED, SIZES, region};
use crate::Results;
use anyhow::Result;
use gltm_linalg::Matrix;
use gltm_posterior::{Checks, InverseWishart, Prior, Space};
use gltm_report::plot::{self, Frame, Palette, Svg};
use gltm_tree::constraints::tripod;
use rayon::prelude::*;

pub const DRAWS: usize = 100;
const CUTS: [u64; 3] = [1, 5, 10];

/// For each n and measure: compatible positivity and tripod, then incompatible positivity and
/// tripod. The thesis's "<0.0001" stands as half of that.
const PRINTED: [[[f64; 4]; 4]; 3] = [
    [
        [0.0, 0.0, 0.0171, 0.4700],
        [0.0, 0.00005, 0.0659, 0.6055],
        [0.0, 0.0005, 0.1095, 0.6824],
        [0.9200, 0.6868, 0.5908, 0.0945],
    ],
    [
        [0.0, 0.0, 0.1328, 0.7060],
        [0.0, 0.00005, 0.2059, 0.7923],
        [0.0, 0.0004, 0.2482, 0.8354],
        [0.9724, 0.8211, 0.5680, 0.0494],
    ],
    [
        [0.0, 0.0, 0.2592, 0.8442],
        [0.0, 0.0, 0.3100, 0.8933],
        [0.0, 0.0002, 0.3429, 0.9171],
        [0.9913, 0.9058, 0.5603, 0.0244],
    ],
];

/// (ρ₁₂, ρ₁₃, ρ₂₃) in fortieths.
type Point = [i64; 3];

/// The positive definite points, by an exact determinant.
pub fn points() -> Vec<Point> {
    let all =
        (-39..=39).flat_map(|x| (-39..=39).flat_map(move |y| (-39..=39).map(move |z| [x, y, z])));
    all.filter(|[x, y, z]| 64_000 + 2 * x * y * z - 40 * (x * x + y * y + z * z) > 0).collect()
}

fn product(point: &Point) -> f64 {
    let [x, y, z] = point.map(|k| k as f64 / 40.0);
    tripod(x, y, z)
}

/// For each point, the draws from IW(3 + n, I + (n − 1)R) that meet positivity and the tripod.
pub fn hits(points: &[Point], n: usize) -> Vec<[u64; 2]> {
    const BLOCK: usize = 512;
    let (checks, seed) =
        (Checks::new(3, &[], Space::Signed).expect("a triple"), SEED.child("lattice", n));
    let bar = crate::progress(&format!("Table 6.1, n = {n}"), points.len());
    let block = |(index, block): (usize, &[Point])| {
        let (mut stream, checks) = (seed.stream(index), &checks);
        bar.inc(block.len() as u64);
        let count = move |point: &Point| {
            let r = Matrix::symmetric(
                3,
                |i, j| if i == j { 1.0 } else { point[i + j - 1] as f64 / 40.0 },
            );
            let law = InverseWishart::posterior(&r, n - 1, Prior { dof: Some(4.0), scale: 1.0 })
                .expect("a proper prior");
            let tally = checks.count(&law, DRAWS, &mut stream).expect("a triple");
            [tally.positivity, tally.joint]
        };
        block.iter().map(count).collect::<Vec<_>>()
    };
    points.par_chunks(BLOCK).enumerate().flat_map_iter(block).collect()
}

pub fn run(results: &mut Results) -> Result<()> {
    results.page.heading("Reliability of the posterior (6.4.1)");
    let points = points();
    let off_boundary =
        |[x, y, z]: &&Point| (40 * x - y * z) * (40 * y - x * z) * (40 * z - x * y) != 0;
    let mut counts = Comparison::new("lattice", 0);
    counts.add(results, "positive definite points", [314_087.0, points.len() as f64, 0.0], None);
    let in_doubles = points.iter().filter(|point| product(point) != 0.0).count();
    counts.add(results, "off the boundary, in doubles", [312_976.0, in_doubles as f64, 0.0], None);
    let exact = points.iter().filter(off_boundary).count();
    counts.add(
        results,
        "off the boundary, exactly",
        [312_976.0, exact as f64, 0.0],
        Some("the thesis's count is an artefact of rounding"),
    );
    results.page.table(counts.table);
    results.page.paragraph(
        "Table 6.1 keeps the thesis's 312,976 points, with 100 independent draws each from IW(3 + n, I + (n − 1)R). The thesis \
         does not say how it splits them: here the tripod constraint decides \"compatible\" for both columns, and thresholds are \
         strict. Its \"<0.0001\" is entered as 0.00005. The standard errors are those of a mean over that many independent points, \
         and no tolerance exceeds 0.003, or 0.0003 for a cell printed as 0.0005 or less.",
    );

    let all: Vec<Vec<[u64; 2]>> = SIZES.iter().map(|&n| hits(&points, n)).collect();
    let mut table = Comparison::new("table-6-1", 5);
    for (size, measure, column) in (0..48).map(|k| (k / 16, k / 4 % 4, k % 4)) {
        let in_column = |(point, _): &(&Point, _)| {
            if column < 2 { product(point) > 0.0 } else { product(point) < 0.0 }
        };
        let value = |(_, hits): (_, &[u64; 2])| {
            CUTS.get(measure).map_or(hits[column % 2] as f64 / DRAWS as f64, |&cut| {
                f64::from(hits[column % 2] < cut)
            })
        };
        let values: Vec<f64> = points.iter().zip(&all[size]).filter(in_column).map(value).collect();
        let (ours, printed) = (gltm_linalg::vector::mean(&values), PRINTED[size][measure][column]);
        let variance = values.iter().map(|value| (value - ours).powi(2)).sum::<f64>().max(1.0)
            / values.len() as f64;
        let tolerance = (0.00005 + ERRORS * (variance / values.len() as f64).sqrt())
            .min(if printed <= 0.0005 { 0.0003 } else { 0.003 });
        let columns =
            ["compatible, pos", "compatible, tri", "incompatible, pos", "incompatible, tri"];
        let name = format!(
            "n = {}, {}, {}",
            SIZES[size],
            columns[column],
            ["< 0.01", "< 0.05", "< 0.10", "mean"][measure]
        );
        let misprint = ((size, measure, column) == (0, 3, 0)).then_some("no: probably a misprint");
        table.add(results, &name, [printed, ours, tolerance], misprint);
    }
    results.page.table(table.table);
    figures(results, &points, &all);
    Ok(())
}

fn figures(results: &mut Results, points: &[Point], all: &[Vec<[u64; 2]>]) {
    for (place, (constraint, holds)) in
        [(0, true), (0, false), (1, true), (1, false)].into_iter().enumerate()
    {
        let mut svg = Svg::new(840.0, 524.0);
        for (row, z) in [12, 28].into_iter().enumerate() {
            for (column, hits) in all.iter().enumerate() {
                let value = |i: usize, j: usize| {
                    let point = [i as i64 - 39, j as i64 - 39, z];
                    let side = if constraint == 0 {
                        point.iter().product::<i64>() as f64
                    } else {
                        product(&point)
                    };
                    let at = points
                        .binary_search(&point)
                        .ok()
                        .filter(|_| side != 0.0 && (side > 0.0) == holds)?;
                    Some((hits[at][constraint] as f64 / 10.0).round() / 10.0)
                };
                region::slice(
                    &mut svg,
                    (column, row),
                    &format!("n = {}, ρ₂₃ = {}", SIZES[column], z as f64 / 40.0),
                    79,
                    Palette::Share,
                    value,
                );
            }
        }
        plot::colour_bar(
            &mut svg,
            Frame::new(762.0, 26.0, 12.0, 452.0),
            Palette::Share,
            "posterior probability",
        );
        let (verb, name) =
            (if holds { "meet" } else { "break" }, ["positivity", "tripod"][constraint]);
        let caption = format!(
            "Figure 6.{}, in slices: the matrices that {verb} the {name} constraint, coloured by its posterior probability to the nearest 0.1. All else is grey.",
            place + 2
        );
        results.page.figure(&format!("figure-6-{}", place + 2), caption, svg.finish());
    }
}
