//! Values computed with lavaan, psych, scipy and numpy, on the data that ship as examples.

use crate::run::{Folder, assert_fit, assert_prints};
use serde_json::json;

#[test]
fn posterior_probabilities() {
    let folder = Folder::new();
    for (data, positivity, joint, positive) in [
        ("holzinger.csv --columns x1,x4,x7", 0.877, 0.515, 0.515),
        ("holzinger.csv --columns x2,x3,x7", 0.197, 0.059, 0.028),
        ("democracy.csv --columns x1,y1,y5", 1.000, 0.326, 0.326),
        ("democracy.csv --columns x3,y2,y7,y4", 0.966, 0.155, 0.155),
        ("democracy.csv --tree '((x3,y2),(y7,y4));'", 0.966, 0.012, 0.012),
    ] {
        let [signed, plus] = ["", "--positive"]
            .map(|flag| folder.json(&format!("gltm posterior {data} --draws 4000000 {flag}")));
        for (answer, key, expected) in [
            (&signed, "positivity", positivity),
            (&signed, "joint", joint),
            (&plus, "joint", positive),
        ] {
            // The reference is good to 0.001, and four of our standard errors are as much again.
            let found = answer["posterior"][key]["probability"].as_f64().unwrap();
            assert!((found - expected).abs() < 0.002, "{data} {key}: {found}");
        }
    }
}

#[test]
fn tetrad_tests() {
    let folder = Folder::new();
    let listed = &folder
        .json("gltm tetrads holzinger.csv --quartet x1,x2,x4,x5 --quartet x4,x5,x7,x8")["tetrads"];
    assert_prints(&listed["statistic"], "2.8458");
    assert_eq!(listed["df"], 2);
    let split = &folder.json("gltm tetrads holzinger.csv --columns x1:x9 --split x1,x2,x3")["tetrads"]
        ["split"];
    (0..3).for_each(|k| {
        assert_prints(&split["canonical_correlations"][k], ["0.55424", "0.18487", "0.13230"][k])
    });
    assert_prints(&split["statistic"], "15.468");
    assert_eq!(split["df"], 10);
}

#[test]
fn maximum_likelihood() {
    let folder = Folder::new();
    let holzinger = folder.json("gltm test holzinger.csv --tree holzinger.nwk");
    assert_fit(&holzinger, "85.306 24 0.0652 0.0921 0", ["x2", "x7", "-0.189"]);
    let fit = &holzinger["fit"];
    assert_prints(&fit["cfi"], "0.9306");
    assert_prints(&fit["rmsea_interval"][0], "0.0714");
    assert_prints(&fit["rmsea_interval"][1], "0.1137");
    assert_prints(&fit["edges"][0]["correlation"], "0.7719");
    assert_prints(&fit["edges"][0]["standard_error"], "0.0550");
    assert_prints(&fit["log_likelihood"], "-3737.745");
    assert_eq!(holzinger["worst_pairs"][0]["variables"], json!(["x7", "x8"]));
    let thurstone = folder.json("gltm fit thurstone_n213.csv --n 213 --tree thurstone.nwk");
    assert_fit(&thurstone, "38.376 24 0.0436 0.0530 0", ["Sent.Completion", "Pedigrees", "0.121"]);
    assert_fit(
        &folder.json("gltm fit democracy.csv --tree democracy.nwk"),
        "74.994 41 0.0596 0.1051 1",
        ["x1", "y5", "0.187"],
    );
}

#[test]
fn mardias_statistics() {
    let input =
        gltm_io::Input::file(crate::run::root().join("docs/examples/holzinger.csv")).unwrap();
    let frame = input.into_frame();
    let table = frame.table(&Default::default()).unwrap();
    let rows = table
        .read(&table.resolve(&["x1:x9".into()]).unwrap(), &[], gltm_stats::SILENT)
        .unwrap()
        .rows;
    let found = gltm_cva::mardia(rows.observations(), 19, gltm_cva::Seed(1)).unwrap();
    assert_prints(&json!(found.skewness), "6.8069");
    assert_prints(&json!(found.kurtosis), "102.904");
}
