//! The executor's inputs as a job for a driver, and the driver's results as the executor's.

use std::time::Duration;

use anyhow::{Result, bail, ensure};
use ash::vk::DescriptorType;
use ir_exec::{Format, Image, ImageKind, ImageLayout};
use ir_reflect::{DescriptorKind, EntryPoint};

use super::inputs::{Data, Memory, sampler};
use crate::driver::{Job, Slot};

/// The most that every driver has room for.
const SETS: u32 = 4;
const PUSHED_BYTES: usize = 128;

/// The executor has finished the same work in a few thousand steps.
const TIME_LIMIT: Duration = Duration::from_secs(30);

/// One workgroup of `entry`. The error says what the runner lacks.
pub(super) fn of(words: &[u32], entry: &EntryPoint, memory: &Memory) -> Result<Job> {
    let mut job = Job {
        entry_point: entry.name.clone(),
        buffers: Vec::new(),
        push_constants: memory.push_constants.clone(),
        time_limit: TIME_LIMIT,
        ..Job::over_64_words(words)
    };
    ensure!(
        job.push_constants.len() <= PUSHED_BYTES,
        "too many push constants for a driver"
    );
    let unused = Image::new(ImageLayout::new(ImageKind::D2, Format::R32_FLOAT, [1; 3]))?;
    for (&place, elements) in &memory.descriptors {
        ensure!(place.0 < SETS, "too many descriptor sets for a driver");
        let kind = descriptor_type(entry, place)?;
        for data in elements {
            let texture = |image: &Image| Slot::texture(place, kind, image.layout(), sampler());
            let (slot, bytes) = match data {
                Data::Buffer(bytes, _) => (Slot::buffer(place, kind), &bytes[..]),
                Data::Image(image) => (texture(image)?, image.bytes()),
                Data::Sampler => (texture(&unused)?, unused.bytes()),
            };
            job.slots.push(slot);
            job.buffers.push(bytemuck::pod_collect_to_vec(bytes));
        }
    }
    Ok(job)
}

fn descriptor_type(entry: &EntryPoint, place: (u32, u32)) -> Result<DescriptorType> {
    let there = entry
        .bindings
        .iter()
        .filter(|it| (it.set, it.binding) == place);
    let mut kinds = Vec::from_iter(there.map(|it| it.kind));
    kinds.dedup();
    Ok(match kinds[..] {
        [DescriptorKind::StorageBuffer] => DescriptorType::STORAGE_BUFFER,
        [DescriptorKind::UniformBuffer] => DescriptorType::UNIFORM_BUFFER,
        [DescriptorKind::StorageImage] => DescriptorType::STORAGE_IMAGE,
        [DescriptorKind::SampledImage] => DescriptorType::SAMPLED_IMAGE,
        [DescriptorKind::CombinedImageSampler] => DescriptorType::COMBINED_IMAGE_SAMPLER,
        [DescriptorKind::Sampler] => DescriptorType::SAMPLER,
        [DescriptorKind::StorageTexelBuffer] => DescriptorType::STORAGE_TEXEL_BUFFER,
        [DescriptorKind::UniformTexelBuffer] => DescriptorType::UNIFORM_TEXEL_BUFFER,
        [other] => bail!("the runner binds no {other}"),
        _ => bail!("resources of two kinds share a binding"),
    })
}

/// A copy of `before` that holds the buffers of the job's outcome.
pub(super) fn memory_after(before: &Memory, buffers: &[Vec<u32>]) -> Memory {
    let mut after = before.clone();
    for (data, words) in after.descriptors.values_mut().flatten().zip(buffers) {
        let bytes = match data {
            Data::Buffer(bytes, _) => &mut bytes[..],
            Data::Image(image) => image.bytes_mut(),
            Data::Sampler => continue,
        };
        bytes.copy_from_slice(&bytemuck::cast_slice(words)[..bytes.len()]);
    }
    after
}
