//! Box's test that the groups share a covariance matrix, calibrated by permutation.

use crate::decomposition::whitener;
use crate::{Axis, Observations};
use gltm_linalg::{Cholesky, Matrix, vector};
use gltm_stats::{Cancelled, Control, PValue, Seed};
use rayon::prelude::*;

/// One comparison of covariance matrices.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct BoxM {
    /// M = Σ ν_g (ln det S − ln det S_g).
    pub statistic: f64,
    /// Box's scaled statistic, which would be χ² if an observation's vectors were independent.
    pub chi_square: f64,
    /// Its degrees of freedom.
    pub df: usize,
    /// From permuting whole residual matrices among the groups, since they are not.
    pub p_value: PValue,
}

/// The answer of [`homogeneity`].
#[derive(Clone, Debug, PartialEq)]
pub struct Homogeneity {
    /// The leading principal components that were compared: all, unless a group is too small.
    pub dimension: usize,
    /// All groups at once.
    pub overall: BoxM,
    /// Each group against the rest; `None` for a group of one.
    pub against_rest: Vec<Option<BoxM>>,
}

/// Box's M along one direction, or `None` without permutations, or unless two groups have
/// repeated observations.
pub fn homogeneity(
    observations: &Observations,
    axis: Axis,
    permutations: usize,
    seed: Seed,
    control: Control,
) -> Result<Option<Homogeneity>, Cancelled> {
    let (sizes, across) = (observations.sizes(), observations.extent(axis).1);
    let compared: Vec<usize> = (0..sizes.len()).filter(|&group| sizes[group] > 1).collect();
    let dofs: Vec<f64> =
        compared.iter().map(|&group| ((sizes[group] - 1) * across) as f64).collect();
    if dofs.len() < 2 || permutations == 0 {
        return Ok(None);
    }
    let fewest = dofs.iter().copied().fold(f64::INFINITY, f64::min);
    let white =
        whitener(&observations.within()[axis as usize], &observations.noise_floor(axis), true);
    let dimension = white.cols().min((fewest as usize).div_ceil(2));
    let white = white.select_columns(0..dimension);
    let members = compared
        .iter()
        .flat_map(|&g| (0..observations.n()).filter(move |&a| observations.groups()[a] == g));
    let residual = |a: usize| {
        let size = sizes[observations.groups()[a]] as f64;
        let vectors = observations.vectors(axis, observations.residuals(a..a + 1));
        white.t_times(&vectors).scaled((size / (size - 1.0)).sqrt())
    };
    let residuals: Vec<Matrix> =
        members.collect::<Vec<usize>>().into_par_iter().map(residual).collect();

    let statistics = |order: &[usize], restore: bool| {
        let mut rest = order;
        let scatter = |&group: &usize| {
            let own = rest.split_off(..sizes[group]).expect("one place for each member");
            let undo = if restore { 1.0 - 1.0 / own.len() as f64 } else { 1.0 };
            centred_scatter(own.iter().map(|&a| &residuals[a]), dimension, across).scaled(undo)
        };
        compare(&compared.iter().map(scatter).collect::<Vec<Matrix>>(), &dofs)
    };
    let identity: Vec<usize> = (0..residuals.len()).collect();
    let observed = statistics(&identity, true);
    let task = control.task("permutations", permutations);
    let permuted = |index: usize| {
        let mut order = identity.clone();
        seed.stream(index).shuffle(&mut order);
        task.advance(1).map(|()| statistics(&order, false))
    };
    let permuted: Vec<Vec<f64>> =
        (0..permutations).into_par_iter().map(permuted).collect::<Result<_, _>>()?;
    let test = |k: usize, dofs: &[f64]| {
        let (p, groups) = (dimension as f64, dofs.len() as f64);
        let reciprocals =
            dofs.iter().map(|dof| 1.0 / dof).sum::<f64>() - 1.0 / dofs.iter().sum::<f64>();
        let correction =
            reciprocals * (2.0 * p * p + 3.0 * p - 1.0) / (6.0 * (p + 1.0) * (groups - 1.0));
        BoxM {
            statistic: observed[k],
            chi_square: observed[k] * (1.0 - correction),
            df: (dofs.len() - 1) * dimension * (dimension + 1) / 2,
            p_value: PValue::monte_carlo(
                permuted.iter().filter(|other| other[k] >= observed[k]).count(),
                permutations,
            ),
        }
    };
    let (total, mut against_rest) = (dofs.iter().sum::<f64>(), vec![None; sizes.len()]);
    for (k, &group) in compared.iter().enumerate() {
        against_rest[group] = Some(test(k + 1, &[dofs[k], total - dofs[k]]));
    }
    Ok((dimension > 0).then(|| Homogeneity { dimension, overall: test(0, &dofs), against_rest }))
}

fn centred_scatter<'a>(
    members: impl ExactSizeIterator<Item = &'a Matrix>,
    rows: usize,
    across: usize,
) -> Matrix {
    let count = members.len() as f64;
    let (mut sum, mut scatter) = (Matrix::zeros(rows, across), Matrix::zeros(rows, rows));
    let (mut members, mut block) = (members.peekable(), Vec::new());
    while let Some(member) = members.next() {
        vector::add_scaled(sum.values_mut(), 1.0, member.values());
        block.extend_from_slice(member.values());
        if block.len() > 1 << 16 || members.peek().is_none() {
            let vectors = Matrix::from_vec(rows, block.len() / rows.max(1), block);
            scatter.add_scaled(1.0, &vectors.outer_square());
            block = vectors.into_values();
            block.clear();
        }
    }
    scatter.plus(-1.0 / count, &sum.outer_square())
}

/// M over all groups, and then for each against the rest.
fn compare(scatters: &[Matrix], dofs: &[f64]) -> Vec<f64> {
    // The ridge keeps a group that is constant in some direction finite; the pooled scatter is I.
    let term = |scatter: &Matrix, dof: f64| {
        let log_det = Cholesky::with_ridge(scatter.clone(), 1e-12)
            .map_or(f64::NEG_INFINITY, |factor| factor.log_det());
        dof * (log_det - scatter.rows() as f64 * dof.ln())
    };
    let pooled =
        scatters[1..].iter().fold(scatters[0].clone(), |sum, scatter| sum.plus(1.0, scatter));
    let total: f64 = dofs.iter().sum();
    let whole = term(&pooled, total);
    let own: Vec<f64> =
        scatters.iter().zip(dofs).map(|(scatter, &dof)| term(scatter, dof)).collect();
    let against_rest = (0..own.len())
        .map(|k| whole - own[k] - term(&pooled.plus(-1.0, &scatters[k]), total - dofs[k]));
    std::iter::once(whole - own.iter().sum::<f64>()).chain(against_rest).collect()
}
