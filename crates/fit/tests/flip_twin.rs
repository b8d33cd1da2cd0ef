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
    /// The inverse of the block that it observes, with zeros elsewhere; for items, the pairs' weights.
    precision: Matrix,
    leverage: f64,
    /// For items, the variance that the model gives each pair beyond what all rows show.
    unseen: Option<Matrix>,
}

fn gaussian_row(x: &[f64], sigma: &Matrix) -> RowScore {
    let m = x.len();
    let seen: Vec<usize> = (0..m).filter(|&i| !x[i].is_nan()).collect();
    let pick = Matrix::identity(m).select(&seen, &Vec::from_iter(0..m));
    let precision = pick.sandwich(&inverse(&sigma.block(&seen)));
    let x: Vec<f64> = x.iter().map(|&x| if x.is_nan() { 0.0 } else { x }).collect();
    let score = precision.times(&column(&x)).outer_square().plus(-1.0, &precision);
    RowScore { score, leverage: form(&x, &precision, &x).powi(2), precision, unseen: None }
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
    let polychoric = Polychoric::new(rows, SILENT).unwrap();
    let scores = polychoric.scores(fitted.implied()).unwrap();
    let weights = polychoric.likelihood(fitted.implied()).unwrap().expected;
    let score = |row: usize| RowScore {
        score: scores.sum(&[row]).unwrap(),
        precision: weights.clone(),
        leverage: 1.0,
        unseen: Some(scores.unseen.clone()),
    };
    (0..rows.n()).map(score).collect()
}

fn entrywise(a: &Matrix, b: &Matrix) -> Matrix {
    Matrix::from_fn(a.rows(), a.cols(), |i, j| a[(i, j)] * b[(i, j)])
}

/// The score that a move of Σ causes: K ∂Σ K, or for items each entry times its weight.
fn caused(fitted: &Fit, k: &Matrix, moved: &Matrix) -> Matrix {
    if fitted.estimate().items().is_empty() { k.sandwich(moved) } else { entrywise(k, moved) }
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
    by_edge.chain((fitted.estimate().items().len()..tree.leaves()).map(by_scale)).collect()
}

/// ½ tr(K ∂Σ K ∂Σ').
fn information(fitted: &Fit, directions: &[Matrix], k: &Matrix) -> Matrix {
    let entry = |a: usize, b: usize| 0.5 * directions[a].inner(&caused(fitted, k, &directions[b]));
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
    unseen: Vec<f64>,
}

