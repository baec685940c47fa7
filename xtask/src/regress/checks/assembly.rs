//! The assembler and the disassembler.

use std::fs;

use anyhow::Context;
use spirv_syntax::binary::Header;
use spirv_syntax::{AssembleOptions, assemble, assemble_with, disassemble};

use crate::corpus::{Language, Variant};
use crate::loss;
use crate::regress::{Outcome, Stop, Subject};

pub(super) fn agrees_with_spirv_as(subject: &Subject) -> Outcome {
    let shader = subject.shader;
    if (shader.language, shader.variant) != (Language::Assembly, Variant::Plain) {
        return Err(Stop::DoesNotApply);
    }
    let text = fs::read(&shader.path).context("reading the source")?;
    let header = Header::parse(&shader.words).map_err(Stop::at("assemble"))?;
    let options = AssembleOptions::default().with_version(header.version);
    let words = assemble_with(&String::from_utf8_lossy(&text), &options);
    same_module(
        "assemble",
        &shader.words,
        &words.map_err(Stop::at("assemble"))?,
    )
}

pub(super) fn disassembly_keeps_the_words(subject: &Subject) -> Outcome {
    let words = &subject.shader.words;
    let text = disassemble(words).map_err(Stop::at("disassemble"))?;
    let again = assemble(&text).map_err(Stop::at("assemble our disassembly"))?;
    same_module("disassemble", words, &again)
}

fn same_module(stage: &'static str, expected: &[u32], found: &[u32]) -> Outcome {
    let version = |words| Header::parse(words).map(|header| header.version);
    if version(expected) != version(found) {
        return Err(Stop::failed(stage, "the version changed"));
    }
    loss::compare_in_order(expected, found).map_err(Stop::at(stage))
}
