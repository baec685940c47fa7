//! Small edits that several passes make.

use ir_core::{
    Annotation, AnnotationKind, Block, Construct, ConstructKind, Decoration, Function, IdMap, Inst,
    InstKind, Join, Module, Op, Opcode, Operand, Place, Scalar, ScalarKind, Type, Value, ValueDef,
};
use smallvec::SmallVec;

use crate::accounting::{Role, has_unknown_mode, is_pinned, is_transparent};

/// The most edges that one `OpPhi` can have.
pub(crate) const PHI_EDGES: usize = 32_766;

/// No pass nests a construct deeper than this, which leaves room under SPIR-V's 1,023.
pub(crate) const NESTING: usize = 1_000;

/// A join's values and a jump's arguments cost as much to copy as instructions.
pub(crate) fn copy_cost(module: &Module, inst: Inst) -> u64 {
    1 + module.operands(inst).len() as u64 / 16
}

/// The functions that have a body, each with its top block.
pub(crate) fn bodies(module: &Module) -> Vec<(Function, Block)> {
    let functions = module.functions().iter();
    functions
        .filter_map(|&function| Some((function, function.body(module)?)))
        .collect()
}

/// The top blocks of the functions whose code may be rewritten.
pub(crate) fn editable_bodies(module: &Module) -> Vec<Block> {
    if has_unknown_mode(module) {
        return Vec::new();
    }
    let functions = module.functions().iter();
    let editable = functions.filter(|&&function| !is_pinned(module, function));
    editable.filter_map(|it| it.body(module)).collect()
}

/// The results and parameters of `construct` that have a decoration that is on no list.
pub(crate) fn pinned_values(module: &Module, construct: Construct) -> impl Iterator<Item = Value> {
    let blocks = construct.blocks(module).iter();
    let params = blocks.flat_map(|&block| module.block_params(block));
    let values = params.chain(construct.results(module)).copied();
    values.filter(|&value| is_pinned(module, value))
}

/// The result of an instruction that is known to have one.
pub(crate) fn result(module: &Module, inst: Inst) -> Value {
    module.result(inst).expect("the instruction has a result")
}

/// Makes an instruction just before `anchor`, and at the same place in the source.
pub(crate) fn insert_before(
    module: &mut Module,
    anchor: Inst,
    op: impl Into<Op>,
    ty: Option<Type>,
    operands: &[Operand],
) -> Inst {
    let inst = module.create_inst(op, ty, operands);
    module.set_location(inst, module.location(anchor));
    module.insert(Place::Before(anchor), inst);
    inst
}

/// As [`insert_before`], for an instruction with a result, which it returns.
pub(crate) fn emit_before(
    module: &mut Module,
    anchor: Inst,
    op: impl Into<Op>,
    ty: Type,
    operands: &[Operand],
) -> Value {
    let inst = insert_before(module, anchor, op, Some(ty), operands);
    result(module, inst)
}

/// Puts a new instruction with no result in the place of `old`.
pub(crate) fn replace_inst(
    module: &mut Module,
    old: Inst,
    op: impl Into<Op>,
    operands: &[Operand],
) -> Inst {
    let new = insert_before(module, old, op, None, operands);
    module.remove(old);
    new
}

/// Removes all that follows `inst` in its block.
pub(crate) fn remove_after(module: &mut Module, inst: Inst) {
    while let Some(next) = module.next_inst(inst) {
        module.remove(next);
    }
}

/// Whether `block` is a loop's continuing block.
pub(crate) fn is_continuing(module: &Module, block: Block) -> bool {
    module.block_position(block) == 1
        && module
            .parent_construct(block)
            .is_some_and(|parent| is_loop(module, parent))
}

pub(crate) fn is_loop(module: &Module, construct: Construct) -> bool {
    matches!(construct.kind(module), ConstructKind::Loop(_))
}

/// All joins of a construct: the starts of its blocks that have parameters, and then its end.
pub(crate) fn joins(module: &Module, construct: Construct) -> SmallVec<[Join; 3]> {
    let mut joins: SmallVec<_> = match construct.kind(module) {
        ConstructKind::If(_) => SmallVec::new(),
        ConstructKind::Loop(it) => [it.body(module), it.continuing(module)]
            .into_iter()
            .map(Join::Start)
            .collect(),
        ConstructKind::Switch(it) => it.cases(module).map(Join::Start).collect(),
    };
    joins.push(Join::After(construct));
    joins
}

/// The join that `block` starts with, if it is a loop's or a case.
pub(crate) fn start_of(module: &Module, block: Block) -> Option<Join> {
    let position = module.block_position(block);
    Some(Join::Start(
        match module.parent_construct(block)?.kind(module) {
            ConstructKind::If(_) => return None,
            ConstructKind::Loop(it) if position == 0 => it.body(module),
            ConstructKind::Loop(it) => it.continuing(module),
            ConstructKind::Switch(it) => it.case(module, position)?,
        },
    ))
}

/// The operands of the instruction that defines `value`, if its opcode is `opcode`.
#[inline]
pub(crate) fn operands_of(module: &Module, value: Value, opcode: Opcode) -> Option<&[Operand]> {
    let (op, operands) = module.def_op(value)?;
    (op == opcode.into()).then_some(operands)
}

/// As [`operands_of`], if a rule may use them in place of `value`.
pub(crate) fn look_through(module: &Module, value: Value, opcode: Opcode) -> Option<&[Operand]> {
    operands_of(module, value, opcode).filter(|_| is_transparent(module, value))
}

