//! Each unit's score with the fit's share removed, read off for pairs, for edges and as a whole.

use super::EdgeFinding;
use super::scores::Scores;
use super::tangent::{Information, Tangent};
use crate::{Data, Fit, FitError, Source};
use gltm_linalg::{Cholesky, Dense, Matrix, pairs, vector};
use gltm_stats::{Counter, Progress};
use rayon::prelude::*;

/// A score with less than this share of its variance left is determined by the fit.
const DETERMINED: f64 = 1e-6;
/// The most units. More would cost time and gain next to no power.
const MOST_UNITS: usize = 256;
/// Units times pairs stays below this, as long as that leaves 64 units.
const MOST_VALUES: usize = 32_000_000;

pub(super) struct Features {
    pub m: usize,
    pub pairs: Vec<(usize, usize)>,
    pub edges: Vec<EdgeFinding>,
    /// One set for rows. A matrix gets several, each from other invented rows.
    pub replicates: Vec<Replicate>,
    /// What standardises each local score; 0 for those that the fit determines.
    pub scales: Vec<f32>,
    /// The standardised sum over the units of each local score.
    pub observed: Vec<f32>,
    /// The squared length of the sum of the units' whole scores.
    pub observed_sum: f32,
}

pub(super) struct Replicate {
    /// The pairs' scores and then the edges', one column a unit.
    pub local: Dense<f32>,
    pub whole: Whole,
    /// What gives a flipped unit back what fitting took from it: about 1/√(1 − leverage).
    pub weights: Vec<f32>,
}

/// The units' whole scores, in whichever form is smaller.
pub(super) enum Whole {
    /// One column a unit.
    Scores(Dense<f32>),
    /// Their inner products.
    Gram(Dense<f32>),
}

impl Whole {
    /// The squared length of the weighted sum of the scores, for each row of weights.
    pub fn squared_lengths(&self, weights: &Dense<f32>) -> Vec<f32> {
        let (Self::Scores(matrix) | Self::Gram(matrix)) = self;
        let (products, mut lengths) = (weights.times_t(matrix), vec![0.0; weights.rows()]);
        let partners = if matches!(self, Self::Gram(_)) { weights } else { &products };
        for (products, partners) in products.columns().zip(partners.columns()) {
            lengths.iter_mut().zip(products).zip(partners).for_each(|((sum, a), b)| *sum += a * b);
        }
        lengths
    }
}

impl Features {
    pub fn new(data: &Data, fit: &Fit, progress: Progress) -> Result<Self, FitError> {
        let (m, n) = (data.m(), data.n() as f64);
        let affordable = (2 * MOST_VALUES / (m * m)).max(64);
        let (most, count) = match data.source {
            Source::Matrix(_) => {
                (affordable.min(128), (4000 / (m * m)).clamp(1, 8).max(2 * usize::from(m <= 200)))
            }
            _ => (affordable.min(MOST_UNITS), 1),
        };
        let scores =
            (0..count).into_par_iter().map(|replicate| Scores::new(data, fit, most, replicate));
        let scores = scores.collect::<Result<Vec<Scores>, _>>()?;
        let reader = Reader::new(data, fit, &scores[0])?;
        let counter = Counter::new(progress, "scores", count * scores[0].units.len());
        let replicates = scores.iter().map(|scores| reader.read_all(scores, &counter));
        let replicates = replicates.collect::<Result<Vec<Replicate>, _>>()?;

        let size = replicates[0].local.rows();
        let (mut sums, mut squares) = (vec![0.0; size], vec![0.0; size]);
        for column in replicates.iter().flat_map(|replicate| replicate.local.columns()) {
            for (k, &value) in column.iter().enumerate() {
                sums[k] += f64::from(value) / count as f64;
                squares[k] += f64::from(value).powi(2) / count as f64;
            }
        }
        let scale = |&square: &f64| if square > DETERMINED * n { 1.0 / square.sqrt() } else { 0.0 };
        let ones = Dense::from_fn(1, replicates[0].weights.len(), |_, _| 1.0);
        let scales: Vec<f64> = squares.iter().map(scale).collect();
        Ok(Self {
            m,
            observed: sums.iter().zip(&scales).map(|(sum, scale)| (sum * scale) as f32).collect(),
            observed_sum: replicates[0].whole.squared_lengths(&ones)[0],
            scales: scales.iter().map(|&scale| scale as f32).collect(),
            pairs: reader.pairs,
            edges: reader.edges.into_iter().map(|probe| probe.finding).collect(),
            replicates,
        })
    }

