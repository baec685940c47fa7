//! Runs the command as a user would, in a folder of its own.

mod buffers;
mod checks;
mod convert;
mod damaged;
mod execute;
mod expect;
mod images;
mod inspect;
mod limits;
mod link;
#[cfg(unix)]
mod manual;
mod names;
mod numpy;
#[cfg(unix)]
mod output;
mod remedies;
mod report;
mod test_files;
mod verify;
mod wgsl_input;

use std::fs;
use std::io::Write;
use std::path::PathBuf;
use std::process::{Command, Stdio};

const EXAMPLE: &str = include_str!("../../../examples/collatz.spvasm");

struct Sandbox(tempfile::TempDir);

struct Outcome {
    status: Option<i32>,
    stdout: Vec<u8>,
    stderr: String,
}

impl Sandbox {
    /// A folder that holds `a.spvasm`.
    fn new() -> Self {
        let sandbox = Self(tempfile::tempdir().unwrap());
        sandbox.write("a.spvasm", EXAMPLE);
        sandbox
    }

    fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    fn write(&self, name: &str, contents: impl AsRef<[u8]>) {
        fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        fs::write(self.path(name), contents).unwrap();
    }

    fn read(&self, name: &str) -> Vec<u8> {
        fs::read(self.path(name)).unwrap()
    }

    /// Every file below `folder`, sorted.
    fn files(&self, folder: &str) -> Vec<String> {
        let root = self.path(folder);
        let entries = walkdir::WalkDir::new(&root).sort_by_file_name().into_iter();
        let files = entries
            .flatten()
            .filter(|entry| entry.file_type().is_file());
        let name = |path: PathBuf| path.strip_prefix(&root).unwrap().display().to_string();
        files
            .map(|entry| name(entry.into_path()).replace('\\', "/"))
            .collect()
    }

    fn command(&self, arguments: &str) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_shir"));
        command
            .args(arguments.split_whitespace())
            .current_dir(self.0.path());
        command.env_remove("CLICOLOR_FORCE").env_remove("NO_COLOR");
        command
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::piped());
        command
    }

    /// A line for the shell, in which `shir` is the command under test.
    #[cfg(unix)]
    fn shell(&self, script: &str) -> Command {
        let folder = std::path::Path::new(env!("CARGO_BIN_EXE_shir"))
            .parent()
            .unwrap();
        let path = format!("{}:{}", folder.display(), std::env::var("PATH").unwrap());
        let mut shell = Command::new("sh");
        shell
            .args(["-c", script])
            .env("PATH", path)
            .current_dir(self.0.path());
        shell
    }

    fn run(&self, arguments: &str, stdin: &[u8]) -> Outcome {
        let mut child = self.command(arguments).spawn().unwrap();
        child.stdin.take().unwrap().write_all(stdin).unwrap();
        let output = child.wait_with_output().unwrap();
        Outcome {
            status: output.status.code(),
            stdout: output.stdout,
            stderr: String::from_utf8(output.stderr).unwrap(),
        }
    }

    #[track_caller]
    fn succeeds(&self, arguments: &str) -> Outcome {
        let outcome = self.run(arguments, &[]);
        assert_eq!(outcome.status, Some(0), "{arguments}: {}", outcome.stderr);
        outcome
    }

    /// Checks the status, and that the message holds each of `parts`.
    #[track_caller]
    fn fails(&self, arguments: &str, status: i32, parts: &[&str]) {
        let Outcome {
            status: found,
            stdout,
            stderr,
        } = self.run(arguments, &[]);
        assert_eq!(found, Some(status), "{arguments}: {stderr}");
        assert!(stdout.is_empty());
        for part in parts {
            assert!(
                stderr.contains(part),
                "{arguments}: no {part:?} in\n{stderr}"
            );
        }
    }

    /// What a call that succeeds prints, without its last newline.
    #[track_caller]
    fn prints(&self, arguments: &str) -> String {
        let text = String::from_utf8(self.succeeds(arguments).stdout).unwrap();
        text.trim_end().into()
    }

    fn binary(&self, name: &str) -> Vec<u8> {
        self.succeeds(&format!("convert {name} --to spv")).stdout
    }
}
