//! What the commands answer.

use crate::run::{Folder, has_note};
use serde_json::{Value, json};

fn number(value: &Value) -> f64 {
    value.as_f64().unwrap()
}

#[test]
fn column_order_threads_and_instruction_set_change_nothing() {
    let folder = Folder::new();
    let reversed = folder
        .read("holzinger.csv")
        .lines()
        .map(|line| line.rsplit(',').collect::<Vec<_>>().join(",") + "\n")
        .collect::<String>();
    folder.write("reversed.csv", reversed);
    for command in ["test", "posterior", "tetrads --bootstrap 99", "search --bootstrap 10"] {
        let run = |prefix: &str, data: &str| {
            let mut answer =
                folder.json(&format!("{prefix} gltm {command} {data} --tree holzinger.nwk"));
            answer["notes"].take();
            answer
        };
        let plain = run("", "holzinger.csv");
        assert_eq!(run("", "reversed.csv --threads 1"), plain, "{command}");
        assert_eq!(run("GLTM_SIMD=avx2", "holzinger.csv --threads 3"), plain, "{command}");
        assert_eq!(run("GLTM_SIMD=scalar", "holzinger.csv"), plain, "{command}");
    }
}

#[test]
fn a_simulated_tree_is_found_fitted_and_simulated_again() {
    let folder = Folder::new();
    folder.text("gltm simulate --leaves 10 --n 3000 --edges 0.7,0.9 --newick truth.nwk > rows.csv");
    let found =
        folder.json("gltm search rows.csv --tree truth.nwk --newick best.nwk --alpha 0.001");
    assert_eq!(
        (&found["verdict"], &found["difference"]),
        (&json!("not_rejected"), &json!({"lost": [], "gained": []}))
    );
    assert!(
        found["fit"]["edges"].as_array().unwrap()[10..]
            .iter()
            .all(|edge| number(&edge["support"]) > 0.9)
    );
    assert_eq!(
        folder.json(
            "gltm simulate --tree best.nwk --n 500 | gltm test - --tree truth.nwk --alpha 0.001"
        )["verdict"],
        "not_rejected"
    );

    let compared = folder.json("gltm test rows.csv --tree star --tree truth.nwk --alpha 0.001");
    let rows: Vec<_> = (0..2)
        .map(|k| {
            (&compared["candidates"][k]["given"], &compared["candidates"][k]["in_confidence_set"])
        })
        .collect();
    assert_eq!(rows, [(&json!(2), &json!(true)), (&json!(1), &json!(false))]);
    folder.text("gltm simulate --tree '((a,b),c,d,e,f);' --n 500 > bush.csv");
    let collapsed = folder.json("gltm search bush.csv --collapse 0.95");
    assert_eq!(
        (&collapsed["support"]["collapsed"], collapsed["candidates"].as_array().unwrap().len()),
        (&json!(2), 105)
    );
}

#[test]
fn a_rejected_tree_is_given_a_neighbour_that_fits() {
    let answer = Folder::new().json("gltm test species.csv --tree species.nwk");
    let nearby = &answer["nearby"];
    assert_eq!(
        (&answer["verdict"], &nearby["verdict"]),
        (&json!("rejected"), &json!("not_rejected"))
    );
    assert_eq!((&nearby["lost"], &nearby["gained"]), (&json!([["D", "F"]]), &json!([["D", "E"]])));
}

#[test]
fn data_that_cannot_tell_are_inconclusive() {
    let folder = Folder::new();
    for (rows, reason) in [
        ("--n 6", "6 rows are too few"),
        ("--n 15", "15 rows are too few"),
        ("--n 300 --edges 0,0", "no correlation"),
    ] {
        let answer = folder.json(&format!(
            "gltm simulate --leaves 5 {rows} --newick t.nwk > r.csv; gltm test r.csv --tree t.nwk"
        ));
        assert_eq!(answer["verdict"], "inconclusive");
        assert!(answer["reason"].as_str().unwrap().contains(reason), "{}", answer["reason"]);
    }
    assert_eq!(
        folder.json("gltm test holzinger.csv --tree holzinger.nwk --cluster school")["verdict"],
        "inconclusive"
    );
}

#[test]
fn one_wild_value_never_passes_a_false_tree() {
    let folder = Folder::new();
    for value in [15, 22, 26, 33, 500] {
        let slip = format!("awk -F, -v OFS=, 'NR == 5 {{ $7 = {value} }} 1' holzinger.csv");
        let answer = folder.json(&format!("{slip} | gltm test - --tree star --columns x1:x9"));
        assert!(
            answer["verdict"] != "not_rejected" && (value < 20 || has_note(&answer, "outlier")),
            "{value}"
        );
    }
}

#[test]
fn more_variables_than_rows_have_a_verdict_but_no_chi_square() {
    let answer = Folder::new().json(
        "gltm simulate --leaves 60 --n 40 --newick t.nwk > r.csv; gltm test r.csv --tree t.nwk",
    );
    assert!(
        answer["fit"]["chi_square"].is_null()
            && has_note(&answer, "no_chi_square")
            && answer["p_value"].is_number()
    );
}

