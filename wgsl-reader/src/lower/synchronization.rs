//! What invocations do together: barriers, atomics, and subgroup and quad operations.

use ir_core::{GroupOperation, Opcode, Operand, Scope};
use smallvec::{SmallVec, smallvec};
use spirv_syntax::MemorySemantics;
use wgsl_lang::{AddressSpace, BuiltinFunction};

use super::operators::by_scalar;
use super::{Item, Lowerer};
use crate::tree::Expr;
use crate::types::{Type, TypeKind};

type Operands = SmallVec<[Operand; 6]>;

/// The opcodes for floats, signed and unsigned integers.
type Opcodes = [Opcode; 3];

/// What follows the scope of a subgroup operation, beside its arguments.
#[derive(Clone, Copy)]
enum Extra {
    Nothing,
    Before(GroupOperation),
    Direction(u32),
}

fn atomic_opcodes(function: BuiltinFunction) -> Option<Opcodes> {
    use {BuiltinFunction as F, Opcode as O};
    Some(match function {
        F::AtomicLoad => [O::AtomicLoad; 3],
        F::AtomicStore => [O::AtomicStore; 3],
        F::AtomicAdd => [O::AtomicIAdd; 3],
        F::AtomicSub => [O::AtomicISub; 3],
        F::AtomicAnd => [O::AtomicAnd; 3],
        F::AtomicOr => [O::AtomicOr; 3],
        F::AtomicXor => [O::AtomicXor; 3],
        F::AtomicExchange => [O::AtomicExchange; 3],
        F::AtomicCompareExchangeWeak => [O::AtomicCompareExchange; 3],
        F::AtomicMin | F::AtomicStoreMin => [O::AtomicUMin, O::AtomicSMin, O::AtomicUMin],
        F::AtomicMax | F::AtomicStoreMax => [O::AtomicUMax, O::AtomicSMax, O::AtomicUMax],
        _ => return None,
    })
}

fn subgroup_opcodes(function: BuiltinFunction) -> Option<(Opcodes, Extra)> {
    use GroupOperation as G;
    use {BuiltinFunction as F, Opcode as O};
    let (float, integer) = (O::GroupNonUniformFAdd, O::GroupNonUniformIAdd);
    let sum = |operation| ([float, integer, integer], Extra::Before(operation));
    let (float, integer) = (O::GroupNonUniformFMul, O::GroupNonUniformIMul);
    let product = |operation| ([float, integer, integer], Extra::Before(operation));
    let reduce = |opcodes| (opcodes, Extra::Before(G::Reduce));
    let plain = |opcode| ([opcode; 3], Extra::Nothing);
    let swap = |direction| ([O::GroupNonUniformQuadSwap; 3], Extra::Direction(direction));
    Some(match function {
        F::SubgroupAdd => sum(G::Reduce),
        F::SubgroupInclusiveAdd => sum(G::InclusiveScan),
        F::SubgroupExclusiveAdd => sum(G::ExclusiveScan),
        F::SubgroupMul => product(G::Reduce),
        F::SubgroupInclusiveMul => product(G::InclusiveScan),
        F::SubgroupExclusiveMul => product(G::ExclusiveScan),
        F::SubgroupMin => reduce([
            O::GroupNonUniformFMin,
            O::GroupNonUniformSMin,
            O::GroupNonUniformUMin,
        ]),
        F::SubgroupMax => reduce([
            O::GroupNonUniformFMax,
            O::GroupNonUniformSMax,
            O::GroupNonUniformUMax,
        ]),
        F::SubgroupAnd => reduce([O::GroupNonUniformBitwiseAnd; 3]),
        F::SubgroupOr => reduce([O::GroupNonUniformBitwiseOr; 3]),
        F::SubgroupXor => reduce([O::GroupNonUniformBitwiseXor; 3]),
        F::SubgroupAll => plain(O::GroupNonUniformAll),
        F::SubgroupAny => plain(O::GroupNonUniformAny),
        F::SubgroupBallot => plain(O::GroupNonUniformBallot),
        F::SubgroupElect => plain(O::GroupNonUniformElect),
        F::SubgroupBroadcast => plain(O::GroupNonUniformBroadcast),
        F::SubgroupBroadcastFirst => plain(O::GroupNonUniformBroadcastFirst),
        F::SubgroupShuffle => plain(O::GroupNonUniformShuffle),
        F::SubgroupShuffleXor => plain(O::GroupNonUniformShuffleXor),
        F::SubgroupShuffleUp => plain(O::GroupNonUniformShuffleUp),
        F::SubgroupShuffleDown => plain(O::GroupNonUniformShuffleDown),
        F::QuadBroadcast => plain(O::GroupNonUniformQuadBroadcast),
        F::QuadSwapX => swap(0),
        F::QuadSwapY => swap(1),
        F::QuadSwapDiagonal => swap(2),
        _ => return None,
    })
}

