//! From SPIR-V 1.5, Vulkan allows no offsets or strides in the types of private variables.
//!
//! ```text
//! %v:ptr<Function, !Light> = var               %v:ptr<Function, !Light~2> = var
//! store %v, %light                    =>       store %v, (spirv.copy_logical %light)
//! ```
//!
//! Only memory gets the plain types. Values keep theirs, and loads and stores convert.

use ir_core::conventions::{Touch, pointee_of, touch};
use ir_core::hash::FastMap;
use ir_core::{
    Annotation, Builder, Constant, Declaration, Decoration, Inst, InstKind, Module, Op, Opcode,
    Operand, StorageClass, Type, TypeKind, Value,
};

use crate::edit::{decoration_of, result};

/// Deeper than SPIR-V lets structs nest.
const DEEPEST: usize = 256;

type Refusal = &'static str;

fn is_layout(annotation: &Annotation) -> bool {
    use Decoration as D;
    matches!(
        decoration_of(annotation),
        Some(D::Offset | D::ArrayStride | D::MatrixStride | D::RowMajor | D::ColMajor | D::Block)
    )
}

/// The twin with no layout of each type and constant that has been asked for.
#[derive(Default)]
struct Plain {
    types: FastMap<Type, Type>,
    constants: FastMap<Value, Value>,
}

impl Plain {
    fn ty(&mut self, module: &mut Module, ty: Type, depth: usize) -> Result<Type, Refusal> {
        if !matches!(
            module.type_kind(ty),
            TypeKind::Struct | TypeKind::Array { .. }
        ) {
            return Ok(ty);
        } else if let Some(&known) = self.types.get(&ty) {
            return Ok(known);
        } else if depth > DEEPEST {
            return Err("its types nest too deep");
        }
        let mut operands = module.type_operands(ty).to_vec();
        for operand in &mut operands {
            if let Operand::Type(part) = operand {
                *part = self.ty(module, *part, depth + 1)?;
            }
        }
        let mut plain = ty;
        if operands != module.type_operands(ty) || module.annotations(ty).iter().any(is_layout) {
            plain = module.declare_type(module.type_opcode(ty), &operands);
            module.copy_annotations(ty, plain, |it| !is_layout(it));
        }
        self.types.insert(ty, plain);
        Ok(plain)
    }

    /// `ty`, unless it points to private memory that has a layout.
    fn pointer(&mut self, module: &mut Module, ty: Type) -> Result<Type, Refusal> {
        let TypeKind::Pointer {
            class: class @ (StorageClass::Function | StorageClass::Private),
            pointee,
        } = module.type_kind(ty)
        else {
            return Ok(ty);
        };
        Ok(match self.ty(module, pointee, 0)? {
            plain if plain == pointee => ty,
            plain => module.pointer_type(class, plain),
        })
    }

    /// Its type has been through [`Plain::ty`], which bounds the depth.
    fn constant(&mut self, module: &mut Module, value: Value) -> Result<Value, Refusal> {
        let ty = self.ty(module, module.type_of(value), 0)?;
        if ty == module.type_of(value) {
            return Ok(value);
        } else if let Some(&known) = self.constants.get(&value) {
            return Ok(known);
        }
        let plain = match module.constant(value) {
            Some(Constant::Null) => module.null(ty),
            Some(Constant::Undef) => module.undef(ty),
            Some(Constant::Composite(parts)) => {
                let parts = Vec::from_iter(parts.iter().filter_map(|it| it.value()));
                let parts = parts.into_iter().map(|it| self.constant(module, it));
                let parts = parts.collect::<Result<Vec<_>, _>>()?;
                module.composite_constant(ty, &parts)
            }
            _ => return Err("a private variable with a layout starts as a specialized value"),
        };
        self.constants.insert(value, plain);
        Ok(plain)
    }
}

pub(crate) fn strip_layouts(module: &mut Module) -> Result<(), Refusal> {
    let mut plain = Plain::default();
    let mut pointers = FastMap::default();
    for ty in module.all_types() {
        let new = plain.pointer(module, ty)?;
        pointers.extend((new != ty).then_some((ty, new)));
    }
    if pointers.is_empty() {
        return Ok(());
    }
    let globals = module.variables().filter_map(|it| module.def_inst(it));
    for inst in Vec::from_iter(globals.chain(module.walk_functions())) {
        // The type that the memory behind a pointer will have, if that is another.
        let new_contents = |module: &Module, pointer: Value| {
            module.pointee(*pointers.get(&module.try_type_of(pointer)?)?)
        };
        let first = module.args(inst).next();
        let contents = first.and_then(|it| new_contents(module, it));
        match (module.op(inst), contents) {
            (Op::Ordinary(InstKind::Var), _) => {
                let is_changed = new_contents(module, result(module, inst)).is_some();
                if let Some(initializer) = first.filter(|_| is_changed) {
                    let initializer = plain.constant(module, initializer)?;
                    module.set_operand(inst, 0, initializer);
                }
            }
            (Op::Ordinary(InstKind::Load), Some(ty)) => convert_load(module, inst, ty),
            (Op::Ordinary(InstKind::Store), Some(ty)) => {
                let value = module.arg(inst, 1);
                let value = Builder::before(module, inst).apply(Opcode::CopyLogical, ty, value);
                module.set_operand(inst, 1, value);
            }
            (Op::Ordinary(InstKind::Spirv(Opcode::CopyMemory)), _) => {
                let [target, source] = [0, 1].map(|it| module.arg(inst, it));
                let types = [target, source].map(|it| new_contents(module, it));
                if types[0] != types[1] {
                    convert_copy(module, inst, types)?;
                }
            }
            _ => {
                let touches = |(position, arg)| {
                    new_contents(module, arg).is_some()
                        && !matches!(touch(module, inst, position), Touch::None | Touch::Escape)
                };
                if module.args(inst).enumerate().any(touches) {
                    return Err("an extension uses a private variable that has a layout");
                }
            }
        }
    }
    module.redirect(|ty| *pointers.get(&ty).unwrap_or(&ty), |value| value);
    module.retain_declarations(
        |_, it| !matches!(it, Declaration::Type(ty) if pointers.contains_key(&ty)),
    );
    Ok(())
}

fn convert_load(module: &mut Module, load: Inst, plain: Type) {
    let operands = module.operands(load).to_vec();
    let loaded = Builder::before(module, load).emit(InstKind::Load, plain, &operands);
    module.rewrite(load, Opcode::CopyLogical, &[loaded.into()]);
}

/// `types` has the new contents of the target and of the source, of which one stays as it is.
fn convert_copy(module: &mut Module, copy: Inst, types: [Option<Type>; 2]) -> Result<(), Refusal> {
    let &[Operand::Value(target), Operand::Value(source)] = module.operands(copy) else {
        return Err("a copy with memory operands has a private variable with a layout");
    };
    let old = pointee_of(module, target);
    let [to, from] = types.map(|it| it.unwrap_or(old));
    let mut b = Builder::before(module, copy);
    let loaded = b.apply(InstKind::Load, from, source);
    let converted = b.apply(Opcode::CopyLogical, to, loaded);
    module.rewrite(copy, InstKind::Store, &[target.into(), converted.into()]);
    Ok(())
}
