//! The separable analysis against the explicit one, and its tests against their laws.

use gltm_cva::{Axis, Cva, Matrix, Observations, Seed, homogeneity, mardia};
use gltm_linalg::{Cholesky, Eigen, vector};
use gltm_stats::{Moments, SILENT, tail};

/// Unequal groups with random means. Each observation's columns are strongly dependent.
fn simulated((f, t): (usize, usize), sizes: &[usize], seed: u64) -> (Vec<f64>, Vec<usize>) {
    let mut stream = Seed(seed).stream(0);
    let (means, mut values) = (stream.normal_matrix(f * t, sizes.len()), Vec::new());
    let groups: Vec<usize> = (0..sizes.len()).flat_map(|group| vec![group; sizes[group]]).collect();
    for &group in &groups {
        let shared = stream.normal_matrix(f, 1);
        values.extend(
            (0..f * t).map(|k| means[(k, group)] + 2.0 * shared[(k / t, 0)] + stream.normal()),
        );
    }
    (values, groups)
}

#[test]
fn it_equals_ordinary_cva_on_the_kronecker_matrices() {
    let (f, t) = (3, 4);
    let (values, groups) = simulated((f, t), &[5, 9, 4, 12], 1);
    let mean_of = |keep: &dyn Fn(usize) -> bool| {
        let chosen: Vec<f64> = values
            .chunks(f * t)
            .zip(&groups)
            .filter(|(_, g)| keep(**g))
            .flat_map(|(x, _)| x.to_vec())
            .collect();
        Moments::of(&Matrix::from_vec(f * t, chosen.len() / (f * t), chosen)).mean().to_vec()
    };
    let as_matrix = |x: &[f64]| Matrix::from_fn(f, t, |i, j| x[i * t + j]);
    let grand = mean_of(&|_| true);
    let kronecker = |deviation: &dyn Fn(&[f64], Matrix) -> Matrix| {
        let (mut first, mut second) = (Matrix::zeros(f, f), Matrix::zeros(t, t));
        for (x, &group) in values.chunks(f * t).zip(&groups) {
            let d = deviation(x, as_matrix(&mean_of(&|g| g == group)));
            first.add_scaled(1.0, &d.times_t(&d));
            second.add_scaled(1.0, &d.t_times(&d));
        }
        Matrix::symmetric(f * t, |a, b| first[(a / t, b / t)] * second[(a % t, b % t)])
    };
    let within = kronecker(&|x, mean| as_matrix(x).plus(-1.0, &mean));
    let between = kronecker(&|_, mean| mean.plus(-1.0, &as_matrix(&grand)));
    let white = Cholesky::new(&within).unwrap().lower_inverse().transpose();
    let eigen = Eigen::new(&white.sandwich(&between));
    let (variates, total) = (white.times(&eigen.vectors), eigen.values.iter().sum::<f64>());

    let observations = Observations::new(values.clone(), (f, t), groups.clone()).unwrap();
    let cva = Cva::new(&observations).unwrap();
    let scores = cva.scores(&observations, f * t).unwrap().transpose();
    for k in 0..f * t {
        assert!((cva.components[k].share - eigen.values[k] / total).abs() < 1e-12);
        let score =
            |x: &[f64]| vector::dot(variates.col(k), x) - vector::dot(variates.col(k), &grand);
        let (literal, ours): (Vec<f64>, _) =
            (values.chunks(f * t).map(score).collect(), scores.col(k));
        let cosine = vector::dot(&literal, ours)
            / (vector::dot(&literal, &literal) * vector::dot(ours, ours)).sqrt();
        assert!(cosine.abs() > 1.0 - 1e-9, "component {k}");
    }
}

