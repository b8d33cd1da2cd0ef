//! Models with links, through every command. Reference values are lavaan's.

use crate::run::{Folder, assert_prints, has_note};
use serde_json::{Value, json};

const H: &str = "visual =~ x1 + x2 + x3; textual =~ x4 + x5 + x6; speed =~ x7 + x8 + x9";
const D: &str = "ind60 =~ x1 + x2 + x3; dem60 =~ y1 + y2 + y3 + y4; dem65 =~ y5 + y6 + y7 + y8";
const ADMIXED: &str = "(out:0.3,((a:0.2,(b:0.2,#H1:0.1::0.4):0.1):0.2,((c:0.2,((d:0.2,e:0.2):0.1)#H1:0.1):0.2,f:0.2):0.1):0.1);";

/// Checks χ², df, RMSEA and CFI, as far as they are printed.
#[track_caller]
pub fn assert_indices(answer: &Value, printed: &str) {
    for (key, printed) in ["chi_square", "df", "rmsea", "cfi"].iter().zip(printed.split(' ')) {
        assert_prints(&answer["fit"][key], printed);
    }
}

fn holzinger(folder: &Folder, more: &str) -> Value {
    folder.json(&format!("gltm fit holzinger.csv --tree '{H}; {more}'"))
}

#[test]
fn published_models_have_lavaans_values() {
    let folder = Folder::new();
    let plain = holzinger(&folder, "");
    assert_indices(&plain, "85.3055 24");
    assert_prints(&plain["fit"]["tli"], "0.8958");
    for (link, reference) in [0.458, 0.470, 0.283].into_iter().enumerate() {
        assert_eq!(plain["fit"]["links"][link]["kind"], "correlation");
        assert!(
            (plain["fit"]["links"][link]["estimate"].as_f64().unwrap() - reference).abs() < 0.001
        );
    }
    for (more, printed, expected, [estimate, error]) in [
        (
            "visual =~ x9",
            "52.3821 23 0.0651 0.9667",
            json!(["loading", ["x1", "x2", "x3"], ["x9"]]),
            ["0.384", "0.060"],
        ),
        (
            "x7 ~~ x8",
            "53.2722 23 0.0661 0.9657",
            json!(["residual", ["x7"], ["x8"]]),
            ["0.389", "0.055"],
        ),
    ] {
        let answer = holzinger(&folder, more);
        assert_indices(&answer, printed);
        let link = &answer["fit"]["links"][3];
        assert_eq!(json!([link["kind"], link["from"], link["to"]]), expected);
        assert_prints(&link["estimate"], estimate);
        assert_prints(&link["standard_error"], error);
    }
    let democracy =
        |more: &str| folder.json(&format!("gltm fit democracy.csv --tree '{D}; {more}'"));
    assert_indices(&democracy(""), "72.4616 41 0.1012 0.9534");
    assert_indices(
        &democracy("y1 ~~ y5; y2 ~~ y4 + y6; y3 ~~ y7; y4 ~~ y8; y6 ~~ y8"),
        "38.1252 35 0.0345 0.9954",
    );
    assert_prints(&democracy("g =~ ind60 + dem60 + dem65")["fit"]["chi_square"], "74.994");
    assert_indices(
        &folder.json("gltm fit thurstone_n213.csv --n 213 --tree thurstone_bifactor.lav"),
        "24.3305 18 0.0406 0.9941",
    );
}

#[test]
#[ignore = "needs R"]
fn residuals_from_sex_and_age_have_lavaans_values() {
    let folder = Folder::new();
    folder.write("adjust.R", "d <- read.csv('holzinger.csv'); write.csv(resid(lm(as.matrix(d[paste0('x', 1:9)]) ~ sex + ageyr, d)), row.names = FALSE)");
    assert_indices(
        &folder.json(&format!("Rscript adjust.R | gltm fit - --tree '{H}'")),
        "80.0444 24 0.0881 0.9352",
    );
}

