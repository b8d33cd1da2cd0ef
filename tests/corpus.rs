//! Real files that the project may not ship. `GLTM_CORPUS` names their folder.

use crate::files::assert_same_fit;
use crate::run::{Folder, assert_fit, assert_prints, has_note};
use gltm_io::{Input, Reading};
use gltm_stats::gaps::Patterns;
use gltm_stats::ordinal::Polychoric;
use gltm_stats::{Centring, SILENT};
use serde_json::json;
use std::path::PathBuf;

fn corpus(part: &str) -> PathBuf {
    PathBuf::from(std::env::var_os("GLTM_CORPUS").expect("GLTM_CORPUS names the corpus")).join(part)
}

pub fn data() -> Folder {
    Folder::with(&[corpus("data")], "")
}

#[test]
#[ignore = "needs GLTM_CORPUS"]
fn tree_files_have_their_counts() {
    for line in std::fs::read_to_string(corpus("trees/expected.tsv")).unwrap().lines().skip(1) {
        let file = line.split('\t').next().unwrap();
        let drafts = gltm_tree::format::parse(
            &Input::file(corpus("trees").join(file)).unwrap().read_text().unwrap(),
        )
        .unwrap();
        drafts.iter().for_each(|draft| {
            assert_eq!(format!("{file}\t{}\t{}", drafts.len(), draft.leaves()), line)
        });
        assert_eq!(drafts[0].network().is_ok(), file != "nhx_adh.nhx", "{file}");
    }
}

#[test]
#[ignore = "needs GLTM_CORPUS"]
fn published_tetrad_tests() {
    let folder = data();
    assert_prints(
        &folder.json("gltm tetrads union_n173.csv --n 173 --classical --quartet y1,y2,x1,x2")["tetrads"]
            ["statistic"],
        "0.7311",
    );
    let five = ["y1,y4,y2,y3", "y1,y3,y2,y4", "y1,y5,y2,y3", "y1,y2,y3,y5", "y1,y5,y3,y4"]
        .join(" --quartet ");
    assert_prints(
        &folder.json(&format!(
            "gltm tetrads bollen_ting_n1000.csv --n 1000 --classical --quartet {five}"
        ))["tetrads"]["statistic"],
        "64.1319",
    );
}

#[test]
#[ignore = "needs GLTM_CORPUS"]
fn maximum_likelihood() {
    let folder = data();
    for (arguments, printed, largest) in [
        (
            "sympathy_n138.csv --n 138 --tree sympathy.nwk",
            "9.635 8 0.0297 0.0385 0",
            ["v3", "v4", "-0.074"],
        ),
        (
            "bfi.csv --tree bfi.nwk --missing listwise --continuous",
            "4245.904 270 0.0783 0.0777 0",
            ["C5", "N4", "0.308"],
        ),
        (
            "kidney.csv --tree amniotes.nwk",
            "384.731 28 0.0069 0.0475 0",
            ["Orangutan", "Chicken", "0.025"],
        ),
        (
            "testis.csv --tree amniotes.nwk --prune",
            "871.394 21 0.0128 0.0848 1",
            ["Gorilla", "Chicken", "0.037"],
        ),
        (
            "stocks99.csv --tree stocks99.nwk",
            "31254.045 4743 0.0947 0.0623 0",
            ["AIV", "AVB", "0.484"],
        ),
    ] {
        assert_fit(&folder.json(&format!("gltm fit {arguments}")), printed, largest);
    }
}

#[test]
#[ignore = "needs GLTM_CORPUS"]
fn gaps_and_items() {
    let frame = Input::file(corpus("data/bfi.csv")).unwrap().into_frame();
    let table = frame.table(&Reading::default()).unwrap();
    let rows = table.read(&table.resolve(&["A1:A5".into()]).unwrap(), &[], SILENT).unwrap().rows;
    let (standard, scales) = rows.standardised(Centring::Estimated).unwrap();
    let saturated = Patterns::new(standard, Centring::Estimated)
        .saturated(SILENT)
        .unwrap()
        .0
        .covariance
        .rescaled(&scales);
    assert_prints(&json!(saturated[(0, 1)]), "-0.56104");
    let polychoric = Polychoric::new(&rows.complete(), SILENT).unwrap();
    for (at, printed) in [
        ((0, 1), "-0.4089"),
        ((0, 2), "-0.3256"),
        ((0, 3), "-0.1759"),
        ((0, 4), "-0.2284"),
        ((1, 2), "0.5579"),
    ] {
        assert_prints(&json!(polychoric.correlation()[at]), printed);
    }
    let folder = data();
    assert_prints(
        &folder.json("gltm fit bfi.csv --columns A1:A5 --tree star --continuous")["fit"]["chi_square"],
        "87.91",
    );
    let whole = folder.json("gltm test bfi.csv --tree bfi.nwk");
    assert_eq!(
        (&whole["sample"]["n"], &whole["sample"]["kind"],),
        (&json!(2800), &json!("ordinal"))
    );
    assert!(
        whole["worst_pairs"]
            .as_array()
            .unwrap()
            .iter()
            .any(|pair| pair["variables"] == json!(["N1", "N2"]))
    );
}

#[test]
#[ignore = "needs GLTM_CORPUS"]
fn species() {
    let folder = data();
    folder.refuses("gltm test anole.csv --tree anole.nwk", &["in the rows", "--transpose"]);
    assert!(
        folder
            .text("gltm test anole.csv --tree anole.nwk --transpose")
            .contains("6 rows are too few")
    );
    assert!(
        folder.text("gltm test kidney.csv --tree amniotes.nwk").starts_with("REJECTED, BUT CLOSE")
    );
    let search = folder.json("gltm search kidney.csv --tree amniotes.nwk");
    assert!(search["fit"]["chi_square"].as_f64().unwrap() < 384.7);
    assert_eq!(search["difference"]["lost"], json!([["Chicken", "Platypus"]]));
}

