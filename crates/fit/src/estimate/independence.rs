//! Whether there is any correlation to explain.

use crate::Estimate;
use gltm_linalg::{Matrix, pairs};
use gltm_stats::{Rows, tail};

impl Estimate {
    /// The p-value, under Gaussian theory, of the hypothesis that no two variables correlate. It
    /// responds to one large correlation and to many small ones.
    pub fn independence_p_value(&self) -> f64 {
        // Without a maximum of the likelihood, the correlations of rows with gaps are shrunk.
        let is_shrunk =
            self.kind().has_own_likelihood() && self.saturated_log_likelihood().is_none();
        let own = self.rows().filter(|_| is_shrunk).map(pair_by_pair);
        let r = own.as_ref().unwrap_or(self.correlation());
        let (mut count, mut sum, mut largest) = (0.0, 0.0, 0.0f64);
        for (i, j) in pairs(self.m()).filter(|&(i, j)| self.count(i, j) > 3) {
            let (r, rows) = (r[(i, j)], self.count(i, j) as f64);
            (count, sum) = (count + 1.0, sum + r * r * (rows - 1.0));
            largest = largest.max(r.atanh().powi(2) * (rows - 3.0));
        }
        let one = tail::bonferroni(tail::chi_square(largest, 1.0), count);
        tail::bonferroni(one.min(tail::chi_square(sum, count)), 2.0)
    }
}

/// The correlation of each pair of standardised variables, over the rows that observe both.
fn pair_by_pair(rows: &Rows) -> Matrix {
    let x = rows.observations().map(|x| if x.is_nan() { 0.0 } else { x });
    let squares = x.map(|x| x * x).times_t(&rows.observations().map(|x| f64::from(!x.is_nan())));
    let products = x.outer_square();
    Matrix::symmetric(rows.m(), |i, j| {
        products[(i, j)] / (squares[(i, j)] * squares[(j, i)]).sqrt().max(1e-200)
    })
}
