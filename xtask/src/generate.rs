//! Simulated data of every kind that gltm claims to handle.

use gltm_analysis::{Curves, Dataset};
use gltm_linalg::{Cholesky, Matrix};
use gltm_stats::{Centring, Rows, Sample, Seed, Stream};
use gltm_tree::{Model, Tree, numbered_names};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Shape {
    Random,
    Star,
    Caterpillar,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Edges {
    Uniform(f64, f64),
    /// A third of them U(−0.1, 0.1), the rest as usual.
    NearZero,
    /// One leaf's and half of the inner ones at 1, the rest as usual.
    AtOne,
}

pub const USUAL: Edges = Edges::Uniform(0.5, 0.9);

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Law {
    Gaussian,
    /// Multivariate t on six degrees of freedom.
    Heavy,
    /// Exponential noise at every node.
    Skewed,
    /// AR(1) with coefficient 0.5, and no flag.
    Serial,
    /// Clusters of ten rows that share half their variance.
    Clustered,
    Matrix,
    /// A correlation matrix at two decimals.
    Rounded,
    /// Five-point items, skewed in turn to the left and the right.
    Items,
}

/// A tenth of the cells missing.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Gaps {
    None,
    CompletelyAtRandom,
    /// Only in the rows whose first variable, which has no gaps, is above its median.
    GivenFirst,
}

pub fn model(m: usize, shape: Shape, edges: Edges, seed: Seed) -> Model {
    let names = numbered_names(m);
    let tree = match shape {
        Shape::Random => Tree::random(&names, seed),
        Shape::Star => Tree::star(&names),
        Shape::Caterpillar => Tree::caterpillar(&names),
    };
    let (tree, mut stream) = (tree.expect("three leaves"), seed.child("edges", 1).stream(0));
    let edge = |edge: usize| match edges {
        Edges::Uniform(low, high) => stream.uniform(low, high),
        Edges::NearZero if stream.below(3) == 0 => stream.uniform(-0.1, 0.1),
        Edges::AtOne if edge == 0 || (edge >= m && stream.below(2) == 0) => 1.0,
        _ => stream.uniform(0.5, 0.9),
    };
    let edges = (0..tree.edges()).map(edge).collect();
    Model::new(tree, edges).expect("correlations")
}

/// Gaussian rows with any correlations, one after another.
pub fn gaussian(r: &Matrix, n: usize, stream: &mut Stream) -> Vec<f64> {
    Cholesky::new(r)
        .expect("positive definite")
        .lower()
        .times(&stream.normal_matrix(r.rows(), n))
        .into_values()
}

/// Two factors that correlate at 0.3, on both of which every third variable loads: no tree fits.
pub fn cross_loaded(m: usize) -> Matrix {
    let loadings = Matrix::from_fn(2, m, |factor, i| match i % 3 {
        2 if i % 2 == 1 && factor == 1 => -0.5,
        2 => 0.5,
        own => 0.75 * f64::from(own == factor),
    });
    let common = loadings.sandwich(&Matrix::from_rows(&[[1.0, 0.3], [0.3, 1.0]]));
    Matrix::symmetric(m, |i, j| if i == j { 1.0 } else { common[(i, j)] })
}

pub fn rows(model: &Model, n: usize, law: Law, gaps: Gaps, seed: Seed) -> Rows {
    let (m, mut stream) = (model.tree().leaves(), seed.child("rows", 1).stream(0));
    let fill = |stream: &mut Stream, noise: &mut [f64]| match law {
        Law::Skewed => {
            stream.fill_chi_square(2.0, noise);
            noise.iter_mut().for_each(|x| *x = *x / 2.0 - 1.0);
        }
        _ => stream.fill_normal(noise),
    };
    let mut values = model.draw(n, &mut stream, fill);
    match law {
        Law::Heavy => values.chunks_mut(m).for_each(|row| {
            let scale = (6.0 / stream.chi_square(6.0)).sqrt();
            row.iter_mut().for_each(|x| *x *= scale);
        }),
        Law::Serial => (m..values.len())
            .for_each(|k| values[k] = 0.5 * values[k - m] + 0.75f64.sqrt() * values[k]),
        Law::Clustered => {
            let shared = model.draw(n.div_ceil(10), &mut stream, fill);
            (0..values.len()).for_each(|k| values[k] += shared[k / m / 10 * m + k % m]);
        }
        Law::Items => values.iter_mut().enumerate().for_each(|(k, x)| {
            let towards = if (k % m).is_multiple_of(2) { *x } else { -*x };
            let level = [0.0, 0.6, 1.1, 1.6].iter().filter(|&&cut| towards > cut).count() as f64;
            *x = if (k % m).is_multiple_of(2) { 1.0 + level } else { 5.0 - level };
        }),
        _ => (),
    }
    punch(&mut values, m, gaps, if law == Law::Items { 1.0 } else { 0.0 }, &mut stream);
    Rows::new(model.tree().names(), values).expect("finite values")
}

pub fn punch(values: &mut [f64], m: usize, gaps: Gaps, median: f64, stream: &mut Stream) {
    for row in values.chunks_mut(m) {
        let (first, chance) = match gaps {
            Gaps::CompletelyAtRandom => (0, 0.1),
            Gaps::GivenFirst if row[0] > median => (1, 0.2 * m as f64 / (m - 1) as f64),
            _ => continue,
        };
        row[first..]
            .iter_mut()
            .filter(|_| stream.uniform(0.0, 1.0) < chance)
            .for_each(|x| *x = f64::NAN);
    }
}

