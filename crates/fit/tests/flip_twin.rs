//! The whole flip test and the standard errors against a slow, literal twin.
//!
//! The twin has no tree sweeps, no single precision and no tiles. It takes derivatives of Σ by
//! differences, inverts each row's own block, and makes the same flips one at a time.

use gltm_fit::*;
use gltm_linalg::{Cholesky, Eigen, Matrix, pairs, vector};
use gltm_stats::ordinal::Polychoric;
use gltm_stats::{Centring, PValue, Rows, SILENT, Sample, Seed};
use gltm_tree::{Model, Tree, numbered_names};

const SEED: u64 = 5;

fn inverse(matrix: &Matrix) -> Matrix {
    Cholesky::new(matrix).unwrap().inverse()
}

fn column(values: &[f64]) -> Matrix {
    Matrix::from_vec(values.len(), 1, values.to_vec())
}

fn form(a: &[f64], matrix: &Matrix, b: &[f64]) -> f64 {
    vector::dot(a, matrix.times(&column(b)).values())
}

fn total<'a>(matrices: impl IntoIterator<Item = &'a Matrix>) -> Matrix {
    matrices.into_iter().cloned().reduce(|sum, next| sum.plus(1.0, &next)).unwrap()
}

/// What one row contributes.
struct RowScore {
    score: Matrix,
    /// The inverse of the block that it observes, with zeros elsewhere.
    precision: Matrix,
    leverage: f64,
}

fn gaussian_row(x: &[f64], sigma: &Matrix) -> RowScore {
    let m = x.len();
    let seen: Vec<usize> = (0..m).filter(|&i| !x[i].is_nan()).collect();
    let pick = Matrix::identity(m).select(&seen, &Vec::from_iter(0..m));
    let precision = pick.sandwich(&inverse(&sigma.block(&seen)));
    let x: Vec<f64> = x.iter().map(|&x| if x.is_nan() { 0.0 } else { x }).collect();
    let score = precision.times(&column(&x)).outer_square().plus(-1.0, &precision);
    RowScore { score, leverage: form(&x, &precision, &x).powi(2), precision }
}

fn continuous_rows(rows: &Rows, centring: Centring, fitted: &Fit) -> Vec<RowScore> {
    let (law, standard) = (fitted.law(), rows.standardised(centring).unwrap().0);
    let score = |row: &[f64]| {
        let centred: Vec<f64> = row.iter().zip(&law.mean).map(|(x, mean)| x - mean).collect();
        gaussian_row(&centred, &law.covariance)
    };
    standard.observations().columns().map(score).collect()
}

fn item_rows(rows: &Rows, fitted: &Fit) -> Vec<RowScore> {
    let (polychoric, k) = (Polychoric::new(rows, SILENT).unwrap(), inverse(fitted.implied()));
    let misfit = polychoric.correlation().plus(-1.0, fitted.implied());
    let score = |row: usize| RowScore {
        score: k.sandwich(&polychoric.influence(&[row]).unwrap().plus(1.0, &misfit)),
        precision: k.clone(),
        leverage: 1.0,
    };
    (0..rows.n()).map(score).collect()
}

/// Rows √n R^½ Q with Q orthonormal and centred, each with its share of the rounding error.
fn invented_rows(sample: &Sample, fitted: &Fit, replicate: usize) -> Vec<RowScore> {
    let (m, n) = (sample.m(), sample.n());
    let mut stream = Seed(0).child("rows", replicate).stream(0);
    let noise = stream.normal_matrix(n, m);
    let noise = Matrix::from_fn(n, m, |a, i| noise[(a, i)] - vector::mean(noise.col(i)));
    let orthonormal = Cholesky::new(&noise.inner_square()).unwrap().whiten(noise.transpose());
    let root = Eigen::new(sample.correlation()).weighted_vectors(m, |v| (v * n as f64).sqrt());
    let rows = root.times(&orthonormal);
    let mut scores: Vec<_> = rows.columns().map(|x| gaussian_row(x, fitted.implied())).collect();
    if let Some(steps) = sample.rounding() {
        let mut error = |i, j| (n as f64).sqrt() * steps[(i, j)] * stream.uniform(-0.5, 0.5);
        let errors: Vec<Matrix> = (0..n).map(|_| Matrix::symmetric(m, &mut error)).collect();
        let mean = total(&errors).scaled(1.0 / n as f64);
        for (row, error) in scores.iter_mut().zip(&errors) {
            row.score.add_scaled(1.0, &row.precision.sandwich(&error.plus(-1.0, &mean)));
        }
    }
    scores
}

