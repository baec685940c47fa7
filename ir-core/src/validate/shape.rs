//! Where an opcode may stand, and whether operands are of the kinds that the grammar lists.

use spirv_syntax::grammar::{ExtSet, Grammar, OperandCursor, OperandError, OperandKind};

use super::error::{Checked, Fault, ensure};
use super::typing::any_of;
use crate::conventions::Family;
use crate::{InstKind, Module, Op, Opcode, Operand, Type};

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Level {
    Module,
    Function,
}

enum Home {
    Only(Level),
    Either,
    /// The IR holds it in another form than an instruction with this opcode.
    Nowhere,
}

#[inline(always)]
fn home(kind: InstKind) -> Home {
    let opcode = match kind {
        InstKind::Spirv(opcode) => opcode,
        InstKind::Var => return Home::Either,
        _ => return Home::Only(Level::Function),
    };
    match opcode {
        any_of!(
            ConstantDataKHR SpecConstantDataKHR ConstantSizeOfEXT ConstantStringAMDX
            SpecConstantStringAMDX ConstantFunctionPointerINTEL SamplerImageAddressingModeNV
            String ExtInstImport Source SourceContinued SourceExtension ModuleProcessed
        ) => Home::Only(Level::Module),
        any_of!(
            Undef PoisonKHR ExtInst ExtInstWithForwardRefsKHR UntypedVariableKHR AsmTargetINTEL
            AsmINTEL SpecConstantTargetINTEL SpecConstantArchitectureINTEL
            SpecConstantCapabilitiesINTEL
        ) => Home::Either,
        any_of!(
            Variable Load Store AccessChain InBoundsAccessChain FunctionCall
            DemoteToHelperInvocation
            Phi LoopMerge SelectionMerge Label
            Function FunctionParameter FunctionEnd Line NoLine TypeForwardPointer
            Capability Extension MemoryModel EntryPoint ExecutionMode ExecutionModeId
            Name MemberName Decorate DecorateId DecorateString MemberDecorate MemberDecorateString
            MemberDecorateIdEXT DecorationGroup GroupDecorate GroupMemberDecorate
        ) => Home::Nowhere,
        _ => match Family::of(opcode) {
            Family::Constant | Family::SpecConstant => Home::Only(Level::Module),
            Family::Terminator => Home::Nowhere,
            _ => Home::Only(Level::Function),
        },
    }
}

#[inline(always)]
pub(super) fn may_stand(kind: InstKind, level: Level) -> bool {
    match home(kind) {
        Home::Only(home) => home == level,
        Home::Either => true,
        Home::Nowhere => false,
    }
}

#[cold]
pub(super) fn misplaced(op: Op, level: Level) -> Fault {
    match (op, level) {
        (Op::Ordinary(kind @ InstKind::Spirv(opcode)), _)
            if matches!(home(kind), Home::Nowhere) =>
        {
            own_form(opcode)
        }
        (_, Level::Module) => Fault::new("it belongs in a function, and is at module level"),
        (_, Level::Function) => Fault::new("it belongs at module level, and is in a function"),
    }
}

pub(super) fn own_form(opcode: Opcode) -> Fault {
    Fault::new(format_args!(
        "Op{opcode} has a form of its own in the IR, and cannot be carried as an opcode"
    ))
}

/// Checks an instruction's result and operands against the grammar.
pub(super) fn check_instruction(
    module: &Module,
    opcode: Opcode,
    result: Option<Option<Type>>,
    operands: &[Operand],
) -> Checked {
    let Some(info) = Grammar::get().instruction(opcode) else {
        return Err(Fault::new(format_args!("unknown opcode {opcode}")));
    };
    if info.class == spirv_syntax::grammar::InstructionClass::Type {
        return Err(own_form(opcode));
    }
    match result {
        None => ensure(!info.has_result, "it must have a result")?,
        Some(ty) => {
            ensure(info.has_result, "it cannot have a result")?;
            let rule = "only strings and imports have no type";
            ensure(info.has_result_type == ty.is_some(), rule)?;
        }
    }
    let mut cursor = info.cursor();
    if matches!(opcode, Opcode::ExtInst | Opcode::ExtInstWithForwardRefsKHR) {
        cursor.set_ext_set(extended_set(module, operands)?);
    }
    check_operands(module, cursor, operands)
}

pub(super) fn extended_set(module: &Module, operands: &[Operand]) -> Checked<&'static ExtSet> {
    let import = operands.first().and_then(|set| module.def_op(set.value()?));
    let name = match import {
        Some((op, &[Operand::String(name)])) if op == Opcode::ExtInstImport.into() => name,
        _ => return Err(Fault::new("operand 0 must be an import")),
    };
    ExtSet::from_import_name(module.bytes(name)).ok_or_else(|| {
        let name = module.text(name);
        Fault::new(format_args!("unknown extended set {name:?}"))
    })
}

pub(super) fn is_id(operand: Operand) -> bool {
    matches!(
        operand,
        Operand::Value(_) | Operand::Type(_) | Operand::Function(_)
    )
}

/// Checks that `operands` are what `cursor` asks for, to its end.
pub(super) fn check_operands(
    module: &Module,
    mut cursor: OperandCursor,
    operands: &[Operand],
) -> Checked {
    let mut index = 0;
    while let Some(&operand) = operands.get(index) {
        let expected = cursor
            .peek()
            .ok_or_else(|| Fault::new(OperandError::TooMany))?;
        let mut words = operands[index..].iter().map_while(|it| it.literal());
        let len = match (expected.kind, operand) {
            (OperandKind::Id, _) => is_id(operand).then_some(1),
            (OperandKind::String, Operand::String(text)) => {
                let has_zero = module.bytes(text).contains(&0);
                ensure(!has_zero, "a string cannot hold a zero byte")?;
                Some(1)
            }
            // A plain `OpDecorate` carries its string as words.
            (OperandKind::String, _) => {
                let last = words.position(|word| word.to_le_bytes().contains(&0));
                last.map(|last| last + 1)
            }
            (OperandKind::Number, _) => Some(words.count()).filter(|&len| len > 0),
            _ => operand.literal().map(|_| 1),
        };
        let wrong = || Fault::new(format_args!("operand {index} must be {}", expected.kind));
        index += len.ok_or_else(wrong)?;
        cursor
            .advance(operand.literal().unwrap_or(0))
            .map_err(Fault::new)?;
    }
    cursor.finish().map_err(Fault::new)
}

/// Checks an enumerant or a mask, and the parameters that follow it.
pub(super) fn check_enumerant(
    module: &Module,
    kind: &'static [spirv_syntax::grammar::OperandInfo; 1],
    word: u32,
    parameters: &[Operand],
) -> Checked {
    let mut cursor = OperandCursor::new(kind);
    cursor.advance(word).map_err(Fault::new)?;
    check_operands(module, cursor, parameters)
}

/// The operand list that is one enumerant of an `EnumKind`.
macro_rules! one_of {
    ($kind:ident) => {
        &[spirv_syntax::grammar::OperandInfo {
            kind: spirv_syntax::grammar::OperandKind::Enum(spirv_syntax::grammar::EnumKind::$kind),
            quantifier: spirv_syntax::grammar::Quantifier::One,
        }]
    };
}
pub(super) use one_of;
