//! The features and limits that an entry point needs beyond those of its layout.

use text_writer::report::webgpu::{BindingType, DeviceDescriptor};
use text_writer::report::{EntryPoint, Port, Stage};

use crate::StorageFormat;
use crate::print::Printer;

impl Printer<'_> {
    /// An `enable` holds for the whole text, so every entry point needs its feature.
    pub(super) fn enabled_features(&self) -> DeviceDescriptor {
        let enabled = self
            .sections
            .directives
            .iter()
            .filter(|it| it.0 == "enable ");
        let features = enabled.map(|&(_, extension)| match extension {
            "f16" => "shader-f16".into(),
            _ => extension.replace('_', "-"),
        });
        text_writer::part!(DeviceDescriptor {
            required_features: features.collect()
        })
    }
}

/// How many locations come before the last that is used, and it.
fn span(ports: &[Port]) -> u64 {
    ports.last().map_or(0, |it| u64::from(it.location) + 1)
}

pub(super) fn add_needs(device: &mut DeviceDescriptor, entry: &EntryPoint, clip_distances: u64) {
    for layout in entry.resources.iter().filter_map(|it| it.layout.as_ref()) {
        if let BindingType::StorageTexture(texture) = &layout.ty {
            let format = StorageFormat::named(&texture.format);
            let feature = format.and_then(|it| it.device_feature(texture.access));
            device.required_features.extend(feature.map(Into::into));
        }
    }
    match entry.stage {
        Stage::Vertex => {
            device.need("maxVertexAttributes", span(&entry.inputs));
            let varyings = span(&entry.outputs) + clip_distances.div_ceil(4);
            device.need("maxInterStageShaderVariables", varyings);
        }
        Stage::Fragment => {
            let builtins = entry.builtin_inputs.iter().filter(|it| *it != "position");
            let count = (entry.inputs.len() + builtins.count()) as u64;
            device.need(
                "maxInterStageShaderVariables",
                count.max(span(&entry.inputs)),
            );
            device.need("maxColorAttachments", span(&entry.outputs));
        }
        _ => {
            let size = entry.workgroup_size.unwrap_or([1; 3]).map(u64::from);
            device.need("maxComputeWorkgroupSizeX", size[0]);
            device.need("maxComputeWorkgroupSizeY", size[1]);
            device.need("maxComputeWorkgroupSizeZ", size[2]);
            let invocations = size.into_iter().fold(1, u64::saturating_mul);
            device.need("maxComputeInvocationsPerWorkgroup", invocations);
            device.need("maxComputeWorkgroupStorageSize", entry.workgroup_memory);
        }
    }
}
