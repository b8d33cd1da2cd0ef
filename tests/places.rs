//! The places of a misfit and the options that shape them, on data whose fault is known.

use crate::run::Folder;
use serde_json::{Value, json};

fn number(value: &Value) -> f64 {
    value.as_f64().unwrap()
}

#[test]
fn a_misplaced_leaf_is_blamed_on_its_edge_and_on_itself() {
    let answer = Folder::new().json(
        "gltm simulate --tree '((a,b,c,x),(d,e,f),(g,h,i));' --edges 0.75,0.75 --n 1000 \
         | gltm test - --tree '((a,b,c)one,(d,e,f,x)two,(g,h,i)three);'",
    );
    assert_eq!(answer["worst_leaves"][0]["variable"], "x");
    let edge = &answer["worst_edges"][0];
    assert_eq!((&edge["node"], &edge["between"]), (&json!("two"), &json!(["x", "one"])));
    assert!(number(&edge["z"]) > 5.0 && number(&edge["p_value"]) < 0.001);
}

#[test]
fn a_triple_that_no_tree_gives_is_named_with_its_partial_correlation() {
    let folder = Folder::new();
    folder.write("r.txt", "a b c\n1\n0.7 1\n0.7 0.35 1\n");
    let answer = folder.json("gltm test r.txt --n 100 --tree star");
    let triple = &answer["violated_triples"][0];
    assert_eq!(triple["variables"], json!(["a", "b", "c"]));
    // (0.49 − 0.35) / 0.51, and Student's t on 97 degrees of freedom.
    assert!((number(&triple["partial_correlation"]) - 0.274_51).abs() < 1e-5);
    assert!((number(&triple["p_value"]) - 0.002_98).abs() < 2e-5);
    assert_eq!(answer["worst_edges"][0]["between"], Value::Null);
}

#[test]
fn copies_of_a_row_in_one_cluster_add_nothing_to_the_precision() {
    let folder = Folder::new();
    let once = folder.json("gltm fit holzinger.csv --tree holzinger.nwk");
    let thrice = folder.json(
        "(cat holzinger.csv; sed 1d holzinger.csv; sed 1d holzinger.csv) \
         | gltm fit - --tree holzinger.nwk --cluster id",
    );
    assert_eq!(thrice["sample"]["independent_groups"], 301);
    for k in 0..12 {
        let clustered = number(&thrice["fit"]["edges"][k]["standard_error"]);
        assert!(
            (clustered - number(&once["fit"]["edges"][k]["robust_standard_error"])).abs() < 1e-7
        );
    }
}

#[test]
fn a_known_zero_mean_takes_the_products_about_zero() {
    let folder = Folder::new();
    let rows: Vec<[f64; 3]> =
        (0..30).map(|k| [k % 7, k * k % 11, k % 5].map(|whole| f64::from(whole) + 0.5)).collect();
    let lines: String = rows.iter().map(|[a, b, c]| format!("{a},{b},{c}\n")).collect();
    folder.write("rows.csv", format!("a,b,c\n{lines}"));
    let fit = &folder.json("gltm fit rows.csv --tree star --zero-mean")["fit"];
    let product = |i: usize, j: usize| rows.iter().map(|row| row[i] * row[j]).sum::<f64>();
    let observed = number(&fit["implied"][0][1]) + number(&fit["residuals"][0][1]);
    assert!((observed - product(0, 1) / (product(0, 0) * product(1, 1)).sqrt()).abs() < 1e-12);
}