#[test]
fn three_correlated_factors_need_not_be_a_tree() {
    let folder = Folder::new();
    let answer = folder.json("gltm test three_true.csv --tree three.lav");
    assert_indices(&answer, "50.0 51");
    assert_eq!(answer["verdict"], "not_rejected");
    // Only triples with two variables of one factor are constrained.
    assert_eq!(answer["posterior"]["triple_count"], 220 - 4 * 4 * 4);
    assert!(
        answer["posterior"]["triples"]
            .as_array()
            .unwrap()
            .iter()
            .all(|triple| triple["adjusted"].as_f64() > Some(0.05))
    );
    assert_eq!(
        answer["violated_triples"]
            .as_array()
            .unwrap()
            .iter()
            .filter(|triple| triple["p_value"].as_f64() < Some(0.05))
            .count(),
        0
    );
    let stricter =
        folder.json("gltm test three_true.csv --tree \"$(cat three.lav); g =~ A + B + C\"");
    assert_indices(&stricter, "85.9");
    assert_eq!(stricter["verdict"], "rejected");
}

#[test]
fn a_missing_link_is_found_and_placed() {
    let folder = Folder::new();
    let base = "f =~ a + b + c + d; g =~ e + h + i + j; k =~ l + m + n + o";
    for (truth, tested, pair) in [
        ("; a ~~ e; b ~~ l", "; a ~~ e", Some(json!(["b", "l"]))),
        ("; f =~ h; c ~~ o", "; c ~~ o", None),
        ("", "; f ~~ 0*g", None),
    ] {
        folder.text(&format!(
            "gltm simulate --tree '{base}{truth}' --edges 0.6,0.7 --n 3000 --seed 1 > rows.csv"
        ));
        let test = |more: &str| {
            folder.json(&format!("gltm test rows.csv --tree '{base}{more}' --alpha 0.01"))
        };
        assert_eq!(test(truth)["verdict"], "not_rejected", "{truth}");
        let answer = test(tested);
        assert_eq!(answer["verdict"], "rejected", "{tested}");
        match pair {
            Some(pair) => assert_eq!(answer["worst_pairs"][0]["variables"], pair),
            None if truth.is_empty() => {
                assert_eq!(answer["worst_edges"][0]["between"], json!(["f", "g"]))
            }
            None => assert_eq!(answer["worst_edges"][0]["between"], json!(["h", "f"])),
        }
    }
}

#[test]
fn an_admixture_is_simulated_fitted_and_written_back() {
    let folder = Folder::new();
    folder.text(&format!("gltm simulate --tree '{ADMIXED}' --n 200000 --seed 1 > rows.csv"));
    let answer = folder.json(&format!("gltm fit rows.csv --tree '{ADMIXED}' --newick fitted.nwk"));
    let link = &answer["fit"]["links"][0];
    assert_eq!(
        json!([link["kind"], link["from"], link["to"]]),
        json!(["admixture", ["b"], ["d", "e"]])
    );
    // Both routes from the root have the same length.
    let [share, error] = ["share", "share_standard_error"].map(|key| link[key].as_f64().unwrap());
    assert!((share - 0.4).abs() < 3.0 * error && error < 0.03, "{share} {error}");
    let again = folder.json("gltm fit rows.csv --tree fitted.nwk");
    assert_prints(&again["fit"]["links"][0]["share"], &format!("{share:.4}"));
    assert_eq!(
        folder.json("gltm test rows.csv --tree fitted.nwk --alpha 0.01")["verdict"],
        "not_rejected"
    );
    let unrooted =
        folder.json("gltm fit rows.csv --tree '((a,(b,#H1)),(((c,((d,e))#H1),f),out));'");
    assert!(unrooted["fit"]["links"][0]["share"].is_null() && has_note(&unrooted, "share_unknown"));
}

#[test]
fn a_written_model_gives_the_same_fit() {
    let folder = Folder::new();
    for more in [
        "visual =~ x9; x2 ~~ x7",
        "visual ~~ 0*speed; x1 ~~ textual",
        "age =~ ageyr",
        "g =~ visual + textual + speed + x1",
    ] {
        let answer = folder.json(&format!(
            "gltm fit holzinger.csv --continuous --tree '{H}; {more}' --newick saved.lav"
        ));
        let again = folder.json("gltm fit holzinger.csv --continuous --tree saved.lav");
        assert_prints(
            &again["fit"]["chi_square"],
            &format!("{:.5}", answer["fit"]["chi_square"].as_f64().unwrap()),
        );
        assert_eq!((&again["fit"]["df"], &again["tree"]), (&answer["fit"]["df"], &answer["tree"]));
    }
}

