//! Which variables each pointer into a buffer or workgroup memory may point into.

use ir_core::conventions::{callee_of, class_of, pointee_of};
use ir_core::hash::{FastMap, FastSet};
use ir_core::{
    Declaration, Inst, InstKind, Module, Op, Opcode, StorageClass, Terminator, Type, TypeKind,
    Value,
};
use smallvec::{SmallVec, smallvec};

use super::Goal;
use super::groups::Groups;
use crate::edit::joins;

pub(super) const VARIABLE_POINTERS: &str = "variable pointers";

/// The most variables that one pointer may choose among. Each use has a case for each.
const MOST_ROOTS: usize = 64;

#[derive(Default)]
pub(super) struct Flow {
    roots: FastMap<Value, SmallVec<[Value; 2]>>,
    /// The variables that code names.
    pub(super) named: FastSet<Value>,
    /// Pointers that must be offsets if one of them is: chosen, kept, stepped or compared.
    pub(super) ties: Vec<Tie>,
    /// The pointers that are results or block parameters.
    pub(super) carried: Vec<Value>,
    /// The variables that hold a pointer.
    pub(super) holders: Vec<Value>,
    /// Pointers that go to a function, into other memory or into a composite.
    escapes: Vec<Value>,
}

pub(super) struct Tie {
    pointers: SmallVec<[Value; 2]>,
    /// Whether it is more than a choice.
    pub(super) is_arithmetic: bool,
}

/// For each pointer, those that are made from it.
type Edges = FastMap<Value, SmallVec<[Value; 2]>>;

fn is_followed(module: &Module, ty: Type) -> bool {
    use StorageClass as Class;
    matches!(
        module.type_kind(ty),
        TypeKind::Pointer {
            class: Class::StorageBuffer | Class::Uniform | Class::PushConstant | Class::Workgroup,
            ..
        }
    )
}

fn is_pointer(module: &Module, value: Value) -> bool {
    let ty = module.try_type_of(value);
    ty.is_some_and(|ty| is_followed(module, ty))
}

/// Whether a value is an invocation's variable that holds just one pointer.
pub(super) fn is_holder(module: &Module, value: Value) -> bool {
    module
        .def_inst(value)
        .is_some_and(|it| module.op(it) == InstKind::Var.into())
        && matches!(
            class_of(module, value),
            Some(StorageClass::Function | StorageClass::Private)
        )
        && is_followed(module, pointee_of(module, value))
}

impl Flow {
    pub(super) fn of(module: &Module) -> Self {
        let (mut flow, mut edges) = (Self::default(), Edges::default());
        let globals = module.declarations().iter().filter_map(|&it| match it {
            Declaration::Inst(inst) => Some(inst),
            _ => None,
        });
        for inst in globals.chain(module.walk_functions()) {
            flow.note(module, inst, &mut edges);
        }
        for variable in module.variables().filter(|&it| is_pointer(module, it)) {
            let mut pending = vec![variable];
            while let Some(pointer) = pending.pop() {
                let roots = flow.roots.entry(pointer).or_default();
                if roots.last() == Some(&variable) {
                    continue;
                } else if roots.len() == MOST_ROOTS {
                    flow.escapes.extend([pointer, variable]);
                    continue;
                }
                roots.push(variable);
                pending.extend(edges.get(&pointer).into_iter().flatten());
            }
        }
        flow
    }

