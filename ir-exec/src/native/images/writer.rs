//! What all routines are built with: their arguments and results, and their way to the image.
//!
//! A routine's safety is here. Each offset is held inside the image just before it is used, whatever
//! the formulas gave, and in idle lanes too.

use super::traced::Traced::{self, Computed, Known};
use super::{Form, scratch};
use crate::machine::images::texture::Texture;
use crate::machine::{Arithmetic, Register};
use crate::native::builder::Builder;
use crate::native::frame::{BLOCK_BYTES, Frame, Slot, thread};
use crate::native::listing::ScalarOp::{
    And, LowestOne, ShiftLeft, ShiftRight, WithoutLowestOne, Xor,
};
use crate::native::listing::{Action, Address, Class, Mark, Op, Relation, Var, Width};
use crate::native::scalars::Test;
use crate::native::vector_ops::VectorOp::LoadWord;

/// Those of a part.
pub(super) const VECTOR_BYTES: u32 = 32;

pub(super) struct Writer<'a> {
    pub(super) b: &'a Builder,
    pub(super) form: &'a Form,
    pub(super) texture: &'a Texture,
    /// The bytes of the image. They are a word at least.
    len: u32,
    caller: Var,
    image: Address,
    /// To go here is to give up.
    pub(super) failure: Mark,
}

/// Eight lanes of the gang.
#[derive(Clone, Copy)]
pub(super) struct Part {
    /// The number of the first, which is 0, 8, 16 or 24.
    pub(super) first: Var,
    /// A bit for each that has work. One has at least.
    pub(super) lanes: Var,
}

/// Where offsets have been stored that each leave `bytes` of the image, `further` bytes on.
#[derive(Clone, Copy)]
pub(super) struct Held {
    offsets: Address,
    bytes: u32,
    further: u32,
}

impl Held {
    /// The same, where another turn of a loop has left them.
    pub(super) fn moved_to(self, base: Var) -> Self {
        Self {
            offsets: Address {
                base,
                ..self.offsets
            },
            ..self
        }
    }
}

impl<'a> Writer<'a> {
    pub(super) fn new(
        b: &'a Builder,
        form: &'a Form,
        texture: &'a Texture,
        len: usize,
    ) -> Option<Self> {
        b.end_setup();
        let pointer = |offset| {
            b.given(
                Class::Scalar,
                Slot {
                    frame: Frame::Gang,
                    offset,
                },
            )
        };
        Some(Self {
            b,
            form,
            texture,
            len: u32::try_from(len).ok().filter(|&it| it >= 4)?,
            caller: pointer(scratch::CALLER),
            image: Address::at(pointer(scratch::IMAGE), 0),
            failure: b.mark(),
        })
    }

    /// A routine gives back the lanes that it has not done: none, or all.
    pub(super) fn end(self) {
        self.b.copy(Var::ACTIVE, self.b.constant(0_u32));
        self.b.place(self.failure);
    }

    pub(super) fn scratch(&self, bytes: u32) -> Address {
        Builder::address_of(self.b.slot(Frame::Gang, bytes))
    }

    /// Builds a loop over the parts that have an active lane.
    pub(super) fn for_parts(&self, each: impl FnOnce(Part)) {
        let (b, left) = (self.b, self.b.mutable_outside(Class::Scalar, -1));
        b.copy(left, Var::ACTIVE);
        let start = b.open_loop();
        let first = b.word_by(And, b.of_word(LowestOne, left), 24);
        let lanes = b.word_by(And, b.word(ShiftRight, left, first), 0xFF);
        each(Part { first, lanes });
        b.copy(left, b.word(Xor, left, b.word(ShiftLeft, lanes, first)));
        b.branch(b.is_zero(left).negated(), start);
        b.close_loop();
    }

    /// Those of the part's lanes in which a mask is set.
    pub(super) fn lanes_where(&self, part: Part, mask: Traced<'a>) -> Var {
        self.b.word(And, mask.bits(self.b), part.lanes)
    }

