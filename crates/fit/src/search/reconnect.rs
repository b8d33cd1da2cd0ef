//! Cutting a weak edge and joining the two parts wherever they correlate most.
//!
//! A chance correlation can tie two parts together at the wrong place in both. Moving either end
//! alone then gains nothing, so regrafting cannot undo it.

use super::climb::{ARRIVAL, Climber, Refit};
use super::regraft::Graft;
use crate::ml::message::Message;
use gltm_stats::{Largest, effort};

/// A new place must promise this share of what the edge gains where it is. It is below one because
/// the promise is only a first-order guess.
const PROMISING: f64 = 0.8;
/// Around the edge, once both its ends have moved.
const REJOINED: Refit = Refit { radius: 2, passes: 6 };

impl Climber<'_> {
    pub(super) fn reconnect(&mut self, edge: usize) {
        let ends = [2 * edge, 2 * edge + 1];
        if ends.iter().any(|&end| self.working.others(end).is_none()) || self.is_firm(edge) {
            return;
        }
        let (now, gain, saved) =
            (self.working.value(edge), self.gain_of(edge), self.working.edges()[edge]);
        self.working.set(edge, 0.0);
        let [(first, first_predictors), (second, second_predictors)] =
            ends.map(|end| self.places(end));
        self.working.set(edge, saved);
        if first.is_empty() || second.is_empty() {
            return;
        }
        let (squares, mut best) = (
            Message::squared_correlations(&first_predictors, &second_predictors),
            Largest::new(effort::searching::RECONNECTIONS),
        );
        for (j, column) in squares.columns().enumerate() {
            // To first order a squared correlation is the gain.
            let promising =
                column.iter().enumerate().filter(|&(_, &square)| square > PROMISING * gain);
            promising.for_each(|(i, &square)| best.offer(square, (i, j)));
        }
        for (_, (i, j)) in best.into_sorted() {
            let before = self.working.clone();
            for (end, graft) in ends.into_iter().zip([first[i], second[j]]) {
                self.transplant(end, graft);
            }
            self.working.relax(&[edge], 1, 0.0);
            for graft in [first[i], second[j]] {
                self.refit(graft.way / 2, ARRIVAL);
            }
            if self.refit(edge, REJOINED) < now - self.gain() {
                return;
            }
            self.working = before;
        }
    }

    /// The middle of each other edge on this end's side, and the predictor for a node there.
    fn places(&mut self, end: usize) -> (Vec<Graft>, Vec<Message>) {
        let tree = &mut self.working;
        let (mut grafts, mut predictors) = (Vec::new(), Vec::new());
        for way in tree.others(end).into_iter().flatten() {
            let mut stack = Vec::from_iter(tree.others(way ^ 1).into_iter().flatten());
            while let Some(target) = stack.pop() {
                stack.extend(tree.others(target ^ 1).into_iter().flatten());
                [target, target ^ 1].into_iter().for_each(|end| tree.refresh(end));
                let (whole, mut predictor) = (tree.edges()[target / 2], Message::default());
                let edges = [0.3, whole.abs().sqrt(), whole.abs().sqrt().copysign(whole)];
                predictor.set_join(
                    (tree.message(target), edges[1]),
                    (tree.message(target ^ 1), edges[2]),
                );
                grafts.push(Graft { value: 0.0, end: target, edges, way });
                predictors.push(predictor);
            }
        }
        (grafts, predictors)
    }
}
