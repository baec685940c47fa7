//! The pieces that a vector is put together from.

use ir_core::{Module, Opcode, Operand, Value};
use smallvec::SmallVec;

use crate::names::source_name;

/// A value that goes into a vector, or some of its components.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Piece {
    /// The scalar or vector.
    pub value: Value,
    components: [u8; 4],
    count: u8,
}

impl Piece {
    /// The components that are taken. With none, the value is taken whole.
    #[inline]
    pub fn components(&self) -> &[u8] {
        &self.components[..self.count.into()]
    }
}

/// What a vector is made of. Neighbouring components of one vector make one piece, and a scalar
/// that fills the vector is one piece.
pub fn vector_pieces(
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
