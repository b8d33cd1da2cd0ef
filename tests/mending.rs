//! After a rejection: explanations, `mend`, and the factors of a questionnaire.

use crate::run::{Folder, assert_prints, has_note};
use serde_json::{Value, json};

const HOLZINGER: &str =
    "holzinger.csv --tree 'visual =~ x1 + x2 + x3; textual =~ x4 + x5 + x6; speed =~ x7 + x8 + x9'";
const THREE: &str = "A =~ a1 + a2 + a3 + a4; B =~ b1 + b2 + b3 + b4; C =~ c1 + c2 + c3 + c4";

fn ends(change: &Value) -> [&str; 3] {
    ["kind", "from_node", "to_node"].map(|key| change[key].as_str().unwrap())
}

fn changes(list: &Value) -> Vec<[&str; 3]> {
    let mut all: Vec<[&str; 3]> = list.as_array().unwrap().iter().map(ends).collect();
    all.sort_unstable();
    all
}

fn simulated(truth: &str) -> Folder {
    let folder = Folder::new();
    folder.text(&format!(
        "gltm simulate --tree '{truth}' --edges 0.55,0.7 --n 1500 --seed 2 > rows.csv"
    ));
    folder
}

#[test]
fn holzinger_is_explained_by_a_tie_of_lavaans_two_links() {
    let answer = Folder::new().json(&format!("gltm test {HOLZINGER}"));
    let list = answer["explanations"].as_array().unwrap();
    assert_eq!((&list[0]["from"], &list[0]["to"]), (&json!(["x1", "x2", "x3"]), &json!(["x9"])));
    assert_eq!(ends(&list[1]), ["residual", "x7", "x8"]);
    for (one, [estimate, error]) in list.iter().zip([["0.384", "0.060"], ["0.389", "0.055"]]) {
        assert_prints(&one["estimate"], estimate);
        assert_prints(&one["standard_error"], error);
    }
    assert_eq!([0, 1, 2].map(|k| list[k]["rank"].as_u64().unwrap()), [1, 1, 3]);
    assert!(list.iter().map(|one| one["p_value"].as_f64().unwrap()).is_sorted());
}

#[test]
fn each_kind_of_fault_is_found_and_the_model_reads_back() {
    let folder = simulated(&format!("{THREE}; a1 ~~ b2; B =~ c3"));
    let given = THREE.replace(" + a4", "").replace("c1", "a4 + c1");
    let answer = folder.json(&format!("gltm mend rows.csv --tree '{given}' --save mended.lav"));
    assert_eq!(
        changes(&answer["steps"]),
        [["loading", "B", "c3"], ["move", "a4", "A"], ["residual", "a1", "b2"]]
    );
    assert!(answer["stopped"] == "passes" && has_note(&answer, "chosen_on_these_rows"));
    assert!(
        answer["steps"]
            .as_array()
            .unwrap()
            .iter()
            .all(|step| step["holdout"]["confirmed"].as_u64() >= Some(8))
    );
    folder.write("pasted.lav", answer["model"].as_str().unwrap());
    for file in ["mended.lav", "pasted.lav"] {
        let again = folder.json(&format!("gltm test rows.csv --tree {file}"));
        assert_prints(
            &again["fit"]["chi_square"],
            &format!("{:.3}", answer["fit"]["chi_square"].as_f64().unwrap()),
        );
    }
    let one = folder.json(&format!("gltm mend rows.csv --tree '{given}' --most 1"));
    assert_eq!((&one["stopped"], &one["verdict"]), (&json!("most"), &json!("rejected")));
    assert_eq!(folder.json("gltm mend rows.csv --tree mended.lav")["steps"], json!([]));
}

#[test]
fn two_factors_stay_side_by_side_and_denied_correlations_are_freed() {
    let two = "A =~ a1 + a2 + a3 + a4\nB =~ b1 + b2 + b3 + b4";
    let answer =
        simulated(&format!("{two}; a1 ~~ b1")).json(&format!("gltm mend rows.csv --tree '{two}'"));
    assert_eq!(answer["model"], format!("{two}\na1 ~~ b1"));
    assert_eq!(simulated(two).json("gltm search rows.csv --factors 2")["tree"], two.to_lowercase());
    assert!(has_note(&simulated(two).json("gltm mend rows.csv --tree star"), "missing_factor"));
    for model in [two, THREE] {
        let answer =
            simulated(model).json(&format!("gltm mend rows.csv --tree '{model}; A ~~ 0*B'"));
        assert_eq!(changes(&answer["steps"]), [["correlation", "A", "B"]]);
    }
}

