//! Gives every number that a module leaves undefined the value of a knob.
//!
//! The executor gives zero for those. So a module that has lost its `sum = 0` would pass, and one that
//! has made something else of an undefined value would fail.

use ir_core::{
    Builder, BuiltIn, Constant, IdMap, Inst, InstKind, Module, Opcode, Operand, Scalar, ScalarKind,
    Scope, Step, StorageClass, Type, TypeKind, Value,
};

use super::{Knobs, Words, at_entry, class_of, functions_of};

/// The values that the knob takes. An integer gets the whole part.
pub(crate) const FILLS: [f32; 4] = [0.0, 5.37, -3.61, 113.19];

/// The most numbers that one store fills, and the most in a variable that is filled at all.
const STORED: u64 = 64;
const PRIVATE: u64 = 1 << 10;
const SHARED: u64 = 1 << 14;
const NESTING: u32 = 16;

/// `AcquireRelease | WorkgroupMemory`
const WORKGROUP_FENCE: u32 = 0x108;

pub(super) fn add(module: &mut Module, code: &[Inst], knobs: Words) {
    let unset = read_before_set(module);
    for &inst in code {
        let result = module.result(inst);
        if let Some(variable) = result.filter(|&it| unset[it] && fits(module, it, PRIVATE)) {
            fill(&mut Builder::after(module, inst), variable, knobs, None);
        }
        replace_undefined_operands(module, inst, knobs);
    }
    let mut is_used = IdMap::<Value, bool>::new();
    let mentioned = code.iter().flat_map(|&it| module.args(it));
    for value in mentioned.chain(module.entry_points()[0].interface.iter().copied()) {
        is_used[value] = true;
    }
    let globals = module.variables().filter(|&it| is_used[it]);
    let globals = Vec::from_iter(globals.filter(|&it| has_no_initializer(module, it)));
    let entry = module.entry_points()[0].function;
    let size = ir_core::conventions::WorkgroupSizes::new(module).of(module, entry);
    let size = size.and_then(|it| it.default_size(module));
    let invocations = size.map(|it| it.into_iter().fold(1, u32::saturating_mul).max(1));
    let (mut b, mut has_shared) = (at_entry(module), false);
    for variable in globals {
        match class_of(&b, variable) {
            Some(StorageClass::Private | StorageClass::Output) if fits(&b, variable, PRIVATE) => {
                fill(&mut b, variable, knobs, None);
            }
            Some(StorageClass::Workgroup)
                if invocations.is_some() && fits(&b, variable, SHARED) =>
            {
                fill(&mut b, variable, knobs, invocations);
                has_shared = true;
            }
            _ => {}
        }
    }
    if has_shared {
        let operands = [Scope::Workgroup.0, Scope::Workgroup.0, WORKGROUP_FENCE];
        let operands = operands.map(|it| Operand::from(b.value(it)));
        b.emit_void(Opcode::ControlBarrier, &operands);
    }
}

fn has_no_initializer(module: &Module, variable: Value) -> bool {
    matches!(module.def_op(variable), Some((op, [])) if op == InstKind::Var.into())
}

/// The local variables that may be read before a store to the whole. Most are not, and need no fill.
fn read_before_set(module: &Module) -> IdMap<Value, bool> {
    let (mut unset, mut is_set) = (IdMap::new(), IdMap::<Value, bool>::new());
    let mut set_in_block: Vec<Vec<Value>> = Vec::new();
    let bodies = functions_of(module).into_iter();
    for step in (bodies.filter_map(|it| it.body(module))).flat_map(|it| module.steps(it)) {
        match step {
            Step::Enter(_) => set_in_block.push(Vec::new()),
            Step::Leave(_) => {
                let ended = set_in_block.pop().unwrap_or_default();
                ended.into_iter().for_each(|it| is_set[it] = false);
            }
            Step::Inst(inst) if !module.is_debug_info(inst) => {
                for (at, arg) in module.args(inst).enumerate() {
                    if is_set[arg] || module.is_global(arg) || !has_no_initializer(module, arg) {
                        continue;
                    } else if at == 0 && module.op(inst) == InstKind::Store.into() {
                        is_set[arg] = true;
                        set_in_block.last_mut().expect("a block is open").push(arg);
                    } else {
                        unset[arg] = true;
                    }
                }
            }
            Step::Inst(_) | Step::End(_) => {}
        }
    }
    unset
}

