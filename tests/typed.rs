//! Small files as people type or export them.

use crate::run::{Folder, assert_prints};

#[test]
fn untidy_files_give_the_clean_result() {
    let folder = Folder::new();
    let tables = [
        "clean.csv",
        "semicolons.csv",
        "r_write_table.txt",
        "pandas_index.csv",
        "tiny_units.csv",
        "clean.xlsx",
        "- < clean.csv",
    ];
    let best = folder.json("gltm test clean.csv");
    for table in tables {
        assert_prints(
            &folder.json(&format!("gltm fit {table} --tree clean.nwk"))["fit"]["chi_square"],
            "6.176",
        );
        let free = folder.json(&format!("gltm test {table}"));
        assert_eq!(
            (&free["sample"], &free["candidates"][0]["topology"]),
            (&best["sample"], &best["candidates"][0]["topology"]),
            "{table}"
        );
    }
    assert_eq!(
        (best["sample"]["n"].as_u64(), best["sample"]["variables"].as_array().map(Vec::len)),
        (Some(40), Some(5))
    );
    for pair in [
        "clean.csv --tree model.lav",
        "quoted.csv --tree quoted.nwk",
        "sum_score.csv --tree clean.nwk",
    ] {
        assert_prints(&folder.json(&format!("gltm fit {pair}"))["fit"]["chi_square"], "6.176");
    }
    for matrix in ["matrix_full.csv", "matrix_lower.txt", "matrix_pasted.txt"] {
        assert_prints(
            &folder.json(&format!("gltm fit {matrix} --n 40 --tree clean.nwk"))["fit"]["chi_square"],
            "5.956",
        );
    }
}

#[test]
fn faulty_files_are_refused_with_their_cause() {
    let folder = Folder::new();
    for command in ["test", "posterior", "tetrads", "search"] {
        let refuses = |arguments: &str, words: &[&str]| {
            folder.refuses(&format!("gltm {command} {arguments}"), words)
        };
        refuses("matrix_full.csv", &["matrix", "sample size"]);
        refuses("matrix_pasted.txt", &["matrix", "sample size"]);
        refuses(
            "matrix_impossible.csv --n 40",
            &["matrix_impossible.csv", "not positive definite", "`reading`", "`spelling`"],
        );
        refuses(
            "sum_score.csv",
            &["`total` is a combination of `reading`, `spelling` and `recall`"],
        );
        refuses("constant.csv", &["constant.csv", "`recall` is constant"]);
        refuses("typo.csv", &["line 9", "`spelling`", "`3.l4` is no number"]);
        refuses(
            "clean.csv --tree misspelt.nwk",
            &["no column `speling`; did you mean `spelling`?"],
        );
    }
}
