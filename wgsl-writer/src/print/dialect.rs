//! What the arrangement of statements must know of WGSL.

use ir_core::conventions::{Attributes, ImageOp, base_of, pointee_of};
use ir_core::{BuiltIn, Inst, InstKind, Module, Op, Value};
use text_writer::arrange::{Access, Dialect};

use super::{images, statements};
use crate::interface::is_split_block;
use crate::lower::Lowered;

pub(super) struct Wgsl<'a> {
    lowered: &'a Lowered<'a>,
    /// The stores to the point size that are left out, and not yet checked.
    pub(super) point_sizes: Vec<Inst>,
}

impl<'a> Wgsl<'a> {
    pub(super) fn new(lowered: &'a Lowered<'a>) -> Self {
        let point_sizes = Vec::new();
        Self {
            lowered,
            point_sizes,
        }
    }

    fn is_point_size(&self, mut pointer: Value, output: Value) -> bool {
        let module = &*self.lowered.module;
        let mut attributes = Attributes::of_variable(module, output);
        if is_split_block(module, &self.lowered.survey, output) {
            let mut member = None;
            while let Some(base) = base_of(module, pointer) {
                if let Some((Op::Ordinary(InstKind::Access { .. }), [_, index, ..])) =
                    module.def_op(pointer)
                {
                    member = index.value().and_then(|it| module.constant_bits(it));
                }
                pointer = base;
            }
            if let Some(member) = member {
                attributes =
                    attributes.of_members(module, pointee_of(module, output))[member as usize];
            }
        }
        attributes.builtin == Some(BuiltIn::PointSize)
    }
}

impl Dialect for Wgsl<'_> {
    const MAX_NESTING: u32 = statements::MAX_NESTING;

    #[inline]
    fn for_each_image_use(module: &Module, inst: Inst, op: ImageOp, each: impl FnMut(Value, u8)) {
        images::for_each_use(module, inst, op, each);
    }

    #[inline]
    fn synchronises(&self, load: Inst) -> bool {
        self.lowered.uniform_loads.contains(&load)
    }

    #[inline]
    fn access(&mut self, inst: Inst, root: Value) -> Access {
        let module = &*self.lowered.module;
        if self.lowered.survey.is_output(root) && self.is_point_size(module.arg(inst, 0), root) {
            if module.op(inst) == InstKind::Store.into() {
                self.point_sizes.push(inst);
            }
            Access::Absent
        } else if self.synchronises(inst) {
            Access::Synchronised
        } else {
            Access::Plain
        }
    }
}
