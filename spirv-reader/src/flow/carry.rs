//! Carries a value to a use that its definition dominates, but whose block does not nest in its own.
//!
//! Each construct in between gets a result, and a continuing block gets a parameter. The edges
//! there were made earlier, so each needs the form that the value had at its own time.

use ir_core::hash::FastMap;
use ir_core::{
    Block, Construct, ConstructKind, IdMap, Join, Module, Terminator, Type, TypeKind, Value,
    ValueDef, limits,
};

use super::scopes::Time;
use crate::Error;
use crate::error::{Result, invalid, unsupported};
use crate::ids::{Id, Scope};
use crate::reader::Reader;

/// A value, and the block and time from which it stands for an id.
#[derive(Clone, Copy)]
struct Form {
    value: Value,
    block: Block,
    since: Time,
}

#[derive(Clone, Copy, Default)]
struct Closed {
    at: Option<Time>,
    /// Flags choose what runs after it, so an edge that lacks the value never leads to its use.
    has_flags: bool,
}

#[derive(Default)]
pub(super) struct Carried {
    /// The forms that each carried id has had, oldest first.
    forms: FastMap<Id, smallvec::SmallVec<[Form; 2]>>,
    constructs: IdMap<Construct, Closed>,
    spent: usize,
}

impl Carried {
    #[inline]
    pub(super) fn note_end(&mut self, construct: Construct, module: &Module) {
        self.constructs[construct].at = Some(Time::now(module));
    }

    pub(super) fn note_flags(&mut self, construct: Construct) {
        self.constructs[construct].has_flags = true;
    }

    /// Counts results, parameters and arguments that the module did not spell out.
    pub(super) fn spend(&mut self, count: usize) -> Result<()> {
        self.spent += count;
        if self.spent > limits::CARRIED_VALUES {
            return Err(Error::limit(
                "the number of values carried out of constructs",
                limits::CARRIED_VALUES,
            ));
        }
        Ok(())
    }
}

fn not_dominated(id: Id) -> Error {
    invalid!("id {id} is used where its definition does not dominate")
}

impl Reader<'_> {
    /// The value that stands here for `id`, whose block has closed.
    pub(crate) fn carry(&mut self, id: Id) -> Result<Value> {
        let mut forms = self.flow.carried.forms.remove(&id).unwrap_or_default();
        let mut form = match forms.last() {
            Some(&form) => form,
            None => {
                forms.push(self.first_form(id).ok_or_else(|| not_dominated(id))?);
                forms[0]
            }
        };
        while !self.flow.scopes.is_open(Scope::of(form.block)) {
            form = self.next_form(id, form, &forms)?;
            forms.push(form);
        }
        self.flow.carried.forms.insert(id, forms);
        let entry = self.ids.get_mut(id)?;
        (entry.operand, entry.scope) = (form.value.into(), Scope::of(form.block));
        Ok(form.value)
    }

    fn first_form(&self, id: Id) -> Option<Form> {
        let entry = self.ids.get(id);
        let (value, span) = (entry.operand.value()?, self.flow.scopes.span(entry.scope));
        let defined = match self.module.def(value) {
            ValueDef::Inst(inst) => Time::of(inst),
            ValueDef::Result(construct) => self.flow.carried.constructs[construct].at?,
            ValueDef::Global(_) | ValueDef::BlockParam(_) | ValueDef::FunctionParam(_) => {
                span.opened
            }
        };
        Some(Form {
            value,
            block: span.block?,
            since: defined.max(span.opened),
        })
    }

    /// Takes a value one step out of its closed block.
    fn next_form(&mut self, id: Id, form: Form, forms: &[Form]) -> Result<Form> {
        let module = &self.module;
        let construct = module
            .parent_construct(form.block)
            .ok_or_else(|| not_dominated(id))?;
        let outer = module
            .block_of(construct.inst(module))
            .ok_or_else(|| not_dominated(id))?;
        let closed = self.flow.carried.constructs[construct];
        if let ConstructKind::Loop(target) = construct.kind(module)
            && form.block == target.body(module).block()
        {
            let continuing = target.continuing(module);
            let block = continuing.block();
            let since = self.flow.scopes.span(Scope::of(block)).opened;
            if module.def(form.value) == ValueDef::BlockParam(target.body(module)) {
                return Ok(Form {
                    value: form.value,
                    block,
                    since,
                });
            }
            if closed.at.is_none()
                || matches!(
                    module.terminator(block),
                    Some((_, Terminator::BreakIf { .. }))
                )
            {
                let value = self.carry_through(id, Join::Start(continuing), forms, false)?;
                return Ok(Form {
                    value,
                    block,
                    since,
                });
            }
        }
        let since = closed.at.ok_or_else(|| not_dominated(id))?;
        let value = self.carry_through(id, Join::After(construct), forms, closed.has_flags)?;
        Ok(Form {
            value,
            block: outer,
            since,
        })
    }

    fn carry_through(
        &mut self,
        id: Id,
        join: Join,
        forms: &[Form],
        has_flags: bool,
    ) -> Result<Value> {
        let ty = self.module.type_of(forms[0].value);
        self.flow
            .carried
            .spend(1 + self.module.jumps_to(join).count())?;
        let (scopes, mut is_partial) = (&self.flow.scopes, false);
        let value = self.module.add_join_value(join, ty, |module, edge, _| {
            let time = Time::of(edge);
            let latest = forms[..forms.partition_point(|form| form.since <= time)].last();
            let visible = latest.filter(|form| time < scopes.span(Scope::of(form.block)).closed);
            is_partial |= visible.is_none();
            visible.map_or_else(|| module.undef(ty), |form| form.value)
        });
        match (is_partial, has_flags) {
            (true, false) => Err(not_dominated(id)),
            (true, true) if !self.can_be_phi(ty) => Err(unsupported!(
                "pointer or image {id} leaves a selection whose arms meet before its merge"
            )),
            _ => Ok(value),
        }
    }

    fn can_be_phi(&self, ty: Type) -> bool {
        match self.module.type_kind(ty) {
            TypeKind::Image | TypeKind::Sampler | TypeKind::SampledImage { .. } => false,
            _ => self
                .module
                .storage_class(ty)
                .is_none_or(|it| it == ir_core::StorageClass::PhysicalStorageBuffer),
        }
    }
}
