//! A job's resources on an open device, and the descriptor sets that hold them.
#![allow(unsafe_code)]

use anyhow::Result;
use ash::vk::{self, DescriptorType};

use super::device::Device;
use super::memory::{Buffer, GENERAL, Image};
use super::{Job, Slot, Texture};

pub(super) struct Resources<'a> {
    device: &'a Device,
    job: &'a Job,
    stage: vk::ShaderStageFlags,
    resources: Vec<Resource>,
    set_layouts: Vec<vk::DescriptorSetLayout>,
    pool: vk::DescriptorPool,
    sets: Vec<vk::DescriptorSet>,
    pub(super) layout: vk::PipelineLayout,
}

struct Resource {
    slot: Slot,
    /// The resource itself, or what an image is copied through.
    buffer: Buffer,
    image: Option<Image>,
}

impl<'a> Resources<'a> {
    pub(super) fn new(
        device: &'a Device,
        job: &'a Job,
        stage: vk::ShaderStageFlags,
    ) -> Result<Self> {
        let mut resources = Vec::new();
        for (index, words) in (0..).zip(&job.buffers) {
            let usual = Slot::buffer((0, index), DescriptorType::STORAGE_BUFFER);
            let slot = job.slots.get(index as usize).cloned().unwrap_or(usual);
            let texture = slot.texture.as_ref().filter(|_| !is_texel_buffer(&slot));
            resources.push(Resource {
                buffer: Buffer::new(device, words.len())?,
                image: texture.map(|it| Image::new(device, it)).transpose()?,
                slot,
            });
        }
        let place = |it: &Resource| (it.slot.set, it.slot.binding);
        let arrays = Vec::from_iter(resources.chunk_by(|a, b| place(a) == place(b)));
        let last_set = resources.iter().map(|it| it.slot.set).max().unwrap_or(0);
        let sizes = Vec::from_iter(resources.iter().map(|it| vk::DescriptorPoolSize {
            ty: it.slot.kind(),
            descriptor_count: 1,
        }));
        let pushed = vk::PushConstantRange::default()
            .stage_flags(stage)
            .size(job.push_constants.len() as u32);
        let pushed = Vec::from_iter((pushed.size > 0).then_some(pushed));

        let api = &device.api;
        // SAFETY: the pool has room for every set, and each description outlives its call.
        let (set_layouts, pool, sets, layout) = unsafe {
            let mut set_layouts = Vec::new();
            for set in 0..=last_set {
                let arrays = arrays.iter().filter(|it| it[0].slot.set == set);
                let bindings = Vec::from_iter(arrays.map(|array| {
                    vk::DescriptorSetLayoutBinding::default()
                        .binding(array[0].slot.binding)
                        .descriptor_type(array[0].slot.kind())
                        .descriptor_count(array.len() as u32)
                        .stage_flags(stage)
                }));
                let description = vk::DescriptorSetLayoutCreateInfo::default().bindings(&bindings);
                set_layouts.push(api.create_descriptor_set_layout(&description, None)?);
            }
            let description = vk::DescriptorPoolCreateInfo::default()
                .max_sets(last_set + 1)
                .pool_sizes(&sizes);
            let pool = api.create_descriptor_pool(&description, None)?;
            let description = vk::DescriptorSetAllocateInfo::default()
                .descriptor_pool(pool)
                .set_layouts(&set_layouts);
            let sets = api.allocate_descriptor_sets(&description)?;
            let description = vk::PipelineLayoutCreateInfo::default()
                .set_layouts(&set_layouts)
                .push_constant_ranges(&pushed);
            let layout = api.create_pipeline_layout(&description, None)?;
            (set_layouts, pool, sets, layout)
        };
        for (element, resource) in arrays.iter().flat_map(|it| (0..).zip(*it)) {
            resource.describe(device, sets[resource.slot.set as usize], element)?;
        }
        Ok(Self {
            device,
            job,
            stage,
            resources,
            set_layouts,
            pool,
            sets,
            layout,
        })
    }

    /// Gives each resource the job's words. This records over the device's commands.
    pub(super) fn fill(&mut self) -> Result<()> {
        for (resource, words) in self.resources.iter_mut().zip(&self.job.buffers) {
            resource.buffer.words().copy_from_slice(words);
            resource.transfer(self.device, true)?;
        }
        Ok(())
    }

