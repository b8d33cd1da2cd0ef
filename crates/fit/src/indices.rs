//! How large the misfit is.

use crate::Fit;
use gltm_linalg::pairs;
use gltm_stats::root::{self, Probe};
use gltm_stats::tail;

/// The usual measures of fit, as lavaan defines them.
///
/// Those that compare with the unrestricted model are `None` where it has no maximum: with more
/// variables than rows, or a polychoric matrix that is not positive definite.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Indices {
    /// The likelihood ratio statistic: n times the maximum likelihood discrepancy.
    pub chi_square: Option<f64>,
    /// The observed pairs less the edges.
    pub df: usize,
    /// The root mean square of the residual correlations, the zero diagonal included.
    pub srmr: f64,
    /// √(max(χ² − df, 0) / (df n)).
    pub rmsea: Option<f64>,
    /// 1 − max(χ² − df, 0) / max(χ² − df, χ₀² − df₀, 0), with χ₀² that of independence.
    pub cfi: Option<f64>,
    n: f64,
}

impl Indices {
    /// Measures a fit.
    pub fn new(fit: &Fit) -> Self {
        let estimate = fit.estimate();
        let (m, n) = (estimate.m(), estimate.n() as f64);
        let residuals: Vec<f64> = pairs(m).filter_map(|(i, j)| fit.residual(i, j)).collect();
        let df = residuals.len().saturating_sub(fit.model().edges().len());
        let against = |fitted: f64| {
            estimate.saturated_log_likelihood().map(|best| (2.0 * (best - fitted)).max(0.0))
        };
        let chi_square = against(fit.standard_log_likelihood);
        let cells = match estimate.kind().has_own_likelihood() {
            true => (0..m).map(|i| estimate.count(i, i) as f64).sum(),
            false => n * m as f64,
        };
        let baseline = against(-0.5 * cells * (std::f64::consts::TAU.ln() + 1.0));
        let excess = chi_square.map(|chi_square| (chi_square - df as f64).max(0.0));
        let cfi = |(excess, baseline): (f64, f64)| {
            let worst = excess.max(baseline - residuals.len() as f64);
            if worst > 0.0 { 1.0 - excess / worst } else { 1.0 }
        };
        Self {
            chi_square,
            df,
            srmr: (residuals.iter().map(|r| r * r).sum::<f64>() / (residuals.len() + m) as f64)
                .sqrt(),
            rmsea: excess.filter(|_| df > 0).map(|excess| (excess / (df as f64 * n)).sqrt()),
            cfi: excess.zip(baseline).map(cfi),
            n,
        }
    }

    /// The 90% interval of the RMSEA, from the noncentral χ² law.
    pub fn rmsea_interval(&self) -> Option<(f64, f64)> {
        let (chi_square, df) = (self.rmsea.and(self.chi_square)?, self.df as f64);
        let end = |tail_area: f64| {
            let probe = |noncentrality: f64| Probe {
                is_past_root: tail::noncentral_chi_square(chi_square, df, noncentrality)
                    >= tail_area,
                proposal: f64::NAN,
            };
            let most = 2.0 * chi_square + 30.0;
            (root::bracketed((0.0, most), most / 2.0, 0.0, probe) / (df * self.n)).sqrt()
        };
        Some((end(0.05), end(0.95)))
    }
}
