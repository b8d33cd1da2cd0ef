//! Verdicts on data that are not plain Gaussian rows: items, clusters, skew and series.

use crate::run::{Folder, has_note};
use gltm_stats::Seed;
use gltm_tree::Model;
use serde_json::Value;

const WRONG: &str = "'((a,c),(b,e),(d,f));'";
const TRUE: &str = "'((a,b),(c,d),(e,f));'";

fn number(value: &Value) -> f64 {
    value.as_f64().unwrap()
}

/// Rows of the true tree, with every edge at 0.8.
fn rows(n: usize, seed: u64) -> Vec<Vec<f64>> {
    let model = Model::new(TRUE.trim_matches('\'').parse().unwrap(), vec![0.8; 9]).unwrap();
    model.simulate(n, Seed(seed)).observations().columns().map(<[f64]>::to_vec).collect()
}

/// A folder whose t.csv has these rows, each after its label.
fn saved(rows: &[Vec<f64>], name: &str, label: impl Fn(usize) -> String) -> Folder {
    let cell = |x: &f64| if x.is_nan() { ",".into() } else { format!(",{x}") };
    let line =
        |(k, row): (usize, &Vec<f64>)| label(k) + &row.iter().map(cell).collect::<String>() + "\n";
    let folder = Folder::new();
    folder.write(
        "t.csv",
        format!("{name},a,b,c,d,e,f\n") + &rows.iter().enumerate().map(line).collect::<String>(),
    );
    folder
}

fn test(folder: &Folder, flags: &str) -> Value {
    folder.json(&format!("gltm test t.csv --tree {TRUE} {flags}"))
}

fn changed(rows: Vec<Vec<f64>>, change: impl Fn(usize, usize, f64) -> f64) -> Vec<Vec<f64>> {
    let of_row = |(k, row): (usize, Vec<f64>)| {
        row.iter().enumerate().map(|(i, &x)| change(k, i, x)).collect()
    };
    rows.into_iter().enumerate().map(of_row).collect()
}

#[test]
fn binary_items_of_a_true_tree_have_a_scaled_chi_square_near_that_of_wlsmv() {
    let fit = &Folder::new().json("gltm fit binary_true.csv --tree three.lav")["fit"];
    assert!((number(&fit["chi_square"]) - 382.9).abs() < 0.1);
    assert!((number(&fit["scaled"]["chi_square"]) - 58.3).abs() < 3.0);
}

#[test]
fn holzinger_has_the_scaled_indices_of_satorra_and_bentler() {
    let scaled =
        &Folder::new().json("gltm fit holzinger.csv --tree holzinger.nwk")["fit"]["scaled"];
    for (key, reference, within) in
        [("chi_square", 80.872, 0.5), ("rmsea", 0.0911, 1e-3), ("cfi", 0.9316, 1e-3)]
    {
        assert!((number(&scaled[key]) - reference).abs() < within, "{key}");
    }
}

#[test]
fn strong_correlations_that_are_all_wrong_are_not_close() {
    assert_eq!(
        Folder::new().json(&format!("gltm test high_r.csv --tree {WRONG}"))["misfit_size"],
        "large"
    );
}

#[test]
fn skew_and_prices_get_their_advice_and_following_it_gives_a_verdict() {
    let folder = Folder::new();
    for (file, transform) in [("skew.csv", "log1p"), ("prices.csv", "returns")] {
        let text = folder.text(&format!("gltm test {file} --tree {WRONG}"));
        assert!(text.starts_with("INCONCLUSIVE") && text.contains("--transform"), "{text}");
        let answer =
            folder.json(&format!("gltm test {file} --tree {WRONG} --transform {transform}"));
        assert_eq!(answer["verdict"], "rejected");
    }
}

