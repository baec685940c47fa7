//! Making composites, and taking and replacing their parts.

use ir_core::{Constant, Inst, Module, Opcode, Operand, Type, Value};
use smallvec::SmallVec;

use super::memory::COMPONENTS;
use super::names::source_name;
use super::value::{Form, Level};
use super::{Printer, put};
use crate::survey::Behaviour;

/// A value that goes into a vector, or some of its components.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct Piece {
    pub(super) value: Value,
    components: [u8; 4],
    /// How many components are taken. With none, the value is taken whole.
    count: u8,
}

/// What a vector is made of. Neighbouring components of one vector make one piece, and a scalar
/// that fills the vector is one piece.
pub(super) fn vector_pieces(
    module: &Module,
    opcode: Opcode,
    operands: &[Operand],
) -> SmallVec<[Piece; 4]> {
    let mut pieces = SmallVec::<[Piece; 4]>::new();
    let mut add = |value: Value, component: Option<u32>| match (pieces.last_mut(), component) {
        (Some(last), Some(component)) if last.value == value && (1..4).contains(&last.count) => {
            last.components[usize::from(last.count)] = component as u8;
            last.count += 1;
        }
        _ => pieces.push(Piece {
            value,
            components: [component.unwrap_or(0) as u8; 4],
            count: component.is_some().into(),
        }),
    };
    let length = |value| {
        module
            .numeric(module.type_of(value))
            .map_or(0, |it| u32::from(it.count))
    };
    if let (Opcode::VectorShuffle, &[Operand::Value(a), Operand::Value(b), ref picks @ ..]) =
        (opcode, operands)
    {
        for pick in picks.iter().filter_map(|it| it.literal()) {
            match pick.checked_sub(length(a)) {
                None => add(a, Some(pick)),
                Some(pick) if pick < length(b) => add(b, Some(pick)),
                Some(_) => add(a, Some(0)),
            }
        }
        return pieces;
    }
    let is_splat = operands.windows(2).all(|pair| pair[0] == pair[1]);
    for value in operands.iter().filter_map(|it| it.value()) {
        if is_splat && length(value) == 1 {
            add(value, None);
            break;
        }
        match module.def_op(value) {
            Some((op, &[Operand::Value(vector), Operand::Literal(component)]))
                if op == Opcode::CompositeExtract.into()
                    && length(vector) > 1
                    && source_name(module, value).is_none() =>
            {
                add(vector, Some(component));
            }
            _ => add(value, None),
        }
    }
    pieces
}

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
            return self.apply(ty, operands.iter().filter_map(|it| it.value()));
        }
        let pieces = vector_pieces(self.module, opcode, operands);
        if let [piece @ Piece { count: 2.., .. }] = pieces[..] {
            return self.piece(piece, place);
        }
        put!(self, ty, "(");
        self.list(pieces, Self::piece);
        put!(self, ")");
    }

    fn piece(&mut self, piece: Piece, place: Level) {
        self.swizzle(piece.value, &piece.components[..piece.count.into()], place);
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

    /// Writes `OpCompositeInsert` or `OpVectorInsertDynamic` as a store to a copy. A chain of them
    /// shares one variable.
    pub(super) fn insert(&mut self, inst: Inst, result: Value) {
        let module = self.module;
        let is_dynamic = module.op(inst) == Opcode::VectorInsertDynamic.into();
        let base = module.arg(inst, usize::from(!is_dynamic));
        let part = module.arg(inst, usize::from(is_dynamic));
        let ty = module.type_of(result);
        self.prepare(inst, Behaviour::NONE);
        let follows_insert = module
            .def_inst(base)
            .is_some_and(|it| module.op(it) == module.op(inst));
        let name = match self.slots[base].form {
            Form::Text(name)
                if follows_insert
                    && self.slots[base].uses == 1
                    && module.def_inst(base).map(|it| module.block_of(it))
                        == Some(module.block_of(inst)) =>
            {
                name
            }
            _ => {
                let name = self.local_name(result);
                let is_blank = matches!(
                    module.constant(base),
                    Some(Constant::Undef | Constant::Null)
                );
                self.var_statement(name, ty, Some(base).filter(|_| !is_blank));
                name
            }
        };
        self.line();
        put!(self, name);
        if is_dynamic {
            self.subscript(ty, module.arg(inst, 2));
        } else {
            self.path(
                ty,
                module.operands(inst).iter().filter_map(|it| it.literal()),
            );
        }
        put!(self, " = ", part, ";\n");
        self.slots[result].form = Form::Text(name);
    }
}
