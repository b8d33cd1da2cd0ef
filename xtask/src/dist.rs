//! The Python wheel and the R source package.

use crate::root;
use anyhow::{Context, Result, ensure};
use std::fs;
use std::path::Path;
use std::process::{Command, Stdio};

#[derive(Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
pub enum Package {
    /// The wheel, which needs Python with pip
    Python,
    /// The source package, which needs R and tar
    R,
}

/// Builds the packages, or both if none is named, into `target/dist`.
pub fn build(packages: &[Package], profile: &str) -> Result<()> {
    let out = root().join("target/dist");
    fs::create_dir_all(&out)?;
    let is_wanted = |package| packages.is_empty() || packages.contains(&package);
    if is_wanted(Package::Python) {
        let mut pip = Command::new(if cfg!(windows) { "python" } else { "python3" });
        pip.args(["-m", "pip", "wheel", "--quiet", "--no-deps", "--wheel-dir"])
            .arg(&out)
            .arg(root().join("crates/python"));
        run(pip.env(
            "MATURIN_PEP517_ARGS",
            format!("--locked --strip --profile {profile} --compatibility pypi"),
        ))?;
    }
    if is_wanted(Package::R) {
        source_package(&out)?;
    }
    println!("Written to target/dist.");
    Ok(())
}

fn source_package(out: &Path) -> Result<()> {
    let scratch = tempfile::tempdir()?;
    let (package, rust) = (scratch.path().join("gltm"), scratch.path().join("rust"));
    copy(&root().join("crates/r/package"), &package)?;
    copy(&root().join("crates"), &rust.join("crates"))?;
    ["python", "r/package"]
        .iter()
        .try_for_each(|part| fs::remove_dir_all(rust.join("crates").join(part)))?;
    copy(&root().join("Cargo.lock"), &rust.join("Cargo.lock"))?;
    fs::write(
        rust.join("Cargo.toml"),
        fs::read_to_string(root().join("Cargo.toml"))?.replace(", \"xtask\"]", "]"),
    )?;
    // Its output is the configuration that points Cargo at the copies.
    let mut vendor = Command::new(env!("CARGO"));
    let sources = run(vendor.args(["vendor", "--respect-source-config"]).current_dir(&rust))?;
    fs::create_dir(rust.join(".cargo"))?;
    fs::write(rust.join(".cargo/config.toml"), sources)?;
    run(Command::new("tar")
        .args(["-czf", "gltm/tools/rust.tar.gz", "rust"])
        .current_dir(&scratch))?;
    run(Command::new("R").args(["CMD", "build"]).arg(&package).current_dir(out)).map(drop)
}

fn copy(from: &Path, to: &Path) -> Result<()> {
    if from.is_file() {
        return Ok(fs::copy(from, to).map(drop)?);
    }
    fs::create_dir_all(to)?;
    from.read_dir()?.try_for_each(|entry| {
        let name = entry?.file_name();
        copy(&from.join(&name), &to.join(&name))
    })
}

fn run(command: &mut Command) -> Result<Vec<u8>> {
    let output =
        command.stdin(Stdio::null()).output().with_context(|| format!("starting {command:?}"))?;
    ensure!(
        output.status.success(),
        "{command:?} failed:\n{}",
        String::from_utf8_lossy(&output.stderr)
    );
    Ok(output.stdout)
}
