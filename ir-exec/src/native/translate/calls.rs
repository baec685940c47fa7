//! Hands an operation that has no template to the interpreter's kernel for it.

use super::stepped::Stepped;
use super::{Translator, Value};
use crate::emit::single::{Single, single};
use crate::graph::{self, Node, Texel};
use crate::machine::Register;
use crate::native::builder::Parts;
use crate::native::frame::{BLOCK_BYTES, Frame, Slot, thread};
use crate::native::images::Form;
use crate::native::listing::{Action, Address, Op, Var};

/// What a call runs.
pub(in crate::native) struct Callee {
    pub(in crate::native) kernel: Single,
    /// For an image instruction, which a routine may do instead.
    pub(in crate::native) form: Option<Form>,
}

fn form(texel: Texel, kernel: &Single, zeros: u16, used: u16) -> Form {
    let mut args = [Register::Uniform(0); 11];
    kernel
        .args
        .iter()
        .for_each(|&(at, register)| args[at] = register);
    let results = std::array::from_fn(|at| match kernel.results.get(at) {
        Some(&Register::Varying(number)) => (used >> at & 1 != 0).then_some(number),
        Some(Register::Uniform(_)) => unreachable!("a texel is never uniform"),
        None => None,
    });
    Form {
        texel,
        args,
        zeros,
        results,
    }
}

impl Translator<'_> {
    pub(super) fn call(&mut self, node: &Node) -> Vec<Value> {
        let (b, is_uniform) = (
            self.b,
            Vec::from_iter(node.args.iter().map(|&it| self.is_uniform(it))),
        );
        let bits = |all: &mut dyn Iterator<Item = bool>| {
            (0..)
                .zip(all)
                .map(|(at, it)| u16::from(it) << at)
                .sum::<u16>()
        };
        // The count of arguments tells apart operations of two widths.
        let uniforms = bits(&mut is_uniform.iter().copied().chain([true]));
        let zeros = bits(
            &mut node
                .args
                .iter()
                .map(|&it| self.graph.constant(it) == Some(0)),
        );
        let used = bits(&mut node.results().map(|it| self.analysis.uses(it) > 0));
        let number = *self
            .known_kernels
            .entry((node.op, [uniforms, zeros, used]))
            .or_insert_with(|| {
                let kernel = single(node.op, &is_uniform, node.results().len());
                let form = match node.op {
                    graph::Op::Texel(texel) => Some(form(texel, &kernel, zeros, used)),
                    _ => None,
                };
                self.kernels.push(Callee { kernel, form });
                self.kernels.len() as u32 - 1
            });
        let address = |register| match register {
            Register::Uniform(number) => Address::at(Var::THREAD, thread::UNIFORMS + 4 * number),
            Register::Varying(number) => {
                Address::at(self.field(thread::VARYING), BLOCK_BYTES * number)
            }
        };
        let kernel = &self.kernels[number as usize].kernel;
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
