//! Local moves with local refits: regrafting a subtree, and exchanging neighbours across an edge.

use crate::ml::message::{Message, best_tripod};
use crate::ml::network::Network;
use gltm_stats::{Counter, Largest, Stream};
use gltm_tree::Tree;

/// The steps of progress that one climb reports.
pub(super) const STAGES: usize = 8;
const MOST_ROUNDS: usize = 25;
/// The edges that a new leaf, or a firmly attached subtree, may move in one step.
const NEAR: usize = 6;
/// An edge that gains more deviance than this is not there by chance.
const FIRM: f64 = 50.0;
/// A walk in search of a graft gives up after a loss of this much deviance beyond its start.
const HOPELESS: f64 = 40.0;

pub(super) struct Climber<'a> {
    pub network: Network<'a>,
    /// One unit of deviance, on the scale of the objective.
    deviance: f64,
    /// The message that arrives at each depth of a walk.
    trail: Vec<Message>,
}

/// A place for a pruned subtree.
#[derive(Clone, Copy)]
pub(super) struct Graft {
    pub value: f64,
    /// The end of the target edge that faces the old place.
    pub end: usize,
    /// The new node's edges to the subtree, towards the old place, and away from it.
    pub edges: [f64; 3],
    /// The end at the old place that leads towards the target.
    pub way: usize,
}

impl<'a> Climber<'a> {
    pub fn new(network: Network<'a>, n: usize) -> Self {
        Self { network, deviance: 1.0 / n as f64, trail: Vec::new() }
    }

    /// The least gain that counts.
    pub fn gain(&self) -> f64 {
        (1e-3 * self.deviance).max(1e-10)
    }

    /// How much lower the objective is than with this edge at zero.
    pub fn gain_of(&mut self, edge: usize) -> f64 {
        let joined = self.network.value(edge);
        [2 * edge, 2 * edge + 1]
            .iter()
            .map(|&end| self.network.message(end).summary.value)
            .sum::<f64>()
            - joined
    }

    pub fn is_firm(&mut self, edge: usize) -> bool {
        self.gain_of(edge) > FIRM * self.deviance
    }

    pub fn relax_around(&mut self, edge: usize, radius: usize, passes: usize) -> f64 {
        let near = self.network.around(edge, radius);
        self.network.relax(&near, passes, self.gain())
    }

    /// Adds a leaf beside another, and lets it find a better place.
    pub fn insert(&mut self, leaf: usize, beside: usize) {
        let net = &mut self.network;
        let (old, joint) = (net.end_at(beside), net.add_node());
        let (before, stem) = (net.edges()[old / 2], net.connect(leaf, joint, 0.5));
        let link = net.connect(joint, joint, before.abs().sqrt());
        net.set(old / 2, before.abs().sqrt().copysign(before));
        net.swap(old, 2 * link);
        net.relax(&[stem, link, old / 2], 3, 0.0);
        self.regraft(2 * stem + 1, NEAR);
        self.relax_around(stem, 2, 2);
    }

    /// Moves until nothing gains, and gives the objective. With a stream it then tries to leave
    /// the local optimum by shaking each neighbourhood.
    pub fn climb(&mut self, mut stream: Option<&mut Stream>, counter: &Counter) -> f64 {
        let (mut value, mut reported) = (f64::INFINITY, 0);
        let mut shakes = if stream.is_some() { 2 } else { 0 };
        for _ in 0..MOST_ROUNDS {
            let order = self.network.all();
            let before = value.min(self.network.relax(&order, 10, self.gain()));
            for &edge in &order {
                // What is firmly attached is near its place; the rest may belong anywhere.
                let radius = if self.is_firm(edge) { NEAR } else { self.network.leaves() };
                self.regraft(2 * edge, radius);
                self.regraft(2 * edge + 1, radius);
                self.exchange(edge);
            }
            order.iter().for_each(|&edge| self.reconnect(edge));
            value = self.network.value(0);
            if reported + 1 < STAGES {
                counter.advance(1);
                reported += 1;
            }
            if before - value < 20.0 * self.gain() {
                let Some(stream) = stream.as_mut().filter(|_| shakes > 0) else { break };
                shakes -= 1;
                if !self.shake(stream) {
                    break;
                }
            }
        }
        counter.advance(STAGES - reported);
        self.network.relax(&self.network.all(), 30, self.gain())
    }

    /// Prunes the subtree beyond this end's edge, with the end's node, and grafts it at the best
    /// place within `radius` edges if that gains.
    fn regraft(&mut self, end: usize, radius: usize) -> bool {
        let Some(ways) = self.network.others(end) else { return false };
        let now = self.network.value(end / 2);
        let grafts =
            [self.best_graft(end, ways, radius), self.best_graft(end, [ways[1], ways[0]], radius)];
        let best = grafts.into_iter().flatten().min_by(|a, b| a.value.total_cmp(&b.value));
        let Some(graft) = best.filter(|graft| graft.value < now - self.gain()) else {
            return false;
        };
        self.transplant(end, graft);
        self.relax_around(graft.way / 2, 1, 2);
        self.relax_around(end / 2, 2, 2);
        true
    }

    /// Moves this end's node, with the subtree beyond its edge.
    pub(super) fn transplant(&mut self, end: usize, graft: Graft) {
        let net = &mut self.network;
        let [a, b] = net.others(end).expect("a hidden node");
        let (way, back) = (graft.way, a + b - graft.way);
        net.set(way / 2, net.edges()[way / 2] * net.edges()[back / 2]);
        // The first swap closes the gap and leaves `back` as a loop; the second opens it at the target.
        net.swap(way, back ^ 1);
        net.swap(graft.end, back ^ 1);
        [end, back, graft.end]
            .into_iter()
            .zip(graft.edges)
            .for_each(|(end, rho)| net.set(end / 2, rho));
    }

