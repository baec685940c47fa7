//! Building a source file's variants with outside tools.

use std::fs;

use anyhow::Result;

use super::source::Source;
use super::{Corpus, Language, Shader, Suite, Unbuilt, Variant};
use crate::memo::{self, Answer, Input};
use crate::spirv_tools;
use crate::tools::Tool;

/// A valid module, with the target it was built for and the environment it is valid in.
struct Built<'a> {
    bytes: Vec<u8>,
    target: &'a str,
    valid_in: &'a str,
}

type Attempt<'a> = Result<Built<'a>, String>;

/// Builds those of `wanted` that the source has.
pub(super) fn variants(source: &Source, wanted: &[Variant]) -> Result<Corpus> {
    let is_compiled = !matches!(source.language, Language::Binary | Language::Assembly);
    let exists = |variant: &Variant| match variant {
        Variant::Plain | Variant::Opt => true,
        _ if source.suite == Suite::Wgsl => false,
        Variant::Debug | Variant::DebugOpt => is_compiled,
        // The corpus's assembly has `OpLine` enough, and glslang is slow to start.
        Variant::Lines => is_compiled && source.suite != Suite::Corpus,
    };
    let mut corpus = Corpus::default();
    for variant in wanted.iter().copied().filter(exists) {
        let mut attempt = compile_valid(source, variant)?;
        if let (Ok(built), Variant::Opt | Variant::DebugOpt) = (&attempt, variant) {
            attempt = optimize_valid(built)?;
        }
        record(&mut corpus, source, variant, attempt);
    }
    Ok(corpus)
}

fn record(corpus: &mut Corpus, source: &Source, variant: Variant, attempt: Attempt) {
    let name = source.name.clone();
    match attempt {
        Ok(built) => corpus.shaders.push(Shader {
            name,
            variant,
            suite: source.suite,
            path: source.path.clone(),
            language: source.language,
            target: built.target.to_owned(),
            valid_in: built.valid_in.to_owned(),
            words: spirv_tools::to_words(&built.bytes),
            bytes: built.bytes,
        }),
        Err(reason) => corpus.unbuilt.push(Unbuilt {
            name,
            variant,
            suite: source.suite,
            reason,
        }),
    }
}

fn compile_valid(source: &Source, variant: Variant) -> Result<Attempt<'_>> {
    let mut first_refusal = None;
    for valid_in in &source.environments {
        for target in &source.targets {
            match keep_if_valid(compile(source, target, variant)?, target, valid_in)? {
                Ok(built) => return Ok(Ok(built)),
                Err(reason) => first_refusal.get_or_insert(reason),
            };
        }
    }
    Ok(Err(first_refusal.unwrap_or_default()))
}

fn optimize_valid<'a>(built: &Built<'a>) -> Result<Attempt<'a>> {
    let optimized = spirv_tools::optimize(&built.bytes)?.map_err(|said| blame("spirv-opt", &said));
    keep_if_valid(optimized, built.target, built.valid_in)
}

fn keep_if_valid<'a>(made: Answer, target: &'a str, valid_in: &'a str) -> Result<Attempt<'a>> {
    let bytes = match made {
        Ok(bytes) => bytes,
        Err(reason) => return Ok(Err(reason)),
    };
    Ok(match spirv_tools::validate(&bytes, valid_in)? {
        Ok(()) => Ok(Built {
            bytes,
            target,
            valid_in,
        }),
        Err(said) => Err(blame("spirv-val", &said)),
    })
}

fn compile(source: &Source, target: &str, variant: Variant) -> Result<Answer> {
    let profile = target.replace("spv1.", "spirv_1_");
    let (tool, name, mut args) = match source.language {
        Language::Binary => return Ok(Ok(fs::read(&source.path)?)),
        Language::Assembly => (Tool::SpirvAs, "spirv-as", vec!["--target-env", target]),
        Language::Glsl | Language::Hlsl => (Tool::Glslang, "glslang", glslang_args(target)),
        // The package has no downstream optimiser, which is what the higher levels would run.
        Language::Slang => {
            let args = vec!["-target", "spirv", "-O0", "-profile", &profile];
            (Tool::Slangc, "slangc", args)
        }
    };
    if source.language == Language::Hlsl {
        args.extend(["-D", "-e", "main", "--hlsl-iomap"]);
    }
    let contents = source.contents_with_includes()?;
    let has_includes = contents.len() as u64 > fs::metadata(&source.path)?.len();
    args.extend(match (variant, tool) {
        (Variant::Plain | Variant::Opt, _) => None,
        (Variant::Lines, Tool::Slangc) => Some("-g1"),
        (Variant::Lines, _) => Some("-g"),
        (Variant::Debug | Variant::DebugOpt, Tool::Slangc) => Some("-g2"),
        // glslang files an included struct's members under the including file, and spirv-val
        // sees that if it is given the text.
        (Variant::Debug | Variant::DebugOpt, _) if has_includes => Some("-gV"),
        (Variant::Debug | Variant::DebugOpt, _) => Some("-gVS"),
    });
    let input = Input::File {
        path: &source.path,
        contents: &contents,
    };
    Ok(memo::run(tool, &args, &input)?.map_err(|said| blame(name, &said)))
}

fn glslang_args(target: &str) -> Vec<&str> {
    let environment: &[&str] = match target {
        "spv1.0" => &["vulkan1.0"],
        "spv1.3" => &["vulkan1.1"],
        "spv1.4" => &["vulkan1.1", "--target-env", "spirv1.4"],
        "spv1.5" => &["vulkan1.2"],
        "spv1.6" => &["vulkan1.3"],
        _ => &[target],
    };
    [&["-V", "--amb", "--aml", "--target-env"], environment].concat()
}

/// The tool's name and what it said from its first error on.
fn blame(tool: &str, said: &str) -> String {
    let error = said.to_ascii_lowercase().find("error").unwrap_or(0);
    format!("{tool}: {}", said[error..].trim())
}
