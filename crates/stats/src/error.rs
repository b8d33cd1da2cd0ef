//! Why numbers are no sample.

use crate::{Cancelled, Listing, MAX_VARIABLES};

/// Why numbers cannot be analysed. The messages are written for the user.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub enum SampleError {
    /// The values do not match the names in number.
    #[error("{values} values do not fit {variables} variables")]
    Shape {
        /// How many values there are.
        values: usize,
        /// How many names there are.
        variables: usize,
    },
    /// A name is used twice.
    #[error("two variables are named `{0}`")]
    DuplicateName(String),
    /// A name is not among the variables.
    #[error("there is no variable `{0}`")]
    UnknownName(String),
    /// Fewer than three rows.
    #[error("{0} rows are too few for correlations; at least 3 are needed")]
    TooFewRows(usize),
    /// A variable has fewer than three observed values.
    #[error("`{0}` has fewer than 3 observed values")]
    Unobserved(String),
    /// A value is infinite, missing where it may not be, or its square overflows.
    #[error("`{0}` has a value that is missing, infinite or too large to square")]
    NotFinite(String),
    /// A variable does not vary.
    #[error("`{0}` is constant, so it has no correlations; leave it out")]
    Constant(String),
    /// A variable is determined by others.
    #[error("`{name}` is a combination of {}, so it adds nothing of its own; leave it out", Listing::names(.parts).with_and())]
    Collinear {
        /// The determined variable.
        name: String,
        /// The variables that determine it.
        parts: Vec<String>,
    },
    /// A variable is determined by the covariates.
    #[error(
        "the covariates determine `{0}`, so it has no correlations left; leave one of them out"
    )]
    Explained(String),
    /// The covariates determine a combination of these variables.
    #[error("the covariates determine a combination of {}, as a total of them would; leave that covariate out", Listing::names(.0).with_and())]
    CombinationExplained(Vec<String>),
    /// The two triangles of a matrix differ.
    #[error(
        "the matrix is not symmetric: `{0}` with `{1}` is {2} on one side and {3} on the other"
    )]
    Asymmetric(String, String, f64, f64),
    /// No data have this matrix.
    #[error(
        "the matrix is not positive definite, so no data can have produced it; the entry that \
         conflicts most with the others is `{0}` with `{1}` ({2}): check it for a slip, or for too \
         much rounding"
    )]
    NotPositiveDefinite(String, String, f64),
    /// A variable has too many distinct values to be an ordinal item.
    #[error("`{0}` has more than {1} distinct values, too many for an ordinal item")]
    TooManyLevels(String, usize),
    /// There are more than [`MAX_VARIABLES`].
    #[error("there are {0} variables, past the limit of {MAX_VARIABLES}")]
    TooManyVariables(usize),
    /// A row or a variable was asked for by a number that none has.
    #[error("there is no number {index} among {count}, which are counted from 0")]
    OutOfRange {
        /// The number.
        index: usize,
        /// How many there are.
        count: usize,
    },
    /// A matrix is said to be rounded to a step that is negative or no number.
    #[error("a matrix cannot be rounded to steps of {0}")]
    Rounding(f64),
    /// The caller stopped the run.
    #[error(transparent)]
    Cancelled(#[from] Cancelled),
}

impl SampleError {
    /// Checks that every index is below `count`.
    pub fn check_indices(indices: &[usize], count: usize) -> Result<(), Self> {
        match indices.iter().find(|&&index| index >= count) {
            Some(&index) => Err(Self::OutOfRange { index, count }),
            None => Ok(()),
        }
    }

    /// Checks that a matrix has a row and a column for each of `variables`.
    pub fn check_square(matrix: &crate::Matrix, variables: usize) -> Result<(), Self> {
        match matrix.is_square_of(variables) && variables > 0 {
            true => Ok(()),
            false => Err(Self::Shape { values: matrix.values().len(), variables }),
        }
    }
}
