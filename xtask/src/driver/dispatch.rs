//! One job on an open device.
//!
//! An error leaks what was made so far: the parent ends this process after any failure.
#![allow(unsafe_code)]

use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};
use ash::vk;

use super::device::Device;
use super::{Job, Outcome, Timing};

const STORAGE: vk::DescriptorType = vk::DescriptorType::STORAGE_BUFFER;
const UNIFORM: vk::DescriptorType = vk::DescriptorType::UNIFORM_BUFFER;

pub(super) fn run(device: &Device, job: Job) -> Result<Outcome> {
    let buffers = job
        .buffers
        .iter()
        .map(|words| Buffer::new(device, words.len()));
    let mut buffers = buffers.collect::<Result<Vec<_>>>()?;
    let bindings = Bindings::new(device, &buffers, &job.uniform_bindings)?;
    let mut dispatch_once = || {
        for (buffer, words) in buffers.iter_mut().zip(&job.buffers) {
            buffer.words().copy_from_slice(words);
        }
        submit(device)
    };

    let start = Instant::now();
    let pipeline = compile(device, &job.module, &bindings)?;
    record(device, pipeline, &bindings, job.groups)?;
    let compiling = start.elapsed();
    let first = dispatch_once()?;
    let mut timing = Timing {
        first_result: compiling + first,
        dispatch: first,
    };
    for _ in 0..job.repeats {
        timing.dispatch = timing.dispatch.min(dispatch_once()?);
    }

    let results = buffers
        .iter_mut()
        .map(|buffer| buffer.words().to_vec())
        .collect();
    // SAFETY: the queue is idle, and none of these handles is used again.
    unsafe {
        let api = &device.api;
        api.reset_command_buffer(device.commands, vk::CommandBufferResetFlags::empty())?;
        api.destroy_pipeline(pipeline, None);
        api.destroy_descriptor_pool(bindings.pool, None);
        api.destroy_pipeline_layout(bindings.pipeline_layout, None);
        api.destroy_descriptor_set_layout(bindings.set_layout, None);
        for buffer in buffers {
            api.destroy_buffer(buffer.handle, None);
            api.free_memory(buffer.memory, None);
        }
    }
    Ok(Outcome {
        buffers: results,
        timing,
    })
}

pub(super) struct Buffer {
    pub(super) handle: vk::Buffer,
    memory: vk::DeviceMemory,
    mapped: *mut u32,
    length: usize,
}

impl Buffer {
    pub(super) fn new(device: &Device, length: usize) -> Result<Self> {
        ensure!(length > 0, "Vulkan has no empty buffers");
        let api = &device.api;
        let description = vk::BufferCreateInfo::default()
            .size(4 * length as u64)
            .usage(
                vk::BufferUsageFlags::STORAGE_BUFFER
                    | vk::BufferUsageFlags::UNIFORM_BUFFER
                    | vk::BufferUsageFlags::TRANSFER_SRC
                    | vk::BufferUsageFlags::TRANSFER_DST,
            );
        // SAFETY: the memory is as large as the buffer asks, and of a type that can be mapped.
        unsafe {
            let handle = api.create_buffer(&description, None)?;
            let description = vk::MemoryAllocateInfo::default()
                .allocation_size(api.get_buffer_memory_requirements(handle).size)
                .memory_type_index(device.host_memory);
            let memory = api.allocate_memory(&description, None)?;
            api.bind_buffer_memory(handle, memory, 0)?;
            let mapped = api.map_memory(memory, 0, vk::WHOLE_SIZE, vk::MemoryMapFlags::empty())?;
            Ok(Self {
                handle,
                memory,
                mapped: mapped.cast(),
                length,
            })
        }
    }

    pub(super) fn words(&mut self) -> &mut [u32] {
        // SAFETY: the mapping is aligned and holds `length` words. The device touches it only
        // within `submit`.
        unsafe { std::slice::from_raw_parts_mut(self.mapped, self.length) }
    }
}

