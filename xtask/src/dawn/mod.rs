//! Dawn, the browser's WebGPU, as the judge of WGSL: it compiles a shader, or runs one.
//!
//! Each thread keeps a Node.js process for each backend, since starting one costs as much as a
//! hundred verdicts. A verdict is remembered on disk, under a hash of the text.
//!
//! ```no_run
//! let verdict = xtask::dawn::compile("@compute @workgroup_size(1) fn main() {}")?;
//! assert_eq!(verdict, Ok(()));
//! # anyhow::Ok(())
//! ```

mod worker;

use std::collections::BTreeMap;
use std::fs;
use std::path::PathBuf;

use anyhow::{Result, ensure};
use rayon::prelude::*;
use serde::Serialize;
use walkdir::WalkDir;
use xxhash_rust::xxh3::xxh3_128;

use crate::driver::Kind;
use crate::memo::{self, Reply};
use crate::tools::Tool;

/// How a buffer is bound.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, serde::Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum BufferKind {
    /// As a storage buffer.
    Storage,
    /// As a uniform buffer.
    Uniform,
}

/// A buffer in group 0.
#[derive(Clone, Debug, Serialize)]
pub struct Buffer {
    /// Its binding.
    pub binding: u32,
    /// How it is bound.
    pub kind: BufferKind,
    /// What it holds before the run.
    pub words: Vec<u32>,
}

/// One workgroup of a shader's only entry point.
#[derive(Clone, Debug, Default, Serialize)]
pub struct Dispatch {
    /// What is bound.
    pub buffers: Vec<Buffer>,
    /// Values for overrides, by id or by name.
    pub overrides: BTreeMap<String, f64>,
}

impl Dispatch {
    /// The interface of the control-flow cases and of generated programs.
    pub fn over_64_words() -> Self {
        let buffer = Buffer {
            binding: 0,
            kind: BufferKind::Storage,
            words: (0..64).collect(),
        };
        Self {
            buffers: vec![buffer],
            ..Self::default()
        }
    }
}

/// Dawn's verdict on `code`, with every optional feature on. The outer error is a fault of the
/// machine, and the inner one is Dawn's first complaint and its line.
pub fn compile(code: &str) -> Result<Result<(), String>> {
    let package = fs::read(Tool::Dawn.path()?.with_file_name("package.json"))?;
    let question = [&package, worker::SCRIPT.as_bytes(), code.as_bytes()].map(xxh3_128);
    let answer = memo::remember(&question, || {
        Ok(match worker::ask(None, code, None)? {
            Ok(answer) => Reply::Answered(answer.map(|_| Vec::new())),
            Err(death) => Reply::Died(death.to_string()),
        })
    })?;
    Ok(answer.map(drop))
}

/// The buffers after Dawn has run `code` on `driver`, or why it could not.
pub fn run_on(
    driver: Kind,
    code: &str,
    dispatch: &Dispatch,
) -> Result<Result<Vec<Vec<u32>>, String>> {
    let answer = worker::ask(Some(driver), code, Some(dispatch))?;
    Ok(answer.unwrap_or_else(|death| Err(death.to_string())))
}

/// The arguments of `cargo xtask dawn`.
#[derive(clap::Args)]
pub struct Args {
    /// Files of WGSL, or folders to search for them
    #[arg(required = true)]
    paths: Vec<PathBuf>,
}

/// Prints Dawn's complaint for each file that it rejects.
pub fn run(args: &Args) -> Result<()> {
    let mut files = Vec::new();
    for path in &args.paths {
        for entry in WalkDir::new(path).sort_by_file_name() {
            files.push(entry?.into_path());
        }
    }
    files.retain(|file| file.extension().is_some_and(|it| it == "wgsl"));
    ensure!(!files.is_empty(), "no .wgsl file was found");
    let judge = |file| compile(&fs::read_to_string(file)?);
    let verdicts: Vec<_> = files.par_iter().map(judge).collect::<Result<_>>()?;
    let mut rejected = 0;
    for (file, verdict) in files.iter().zip(verdicts) {
        if let Err(complaint) = verdict {
            rejected += 1;
            println!("{}: {}", file.display(), complaint.replace('\n', "\n    "));
        }
    }
    println!(
        "Dawn compiles {} of {}",
        files.len() - rejected,
        files.len()
    );
    ensure!(rejected == 0, "{rejected} rejected");
    Ok(())
}