    /// The words that each resource now holds.
    pub(super) fn read(&mut self) -> Result<Vec<Vec<u32>>> {
        let read = |resource: &mut Resource| {
            resource.transfer(self.device, false)?;
            Ok(resource.buffer.words().to_vec())
        };
        self.resources.iter_mut().map(read).collect()
    }

    /// Records the commands that bind them.
    ///
    /// # Safety
    ///
    /// The device's command buffer must be recording.
    pub(super) unsafe fn bind(&self, point: vk::PipelineBindPoint) {
        let (Device { api, commands, .. }, pushed) = (self.device, &self.job.push_constants);
        // SAFETY: the layout was made for these sets and push constants.
        unsafe {
            api.cmd_bind_descriptor_sets(*commands, point, self.layout, 0, &self.sets, &[]);
            if !pushed.is_empty() {
                api.cmd_push_constants(*commands, self.layout, self.stage, 0, pushed);
            }
        }
    }

    /// Images, views and samplers are left: they are small, and a child takes few jobs.
    pub(super) fn destroy(self) {
        let api = &self.device.api;
        // SAFETY: the queue is idle between submissions, and this takes the only handles.
        unsafe {
            api.destroy_descriptor_pool(self.pool, None);
            api.destroy_pipeline_layout(self.layout, None);
            for layout in self.set_layouts {
                api.destroy_descriptor_set_layout(layout, None);
            }
        }
        for resource in self.resources {
            resource.buffer.destroy(self.device);
        }
    }
}

impl Resource {
    fn transfer(&self, device: &Device, is_upload: bool) -> Result<()> {
        match self.image.as_ref().zip(self.slot.texture.as_ref()) {
            Some((image, texture)) => image.transfer(device, texture, &self.buffer, is_upload),
            None => Ok(()),
        }
    }

    /// Writes its descriptor.
    fn describe(&self, device: &Device, set: vk::DescriptorSet, element: u32) -> Result<()> {
        let api = &device.api;
        let write = vk::WriteDescriptorSet::default()
            .dst_set(set)
            .dst_binding(self.slot.binding)
            .dst_array_element(element)
            .descriptor_type(self.slot.kind());
        // SAFETY: the set's layout has this slot, and a view lies within its buffer.
        unsafe {
            match (&self.slot.texture, &self.image) {
                (None, _) => {
                    let whole = vk::DescriptorBufferInfo::default()
                        .buffer(self.buffer.handle)
                        .range(vk::WHOLE_SIZE);
                    api.update_descriptor_sets(&[write.buffer_info(&[whole])], &[]);
                }
                (Some(texture), None) => {
                    let description = vk::BufferViewCreateInfo::default()
                        .buffer(self.buffer.handle)
                        .format(vk::Format::from_raw(texture.format))
                        .range(texture.level_offsets[1]);
                    let view = api.create_buffer_view(&description, None)?;
                    api.update_descriptor_sets(&[write.texel_buffer_view(&[view])], &[]);
                }
                (Some(texture), Some(image)) => {
                    let info = vk::DescriptorImageInfo {
                        sampler: api.create_sampler(&sampler(texture), None)?,
                        image_view: image.view,
                        image_layout: GENERAL,
                    };
                    api.update_descriptor_sets(&[write.image_info(&[info])], &[]);
                }
            }
        }
        Ok(())
    }
}

fn is_texel_buffer(slot: &Slot) -> bool {
    matches!(
        slot.kind(),
        DescriptorType::UNIFORM_TEXEL_BUFFER | DescriptorType::STORAGE_TEXEL_BUFFER
    )
}

fn sampler(texture: &Texture) -> vk::SamplerCreateInfo<'static> {
    let [magnify, minify, mipmap, address, border, compare] = texture.sampler;
    let [bias, least, most] = texture.lod;
    let address = vk::SamplerAddressMode::from_raw(address);
    vk::SamplerCreateInfo::default()
        .mag_filter(vk::Filter::from_raw(magnify))
        .min_filter(vk::Filter::from_raw(minify))
        .mipmap_mode(vk::SamplerMipmapMode::from_raw(mipmap))
        .address_mode_u(address)
        .address_mode_v(address)
        .address_mode_w(address)
        .border_color(vk::BorderColor::from_raw(border))
        .compare_enable(texture.format == vk::Format::D32_SFLOAT.as_raw())
        .compare_op(vk::CompareOp::from_raw(compare))
        .mip_lod_bias(bias)
        .min_lod(least)
        .max_lod(most)
}