/// Set 0, with the buffers in order.
struct Bindings {
    set_layout: vk::DescriptorSetLayout,
    pipeline_layout: vk::PipelineLayout,
    pool: vk::DescriptorPool,
    set: vk::DescriptorSet,
}

impl Bindings {
    fn new(device: &Device, buffers: &[Buffer], uniform_bindings: &[u32]) -> Result<Self> {
        let api = &device.api;
        let count = u32::try_from(buffers.len())?;
        let kind = |binding| {
            if uniform_bindings.contains(&binding) {
                UNIFORM
            } else {
                STORAGE
            }
        };
        let slot = vk::DescriptorSetLayoutBinding::default()
            .descriptor_count(1)
            .stage_flags(vk::ShaderStageFlags::COMPUTE);
        let slots: Vec<_> = (0..count)
            .map(|binding| slot.binding(binding).descriptor_type(kind(binding)))
            .collect();
        let sizes = [STORAGE, UNIFORM].map(|ty| vk::DescriptorPoolSize {
            ty,
            descriptor_count: count.max(1),
        });
        // SAFETY: the pool has room for the one set, and each write names a binding of its layout.
        unsafe {
            let description = vk::DescriptorSetLayoutCreateInfo::default().bindings(&slots);
            let set_layouts = [api.create_descriptor_set_layout(&description, None)?];
            let description = vk::PipelineLayoutCreateInfo::default().set_layouts(&set_layouts);
            let pipeline_layout = api.create_pipeline_layout(&description, None)?;
            let description = vk::DescriptorPoolCreateInfo::default()
                .max_sets(1)
                .pool_sizes(&sizes);
            let pool = api.create_descriptor_pool(&description, None)?;
            let description = vk::DescriptorSetAllocateInfo::default()
                .descriptor_pool(pool)
                .set_layouts(&set_layouts);
            let set = api.allocate_descriptor_sets(&description)?[0];
            for (binding, buffer) in (0..).zip(buffers) {
                let whole = [vk::DescriptorBufferInfo::default()
                    .buffer(buffer.handle)
                    .range(vk::WHOLE_SIZE)];
                let write = vk::WriteDescriptorSet::default()
                    .dst_set(set)
                    .dst_binding(binding)
                    .descriptor_type(kind(binding))
                    .buffer_info(&whole);
                api.update_descriptor_sets(&[write], &[]);
            }
            Ok(Self {
                set_layout: set_layouts[0],
                pipeline_layout,
                pool,
                set,
            })
        }
    }
}

fn compile(device: &Device, words: &[u32], bindings: &Bindings) -> Result<vk::Pipeline> {
    let api = &device.api;
    // SAFETY: a module that the driver cannot take may crash it, which is why this is a child
    // process. A pipeline does not need its shader module once it is made.
    unsafe {
        let description = vk::ShaderModuleCreateInfo::default().code(words);
        let module = api.create_shader_module(&description, None)?;
        let stage = vk::PipelineShaderStageCreateInfo::default()
            .stage(vk::ShaderStageFlags::COMPUTE)
            .module(module)
            .name(c"main");
        let description = vk::ComputePipelineCreateInfo::default()
            .stage(stage)
            .layout(bindings.pipeline_layout);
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
    bindings: &Bindings,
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
        let (layout, sets) = (bindings.pipeline_layout, [bindings.set]);
        api.cmd_bind_descriptor_sets(*commands, compute, layout, 0, &sets, &[]);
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

/// Runs the recorded commands and says how long they took.
pub(super) fn submit(device: &Device) -> Result<Duration> {
    let commands = [device.commands];
    let submission = vk::SubmitInfo::default().command_buffers(&commands);
    let start = Instant::now();
    // SAFETY: the commands are recorded, and what they name lives until after the wait.
    unsafe {
        device
            .api
            .queue_submit(device.queue, &[submission], vk::Fence::null())?;
        device.api.queue_wait_idle(device.queue)?;
    }
    Ok(start.elapsed())
}
