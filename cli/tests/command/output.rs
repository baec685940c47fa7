//! Output to what is no ordinary file, and output that is interrupted.

use std::fs;
use std::os::unix::fs::{FileTypeExt, symlink};
use std::os::unix::process::ExitStatusExt;
use std::time::{Duration, Instant};

use crate::Sandbox;

#[track_caller]
fn shell(sandbox: &Sandbox, script: &str) {
    let output = sandbox.shell(script).output().unwrap();
    let errors = String::from_utf8_lossy(&output.stderr);
    assert!(output.status.success(), "{script}: {errors}");
}

#[test]
fn a_descriptor_is_written_to_and_its_file_is_not_replaced() {
    let sandbox = Sandbox::new();
    let ir = sandbox.succeeds("convert a.spvasm").stdout;
    symlink("/dev/stdout", sandbox.path("link.shir")).unwrap();
    let cases: [(&str, &[u8]); 5] = [
        ("convert a.spvasm -o /dev/stdout", &ir),
        ("convert a.spvasm -o /dev/fd/1", &ir),
        ("convert a.spvasm -o link.shir", &ir),
        ("convert a.spvasm --to shir -o /dev/stderr 2>&1", &ir),
        (
            "run a.spvasm --buffer 0:0=[6] --save 0:0=/dev/stdout",
            &[8, 0, 0, 0],
        ),
    ];
    for (call, right) in cases {
        shell(
            &sandbox,
            &format!("set -e; {{ echo before; shir {call}; echo after; }} > log"),
        );
        assert_eq!(
            sandbox.read("log"),
            [b"before\n", right, b"after\n"].concat(),
            "{call}"
        );
    }
    shell(
        &sandbox,
        "echo before > log; shir convert a.spvasm --to shir -o /dev/fd/3 3>> log",
    );
    assert_eq!(sandbox.read("log"), [b"before\n", &ir[..]].concat());
}

#[test]
fn a_pipe_a_device_and_a_link_to_nothing_stay_what_they_are() {
    let sandbox = Sandbox::new();
    let kind = |name| {
        fs::symlink_metadata(sandbox.path(name))
            .unwrap()
            .file_type()
    };
    shell(
        &sandbox,
        "mkfifo pipe.spv; cat pipe.spv > got.spv & shir convert a.spvasm -o pipe.spv && wait",
    );
    assert_eq!(sandbox.read("got.spv"), sandbox.binary("a.spvasm"));
    assert!(kind("pipe.spv").is_fifo());

    sandbox.succeeds("convert a.spvasm --to spv -o /dev/null");

    fs::create_dir(sandbox.path("links")).unwrap();
    symlink("../new.spv", sandbox.path("links/a.spv")).unwrap();
    sandbox.succeeds("convert a.spvasm -o links/a.spv");
    assert_eq!(sandbox.read("new.spv"), sandbox.read("got.spv"));
    assert!(kind("links/a.spv").is_symlink());

    symlink("circle.spv", sandbox.path("circle.spv")).unwrap();
    sandbox.fails(
        "convert a.spvasm -o circle.spv",
        1,
        &["cannot write circle.spv"],
    );
}

#[test]
fn an_interruption_leaves_no_temporary_file() {
    for (name, number) in [("INT", 2), ("TERM", 15)] {
        let sandbox = Sandbox::new();
        // Nothing reads the pipe, so the command waits with its other file still unfinished.
        shell(&sandbox, "mkfifo pipe");
        let run = "run a.spvasm --buffer 0:0=[6] --save 0:0=out.bin --save 0:0=pipe";
        let mut child = sandbox.command(run).spawn().unwrap();
        let start = Instant::now();
        while sandbox.files("").len() < 2 && start.elapsed() < Duration::from_secs(60) {
            std::thread::sleep(Duration::from_millis(2));
        }
        let unfinished = sandbox.files("");
        shell(&sandbox, &format!("kill -{name} {}", child.id()));
        assert_eq!(child.wait().unwrap().signal(), Some(number));
        assert_eq!(sandbox.files(""), ["a.spvasm"]);

        // A process that is killed outright cannot clean up, so a batch passes over such a file.
        assert_eq!(unfinished.len(), 2);
        sandbox.write(&unfinished[0], sandbox.binary("a.spvasm"));
        sandbox.succeeds("convert . --to shir --out-dir out");
        assert_eq!(sandbox.files("out"), ["a.shir"]);
    }
}
