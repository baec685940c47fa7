//! The words that the printer and the parser must agree on.

use std::fmt;
use std::sync::OnceLock;

use spirv_syntax::grammar::{EnumKind, Grammar, OperandCursor};
use spirv_syntax::{ExecutionModel, Opcode};

use crate::hash::FastMap;
use crate::{ConstructKind, InstKind, Jump, Op, Scalar, ScalarKind, Terminator};

/// Ordinary instructions that have a keyword and no more to them than operands.
const KEYWORDS: [(&str, InstKind); 9] = [
    ("discard", InstKind::Discard),
    ("demote", InstKind::Demote),
    ("var", InstKind::Var),
    ("load", InstKind::Load),
    ("store", InstKind::Store),
    ("access", InstKind::Access { in_bounds: false }),
    ("access_in_bounds", InstKind::Access { in_bounds: true }),
    ("call", InstKind::Call),
    ("bitcast", InstKind::Spirv(Opcode::Bitcast)),
];

/// Types that are written `word<operands>`, with a shorter word than their opcode's.
const TYPE_WORDS: [(&str, Opcode); 8] = [
    ("void", Opcode::TypeVoid),
    ("ptr", Opcode::TypePointer),
    ("array", Opcode::TypeArray),
    ("runtime_array", Opcode::TypeRuntimeArray),
    ("image", Opcode::TypeImage),
    ("sampler", Opcode::TypeSampler),
    ("sampled_image", Opcode::TypeSampledImage),
    ("untyped_ptr", Opcode::TypeUntypedPointerKHR),
];

/// What comes before the name of a carried opcode.
pub(super) const SPIRV: &str = "spirv.";

fn word_for<T: Copy + Eq>(table: &[(&'static str, T)], meaning: T) -> Option<&'static str> {
    table.iter().find(|it| it.1 == meaning).map(|it| it.0)
}

fn meaning_of<T: Copy>(table: &[(&str, T)], word: &str) -> Option<T> {
    table.iter().find(|it| it.0 == word).map(|it| it.1)
}

pub(super) fn inst_keyword(kind: InstKind) -> Option<&'static str> {
    word_for(&KEYWORDS, kind)
}

pub(super) fn keyword_inst(word: &str) -> Option<InstKind> {
    meaning_of(&KEYWORDS, word)
}

pub(super) fn type_word(opcode: Opcode) -> Option<&'static str> {
    word_for(&TYPE_WORDS, opcode)
}

pub(super) fn word_type(word: &str) -> Option<Opcode> {
    meaning_of(&TYPE_WORDS, word)
}

pub(super) fn jump_keyword(jump: Jump) -> &'static str {
    match jump {
        Jump::ExitIf(_) => "exit_if",
        Jump::ExitSwitch(_) => "exit_switch",
        Jump::ExitLoop(_) => "exit_loop",
        Jump::Continue(_) => "continue",
        Jump::Fallthrough(_) => "fallthrough",
    }
}

/// Whether the result's type is repeated after the instruction's name, as in `bitcast<u32>`.
pub(super) fn repeats_type(op: Op) -> bool {
    matches!(
        op.opcode(),
        Some(Opcode::IAdd | Opcode::ISub | Opcode::IMul | Opcode::Bitcast)
    )
}

/// Whether SPIR-V lets a module declare two such types with the same operands.
pub(super) fn allows_twins(opcode: Opcode) -> bool {
    matches!(
        opcode,
        Opcode::TypeStruct
            | Opcode::TypeArray
            | Opcode::TypeRuntimeArray
            | Opcode::TypePointer
            | Opcode::TypeUntypedPointerKHR
    )
}

/// `ConvertFToU` as `convert_f_to_u`, and `TraceRayKHR` as `trace_ray_khr`.
fn snake_case(name: &str) -> String {
    let bytes = name.as_bytes();
    let mut snake = String::new();
    for (index, &byte) in bytes.iter().enumerate() {
        let starts_word = index > 0
            && byte.is_ascii_uppercase()
            && (bytes[index - 1].is_ascii_lowercase()
                || bytes.get(index + 1).is_some_and(u8::is_ascii_lowercase));
        if starts_word {
            snake.push('_');
        }
        snake.push(byte.to_ascii_lowercase().into());
    }
    snake
}

struct OpcodeNames {
    names: FastMap<Opcode, String>,
    /// With aliases, so that stored text still reads when an opcode loses its vendor's suffix.
    opcodes: FastMap<String, Opcode>,
}

fn opcode_names() -> &'static OpcodeNames {
    static NAMES: OnceLock<OpcodeNames> = OnceLock::new();
    NAMES.get_or_init(|| {
        let canonical = Grammar::get().instructions().map(|it| (it.opcode, it.name));
        let short = [
            (Opcode::IAdd, "Add"),
            (Opcode::ISub, "Sub"),
            (Opcode::IMul, "Mul"),
        ];
        let (mut names, mut opcodes) = (FastMap::default(), FastMap::default());
        // The last name of an opcode is the one that is printed.
        for (opcode, name) in Opcode::aliases().chain(canonical).chain(short) {
            let name = snake_case(name);
            opcodes.insert(name.clone(), opcode);
            names.insert(opcode, name);
        }
        OpcodeNames { names, opcodes }
    })
}

