//! Matrices as colour.

use super::axes::ticks;
use super::{Anchor, Frame, Style, Svg};

/// Colours in a scale. Cells of one colour share a path, which keeps files small.
const LEVELS: usize = 41;
/// The most cells drawn along a side. Past it, each stands for the largest in size of several.
const MOST_CELLS: usize = 160;

/// A scale of colours.
#[derive(Clone, Copy, Debug)]
pub enum Palette {
    /// Blue below zero, white at it and red above, out to ± this.
    Diverging(f64),
    /// Dark at zero and light at one.
    Share,
}

impl Palette {
    fn range(self) -> (f64, f64) {
        match self {
            Self::Diverging(limit) => (-limit.max(1e-300), limit.max(1e-300)),
            Self::Share => (0.0, 1.0),
        }
    }

    fn level(self, value: f64) -> usize {
        let (low, high) = self.range();
        (((value - low) / (high - low)).clamp(0.0, 1.0) * (LEVELS - 1) as f64).round() as usize
    }

    fn colour(self, level: usize) -> String {
        let stops: [u32; 5] = match self {
            Self::Diverging(_) => [0x2166ac, 0x92c5de, 0xffffff, 0xf4a582, 0xb2182b],
            Self::Share => [0x440154, 0x3b528b, 0x21918c, 0x5ec962, 0xfde725],
        };
        let place = 4.0 * level as f64 / (LEVELS - 1) as f64;
        let first = (place as usize).min(3);
        let channel = |shift: u32| {
            let [from, to] = [first, first + 1].map(|stop| f64::from(stops[stop] >> shift & 0xff));
            (from + (to - from) * (place - first as f64)).round() as u8
        };
        format!("#{:02x}{:02x}{:02x}", channel(16), channel(8), channel(0))
    }
}

/// Fills a frame with a matrix, its first row at the top. Cells without a value are grey.
pub fn heat_map(
    svg: &mut Svg,
    frame: Frame,
    (rows, columns): (usize, usize),
    palette: Palette,
    value: impl Fn(usize, usize) -> Option<f64>,
) {
    let (down, across) = (rows.min(MOST_CELLS), columns.min(MOST_CELLS));
    if down == 0 || across == 0 {
        return;
    }
    let level = |i: usize, j: usize| {
        let block = (i * rows / down..(i + 1) * rows / down)
            .flat_map(|a| (j * columns / across..(j + 1) * columns / across).map(move |b| (a, b)));
        let largest =
            block.filter_map(|(a, b)| value(a, b)).max_by(|a, b| a.abs().total_cmp(&b.abs()));
        largest.map_or(LEVELS, |value| palette.level(value))
    };
    let mut paths = vec![String::new(); LEVELS + 1];
    for i in 0..down {
        let (levels, mut j): (Vec<usize>, usize) = ((0..across).map(|j| level(i, j)).collect(), 0);
        for run in levels.chunk_by(|a, b| a == b) {
            paths[run[0]] += &format!("M{j} {i}h{0}v1h-{0}z", run.len());
            j += run.len();
        }
    }
    let (width, height) = (frame.width / across as f64, frame.height / down as f64);
    let placed = format!(
        " shape-rendering=\"crispEdges\" transform=\"matrix({width:.4} 0 0 {height:.4} {:.1} {:.1})\"",
        frame.left, frame.top
    );
    for (level, path) in paths.iter().enumerate().filter(|(_, path)| !path.is_empty()) {
        svg.fill(
            path,
            &if level == LEVELS { "#e4e4e4".into() } else { palette.colour(level) },
            &placed,
        );
    }
}

/// Draws the scale upright in a narrow frame. It needs 70 of room at its right.
pub fn colour_bar(svg: &mut Svg, frame: Frame, palette: Palette, label: &str) {
    let (low, high) = palette.range();
    heat_map(svg, frame, (LEVELS, 1), palette, |i, _| {
        Some(high - (high - low) * i as f64 / (LEVELS - 1) as f64)
    });
    frame.outline(svg);
    let (right, mut widest) = (frame.left + frame.width, 0.0f64);
    for (value, text) in ticks((low, high), frame.height / 45.0, false) {
        let y = frame.top + frame.height * (high - value) / (high - low);
        svg.line([(right, y), (right + 4.0, y)], Style::PLAIN);
        svg.text((right + 6.0, y), 10.0, Anchor::Start, &text);
        widest = widest.max(super::text_width(&text, 10.0));
    }
    svg.text_upwards(
        (right + widest + 17.0, frame.top + frame.height / 2.0),
        12.0,
        Anchor::Middle,
        label,
    );
}
