//! Opens the one device of a driver, with every shader feature that it has.
#![allow(unsafe_code)]

use std::ffi::CStr;
use std::path::Path;
use std::time::{Duration, Instant};

use anyhow::{Context, Result};
use ash::{ext, khr, vk};

/// Both software drivers have one queue family, which does everything.
const QUEUE_FAMILY: u32 = 0;

/// Lives until the process ends, so nothing here is destroyed.
pub(super) struct Device {
    /// Keeps the loader library in memory.
    _entry: ash::Entry,
    pub(super) api: ash::Device,
    pub(super) queue: vk::Queue,
    pub(super) commands: vk::CommandBuffer,
    /// A type of memory that the host reads and writes with no flushing.
    pub(super) host_memory: u32,
    pub(super) subgroup_size: u32,
}

impl Device {
    pub(super) fn open(loader: &Path, is_robust: bool) -> Result<Self> {
        // SAFETY: the path is a Vulkan loader's. Each call takes handles that the calls before it
        // made, and descriptions that outlive it.
        unsafe {
            let entry = ash::Entry::load_from(loader)
                .with_context(|| format!("cannot load {}", loader.display()))?;
            let application = vk::ApplicationInfo::default().api_version(vk::API_VERSION_1_3);
            let description = vk::InstanceCreateInfo::default().application_info(&application);
            let instance = entry.create_instance(&description, None)?;
            let physical = *instance
                .enumerate_physical_devices()?
                .first()
                .context("no device")?;

            let offered = instance.enumerate_device_extension_properties(physical)?;
            let is_offered = |name: &CStr| {
                offered
                    .iter()
                    .any(|one| one.extension_name_as_c_str() == Ok(name))
            };
            let mut features_1_1 = vk::PhysicalDeviceVulkan11Features::default();
            let mut features_1_2 = vk::PhysicalDeviceVulkan12Features::default();
            let mut features_1_3 = vk::PhysicalDeviceVulkan13Features::default();
            let mut reconvergence =
                vk::PhysicalDeviceShaderMaximalReconvergenceFeaturesKHR::default();
            let mut robustness = vk::PhysicalDeviceRobustness2FeaturesEXT::default();
            let mut features = vk::PhysicalDeviceFeatures2::default()
                .push_next(&mut features_1_1)
                .push_next(&mut features_1_2)
                .push_next(&mut features_1_3);
            let mut extensions = Vec::new();
            if is_offered(khr::shader_maximal_reconvergence::NAME) {
                extensions.push(khr::shader_maximal_reconvergence::NAME.as_ptr());
                features = features.push_next(&mut reconvergence);
            }
            if is_robust && is_offered(ext::robustness2::NAME) {
                extensions.push(ext::robustness2::NAME.as_ptr());
                features = features.push_next(&mut robustness);
            }
            instance.get_physical_device_features2(physical, &mut features);
            // Bounds checks would slow the driver, which is a peer in benchmarks.
            features.features.robust_buffer_access = is_robust.into();

            let mut subgroups = vk::PhysicalDeviceSubgroupProperties::default();
            let mut properties = vk::PhysicalDeviceProperties2::default().push_next(&mut subgroups);
            instance.get_physical_device_properties2(physical, &mut properties);

            let queues = [vk::DeviceQueueCreateInfo::default()
                .queue_family_index(QUEUE_FAMILY)
                .queue_priorities(&[1.0])];
            let description = vk::DeviceCreateInfo::default()
                .queue_create_infos(&queues)
                .enabled_extension_names(&extensions)
                .push_next(&mut features);
            let api = instance.create_device(physical, &description, None)?;

            let description = vk::CommandPoolCreateInfo::default()
                .flags(vk::CommandPoolCreateFlags::RESET_COMMAND_BUFFER)
                .queue_family_index(QUEUE_FAMILY);
            let description = vk::CommandBufferAllocateInfo::default()
                .command_pool(api.create_command_pool(&description, None)?)
                .command_buffer_count(1);
            let commands = api.allocate_command_buffers(&description)?[0];

            let wanted =
                vk::MemoryPropertyFlags::HOST_VISIBLE | vk::MemoryPropertyFlags::HOST_COHERENT;
            let memory = instance.get_physical_device_memory_properties(physical);
            let (host_memory, _) = (0..)
                .zip(memory.memory_types_as_slice())
                .find(|(_, kind)| kind.property_flags.contains(wanted))
                .context("no memory that the host can map")?;

            let queue = api.get_device_queue(QUEUE_FAMILY, 0);
            Ok(Self {
                _entry: entry,
                api,
                queue,
                commands,
                host_memory,
                subgroup_size: subgroups.subgroup_size,
            })
        }
    }

    /// Runs the recorded commands and says how long they took.
    pub(super) fn submit(&self) -> Result<Duration> {
        let commands = [self.commands];
        let submission = vk::SubmitInfo::default().command_buffers(&commands);
        let start = Instant::now();
        // SAFETY: the commands are recorded, and what they name lives until after the wait.
        unsafe {
            self.api
                .queue_submit(self.queue, &[submission], vk::Fence::null())?;
            self.api.queue_wait_idle(self.queue)?;
        }
        Ok(start.elapsed())
    }
}