    pub(super) fn read(&self, address: Address) -> Traced<'a> {
        Computed(self.b.load_vector(address))
    }

    pub(super) fn write(&self, address: Address, value: Traced<'a>) {
        value.vector(self.b).store(address);
    }

    fn register(&self, number: u32, part: Part) -> Address {
        Address::at(self.caller, thread::PASSED + BLOCK_BYTES * number).indexed(part.first, 2)
    }

    pub(super) fn arg(&self, at: usize, part: Part) -> Traced<'a> {
        match self.form.args[at] {
            _ if self.form.is_zero(at) => Known(0),
            Register::Uniform(number) => Computed(self.b.load(
                Action::vector(LoadWord, &[]),
                Address::at(self.caller, thread::UNIFORMS + 4 * number),
            )),
            Register::Varying(number) => self.read(self.register(number, part)),
        }
    }

    /// The place of a result, if it is used.
    pub(super) fn result(&self, at: usize, part: Part) -> Option<Address> {
        Some(self.register(self.form.results[at]?, part))
    }

    /// Stores the offsets, each moved back as far as it takes to leave `bytes`. `None` if the image
    /// is shorter than that.
    pub(super) fn hold(&self, offsets: Traced<'a>, bytes: u32, to: Address) -> Option<Held> {
        Some(self.hold_rows(offsets, bytes, 0, to)?[0])
    }

    /// The same for two rows that are always `distance` apart.
    pub(super) fn hold_rows(
        &self,
        offsets: Traced<'a>,
        bytes: u32,
        distance: u32,
        to: Address,
    ) -> Option<[Held; 2]> {
        let last = self.len.checked_sub(bytes)?.checked_sub(distance)?;
        self.write(to, offsets.unsigned_min(Known(last)));
        Some([0, distance].map(|further| Held {
            offsets: to,
            bytes,
            further,
        }))
    }

    /// Its `bytes` must be whole words, and four at most.
    pub(super) fn load(&self, held: Held) -> Vec<Traced<'a>> {
        let place = self.b.places(self.image.plus(held.further), held.offsets);
        Vec::from_iter(
            self.b
                .load_by_lanes(&place, held.bytes as usize / 4)
                .into_iter()
                .map(Computed),
        )
    }

    pub(super) fn offsets(&self, held: Held) -> Traced<'a> {
        self.read(held.offsets) + held.further
    }

    /// The bits by which a word that starts in the last bytes of the image has been moved back.
    pub(super) fn moved_bits(&self, offsets: Traced<'a>) -> Traced<'a> {
        (offsets - offsets.unsigned_min(Known(self.len - 4))) << 3
    }

    /// The texels at these offsets. The words that they lack are zero.
    pub(super) fn texels(&self, offsets: Traced<'a>) -> [Traced<'a>; 4] {
        let held = self.hold(
            offsets,
            self.texture.bytes.max(4),
            self.scratch(VECTOR_BYTES),
        );
        let mut words = self.load(held.expect("an image has a texel and a word"));
        if self.texture.bytes < 4 {
            words[0] = words[0] >> self.moved_bits(offsets);
        }
        std::array::from_fn(|at| words.get(at).copied().unwrap_or(Known(0)))
    }

    /// Stores the texels of the lanes that have a bit, from the first to the last.
    pub(super) fn store(&self, offsets: Traced<'a>, texel: [Traced<'a>; 4], lanes: Var) {
        let (b, bytes, rows) = (self.b, self.texture.bytes, self.scratch(5 * VECTOR_BYTES));
        self.hold(offsets, bytes, rows)
            .expect("an image has a texel");
        let words = 0..bytes.div_ceil(4);
        let spill = || {
            for word in words.clone() {
                self.write(rows.plus((word + 1) * VECTOR_BYTES), texel[word as usize]);
            }
        };
        let store = |column: Address| {
            let place = self.image.indexed(b.load_scalar(column, 4), 0);
            for word in words.clone() {
                let value = b.load_scalar(column.plus((word + 1) * VECTOR_BYTES), 4);
                b.store_scalar(place.plus(4 * word), bytes.min(4) as u8, value);
            }
        };
        let some = b.mark();
        b.branch(
            Test::words(lanes, Relation::NotEqual, b.constant(0xFF_u32)),
            some,
        );
        if bytes < 4 {
            spill();
            (0..8).for_each(|lane| store(rows.plus(4 * lane)));
        } else {
            // What is done to constants alone would need a setup.
            let loaded = |word: Traced<'a>| match word {
                Known(_) => {
                    let slot = self.scratch(VECTOR_BYTES);
                    self.write(slot, word);
                    b.load_vector(slot)
                }
                Computed(vector) => vector,
            };
            b.store_by_lanes(
                &b.places(self.image, rows),
                &Vec::from_iter(texel[..words.len()].iter().copied().map(loaded)),
            );
        }
        b.or_do(some, false, || {
            spill();
            let (left, end) = (b.mutable_outside(Class::Scalar, -1), b.mark());
            b.copy(left, lanes);
            b.branch(b.is_zero(left), end);
            let start = b.open_loop();
            store(rows.indexed(b.of_word(LowestOne, left), 2));
            b.set(
                left,
                Action::new(Op::Scalar(WithoutLowestOne, Width::Word), &[left]),
            );
            b.branch(b.is_zero(left).negated(), start);
            b.close_loop();
            b.place(end);
        });
    }
}
