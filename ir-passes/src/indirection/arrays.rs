//! Arrays of textures, samplers and buffers, which become a variable for each element.
//!
//! ```text
//! %t:ptr<UniformConstant, array<I, 2u>> = var @Binding(1)       %t_0:ptr<UniformConstant, I> = var @Binding(1)
//! %p = access %t, 1u                                       =>   %t_1:ptr<UniformConstant, I> = var @Binding(633)
//! %1 = load %p                                                  %1 = load %t_1
//! ```

use std::collections::BTreeMap;

use ir_core::conventions::{class_of, is_handle, pointee_of};
use ir_core::hash::FastSet;
use ir_core::{
    Builder, Decoration, Inst, InstKind, Module, Op, Opcode, Operand, Scalar, StorageClass, Type,
    TypeKind, Value,
};

use super::branch::{MOST_INSTRUCTIONS, Uses};
use super::{FreeBindings, Made};
use crate::accounting::is_pinned;
use crate::dead::unlist_variables;
use crate::edit::{bodies, decoration_of, inherit_purpose, result};
use crate::lower::{renew_sampled_images, replace};
use crate::{Binding, Error, ErrorKind, debug};

/// The most elements that an index which is not a constant may choose among.
const MOST_OPTIONS: u32 = 64;

/// No pipeline takes more separate resources than this in one set.
const MOST_ELEMENTS: u64 = 1000;

/// Where [`split_resource_arrays`] binds elements, and how long an array with no length is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct ArrayOptions {
    offset: u32,
    stride: u32,
    length: Option<u32>,
}

impl Default for ArrayOptions {
    fn default() -> Self {
        Self {
            offset: DEFAULT_ELEMENT_OFFSET,
            stride: DEFAULT_ELEMENT_STRIDE,
            length: None,
        }
    }
}

/// The default of [`ArrayOptions::with_offset`].
pub const DEFAULT_ELEMENT_OFFSET: u32 = 600;

/// The default of [`ArrayOptions::with_stride`].
pub const DEFAULT_ELEMENT_STRIDE: u32 = 32;

impl ArrayOptions {
    /// Element `e` of the array at binding `b` goes to `offset + stride * b + e`. The default is 600.
    #[must_use]
    pub fn with_offset(mut self, offset: u32) -> Self {
        self.offset = offset;
        self
    }

    /// The stride in that sum. The default is 32.
    #[must_use]
    pub fn with_stride(mut self, stride: u32) -> Self {
        self.stride = stride;
        self
    }

    /// Takes each array that has no length to have this one. By default those stay.
    #[must_use]
    pub fn with_length(mut self, length: u32) -> Self {
        self.length = Some(length);
        self
    }
}

/// Where an element of an array of resources is bound.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct SplitElement {
    /// The array's binding.
    pub array: Binding,
    /// The element's index. Those of an array of arrays are counted straight through.
    pub index: u32,
    /// The element's binding.
    pub element: Binding,
}

/// Gives each element that is used of an array of resources a variable of its own, and says where
/// they are bound. Where an index is not a constant, each use becomes a `Switch`.
///
/// Element 0 keeps the array's binding. The others go where `options` says, or if that is taken
/// to the next binding that is free. An array stays whole if it has more than 1,000 elements, if
/// one index chooses among more than 64, or if it is passed, stored or chosen whole. So does one
/// whose element is passed to a function with a `NonUniform` index: inline first.
///
/// # Errors
///
/// If the switches would take the module past 2²⁰ instructions.
pub fn split_resource_arrays(
    original: &mut Module,
    options: &ArrayOptions,
) -> Result<Vec<SplitElement>, Error> {
    let length = |_: &Module, _| options.length;
    if (original.variables()).all(|it| Array::of(original, it, &length).is_none()) {
        return Ok(Vec::new());
    }
    let mut module = original.clone();
    let made = split_arrays_unbound(&mut module, &length)?;
    let mut free = FreeBindings::of(&module);
    // Arrays that share a binding share those of their elements.
    let mut places = BTreeMap::new();
    for it in &made {
        let Some((array, index)) = Binding::of(&module, it.source).zip(it.element) else {
            continue;
        };
        let place = places.entry((array, index)).or_insert_with(|| {
            let start = options.stride.saturating_mul(array.binding);
            let binding = start.saturating_add(options.offset).saturating_add(index);
            match index {
                0 => array,
                _ => free.take(Binding { binding, ..array }),
            }
        });
        place.assign_to(&mut module, it.variable);
    }
    let arrays = FastSet::from_iter(made.iter().map(|it| it.source));
    debug::forget_globals(&mut module, |it| {
        it.value().is_some_and(|it| arrays.contains(&it))
    });
    unlist_variables(&mut module, |it| arrays.contains(&it));
    *original = module;
    let split = |((array, index), element)| SplitElement {
        array,
        index,
        element,
    };
    Ok(places.into_iter().map(split).collect())
}

