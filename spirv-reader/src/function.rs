//! A function's declaration and parameters.

use ir_core::{FunctionControl, Inst, Opcode, Place, TypeKind};
use spirv_syntax::binary::{Instruction, Instructions};

use crate::Error;
use crate::error::{Result, invalid};
use crate::ids::{Id, Scope};
use crate::reader::Reader;

pub(crate) fn cut_short() -> Error {
    invalid!("the module is cut short: the function does not end")
}

impl<'a> Reader<'a> {
    /// Reads from `OpFunction` to `OpFunctionEnd`.
    pub(crate) fn read_function(
        &mut self,
        header: Instruction<'a>,
        stream: &mut Instructions<'a>,
    ) -> Result<()> {
        let &[return_type, id, control, ty] = header.words else {
            return Err(Error::operand_count());
        };
        let (result, ty) = (self.ty(Id(return_type))?, self.ty(Id(ty))?);
        if self.module.type_kind(ty) != (TypeKind::Function { result }) {
            return Err(invalid!(
                "the function's type is not that of a function with this result"
            ));
        }
        let function = self.module.add_function(ty);
        function.set_control(&mut self.module, FunctionControl(control));
        self.locate_here(function);
        self.function = Some((Id(id), function));
        self.define(Id(id), function.into(), Scope::GLOBAL)?;

        let mut params = smallvec::SmallVec::<[(usize, Id); 8]>::new();
        let has_body = loop {
            let before = stream.clone();
            let inst = stream.next().ok_or_else(cut_short)??;
            self.offset = inst.offset;
            match (inst.opcode, inst.words) {
                (Opcode::FunctionParameter, &[ty, id]) => {
                    let param = function.params(&self.module).get(params.len());
                    if param.map(|&param| self.module.type_of(param)) != Some(self.ty(Id(ty))?) {
                        return Err(invalid!("the parameter is not one of the function's type"));
                    }
                    params.push((inst.offset, Id(id)));
                }
                (Opcode::Line | Opcode::NoLine, _) => self.read_line(inst)?,
                (Opcode::FunctionEnd, _) => break false,
                _ => {
                    *stream = before;
                    break true;
                }
            }
        };
        if params.len() != function.params(&self.module).len() {
            return Err(invalid!("the function has fewer parameters than its type"));
        }
        let body = has_body.then(|| function.define(&mut self.module));
        for (position, (offset, id)) in params.into_iter().enumerate() {
            self.offset = offset;
            let param = function.params(&self.module)[position];
            self.define(id, param.into(), body.map_or(Scope::NOWHERE, Scope::of))?;
        }
        if let Some(body) = body {
            self.read_body(body, stream)?;
        }
        self.position.reset();
        self.function = None;
        Ok(())
    }

    /// Keeps a function's variables together at its start, where debug information may have come
    /// between them.
    #[inline]
    pub(crate) fn move_to_front(&mut self, variable: Inst) -> Result<()> {
        let block = self.flow.scopes.block();
        if self.module.parent_construct(block).is_some() {
            return Err(invalid!(
                "a variable stands outside its function's first block"
            ));
        }
        let last = self.flow.last_variable.replace(variable);
        if self.module.prev_inst(variable) != last {
            self.module
                .insert(last.map_or(Place::Start(block), Place::After), variable);
        }
        Ok(())
    }
}
