//! Whether a known matrix belongs to a tree's model.

use super::basis::{branches, two_apart_from};
use super::{Constraint, Space, all, complete_basis, triples};
use crate::{Model, Tree, TreeError};
use gltm_linalg::{Matrix, pairs};
use gltm_stats::{Largest, SampleError, effort};

/// A broken constraint.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Violation {
    /// The constraint.
    pub constraint: Constraint,
    /// About how far each of its correlations would have to move to meet it.
    pub amount: f64,
}

/// The answer of [`check`].
#[derive(Clone, Debug)]
pub enum Membership {
    /// The matrix is in the model, and these edges produce it.
    Member(Box<Model>),
    /// The matrix is not in the model.
    Outside {
        /// The worst violations, worst first.
        worst: Vec<Violation>,
        /// How many were found.
        count: usize,
        /// Whether every quartet was examined, or only a basis of the equalities.
        exhaustive: bool,
    },
}

impl Membership {
    /// Whether the matrix is in the model.
    pub fn is_member(&self) -> bool {
        matches!(self, Self::Member(_))
    }
}

/// Checks a correlation matrix of the variables `names`, among which are the tree's leaves.
///
/// Each correlation may be off by `tolerance`. Exact zeros must cut the leaves into groups without
/// zeros whose subtrees share no node. At most `keep` violations are kept.
pub fn check(
    tree: &Tree,
    names: &[impl AsRef<str>],
    r: &Matrix,
    space: Space,
    tolerance: f64,
    keep: usize,
) -> Result<Membership, TreeError> {
    if !(0.0..1.0).contains(&tolerance) {
        return Err(TreeError::Tolerance);
    }
    SampleError::check_square(r, names.len())?;
    let r = r.block(&gltm_stats::positions(names, tree.names())?);
    match (0..r.cols()).find(|&leaf| !r.col(leaf).iter().all(|rho| rho.is_finite())) {
        Some(leaf) => Err(SampleError::NotFinite(tree.names()[leaf].clone()).into()),
        None => Ok(membership(tree, &r, space, tolerance, keep)),
    }
}

/// The matrix is in the tree's order of leaves.
fn membership(tree: &Tree, r: &Matrix, space: Space, tolerance: f64, keep: usize) -> Membership {
    let m = tree.leaves();
    let (mut worst, mut count) = (Largest::new(keep), 0);
    let mut note = |constraint: Constraint| {
        if let Some(amount) = amount(constraint, r, tolerance) {
            worst.offer(amount, constraint);
            count += 1;
        }
    };
    let signs_hold = space == Space::Signed || r.values().iter().all(|&rho| rho > 0.0);
    let exhaustive = m <= effort::tetrads::ALL_QUARTETS;
    let model = match groups(tree, r) {
        Ok(groups) => Some(solve(tree, r, &groups)),
        Err(broken) => {
            note(broken);
            None
        }
    };
    let exact = model.as_ref().is_some_and(|model| model.correlation().distance(r) <= tolerance);
    if !(exact && signs_hold) {
        if exhaustive {
            all(tree, space).for_each(note);
        } else {
            let pairs = pairs(if signs_hold { 0 } else { m });
            pairs.for_each(|(i, j)| note(Constraint::Positive([i, j])));
            triples(m).for_each(|triple| note(Constraint::Tripod(triple)));
            complete_basis(tree).for_each(|quartet| note(Constraint::Equality(quartet)));
            super::defining_quartets(tree)
                .into_iter()
                .for_each(|q| note(Constraint::Inequality(q)));
        }
    }
    match model {
        Some(model) if count == 0 => Membership::Member(Box::new(model)),
        _ => {
            let worst = worst.into_sorted().into_iter();
            let worst =
                worst.map(|(amount, constraint)| Violation { constraint, amount }).collect();
            Membership::Outside { worst, count, exhaustive }
        }
    }
}

/// How badly a constraint is broken, if by more than the tolerance.
fn amount(constraint: Constraint, r: &Matrix, tolerance: f64) -> Option<f64> {
    let size = |i: usize, j: usize| r[(i, j)].abs();
    let excess = |[a, b, c, d]: [usize; 4]| {
        let over = size(a, c) * size(b, d) - size(a, b) * size(c, d);
        over / (size(a, c) + size(b, d) + size(a, b) + size(c, d))
    };
    let amount = match constraint {
        Constraint::Positive([i, j]) => return (r[(i, j)] <= 0.0).then(|| size(i, j)),
        Constraint::ZeroPath([i, j, k]) => return Some(size(i, k).min(size(j, k))),
        Constraint::ZeroCrossing([i, j, k, l]) => return Some(size(i, j).min(size(k, l))),
        Constraint::Positivity([i, j, k]) | Constraint::Tripod([i, j, k]) => {
            let (x, y, z) = (r[(i, j)], r[(i, k)], r[(j, k)]);
            let shortfall = |x: f64, y: f64, z: f64| {
                let along = if y * z < 0.0 { -x } else { x };
                ((y * z).abs() - along) / (1.0 + y.abs() + z.abs())
            };
            match constraint {
                Constraint::Positivity(_) if x * y * z < 0.0 => x.abs().min(y.abs()).min(z.abs()),
                Constraint::Tripod(_) if super::tripod(x, y, z) < 0.0 => {
                    let all = [shortfall(x, y, z), shortfall(y, x, z), shortfall(z, x, y)];
                    all.into_iter().filter(|&gap| gap > 0.0).fold(f64::NAN, f64::min)
                }
                _ => 0.0,
            }
        }
        Constraint::Equality([a, b, c, d]) => {
            r.minor([a, b, c, d]).abs() / (size(a, c) + size(b, d) + size(a, d) + size(b, c))
        }
        Constraint::Inequality([a, b, c, d]) => excess([a, b, c, d]).max(excess([a, b, d, c])),
    };
    (amount > tolerance).then_some(amount)
}

