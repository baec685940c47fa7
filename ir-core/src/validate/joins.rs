//! The values of joins, and the arguments that edges pass to them.

use super::Validator;
use super::error::{Checked, Fault, ensure};
use super::scope::Scope;
use crate::{
    AddressingModel, Capability, ConstructKind, Inst, Join, Module, Operand, StorageClass, Switch,
    Type, TypeKind, Value,
};

impl Validator<'_> {
    #[inline]
    pub(super) fn check_args(&self, args: &[Operand], join: Join) -> Checked {
        let module = self.module;
        let values = module.join_values(join);
        if args.len() != values.len() {
            return Err(wrong_count(args.len(), values.len(), join));
        }
        (0..args.len()).try_for_each(|at| check_arg(module, args[at].value(), values[at]))
    }

    pub(super) fn check_case_args(&self, switch: Switch) -> Checked {
        let module = self.module;
        let mut count = 0;
        for &param in switch.cases(module).flat_map(|case| case.params(module)) {
            let initial = module.initial_value(param);
            let rule = "the switch must give each parameter of a case its first value";
            ensure(initial.is_some(), rule)?;
            check_arg(module, initial, param)?;
            count += 1;
        }
        ensure(
            module.operands(switch.inst(module)).len() == 1 + count,
            "the switch has more arguments than its cases have parameters",
        )
    }

    /// Makes a join's values visible. All its forward edges have been checked by now.
    #[inline]
    pub(super) fn define_join(&mut self, construct: Inst, join: Join, scope: Scope) {
        for &value in self.module.join_values(join) {
            self.scopes.define(value, scope);
            let checked = self.check_join_value(join, value);
            self.report(construct, checked);
            self.check_annotations(value);
        }
    }

    #[inline]
    fn check_join_value(&mut self, join: Join, value: Value) -> Checked {
        let module = self.module;
        let ty = module.type_of(value);
        self.check_type_mention(ty)?;
        match module.type_kind(ty) {
            TypeKind::Void | TypeKind::Function { .. } => Err(Fault::new(
                "a result or parameter cannot be void or a function",
            )),
            _ if module.numeric(ty).is_some() || may_be_phi(module, ty) => Ok(()),
            _ => self.check_needs_no_phi(join, value),
        }
    }

    #[cold]
    fn check_needs_no_phi(&mut self, join: Join, value: Value) -> Checked {
        let module = self.module;
        let is_body = matches!(join, Join::Start(block)
            if matches!(block.construct(module).kind(module), ConstructKind::Loop(it)
                if it.body(module) == block));
        let mut origins = module
            .incoming(value)
            .filter_map(|it| module.operands(it.inst).get(it.index)?.value())
            .map(|arg| self.origins.get(&arg).copied().unwrap_or(arg));
        let origin = origins.next();
        ensure(
            !is_body
                && module.annotations(value).is_empty()
                && origins.all(|it| Some(it) == origin),
            "a pointer, image or sampler would need a phi here, and no capability allows one",
        )?;
        self.origins.extend(origin.map(|origin| (value, origin)));
        Ok(())
    }
}

fn may_be_phi(module: &Module, ty: Type) -> bool {
    let has = |capability| module.capabilities().contains(&capability);
    match (module.storage_class(ty), module.type_kind(ty)) {
        (Some(StorageClass::PhysicalStorageBuffer), _) => true,
        (Some(StorageClass::StorageBuffer), _) => {
            has(Capability::VariablePointers) || has(Capability::VariablePointersStorageBuffer)
        }
        (Some(StorageClass::Workgroup), _) => has(Capability::VariablePointers),
        (Some(_), _) => matches!(
            module.memory_model().0,
            AddressingModel::Physical32 | AddressingModel::Physical64
        ),
        (None, TypeKind::Image | TypeKind::Sampler | TypeKind::SampledImage { .. }) => {
            has(Capability::BindlessTextureNV)
        }
        (None, _) => true,
    }
}

#[inline]
fn check_arg(module: &Module, arg: Option<Value>, value: Value) -> Checked {
    if arg.is_some_and(|arg| module.type_of(arg) == module.type_of(value)) {
        return Ok(());
    }
    Err(Fault::types(format_args!(
        "argument {} must be a value of the type that its target has",
        module.position(value)
    )))
}

#[cold]
fn wrong_count(args: usize, values: usize, join: Join) -> Fault {
    let kind = match join {
        Join::After(_) => "results",
        Join::Start(_) => "parameters",
    };
    Fault::new(format_args!(
        "the number of arguments ({args}) must be that of the target's {kind} ({values})"
    ))
}