/// As [`split_resource_arrays`], but the arrays stay declared, and `length` is asked of each that
/// has none.
///
/// # Errors
///
/// The same, and the module is then no longer valid.
pub fn split_arrays_unbound(
    module: &mut Module,
    length: &dyn Fn(&Module, Value) -> Option<u32>,
) -> Result<Vec<Made>, Error> {
    let arrays = Vec::from_iter(
        module
            .variables()
            .filter_map(|it| Array::of(module, it, length)),
    );
    let (mut made, mut has_switches) = (Vec::new(), false);
    for mut array in arrays {
        let Some(plan) = array.plan(module) else {
            continue;
        };
        has_switches |= plan.reaches.iter().any(|it| !it.span.terms.is_empty());
        array.rewrite(module, plan)?;
        made.extend(array.elements.iter().map(|(&index, &variable)| Made {
            variable,
            source: array.variable,
            element: Some(index),
        }));
    }
    module.forget_uses();
    if has_switches {
        for (_, body) in bodies(module) {
            renew_sampled_images(module, body);
        }
    }
    super::list_beside_sources(module, &made);
    Ok(made)
}

struct Array {
    variable: Value,
    /// The type of one resource.
    resource: Type,
    /// The length that the caller gives it, if its type has none.
    given_length: Option<u32>,
    /// The variable of each resource that is used.
    elements: BTreeMap<u32, Value>,
}

/// The resources that a pointer or value can stand for.
#[derive(Clone)]
struct Span {
    first: u32,
    /// What is added to `first` while the shader runs: operands of instructions, each times a stride.
    terms: Vec<(Inst, usize, u32)>,
    /// The most that they can add.
    most: u32,
    ty: Type,
}

/// An instruction that gets down to one resource.
struct Reach {
    inst: Inst,
    span: Span,
    /// Where its operands start that lead on into a buffer.
    rest: usize,
}

/// All that is done with an array.
#[derive(Default)]
struct Plan {
    reaches: Vec<Reach>,
    /// The instructions that lead to those, and their debug information.
    passed: Vec<Inst>,
}

/// The type inside nested arrays, and how many of it they hold.
fn flatten(module: &Module, mut ty: Type) -> Option<(Type, u32)> {
    let mut count = 1u64;
    while let TypeKind::Array { element, .. } = module.type_kind(ty) {
        count = count
            .checked_mul(module.part_count(ty)?)
            .filter(|&it| it <= MOST_ELEMENTS)?;
        ty = element;
    }
    Some((ty, count as u32))
}

impl Array {
    fn of(
        module: &Module,
        variable: Value,
        length: &dyn Fn(&Module, Value) -> Option<u32>,
    ) -> Option<Self> {
        let ty = pointee_of(module, variable);
        let (inner, given_length) = match module.type_kind(ty) {
            TypeKind::RuntimeArray { element } => (element, Some(length(module, variable)?)),
            TypeKind::Array { .. } => (ty, None),
            _ => return None,
        };
        let (resource, count) = flatten(module, inner)?;
        let is_resource = match class_of(module, variable)? {
            StorageClass::Uniform | StorageClass::StorageBuffer => {
                module.type_kind(resource) == TypeKind::Struct
            }
            class => class == StorageClass::UniformConstant && is_handle(module, resource),
        };
        let count = u64::from(count) * u64::from(given_length.unwrap_or(1));
        let is_own = !is_pinned(module, variable)
            && module
                .decoration(variable, Decoration::LinkageAttributes)
                .is_none();
        (is_resource && is_own && (1..=MOST_ELEMENTS).contains(&count)).then(|| Self {
            variable,
            resource,
            given_length,
            elements: BTreeMap::new(),
        })
    }

    /// `None` if a use cannot be rewritten, and then none is.
    fn plan(&self, module: &mut Module) -> Option<Plan> {
        let whole = Span {
            first: 0,
            terms: Vec::new(),
            most: 0,
            ty: pointee_of(module, self.variable),
        };
        let (mut pending, mut plan) = (vec![(self.variable, whole)], Plan::default());
        while let Some((value, span)) = pending.pop() {
            for inst in module.uses(value).into_iter().map(|it| it.inst) {
                if module.is_debug_info(inst) {
                    plan.passed.extend(module.block_of(inst).map(|_| inst));
                    continue;
                }
                module.block_of(inst)?;
                let reach = self.step(module, inst, span.clone())?;
                if reach.span.ty != self.resource {
                    pending.push((result(module, inst), reach.span));
                    plan.passed.push(inst);
                    continue;
                } else if !reach.span.terms.is_empty() {
                    Uses::of(module, result(module, inst))?;
                }
                plan.reaches.push(reach);
            }
        }
        Some(plan)
    }

