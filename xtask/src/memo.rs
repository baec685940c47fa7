//! Runs outside programs, and remembers their answers on disk.
//!
//! An answer is filed under a hash of the program's version, its arguments and its input, so it
//! never goes stale, and every checkout shares it.

use std::collections::HashMap;
use std::fmt::Debug;
use std::fs::{self, File};
use std::io::Write;
use std::path::Path;
use std::process::Stdio;
use std::sync::{LazyLock, Mutex};
use std::time::Duration;

use anyhow::{Context, Result};
use tempfile::NamedTempFile;
use wait_timeout::ChildExt;
use xxhash_rust::xxh3::xxh3_128;

use crate::paths;
use crate::tools::Tool;

const TIME_LIMIT: Duration = Duration::from_secs(300);

/// What a program made, or what it said when it refused.
pub type Answer = Result<Vec<u8>, String>;

/// What a program reads.
pub enum Input<'a> {
    /// A binary module.
    Bytes(&'a [u8]),
    /// A source file. The program runs in the file's folder and is given its bare name, so that
    /// no path of this machine reaches debug information.
    File {
        /// The file.
        path: &'a Path,
        /// Its contents and those of every file that it includes.
        contents: &'a [u8],
    },
}

/// Runs `tool` with `args` on `input`, and `-o FILE`.
///
/// The outer error is a fault of the machine, and the inner one is the program's refusal.
pub fn run(tool: Tool, args: &[&str], input: &Input) -> Result<Answer> {
    let (name, contents) = match *input {
        Input::Bytes(bytes) => (None, bytes),
        Input::File { path, contents } => (path.file_name(), contents),
    };
    let question = (tool, version(tool)?, args, name, xxh3_128(contents));
    remember(&question, || ask(tool, args, input))
}

/// The answer on file for `question`, which must hold all that the answer depends on, or else the
/// one that `ask` gets.
pub(crate) fn remember(
    question: &dyn Debug,
    ask: impl FnOnce() -> Result<Reply>,
) -> Result<Answer> {
    let key = format!("{:032x}", xxh3_128(format!("{question:?}").as_bytes()));
    let folder = paths::cache()?.join("answers").join(&key[..2]);
    let entry = folder.join(&key[2..]);
    match fs::read(&entry).unwrap_or_default().split_first() {
        Some((b'+', output)) => return Ok(Ok(output.to_vec())),
        Some((b'-', message)) => return Ok(Err(String::from_utf8_lossy(message).into_owned())),
        _ => {}
    }

    let answer = match ask()? {
        Reply::Answered(answer) => answer,
        // The machine's load may be the cause, so the next run asks again.
        Reply::Died(how) => return Ok(Err(how)),
    };
    fs::create_dir_all(&folder)?;
    let mut file = NamedTempFile::new_in(&folder)?;
    file.write_all(&match &answer {
        Ok(output) => [b"+", output.as_slice()].concat(),
        Err(message) => [b"-", message.as_bytes()].concat(),
    })?;
    file.persist(entry)?;
    Ok(answer)
}

pub(crate) enum Reply {
    Answered(Answer),
    Died(String),
}

fn ask(tool: Tool, args: &[&str], input: &Input) -> Result<Reply> {
    let scratch = tempfile::tempdir()?;
    let (output, log) = (scratch.path().join("out.spv"), scratch.path().join("log"));
    let mut command = tool.command()?;
    command.args(args);
    match *input {
        Input::Bytes(bytes) => {
            fs::write(scratch.path().join("in.spv"), bytes)?;
            command.current_dir(scratch.path()).arg("in.spv");
        }
        Input::File { path, .. } => {
            let (folder, name) = path.parent().zip(path.file_name()).context("not a file")?;
            command.current_dir(folder).arg(name);
        }
    }
    command.arg("-o").arg(&output);
    let log_file = File::create(&log)?;
    let mut child = command
        .stdin(Stdio::null())
        .stdout(log_file.try_clone()?)
        .stderr(log_file)
        .spawn()
        .with_context(|| format!("cannot start {tool:?}"))?;
    let Some(status) = child.wait_timeout(TIME_LIMIT)? else {
        child.kill()?;
        child.wait()?;
        return Ok(Reply::Died(format!("no answer in {TIME_LIMIT:?}")));
    };
    let said = String::from_utf8_lossy(&fs::read(log)?).into_owned();
    Ok(match status.code() {
        None => Reply::Died(format!("crashed ({status})")),
        Some(0) => Reply::Answered(fs::read(output).map_err(|_| format!("no output\n{said}"))),
        Some(_) => Reply::Answered(Err(said)),
    })
}

pub(crate) fn version(tool: Tool) -> Result<u128> {
    static KNOWN: LazyLock<Mutex<HashMap<Tool, u128>>> = LazyLock::new(Mutex::default);
    let mut known = KNOWN.lock().expect("nothing panics under this lock");
    if let Some(&version) = known.get(&tool) {
        return Ok(version);
    }
    let flag = if tool == Tool::Slangc {
        "-v"
    } else {
        "--version"
    };
    let said = tool.command()?.arg(flag).output()?;
    let version = xxh3_128(&[said.stdout, said.stderr].concat());
    known.insert(tool, version);
    Ok(version)
}
