//! Arrays of textures, samplers and buffers, which become a variable for each element.

use ir_core::hash::FastMap;
use ir_core::{
    Builder, Decoration, Inst, InstKind, Module, Op, Opcode, Operand, Scalar, StorageClass, Type,
    TypeKind, Value,
};

use super::choices::choose_at_uses;
use super::expand::replace;
use crate::Binding;
use crate::resources::{FreeBindings, declared_binding};
use crate::survey::{Survey, class_of, is_handle, pointee_of};

/// The most elements that an index which is not a constant may choose among.
const MOST_OPTIONS: u32 = 64;

/// A bind group has no more bindings than this.
const MOST_ELEMENTS: u64 = 1000;

/// What is refused where an array is left.
pub(crate) const NOT_UNROLLED: &str = "an array of resources that cannot be unrolled: \
    it may have 1000 elements, or 64 if its index is not a constant";

/// `elements` gets each new variable, with its array's binding and its place in the array.
pub(super) fn unroll(
    module: &mut Module,
    survey: &Survey,
    elements: &mut FastMap<Value, (Option<Binding>, u32)>,
) -> bool {
    let arrays = Vec::from_iter(module.variables().filter_map(|it| Array::of(module, it)));
    // What is left of an array that was unrolled once cannot be.
    if !elements.is_empty()
        || !arrays
            .iter()
            .any(|it| survey.globals.contains(&it.variable))
    {
        return false;
    }
    let mut free = FreeBindings::new(module);
    for mut array in arrays {
        // Unused arrays take their bindings too, so that every stage of a pipeline agrees.
        let declared = declared_binding(module, array.variable);
        let binding =
            |index| Some(declared?).map(|it| if index == 0 { it } else { free.next(it.group) });
        array.elements = (0..array.count).map(binding).map(|it| (it, None)).collect();
        array.rewrite_uses(module);
        let made = (0..).zip(&array.elements);
        elements.extend(made.filter_map(|(index, it)| Some((it.1?, (declared, index)))));
    }
    module.forget_uses();
    !elements.is_empty()
}

struct Array {
    variable: Value,
    /// The type of one resource.
    resource: Type,
    count: u32,
    /// The binding of each resource, and its variable once it is used.
    elements: Vec<(Option<Binding>, Option<Value>)>,
}

/// The resources that a pointer or value can stand for.
#[derive(Clone, Copy)]
struct Span {
    first: u32,
    /// What is added to `first` while the shader runs, and the most that it can be.
    offset: Option<(Value, u32)>,
    ty: Type,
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
    fn of(module: &Module, variable: Value) -> Option<Self> {
        let ty = pointee_of(module, variable);
        let (resource, count) = flatten(module, ty)?;
        let is_resource = match class_of(module, variable)? {
            StorageClass::Uniform | StorageClass::StorageBuffer => {
                module.type_kind(resource) == TypeKind::Struct
            }
            class => class == StorageClass::UniformConstant && is_handle(module, resource),
        };
        (is_resource && resource != ty && count > 0).then(|| Self {
            variable,
            resource,
            count,
            elements: Vec::new(),
        })
    }

    fn element(&mut self, module: &mut Module, index: u32) -> Value {
        let (binding, made) = &mut self.elements[index as usize];
        *made.get_or_insert_with(|| {
            let class = class_of(module, self.variable).expect("a variable is a pointer");
            let element = module.add_variable(class, self.resource);
            module.copy_annotations(self.variable, element, |_| true);
            if let Some(name) = module.name(self.variable).filter(|name| !name.is_empty()) {
                let name = format!("{name}_{index}");
                module.set_name(element, &name);
            }
            if let Some(Binding { binding, .. }) = *binding {
                module.decorate(element, Decoration::Binding, &[binding]);
            }
            element
        })
    }

