//! `cargo xtask amber`: runs the compute part of AmberScript on each back end of the executor.

mod buffer;
mod expect;
mod faults;
mod pipeline;
mod shader;
mod tokens;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use ::tests::executor::{are_same_bits, backend_names, every_backend};
use anyhow::{Context, Result, bail, ensure};
use indicatif::ParallelProgressIterator;
use ir_exec::{Checks, CompileOptions, Finding};
use rayon::prelude::*;
use walkdir::WalkDir;

use self::buffer::Buffer;
use self::pipeline::Pipeline;
use self::shader::Shader;
use self::tokens::Tokens;

/// The arguments of `cargo xtask amber`.
#[derive(clap::Args)]
pub struct Args {
    /// A folder of `.amber` scripts, or one script
    dir: PathBuf,
}

/// Runs every script. If any fails, the process ends with status 1.
pub fn run(args: &Args) -> Result<()> {
    let mut paths = Vec::new();
    for entry in WalkDir::new(&args.dir).sort_by_file_name() {
        paths.extend(
            Some(entry?.into_path()).filter(|it| it.extension().is_some_and(|it| it == "amber")),
        );
    }
    ensure!(!paths.is_empty(), "{} holds no script", args.dir.display());
    let run = |path: &PathBuf| {
        std::panic::catch_unwind(|| run_file(path)).unwrap_or_else(|_| bail!("it panicked"))
    };
    let outcomes: Vec<_> = paths.par_iter().progress().map(run).collect();
    let mut failed = 0;
    println!("Each script runs with checks, and on: {}", backend_names());
    for (path, outcome) in paths.iter().zip(outcomes) {
        match &outcome {
            Ok(0) => println!("expects nothing, and only ran: {}", path.display()),
            Ok(_) => {}
            Err(error) => println!("FAILED {}: {error:#}", path.display()),
        }
        failed += usize::from(outcome.is_err());
    }
    println!("{} passed, {failed} failed", paths.len() - failed);
    if failed > 0 {
        // An error would be printed after the tally, which has to be the last line.
        std::process::exit(1);
    }
    Ok(())
}

fn run_file(path: &Path) -> Result<usize> {
    let bytes = std::fs::read(path)?;
    let (text, folder) = (
        encoding_rs::UTF_8.decode(&bytes).0,
        path.parent().unwrap_or(path),
    );
    let count = run_script(&text, folder)?;
    let options = CompileOptions::default().with_checks(Checks::Faults);
    let checked = run_with(&text, folder, options).context("in a checked run")?;
    faults::judge(path, &checked.findings)?;
    Ok(count)
}

/// Gives how many expectations held. Every back end must leave the same bits in the buffers that
/// they check. Any other may hold the outcome of a race.
fn run_script(text: &str, folder: &Path) -> Result<usize> {
    let mut first = None::<Script>;
    for (backend, options) in every_backend(&CompileOptions::default()) {
        let script = run_with(text, folder, options).with_context(|| format!("on {backend}"))?;
        let expected = first.iter().flat_map(|it| &it.buffers);
        for (name, buffer) in expected.filter(|it| script.checked.contains(it.0)) {
            let is_same = are_same_bits(&buffer.bytes, &script.buffers[name].bytes);
            ensure!(is_same, "`{name}` is other on {backend}");
        }
        first.get_or_insert(script);
    }
    Ok(first.map_or(0, |it| it.checked.len()))
}

fn run_with(text: &str, folder: &Path, options: CompileOptions) -> Result<Script> {
    ensure!(
        text.starts_with("#!amber"),
        "a script starts with `#!amber`"
    );
    let mut script = Script {
        folder: folder.into(),
        options,
        ..Script::default()
    };
    let tokens = &mut Tokens::new(text);
    while let Some(word) = tokens.next_in_file() {
        script
            .command(word, tokens)
            .with_context(|| format!("line {}", tokens.line()))?;
    }
    Ok(script)
}

/// All that a script has declared so far.
#[derive(Default)]
struct Script {
    folder: PathBuf,
    options: CompileOptions,
    /// The buffer of each expectation.
    checked: Vec<String>,
    findings: Vec<Finding>,
    needs_spirv_1_4: bool,
    virtual_files: BTreeMap<String, String>,
    shaders: BTreeMap<String, Shader>,
    buffers: BTreeMap<String, Buffer>,
    pipelines: BTreeMap<String, Pipeline>,
}

fn named<'a, T>(all: &'a BTreeMap<String, T>, name: &str) -> Result<&'a T> {
    all.get(name)
        .with_context(|| format!("`{name}` is not declared"))
}

