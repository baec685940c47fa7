//! The shadows of private and workgroup memory. Buffers and images have none, since an undefined
//! value that reaches one is a finding there and then.

use smallvec::SmallVec;

use super::reach::memory_of;
use super::{Rebuilder, Shadowed};
use crate::alu::Alu::*;
use crate::batch::PRIVATE_GAP;
use crate::graph::{Access, Node, Op, Update, Word};

/// Where shadows lie. The variables of an invocation or a workgroup are followed by planes of the
/// same size: one of origins, one of undefined bits, and perhaps one of blame.
#[derive(Clone, Copy)]
pub(crate) struct Planes {
    /// The size of a plane of each memory.
    pub(crate) private_bytes: u32,
    pub(crate) workgroup_bytes: u32,
    pub(crate) has_blame: bool,
}

impl Planes {
    pub(crate) const ORIGINS: u32 = 1;
    pub(crate) const BITS: u32 = 2;
    const BLAME: u32 = 3;

    /// How many there are, with that of the values.
    pub(crate) fn count(has_blame: bool) -> u32 {
        Self::BLAME + u32::from(has_blame)
    }
}

/// The place of an access.
#[derive(Clone, Copy)]
struct Place {
    address: [Word; 3],
    access: Access,
    /// The bytes from one plane to the next.
    distance: u32,
}

impl Place {
    fn in_plane(self, plane: u32) -> Access {
        Access {
            offset: self.access.offset.saturating_add(plane * self.distance),
            ..self.access
        }
    }
}

impl Rebuilder<'_> {
    pub(super) fn access(&self, node: &Node, args: &[Shadowed]) -> SmallVec<[Shadowed; 2]> {
        let values = SmallVec::<[Word; 4]>::from_iter(args.iter().map(|it| it.value));
        let results = self.b.effect(node.op, &values, node.results().len());
        let mut results = SmallVec::from_iter(results.into_iter().map(|it| self.sound(it)));
        let (Op::Load(access) | Op::Store(access) | Op::Atomic(access, _), Some(memory)) =
            (node.op, memory_of(self.old, node))
        else {
            return results;
        };
        let distances = [
            self.planes.private_bytes / 4 * PRIVATE_GAP,
            self.planes.workgroup_bytes,
        ];
        let (needs, given) = (self.reach.memories[memory], &args[3..]);
        // Each word of an atomic has a shadow of its own.
        for word in 0..usize::from(access.bytes).div_ceil(4) {
            let place = Place {
                address: [values[0], values[1], values[2]],
                access: Access {
                    offset: access.offset.saturating_add(4 * word as u32),
                    bytes: access.bytes.min(4),
                    ..access
                },
                distance: distances[memory],
            };
            // Each of these gives what the plane held, if the access reads.
            let apply = |place: Place, plane, new: Word, update| {
                let [region, base, index] = place.address;
                let (access, args) = (place.in_plane(plane), [region, base, index, new]);
                let old = match (node.op, update) {
                    (Op::Store(_), _) => self.b.effect(Op::Store(access), &args, 0),
                    (Op::Load(_), _) | (_, Update::Keep) => {
                        self.b.effect(Op::Load(access), &args[..3], 1)
                    }
                    _ => self.b.effect(Op::Atomic(access, update), &args, 1),
                };
                old.first().copied().unwrap_or(self.zero)
            };
            let (new, bits, update) = self.update(node.op, given, word);
            let cause = |plane, new: Word| {
                let update = match update {
                    Update::Combine(_) if new == self.zero => Update::Keep,
                    Update::Combine(_) => Update::Combine(UMax),
                    _ => update,
                };
                apply(self.word_around(place, node.op, new), plane, new, update)
            };
            let mut old = self.sound(self.zero);
            if needs.origin {
                old.origin = cause(Planes::ORIGINS, new.origin);
            }
            if needs.blame {
                old.blame = cause(Planes::BLAME, new.blame);
            }
            if needs.bits {
                old = self.with_bits(old, apply(place, Planes::BITS, bits, update));
                if update == Update::Combine(And) && new.origin != self.zero {
                    apply(place, Planes::BITS, self.bits(new), Update::Combine(Or));
                }
            }
            if let Some(result) = results.get_mut(word) {
                *result = Shadowed {
                    value: result.value,
                    ..old
                };
            }
        }
        results
    }

    /// What an access brings to this word of its place, and how that changes the undefined bits.
    fn update(&self, op: Op, given: &[Shadowed], word: usize) -> (Shadowed, Word, Update) {
        let (b, mixed) = (&self.b, self.mixed(self.zero, given));
        let own = given.get(word).copied().unwrap_or(mixed);
        match op {
            Op::Load(_) | Op::Atomic(_, Update::Keep) => (mixed, self.zero, Update::Keep),
            Op::Store(_) | Op::Atomic(_, Update::Replace) => (own, self.bits(own), Update::Replace),
            // These settle the bits that they clear or set.
            Op::Atomic(_, Update::Combine(alu @ (And | Or))) => {
                let settling = b.constant(if alu == And { 0 } else { !0 });
                (
                    own,
                    b.alu(Xor, &[own.value, settling]),
                    Update::Combine(And),
                )
            }
            _ => (mixed, self.bits(mixed), Update::Combine(Or)),
        }
    }

    /// A cause takes a whole word, which narrow neighbours share. So one that is sound leaves it.
    fn word_around(&self, place: Place, op: Op, cause: Word) -> Place {
        if place.access.bytes == 4 {
            return place;
        }
        let (b, [region, base, index], access) = (&self.b, place.address, place.access);
        let [scale, limit, offset, one] =
            [access.scale, access.limit, access.offset, 1].map(|it| b.constant(it));
        let start = b.alu(Offset, &[base, index, scale, limit]);
        let start = b.alu(Offset, &[start, offset, one, b.constant(!0)]);
        let mut start = b.alu(And, &[start, b.constant(!3)]);
        if matches!(op, Op::Store(_)) {
            start = b.alu(Or, &[start, b.alu(Eq, &[cause, self.zero])]);
        }
        Place {
            address: [region, start, self.zero],
            access: Access {
                offset: 0,
                scale: 0,
                limit: 1,
                bytes: 4,
            },
            ..place
        }
    }
}