    /// A use that cannot be rewritten stays, and the printer refuses it.
    fn rewrite_uses(&mut self, module: &mut Module) {
        let whole = Span {
            first: 0,
            offset: None,
            ty: pointee_of(module, self.variable),
        };
        let (mut pending, mut passed) = (vec![(self.variable, whole)], Vec::new());
        let mut chosen = Vec::new();
        while let Some((value, span)) = pending.pop() {
            for inst in module.uses(value).into_iter().map(|it| it.inst) {
                let (Some(result), Some((span, rest))) =
                    (module.result(inst), self.step(module, inst, span))
                else {
                    continue;
                };
                if span.ty == self.resource {
                    chosen.extend(self.reach(module, inst, span, &rest));
                } else {
                    pending.push((result, span));
                    passed.push((inst, result));
                }
            }
        }
        for (placeholder, selector, options) in chosen {
            choose_at_uses(module, placeholder, selector, &options);
        }
        for (inst, result) in passed.into_iter().rev() {
            if module.uses(result).is_empty() {
                module.remove(inst);
            }
        }
    }

    /// What an instruction narrows `span` to, and its indices that lead on into a buffer.
    fn step(
        &self,
        module: &mut Module,
        inst: Inst,
        mut span: Span,
    ) -> Option<(Span, Vec<Operand>)> {
        let mut indices = match module.op(inst) {
            Op::Ordinary(InstKind::Access { .. } | InstKind::Spirv(Opcode::CompositeExtract)) => {
                module.operands(inst)[1..].to_vec()
            }
            Op::Ordinary(InstKind::Spirv(Opcode::CopyObject)) => Vec::new(),
            Op::Ordinary(InstKind::Load) if is_handle(module, self.resource) => Vec::new(),
            Op::Ordinary(_) | Op::Terminator(_) => return None,
        };
        while let (TypeKind::Array { element, .. }, Some(&index)) =
            (module.type_kind(span.ty), indices.first())
        {
            let (stride, last) = (
                flatten(module, element)?.1,
                module.part_count(span.ty)? as u32 - 1,
            );
            let known = index
                .literal()
                .map(u64::from)
                .or_else(|| module.constant_bits(index.value()?));
            if let Some(known) = known {
                span.first += stride * known.min(last.into()) as u32;
            } else if last > 0 {
                let mut b = Builder::before(module, inst);
                let (mut offset, mut most) = (index.value()?, stride * last);
                if stride > 1 || span.offset.is_some() {
                    offset = b.convert(Scalar::U32, offset);
                }
                if stride > 1 {
                    offset = b.mul(offset, stride);
                }
                if let Some((earlier, earlier_most)) = span.offset {
                    let earlier = b.convert(Scalar::U32, earlier);
                    (offset, most) = (b.add(earlier, offset), most + earlier_most);
                }
                span.offset = Some((offset, most));
            }
            span.ty = element;
            indices.remove(0);
        }
        span.offset
            .is_none_or(|(_, most)| most < MOST_OPTIONS)
            .then_some((span, indices))
    }

    /// Replaces an instruction that reaches one resource. If that is not known yet, it gives the
    /// value that stands for it, the index, and what the index chooses among.
    fn reach(
        &mut self,
        module: &mut Module,
        inst: Inst,
        span: Span,
        rest: &[Operand],
    ) -> Option<(Value, Value, Vec<Value>)> {
        let ty = module.type_of(module.result(inst)?);
        let indices = span.first..=span.first + span.offset.map_or(0, |(_, most)| most);
        let options = Vec::from_iter(indices.map(|index| self.element(module, index)));
        let b = &mut Builder::before(module, inst);
        let (mut value, mut choice) = (options[0], None);
        if let Some((selector, _)) = span.offset {
            // It has no root, so the printer refuses whatever use is left of it.
            let pointer = b.type_of(value);
            value = b.emit(Opcode::Undef, pointer, &[]);
            choice = Some((value, selector, options));
        }
        if is_handle(b, ty) {
            value = b.load(value);
        } else if !rest.is_empty() {
            value = b.emit(
                InstKind::Access { in_bounds: false },
                ty,
                &[&[value.into()], rest].concat(),
            );
        }
        replace(module, inst, value);
        choice
    }
}