#[test]
#[ignore = "needs GLTM_CORPUS"]
fn canonical_variates() {
    let folder = data();
    for (arguments, directions, components, units) in [
        (
            "digits_32x20.csv --shape 32x20 --group speaker --unit digit",
            "0.51056 0.22853 0.72759 0.17369",
            "0.37148 0.16628 0.08868 0.05935",
            Some(10),
        ),
        (
            "vowels_3x8.csv --shape 3x8 --group vowel",
            "0.73710 0.21614 0.62260 0.32701",
            "0.45892 0.24104 0.13457 0.07068",
            None,
        ),
        (
            "yeast_curves.csv --group strain --unit condition",
            "",
            "0.50409 0.11397 0.09288 0.04935",
            Some(29),
        ),
    ] {
        let answer = folder.json(&format!("gltm cva {arguments}"));
        for (k, printed) in directions.split_whitespace().enumerate() {
            assert_prints(&answer["directions"][k / 2]["shares"][k % 2], printed);
        }
        components
            .split(' ')
            .enumerate()
            .for_each(|(k, printed)| assert_prints(&answer["components"][k]["share"], printed));
        assert!(
            answer["components"]
                .as_array()
                .unwrap()
                .iter()
                .all(|component| component["test"]["sample"]["n"].as_u64() == units)
        );
        assert_eq!(has_note(&answer, "incomplete_observations"), answer["sample"]["n"] == 1597);
    }
    folder.refuses("gltm cva digits_32x20.csv --shape 20x32 --group speaker", &["32x20"]);
}

#[test]
#[ignore = "needs GLTM_CORPUS"]
fn robust_indices_of_items_and_a_sorted_exam() {
    let folder = data();
    let scaled =
        &folder.json("gltm fit ability.csv --tree ability.lav --missing listwise")["fit"]["scaled"];
    for (key, reference) in [("rmsea", 0.0423), ("cfi", 0.9762)] {
        assert!((scaled[key].as_f64().unwrap() - reference).abs() < 0.01, "{key}");
    }
    let exam = folder.json("gltm test lsat7.csv --tree star");
    assert!((0.01..0.06).contains(&exam["p_value"].as_f64().unwrap()));
    assert!(exam["sample"]["independent_groups"].is_null());
}

#[test]
#[ignore = "needs GLTM_CORPUS"]
fn questionnaires_with_correlated_factors() {
    let folder = data();
    for (arguments, printed) in [
        ("bfi.csv --tree bfi.lav --continuous --missing listwise", "4165.467 265 0.0777 0.7824"),
        ("bfi.csv --tree bfi.lav --continuous", "4674.263 265 0.0771 0.7763"),
        ("spi.csv --tree spi27.lav --continuous", "56956.63 8559 0.0376 0.8298"),
    ] {
        crate::links::assert_indices(&folder.json(&format!("gltm fit {arguments}")), printed);
    }
    let scaled =
        &folder.json("gltm fit bfi.csv --tree bfi.lav --missing listwise")["fit"]["scaled"];
    for (key, reference) in [("rmsea", 0.0943), ("cfi", 0.7515)] {
        assert!((scaled[key].as_f64().unwrap() - reference).abs() < 0.01, "{key}");
    }
    let whole = folder.json("gltm test bfi.csv --tree bfi.lav");
    assert_eq!((&whole["sample"]["n"], &whole["verdict"]), (&json!(2800), &json!("rejected")));
}

#[test]
#[ignore = "needs GLTM_CORPUS"]
fn arctic_admixtures() {
    let folder = data();
    assert_prints(
        &folder.json("gltm test arctic.treemix.gz --tree arctic_treemix.nwk")["fit"]["chi_square"],
        "4119.8",
    );
    let migration = "0.2 NA NA NA Malta (((Anzick,Aymara),Athabascan),USR1)";
    folder.write(
        "one.treeout",
        format!("{}\n{migration}\n", folder.read("arctic_treemix.nwk").trim()),
    );
    let fit = &folder.json("gltm fit arctic.treemix.gz --tree one.treeout")["fit"];
    assert_prints(&fit["chi_square"], "2809.6");
    assert_prints(&fit["links"][0]["share"], "0.35");
    let four = folder
        .json(&format!("gltm fit arctic.csv --tree {}", corpus("trees/treemix.treeout").display()));
    assert_eq!(four["fit"]["links"].as_array().unwrap().len(), 4);
}

#[test]
#[ignore = "needs GLTM_CORPUS"]
fn bfi_is_the_same_in_every_format() {
    let folder = Folder::with(&[corpus("data"), corpus("faults")], "");
    for file in ["bfi.csv.gz", "bfi.dta", "bfi.zsav", "bfi_usermissing.sav"] {
        assert_same_fit(
            &folder,
            &format!("{file} --columns A1:O5"),
            "bfi.csv --columns A1:O5",
            1e-9,
        );
    }
    for file in ["qualtrics_text.csv", "gforms_text.csv"] {
        assert_same_fit(&folder, file, "qualtrics_num.csv", 1e-9);
    }
    let sample = &folder.json("gltm test qualtrics_num.csv")["sample"];
    assert_eq!(sample["n"], 400);
    assert_eq!(sample["variables"], json!(["Q1_1", "Q1_2", "Q1_3", "Q1_4", "Q1_5"]));
    assert!(sample["labels"]["Q1_1"].as_str().unwrap().ends_with("I get angry easily."));
    folder.refuses("gltm test c789.csv", &["--na 7 --na 8 --na 9"]);
}
