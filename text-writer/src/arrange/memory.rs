//! Local variables, loads and stores, and the inserts that are written as stores to a copy.

use ir_core::conventions::{is_handle, is_reference};
use ir_core::{Constant, Inst, Opcode, Value};

use super::{Access, Arranger, Dialect};
use crate::survey::Behaviour;
use crate::tree::{Form, Source, Statement, Traits};

impl<D: Dialect> Arranger<'_, D> {
    pub(super) fn local_variable(&mut self, inst: Inst) {
        let Some(variable) = self.module.result(inst) else {
            return;
        };
        let slot = &self.tree.slots[variable];
        if slot.first_use.is_some() && !slot.traits.has(Traits::DECLARED_BY_STORE) {
            self.declare(variable, self.module.args(inst).next());
        }
    }

    /// Gives a value a variable of its own.
    pub(super) fn declare(&mut self, variable: Value, first: Option<Value>) {
        self.name(variable);
        self.push(Statement::Var { variable, first });
    }

    #[inline]
    pub(super) fn load(&mut self, inst: Inst, result: Value) {
        let module = self.module;
        if is_handle(module, module.type_of(result)) {
            return;
        }
        let pointer = module.arg(inst, 0);
        let Some(root) = self.survey.root(pointer) else {
            return self.define(inst, result, Behaviour::READS);
        };
        let can_change =
            !self.tree.slots[root].traits.has(Traits::HOLDS_VALUE) && self.survey.is_mutable(root);
        match self.dialect.access(inst, root) {
            Access::Synchronised => self.define(inst, result, Behaviour::WRITES),
            Access::Absent => self.tree.slots[result].traits |= Traits::OF_CONSTANTS,
            Access::Plain if can_change => self.define(inst, result, Behaviour::READS),
            Access::Plain if pointer == root => self.alias(result, root),
            Access::Plain => self.define(inst, result, Behaviour::NONE),
        }
    }

    pub(super) fn store(&mut self, inst: Inst) {
        let module = self.module;
        let (pointer, value) = (module.arg(inst, 0), module.arg(inst, 1));
        let slot = self.tree.slots[pointer];
        if slot.traits.has(Traits::HOLDS_VALUE) && !is_reference(module, module.type_of(value)) {
            return self.alias(pointer, value);
        } else if slot.traits.has(Traits::DECLARED_BY_STORE) && slot.first_use == Some(inst) {
            self.prepare(inst, Behaviour::NONE);
            return self.declare(pointer, Some(value));
        }
        let root = self.survey.root(pointer);
        if root.is_none_or(|it| self.dialect.access(inst, it) != Access::Absent) {
            self.prepare(inst, Behaviour::WRITES);
            self.push(Statement::Assign(pointer, Source::Value(value)));
        }
    }

    /// A chain of `OpCompositeInsert`s or `OpVectorInsertDynamic`s shares one variable.
    pub(super) fn insert(&mut self, inst: Inst, result: Value) {
        let module = self.module;
        let is_dynamic = module.op(inst) == Opcode::VectorInsertDynamic.into();
        let base = module.arg(inst, usize::from(!is_dynamic));
        self.prepare(inst, Behaviour::NONE);
        let follows_insert = module.def_inst(base).is_some_and(|it| {
            module.op(it) == module.op(inst) && module.block_of(it) == module.block_of(inst)
        });
        let slot = self.tree.slots[base];
        if follows_insert && slot.uses == 1 && matches!(slot.form, Form::Name(_)) {
            self.tree.slots[result].form = slot.form;
        } else {
            let is_blank = matches!(
                module.constant(base),
                Some(Constant::Undef | Constant::Null)
            );
            self.declare(result, Some(base).filter(|_| !is_blank));
        }
        self.push(Statement::Insert(result));
    }
}