/// Leaves that correlate with each other and no others, and the edges of their subtree.
struct Group {
    leaves: Vec<usize>,
    spans: Vec<bool>,
}

/// The groups of two or more that the zeros cut the leaves into, or a rule that the zeros break.
fn groups(tree: &Tree, r: &Matrix) -> Result<Vec<Group>, Constraint> {
    let m = tree.leaves();
    let linked = |i: usize, j: usize| r[(i, j)] != 0.0;
    let head: Vec<usize> = (0..m).map(|i| (0..m).find(|&j| linked(i, j)).unwrap_or(i)).collect();
    for (i, j) in pairs(m) {
        let (first, other) = if head[i] < head[j] { (i, j) } else { (j, i) };
        match (head[i] == head[j], linked(i, j)) {
            (true, false) => return Err(Constraint::ZeroPath([i, j, head[i]])),
            (false, true) => return Err(Constraint::ZeroPath([head[first], other, first])),
            _ => (),
        }
    }
    let mut owner: Vec<Option<[usize; 2]>> = vec![None; tree.nodes()];
    let mut groups = Vec::new();
    for first in 0..m {
        let leaves: Vec<usize> = (0..m).filter(|&leaf| head[leaf] == first).collect();
        let mut spans = vec![false; tree.edges()];
        for &leaf in leaves.iter().skip(1) {
            let (mut a, mut b) = (first, leaf);
            while a != b {
                let lower = if a < b { &mut a } else { &mut b };
                spans[*lower] = true;
                *lower = tree.parent(*lower);
                if let Some([i, j]) = owner[*lower].replace([first, leaf]).filter(|o| o[0] != first)
                {
                    return Err(Constraint::ZeroCrossing([i, j, first, leaf]));
                }
            }
        }
        groups.extend((leaves.len() > 1).then_some(Group { leaves, spans }));
    }
    Ok(groups)
}

/// The edges that produce the matrix if any do. Edges in no group's subtree are zero.
fn solve(tree: &Tree, r: &Matrix, groups: &[Group]) -> Model {
    let mut edges = vec![0.0; tree.edges()];
    for Group { leaves, spans } in groups {
        // The value of each split of the group, which the first edge that makes it then carries.
        let mut values = std::collections::HashMap::new();
        match tree.prune_to(leaves) {
            Ok(subtree) => {
                let sizes = edge_sizes(&subtree, &r.block(leaves));
                values.extend((0..subtree.edges()).map(|edge| (subtree.split(edge), sizes[edge])));
            }
            Err(_) => {
                values.extend([(crate::Split::new(2, &[1]), r[(leaves[0], leaves[1])].abs())])
            }
        }
        for edge in (0..tree.edges()).filter(|&edge| spans[edge]) {
            let below = tree.below(edge).iter().filter_map(|leaf| leaves.binary_search(leaf).ok());
            let split = crate::Split::new(leaves.len(), &below.collect::<Vec<usize>>());
            edges[edge] = values.remove(&split).unwrap_or(1.0).min(1.0);
        }
        leaves.iter().for_each(|&leaf| edges[leaf] *= r[(leaves[0], leaf)].signum());
    }
    Model::new(tree.clone(), edges).expect("sizes are cut off at 1")
}

/// |θ| of each edge, for a matrix without zeros.
fn edge_sizes(tree: &Tree, r: &Matrix) -> Vec<f64> {
    let branches = branches(tree);
    let size = |edge: usize| {
        let [c, d] = two_apart_from(&branches[tree.parent(edge)], edge);
        let is_leaf = edge < tree.leaves();
        let [a, b] =
            if is_leaf { [edge; 2] } else { two_apart_from(&branches[edge], tree.parent(edge)) };
        (r[(a, c)] / r[(a, b)] * (r[(b, d)] / r[(c, d)])).abs().sqrt()
    };
    (0..tree.edges()).map(size).collect()
}
