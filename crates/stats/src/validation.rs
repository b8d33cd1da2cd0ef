//! Whether rows can be analysed at all. Every analysis of rows makes this one check.

use crate::{Centring, Rows, Sample, SampleError, ordinal};

/// The most variables in an analysis. Time grows as m³ and memory as m².
pub const MAX_VARIABLES: usize = 2000;
/// The fewest complete rows whose moments are of any use.
const FEWEST_COMPLETE: usize = 5;
/// Continuous variables obey an exact equation by chance only in about as many rows as there are
/// variables. This many more rule that out, even for rounded values.
const SPARE_ROWS: usize = 5;
/// Items agree by chance far more easily: they need twice their number of rows, and this many more.
const SPARE_ROWS_OF_ITEMS: usize = 20;

/// Refuses more than [`MAX_VARIABLES`].
pub fn check_size(variables: usize) -> Result<(), SampleError> {
    match variables {
        ..=MAX_VARIABLES => Ok(()),
        _ => Err(SampleError::TooManyVariables(variables)),
    }
}

impl Rows {
    /// Refuses rows in which a variable is constant, unobserved or a combination of others, and
    /// gives the moments of the complete rows unless those are too few.
    ///
    /// Of the variables in a combination the last is blamed, since a sum score follows its parts.
    pub fn validate(&self, centring: Centring) -> Result<Option<Sample>, SampleError> {
        check_size(self.m())?;
        if self.gaps() == 0 {
            return Sample::from_rows(self, centring).map(Some);
        }
        self.centres_and_scales(centring)?;
        match Sample::from_rows(&self.complete(), centring) {
            Err(SampleError::Collinear { name, parts }) => {
                self.confirm_combination(name, parts, centring).map(|()| None)
            }
            found => Ok(found.ok().filter(is_of_use)),
        }
    }

    /// The moments of the complete rows, unless they are too few or have no proper correlations.
    pub fn complete_sample(&self, centring: Centring) -> Option<Sample> {
        Sample::from_rows(&self.complete(), centring).ok().filter(is_of_use)
    }

    /// A combination in the complete rows is a fault if it holds in all the rows that observe its
    /// variables, and those are too many for chance.
    fn confirm_combination(
        &self,
        name: String,
        mut variables: Vec<String>,
        centring: Centring,
    ) -> Result<(), SampleError> {
        variables.push(name);
        let own = self.select(&variables)?.complete();
        let by_chance = match (0..own.m()).any(|i| ordinal::is_item(own.values_of(i))) {
            true => 2 * own.m() + SPARE_ROWS_OF_ITEMS,
            false => own.m() + SPARE_ROWS,
        };
        match Sample::from_rows(&own, centring) {
            Err(fault @ SampleError::Collinear { .. }) if own.n() > by_chance => Err(fault),
            _ => Ok(()),
        }
    }
}

fn is_of_use(complete: &Sample) -> bool {
    complete.n() >= FEWEST_COMPLETE
}
