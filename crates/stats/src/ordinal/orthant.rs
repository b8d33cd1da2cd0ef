//! P(X > a, Y > b) for standard normal variables, at the many thresholds of one table.
//!
//! It is the product of the margins plus the integral of the density over the correlation. In
//! θ = asin ρ the integrand is exp(−(a² − 2ab sin θ + b²)/(2cos²θ))/2π, smooth enough for a short
//! Gauss-Legendre rule whose points all thresholds share. Near ±1, Owen's T takes over.

/// The rules by their nodes in [0, 1) and weights, each with the |ρ| up to which it errs by under 10⁻¹⁰.
const RULES: [(f64, &[(f64, f64)]); 2] = [
    (
        0.45,
        &[
            (0.0, 0.284_444_444_444_444_4),
            (0.538_469_310_105_683_1, 0.478_628_670_499_366_5),
            (0.906_179_845_938_664, 0.236_926_885_056_189_1),
        ],
    ),
    (
        0.85,
        &[
            (0.148_874_338_981_631_2, 0.295_524_224_714_752_9),
            (0.433_395_394_129_247_2, 0.269_266_719_309_996_3),
            (0.679_409_568_299_024_4, 0.219_086_362_515_982),
            (0.865_063_366_688_984_5, 0.149_451_349_150_580_6),
            (0.973_906_528_517_171_7, 0.066_671_344_308_688_1),
        ],
    ),
];

pub(super) struct Orthant {
    rho: f64,
    /// sin θ, 1/cos²θ and the weight of each point; none near ±1.
    points: Vec<[f64; 3]>,
}

impl Orthant {
    pub fn new(rho: f64) -> Self {
        let rule = RULES.iter().find(|rule| rho.abs() < rule.0).map_or(&[][..], |rule| rule.1);
        let half = 0.5 * rho.asin();
        let point = |node: f64, weight: f64| {
            let sine = (half * (1.0 + node)).sin();
            [sine, 1.0 / (1.0 - sine * sine), weight * half / std::f64::consts::TAU]
        };
        Self {
            rho,
            points: rule
                .iter()
                .flat_map(|&(node, weight)| [point(node, weight), point(-node, weight)])
                .collect(),
        }
    }

    /// `independent` is the probability at ρ = 0.
    pub fn above(&self, a: f64, b: f64, independent: f64) -> f64 {
        if self.points.is_empty() {
            return owens_t::biv_norm(a, b, self.rho);
        }
        let (product, squares) = (a * b, 0.5 * (a * a + b * b));
        independent
            + self
                .points
                .iter()
                .map(|[sine, scale, weight]| weight * ((sine * product - squares) * scale).exp())
                .sum::<f64>()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_rules_agree_with_owens_t() {
        let grid = || (-12..=12).map(|step| 0.29 * f64::from(step));
        for rho in [-0.849, -0.449, 0.0, 0.2, 0.449, 0.6, 0.849] {
            for (a, b) in grid().flat_map(|a| grid().map(move |b| (a, b))) {
                let ours = Orthant::new(rho).above(a, b, owens_t::biv_norm(a, b, 0.0));
                assert!((ours - owens_t::biv_norm(a, b, rho)).abs() < 1e-10, "{a}, {b}, {rho}");
            }
        }
    }
}
