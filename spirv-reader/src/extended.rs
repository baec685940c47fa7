//! `OpExtInst`: GLSL.std.450 becomes builtins, debug markers become locations, and the rest is
//! carried.

use glsl_ext::Sign;
use ir_core::hash::FastMap;
use ir_core::{Inst, Numeric, Opcode, Operand, Scalar, ScalarKind, Type, Value};
use spirv_syntax::binary::Instruction;
use spirv_syntax::grammar::{DebugMarker, ExtSet};

use crate::Error;
use crate::error::{Result, invalid, unsupported};
use crate::ids::Id;
use crate::instruction::Parts;
use crate::reader::Reader;

#[derive(Default)]
pub(crate) struct Imports {
    /// The first import of GLSL.std.450, which most modules never need to look past.
    glsl: Option<Value>,
    others: FastMap<Value, &'static ExtSet>,
}

enum Set {
    Glsl,
    Other(&'static ExtSet),
}

/// The parts of an `OpExtInst`.
struct Call<'a> {
    ty: Type,
    result: Id,
    import: Value,
    set: Set,
    number: u32,
    args: &'a [u32],
}

impl<'a> Reader<'a> {
    pub(crate) fn note_import(&mut self, import: Inst) -> Result<()> {
        let value = self
            .module
            .result(import)
            .ok_or_else(Error::operand_count)?;
        let name = self
            .module
            .string_of(value)
            .ok_or_else(Error::operand_count)?;
        let bytes = self.module.bytes(name);
        if self.imports.glsl.is_none() && bytes == glsl_ext::IMPORT_NAME.as_bytes() {
            self.imports.glsl = Some(value);
            return Ok(());
        }
        let set = ExtSet::from_import_name(bytes).ok_or_else(|| {
            unsupported!("the extended instruction set {:?}", self.module.text(name))
        })?;
        self.imports.others.insert(value, set);
        Ok(())
    }

