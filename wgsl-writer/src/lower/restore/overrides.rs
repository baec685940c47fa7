//! Overrides whose default is an expression of others, which the reader makes of two constants.
//!
//! ```text
//! override n = UNSET;                                   =>    override n = width * 2;
//! override n_value = select(n, width * 2, n == UNSET);
//! ```
//!
//! A default that SPIR-V cannot work out from constants stays in the code of the entry points.

use ir_core::{Declaration, Decoration, Inst, Module, Opcode, Operand, Value};
use smallvec::SmallVec;

use super::has_bits;
use crate::authored::Authored;

pub(super) fn restore(module: &mut Module, authored: &mut Authored) {
    for declaration in module.declarations().to_vec() {
        let Declaration::Inst(inst) = declaration else {
            continue;
        };
        let Some(value) = module.result(inst) else {
            continue;
        };
        // That is how SPIR-V gives a constant the other sign.
        if let Some([source, zero]) = operation(module, value, Opcode::IAdd)
            && has_bits(module, zero, &[0])
        {
            make_copy(module, inst, source);
        } else if let Some([given, default]) = dependent(module, value) {
            match module.def_op(default) {
                Some((op, operands))
                    if op == Opcode::SpecConstantOp.into()
                        && module.annotations(default).is_empty() =>
                {
                    module.set_operands(inst, &SmallVec::<[_; 4]>::from_slice(operands));
                }
                _ => make_copy(module, inst, default),
            }
            module.retain_annotations(value, |_| false);
            module.copy_annotations(given, value, |_| true);
            authored.transfer(given, value);
            // With no id it is written only if something uses it, and nothing does.
            module.retain_annotations(given, |_| false);
        }
    }
}

fn operation<const N: usize>(module: &Module, value: Value, opcode: Opcode) -> Option<[Value; N]> {
    let (op, [Operand::Literal(inner), operands @ ..]) = module.def_op(value)? else {
        return None;
    };
    (op == Opcode::SpecConstantOp.into() && *inner == u32::from(opcode.0)).then_some(())?;
    let args = SmallVec::<[_; 4]>::from_iter(operands.iter().filter_map(|it| it.value()));
    args[..].try_into().ok()
}

fn make_copy(module: &mut Module, inst: Inst, source: Value) {
    let opcode = Operand::Literal(Opcode::Bitcast.0.into());
    module.set_operands(inst, &[opcode, source.into()]);
}

/// The constant that the host sets, and what `value` is if it does not.
fn dependent(module: &Module, value: Value) -> Option<[Value; 2]> {
    let [is_unset, default, set] = operation(module, value, Opcode::Select)?;
    let [given, unset] = operation(module, is_unset, Opcode::IEqual)?;
    // A `bool` has no third value, so it is given as a number.
    let set = operation(module, set, Opcode::INotEqual).map_or(set, |[it, _]| it);
    module.decoration(given, Decoration::SpecId)?;
    // Constants that share an id have this shape too, and other names.
    (module.name(value)?.strip_suffix("_value")? == module.name(given)?).then_some(())?;
    let bits = [module.spec_default_bits(given), module.constant_bits(unset)];
    (set == given && bits == [Some(wgsl_lang::UNSET.into()); 2]).then_some([given, default])
}