    /// Walks away from the old place along `way`, carrying the message of all that is left behind.
    fn best_graft(&mut self, end: usize, [way, back]: [usize; 2], radius: usize) -> Option<Graft> {
        let net = &mut self.network;
        let [first, second] = net.others(way ^ 1)?;
        [end ^ 1, back ^ 1].into_iter().for_each(|end| net.refresh(end));
        self.trail.resize_with(radius + 1, Message::default);
        self.trail[0].clone_from(net.message(back ^ 1));
        let merged = net.edges()[way / 2] * net.edges()[back / 2];
        let mut stack = vec![(first, second, merged, 1), (second, first, merged, 1)];
        let mut best: Option<Graft> = None;
        while let Some((target, aside, arriving, depth)) = stack.pop() {
            net.refresh(target ^ 1);
            net.refresh(aside ^ 1);
            let (behind, ahead) = self.trail.split_at_mut(depth);
            ahead[0].set_join(
                (&behind[depth - 1], arriving),
                (net.message(aside ^ 1), net.edges()[aside / 2]),
            );
            let (subtree, near, far) = (net.message(end ^ 1), &ahead[0], net.message(target ^ 1));
            let whole = net.edges()[target / 2];
            let half = whole.abs().sqrt();
            let mut edges = [net.edges()[end / 2], half, half.copysign(whole)];
            let parts = [subtree.summary, near.summary, far.summary];
            let cross = [near.cross(far), subtree.cross(far), subtree.cross(near)];
            let mut value = best_tripod(parts, cross, &mut edges, 2);
            let lowest = best.map_or(f64::INFINITY, |best| best.value);
            if value < lowest + 4.0 * self.deviance {
                value = best_tripod(parts, cross, &mut edges, 4);
            }
            if value < lowest {
                best = Some(Graft { value, end: target, edges, way });
            }
            let promising = depth < radius && value < lowest + HOPELESS * self.deviance;
            if let Some([a, b]) = net.others(target ^ 1).filter(|_| promising) {
                stack.extend([(a, b, whole, depth + 1), (b, a, whole, depth + 1)]);
            }
        }
        best
    }

    /// Tries an exchange with the five edges refitted, and undoes it unless `keep` says otherwise.
    fn try_exchange(
        &mut self,
        edge: usize,
        which: usize,
        keep: impl FnOnce(&mut Self, f64) -> bool,
    ) -> bool {
        let net = &mut self.network;
        let (Some([a, _]), Some(far)) = (net.others(2 * edge), net.others(2 * edge + 1)) else {
            return false;
        };
        let near = net.around(edge, 1);
        let saved: Vec<f64> = near.iter().map(|&e| net.edges()[e]).collect();
        // A branch that crosses the edge takes the edge's sign with it.
        let sign = net.edges()[edge].signum();
        [a, far[which]].into_iter().for_each(|end| net.set(end / 2, sign * net.edges()[end / 2]));
        net.swap(a, far[which]);
        let value = self.relax_around(edge, 1, 12);
        let kept = keep(self, value);
        if !kept {
            self.network.swap(a, far[which]);
            near.into_iter().zip(saved).for_each(|(e, old)| self.network.set(e, old));
        }
        kept
    }

    fn exchange(&mut self, edge: usize) -> bool {
        let bar = self.network.value(edge) - self.gain();
        (0..2).any(|which| self.try_exchange(edge, which, |_, value| value < bar))
    }

    /// Makes each exchange that loses little, refits more widely, and keeps it if that gains.
    /// Weak edges restart at random, since their values can hide a better arrangement.
    fn shake(&mut self, stream: &mut Stream) -> bool {
        let start = self.network.value(0);
        for edge in self.network.all() {
            for which in 0..2 {
                let now = self.network.value(edge);
                self.try_exchange(edge, which, |climber, value| {
                    if value > now + 12.0 * climber.deviance {
                        return false;
                    }
                    let near = climber.network.around(edge, 3);
                    let saved: Vec<f64> =
                        near.iter().map(|&e| climber.network.edges()[e]).collect();
                    for (&e, _) in near.iter().zip(&saved).filter(|(_, rho)| rho.abs() < 0.2) {
                        climber.network.set(e, stream.uniform(-0.9, 0.9));
                    }
                    let gained = climber.relax_around(edge, 3, 12) < now - climber.gain();
                    if !gained {
                        near.into_iter()
                            .zip(saved)
                            .for_each(|(e, old)| climber.network.set(e, old));
                    }
                    gained
                });
            }
        }
        self.network.value(0) < start - 20.0 * self.gain()
    }

    /// The trees after the `count` best exchanges.
    pub fn best_exchanges(&mut self, names: &[String], count: usize) -> Vec<Tree> {
        let mut best = Largest::new(count);
        let moves: Vec<(usize, usize)> =
            self.network.all().into_iter().flat_map(|e| [(e, 0), (e, 1)]).collect();
        for (edge, which) in moves {
            self.try_exchange(edge, which, |_, value| {
                best.offer(-value, (edge, which));
                false
            });
        }
        let mut trees = Vec::new();
        for (_, (edge, which)) in best.into_sorted() {
            self.try_exchange(edge, which, |climber, _| {
                trees.push(climber.network.to_tree(names).topology());
                false
            });
        }
        trees
    }
}
