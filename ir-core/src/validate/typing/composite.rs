//! Making composites, and taking them apart.

use super::{Checked, Fault, Kinds, Typing, any_of, bad_shape, broken, require};
use crate::hash::FastSet;
use crate::{Capability, Opcode, Operand, Type, TypeKind};

/// The component of a shuffle that is undefined.
const UNDEFINED: u32 = u32::MAX;

impl Typing<'_> {
    /// As [`Module::part_type`](crate::Module::part_type), and also for extensions' types.
    #[inline]
    pub(super) fn part_type(&self, ty: Type, index: u32) -> Option<Type> {
        let module = self.module;
        module
            .part_type(ty, index)
            .or_else(|| match module.type_opcode(ty) {
                any_of!(
                    TypeVectorIdEXT TypeCooperativeMatrixKHR TypeCooperativeMatrixNV
                    TypeNodePayloadArrayAMDX
                ) => module.type_operands(ty).first()?.ty(),
                _ => None,
            })
    }

    /// As [`Module::part_count`](crate::Module::part_count), and also for long vectors.
    #[inline]
    fn part_count(&self, ty: Type) -> Option<u64> {
        let module = self.module;
        module
            .part_count(ty)
            .or_else(|| match module.type_operands(ty) {
                &[_, Operand::Value(count)]
                    if module.type_opcode(ty) == Opcode::TypeVectorIdEXT =>
                {
                    module.constant_bits(count)
                }
                _ => None,
            })
    }

    pub(super) fn construct(&self) -> Checked {
        let result = self.result()?;
        let Some(element) = self.component(result) else {
            return self.one_operand_for_each_part();
        };
        // glslang gives no parts where specialization decides the length, and `spirv-val` agrees.
        if self.operands.is_empty() && self.module.type_opcode(result) == Opcode::TypeVectorIdEXT {
            return Ok(());
        }
        let mut components = Some(0u64);
        for &operand in self.operands {
            let ty = self.type_of(operand)?;
            let count = match ty == element {
                true => Some(1),
                false if self.component(ty) == Some(element) => self.part_count(ty),
                false => return Err(broken("each part must be made of the result's components")),
            };
            components = components.zip(count).map(|(a, b)| a.saturating_add(b));
        }
        let is_long = || {
            self.module.type_opcode(result) == Opcode::TypeVectorIdEXT
                || self
                    .module
                    .capabilities()
                    .contains(&Capability::LongVectorEXT)
        };
        require(
            components
                .zip(self.part_count(result))
                .is_none_or(|(a, b)| a == b)
                && (self.operands.len() > 1 || self.operands.len() == 1 && is_long()),
            "two or more parts must add up to the result's number of components",
        )
    }

    pub(super) fn one_operand_for_each_part(&self) -> Checked {
        let result = self.result()?;
        let count = match self.module.type_opcode(result) {
            any_of!(TypeVector TypeVectorIdEXT TypeMatrix TypeArray TypeStruct) => {
                self.part_count(result)
            }
            // One value fills it.
            any_of!(TypeCooperativeMatrixKHR TypeCooperativeMatrixNV) => Some(1),
            // Its parts are tensors of a lower rank, which nothing here looks into.
            Opcode::TypeTensorARM => return self.all_values(),
            _ => return Err(broken("the result must be a composite of a fixed size")),
        };
        require(
            count.is_none_or(|count| count == self.operands.len() as u64),
            "there must be one operand for each of the result's parts",
        )?;
        for (index, &operand) in self.operands.iter().enumerate() {
            let fits = self.part_type(result, index as u32) == Some(self.type_of(operand)?);
            require(fits, "each operand must have the type of its part")?;
        }
        Ok(())
    }

    fn all_values(&self) -> Checked {
        self.operands
            .iter()
            .try_for_each(|&it| self.type_of(it).map(drop))
    }

    pub(super) fn replicate(&self) -> Checked {
        let (module, result, [part]) = (self.module, self.result()?, self.args()?);
        match module.type_opcode(result) {
            Opcode::TypeTensorARM => return Ok(()),
            any_of!(TypeRuntimeArray TypeNodePayloadArrayAMDX) => {
                return Err(broken("the result must be a composite of a fixed size"));
            }
            _ => {}
        }
        require(
            self.part_type(result, 0) == Some(part) && module.members(result).all(|it| it == part),
            "the operand must have the type of every part",
        )
    }

    /// Checks that `path` leads from `ty` to a `part`.
    #[inline]
    fn leads_to(&self, mut ty: Type, path: &[Operand], part: Type) -> Checked {
        require(!path.is_empty(), "there must be an index")?;
        for index in path {
            let index = index.literal().ok_or_else(bad_shape)?;
            let in_bounds = match self.part_count(ty) {
                Some(count) => u64::from(index) < count,
                None => self.module.type_opcode(ty) != Opcode::TypeRuntimeArray,
            };
            let next = self.part_type(ty, index).filter(|_| in_bounds);
            ty = next.ok_or_else(|| Fault::types(format_args!("there is no part {index}")))?;
        }
        require(ty == part, "the indices lead to a part of another type")
    }

    pub(super) fn extract(&self) -> Checked {
        let ([composite], path) = self.leading()?;
        self.leads_to(composite, path, self.result()?)
    }

    pub(super) fn insert(&self) -> Checked {
        let ([part, composite], path) = self.leading()?;
        let fits = composite == self.result()?;
        require(fits, "the composite must have the result's type")?;
        self.leads_to(composite, path, part)
    }

    pub(super) fn extract_dynamic(&self) -> Checked {
        let (result, [vector, index]) = (self.result()?, self.args()?);
        self.scalar("the index", index, Kinds::INT)?;
        let fits = self.component(vector) == Some(result);
        require(fits, "the result must be a component of the vector")
    }

    pub(super) fn insert_dynamic(&self) -> Checked {
        let (result, [vector, component, index]) = (self.result()?, self.args()?);
        self.scalar("the index", index, Kinds::INT)?;
        require(
            vector == result && self.component(vector) == Some(component),
            "the operands must be a vector of the result's type, and a component of it",
        )
    }

    pub(super) fn shuffle(&self) -> Checked {
        let (result, ([a, b], picks)) = (self.result()?, self.leading()?);
        let vector = |ty| match self.component(ty) {
            Some(element) => Ok((element, self.part_count(ty))),
            None => Err(broken("a shuffle takes and gives vectors")),
        };
        let (result, a, b) = (vector(result)?, vector(a)?, vector(b)?);
        let fits = a.0 == result.0 && b.0 == result.0;
        require(fits, "the vectors must have the result's component type")?;
        let fits = result.1.is_none_or(|count| count == picks.len() as u64);
        require(
            fits,
            "there must be one index for each of the result's components",
        )?;
        let end = a.1.zip(b.1).map(|(a, b)| a.saturating_add(b));
        for pick in picks {
            let pick = pick.literal().ok_or_else(bad_shape)?;
            let fits = end.is_none_or(|end| u64::from(pick) < end) || pick == UNDEFINED;
            require(fits, "an index is past the end of both vectors")?;
        }
        Ok(())
    }

    pub(super) fn copy(&self) -> Checked {
        let (result, [arg]) = (self.result()?, self.args()?);
        require(
            arg == result && self.module.type_kind(arg) != TypeKind::Void,
            "the operand must have the result's type, which is not void",
        )
    }

    pub(super) fn copy_logical(&self) -> Checked {
        let (module, result, [arg]) = (self.module, self.result()?, self.args()?);
        require(arg != result, "a logical copy must change the type")?;
        let (mut seen, mut pending) = (FastSet::default(), vec![(arg, result)]);
        while let Some((a, b)) = pending.pop() {
            if a == b || !seen.insert((a, b)) {
                continue;
            }
            let same_count = module.part_count(a) == module.part_count(b);
            match (module.type_kind(a), module.type_kind(b)) {
                (TypeKind::Array { element: a, .. }, TypeKind::Array { element: b, .. })
                    if same_count =>
                {
                    pending.push((a, b));
                }
                (TypeKind::Struct, TypeKind::Struct) if same_count => {
                    pending.extend(module.members(a).zip(module.members(b)));
                }
                _ => return Err(Fault::types("the two types must have the same parts")),
            }
        }
        Ok(())
    }
}
