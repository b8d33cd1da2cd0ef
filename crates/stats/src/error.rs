//! Why numbers are no sample.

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
    #[error("`{name}` is a combination of {}, so it adds nothing of its own; leave it out", list(.parts))]
    Collinear {
        /// The determined variable.
        name: String,
        /// The variables that determine it.
        parts: Vec<String>,
    },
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
}

fn list(names: &[String]) -> String {
    const SHOWN: usize = 8;
    let mut quoted: Vec<String> = names.iter().take(SHOWN).map(|n| format!("`{n}`")).collect();
    if names.len() > SHOWN {
        quoted.push(format!("{} more", names.len() - SHOWN));
    }
    match quoted.split_last() {
        Some((last, rest)) if !rest.is_empty() => format!("{} and {last}", rest.join(", ")),
        _ => quoted.concat(),
    }
}
