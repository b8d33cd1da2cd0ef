//! Closed pipes, interrupts, and the files that are saved over.
#![cfg(unix)]

use crate::run::Folder;
use std::os::unix::fs::PermissionsExt;
use std::os::unix::process::ExitStatusExt;
use std::process::Stdio;

/// A pipe that nobody reads any more.
fn closed_pipe() -> Stdio {
    std::io::pipe().unwrap().1.into()
}

#[test]
fn a_closed_pipe_does_not_hide_a_rejection() {
    let folder = Folder::new();
    for (arguments, code) in [
        ("test holzinger.csv --tree holzinger.nwk --fail-on-reject", 1),
        ("test holzinger.csv --tree holzinger.nwk --fail-on-reject --json", 1),
        ("test holzinger.csv --tree holzinger.nwk", 0),
        ("test clean.csv --tree clean.nwk --fail-on-reject", 0),
    ] {
        let output = folder.gltm(arguments).stdout(closed_pipe()).output().unwrap();
        assert_eq!((output.status.code(), output.stderr.len()), (Some(code), 0), "{arguments}");
    }
}

#[test]
fn an_unwritable_stderr_changes_no_exit_code() {
    let folder = Folder::new();
    for (arguments, code) in [
        ("test typo.csv", 2),
        ("test --no-such-flag", 2),
        ("simulate --leaves 4 --n 5", 0),
        ("test holzinger.csv --tree holzinger.nwk --verbose --fail-on-reject", 1),
    ] {
        let output = folder.gltm(arguments).stderr(closed_pipe()).output().unwrap();
        assert_eq!(output.status.code(), Some(code), "{arguments}");
    }
}

#[test]
fn saving_follows_links_and_keeps_the_mode() {
    let folder = Folder::new();
    folder.text(
        "mkdir kept; echo old > kept/tree.nwk; chmod 640 kept/tree.nwk; ln -s kept/tree.nwk link.nwk
         ln -s new.html kept/page.html; ln -s clean.csv input.nwk; ln -s kept/new.html same.nwk
         gltm fit clean.csv --tree clean.nwk --newick link.nwk --report kept/page.html",
    );
    assert!(folder.path("link.nwk").is_symlink() && folder.path("kept/page.html").is_symlink());
    assert!(
        folder.read("kept/tree.nwk").contains("rho")
            && folder.read("kept/new.html").contains("<svg")
    );
    assert_eq!(
        folder.path("kept/tree.nwk").metadata().unwrap().permissions().mode() & 0o777,
        0o640
    );
    folder.refuses("gltm fit clean.csv --tree clean.nwk --newick input.nwk", &["input"]);
    folder.refuses(
        "gltm fit clean.csv --tree clean.nwk --newick same.nwk --report kept/page.html",
        &["same file"],
    );
}

#[test]
fn an_interrupt_while_saving_leaves_no_temporary_file() {
    let folder = Folder::new();
    folder.text("gltm simulate --leaves 300 --n 50 --newick t.nwk > r.csv; mkdir out");
    let is_interrupted_while_saving = |_| {
        folder.text("rm -f out/*");
        let mut gltm = folder
            .gltm("fit r.csv --tree t.nwk --export out")
            .stdout(Stdio::null())
            .spawn()
            .unwrap();
        let watch = format!(
            "n=0; while [ ! -e out/edges.csv ] && [ $((n += 1)) -lt 5000000 ]; do
               set -- out/.tmp*; if [ -e \"$1\" ]; then kill -INT {}; break; fi
             done",
            gltm.id()
        );
        folder.text(&watch);
        let signal = gltm.wait().unwrap().signal();
        assert!(!folder.text("ls -A out").contains(".tmp"));
        signal == Some(2)
    };
    assert!((0..20).any(is_interrupted_while_saving));
}

#[test]
fn a_p_value_that_no_draw_reached_is_printed_as_a_bound() {
    let folder = Folder::new();
    let test = "gltm test holzinger.csv --tree holzinger.nwk";
    for (alpha, bound) in [(0.05, "0.0005"), (0.01, "0.0003"), (0.005, "0.0002")] {
        let text = folder.text(&format!("{test} --alpha {alpha}"));
        assert!(
            text.starts_with(&format!("REJECTED: the tree does not fit these data (p < {bound}).")),
            "{text}"
        );
    }
    assert_eq!(folder.json(test)["p_value_is_bound"], true);
    assert_eq!(folder.json("gltm test clean.csv --tree clean.nwk")["p_value_is_bound"], false);
    let bootstrap = "gltm tetrads holzinger.csv --tree star --columns x1:x9 --bootstrap 99";
    assert!(folder.text(bootstrap).replace('\n', " ").contains("under the fitted tree, p < 0.010"));
}

#[test]
fn messages_say_what_was_meant() {
    let folder = Folder::new();
    folder.text("gltm test clean.csv --tree clean.nwk --block 1 --report page.html");
    let page = folder.read("page.html");
    assert!(page.contains("rows were declared independent") && !page.contains("blocks of 1"));
    let no_draws = "gltm tetrads clean.csv --tree clean.nwk --bootstrap 0";
    folder.refuses(no_draws, &["--bootstrap must lie between 1 and"]);
    assert!(!folder.text(&format!("{no_draws} 2>&1 || true")).contains("--tree"));
    for command in ["test", "fit --tree star", "search", "posterior", "tetrads"] {
        folder.refuses(
            &format!("gltm {command} collinear_gaps.csv"),
            &["`all_total` is a combination"],
        );
    }
}
