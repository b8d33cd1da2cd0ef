//! How far the hidden variables are from jointly normal, which polychoric correlations assume.

use super::columns::{Column, Item};
use super::margin::Margin;
use super::orthant::Orthant;
use super::table::Table;
use super::{FEWEST_ROWS, Polychoric};
use crate::{Seed, effort, tail};
use gltm_linalg::pairs;
use std::collections::BTreeSet;

/// Normal scores are cut into thirds here.
const THIRD: f64 = 0.43;
/// Tables depart from normality when their deviance passes its mean by this many standard deviations.
const PLAIN: f64 = 3.0;
/// Items with at most this many levels are coarse.
const COARSE: usize = 4;

impl Polychoric {
    /// The deviance of a typical pair's table from a normal one, for one row and beyond chance; 0
    /// unless that is plain. Columns are cut into three levels, so that no cell is rare.
    pub fn departure(&self) -> f64 {
        let step = self.pairs.len().div_ceil(effort::fitting::TABLES_FOR_NORMALITY).max(1);
        let thirds: Vec<Item> = self.columns.iter().map(in_thirds).collect();
        let tables = pairs(thirds.len())
            .step_by(step)
            .filter_map(|(i, j)| Table::new(&thirds[i], &thirds[j], FEWEST_ROWS));
        beyond_chance(
            tables
                .filter(|table| table.df() > 0)
                .map(|table| [table.deviance(), table.df() as f64, table.count]),
        )
    }

    /// Whether most columns are binary items, whose tables can show no departure.
    pub fn is_mostly_binary(&self) -> bool {
        let binary = self
            .columns
            .iter()
            .filter(|column| matches!(column, Column::Item(Item { levels: 2, .. })));
        2 * binary.count() > self.columns.len()
    }

    /// Each column's thresholds averaged by what they tell; 0 for a continuous column. If the rows'
    /// scales vary, with variance v in the logarithm, a correlation gains v times its two centres.
    pub fn centres(&self) -> Vec<f64> {
        let centre = |column: &Column| {
            let Column::Item(item) = column else { return 0.0 };
            let (margin, mut sums) = (Margin::of(item), [0.0; 2]);
            for level in 0..margin.levels() {
                let ([mean, square], share) = (margin.moments(level), margin.share(level));
                sums = [sums[0] + share * mean * (square - 1.0), sums[1] + share * mean * mean];
            }
            sums[0] / sums[1].max(f64::MIN_POSITIVE)
        };
        self.columns.iter().map(centre).collect()
    }

    /// The [departure](Self::departure) of a typical triple of coarse items, each cut in two. Their
    /// pairs show little, and those of binary items nothing.
    pub fn coarse_departure(&self) -> f64 {
        let is_coarse =
            |&i: &usize| matches!(self.columns[i], Column::Item(Item { levels: ..=COARSE, .. }));
        let coarse: Vec<usize> = (0..self.columns.len()).filter(is_coarse).collect();
        let mut stream = Seed(0).child("triples", 0).stream(0);
        let count = if coarse.len() < 3 { 0 } else { effort::fitting::TRIPLES_FOR_NORMALITY };
        self.departure_of((0..count).map(|_| [0; 3].map(|_| coarse[stream.below(coarse.len())])))
    }

    /// The same of each column with the two that it correlates with most. Among many factors, few
    /// other triples share one, and only those show its skew.
    pub fn close_departure(&self) -> f64 {
        let (m, r) = (self.columns.len(), &self.correlation);
        let with_partners = |column: usize| {
            let mut others: Vec<usize> = (0..m).filter(|&other| other != column).collect();
            others.sort_by(|&a, &b| r[(b, column)].abs().total_cmp(&r[(a, column)].abs()));
            Some([column, *others.first()?, *others.get(1)?])
        };
        let step = m.div_ceil(effort::fitting::TRIPLES_FOR_NORMALITY);
        self.departure_of((0..m).step_by(step).filter_map(with_partners))
    }

    fn departure_of(&self, triples: impl Iterator<Item = [usize; 3]>) -> f64 {
        let in_order = |mut triple: [usize; 3]| {
            triple.sort_unstable();
            triple
        };
        let distinct: BTreeSet<[usize; 3]> =
            triples.map(in_order).filter(|[a, b, c]| a < b && b < c).collect();
        let watched: Vec<usize> =
            (0..self.n).step_by(self.n.div_ceil(effort::fitting::WATCHED_FOR_SKIPS)).collect();
        let halved =
            |(i, column): (usize, &Column)| match distinct.iter().any(|triple| triple.contains(&i))
            {
                true => in_halves(column, &watched),
                false => Vec::new(),
            };
        let items: Vec<Vec<u8>> = self.columns.iter().enumerate().map(halved).collect();
        beyond_chance(distinct.iter().filter_map(|triple| of_triple(triple.map(|i| &items[i][..]))))
    }
}

