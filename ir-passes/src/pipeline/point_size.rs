//! Stops a vertex shader from setting the size of points, for targets that draw only single pixels.

use ir_core::conventions::{Attributes, class_of, pointee_of};
use ir_core::{
    Builder, BuiltIn, Constant, ExecutionModel, Inst, InstKind, Module, Op, Opcode, StorageClass,
    TypeKind, Value,
};

use crate::accounting::is_pinned;

/// Removes each store to a vertex shader's `PointSize`, and says whether any was of a size other
/// than 1. If none was, it changes nothing.
///
/// Code that reads the size back still gets what it stored. Where a block is stored whole or has
/// an initializer, the size in it becomes 1. An output that another stage has too, or whose pointer
/// is passed on or copied through, is left alone.
pub fn drop_point_size(module: &mut Module) -> bool {
    let others = (module.entry_points().iter()).filter(|it| it.stage != ExecutionModel::Vertex);
    let of_others = ir_core::hash::FastSet::from_iter(others.flat_map(|it| &it.interface).copied());
    let outputs = module.variables().filter(|it| !of_others.contains(it));
    let outputs = Vec::from_iter(outputs.filter_map(|it| Output::of(module, it)));
    let mut changed = false;
    for output in outputs {
        if let Some(accesses) = output.accesses(module) {
            changed |= output.drop(module, &accesses);
        }
    }
    module.forget_uses();
    changed
}

/// A variable that is the point size, or has it as a member.
struct Output {
    variable: Value,
    member: Option<u32>,
}

/// A load or store, with the way to the size within what it moves.
type Access = (Inst, Option<u32>);

impl Output {
    fn of(module: &Module, variable: Value) -> Option<Self> {
        if class_of(module, variable) != Some(StorageClass::Output) || is_pinned(module, variable) {
            return None;
        }
        let (attributes, ty) = (
            Attributes::of_variable(module, variable),
            pointee_of(module, variable),
        );
        let is_size = |it: &Attributes| it.builtin == Some(BuiltIn::PointSize);
        let (member, ty) = match module.type_kind(ty) {
            TypeKind::Struct => {
                let member = attributes.of_members(module, ty).iter().position(is_size)? as u32;
                (Some(member), module.part_type(ty, member)?)
            }
            _ => is_size(&attributes).then_some((None, ty))?,
        };
        (module.numeric(ty) == Some(ir_core::Scalar::F32.vec(1)))
            .then_some(Self { variable, member })
    }

    /// All that loads or stores the size, unless something else may.
    fn accesses(&self, module: &mut Module) -> Option<Vec<Access>> {
        let (mut accesses, mut pending) = (Vec::new(), vec![(self.variable, self.member)]);
        while let Some((pointer, member)) = pending.pop() {
            for inst in module.uses(pointer).into_iter().map(|it| it.inst) {
                match module.op(inst) {
                    Op::Ordinary(InstKind::Load | InstKind::Store)
                        if module.arg(inst, 0) == pointer =>
                    {
                        accesses.push((inst, member));
                    }
                    Op::Ordinary(InstKind::Access { .. } | InstKind::Spirv(Opcode::CopyObject)) => {
                        let result = module.result(inst)?;
                        match module.args(inst).nth(1).map(|it| module.constant_bits(it)) {
                            None => pending.push((result, member)),
                            Some(index) if index == member.map(u64::from) => {
                                pending.push((result, None))
                            }
                            Some(_) => {}
                        }
                    }
                    _ if module.is_debug_info(inst) => {}
                    _ => return None,
                }
            }
        }
        Some(accesses)
    }

    /// The size that the variable starts with, if it is given one. Zero counts as none, since a
    /// device raises it to its least.
    fn initial(&self, module: &Module) -> Option<Value> {
        let whole = module.args(module.def_inst(self.variable)?).next()?;
        let size = match (self.member, module.constant(whole)) {
            (None, _) => whole,
            (Some(member), Some(Constant::Composite(parts))) => parts[member as usize].value()?,
            (Some(_), _) => return None,
        };
        let is_unset = matches!(
            module.constant(size),
            Some(Constant::Null | Constant::Undef | Constant::Scalar(0))
        );
        (!is_unset).then_some(size)
    }

    fn drop(&self, module: &mut Module, accesses: &[Access]) -> bool {
        let is_one = |size| module.constant_bits(size) == Some(1f32.to_bits().into());
        let is_load = |it: &Access| module.op(it.0) == InstKind::Load.into();
        let initial = self.initial(module);
        if initial.is_none_or(is_one)
            && accesses
                .iter()
                .all(|it| is_load(it) || is_one(module.arg(it.0, 1)))
        {
            return false;
        }
        let kept = accesses.iter().any(is_load).then(|| {
            let ty = module.scalar_type(ir_core::Scalar::F32);
            let kept = module.add_variable(StorageClass::Private, ty);
            module.set_name(kept, "point_size");
            if let Some((size, declaration)) = initial.zip(module.def_inst(kept)) {
                module.set_operands(declaration, &[size.into()]);
            }
            kept
        });
        if initial.is_some() {
            self.reset_initializer(module);
        }
        for &access in accesses {
            redirect(module, access, kept);
        }
        if kept.is_some() {
            module.complete_interfaces();
        }
        true
    }

    fn reset_initializer(&self, module: &mut Module) {
        let declaration = module
            .def_inst(self.variable)
            .expect("a variable is declared");
        let (whole, mut value) = (module.arg(declaration, 0), module.value(1f32));
        if let (Some(member), Some(Constant::Composite(parts))) =
            (self.member, module.constant(whole))
        {
            let mut parts = Vec::from_iter(parts.iter().filter_map(|it| it.value()));
            parts[member as usize] = value;
            value = module.composite_constant(module.type_of(whole), &parts);
        }
        module.set_operand(declaration, 0, value);
    }
}

/// Makes a load or store use `kept` for the size. There is such a variable if anything loads.
fn redirect(module: &mut Module, (inst, member): Access, kept: Option<Value>) {
    match (module.result(inst), member, kept) {
        (None, None, None) => module.remove(inst),
        (_, None, Some(kept)) => {
            let stored = module.args(inst).nth(1);
            let operands = Vec::from_iter([kept].into_iter().chain(stored).map(Into::into));
            module.set_operands(inst, &operands);
        }
        (None, Some(member), _) => {
            let block = module.arg(inst, 1);
            let mut b = Builder::before(module, inst);
            if let Some(kept) = kept {
                let size = b.extract(block, &[member]);
                b.store(kept, size);
            }
            let block = b.with_part(block, &[member], 1f32);
            b.set_operand(inst, 1, block);
        }
        (Some(_), Some(member), Some(kept)) => {
            let pointer = module.arg(inst, 0);
            let mut b = Builder::before(module, inst);
            let (block, size) = (b.load(pointer), b.load(kept));
            let block = b.with_part(block, &[member], size);
            b.rewrite(inst, InstKind::Spirv(Opcode::CopyObject), &[block.into()]);
        }
        (Some(_), _, None) => unreachable!("a load makes the variable"),
    }
}
