//! Notes on what was read and how it is taken.

use super::{SHOWN, pairs};
use crate::{Idiom, Opt, Outlier, Reason, Remark, Transform, Worded};
use gltm_frame::{Notice, Place, Role};
use gltm_stats::Listing;
use gltm_stats::ordinal::Skip;

/// A note on what was read and how it is taken.
#[derive(Clone, Debug, PartialEq)]
pub enum InputNote {
    /// These columns were not among those named.
    ColumnsUnused(Vec<String>),
    /// These columns were left out for their role.
    LeftOut(Role, Vec<String>),
    /// These columns have no value.
    EmptyColumns(Vec<String>),
    /// What the reader decided.
    Read(Notice),
    /// The columns came without names.
    NoHeader,
    /// These lines or rows hold no observation.
    Skipped(Vec<Place>),
    /// Leaves were dropped from the tree.
    Pruned {
        /// What they lack: a "column" or a "group".
        noun: &'static str,
        /// The leaves.
        leaves: Vec<String>,
    },
    /// Hidden nodes have the names of columns or groups.
    HiddenNotObserved {
        /// "column" or "group".
        noun: &'static str,
        /// The names.
        names: Vec<String>,
    },
    /// A matrix's diagonal is below one.
    SmallVariances,
    /// The data are a matrix.
    AssumesGaussian,
    /// Rows were left out.
    RowsDropped {
        /// How many.
        dropped: usize,
        /// Of how many.
        read: usize,
        /// Whether for any gap; otherwise for having no value at all.
        listwise: bool,
    },
    /// So many rows were left out for a gap in a covariate.
    CovariatesLacking(usize),
    /// These leaves stand for these columns.
    Samples(Vec<(String, Vec<String>)>),
    /// Every column was transformed.
    Transformed {
        /// How.
        transform: Transform,
        /// Whether all values were positive, so that returns are of logarithms.
        are_positive: bool,
    },
    /// These items were not transformed.
    ItemsNotTransformed(Vec<String>),
    /// Most columns are skewed, and this transform would mend that.
    Skewed(Transform),
    /// The columns wander as prices do.
    Wandering,
    /// Skip logic biases the correlations.
    Skip(Skip),
    /// This column marks so many clusters, which are used unasked.
    Clustered(String, usize),
    /// This column's groups differ, but are too few to be clusters.
    FewGroups(String),
    /// Rows are repeated whole, and there are so many distinct ones.
    Copies(usize),
    /// The table is sorted by its own values.
    Sorted,
    /// Blocks of rows are used unasked.
    SerialDependence {
        /// The mean correlation of a row with the next.
        autocorrelation: f64,
        /// The blocks.
        blocks: usize,
        /// The rows in each.
        length: usize,
    },
    /// One value sways the correlations.
    Outlier(Outlier),
    /// There are far more columns than rows.
    WideTable,
    /// Pairs have no estimate.
    UnobservedPairs {
        /// The pairs.
        pairs: Vec<[String; 2]>,
        /// Whether they are items, which need several rows.
        are_items: bool,
    },
    /// What the kind of data has to say.
    Estimate(Remark),
}

