//! SVG figures. Colours are safe for colour-blind readers, and never the only cue for a series.
//!
//! ```
//! use gltm_report::plot::{Axes, Frame, Style, Svg};
//!
//! let mut svg = Svg::new(300.0, 220.0);
//! let axes = Axes::new(Frame::new(50.0, 20.0, 230.0, 150.0), (0.0, 2.0), (0.0, 4.0));
//! axes.draw(&mut svg, "Squares", "x", "x²");
//! axes.line(&mut svg, [(0.0, 0.0), (1.0, 1.0), (2.0, 4.0)], Style::series(0));
//! assert!(svg.finish().ends_with("</svg>\n"));
//! ```

mod axes;
mod heat;
mod layout;
mod svg;
mod tree;

pub use axes::{Axes, Frame, legend};
pub use heat::{Palette, colour_bar, heat_map};
pub use svg::{Anchor, Style, Svg};
pub(crate) use svg::{shortened, text_width};
pub(crate) use tree::draw_tree;
