//! Hands an operation that has no template to the interpreter's kernel for it.

use super::stepped::Stepped;
use super::{Translator, Value};
use crate::emit::single::single;
use crate::graph::Node;
use crate::machine::Register;
use crate::native::builder::Parts;
use crate::native::frame::{BLOCK_BYTES, Frame, Slot, thread};
use crate::native::listing::{Action, Address, Op, Var};

impl Translator<'_> {
    pub(super) fn call(&mut self, node: &Node) -> Vec<Value> {
        let (b, is_uniform) = (
            self.b,
            Vec::from_iter(node.args.iter().map(|&it| self.is_uniform(it))),
        );
        let bits = is_uniform
            .iter()
            .fold(0, |bits, &it| bits << 1 | u16::from(it));
        // The count of arguments tells apart operations of two widths.
        let number = *self
            .known_kernels
            .entry((node.op, bits | 1 << is_uniform.len()))
            .or_insert_with(|| {
                self.kernels
                    .push(single(node.op, &is_uniform, node.results().len()));
                self.kernels.len() as u32 - 1
            });
        let address = |register| match register {
            Register::Uniform(number) => Address::at(Var::THREAD, thread::UNIFORMS + 4 * number),
            Register::Varying(number) => {
                Address::at(self.field(thread::VARYING), BLOCK_BYTES * number)
            }
        };
        let kernel = &self.kernels[number as usize];
        for &(at, register) in &kernel.args {
            match register {
                Register::Uniform(_) => {
                    b.store_scalar(address(register), 4, self.first_lane(node.args[at]))
                }
                Register::Varying(_) => b.store_block(address(register), self.parts(node.args[at])),
            }
        }
        b.effect(Action::new(Op::Call(number), &[]));
        let result = |&register: &Register| match register {
            Register::Uniform(_) => {
                Value::Stepped(Stepped::uniform(b.load_scalar(address(register), 4)))
            }
            Register::Varying(_) => Value::Vector(b.load_block(address(register))),
        };
        kernel.results.iter().map(result).collect()
    }

    /// The same, for one result as vectors.
    pub(super) fn call_for_parts(&mut self, node: &Node) -> Parts {
        match self.call(node)[0] {
            Value::Stepped(stepped) => self.spread(stepped),
            Value::Vector(parts) | Value::Truth(parts) => parts,
        }
    }

    /// A scalar in the thread's frame that stays the same for the run.
    pub(super) fn field(&self, offset: u32) -> Var {
        self.b.field(Slot {
            frame: Frame::Thread,
            offset,
        })
    }
}