    #[inline]
    fn split_call(&self, words: &'a [u32]) -> Result<Call<'a>> {
        let &[ty, result, import_id, number, ref args @ ..] = words else {
            return Err(Error::operand_count());
        };
        let not_an_import = || self.not_a(Id(import_id), "set of extended instructions");
        let import = self
            .ids
            .get(Id(import_id))
            .operand
            .value()
            .ok_or_else(not_an_import)?;
        let set = match self.imports.glsl == Some(import) {
            true => Set::Glsl,
            false => match *self.imports.others.get(&import).ok_or_else(not_an_import)? {
                set if set.name() == glsl_ext::IMPORT_NAME => Set::Glsl,
                set => Set::Other(set),
            },
        };
        Ok(Call {
            ty: self.ty(Id(ty))?,
            result: Id(result),
            import,
            set,
            number,
            args,
        })
    }

    /// Whether the words of an `OpExtInst` are those of a marker, which may stand between blocks.
    pub(crate) fn is_debug_marker(&self, words: &'a [u32]) -> bool {
        self.split_call(words).is_ok_and(
            |call| matches!(call.set, Set::Other(set) if set.debug_marker(call.number).is_some()),
        )
    }

    /// Fills `self.operands` with the set, the number and the arguments.
    fn read_call_operands(&mut self, call: &Call<'a>, inst: Instruction<'a>) -> Result<()> {
        self.operands.clear();
        if let Set::Other(set) = call.set
            && !set.is_non_semantic()
        {
            let info = self.info(inst.opcode)?;
            let Parts { operands, .. } = self.split(info, inst.words)?;
            return self.push_decoded(info.decode(operands).with_ext_set(set));
        }
        self.operands
            .extend([call.import.into(), Operand::Literal(call.number)]);
        self.push_ids(call.args)
    }

    pub(crate) fn read_global_extended(&mut self, inst: Instruction<'a>) -> Result<()> {
        let call = self.split_call(inst.words)?;
        if let Set::Glsl = call.set {
            return Err(invalid!("this instruction cannot stand outside a function"));
        }
        self.read_call_operands(&call, inst)?;
        let made = self
            .module
            .declare(inst.opcode, Some(call.ty), &self.operands);
        self.claim_forward_uses(made);
        self.finish_global(made, Some(call.result))
    }

    pub(crate) fn read_extended(&mut self, inst: Instruction<'a>) -> Result<()> {
        let call = self.split_call(inst.words)?;
        match call.set {
            Set::Glsl => {
                let Some(glsl) = glsl_ext::Instruction::from_number(call.number) else {
                    return Err(invalid!("GLSL.std.450 has no instruction {}", call.number));
                };
                if call.args.len() != glsl.builtin().arity() {
                    return Err(Error::operand_count());
                }
                self.operands.clear();
                for &arg in call.args {
                    let arg = self.value(Id(arg))?;
                    self.operands.push(arg.into());
                }
                if self.goes_by_type(glsl, call.ty) {
                    return self.read_builtin(glsl, &call);
                }
            }
            Set::Other(set) => {
                if let Some(marker) = set.debug_marker(call.number) {
                    return self.read_debug_marker(marker, &call, inst);
                }
            }
        }
        self.read_call_operands(&call, inst)?;
        let made = self.append(inst.opcode, Some(call.ty));
        self.finish_local(made, Some(call.result))
    }

    fn read_debug_marker(
        &mut self,
        marker: DebugMarker,
        call: &Call<'a>,
        inst: Instruction<'a>,
    ) -> Result<()> {
        self.read_call_operands(call, inst)?;
        let made = match marker {
            DebugMarker::Scope | DebugMarker::Line => {
                Some(self.create_marker(inst.opcode, Some(call.ty))?)
            }
            DebugMarker::NoScope | DebugMarker::NoLine => {
                self.refuse_forward_uses().map(|()| None)?
            }
        };
        self.change_markers(|markers| match marker {
            DebugMarker::Scope | DebugMarker::NoScope => markers.scope = made,
            DebugMarker::Line | DebugMarker::NoLine => markers.debug_line = made,
        });
        self.define(call.result, Operand::Literal(0), crate::ids::Scope::NOWHERE)
    }

    fn arg_type(&self, index: usize) -> Option<Type> {
        self.module.try_type_of(self.operands.get(index)?.value()?)
    }

    fn integer(&self, ty: Option<Type>) -> Option<Numeric> {
        self.module
            .numeric(ty?)
            .filter(|numeric| numeric.scalar.is_int())
    }

    /// Whether the types can say what the instruction says. Those of a cooperative vector cannot,
    /// so such a call stays an `OpExtInst`.
    #[inline]
    fn goes_by_type(&self, glsl: glsl_ext::Instruction, result: Type) -> bool {
        let fits = |sign, ty| sign == Sign::Any || self.integer(ty).is_some();
        let first_is_integer = self.integer(self.arg_type(0)).is_some();
        first_is_integer == (glsl.operand_sign(0) != Sign::Any)
            && (1..self.operands.len())
                .all(|index| fits(glsl.operand_sign(index), self.arg_type(index)))
            && fits(glsl.result_sign(), Some(result))
    }

    /// The type like `ty` that has `sign`, if `ty` has the other.
    #[inline]
    fn with_sign(&mut self, ty: Option<Type>, sign: Sign) -> Option<Type> {
        let kind = match sign {
            Sign::Any => return None,
            Sign::Signed => ScalarKind::Sint,
            Sign::Unsigned => ScalarKind::Uint,
            Sign::OfFirstOperand => self.integer(self.arg_type(0))?.scalar.kind,
        };
        let Numeric { scalar, count } = self.integer(ty).filter(|it| it.scalar.kind != kind)?;
        Some(self.module.numeric_type(Scalar { kind, ..scalar }, count))
    }

    fn bitcast(&mut self, ty: Type, value: Operand) -> Operand {
        let inst = self.module.create_inst(Opcode::Bitcast, Some(ty), &[value]);
        self.place(inst);
        self.module.results(inst)[0].into()
    }

    fn read_builtin(&mut self, glsl: glsl_ext::Instruction, call: &Call<'a>) -> Result<()> {
        for index in 0..self.operands.len() {
            if let Some(ty) = self.with_sign(self.arg_type(index), glsl.operand_sign(index)) {
                self.operands[index] = self.bitcast(ty, self.operands[index]);
            }
        }
        let own_type = self.with_sign(Some(call.ty), glsl.result_sign());
        let made = self.append(glsl.builtin(), own_type.or(Some(call.ty)));
        // The name and decorations stay on the builtin, and later uses get the bitcast.
        self.finish_local(made, Some(call.result))?;
        if own_type.is_some() {
            let cast = self.bitcast(call.ty, self.module.results(made)[0].into());
            self.ids.get_mut(call.result)?.operand = cast;
        }
        Ok(())
    }
}