    fn note(&mut self, module: &Module, inst: Inst, edges: &mut Edges) {
        let op = module.op(inst);
        for join in op.construct().into_iter().flat_map(|it| joins(module, it)) {
            for &value in module.join_values(join) {
                if is_pointer(module, value) {
                    for edge in module.incoming(value) {
                        let argument = module.arg(edge.inst, edge.index);
                        edges.entry(argument).or_default().push(value);
                    }
                    self.carried.push(value);
                    self.tie(smallvec![value], false);
                }
            }
        }
        let pointers = module.args(inst).filter(|&it| is_pointer(module, it));
        let pointers = SmallVec::<[Value; 2]>::from_iter(pointers);
        if module.is_debug_info(inst) {
            return;
        }
        let variables = pointers.iter().filter(|&&it| module.is_global(it));
        self.named.extend(variables);
        if self.note_holders(module, inst, edges) || pointers.is_empty() {
            return;
        }
        let mut derive = || {
            for &pointer in &pointers {
                edges
                    .entry(pointer)
                    .or_default()
                    .extend(module.result(inst));
            }
        };
        match (op, op.opcode()) {
            (_, Some(Opcode::AccessChain | Opcode::InBoundsAccessChain | Opcode::CopyObject)) => {
                derive();
            }
            (_, Some(Opcode::PtrAccessChain | Opcode::InBoundsPtrAccessChain)) => {
                derive();
                self.tie(pointers, true);
            }
            (_, Some(Opcode::Select)) => {
                derive();
                self.tie(pointers, false);
            }
            (_, Some(Opcode::PtrEqual | Opcode::PtrNotEqual | Opcode::PtrDiff)) => {
                self.tie(pointers, true);
            }
            (_, Some(Opcode::Store)) => {
                let value = module.arg(inst, 1);
                self.escapes
                    .extend(is_pointer(module, value).then_some(value));
            }
            (
                Op::Terminator(Terminator::Return) | Op::Ordinary(InstKind::Call | InstKind::Var),
                _,
            )
            | (
                _,
                Some(
                    Opcode::CompositeConstruct
                    | Opcode::CompositeInsert
                    | Opcode::CompositeConstructReplicateEXT,
                ),
            ) => self.escapes.extend(pointers),
            _ if module.block_of(inst).is_none() => self.escapes.extend(pointers),
            _ => {}
        }
    }

    /// Says whether `inst` declares, loads or stores a variable that holds a pointer.
    fn note_holders(&mut self, module: &Module, inst: Inst, edges: &mut Edges) -> bool {
        let (first, result) = (module.args(inst).next(), module.result(inst));
        let holder = |value: Option<Value>| value.filter(|&it| is_holder(module, it));
        let (from, to) = match (module.op(inst).opcode(), holder(first), holder(result)) {
            (_, _, Some(holder)) => {
                self.holders.push(holder);
                self.tie(smallvec![holder], true);
                (first, result)
            }
            (Some(Opcode::Load), Some(_), _) => (first, result),
            (Some(Opcode::Store), Some(_), _) => (module.args(inst).nth(1), first),
            _ => {
                self.escapes
                    .extend(module.args(inst).filter(|&it| is_holder(module, it)));
                return false;
            }
        };
        if let Some(from) = from {
            edges.entry(from).or_default().extend(to);
        }
        true
    }

    fn tie(&mut self, pointers: SmallVec<[Value; 2]>, is_arithmetic: bool) {
        self.ties.push(Tie {
            pointers,
            is_arithmetic,
        });
    }

    pub(super) fn roots(&self, pointer: Value) -> &[Value] {
        self.roots.get(&pointer).map_or(&[], |it| it)
    }

    pub(super) fn roots_of<'a>(&'a self, tie: &'a Tie) -> impl Iterator<Item = Value> + 'a {
        tie.pointers.iter().flat_map(|&it| self.roots(it)).copied()
    }

    /// A chosen variable that has a pointer which cannot be followed.
    pub(super) fn escaping(&self, groups: &Groups) -> Option<Value> {
        let roots = self.escapes.iter().flat_map(|&it| self.roots(it));
        roots.copied().find(|&it| groups.of(it).is_some())
    }

    /// Whether calls may hide where a pointer that matters comes from or goes.
    pub(super) fn hides_any(&self, groups: &Groups, goal: Goal<'_>) -> bool {
        let matters = |tie: &Tie| {
            tie.is_arithmetic && matches!(goal, Goal::Walks)
                || self.roots_of(tie).any(|it| groups.of(it).is_some())
        };
        self.escaping(groups).is_some() || !self.escapes.is_empty() && self.ties.iter().any(matters)
    }
}

/// Takes pointers out of calls.
pub(super) fn expose(module: &mut Module) {
    let mut holds = FastMap::default();
    let mut holds_pointer = |module: &Module, ty: Type| {
        *holds
            .entry(ty)
            .or_insert_with(|| leads_to_pointer(module, ty))
    };
    crate::inline_calls(module, |module, call| {
        let result = callee_of(module, call).return_type(module);
        let mut types = module
            .args(call)
            .map(|it| module.type_of(it))
            .chain([result]);
        types.any(|ty| holds_pointer(module, ty))
    });
}

fn leads_to_pointer(module: &Module, ty: Type) -> bool {
    let (mut pending, mut seen) = (vec![ty], FastSet::default());
    while let Some(ty) = pending.pop() {
        if is_followed(module, ty) {
            return true;
        } else if seen.insert(ty) {
            pending.extend(module.type_operands(ty).iter().filter_map(|it| it.ty()));
        }
    }
    false
}
