//! Whatever one instruction validates, no consumer panics on it. The fuzz target `instruction`
//! does the same for longer, guided by coverage.

use std::panic::{AssertUnwindSafe, catch_unwind};

use ir_core::conventions::Family;
use ir_core::{Builder, Effects, Module, Opcode, Operand, Scalar, Version};
use proptest::prelude::Rng;
use proptest::test_runner::{RngAlgorithm, TestRng};
use spirv_syntax::grammar::{Grammar, InstructionInfo, OperandKind};
use tests::hostile::{compare_backends, consume};
use tests::one_instruction::{SUBJECTS, Subject, make};

#[global_allocator]
static ALLOCATOR: tests::memory::Counting = tests::memory::Counting;

/// How many valid cases of each subject go through the consumers.
const VALID_CASES: usize = 4;
const MOST_ATTEMPTS: usize = 400;

/// Whether no case of a subject can be valid. The IR holds most of these in another form, and has no
/// place for the last few. An `OpExtInst` is valid only as a [`Subject::Extended`].
fn is_never_valid(subject: Subject) -> bool {
    const NAMES: &str = "
        Capability Extension MemoryModel EntryPoint ExecutionMode ExecutionModeId Name MemberName
        Decorate DecorateId DecorateString MemberDecorate MemberDecorateIdEXT MemberDecorateString
        DecorationGroup GroupDecorate GroupMemberDecorate Line NoLine TypeForwardPointer Function
        FunctionParameter FunctionEnd Label Phi LoopMerge SelectionMerge Branch BranchConditional
        Switch ReturnValue ExtInst ExtInstWithForwardRefsKHR ConstantPipeStorage ConstantStringAMDX
        SpecConstantStringAMDX AsmTargetINTEL AliasDomainDeclINTEL AliasScopeDeclINTEL
        AliasScopeListDeclINTEL";
    match subject {
        Subject::Opcode(opcode) => NAMES.split_whitespace().any(|it| opcode.name() == Some(it)),
        Subject::Builtin(_) => false,
        Subject::Extended(set, number) => {
            set == glsl_ext::IMPORT_NAME && number == spirv::GlslStd450Op::IMix as u32
        }
    }
}

/// Cases of the subject at `index`, the same on every run.
fn cases(index: u16) -> impl Iterator<Item = Module> {
    let seed = [index.to_le_bytes(); 16];
    let mut random = TestRng::from_seed(RngAlgorithm::ChaCha, seed.as_flattened());
    std::iter::repeat_with(move || {
        let mut bytes = [0; 256];
        random.fill_bytes(&mut bytes);
        // Zeros are the ordinary choices.
        bytes
            .iter_mut()
            .filter(|it| **it % 7 < 3)
            .for_each(|it| *it = 0);
        bytes[..2].copy_from_slice(&index.to_le_bytes());
        make(&bytes)
    })
}

#[test]
fn every_opcode_goes_through_every_consumer() {
    let (mut translated, mut run, mut surprises) = (0, 0, Vec::new());
    for (index, &subject) in (0u16..).zip(SUBJECTS.iter()) {
        let attempts = if is_never_valid(subject) {
            20
        } else {
            MOST_ATTEMPTS
        };
        let valid = cases(index)
            .take(attempts)
            .filter(|it| ir_core::validate(it).is_ok());
        let reached = Vec::from_iter(valid.take(VALID_CASES).map(|module| {
            catch_unwind(AssertUnwindSafe(|| consume(&module)))
                .unwrap_or_else(|_| panic!("{subject} makes a consumer panic:\n{module}"))
        }));
        translated += usize::from(reached.iter().any(|it| it.is_translated));
        run += usize::from(reached.iter().any(|it| it.has_run));
        if reached.is_empty() != is_never_valid(subject) {
            surprises.push(subject.to_string());
        }
    }
    assert!(
        surprises.is_empty(),
        "never valid, or wrongly valid: {surprises:?}"
    );
    // A sweep in which the consumers refuse nearly everything would prove little.
    assert!(
        translated > 300 && run > 450,
        "{translated} became WGSL, and {run} ran"
    );
}

#[test]
fn every_opcode_gives_the_same_bits_on_every_back_end() {
    let mut compared = 0;
    for (index, _) in (0u16..)
        .zip(SUBJECTS.iter())
        .filter(|it| !is_never_valid(*it.1))
    {
        let valid = cases(index)
            .take(MOST_ATTEMPTS)
            .filter(|it| ir_core::validate(it).is_ok());
        compared += valid.take(VALID_CASES).filter(compare_backends).count();
    }
    assert!(compared > 1000, "only {compared} cases were compared");
}

/// A shader whose one instruction makes three bools of matrices, which no rule allows. `None` if
/// the opcode has neither a typed result nor an id that it must be given.
fn nonsense(info: &'static InstructionInfo) -> Option<Module> {
    let mut module = Module::new(Version::V1_6);
    let mut b = Builder::compute(&mut module, "main", [1, 1, 1]);
    let (column, bools) = (
        b.numeric_type(Scalar::F32, 2),
        b.numeric_type(Scalar::BOOL, 3),
    );
    let matrix = b.matrix_type(column, 2);
    let (mut cursor, mut operands) = (info.cursor(), Vec::new());
    while let Some(next) = cursor.peek().filter(|it| !it.is_optional()) {
        operands.push(match next.kind {
            OperandKind::Id => b.null(matrix).into(),
            _ => Operand::Literal(0),
        });
        cursor.advance(0).ok()?;
    }
    let inst = b.create_inst(
        info.opcode,
        info.has_result_type.then_some(bools),
        &operands,
    );
    b.append(inst);
    let is_typed = info.has_result_type || operands.iter().any(|it| it.value().is_some());
    is_typed.then_some(module)
}

#[test]
fn an_opcode_with_no_type_rule_is_one_that_no_consumer_interprets() {
    let (mut ruled, mut interpreted) = (0, Vec::new());
    // These two make a value of any type.
    let is_free = |it| matches!(it, Opcode::Undef | Opcode::PoisonKHR);
    for info in Grammar::get()
        .instructions()
        .filter(|it| !is_free(it.opcode))
    {
        let Some(module) = nonsense(info) else {
            continue;
        };
        if ir_core::validate(&module).is_err() {
            ruled += 1;
            continue;
        }
        let reach = consume(&module);
        let is_known =
            Family::of(info.opcode) != Family::Other || !Effects::of(info.opcode).has_effects();
        if is_known || reach.is_translated || reach.has_run {
            interpreted.push(info.opcode);
        }
    }
    assert!(interpreted.is_empty(), "no type rule: {interpreted:?}");
    assert!(ruled > 400, "only {ruled} opcodes were refused");
}
