//! The features that SPIR-V allows in no module that also has certain stages.

use ir_core::{Capability, ExecutionModel as Stage, Module, Opcode, Scope};

use super::Input;
use crate::Error;

struct Exclusion {
    feature: &'static str,
    is_in: fn(&Module) -> bool,
    allows: fn(Stage) -> bool,
}

const EXCLUSIONS: [Exclusion; 3] = [
    Exclusion {
        feature: "a cooperative matrix of a whole workgroup",
        is_in: has_workgroup_matrix,
        allows: |stage| stage == Stage::GLCompute,
    },
    Exclusion {
        feature: "tile shading",
        is_in: |module| module.capabilities().contains(&Capability::TileShadingQCOM),
        allows: |stage| matches!(stage, Stage::GLCompute | Stage::Fragment),
    },
    Exclusion {
        feature: "NVIDIA's mesh shading",
        is_in: |module| {
            let mut entries = module.entry_points().iter();
            entries.any(|it| matches!(it.stage, Stage::MeshNV | Stage::TaskNV))
        },
        allows: |stage| !matches!(stage, Stage::MeshEXT | Stage::TaskEXT),
    },
];

fn has_workgroup_matrix(module: &Module) -> bool {
    module.all_types().any(|ty| {
        let scope = || module.constant_bits(module.type_operands(ty).get(1)?.value()?);
        module.type_opcode(ty) == Opcode::TypeCooperativeMatrixKHR
            && scope() == Some(Scope::Workgroup.0.into())
    })
}

pub(super) fn check(inputs: &[Input]) -> Result<(), Error> {
    for exclusion in EXCLUSIONS {
        let Some(user) = inputs.iter().position(|it| (exclusion.is_in)(&it.module)) else {
            continue;
        };
        for other in inputs[..user].iter().chain(&inputs[user + 1..]) {
            let mut stages = other.module.entry_points().iter().map(|it| it.stage);
            if let Some(stage) = stages.find(|&it| !(exclusion.allows)(it)) {
                return Err(inputs[user].refuse(format_args!(
                    "it has {}, which cannot share a module with the {stage} stage of {}",
                    exclusion.feature, other.name
                )));
            }
        }
    }
    Ok(())
}
