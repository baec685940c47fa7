//! Where a reference comes from, and what an instruction does through one.
//!
//! A *reference* is a pointer, or a handle such as an image or a sampler. Its *root* is the value
//! that it was first derived from: a variable, a parameter, or something chosen at run time.

use smallvec::SmallVec;

use super::{Family, ImageAction, ImageOp};
use crate::{BuiltinFn, IdMap, Inst, InstKind, Module, Op, Opcode, StorageClass, Value};

/// The reference that `reference` is derived from in one step, so that it refers to the same
/// resource or memory, or to a part of it. A sampled image is derived from its image.
#[inline]
pub fn base_of(module: &Module, reference: Value) -> Option<Value> {
    let inst = module.def_inst(reference)?;
    let base = module.args(inst).next()?;
    let is_derived = match module.op(inst).opcode()? {
        Opcode::CopyObject | Opcode::SampledImage | Opcode::Image | Opcode::ImageTexelPointer => {
            true
        }
        // Nothing can store there, so what is loaded is the variable's own resource.
        Opcode::Load => {
            let class = module.storage_class(module.type_of(base));
            class == Some(StorageClass::UniformConstant)
        }
        opcode => Family::of(opcode) == Family::AccessChain,
    };
    is_derived.then_some(base)
}

/// The sampler that `OpSampledImage` made a sampled image with. A combined one has none.
#[inline]
pub fn sampler_in(module: &Module, mut image: Value) -> Option<Value> {
    loop {
        let inst = module.def_inst(image)?;
        match module.op(inst).opcode()? {
            Opcode::CopyObject => image = module.arg(inst, 0),
            Opcode::SampledImage => return Some(module.arg(inst, 1)),
            _ => return None,
        }
    }
}

/// Finds roots, and remembers them, so that a long chain is followed once.
#[derive(Clone, Default)]
pub struct Roots(IdMap<Value, Option<Value>>);

impl Roots {
    /// The end of the chain of [`base_of`].
    pub fn of(&mut self, module: &Module, reference: Value) -> Value {
        let mut chain = SmallVec::<[Value; 4]>::new();
        let mut link = reference;
        let root = loop {
            if let Some(&known) = self.0[link].as_ref() {
                break known;
            }
            chain.push(link);
            match base_of(module, link) {
                Some(base) => link = base,
                None => break link,
            }
        };
        chain.into_iter().for_each(|it| self.0[it] = Some(root));
        root
    }
}

/// What an instruction does with the contents behind a reference.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Touch {
    /// Nothing: it derives another reference, compares, or asks for a size.
    None,
    /// It reads them.
    Read,
    /// It writes them.
    Write,
    /// It reads and writes them, or may.
    ReadWrite,
    /// It hands the reference on, to a function, a join, a composite or memory. What happens
    /// to the contents then shows where the reference is next used.
    Escape,
}

/// What `inst` does through `module.args(inst).nth(position)`, which is a reference.
///
/// An instruction that is not known here is taken to read and write through a pointer, and to
/// read through a handle, since only `OpImageWrite` and `OpTensorWriteARM` write through one.
#[inline]
pub fn touch(module: &Module, inst: Inst, position: usize) -> Touch {
    let Op::Ordinary(kind) = module.op(inst) else {
        return Touch::Escape;
    };
    let opcode = match kind {
        InstKind::Load => return Touch::Read,
        InstKind::Store if position == 0 => return Touch::Write,
        InstKind::Access { .. } => return Touch::None,
        // These two store a second result. The other builtins that take a pointer interpolate.
        InstKind::Builtin(BuiltinFn::Modf | BuiltinFn::Frexp) => return Touch::Write,
        InstKind::Builtin(_) => return Touch::Read,
        InstKind::Spirv(opcode) => opcode,
        _ => return Touch::Escape,
    };
    if let Some(op) = ImageOp::of(opcode) {
        return match op.action {
            ImageAction::Sample | ImageAction::Gather | ImageAction::Fetch | ImageAction::Read => {
                Touch::Read
            }
            ImageAction::Write => Touch::Write,
            ImageAction::TexelPointer
            | ImageAction::Size
            | ImageAction::Lod
            | ImageAction::Levels
            | ImageAction::Samples => Touch::None,
        };
    }
    match opcode {
        Opcode::CopyMemory | Opcode::CopyMemorySized if position == 0 => Touch::Write,
        Opcode::CopyObject
        | Opcode::SampledImage
        | Opcode::Image
        | Opcode::ArrayLength
        | Opcode::UntypedArrayLengthKHR
        | Opcode::PtrEqual
        | Opcode::PtrNotEqual
        | Opcode::PtrDiff
        | Opcode::TensorQuerySizeARM => Touch::None,
        Opcode::CopyMemory
        | Opcode::CopyMemorySized
        | Opcode::AtomicLoad
        | Opcode::CooperativeMatrixLoadKHR
        | Opcode::CooperativeMatrixLoadNV
        | Opcode::CooperativeMatrixLoadTensorNV
        | Opcode::CooperativeVectorLoadNV
        | Opcode::CooperativeVectorMatrixMulNV
        | Opcode::CooperativeVectorMatrixMulAddNV => Touch::Read,
        Opcode::AtomicStore
        | Opcode::CooperativeMatrixStoreKHR
        | Opcode::CooperativeMatrixStoreNV
        | Opcode::CooperativeMatrixStoreTensorNV
        | Opcode::CooperativeVectorStoreNV
        | Opcode::TensorWriteARM => Touch::Write,
        Opcode::Select => Touch::Escape,
        _ => match Family::of(opcode) {
            Family::AccessChain => Touch::None,
            Family::Composite | Family::Cast => Touch::Escape,
            _ if module.is_debug_info(inst) => Touch::None,
            _ if is_pointer(module, inst, position) => Touch::ReadWrite,
            _ => Touch::Read,
        },
    }
}

fn is_pointer(module: &Module, inst: Inst, position: usize) -> bool {
    let reference = module.args(inst).nth(position);
    let ty = reference.and_then(|it| module.try_type_of(it));
    ty.is_some_and(|ty| module.storage_class(ty).is_some())
}
