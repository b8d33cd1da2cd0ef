//! The figures of a canonical variate analysis, after the thesis's 7.1 to 7.3.

use super::cva::{named_directions, percent};
use crate::Document;
use crate::plot::{self, Axes, Frame, Palette, Style, Svg};
use gltm_analysis::CvaBody;
use itertools::Itertools;

const WIDTH: f64 = 880.0;
/// Points drawn in one panel; more are thinned evenly. The ellipses use them all.
const MOST_POINTS: usize = 1200;

pub(super) fn draw(document: &mut Document, body: &CvaBody, groups: &[String]) {
    document.heading("Figures");
    document.figure("covariances", "Covariances between and within groups.", covariances(body));
    document.figure(
        "cumulative",
        "The share of the between- to within-group variation that the first variates hold.",
        cumulative(body),
    );
    if body.components.len() > 1 {
        let points = if body.units.is_empty() { "observations" } else { "units' means" };
        let caption = format!(
            "The {points} on pairs of components. Each group's ellipse lies two standard deviations from its centre."
        );
        document.figure("components", caption, pairs(body, groups));
    }
    document.figure("loadings", "The weights of the first variates.", loadings(body));
}

fn covariances(body: &CvaBody) -> String {
    let mut svg = Svg::new(WIDTH, 345.0 * named_directions(body).count() as f64);
    for (row, (axis, name)) in named_directions(body).enumerate() {
        let direction = &body.directions[axis];
        for (column, (matrix, which)) in
            [(&direction.between, "Between"), (&direction.within, "Within")].into_iter().enumerate()
        {
            let (left, top, size) =
                (55.0 + 440.0 * column as f64, 26.0 + 345.0 * row as f64, direction.points);
            let axes = Axes::new(
                Frame::new(left, top, 270.0, 270.0),
                (0.5, size as f64 + 0.5),
                (0.5, size as f64 + 0.5),
            )
            .counting();
            let palette = Palette::Diverging(
                matrix.iter().flatten().fold(0.0, |top, value| value.abs().max(top)),
            );
            plot::heat_map(&mut svg, axes.frame, (size, size), palette, |i, j| {
                Some(matrix[size - 1 - i][j])
            });
            axes.draw(&mut svg, &format!("{which} groups, {name}"), "point", "point");
            plot::colour_bar(
                &mut svg,
                Frame::new(left + 282.0, top, 12.0, 270.0),
                palette,
                "covariance",
            );
        }
    }
    svg.finish()
}

fn cumulative(body: &CvaBody) -> String {
    let mut series = named_directions(body)
        .map(|(axis, name)| (name.to_owned(), body.directions[axis].cumulative.clone()))
        .collect_vec();
    if series.len() > 1 {
        series.push((
            "combined".into(),
            body.components.iter().map(|component| component.cumulative).collect(),
        ));
    }
    let count = series.iter().map(|(_, sums)| sums.len()).max().unwrap_or(1).min(20);
    let mut svg = Svg::new(560.0, 335.0);
    let axes =
        Axes::new(Frame::new(60.0, 12.0, 480.0, 250.0), (0.5, count as f64 + 0.5), (0.0, 1.03))
            .counting();
    axes.draw(&mut svg, "", "number of variates or components", "cumulative share");
    for (k, (_, sums)) in series.iter().enumerate() {
        let points = (1..=count).zip(sums).map(|(x, &sum)| (x as f64, sum));
        axes.line(&mut svg, points.clone(), Style::series(k));
        axes.points(&mut svg, points, Style::series(k));
    }
    plot::legend(
        &mut svg,
        (60.0, 308.0),
        480.0,
        &series.into_iter().map(|series| series.0).collect_vec(),
        (true, true),
    );
    svg.finish()
}