    /// Whether the fit determines everything.
    pub fn is_empty(&self) -> bool {
        self.scales.iter().all(|&scale| scale == 0.0)
    }

    /// The size of a pair's summed score: about n times the partial correlation that the tree misses.
    pub fn size(&self, (i, j): (usize, usize)) -> f32 {
        let k = self.pairs.partition_point(|&(a, b)| (b, a) < (j, i));
        self.observed[k].abs() / self.scales[k]
    }

    fn observed_from(&self, start: usize) -> impl Iterator<Item = Option<f32>> {
        self.observed
            .iter()
            .zip(&self.scales)
            .skip(start)
            .map(|(&z, &scale)| (scale > 0.0).then_some(z))
    }

    pub fn observed_pairs(&self) -> impl Iterator<Item = Option<f32>> {
        self.observed_from(0).take(self.pairs.len())
    }

    pub fn observed_edges(&self) -> impl Iterator<Item = Option<f32>> {
        self.observed_from(self.pairs.len())
    }
}

/// The score aᵀGb for more covariance between two side vectors.
struct Probe {
    finding: EdgeFinding,
    sides: [usize; 2],
    scale: f64,
}

struct Reader<'a> {
    tangent: Tangent<'a>,
    information: Information,
    ku: Matrix,
    kv: Matrix,
    /// C with C Cᵀ = K⁻¹, so that CᵀGC has uncorrelated entries.
    whitener: Matrix,
    /// 1/√K_ii.
    pair_scales: Vec<f64>,
    pairs: Vec<(usize, usize)>,
    edges: Vec<Probe>,
    serial: bool,
    shared_regression: f64,
}

impl<'a> Reader<'a> {
    fn new(data: &Data, fit: &'a Fit, scores: &Scores) -> Result<Self, FitError> {
        let tangent = Tangent::new(fit);
        // With gaps one mean precision stands for all patterns. Any other projection than the exact
        // one leaves more variance in the flips, so this can only make the test conservative.
        let precisions = scores.precisions(1)?;
        let k = &precisions[0].1;
        let factor = Cholesky::new(k).map_err(|_| FitError::NotConverged)?;
        Ok(Self {
            information: tangent.information(&precisions)?,
            ku: k.times(&tangent.u),
            kv: k.times(&tangent.v),
            whitener: factor.lower_inverse().transpose(),
            pair_scales: k.diagonal().iter().map(|x| 1.0 / x.sqrt()).collect(),
            pairs: pairs(data.m()).filter(|&(i, j)| data.count(i, j) > 0).collect(),
            edges: probes(fit, &tangent, k),
            serial: data.dependence().is_serial(),
            shared_regression: shared_regression(fit),
            tangent,
        })
    }

    fn read_all(&self, scores: &Scores, counter: &Counter) -> Result<Replicate, FitError> {
        let (m, units) = (self.whitener.rows(), scores.units.len());
        let mut local = Dense::zeros(self.pairs.len() + self.edges.len(), units);
        let mut whole = Dense::zeros(m * (m + 1) / 2, units);
        let (local_size, whole_size) = (local.rows().max(1), whole.rows());
        let columns = local
            .values_mut()
            .par_chunks_mut(local_size)
            .zip(whole.values_mut().par_chunks_mut(whole_size));
        let read = |(unit, (local, whole))| {
            let score = scores.of_unit(unit)?;
            let leverage = self.read(score.matrix, local, whole);
            counter.advance(1);
            Ok((leverage, score.concentration))
        };
        let leverages =
            columns.enumerate().map(read).collect::<Result<Vec<(f64, f64)>, FitError>>()?;
        let total: f64 = leverages.iter().map(|leverage| leverage.0).sum();
        let weight = |&(leverage, concentration): &(f64, f64)| {
            let share = leverage / total * concentration;
            (1.0 / (1.0 - share).max(0.01) + self.shared_regression * share).sqrt() as f32
        };
        let whole = if self.serial || whole.rows() > units {
            let mut gram = whole.inner_square();
            // Blocks that touch still correlate, and over many pairs that would add up to a bias.
            (1..units).filter(|_| self.serial).for_each(|unit| gram.set_both(unit - 1, unit, 0.0));
            Whole::Gram(gram)
        } else {
            Whole::Scores(whole)
        };
        Ok(Replicate { local, whole, weights: leverages.iter().map(weight).collect() })
    }