/// ∂Σ for each free edge and then for each scale.
fn directions(fitted: &Fit) -> Vec<Matrix> {
    let (tree, sigma) = (fitted.tree(), &fitted.law().covariance);
    let with = |edge: usize, value: f64| {
        let mut edges = fitted.model().edges().to_vec();
        edges[edge] = value;
        Model::new(tree.clone(), edges).unwrap().correlation().rescaled(&sigma.to_unit_diagonal().1)
    };
    let by_scale = |l| {
        let entry = |i, j| sigma[(i, j)] * (f64::from(i == l) + f64::from(j == l));
        Matrix::symmetric(tree.leaves(), entry)
    };
    let free = (0..tree.edges()).filter(|&edge| !fitted.at_bound(edge));
    let by_edge = free.map(|edge| with(edge, 1.0).plus(-1.0, &with(edge, 0.0)));
    by_edge.chain((0..tree.leaves()).map(by_scale)).collect()
}

/// ½ tr(K ∂Σ K ∂Σ').
fn information(directions: &[Matrix], k: &Matrix) -> Matrix {
    let entry = |a: usize, b: usize| 0.5 * directions[a].inner(&k.sandwich(&directions[b]));
    Matrix::symmetric(directions.len(), entry)
}

/// Each edge's probes aᵀGb, where a and b are the covariances of a branch's leaves with its top.
fn probes(fitted: &Fit) -> Vec<(usize, [Vec<f64>; 2])> {
    let (tree, scales) = (fitted.tree(), fitted.law().covariance.to_unit_diagonal().1);
    let nodes = fitted.model().node_correlations();
    let branch = |from: usize, next: usize| {
        let leaves = tree.branch(from, next);
        let entry = |i: usize| f64::from(leaves.contains(&i)) * scales[i] * nodes[(i, next)];
        (0..tree.leaves()).map(entry).collect::<Vec<f64>>()
    };
    let mut all = Vec::new();
    for edge in 0..tree.edges() {
        let parent = tree.parent(edge);
        if fitted.at_bound(edge) {
            all.push((edge, [branch(parent, edge), branch(edge, parent)]));
        }
        for &near in tree.children(edge) {
            let beyond = tree.neighbours(parent).filter(|&(far, _)| far != edge);
            all.extend(beyond.map(|(far, _)| (edge, [branch(edge, near), branch(parent, far)])));
        }
    }
    all
}

/// One set of units, with the fit's share removed from their scores.
struct Units {
    /// For each unit, the scores of the pairs and then of the probes.
    local: Vec<Vec<f64>>,
    gram: Matrix,
    weights: Vec<f64>,
}

fn units(rows: &[RowScore], fitted: &Fit) -> Units {
    let data = fitted.estimate();
    let (tree, m, n) = (fitted.tree(), fitted.tree().leaves(), rows.len());
    let k = total(rows.iter().map(|row| &row.precision)).scaled(1.0 / n as f64);
    let (directions, probes, sigma) = (directions(fitted), probes(fitted), inverse(&k));
    let covariance = inverse(&information(&directions, &k));
    let (mut residuals, mut leverages) = (Vec::new(), Vec::new());
    for unit in data.units(256) {
        let mut g = total(unit.iter().map(|&a| &rows[a].score));
        let scores: Vec<f64> = directions.iter().map(|d| 0.5 * d.inner(&g)).collect();
        for (by, direction) in covariance.times(&column(&scores)).values().iter().zip(&directions) {
            g.add_scaled(-by, &k.sandwich(direction));
        }
        let own: Vec<f64> = unit.iter().map(|&a| rows[a].leverage).collect();
        let concentration = vector::dot(&own, &own) / own.iter().sum::<f64>().powi(2);
        let span = n as f64 / data.independent_units() as f64;
        leverages.push((form(&scores, &covariance, &scores), (concentration * span).min(1.0)));
        residuals.push(g);
    }
    let nodes = fitted.model().node_correlations();
    let parents = pairs(m).map(|(i, j)| nodes[(tree.parent(i), tree.parent(j))].powi(2));
    let shared = vector::mean(&parents.collect::<Vec<f64>>());
    let all: f64 = leverages.iter().map(|leverage| leverage.0).sum();
    let weight = |&(leverage, concentration): &(f64, f64)| {
        let share = leverage / all * concentration;
        (1.0 / (1.0 - share) + shared * share).sqrt()
    };
    let local = |g: &Matrix| {
        let of_pairs = pairs(m).map(|(i, j)| g[(i, j)] / (k[(i, i)] * k[(j, j)]).sqrt());
        let of_probe = |(_, [a, b]): &(usize, [Vec<f64>; 2])| {
            form(a, g, b) / (form(a, &k, a) * form(b, &k, b)).sqrt()
        };
        of_pairs.chain(probes.iter().map(of_probe)).collect()
    };
    let touch =
        |a: usize, b: usize| matches!(data.dependence(), Dependence::Blocks(_)) && a + 1 == b;
    let product = |a: usize, b: usize| match touch(a, b) {
        true => 0.0,
        false => 0.5 * residuals[a].inner(&sigma.sandwich(&residuals[b])),
    };
    Units {
        local: residuals.iter().map(local).collect(),
        gram: Matrix::symmetric(residuals.len(), product),
        weights: leverages.iter().map(weight).collect(),
    }
}

