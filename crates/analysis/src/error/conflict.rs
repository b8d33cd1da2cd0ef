//! Options that do not suit the data or each other.

use crate::{Idiom, Opt, RowName, Transform, Worded};

/// Options that do not suit the data or each other.
#[derive(Clone, Debug, PartialEq)]
pub enum Conflict {
    /// The option's value must lie between these two.
    OutOfRange(Opt, f64, f64),
    /// The option's value must be at least one.
    Zero(Opt),
    /// The command needs this option.
    Needed(Opt),
    /// The first option needs the second.
    Needs(Opt, Opt),
    /// The two options cannot be combined.
    Both(Opt, Opt),
    /// The command has no use for this option.
    NotForCommand(Opt),
    /// Columns were chosen beside a tree that is not to be pruned.
    ColumnsBesideTree,
    /// The column of clusters is also a variable.
    ClusterIsVariable,
    /// This covariate is also a variable.
    CovariateIsVariable(String),
    /// The covariates come to this many terms, too many for these rows.
    TooManyCovariates(usize, usize),
    /// Options for reading rows were given with a matrix.
    MatrixIsNoTable,
    /// Options for analysing rows were given with a matrix.
    MatrixHasNoRows,
    /// A value is too low for the logarithm that was asked for.
    NoLogarithm {
        /// Its variable.
        variable: String,
        /// Its row.
        row: RowName,
        /// The value.
        value: f64,
        /// A transform that these data allow.
        instead: Transform,
    },
    /// A matrix was wanted, and these are rows.
    NoMatrix,
    /// Options for reading were given without data.
    NothingToRead,
    /// Clusters or blocks were given to a command whose theory has no place for them.
    AssumesIndependence,
    /// The posterior was asked of ordinal items.
    NoOrdinalPosterior,
    /// Edges are to be collapsed by a support that is not measured.
    CollapseWithoutSupport,
    /// The tolerance is not at least 0 and below 1.
    Tolerance,
    /// The tree that a bootstrap draws from does not make this tetrad vanish.
    TetradNotImplied([String; 4]),
    /// The range of random edges is none of correlations.
    EdgeRange,
    /// A star was given without any names for its leaves.
    StarWithoutLeaves,
    /// Simulated rows have more than this many numbers, and are wanted whole.
    TooLargeForJson(usize),
}

impl Worded for Conflict {
    fn words(&self, say: Idiom) -> String {
        let name = |option| say.name(option);
        match self {
            Self::OutOfRange(option, low, high) => {
                format!("{} must lie between {low} and {high}", name(*option))
            }
            Self::Zero(option) => format!("{} must be at least 1", name(*option)),
            Self::Needed(option) => format!("this command needs {}", name(*option)),
            Self::Needs(option, other) => format!("{} needs {}", name(*option), name(*other)),
            Self::Both(first, second) => {
                format!("{} and {} cannot be combined", name(*first), name(*second))
            }
            Self::NotForCommand(option) => {
                format!("{} does not apply to this command", name(*option))
            }
            Self::ColumnsBesideTree => format!(
                "a tree's leaves choose the columns; add {} to cut the tree down to {}",
                name(Opt::Prune),
                name(Opt::Columns)
            ),
            Self::ClusterIsVariable => {
                format!("the column of {} cannot also be a variable", name(Opt::Cluster))
            }
            Self::CovariateIsVariable(column) => {
                format!("`{column}` cannot be both a variable and one of {}", name(Opt::Covariates))
            }
            Self::TooManyCovariates(terms, rows) => format!(
                "{} comes to {terms} terms, counting each category, which is too many for {rows} rows; for a label with many levels, use {}",
                name(Opt::Covariates),
                name(Opt::Cluster)
            ),
            Self::MatrixIsNoTable => {
                let [a, b, c] = [Opt::Transpose, Opt::Header, Opt::Na].map(name);
                format!("{a}, {b} and {c} apply to tables of rows, not to a matrix")
            }
            Self::MatrixHasNoRows => {
                let [a, b, c, d, e, f] = [
                    Opt::Ordinal,
                    Opt::Missing,
                    Opt::Transform,
                    Opt::Covariates,
                    Opt::Block,
                    Opt::Cluster,
                ]
                .map(name);
                format!("{a}, {b}, {c}, {d}, {e} and {f} need rows, which a matrix does not have")
            }
            Self::NoLogarithm { variable, row, value, instead } => format!(
                "`{variable}` is {value} in {}, which has no logarithm; {}",
                row.words(""),
                instead.advice(say)
            ),
            Self::NoMatrix => format!(
                "constraints are checked on a known matrix; for rows, use {}",
                say.command("test")
            ),
            Self::NothingToRead => format!(
                "without a matrix, give just the tree, or {} with its leaves in {}",
                say.set(Opt::Tree, "star"),
                name(Opt::Columns)
            ),
            Self::AssumesIndependence => format!(
                "this command assumes independent rows; {} takes {} and {}",
                say.command("test"),
                name(Opt::Cluster),
                name(Opt::Block)
            ),
            Self::NoOrdinalPosterior => format!(
                "the posterior has no ordinal form, and takes item scores as numbers; leave out {}",
                name(Opt::Ordinal)
            ),
            Self::CollapseWithoutSupport => {
                format!("{} needs {} above 0", name(Opt::Collapse), name(Opt::Bootstrap))
            }
            Self::Tolerance => format!("{} must be at least 0 and below 1", name(Opt::Tolerance)),
            Self::TetradNotImplied(quartet) => format!(
                "{} draws from the tree, which does not make the tetrad {} vanish",
                name(Opt::Bootstrap),
                quartet.join(",")
            ),
            Self::EdgeRange => format!(
                "{} takes two correlations, the lower first, such as 0.5,0.9",
                name(Opt::Edges)
            ),
            Self::TooLargeForJson(most) => {
                format!("{} is limited to {most} numbers; the CSV output streams", name(Opt::Json))
            }
            Self::StarWithoutLeaves => {
                "`star` has no leaves here; write the tree out, such as '(a,b,c,d);'".into()
            }
        }
    }
}
