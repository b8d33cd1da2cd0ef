//! The few shapes that figures are made of.

use crate::words::printable;
use unicode_width::UnicodeWidthStr;

/// Okabe and Ito's colours, without the yellow that fades on white.
const COLOURS: [&str; 7] =
    ["#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#000000"];
const DASHES: [&str; 5] = ["", "7 3", "2 2", "8 3 2 3", "12 4"];
/// Paths around the origin, about six units across.
const MARKERS: [&str; 5] = [
    "m-2.6 0a2.6 2.6 0 1 0 5.2 0a2.6 2.6 0 1 0-5.2 0",
    "m0-3.4l3.1 5.6h-6.2z",
    "m-2.4-2.4h4.8v4.8h-4.8z",
    "m0-3.4l3.4 3.4l-3.4 3.4l-3.4-3.4z",
    "m0 3.4l3.1-5.6h-6.2z",
];

/// How a line or a set of points looks.
#[derive(Clone, Copy, Debug)]
pub struct Style {
    /// A CSS colour.
    pub colour: &'static str,
    /// The width of lines.
    pub width: f64,
    /// An SVG dash pattern; empty for a solid line.
    pub dash: &'static str,
    marker: &'static str,
}

impl Style {
    /// A thin dark line.
    pub const PLAIN: Style = Style { colour: "#333", width: 1.0, dash: "", marker: MARKERS[0] };

    /// The style of the k-th series; the first 35 all differ.
    pub fn series(k: usize) -> Self {
        Self { colour: COLOURS[k % 7], width: 1.6, dash: DASHES[k % 5], marker: MARKERS[k % 5] }
    }
}

/// Which part of a text lies at its position.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Anchor {
    /// Its start.
    Start,
    /// Its middle.
    Middle,
    /// Its end.
    End,
}

/// A figure being drawn.
#[derive(Clone, Debug)]
pub struct Svg {
    text: String,
}

/// A generous guess at the width of a text, since the reader's font is unknown.
pub(crate) fn text_width(text: &str, size: f64) -> f64 {
    let wide = text.chars().filter(|c| c.is_uppercase() || "mw%@".contains(*c)).count();
    size * (0.58 * text.width() as f64 + 0.2 * wide as f64)
}

/// The text, cut with an ellipsis if it is wider than `room`.
pub(crate) fn shortened(text: &str, size: f64, room: f64) -> String {
    if text_width(text, size) <= room {
        return text.into();
    }
    let fits = |&(at, _): &(usize, char)| text_width(&text[..at], size) + size <= room;
    format!("{}…", &text[..text.char_indices().take_while(fits).last().map_or(0, |last| last.0)])
}

impl Svg {
    /// A white figure of this size.
    pub fn new(width: f64, height: f64) -> Self {
        let (w, h) = (width.ceil(), height.ceil());
        let text = format!(
            "<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"{w}\" height=\"{h}\" viewBox=\"0 0 {w} {h}\" \
             font-family=\"Helvetica, Arial, sans-serif\" fill=\"#1a1a1a\">\n<rect width=\"{w}\" height=\"{h}\" fill=\"#fff\"/>\n"
        );
        Self { text }
    }

    /// The SVG document.
    pub fn finish(self) -> String {
        self.text + "</svg>\n"
    }

    /// Writes text, centred vertically on `y`.
    pub fn text(&mut self, at: (f64, f64), size: f64, anchor: Anchor, text: &str) {
        self.write(at, size, anchor, text, 0);
    }

    /// Writes a short text on a white ground, so that it can stand on a line.
    pub(super) fn tag(&mut self, (x, y): (f64, f64), size: f64, text: &str) {
        let width = text_width(text, size);
        let ground = format!(
            "M{:.1} {:.1}h{width:.1}v{size:.1}h-{width:.1}z",
            x - width / 2.0,
            y - size / 2.0
        );
        self.fill(&ground, "#fff", "");
        self.text((x, y), size, Anchor::Middle, text);
    }

    /// Writes text that reads upwards.
    pub fn text_upwards(&mut self, at: (f64, f64), size: f64, anchor: Anchor, text: &str) {
        self.write(at, size, anchor, text, -90);
    }

    fn write(&mut self, (x, y): (f64, f64), size: f64, anchor: Anchor, text: &str, degrees: i32) {
        let text = printable(text).replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;");
        let anchor = ["", " text-anchor=\"middle\"", " text-anchor=\"end\""][anchor as usize];
        let turn = if degrees == 0 {
            String::new()
        } else {
            format!(" transform=\"rotate({degrees} {x:.1} {y:.1})\"")
        };
        let y = y + 0.35 * size;
        self.text += &format!(
            "<text x=\"{x:.1}\" y=\"{y:.1}\" font-size=\"{size:.1}\"{anchor}{turn}>{text}</text>\n"
        );
    }

    /// Draws a line through points.
    pub fn line(&mut self, points: impl IntoIterator<Item = (f64, f64)>, style: Style) {
        let steps = points
            .into_iter()
            .enumerate()
            .map(|(k, (x, y))| format!("{}{x:.1} {y:.1}", if k == 0 { 'M' } else { ' ' }));
        self.stroke(&steps.collect::<String>(), style);
    }

    pub(super) fn stroke(&mut self, path: &str, Style { colour, width, dash, .. }: Style) {
        let dash =
            if dash.is_empty() { String::new() } else { format!(" stroke-dasharray=\"{dash}\"") };
        self.text += &format!(
            "<path d=\"{path}\" fill=\"none\" stroke=\"{colour}\" stroke-width=\"{width:.1}\"{dash}/>\n"
        );
    }

    /// Marks points.
    pub fn points(&mut self, points: impl IntoIterator<Item = (f64, f64)>, style: Style) {
        let path: String =
            points.into_iter().map(|(x, y)| format!("M{x:.1} {y:.1}{}", style.marker)).collect();
        self.fill(&path, style.colour, " fill-opacity=\".8\"");
    }

    pub(super) fn fill(&mut self, path: &str, colour: &str, attributes: &str) {
        self.text += &format!("<path d=\"{path}\" fill=\"{colour}\"{attributes}/>\n");
    }
}
