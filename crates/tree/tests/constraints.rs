//! Constraints against random models, and against literal counts.

use gltm_linalg::{Cholesky, Matrix, independent_columns};
use gltm_stats::{Centring, Sample};
use gltm_tree::constraints::{self, Constraint, Counts, Membership, Space, fours};
use gltm_tree::{Model, Paths, Quartet, Seed, Tree, binary_trees, numbered_names};
use std::collections::HashSet;

/// Binary trees, stars, and all between.
fn random_tree(seed: u64) -> Tree {
    let tree = Tree::random(&numbered_names(3 + seed as usize % 11), Seed(seed)).unwrap();
    tree.collapse(|edge| Seed(seed).stream(edge).below(3) < seed as usize % 4)
}

/// The rank of tetrads as linear equations in ln|ρ|.
fn rank(m: usize, quartets: &[Quartet]) -> usize {
    let mut equations = Matrix::zeros(m * m, quartets.len());
    for (k, &[a, b, c, d]) in quartets.iter().enumerate() {
        for (i, j, sign) in [(a, c, 1.0), (b, d, 1.0), (a, d, -1.0), (b, c, -1.0)] {
            equations[(i.min(j) * m + i.max(j), k)] = sign;
        }
    }
    independent_columns(&equations.inner_square(), 1e-9).len()
}

fn check(tree: &Tree, r: &Matrix, space: Space, tolerance: f64, keep: usize) -> Membership {
    gltm_tree::constraints::check(tree, tree.names(), r, space, tolerance, keep).unwrap()
}

#[test]
fn models_meet_their_constraints_and_give_their_edges_back() {
    for seed in 0..300 {
        let tree = random_tree(seed);
        let r = Model::random(tree.clone(), -1.0, 1.0, Seed(seed)).unwrap().correlation();
        for constraint in constraints::all(&tree, Space::Signed) {
            let holds = match constraint {
                Constraint::Positivity([i, j, k]) => r[(i, j)] * r[(i, k)] * r[(j, k)] >= 0.0,
                Constraint::Tripod([i, j, k]) => {
                    constraints::tripod(r[(i, j)], r[(i, k)], r[(j, k)]) >= 0.0
                }
                Constraint::Equality(quartet) => r.minor(quartet).abs() < 1e-14,
                Constraint::Inequality([i, j, k, l]) => {
                    r[(i, k)] * r[(j, l)] / (r[(i, j)] * r[(k, l)]) <= 1.0
                }
                _ => false,
            };
            assert!(holds, "{constraint:?} in {tree}");
        }
        let Membership::Member(found) = check(&tree, &r, Space::Signed, 1e-10, 5) else {
            panic!("{tree}")
        };
        assert!(found.correlation().distance(&r) < 1e-10);
        let positive = r.values().iter().all(|&rho| rho > 0.0);
        assert_eq!(check(&tree, &r, Space::Positive, 1e-10, 5).is_member(), positive);
    }
}

#[test]
fn only_the_true_binary_tree_contains_a_generic_matrix() {
    let trees: Vec<Tree> = binary_trees(&numbered_names(6)).unwrap().collect();
    assert_eq!(trees.iter().map(Tree::splits).collect::<HashSet<_>>().len(), 105);
    for (k, truth) in trees.iter().enumerate().step_by(7) {
        let r = Model::random(truth.clone(), 0.4, 0.9, Seed(k as u64)).unwrap().correlation();
        for (other, tree) in trees.iter().enumerate() {
            assert_eq!(check(tree, &r, Space::Signed, 1e-9, 1).is_member(), other == k);
            let paths = Paths::new(tree);
            let shown = constraints::defining_quartets(truth)
                .into_iter()
                .all(|quartet| paths.implies(quartet));
            assert_eq!(shown, other == k, "the defining quartets determine the tree");
        }
    }
}