impl Lowerer<'_, '_> {
    /// Lowers a call, if the function is one of this file's.
    pub(super) fn synchronization(
        &mut self,
        function: BuiltinFunction,
        args: &[Expr],
        ty: Type,
    ) -> Option<Item> {
        match function {
            BuiltinFunction::WorkgroupBarrier => self.barrier(MemorySemantics::WorkgroupMemory),
            BuiltinFunction::StorageBarrier => self.barrier(MemorySemantics::UniformMemory),
            BuiltinFunction::TextureBarrier => self.barrier(MemorySemantics::ImageMemory),
            BuiltinFunction::WorkgroupUniformLoad => {
                let place = self.place(args[0]);
                self.barrier(MemorySemantics::WorkgroupMemory);
                let item = match self.program.types.kind(self.places[place].ty) {
                    TypeKind::Atomic(_) => self.atomic([Opcode::AtomicLoad; 3], args, ty),
                    _ => Item::Value(self.load(place)),
                };
                self.barrier(MemorySemantics::WorkgroupMemory);
                return Some(item);
            }
            _ if let Some(opcodes) = atomic_opcodes(function) => {
                return Some(self.atomic(opcodes, args, ty));
            }
            _ => {
                let (opcodes, extra) = subgroup_opcodes(function)?;
                return Some(self.subgroup(opcodes, extra, args, ty));
            }
        }
        Some(Item::Nothing)
    }

    fn barrier(&mut self, memory: MemorySemantics) {
        self.ordered.0 |= memory.0;
        let semantics = MemorySemantics::AcquireRelease.0 | memory.0;
        let words = [Scope::Workgroup.0, Scope::Workgroup.0, semantics];
        let operands = words.map(|it| self.code.u32(it).into());
        self.code.emit_void(Opcode::ControlBarrier, &operands);
    }

    /// The pointer, scope and semantics of an atomic operation. All of WGSL's are relaxed.
    pub(super) fn atomic_operands(
        &mut self,
        pointer: ir_core::Value,
        space: AddressSpace,
    ) -> Operands {
        let scope = match space {
            AddressSpace::Workgroup => Scope::Workgroup,
            _ => Scope::Device,
        };
        let [scope, semantics] = [scope.0, MemorySemantics::Relaxed.0].map(|it| self.code.u32(it));
        smallvec![pointer.into(), scope.into(), semantics.into()]
    }

    fn atomic(&mut self, opcodes: Opcodes, args: &[Expr], ty: Type) -> Item {
        let (place, values) = (self.place(args[0]), self.values(&args[1..]));
        let (node, pointer) = (self.places[place], self.pointer(place));
        let (stored, mut operands) = (self.ty(node.ty), self.atomic_operands(pointer, node.space));
        let is_signed = self.program.types.kind(node.ty) == TypeKind::Atomic(Type::I32);
        let opcode = opcodes[if is_signed { 1 } else { 2 }];
        if let [expected, new] = values[..] {
            operands.extend([operands[2], new.into(), expected.into()]);
            let (old, result) = (self.code.emit(opcode, stored, &operands), self.ty(ty));
            return Item::Value(self.code.build(|b| {
                let is_exchanged = b.eq(old, expected);
                b.construct(result, (old, is_exchanged))
            }));
        }
        // An `atomic<vec2u>` is one integer of 64 bits, with the first component in its low half.
        if let [value] = values[..] {
            operands.push(self.code.build(|b| b.bitcast(stored, value)).into());
        }
        if opcode == Opcode::AtomicStore {
            self.code.emit_void(opcode, &operands);
            return Item::Nothing;
        }
        Item::Value(self.code.emit(opcode, stored, &operands))
    }

    fn subgroup(&mut self, opcodes: Opcodes, extra: Extra, args: &[Expr], ty: Type) -> Item {
        let mut operands: Operands = smallvec![self.code.u32(Scope::Subgroup.0).into()];
        if let Extra::Before(operation) = extra {
            operands.push(Operand::Literal(operation.0));
        }
        let values = self.values(args);
        operands.extend(values.first().map(|&it| it.into()));
        operands.extend(values.get(1).map(|&lane| self.unsigned(lane).into()));
        if let Extra::Direction(direction) = extra {
            operands.push(self.code.u32(direction).into());
        }
        let scalar = ty.numeric().expect("each gives a number").scalar;
        let (opcode, ty) = (by_scalar(scalar, opcodes), self.ty(ty));
        Item::Value(self.code.emit(opcode, ty, &operands))
    }
}
