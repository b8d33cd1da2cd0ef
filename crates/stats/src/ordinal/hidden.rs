//! What one row's answers say of the variables that they were cut from.

use super::Polychoric;
use super::columns::Column;
use super::margin::FAR;
use super::probit::Probit;
use super::propagation::Posterior;
use crate::gaps::Gaussian;
use gltm_linalg::Matrix;
use std::borrow::Cow;

/// A continuous value is taken as known to within this, which propagation can treat as a cut.
const KNOWN: f64 = 0.005;

impl Polychoric {
    /// What gives a row the law of its hidden variables, when those have these correlations. It gives
    /// `None` unless the row exists and the correlations are of these variables.
    pub fn hidden<'a>(
        &'a self,
        correlations: &'a Matrix,
    ) -> impl Fn(usize) -> Option<Gaussian> + Sync + 'a {
        let cut = |(i, column): (usize, &'a Column)| match (self.cuts.get(i), column.item()) {
            (Some(Some((probit, item))), _) => Some((Cow::Borrowed(probit), item)),
            (_, item) => item.map(|item| (Cow::Owned(Probit::plain(item)), item)),
        };
        let cuts: Vec<_> = self.columns.iter().enumerate().map(cut).collect();
        move |row| {
            let bounds = |(column, cut): (
                &Column,
                &Option<(Cow<Probit>, &super::columns::Item)>,
            )| match (column, cut) {
                _ if !column.is_observed(row) => [-FAR, FAR],
                (_, Some((probit, item))) => probit.bounds(item.codes[row].into(), row),
                (Column::Continuous(values), None) => [values[row] - KNOWN, values[row] + KNOWN],
                (Column::Item(_), None) => [-FAR, FAR],
            };
            let suits = row < self.n && correlations.is_square_of(cuts.len());
            suits.then(|| {
                let bounds: Vec<[f64; 2]> = self.columns.iter().zip(&cuts).map(bounds).collect();
                Posterior::new(correlations.clone(), &bounds).into_law()
            })
        }
    }
}
