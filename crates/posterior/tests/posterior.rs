//! The lane-wise path against literal twins, and its invariances.

use gltm_linalg::Cholesky;
use gltm_linalg::simd::Level;
use gltm_posterior::indicators::{all_positive, quartet_by_ratios, quartet_by_signs, tripod};
use gltm_posterior::*;
use gltm_stats::{Wishart, tail};
use gltm_tree::constraints::{fours, triples};
use gltm_tree::{Model, Paths, numbered_names};

fn simulated(m: usize, n: usize, low: f64, seed: u64) -> (Tree, Rows) {
    let tree = Tree::random(&numbered_names(m), Seed(seed)).unwrap();
    (tree.clone(), Model::random(tree, low, 0.9, Seed(seed)).unwrap().simulate(n, Seed(seed)))
}

fn sample(rows: &Rows) -> Sample {
    Sample::from_rows(rows, Centring::Estimated).unwrap()
}

fn assert_close(a: Share, b: Share) {
    let p = (a.probability() + b.probability()) / 2.0;
    let error = (p * (1.0 - p) * (1.0 / a.draws as f64 + 1.0 / b.draws as f64)).sqrt();
    assert!((a.probability() - b.probability()).abs() <= 4.5 * error, "{a:?} and {b:?}");
}

#[test]
fn counts_equal_the_thesis_indicators_draw_by_draw_on_every_instruction_set() {
    for (seed, level) in (0..18).zip(Level::ALL.into_iter().cycle()) {
        let (m, draws) = (4 + seed as usize % 4, 1003);
        let (tree, rows) = simulated(m, 300, if seed % 2 == 0 { -0.9 } else { 0.5 }, seed);
        let law =
            InverseWishart::posterior(sample(&rows).correlation(), 299, Prior::default()).unwrap();
        let paths = Paths::new(&tree);
        let quartets: Vec<_> = fours(m).filter_map(|four| paths.resolve(four)).collect();
        let matrices = law.draw(draws, &mut Seed(seed).stream(0));
        let count =
            |holds: &dyn Fn(&Matrix) -> bool| matrices.iter().filter(|r| holds(r)).count() as u64;
        level.set_as_limit();
        assert_eq!(law.draw(draws, &mut Seed(seed).stream(0)), matrices);
        for space in [Space::Signed, Space::Positive] {
            let tally = Checks::new(m, &quartets, space)
                .unwrap()
                .count(&law, draws, &mut Seed(seed).stream(0))
                .unwrap();
            let signs = |r: &Matrix, variables: &[usize]| {
                space == Space::Signed || all_positive(r, variables).unwrap()
            };
            for t in triples(m) {
                assert_eq!(
                    tally.triple(t).unwrap(),
                    count(&|r| tripod(r, t).unwrap() && signs(r, &t))
                );
            }
            for (&q, counts) in quartets.iter().zip(&tally.quartets) {
                assert_eq!(count(&|r| quartet_by_ratios(r, q) != quartet_by_signs(r, q)), 0);
                assert_eq!(counts[0], count(&|r| quartet_by_ratios(r, q).unwrap() && signs(r, &q)));
            }
            assert_eq!(
                tally.joint,
                count(&|r| quartets
                    .iter()
                    .all(|&q| quartet_by_signs(r, q).unwrap() && signs(r, &q)))
            );
            let positive =
                |r: &Matrix| triples(m).all(|[i, j, k]| r[(i, j)] * r[(i, k)] * r[(j, k)] >= 0.0);
            assert_eq!(tally.positivity, count(&positive));
        }
    }
}

#[test]
fn draws_follow_the_inverse_of_a_wishart_matrix() {
    let (r, nu, draws) = (sample(&simulated(5, 9, -0.9, 1).1).correlation().clone(), 8, 40_000);
    let law = InverseWishart::posterior(&r, nu, Prior { dof: Some(7.0), scale: 2.0 }).unwrap();
    let psi = Matrix::identity(5).scaled(2.0).plus(nu as f64, &r);
    let wishart = Wishart::new(&Cholesky::new(&psi).unwrap().inverse(), 7 + nu).unwrap();
    let mut stream = Seed(2).stream(0);
    let invert = |_| {
        Cholesky::new(&wishart.draw_covariance(&mut stream)).unwrap().inverse().to_unit_diagonal().0
    };
    let literal: Vec<Matrix> = (0..draws).map(invert).collect();
    let whole = law.draw(draws, &mut stream);
    let part = law.marginal(&[4, 1, 2]).unwrap().draw(draws, &mut stream);
    for (fast, at, same) in
        [(&whole, (0, 1), (0, 1)), (&whole, (3, 4), (3, 4)), (&part, (0, 2), (4, 2))]
    {
        let mut oracle: Vec<f64> = literal.iter().map(|r| r[same]).collect();
        oracle.sort_unstable_by(f64::total_cmp);
        let mut values: Vec<f64> = fast.iter().map(|r| r[at]).collect();
        let below = |x: f64| oracle.partition_point(|&y| y <= x) as f64 / draws as f64;
        assert!(tail::kolmogorov_distance(&mut values, below) < 2.23 * (2.0 / draws as f64).sqrt());
    }
}

#[test]
fn order_and_threads_change_nothing_and_units_and_signs_only_the_noise() {
    let ((tree, rows), settings) = (simulated(5, 200, 0.5, 3), Settings::new(1));
    for tree in [Some(&tree), None] {
        let found = probabilities(&sample(&rows), tree, &settings).unwrap();
        let shuffled = sample(&rows.select(&["x4", "x2", "x5", "x1", "x3"]).unwrap());
        for threads in [1, 3] {
            let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
            assert_eq!(pool.install(|| probabilities(&shuffled, tree, &settings)).unwrap(), found);
        }
        let units = [1e-6, -100.0, 1.0, -1.0, 3e8].into_iter().cycle();
        let values =
            rows.observations().values().iter().zip(units).map(|(x, unit)| (x + 5.0) * unit);
        let other = sample(&Rows::new(rows.names(), values.collect()).unwrap());
        assert_close(probabilities(&other, tree, &settings).unwrap().joint, found.joint);
    }
}

#[test]
fn screening_agrees_with_counting_everything() {
    let star = Tree::star(&numbered_names(16)).unwrap();
    let clear = Model::random(star.clone(), 0.5, 0.9, Seed(1)).unwrap().simulate(300, Seed(1));
    for (tree, rows) in [simulated(14, 60_000, 0.7, 4), simulated(16, 200, 0.5, 5), (star, clear)] {
        let all = Settings { draws: 20_000, ..Settings::new(1) };
        let whole = probabilities(&sample(&rows), Some(&tree), &all).unwrap();
        let screened =
            probabilities(&sample(&rows), Some(&tree), &Settings { budget: 0.0, ..all }).unwrap();
        assert!(screened.screened && !whole.screened && !screened.joint.upper_bound);
        assert_close(whole.joint, screened.joint);
        assert_close(whole.positivity, screened.positivity);
        assert_close(whole.triples[0].share, screened.triples[0].share);
    }
}

#[test]
fn one_triple_has_a_prior_probability_of_about_a_third() {
    let share = prior_probability(3, None, &Settings::new(1)).unwrap();
    assert!((share.probability() - 0.32).abs() < 0.005 + 4.0 * 0.0015, "{share:?}");
}
