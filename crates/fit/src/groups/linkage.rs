//! Average linkage.

use gltm_linalg::Matrix;

/// Two clusters that become one. Each is named by its lowest member.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Merge {
    /// The two, the lower first.
    pub clusters: [usize; 2],
    /// The mean size of the correlations between their members.
    pub correlation: f64,
}

/// All merges of the variables of a correlation matrix, each time of the two most correlated clusters.
pub fn merges(r: &Matrix) -> Vec<Merge> {
    let (mut means, mut sizes) = (r.map(f64::abs), vec![1.0; r.rows().min(r.cols())]);
    let (mut open, mut chain, mut all) = (Vec::from_iter(0..sizes.len()), Vec::new(), Vec::new());
    // Two clusters that are each other's nearest stay so, whatever else merges first.
    while open.len() > 1 {
        let last = chain.pop().unwrap_or(open[0]);
        let others = open.iter().chain(chain.last()).copied().filter(|&other| other != last);
        let nearest =
            others.max_by(|&a, &b| means[(a, last)].total_cmp(&means[(b, last)])).unwrap_or(last);
        if chain.pop_if(|before| *before == nearest).is_none() {
            chain.extend([last, nearest]);
            continue;
        }
        let [low, high] = [last.min(nearest), last.max(nearest)];
        all.push(Merge { clusters: [low, high], correlation: means[(low, high)] });
        open.retain(|&cluster| cluster != high);
        for &other in open.iter().filter(|&&other| other != low) {
            let sum = sizes[low] * means[(other, low)] + sizes[high] * means[(other, high)];
            means.set_both(other, low, sum / (sizes[low] + sizes[high]));
        }
        sizes[low] += sizes[high];
    }
    all.sort_by(|a, b| b.correlation.total_cmp(&a.correlation));
    all
}

/// The `count` clusters that are left before the last merges.
pub(super) fn clusters(r: &Matrix, count: usize) -> Vec<Vec<usize>> {
    let mut members: Vec<Vec<usize>> = (0..r.rows()).map(|variable| vec![variable]).collect();
    let mut homes = Vec::from_iter(0..r.rows());
    for Merge { clusters, .. } in merges(r).into_iter().take(r.rows() - count) {
        let [low, high] = clusters.map(|member| homes[member]);
        let moved = std::mem::take(&mut members[high]);
        moved.iter().for_each(|&member| homes[member] = low);
        members[low].extend(moved);
    }
    members.retain(|cluster| !cluster.is_empty());
    members
}

#[cfg(test)]
mod tests {
    use super::*;
    use gltm_linalg::pairs;
    use gltm_stats::Seed;
    use itertools::iproduct;

    #[test]
    fn merges_equal_those_of_the_definition() {
        for seed in 0..20 {
            let mut stream = Seed(seed).stream(0);
            let r = Matrix::symmetric(15, |_, _| stream.uniform(-1.0, 1.0));
            let mut open: Vec<Vec<usize>> = (0..15).map(|variable| vec![variable]).collect();
            for merge in merges(&r) {
                let mean = |(a, b): (usize, usize)| {
                    let sum: f64 =
                        iproduct!(&open[a], &open[b]).map(|(&i, &j)| r[(i, j)].abs()).sum();
                    sum / (open[a].len() * open[b].len()) as f64
                };
                let (a, b) =
                    pairs(open.len()).max_by(|&x, &y| mean(x).total_cmp(&mean(y))).unwrap();
                assert!((mean((a, b)) - merge.correlation).abs() < 1e-12);
                assert_eq!(merge.clusters, [open[a][0], open[b][0]]);
                let gone = open.remove(b);
                open[a].extend(gone);
            }
        }
    }
}
