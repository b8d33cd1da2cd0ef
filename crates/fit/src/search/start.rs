//! A first tree that relies on short distances only, since long paths are mostly noise.

use super::climb::Climber;
use crate::ml::working_tree::WorkingTree;
use gltm_linalg::Matrix;
use gltm_stats::{Cancelled, Control, Stream};

/// Adds the leaves in the order of Chow and Liu's spanning tree. Each starts beside the leaf that
/// it correlates with most, and moves to the most likely place nearby. A stream varies the order.
pub(super) fn grow<'a>(
    r: &'a Matrix,
    n: usize,
    stream: Option<&mut Stream>,
    control: Control,
) -> Result<Climber<'a>, Cancelled> {
    let order = spanning_order(r, stream);
    let mut working = WorkingTree::empty(r);
    let centre = working.add_node();
    order[..3].iter().for_each(|&(leaf, _)| _ = working.connect(leaf, centre, 0.7));
    working.align_signs();
    working.relax(&[0, 1, 2], 10, 1e-6);
    let mut climber = Climber::new(working, n);
    for &(leaf, nearest) in &order[3..] {
        control.check()?;
        climber.insert(leaf, nearest);
    }
    Ok(climber)
}

/// Prim's order, each leaf with its nearest earlier one.
fn spanning_order(r: &Matrix, mut stream: Option<&mut Stream>) -> Vec<(usize, usize)> {
    let m = r.rows();
    let strength = |j: usize| r.col(j).iter().map(|rho| rho * rho).sum::<f64>();
    let hub = (0..m).max_by(|&a, &b| strength(a).total_cmp(&strength(b))).unwrap_or(0);
    let first = stream.as_mut().map_or(hub, |stream| stream.below(m));
    let favour: Vec<f64> =
        (0..m).map(|_| stream.as_mut().map_or(1.0, |s| s.uniform(0.4, 1.0))).collect();
    let mut waiting: Vec<(usize, usize)> =
        (0..m).filter(|&i| i != first).map(|i| (i, first)).collect();
    let mut order = vec![(first, first)];
    let pull = |(leaf, nearest): (usize, usize)| favour[leaf] * r[(leaf, nearest)].abs();
    while let Some(at) =
        (0..waiting.len()).max_by(|&a, &b| pull(waiting[a]).total_cmp(&pull(waiting[b])))
    {
        let (new, nearest) = waiting.swap_remove(at);
        order.push((new, nearest));
        for (leaf, nearest) in &mut waiting {
            if r[(*leaf, new)].abs() > r[(*leaf, *nearest)].abs() {
                *nearest = new;
            }
        }
    }
    order
}