/// The statistics under one choice of weighted signs.
struct Statistics {
    sum: f64,
    /// 0 where the fit determines the score.
    z: Vec<f64>,
}

/// The observed statistics, and then those of each flip.
fn flipped(sets: &[Units], n: usize, flips: usize) -> Vec<Statistics> {
    let (size, count) = (sets[0].local[0].len(), sets.len() as f64);
    let over_units = |term: &dyn Fn(&[f64]) -> f64| {
        sets.iter().flat_map(|set| &set.local).map(|unit| term(unit)).sum::<f64>() / count
    };
    let squares: Vec<f64> = (0..size).map(|k| over_units(&|unit| unit[k] * unit[k])).collect();
    let standardised = |sum: &dyn Fn(usize) -> f64| {
        let z =
            |k: usize| if squares[k] > 1e-6 * n as f64 { sum(k) / squares[k].sqrt() } else { 0.0 };
        (0..size).map(z).collect()
    };
    let sum = sets[0].gram.values().iter().sum();
    let mut all = vec![Statistics { sum, z: standardised(&|k| over_units(&|unit| unit[k])) }];
    for block in 0..flips / 256 {
        let set = &sets[block % sets.len()];
        let mut stream = Seed(SEED).child("flips", 0).stream(block);
        let bits: Vec<u32> = (0..8 * set.weights.len()).map(|_| stream.bits()).collect();
        for flip in 0..256 {
            let sign =
                |unit: usize| 1.0 - 2.0 * f64::from(bits[8 * unit + flip / 32] >> (flip % 32) & 1);
            let w: Vec<f64> = (0..set.weights.len()).map(|a| sign(a) * set.weights[a]).collect();
            let z = standardised(&|k| set.local.iter().zip(&w).map(|(unit, w)| w * unit[k]).sum());
            all.push(Statistics { sum: form(&w, &set.gram, &w), z });
        }
    }
    all
}

fn share_reaching(values: &[f64], bar: f64) -> f64 {
    values.iter().filter(|&&value| value >= bar).count() as f64 / values.len() as f64
}

