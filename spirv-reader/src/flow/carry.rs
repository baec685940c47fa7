//! Carries a value to a use that its definition dominates, but whose block does not nest in its own.
//!
//! The value passes through joins: the results of constructs, and the parameters of a continuing
//! block. Their edges were made earlier, so each takes the form that the value had at its own
//! time. A jump may cross constructs, so a join is used only if an edge further out needs it.

use ir_core::hash::FastMap;
use ir_core::{
    Block, Capability, Construct, ConstructKind, IdMap, Inst, InstKind, Join, Module, Op, Opcode,
    Operand, StorageClass, Type, TypeKind, Value, ValueDef, limits,
};
use smallvec::SmallVec;

use super::scopes::{Scopes, Time};
use crate::Error;
use crate::error::{Result, invalid, unsupported};
use crate::ids::{Id, Scope};
use crate::reader::Reader;

/// The longest chain of instructions that is repeated to make a pointer or an image again.
const REPEAT_DEPTH: usize = 64;

/// What stands for the value in one block, from one time on.
#[derive(Clone, Copy)]
struct Form {
    /// `None` until something needs it.
    value: Option<Value>,
    /// Where it comes from, if it is not the definition itself.
    join: Option<Join>,
    block: Block,
    since: Time,
    /// Only while the forms to make are being found.
    is_needed: bool,
}

/// A value's forms, from its definition outwards.
type Forms = SmallVec<[Form; 3]>;

#[derive(Default)]
struct Missing {
    /// Each form's place and its join, outermost first.
    forms: SmallVec<[(usize, Join); 3]>,
    /// An edge lacks the value, so a phi must choose.
    needs_phi: bool,
}

#[derive(Clone, Copy, Default)]
struct Closed {
    at: Option<Time>,
    /// Flags choose what runs after it, so an edge that lacks the value never leads to its use.
    has_flags: bool,
}

#[derive(Default)]
pub(super) struct Carried {
    /// The forms so far of each carried value.
    chains: Vec<Forms>,
    /// The place among `chains` of each value that has stood for an id.
    chain_of: FastMap<Value, usize>,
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

/// The place among `forms` of the one that `edge` sees.
fn form_at(forms: &[Form], edge: Inst, scopes: &Scopes) -> Option<usize> {
    let time = Time::of(edge);
    let latest = forms
        .partition_point(|form| form.since <= time)
        .checked_sub(1)?;
    (time < scopes.span(Scope::of(forms[latest].block)).closed).then_some(latest)
}

impl Reader<'_> {
    /// The value that stands here for `id`, whose block has closed.
    pub(crate) fn carry(&mut self, id: Id) -> Result<Value> {
        let value = self
            .ids
            .get(id)
            .operand
            .value()
            .ok_or_else(|| not_dominated(id))?;
        let Some((carried, block)) = self.carry_value(id, value)? else {
            return self.repeat(id, value, 0);
        };
        let entry = self.ids.get_mut(id)?;
        (entry.operand, entry.scope) = (carried.into(), Scope::of(block));
        Ok(carried)
    }

    /// The value's form in an open block, or `None` if that takes a phi which its type forbids.
    fn carry_value(&mut self, id: Id, value: Value) -> Result<Option<(Value, Block)>> {
        let chain = match self.flow.carried.chain_of.get(&value) {
            Some(&chain) => chain,
            None => {
                let forms = self.first_form(value).ok_or_else(|| not_dominated(id))?;
                let carried = &mut self.flow.carried;
                carried.chain_of.insert(value, carried.chains.len());
                carried.chains.push(forms);
                carried.chains.len() - 1
            }
        };
        let mut forms = std::mem::take(&mut self.flow.carried.chains[chain]);
        let mut form = forms[forms.len() - 1];
        while !self.flow.scopes.is_open(Scope::of(form.block)) {
            form = self.next_form(form).ok_or_else(|| not_dominated(id))?;
            forms.push(form);
        }
        let ty = self.module.type_of(value);
        let missing = self.missing_forms(id, &mut forms)?;
        if !missing.needs_phi || self.can_be_phi(ty) {
            for &(level, join) in missing.forms.iter().rev() {
                let (inner, scopes) = (&forms[..level], &self.flow.scopes);
                let made = self.module.add_join_value(join, ty, |module, edge, _| {
                    match form_at(inner, edge, scopes) {
                        Some(seen) => inner[seen].value.expect("inner forms are made first"),
                        None => module.undef(ty),
                    }
                });
                forms[level].value = Some(made);
            }
        }
        let carried = forms[forms.len() - 1].value;
        self.flow.carried.chains[chain] = forms;
        let keys = carried.map(|carried| (carried, chain));
        self.flow.carried.chain_of.extend(keys);
        Ok(carried.map(|carried| (carried, form.block)))
    }

    fn first_form(&self, value: Value) -> Option<Forms> {
        let module = &self.module;
        let opened = |block| (block, self.flow.scopes.span(Scope::of(block)).opened);
        let (block, since) = match module.def(value) {
            ValueDef::Inst(inst) => (module.block_of(inst)?, Time::of(inst)),
            ValueDef::Result(construct) => (
                module.block_of(construct.inst(module))?,
                self.flow.carried.constructs[construct].at?,
            ),
            ValueDef::BlockParam(block) => opened(block.block()),
            ValueDef::FunctionParam(function) => opened(function.body(module)?),
            ValueDef::Global(_) => return None,
        };
        Some(smallvec::smallvec![Form {
            value: Some(value),
            join: None,
            block,
            since,
            is_needed: false
        }])
    }

