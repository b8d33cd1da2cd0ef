//! Tables of typed columns: which to use, which values are suspect, and which names are meant.
//!
//! A [`Frame`] is a user's data before anything has been chosen. It may be in memory or, through
//! `gltm-io`, in a file, and every judgement here is the same for both. This crate knows no file
//! formats and no trees.
//!
//! ```
//! use gltm_frame::{Column, Frame, Reading};
//! use gltm_stats::SILENT;
//!
//! let frame = Frame::new("pilot", vec![
//!     Column::numbers("id", [7.0, 8.0, 3.0]),
//!     Column::text("site", ["north", "south", "north"]),
//!     Column::numbers("speed", [10.1, f64::NAN, 9.8]),
//! ])?;
//! let table = frame.table(&Reading::default())?;
//! let body = table.read(&table.measurements(), &[], SILENT)?;
//! assert_eq!((body.rows.names(), body.rows.gaps()), (&["speed".to_owned()][..], 1));
//! # Ok::<(), gltm_frame::FrameError>(())
//! ```

mod choice;
mod coded;
mod codes;
mod error;
mod idiom;
mod labels;
mod matrix;
mod memory;
pub mod names;
mod notice;
mod roles;
mod scales;
mod store;
pub mod suspects;
mod table;
mod tally;
mod typed;
pub mod vocabulary;
mod worded;

pub use error::{Cause, Fault, FrameError, Place};
pub use idiom::{Idiom, Opt, Worded};
pub use labels::{Labels, Levels};
pub use matrix::NamedMatrix;
pub use notice::Notice;
pub use roles::Role;
pub use scales::AnswerScale;
pub use store::{
    Array, Body, Cells, Decimal, Frame, HEAD_ROWS, Head, LabelColumns, Reading, Store, Streamed,
};
pub use table::Table;
pub use typed::{Column, Typed, Values};