/// Checks every number of a test, and says whether an edge was at its bound.
fn assert_equals_twin(what: &str, fitted: &Fit, sets: &[Vec<RowScore>]) -> bool {
    let (data, found) = (fitted.estimate(), test(fitted, &TestSettings::new(SEED)).unwrap());
    let sets: Vec<Units> = sets.iter().map(|rows| units(rows, fitted)).collect();
    let all = flipped(&sets, data.n(), found.flips);
    let (m, places): (usize, Vec<(usize, usize)>) = (data.m(), pairs(data.m()).collect());
    let largest = |z: &[f64]| z.iter().fold(0.0, |top: f64, z| top.max(z.abs()));
    let sums: Vec<f64> = all.iter().map(|one| one.sum).collect();
    let of_pairs: Vec<f64> = all.iter().map(|one| largest(&one.z[..places.len()])).collect();
    let of_edges: Vec<f64> = all.iter().map(|one| largest(&one.z[places.len()..])).collect();
    // Single precision may put a flip or two on the other side.
    let assert_p = |part: &str, ours: PValue, twin: f64| {
        let ours = ours.value();
        assert!((ours - twin).abs() < 3.5 / all.len() as f64, "{what}, {part}: {ours} for {twin}");
    };
    let adjusted = |largest: &[f64], z: f64| share_reaching(&[&[z], &largest[1..]].concat(), z);

    let weighted = |k: usize| {
        let kinds = [(&sums, 0.3), (&of_pairs, 0.55), (&of_edges, 0.15)];
        kinds
            .map(|(kind, share)| -share_reaching(kind, kind[k]) / share)
            .into_iter()
            .fold(f64::MIN, f64::max)
    };
    let combined: Vec<f64> = (0..all.len()).map(weighted).collect();
    assert_p("p", found.p_value, share_reaching(&combined, combined[0]));
    assert_p("sum", found.diffuse_p_value, share_reaching(&sums, sums[0]));

    let observed = &all[0].z;
    assert_eq!(found.pairs.len(), observed[..places.len()].iter().filter(|&&z| z != 0.0).count());
    for Finding { place, z, p_value } in &found.pairs {
        let twin = observed[places.iter().position(|pair| pair == place).unwrap()];
        assert!((z - twin).abs() < 1e-3, "{what}, {place:?}: {z} for {twin}");
        assert_p("pair", *p_value, adjusted(&of_pairs, twin.abs()));
    }
    let probes = probes(fitted);
    for edge in 0..fitted.tree().edges() {
        let own = probes.iter().zip(&observed[places.len()..]).filter(|(probe, _)| probe.0 == edge);
        let twin = largest(&own.map(|(_, &z)| z).collect::<Vec<f64>>());
        let ours = found.edges.iter().find(|finding| finding.place.edge == edge);
        assert!((ours.map_or(0.0, |ours| ours.z.abs()) - twin).abs() < 1e-3, "{what}, edge {edge}");
        ours.inspect(|ours| assert_p("edge", ours.p_value, adjusted(&of_edges, twin)));
    }
    let excess = |leaf: usize| {
        let root = |one: &Statistics| {
            let own = places.iter().zip(&one.z).filter(|((i, j), _)| [*i, *j].contains(&leaf));
            own.map(|(_, z)| z * z).sum::<f64>().cbrt()
        };
        let roots: Vec<f64> = all.iter().map(root).collect();
        let mean = vector::mean(&roots[1..]);
        let squares: Vec<f64> = roots[1..].iter().map(|root| (root - mean).powi(2)).collect();
        let spread = vector::mean(&squares).sqrt();
        roots.iter().map(|root| ((root - mean) / spread).max(0.0)).collect::<Vec<f64>>()
    };
    let leaves: Vec<Vec<f64>> = (0..m).map(excess).collect();
    let worst = |k: usize| leaves.iter().fold(0.0, |top: f64, leaf| top.max(leaf[k]));
    let of_leaves: Vec<f64> = (0..all.len()).map(worst).collect();
    assert_eq!(found.leaves.len(), m);
    for Finding { place, z, p_value } in &found.leaves {
        assert!((z - leaves[*place][0]).abs() < 5e-3, "{what}, leaf {place}");
        assert_p("leaf", *p_value, adjusted(&of_leaves, leaves[*place][0]));
    }
    (0..fitted.tree().edges()).any(|edge| fitted.at_bound(edge))
}

/// Checks the errors from the information and from the sandwich.
fn assert_errors_equal_twin(what: &str, fitted: &Fit, rows: &[RowScore], plain: bool) {
    let (found, directions) = (standard_errors(fitted, SILENT).unwrap(), directions(fitted));
    let each: Vec<Matrix> =
        rows.iter().map(|row| information(&directions, &row.precision)).collect();
    let bread = inverse(&total(&each));
    let units = fitted.estimate().units(usize::MAX);
    let scores = Matrix::from_fn(directions.len(), units.len(), |k, unit| {
        units[unit].iter().map(|&a| 0.5 * directions[k].inner(&rows[a].score)).sum()
    });
    let correction = units.len() as f64 / (units.len() - 1) as f64;
    let sandwich = bread.sandwich(&scores.outer_square()).scaled(correction);
    for (k, edge) in (0..fitted.tree().edges()).filter(|&edge| !fitted.at_bound(edge)).enumerate() {
        let usual = if plain { &bread } else { &sandwich };
        for (ours, twin) in [(found.usual[edge], usual), (found.robust[edge], &sandwich)] {
            assert!(
                (ours.unwrap() / twin[(k, k)].sqrt() - 1.0).abs() < 1e-5,
                "{what}, edge {edge}"
            );
        }
    }
}