    /// The form one step out of the closed block of `form`.
    fn next_form(&self, form: Form) -> Option<Form> {
        let module = &self.module;
        let construct = module.parent_construct(form.block)?;
        if let ConstructKind::Loop(target) = construct.kind(module)
            && form.block == target.body(module).block()
        {
            let (body, continuing) = (target.body(module), target.continuing(module));
            let block = continuing.block();
            let since = self.flow.scopes.span(Scope::of(block)).opened;
            let param = form
                .value
                .filter(|&value| module.def(value) == ValueDef::BlockParam(body));
            let join = param.is_none().then_some(Join::Start(continuing));
            return Some(Form {
                value: param,
                join,
                block,
                since,
                is_needed: false,
            });
        }
        let (block, since) = (
            module.block_of(construct.inst(module))?,
            self.flow.carried.constructs[construct].at?,
        );
        Some(Form {
            value: None,
            join: Some(Join::After(construct)),
            block,
            since,
            is_needed: false,
        })
    }

    /// The forms that the last one takes, and that have no value yet. An earlier use may have
    /// passed one by, on edges that cross its construct.
    fn missing_forms(&mut self, id: Id, forms: &mut [Form]) -> Result<Missing> {
        let mut missing = Missing::default();
        let mut innermost = forms.len() - 1;
        forms[innermost].is_needed = forms[innermost].value.is_none();
        for level in (0..forms.len()).rev() {
            if level < innermost {
                break;
            }
            self.flow.carried.spend(1)?;
            let is_needed = std::mem::take(&mut forms[level].is_needed);
            let Some(join) = forms[level].join.filter(|_| is_needed) else {
                continue;
            };
            missing.forms.push((level, join));
            let has_flags =
                matches!(join, Join::After(it) if self.flow.carried.constructs[it].has_flags);
            for edge in self.module.jumps_to(join) {
                self.flow.carried.spend(1)?;
                match form_at(&forms[..level], edge, &self.flow.scopes) {
                    Some(inner) if forms[inner].value.is_none() => {
                        forms[inner].is_needed = true;
                        innermost = innermost.min(inner);
                    }
                    Some(_) => {}
                    None if has_flags => missing.needs_phi = true,
                    None => return Err(not_dominated(id)),
                }
            }
        }
        Ok(missing)
    }

    fn can_be_phi(&self, ty: Type) -> bool {
        let has = |capability| self.module.capabilities().contains(&capability);
        match (self.module.storage_class(ty), self.module.type_kind(ty)) {
            (Some(StorageClass::PhysicalStorageBuffer), _) => true,
            (Some(StorageClass::StorageBuffer), _)
                if has(Capability::VariablePointersStorageBuffer) =>
            {
                true
            }
            (Some(StorageClass::StorageBuffer | StorageClass::Workgroup), _) => {
                has(Capability::VariablePointers)
            }
            (Some(_), _)
            | (_, TypeKind::Image | TypeKind::Sampler | TypeKind::SampledImage { .. }) => false,
            _ => self.module.type_opcode(ty) != Opcode::TypeAccelerationStructureKHR,
        }
    }

    /// Makes a pointer or an image again here. Flags have come between its definition and its use,
    /// and it can pass through no phi.
    #[cold]
    fn repeat(&mut self, id: Id, value: Value, depth: usize) -> Result<Value> {
        let mut original = value;
        while let Some(source) = self.module.incoming(original).next() {
            original = self.module.arg(source.inst, source.index);
            self.flow.carried.spend(1)?;
        }
        let Some(inst) = self
            .module
            .def_inst(original)
            .filter(|&it| depth < REPEAT_DEPTH && self.can_repeat(it))
        else {
            return Err(unsupported!(
                "pointer or image {id} leaves a selection whose arms meet before its merge"
            ));
        };
        let mut operands = self.module.operands(inst).to_vec();
        self.flow.carried.spend(operands.len())?;
        for operand in &mut operands {
            if let Some(part) = operand.value().filter(|&part| !self.module.is_global(part)) {
                *operand = Operand::Value(match self.carry_value(id, part)? {
                    Some((carried, _)) => carried,
                    None => self.repeat(id, part, depth + 1)?,
                });
            }
        }
        let copy = self.module.create_inst(
            self.module.op(inst),
            self.module.try_type_of(value),
            &operands,
        );
        self.place(copy);
        let result = self.module.results(copy)[0];
        self.module.copy_annotations(original, result, |_| true);
        Ok(result)
    }

    fn can_repeat(&self, inst: Inst) -> bool {
        let class_of = |pointer| self.module.storage_class(self.module.try_type_of(pointer)?);
        match self.module.op(inst) {
            Op::Ordinary(InstKind::Access { .. }) => true,
            Op::Ordinary(InstKind::Load) => {
                self.module.args(inst).next().and_then(class_of)
                    == Some(StorageClass::UniformConstant)
            }
            op => matches!(
                op.opcode(),
                Some(
                    Opcode::CopyObject
                        | Opcode::Image
                        | Opcode::SampledImage
                        | Opcode::ImageTexelPointer
                        | Opcode::UntypedAccessChainKHR
                        | Opcode::UntypedInBoundsAccessChainKHR
                )
            ),
        }
    }
}
