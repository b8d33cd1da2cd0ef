//! What a paper needs beside a verdict: reliability, loadings, scores, covariates and comparisons.

use crate::run::{Folder, assert_prints, has_note};
use serde_json::{Value, json};

const H: &str = "visual =~ x1 + x2 + x3; textual =~ x4 + x5 + x6; speed =~ x7 + x8 + x9";

fn number(value: &Value) -> f64 {
    value.as_f64().unwrap()
}

fn column(csv: &str, name: &str) -> Vec<f64> {
    let place = csv.lines().next().unwrap().split(',').position(|own| own == name).unwrap();
    csv.lines()
        .skip(1)
        .map(|line| line.split(',').nth(place).unwrap().parse().unwrap_or(f64::NAN))
        .collect()
}

#[test]
fn holzinger_has_the_reference_reliabilities_however_an_item_is_scored() {
    let folder = Folder::new();
    folder.text("awk -F, -v OFS=, 'NR == 1 { for (i = 1; i <= NF; i++) if ($i ~ /x2/) k = i } NR > 1 { $k = 10 - $k } 1' holzinger.csv > turned.csv");
    let reference =
        [["0.612", "0.6261", "0.371"], ["0.885", "0.8827", "0.721"], ["0.686", "0.6885", "0.424"]];
    for (file, reversed) in [("holzinger.csv", json!([])), ("turned.csv", json!(["x2"]))] {
        let all = &folder.json(&format!("gltm fit {file} --tree '{H}'"))["reliability"];
        for (k, printed) in reference.iter().enumerate() {
            ["omega", "alpha", "ave"]
                .iter()
                .zip(printed)
                .for_each(|(key, printed)| assert_prints(&all[k][key], printed));
        }
        assert_eq!(all[0]["reversed"], reversed);
    }
    let two = &folder.json("gltm fit holzinger.csv --tree 'a =~ x1 + x2 + x3; b =~ x4 + x5 + x6'")
        ["reliability"];
    assert_prints(&two[0]["alpha"], "0.6261");
    assert_prints(&two[1]["alpha"], "0.8827");
}

#[test]
fn omega_of_items_is_the_share_of_the_sum_that_the_factor_explains() {
    let (folder, mut stream) = (Folder::new(), gltm_stats::Seed(1).stream(0));
    let (mut text, mut twins) = ("a,b,c,d\n".to_owned(), Vec::new());
    for _ in 0..40_000 {
        let factor = stream.normal();
        // Two sets of answers with one factor correlate as much as the factor explains of each.
        let [first, second] = [0; 2].map(|_| {
            [(0.8, 1.0), (0.7, -0.3), (0.6, 0.5), (0.5, 0.0)].map(|(loading, cut): (f64, f64)| {
                let hidden = loading * factor + (1.0 - loading * loading).sqrt() * stream.normal();
                f64::from(hidden > cut) + f64::from(hidden > cut + 0.8)
            })
        });
        text += &(first.map(|answer| answer.to_string()).join(",") + "\n");
        twins.extend([first, second].map(|answers| answers.iter().sum::<f64>()));
    }
    folder.write("items.csv", text);
    let twins = gltm_stats::Rows::new(&["first", "second"], twins).unwrap();
    let retest =
        gltm_stats::Sample::from_rows(&twins, Default::default()).unwrap().correlation()[(0, 1)];
    let omega = number(&folder.json("gltm fit items.csv --tree star")["reliability"][0]["omega"]);
    assert!((omega - retest).abs() < 0.012, "{omega}, {retest}");
}

#[test]
fn a_general_factor_has_hierarchical_omega() {
    let answer =
        Folder::new().json("gltm fit thurstone_n213.csv --n 213 --tree thurstone_bifactor.lav");
    let general = answer["reliability"]
        .as_array()
        .unwrap()
        .iter()
        .find(|one| one["hierarchical"] == true)
        .unwrap();
    let own = answer["loadings"]
        .as_array()
        .unwrap()
        .iter()
        .filter(|one| one["factor"] == general["name"]);
    let sum: f64 = own.map(|one| number(&one["estimate"])).sum();
    let cells = |key: &str| {
        answer["fit"][key]
            .as_array()
            .unwrap()
            .iter()
            .flat_map(|row| row.as_array().unwrap())
            .map(number)
            .sum::<f64>()
    };
    assert!(
        (number(&general["omega"]) - sum * sum / (cells("implied") + cells("residuals"))).abs()
            < 1e-3
    );
}

