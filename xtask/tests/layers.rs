//! The crates form a strict order.

use serde_json::Value;
use std::process::Command;

const ORDER: [&str; 15] = [
    "gltm-linalg",
    "gltm-stats",
    "gltm-tree",
    "gltm-frame",
    "gltm-io",
    "gltm-posterior",
    "gltm-tetrad",
    "gltm-fit",
    "gltm-cva",
    "gltm-analysis",
    "gltm-report",
    "gltm",
    "gltm-python",
    "gltm-r",
    "xtask",
];

/// What a crate must not know although it lies below it, except in tests.
const BARRED: [(&str, &str); 12] = [
    ("gltm-frame", "gltm-tree"),
    ("gltm-io", "gltm-tree"),
    ("gltm-fit", "gltm-frame"),
    ("gltm", "gltm-fit"),
    ("gltm", "gltm-frame"),
    ("gltm-posterior", "gltm-io"),
    ("gltm-tetrad", "gltm-io"),
    ("gltm-fit", "gltm-io"),
    ("gltm-cva", "gltm-io"),
    ("gltm-cva", "gltm-tree"),
    ("gltm-analysis", "gltm-io"),
    ("gltm-report", "gltm-fit"),
];

#[test]
fn no_crate_depends_upward() {
    let output = Command::new(env!("CARGO"))
        .args(["metadata", "--no-deps", "--format-version", "1"])
        .output()
        .unwrap();
    let metadata: Value = serde_json::from_slice(&output.stdout).unwrap();
    let packages = metadata["packages"].as_array().unwrap();
    assert_eq!(packages.len(), ORDER.len());
    let level = |name: &str| {
        ORDER
            .iter()
            .position(|&known| known == name)
            .unwrap_or_else(|| panic!("{name} has no layer"))
    };
    for package in packages {
        let name = package["name"].as_str().unwrap();
        for dependency in
            package["dependencies"].as_array().unwrap().iter().filter(|d| d["path"].is_string())
        {
            let used = dependency["name"].as_str().unwrap();
            assert!(level(used) < level(name), "{name} depends upward on {used}");
            assert!(
                dependency["kind"] == "dev" || !BARRED.contains(&(name, used)),
                "{name} must not know {used}"
            );
        }
    }
}
