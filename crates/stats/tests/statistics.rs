//! Samplers against their laws, and estimators against literal twins and simulation.

use gltm_linalg::simd::Level;
use gltm_linalg::{Cholesky, Matrix, vector};
use gltm_stats::gaps::{Gaussian, Patterns};
use gltm_stats::ordinal::Polychoric;
use gltm_stats::{
    Centring, Largest, Moments, Rows, SILENT, Sample, SampleError, Seed, Wishart, tail,
};
use rand::SeedableRng;
use rand_distr::Distribution;

/// Kolmogorov's distance exceeds this over √n once in 10,000 samples.
const KOLMOGOROV: f64 = 2.23;

fn assert_count(count: usize, expected: f64, what: &str) {
    assert!(
        (count as f64 - expected).abs() < 4.5 * expected.sqrt() + 1.0,
        "{what}: {count} for {expected}"
    );
}

#[test]
fn normal_variates_follow_their_law_into_the_tails() {
    let (mut stream, mut values) = (Seed(1).stream(0), vec![0.0; 1 << 20]);
    let (limits, mut beyond, rounds) = ([3.0, 4.0, 4.5, 5.0], [[0; 2]; 4], 64);
    for _ in 0..rounds {
        stream.fill_normal(&mut values);
        for value in values.iter().filter(|value| value.abs() > 3.0) {
            let passed = limits.iter().filter(|&&limit| value.abs() > limit).count();
            beyond[..passed].iter_mut().for_each(|sides| sides[usize::from(*value > 0.0)] += 1);
        }
    }
    for (limit, sides) in limits.into_iter().zip(beyond) {
        let expected = tail::normal(limit) * (rounds * values.len()) as f64;
        sides.into_iter().for_each(|count| assert_count(count, expected, "normal tail"));
    }
    // The two variates of one transform lie 128 apart, and must be independent.
    let n = values.len() as f64;
    for power in [1, 2] {
        let centred: Vec<f64> =
            values.iter().map(|z| z.powi(power) - f64::from(power - 1)).collect();
        assert!(
            vector::dot(&centred[128..], &centred[..centred.len() - 128]).abs() < 9.0 * n.sqrt()
        );
    }
    assert!(tail::kolmogorov_distance(&mut values, |z| tail::normal(-z)) < KOLMOGOROV / n.sqrt());
}

#[test]
fn chi_square_variates_follow_their_law_and_match_rand_distr() {
    for dof in [0.4, 1.0, 2.0, 3.0, 10.0, 301.0, 1e5] {
        let mut values = vec![0.0; 400_000];
        Seed(2).stream(dof as usize).fill_chi_square(dof, &mut values);
        let n = values.len() as f64;
        let mut areas: Vec<f64> = values.iter().map(|&x| tail::chi_square(x, dof)).collect();
        assert!(tail::kolmogorov_distance(&mut areas, |p| p) < KOLMOGOROV / n.sqrt(), "{dof}");
        assert_count(areas.iter().filter(|&&p| p < 2e-4).count(), 2e-4 * n, "upper tail");
        assert_count(areas.iter().filter(|&&p| p > 1.0 - 2e-4).count(), 2e-4 * n, "lower tail");

        let rng = rand_chacha::ChaCha8Rng::seed_from_u64(3);
        let mut oracle: Vec<f64> =
            rand_distr::ChiSquared::new(dof).unwrap().sample_iter(rng).take(400_000).collect();
        oracle.sort_unstable_by(f64::total_cmp);
        let share_below = |x: f64| oracle.partition_point(|&y| y <= x) as f64 / n;
        assert!(
            tail::kolmogorov_distance(&mut values, share_below) < KOLMOGOROV * (2.0 / n).sqrt()
        );
    }
}

#[test]
fn variates_are_the_same_bits_on_every_instruction_set() {
    let draws = Level::ALL.map(|level| {
        level.set_as_limit();
        let (mut stream, mut values) = (Seed(4).stream(0), vec![0.0; 2000]);
        stream.fill_normal(&mut values[..777]);
        stream.fill_chi_square(2.5, &mut values[777..]);
        values
    });
    assert!(draws[0] == draws[1] && draws[1] == draws[2]);
}

#[test]
fn wishart_draws_have_the_right_mean_and_variance() {
    let sigma = Matrix::from_rows(&[[2.0, 0.6, 0.0], [0.6, 1.0, -0.3], [0.0, -0.3, 1.0]]);
    for dof in [2, 12] {
        let (wishart, mut stream) = (Wishart::new(&sigma, dof).unwrap(), Seed(5).stream(0));
        let errors: Vec<f64> =
            (0..100_000).map(|_| wishart.draw_covariance(&mut stream)[(1, 2)] + 0.3).collect();
        let variance = 1.09 / dof as f64;
        assert!(vector::mean(&errors).abs() < 4.0 * (variance / 1e5).sqrt());
        assert!(
            (vector::dot(&errors, &errors) / 1e5 / variance - 1.0).abs()
                < 4.0 * (6.0f64 / 1e5).sqrt()
        );
    }
}

