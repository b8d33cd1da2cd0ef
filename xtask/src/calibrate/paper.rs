//! What a paper adds to a verdict: covariates, comparisons of nested models, and intervals for omega.

use super::{ALPHA, Effort, MOST_REJECTED, Shares};
use crate::Results;
use crate::generate::{self, Gaps, Law};
use crate::scenario::{Link, Missing, Scenario, Tails};
use anyhow::{Context, Result};
use gltm_analysis::{AnalysisError, Covariate, Dataset, Settings, Verdict, judge};
use gltm_fit::TestSettings;
use gltm_report::{Cell, Table};
use gltm_stats::{Rows, SILENT, Seed};
use gltm_tree::{Model, Network};
use itertools::iproduct;

const THREE: &str = "A =~ a1 + a2 + a3 + a4; B =~ b1 + b2 + b3 + b4; C =~ c1 + c2 + c3 + c4";
const FOUR: &str = "A =~ a1 + a2 + a3; B =~ b1 + b2 + b3; C =~ c1 + c2 + c3; D =~ d1 + d2 + d3";
const LAWS: [(&str, Law, Gaps); 4] = [
    ("Gaussian", Law::Gaussian, Gaps::None),
    ("t₆", Law::Heavy, Gaps::None),
    ("Likert", Law::Items, Gaps::None),
    ("10% gaps", Law::Gaussian, Gaps::GivenFirst),
];

fn model(text: &str, seed: Seed) -> Result<Model> {
    Ok(text.parse::<Network>()?.with_random_values(0.55, 0.8, seed)?)
}

pub fn covariates(effort: Effort, results: &mut Results) -> Result<()> {
    results.page.heading("True models with covariates");
    results.page.paragraph(
        "Three correlated factors of four variables, with loadings U(0.55, 0.8). The covariates are in turn normal, binary and skewed; \
         with ten, four of them are the categories of one batch. Each has a random effect on each variable, and together they add about half \
         to its variance before any is cut into items. At most 7% may be rejected. The last column leaves the covariates out.",
    );
    let mut table = Table::new(
        "covariates",
        &[
            "data",
            "n",
            "covariates",
            "data sets",
            "rejected",
            "inconclusive",
            "rejected without",
            "target met",
        ],
    );
    let plain = Scenario::plain(0);
    let likert = vec![vec![-1.2, -0.4, 0.4, 1.2], vec![0.0, 0.6, 1.1, 1.6]];
    let kinds = [
        ("Gaussian", plain.clone()),
        ("t₆", Scenario { tails: Tails::Student(6.0), ..plain.clone() }),
        (
            "gaps that follow a variable",
            Scenario { missing: Missing::GivenFirst(0.2), ..plain.clone() },
        ),
        ("clusters of five", Scenario { link: Link::Clusters(5, 0.3), ..plain.clone() }),
        ("Likert", Scenario { cuts: likert.clone(), ..plain.clone() }),
        (
            "Likert with gaps",
            Scenario { cuts: likert.clone(), missing: Missing::Anywhere(0.1), ..plain.clone() },
        ),
        (
            "binary",
            Scenario { cuts: vec![vec![-1.0], vec![0.0], vec![0.5], vec![1.3]], ..plain.clone() },
        ),
        ("mixed", Scenario { cuts: [likert, vec![vec![0.3], vec![]]].concat(), ..plain }),
    ];
    for ((data, scenario), (n, count)) in iproduct!(kinds, [(100, 2), (100, 10), (1000, 10)]) {
        let scenario = Scenario { n, ..scenario.clone() };
        let name = format!("{data}, n = {n}, {count} covariates");
        let trial = |seed| with_covariates(&scenario, count, seed);
        let (shares, met) =
            effort.measure(&name, 300, trial, |shares| shares.at_most(0, MOST_REJECTED))?;
        results.pool.add(&shares);
        let about =
            [Cell::text(data), Cell::count(n), Cell::count(count), Cell::count(shares.sets)];
        table.row(
            about
                .into_iter()
                .chain([0, 1, 2].map(|k| shares.percent(k)))
                .chain([results.check(&name, met)]),
        );
    }
    results.page.table(table);
    Ok(())
}

