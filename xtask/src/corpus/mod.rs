//! The modules that checks and benchmarks run over, built from source files by outside tools.

mod build;
mod source;

use std::fmt::{self, Write};
use std::fs;
use std::path::PathBuf;

use anyhow::{Result, ensure};
use clap::ValueEnum;
use indicatif::ParallelProgressIterator;
use rayon::prelude::*;

use crate::spirv_tools;

/// What a source file is written in.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Language {
    /// A SPIR-V binary.
    Binary,
    /// SPIR-V assembly.
    Assembly,
    /// GLSL, with its stage as an extension: `a.frag` or `a.frag.glsl`.
    Glsl,
    /// HLSL, with its stage as an extension (`a.frag.hlsl`) and an entry point `main`.
    Hlsl,
    /// Slang, with `[shader("…")]` on its entry points.
    Slang,
}

/// Where a source file comes from.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Suite {
    /// The public test shaders.
    Corpus,
    /// The runnable control-flow cases.
    ControlFlow,
    /// The cases for the WGSL writer, in `tests/cases/wgsl`.
    Wgsl,
    /// The project's own engine shaders, in `tests/shaders`.
    Engine,
    /// A folder named on the command line.
    Given,
}

/// One way to build a source file.
#[derive(Clone, Copy, Debug, PartialEq, Eq, ValueEnum)]
pub enum Variant {
    /// As it is.
    Plain,
    /// After `spirv-opt -O`, which makes the phis.
    Opt,
    /// With full debug information, for the high-level languages.
    Debug,
    /// With full debug information, then `spirv-opt -O`.
    DebugOpt,
    /// With line numbers alone, for the high-level languages outside the corpus.
    Lines,
}

impl fmt::Display for Variant {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let value = self.to_possible_value().expect("no variant is hidden");
        f.pad(value.get_name())
    }
}

/// A module that `spirv-val` passes.
pub struct Shader {
    /// The source file's path within its suite, such as `glslang/spv.switch.frag`.
    pub name: String,
    /// How it was built.
    pub variant: Variant,
    /// Where it comes from.
    pub suite: Suite,
    /// The source file.
    pub path: PathBuf,
    /// The source file's language.
    pub language: Language,
    /// What it was built for, such as `spv1.3` or `vulkan1.1`; empty for a binary.
    pub target: String,
    /// The environment in which `spirv-val` passes it.
    pub valid_in: String,
    /// The module as a file holds it, in either byte order.
    pub bytes: Vec<u8>,
    /// The module's words.
    pub words: Vec<u32>,
}

/// A variant that the outside tools cannot build into a valid module.
pub struct Unbuilt {
    /// The source file's path within its suite.
    pub name: String,
    /// The variant that was tried.
    pub variant: Variant,
    /// Where it comes from.
    pub suite: Suite,
    /// The tool that refused, and what it said.
    pub reason: String,
}

/// Every chosen variant of every chosen source file.
#[derive(Default)]
pub struct Corpus {
    /// The valid modules, in a fixed order.
    pub shaders: Vec<Shader>,
    /// The rest.
    pub unbuilt: Vec<Unbuilt>,
}

/// Which modules to take. The default is all of the standard ones.
#[derive(clap::Args, Default)]
pub struct Selection {
    /// A folder of shaders: .spv, .spvasm, GLSL, HLSL (NAME.STAGE.hlsl) or Slang
    /// [default: the corpus, the control-flow and WGSL cases, and tests/shaders]
    pub dir: Option<PathBuf>,
    /// Only the files whose name holds this text; may be repeated
    #[arg(long, value_name = "TEXT")]
    pub filter: Vec<String>,
    /// Only these variants
    #[arg(long = "variant", value_name = "VARIANT", value_delimiter = ',')]
    pub variants: Vec<Variant>,
    /// Only every Nth file, for a quick sample
    #[arg(long, value_name = "N")]
    pub every: Option<std::num::NonZeroUsize>,
}

impl Selection {
    /// Whether every standard file is taken, in its plain variant at least.
    pub fn takes_every_file(&self) -> bool {
        let is_plain = self.variants.is_empty() || self.variants.contains(&Variant::Plain);
        is_plain && self.dir.is_none() && self.filter.is_empty() && self.every.is_none()
    }

    /// Builds the modules, or takes them from the cache.
    pub fn load(&self) -> Result<Corpus> {
        let sources = match &self.dir {
            Some(folder) => source::in_folder(folder, Suite::Given, "")?,
            None => source::standard()?,
        };
        let matches = |name: &str| self.filter.iter().any(|text| name.contains(text));
        let sources: Vec<_> = sources
            .into_iter()
            .filter(|source| self.filter.is_empty() || matches(&source.name))
            .step_by(self.every.map_or(1, usize::from))
            .collect();
        ensure!(!sources.is_empty(), "no shader was chosen");
        let variants = match self.variants.as_slice() {
            [] => Variant::value_variants(),
            chosen => chosen,
        };
        let parts: Vec<Corpus> = sources
            .par_iter()
            .progress()
            .map(|source| build::variants(source, variants))
            .collect::<Result<_>>()?;
        let mut corpus = Corpus::default();
        for part in parts {
            corpus.shaders.extend(part.shaders);
            corpus.unbuilt.extend(part.unbuilt);
        }
        Ok(corpus)
    }
}

/// The arguments of `cargo xtask corpus`.
#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    selection: Selection,
    /// Where to write VARIANT/NAME.spv for each module, and a manifest.tsv
    #[arg(long, value_name = "DIR")]
    out_dir: PathBuf,
}

/// Writes the built modules as files, for use with other programs.
pub fn run(args: &Args) -> Result<()> {
    let corpus = args.selection.load()?;
    let mut manifest = "file\ttarget\tvalid_in\n".to_owned();
    for shader in &corpus.shaders {
        let file = format!("{}/{}.spv", shader.variant, shader.name);
        let path = args.out_dir.join(&file);
        fs::create_dir_all(path.parent().expect("the variant is a folder"))?;
        fs::write(path, spirv_tools::to_bytes(&shader.words))?;
        writeln!(manifest, "{file}\t{}\t{}", shader.target, shader.valid_in)?;
    }
    fs::create_dir_all(&args.out_dir)?;
    fs::write(args.out_dir.join("manifest.tsv"), manifest)?;
    for unbuilt in &corpus.unbuilt {
        let reason = unbuilt.reason.lines().next().unwrap_or_default();
        println!("not built: {}/{}: {reason}", unbuilt.variant, unbuilt.name);
    }
    let (written, unbuilt) = (corpus.shaders.len(), corpus.unbuilt.len());
    println!("{written} written, {unbuilt} not built");
    Ok(())
}
