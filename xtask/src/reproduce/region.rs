//! Figure 5.4 and the volume of the tripod model.

use super::{Comparison, SEED};
use crate::Results;
use anyhow::Result;
use gltm_report::plot::{self, Axes, Frame, Palette, Svg};
use gltm_tree::constraints::tripod;

fn is_definite(x: f64, y: f64, z: f64) -> bool {
    1.0 + 2.0 * x * y * z - x * x - y * y - z * z > 0.0
}

/// Draws a panel over ρ₁₂ and ρ₁₃, whose `cells` × `cells` values count from the bottom left.
pub fn slice(
    svg: &mut Svg,
    (column, row): (usize, usize),
    title: &str,
    cells: usize,
    palette: Palette,
    value: impl Fn(usize, usize) -> Option<f64>,
) {
    let frame = Frame::new(55.0 + 250.0 * column as f64, 26.0 + 262.0 * row as f64, 190.0, 190.0);
    plot::heat_map(svg, frame, (cells, cells), palette, |i, j| value(j, cells - 1 - i));
    Axes::new(frame, (-1.0, 1.0), (-1.0, 1.0)).draw(svg, title, "ρ₁₂", "ρ₁₃");
}

pub fn run(results: &mut Results) -> Result<()> {
    results.page.heading("The tripod model (5.4)");
    let (mut stream, mut definite, mut inside) = (SEED.child("volume", 0).stream(0), 0.0, 0.0);
    for _ in 0..20_000_000 {
        let [x, y, z] = [(); 3].map(|()| stream.uniform(-1.0, 1.0));
        definite += f64::from(is_definite(x, y, z));
        inside += f64::from(is_definite(x, y, z) && tripod(x, y, z) >= 0.0);
    }
    let (exact, mut comparison) =
        (2.0 / std::f64::consts::PI.powi(2), Comparison::new("volume", 5));
    let tolerance = 4.0 * (exact * (1.0 - exact) / definite).sqrt();
    comparison.add(
        results,
        "share of the 3 × 3 correlation matrices",
        [exact, inside / definite, tolerance],
        None,
    );
    results.page.paragraph("The available text of the thesis garbles the formula for this share, which is 2/π². Ours is from 20 million uniform points.");
    results.page.table(comparison.table);

    let (mut svg, cells) = (Svg::new(760.0, 524.0), 160);
    for (place, z) in [0.2, 0.5, 0.8, -0.2, -0.5, -0.8].into_iter().enumerate() {
        let at = |k: usize| (2 * k + 1) as f64 / cells as f64 - 1.0;
        let value =
            |i, j| is_definite(at(i), at(j), z).then(|| -f64::from(tripod(at(i), at(j), z) >= 0.0));
        slice(
            &mut svg,
            (place % 3, place / 3),
            &format!("ρ₂₃ = {z}").replace('-', "−"),
            cells,
            Palette::Diverging(1.0),
            value,
        );
    }
    let caption = "Figure 5.4, in slices. Blue: the tripod model, four copies of its positive part. White: other correlation matrices. Grey: not positive definite.";
    results.page.figure("figure-5-4", caption, svg.finish());
    Ok(())
}
