//! The situations in which true trees are tested.

use crate::generate::{Edges, Gaps, Law, Shape, USUAL};

#[derive(Clone, Copy, Debug)]
pub struct Situation {
    pub m: usize,
    pub n: usize,
    pub shape: Shape,
    pub edges: Edges,
    pub law: Law,
    pub gaps: Gaps,
}

impl Situation {
    pub const HEADER: [&str; 5] = ["m", "n", "tree", "edges", "data"];

    pub fn describe(&self) -> [String; 5] {
        let edges = match self.edges {
            Edges::Uniform(low, high) => format!("U({low}, {high})"),
            Edges::NearZero => "some near 0".into(),
            Edges::AtOne => "some at 1".into(),
        };
        let law = match self.law {
            Law::Gaussian => "Gaussian",
            Law::Heavy => "t₆",
            Law::Skewed => "skewed",
            Law::Serial => "AR(1), no flag",
            Law::Clustered => "clusters of 10",
            Law::Matrix => "matrix",
            Law::Rounded => "matrix, 2 decimals",
            Law::Items => "skewed items",
        };
        let gaps = ["", ", 10% MCAR", ", 10% MAR"][self.gaps as usize];
        [
            self.m.to_string(),
            self.n.to_string(),
            format!("{:?}", self.shape).to_lowercase(),
            edges,
            format!("{law}{gaps}"),
        ]
    }
}

pub fn continuous() -> Vec<Situation> {
    use Edges::{AtOne, NearZero, Uniform};
    use Law::{Clustered, Gaussian, Heavy, Matrix, Rounded, Serial, Skewed};
    use Shape::{Caterpillar, Random, Star};
    let any = Uniform(-1.0, 1.0);
    let cells = [
        (3, 30, Star, USUAL, Gaussian),
        (3, 200, Star, AtOne, Gaussian),
        (3, 5000, Star, any, Gaussian),
        (5, 30, Random, USUAL, Gaussian),
        (5, 200, Random, USUAL, Gaussian),
        (5, 5000, Star, USUAL, Gaussian),
        (8, 100, Random, USUAL, Gaussian),
        (8, 500, Caterpillar, USUAL, Gaussian),
        (8, 5000, Random, USUAL, Gaussian),
        (15, 30, Random, USUAL, Gaussian),
        (15, 200, Random, USUAL, Gaussian),
        (15, 1000, Star, USUAL, Gaussian),
        (50, 100, Random, USUAL, Gaussian),
        (50, 500, Caterpillar, USUAL, Gaussian),
        (50, 30, Random, USUAL, Gaussian),
        (80, 50, Star, USUAL, Gaussian),
        (5, 200, Random, any, Gaussian),
        (8, 50, Star, any, Gaussian),
        (15, 500, Random, any, Gaussian),
        (50, 200, Random, any, Gaussian),
        (5, 1000, Random, NearZero, Gaussian),
        (15, 200, Caterpillar, NearZero, Gaussian),
        (8, 200, Random, Uniform(0.0, 0.2), Gaussian),
        (5, 200, Random, AtOne, Gaussian),
        (8, 2000, Caterpillar, AtOne, Gaussian),
        (15, 500, Random, AtOne, Gaussian),
        (3, 100, Star, AtOne, Heavy),
        (5, 100, Random, USUAL, Heavy),
        (8, 30, Random, USUAL, Heavy),
        (15, 200, Random, USUAL, Heavy),
        (15, 5000, Star, USUAL, Heavy),
        (50, 30, Random, USUAL, Heavy),
        (50, 500, Random, USUAL, Heavy),
        (5, 50, Star, USUAL, Skewed),
        (8, 200, Random, USUAL, Skewed),
        (15, 100, Caterpillar, any, Skewed),
        (15, 2000, Random, USUAL, Skewed),
        (3, 200, Star, AtOne, Serial),
        (5, 30, Random, USUAL, Serial),
        (5, 100, Random, USUAL, Serial),
        (8, 500, Random, USUAL, Serial),
        (15, 200, Star, USUAL, Serial),
        (15, 5000, Random, USUAL, Serial),
        (50, 500, Random, USUAL, Serial),
        (5, 200, Random, USUAL, Clustered),
        (15, 500, Random, USUAL, Clustered),
        (8, 5000, Star, USUAL, Clustered),
        (3, 100, Star, AtOne, Matrix),
        (5, 30, Random, USUAL, Matrix),
        (8, 200, Random, USUAL, Matrix),
        (15, 5000, Caterpillar, USUAL, Matrix),
        (50, 100, Random, USUAL, Matrix),
        (50, 30, Random, USUAL, Matrix),
        (5, 200, Random, USUAL, Rounded),
        (15, 5000, Random, USUAL, Rounded),
        (8, 500, Random, Uniform(0.95, 0.99), Rounded),
    ];
    cells
        .map(|(m, n, shape, edges, law)| Situation { m, n, shape, edges, law, gaps: Gaps::None })
        .into()
}

pub fn questionnaires() -> Vec<Situation> {
    use Gaps::{CompletelyAtRandom, GivenFirst};
    use Law::{Gaussian, Items};
    let kinds = [
        (Gaussian, CompletelyAtRandom),
        (Gaussian, GivenFirst),
        (Items, Gaps::None),
        (Items, CompletelyAtRandom),
        (Items, GivenFirst),
    ];
    let sizes = [
        (8, 300, Shape::Random),
        (8, 2000, Shape::Random),
        (15, 300, Shape::Star),
        (15, 2000, Shape::Star),
        (15, 2000, Shape::Random),
    ];
    kinds
        .into_iter()
        .flat_map(|(law, gaps)| {
            sizes.map(|(m, n, shape)| Situation { m, n, shape, edges: USUAL, law, gaps })
        })
        .collect()
}
