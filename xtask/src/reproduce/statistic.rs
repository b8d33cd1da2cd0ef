//! How close T is to χ² (6.4.3).

use super::minors::mean_and_error;
use super::{SEED, SIZES};
use crate::Results;
use anyhow::{Context, Result};
use gltm_report::plot::{self, Axes, Frame, Style, Svg};
use gltm_report::{Cell, Table};
use gltm_stats::{Wishart, tail};
use gltm_tetrad::{Form, statistic};
use gltm_tree::constraints::defining_quartets;
use gltm_tree::{Model, Tree};
use rayon::prelude::*;

const MATRICES: usize = 250;
const SAMPLES: usize = 1000;

/// T on each sample of size n from the matrix with this number.
fn statistics(tree: &Tree, index: usize, n: usize) -> Result<Vec<f64>> {
    let seed = SEED.child("quintet", index);
    let mut stream = seed.stream(0);
    let scales: Vec<f64> = (0..5).map(|_| stream.uniform(1.0, 5.0)).collect();
    let sigma = Model::random(tree.clone(), -1.0, 1.0, seed)?.correlation().rescaled(&scales);
    let wishart = Wishart::new(&sigma, n).ok().context("a singular model")?;
    let (quartets, mut stream) = (defining_quartets(tree), seed.stream(n));
    Ok((0..SAMPLES)
        .map(|_| {
            statistic(&wishart.draw_covariance(&mut stream), n, &quartets, Form::Unbiased)
                .expect("tetrads")
                .0
        })
        .collect())
}

pub fn run(results: &mut Results) -> Result<()> {
    results.page.heading("The law of T (6.4.3)");
    results.page.paragraph(
        "250 matrices of the quintet tree, three sample sizes and 1,000 samples give 250 × 3 Kolmogorov-Smirnov distances from \
         χ² on 2 degrees of freedom (the thesis's text says 250 × 3 × 1,000). The thesis prints no values, so the check is that \
         the mean distance falls by more than four standard errors at each step. It does not say which two quartets it uses, or \
         where it evaluates their covariance: ours are 12|34 and 13|45, at the sample covariance, with a known zero mean.",
    );
    let tree: Tree = "((1,2),3,(4,5));".parse()?;
    let bar = crate::progress("6.4.3", MATRICES);
    let distances = |index: usize| {
        bar.inc(1);
        let distance = |&n: &usize| {
            Ok(tail::kolmogorov_distance(&mut statistics(&tree, index, n)?, |t| {
                1.0 - tail::chi_square(t, 2.0)
            }))
        };
        Ok((index, SIZES.iter().map(distance).collect::<Result<Vec<f64>>>()?))
    };
    let mut all =
        (0..MATRICES).into_par_iter().map(distances).collect::<Result<Vec<(usize, Vec<f64>)>>>()?;
    let mut table = Table::new(
        "kolmogorov-smirnov",
        &["n", "mean distance", "fall", "least fall allowed", "falls"],
    );
    for (k, n) in SIZES.into_iter().enumerate() {
        let over_all = |value: &dyn Fn(&[f64]) -> f64| {
            mean_and_error(&all.iter().map(|one| value(&one.1)).collect::<Vec<f64>>())
        };
        let fall = (k > 0).then(|| over_all(&|own| own[k - 1] - own[k]));
        let judged = fall.map_or(Cell::text(""), |(fall, error)| {
            results.check(&format!("KS at n = {n}"), fall > 4.0 * error)
        });
        let numbers = [
            Some(over_all(&|own| own[k]).0),
            fall.map(|fall| fall.0),
            fall.map(|fall| 4.0 * fall.1),
        ];
        table.row(
            [Cell::count(n)]
                .into_iter()
                .chain(numbers.map(|number| Cell::fixed(number, 4)))
                .chain([judged]),
        );
    }
    results.page.table(table);

    all.sort_by(|a, b| a.1[2].total_cmp(&b.1[2]));
    let examples =
        [("Lower quartile", all[MATRICES / 4].0), ("Upper quartile", all[3 * MATRICES / 4].0)];
    let mut svg = Svg::new(800.0, 335.0);
    for (place, (title, index)) in examples.into_iter().enumerate() {
        density(
            &mut svg,
            Frame::new(60.0 + 390.0 * place as f64, 26.0, 325.0, 235.0),
            title,
            &statistics(&tree, index, 800)?,
        );
    }
    plot::legend(
        &mut svg,
        (60.0, 308.0),
        700.0,
        &["simulated".into(), "χ² on 2 degrees of freedom".into()],
        (true, false),
    );
    let caption = "Figure 6.6: the density of T at n = 800, for the matrices at the quartiles of the distance. With weak edges T stays well below χ².";
    results.page.figure("figure-6-6", caption, svg.finish());

    all.sort_by(|a, b| a.1[0].total_cmp(&b.1[0]));
    let mut svg = Svg::new(700.0, 395.0);
    let top = all.iter().flat_map(|one| &one.1).fold(0.0, |top: f64, &distance| top.max(distance));
    let axes = Axes::new(
        Frame::new(60.0, 12.0, 620.0, 310.0),
        (-3.0, MATRICES as f64 + 4.0),
        (0.0, 1.05 * top),
    );
    axes.draw(
        &mut svg,
        "",
        "matrix, in order of the distance at n = 50",
        "Kolmogorov-Smirnov distance",
    );
    for k in 0..SIZES.len() {
        axes.points(
            &mut svg,
            (1..).map(f64::from).zip(all.iter().map(|one| one.1[k])),
            Style::series(k),
        );
    }
    plot::legend(&mut svg, (60.0, 368.0), 620.0, &SIZES.map(|n| format!("n = {n}")), (false, true));
    results.page.figure(
        "figure-6-7",
        "Figure 6.7: the distance of T from χ² for each of the 250 matrices.",
        svg.finish(),
    );
    Ok(())
}

fn density(svg: &mut Svg, frame: Frame, title: &str, values: &[f64]) {
    const BIN: f64 = 0.5;
    let axes = Axes::new(frame, (0.0, 10.0), (0.0, 1.3));
    axes.draw(svg, title, "T", "density");
    let step = |bin: usize| {
        let height = values.iter().filter(|&&t| (t / BIN) as usize == bin).count() as f64
            / (BIN * values.len() as f64);
        [(BIN * bin as f64, height), (BIN * (bin + 1) as f64, height)]
    };
    axes.line(svg, (0..20).flat_map(step), Style::series(0));
    axes.line(
        svg,
        (0..=100).map(|k| (f64::from(k) / 10.0, 0.5 * (-f64::from(k) / 20.0).exp())),
        Style::series(1),
    );
}
