//! Making composites, and taking them apart.

use super::{Checked, Fault, Kinds, Typing, always, bad_shape, broken, require};
use crate::hash::FastSet;
use crate::{Operand, Type, TypeKind};

/// The component of a shuffle that is undefined.
const UNDEFINED: u32 = u32::MAX;

impl Typing<'_> {
    pub(super) fn construct(&self) -> Checked {
        let module = self.module;
        let TypeKind::Vector { element, count } = module.type_kind(self.result()?) else {
            return self.one_operand_for_each_part();
        };
        let mut components = 0u64;
        for &operand in self.operands {
            let ty = self.type_of(operand)?;
            components += match module.type_kind(ty) {
                TypeKind::Vector {
                    element: own,
                    count,
                } if own == element => count.into(),
                _ if ty == element => 1,
                _ => return Err(broken("each part must be made of the result's components")),
            };
        }
        require(
            components == u64::from(count) && self.operands.len() > 1,
            "two or more parts must add up to the result's number of components",
        )
    }

    pub(super) fn one_operand_for_each_part(&self) -> Checked {
        let (module, result) = (self.module, self.result()?);
        match module.type_kind(result) {
            TypeKind::Vector { .. }
            | TypeKind::Matrix { .. }
            | TypeKind::Array { .. }
            | TypeKind::Struct => {}
            _ => return Err(broken("the result must be a composite of a fixed size")),
        }
        let count = module.part_count(result);
        always(
            count.is_none_or(|count| count == self.operands.len() as u64),
            "there must be one operand for each of the result's parts",
        )?;
        for (index, &operand) in self.operands.iter().enumerate() {
            let fits = module.part_type(result, index as u32) == Some(self.type_of(operand)?);
            always(fits, "each operand must have the type of its part")?;
        }
        Ok(())
    }

    pub(super) fn replicate(&self) -> Checked {
        let (module, result, [part]) = (self.module, self.result()?, self.args()?);
        require(
            module.part_type(result, 0) == Some(part)
                && module.members(result).all(|it| it == part),
            "the operand must have the type of every part",
        )
    }

    /// Checks that `path` leads from `ty` to a `part`. Nothing is known inside an extension's type.
    #[inline]
    fn leads_to(&self, mut ty: Type, path: &[Operand], part: Type) -> Checked {
        let module = self.module;
        always(!path.is_empty(), "there must be an index")?;
        for (step, index) in path.iter().enumerate() {
            let index = index.literal().ok_or_else(bad_shape)?;
            if module.type_kind(ty) == TypeKind::Other {
                let are_literals = path[step..].iter().all(|it| it.literal().is_some());
                return are_literals.then_some(()).ok_or_else(bad_shape);
            }
            let in_bounds = module.part_count(ty).is_none_or(|it| u64::from(index) < it);
            let next = module.part_type(ty, index).filter(|_| in_bounds);
            ty = next.ok_or_else(|| Fault::types(format_args!("there is no part {index}")))?;
        }
        always(ty == part, "the indices lead to a part of another type")
    }

    pub(super) fn extract(&self) -> Checked {
        let ([composite], path) = self.leading()?;
        self.leads_to(composite, path, self.result()?)
    }

    pub(super) fn insert(&self) -> Checked {
        let ([part, composite], path) = self.leading()?;
        let fits = composite == self.result()?;
        always(fits, "the composite must have the result's type")?;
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
        let vector = |ty| match self.module.type_kind(ty) {
            TypeKind::Vector { element, count } => Ok((element, u64::from(count))),
            _ => Err(broken("a shuffle takes and gives vectors")),
        };
        let (result, a, b) = (vector(result)?, vector(a)?, vector(b)?);
        let fits = a.0 == result.0 && b.0 == result.0;
        always(fits, "the vectors must have the result's component type")?;
        let fits = picks.len() as u64 == result.1;
        always(
            fits,
            "there must be one index for each of the result's components",
        )?;
        for pick in picks {
            let pick = pick.literal().ok_or_else(bad_shape)?;
            let fits = u64::from(pick) < a.1 + b.1 || pick == UNDEFINED;
            always(fits, "an index is past the end of both vectors")?;
        }
        Ok(())
    }

    pub(super) fn copy(&self) -> Checked {
        let (result, [arg]) = (self.result()?, self.args()?);
        always(
            arg == result && self.module.type_kind(arg) != TypeKind::Void,
            "the operand must have the result's type, which is not void",
        )
    }

    pub(super) fn copy_logical(&self) -> Checked {
        let (module, result, [arg]) = (self.module, self.result()?, self.args()?);
        always(arg != result, "a logical copy must change the type")?;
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
