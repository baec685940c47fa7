//! `cargo xtask package`: the ways in which people get shir, each tried outside the checkout.

use std::fs;
use std::path::Path;
use std::process::Command;

use anyhow::{Context, Result, ensure};

use crate::api::LIBRARIES;
use crate::{paths, process};

const COMMAND: &str = "shir";
const VERSION: &str = env!("CARGO_PKG_VERSION");

/// All that a program needs to read and write SPIR-V.
const CORE: [&str; 3] = ["ir-core", "spirv-reader", "spirv-writer"];

/// What such a program must not get with them.
const HEAVY: [&str; 7] = [
    COMMAND, "ir-exec", "tests", "clap", "rayon", "proptest", "cc",
];

const DOWNSTREAM: &str = r#"
fn main() -> Result<(), Box<dyn std::error::Error>> {
    let bytes = std::fs::read("../a.spv")?;
    let module = spirv_reader::read_bytes(&bytes)?;
    ir_core::validate(&module)?;
    assert_eq!(spirv_writer::write_bytes(&module)?, bytes);
    Ok(())
}
"#;

/// Tries the last commit from git, and the working tree from its packages.
pub fn run() -> Result<()> {
    let folder = tempfile::tempdir()?;
    let outside = folder.path();
    let example = paths::workspace().join("examples/collatz.spvasm");
    fs::copy(example, outside.join("a.spvasm"))?;

    check_metadata()?;
    let url = format!("file://{}", paths::workspace().display());
    install_and_convert(outside, &["--locked", "--git", &url, COMMAND])?;
    println!("The command installs from git, and converts a shader.");

    unpack_packages(outside)?;
    install_and_convert(outside, &["--path", &format!("{COMMAND}-{VERSION}")])?;
    println!("The command installs from its packages, and converts a shader.");

    build_downstream(&outside.join("downstream"))?;
    println!("A crate on {} needs no C compiler.", CORE.join(", "));
    Ok(())
}

fn cargo(folder: &Path, subcommand: &str) -> Command {
    let mut command = Command::new(env!("CARGO"));
    let target = paths::workspace().join("target/outside");
    command.current_dir(folder).env("CARGO_TARGET_DIR", target);
    command.args([subcommand, "--quiet"]);
    command
}

fn output_of(command: &mut Command) -> Result<String> {
    let output = command.output()?;
    let errors = String::from_utf8_lossy(&output.stderr);
    ensure!(output.status.success(), "{command:?}: {errors}");
    Ok(String::from_utf8(output.stdout)?)
}

fn published() -> impl Iterator<Item = &'static str> {
    LIBRARIES.into_iter().chain([COMMAND])
}

fn check_metadata() -> Result<()> {
    let mut command = cargo(paths::workspace(), "metadata");
    let metadata = output_of(command.args(["--no-deps", "--format-version=1"]))?;
    let metadata: serde_json::Value = serde_json::from_str(&metadata)?;
    let packages = metadata["packages"].as_array().context("no packages")?;
    for package in packages.iter().filter(|it| it["publish"].is_null()) {
        let name = &package["name"];
        ensure!(published().any(|it| name == it), "{name} is not listed");
        for field in ["/description", "/license", "/keywords/0", "/rust_version"] {
            let is_given = package.pointer(field).is_some_and(|it| it.is_string());
            ensure!(is_given, "{name} lacks {field}");
        }
    }
    Ok(())
}

fn install_and_convert(outside: &Path, source: &[&str]) -> Result<()> {
    let root = tempfile::tempdir()?;
    let mut install = cargo(outside, "install");
    process::run(install.args(source).arg("--root").arg(root.path()))?;
    let shir = || {
        let mut command = Command::new(root.path().join("bin").join(COMMAND));
        command.current_dir(outside).arg("convert");
        command
    };
    process::run(shir().args(["a.spvasm", "-o", "a.spv"]))?;
    let text = output_of(shir().arg("a.spv"))?;
    ensure!(text.contains("@compute"), "the command printed: {text}");
    Ok(())
}

/// Unpacks each package, and has Cargo take the libraries from there instead of from a registry.
fn unpack_packages(outside: &Path) -> Result<()> {
    process::run(
        cargo(paths::workspace(), "package")
            .args(["--workspace", "--no-verify", "--allow-dirty"])
            .args(["--exclude=examples", "--exclude=tests", "--exclude=xtask"]),
    )?;
    let packages = paths::workspace().join("target/outside/package");
    for name in published() {
        let archive = packages.join(format!("{name}-{VERSION}.crate"));
        let mut tar = Command::new("tar");
        process::run(tar.current_dir(outside).arg("-xzf").arg(archive))?;
    }
    let patches = LIBRARIES.map(|name| format!("{name}.path = '{name}-{VERSION}'\n"));
    fs::create_dir(outside.join(".cargo"))?;
    let config = format!("[patch.crates-io]\n{}", patches.concat());
    Ok(fs::write(outside.join(".cargo/config.toml"), config)?)
}

fn build_downstream(folder: &Path) -> Result<()> {
    fs::create_dir_all(folder.join("src"))?;
    let needs = CORE.map(|name| format!("{name} = '{VERSION}'\n")).concat();
    let manifest =
        format!("[package]\nname = 'downstream'\nedition = '2024'\n[dependencies]\n{needs}");
    fs::write(folder.join("Cargo.toml"), manifest)?;
    fs::write(folder.join("src/main.rs"), DOWNSTREAM)?;
    process::run(cargo(folder, "run").envs([("CC", "false"), ("CXX", "false")]))?;
    let tree = output_of(cargo(folder, "tree").arg("--prefix=none"))?;
    for name in tree.lines().filter_map(|line| line.split(' ').next()) {
        ensure!(!HEAVY.contains(&name), "a downstream crate gets {name}");
    }
    Ok(())
}
