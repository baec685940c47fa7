//! The inference of capabilities and extensions, with `spirv-val` as the judge.

use ir_core::{Capability, Module, Requirements};
use spirv_syntax::grammar::{Enablers, EnumKind};

use crate::regress::{Outcome, Stop, Subject};

/// Inference neither asks more of a valid module, nor too little of one that declares nothing.
pub(super) fn are_inferred(subject: &Subject) -> Outcome {
    let mut module = subject.module()?.clone();
    nothing_is_missing("as read", &module)?;
    let mut optimized = module.clone();
    ir_passes::optimize(&mut optimized);
    nothing_is_missing("after -O", &optimized)?;

    let is_known = |it: &Capability| Enablers::of_enumerant(EnumKind::Capability, it.0).is_some();
    if !module.capabilities().iter().all(is_known) {
        let cause = "a capability is newer than the grammar's tables";
        return Err(Stop::skipped("not inferred", cause));
    }
    module.capabilities_mut().clear();
    module.extensions_mut().clear();
    let inferred = module.missing_requirements();
    *module.capabilities_mut() = inferred.capabilities;
    for extension in inferred.extensions {
        module.require_extension(extension);
    }
    let words = spirv_writer::write(&module).map_err(Stop::at("write"))?;
    subject.validate_outside("inferred", &words)
}

fn nothing_is_missing(stage: &'static str, module: &Module) -> Outcome {
    match module.missing_requirements() {
        missing if missing == Requirements::default() => Ok(()),
        missing => Err(Stop::failed(stage, format_args!("{missing:?}"))),
    }
}
