//! Files as other programs write them: each gives the clean file's result, or a refusal with the way on.

use crate::run::{Folder, has_note};
use serde_json::{Value, json};

/// The one-factor fit, which every reading error would move.
fn star(folder: &Folder, arguments: &str) -> Value {
    folder.json(&format!("gltm fit {arguments} --tree star"))
}

#[track_caller]
pub fn assert_same_fit(folder: &Folder, arguments: &str, clean: &str, tolerance: f64) {
    let [found, wanted] = [arguments, clean].map(|arguments| star(folder, arguments));
    let [a, b] = [&found, &wanted].map(|answer| answer["fit"]["chi_square"].as_f64().unwrap());
    assert!((a - b).abs() <= tolerance * b, "{arguments}: {a}, not {b}");
    assert_eq!(found["fit"]["df"], wanted["fit"]["df"], "{arguments}");
    assert_eq!(found["sample"]["n"], wanted["sample"]["n"], "{arguments}");
}

const EXACT: f64 = 1e-9;

/// Writes base.csv as five-point items, each level as one of `answers`.
fn write_items(folder: &Folder, name: &str, answers: [&str; 5]) {
    let base = folder.read("base.csv");
    let (header, rows) = base.split_once('\n').unwrap();
    let answer = |cell: &str| {
        answers[((cell.parse::<f64>().unwrap() * 1.3).round().clamp(-2.0, 2.0) + 2.0) as usize]
    };
    let lines = rows.lines().map(|row| row.split(',').map(answer).collect::<Vec<&str>>().join(","));
    folder.write(name, format!("{header}\n{}\n", lines.collect::<Vec<String>>().join("\n")));
}

