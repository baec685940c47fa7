//! Chooses what to declare so that every need is met.

use spirv_syntax::grammar::{Enablers, EnumKind, core_version};

use super::Requirements;
use crate::{Capability, Module, Version};

/// Each entry is met by any one of its items.
#[derive(Default)]
pub(super) struct Needs {
    capabilities: Vec<Vec<Capability>>,
    extensions: Vec<Vec<&'static str>>,
}

impl Needs {
    /// The first of `choices` is the one to add, if none is declared.
    pub(super) fn capability(&mut self, choices: &[Capability]) {
        if !choices.is_empty() && !self.capabilities.iter().any(|it| it == choices) {
            self.capabilities.push(choices.to_vec());
        }
    }

    pub(super) fn extension(&mut self, choices: &[&'static str]) {
        if !choices.is_empty() && !self.extensions.iter().any(|it| it == choices) {
            self.extensions.push(choices.to_vec());
        }
    }

    /// What the grammar lists for an instruction or an enumerant.
    pub(super) fn listed(&mut self, enablers: Option<Enablers>) {
        let Some(mut enablers) = enablers else { return };
        // Any other capability brings the extension that goes with it.
        if let [] | [Capability::Shader] = enablers.capabilities[..] {
            self.extension(&enablers.extensions);
        }
        enablers.capabilities.sort_by_key(|&it| rarity(it));
        self.capability(&enablers.capabilities);
    }
}

fn enablers_of(capability: Capability) -> Option<Enablers> {
    Enablers::of_enumerant(EnumKind::Capability, capability.0)
}

/// Core capabilities come first, then those of all vendors, then one vendor's, and OpenCL's last.
fn rarity(capability: Capability) -> u8 {
    let Enablers {
        capabilities: implied,
        extensions,
    } = enablers_of(capability).unwrap_or_default();
    let is_opencl = |it| matches!(it, Capability::Kernel | Capability::Addresses);
    match () {
        () if is_opencl(capability) || implied.into_iter().any(is_opencl) => 3,
        () if extensions.is_empty() => 0,
        () if extensions.iter().any(|it| is_multi_vendor(it)) => 1,
        () => 2,
    }
}

fn is_multi_vendor(extension: &str) -> bool {
    extension.starts_with("SPV_KHR_") || extension.starts_with("SPV_EXT_")
}

/// Adds `capability` and all that it implies.
fn enable(enabled: &mut Vec<Capability>, capability: Capability) {
    let mut pending = vec![capability];
    while let Some(next) = pending.pop() {
        if !enabled.contains(&next) {
            enabled.push(next);
            pending.extend(enablers_of(next).unwrap_or_default().capabilities);
        }
    }
}

pub(super) fn meet(module: &Module, mut needs: Needs) -> Requirements {
    let mut missing = Requirements::default();
    // A capability that is newer than the grammar's tables may enable anything.
    let mut declared = module.capabilities().iter();
    if declared.any(|&it| enablers_of(it).is_none()) {
        return missing;
    }
    let mut enabled = Vec::new();
    for &capability in module.capabilities() {
        enable(&mut enabled, capability);
    }
    let already_enabled = enabled.len();
    // What has few alternatives comes first, since it may meet a need that has more.
    needs.capabilities.sort_by_key(Vec::len);
    for choices in &needs.capabilities {
        if !choices.iter().any(|it| enabled.contains(it)) {
            let is_too_new =
                |it| it == Capability::MeshShadingEXT && module.version() < Version::V1_4;
            let choice = choices.iter().copied().find(|&it| !is_too_new(it));
            enable(
                &mut enabled,
                *missing.capabilities.push_mut(choice.unwrap_or(choices[0])),
            );
        }
    }
    for &capability in &enabled[already_enabled..] {
        needs.extension(&enablers_of(capability).unwrap_or_default().extensions);
    }
    for &capability in module.capabilities() {
        let choices = enablers_of(capability).unwrap_or_default().extensions;
        // `Groups` is of the core, though the grammar names an extension that also gives it.
        let is_core = capability == Capability::Groups;
        if !is_core && !choices.iter().any(|it| declares_successor(module, it)) {
            needs.extension(&choices);
        }
    }
    needs.extensions.sort_by_key(Vec::len);
    for choices in &needs.extensions {
        let is_met = |&name: &&'static str| {
            core_version(name).is_some_and(|it| it <= module.version())
                || declares_extension(module, name)
                || missing.extensions.contains(&name)
        };
        if !choices.iter().any(is_met) {
            let rank = |it: &&str| (!it.starts_with("SPV_KHR_"), !is_multi_vendor(it));
            missing
                .extensions
                .extend(choices.iter().copied().min_by_key(rank));
        }
    }
    missing
}

/// A vendor's extension keeps its name when all vendors adopt it, and the grammar's tables may be
/// older than that.
fn declares_successor(module: &Module, extension: &str) -> bool {
    let name = extension.splitn(3, '_').last().unwrap_or_default();
    ["EXT", "KHR"]
        .iter()
        .any(|vendor| declares_extension(module, &format!("SPV_{vendor}_{name}")))
}

pub(super) fn declares_extension(module: &Module, name: &str) -> bool {
    let mut declared = module.extensions().iter();
    declared.any(|&it| module.bytes(it) == name.as_bytes())
}