/// A tree with nodes of several degrees, and rows from it or, for odd seeds, from another.
fn case(seed: u64, n: usize) -> (Tree, Rows) {
    let random = |seed| Tree::random(&numbered_names(7), Seed(seed)).unwrap();
    let tree = random(seed).collapse(|edge| edge == 8);
    let truth = if seed.is_multiple_of(2) { tree.clone() } else { random(seed + 50) };
    (tree, Model::random(truth, 0.6, 0.95, Seed(seed)).unwrap().simulate(n, Seed(seed)))
}

fn spoilt(rows: &Rows, change: impl Fn(f64) -> f64, one_gap_in: usize) -> Rows {
    let mut stream = Seed(1).stream(0);
    let mut spoil = |x: f64| if stream.below(one_gap_in) == 0 { f64::NAN } else { change(x) };
    let values = rows.observations().values().iter().map(|&x| spoil(x)).collect();
    Rows::new(rows.names(), values).unwrap()
}

fn estimate(rows: &Rows, centring: Centring, dependence: Dependence) -> Estimate {
    let settings = RowSettings { centring, dependence: Some(dependence), ..RowSettings::default() };
    Estimate::from_rows(rows.clone(), &settings, SILENT).unwrap()
}

fn dependences(n: usize) -> [Dependence; 3] {
    let uneven = (0..n).map(|row| row * row % 61).collect();
    [Dependence::Independent, Dependence::Clusters(uneven), Dependence::Blocks(7)]
}

#[test]
fn continuous_rows_with_and_without_gaps_merging_and_dependence() {
    let mut bounds = 0;
    for (seed, n, one_gap_in, centring) in [
        (0, 90, usize::MAX, Centring::Estimated),
        (1, 300, usize::MAX, Centring::Estimated),
        (2, 90, usize::MAX, Centring::KnownZero),
        (3, 120, 8, Centring::Estimated),
        (4, 300, 8, Centring::KnownZero),
    ] {
        let (tree, rows) = case(seed, n);
        let rows = spoilt(&rows, |x| x + 0.1, one_gap_in);
        for dependence in dependences(n) {
            let plain = dependence == Dependence::Independent;
            let data = estimate(&rows, centring, dependence);
            let (what, fitted) = (format!("seed {seed}"), fit(&data, &tree, SILENT).unwrap());
            let scores = [continuous_rows(&rows, centring, &fitted)];
            bounds += usize::from(assert_equals_twin(&what, &fitted, &scores));
            assert_errors_equal_twin(&what, &fitted, &scores[0], plain);
        }
    }
    assert!((1..15).contains(&bounds), "fits with and without an edge at its bound");
}

#[test]
fn items() {
    for (seed, n, one_gap_in) in [(0, 200, usize::MAX), (1, 300, 10)] {
        let (tree, rows) = case(seed, n);
        let rows = spoilt(&rows, |x| x.round().clamp(-1.0, 2.0), one_gap_in);
        for dependence in dependences(n) {
            let data = estimate(&rows, Centring::Estimated, dependence);
            let (what, fitted) = (format!("seed {seed}"), fit(&data, &tree, SILENT).unwrap());
            let scores = [item_rows(&rows, &fitted)];
            assert_equals_twin(&what, &fitted, &scores);
            assert_errors_equal_twin(&what, &fitted, &scores[0], false);
        }
    }
}

#[test]
fn exact_and_rounded_matrices() {
    for seed in 0..4 {
        let (tree, rows) = case(seed, 100);
        let exact = Sample::from_rows(&rows, Centring::Estimated).unwrap();
        let sample = if seed < 2 { exact } else { exact.rounded_to(0.05).unwrap() };
        let data = Estimate::from_matrix(&sample).unwrap();
        let fitted = fit(&data, &tree, SILENT).unwrap();
        let sets: Vec<_> =
            (0..8).map(|replicate| invented_rows(&sample, &fitted, replicate)).collect();
        assert_equals_twin(&format!("seed {seed}"), &fitted, &sets);
    }
}