fn replace_undefined_operands(module: &mut Module, inst: Inst, knobs: Words) {
    // Nothing may stand between a `discard` and its `ret`.
    if (module.prev_inst(inst)).is_some_and(|it| module.op(it) == InstKind::Discard.into()) {
        return;
    }
    for at in 0..module.operands(inst).len() {
        let Some(value) = module.operands(inst)[at].value() else {
            continue;
        };
        let is_undefined = matches!(module.constant(value), Some(Constant::Undef))
            || module
                .def_op(value)
                .is_some_and(|it| it.0 == Opcode::Undef.into());
        if is_undefined && scalars(module, module.type_of(value)).is_some_and(|it| it <= STORED) {
            let ty = module.type_of(value);
            let filled = filled_value(&mut Builder::before(module, inst), ty, knobs);
            module.set_operand(inst, at, filled);
        }
    }
}

/// How many numbers a type has, if it is made of nothing else and is not huge.
pub(super) fn scalars(module: &Module, ty: Type) -> Option<u64> {
    fn count(module: &Module, ty: Type, depth: u32, visits: &mut u64) -> Option<u64> {
        *visits = visits.checked_sub(1)?;
        if let Some(numeric) = module.numeric(ty) {
            return Some(numeric.count.into());
        }
        let depth = depth.checked_sub(1)?;
        match module.type_kind(ty) {
            TypeKind::Struct => (module.members(ty)).try_fold(0, |sum: u64, member| {
                sum.checked_add(count(module, member, depth, visits)?)
            }),
            TypeKind::Array { element, .. }
            | TypeKind::Matrix {
                column: element, ..
            } => {
                let each = count(module, element, depth, visits)?.max(1);
                each.checked_mul(module.part_count(ty)?)
            }
            _ => None,
        }
    }
    count(module, ty, NESTING, &mut { PRIVATE })
}

fn fits(module: &Module, variable: Value, most: u64) -> bool {
    let contents = module.pointee(module.type_of(variable));
    (contents.and_then(|it| scalars(module, it))).is_some_and(|it| it <= most)
}

/// Fills what `pointer` points to. So many `invocations` may share the work.
fn fill(b: &mut Builder<'_>, pointer: Value, knobs: Words, invocations: Option<u32>) {
    let ty = b
        .pointee(b.type_of(pointer))
        .expect("its numbers were counted");
    let count = b.part_count(ty).unwrap_or(0) as u32;
    if scalars(b, ty) <= Some(STORED) {
        let value = filled_value(b, ty, knobs);
        b.store(pointer, value);
    } else if b.type_kind(ty) == TypeKind::Struct {
        for member in 0..count {
            let member = b.access(pointer, member);
            fill(b, member, knobs, invocations);
        }
    } else {
        let step = invocations.unwrap_or(1);
        let first = match invocations {
            Some(_) => b.builtin_input(BuiltIn::LocalInvocationIndex, Scalar::U32),
            None => b.value(0_u32),
        };
        b.for_range(0_u32, count.div_ceil(step), |b, turn| {
            let index = b.mul(turn, step);
            let index = b.add(index, first);
            let index = b.rem(index, count);
            let element = b.access(pointer, index);
            fill(b, element, knobs, None);
        });
    }
}

fn filled_value(b: &mut Builder<'_>, ty: Type, knobs: Words) -> Value {
    if let TypeKind::Scalar(scalar) = b.type_kind(ty) {
        let mut value = knobs.load_float(b, Knobs::FILL_WORD);
        if scalar.kind != ScalarKind::Float {
            value = b.convert(Scalar::I32, value);
        }
        return b.convert(scalar, value);
    }
    let mut parts: Vec<Value> = Vec::new();
    for index in 0..b.part_count(ty).unwrap_or(0) {
        let part = b
            .part_type(ty, index as u32)
            .expect("its parts were counted");
        let previous = parts.last().copied().filter(|&it| b.type_of(it) == part);
        parts.push(previous.unwrap_or_else(|| filled_value(b, part, knobs)));
    }
    b.construct(ty, parts.as_slice())
}