fn units(rows: &[RowScore], fitted: &Fit) -> Units {
    let data = fitted.estimate();
    let (tree, m, n) = (fitted.tree(), fitted.tree().leaves(), rows.len());
    let k = total(rows.iter().map(|row| &row.precision)).scaled(1.0 / n as f64);
    let (directions, probes, are_items) =
        (directions(fitted), probes(fitted), rows[0].unseen.is_some());
    let sigma =
        if are_items { k.map(|w| if w > 0.0 { 1.0 / w } else { 0.0 }) } else { inverse(&k) };
    let lengths = if are_items { Matrix::identity(m) } else { k.clone() };
    let covariance = inverse(&information(fitted, &directions, &k));
    let (mut residuals, mut leverages) = (Vec::new(), Vec::new());
    for unit in data.units(256) {
        let mut g = total(unit.iter().map(|&a| &rows[a].score));
        let scores: Vec<f64> = directions.iter().map(|d| 0.5 * d.inner(&g)).collect();
        for (by, direction) in covariance.times(&column(&scores)).values().iter().zip(&directions) {
            g.add_scaled(-by, &caused(fitted, &k, direction));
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
        let of_pairs =
            pairs(m).map(|(i, j)| g[(i, j)] / (lengths[(i, i)] * lengths[(j, j)]).sqrt());
        let of_probe = |(_, [a, b]): &(usize, [Vec<f64>; 2])| {
            form(a, g, b) / (form(a, &lengths, a) * form(b, &lengths, b)).sqrt()
        };
        of_pairs.chain(probes.iter().map(of_probe)).collect()
    };
    let touch =
        |a: usize, b: usize| matches!(data.dependence(), Dependence::Blocks(_)) && a + 1 == b;
    let product = |a: usize, b: usize| match touch(a, b) {
        true => 0.0,
        false => 0.5 * residuals[a].inner(&caused(fitted, &sigma, &residuals[b])),
    };
    let unseen = rows[0].unseen.clone().unwrap_or(Matrix::zeros(m, m));
    let of_probe = |(_, sides): &(usize, [Vec<f64>; 2])| {
        let [a, b] = sides
            .each_ref()
            .map(|side| Vec::from_iter(side.iter().map(|x| x * x / vector::dot(side, side))));
        form(&a, &unseen, &b)
    };
    Units {
        unseen: pairs(m).map(|at| unseen[at]).chain(probes.iter().map(of_probe)).collect(),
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
        let z = |k: usize| {
            if squares[k] > 1e-6 * n as f64 {
                sum(k) / (squares[k] + sets[0].unseen[k]).sqrt()
            } else {
                0.0
            }
        };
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

/// Each row's log-likelihood's slope in the free edges, the logarithms of the scales and the means,
/// one row a column, after those parameters have moved by `moves`.
fn slopes(fitted: &Fit, rows: &Rows, has_means: bool, moves: &[f64]) -> Matrix {
    const STEP: f64 = 1e-5;
    let (tree, law, m) = (fitted.tree(), fitted.law(), rows.m());
    let free: Vec<usize> = (0..tree.edges()).filter(|&edge| !fitted.at_bound(edge)).collect();
    let sigma = |k: usize, by: f64| {
        let moved = |at: usize| moves.get(at).map_or(0.0, |own| own + by * f64::from(at == k));
        let mut edges = fitted.model().edges().to_vec();
        free.iter().enumerate().for_each(|(at, &edge)| edges[edge] += moved(at));
        let scales = Vec::from_iter(
            (0..m).map(|i| law.covariance[(i, i)].sqrt() * moved(free.len() + i).exp()),
        );
        tree.node_correlations(&edges).unwrap().block(&Vec::from_iter(0..m)).rescaled(&scales)
    };
    let here = sigma(0, 0.0);
    let directions = Vec::from_iter(
        (0..moves.len()).map(|k| sigma(k, STEP).plus(-1.0, &sigma(k, -STEP)).scaled(0.25 / STEP)),
    );
    if !fitted.estimate().items().is_empty() {
        let polychoric = Polychoric::new(rows, SILENT).unwrap();
        let scores = polychoric.scores(&here).unwrap();
        let each = Vec::from_iter((0..rows.n()).map(|row| scores.sum(&[row]).unwrap()));
        return Matrix::from_fn(moves.len(), rows.n(), |k, row| directions[k].inner(&each[row]));
    }
    let of_row = |row: &[f64]| {
        let mean = |i: usize| law.mean[i] + if has_means { moves[free.len() + m + i] } else { 0.0 };
        let x = Vec::from_iter((0..m).map(|i| row[i] - mean(i)));
        let RowScore { score, precision, .. } = gaussian_row(&x, &here);
        let pull = precision.times(&column(&x).map(|x| if x.is_nan() { 0.0 } else { x }));
        let slope = |k: usize| {
            k.checked_sub(free.len() + m).map_or(directions[k].inner(&score), |i| pull[(i, 0)])
        };
        Vec::from_iter((0..moves.len()).map(slope))
    };
    Matrix::from_vec(
        moves.len(),
        rows.n(),
        rows.observations().columns().flat_map(of_row).collect(),
    )
}

/// Checks the robust errors against a sandwich whose bread is the slopes' own slope.
fn assert_errors_equal_twin(what: &str, fitted: &Fit, rows: &Rows, has_means: bool) {
    const STEP: f64 = 1e-3;
    let (found, n) = (standard_errors(fitted, SILENT).unwrap(), rows.n());
    let count = directions(fitted).len() + if has_means { rows.m() } else { 0 };
    let at = |k: usize, by: f64| {
        slopes(
            fitted,
            rows,
            has_means,
            &Vec::from_iter((0..count).map(|at| by * f64::from(at == k))),
        )
    };
    let ones = Matrix::from_fn(n, 1, |_, _| 0.5 / STEP);
    let bends =
        (0..count).flat_map(|k| at(k, -STEP).plus(-1.0, &at(k, STEP)).times(&ones).into_values());
    let bends = Matrix::from_vec(count, count, bends.collect());
    let (bread, slopes) = (inverse(&bends.plus(1.0, &bends.transpose()).scaled(0.5)), at(0, 0.0));
    let units = fitted.estimate().units(usize::MAX);
    let scores = Matrix::from_fn(count, units.len(), |k, unit| {
        units[unit].iter().map(|&a| slopes[(k, a)]).sum::<f64>() * n as f64
            / (n - units[unit].len()) as f64
    });
    let sandwich = bread.sandwich(&scores.outer_square());
    for (k, edge) in (0..fitted.tree().edges()).filter(|&edge| !fitted.at_bound(edge)).enumerate() {
        let (ours, twin) = (found.robust[edge], sandwich[(k, k)].sqrt());
        assert!(
            ours.map_or(twin > 0.99, |ours| (ours / twin - 1.0).abs() < 5e-3),
            "{what}, edge {edge}: {ours:?} for {twin}"
        );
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
            let data = estimate(&rows, centring, dependence);
            let (what, fitted) = (format!("seed {seed}"), fit(&data, &tree, SILENT).unwrap());
            let scores = [continuous_rows(&rows, centring, &fitted)];
            bounds += usize::from(assert_equals_twin(&what, &fitted, &scores));
            assert_errors_equal_twin(
                &what,
                &fitted,
                &rows.standardised(centring).unwrap().0,
                centring == Centring::Estimated,
            );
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
            assert_errors_equal_twin(&what, &fitted, &rows, false);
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