#[test]
fn allele_counts_are_frequencies() {
    let folder = Folder::new();
    folder.text(r"tr ' ' '\t' < treemix.txt | gzip > tabs.gz; sed '2,4s/^[0-9,]*/0,0/' treemix.txt > gaps.txt");
    for file in ["treemix.txt", "tabs.gz", "- < tabs.gz"] {
        assert_same_fit(&folder, file, "treemix_freq.csv", 1e-3);
    }
    assert_eq!(star(&folder, "gaps.txt")["sample"]["gaps"], 3);
    folder.text(r#"awk -F, 'NR == 1 { print "a b c d"; next } { printf "%.1f %.1f %.1f %.1f\n", $1 + 5, $2 + 5, $3 + 5, $4 + 5 }' base.csv > points.txt"#);
    folder.text("tr . , < points.txt > commas.txt");
    folder.refuses("gltm test commas.txt", &["--counts", "--decimal comma"]);
    assert_same_fit(&folder, "commas.txt --decimal comma", "points.txt", EXACT);
}

#[test]
fn stacked_tables_are_never_pooled() {
    let folder = Folder::new();
    folder.refuses("gltm test stacked.csv", &["2 tables", "line 1", "line 304", "--table 1"]);
    folder.text("head -302 stacked.csv > first.csv; (cat clean.csv; echo; cat base.csv) > two.csv");
    assert_same_fit(&folder, "stacked.csv --table 1", "first.csv", EXACT);
    folder.refuses("gltm test two.csv", &["2 tables"]);
    assert_same_fit(&folder, "two.csv --table 2", "base.csv", EXACT);
}

#[test]
fn a_second_table_beside_the_first_and_a_row_of_means_are_refused() {
    let folder = Folder::new();
    folder.text("sed '1y/abcdef/ghijkl/' base.csv > other.csv; head -50 other.csv > short.csv");
    folder.text("paste -d, base.csv /dev/null short.csv | sed 's/,,$/,,,,,,,/' > beside.csv");
    folder.refuses("gltm test beside.csv", &["side by side", "`g`"]);
    assert_same_fit(&folder, "beside.csv --columns a:f", "base.csv", EXACT);
    let means = r#"{ print (NR == 1 ? "id" : "p" NR), $0; for (i = 1; i <= NF; i++) sum[i] += $i }
        END { printf "Mittelwert"; for (i = 1; i <= NF; i++) printf ",%.2f", sum[i] / (NR - 1); print "\nStabw,1,1,1,1,1,1" }"#;
    folder.text(&format!("awk -F, -v OFS=, '{means}' base.csv > means.csv"));
    for command in ["test", "tetrads"] {
        folder.refuses(&format!("gltm {command} means.csv"), &["the mean of the others"]);
    }
}

#[test]
fn codes_apart_from_a_scale_are_refused_until_named() {
    let folder = Folder::new();
    write_items(&folder, "five.csv", ["1", "2", "3", "4", "5"]);
    write_items(&folder, "genotypes.csv", ["0", "0", "1", "2", "2"]);
    for (file, codes) in [
        ("five.csv", "7 8 9"),
        ("five.csv", "8"),
        ("five.csv", "98 99"),
        ("five.csv", "-2 -1"),
        ("five.csv", "-9 77"),
        ("genotypes.csv", "-1"),
    ] {
        let put = r#"BEGIN { k = split(codes, code, " ") } NR > 1 && NR % 7 == 0 { $(1 + NR % 6) = code[1 + int(NR / 42) % k] } 1"#;
        folder.text(&format!("awk -F, -v OFS=, -v codes='{codes}' '{put}' {file} > coded.csv"));
        folder.text(&format!("awk -F, -v OFS=, -v codes=NA '{put}' {file} > gaps.csv"));
        let options = format!("--na {}", codes.replace(' ', " --na "));
        folder.refuses("gltm test coded.csv", &[&options]);
        assert_same_fit(&folder, &format!("coded.csv {options}"), "gaps.csv", EXACT);
    }
}

#[test]
fn distances_and_long_tables_are_refused() {
    let folder = Folder::new();
    folder.text("cut -d, -f2-9 dist30.csv | head -9 > bare.csv; tr -s ' ' < plink.frq.strat | sed 's/^ //' | tr ' ' , > long.csv");
    folder.write("phylip.txt", "4\na\nb 0.503\nc 0.516 0.510\nd 0.591 0.499 0.560\n");
    for arguments in ["dist30.csv", "dist30.csv --n 100", "bare.csv", "phylip.txt --n 100"] {
        folder.refuses(&format!("gltm test {arguments}"), &["distances"]);
    }
    for file in ["plink.frq.strat", "long.csv"] {
        folder.refuses(&format!("gltm test {file}"), &["long table", "`CLST`"]);
    }
}

#[test]
fn annotation_is_not_tested() {
    let folder = Folder::new();
    folder.text(r"sed '2s/.*Length/gene_id\tseqnames\tstart\tend\tstrand\twidth/' fc_single.txt > ranges.txt");
    for file in ["fc_single.txt", "fc_exons.txt", "ranges.txt"] {
        let variables = &star(&folder, file)["sample"]["variables"];
        assert_eq!(variables, &json!(["a", "b", "c", "d", "e", "f"]), "{file}");
    }
    folder.text("cut -f1,7- fc_single.txt > genes.txt; (cat genes.txt; tail -1 genes.txt | sed 's/^g[0-9]*/__no_feature/') > htseq.txt");
    assert_same_fit(&folder, "htseq.txt", "genes.txt", EXACT);
    folder.text("sed '1s/a,b,c/length,width,strand/' base.csv > sizes.csv");
    assert_same_fit(&folder, "sizes.csv", "base.csv", EXACT);
}

#[test]
fn the_header_settles_the_separator() {
    let folder = Folder::new();
    folder.text("cut -d, -f1-4 sep_bar.csv > four.csv; tr '|' ';' < sep_bar.csv > semi.csv; tr , : < four.csv > colons.txt");
    for arguments in ["sep_bar.csv", "semi.csv", "colons.txt --separator :"] {
        assert_same_fit(&folder, arguments, "four.csv", EXACT);
    }
}

#[test]
fn preambles_label_rows_and_long_cells_are_passed_over() {
    let folder = Folder::new();
    folder.text("gzip -k series_matrix.txt; sed '1a cm,kg,s,cm,kg,m' base.csv > units.csv");
    for file in ["series_matrix.txt", "series_matrix.txt.gz"] {
        let sample = &star(&folder, file)["sample"];
        assert_eq!((&sample["n"], sample["variables"].as_array().unwrap().len()), (&json!(200), 5));
    }
    assert_same_fit(&folder, "units.csv", "base.csv", EXACT);
    assert_eq!(star(&folder, "units.csv")["sample"]["labels"]["b"], "kg");
    assert_eq!(star(&folder, "multiline.csv")["sample"]["n"], 40);
    folder.text(r#"awk 'NR == 1 { print $0 ",note"; next } { print $0 (NR == 2 ? ",\"Saw:\n\n1, 2 and 3\n\"" : ",ok") }' base.csv > noted.csv"#);
    assert_same_fit(&folder, "noted.csv", "base.csv", EXACT);
}

#[test]
fn worded_answers_are_items() {
    let folder = Folder::new();
    write_items(&folder, "numbers.csv", ["1", "2", "3", "4", "5"]);
    for answers in [
        ["Strongly disagree", "Disagree", "Neither agree nor disagree", "Agree", "Strongly agree"],
        ["Never", "Rarely", "Sometimes", "Often", "Always"],
        ["Much worse", "Somewhat worse", "About the same", "Somewhat better", "Much better"],
        ["1 - gar nicht", "2", "3", "4", "5 - sehr"],
    ] {
        write_items(&folder, "words.csv", answers);
        assert_same_fit(&folder, "words.csv", "numbers.csv", EXACT);
        assert_eq!(star(&folder, "words.csv")["sample"]["levels"][0]["levels"], json!(answers));
    }
    write_items(&folder, "german.csv", ["nie", "selten", "manchmal", "oft", "immer"]);
    folder.refuses("gltm test german.csv", &["--levels", "manchmal"]);
    let ordered = "german.csv --levels nie,selten,manchmal,oft,immer";
    assert_same_fit(&folder, ordered, "numbers.csv", EXACT);
    write_items(
        &folder,
        "times.csv",
        ["0 times", "1-2 times", "3-5 times", "6-10 times", "11+ times"],
    );
    let ordered = "times.csv --levels '0 times,1-2 times,3-5 times,6-10 times,11+ times'";
    assert_same_fit(&folder, ordered, "numbers.csv", EXACT);
    write_items(&folder, "words.csv", ["Never", "Rarely", "Sometimes", "Often", "Always"]);
    folder.text(
        "cut -d, -f1 words.csv > first; cut -d, -f2- numbers.csv | paste -d, first - > one.csv",
    );
    assert_same_fit(&folder, "one.csv", "numbers.csv", EXACT);
    write_items(&folder, "four.csv", ["1", "2", "3", "4", "NA"]);
    write_items(
        &folder,
        "unsaid.csv",
        ["1 = Low", "2 = Some", "3 = More", "4 = High", "5 = Can't say"],
    );
    folder.refuses("gltm test unsaid.csv", &["--na"]);
    assert_same_fit(&folder, "unsaid.csv --na 5", "four.csv", EXACT);
    write_items(&folder, "binary.csv", ["0", "0", "0", "1", "1"]);
    write_items(&folder, "yes.csv", ["No", "no", "No", "Yes", "yes"]);
    assert_same_fit(&folder, "yes.csv", "binary.csv", EXACT);
}

#[test]
fn a_workbook_gives_its_typed_and_visible_numbers() {
    let folder = Folder::new();
    for file in ["typed_ambiguous.xlsx", "typed_comma.xlsx"] {
        assert_same_fit(&folder, &format!("{file} --columns a:d"), "typed_truth.csv", EXACT);
    }
    let visible = star(&folder, "hidden_sheet.xlsx");
    assert!(visible["sample"]["n"] == 40 && has_note(&visible, "sheet"), "{visible}");
    folder.refuses("gltm test formula_nocache.xlsx", &["holds a formula"]);
    assert_same_fit(&folder, "awkward.xlsx", "clean.csv", EXACT);
}

#[test]
fn declared_gaps_and_labels_are_kept() {
    let folder = Folder::new();
    for file in ["items.sav", "items.zsav", "items.dta"] {
        assert_same_fit(&folder, file, "items_truth.csv", EXACT);
        let sample = &star(&folder, file)["sample"];
        assert_eq!(sample["labels"]["a"], "I like <b>trees</b>", "{file}");
        assert_eq!(sample["levels"][0]["levels"][0], "1 (Never)", "{file}");
        folder.text(&format!("gltm test {file} --report page.html; head -c 700 {file} > cut"));
        assert!(folder.read("page.html").contains("I like &lt;b&gt;trees"));
        folder.refuses("gltm test cut", &["cannot be read as"]);
    }
}

#[test]
fn a_matrix_may_state_its_size() {
    let folder = Folder::new();
    folder.text("tail -n +2 lower.txt > bare.txt; sed '1s/400/250/' lower.txt > other.txt");
    assert_same_fit(&folder, "lower.txt", "bare.txt --n 400", EXACT);
    assert_same_fit(&folder, "other.txt", "bare.txt --n 250", EXACT);
    folder.refuses("gltm test lower.txt --n 300", &["400", "300"]);
}

#[test]
fn unread_formats_and_gzip_bombs_are_refused() {
    let folder = Folder::new();
    folder.write("table.parquet", b"PAR1\x15\x04\x15\0\0");
    folder.refuses("gltm test table.parquet", &["a Parquet file"]);
    folder.text("gzip -c base.csv | head -c 3000 > cut.gz");
    folder.refuses("gltm test cut.gz", &["cut short"]);
    folder.text("yes 1,2,3,4 | head -c 16777216 | gzip > part.gz; (echo a,b,c,d | gzip; for k in $(seq 600); do cat part.gz; done) > bomb.gz");
    folder.refuses("gltm test bomb.gz", &["limit of 8 GiB"]);
}

#[test]
fn tree_files_mean_what_their_programs_meant() {
    let folder = Folder::new();
    let parse = |text: &str| gltm_tree::format::parse(text).unwrap()[0].build().unwrap();
    let relinked = folder.read("twotaxa.nex").replace("taxa=one", "TAXA = Two");
    for (text, plain) in [
        (folder.read("twotaxa.nex"), "((A,B),(C,D));"),
        (relinked, "((A,C),(B,D));"),
        (folder.read("iq2.nwk"), "(A,B,(C,(D,E)100)72);"),
        ("(A,B,(C,(D,E)/0.9/100)80/);".into(), "(A,B,(C,(D,E)0.9)80);"),
        (folder.read("nan.nwk"), "(A,B,(C,D));"),
        ("(A:-nan,B:nan,(C,D):NaN);".into(), "(A,B,(C,D));"),
        (folder.read("wrapped.nwk"), "((a,b),(c,d),(e,Ginkgo));"),
        ("((a,b),(c,d),(Pi\r\nnus,e));".into(), "((a,b),(c,d),(Pinus,e));"),
        (folder.read("eq.lav"), "f =~ A + B + C; g =~ D + E + F"),
        ("model <- \"f = ~ A + B + C\ng = ~ D + E + F\"".into(), "f =~ A + B + C; g =~ D + E + F"),
    ] {
        let [found, wanted] = [&text[..], plain].map(|text| parse(text).topology().to_string());
        assert_eq!(found, wanted, "{text}");
    }
}

#[test]
fn both_comments_of_a_saved_tree_give_the_same_rows() {
    let folder = Folder::new();
    let answer = folder.json("gltm fit quoted.csv --tree quoted.nwk --newick saved.nwk");
    folder.write("old.nwk", answer["tree"].as_str().unwrap());
    assert!(
        folder.read("saved.nwk").contains("[&&NHX:rho=")
            && folder.read("old.nwk").contains("[&rho=")
    );
    let rows = |tree: &str| folder.text(&format!("gltm simulate --tree {tree} --n 5"));
    assert_eq!(rows("saved.nwk"), rows("old.nwk"));
    folder.text("gltm fit quoted.csv --tree quoted.nwk --newick plain.nwk --plain-names");
    assert!(folder.read("saved.nwk").contains('\'') && !folder.read("plain.nwk").contains('\''));
}