    /// Writes one unit's features, and gives its leverage sᵀI⁻¹s.
    fn read(&self, mut g: Matrix, local: &mut [f32], whole: &mut [f32]) -> f64 {
        let scores = self.tangent.scores(&g);
        let shift = self.information.solve(&scores);
        let m = g.rows();
        let moved =
            Matrix::from_fn(m, shift.len(), |i, k| self.ku[(i, k)] * shift[k]).times_t(&self.kv);
        g.add_scaled(-1.0, &moved);
        g.add_scaled(-1.0, &moved.transpose());

        let (of_pairs, of_edges) = local.split_at_mut(self.pairs.len());
        for (out, &(i, j)) in of_pairs.iter_mut().zip(&self.pairs) {
            *out = (g[(i, j)] * self.pair_scales[i] * self.pair_scales[j]) as f32;
        }
        if !self.edges.is_empty() {
            let g_sides = self.tangent.times_sides(&g);
            for (out, Probe { sides: [a, b], scale, .. }) in of_edges.iter_mut().zip(&self.edges) {
                *out = (scale * vector::dot(self.tangent.sides.col(*a), g_sides.col(*b))) as f32;
            }
        }
        let white = self.whitener.sandwich(&g);
        let diagonal = (0..m).map(|i| white[(i, i)] * std::f64::consts::FRAC_1_SQRT_2);
        let entries = pairs(m).map(|at| white[at]).chain(diagonal);
        entries.enumerate().for_each(|(k, value)| whole[k] = value as f32);
        vector::dot(&scores, &shift)
    }
}

/// Centring takes one row from every pair. Fitting the leaves' edges regresses each on its parent,
/// which takes another from pairs with one parent, and ρ² of one from pairs whose parents correlate
/// at ρ. This is the mean of that over the pairs: 1 for a star.
fn shared_regression(fit: &Fit) -> f64 {
    let (tree, m) = (fit.tree(), fit.tree().leaves());
    let nodes = tree.node_correlations(fit.model().edges());
    let total: f64 = pairs(m).map(|(i, j)| nodes[(tree.parent(i), tree.parent(j))].powi(2)).sum();
    total / (m * (m - 1) / 2) as f64
}

/// For each inner edge, every branch at one end with every branch at the other; and for each edge
/// at a bound, the edge itself.
fn probes(fit: &Fit, tangent: &Tangent, k: &Matrix) -> Vec<Probe> {
    let (tree, count) = (fit.tree(), fit.tree().edges());
    let k_sides = tangent.times_sides(k);
    let lengths: Vec<f64> =
        (0..2 * count).map(|a| vector::dot(tangent.sides.col(a), k_sides.col(a))).collect();
    let mut all = Vec::new();
    let mut add = |edge, between, [a, b]: [usize; 2]| {
        let scale = 1.0 / (lengths[a] * lengths[b]).max(1e-200).sqrt();
        all.push(Probe { finding: EdgeFinding { edge, between }, sides: [a, b], scale });
    };
    (0..count)
        .filter(|&edge| fit.at_bound(edge))
        .for_each(|edge| add(edge, None, [edge, count + edge]));
    for edge in tree.inner_edges() {
        for (far, via) in tree.neighbours(tree.parent(edge)).filter(|&(_, via)| via != edge) {
            let side = if far == via { via } else { count + via };
            tree.children(edge).iter().for_each(|&near| add(edge, Some([near, far]), [near, side]));
        }
    }
    all
}
