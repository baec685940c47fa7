//! One job on an open device.
//!
//! An error leaks what was made so far: the parent ends this process after any failure.
#![allow(unsafe_code)]

use std::ffi::CString;
use std::time::Instant;

use anyhow::{Context, Result};
use ash::vk;

use super::device::Device;
use super::resources::Resources;
use super::{Job, Outcome, Timing};

pub(super) fn run(device: &Device, job: &Job) -> Result<Outcome> {
    let mut resources = Resources::new(device, job, vk::ShaderStageFlags::COMPUTE)?;
    let start = Instant::now();
    let pipeline = compile(device, job, &resources)?;
    let compiling = start.elapsed();
    let mut dispatch_once = || {
        resources.fill()?;
        record(device, pipeline, &resources, job.groups)?;
        device.submit()
    };
    let first = dispatch_once()?;
    let mut timing = Timing {
        first_result: compiling + first,
        dispatch: first,
    };
    for _ in 0..job.repeats {
        timing.dispatch = timing.dispatch.min(dispatch_once()?);
    }

    let buffers = resources.read()?;
    // SAFETY: the queue is idle, and the pipeline is not used again.
    unsafe {
        let api = &device.api;
        api.reset_command_buffer(device.commands, vk::CommandBufferResetFlags::empty())?;
        api.destroy_pipeline(pipeline, None);
    }
    resources.destroy();
    Ok(Outcome {
        buffers,
        timing,
        subgroup_size: device.subgroup_size,
    })
}

fn compile(device: &Device, job: &Job, resources: &Resources) -> Result<vk::Pipeline> {
    let (api, name) = (&device.api, CString::new(job.entry_point.as_str())?);
    // SAFETY: a module that the driver cannot take may crash it, which is why this is a child
    // process. A pipeline does not need its shader module once it is made.
    unsafe {
        let description = vk::ShaderModuleCreateInfo::default().code(&job.module);
        let module = api.create_shader_module(&description, None)?;
        let stage = vk::PipelineShaderStageCreateInfo::default()
            .stage(vk::ShaderStageFlags::COMPUTE)
            .module(module)
            .name(&name);
        let description = vk::ComputePipelineCreateInfo::default()
            .stage(stage)
            .layout(resources.layout);
        let pipelines = api
            .create_compute_pipelines(vk::PipelineCache::null(), &[description], None)
            .map_err(|(_, error)| error)
            .context("cannot make the pipeline")?;
        api.destroy_shader_module(module, None);
        Ok(pipelines[0])
    }
}

fn record(
    device: &Device,
    pipeline: vk::Pipeline,
    resources: &Resources,
    [x, y, z]: [u32; 3],
) -> Result<()> {
    let Device { api, commands, .. } = device;
    let compute = vk::PipelineBindPoint::COMPUTE;
    let to_host = vk::MemoryBarrier::default()
        .src_access_mask(vk::AccessFlags::SHADER_WRITE)
        .dst_access_mask(vk::AccessFlags::HOST_READ);
    // SAFETY: the command buffer is not pending, and the pipeline was made with this layout.
    unsafe {
        api.begin_command_buffer(*commands, &vk::CommandBufferBeginInfo::default())?;
        api.cmd_bind_pipeline(*commands, compute, pipeline);
        resources.bind(compute);
        api.cmd_dispatch(*commands, x, y, z);
        api.cmd_pipeline_barrier(
            *commands,
            vk::PipelineStageFlags::COMPUTE_SHADER,
            vk::PipelineStageFlags::HOST,
            vk::DependencyFlags::empty(),
            &[to_host],
            &[],
            &[],
        );
        Ok(api.end_command_buffer(*commands)?)
    }
}
