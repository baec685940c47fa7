//! One draw on an open device: a triangle over a whole picture, with textures.
//!
//! An error leaks what was made so far, and so does success: a child takes a bounded number of jobs.
#![allow(unsafe_code)]

use std::time::Instant;

use anyhow::{Context, Result};
use ash::vk;

use super::device::Device;
use super::memory::{Buffer, GENERAL, Image};
use super::resources::Resources;
use super::{Draw, Job, Outcome, Timing};

/// The outcome's one buffer is the picture.
pub(super) fn run(device: &Device, job: &Job, draw: &Draw) -> Result<Outcome> {
    let mut resources = Resources::new(device, job, vk::ShaderStageFlags::FRAGMENT)?;
    resources.fill()?;
    let target = Image::new(device, &draw.target)?;
    let mut picture = Buffer::new(device, draw.target.level_offsets[1] as usize / 4)?;
    picture.words().fill(0);
    target.transfer(device, &draw.target, &picture, true)?;
    let start = Instant::now();
    record(device, job, draw, &resources, &target)?;
    let (compiling, first) = (start.elapsed(), device.submit()?);
    let mut timing = Timing {
        first_result: compiling + first,
        dispatch: first,
    };
    for _ in 0..job.repeats {
        timing.dispatch = timing.dispatch.min(device.submit()?);
    }
    target.transfer(device, &draw.target, &picture, false)?;
    Ok(Outcome {
        buffers: vec![picture.words().to_vec()],
        timing,
        subgroup_size: device.subgroup_size,
    })
}

fn record(
    device: &Device,
    job: &Job,
    draw: &Draw,
    resources: &Resources,
    target: &Image,
) -> Result<()> {
    let Device { api, commands, .. } = device;
    let [width, height, _] = draw.target.size;
    let area = [vk::Rect2D::from(vk::Extent2D { width, height })];
    let viewports = [vk::Viewport::default()
        .width(width as f32)
        .height(height as f32)
        .max_depth(1.0)];
    let (formats, blends) = (
        [vk::Format::from_raw(draw.target.format)],
        [vk::PipelineColorBlendAttachmentState::default()
            .color_write_mask(vk::ColorComponentFlags::RGBA)],
    );
    let vertices = vk::PipelineVertexInputStateCreateInfo::default();
    let assembly = vk::PipelineInputAssemblyStateCreateInfo::default()
        .topology(vk::PrimitiveTopology::TRIANGLE_LIST);
    let viewport = vk::PipelineViewportStateCreateInfo::default()
        .viewports(&viewports)
        .scissors(&area);
    let raster = vk::PipelineRasterizationStateCreateInfo::default()
        .line_width(1.0)
        .front_face(vk::FrontFace::CLOCKWISE);
    let samples = vk::PipelineMultisampleStateCreateInfo::default()
        .rasterization_samples(vk::SampleCountFlags::TYPE_1);
    let blend = vk::PipelineColorBlendStateCreateInfo::default().attachments(&blends);
    let mut rendering =
        vk::PipelineRenderingCreateInfo::default().color_attachment_formats(&formats);
    // The picture starts as zeros and is not cleared, as ours is not.
    let attachments = [vk::RenderingAttachmentInfo::default()
        .image_view(target.view)
        .image_layout(GENERAL)];
    let graphics = vk::PipelineBindPoint::GRAPHICS;
    // SAFETY: a module that the driver cannot take may crash it, which is why this is a child
    // process. The command buffer is not pending, and every description outlives its call.
    unsafe {
        let mut stages = Vec::new();
        for (stage, words) in [
            (vk::ShaderStageFlags::VERTEX, &draw.vertex_module),
            (vk::ShaderStageFlags::FRAGMENT, &job.module),
        ] {
            let module =
                api.create_shader_module(&vk::ShaderModuleCreateInfo::default().code(words), None)?;
            stages.push(
                vk::PipelineShaderStageCreateInfo::default()
                    .stage(stage)
                    .module(module)
                    .name(c"main"),
            );
        }
        let description = vk::GraphicsPipelineCreateInfo::default()
            .stages(&stages)
            .vertex_input_state(&vertices)
            .input_assembly_state(&assembly)
            .viewport_state(&viewport)
            .rasterization_state(&raster)
            .multisample_state(&samples)
            .color_blend_state(&blend)
            .layout(resources.layout)
            .push_next(&mut rendering);
        let pipelines =
            api.create_graphics_pipelines(vk::PipelineCache::null(), &[description], None);
        let pipeline = pipelines
            .map_err(|(_, error)| error)
            .context("cannot make the pipeline")?[0];
        api.begin_command_buffer(*commands, &vk::CommandBufferBeginInfo::default())?;
        api.cmd_begin_rendering(
            *commands,
            &vk::RenderingInfo::default()
                .render_area(area[0])
                .layer_count(1)
                .color_attachments(&attachments),
        );
        api.cmd_bind_pipeline(*commands, graphics, pipeline);
        resources.bind(graphics);
        api.cmd_draw(*commands, 3, 1, 0, 0);
        api.cmd_end_rendering(*commands);
        Ok(api.end_command_buffer(*commands)?)
    }
}
