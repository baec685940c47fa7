//! What a module declares outside its functions.
//!
//! A *listed* declaration is written even if nothing uses it. Any other type or module-level
//! value is written only when something that is written refers to it. Interning lists nothing, so
//! asking for a constant and not using it leaves no trace.

use spirv_syntax::{Opcode, StorageClass};

use crate::conventions::Family;
use crate::{IdMap, Inst, InstKind, Module, Op, Operand, Type, Value, ValueDef};

/// An entry in a module's list of declarations.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Declaration {
    /// A type.
    Type(Type),
    /// The announcement of a pointer type, which lets a struct point to itself.
    ForwardPointer(Type),
    /// A constant, a variable, a string, an import, source text or other debug information.
    Inst(Inst),
}

impl Module {
    /// The listed declarations, in order. The writer moves one up where another needs it first.
    pub fn declarations(&self) -> &[Declaration] {
        &self.declarations
    }

    /// Lists a type or module-level instruction that is not listed yet.
    #[inline]
    pub fn list(&mut self, declaration: Declaration) {
        self.declarations.push(declaration);
    }

    /// Takes off the list the declarations that `keep` refuses. One that is still used is still
    /// written.
    pub fn retain_declarations(&mut self, mut keep: impl FnMut(&Module, Declaration) -> bool) {
        let kept = self
            .declarations
            .iter()
            .copied()
            .filter(|&it| keep(self, it))
            .collect();
        self.declarations = kept;
    }

    /// The variables and specialization constants that are not listed, and that code or a
    /// declaration uses all the same, oldest first.
    #[doc(hidden)]
    pub fn unlisted_in_use(&self) -> Vec<Inst> {
        let listed = self.declarations.iter().filter_map(|&it| match it {
            Declaration::Inst(inst) => Some(inst),
            Declaration::Type(_) | Declaration::ForwardPointer(_) => None,
        });
        let counts = |inst| {
            let family = self.op(inst).opcode().map(Family::of);
            family == Some(Family::SpecConstant) || self.is_variable(inst)
        };
        let globals = self.all_values().filter_map(|it| match self.def(it) {
            ValueDef::Global(inst) => Some(inst),
            _ => None,
        });
        let globals = globals.filter(|&it| counts(it));
        if globals.count() == listed.clone().filter(|&it| counts(it)).count() {
            return Vec::new();
        }

        let code = listed.clone().chain(self.walk_functions());
        let mut pending = Vec::from_iter(code.flat_map(|it| self.args(it)));
        let of_types = self.all_types().flat_map(|it| self.type_operands(it));
        let modes = self.functions().iter().flat_map(|&it| self.annotations(it));
        let operands = of_types.chain(modes.flat_map(|it| it.operands(self)));
        pending.extend(operands.filter_map(|it| it.value()));
        let mut seen = IdMap::<Inst, bool>::with_len(self.inst_count());
        listed.for_each(|it| seen[it] = true);
        let mut found = Vec::new();
        while let Some(value) = pending.pop() {
            if let ValueDef::Global(inst) = self.def(value)
                && !std::mem::replace(&mut seen[inst], true)
            {
                found.extend(counts(inst).then_some(inst));
                pending.extend(self.args(inst));
            }
        }
        found.sort_unstable();
        found
    }

    /// Makes and lists a module-level instruction, even if there is one like it.
    ///
    /// It has a result if `ty` is given, and if it is an `OpString` or `OpExtInstImport`.
    #[inline]
    pub fn declare(&mut self, op: impl Into<Op>, ty: Option<Type>, operands: &[Operand]) -> Inst {
        let inst = self.new_global(op.into(), ty, operands);
        self.list(Declaration::Inst(inst));
        inst
    }

    #[inline(always)]
    pub(crate) fn new_global(&mut self, op: Op, ty: Option<Type>, operands: &[Operand]) -> Inst {
        let has_result = ty.is_some()
            || matches!(
                op,
                Op::Ordinary(InstKind::Spirv(Opcode::String | Opcode::ExtInstImport))
            );
        let def = ValueDef::Global(self.insts.next_id());
        let result = has_result.then(|| self.new_value(ty, def, 0));
        self.new_inst(op, result, operands)
    }

    /// Declares a global variable that holds a `ty`, and returns the pointer to it.
    pub fn add_variable(&mut self, class: StorageClass, ty: Type) -> Value {
        let pointer = self.pointer_type(class, ty);
        let inst = self.declare(InstKind::Var, Some(pointer), &[]);
        self.result(inst).expect("it has a type")
    }

    /// The listed global variables, in order, untyped ones too.
    pub fn variables(&self) -> impl Iterator<Item = Value> + '_ {
        self.declarations
            .iter()
            .filter_map(|&declaration| match declaration {
                Declaration::Inst(inst) if self.is_variable(inst) => self.result(inst),
                _ => None,
            })
    }

    /// Whether an instruction declares a variable, typed or untyped.
    #[inline]
    pub fn is_variable(&self, inst: Inst) -> bool {
        matches!(
            self.op(inst),
            Op::Ordinary(InstKind::Var | InstKind::Spirv(Opcode::UntypedVariableKHR))
        )
    }

    /// The name of the extended set and the number in it, if `inst` is an `OpExtInst`.
    pub fn extended_inst(&self, inst: Inst) -> Option<(&[u8], u32)> {
        let Op::Ordinary(InstKind::Spirv(Opcode::ExtInst | Opcode::ExtInstWithForwardRefsKHR)) =
            self.op(inst)
        else {
            return None;
        };
        let &[Operand::Value(set), Operand::Literal(number), ..] = self.operands(inst) else {
            return None;
        };
        Some((self.bytes(self.string_of(set)?), number))
    }
}
