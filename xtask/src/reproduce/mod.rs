//! The tables and figures of the thesis that need no private data.

pub mod lattice;
mod minors;
mod region;
mod statistic;

use crate::Results;
use anyhow::Result;
use gltm_report::{Cell, Table};
use gltm_stats::Seed;

const SEED: Seed = Seed(2016);
/// The sample sizes of the thesis's simulations.
const SIZES: [usize; 3] = [50, 200, 800];
/// Standard errors of the difference between two simulations that are allowed.
const ERRORS: f64 = 4.0 * std::f64::consts::SQRT_2;

#[derive(Clone, Copy, clap::ValueEnum)]
pub enum Part {
    /// Figure 5.4 and the volume of the tripod model
    Region,
    /// Table 6.1 and Figures 6.2 to 6.5
    Lattice,
    /// The matrices of 6.4.2
    Minors,
    /// 6.4.3, with Figures 6.6 and 6.7
    Statistic,
}

pub fn start() -> Results {
    let mut results = Results::new("Reproducing the thesis");
    results.page.paragraph(
        "`cargo xtask reproduce` recomputes sections 5.4 and 6.4 of Shiers (2016) at full size, through the crates' public \
         interfaces. It writes each table as Markdown and CSV and each figure as SVG to `target/reproduction`, and fails if a \
         value leaves its tolerance. Name parts to run only those (`region`, `lattice`, `minors`, `statistic`); `--docs` \
         rewrites this page.",
    );
    results.page.paragraph(
        "A tolerance is half a unit of the thesis's last printed digit, plus four Monte Carlo standard errors of the difference \
         between its simulation and ours. The Romance and yeast data of chapter 7 are not public, so its numbers cannot be reproduced.",
    );
    results
}

pub fn run(part: &Part, results: &mut Results) -> Result<()> {
    match part {
        Part::Region => region::run(results),
        Part::Lattice => lattice::run(results),
        Part::Minors => minors::run(results),
        Part::Statistic => statistic::run(results),
    }
}

/// A table of the thesis's values beside ours.
struct Comparison {
    table: Table,
    decimals: usize,
}

impl Comparison {
    fn new(id: &str, decimals: usize) -> Self {
        Self {
            table: Table::new(id, &["quantity", "thesis", "ours", "tolerance", "within it"]),
            decimals,
        }
    }

    /// Adds a value. One with a remark is a known difference, and is shown without being judged.
    fn add(
        &mut self,
        results: &mut Results,
        name: &str,
        [thesis, ours, tolerance]: [f64; 3],
        remark: Option<&str>,
    ) {
        let within = (ours - thesis).abs() <= tolerance;
        let judged = remark.map_or_else(
            || results.check(&format!("{}: {name}", self.table.id), within),
            Cell::text,
        );
        let numbers = [thesis, ours, tolerance].map(|value| Cell::fixed(value, self.decimals));
        self.table.row([Cell::text(name)].into_iter().chain(numbers).chain([judged]));
    }
}
