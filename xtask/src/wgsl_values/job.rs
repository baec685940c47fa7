//! One run of an entry point, described so that both Dawn and the executor can make it.

use std::collections::BTreeMap;
use std::fmt::Write;
use std::num::NonZeroUsize;

use anyhow::Result;
use ir_core::{ExecutionModel, Module};
use ir_data::NumberType;
use ir_exec::{
    Backend, Bindings, Checks, CompileOptions, Filter, Image, ImageKind, Program, RunOptions,
    Sampler,
};
use serde_json::{Value, json};

use crate::dawn;
use crate::driver::Kind;

/// Lavapipe's.
const SUBGROUP_SIZE: u32 = 8;
const STEP_BUDGET: u64 = 100_000;

#[derive(Clone)]
pub(super) struct Job {
    pub entry_point: String,
    pub stage: ExecutionModel,
    /// The workgroups on each axis, or the size of the picture.
    pub extent: [u32; 2],
    pub overrides: BTreeMap<String, f64>,
    pub immediates: Vec<u8>,
    pub resources: Vec<Resource>,
}

#[derive(Clone)]
pub(super) struct Resource {
    pub group: u32,
    pub binding: u32,
    /// WebGPU's entry of a bind group layout, less its binding and visibility.
    pub layout: Value,
    pub contents: Contents,
}

#[derive(Clone)]
pub(super) enum Contents {
    Buffer {
        bytes: Vec<u8>,
        /// By offset.
        floats: BTreeMap<usize, NumberType>,
    },
    /// With WebGPU's name for its format.
    Texture(Image, &'static str),
    Sampler(Sampler),
}

impl Contents {
    pub(super) fn bytes(&self) -> &[u8] {
        match self {
            Self::Buffer { bytes, .. } => bytes,
            Self::Texture(image, _) => image.bytes(),
            Self::Sampler(_) => &[],
        }
    }

    fn bytes_mut(&mut self) -> &mut [u8] {
        match self {
            Self::Buffer { bytes, .. } => bytes,
            Self::Texture(image, _) => image.bytes_mut(),
            Self::Sampler(_) => &mut [],
        }
    }
}

impl Job {
    /// Workgroups of `main` over storage buffers at bindings 0, 1 and so on.
    pub(super) fn over_words(workgroups: u32, buffers: &[&[u32]]) -> Self {
        let resource = |(binding, words): (u32, &&[u32])| Resource {
            group: 0,
            binding,
            layout: json!({ "buffer": { "type": "storage" } }),
            contents: Contents::Buffer {
                bytes: bytemuck::cast_slice(words).to_vec(),
                floats: BTreeMap::new(),
            },
        };
        Self {
            entry_point: "main".into(),
            stage: ExecutionModel::GLCompute,
            extent: [workgroups, 1],
            overrides: BTreeMap::new(),
            immediates: Vec::new(),
            resources: (0..).zip(buffers).map(resource).collect(),
        }
    }

    pub(super) fn words(&self, resource: usize) -> Vec<u32> {
        bytemuck::pod_collect_to_vec(self.resources[resource].contents.bytes())
    }

    /// The job's memory after the executor has run the module as it stands.
    pub(super) fn on_executor(
        &self,
        module: &Module,
        checks: Checks,
    ) -> Result<Self, ir_exec::Error> {
        let options = CompileOptions::default()
            .with_entry_point(&self.entry_point)
            .with_subgroup_size(SUBGROUP_SIZE)
            .with_backend(Backend::Interpreter)
            .with_optimization(false)
            .with_checks(checks);
        let program = Program::compile_with(module, &options)?;
        let mut after = self.clone();
        let mut bindings = Bindings::new().push_constants(&self.immediates);
        for resource in &mut after.resources {
            let bound = match &mut resource.contents {
                Contents::Buffer { bytes, .. } => ir_exec::Resource::buffer(bytes),
                Contents::Texture(image, _) => ir_exec::Resource::storage_image(image),
                Contents::Sampler(sampler) => ir_exec::Resource::sampler(*sampler),
            };
            bindings = bindings.bind(resource.group, resource.binding, bound);
        }
        let options = RunOptions::default()
            .with_threads(NonZeroUsize::MIN)
            .with_step_budget(STEP_BUDGET);
        let [x, y] = self.extent;
        match self.stage {
            ExecutionModel::Fragment => program.draw_with([x, y], &bindings, &options)?,
            _ => program.dispatch_with([x, y, 1], &bindings, &options)?,
        }
        drop(bindings);
        Ok(after)
    }

    /// The job's memory after Dawn has run `code`. The outer error is a fault of the machine.
    pub(super) fn on_dawn(&self, driver: Kind, code: &str) -> Result<Result<Self, String>> {
        let request = json!({
            "code": code,
            "entryPoint": self.entry_point,
            "constants": self.overrides,
            "isFragment": self.stage == ExecutionModel::Fragment,
            "extent": self.extent,
            "immediates": hex(&self.immediates),
            "resources": Vec::from_iter(self.resources.iter().map(describe)),
        });
        Ok(dawn::job::run(driver, request)?.map(|written| {
            let mut after = self.clone();
            for (index, words) in written {
                let bytes = after.resources[index as usize].contents.bytes_mut();
                bytes.copy_from_slice(bytemuck::cast_slice(&words));
            }
            after
        }))
    }
}

/// WebGPU's name for the dimension of a view.
pub(super) fn view_dimension(kind: ImageKind) -> &'static str {
    match kind {
        ImageKind::D1 => "1d",
        ImageKind::D2Array => "2d-array",
        ImageKind::D3 => "3d",
        ImageKind::Cube => "cube",
        ImageKind::CubeArray => "cube-array",
        _ => "2d",
    }
}

fn describe(resource: &Resource) -> Value {
    let mut described = match &resource.contents {
        Contents::Buffer { .. } => json!({}),
        Contents::Texture(image, format) => describe_texture(image, format),
        Contents::Sampler(sampler) => {
            let filter = match sampler.magnify {
                Filter::Linear => "linear",
                _ => "nearest",
            };
            let mut described = json!({
                "addressModeU": "repeat", "addressModeV": "repeat", "addressModeW": "repeat",
                "magFilter": filter, "minFilter": filter,
            });
            if resource.layout["sampler"]["type"] == "comparison" {
                described["compare"] = "less".into();
            }
            json!({ "sampler": described })
        }
    };
    described["group"] = resource.group.into();
    described["binding"] = resource.binding.into();
    described["layout"] = resource.layout.clone();
    described["bytes"] = hex(resource.contents.bytes()).into();
    described
}

fn describe_texture(image: &Image, format: &str) -> Value {
    let layout = image.layout();
    let size = |level| {
        let [width, height, depth] = layout.level_size(level);
        [width, height, depth * layout.layers()]
    };
    let level = |level| {
        json!({
            "size": size(level),
            "offset": layout.level_range(level).start,
            "bytesPerRow": size(level)[0] as usize * layout.format().bytes(),
        })
    };
    let view = view_dimension(layout.kind());
    json!({
        "texture": {
            "format": format,
            "size": size(0),
            "dimension": if matches!(view, "1d" | "3d") { view } else { "2d" },
            "mipLevelCount": layout.levels(),
            "sampleCount": layout.samples(),
        },
        "view": view,
        "levels": Vec::from_iter((0..layout.levels()).map(level)),
        "samples": (layout.samples() > 1).then(|| Vec::from_iter(image.texels().flatten())),
    })
}

fn hex(bytes: &[u8]) -> String {
    bytes.iter().fold(String::new(), |mut text, byte| {
        _ = write!(text, "{byte:02x}");
        text
    })
}