#[test]
fn a_transform_gives_the_answer_of_the_transformed_file() {
    let p = |rows: &[Vec<f64>], flags| {
        number(&test(&saved(rows, "id", |k| k.to_string()), flags)["fit"]["chi_square"])
    };
    let plain = rows(200, 1);
    let prices = changed(vec![vec![0.0; 6]; 201], |k, i, _| {
        plain[..k].iter().map(|row| row[i] / 50.0).sum::<f64>().exp()
    });
    let exponentials = changed(plain.clone(), |_, _, x| x.exp());
    let less_one = changed(plain.clone(), |_, _, x| x.exp_m1());
    for (rows, flags) in [
        (&exponentials, "--transform log"),
        (&less_one, "--transform log1p"),
        (&prices, "--transform returns"),
    ] {
        assert!((p(rows, flags) - p(&plain, "")).abs() < 1e-6, "{flags}");
    }
    assert_eq!(p(&exponentials, "--transform ranks"), p(&plain, "--transform ranks"));
}

#[test]
fn a_row_is_named_by_its_label() {
    let wild = changed(rows(100, 2), |k, i, x| if (k, i) == (7, 2) { -90.0 } else { x + 10.0 });
    let folder = saved(&wild, "gene", |k| format!("G{k}"));
    assert!(test(&folder, "")["notes"].to_string().contains("the row with gene `G7`"));
    folder.refuses(
        "gltm test t.csv --transform log",
        &["`c` is -90", "gene `G7`", "--transform ranks"],
    );
}

#[test]
fn a_label_that_groups_similar_rows_makes_clusters_unless_it_has_few_levels() {
    let between = rows(30, 3);
    for (name, prefix, levels, clusters) in [
        ("school", "", 30, Some(30)),
        ("ort", "", 30, Some(30)),
        ("place", "p", 30, Some(30)),
        ("sex", "", 2, None),
    ] {
        let pupils = changed(rows(600, 4), |k, i, x| x + 0.6 * between[k * 7 % 600 % levels][i]);
        let folder = saved(&pupils, name, |k| format!("{prefix}{}", k * 7 % 600 % levels));
        let answer = test(&folder, "");
        assert_eq!(has_note(&answer, "clustered"), clusters.is_some(), "{name}");
        if clusters.is_some() {
            assert_eq!(answer["p_value"], test(&folder, &format!("--cluster {name}"))["p_value"]);
            assert_eq!(test(&folder, "--block 1")["sample"]["independent_groups"], Value::Null);
        }
    }
}

#[test]
fn a_sum_score_and_an_idle_label_make_no_clusters() {
    let plain = rows(600, 5);
    let total = |k: usize| (2.0 * plain[k].iter().sum::<f64>()).round().to_string();
    for folder in [saved(&plain, "total", total), saved(&plain, "school", |k| (k / 20).to_string())]
    {
        assert_eq!(test(&folder, "")["sample"]["independent_groups"], Value::Null);
    }
}

#[test]
fn copies_are_clusters_and_sorted_items_are_no_series() {
    let twice = [rows(150, 6), rows(150, 6)].concat();
    assert_eq!(
        test(&saved(&twice, "id", |k| k.to_string()), "")["sample"]["independent_groups"],
        150
    );
    let mut items = changed(rows(800, 7), |_, _, x| f64::from(x > 0.0));
    items.sort_by(|a, b| a.partial_cmp(b).unwrap());
    let answer = test(&saved(&items, "id", |k| k.to_string()), "");
    assert!(has_note(&answer, "sorted_rows") && answer["sample"]["independent_groups"].is_null());
}

#[test]
fn skip_logic_is_allowed_for_or_else_named_as_the_cause() {
    let hidden = rows(3000, 8);
    let asked = |cuts: &'static [f64]| {
        let answer = |k: usize, i: usize, x: f64| match i > 1 && hidden[k][0] < 0.0 {
            true => f64::NAN,
            false => cuts.iter().filter(|&&cut| x > cut).count() as f64,
        };
        test(&saved(&changed(hidden.clone(), answer), "id", |k| k.to_string()), "")
    };
    let graded = asked(&[-0.8, 0.0, 0.6, 1.2]);
    assert!(has_note(&graded, "skip_logic") && graded["verdict"] == "not_rejected");
    assert!(
        graded["fit"]["edges"].as_array().unwrap().iter().all(|edge| (number(
            &edge["correlation"]
        ) - 0.8)
            .abs()
            < 0.1)
    );
    // Among those who were asked, a yes-or-no gate does not vary.
    let gated = asked(&[0.0]);
    assert!(
        gated["verdict"] == "inconclusive" && gated["reason"].to_string().contains("skip logic")
    );
}

