//! Cutting a weak edge and joining the two parts wherever they correlate most.
//!
//! A chance correlation can tie two parts together at the wrong place in both. Moving either end
//! alone then gains nothing, so regrafting cannot undo it.

use super::moves::{Climber, Graft};
use crate::ml::message::Message;
use gltm_stats::Largest;

/// The most promising pairs of places that are refitted.
const TRIED: usize = 3;

impl Climber<'_> {
    pub(super) fn reconnect(&mut self, edge: usize) {
        let ends = [2 * edge, 2 * edge + 1];
        if ends.iter().any(|&end| self.network.others(end).is_none()) || self.is_firm(edge) {
            return;
        }
        let (now, gain, saved) =
            (self.network.value(edge), self.gain_of(edge), self.network.edges()[edge]);
        self.network.set(edge, 0.0);
        let [(first, first_scores), (second, second_scores)] = ends.map(|end| self.places(end));
        self.network.set(edge, saved);
        if first.is_empty() || second.is_empty() {
            return;
        }
        let (squares, mut best) =
            (Message::squared_correlations(&first_scores, &second_scores), Largest::new(TRIED));
        for (j, column) in squares.columns().enumerate() {
            // To first order a squared correlation is the gain.
            let promising = column.iter().enumerate().filter(|&(_, &square)| square > 0.8 * gain);
            promising.for_each(|(i, &square)| best.offer(square, (i, j)));
        }
        for (_, (i, j)) in best.into_sorted() {
            let before = self.network.clone();
            for (end, graft) in ends.into_iter().zip([first[i], second[j]]) {
                self.transplant(end, graft);
            }
            self.network.relax(&[edge], 1, 0.0);
            for graft in [first[i], second[j]] {
                self.relax_around(graft.way / 2, 2, 2);
            }
            if self.relax_around(edge, 2, 6) < now - self.gain() {
                return;
            }
            self.network = before;
        }
    }

    /// The middle of each other edge on this end's side, and the score for a node there.
    fn places(&mut self, end: usize) -> (Vec<Graft>, Vec<Message>) {
        let net = &mut self.network;
        let (mut grafts, mut scores) = (Vec::new(), Vec::new());
        for way in net.others(end).into_iter().flatten() {
            let mut stack = Vec::from_iter(net.others(way ^ 1).into_iter().flatten());
            while let Some(target) = stack.pop() {
                stack.extend(net.others(target ^ 1).into_iter().flatten());
                [target, target ^ 1].into_iter().for_each(|end| net.refresh(end));
                let (whole, mut score) = (net.edges()[target / 2], Message::default());
                let edges = [0.3, whole.abs().sqrt(), whole.abs().sqrt().copysign(whole)];
                score
                    .set_join((net.message(target), edges[1]), (net.message(target ^ 1), edges[2]));
                grafts.push(Graft { value: 0.0, end: target, edges, way });
                scores.push(score);
            }
        }
        (grafts, scores)
    }
}