#[test]
fn a_loading_passes_through_a_nameless_node() {
    let folder = Folder::new();
    let loading = |model: &str| {
        folder
            .json(&format!("gltm fit survey.csv --continuous --missing listwise --tree '{model}'"))
            ["loadings"][0]
            .clone()
    };
    let through = loading("(((calm1,calm2),calm3,calm4)calm,(drive1,drive2,drive3)drive);");
    let linked = loading(
        "calm =~ calm1 + calm2 + calm3 + calm4; drive =~ drive1 + drive2 + drive3; calm1 ~~ calm2",
    );
    assert_eq!((&through["factor"], &through["variable"]), (&json!("calm"), &json!("calm1")));
    assert!((number(&through["estimate"]) - number(&linked["estimate"])).abs() < 1e-5);
    assert!(
        (number(&through["standard_error"]) / number(&linked["standard_error"]) - 1.0).abs() < 1e-3
    );
}

#[test]
fn scores_have_a_row_for_each_row_read() {
    let folder = Folder::new();
    let csv = folder.text(&format!("gltm scores holzinger.csv --tree '{H}'"));
    for (name, first) in [("visual", "-0.9089"), ("textual", "-0.1390"), ("speed", "0.0993")] {
        assert_prints(&json!(column(&csv, name)[0]), first);
    }
    folder.text("gltm simulate --tree '((a,b,c)f,d,e);' --n 50 | awk -F, -v OFS=, '{ print NR == 1 ? \"who\" : \"=p\" NR, NR == 3 ? \",,,,\" : $0 }' > gap.csv");
    let csv = folder.text("gltm scores gap.csv --tree '((a,b,c)f,d,e);'");
    assert!(
        csv.starts_with("who,f,(centre),f_se,") && csv.lines().nth(2) == Some("'=p3,,,,"),
        "{csv}"
    );
    assert_eq!(csv.lines().count(), 51);
    folder.refuses("gltm scores thurstone_n213.csv --n 213 --tree star", &["need rows"]);
}

/// Rows of one factor with a covariate, as t.csv, and the factor's values. `cut` makes a cell of a value.
fn with_covariate(folder: &Folder, cut: impl Fn(usize, f64, f64) -> String) -> Vec<f64> {
    let (mut stream, mut text) = (gltm_stats::Seed(3).stream(0), "site,age,a,b,c,d,e\n".to_owned());
    let row = |row: usize| {
        let (factor, age, site) = (stream.normal(), stream.normal(), row % 3);
        let effects = [age, -age, 0.0, f64::from(site == 1) * 1.5, f64::from(site == 1) * 1.5];
        let cells = [0, 1, 2, 3, 4].map(|i| {
            cut(
                i,
                0.7 * factor + 0.51f64.sqrt() * stream.normal() + effects[i],
                stream.uniform(0.0, 1.0),
            )
        });
        text += &format!("{site},{age},{}\n", cells.join(","));
        factor
    };
    let factors = (0..4000).map(row).collect();
    folder.write("t.csv", text);
    factors
}

#[test]
fn covariates_are_allowed_for_and_scores_are_as_sure_as_they_say() {
    let cuts: [fn(usize, f64, f64) -> String; 4] = [
        |_, value, _| value.to_string(),
        |_, value, chance| if chance < 0.2 { String::new() } else { value.to_string() },
        |_, value, chance| {
            if chance < 0.1 {
                String::new()
            } else {
                (value.round().clamp(-1.0, 2.0) + 2.0).to_string()
            }
        },
        |i, value, _| if i < 3 { u8::from(value > 0.5).to_string() } else { value.to_string() },
    ];
    for (kind, cut) in cuts.into_iter().enumerate() {
        let (folder, data) =
            (Folder::new(), "t.csv --tree 'f =~ a + b + c + d + e' --covariates age,site");
        let truth = with_covariate(&folder, cut);
        let answer = folder.json(&format!("gltm test {data} --alpha 0.01"));
        assert_eq!(answer["verdict"], "not_rejected", "{kind}");
        assert_eq!(answer["sample"]["covariates"][1], json!({"name": "site", "categories": 3}));
        for loading in answer["loadings"].as_array().unwrap() {
            assert!(
                (number(&loading["estimate"]) - 0.7).abs()
                    < 3.5 * number(&loading["standard_error"]),
                "{kind}: {loading}"
            );
        }
        assert_eq!(
            folder.json("gltm test t.csv --tree 'f =~ a + b + c + d + e'")["verdict"],
            "rejected"
        );
        let csv = folder.text(&format!("gltm scores {data}"));
        let errors = column(&csv, "f").into_iter().zip(truth).zip(column(&csv, "f_se"));
        let squares: Vec<f64> = errors
            .map(|((score, truth), error)| ((score - truth) / error).powi(2))
            .filter(|z| !z.is_nan())
            .collect();
        assert!((squares.iter().sum::<f64>() / squares.len() as f64 - 1.0).abs() < 0.08, "{kind}");
    }
}