#[test]
fn mending_depends_on_neither_threads_nor_column_order() {
    let folder = Folder::new();
    let steps = |command: &str| folder.json(command)["steps"].clone();
    folder.text(r#"awk -F, '{ for (i = NF; i > 1; i--) printf "%s,", $i; print $1 }' holzinger.csv > turned.csv"#);
    let turned = HOLZINGER.replace("holzinger", "turned");
    assert_eq!(
        steps(&format!("gltm mend {HOLZINGER} --threads 1")),
        steps(&format!("gltm mend {turned} --threads 3"))
    );
}

#[test]
fn a_matrix_is_mended_without_halves() {
    let answer = Folder::new().json("gltm mend thurstone_n213.csv --n 213 --tree star --most 2");
    assert!(answer["steps"][1]["holdout"].is_null() && has_note(&answer, "no_halves"));
    assert_eq!(answer["fit"]["df"], 25);
}

#[test]
fn an_admixture_is_found_however_the_tree_is_rooted() {
    let folder = Folder::new();
    for tree in ["((((A,B),(C,D)),((E,F),G)),H);", "(A,(B,((C,D),(H,(G,(E,F))))));"] {
        let answer =
            folder.json(&format!("gltm mend populations.csv --tree '{tree}' --outgroup h"));
        assert_eq!(changes(&answer["steps"]), [["admixture", "E", "C"]]);
        assert_prints(&answer["steps"][0]["share"], "0.24");
        let again = folder.json(&format!(
            "gltm fit populations.csv --tree '{}'",
            answer["model"].as_str().unwrap()
        ));
        assert_prints(&again["fit"]["links"][0]["share"], "0.24");
    }
    let steps = |tree: &str| {
        folder.json(&format!("gltm mend populations.csv --tree '{tree}' --outgroup H"))["steps"]
            .clone()
    };
    let rerouted = steps("((((A,B),((C)#H1,D)),((E,F),(G,#H1))),H);");
    assert!(changes(&rerouted) == [["admixture", "E", "C"]] && rerouted[0]["replaces"] == true);
    let resolved = steps("(((A,B,(C,D)),((E,F),G)),H);");
    assert_eq!(
        Vec::from_iter(changes(&resolved).iter().map(|change| change[0])),
        ["admixture", "move"]
    );
    folder.refuses("gltm mend populations.csv --outgroup Z", &["`Z`"]);
    folder.refuses(&format!("gltm mend {HOLZINGER} --outgroup x1"), &["no links but admixtures"]);
}

#[test]
fn an_admixture_between_close_branches_has_no_share() {
    let folder = simulated("f =~ a + b; g =~ f + c; top =~ g + d + o; b ~~ c");
    let answer = folder.json("gltm mend rows.csv --tree '((((a,b),c),d),o);' --outgroup o");
    let step = &answer["steps"][0];
    assert_eq!(answer["steps"].as_array().unwrap().len(), 1);
    assert!(
        step["kind"] == "admixture" && step["identified"] == false && step["share"].is_null(),
        "{step}"
    );
}

#[test]
fn factors_are_found_and_stray_variables_marked() {
    let folder = simulated(&format!("{THREE}; A =~ b4; c1 ~~ c2; noise ~~ noise"));
    let answer = folder.json("gltm search rows.csv --factors auto --save found.lav");
    let factors = &answer["factors"];
    let marked = |key: &str| {
        let all = factors["loadings"].as_array().unwrap().iter();
        Vec::from_iter(
            all.filter(|one| one[key].is_string() || one[key] == true)
                .map(|one| one["variable"].as_str().unwrap()),
        )
    };
    assert_eq!((marked("belongs_nowhere"), marked("also")), (vec!["noise"], vec!["b4"]));
    assert_eq!((&factors["count"], factors["merges"].as_array().unwrap().len()), (&json!(3), 2));
    assert_eq!(folder.json("gltm fit rows.csv --tree found.lav")["fit"]["df"], answer["fit"]["df"]);
    for count in 1..=6 {
        let groups =
            &folder.json(&format!("gltm search rows.csv --factors {count}"))["factors"]["groups"];
        assert_eq!(groups.as_array().unwrap().len(), count);
    }
    folder.refuses("gltm search rows.csv --factors 7", &["between 1 and 6"]);
    folder.refuses("gltm search rows.csv --factors 2 --collapse 0.7", &["--collapse"]);
}

#[test]
fn a_deep_tree_is_drawn_within_a_screen() {
    let folder = Folder::new();
    let ladder = (2..=60).fold("v1".to_owned(), |below, leaf| format!("({below},v{leaf})"));
    let text = folder.text(&format!(
        "gltm simulate --tree '{ladder};' --edges 0.85,0.95 --n 500 | gltm search - --bootstrap 0"
    ));
    let leaves: Vec<&str> =
        text.lines().filter(|line| line.contains('─') && line.contains('v')).collect();
    assert_eq!(leaves.len(), 60);
    assert!(leaves.iter().all(|line| line.chars().count() <= 100));
}

#[test]
#[ignore = "needs GLTM_CORPUS"]
fn the_corpus_is_mended_and_its_scales_are_found() {
    let folder = crate::corpus::data();
    let arctic = folder
        .json("gltm mend arctic.treemix.gz --tree arctic_treemix.nwk --outgroup Yoruba --most 3");
    assert!(
        arctic["steps"][0]["chi_square"].as_f64() <= Some(2810.0) && arctic["stopped"] == "most"
    );
    assert_eq!(arctic["steps"][0]["to"], json!(["Anzick", "Aymara", "Athabascan", "USR1"]));
    for (arguments, least) in [
        ("bfi.csv --tree bfi.lav --factors 5", 5),
        ("ability.csv --tree ability.lav --factors 4", 4),
        ("spi.csv --tree spi27.lav --factors auto", 19),
    ] {
        let given = &folder.json(&format!("gltm search {arguments}"))["factors"]["given"];
        assert!(
            given.as_array().unwrap().iter().filter(|group| group["found"] == true).count()
                >= least
        );
    }
    let nearby =
        folder.json("gltm test bfi.csv --tree bfi.nwk")["nearby"]["chi_square"].as_f64().unwrap();
    let best = folder.json("gltm search bfi.csv --columns A1:O5 --bootstrap 0");
    assert!(best["fit"]["chi_square"].as_f64().unwrap() <= nearby + 0.01);
}
