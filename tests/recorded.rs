//! Recorded answers, so that no change to one goes unseen.
//!
//! Each line of `recorded/*.txt` is a name and a command. `GLTM_RECORD=1` records them anew.

use crate::run::{Folder, root};
use serde_json::{Value, json};
use std::path::Path;

/// A list with more numbers than this is recorded as their count and their sum of squares.
const LONGEST_LIST: usize = 70;

#[test]
fn examples_give_their_recorded_answers() {
    check(&Folder::new(), "examples");
}

#[test]
#[ignore = "needs GLTM_CORPUS"]
fn the_corpus_gives_its_recorded_answers() {
    check(&crate::corpus::data(), "corpus");
}

fn check(folder: &Folder, set: &str) {
    let records = root().join("tests/recorded").join(set);
    let list = std::fs::read_to_string(records.with_extension("txt")).unwrap();
    let mut changes = Vec::new();
    for (name, arguments) in list.lines().filter_map(|line| line.split_once(' ')) {
        let command = format!("gltm {}", arguments.trim());
        let output = folder.run("sh", &["-c", &format!("{command} 2>&1")]);
        let text = String::from_utf8(output.stdout).unwrap();
        if text != recorded(&records.join(name).with_extension("txt"), &text) {
            changes.push(format!("{command} now prints\n{text}"));
        }
        if output.status.success() {
            let answer = abridged(folder.json(&command));
            let before = recorded(&records.join(name).with_extension("json"), &lines(&answer));
            compare(name, &serde_json::from_str(&before).unwrap(), &answer, &mut changes);
        }
    }
    assert!(changes.is_empty(), "{}", changes.join("\n"));
}

fn recorded(path: &Path, now: &str) -> String {
    if std::env::var_os("GLTM_RECORD").is_some() {
        std::fs::write(path, now).unwrap();
    }
    std::fs::read_to_string(path).unwrap()
}

/// One key a line, so that a change shows where it is.
fn lines(answer: &Value) -> String {
    let entries = answer.as_object().unwrap().iter();
    let entries: Vec<String> = entries.map(|(key, value)| format!("\"{key}\":{value}")).collect();
    format!("{{\n{}\n}}\n", entries.join(",\n"))
}

fn numbers(value: &Value) -> Vec<f64> {
    match value {
        Value::Array(items) => items.iter().flat_map(numbers).collect(),
        Value::Object(entries) => entries.values().flat_map(numbers).collect(),
        other => other.as_f64().into_iter().collect(),
    }
}

/// The answer at seven digits, with long lists summed up and without gltm's version.
fn abridged(value: Value) -> Value {
    match value {
        Value::Number(number) if number.is_f64() => {
            json!(format!("{:.6e}", number.as_f64().unwrap()).parse::<f64>().unwrap())
        }
        Value::Array(ref items) if items.len() > 1 && numbers(&value).len() > LONGEST_LIST => {
            let squares: f64 = numbers(&value).iter().map(|x| x * x).sum();
            json!({"length": items.len(), "squares": abridged(json!(squares))})
        }
        Value::Array(items) => items.into_iter().map(abridged).collect(),
        Value::Object(entries) => {
            let kept = entries.into_iter().filter(|(key, _)| key != "version");
            kept.map(|(key, value)| (key, abridged(value))).collect()
        }
        other => other,
    }
}

/// Lists the places that differ by more than another CPU's rounding could explain.
fn compare(place: &str, before: &Value, now: &Value, changes: &mut Vec<String>) {
    let same = match (before, now) {
        (Value::Object(before), Value::Object(now)) if before.keys().eq(now.keys()) => {
            for (key, value) in before {
                compare(&format!("{place}.{key}"), value, &now[key], changes);
            }
            true
        }
        (Value::Array(before), Value::Array(now)) if before.len() == now.len() => {
            for (k, (before, now)) in before.iter().zip(now).enumerate() {
                compare(&format!("{place}[{k}]"), before, now, changes);
            }
            true
        }
        (Value::Number(before), Value::Number(now)) => {
            let (before, now) = (before.as_f64().unwrap(), now.as_f64().unwrap());
            (before - now).abs() <= 1e-4 * before.abs() + 1e-7
        }
        _ => before == now,
    };
    changes.extend((!same).then(|| format!("{place}: {before} became {now}")));
}