/// An opcode's name without [`SPIRV`], or its number if it has none.
pub(super) fn opcode_name(opcode: Opcode) -> impl fmt::Display {
    fmt::from_fn(move |f| match opcode_names().names.get(&opcode) {
        Some(name) => f.write_str(name),
        None => write!(f, "{}", opcode.0),
    })
}

pub(super) fn named_opcode(name: &str) -> Option<Opcode> {
    let named = opcode_names().opcodes.get(name).copied();
    named.or_else(|| name.parse().ok().map(Opcode))
}

/// The attribute that marks an entry point's function, without its `@`.
pub(super) fn stage_word(stage: ExecutionModel) -> Option<String> {
    match stage {
        ExecutionModel::GLCompute => Some("compute".into()),
        _ => stage.name().map(snake_case),
    }
}

pub(super) fn word_stage(word: &str) -> Option<ExecutionModel> {
    let stages = EnumKind::ExecutionModel.enumerants();
    let mut stages = stages.map(|(value, _)| ExecutionModel(value));
    stages.find(|&stage| stage_word(stage).is_some_and(|it| it == word))
}

/// As IR text spells it: `bool`, `i8`, `u32`, `f16`.
impl fmt::Display for Scalar {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.kind {
            ScalarKind::Bool => f.write_str("bool"),
            ScalarKind::Sint => write!(f, "i{}", self.width),
            ScalarKind::Uint => write!(f, "u{}", self.width),
            ScalarKind::Float => write!(f, "f{}", self.width),
        }
    }
}

pub(super) fn named_scalar(name: &str) -> Option<Scalar> {
    let (kind, width) = match name.split_at_checked(1)? {
        ("b", "ool") => return Some(Scalar::BOOL),
        ("i", width) => (ScalarKind::Sint, width),
        ("u", width) => (ScalarKind::Uint, width),
        ("f", width) => (ScalarKind::Float, width),
        _ => return None,
    };
    let width = match width {
        "8" if kind != ScalarKind::Float => 8,
        "16" => 16,
        "32" => 32,
        "64" => 64,
        _ => return None,
    };
    Some(Scalar { kind, width })
}

/// Whether a byte can stand in a name that has no quotes.
pub(super) fn is_name_byte(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'.')
}

/// Whether a name needs no quotes. One that starts with a digit would read as a number.
pub(super) fn is_bare_name(name: &[u8]) -> bool {
    name.first().is_some_and(|first| !first.is_ascii_digit())
        && name.iter().all(|&byte| is_name_byte(byte))
}

// The cursors below say where a number is spelled as an enumerant. Both directions advance them
// once for each item of a list, so they stay in step even over operands that break the grammar.

pub(super) fn opcode_cursor(opcode: Opcode) -> OperandCursor {
    let info = Grammar::get().instruction(opcode);
    OperandCursor::new(info.map_or(&[], |info| info.operands))
}

/// A cursor over any number of ids.
pub(super) fn ids_cursor() -> OperandCursor {
    opcode_cursor(Opcode::CompositeConstruct)
}

pub(super) fn op_cursor(op: Op) -> OperandCursor {
    match op {
        Op::Ordinary(InstKind::Var | InstKind::Builtin(_)) => ids_cursor(),
        Op::Terminator(Terminator::EndInvocation(opcode)) => opcode_cursor(opcode),
        _ => op.opcode().map_or_else(ids_cursor, opcode_cursor),
    }
}

pub(super) fn parameters_cursor(kind: EnumKind, value: u32) -> OperandCursor {
    OperandCursor::new(kind.parameters(value).unwrap_or_default())
}

/// A cursor at the control mask of the construct's merge instruction.
pub(super) fn hints_cursor(kind: ConstructKind) -> OperandCursor {
    let (merge, labels) = match kind {
        ConstructKind::If(_) | ConstructKind::Switch(_) => (Opcode::SelectionMerge, 1),
        ConstructKind::Loop(_) => (Opcode::LoopMerge, 2),
    };
    let info = Grammar::get().instruction(merge);
    OperandCursor::new(info.map_or(&[], |info| &info.operands[labels..]))
}

/// The three markers of a location, each set by a line of its own.
pub(super) const MARKERS: [(&str, Opcode); 3] = [
    ("debug_scope", Opcode::ExtInst),
    ("debug_line", Opcode::ExtInst),
    ("line", Opcode::Line),
];

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_opcode_and_stage_has_a_name_of_its_own() {
        for info in Grammar::get().instructions() {
            let name = opcode_name(info.opcode).to_string();
            assert_eq!(named_opcode(&name), Some(info.opcode), "{name}");
        }
        for (value, _) in EnumKind::ExecutionModel.enumerants() {
            let word = stage_word(ExecutionModel(value)).unwrap();
            assert_eq!(word_stage(&word), Some(ExecutionModel(value)));
        }
    }

    #[test]
    fn opcodes_are_snake_case_and_keep_their_older_names() {
        for (opcode, name) in [
            (Opcode::FMul, "f_mul"),
            (Opcode::IAdd, "add"),
            (Opcode::ConvertFToU, "convert_f_to_u"),
            (Opcode::TraceRayKHR, "trace_ray_khr"),
            (Opcode::QuantizeToF16, "quantize_to_f16"),
            (Opcode(9), "9"),
        ] {
            assert_eq!(opcode_name(opcode).to_string(), name);
        }
        assert_eq!(named_opcode("s_dot_khr"), Some(Opcode::SDot));
        assert_eq!(named_opcode("i_add"), Some(Opcode::IAdd));
    }
}
