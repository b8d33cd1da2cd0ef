//! Data as people have them: tails, dependence, thresholds and gaps in any combination.

use gltm_analysis::{Column, Frame};
use gltm_stats::{Rows, Seed, Stream};
use gltm_tree::{Model, Tree};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Tails {
    Gaussian,
    /// Multivariate t on this many degrees of freedom.
    Student(f64),
    /// Exponential noise at every node.
    Skewed,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Link {
    Independent,
    /// A first-order autoregression with this coefficient.
    Serial(f64),
    /// Runs of this many rows share this much of their variance, and a label.
    Clusters(usize, f64),
    /// Two waves of the same people, one below the other, with this much stable variance.
    Waves(f64),
    /// The table is appended to itself.
    Doubled,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Missing {
    None,
    /// Each cell with this chance.
    Anywhere(f64),
    /// The other cells with this chance, in rows whose first variable is above its median.
    GivenFirst(f64),
    /// The variables `asked` are answered only if the first `gates` add up to `least`.
    Skipped {
        gates: usize,
        least: f64,
        asked: std::ops::Range<usize>,
    },
}

#[derive(Clone, Debug)]
pub struct Scenario {
    pub n: usize,
    pub tails: Tails,
    pub link: Link,
    /// Each variable's thresholds, in turn; none for a continuous one. Levels count from 1.
    pub cuts: Vec<Vec<f64>>,
    pub missing: Missing,
}

impl Scenario {
    /// Complete, independent Gaussian rows.
    pub fn plain(n: usize) -> Self {
        Self {
            n,
            tails: Tails::Gaussian,
            link: Link::Independent,
            cuts: vec![Vec::new()],
            missing: Missing::None,
        }
    }

    /// The cluster of each row, if a label gives it away.
    pub fn groups(&self) -> Option<Vec<usize>> {
        match self.link {
            Link::Clusters(size, _) => Some((0..self.n).map(|row| row / size).collect()),
            Link::Waves(_) => Some((0..self.n).map(|row| row % self.n.div_ceil(2)).collect()),
            _ => None,
        }
    }

    pub fn rows(&self, model: &Model, seed: Seed) -> Rows {
        self.shifted_rows(model, &[], seed)
    }

    /// The same with something added to each cell before it is cut or left out.
    pub fn shifted_rows(&self, model: &Model, shifts: &[f64], seed: Seed) -> Rows {
        let (m, mut stream) = (model.tree().leaves(), seed.child("rows", 2).stream(0));
        let mut values = self.hidden(model, &mut stream);
        values.iter_mut().zip(shifts).for_each(|(value, shift)| *value += shift);
        for row in values.chunks_mut(m) {
            let is_high = row[0] > 0.0;
            for (x, cuts) in
                row.iter_mut().zip(self.cuts.iter().cycle()).filter(|(_, cuts)| !cuts.is_empty())
            {
                *x = 1.0 + cuts.iter().filter(|&cut| *x > *cut).count() as f64;
            }
            let (open, chance) = match &self.missing {
                &Missing::Anywhere(chance) => (0..m, chance),
                &Missing::GivenFirst(chance) if is_high => (1..m, chance),
                Missing::Skipped { gates, least, asked }
                    if row[..*gates].iter().sum::<f64>() < *least =>
                {
                    (asked.clone(), 1.0)
                }
                _ => continue,
            };
            row[open]
                .iter_mut()
                .filter(|_| stream.uniform(0.0, 1.0) < chance)
                .for_each(|x| *x = f64::NAN);
        }
        if self.link == Link::Doubled {
            values.copy_within(..self.n / 2 * m, self.n / 2 * m);
        }
        Rows::new(model.tree().names(), values).expect("finite values")
    }

    /// The rows before they are cut, each with the model's correlations and variances of one.
    fn hidden(&self, model: &Model, stream: &mut Stream) -> Vec<f64> {
        let (m, mut values) = (model.tree().leaves(), self.independent(model, stream));
        match (self.link, self.groups()) {
            (Link::Serial(phi), _) => (m..values.len()).for_each(|k| {
                values[k] = phi * values[k - m] + (1.0 - phi * phi).sqrt() * values[k];
            }),
            (Link::Clusters(_, share) | Link::Waves(share), Some(groups)) => {
                let shared = self.independent(model, stream);
                for (k, x) in values.iter_mut().enumerate() {
                    *x = (1.0 - share).sqrt() * *x
                        + share.sqrt() * shared[groups[k / m] * m + k % m];
                }
            }
            _ => (),
        }
        values
    }

    fn independent(&self, model: &Model, stream: &mut Stream) -> Vec<f64> {
        let mut values = model.draw(self.n, stream, |stream: &mut Stream, noise: &mut [f64]| {
            if self.tails != Tails::Skewed {
                return stream.fill_normal(noise);
            }
            stream.fill_chi_square(2.0, noise);
            noise.iter_mut().for_each(|x| *x = *x / 2.0 - 1.0);
        });
        if let Tails::Student(dof) = self.tails {
            for row in values.chunks_mut(model.tree().leaves()) {
                let scale = ((dof - 2.0) / stream.chi_square(dof)).sqrt();
                row.iter_mut().for_each(|x| *x *= scale);
            }
        }
        values
    }
}

/// The rows as a user's table, with a column `label` for their groups.
pub fn frame(rows: &Rows, groups: Option<Vec<usize>>) -> Frame {
    let numbers = |(i, name): (usize, &String)| {
        Column::numbers(name, rows.observations().columns().map(|row| row[i]))
    };
    let label =
        groups.map(|groups| Column::text("label", groups.iter().map(|group| format!("g{group}"))));
    Frame::new(
        "rows",
        label.into_iter().chain(rows.names().iter().enumerate().map(numbers)).collect(),
    )
    .expect("equal columns")
}

/// A tree's leaves with loadings drawn from a range, and its inner edges all at `inner`.
pub fn loaded(tree: &Tree, (low, high): (f64, f64), inner: f64, seed: Seed) -> Model {
    let mut stream = seed.child("edges", 2).stream(0);
    let edge = |edge: usize| if edge < tree.leaves() { stream.uniform(low, high) } else { inner };
    Model::new(tree.clone(), (0..tree.edges()).map(edge).collect()).expect("correlations")
}

/// Three factors of four variables, with loadings U(0.6, 0.85), under a general one.
pub fn three_factors(general: f64, seed: Seed) -> Model {
    let tree = "((a1,a2,a3,a4),(b1,b2,b3,b4),(c1,c2,c3,c4));".parse().expect("a tree");
    loaded(&tree, (0.6, 0.85), general, seed)
}
