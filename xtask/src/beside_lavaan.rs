//! Random models with links, fitted by gltm and by lavaan. `GLTM_MODELS` says how many.

use crate::linked::Links;
use gltm_fit::{Estimate, Indices};
use gltm_stats::{Centring, SILENT, Sample, Seed};
use gltm_tree::Network;
use serde_json::{Value, json};

const ROWS: usize = 1000;

/// A random model as its written text gives it, so that every node has lavaan's name for it.
fn case(index: usize) -> (Network, Estimate) {
    let (links, seed) =
        (Links::ALL[index % Links::ALL.len()], Seed(0).child("beside lavaan", index));
    let model = links.model(9 + seed.stream(0).below(12), (0.5, 0.9), seed);
    let sample = Sample::from_rows(&model.simulate(ROWS, seed), Centring::Estimated).unwrap();
    (model.network().to_lavaan().parse().unwrap(), Estimate::from_matrix(&sample).unwrap())
}

fn lavaan(cases: &[(Network, Estimate)]) -> Vec<Value> {
    let job = |(network, estimate): &(Network, Estimate)| json!({"model": network.to_string(), "names": estimate.names(), "r": estimate.correlation().to_rows(), "n": ROWS});
    serde_json::from_value(crate::ask_r("estimates.R", &cases.iter().map(job).collect()).unwrap())
        .unwrap()
}

#[test]
#[ignore = "needs R with lavaan and jsonlite"]
fn chi_square_estimates_and_standard_errors_equal_lavaans() {
    let wanted = std::env::var("GLTM_MODELS").map_or(24, |count| count.parse().unwrap());
    // lavaan's own solution is not always admissible.
    let cases: Vec<_> = (0..wanted * 3 / 2).map(case).collect();
    let (mut compared, mut bettered, mut worst) = (0, 0, [0.0f64; 4]);
    for ((network, estimate), theirs) in
        cases.iter().zip(lavaan(&cases)).filter(|pair| pair.1.is_object())
    {
        let fit = gltm_fit::fit(estimate, network, SILENT).unwrap();
        let (indices, errors) =
            (Indices::new(&fit), gltm_fit::standard_errors(&fit, SILENT).unwrap());
        let number = |value: &Value| value.as_f64().unwrap();
        let gap = indices.chi_square.unwrap() - number(&theirs["chi_square"]);
        assert!(gap < 1e-3 && indices.df as f64 == number(&theirs["df"]), "{network}\n{gap}");
        if gap < -1e-3 {
            bettered += 1;
            continue;
        }
        worst[0] = worst[0].max(gap.abs());
        worst[1] = worst[1].max((indices.srmr - number(&theirs["srmr"])).abs());
        for term in 0..network.terms().len() {
            let name = network.term_name(term);
            let row = &theirs["terms"][&name];
            let turned = name
                .split(" ~~ ")
                .collect::<Vec<&str>>()
                .into_iter()
                .rev()
                .collect::<Vec<&str>>()
                .join(" ~~ ");
            let row = if row.is_null() { &theirs["terms"][turned] } else { row };
            // A factor may be the other way round; two leaves' residuals may not.
            let (own, value) = (network.terms()[term], fit.model().standardised(term).value);
            let value = if own.from.max(own.to) < network.leaves() {
                value
            } else {
                value.copysign(number(&row[0]))
            };
            worst[2] = worst[2].max((value - number(&row[0])).abs());
            let error = errors.usual[term].map_or(number(&row[1]).max(1.0), |error| error);
            worst[3] = worst[3].max((error / number(&row[1]) - 1.0).abs());
        }
        assert!(worst[1] < 1e-5 && worst[2] < 1e-3 && worst[3] < 1e-2, "{network}\n{worst:?}");
        compared += 1;
    }
    println!(
        "{compared} agree, and lavaan ends in a worse optimum in {bettered}; largest gaps in χ², SRMR, estimate and relative s.e.: {worst:?}"
    );
    assert!(compared >= wanted);
}
