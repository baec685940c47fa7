//! Making composites, and taking and replacing their parts.

use ir_core::{Opcode, Operand, Type, Value};
use text_writer::arrange::{Piece, vector_pieces};

use super::memory::COMPONENTS;
use super::naga::MAX_NAGA_ELEMENTS;
use super::value::Level;
use super::{GAP, Printer, put};
use crate::Target;
use crate::error::Error;
use crate::lower::ONLY_WEBGPU;

impl Printer<'_> {
    /// Writes `OpCompositeConstruct` or `OpVectorShuffle`.
    pub(super) fn construct(
        &mut self,
        opcode: Opcode,
        ty: Type,
        operands: &[Operand],
        place: Level,
    ) {
        if self.module.numeric(ty).is_none() {
            self.check_sized(ty);
            if self.options.target == Target::Wgpu && operands.len() > MAX_NAGA_ELEMENTS {
                let what = "the number of parts of an array that is put together";
                let refusal = Error::limit(self.module, self.site, what, MAX_NAGA_ELEMENTS as u64);
                self.fail(refusal.with_hint(ONLY_WEBGPU));
            }
            return self.apply(ty, operands.iter().filter_map(|it| it.value()));
        }
        let pieces = vector_pieces(self.module, opcode, operands);
        if let [piece] = pieces[..]
            && piece.components().len() > 1
        {
            return self.piece(piece, place);
        }
        put!(self, ty, "(");
        self.list(pieces, Self::piece);
        put!(self, ")");
    }

    fn piece(&mut self, piece: Piece, place: Level) {
        self.swizzle(piece.value, piece.components(), place);
    }

    /// Writes some components of a vector. With none, or all in order, it writes the whole.
    pub(super) fn swizzle(&mut self, value: Value, components: &[u8], place: Level) {
        let count = self.numeric(value).map_or(1, |it| usize::from(it.count));
        if components.is_empty() || components == &[0, 1, 2, 3][..count.min(4)] {
            return self.value(value, place);
        }
        put!(self, (value, Level::Postfix), ".");
        for &component in components {
            put!(self, COMPONENTS[usize::from(component) % 4]);
        }
    }

    /// Writes the steps of a path of literal indices.
    pub(super) fn path(&mut self, mut ty: Type, path: impl IntoIterator<Item = u32>) {
        for index in path {
            ty = self.part(ty, index);
        }
    }

    /// Writes `OpCompositeInsert` or `OpVectorInsertDynamic` as a store to the result's variable.
    pub(super) fn insert(&mut self, result: Value) {
        let module = self.module;
        let inst = module.def_inst(result).expect("an instruction inserts");
        let (ty, is_dynamic) = (
            module.type_of(result),
            module.op(inst) == Opcode::VectorInsertDynamic.into(),
        );
        put!(self, result);
        if is_dynamic {
            self.subscript(ty, module.arg(inst, 2));
        } else {
            self.path(
                ty,
                module.operands(inst).iter().filter_map(|it| it.literal()),
            );
        }
        put!(self, " =", GAP, module.arg(inst, usize::from(is_dynamic)));
    }
}
