//! A caller with a table in memory gets what a caller with a file gets, and can cancel.

use crate::run::Folder;
use gltm_analysis::blocks::{TetradOptions, TetradSet};
use gltm_analysis::*;
use gltm_io::Input;
use gltm_stats::Seed;
use gltm_tree::{Model, Tree, numbered_names};
use serde_json::Value;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};

/// A plain CSV as a data frame would hold it: a column is numbers if all its cells are.
fn in_memory(name: &str, text: &str) -> Frame {
    let rows: Vec<Vec<&str>> = text.lines().map(|line| line.split(',').collect()).collect();
    let column = |k: usize| {
        let cells = rows[1..].iter().map(move |row| row[k]);
        let number = |cell: &str| if cell.is_empty() { Ok(f64::NAN) } else { cell.parse() };
        match cells.clone().map(number).collect::<Result<Vec<f64>, _>>() {
            Ok(numbers) => Column::numbers(rows[0][k], numbers),
            Err(_) => Column::text(rows[0][k], cells),
        }
    };
    Frame::new(name, (0..rows[0].len()).map(column).collect()).unwrap()
}

fn request(command: Command, tree: &str, change: impl FnOnce(&mut Request)) -> Request {
    let mut request = Request::new(command, 2016);
    request.trees.extend((!tree.is_empty()).then(|| Given::parse("tree", tree).unwrap()));
    change(&mut request);
    request
}

/// The answer or the refusal, which must be the same from memory and from the file.
fn both_ways(text: &str, request: &Request) -> Result<Value, String> {
    let answer = |frame: Frame| match run(&frame, request, SILENT) {
        Ok(outcome) => Ok(serde_json::to_value(outcome).unwrap()),
        Err(fault) => Err(fault.to_string()),
    };
    let from_memory = answer(in_memory("t", text));
    assert_eq!(from_memory, answer(Input::bytes("t", text).into_frame()), "{request:?}");
    from_memory
}

#[test]
fn every_command_answers_alike_from_memory_and_from_a_file() {
    let folder = Folder::new();
    let (holzinger, survey) = (folder.read("holzinger.nwk"), folder.read("survey.lav"));
    let quartet = TetradSet::Listed(vec![["X1", "x2", "x4", "x5"].map(String::from)]);
    let curves =
        CurveColumns { group: "strain".into(), unit: Some("condition".into()), shape: None };
    let few = CvaOptions { components: Some(1), permutations: Some(9) };
    for (file, request) in [
        ("holzinger.csv", request(Command::Test, &holzinger.to_uppercase(), |_| ())),
        ("holzinger.csv", request(Command::Fit, &holzinger, |r| r.cluster = Some("agemo".into()))),
        ("holzinger.csv", request(Command::Fit, "star", |r| r.columns = vec!["x1:x4".into()])),
        ("holzinger.csv", request(Command::Fit, "(x1,x2,x3,x4,nine);", |r| r.prune = true)),
        (
            "holzinger.csv",
            request(
                Command::Tetrads(TetradOptions { set: quartet, ..Default::default() }),
                "",
                |_| (),
            ),
        ),
        ("survey.csv", request(Command::Test, &survey, |_| ())),
        (
            "survey.csv",
            request(Command::Fit, &survey, |r| r.reading.missing_codes = vec!["5".into()]),
        ),
        ("pandas_index.csv", request(Command::Search(Default::default()), "", |_| ())),
        ("pandas_index.csv", request(Command::Posterior(Default::default()), "", |_| ())),
        ("matrix_full.csv", request(Command::Test, "star", |r| r.n = Some(40))),
        ("matrix_full.csv", request(Command::Constraints(Default::default()), "star", |_| ())),
        ("curves.csv", request(Command::Cva(curves, few), "", |_| ())),
    ] {
        both_ways(&folder.read(file), &request).unwrap();
    }
    let turned =
        "trait,p,q,r,s,t,u,v,w\na,1.5,2,4,3,7,1,2,9\nb,2.5,1,5,3,6,2,4,8\nc,0.5,3,3,4,9,1,1,7\n";
    let answer =
        both_ways(turned, &request(Command::Fit, "(a,b,c);", |r| r.reading.transpose = true));
    assert_eq!(answer.unwrap()["sample"]["n"], 8);
}

