//! What is not supported is refused, and nothing is lost.

use crate::run::Folder;

#[test]
fn unsupported_combinations_are_refused() {
    let folder = Folder::new();
    for (command, word) in [
        ("test holzinger.csv", "--columns x1,x2,x3,x4,x5,x6,x7,x8,x9"),
        ("test clean.csv --n 40", "--n is for matrices"),
        ("test matrix_full.csv --n 40 --block 5", "--block"),
        ("test matrix_full.csv --n 40 --ordinal", "need rows"),
        ("test clean.csv --ordinal", "too many for an ordinal item"),
        ("test clean.csv --tree '((reading,spelling),recall'", "never closed"),
        ("test clean.csv --tree nowhere.nwk", "nowhere.nwk"),
        ("test clean.csv --tree clean.nwk --columns reading:speed", "--prune"),
        ("test clean.csv --columns reading,speed", "at least 3"),
        ("test clean.csv --alpha 5", "--alpha"),
        ("posterior clean.csv --cluster speed", "--cluster"),
        ("posterior clean.csv --prior-df 3", "degrees of freedom"),
        ("posterior clean.csv --draws 0", "draw"),
        ("tetrads clean.csv --bootstrap 99", "--tree"),
        (
            "tetrads clean.csv --tree clean.nwk --quartet reading,reading,speed,errors",
            "four different",
        ),
        (
            "tetrads clean.csv --tree clean.nwk --quartet reading,speed,recall,errors --bootstrap 9",
            "does not make",
        ),
        ("fit clean.csv --tree '(reading,speed,recall);(reading,speed,errors);'", "2 trees"),
        ("simulate --tree quoted.nwk --n 5 --edges 2,3", "--edges"),
        ("simulate --tree '(a:-1,b:1,c:1);' --n 5", "negative length"),
        ("cva curves.csv --group strain --shape 5x5", "needs 25"),
        ("cva curves.csv --group strain --tree star", "--unit"),
    ] {
        folder.refuses(&format!("gltm {command}"), &[word]);
    }
}

#[test]
fn items_that_are_never_answered_together_are_refused() {
    let folder = Folder::new();
    folder.write("apart.csv", format!("a,b,c\n{}", "1,,\n2,,\n,1,\n,2,\n,,1\n,,2\n".repeat(5)));
    for scale in ["", "--continuous"] {
        folder.refuses(
            &format!("gltm test apart.csv --tree star {scale}"),
            &["`a` is observed together", "too rarely"],
        );
    }
}

#[test]
fn sizes_past_the_limits_are_refused() {
    let folder = Folder::new();
    folder.refuses("gltm simulate --leaves 2001 --n 5 | gltm test -", &["limit of 2000"]);
    folder.refuses("gltm simulate --leaves 1001 --n 10 | gltm tetrads -", &["limited to 1000"]);
    std::fs::File::create(folder.path("huge.csv")).unwrap().set_len(9 << 30).unwrap();
    folder.refuses("gltm test huge.csv", &["limit of 8 GiB"]);
}

#[test]
fn no_input_is_written_over() {
    let folder = Folder::new();
    let (data, tree) = (folder.read("clean.csv"), folder.read("clean.nwk"));
    folder.write("edges.csv", &data);
    folder.refuses("gltm fit clean.csv --tree clean.nwk --newick ./clean.nwk", &["input"]);
    folder.refuses("gltm fit clean.csv --tree clean.nwk --report clean.csv", &["input"]);
    folder.refuses("gltm fit - --tree clean.nwk --newick clean.csv < clean.csv", &["input"]);
    folder.refuses("gltm fit edges.csv --tree clean.nwk --export .", &["input"]);
    folder.refuses("gltm test typo.csv --report never.html", &["line 9"]);
    assert_eq!(
        [folder.read("clean.csv"), folder.read("edges.csv"), folder.read("clean.nwk")],
        [data.clone(), data, tree]
    );
    assert!(!folder.path("never.html").exists() && !folder.path("tree.svg").exists());
}

#[test]
fn exit_codes_follow_the_verdict_only_when_asked() {
    let folder = Folder::new();
    let code = |arguments: &str| {
        folder.run("sh", &["-c", &format!("gltm test {arguments}")]).status.code()
    };
    assert_eq!(code("holzinger.csv --tree holzinger.nwk"), Some(0));
    assert_eq!(code("holzinger.csv --tree holzinger.nwk --fail-on-reject"), Some(1));
    assert_eq!(code("clean.csv --tree clean.nwk --fail-on-reject"), Some(0));
    assert_eq!(
        folder.text("gltm simulate -q --leaves 5 --n 1000000 2>&1 | head -n 1"),
        "x1,x2,x3,x4,x5\n"
    );
}
