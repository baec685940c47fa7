//! Every call of `shir` in the manual works as it is written, and released flags stay.

use std::fs;
use std::path::Path;

use crate::Sandbox;

fn files_in(folder: &str) -> impl Iterator<Item = std::path::PathBuf> {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR"))
        .join("..")
        .join(folder);
    fs::read_dir(folder).unwrap().map(|it| it.unwrap().path())
}

#[test]
fn every_example_runs() {
    let mut count = 0;
    let files = files_in("docs").chain(files_in("."));
    for page in files.filter(|it| it.extension().is_some_and(|it| it == "md")) {
        let sandbox = Sandbox::new();
        for example in files_in("examples") {
            let name = format!("examples/{}", example.file_name().unwrap().display());
            sandbox.write(&name, fs::read(&example).unwrap());
        }
        let text = fs::read_to_string(&page).unwrap();
        let blocks = text.split("```").filter_map(|it| it.strip_prefix("sh\n"));
        for call in blocks
            .flat_map(str::lines)
            .filter(|it| it.starts_with("shir "))
        {
            let output = sandbox.shell(call).output().unwrap();
            let errors = String::from_utf8_lossy(&output.stderr);
            assert!(output.status.success(), "{page:?}: {call}: {errors}");
            count += 1;
        }
    }
    assert!(count >= 15, "found only {count} examples");
}

#[test]
fn every_released_flag_is_still_there() {
    let sandbox = Sandbox::new();
    for line in include_str!("../../../api/flags.txt").lines() {
        let (subcommand, flags) = line.split_once(": ").unwrap();
        let help = sandbox.succeeds(&format!("{subcommand} --help")).stdout;
        let help = String::from_utf8(help).unwrap();
        let words = || help.split(|it: char| !it.is_alphanumeric() && it != '-');
        for flag in flags.split(' ') {
            assert!(words().any(|it| it == flag), "{subcommand} lost {flag}");
        }
    }
}
