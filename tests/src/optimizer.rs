//! The optimiser's passes, for the checks that run each of them.

use ir_core::Module;

/// A pass, which says whether it changed the module.
pub type Pass = fn(&mut Module) -> bool;

/// Each pass that `-O` is made of, with its name.
pub const PASSES: &[(&str, Pass)] = &[
    ("inline", ir_passes::inline),
    ("split-aggregates", ir_passes::split_aggregates),
    ("promote-variables", ir_passes::promote_variables),
    ("simplify", ir_passes::simplify),
    ("fold-branches", ir_passes::fold_branches),
    (
        "merge-common-subexpressions",
        ir_passes::merge_common_subexpressions,
    ),
    ("remove-dead-code", ir_passes::remove_dead_code),
    ("remove-dead-functions", ir_passes::remove_dead_functions),
    ("remove-dead-globals", ir_passes::remove_dead_globals),
];

/// The whole pipeline, with its name.
pub const PIPELINE: (&str, Pass) = ("-O", ir_passes::optimize);

/// The words of what `pass` makes of a copy of `module`, or `None` if it changes nothing.
///
/// It is an error if the result is not valid IR, or cannot be written.
pub fn apply(pass: Pass, module: &Module) -> Result<Option<Vec<u32>>, String> {
    let mut module = module.clone();
    if !pass(&mut module) {
        return Ok(None);
    }
    ir_core::validate(&module).map_err(|errors| errors.to_string())?;
    spirv_writer::write(&module)
        .map(Some)
        .map_err(|error| error.to_string())
}

/// How many instructions a module's functions hold, from each `OpFunction` to its end.
pub fn body_instructions(words: &[u32]) -> usize {
    let instructions = spirv_syntax::binary::Instructions::new(words).flatten();
    instructions
        .skip_while(|it| it.opcode != ir_core::Opcode::Function)
        .count()
}
