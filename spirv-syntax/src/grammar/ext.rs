//! The extended instruction sets.

use std::sync::OnceLock;

use super::kinds::import_operands;
use super::{OperandInfo, OperandKind, Quantifier, supplement};

pub(super) const ANY_IDS: &[OperandInfo] =
    &[OperandInfo::new(OperandKind::Id, Quantifier::Repeated)];

const NON_SEMANTIC: &str = "NonSemantic.";
pub(super) const GRAPH_DEBUG_INFO: &str = "NonSemantic.Graph.DebugInfo.";
pub(super) const ML_OPERATIONS: &str = "Arm.ExperimentalMLOperations.";
pub(super) const SHADER_DEBUG_INFO: &str = "NonSemantic.Shader.DebugInfo.100";
const CLSPV_REFLECTION: &str = "NonSemantic.ClspvReflection";
const VKSP_REFLECTION: &str = "NonSemantic.VkspReflection";

/// The sets, by rspirv's names for them. The last stands for every other non-semantic set.
pub(super) static SETS: [ExtSet; 18] = [
    ExtSet::new("GLSL.std.450"),
    ExtSet::new(SHADER_DEBUG_INFO),
    ExtSet::new("NonSemantic.DebugPrintf"),
    ExtSet::new("NonSemantic.DebugBreak"),
    ExtSet::new(CLSPV_REFLECTION),
    ExtSet::new(VKSP_REFLECTION),
    ExtSet::new("SPV_AMD_gcn_shader"),
    ExtSet::new("SPV_AMD_shader_ballot"),
    ExtSet::new("SPV_AMD_shader_explicit_vertex_parameter"),
    ExtSet::new("SPV_AMD_shader_trinary_minmax"),
    ExtSet::new("DebugInfo"),
    ExtSet::new("OpenCL.DebugInfo.100"),
    ExtSet::new("OpenCL.std"),
    ExtSet::new("Arm.MotionEngine.100"),
    ExtSet::new("TOSA.001000.1"),
    ExtSet::new(GRAPH_DEBUG_INFO),
    ExtSet::new(ML_OPERATIONS),
    ExtSet::new(NON_SEMANTIC),
];

/// An extended instruction set, as `OpExtInstImport` names it.
#[derive(Debug)]
pub struct ExtSet {
    name: &'static str,
    /// In ascending order of number.
    instructions: OnceLock<Vec<ExtInstructionInfo>>,
}

/// One instruction of an extended set.
#[derive(Debug)]
#[non_exhaustive]
pub struct ExtInstructionInfo {
    /// The name, such as `FClamp`.
    pub name: &'static str,
    /// The number that `OpExtInst` holds.
    pub number: u32,
    operands: Vec<OperandInfo>,
}

/// An instruction of a debug-information set that sets or clears a position, up to its block's end.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum DebugMarker {
    /// `DebugScope`
    Scope = 23,
    /// `DebugNoScope`
    NoScope = 24,
    /// `DebugLine`
    Line = 103,
    /// `DebugNoLine`
    NoLine = 104,
}

impl DebugMarker {
    /// Its number, which is the same in every set that has it.
    pub fn number(self) -> u32 {
        self as u32
    }
}

impl ExtSet {
    const fn new(name: &'static str) -> Self {
        Self {
            name,
            instructions: OnceLock::new(),
        }
    }

    /// The set that `OpExtInstImport` means by `name`. Every `NonSemantic.*` name has one.
    pub fn from_import_name(name: &[u8]) -> Option<&'static Self> {
        // These names end in a version, and each version only adds to the one before.
        let versioned = [
            ("NonSemantic.Shader.DebugInfo.", SHADER_DEBUG_INFO),
            (CLSPV_REFLECTION, CLSPV_REFLECTION),
            (VKSP_REFLECTION, VKSP_REFLECTION),
            (GRAPH_DEBUG_INFO, GRAPH_DEBUG_INFO),
            (ML_OPERATIONS, ML_OPERATIONS),
            (NON_SEMANTIC, NON_SEMANTIC),
        ];
        let exactly = |name: &[u8]| SETS.iter().find(|set| set.name.as_bytes() == name);
        exactly(name).or_else(|| {
            let (_, set) = versioned
                .iter()
                .find(|(prefix, _)| name.starts_with(prefix.as_bytes()))?;
            exactly(set.as_bytes())
        })
    }

    /// The set's name, without a version that varies.
    #[inline]
    pub fn name(&self) -> &'static str {
        self.name
    }

    /// The marker that `number` means, if this is a set of debug information.
    #[inline]
    pub fn debug_marker(&self, number: u32) -> Option<DebugMarker> {
        use DebugMarker::{Line, NoLine, NoScope, Scope};
        let marker = [Scope, NoScope, Line, NoLine]
            .into_iter()
            .find(|it| it.number() == number)?;
        let has_it = match self.name {
            SHADER_DEBUG_INFO => true,
            "DebugInfo" | "OpenCL.DebugInfo.100" => matches!(marker, Scope | NoScope),
            _ => false,
        };
        has_it.then_some(marker)
    }

    /// Whether the set's instructions can be removed with no change of meaning.
    #[inline]
    pub fn is_non_semantic(&self) -> bool {
        self.name.starts_with(NON_SEMANTIC)
    }

    /// The instruction with this number.
    pub fn instruction(&self, number: u32) -> Option<&ExtInstructionInfo> {
        let instructions = self.instructions();
        let position = instructions.binary_search_by_key(&number, |info| info.number);
        Some(&instructions[position.ok()?])
    }

    /// The instruction with this name.
    pub fn instruction_named(&self, name: &str) -> Option<&ExtInstructionInfo> {
        self.instructions().iter().find(|info| info.name == name)
    }

    /// The operands that follow an instruction's number, or `None` if there is no such instruction.
    ///
    /// A non-semantic set takes any ids after any number, so that its newer versions still decode.
    pub fn operands(&self, number: u32) -> Option<&[OperandInfo]> {
        if self.is_non_semantic() {
            return Some(ANY_IDS);
        }
        Some(&self.instruction(number)?.operands)
    }

    /// Every instruction, in ascending order of number.
    pub fn instructions(&self) -> &[ExtInstructionInfo] {
        self.instructions.get_or_init(|| {
            let table = rspirv::grammar::ext_inst_table(self.name);
            let mut instructions = Vec::new();
            for source in table.iter().flat_map(|table| table.iter()) {
                let mut operands = Vec::new();
                import_operands(source.operands, &mut operands);
                instructions.push(ExtInstructionInfo {
                    name: source.opname,
                    number: source.opcode.into(),
                    operands,
                });
            }
            for &(set, number, name, operands) in supplement::EXT_INSTRUCTIONS {
                if set == self.name {
                    instructions.push(ExtInstructionInfo {
                        name,
                        number,
                        operands: operands.to_vec(),
                    });
                }
            }
            instructions.sort_by_key(|info| info.number);
            instructions
        })
    }
}
