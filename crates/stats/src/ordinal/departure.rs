//! How far the hidden variables are from jointly normal, which polychoric correlations assume.

use super::columns::{Column, Item};
use super::margin::Margin;
use super::table::Table;
use super::{FEWEST_ROWS, Polychoric};
use crate::effort;
use gltm_linalg::pairs;

/// Normal scores are cut into thirds here.
const THIRD: f64 = 0.43;
/// Tables depart from normality when their deviance passes its mean by this many standard deviations.
const PLAIN: f64 = 3.0;

impl Polychoric {
    /// The deviance of a typical pair's table from a normal one, for one row and beyond chance; 0
    /// unless that is plain. Columns are cut into three levels, so that no cell is rare. Binary items
    /// have nothing to show.
    pub fn departure(&self) -> f64 {
        let step = self.pairs.len().div_ceil(effort::fitting::TABLES_FOR_NORMALITY).max(1);
        let thirds: Vec<Item> = self.columns.iter().map(in_thirds).collect();
        let tables = pairs(thirds.len())
            .step_by(step)
            .filter_map(|(i, j)| Table::new(&thirds[i], &thirds[j], FEWEST_ROWS));
        let (mut deviance, mut df, mut rows) = (0.0, 0.0, 0.0);
        for table in tables.filter(|table| table.df() > 0) {
            (deviance, df, rows) =
                (deviance + table.deviance(), df + table.df() as f64, rows + table.count);
        }
        if deviance > df + PLAIN * (2.0 * df).sqrt() { (deviance - df) / rows } else { 0.0 }
    }
}

fn in_thirds(column: &Column) -> Item {
    let codes = match column {
        Column::Continuous(scores) => scores
            .iter()
            .map(|&z| if z.is_nan() { 3 } else { u8::from(z > -THIRD) + u8::from(z > THIRD) })
            .collect(),
        Column::Item(item) => {
            let thresholds = Margin::of(item).thresholds;
            let nearest = |to: f64, other: usize| {
                let open = (1..thresholds.len() - 1).filter(|&t| t != other);
                open.min_by(|&a, &b| {
                    (thresholds[a] - to).abs().total_cmp(&(thresholds[b] - to).abs())
                })
                .unwrap_or(0)
            };
            let first = nearest(-THIRD, 0);
            let cuts = [first, nearest(THIRD, first), item.levels];
            item.codes
                .iter()
                .map(|&code| cuts.iter().filter(|&&cut| usize::from(code) >= cut).count() as u8)
                .collect()
        }
    };
    Item { codes, levels: 3 }
}