#[test]
fn a_pair_reads_the_same_when_an_item_is_reversed() {
    let (plain, extra) = (rows(1000, 9), rows(1000, 10));
    for sign in [1.0, -1.0] {
        let shared = |k: usize, i: usize, x: f64| {
            [sign, 1.0][i.min(1)] * (x + f64::from(i.is_multiple_of(5)) * 0.6 * extra[k][0])
        };
        let answer = test(&saved(&changed(plain.clone(), shared), "id", |k| k.to_string()), "");
        let pair = &answer["worst_pairs"][0];
        assert!(pair["variables"] == serde_json::json!(["a", "f"]) && pair["shares_more"] == true);
    }
}

#[test]
fn the_detectable_residual_is_the_one_that_is_found_four_times_in_five() {
    // The calibration finds 0.12 added to one pair of this tree in 80% of its data sets.
    let answer = Folder::new().json(
        "gltm simulate --tree '(((a,b),(c,d)),(e,f),(g,h));' --edges 0.75,0.75 --n 500 \
         | gltm test - --tree '(((a,b),(c,d)),(e,f),(g,h));'",
    );
    assert!(
        (0.1..0.15).contains(&number(&answer["detectable_residual"])),
        "{}",
        answer["detectable_residual"]
    );
}

#[test]
fn sisters_that_are_never_seen_together_have_undetermined_edges() {
    let answer = Folder::new().json(&format!("gltm fit never_sib.csv --tree {TRUE}"));
    for edge in answer["fit"]["edges"].as_array().unwrap() {
        let is_open = edge["leaves"][0] == "a" || edge["leaves"][0] == "b";
        assert_eq!((edge["determined"] == false, edge["interval"].is_null()), (is_open, is_open));
    }
}

#[test]
fn a_transform_leaves_items_as_items() {
    let folder =
        saved(&changed(rows(400, 11), |_, i, x| f64::from(x > 0.3 * i as f64)), "id", |k| {
            k.to_string()
        });
    for flags in ["--transform ranks", "--transform log"] {
        assert_eq!(test(&folder, flags)["p_value"], test(&folder, "")["p_value"]);
    }
}

#[test]
fn a_table_of_items_that_is_copied_whole_counts_once() {
    let once = changed(rows(100, 12), |_, _, x| (1.3 * x).round().clamp(-2.0, 2.0));
    let answer = test(&saved(&[&once[..]; 5].concat(), "id", |k| k.to_string()), "");
    assert!(has_note(&answer, "repeated_rows") && answer["verdict"] != "rejected");
}

#[test]
fn perfectly_ordered_items_pass_no_tree() {
    let first = rows(400, 13);
    let ordered = changed(first.clone(), |k, i, _| f64::from(first[k][0] > 0.4 * i as f64 - 1.0));
    assert_eq!(test(&saved(&ordered, "id", |k| k.to_string()), "")["verdict"], "inconclusive");
}

#[test]
fn zeros_and_ones_are_an_item_among_measurements_and_a_frequency_among_frequencies() {
    for (most, kind) in [(50.0, "mixed"), (1.0, "continuous")] {
        let values = changed(rows(200, 14), |_, i, x| {
            if i == 0 { f64::from(x > 0.0) } else { most / (1.0 + (-x).exp()) }
        });
        assert_eq!(test(&saved(&values, "id", |k| k.to_string()), "")["sample"]["kind"], kind);
    }
}