#[test]
fn tail_areas_match_scipy() {
    assert!((tail::noncentral_chi_square(85.306, 24.0, 40.0) - 0.07800402223).abs() < 1e-9);
    assert!((tail::noncentral_chi_square(31254.0, 4743.0, 26000.0) - 0.065119).abs() < 1e-4);
    assert!((tail::student(2.0, 7.0) - 0.042809664281).abs() < 1e-10);
    assert_eq!(tail::chi_square(0.0, 0.0), 1.0);
}

#[test]
fn moments_survive_blocks_and_a_huge_offset() {
    let small = Seed(6).stream(0).normal_matrix(2, 20_001);
    let literal = |i: usize, j: usize| {
        let mean = |k: usize| small.columns().map(|x| x[k]).sum::<f64>() / 20_001.0;
        let (a, b) = (mean(i), mean(j));
        small.columns().map(|x| (x[i] - a) * (x[j] - b)).sum()
    };
    let moments = Moments::of(&small.map(|x| x + 1e9));
    assert!(moments.scatter().distance(&Matrix::symmetric(2, literal)) < 1e-2);
}

#[test]
fn faulty_samples_name_their_cause() {
    let base = Seed(7).stream(0).normal_matrix(3, 30);
    let with_fourth = |n: usize, fourth: &dyn Fn(&[f64]) -> f64| {
        let values = base.columns().take(n).flat_map(|x| [x[0], x[1], x[2], fourth(x)]).collect();
        Sample::from_rows(&Rows::new(&["a", "b", "c", "d"], values).unwrap(), Centring::Estimated)
    };
    assert_eq!(with_fourth(30, &|_| 0.1).unwrap_err(), SampleError::Constant("d".into()));
    let sum = SampleError::Collinear { name: "d".into(), parts: vec!["a".into(), "c".into()] };
    assert_eq!(with_fourth(30, &|x| x[0] - 3.0 * x[2]).unwrap_err(), sum);
    assert!(with_fourth(4, &|x| x[0] * x[1]).is_ok(), "singular only for want of rows");
    assert!(with_fourth(4, &|x| 2.0 * x[1]).is_err(), "a copy is never right");
}

#[test]
fn the_largest_do_not_depend_on_order() {
    let mut items: Vec<usize> = (0..500).collect();
    Seed(8).stream(0).shuffle(&mut items);
    let mut largest = Largest::new(3);
    items.iter().for_each(|&item| largest.offer((item % 50) as f64, item));
    assert_eq!(largest.into_sorted(), [(49.0, 49), (49.0, 99), (49.0, 149)]);
}

#[test]
fn the_likelihood_with_gaps_is_that_of_each_observed_block() {
    let mut stream = Seed(9).stream(0);
    let covariance = stream.normal_matrix(4, 8).outer_square();
    let law = Gaussian { mean: vec![0.1, -0.2, 0.3, 0.0], covariance };
    let values = (0..800).map(|_| if stream.below(5) == 0 { f64::NAN } else { stream.normal() });
    let rows = Rows::new(&["a", "b", "c", "d"], values.collect()).unwrap();
    let of_row = |row: &[f64]| {
        let seen: Vec<usize> = (0..4).filter(|&i| !row[i].is_nan()).collect();
        let factor = Cholesky::new(&law.covariance.block(&seen)).unwrap();
        let x: Vec<f64> = seen.iter().map(|&i| row[i] - law.mean[i]).collect();
        let constant = seen.len() as f64 * std::f64::consts::TAU.ln();
        -0.5 * (constant + factor.log_det() + vector::dot(&x, &factor.solve_vector(&x)))
    };
    let literal: f64 = rows.observations().columns().map(of_row).sum();
    let step = Patterns::new(rows, Centring::Estimated).step(&law).unwrap();
    assert!((step.log_likelihood - literal).abs() < 1e-8);
}

#[test]
fn polychoric_estimates_are_unbiased_and_their_influence_gives_their_variance() {
    let (n, rho, runs) = (1500, 0.6f64, 600);
    let (mut errors, mut predicted) = (Vec::new(), Vec::new());
    for run in 0..runs {
        let mut stream = Seed(10).stream(run);
        let mut row = || {
            let x = stream.normal();
            let y = rho * x + (1.0 - rho * rho).sqrt() * stream.normal();
            let cut =
                |value: f64, cuts: &[f64]| cuts.iter().filter(|&&cut| value > cut).count() as f64;
            let gap = if stream.below(5) == 0 { f64::NAN } else { 0.0 };
            [cut(x, &[0.0, 0.6, 1.2]), cut(y, &[-1.3, -0.4]) + gap]
        };
        let rows = Rows::new(&["x", "y"], (0..n).flat_map(|_| row()).collect()).unwrap();
        let found = Polychoric::new(&rows, SILENT).unwrap();
        errors.push(found.correlation()[(0, 1)] - rho);
        if run < 20 {
            predicted.push(
                (0..n).map(|a| (found.influence(&[a]).unwrap()[(0, 1)] / n as f64).powi(2)).sum(),
            );
        }
    }
    let (variance, runs) = (vector::mean(&predicted), runs as f64);
    assert!(vector::mean(&errors).abs() < 4.0 * (variance / runs).sqrt());
    assert!(
        (vector::dot(&errors, &errors) / runs / variance - 1.0).abs() < 4.0 * (2.0 / runs).sqrt()
    );
}