#[test]
fn refusals_are_alike_and_name_keywords_not_flags() {
    let folder = Folder::new();
    let coded = folder.read("clean.csv") + "-99,1,1,1,1\n";
    for (text, tree, words) in [
        (folder.read("holzinger.csv"), "", "`columns = x1,x2,x3,x4,x5,x6,x7,x8,x9`"),
        (folder.read("matrix_full.csv"), "", "add `n`"),
        (folder.read("sum_score.csv"), "", "`total` is a combination"),
        (folder.read("collinear_gaps.csv"), "", "`all_total` is a combination"),
        (folder.read("constant.csv"), "", "`recall` is constant"),
        (folder.read("clean.csv"), &folder.read("misspelt.nwk"), "did you mean `spelling`?"),
        (coded, "", "add `na = -99`; if it is real, add `as_is`"),
    ] {
        let message = both_ways(&text, &request(Command::Test, tree, |_| ())).unwrap_err();
        assert!(message.contains(words) && !message.contains("--"), "{message}");
    }
    let typo =
        run(&in_memory("t", &folder.read("typo.csv")), &Request::new(Command::Test, 1), SILENT);
    assert_eq!(typo.unwrap_err().to_string(), "t: row 8, column `spelling`: `3.l4` is no number");
}

#[test]
fn a_closing_row_of_means_is_left_out_with_a_typed_note() {
    let rows: String =
        (0..30).map(|k| format!("p{k},{}.5,{},{}\n", k % 7, k * k % 11, k * 5 % 13)).collect();
    let frame = in_memory("t", &format!("name,a,b,c\n{rows}Mean,3.4,4.5,6\n"));
    let Ok(Outcome::Fit(answer)) = run(&frame, &request(Command::Fit, "(a,b,c);", |_| ()), SILENT)
    else {
        panic!()
    };
    assert_eq!(answer.sample.n, 30);
    let skipped = InputNote::Skipped(vec![gltm_frame::Place::Row(31)]);
    assert!(
        answer
            .notes
            .iter()
            .any(|note| matches!(&note.value, Note::Input(note) if *note == skipped))
    );
}

#[test]
fn a_run_that_is_stopped_at_any_report_of_progress_ends_as_cancelled() {
    let tree = Tree::random(&numbered_names(9), Seed(1)).unwrap();
    let frame = Frame::from_rows(
        "t",
        &Model::random(tree.clone(), 0.6, 0.9, Seed(1)).unwrap().simulate(200, Seed(1)),
    );
    let bootstrap = TetradOptions { bootstrap: Some(500), ..Default::default() };
    for command in [
        Command::Test,
        Command::Search(Default::default()),
        Command::Posterior(Default::default()),
        Command::Tetrads(bootstrap),
    ] {
        let request = Request { trees: vec![tree.clone().into()], ..Request::new(command, 1) };
        let stopped_after = |allowed: usize| {
            let (stop, reports) = (AtomicBool::new(allowed == 0), AtomicUsize::new(0));
            let progress = |_, _, _| {
                _ = stop.fetch_or(
                    reports.fetch_add(1, Ordering::SeqCst) + 1 >= allowed,
                    Ordering::SeqCst,
                )
            };
            let outcome = run(&frame, &request, SILENT.reporting_to(&progress).stopped_by(&stop));
            (outcome, reports.into_inner())
        };
        let all = stopped_after(usize::MAX).1;
        for allowed in [0, 1, all / 3, all] {
            let (outcome, reports) = stopped_after(allowed);
            assert!(
                matches!(outcome, Err(AnalysisError::Cancelled)),
                "{:?} at {allowed}",
                request.command
            );
            assert!(
                reports <= allowed + 4 * rayon::current_num_threads(),
                "{reports} after {allowed}"
            );
        }
    }
}
