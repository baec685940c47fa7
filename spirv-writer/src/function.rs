//! A function's declaration, parameters and variables.

use ir_core::{Block, Function, Inst, InstKind, Op, Opcode};

use crate::error::Result;
use crate::markers::Marked;
use crate::writer::Writer;

impl Writer<'_> {
    pub(crate) fn write_function(&mut self, function: Function) -> Result<()> {
        let module = self.module;
        self.mark_line(|out| &mut out.code, module.location(function));
        let id = self.ids.function(function);
        let (result, ty) = (
            self.ids.ty(function.return_type(module)),
            self.ids.ty(function.ty(module)),
        );
        self.out.code.emit(
            Opcode::Function,
            [result.0, id.0, function.control(module).0, ty.0],
        );
        self.annotate(self.module, function, id);
        for &param in function.params(module) {
            let (ty, id) = (self.ids.ty(module.type_of(param)), self.ids.define(param));
            self.out.code.emit(Opcode::FunctionParameter, [ty.0, id.0]);
            self.annotate(self.module, param, id);
        }
        if let Some(body) = function.body(module) {
            self.write_body(function, body)?;
        }
        self.out.code.emit(Opcode::FunctionEnd, []);
        self.marked = Marked::default();
        Ok(())
    }

    /// SPIR-V wants these first, wherever they stand in the top block.
    pub(crate) fn write_variables(&mut self, body: Block) {
        let module = self.module;
        for inst in module.insts(body).filter(|&inst| module.is_variable(inst)) {
            self.write_variable(inst);
        }
    }

    fn write_variable(&mut self, inst: Inst) {
        self.mark_line(|out| &mut out.code, self.module.location(inst));
        let (opcode, class) = match matches!(self.module.op(inst), Op::Ordinary(InstKind::Var)) {
            true => (Opcode::Variable, self.variable_prefix(inst)),
            false => (Opcode::UntypedVariableKHR, None),
        };
        self.write_inst(
            self.module,
            |out| &mut out.code,
            inst,
            opcode,
            class.as_slice(),
        );
    }
}