#[test]
fn a_negative_variance_is_held_at_zero() {
    let folder = Folder::new();
    let answer = folder.json(&format!(
        "gltm test democracy.csv --tree '{D}; g =~ ind60 + dem60 + dem65; y1 ~~ y5'"
    ));
    let edges = answer["fit"]["edges"].as_array().unwrap();
    let held: Vec<&Value> =
        edges.iter().filter(|edge| edge["at_bound"] == true).map(|edge| &edge["node"]).collect();
    assert_eq!(held, ["dem65"]);
    assert!(
        edges.iter().all(|edge| edge["at_bound"] == true || edge["standard_error"].is_number())
    );
    let tie = &holzinger(&folder, "visual =~ x9; x7 ~~ x8")["fit"]["links"][3];
    assert_eq!((&tie["at_bound"], &tie["standard_error"]), (&json!(true), &Value::Null));
}

#[test]
fn what_cannot_be_fitted_is_named() {
    let folder = Folder::new();
    for (model, words) in [
        ("f =~ x1 + x2 + x3; x1 ~~ x2", &["not identified", "`x1 ~~ x2`", "`f =~ x1`"][..]),
        ("f1 + f2 =~ x1 + x2 + x3 + x4 + x5 + x6", &["not identified", "`f1 ~~ f2`"]),
        (
            "f =~ x1 + x2 + x3; w =~ x4 + x5; f ~~ 0*w",
            &["not identified: `w =~ x4`, `w =~ x5` can"],
        ),
        ("((x1,(x2,#H1),(x3)#H1),x4,x5);", &["not identified"]),
    ] {
        folder.refuses(&format!("gltm test holzinger.csv --tree '{model}'"), words);
    }
    folder.refuses(&format!("gltm constraints --tree '{H}'"), &["g =~ visual + textual + speed"]);
    assert!(has_note(&holzinger(&folder, "x1 =~ x4"), "hidden_not_observed"));
    assert!(
        folder
            .text(&format!("gltm test holzinger.csv --tree '{H}; visual ~~ 0*textual'"))
            .contains("visual and textual are correlated")
    );
    let saturated =
        folder.json("gltm test holzinger.csv --tree 'f =~ x1 + x2 + x3 + x9; x1 ~~ x9; x2 ~~ x9'");
    assert!(saturated["reason"].as_str().unwrap().contains("as many parameters"));
}

#[test]
fn every_command_takes_links() {
    let (folder, model) = (Folder::new(), format!("--tree '{H}; x7 ~~ x8'"));
    let typed = folder.json("gltm test clean.csv --tree cross_loading.lav");
    assert_eq!(typed["fit"]["links"][1]["to"], json!(["recall"]));
    let tetrads = folder.json(&format!("gltm tetrads holzinger.csv {model} --bootstrap 99"));
    let has_link = |four: &Value| {
        [0, 1].iter().any(|&k| {
            [["x7", "x8"], ["x8", "x7"]]
                .iter()
                .any(|pair| four[k] == pair[0] && (four[2] == pair[1] || four[3] == pair[1]))
        })
    };
    assert!(!tetrads["tetrads"]["tested"].as_array().unwrap().iter().any(has_link));
    assert_eq!(tetrads["tetrads"]["df"], 23);
    assert!(has_note(
        &folder.json(&format!("gltm posterior holzinger.csv {model} --draws 2000")),
        "constraints_still_implied"
    ));
    assert_eq!(
        folder.json(&format!("gltm search holzinger.csv {model} --bootstrap 0"))["given"]["df"],
        23
    );
    let both = folder
        .json(&format!("gltm test holzinger.csv {model} --tree '{H}' --tree '{H}; x8 ~~ x7'"));
    assert_eq!(both["trees_fitted"], 2);
    let pruned = folder.json(&format!("gltm fit holzinger.csv {model} --columns x1:x6 --prune"));
    assert_eq!((&pruned["fit"]["df"], &pruned["fit"]["links"]), (&json!(8), &json!([])));
}

#[test]
fn factors_that_are_never_observed_together_have_no_correlation() {
    let (folder, model) = (Folder::new(), "A =~ a + b + c; B =~ d + e + f; C =~ g + h + i");
    let split =
        r#"awk -F, -v OFS=, 'NR > 1 { k = 3 * (NR % 2); $(k + 1) = $(k + 2) = $(k + 3) = "" } 1'"#;
    folder.text(&format!("gltm simulate --tree '{model}' --n 600 | {split} > split.csv"));
    let links = &folder.json(&format!("gltm fit split.csv --tree '{model}'"))["fit"]["links"];
    assert_eq!([0, 1, 2].map(|k| links[k]["determined"] == true), [false, true, true]);
}
