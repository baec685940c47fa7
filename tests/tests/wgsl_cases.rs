//! Translates each shader in `tests/cases/wgsl`, checks its comments, has naga read the WGSL, and
//! compares that with the stored text. `docs/development.md` describes the cases.

use std::path::{Path, PathBuf};
use std::{env, fs};

use ir_core::Module;
use libtest_mimic::{Arguments, Failed, Trial};
use similar::TextDiff;
use tests::wgsl::naga_accepts;
use tests::wgsl_case::{self, Case, stored_path};
use wgsl_writer::{Error, Options, Output, Target};

/// Set to have the stored WGSL replaced by what the writer now gives.
const REFRESH: &str = "SHIR_REFRESH";

const WIDTH: usize = 120;

fn main() -> std::process::ExitCode {
    let mut shaders = files_in(&wgsl_case::folder());
    shaders.retain(|it| !it.ends_with("runs.json"));
    let mut trials = Vec::from_iter(shaders.iter().cloned().map(|path| {
        let name = path.file_name().unwrap_or_default().display().to_string();
        Trial::test(name, move || check(&path))
    }));
    trials.push(Trial::test("each stored file has its shader", move || {
        nothing_is_left_over(&shaders)
    }));
    libtest_mimic::run(&Arguments::from_args(), trials).exit_code()
}

fn files_in(folder: &Path) -> Vec<PathBuf> {
    let entries = fs::read_dir(folder).expect("the folder can be read");
    let mut paths = Vec::from_iter(entries.map(|it| it.expect("and its entries").path()));
    paths.retain(|it| it.is_file());
    paths.sort();
    paths
}

fn check(shader: &Path) -> Result<(), Failed> {
    let source = fs::read_to_string(shader)?;
    let case = Case::parse(&source)?;
    let module = load(shader, &source)?;
    let translation = wgsl_writer::write(&module);
    if let Some(output) = case.check_refusal(&translation)? {
        case.check_text(output)?;
        if let Some(line) = output.text().lines().find(|it| it.len() > WIDTH) {
            return Err(format!("a line has more than {WIDTH} columns:\n{line}").into());
        }
        case.check_with_naga(output.text())?;
        let mut optimized = module.clone();
        ir_passes::optimize(&mut optimized);
        for (module, when) in [(&module, ""), (&optimized, " after -O")] {
            let options = Options::default().with_target(Target::Wgpu);
            naga_accepts(wgsl_writer::write_with(module, &options)?.text())
                .map_err(|it| format!("naga refuses the text for wgpu{when}: {it}"))?;
        }
    }

    let path = stored_path(shader, "wgsl");
    let old = fs::read_to_string(&path).unwrap_or_default();
    let (old, new) = (old.replace("\r\n", "\n"), text_to_store(&translation));
    if new == old {
        Ok(())
    } else if env::var_os(REFRESH).is_some() {
        Ok(fs::write(path, new)?)
    } else {
        let diff = TextDiff::from_lines(&old, &new).unified_diff().to_string();
        Err(format!("{diff}\nIf the new output is right, run again with {REFRESH}=1.").into())
    }
}

fn load(shader: &Path, source: &str) -> Result<Module, Failed> {
    let module = if shader.extension().is_some_and(|it| it == "spvasm") {
        spirv_reader::read(&spirv_syntax::assemble(source)?)?
    } else {
        let text = fs::read_to_string(stored_path(shader, "shir")).map_err(|error| {
            format!("its IR cannot be read ({error}): run `cargo xtask store-cases`")
        })?;
        ir_core::parse(&text)?
    };
    ir_core::validate(&module)?;
    Ok(module)
}

/// The WGSL, after a comment for each thing that the user is told.
fn text_to_store(translation: &Result<Output, Error>) -> String {
    let output = match translation {
        Ok(output) => output,
        Err(refusal) => return comment("refused", refusal),
    };
    let warnings = output.warnings().iter().map(|it| comment("warning", it));
    let report = output.report().iter().map(|it| comment("report", it));
    String::from_iter(warnings.chain(report)) + output.text()
}

fn comment(label: &str, text: impl ToString) -> String {
    format!("// {label}: {}\n", text.to_string().replace('\n', "\n// "))
}

fn nothing_is_left_over(shaders: &[PathBuf]) -> Result<(), Failed> {
    for path in files_in(&wgsl_case::folder().join("stored")) {
        let is_its = |shader: &PathBuf| {
            let mut extensions = ["shir", "wgsl"].into_iter();
            extensions.any(|it| stored_path(shader, it) == path)
        };
        if !shaders.iter().any(is_its) {
            return Err(format!("{} belongs to no shader", path.display()).into());
        }
    }
    Ok(())
}
