//! From SPIR-V to IR and back.

use crate::loss;
use crate::regress::{Outcome, Stop, Subject};

pub(super) fn ir_validates(subject: &Subject) -> Outcome {
    ir_core::validate(subject.module()?).map_err(Stop::at("validate"))
}

pub(super) fn output_is_valid(subject: &Subject) -> Outcome {
    subject.validate_outside("spirv-val", subject.output()?)
}

pub(super) fn nothing_is_lost(subject: &Subject) -> Outcome {
    loss::compare(&subject.shader.words, subject.output()?).map_err(Stop::at("loss"))
}

pub(super) fn second_trip_is_the_same(subject: &Subject) -> Outcome {
    let first = subject.output()?;
    let module = spirv_reader::read(first).map_err(Stop::at("second read"))?;
    let second = spirv_writer::write(&module).map_err(Stop::at("second write"))?;
    same_words("second trip", first, &second)
}

pub(super) fn text_trip_is_the_same(subject: &Subject) -> Outcome {
    let straight = subject.output()?;
    let module = ir_core::parse(&subject.module()?.to_string()).map_err(Stop::at("parse"))?;
    let through_text = spirv_writer::write(&module).map_err(Stop::at("write after parse"))?;
    same_words("text", straight, &through_text)
}

fn same_words(stage: &'static str, expected: &[u32], found: &[u32]) -> Outcome {
    if expected == found {
        return Ok(());
    }
    loss::compare_in_order(expected, found).map_err(Stop::at(stage))?;
    Err(Stop::failed(
        stage,
        "the header or the ids' numbers changed",
    ))
}
