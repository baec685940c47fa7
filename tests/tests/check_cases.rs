//! Each shader in `tests/cases/checks` gets its verdict from a checked run.

use std::fs;
use std::num::NonZeroUsize;
use std::path::Path;

use ir_core::{Declaration, Module};
use ir_exec::RunOptions;
use libtest_mimic::{Arguments, Failed, Trial};
use tests::check_case::{self, Case};
use tests::wgsl_case::stored_path;

fn holds_text(module: &Module, source: &str) -> bool {
    let insts = module.declarations().iter().filter_map(|it| match it {
        Declaration::Inst(inst) => Some(*inst),
        _ => None,
    });
    let mut strings = insts.filter_map(|it| module.operands(it).last()?.string());
    strings.any(|it| module.text(it).lines().eq(source.lines()))
}

fn check(path: &Path) -> Result<(), Failed> {
    let source = fs::read_to_string(path)?;
    let case = Case::parse(&source)?;
    let mut module = ir_core::parse(&fs::read_to_string(stored_path(path, "shir"))?)?;
    ir_core::validate(&module)?;
    if !holds_text(&module, &source) {
        return Err("its IR is stale: run `cargo xtask store-cases`".into());
    }
    let findings = case.findings(&module, &RunOptions::default())?;
    case.has_its_kind(&findings)?;
    case.is_shown_by(&findings)?;
    let alone = RunOptions::default().with_threads(NonZeroUsize::MIN);
    if case.findings(&module, &alone)? != findings {
        return Err("one thread finds something else".into());
    }

    ir_passes::strip_debug_info(&mut module);
    let findings = case.findings(&module, &alone)?;
    let mut frames = findings
        .iter()
        .flat_map(|it| &it.events)
        .flat_map(|it| &it.frames);
    if frames.any(|it| it.ir.is_none())
        || findings
            .iter()
            .any(|it| !it.to_string().contains("glslang -g"))
    {
        return Err("with no lines, it must show IR and say how to get them".into());
    }
    Ok(case
        .has_its_kind(&findings)
        .map_err(|it| format!("with no lines: {it}"))?)
}

fn main() {
    let trial = |path: std::path::PathBuf| {
        let name = path
            .file_name()
            .unwrap_or_default()
            .to_string_lossy()
            .into_owned();
        Trial::test(name, move || check(&path))
    };
    let trials = check_case::paths().into_iter().map(trial).collect();
    libtest_mimic::run(&Arguments::from_args(), trials).exit();
}
