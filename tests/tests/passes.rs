//! Each pass has a folder of before-and-after tests in `tests/files/passes`.

use std::fs;
use std::path::Path;

use ir_passes::Pass;

/// Whether a section of the file runs the pass, and shows the module afterwards.
fn shows(text: &str, pass: &str) -> bool {
    let headings = text.lines().filter_map(|line| line.strip_prefix("==== "));
    headings.filter(|it| !it.starts_with("error:")).any(|it| {
        let mut steps = it.split('|').map(str::trim);
        matches!(steps.next_back(), Some("print" | "functions"))
            && steps.any(|step| step.split('=').next() == Some(pass))
    })
}

#[test]
fn every_pass_has_a_file_test() {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("files/passes");
    for name in Pass::all().iter().map(|info| info.name()) {
        let folder = root.join(name);
        let files = fs::read_dir(&folder).unwrap_or_else(|it| panic!("{folder:?}: {it}"));
        let mut texts = files.map(|it| fs::read_to_string(it.unwrap().path()).unwrap());
        assert!(
            texts.any(|text| shows(&text, name)),
            "no file in {folder:?} shows what `{name}` does"
        );
    }
}

#[test]
fn only_the_passes_that_need_an_argument_are_not_run_on_every_module() {
    let run = Vec::from_iter(tests::optimizer::passes().map(|it| it.to_string()));
    let names = Pass::all().iter().map(|info| info.name());
    let left_out = Vec::from_iter(names.filter(|&name| !run.iter().any(|it| it == name)));
    assert_eq!(left_out, ["keep-entry-point", "remap-bindings"]);
}
