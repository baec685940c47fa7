//! What is spelled in another way for naga.

use ir_core::{Opcode, Type, Value};
use text_writer::names::Scope;

use super::constants::{Components, components};
use super::value::Traits;
use super::{Printer, put};
use crate::Target;

/// The most arguments that naga takes in an array's constructor.
pub(super) const MAX_NAGA_ELEMENTS: usize = 2047;

impl Printer<'_> {
    /// The keyword that names a value. naga looks through a `let` when it checks a constant
    /// divisor, shift or index, and so rejects code that need never run.
    #[inline]
    pub(super) fn keyword_for(&mut self, value: Value) -> &'static str {
        let is_seen_through = self.options.target == Target::Wgpu
            && self.numeric(value).is_some_and(|it| it.scalar.is_int())
            && (self.operation_traits(value).has(Traits::CONSTANT)
                || self.traits(value).has(Traits::CONSTANT)
                || self.constant_parts(value).contains(&0));
        if is_seen_through { "var " } else { "let " }
    }

    /// The constants among the parts that a vector is made of. naga checks each as a divisor.
    pub(super) fn constant_parts(&self, value: Value) -> Components {
        match self.module.def_op(self.resolve(value)) {
            Some((op, parts)) if op == Opcode::CompositeConstruct.into() => {
                let parts = parts.iter().filter_map(|it| it.value());
                parts
                    .filter_map(|it| components(self.module, it))
                    .flatten()
                    .collect()
            }
            _ => Components::new(),
        }
    }

    /// The body of a function that makes an array with no constructor.
    pub(super) fn fill_array(&mut self, ty: Type, parts: &[Value]) {
        let array = self.names.claim(b"elements", Scope::Module);
        self.line(|p| put!(p, "var ", array, ": ", ty, ";"));
        for (index, &part) in (0u32..).zip(parts) {
            self.line(|p| put!(p, array, "[", index, "] = ", part, ";"));
        }
        self.line(|p| put!(p, "return ", array, ";"));
    }
}