impl InputNote {
    pub(super) fn code_and_words(&self, say: Idiom) -> (&'static str, String) {
        match self {
            Self::ColumnsUnused(names) => ("columns_unused", format!("Columns not used: {}.", Listing::names(names))),
            Self::LeftOut(role, names) => {
                let what = match role {
                    Role::Text => "text",
                    Role::Identifier => "identifiers or row numbers",
                    Role::Date => "dates",
                    Role::Annotation => "annotations",
                    Role::Measurement => "measurements",
                };
                ("columns_left_out", format!("Left out as {what}: {}.", Listing::names(names)))
            }
            Self::EmptyColumns(names) => ("columns_left_out", format!("Left out as empty: {}.", Listing::names(names))),
            Self::Read(notice) => (notice.code(), notice.words(say)),
            Self::NoHeader => ("no_header", format!(
                "The table has no row of names, so its columns are called V1, V2, …. If its first \
                 row names them, add {}.",
                say.name(Opt::Header)
            )),
            Self::Skipped(places) => {
                ("lines_skipped", format!("Left out as remarks, totals or repeated headers: {}.", numbered(places)))
            }
            Self::Pruned { noun, leaves } => {
                ("pruned", format!("Pruned from the tree, having no {noun}: {}.", Listing::names(leaves)))
            }
            Self::HiddenNotObserved { noun, names } => ("hidden_not_observed", format!(
                "Only leaves are observed: {} names a hidden node here, and the {noun} of that name \
                 is not used.",
                Listing::names(names)
            )),
            Self::SmallVariances => (
                "small_variances",
                "The diagonal is below 1, and was read as variances. If it holds reliabilities, put \
                 1 in their place.".into(),
            ),
            Self::AssumesGaussian => (
                "assumes_gaussian",
                "A matrix cannot show heavy tails, skew or dependent rows, so this answer assumes \
                 independent Gaussian rows. Give the rows themselves if you have them.".into(),
            ),
            Self::RowsDropped { dropped, read, listwise } => {
                let why = if *listwise { "with a gap, as asked" } else { "with no value in the columns used" };
                ("rows_dropped", format!("Left out {dropped} of {read} rows {why}."))
            }
            Self::CovariatesLacking(rows) => ("rows_dropped", format!("Rows left out for a gap in a covariate: {rows}.")),
            Self::Samples(leaves) => {
                let each: Vec<String> = leaves.iter().map(|(leaf, columns)| format!("`{leaf}` for {}", Listing::of(columns, 3))).collect();
                let more = if each.len() > SHOWN { "; and others" } else { "" };
                ("samples", format!(
                    "Leaves stand for the columns that are their samples: {}{more}. One with several is a hidden node above them.",
                    each[..each.len().min(SHOWN)].join("; ")
                ))
            }
            Self::Transformed { transform, are_positive } => ("transformed", match (transform, are_positive) {
                (Transform::Returns, true) => "Each value is replaced by the change in its logarithm from the row before.".into(),
                (Transform::Returns, false) => {
                    "Each value is replaced by its plain change from the row before, since some are not positive.".into()
                }
                _ => format!("The analysis is of {}.", transform.result()),
            }),
            Self::ItemsNotTransformed(names) => ("items_not_transformed", format!(
                "Left as they are, since only the order of an item's levels counts: {}.",
                Listing::names(names)
            )),
            Self::Skewed(transform) => ("skewed", format!(
                "Most columns are strongly skewed, so a few rows sway their correlations. You should \
                 probably {}.",
                transform.advice(say)
            )),
            Self::Wandering => ("wandering", format!("Beware: {}.", Reason::Wandering.words(say))),
            Self::Skip(skip) => ("skip_logic", format!("Beware: {}.", Reason::Skip(skip.clone()).words(say))),
            Self::Clustered(column, clusters) => ("clustered", format!(
                "Rows with the same `{column}` resemble each other, so they are taken as {clusters} \
                 clusters. Choose another column with {}; {} turns this off.",
                say.name(Opt::Cluster),
                say.set(Opt::Block, 1)
            )),
            Self::FewGroups(column) => ("few_groups", format!(
                "The groups of `{column}` differ, and are too few to be clusters. The tree is tested \
                 on their mixture, so those differences count as part of the correlations."
            )),
            Self::Copies(distinct) => ("repeated_rows", format!(
                "Rows are repeated whole, so the copies of each are taken as one of {distinct} \
                 clusters; {} turns this off.",
                say.set(Opt::Block, 1)
            )),
            Self::Sorted => ("sorted_rows", format!(
                "The rows are sorted by their own values, so they are not taken for a series; {} \
                 would declare one.",
                say.name(Opt::Block)
            )),
            Self::SerialDependence { autocorrelation, blocks, length } => ("serial_dependence", format!(
                "Neighbouring rows depend on each other (autocorrelation {autocorrelation:.2}), so the \
                 rows are taken in {blocks} blocks of {length}. Set another length with {}; {} turns \
                 this off.",
                say.name(Opt::Block),
                say.set(Opt::Block, 1)
            )),
            Self::Outlier(outlier) => {
                ("outlier", format!("Check for a slip: {outlier}. It sways the correlations and weakens the test."))
            }
            Self::WideTable => ("wide_table", format!(
                "There are far more columns than rows. If the variables are in the rows, use {}.",
                say.name(Opt::Transpose)
            )),
            Self::UnobservedPairs { pairs: unobserved, are_items } => ("unobserved_pairs", format!(
                "Never observed together{}, so neither estimated nor tested: {}.",
                if *are_items { ", or too rarely" } else { "" },
                pairs(unobserved)
            )),
            Self::Estimate(remark) => of_estimate(remark, say),
        }
    }
}

/// "line 3, 8, 9" or "row 41, 42".
fn numbered(places: &[Place]) -> Listing {
    let word = |(k, place): (usize, &Place)| match place {
        Place::Line(number) | Place::Row(number) if k > 0 => number.to_string(),
        first => first.to_string(),
    };
    Listing::of(&places.iter().enumerate().map(word).collect::<Vec<String>>(), SHOWN)
}

fn of_estimate(remark: &Remark, say: Idiom) -> (&'static str, String) {
    match remark {
        Remark::FullInformation(gaps) => (
            "full_information",
            format!(
                "{gaps} cells are empty. Every observed value is used (full-information likelihood), \
             which assumes that they are missing at random."
            ),
        ),
        Remark::Polychoric { pairwise } => (
            "ordinal",
            format!(
                "Columns with few levels are taken as ordinal items, with polychoric correlations{}; {} overrides \
             this. The verdict, the standard errors and the scaled χ² allow for their extra noise.",
                if *pairwise { ", each from the rows that answer both items" } else { "" },
                say.name(Opt::Continuous)
            ),
        ),
        Remark::SkipAllowedFor(Skip { asked, gate }) => (
            "skip_logic",
            format!(
                "Whether `{asked}` is answered depends on `{gate}`, as in skip logic. So the correlations \
             come from the likelihood of all of a row's answers, and are those of everyone, asked or not."
            ),
        ),
        Remark::NotNormal(error) => (
            "not_normal",
            format!(
                "The items' tables are plainly not those of normal variables, which biases their \
             correlations. The verdict allows for errors of about {error:.3} in each."
            ),
        ),
        Remark::Mixed(continuous) => (
            "mixed_scales",
            format!(
                "Taken as continuous among the items, by their normal scores: {}.",
                Listing::names(continuous)
            ),
        ),
        Remark::SparseTables(sparse) => (
            "sparse_tables",
            format!(
                "These pairs have many empty cells, so their observed correlations are unsteady, \
                 and they count for less in the fit: {}.",
                pairs(sparse)
            ),
        ),
        Remark::NotPositiveDefinite(lowest) => (
            "not_positive_definite",
            format!(
                "The polychoric matrix is not positive definite (lowest eigenvalue {lowest:.3}). The \
                 fit takes one pair at a time, and needs no smoothing."
            ),
        ),
        Remark::Rounded => {
            ("rounded_matrix", "The matrix is rounded, and the verdict allows for that.".into())
        }
    }
}
