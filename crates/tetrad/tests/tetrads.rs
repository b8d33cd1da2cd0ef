//! Tetrad moments against the thesis and simulation, and the scan against a literal loop.

use gltm_linalg::simd::Level;
use gltm_stats::{SILENT, Wishart, tail};
use gltm_tetrad::*;
use gltm_tree::constraints::fours;
use gltm_tree::{Model, Paths, numbered_names};

/// The matrix of thesis 6.4.2.
fn sigma() -> Matrix {
    let rows = [
        [4.0, 2.1, 2.24, 3.15],
        [2.1, 9.0, 4.704, 6.615],
        [2.24, 4.704, 16.0, 14.4],
        [3.15, 6.615, 14.4, 25.0],
    ];
    Matrix::from_rows(&rows)
}

fn all_minors() -> Vec<Quartet> {
    let pairs = [[0, 1], [0, 2], [0, 3], [1, 2], [1, 3], [2, 3]];
    (0..6)
        .flat_map(|a| (a..6).map(move |b| [pairs[a][0], pairs[a][1], pairs[b][0], pairs[b][1]]))
        .collect()
}

fn simulated(m: usize, n: usize, seed: u64) -> (Model, Sample) {
    let tree = Tree::random(&numbered_names(m), Seed(seed)).unwrap().collapse(|edge| edge % 3 == 0);
    let model = Model::random(tree, 0.5, 0.9, Seed(seed)).unwrap();
    let sample = Sample::from_rows(&model.simulate(n, Seed(seed)), Centring::Estimated).unwrap();
    (model, sample)
}

#[test]
fn the_21_variances_of_the_thesis() {
    let printed = [
        40.5, 25.2, 41.3, 42.9, 65.3, 15.8, 141.3, 132.2, 90.2, 70.5, 127.0, 329.5, 73.4, 198.6,
        182.2, 603.1, 521.5, 285.9, 1333.9, 374.9, 1506.9,
    ];
    for (quartet, printed) in all_minors().into_iter().zip(printed) {
        assert!(
            (variance(&sigma(), 100, quartet, Form::Unbiased).unwrap() - printed).abs() <= 0.05,
            "{quartet:?}"
        );
    }
}

#[test]
fn the_covariance_of_the_three_tetrads() {
    let reference =
        Matrix::from_rows(&[[15.81, 6.42, -9.39], [6.42, 70.46, 64.04], [-9.39, 64.04, 73.42]]);
    let three = [[0, 1, 2, 3], [0, 2, 1, 3], [0, 3, 1, 2]];
    assert!(
        covariance(&sigma(), 100, &three, Form::Unbiased).unwrap().distance(&reference) <= 0.005
    );
    assert_eq!(
        statistic(&sigma(), 100, &three, Form::Unbiased).unwrap().1,
        2,
        "the third is redundant"
    );
}

#[test]
fn means_and_covariances_are_exact_at_six_degrees_of_freedom() {
    let (quartets, draws) = (all_minors(), 200_000);
    let (wishart, mut stream) = (Wishart::new(&sigma(), 6).unwrap(), Seed(1).stream(0));
    let samples: Vec<Matrix> = (0..draws).map(|_| wishart.draw_covariance(&mut stream)).collect();
    let truth: Vec<f64> = quartets.iter().map(|&quartet| sigma().minor(quartet)).collect();
    let errors = Matrix::from_fn(draws, 21, |k, q| {
        unbiased_minor(&samples[k], 6, quartets[q]).unwrap() - truth[q]
    });
    let exact = covariance(&sigma(), 6, &quartets, Form::Unbiased).unwrap();
    for a in 0..21 {
        assert!(
            errors.col(a).iter().sum::<f64>().abs() < 4.5 * (exact[(a, a)] * draws as f64).sqrt()
        );
        for b in 0..=a {
            let gaps = errors.col(a).iter().zip(errors.col(b)).map(|(x, y)| x * y - exact[(a, b)]);
            let (sum, squares) =
                gaps.fold((0.0, 0.0), |(sum, squares), gap| (sum + gap, squares + gap * gap));
            assert!(sum.abs() < 4.5 * f64::sqrt(squares), "{a} {b}");
        }
    }
}

#[test]
fn the_scan_equals_a_literal_loop_on_every_instruction_set() {
    for (seed, level) in (0..12).zip(Level::ALL.into_iter().cycle()) {
        level.set_as_limit();
        let (model, sample) = simulated(4 + 2 * seed as usize, 30, seed);
        let (paths, form) =
            (Paths::new(model.tree()), [Form::Unbiased, Form::Classical][seed as usize % 2]);
        for tree in [None, Some(model.tree())] {
            let all = fours(sample.m())
                .flat_map(|[a, b, c, d]| [[a, b, c, d], [a, c, b, d], [a, d, b, c]]);
            let implied = all.filter(|&quartet| tree.is_none() || paths.implies(quartet));
            let mut literal: Vec<Tetrad> = implied
                .map(|quartet| {
                    Tetrad::new(&sample, &quartet.map(|i| &sample.names()[i]), form).unwrap()
                })
                .collect();
            literal.sort_by(|a, b| b.z.abs().total_cmp(&a.z.abs()));
            assert_eq!(
                scan(&sample, tree, form, 7, SILENT).unwrap().worst,
                literal[..literal.len().min(7)]
            );
        }
    }
}

#[test]
fn units_and_signs_do_not_change_the_tests() {
    let (model, sample) = simulated(7, 200, 1);
    let scaled = sample.covariance().rescaled(&[1e-5, -3.0, 1.0, 2e6, -1.0, 7.0, 0.1]);
    let other = Sample::from_matrix(sample.names(), &scaled, 200, Centring::Estimated).unwrap();
    let basis: Vec<_> = complete_basis(model.tree()).collect();
    let both = |s: &Sample| {
        joint_test(s, &basis, Form::Unbiased).statistic
            + split_test(s, &["x1", "x4", "x5"]).unwrap().statistic
    };
    assert!((both(&sample) - both(&other)).abs() < 1e-8);
}

#[test]
fn bootstrap_p_values_are_uniform_under_the_true_matrix() {
    let p_value = |seed: u64| {
        let (model, sample) = simulated(6, 60, seed);
        let basis: Vec<_> = complete_basis(model.tree()).collect();
        let null =
            Sample::from_matrix(sample.names(), &model.correlation(), 60, Centring::Estimated);
        bootstrap(&sample, &basis, Form::Unbiased, &null.unwrap(), 99, Seed(seed), SILENT)
            .unwrap()
            .value()
    };
    let mut values: Vec<f64> = (0..400).map(p_value).collect();
    assert!(tail::kolmogorov_distance(&mut values, |p| p) < 0.01 + 2.23 / 20.0);
}
