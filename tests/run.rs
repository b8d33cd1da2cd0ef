//! Running the binary in a scratch folder that has the project's sample files.

use serde_json::Value;
use std::path::{Path, PathBuf};
use std::process::{Command, Output};

pub fn root() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../..")
}

pub struct Folder(tempfile::TempDir);

impl Folder {
    /// A folder with the examples, the typed files and the faulty ones.
    pub fn new() -> Self {
        Self::with(
            &["docs/examples", "tests/typed", "tests/faults"].map(|part| root().join(part)),
            "",
        )
    }

    /// A folder whose subfolder `into` has copies of the files in `sources`.
    pub fn with(sources: &[PathBuf], into: &str) -> Self {
        let folder = Self(tempfile::tempdir().unwrap());
        std::fs::create_dir_all(folder.path(into)).unwrap();
        for file in sources.iter().flat_map(|source| source.read_dir().unwrap()).map(Result::unwrap)
        {
            std::fs::copy(file.path(), folder.path(into).join(file.file_name())).unwrap();
        }
        folder
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn read(&self, name: &str) -> String {
        std::fs::read_to_string(self.path(name)).unwrap()
    }

    pub fn write(&self, name: &str, content: impl AsRef<[u8]>) {
        std::fs::write(self.path(name), content).unwrap();
    }

    /// Runs a program here, with the binary under test first on the path.
    pub fn run(&self, program: &str, arguments: &[&str]) -> Output {
        let own = Path::new(env!("CARGO_BIN_EXE_gltm")).parent().unwrap().to_owned();
        let others = std::env::var_os("PATH").unwrap_or_default();
        let path =
            std::env::join_paths([own].into_iter().chain(std::env::split_paths(&others))).unwrap();
        let output =
            Command::new(program).args(arguments).env("PATH", path).current_dir(&self.0).output();
        output.unwrap_or_else(|fault| panic!("{program}: {fault}"))
    }

    /// The binary under test, ready to run here with these arguments.
    pub fn gltm(&self, arguments: &str) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_gltm"));
        command.args(arguments.split(' ')).current_dir(&self.0);
        command
    }

    /// What a shell command prints; it must succeed.
    pub fn text(&self, command: &str) -> String {
        let output = self.run("sh", &["-ec", command]);
        assert!(output.status.success(), "{command}: {}", String::from_utf8_lossy(&output.stderr));
        String::from_utf8(output.stdout).unwrap()
    }

    pub fn json(&self, command: &str) -> Value {
        serde_json::from_str(&self.text(&format!("{command} --json"))).unwrap()
    }

    /// Checks that a command is refused with exit code 2, no answer, and these words.
    pub fn refuses(&self, command: &str, words: &[&str]) {
        let output = self.run("sh", &["-c", command]);
        let message = String::from_utf8_lossy(&output.stderr);
        assert_eq!(
            (output.status.code(), output.stdout.len()),
            (Some(2), 0),
            "{command}: {message}"
        );
        words.iter().for_each(|word| {
            assert!(message.contains(word), "{command}: no `{word}` in {message}")
        });
    }
}

/// Checks that a number rounds to what was printed.
#[track_caller]
pub fn assert_prints(value: &Value, printed: &str) {
    let decimals = printed.split_once('.').map_or(0, |parts| parts.1.len());
    assert_eq!(format!("{:.decimals$}", value.as_f64().unwrap()), printed);
}

pub fn has_note(answer: &Value, code: &str) -> bool {
    answer["notes"].as_array().unwrap().iter().any(|note| note["code"] == code)
}

/// Checks a fit against χ², df, SRMR, RMSEA and the edges at a bound, and its largest residual.
pub fn assert_fit(answer: &Value, printed: &str, [a, b, residual]: [&str; 3]) {
    let (fit, printed) = (&answer["fit"], printed.split(' ').collect::<Vec<&str>>());
    ["chi_square", "df", "srmr", "rmsea"]
        .iter()
        .zip(&printed)
        .for_each(|(key, printed)| assert_prints(&fit[key], printed));
    assert_eq!(
        fit["edges"]
            .as_array()
            .unwrap()
            .iter()
            .filter(|edge| edge["at_bound"] == true)
            .count()
            .to_string(),
        printed[4]
    );
    assert_eq!(fit["largest_residual"]["variables"], serde_json::json!([a.min(b), a.max(b)]));
    assert_prints(&fit["largest_residual"]["residual"], residual);
}
