//! Panels with scales, ticks and labels.

use super::{Anchor, Style, Svg, shortened, text_width};
use crate::words;

/// A rectangle of a figure.
#[derive(Clone, Copy, Debug)]
pub struct Frame {
    pub(crate) left: f64,
    pub(crate) top: f64,
    pub(crate) width: f64,
    pub(crate) height: f64,
}

impl Frame {
    /// From its top left corner and its size.
    pub fn new(left: f64, top: f64, width: f64, height: f64) -> Self {
        Self { left, top, width, height }
    }

    /// Draws its border.
    pub fn outline(&self, svg: &mut Svg) {
        let Self { left, top, width, height } = self;
        svg.stroke(
            &format!("M{left:.1} {top:.1}h{width:.1}v{height:.1}h-{width:.1}z"),
            Style::PLAIN,
        );
    }
}

/// A panel with linear scales. It needs margins of 55 at the left, 40 below and 22 above.
#[derive(Clone, Copy, Debug)]
pub struct Axes {
    /// Where the data go.
    pub frame: Frame,
    x: (f64, f64),
    y: (f64, f64),
    whole_x: bool,
}

impl Axes {
    /// A panel for these ranges.
    pub fn new(frame: Frame, x: (f64, f64), y: (f64, f64)) -> Self {
        let open =
            |(low, high): (f64, f64)| if high > low { (low, high) } else { (low - 1.0, low + 1.0) };
        Self { frame, x: open(x), y: open(y), whole_x: false }
    }

    /// A panel that holds these points, with a margin.
    pub fn around(frame: Frame, points: impl Iterator<Item = (f64, f64)> + Clone) -> Self {
        let range = |values: &mut dyn Iterator<Item = f64>| {
            let (low, high) = values
                .fold((f64::MAX, f64::MIN), |(low, high), value| (value.min(low), value.max(high)));
            (low - 0.05 * (high - low), high + 0.05 * (high - low))
        };
        Self::new(
            frame,
            range(&mut points.clone().map(|point| point.0)),
            range(&mut points.map(|point| point.1)),
        )
    }

    /// The same, with ticks on the x axis at whole numbers only.
    pub fn counting(self) -> Self {
        Self { whole_x: true, ..self }
    }

    /// Where a point lies in the figure.
    pub fn place(&self, (x, y): (f64, f64)) -> (f64, f64) {
        let Frame { left, top, width, height } = self.frame;
        (
            left + width * (x - self.x.0) / (self.x.1 - self.x.0),
            top + height * (self.y.1 - y) / (self.y.1 - self.y.0),
        )
    }

    /// Draws the border, the ticks and the labels.
    pub fn draw(&self, svg: &mut Svg, title: &str, x_label: &str, y_label: &str) {
        let Frame { left, top, width, height } = self.frame;
        let (bottom, mut marks) = (top + height, String::new());
        self.frame.outline(svg);
        for (value, label) in ticks(self.x, width / 65.0, self.whole_x) {
            let x = self.place((value, 0.0)).0;
            marks += &format!("M{x:.1} {bottom:.1}v4");
            svg.text((x, bottom + 12.0), 10.0, Anchor::Middle, &label);
        }
        let mut widest = 0.0f64;
        for (value, label) in ticks(self.y, height / 45.0, false) {
            let y = self.place((0.0, value)).1;
            marks += &format!("M{left:.1} {y:.1}h-4");
            svg.text((left - 6.0, y), 10.0, Anchor::End, &label);
            widest = widest.max(text_width(&label, 10.0));
        }
        svg.stroke(&marks, Style::PLAIN);
        svg.text((left + width / 2.0, top - 11.0), 12.0, Anchor::Middle, title);
        svg.text((left + width / 2.0, bottom + 29.0), 12.0, Anchor::Middle, x_label);
        svg.text_upwards((left - widest - 16.0, top + height / 2.0), 12.0, Anchor::Middle, y_label);
    }

    /// Draws a line through points.
    pub fn line(&self, svg: &mut Svg, points: impl IntoIterator<Item = (f64, f64)>, style: Style) {
        svg.line(points.into_iter().map(|point| self.place(point)), style);
    }

    /// Marks points.
    pub fn points(
        &self,
        svg: &mut Svg,
        points: impl IntoIterator<Item = (f64, f64)>,
        style: Style,
    ) {
        svg.points(points.into_iter().map(|point| self.place(point)), style);
    }
}

/// About `wanted` round values in a range, with their labels.
pub(super) fn ticks((low, high): (f64, f64), wanted: f64, whole: bool) -> Vec<(f64, String)> {
    let rough = (high - low) / wanted.max(3.0);
    let power = 10f64.powf(rough.log10().floor());
    let step = [1.0, 2.0, 5.0, 10.0]
        .into_iter()
        .map(|k| k * power)
        .find(|&step| step >= 0.75 * rough)
        .unwrap_or(rough);
    let step = if whole { step.max(1.0) } else { step };
    let label = |value: f64| match step {
        _ if value == 0.0 => "0".into(),
        1e-3..1e4 => words::fixed(value, (-step.log10().floor()).max(0.0) as usize),
        _ => format!("{value:.1e}").replace(".0e", "e"),
    };
    let multiples = (low / step - 1e-9).ceil() as i64..=(high / step + 1e-9).floor() as i64;
    multiples.map(|k| (k as f64 * step, label(k as f64 * step).replacen('-', "−", 1))).collect()
}

/// Names series, each in the style of its place, in rows no wider than `width`, with a line or a
/// marker or both. Gives the height used.
pub fn legend(
    svg: &mut Svg,
    (left, top): (f64, f64),
    width: f64,
    names: &[String],
    (lines, markers): (bool, bool),
) -> f64 {
    let (mut x, mut y) = (left, top + 9.0);
    for (k, name) in names.iter().enumerate() {
        let name = shortened(name, 11.0, 220.0);
        let room = 42.0 + text_width(&name, 11.0);
        if x > left && x + room > left + width {
            (x, y) = (left, y + 17.0);
        }
        if lines {
            svg.line([(x, y), (x + 26.0, y)], Style::series(k));
        }
        if markers {
            svg.points([(x + if lines { 13.0 } else { 22.0 }, y)], Style::series(k));
        }
        svg.text((x + 31.0, y), 11.0, Anchor::Start, &name);
        x += room;
    }
    y + 9.0 - top
}
