//! One draw on an open device: a triangle over a whole picture, with textures.
//!
//! Pipelines and pictures are leaked: a child takes a bounded number of jobs.
#![allow(unsafe_code)]

use std::ffi::CString;
use std::time::Instant;

use anyhow::{Context, Result};
use ash::vk;

use super::device::Device;
use super::memory::{Buffer, GENERAL, Image};
use super::resources::Resources;
use super::{Draw, Job, Outcome, Timing};

/// The outcome's buffers are the pictures.
pub(super) fn run(device: &Device, job: &Job, draw: &Draw) -> Result<Outcome> {
    let mut resources = Resources::new(device, job, vk::ShaderStageFlags::FRAGMENT)?;
    resources.fill()?;
    let (mut targets, mut pictures) = (Vec::new(), Vec::new());
    for texture in &draw.targets {
        let words = texture.level_offsets[1].div_ceil(4) as usize;
        let picture = pictures.push_mut(Buffer::new(device, words)?);
        picture.words().fill(0);
        let target = targets.push_mut(Image::new(device, texture)?);
        target.transfer(device, texture, picture, true)?;
    }
    let start = Instant::now();
    record(device, job, draw, &resources, &targets)?;
    let (compiling, first) = (start.elapsed(), draw.clock.time(|| device.submit())?);
    let mut timing = Timing {
        first_result: compiling + first,
        dispatch: first,
    };
    for _ in 0..job.repeats {
        timing.dispatch = timing.dispatch.min(draw.clock.time(|| device.submit())?);
    }
    let mut buffers = Vec::new();
    for ((texture, target), picture) in draw.targets.iter().zip(&targets).zip(&mut pictures) {
        target.transfer(device, texture, picture, false)?;
        buffers.push(picture.words().to_vec());
    }
    resources.destroy();
    Ok(Outcome {
        buffers,
        timing,
        subgroup_size: device.subgroup_size,
    })
}

fn record(
    device: &Device,
    job: &Job,
    draw: &Draw,
    resources: &Resources,
    targets: &[Image],
) -> Result<()> {
    let Device { api, commands, .. } = device;
    let [width, height, _] = draw.targets[0].size;
    let area = [vk::Rect2D::from(vk::Extent2D { width, height })];
    let viewports = [vk::Viewport::default()
        .width(width as f32)
        .height(height as f32)
        .max_depth(1.0)];
    let formats = Vec::from_iter(
        draw.targets
            .iter()
            .map(|it| vk::Format::from_raw(it.format)),
    );
    let plain = vk::PipelineColorBlendAttachmentState::default()
        .color_write_mask(vk::ColorComponentFlags::RGBA);
    let (blends, name) = (vec![plain; targets.len()], CString::new(&*job.entry_point)?);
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
    let attachments = Vec::from_iter(targets.iter().map(|target| {
        vk::RenderingAttachmentInfo::default()
            .image_view(target.view)
            .image_layout(GENERAL)
    }));
    let graphics = vk::PipelineBindPoint::GRAPHICS;
    // SAFETY: a module that the driver cannot take may crash it, which is why this is a child
    // process. The command buffer is not pending, and every description outlives its call.
    unsafe {
        let mut stages = Vec::new();
        for (stage, words, name) in [
            (vk::ShaderStageFlags::VERTEX, &draw.vertex_module, c"main"),
            (vk::ShaderStageFlags::FRAGMENT, &job.module, &name),
        ] {
            let module =
                api.create_shader_module(&vk::ShaderModuleCreateInfo::default().code(words), None)?;
            stages.push(
                vk::PipelineShaderStageCreateInfo::default()
                    .stage(stage)
                    .module(module)
                    .name(name),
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
