//! The commands and code that the README and the manual show.
//!
//! In a `console` block, each `$` line runs, and the lines below it must be in its output in that
//! order; `…` stands for lines left out. The Rust in the manual runs as documentation tests.

use crate::run::{Folder, root};

/// Each page's blocks in one language.
fn blocks(language: &str) -> Vec<Vec<String>> {
    let pages = root()
        .join("docs")
        .read_dir()
        .unwrap()
        .map(|entry| entry.unwrap().path())
        .chain([root().join("README.md")]);
    let texts = pages
        .filter(|page| page.extension().is_some_and(|end| end == "md"))
        .map(|page| std::fs::read_to_string(page).unwrap());
    let of_page = |text: String| {
        text.split(&format!("```{language}\n"))
            .skip(1)
            .map(|rest| rest.split("```").next().unwrap().into())
            .collect()
    };
    let all: Vec<Vec<String>> = texts.map(of_page).collect();
    assert!(all.iter().any(|page| !page.is_empty()), "no {language} blocks");
    all
}

fn fresh_clone() -> Folder {
    Folder::with(&[root().join("docs/examples")], "docs/examples")
}

#[test]
fn commands_print_what_is_shown() {
    for page in blocks("console") {
        let folder = fresh_clone();
        for step in page.concat().split("$ ").skip(1) {
            let (command, shown) = step.split_once('\n').unwrap();
            let output = folder.text(&command.replace("cargo run --release --", "gltm"));
            let mut lines = output.lines();
            for expected in shown.lines().filter(|line| line.trim() != "…" && !line.is_empty()) {
                assert!(
                    lines.any(|line| line == expected),
                    "{command} does not print\n{expected}\nbut\n{output}"
                );
            }
        }
    }
}