impl Script {
    fn command(&mut self, word: &str, tokens: &mut Tokens<'_>) -> Result<()> {
        match word {
            "DEVICE_EXTENSION" => self.needs_spirv_1_4 |= tokens.word()? == "VK_KHR_spirv_1_4",
            // What the executor lacks, it refuses in the shader that uses it.
            "DEVICE_FEATURE" | "DEVICE_PROPERTY" | "INSTANCE_EXTENSION" | "SET" => {
                while tokens.next().is_some() {}
            }
            "VIRTUAL_FILE" => {
                _ = self
                    .virtual_files
                    .insert(tokens.word()?.into(), tokens.block()?.into())
            }
            "SHADER" => {
                let (kind, name) = (tokens.word()?, tokens.word()?);
                ensure!(
                    matches!(kind, "compute" | "multi"),
                    "a {kind} shader is not part of a compute test"
                );
                let shader = Shader::parse(tokens, self)?;
                self.shaders.insert(name.into(), shader);
            }
            "BUFFER" => {
                _ = self
                    .buffers
                    .insert(tokens.word()?.into(), Buffer::parse(tokens, &self.folder)?)
            }
            "PIPELINE" | "DERIVE_PIPELINE" => {
                let first = tokens.word()?;
                let (name, mut pipeline) = if word == "PIPELINE" {
                    ensure!(
                        first == "compute",
                        "a {first} pipeline is not part of a compute test"
                    );
                    (tokens.word()?, Pipeline::new(self.options.clone()))
                } else {
                    (
                        first,
                        named(&self.pipelines, tokens.after("FROM")?)?.clone(),
                    )
                };
                pipeline.parse(tokens, self)?;
                self.pipelines.insert(name.into(), pipeline);
            }
            "RUN" => {
                tokens.accept("TIMED_EXECUTION");
                let pipeline = named(&self.pipelines, tokens.word()?)?;
                let findings = pipeline.run(
                    [tokens.number()?, tokens.number()?, tokens.number()?],
                    &mut self.buffers,
                )?;
                self.findings.extend(findings);
            }
            "COPY" => {
                let (from, to) = (
                    named(&self.buffers, tokens.word()?)?.bytes.clone(),
                    tokens.after("TO")?,
                );
                self.buffers
                    .get_mut(to)
                    .with_context(|| format!("`{to}` is not declared"))?
                    .bytes = from;
            }
            "REPEAT" => {
                let (count, start) = (tokens.number()?, tokens.clone());
                ensure!(count > 0, "`REPEAT` takes a count of at least 1");
                for _ in 0..count {
                    *tokens = start.clone();
                    while let Some(word) = tokens.until_end()? {
                        ensure!(
                            matches!(word, "RUN" | "COPY" | "EXPECT"),
                            "`{word}` cannot be repeated"
                        );
                        self.command(word, tokens)?;
                    }
                }
            }
            "EXPECT" => {
                let name = tokens.word()?;
                expect::check(name, tokens, &self.buffers)?;
                self.checked.push(name.into());
            }
            _ => bail!("`{word}` is not a command of a compute test"),
        }
        tokens.end_of_line()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const DOUBLE: &str = "#!amber
SHADER compute double SPIRV-ASM TARGET_ENV spv1.3
OpCapability Shader
OpMemoryModel Logical GLSL450
OpEntryPoint GLCompute %main \"main\"
OpExecutionMode %main LocalSize 1 1 1
OpDecorate %factor SpecId 3
OpMemberDecorate %Block 0 Offset 0
OpDecorate %Block Block
OpDecorate %data DescriptorSet 0
OpDecorate %data Binding 1
%void = OpTypeVoid
%fn = OpTypeFunction %void
%float = OpTypeFloat 32
%int = OpTypeInt 32 1
%zero = OpConstant %int 0
%factor = OpSpecConstant %float 1
%Block = OpTypeStruct %float
%block_pointer = OpTypePointer StorageBuffer %Block
%pointer = OpTypePointer StorageBuffer %float
%data = OpVariable %block_pointer StorageBuffer
%main = OpFunction %void None %fn
%entry = OpLabel
%at = OpAccessChain %pointer %data %zero
%old = OpLoad %float %at
%new = OpFMul %float %old %factor
OpStore %at %new
OpReturn
OpFunctionEnd
END
BUFFER data DATA_TYPE vec3<float> SIZE 2 SERIES_FROM 1 INC_BY 0.5 # padded to 16 bytes
PIPELINE compute p
  ATTACH double SPECIALIZE 3 AS float 2.0
  BIND BUFFER data AS storage_dynamic DESCRIPTOR_SET 0 \\
    BINDING 1 OFFSET 16
END
REPEAT 2
  RUN p 1 1 1
END
";

    #[test]
    fn an_expectation_passes_only_if_it_holds() {
        for (expectation, holds) in [
            ("IDX 0 EQ 1 1.5 2 10 3 3.5", true),
            ("IDX 16 EQ 2.5", false),
            ("IDX 16 TOLERANCE 10% EQ 10.9", true),
            ("IDX 16 TOLERANCE 0.5 EQ 10.9", false),
            ("IDX 16 GT 9", true),
            ("IDX 16 NE 10", false),
            ("IDX 32 EQ 0", false),
            ("EQ_BUFFER data", true),
        ] {
            let outcome = run_script(
                &format!("{DOUBLE}EXPECT data {expectation}"),
                Path::new("."),
            );
            assert_eq!(outcome.is_ok(), holds, "{expectation}: {outcome:?}");
        }
    }
}
