//! The executor's inputs as a job for a driver, and the driver's results as the executor's.

use std::time::Duration;

use anyhow::{Result, bail, ensure};
use ash::vk::DescriptorType;
use ir_exec::{Format, Image, ImageKind, ImageLayout};
use ir_reflect::{DescriptorKind, EntryPoint};
use ir_verify::{Inputs, Place};

use crate::driver::{Job, Slot};

/// The most that every driver has room for.
const SETS: u32 = 4;
const PUSHED_BYTES: usize = 128;

/// The executor has finished the same work in a few thousand steps.
const TIME_LIMIT: Duration = Duration::from_secs(30);

/// One workgroup of `entry`. The error says what the runner lacks.
pub(super) fn of(words: &[u32], entry: &EntryPoint, memory: &Inputs) -> Result<Job> {
    let pushed = (memory.parts().iter()).find(|it| it.place() == Place::PushConstants);
    let mut job = Job {
        entry_point: entry.name.clone(),
        buffers: Vec::new(),
        push_constants: pushed.map(|it| it.bytes().to_vec()).unwrap_or_default(),
        time_limit: TIME_LIMIT,
        ..Job::over_64_words(words)
    };
    ensure!(
        job.push_constants.len() <= PUSHED_BYTES,
        "too many push constants for a driver"
    );
    let unused = Image::new(ImageLayout::new(ImageKind::D2, Format::R32_FLOAT, [1; 3]))?;
    for part in memory.parts() {
        let Place::Descriptor { set, binding, .. } = part.place() else {
            continue;
        };
        ensure!(set < SETS, "too many descriptor sets for a driver");
        let place = (set, binding);
        let kind = descriptor_type(entry, place)?;
        let sampler = part.sampler().unwrap_or_default();
        let texture = |image: &Image| Slot::texture(place, kind, image.layout(), sampler);
        let (slot, bytes) = match (part.image(), part.sampler()) {
            (Some(image), _) => (texture(image)?, image.bytes()),
            (None, Some(_)) => (texture(&unused)?, unused.bytes()),
            (None, None) => (Slot::buffer(place, kind), part.bytes()),
        };
        job.slots.push(slot);
        job.buffers.push(bytemuck::pod_collect_to_vec(bytes));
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
pub(super) fn memory_after(before: &Inputs, buffers: &[Vec<u32>]) -> Inputs {
    let mut after = before.clone();
    // The descriptors come first.
    for (part, words) in after.parts_mut().iter_mut().zip(buffers) {
        let bytes = part.bytes_mut();
        bytes.copy_from_slice(&bytemuck::cast_slice(words)[..bytes.len()]);
    }
    after
}
