//! Buffers and images on an open device.
#![allow(unsafe_code)]

use anyhow::{Result, ensure};
use ash::vk;

use super::Texture;
use super::device::Device;

/// The layout that every image is kept in.
pub(super) const GENERAL: vk::ImageLayout = vk::ImageLayout::GENERAL;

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
                    | vk::BufferUsageFlags::UNIFORM_TEXEL_BUFFER
                    | vk::BufferUsageFlags::STORAGE_TEXEL_BUFFER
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

    pub(super) fn destroy(self, device: &Device) {
        // SAFETY: the queue is idle between submissions, and this takes the only handles.
        unsafe {
            device.api.destroy_buffer(self.handle, None);
            device.api.free_memory(self.memory, None);
        }
    }

    pub(super) fn words(&mut self) -> &mut [u32] {
        // SAFETY: the mapping is aligned and holds `length` words. The device touches it only
        // within `submit`.
        unsafe { std::slice::from_raw_parts_mut(self.mapped, self.length) }
    }
}

pub(super) struct Image {
    handle: vk::Image,
    pub(super) view: vk::ImageView,
    range: vk::ImageSubresourceRange,
}

impl Image {
    pub(super) fn new(device: &Device, texture: &Texture) -> Result<Self> {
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
            })
        }
    }

    /// Copies every level from the staging buffer, or to it.
    pub(super) fn transfer(
        &self,
        device: &Device,
        texture: &Texture,
        staging: &Buffer,
        is_upload: bool,
    ) -> Result<()> {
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
                    staging.handle,
                    self.handle,
                    GENERAL,
                    &regions,
                );
            } else {
                api.cmd_copy_image_to_buffer(
                    *commands,
                    self.handle,
                    GENERAL,
                    staging.handle,
                    &regions,
                );
            }
            api.end_command_buffer(*commands)?;
        }
        device.submit().map(drop)
    }
}
