//! Runs each `.test` file under `tests/files`. `docs/development.md` describes them.
//!
//! A file is a module, as SPIR-V assembly, IR text or WGSL, and then any number of sections:
//!
//! ```text
//! ==== inline | simplify | print
//! what the last step gives
//! ==== error: validate
//! the message that a step fails with
//! ```

mod outputs;

use std::path::Path;
use std::{env, fs};

use ir_core::Module;
use ir_passes::Pass;
use libtest_mimic::{Arguments, Failed, Trial};
use similar::TextDiff;

const HEADING: &str = "==== ";

/// Starts each of several modules, which are linked. The module's name follows.
const PART: &str = "\n---- ";

/// Starts a line of a module that is WGSL. Options for the reader follow.
const WGSL: &str = "// WGSL";

/// Set to have each section's text replaced by what its steps now give.
const REFRESH: &str = "SHIR_REFRESH";

/// What a step says when it refuses its input. A section can expect that, unlike a [`Failed`].
type Refusal = Box<dyn std::error::Error>;

fn main() -> std::process::ExitCode {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("files");
    let mut trials = Vec::new();
    for entry in walkdir::WalkDir::new(&root).sort_by_file_name() {
        let path = entry.expect("the folder can be read").into_path();
        if path.is_file() {
            let name = path.strip_prefix(&root).expect("it is below the root");
            trials.push(Trial::test(name.display().to_string(), move || {
                run_file(&path)
            }));
        }
    }
    libtest_mimic::run(&Arguments::from_args(), trials).exit_code()
}

fn run_file(path: &Path) -> Result<(), Failed> {
    let old = fs::read_to_string(path)?.replace("\r\n", "\n");
    let lines = old.split_inclusive('\n');
    let input: String = lines
        .clone()
        .take_while(|it| !it.starts_with(HEADING))
        .collect();
    let mut new = input.clone();
    for heading in lines
        .filter_map(|it| it.strip_prefix(HEADING))
        .map(str::trim)
    {
        let output = run_section(&input, heading)?;
        new += format!("{HEADING}{heading}\n{output}").trim_end();
        new += "\n";
    }
    if new == input {
        Err(format!("the file has no line that starts with `{HEADING}`").into())
    } else if new == old {
        Ok(())
    } else if env::var_os(REFRESH).is_some() {
        Ok(fs::write(path, new)?)
    } else {
        let diff = TextDiff::from_lines(&old, &new).unified_diff().to_string();
        Err(format!("{diff}\nIf the new output is right, run again with {REFRESH}=1.").into())
    }
}

/// Only the heading says whether the steps fail, so that a refresh never accepts a new failure.
fn run_section(input: &str, heading: &str) -> Result<String, Failed> {
    let failing = heading.strip_prefix("error:");
    let steps: Vec<_> = failing
        .unwrap_or(heading)
        .split('|')
        .map(str::trim)
        .collect();
    match (run_steps(input, &steps)?, failing) {
        (Ok(output), None) => Ok(output),
        (Err(refusal), Some(_)) => Ok(refusal.to_string()),
        (Ok(_), Some(_)) => Err(format!("`{heading}` gave no error").into()),
        (Err(refusal), None) => Err(format!("`{heading}` failed: {refusal}").into()),
    }
}

fn run_steps(input: &str, steps: &[&str]) -> Result<Result<String, Refusal>, Failed> {
    let (last, transforms) = steps
        .split_last()
        .expect("splitting gives at least one piece");
    let mut module = match load(input) {
        Ok(module) => module,
        Err(refusal) => return Ok(Err(refusal)),
    };
    for &step in transforms {
        if let Err(refusal) = transform(step, &mut module)? {
            return Ok(Err(refusal));
        }
        ir_core::validate(&module).map_err(|it| format!("after `{step}`: {it}\n{module}"))?;
    }
    check_text_loses_nothing(&module)?;
    outputs::run(last, &module)
}

fn load(input: &str) -> Result<Module, Refusal> {
    if input.contains(PART) {
        let parts = input.split(PART).skip(1).map(|part| {
            let (name, text) = part.split_once('\n').unwrap_or((part, ""));
            Ok((name, load(text)?))
        });
        let parts = parts.collect::<Result<Vec<_>, Refusal>>()?;
        return Ok(ir_passes::link(parts)?.into_module());
    }
    let module = if let Some(words) = input.lines().find_map(|it| it.strip_prefix(WGSL)) {
        read_wgsl(input, words)?
    } else if input.lines().any(|line| line.starts_with("shir ")) {
        ir_core::parse(input)?
    } else {
        spirv_reader::read(&spirv_syntax::assemble(input)?)?
    };
    ir_core::validate(&module)?;
    Ok(module)
}

fn read_wgsl(input: &str, words: &str) -> Result<Module, Refusal> {
    let mut options = wgsl_reader::Options::default();
    for word in words.split_whitespace() {
        options = match (word, word.split_once('=')) {
            ("unbounded", _) => options.with_bounds_checks(false),
            ("lines", _) => options.with_file_name("test.wgsl"),
            (_, Some(("entry", name))) => options.with_entry_point(name),
            (_, Some((key, value))) => options.with_override(key, value.parse()?),
            _ => return Err(format!("`{WGSL}` takes no `{word}`").into()),
        };
    }
    Ok(wgsl_reader::read_with(input, &options)?.module)
}

fn transform(step: &str, module: &mut Module) -> Result<Result<(), Refusal>, Failed> {
    match step {
        "round-trip" => *module = spirv_reader::read(&spirv_writer::write(module)?)?,
        _ => return Ok(step.parse::<Pass>()?.run(module).map_err(Refusal::from)),
    }
    Ok(Ok(()))
}

fn check_text_loses_nothing(module: &Module) -> Result<(), Failed> {
    let text = module.to_string();
    let parsed = ir_core::parse(&text).map_err(|it| format!("{it}, in\n{text}"))?;
    ir_core::validate(&parsed).map_err(|it| format!("{it}, in\n{text}"))?;
    if spirv_writer::write(&parsed).ok() != spirv_writer::write(module).ok() {
        return Err(format!("going through this text changes the SPIR-V:\n{text}").into());
    }
    Ok(())
}
