//! Why data are no curves or matrices in groups.

use crate::{Idiom, Opt, Worded};

/// Why data are no curves or matrices in groups. A shape is (F, T).
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum CurveFault {
    /// An array came without labels.
    ArrayNeedsLabels,
    /// A table came with labels from elsewhere.
    TableHasLabels,
    /// Columns were chosen in an array.
    ArrayHasNoColumns,
    /// One column holds both the groups and the units.
    GroupIsUnit,
    /// The array has another shape.
    ArrayShape {
        /// Its own.
        stored: (usize, usize),
        /// The one that was asked for.
        wanted: (usize, usize),
    },
    /// The labels do not match the array in number.
    LabelCount {
        /// The rows of labels.
        labels: usize,
        /// The observations.
        observations: usize,
    },
    /// No run of columns looks like a curve.
    NoStem,
    /// The columns do not fill the shape.
    ColumnCount {
        /// The shape.
        shape: (usize, usize),
        /// The columns.
        columns: usize,
    },
    /// The last numeric columns are not the family that they begin in.
    ShiftedWindow {
        /// How many they are.
        count: usize,
        /// The last of them.
        last: String,
        /// The ends of the family.
        meant: [String; 2],
    },
    /// The columns' names spell another shape.
    NamesDisagree {
        /// The one that was asked for.
        shape: (usize, usize),
        /// Theirs.
        spelt: (usize, usize),
    },
    /// A label that occurs once looks like a slip for another.
    Slip {
        /// "groups" or "units".
        among: &'static str,
        /// The label.
        written: String,
        /// The other.
        meant: String,
    },
    /// A tree was given without units.
    TreeNeedsUnits,
    /// There are only so many groups and so many units to test a tree on.
    TooFewToTest(usize, usize),
}

impl Worded for CurveFault {
    fn words(&self, say: Idiom) -> String {
        let (labels, columns) = (say.name(Opt::Labels), say.name(Opt::Columns));
        let shaped = |(f, t): (usize, usize)| say.set(Opt::Shape, format!("{f}x{t}"));
        match self {
            Self::ArrayNeedsLabels => {
                format!("an array needs {labels}, a table with one row for each observation")
            }
            Self::TableHasLabels => {
                format!("{labels} goes with an .npy array; a table has its labels in columns")
            }
            Self::ArrayHasNoColumns => format!("{columns} does not apply to an array"),
            Self::GroupIsUnit => format!(
                "{} and {} must be different columns",
                say.name(Opt::Group),
                say.name(Opt::Unit)
            ),
            Self::ArrayShape { stored: (f, t), wanted: (rows, across) } => {
                format!("its observations are {f} × {t}, not {rows} × {across}")
            }
            Self::LabelCount { labels: rows, observations } => {
                format!(
                    "{labels} has {rows} rows, but the array's first axis has {observations} observations"
                )
            }
            Self::NoStem => format!(
                "its last columns share no stem (h0, h1, …); say which hold the values with {columns} or {}",
                say.name(Opt::Shape)
            ),
            Self::ColumnCount { shape, columns } => format!(
                "{} needs {} numeric columns, and there are {columns}",
                shaped(*shape),
                shape.0.saturating_mul(shape.1)
            ),
            Self::ShiftedWindow { count, last, meant: [from, to] } => format!(
                "the last {count} numeric columns end in `{last}`, but `{from}` to `{to}` seem to be \
                 meant; choose with {columns}"
            ),
            Self::NamesDisagree { shape, spelt: (f, t) } => {
                format!(
                    "{} disagrees with the columns' names, which run as {f}x{t}",
                    shaped(*shape)
                )
            }
            Self::Slip { among, written, meant } => format!(
                "among the {among}, `{written}` occurs once and looks like a slip for `{meant}`; \
                 spell them alike, or more differently"
            ),
            Self::TreeNeedsUnits => format!(
                "{} needs {}, the column whose values are the rows of each component's table",
                say.name(Opt::Tree),
                say.name(Opt::Unit)
            ),
            Self::TooFewToTest(groups, units) => {
                format!(
                    "a tree test needs at least 3 groups and 3 units, and there are {groups} and {units}"
                )
            }
        }
    }
}
