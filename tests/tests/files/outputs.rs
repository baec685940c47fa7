//! The steps that end a section, and give its text.

use std::fmt::Write;

use ir_core::{ExecutionModel, Module};
use ir_exec::{Bindings, CompileOptions, Program};
use libtest_mimic::Failed;
use wgsl_writer::{Options, PushConstants};

use crate::Refusal;

/// The outer error is a fault of the test or of the product. The inner one is the step's answer.
type Outcome = Result<Result<String, Refusal>, Failed>;

pub(crate) fn run(step: &str, module: &Module) -> Outcome {
    let words = Vec::from_iter(step.split_whitespace());
    match words[..] {
        ["validate"] => Ok(Ok(String::new())),
        ["print"] => Ok(Ok(module.to_string())),
        ["functions"] => {
            // The last empty line is the one before the functions.
            let text = module.to_string();
            Ok(Ok(text.rsplit("\n\n").next().unwrap_or_default().into()))
        }
        ["write"] => Ok(assembly(module)),
        ["reflect"] => Ok(reflection(module)),
        ["wgsl", ref arguments @ ..] => wgsl(module, arguments),
        ["run", ref arguments @ ..] => Run::parse(arguments)?.outcome(module),
        _ => Err(format!("`{step}` cannot end a section").into()),
    }
}

fn assembly(module: &Module) -> Result<String, Refusal> {
    Ok(spirv_syntax::disassemble(&spirv_writer::write(module)?)?)
}

/// A line for each thing that a pipeline must provide.
fn reflection(module: &Module) -> Result<String, Refusal> {
    let mut text = String::new();
    for entry in ir_reflect::reflect(module)?.entry_points {
        writeln!(text, "{} {}", entry.stage_name(), entry.name)?;
        if let Some(size) = entry.workgroup_size {
            let ids = entry.workgroup_size_spec_ids;
            writeln!(text, "  workgroup size {size:?}, set by {ids:?}")?;
        }
        for it in entry.bindings {
            let (set, binding, kind, access) = (it.set, it.binding, it.kind, it.access);
            writeln!(text, "  binding {set}:{binding} {kind}, access {access}")?;
        }
        for it in entry.push_constants {
            writeln!(
                text,
                "  push constants at {}, size {:?}",
                it.offset, it.size
            )?;
        }
        for it in entry.spec_constants {
            writeln!(
                text,
                "  constant {} {:?} = {:?}",
                it.id, it.name, it.default
            )?;
        }
    }
    Ok(text)
}

/// `immediate` chooses that form of push constants, `wgpu` that target, `notes` leaves out the text, and
/// `naga-refuses` says that the text is WGSL which naga does not know.
fn wgsl(module: &Module, arguments: &[&str]) -> Outcome {
    let (mut options, mut shows_text, mut naga_refuses) = (Options::default(), true, false);
    for &argument in arguments {
        match argument {
            "immediate" => options = options.with_push_constants(PushConstants::Immediate),
            "wgpu" => options = options.with_target(wgsl_writer::Target::Wgpu),
            "notes" => shows_text = false,
            "naga-refuses" => naga_refuses = true,
            _ => return Err(format!("`wgsl` takes no `{argument}`").into()),
        }
    }
    let output = match wgsl_writer::write_with(module, &options) {
        Ok(output) => output,
        Err(refusal) => return Ok(Err(refusal.into())),
    };
    let mut text = String::new();
    match (tests::wgsl::naga_accepts(output.text()), naga_refuses) {
        (Ok(()), false) => {}
        (Ok(()), true) => return Err("naga takes this, so remove `naga-refuses`".into()),
        (Err(complaint), false) => return Err(format!("naga refuses: {complaint}").into()),
        (Err(complaint), true) => {
            let cause = complaint.lines().next().unwrap_or_default();
            writeln!(text, "// naga: {cause}")?;
        }
    }
    for warning in output.warnings() {
        writeln!(text, "// warning: {warning}")?;
    }
    for change in output.report() {
        writeln!(text, "// report: {change}")?;
    }
    if shows_text {
        text += output.text();
    }
    Ok(Ok(text))
}

/// A run on the executor, over four buffers in set 0. The first holds 0, 1, 2, ... and the
/// others zeros.
struct Run {
    options: CompileOptions,
    groups: u32,
    /// The binding whose first words are the section's text, and how many of them.
    shown: (usize, usize),
    is_hex: bool,
}

impl Run {
    const WORDS: u32 = 256;

    /// The arguments are `spec ID=VALUE,...`, `groups N`, `show BINDING:COUNT` and `hex`.
    fn parse(mut arguments: &[&str]) -> Result<Self, Failed> {
        let mut run = Self {
            options: CompileOptions::default(),
            groups: 1,
            shown: (0, 8),
            is_hex: false,
        };
        loop {
            arguments = match arguments {
                [] => return Ok(run),
                ["spec", values, rest @ ..] => {
                    run.options = run.options.with_constants(values.parse()?);
                    rest
                }
                ["groups", count, rest @ ..] => {
                    run.groups = count.parse()?;
                    rest
                }
                ["show", place, rest @ ..] => {
                    let (binding, count) = place.split_once(':').ok_or("show BINDING:COUNT")?;
                    run.shown = (binding.parse()?, count.parse()?);
                    rest
                }
                ["hex", rest @ ..] => {
                    run.is_hex = true;
                    rest
                }
                [other, ..] => return Err(format!("`run` takes no `{other}`").into()),
            }
        }
    }

    /// Neither the executor's own optimiser nor its back end may make a difference.
    fn outcome(&self, module: &Module) -> Outcome {
        let run = |optimize, options: CompileOptions| {
            self.words(module, &options.with_optimization(optimize))
                .map_err(|it| it.to_string())
        };
        let [plain, optimized] = [false, true].map(|optimize| run(optimize, self.options.clone()));
        for (name, options) in tests::executor::every_backend(&self.options) {
            let other = run(true, options);
            if other != optimized {
                return Err(format!("{optimized:?}, but {other:?} ({name})").into());
            }
        }
        match (plain, optimized) {
            (Err(_), Err(refusal)) => Ok(Err(refusal.into())),
            (Ok(plain), Ok(optimized)) if plain == optimized => Ok(Ok(plain)),
            (plain, optimized) => Err(format!("{plain:?}, but optimised {optimized:?}").into()),
        }
    }

    fn words(&self, module: &Module, options: &CompileOptions) -> Result<String, ir_exec::Error> {
        let program = Program::compile_with(module, options)?;
        let mut buffers = vec![vec![0; Self::WORDS as usize]; 4];
        buffers[0] = Vec::from_iter(0..Self::WORDS);
        let pushed = buffers[0].clone();
        let bindings = (0..).zip(&mut buffers).fold(
            Bindings::new().push_constants(&pushed),
            |all, (binding, words)| all.buffer(0, binding, words),
        );
        match program.stage() {
            ExecutionModel::Fragment => program.draw([2 * self.groups, 2], &bindings)?,
            ExecutionModel::Vertex => program.shade_vertices(self.groups, &bindings)?,
            _ => program.dispatch([self.groups, 1, 1], &bindings)?,
        }
        drop(bindings);
        let (binding, count) = self.shown;
        let spell = |word: &u32| match self.is_hex {
            true => format!("{word:#x}"),
            false => word.to_string(),
        };
        Ok(Vec::from_iter(buffers[binding][..count].iter().map(spell)).join(" "))
    }
}