    /// What an instruction narrows `span` to.
    fn step(&self, module: &Module, inst: Inst, mut span: Span) -> Option<Reach> {
        let operands = module.operands(inst);
        let end = match module.op(inst) {
            Op::Ordinary(InstKind::Access { .. } | InstKind::Spirv(Opcode::CompositeExtract)) => {
                operands.len()
            }
            Op::Ordinary(InstKind::Spirv(Opcode::CopyObject)) => 1,
            Op::Ordinary(InstKind::Load) if is_handle(module, self.resource) => 1,
            Op::Ordinary(_) | Op::Terminator(_) => return None,
        };
        let mut rest = 1;
        while rest < end && span.ty != self.resource {
            let (element, count, is_given) = match module.type_kind(span.ty) {
                TypeKind::Array { element, .. } => (element, module.part_count(span.ty)?, false),
                TypeKind::RuntimeArray { element } => (element, self.given_length?.into(), true),
                _ => return None,
            };
            let (stride, last) = (flatten(module, element)?.1, count - 1);
            let index = operands[rest];
            match (index.literal().map(u64::from)).or_else(|| module.constant_bits(index.value()?))
            {
                // The length that was given is too short for this shader.
                Some(known) if known > last && is_given => return None,
                Some(known) => span.first += stride * known.min(last) as u32,
                None if last > 0 => {
                    span.terms.push((inst, rest, stride));
                    span.most += stride * last as u32;
                }
                None => {}
            }
            (span.ty, rest) = (element, rest + 1);
        }
        let rest = if rest < end { rest } else { operands.len() };
        (span.most < MOST_OPTIONS).then_some(Reach { inst, span, rest })
    }

    fn rewrite(&mut self, module: &mut Module, plan: Plan) -> Result<(), Error> {
        let choices = Vec::from_iter(plan.reaches.iter().filter_map(|it| self.reach(module, it)));
        plan.passed.into_iter().for_each(|it| module.remove(it));
        for (stand_in, options) in choices {
            // The index may itself be read from this array, so it is only looked up now.
            let (reference, selector) = (result(module, stand_in), module.arg(stand_in, 0));
            if !Uses::of(module, reference).is_some_and(|it| it.branch(module, selector, &options))
            {
                return Err(ErrorKind::Unsupported.because(format_args!(
                    "splitting the arrays of resources takes more than {MOST_INSTRUCTIONS} instructions"
                )));
            }
        }
        Ok(())
    }

    /// Replaces an instruction that reaches one resource. If that is not known yet, it gives the
    /// instruction that stands for it and holds the index, and what the index chooses among.
    fn reach(&mut self, module: &mut Module, reach: &Reach) -> Option<(Inst, Vec<Value>)> {
        let Reach {
            inst,
            ref span,
            rest,
        } = *reach;
        let ty = module.type_of(result(module, inst));
        let indices = span.first..=span.first + span.most;
        let options = Vec::from_iter(indices.map(|index| self.element(module, index)));
        for &option in &options {
            inherit_purpose(module, result(module, inst), option);
        }
        let b = &mut Builder::before(module, inst);
        let (mut value, mut choice) = (options[0], None);
        if let Some(selector) = offset(b, &span.terms) {
            let pointer = b.type_of(value);
            value = b.emit(Opcode::CopyObject, pointer, &[selector.into()]);
            choice = b.def_inst(value).map(|it| (it, options));
        }
        let rest = &b.operands(inst)[rest..];
        if is_handle(b, ty) {
            value = b.load(value);
        } else if !rest.is_empty() || ty != b.type_of(value) {
            let operands = [&[Operand::Value(value)], rest].concat();
            value = b.emit(InstKind::Access { in_bounds: false }, ty, &operands);
        }
        replace(module, inst, value);
        choice
    }

    fn element(&mut self, module: &mut Module, index: u32) -> Value {
        let array = self.variable;
        *self.elements.entry(index).or_insert_with(|| {
            let class = class_of(module, array).expect("a variable is a pointer");
            let element = module.add_variable(class, self.resource);
            let is_kept = |it: &_| decoration_of(it) != Some(Decoration::Binding);
            module.copy_annotations(array, element, is_kept);
            if let Some(name) = module.name(array).filter(|name| !name.is_empty()) {
                let name = format!("{name}_{index}");
                module.set_name(element, &name);
            }
            let attachment = Decoration::InputAttachmentIndex;
            if let Some(first) = module.decoration_literal(array, attachment) {
                module.decorate(element, attachment, &[first.saturating_add(index)]);
            }
            element
        })
    }
}

/// The sum of a span's terms, if it has any.
fn offset(b: &mut Builder<'_>, terms: &[(Inst, usize, u32)]) -> Option<Value> {
    let mut sum = None;
    for &(inst, position, stride) in terms {
        let mut term = b.arg(inst, position);
        if stride > 1 || terms.len() > 1 {
            term = b.convert(Scalar::U32, term);
        }
        if stride > 1 {
            term = b.mul(term, stride);
        }
        sum = Some(sum.map_or(term, |sum| b.add(sum, term)));
    }
    sum
}