#[test]
fn a_matrix_gives_much_the_same_p_value_under_every_seed() {
    let folder = Folder::new();
    let p = |seed| {
        number(
            &folder.json(&format!(
                "gltm test thurstone_n213.csv --n 213 --tree thurstone.nwk --seed {seed}"
            ))["p_value"],
        )
    };
    let first = p(0);
    (1..6).for_each(|seed| {
        assert!((p(seed) - first).abs() < 4.0 * (2.0 * first * (1.0 - first) / 2048.0).sqrt())
    });
}

#[test]
fn a_questionnaire_uses_every_answer_and_names_the_pair() {
    let folder = Folder::new();
    let answer = folder.json("gltm test survey.csv --tree survey.lav");
    assert_eq!(
        (&answer["sample"]["n"], &answer["sample"]["kind"]),
        (&json!(600), &json!("ordinal"))
    );
    assert_eq!(answer["worst_pairs"][0]["variables"], json!(["calm1", "calm2"]));
    assert_eq!(
        (0..3).map(|k| answer["groups"][k]["verdict"] == "rejected").collect::<Vec<_>>(),
        [true, false, false]
    );
    let complete =
        &folder.json("gltm test survey.csv --tree survey.lav --missing listwise")["sample"]["n"];
    assert!(
        answer["posterior"]["n"] == *complete
            && number(&answer["posterior"]["triples"][0]["n"]) > number(complete)
    );
    let calm = &folder.json("gltm tetrads survey.csv --tree survey.lav")["tetrads"]["groups"][0]["worst"]
        [0];
    assert!(number(&calm["low"]) > 0.0 || number(&calm["high"]) < 0.0);
}

#[test]
fn a_pair_that_is_never_observed_together_is_named_and_not_estimated() {
    let folder = Folder::new();
    let blank = |(row, line): (usize, &str)| {
        let mut cells: Vec<&str> = line.split(',').collect();
        cells[4 * (row % 2)] = if row == 0 { cells[0] } else { "NA" };
        cells.join(",") + "\n"
    };
    folder.write(
        "split.csv",
        folder.read("survey.csv").lines().enumerate().map(blank).collect::<String>(),
    );
    for scale in ["", "--continuous"] {
        let answer = folder.json(&format!("gltm test split.csv --tree survey.lav {scale}"));
        assert!(
            has_note(&answer, "unobserved_pairs") && answer["fit"]["residuals"][0][4].is_null()
        );
        assert_eq!(
            (&answer["fit"]["df"], &answer["posterior"]["joint"]["probability"]),
            (&json!(50), &Value::Null)
        );
    }
}

#[test]
fn constraints_are_counted_and_checked() {
    let folder = Folder::new();
    let counts = &folder.json("gltm constraints --tree '((a,b),c,(d,e));'")["constraints"];
    assert_eq!(
        ["dimension", "tripod", "tetrad_equalities", "independent_equalities"]
            .map(|key| number(&counts[key])),
        [7.0, 10.0, 5.0, 3.0]
    );
    folder.write("sigma.txt", "a b c d\n4 2.1 2.24 3.15\n9 4.704 6.615\n16 14.4\n25\n");
    let member = &folder.json("gltm constraints --tree '((a,b),(c,d));' sigma.txt")["constraints"];
    assert_eq!(member["member"], true);
    [0.5, 0.7, 0.8, 0.9, 0.7].iter().enumerate().for_each(|(k, rho)| {
        assert!((number(&member["edges"][k]["correlation"]) - rho).abs() < 1e-9)
    });
    let other = &folder.json("gltm constraints --tree '((a,c),(b,d));' sigma.txt")["constraints"];
    assert!(other["member"] == false && other["violations"].as_array().unwrap().len() == 2);
}

#[test]
fn curves_give_their_tree_and_survive_a_missing_cell() {
    let folder = Folder::new();
    let whole = folder.json("gltm cva curves.csv --group strain --unit condition --export out");
    assert_eq!(
        whole["components"][0]["test"]["candidates"][0]["topology"],
        "((east,north),mid,(south,west));"
    );
    assert_eq!(folder.read("out/scores.csv").lines().count(), 1201);
    let again = folder.json("gltm test out/component-1.csv");
    assert!(
        (number(&again["fit"]["chi_square"])
            - number(&whole["components"][0]["test"]["fit"]["chi_square"]))
        .abs()
            < 1e-6
    );
    let holed =
        folder.json("grep -v '^east,u7,' curves.csv | gltm cva - --group strain --unit condition");
    assert!(
        has_note(&holed, "empty_cells") && holed["components"][0]["test"]["sample"]["n"] == 120
    );
}

#[test]
fn names_stay_text_in_csv_and_newick() {
    let folder = Folder::new();
    folder.write("odd.nwk", "('=1+1','a,''b',c,'@d');");
    assert!(
        folder
            .text("gltm simulate --tree odd.nwk --n 50 | tee odd.csv")
            .starts_with("'=1+1,\"a,'b\",c,'@d\n")
    );
    folder.text("gltm fit odd.csv --tree odd.nwk --export out --newick again.nwk; gltm fit odd.csv --tree again.nwk");
    assert!(folder.read("out/edges.csv").contains("\n'=1+1,"));
}
