//! One draw on an open device: a triangle over a whole picture, with textures.
//!
//! An error leaks what was made so far, and so does success: a child takes a bounded number of jobs.
#![allow(unsafe_code)]

use std::time::Instant;

use anyhow::{Context, Result};
use ash::vk;

use super::device::Device;
use super::dispatch::{Buffer, submit};
use super::{Draw, Job, Outcome, Texture, Timing};

const GENERAL: vk::ImageLayout = vk::ImageLayout::GENERAL;

/// The job's first buffer is the vertex module, and the others hold the textures' texels. The
/// outcome's one buffer is the picture.
pub(super) fn run(device: &Device, job: &Job, draw: &Draw) -> Result<Outcome> {
    let mut images = Vec::new();
    for (texture, texels) in draw.textures.iter().zip(&job.buffers[1..]) {
        let mut image = Image::new(device, texture, texels.len())?;
        image.staging.words().copy_from_slice(texels);
        image.transfer(device, texture, true)?;
        images.push(image);
    }
    let mut target = Image::new(
        device,
        &draw.target,
        draw.target.level_offsets[1] as usize / 4,
    )?;
    target.transfer(device, &draw.target, true)?;
    let start = Instant::now();
    record(device, job, draw, &images, &target)?;
    let (compiling, first) = (start.elapsed(), submit(device)?);
    let mut timing = Timing {
        first_result: compiling + first,
        dispatch: first,
    };
    for _ in 0..job.repeats {
        timing.dispatch = timing.dispatch.min(submit(device)?);
    }
    target.transfer(device, &draw.target, false)?;
    Ok(Outcome {
        buffers: vec![target.staging.words().to_vec()],
        timing,
    })
}

struct Image {
    handle: vk::Image,
    view: vk::ImageView,
    range: vk::ImageSubresourceRange,
    staging: Buffer,
}

impl Image {
    fn new(device: &Device, texture: &Texture, words: usize) -> Result<Self> {
        let (api, format, view_type) = (
            &device.api,
            vk::Format::from_raw(texture.format),
            vk::ImageViewType::from_raw(texture.view_type),
        );
        let is_cube = matches!(
            view_type,
            vk::ImageViewType::CUBE | vk::ImageViewType::CUBE_ARRAY
        );
        let [width, height, depth] = texture.size;
        let range = vk::ImageSubresourceRange::default()
            .aspect_mask(if format == vk::Format::D32_SFLOAT {
                vk::ImageAspectFlags::DEPTH
            } else {
                vk::ImageAspectFlags::COLOR
            })
            .level_count(texture.level_offsets.len() as u32 - 1)
            .layer_count(texture.layers);
        let description = vk::ImageCreateInfo::default()
            .flags(if is_cube {
                vk::ImageCreateFlags::CUBE_COMPATIBLE
            } else {
                vk::ImageCreateFlags::empty()
            })
            .image_type(match view_type {
                vk::ImageViewType::TYPE_1D | vk::ImageViewType::TYPE_1D_ARRAY => {
                    vk::ImageType::TYPE_1D
                }
                vk::ImageViewType::TYPE_3D => vk::ImageType::TYPE_3D,
                _ => vk::ImageType::TYPE_2D,
            })
            .format(format)
            .extent(vk::Extent3D {
                width,
                height,
                depth,
            })
            .mip_levels(range.level_count)
            .array_layers(range.layer_count)
            .samples(vk::SampleCountFlags::TYPE_1)
            .usage(
                vk::ImageUsageFlags::from_raw(texture.usage)
                    | vk::ImageUsageFlags::TRANSFER_DST
                    | vk::ImageUsageFlags::TRANSFER_SRC,
            );
        // SAFETY: the memory is as large as the image asks, and the view covers just the image.
        unsafe {
            let handle = api.create_image(&description, None)?;
            let description = vk::MemoryAllocateInfo::default()
                .allocation_size(api.get_image_memory_requirements(handle).size)
                .memory_type_index(device.host_memory);
            api.bind_image_memory(handle, api.allocate_memory(&description, None)?, 0)?;
            let description = vk::ImageViewCreateInfo::default()
                .image(handle)
                .view_type(view_type)
                .format(format)
                .subresource_range(range);
            Ok(Self {
                handle,
                view: api.create_image_view(&description, None)?,
                range,
                staging: Buffer::new(device, words)?,
            })
        }
    }

