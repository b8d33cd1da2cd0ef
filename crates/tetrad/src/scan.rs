//! The worst of all tetrads, in O(m²) memory.

use crate::{Form, Quartet, Tetrad, TetradError};
use gltm_linalg::Matrix;
use gltm_linalg::simd::{self, Isa, Kernel, Lanes, MAX_WIDTH};
use gltm_stats::{Cancelled, Control, Largest, Sample};
use gltm_tree::Tree;
use gltm_tree::constraints::{Implied, choose};
use rayon::prelude::*;

/// The most variables that [`scan`] takes; they have 1.2e11 tetrads.
pub const MAX_SCAN_VARIABLES: usize = 1000;

/// The answer of [`scan`].
#[derive(Clone, Debug, PartialEq)]
pub struct Scan {
    /// How many tetrads were examined.
    pub count: u128,
    /// Those furthest from zero in standard errors, worst first.
    pub worst: Vec<Tetrad>,
}

/// Examines every tetrad that the tree makes vanish, or without a tree all 3 × C(m, 4).
pub fn scan(
    sample: &Sample,
    tree: Option<&Tree>,
    form: Form,
    keep: usize,
    control: Control,
) -> Result<Scan, TetradError> {
    scan_under(sample, tree.map(Implied::of_tree).as_ref(), form, keep, control)
}

/// The same for the tetrads that any model makes vanish, such as one with links.
pub fn scan_under(
    sample: &Sample,
    implied: Option<&Implied>,
    form: Form,
    keep: usize,
    control: Control,
) -> Result<Scan, TetradError> {
    let sorted = implied.map_or(Ok(sample.sorted()), |implied| sample.select(implied.names()))?;
    let m = sorted.m();
    if m > MAX_SCAN_VARIABLES {
        return Err(TetradError::TooManyVariables(m));
    }
    // Padding lets the last register of a column be loaded whole.
    let pad =
        |a: &Matrix| Matrix::from_fn(m + MAX_WIDTH, m, |i, j| if i < m { a[(i, j)] } else { 0.0 });
    let (r, lengths) =
        (pad(sorted.correlation()), implied.map(|implied| pad(implied.paths().lengths())));
    let extra = if form == Form::Unbiased { 2.0 / sorted.dof() as f64 } else { 0.0 };
    let task = control.task("tetrads", choose(m, 4) as usize);
    let empty = || Largest::new(keep);
    let ending_in = |worst, last| {
        task.advance(choose(last, 3) as usize)?;
        Ok::<_, Cancelled>(simd::run(Sweep {
            r: &r,
            lengths: lengths.as_ref(),
            extra,
            last,
            worst,
        }))
    };
    let lasts = (0..m).into_par_iter().with_max_len(1 + 2000 / (m + 1));
    let worst = lasts.try_fold(empty, ending_in).try_reduce(empty, |a, b| Ok(a.merge(b)))?;
    let estimate = |(_, quartet): (f64, Quartet)| Tetrad::at(&sorted, quartet, form);
    Ok(Scan {
        count: implied.map_or(3 * choose(m, 4), |implied| implied.equalities),
        worst: worst.into_sorted().into_iter().map(estimate).collect(),
    })
}

/// All quartets a < b < c < d with one d, the first member running along the lanes.
///
/// For disjoint pairs I and J the exact variance is proportional to
/// (1 + 2/ν) det R_II det R_JJ − det R + 3 minor², and the classical one lacks the 2/ν.
struct Sweep<'a> {
    r: &'a Matrix,
    lengths: Option<&'a Matrix>,
    extra: f64,
    last: usize,
    worst: Largest<Quartet>,
}

impl Kernel for Sweep<'_> {
    type Output = Largest<Quartet>;

    #[inline(always)]
    fn run<I: Isa>(mut self, isa: I) -> Self::Output {
        let (r, d) = (self.r, self.last);
        let [one, three, inflation] = splat(isa, [1.0, 3.0, 1.0 + self.extra]);
        for c in 2..d {
            for b in 1..c {
                let [bc, bd, cd] = splat(isa, [r[(b, c)], r[(b, d)], r[(c, d)]]);
                // The adjugate of the block bcd gives the whole determinant as a quadratic form.
                let (bb, cc, dd) = (one - cd * cd, one - bd * bd, one - bc * bc);
                let (adj_bc, adj_bd, adj_cd) = (bd * cd - bc, bc * cd - bd, bc * bd - cd);
                let block = bb + bc * adj_bc + bd * adj_bd;
                let (adj_bc, adj_bd, adj_cd) = (adj_bc + adj_bc, adj_bd + adj_bd, adj_cd + adj_cd);
                for start in (0..b).step_by(I::WIDTH) {
                    let [ab, ac, ad] = load(isa, r, start, [b, c, d]);
                    let form =
                        ab * (ab * bb + ac * adj_bc + ad * adj_bd) + ac * (ac * cc + ad * adj_cd);
                    let determinant = block - form - ad * ad * dd;
                    let minors = [ac * bd - ad * bc, ab * cd - ad * bc, ab * cd - ac * bd];
                    let within = [(one - ab * ab) * bb, (one - ac * ac) * cc, (one - ad * ad) * dd];
                    let live = Lanes::<I>::ALL >> I::WIDTH.saturating_sub(b - start);
                    let implied = self.implied(isa, start, [b, c, d]);
                    let [bar] = splat(isa, [self.worst.threshold().max(0.0) * (1.0 - 1e-12)]);
                    for way in 0..3 {
                        let square = minors[way] * minors[way];
                        let variance = inflation * within[way] - determinant + three * square;
                        let above = live & implied[way] & !(square - bar * variance).negative();
                        if above != 0 {
                            let scores = square / variance;
                            for lane in (0..I::WIDTH).filter(|lane| above >> lane & 1 == 1) {
                                let a = start + lane;
                                let quartet = [[a, b, c, d], [a, c, b, d], [a, d, b, c]][way];
                                self.worst.offer(scores.lane(lane), quartet);
                            }
                        }
                    }
                }
            }
        }
        self.worst
    }
}

impl Sweep<'_> {
    /// For ab|cd, ac|bd and ad|bc, the lanes in which the tree makes the tetrad vanish: those
    /// whose two products run over paths of equal total length.
    #[inline(always)]
    fn implied<I: Isa>(&self, isa: I, start: usize, [b, c, d]: [usize; 3]) -> [u16; 3] {
        let Some(lengths) = self.lengths else { return [u16::MAX; 3] };
        let [ab, ac, ad] = load(isa, lengths, start, [b, c, d]);
        let [bc, bd, cd, half] =
            splat(isa, [lengths[(b, c)], lengths[(b, d)], lengths[(c, d)], 0.5]);
        let (x, y, z) = (ab + cd, ac + bd, ad + bc);
        [
            ((y - z).abs() - half).negative(),
            ((x - z).abs() - half).negative(),
            ((x - y).abs() - half).negative(),
        ]
    }
}

#[inline(always)]
fn splat<I: Isa, const N: usize>(isa: I, values: [f64; N]) -> [Lanes<I>; N] {
    let mut lanes = [Lanes::splat(isa, 0.0); N];
    for k in 0..N {
        lanes[k] = Lanes::splat(isa, values[k]);
    }
    lanes
}

#[inline(always)]
fn load<I: Isa>(isa: I, matrix: &Matrix, start: usize, [b, c, d]: [usize; 3]) -> [Lanes<I>; 3] {
    let first = Lanes::load(isa, &matrix.col(b)[start..]);
    [first, Lanes::load(isa, &matrix.col(c)[start..]), Lanes::load(isa, &matrix.col(d)[start..])]
}