/// From each table's deviance, degrees of freedom and rows.
fn beyond_chance(tables: impl Iterator<Item = [f64; 3]>) -> f64 {
    let [deviance, df, rows] =
        tables.fold([0.0; 3], |sums, own| std::array::from_fn(|k| sums[k] + own[k]));
    if deviance > df + PLAIN * (2.0 * df).sqrt() { (deviance - df) / rows } else { 0.0 }
}

/// Pearson's χ² of three binary items, with its one degree of freedom and its rows. Normal variables
/// can match every margin and pair, and then miss each of the eight cells by the same amount.
fn of_triple(codes: [&[u8]; 3]) -> Option<[f64; 3]> {
    const POINTS: usize = 24;
    let rows: Vec<usize> =
        (0..codes[0].len()).filter(|&row| codes.iter().all(|item| item[row] < 2)).collect();
    let items =
        codes.map(|item| Item { codes: rows.iter().map(|&row| item[row]).collect(), levels: 2 });
    let correlation = |i: usize, j: usize| {
        Table::new(&items[i], &items[j], FEWEST_ROWS)
            .filter(|table| !table.is_sparse)
            .map(|table| table.correlation)
    };
    let (n, ab, ac, bc) =
        (rows.len() as f64, correlation(0, 1)?, correlation(0, 2)?, correlation(1, 2)?);
    let [own_b, own_c] = [ab, ac].map(|rho| (1.0 - rho * rho).sqrt());
    let given_first =
        Orthant::new(Some((bc - ab * ac) / (own_b * own_c)).filter(|rho| rho.abs() < 0.99)?);
    let [a, b, c] = items.each_ref().map(Margin::of);
    let both_above = |point: usize| {
        let first =
            tail::normal_quantile(a.below[1] + a.share(1) * (point as f64 + 0.5) / POINTS as f64);
        let (second, third) =
            ((b.thresholds[1] - ab * first) / own_b, (c.thresholds[1] - ac * first) / own_c);
        given_first.above(second, third, tail::normal(second) * tail::normal(third))
    };
    let mut cells = [0.0; 8];
    (0..rows.len()).for_each(|row| {
        cells[items.iter().fold(0, |cell, item| 2 * cell + usize::from(item.codes[row]))] += 1.0
    });
    let miss = cells[7] - n * a.share(1) * (0..POINTS).map(both_above).sum::<f64>() / POINTS as f64;
    let expected = |cell: usize| {
        (cells[cell] + if cell.count_ones() % 2 == 1 { -miss } else { miss }).max(1.0)
    };
    Some([(0..8).map(|cell| miss * miss / expected(cell)).sum(), 1.0, n])
}

/// Some rows' answers as 0 and 1, cut as evenly as can be; a gap is 2.
fn in_halves(column: &Column, rows: &[usize]) -> Vec<u8> {
    let item = match column {
        Column::Item(item) => item,
        Column::Continuous(scores) => {
            let half = |z: f64| if z.is_nan() { 2 } else { u8::from(z > 0.0) };
            return rows.iter().map(|&row| half(scores[row])).collect();
        }
    };
    let margin = Margin::of(item);
    let distance = |&level: &usize| margin.thresholds[level].abs();
    let cut = (1..margin.levels())
        .min_by(|a, b| distance(a).total_cmp(&distance(b)))
        .map_or(0, |level| margin.used[level]);
    let half = |code: usize| u8::from(code >= cut) + u8::from(code >= item.levels);
    rows.iter().map(|&row| half(item.codes[row].into())).collect()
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

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{Rows, SILENT};

    #[test]
    fn triples_of_binary_items_show_a_skewed_factor_and_not_a_normal_one() {
        let departure = |factor: fn(f64) -> f64| {
            let mut stream = Seed(1).stream(0);
            let row = |_| {
                let shared = factor(stream.normal());
                [-0.8, -0.4, 0.0, 0.3, 0.6, 0.9]
                    .map(|cut| f64::from(shared + stream.normal() > cut))
            };
            let rows =
                Rows::new(&["a", "b", "c", "d", "e", "f"], (0..5000).flat_map(row).collect());
            let items = Polychoric::new(&rows.unwrap(), SILENT).unwrap();
            (items.departure(), items.coarse_departure())
        };
        assert_eq!(departure(|z| z), (0.0, 0.0));
        assert!(matches!(departure(|z| z.exp() - 1.0), (0.0, 0.001..)));
    }
}