/// The rows as the command line would receive them; `None` if it would refuse them.
pub fn dataset(rows: Rows, law: Law) -> Option<Dataset> {
    let sample = || Sample::from_rows(&rows, Centring::Estimated).ok();
    match law {
        Law::Matrix => sample().map(Dataset::matrix),
        Law::Rounded => {
            let rounded = sample()?.correlation().map(|r| (r * 100.0).round() / 100.0);
            let sample =
                Sample::from_matrix(rows.names(), &rounded, rows.n(), Centring::Estimated).ok()?;
            Some(Dataset::matrix(sample.rounded_to(0.01).ok()?))
        }
        Law::Clustered => {
            let clusters = (0..rows.n()).map(|row| (row / 10).to_string()).collect();
            Dataset::rows(rows).with_clusters(clusters).ok()
        }
        _ => Some(Dataset::rows(rows)),
    }
}

/// Two observations for each unit and group. Each has two smooth patterns and white noise. The
/// first pattern separates the groups most, and its weights correlate between groups as `leading`
/// says; the second's correlate as no tree does.
pub fn curves(
    groups: &[String],
    leading: &Matrix,
    units: usize,
    (f, t): (usize, usize),
    seed: Seed,
) -> Curves {
    let leading = gaussian(leading, units, &mut seed.child("leading", 0).stream(0));
    curves_with(groups, leading, (f, t), seed)
}

/// The same with the first pattern's weights given, unit after unit.
pub fn curves_with(
    groups: &[String],
    leading: Vec<f64>,
    (f, t): (usize, usize),
    seed: Seed,
) -> Curves {
    let (m, mut stream) = (groups.len(), seed.child("curves", 0).stream(0));
    let units = leading.len() / m;
    let weights = [leading, gaussian(&cross_loaded(m), units, &mut stream)];
    let wave = |pattern: usize, point: usize, points: usize| {
        if points == 1 {
            1.0
        } else {
            (std::f64::consts::PI * (pattern + 1) as f64 * (point as f64 + 0.5) / points as f64)
                .sin()
        }
    };
    let mut curves = Curves {
        values: Vec::new(),
        shape: (f, t),
        groups: Default::default(),
        units: None,
        notes: Vec::new(),
    };
    for cell in (0..units * m).flat_map(|cell| [cell; 2]) {
        let place = (cell % m) as f64 - (m - 1) as f64 / 2.0;
        let sizes = [1.5 * place + weights[0][cell], 0.4 * place * place + weights[1][cell]];
        for k in 0..f * t {
            let smooth: f64 = (0..2)
                .map(|pattern| sizes[pattern] * wave(pattern, k / t, f) * wave(pattern, k % t, t))
                .sum();
            curves.values.push(smooth + stream.normal());
        }
        curves.groups.push(&groups[cell % m]);
        curves.units.get_or_insert_default().push(&format!("u{}", cell / m + 1));
    }
    curves
}

/// The tree that [`frequencies`] drift down.
pub const POPULATIONS: &str = "((((A,B),(C,D)),((E,F),G)),H);";

/// Sampled allele frequencies at the common ones of so many sites. C takes `share` from the edge above E.
pub fn frequencies(sites: usize, share: f64, seed: Seed) -> Rows {
    const ALLELES: usize = 20;
    let mut stream = seed.child("drift", 0).stream(0);
    let drifts: [f64; 14] = std::array::from_fn(|_| stream.uniform(0.01, 0.08));
    let mut values = Vec::new();
    for _ in 0..sites {
        let root = beta(0.5, 0.5, &mut stream);
        let mut step = |from: f64, drift: f64| {
            let size = (1.0 - drift) / drift;
            beta(from * size, (1.0 - from) * size, &mut stream)
        };
        let [inside, h] = [0, 1].map(|edge| step(root, drifts[edge]));
        let [left, right] = [2, 3].map(|edge| step(inside, drifts[edge]));
        let [ab, cd] = [4, 5].map(|edge| step(left, drifts[edge]));
        let [ef, g] = [6, 7].map(|edge| step(right, drifts[edge]));
        let ([a, b], [c, d]) = (
            [8, 9].map(|edge| step(ab, drifts[edge])),
            [10, 11].map(|edge| step(cd, drifts[edge])),
        );
        let source = step(ef, drifts[12] / 2.0);
        let (e, f) = (step(source, drifts[12] / 2.0), step(ef, drifts[13]));
        let sampled = [a, b, (1.0 - share) * c + share * source, d, e, f, g, h].map(|frequency| {
            (0..ALLELES).filter(|_| stream.uniform(0.0, 1.0) < frequency).count() as f64
                / ALLELES as f64
        });
        if (0.05..=0.95).contains(&gltm_linalg::vector::mean(&sampled)) {
            values.extend(sampled);
        }
    }
    Rows::new(&["A", "B", "C", "D", "E", "F", "G", "H"], values).expect("finite values")
}

fn beta(a: f64, b: f64, stream: &mut Stream) -> f64 {
    let [x, y] = [a, b].map(|shape| if shape > 0.0 { stream.chi_square(2.0 * shape) } else { 0.0 });
    x / (x + y)
}

/// Rows as CSV, with empty cells for gaps.
pub fn csv(rows: &Rows, decimals: usize) -> String {
    let cell = |x: &f64| if x.is_nan() { String::new() } else { format!("{x:.decimals$}") };
    let lines = rows
        .observations()
        .columns()
        .map(|row| row.iter().map(cell).collect::<Vec<String>>().join(",") + "\n");
    rows.names().join(",") + "\n" + &lines.collect::<String>()
}