fn with_covariates(scenario: &Scenario, count: usize, seed: Seed) -> Result<[f64; 3]> {
    const BATCHES: usize = 5;
    let (truth, n, mut stream) =
        (model(THREE, seed)?, scenario.n, seed.child("covariates", 0).stream(0));
    let (m, size) = (truth.network().leaves(), (0.5 / count as f64).sqrt());
    let (mut covariates, mut shifts) = (Vec::new(), vec![0.0; n * m]);
    for kind in 0..if count > BATCHES { count + 1 - BATCHES } else { count } {
        let draw = |_| match (kind % 3, stream.normal()) {
            (0, z) => z,
            (1, z) => z.signum(),
            (_, z) => (z * z - 1.0) / 2f64.sqrt(),
        };
        let values: Vec<f64> = (0..n).map(draw).collect();
        let effects: Vec<f64> = (0..m).map(|_| size * stream.normal()).collect();
        shifts
            .iter_mut()
            .enumerate()
            .for_each(|(cell, shift)| *shift += effects[cell % m] * values[cell / m]);
        covariates.push(Covariate::Numbers(values));
    }
    if count > BATCHES {
        let effects: Vec<f64> = (0..BATCHES * m).map(|_| 2.0 * size * stream.normal()).collect();
        let batch = |row: usize| row * BATCHES / n;
        shifts
            .iter_mut()
            .enumerate()
            .for_each(|(cell, shift)| *shift += effects[batch(cell / m) * m + cell % m]);
        covariates.push(Covariate::Categories((0..n).map(|row| batch(row).to_string()).collect()));
    }
    let mut plain = Dataset::rows(scenario.shifted_rows(&truth, &shifts, seed));
    if let Some(groups) = scenario.groups() {
        plain = plain.with_clusters(groups.iter().map(usize::to_string).collect())?;
    }
    let adjusted = covariates
        .into_iter()
        .try_fold(plain.clone(), |dataset, covariate| dataset.with_covariate("x", covariate))?;
    let settings = Settings { alpha: ALPHA, ..Settings::new(seed.0) };
    let verdict = |dataset: Dataset| {
        let fit = gltm_fit::fit(&dataset.estimate(&settings, SILENT)?, truth.network(), SILENT)?;
        judge(fit, &settings, SILENT).map(|judged| judged.verdict().0)
    };
    let with = match verdict(adjusted) {
        Err(AnalysisError::Sample(_)) => return Ok([f64::NAN; 3]),
        with => with?,
    };
    // One data set in ten is enough to show that the covariates matter.
    let without = seed.0.is_multiple_of(10).then(|| verdict(plain)).transpose()?;

    Ok([
        f64::from(with == Verdict::Rejected),
        f64::from(with == Verdict::Inconclusive),
        without.map_or(f64::NAN, |without| f64::from(without == Verdict::Rejected)),
    ])
}

