//! The passes, for the checks that run each of them.

use ir_core::Module;
use ir_passes::{ErrorKind, Pass};

use crate::properties::{Subject, Verdict, during};

/// Every pass that needs no argument, the optimiser's whole pipeline first.
pub fn passes() -> impl Iterator<Item = Pass> {
    let all = Pass::all().iter();
    all.filter(|info| !info.argument().starts_with('='))
        .map(|info| info.name().parse().expect("a pass parses from its name"))
}

/// The words of what `pass` makes of a copy of `module`.
///
/// It is an error if the result is not valid IR, or cannot be written. Only the passes that give an
/// `Obstacle` may refuse, and they must then leave the module as it was.
pub fn apply(pass: &Pass, module: &Module) -> Verdict<Vec<u32>> {
    let may_refuse = [
        "merge-buffer-views",
        "index-pointers",
        "widen-integers",
        "bound-indexes",
    ];
    let mut changed = module.clone();
    if let Err(refusal) = pass.run(&mut changed) {
        let is_allowed = may_refuse.contains(&pass.name())
            && refusal.kind() == ErrorKind::Unsupported
            && changed.to_string() == module.to_string();
        is_allowed
            .then_some(())
            .ok_or(refusal)
            .map_err(during("refused"))?;
    }
    ir_core::validate(&changed).map_err(during("invalid IR"))?;
    spirv_writer::write(&changed).map_err(during("writing"))
}

/// Checks that each pass alone, and the pipeline, leave valid IR with the same result.
pub fn keeps_the_result(subject: &Subject) -> Verdict {
    passes().try_for_each(|pass| {
        let verdict = match apply(&pass, &subject.module) {
            Ok(words) if words == subject.written => Ok(()),
            changed => changed.and_then(|words| subject.is_kept_by(&words)),
        };
        verdict.map_err(during(&pass.to_string()))
    })
}

/// How many instructions a module's functions hold, from each `OpFunction` to its end.
pub fn body_instructions(words: &[u32]) -> usize {
    let instructions = spirv_syntax::binary::Instructions::new(words).flatten();
    instructions
        .skip_while(|it| it.opcode != ir_core::Opcode::Function)
        .count()
}
