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

impl Translator<'_> {
    /// The number of what a node calls. Each image instruction has its own, by which a thread
    /// remembers its routine.
    fn callee(&mut self, node: &Node, is_uniform: &[bool]) -> u32 {
        let new = self.kernels.len() as u32;
        let kernel = || single(node.op, is_uniform, node.results().len());
        if let graph::Op::Texel(texel) = node.op {
            let kernel = kernel();
            self.kernels.push(Callee {
                form: Some(self.form(texel, node, &kernel)),
                kernel,
            });
            return new;
        }
        // The count of arguments tells apart operations of two widths.
        let bits = is_uniform
            .iter()
            .fold(1, |bits, &it| bits << 1 | u16::from(it));
        *self
            .known_kernels
            .entry((node.op, bits))
            .or_insert_with(|| {
                self.kernels.push(Callee {
                    kernel: kernel(),
                    form: None,
                });
                new
            })
    }

    fn form(&self, texel: Texel, node: &Node, kernel: &Single) -> Form {
        let mut form = Form {
            texel,
            args: [Register::Uniform(0); 11],
            zeros: 0,
            results: [None; 4],
        };
        for &(at, register) in &kernel.args {
            form.args[at] = register;
            form.zeros |= u16::from(self.graph.constant(node.args[at]) == Some(0)) << at;
        }
        for ((word, &register), result) in
            node.results().zip(&kernel.results).zip(&mut form.results)
        {
            let Register::Varying(number) = register else {
                unreachable!("a texel is never uniform");
            };
            *result = (self.analysis.uses(word) > 0).then_some(number);
        }
        form
    }

    pub(super) fn call(&mut self, node: &Node) -> Vec<Value> {
        let (b, is_uniform) = (
            self.b,
            Vec::from_iter(node.args.iter().map(|&it| self.is_uniform(it))),
        );
        let number = self.callee(node, &is_uniform);
        let Callee { kernel, form } = &self.kernels[number as usize];
        let varying = || match form {
            Some(_) => Address::at(Var::THREAD, thread::PASSED),
            None => Address::at(
                b.load_scalar(Address::at(Var::THREAD, thread::VARYING), 8),
                0,
            ),
        };
        let address = |varying: Address, register| match register {
            Register::Uniform(number) => Address::at(Var::THREAD, thread::UNIFORMS + 4 * number),
            Register::Varying(number) => varying.plus(BLOCK_BYTES * number),
        };
        let before = varying();
        for &(at, register) in kernel
            .args
            .iter()
            .filter(|it| !form.is_some_and(|form| form.is_zero(it.0)))
        {
            match register {
                Register::Uniform(_) => {
                    b.store_scalar(address(before, register), 4, self.first_lane(node.args[at]))
                }
                Register::Varying(_) => {
                    b.store_block(address(before, register), self.parts(node.args[at]))
                }
            }
        }
        b.effect(Action::new(Op::Call(number), &[]));
        let after = varying();
        let result = |&register: &Register| match register {
            Register::Uniform(_) => {
                Value::Stepped(Stepped::uniform(b.load_scalar(address(after, register), 4)))
            }
            Register::Varying(_) => Value::Vector(b.load_block(address(after, register))),
        };
        kernel.results.iter().map(result).collect()
    }

    /// The same, for one result as vectors.
    pub(super) fn call_for_parts(&mut self, node: &Node) -> Parts {
        match self.call(node)[0] {
            Value::Stepped(stepped) => self.spread(stepped),
            Value::Vector(parts) => parts,
            Value::Truth(_) | Value::Quads(_) => unreachable!("a kernel gives words"),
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