#[test]
fn zeros_are_members_exactly_where_they_cut_the_tree() {
    for seed in 0..300 {
        let tree = random_tree(seed);
        let mut stream = Seed(seed).stream(0);
        let edge = |_| [0.0, 1.0, stream.uniform(-0.9, 0.9), 0.8, -0.6][stream.below(5)];
        let r =
            Model::new(tree.clone(), (0..tree.edges()).map(edge).collect()).unwrap().correlation();
        let Membership::Member(found) = check(&tree, &r, Space::Signed, 1e-10, 5) else {
            panic!("{tree}")
        };
        assert!(found.correlation().distance(&r) < 1e-10, "{tree}");
    }
    let broken = |tree: &str, entries: &[(usize, usize)]| {
        let mut r = Matrix::identity(4);
        entries.iter().for_each(|&(i, j)| r.set_both(i, j, 0.5));
        match check(&tree.parse().unwrap(), &r, Space::Signed, 1e-9, 20) {
            Membership::Outside { worst, .. } => worst.iter().map(|v| v.constraint).collect(),
            Membership::Member(_) => Vec::new(),
        }
    };
    assert!(broken("((a,b),(c,d));", &[(0, 1), (2, 3)]).is_empty());
    assert!(
        broken("(a,b,c,d);", &[(0, 1), (2, 3)]).contains(&Constraint::ZeroCrossing([0, 1, 2, 3]))
    );
    assert!(broken("((a,b),(c,d));", &[(0, 1), (0, 2)]).contains(&Constraint::ZeroPath([1, 2, 0])));
}

#[test]
fn the_complete_basis_has_full_rank_and_counts_are_literal() {
    for seed in 0..200 {
        let tree = random_tree(seed);
        let (m, paths, counts) = (tree.leaves(), Paths::new(&tree), Counts::of(&tree));
        let basis: Vec<Quartet> = constraints::complete_basis(&tree).collect();
        let defining = constraints::defining_quartets(&tree);
        assert!(basis.iter().chain(&defining).all(|&quartet| paths.implies(quartet)), "{tree}");
        assert_eq!(basis.len(), m * (m - 1) / 2 - tree.edges());
        assert_eq!(
            (rank(m, &basis), rank(m, &defining)),
            (counts.independent, defining.len()),
            "{tree}"
        );
        assert_eq!(
            fours(m).filter_map(|four| paths.resolve(four)).count() as u128,
            counts.resolved
        );

        let edges: Vec<_> = (0..tree.edges()).map(|edge| (edge, tree.parent(edge), None)).collect();
        let rerooted = Tree::from_edges(tree.names(), &edges).unwrap();
        assert_eq!(constraints::complete_basis(&rerooted).collect::<Vec<_>>(), basis);
        assert_eq!(constraints::defining_quartets(&rerooted), defining);
    }
}

#[test]
fn a_tripod_holds_where_the_inverse_has_a_negative_product() {
    let mut stream = Seed(1).stream(0);
    for _ in 0..2000 {
        let r = stream.normal_matrix(3, 4).outer_square().to_unit_diagonal().0;
        let k = Cholesky::new(&r).unwrap().inverse();
        let holds = constraints::tripod(r[(0, 1)], r[(0, 2)], r[(1, 2)]) >= 0.0;
        assert_eq!(holds, k[(0, 1)] * k[(0, 2)] * k[(1, 2)] <= 0.0);
        assert_eq!(
            holds,
            check(&"(a,b,c);".parse().unwrap(), &r, Space::Signed, 1e-12, 1).is_member()
        );
    }
}

#[test]
fn pruning_keeps_the_correlations_and_simulation_has_them() {
    for seed in 5..11 {
        let model = Model::random(random_tree(seed), -1.0, 1.0, Seed(seed)).unwrap();
        let (kept, r) = ([0, 2, 3, 6], model.correlation());
        let part = Model::from_annotations(model.tree().prune_to(&kept).unwrap()).unwrap();
        assert!(part.correlation().distance(&r.block(&kept)) < 1e-14);
        let sample =
            Sample::from_rows(&model.simulate(40_000, Seed(seed)), Centring::KnownZero).unwrap();
        assert!(sample.covariance().distance(&r) < 4.5 * (2.0f64 / 40_000.0).sqrt());
    }
}