#[test]
fn constant_and_repeated_points_and_the_order_of_rows_change_nothing() {
    let (values, groups) = simulated((1, 4), &[8, 6, 7], 2);
    let scores = |values: Vec<f64>, points: usize, groups: Vec<usize>| {
        let observations = Observations::new(values, (1, points), groups).unwrap();
        let cva = Cva::new(&observations).unwrap();
        assert_eq!((cva.directions[1].rank, cva.components.len()), (4, 2));
        cva.scores(&observations, 2).unwrap()
    };
    let plain = scores(values.clone(), 4, groups.clone());
    let padded =
        values.chunks(4).flat_map(|x| [0.1, x[0], x[1], x[2], x[3], x[0] - x[1]]).collect();
    assert!(scores(padded, 6, groups.clone()).map(f64::abs).distance(&plain.map(f64::abs)) < 1e-8);
    let reversed = scores(
        values.rchunks(4).flatten().copied().collect(),
        4,
        groups.into_iter().rev().collect(),
    );
    assert!(reversed.select_columns((0..21).rev()).distance(&plain) < 1e-10);
}

/// M depends on Fisher's (1936) iris data only through each species' scatter matrix, here in mm².
#[test]
fn boxs_m_of_the_iris_data() {
    let scatters = [
        [
            [608.82, 486.16, 80.14, 50.62],
            [486.16, 704.08, 57.32, 45.56],
            [80.14, 57.32, 147.78, 29.74],
            [50.62, 45.56, 29.74, 54.42],
        ],
        [
            [1305.52, 417.40, 896.20, 273.32],
            [417.40, 482.50, 405.00, 201.90],
            [896.20, 405.00, 1082.00, 358.20],
            [273.32, 201.90, 358.20, 191.62],
        ],
        [
            [1981.28, 459.44, 1486.12, 240.56],
            [459.44, 509.62, 349.76, 233.38],
            [1486.12, 349.76, 1492.48, 239.24],
            [240.56, 233.38, 239.24, 369.62],
        ],
    ];
    let rows = |scatter: &[[f64; 4]; 4]| {
        // Contrasts that are orthonormal and centred carry exactly this scatter.
        let contrasts = Matrix::from_fn(4, 50, |i, a| {
            f64::from(a / 2 == i) * if a % 2 == 0 { 0.5f64.sqrt() } else { -(0.5f64.sqrt()) }
        });
        Cholesky::new(&Matrix::from_rows(scatter)).unwrap().lower().times(&contrasts).into_values()
    };
    let iris = Observations::new(
        scatters.iter().flat_map(rows).collect(),
        (1, 4),
        (0..150).map(|a| a / 50).collect(),
    )
    .unwrap();
    let found = homogeneity(&iris, Axis::Second, 9, Seed(1), SILENT).unwrap().unwrap().overall;
    assert!(
        (found.statistic - 146.663).abs() < 5e-4
            && (found.chi_square - 140.943).abs() < 5e-4
            && found.df == 20,
        "{found:?}"
    );
}

#[test]
fn permutation_p_values_are_uniform_despite_dependent_columns_and_find_a_wider_group() {
    let test = |seed: u64, wider: f64| {
        let (mut values, groups) = simulated((3, 5), &[20, 12, 30], seed);
        values[..20 * 15].iter_mut().for_each(|x| *x *= wider);
        homogeneity(
            &Observations::new(values, (3, 5), groups).unwrap(),
            Axis::First,
            99,
            Seed(seed),
            SILENT,
        )
        .unwrap()
        .unwrap()
    };
    let mut values: Vec<f64> =
        (0..400).map(|seed| test(seed, 1.0).overall.p_value.value()).collect();
    assert!(tail::kolmogorov_distance(&mut values, |p| p) < 0.01 + 2.23 / 20.0);
    assert!(test(1, 3.0).against_rest[0].unwrap().p_value <= 0.01);
}

#[test]
fn mardias_p_values_are_uniform_and_find_skew() {
    for (m, n) in [(5, 12), (2, 40)] {
        let sample = |seed: u64| Seed(seed).child("sample", 0).stream(0).normal_matrix(m, n);
        let mut values: Vec<f64> = (0..400)
            .map(|seed| mardia(&sample(seed), 99, Seed(seed)).unwrap().skewness_p_value.value())
            .collect();
        assert!(tail::kolmogorov_distance(&mut values, |p| p) < 0.01 + 2.23 / 20.0);
    }
    let skewed = Seed(1).stream(0).normal_matrix(3, 100).map(f64::exp);
    assert!(mardia(&skewed, 999, Seed(2)).unwrap().skewness_p_value <= 0.001);
}
