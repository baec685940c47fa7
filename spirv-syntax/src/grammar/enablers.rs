//! The capabilities and extensions that an instruction or an enumerant needs.

use super::EnumKind;
use crate::{Capability, Opcode, Version};

/// What the grammar lists for one instruction or enumerant. Any one capability of the list is
/// enough, and so is any one extension. For a capability, the list holds those that it implies.
#[derive(Clone, Debug, Default)]
pub struct Enablers {
    /// The capabilities.
    pub capabilities: Vec<Capability>,
    /// The names of the extensions.
    pub extensions: Vec<&'static str>,
}

impl Enablers {
    /// `None` for an instruction that only the supplement knows.
    pub fn of_opcode(opcode: Opcode) -> Option<Self> {
        let source = rspirv::grammar::INSTRUCTION_TABLE.lookup_opcode(opcode.0.into())?;
        Some(Self::new(source.capabilities, source.extensions.to_vec()))
    }

    /// `value` is an enumerant, or one bit of a mask. `None` if only the supplement knows it.
    pub fn of_enumerant(kind: EnumKind, value: u32) -> Option<Self> {
        let source = kind.to_rspirv(value)?;
        let capabilities = source.required_capabilities();
        Some(Self::new(&capabilities, source.required_extensions()))
    }

    fn new(capabilities: &[spirv::Capability], extensions: Vec<&'static str>) -> Self {
        Self {
            capabilities: Vec::from_iter(capabilities.iter().map(|&it| Capability(it as u32))),
            extensions,
        }
    }
}

/// The version of SPIR-V that took an extension into its core, if one has.
pub fn core_version(extension: &str) -> Option<Version> {
    Some(match extension {
        "SPV_KHR_16bit_storage"
        | "SPV_KHR_device_group"
        | "SPV_KHR_multiview"
        | "SPV_KHR_shader_draw_parameters"
        | "SPV_KHR_storage_buffer_storage_class"
        | "SPV_KHR_variable_pointers" => Version::V1_3,
        "SPV_GOOGLE_decorate_string"
        | "SPV_GOOGLE_hlsl_functionality1"
        | "SPV_KHR_float_controls"
        | "SPV_KHR_no_integer_wrap_decoration" => Version::V1_4,
        "SPV_EXT_descriptor_indexing"
        | "SPV_EXT_physical_storage_buffer"
        | "SPV_KHR_8bit_storage"
        | "SPV_KHR_physical_storage_buffer"
        | "SPV_KHR_vulkan_memory_model" => Version::V1_5,
        "SPV_EXT_demote_to_helper_invocation"
        | "SPV_KHR_integer_dot_product"
        | "SPV_KHR_non_semantic_info"
        | "SPV_KHR_terminate_invocation" => Version::V1_6,
        _ => return None,
    })
}