pub fn nested(effort: Effort, results: &mut Results) -> Result<()> {
    results.page.heading("Nested models");
    results.page.paragraph(
        "Twelve variables with loadings U(0.55, 0.8). A true smaller model may be rejected in favour of the larger at most 7% of the time. The \
         second pair differs by a correlation at its bound, and the last by a factor that does not exist, where Δχ² has no χ² law. \
         Beside it is the share that the plain Δχ² would reject.",
    );
    let one = "A =~ a1 + a2 + a3 + a4 + b1 + b2 + b3 + b4 + c1 + c2 + c3 + c4";
    let pairs = [
        ("two links more", THREE.to_owned(), format!("{THREE}; a1 ~~ b1; A =~ c1"), 200),
        ("one factor or three", one.into(), THREE.into(), 100),
        (
            "a general factor or free correlations",
            format!("{FOUR}; g =~ A + B + C + D"),
            FOUR.into(),
            100,
        ),
        (
            "a wording factor more",
            THREE.into(),
            format!("{THREE}; w =~ a1 + a2 + b1 + c1; w ~~ 0*A + 0*B + 0*C"),
            100,
        ),
    ];
    let mut table = Table::new(
        "nested",
        &["models", "data", "n", "data sets", "rejected", "by the plain Δχ²", "target met"],
    );
    let kinds = [(LAWS[0], 100), (LAWS[1], 100), (LAWS[2], 400), (LAWS[3], 400)];
    for ((about, smaller, larger, sets), ((data, law, gaps), n)) in iproduct!(&pairs, kinds) {
        let larger: Network = larger.parse()?;
        let trial = |seed: Seed| {
            let truth = model(smaller, seed)?;
            let estimate = Dataset::rows(generate::rows(&truth, n, law, gaps, seed))
                .estimate(&Settings::new(1), SILENT)?;
            let (own, other) = (
                gltm_fit::fit(&estimate, truth.network(), SILENT)?,
                gltm_fit::fit(&estimate, &larger, SILENT)?,
            );
            let df = larger.terms().len() - truth.network().terms().len();
            let plain = gltm_stats::tail::chi_square(
                2.0 * (other.log_likelihood() - own.log_likelihood()).max(0.0),
                df as f64,
            );
            Ok([gltm_fit::test_nested(&own, &larger, &TestSettings::new(seed.0))?.value(), plain]
                .map(|p| f64::from(p <= ALPHA)))
        };
        let name = format!("{about}, {data}, n = {n}");
        let (shares, met) =
            effort.measure(&name, *sets, trial, |shares| shares.at_most(0, MOST_REJECTED))?;
        results.pool.add(&shares);
        let cells = [Cell::text(about), Cell::text(data), Cell::count(n), Cell::count(shares.sets)];
        table.row(cells.into_iter().chain([
            shares.percent(0),
            shares.percent(1),
            results.check(&name, met),
        ]));
    }
    results.page.table(table);
    Ok(())
}

pub fn omega(effort: Effort, results: &mut Results) -> Result<()> {
    const ROWS: usize = 300;
    const POPULATION: usize = 200_000;
    results.page.heading("Intervals for omega");
    results.page.paragraph(format!(
        "Three factors of four variables under a general one, and n = {ROWS}. The truth is the value in {POPULATION} rows, and 95% intervals \
         must hold it 92% of the time."
    ));
    let truth = model(&format!("{THREE}; g =~ A + B + C"), Seed(1))?;
    let mut table = Table::new(
        "omega",
        &["data", "data sets", "omega covered", "hierarchical omega covered", "target met"],
    );
    for (data, law, gaps) in LAWS {
        let reliability = |rows: Rows| {
            anyhow::Ok(
                gltm_analysis::fit(
                    Dataset::rows(rows),
                    truth.network(),
                    &Settings::new(1),
                    SILENT,
                )?
                .body
                .scales
                .reliability,
            )
        };
        let real = reliability(generate::rows(&truth, POPULATION, law, Gaps::None, Seed(2)))?;
        let trial = |seed: Seed| {
            let found = reliability(generate::rows(&truth, ROWS, law, gaps, seed))?;
            let covers = |name: &str| {
                let (own, real) = found
                    .iter()
                    .zip(&real)
                    .find(|pair| pair.0.name == name)
                    .context("no such factor")?;
                anyhow::Ok(
                    own.omega_interval
                        .map_or(0.0, |(low, high)| f64::from((low..=high).contains(&real.omega))),
                )
            };
            Ok([covers("A")?, covers("g")?])
        };
        let meets = |shares: &Shares<2>| shares.at_least(0, 0.92) && shares.at_least(1, 0.92);
        let (shares, met) = effort.measure(&format!("omega, {data}"), 1000, trial, meets)?;
        table.row([
            Cell::text(data),
            Cell::count(shares.sets),
            shares.percent(0),
            shares.percent(1),
            results.check(data, met),
        ]);
    }
    results.page.table(table);
    Ok(())
}
