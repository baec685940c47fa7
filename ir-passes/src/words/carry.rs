//! Pointers that are chosen, kept, stepped or compared while the shader runs.
//!
//! Such a pointer is up to three numbers: its offset, its group if it has several, and its buffer
//! if that is one of an array. The offset counts the grains of what it points to, so that for most
//! it is the index of a word.

use ir_core::conventions::{MatrixLayout, MemoryKind, pointee_of};
use ir_core::hash::FastMap;
use ir_core::{
    AnnotationKind, Builder, Decoration, Inst, Module, Opcode, Scalar, StorageClass, Value,
};

use super::flow::VARIABLE_POINTERS;
use super::groups::GroupId;
use super::layout::{Laid, check_grain};
use super::place::{Offset, Packed, Place, Spot, scalar_of};
use super::rewrite::{Outcome, Rewriter};

/// The offset of a null pointer.
const NULL: u32 = u32::MAX;

/// The offset, the group and the buffer, each if it is not known.
pub(super) type Numbers = [Option<Value>; 3];

impl Rewriter<'_> {
    fn groups_of(&self, pointer: Value) -> Vec<GroupId> {
        let roots = self.flow.roots(pointer).iter();
        let mut groups = Vec::from_iter(roots.filter_map(|&it| self.groups.of(it)));
        groups.sort_unstable();
        groups.dedup();
        groups
    }

    /// Which of the three numbers a pointer needs.
    fn needs(&self, groups: &[GroupId]) -> [bool; 3] {
        [
            true,
            groups.len() > 1,
            groups.iter().any(|&it| self.emitter.root(it).is_arrayed),
        ]
    }

    /// Gives `pointer` a place, of the numbers that `number` makes.
    fn rebuild(
        &mut self,
        b: &mut Builder<'_>,
        pointer: Value,
        mut number: impl FnMut(&mut Builder<'_>, usize) -> Value,
    ) -> Outcome<Numbers> {
        let groups = self.groups_of(pointer);
        let ([_, is_chosen, is_arrayed], emitter) = (self.needs(&groups), &mut self.emitter);
        let is_explicit = emitter.root(groups[0]).kind != MemoryKind::Workgroup;
        let laid = Laid::new(pointee_of(b, pointer), is_explicit);
        let extent = emitter
            .plan
            .layouts
            .measure(b, laid)
            .map_err(|_| VARIABLE_POINTERS)?;
        let offset = number(b, 0);
        let selector = is_chosen.then(|| number(b, 1));
        let element = is_arrayed.then(|| number(b, 2));
        let packed = Packed {
            targets: groups
                .iter()
                .map(|&it| emitter.flat_target(b, it, element))
                .collect(),
            selector,
            offset: Offset {
                terms: smallvec::smallvec![(offset, extent.grain)],
                ..Offset::default()
            },
        };
        let place = Place {
            laid,
            spot: Spot::Packed(packed),
            is_non_uniform: b.decoration(pointer, Decoration::NonUniform).is_some(),
        };
        self.places.insert(pointer, place);
        Ok([Some(offset), selector, element])
    }

    /// The three numbers of any pointer into a flat group.
    fn numbers(&mut self, b: &mut Builder<'_>, pointer: Value) -> Outcome<[Value; 3]> {
        if b.constant(pointer).is_some() {
            return Ok([NULL, 0, 0].map(|it| b.value(it)));
        }
        let place = self.places.get(&pointer).ok_or(VARIABLE_POINTERS)?;
        let Spot::Packed(packed) = &place.spot else {
            return Err(VARIABLE_POINTERS);
        };
        let grain = self.emitter.plan.layouts.extent(place.laid).grain;
        let offset = self.emitter.count(b, &packed.offset, grain);
        let group = packed.selector.unwrap_or_else(|| b.value(place.group().0));
        let mut targets = packed.targets.iter();
        let element = match targets.find(|it| self.emitter.root(it.group).is_arrayed) {
            Some(target) => b.convert(Scalar::U32, target.path[0]),
            None => b.value(0u32),
        };
        Ok([offset, group, element])
    }

    /// As [`Self::numbers`], for a pointer that will know no more than its type.
    fn numbers_to_carry(&mut self, b: &mut Builder<'_>, pointer: Value) -> Outcome<[Value; 3]> {
        match self.places.get(&pointer) {
            Some(place) if place.laid.matrix != MatrixLayout::default() => Err(VARIABLE_POINTERS),
            _ => self.numbers(b, pointer),
        }
    }

    /// Gives a result or block parameter its numbers. Their arguments come later.
    pub(super) fn open_join(&mut self, module: &mut Module, pointer: Value) -> Outcome<Numbers> {
        let join = module.join_of(pointer).expect("it is carried");
        let edge = module.edges(join).next().ok_or(VARIABLE_POINTERS)?;
        let numbers = self.rebuild(&mut Builder::before(module, edge), pointer, |b, _| {
            let (ty, zero) = (b.scalar_type(Scalar::U32), b.value(0u32));
            b.add_join_value(join, ty, |_, _, _| zero)
        })?;
        if let (Some(offset), Some(name)) = (numbers[0], module.name(pointer)) {
            let name = name.into_owned();
            module.set_name(offset, &name);
        }
        Ok(numbers)
    }

    pub(super) fn close_join(
        &mut self,
        module: &mut Module,
        pointer: Value,
        numbers: Numbers,
    ) -> Outcome<()> {
        let mut passed = FastMap::default();
        for edge in Vec::from_iter(module.incoming(pointer)) {
            let argument = module.arg(edge.inst, edge.index);
            self.emitter.memo = Default::default();
            let b = &mut Builder::before(module, edge.inst);
            passed.insert(edge.inst, self.numbers_to_carry(b, argument)?);
        }
        for (which, number) in numbers.into_iter().enumerate() {
            for edge in Vec::from_iter(number.into_iter().flat_map(|it| module.incoming(it))) {
                if let Some(passed) = passed.get(&edge.inst) {
                    module.set_operand(edge.inst, edge.index, passed[which]);
                }
            }
        }
        Ok(())
    }

    /// Makes a variable for each number of the pointer that `holder` holds.
    pub(super) fn split_holder(&mut self, b: &mut Builder<'_>, holder: Value) -> Outcome<()> {
        let declaration = b.def_inst(holder).expect("it is a variable");
        let initial = b.args(declaration).next();
        let initial = initial.map(|it| self.numbers_to_carry(b, it)).transpose()?;
        let (needs, word) = (
            self.needs(&self.groups_of(holder)),
            b.scalar_type(Scalar::U32),
        );
        let variables = [0, 1, 2].map(|which| {
            let variable = needs[which].then(|| match b.is_global(holder) {
                true => b.add_variable(StorageClass::Private, word),
                false => Builder::before(b, declaration).var(word),
            })?;
            let operands = Vec::from_iter(initial.map(|it| it[which].into()));
            let inst = b.def_inst(variable)?;
            b.set_operands(inst, &operands);
            b.copy_annotations(holder, variable, |it| {
                matches!(it.kind(), AnnotationKind::Name(_))
            });
            Some(variable)
        });
        self.holders.insert(holder, variables);
        Ok(())
    }

    /// Loads or stores the numbers of a pointer.
    pub(super) fn access_holder(
        &mut self,
        b: &mut Builder<'_>,
        inst: Inst,
        variables: Numbers,
    ) -> Outcome<()> {
        if let Some(pointer) = b.result(inst) {
            let load = |b: &mut Builder<'_>, which: usize| {
                b.load(variables[which].expect("it points where its variable's pointer does"))
            };
            return self.rebuild(b, pointer, load).map(drop);
        }
        let numbers = self.numbers_to_carry(b, b.arg(inst, 1))?;
        for (variable, number) in variables.into_iter().zip(numbers) {
            if let Some(variable) = variable {
                b.store(variable, number);
            }
        }
        Ok(())
    }

    pub(super) fn select(&mut self, b: &mut Builder<'_>, inst: Inst) -> Outcome<()> {
        let [condition, yes, no] = [0, 1, 2].map(|it| b.arg(inst, it));
        let (yes, no) = (
            self.numbers_to_carry(b, yes)?,
            self.numbers_to_carry(b, no)?,
        );
        let pointer = crate::edit::result(b, inst);
        self.rebuild(b, pointer, |b, which| {
            b.select(condition, yes[which], no[which])
        })?;
        Ok(())
    }

    /// The bytes from what a pointer points to, to its neighbour.
    fn stride_of(&self, module: &Module, pointer: Value, laid: Laid) -> Outcome<u32> {
        let extent = self.emitter.plan.layouts.extent(laid);
        let stride = match laid.is_explicit {
            true => module.decoration_literal(module.type_of(pointer), Decoration::ArrayStride),
            false => extent
                .size
                .and_then(|it| it.checked_next_multiple_of(extent.grain)),
        };
        let stride = stride.filter(|&it| it > 0);
        let stride = stride.ok_or("a pointer that steps and has no stride")?;
        check_grain(stride, extent).map(|()| stride)
    }

    /// The place `element` steps from `base`.
    pub(super) fn neighbour(
        &mut self,
        b: &mut Builder<'_>,
        base: Value,
        element: Value,
    ) -> Outcome<Place> {
        let mut place = self.places[&base].clone();
        if b.constant_bits(element) == Some(0) {
            return Ok(place);
        }
        let is_block = b.decoration(place.laid.ty, Decoration::Block).is_some();
        let (Spot::Packed(packed), false) = (&mut place.spot, is_block) else {
            return Err("a pointer that steps from one buffer to the next");
        };
        let stride = self.stride_of(b, base, place.laid)?;
        packed.offset.may_go_back = true;
        self.emitter
            .advance(b, &mut packed.offset, (element, true), stride);
        Ok(place)
    }

    pub(super) fn compare(
        &mut self,
        b: &mut Builder<'_>,
        inst: Inst,
        opcode: Opcode,
    ) -> Outcome<Value> {
        let pointers = [0, 1].map(|it| b.arg(inst, it));
        let (left, right) = (self.numbers(b, pointers[0])?, self.numbers(b, pointers[1])?);
        if opcode == Opcode::PtrDiff {
            let laid = self.places.get(&pointers[0]).ok_or(VARIABLE_POINTERS)?.laid;
            let grain = self.emitter.plan.layouts.extent(laid).grain;
            let grains = self.stride_of(b, pointers[0], laid)? / grain;
            let mut steps = b.apply(Opcode::ISub, Scalar::I32, (left[0], right[0]));
            if grains > 1 {
                steps = b.div(steps, grains.cast_signed());
            }
            let wanted = scalar_of(b, crate::edit::result(b, inst));
            return Ok(b.convert(wanted, steps));
        }
        let mut is_equal = b.eq(left[0], right[0]);
        for which in [1, 2].into_iter().filter(|&it| left[it] != right[it]) {
            let (is_same, is_null) = (b.eq(left[which], right[which]), b.eq(left[0], NULL));
            let agrees = b.or(is_same, is_null);
            is_equal = b.and(is_equal, agrees);
        }
        Ok(if opcode == Opcode::PtrEqual {
            is_equal
        } else {
            b.not(is_equal)
        })
    }
}