#[test]
fn covariates_that_cannot_be_used_are_refused() {
    let folder = Folder::new();
    assert_prints(
        &folder.json(&format!("gltm fit holzinger.csv --tree '{H}' --covariates sex,ageyr"))["fit"]
            ["chi_square"],
        "80.0444",
    );
    assert!(has_note(
        &folder.json(&format!("gltm fit holzinger.csv --tree '{H}' --covariates grade")),
        "rows_dropped"
    ));
    for (covariates, words) in [("x1", "both"), ("factor(id)", "--cluster"), ("height", "`height`")]
    {
        folder.refuses(
            &format!("gltm fit holzinger.csv --tree '{H}' --covariates '{covariates}'"),
            &[words],
        );
    }
}

#[test]
fn a_total_as_a_covariate_is_blamed_and_not_its_parts() {
    let folder = Folder::new();
    folder.text("gltm simulate --tree '(a,b,c,d);' --n 99 | awk -F, '{ printf \"%s,\", $0; if (NR == 1) print \"total\"; else printf \"%.15f\\n\", $1 + $2 + $3 }' > t.csv");
    folder.refuses(
        "gltm fit t.csv --tree '(a,b,c,d);' --covariates total",
        &["the covariates determine a combination"],
    );
}

#[test]
fn a_balanced_scale_is_turned_the_way_of_its_loadings_and_scores() {
    let folder = Folder::new();
    folder.text("gltm simulate --tree '(a,b,c,d);' --n 300 | awk -F, -v OFS=, 'NR > 1 { $1 = -$1; $2 = -$2 } 1' > t.csv");
    for model in ["f =~ a + b + c + d", "f =~ d + c + b + a"] {
        let answer = folder.json(&format!("gltm fit t.csv --tree '{model}'"));
        let negative = answer["loadings"]
            .as_array()
            .unwrap()
            .iter()
            .filter(|one| number(&one["estimate"]) < 0.0);
        let reversed = &answer["reliability"][0]["reversed"];
        assert_eq!(&Value::from_iter(negative.map(|one| one["variable"].clone())), reversed);
        let closest =
            &folder.json(&format!("gltm scores t.csv --tree '{model}'"))["nodes"][0]["closest"];
        assert_eq!(reversed.as_array().unwrap().contains(&closest[0]), number(&closest[1]) < 0.0);
    }
}

#[test]
fn scores_are_named_by_an_identifier_before_a_time_even_if_one_repeats() {
    let folder = Folder::new();
    folder.text("gltm simulate --tree '(a,b,c,d);' --n 50 | awk '{ print (NR == 1 ? \"StartDate,ResponseId\" : \"2024-01-01 10:\" NR + 8 \",R_\" NR + (NR == 2)) \",\" $0 }' > t.csv");
    let answer = folder.json("gltm scores t.csv --tree '(a,b,c,d);'");
    assert_eq!((&answer["identifier"], &answer["rows"][0]), (&json!("ResponseId"), &json!("R_3")));
}

#[test]
fn rivals_of_one_size_have_their_criteria() {
    let text = Folder::new().text(&format!(
        "gltm test holzinger.csv --tree '{H}; visual =~ x9' --tree '{H}; x7 ~~ x8'"
    ));
    assert!(["AIC", "7486.6", "7487.5"].iter().all(|part| text.contains(part)), "{text}");
}

#[test]
fn methods_tell_of_no_transform_or_test_that_was_not_run() {
    let folder = Folder::new();
    folder.text("gltm fit survey.csv --tree survey.lav --transform log --report r.html");
    let page = folder.read("r.html");
    let methods = &page[page.rfind("Methods").unwrap()..];
    assert!(
        !methods.contains("logarithms") && !methods.to_lowercase().contains("the test"),
        "{methods}"
    );
}

#[test]
fn nested_models_are_found_however_they_are_written() {
    let trees = format!(
        "--tree star --tree holzinger.nwk --tree '{H}; visual =~ x9' --tree '{H}; x7 ~~ x8'"
    );
    let answer = Folder::new().json(&format!("gltm test holzinger.csv {trees}"));
    let all = answer["comparisons"].as_array().unwrap();
    let pairs = Value::from_iter(all.iter().map(|one| json!([one["smaller"], one["larger"]])));
    assert_eq!(pairs, json!([[1, 2], [1, 3], [1, 4], [2, 3], [2, 4]]));
    assert_prints(&all[3]["chi_square"], "32.92");
    assert!(all.iter().all(|one| number(&one["p_value"]) <= 0.01));
    let tree =
        answer["candidates"].as_array().unwrap().iter().find(|one| one["given"] == 2).unwrap();
    assert_prints(&tree["aic"], "7517.49");
    assert_prints(&tree["bic"], "7595.34");
}