fn pairs(body: &CvaBody, groups: &[String]) -> String {
    let values = |k: usize, group: usize| match &body.components[k] {
        component if component.table.is_empty() => body
            .observations
            .iter()
            .zip(&component.scores)
            .filter(|(labels, _)| labels.1 == group)
            .map(|(_, &score)| score)
            .collect_vec(),
        component => component.table[group].iter().copied().filter(|mean| !mean.is_nan()).collect(),
    };
    let panels: Vec<(usize, usize)> =
        (0..body.components.len().min(4)).tuple_combinations().collect();
    let height = 280.0 * panels.len().div_ceil(3) as f64;
    let legend =
        |svg: &mut Svg| plot::legend(svg, (30.0, height), WIDTH - 40.0, groups, (true, true));
    let mut svg = Svg::new(WIDTH, height + legend(&mut Svg::new(0.0, 0.0)) + 4.0);
    legend(&mut svg);
    for (place, &(a, b)) in panels.iter().enumerate() {
        let clouds = (0..groups.len())
            .map(|group| values(a, group).into_iter().zip(values(b, group)).collect_vec())
            .collect_vec();
        let ellipses = clouds.iter().map(|cloud| ellipse(cloud)).collect_vec();
        let frame = Frame::new(
            60.0 + 292.0 * (place % 3) as f64,
            10.0 + 280.0 * (place / 3) as f64,
            222.0,
            222.0,
        );
        let axes = Axes::around(frame, clouds.iter().chain(&ellipses).flatten().copied());
        let [x_label, y_label] =
            [a, b].map(|k| format!("component {} ({})", k + 1, percent(body.components[k].share)));
        axes.draw(&mut svg, "", &x_label, &y_label);
        let thinning = clouds.iter().map(Vec::len).sum::<usize>().div_ceil(MOST_POINTS);
        for (group, (cloud, ellipse)) in clouds.into_iter().zip(ellipses).enumerate() {
            axes.points(&mut svg, cloud.into_iter().step_by(thinning), Style::series(group));
            axes.line(&mut svg, ellipse, Style::series(group));
        }
    }
    svg.finish()
}

/// The points two standard deviations from a cloud's centre.
fn ellipse(cloud: &[(f64, f64)]) -> Vec<(f64, f64)> {
    let n = cloud.len() as f64;
    let sum = |term: &dyn Fn(f64, f64) -> f64| cloud.iter().map(|&(x, y)| term(x, y)).sum::<f64>();
    let (cx, cy) = (sum(&|x, _| x) / n, sum(&|_, y| y) / n);
    let xx = sum(&|x, _| (x - cx) * (x - cx)) / (n - 1.0);
    let (xy, yy) = (
        sum(&|x, y| (x - cx) * (y - cy)) / (n - 1.0),
        sum(&|_, y| (y - cy) * (y - cy)) / (n - 1.0),
    );
    let point = |k: usize| {
        let (sin, cos) = (k as f64 / 48.0 * std::f64::consts::TAU).sin_cos();
        (
            cx + 2.0 * xx.sqrt() * cos,
            cy + 2.0 * (xy / xx.sqrt() * cos + (yy - xy * xy / xx).max(0.0).sqrt() * sin),
        )
    };
    if n > 2.0 && xx > 0.0 { (0..=48).map(point).collect() } else { Vec::new() }
}

fn loadings(body: &CvaBody) -> String {
    let (panels, mut most) = (named_directions(body).count() as f64, 0);
    let mut svg = Svg::new(WIDTH, 305.0);
    for (place, (axis, name)) in named_directions(body).enumerate() {
        let variates = body.directions[axis].loadings.iter().take(3);
        let lines = variates
            .map(|weights| (1..).map(f64::from).zip(weights.iter().copied()).collect_vec())
            .collect_vec();
        let frame =
            Frame::new(70.0 + WIDTH / panels * place as f64, 26.0, WIDTH / panels - 85.0, 210.0);
        let axes = Axes::around(frame, lines.iter().flatten().copied()).counting();
        axes.draw(&mut svg, &format!("Along the {name}"), "point", "weight");
        most = most.max(lines.len());
        lines
            .into_iter()
            .enumerate()
            .for_each(|(k, line)| axes.line(&mut svg, line, Style::series(k)));
    }
    plot::legend(
        &mut svg,
        (70.0, 281.0),
        700.0,
        &(1..=most).map(|k| format!("variate {k}")).collect_vec(),
        (true, false),
    );
    svg.finish()
}
