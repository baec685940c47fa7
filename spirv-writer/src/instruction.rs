//! Instructions that are one opcode with its operands. Nothing here knows of control flow.

use ir_core::{BuiltinFn, Declaration, Inst, Module, Opcode, ScalarKind};

use crate::Error;
use crate::error::Result;
use crate::ids::Id;
use crate::writer::{Section, Sections, Writer};

impl Writer<'_> {
    /// Writes `inst` as `opcode`, with the words of `prefix` between its result and its operands.
    #[inline(always)]
    pub(crate) fn write_inst(
        &mut self,
        module: &Module,
        section: impl Fn(&mut Sections) -> &mut Section,
        inst: Inst,
        opcode: Opcode,
        prefix: &[u32],
    ) {
        let section = section(&mut self.out);
        let (ids, operands) = (&mut self.ids, module.operands(inst));
        let Some(result) = module.result(inst) else {
            return section.emit_with(opcode, [], operands, ids, module);
        };
        let ty = module.try_type_of(result).map(|ty| ids.ty(ty));
        let id = ids.define(result);
        match (ty, prefix) {
            (Some(ty), []) => section.emit_with(opcode, [ty.0, id.0], operands, ids, module),
            (Some(ty), &[a]) => section.emit_with(opcode, [ty.0, id.0, a], operands, ids, module),
            _ => {
                let start = section.begin(opcode, []);
                section.words.extend(ty.map(|ty| ty.0));
                section.words.push(id.0);
                section.words.extend_from_slice(prefix);
                section.push_operands(operands, ids, module);
                section.end(start);
            }
        }
        self.annotate(module, result, id);
    }

    #[inline(always)]
    pub(crate) fn write_plain(&mut self, module: &Module, inst: Inst, opcode: Opcode) {
        self.mark(module.location(inst));
        self.write_inst(module, |out| &mut out.code, inst, opcode, &[]);
    }

    /// The storage class that `OpVariable` repeats from its type.
    pub(crate) fn variable_prefix(&self, inst: Inst) -> Option<u32> {
        let ty = self.module.try_type_of(self.module.result(inst)?)?;
        self.module.storage_class(ty).map(|class| class.0)
    }

    pub(crate) fn write_builtin(&mut self, inst: Inst, builtin: BuiltinFn) -> Result<()> {
        let module = self.module;
        let first = module
            .args(inst)
            .next()
            .and_then(|arg| module.numeric(module.try_type_of(arg)?));
        let kind = first.map_or(ScalarKind::Float, |numeric| numeric.scalar.kind);
        let glsl = glsl_ext::Instruction::for_builtin(builtin, kind).ok_or(Error::invalid(
            "a builtin has an operand of a type that it does not take",
        ))?;
        self.mark(module.location(inst));
        let set = self.glsl.unwrap_or_else(|| self.import_glsl());
        self.write_inst(
            module,
            |out| &mut out.code,
            inst,
            Opcode::ExtInst,
            &[set.0, glsl.number()],
        );
        Ok(())
    }

    /// The module's own import of GLSL.std.450, or else a new one.
    fn import_glsl(&mut self) -> Id {
        let module = self.module;
        let listed = module.declarations().iter().find_map(|&declaration| {
            let Declaration::Inst(inst) = declaration else {
                return None;
            };
            let import = module
                .result(inst)
                .filter(|_| module.op(inst) == Opcode::ExtInstImport.into())?;
            (module.bytes(module.string_of(import)?) == glsl_ext::IMPORT_NAME.as_bytes())
                .then_some(import)
        });
        let id = listed
            .map(|import| self.ids.value(import))
            .unwrap_or_else(|| {
                let (id, imports) = (self.ids.fresh(), &mut self.out.imports);
                let start = imports.begin(Opcode::ExtInstImport, [id.0]);
                imports.push_string(glsl_ext::IMPORT_NAME.as_bytes());
                imports.end(start);
                id
            });
        *self.glsl.insert(id)
    }
}
