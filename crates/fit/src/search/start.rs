//! A first tree that relies on short distances only, since long paths are mostly noise.

use super::moves::Climber;
use crate::ml::network::Network;
use gltm_linalg::Matrix;
use gltm_stats::Stream;

/// Adds the leaves in the order of Chow and Liu's spanning tree. Each starts beside the leaf that
/// it correlates with most, and moves to the most likely place nearby. A stream varies the order.
pub(super) fn grow<'a>(r: &'a Matrix, n: usize, stream: Option<&mut Stream>) -> Climber<'a> {
    let order = spanning_order(r, stream);
    let mut network = Network::empty(r);
    let centre = network.add_node();
    order[..3].iter().for_each(|&(leaf, _)| _ = network.connect(leaf, centre, 0.7));
    network.align_signs();
    network.relax(&[0, 1, 2], 10, 1e-6);
    let mut climber = Climber::new(network, n);
    order[3..].iter().for_each(|&(leaf, nearest)| climber.insert(leaf, nearest));
    climber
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
