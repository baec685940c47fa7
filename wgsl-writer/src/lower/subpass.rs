//! A subpass input becomes a texture, which is read where the fragment is.

use ir_core::conventions::Attributes;
use ir_core::{Builder, BuiltIn, Decoration, Module, Scalar, StorageClass};

use crate::Output;
use crate::survey::Survey;

/// Adds the fragment's position to the coordinate of each read.
pub(super) fn locate_reads(module: &mut Module, survey: &Survey, output: &mut Output) {
    let is_position =
        |&it: &_| Attributes::of_variable(module, it).builtin == Some(BuiltIn::FragCoord);
    let declared = module.variables().find(is_position);
    let position = declared.unwrap_or_else(|| {
        let ty = module.numeric_type(Scalar::F32, 4);
        let variable = module.add_variable(StorageClass::Input, ty);
        module.decorate(variable, Decoration::BuiltIn, &[BuiltIn::FragCoord.0]);
        variable
    });
    for &read in &survey.work.subpass_reads {
        output.warn(
            module,
            read,
            "a subpass input is now a texture: bind the attachment as one",
        );
        // Vulkan allows no coordinate but (0, 0), which means the fragment's own.
        let mut b = Builder::before(module, read);
        let position = b.load(position);
        let position = b.swizzle(position, &[0, 1]);
        let texel = b.convert(Scalar::I32, position);
        b.set_operand(read, 1, texel);
    }
}