    /// Copies every level from the staging buffer, or to it.
    fn transfer(&self, device: &Device, texture: &Texture, is_upload: bool) -> Result<()> {
        let Device { api, commands, .. } = device;
        let regions = Vec::from_iter((0..self.range.level_count).map(|level| {
            let [width, height, depth] = texture.size.map(|it| (it >> level).max(1));
            let layers = vk::ImageSubresourceLayers::default()
                .aspect_mask(self.range.aspect_mask)
                .mip_level(level)
                .layer_count(texture.layers);
            vk::BufferImageCopy::default()
                .buffer_offset(texture.level_offsets[level as usize])
                .image_subresource(layers)
                .image_extent(vk::Extent3D {
                    width,
                    height,
                    depth,
                })
        }));
        let barrier = vk::ImageMemoryBarrier::default()
            .image(self.handle)
            .subresource_range(self.range)
            .src_access_mask(vk::AccessFlags::MEMORY_WRITE)
            .dst_access_mask(vk::AccessFlags::MEMORY_READ | vk::AccessFlags::MEMORY_WRITE)
            .old_layout(if is_upload {
                vk::ImageLayout::UNDEFINED
            } else {
                GENERAL
            })
            .new_layout(GENERAL);
        let all = vk::PipelineStageFlags::ALL_COMMANDS;
        // SAFETY: the queue is idle, and the buffer holds every level at its offset.
        unsafe {
            api.begin_command_buffer(*commands, &vk::CommandBufferBeginInfo::default())?;
            api.cmd_pipeline_barrier(
                *commands,
                all,
                all,
                vk::DependencyFlags::empty(),
                &[],
                &[],
                &[barrier],
            );
            if is_upload {
                api.cmd_copy_buffer_to_image(
                    *commands,
                    self.staging.handle,
                    self.handle,
                    GENERAL,
                    &regions,
                );
            } else {
                api.cmd_copy_image_to_buffer(
                    *commands,
                    self.handle,
                    GENERAL,
                    self.staging.handle,
                    &regions,
                );
            }
            api.end_command_buffer(*commands)?;
        }
        submit(device).map(drop)
    }
}

/// Set 0, with the textures in order.
fn bind(
    device: &Device,
    draw: &Draw,
    images: &[Image],
) -> Result<(vk::PipelineLayout, vk::DescriptorSet)> {
    let api = &device.api;
    let kinds = [
        vk::DescriptorType::COMBINED_IMAGE_SAMPLER,
        vk::DescriptorType::STORAGE_IMAGE,
    ];
    let kind = |it: &Texture| kinds[usize::from(it.usage == vk::ImageUsageFlags::STORAGE.as_raw())];
    let slot = vk::DescriptorSetLayoutBinding::default()
        .descriptor_count(1)
        .stage_flags(vk::ShaderStageFlags::FRAGMENT);
    let slots = Vec::from_iter(
        (0..)
            .zip(&draw.textures)
            .map(|(at, it)| slot.binding(at).descriptor_type(kind(it))),
    );
    let sizes = kinds.map(|ty| vk::DescriptorPoolSize {
        ty,
        descriptor_count: 64,
    });
    // SAFETY: the pool has room for the one set, and each write names a binding of its layout.
    unsafe {
        let layouts = [api.create_descriptor_set_layout(
            &vk::DescriptorSetLayoutCreateInfo::default().bindings(&slots),
            None,
        )?];
        let pool = api.create_descriptor_pool(
            &vk::DescriptorPoolCreateInfo::default()
                .max_sets(1)
                .pool_sizes(&sizes),
            None,
        )?;
        let set = api.allocate_descriptor_sets(
            &vk::DescriptorSetAllocateInfo::default()
                .descriptor_pool(pool)
                .set_layouts(&layouts),
        )?[0];
        for ((at, texture), image) in (0..).zip(&draw.textures).zip(images) {
            let ([magnify, minify, mipmap, address, border, compare], [bias, least, most]) =
                (texture.sampler, texture.lod);
            let address = vk::SamplerAddressMode::from_raw(address);
            let description = vk::SamplerCreateInfo::default()
                .mag_filter(vk::Filter::from_raw(magnify))
                .min_filter(vk::Filter::from_raw(minify))
                .mipmap_mode(vk::SamplerMipmapMode::from_raw(mipmap))
                .address_mode_u(address)
                .address_mode_v(address)
                .address_mode_w(address)
                .border_color(vk::BorderColor::from_raw(border))
                .compare_enable(image.range.aspect_mask == vk::ImageAspectFlags::DEPTH)
                .compare_op(vk::CompareOp::from_raw(compare))
                .mip_lod_bias(bias)
                .min_lod(least)
                .max_lod(most);
            let info = [vk::DescriptorImageInfo {
                sampler: api.create_sampler(&description, None)?,
                image_view: image.view,
                image_layout: GENERAL,
            }];
            let write = vk::WriteDescriptorSet::default()
                .dst_set(set)
                .dst_binding(at)
                .descriptor_type(kind(texture))
                .image_info(&info);
            api.update_descriptor_sets(&[write], &[]);
        }
        Ok((
            api.create_pipeline_layout(
                &vk::PipelineLayoutCreateInfo::default().set_layouts(&layouts),
                None,
            )?,
            set,
        ))
    }
}

fn record(device: &Device, job: &Job, draw: &Draw, images: &[Image], target: &Image) -> Result<()> {
    let Device { api, commands, .. } = device;
    let (layout, set) = bind(device, draw, images)?;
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
            (vk::ShaderStageFlags::VERTEX, &job.buffers[0]),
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
            .layout(layout)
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
        api.cmd_bind_descriptor_sets(*commands, graphics, layout, 0, &[set], &[]);
        api.cmd_draw(*commands, 3, 1, 0, 0);
        api.cmd_end_rendering(*commands);
        Ok(api.end_command_buffer(*commands)?)
    }
}