#[test]
fn a_leaf_stands_for_its_samples() {
    let (folder, written) = (Folder::new(), "(((ape_1,ape_2),(cat1,cat2,cat3)),dog.x,(elk,fox));");
    folder.text(&format!("gltm simulate --tree '{written}' --n 200 > s.csv; sed '1s/ape_1/p/; 1s/ape_2/q/' s.csv > m.csv"));
    folder.write(
        "map.csv",
        "sample,species\np,ape\nq,ape\ncat1,cat\ncat2,cat\ncat3,cat\ndog.x,dog\n",
    );
    folder.text("tail -n +2 map.csv | awk -F, '{ print $2 \"\\t\" $1 }' > bare.txt");
    let chi_square = |arguments: &str| {
        number(&folder.json(&format!("gltm fit {arguments}"))["fit"]["chi_square"])
    };
    let whole = chi_square(&format!("s.csv --tree '{written}'"));
    for data in ["s.csv", "m.csv --samples map.csv", "m.csv --samples bare.txt"] {
        assert!(
            (chi_square(&format!("{data} --tree '((ape,cat),dog,(elk,fox));'")) - whole).abs()
                < 1e-6,
            "{data}"
        );
    }
    folder.text("sed '1s/cat3/cat_shark1/' s.csv > other.csv; sed '1s/cat3/cat_fur/; 1s/ape_2/ape_fur/' s.csv > fur.csv");
    folder.refuses(
        "gltm fit other.csv --tree '((ape,cat),dog,(elk,fox));'",
        &["`cat_shark1`", "--samples"],
    );
    assert!((chi_square("fur.csv --tree '((ape,cat),dog,(elk,fox));'") - whole).abs() < 1e-6);
    folder.text("sed 's/^cat3/cat33/' map.csv > slip.csv");
    let slip = "m.csv --samples slip.csv --tree '((ape,cat),dog,(elk,fox));'";
    folder.refuses(&format!("gltm fit {slip}"), &["`cat33`", "--prune"]);
    assert!(chi_square(&format!("{slip} --prune")) < whole);
    folder.refuses("gltm fit s.csv --tree '(elk,fox,dog.x);' --samples map.csv", &["--samples"]);
}

#[test]
fn a_report_opens_with_what_a_referee_reads_and_its_methods_are_those_used() {
    let folder = Folder::new();
    folder.text("gltm test survey.csv --tree survey.lav --report items.html; gltm test species.csv --tree species.nwk --transform ranks --block 10 --report species.html");
    let (items, species) = (folder.read("items.html"), folder.read("species.html"));
    let parts = [
        "REJECTED",
        "<svg",
        "Standardised loadings",
        "Factor correlations",
        "Reliability",
        "as they were read",
        "<summary>Evidence",
        "Methods",
    ];
    assert!(parts.map(|part| items.find(part).unwrap()).is_sorted());
    assert!(
        items.contains("cut from normal variables")
            && items.contains("answered both")
            && !items.contains("assumes that complete rows")
    );
    assert!(
        species.contains("normal scores of ranks")
            && species.contains("80 clusters or blocks")
            && species.contains("tree-lengths.svg")
    );
}

#[test]
#[ignore = "needs R with lavaan"]
fn scores_with_gaps_equal_lavaans() {
    let folder = Folder::new();
    let script = format!(
        "rows <- read.csv('holzinger.csv')[paste0('x', 1:9)]; set.seed(1); rows[matrix(runif(2709) < 0.15, 301)] <- NA
         write.csv(rows, 'gaps.csv', row.names = FALSE)
         fit <- lavaan::cfa('{H}', rows, missing = 'fiml', std.lv = TRUE)
         write.csv(lavaan::lavPredict(fit), 'theirs.csv', row.names = FALSE, quote = FALSE)"
    );
    assert!(folder.run("Rscript", &["-e", &script]).status.success());
    let (ours, theirs) =
        (folder.text(&format!("gltm scores gaps.csv --tree '{H}'")), folder.read("theirs.csv"));
    for name in ["visual", "textual", "speed"] {
        let gaps =
            column(&ours, name).into_iter().zip(column(&theirs, name)).map(|(a, b)| (a - b).abs());
        assert_eq!(gaps.filter(|&gap| gap < 1e-3).count(), 301);
    }
}