pub(crate) fn decoration_of(annotation: &Annotation) -> Option<Decoration> {
    match annotation.kind() {
        AnnotationKind::Decoration(decoration) => Some(decoration),
        AnnotationKind::Name(_) | AnnotationKind::ExecutionMode(_) => None,
    }
}

fn decorations(module: &Module, value: Value) -> impl Iterator<Item = Decoration> {
    module.annotations(value).iter().filter_map(decoration_of)
}

pub(crate) fn has_decoration(module: &Module, value: Value, which: Decoration) -> bool {
    decorations(module, value).any(|decoration| decoration == which)
}

/// Gives `to` a decoration with no parameters, if `from` has it.
pub(crate) fn inherit(module: &mut Module, from: Value, to: Value, which: Decoration) {
    if has_decoration(module, from, which) {
        module.decorate(to, which, &[]);
    }
}

/// Gives `to` each decoration of `from` that says what an image or sampler is for.
pub(crate) fn inherit_purpose(module: &mut Module, from: Value, to: Value) {
    let purposes = decorations(module, from).filter(|&it| Role::of(it) == Role::Purpose);
    for purpose in Vec::from_iter(purposes) {
        module.decorate(to, purpose, &[]);
    }
}

/// Whether using `new` in place of `old` would lose the promise of `NonUniform`.
pub(crate) fn loses_non_uniform(module: &Module, old: Value, new: Value) -> bool {
    has_decoration(module, old, Decoration::NonUniform)
        && !has_decoration(module, new, Decoration::NonUniform)
        && !module.is_global(new)
}

/// What may stand for `old`, given that it equals `new`: `new` itself, or a copy before `anchor`
/// that is still marked `NonUniform`.
pub(crate) fn stand_in(module: &mut Module, old: Value, new: Value, anchor: Inst) -> Value {
    crate::names::pass_on(module, old, new);
    if !loses_non_uniform(module, old, new) {
        return new;
    }
    let ty = module.type_of(new);
    let copy = emit_before(module, anchor, Opcode::CopyObject, ty, &[new.into()]);
    module.decorate(copy, Decoration::NonUniform, &[]);
    copy
}

/// Makes each negative constant that has become an index unsigned, with the same bits. Such an
/// access is out of bounds either way, but SPIR-V forbids it even where it never runs.
pub(crate) fn unsign_negative_indices(module: &mut Module) {
    let unsigned = |module: &Module, index: Value| {
        let bits = module.constant_bits(index)?;
        let scalar = module.numeric(module.type_of(index))?.scalar;
        let kind = ScalarKind::Uint;
        (scalar.kind == ScalarKind::Sint && scalar.sign_extend(bits) < 0)
            .then_some((Scalar { kind, ..scalar }, bits))
    };
    let chains = module.walk_functions().filter(|&inst| {
        matches!(module.op(inst), Op::Ordinary(InstKind::Access { .. }))
            && module.args(inst).any(|it| unsigned(module, it).is_some())
    });
    for inst in Vec::from_iter(chains) {
        for position in 1..module.operands(inst).len() {
            if let Some((scalar, bits)) = unsigned(module, module.arg(inst, position)) {
                let ty = module.scalar_type(scalar);
                let index = module.scalar_constant(ty, bits);
                module.set_operand(inst, position, index);
            }
        }
    }
}

/// Values that stand for others. A definition comes before its uses, so a walk that applies this
/// to each instruction as it meets it needs no lists of uses.
#[derive(Default)]
pub(crate) struct Substitution(IdMap<Value, Option<Value>>);

impl Substitution {
    pub(crate) fn set(&mut self, old: Value, new: Value) {
        self.0[old] = Some(new);
    }

    #[inline]
    pub(crate) fn resolve(&mut self, value: Value) -> Value {
        let mut end = value;
        while let Some(next) = self.get(end) {
            end = next;
        }
        let mut link = value;
        while let Some(next) = self.get(link) {
            self.0[link] = Some(end);
            link = next;
        }
        end
    }

    #[inline]
    fn get(&self, value: Value) -> Option<Value> {
        self.0[value]
    }

    #[inline]
    pub(crate) fn apply(&mut self, module: &mut Module, inst: Inst) {
        for index in 0..module.operands(inst).len() {
            if let Operand::Value(old) = module.operands(inst)[index]
                && self.get(old).is_some()
            {
                module.set_operand(inst, index, self.resolve(old));
            }
        }
    }

    pub(crate) fn apply_within(&mut self, module: &mut Module, block: Block) {
        for inst in module.walk(block).collect::<Vec<_>>() {
            self.apply(module, inst);
        }
    }
}

/// The blocks that a walk is inside.
#[derive(Default)]
pub(crate) struct Scope(IdMap<Block, bool>);

impl Scope {
    pub(crate) fn enter(&mut self, block: Block) {
        self.0[block] = true;
    }

    pub(crate) fn leave(&mut self, block: Block) {
        self.0[block] = false;
    }

    /// Whether an instruction that the walk has passed has run whenever it gets here.
    pub(crate) fn has_run(&self, module: &Module, inst: Inst) -> bool {
        module.block_of(inst).is_some_and(|block| self.0[block])
    }

    /// Whether a value that the walk has passed can be used here.
    pub(crate) fn sees(&self, module: &Module, value: Value) -> bool {
        match module.def(value) {
            ValueDef::Global(_) | ValueDef::FunctionParam(_) => true,
            ValueDef::Inst(inst) => self.has_run(module, inst),
            ValueDef::Result(construct) => self.has_run(module, construct.inst(module)),
            ValueDef::BlockParam(block) => match block.construct(module).kind(module) {
                ConstructKind::Loop(it) if self.0[it.continuing(module).block()] => true,
                _ => self.0[block.block()],
            },
        }
    }
}
