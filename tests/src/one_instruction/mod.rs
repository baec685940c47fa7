//! Modules that are built around one instruction of any opcode, from a fuzzer's bytes.
//!
//! The instruction's types start from a recipe that makes it likely to be valid, and each then
//! strays at random, to any type at all. So most cases are valid, or are one fault from it. The
//! stage, the sources and routes of the operands, the decorations and the built-in variables vary too.

mod annotations;
mod choices;
mod detours;
mod recipes;
mod types;
mod values;

use std::collections::VecDeque;
use std::fmt;
use std::sync::LazyLock;

use ir_core::Operand::{self, Literal};
use ir_core::conventions::{ImageAction, ImageOp};
use ir_core::{
    Builder, BuiltinFn, Capability, ExecutionModel, Function, ImageOperands, InstKind, Module, Op,
    Opcode, Place, Terminator, Type, Value, Version,
};
use spirv_syntax::grammar::{
    EnumKind, ExtSet, Grammar, InstructionClass, OperandCursor, OperandKind, Quantifier,
};

use self::choices::Choices;
use self::recipes::{Recipe, Role};
use self::types::Theme;

/// What a case's instruction is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Subject {
    /// A core instruction, or the declaration of a type.
    Opcode(Opcode),
    /// A function of GLSL.std.450, as the IR has it.
    Builtin(BuiltinFn),
    /// An `OpExtInst`, by its set and its number.
    Extended(&'static str, u32),
}

impl fmt::Display for Subject {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Opcode(opcode) => write!(f, "Op{opcode}"),
            Self::Builtin(builtin) => f.write_str(builtin.name()),
            Self::Extended(set, number) => write!(f, "{set}:{number}"),
        }
    }
}

fn set_named(name: &str) -> &'static ExtSet {
    ExtSet::from_import_name(name.as_bytes()).expect("the grammar has it")
}

/// Every opcode and builtin, and each instruction of the extended sets that shaders use.
pub static SUBJECTS: LazyLock<Vec<Subject>> = LazyLock::new(|| {
    let sets = [
        glsl_ext::IMPORT_NAME,
        "NonSemantic.Shader.DebugInfo.100",
        "NonSemantic.DebugPrintf",
        "OpenCL.DebugInfo.100",
        "SPV_AMD_gcn_shader",
        "SPV_AMD_shader_ballot",
        "SPV_AMD_shader_explicit_vertex_parameter",
        "SPV_AMD_shader_trinary_minmax",
    ];
    let of_set = |set| {
        set_named(set)
            .instructions()
            .iter()
            .map(move |it| Subject::Extended(set, it.number))
    };
    let opcodes = Grammar::get()
        .instructions()
        .map(|it| Subject::Opcode(it.opcode));
    let builtins = BuiltinFn::ALL.iter().map(|&it| Subject::Builtin(it));
    opcodes
        .chain(builtins)
        .chain(sets.into_iter().flat_map(of_set))
        .collect()
});

/// The module that `bytes` describe. The first two are the place in [`SUBJECTS`], low byte first.
pub fn make(bytes: &[u8]) -> Module {
    let mut choices = Choices(bytes);
    let subject = choices.pick(&SUBJECTS);
    let mut module =
        Module::new(choices.pick(&[Version::V1_5, Version::V1_3, Version::V1_6, Version::V1_0]));
    let stages = [
        ExecutionModel::GLCompute,
        ExecutionModel::Fragment,
        ExecutionModel::Vertex,
    ];
    let stage = match choices.below(16) {
        15 => choices.pick(&Vec::from_iter(
            EnumKind::ExecutionModel
                .enumerants()
                .map(|it| ExecutionModel(it.0)),
        )),
        pick => stages[pick % 5 / 2],
    };
    if choices.one_in(4) {
        module.require_capability(Capability::VariablePointers);
    }
    let builder = Builder::entry_point(&mut module, stage, "main");
    let (main, place) = (builder.current_function(), builder.place());
    let mut maker = Maker {
        module,
        choices,
        place,
        only_constants: false,
        open_length: None,
        last_number: 0,
    };
    maker.add_modes(main, stage);
    while maker.choices.one_in(4) {
        maker.use_built_in();
    }
    maker.surround(subject);
    maker.module.complete_interfaces();
    maker.module
}

struct Maker<'a> {
    module: Module,
    choices: Choices<'a>,
    /// Where the next instruction goes.
    place: Place,
    /// Whether the operands are for an instruction at module level.
    only_constants: bool,
    /// The specialization constant that serves as a length.
    open_length: Option<Value>,
    last_number: u32,
}

impl Maker<'_> {
    /// Puts the subject in the entry point, in a branch, or in a function of its own.
    fn surround(&mut self, subject: Subject) {
        match self.choices.below(6) {
            4 => {
                let condition = self.condition();
                let mut inside = self.place;
                self.builder().if_then(condition, |b| inside = b.place());
                if let Place::End(block) = inside {
                    self.place = self.module.last_inst(block).map_or(inside, Place::Before);
                }
            }
            5 => {
                let callee = Builder::function(&mut self.module, "callee", (), &[] as &[Type]);
                let (function, place) = (callee.current_function(), callee.place());
                self.builder().call(function, ());
                self.place = place;
            }
            _ => {}
        }
        if let Some(result) = self.add(subject) {
            self.maybe_decorate(result.into(), None);
            self.keep(result);
        }
    }

    fn add(&mut self, subject: Subject) -> Option<Value> {
        match subject {
            Subject::Opcode(opcode) => self.add_opcode(opcode),
            Subject::Builtin(builtin) => {
                let recipe = recipes::of_builtin(builtin);
                let theme = self.choose_theme(recipe.kind, false);
                let mut operands = Vec::new();
                for index in 0..builtin.arity() {
                    self.push_id(
                        recipe.ids[index.min(recipe.ids.len() - 1)],
                        &theme,
                        &mut operands,
                    );
                }
                let ty = self.stray_type(recipe.result, &theme);
                Some(self.builder().emit(builtin, ty, &operands))
            }
            Subject::Extended(name, number) => {
                let set = set_named(name);
                let recipe = match glsl_ext::Instruction::from_number(number) {
                    Some(it) if name == glsl_ext::IMPORT_NAME => recipes::of_builtin(it.builtin()),
                    _ => Recipe {
                        kind: None,
                        result: Role::Void,
                        ids: vec![Role::Control],
                    },
                };
                let theme = self.choose_theme(recipe.kind, false);
                let name = self.module.add_symbol(name);
                let import = self
                    .module
                    .declare(Opcode::ExtInstImport, None, &[name.into()]);
                let mut operands = vec![self.module.result(import)?.into(), Literal(number)];
                self.only_constants = recipe.result == Role::Void && self.choices.one_in(3);
                let cursor = OperandCursor::new(set.operands(number)?);
                self.push_operands(Opcode::ExtInst, cursor, &recipe, &theme, &mut operands);
                let ty = self.stray_type(recipe.result, &theme);
                self.place_instruction(Opcode::ExtInst.into(), Some(ty), &operands)
            }
        }
    }

    fn add_opcode(&mut self, opcode: Opcode) -> Option<Value> {
        let wrapped = [
            Opcode::IAdd,
            Opcode::Select,
            Opcode::CompositeExtract,
            Opcode::VectorShuffle,
        ];
        let is_wrapper = opcode == Opcode::SpecConstantOp;
        let opcode = if is_wrapper {
            self.choices.pick(&wrapped)
        } else {
            opcode
        };
        let info = Grammar::get().instruction(opcode)?;
        let recipe = recipes::of_opcode(opcode);
        let is_storage = ImageOp::of(opcode).is_some_and(|it| {
            matches!(
                it.action,
                ImageAction::Read | ImageAction::Write | ImageAction::TexelPointer
            )
        });
        let theme = self.choose_theme(recipe.kind, is_storage || opcode == Opcode::ImageQuerySize);
        let is_wrapped = is_wrapper || info.has_result_type && self.choices.one_in(10);
        self.only_constants = is_wrapped
            || info.class != InstructionClass::Other
            || opcode == Opcode::UntypedVariableKHR
            || self.choices.one_in(16);
        let mut operands = Vec::from_iter(is_wrapped.then_some(Literal(opcode.0.into())));
        self.push_operands(opcode, info.cursor(), &recipe, &theme, &mut operands);
        if info.class == InstructionClass::Type {
            let ty = self.module.declare_type(opcode, &operands);
            self.only_constants = false;
            return (!self.choices.one_in(4)).then(|| self.value(ty));
        }
        let ty = info
            .has_result_type
            .then(|| self.stray_type(recipe.result, &theme));
        let op = match opcode {
            _ if is_wrapped => Opcode::SpecConstantOp.into(),
            Opcode::Kill => InstKind::Discard.into(),
            Opcode::TerminateInvocation => Terminator::TerminateInvocation.into(),
            Opcode::Unreachable => Terminator::Unreachable.into(),
            Opcode::Return => Terminator::Return.into(),
            _ if Terminator::ends_invocation(opcode) => Terminator::EndInvocation(opcode).into(),
            _ => opcode.into(),
        };
        // The IR takes a variable's storage class from its type.
        let skipped = usize::from(op == Opcode::Variable.into()).min(operands.len());
        self.place_instruction(op, ty, &operands[skipped..])
    }

    fn place_instruction(
        &mut self,
        op: Op,
        ty: Option<Type>,
        operands: &[Operand],
    ) -> Option<Value> {
        let inst = if std::mem::take(&mut self.only_constants) && matches!(op, Op::Ordinary(_)) {
            self.module.declare(op, ty, operands)
        } else {
            let inst = self.module.create_inst(op, ty, operands);
            self.builder().append(inst);
            inst
        };
        self.module.result(inst)
    }

    /// The type for `role`, or now and then any other.
    fn stray_type(&mut self, role: Role, theme: &Theme) -> Type {
        match self.choices.one_in(12) {
            true => self.any_type(2),
            false => self.type_for(role, theme),
        }
    }

    fn push_id(&mut self, role: Role, theme: &Theme, operands: &mut Vec<Operand>) {
        let ty = self.stray_type(role, theme);
        let is_usual = !self.choices.one_in(8);
        let operand = match role {
            _ if self.choices.one_in(48) => match self.choices.below(3) {
                0 => ty.into(),
                1 => self.function(ty).into(),
                _ => Literal(self.choices.word()),
            },
            Role::TypeOf(_) => ty.into(),
            Role::Function => self.function(ty).into(),
            Role::Index if is_usual => self.module.value(theme.index).into(),
            Role::Control if is_usual => self
                .module
                .value(self.choices.pick(&[3u32, 2, 3, 1, 0, 0x48, 0x108]))
                .into(),
            Role::ConstantOffset | Role::FourOffsets if is_usual => self.constant(ty, false).into(),
            Role::Parts => {
                let first = self.type_for(Role::Part, theme);
                for index in 0..self.module.part_count(ty).unwrap_or(2).min(70) as u32 {
                    let part = self.module.part_type(ty, index).unwrap_or(first);
                    operands.push(self.value(part).into());
                }
                return;
            }
            _ if self.only_constants => self.value(ty).into(),
            _ => {
                let value = self.value(ty);
                self.maybe_detour(value).into()
            }
        };
        operands.push(operand);
    }

    /// A function that returns its one parameter.
    fn function(&mut self, ty: Type) -> Function {
        let mut b = Builder::function(&mut self.module, "same", ty, &[ty]);
        let param = b.param(0);
        b.ret(param);
        b.current_function()
    }

    /// Follows the grammar, and takes the ids' roles from `recipe`.
    fn push_operands(
        &mut self,
        opcode: Opcode,
        mut cursor: OperandCursor,
        recipe: &Recipe,
        theme: &Theme,
        operands: &mut Vec<Operand>,
    ) {
        let mut roles = VecDeque::from(recipe.ids.clone());
        let mut last_role = recipe.ids.last().copied().unwrap_or(Role::Number);
        let mut integers = if opcode == Opcode::VectorShuffle {
            theme.vector_length()
        } else {
            1
        };
        while let Some(next) = cursor.peek() {
            let is_wanted = match (next.kind, next.quantifier) {
                (OperandKind::Id, Quantifier::Repeated) => !roles.is_empty(),
                (OperandKind::Integer, _) => integers > 0,
                _ => self.choices.one_in(2),
            };
            if next.is_optional() && is_wanted == self.choices.one_in(16) {
                return;
            }
            let mut word = 0;
            match next.kind {
                OperandKind::Id if opcode.name().is_some_and(|it| it.starts_with("Type")) => {
                    let role = match operands.iter().any(|it| it.ty().is_some())
                        != self.choices.one_in(4)
                    {
                        true if opcode != Opcode::TypeStruct => Role::Control,
                        _ if opcode == Opcode::TypeSampledImage => Role::TypeOf(&Role::Image),
                        _ => self
                            .choices
                            .pick(&[Role::TypeOf(&Role::Number), Role::TypeOf(&Role::Whole)]),
                    };
                    roles.clear();
                    self.push_id(role, theme, operands);
                }
                OperandKind::Id => {
                    last_role = roles.pop_front().unwrap_or(last_role);
                    self.push_id(last_role, theme, operands);
                }
                OperandKind::String => operands.push(self.module.add_symbol("text").into()),
                kind => {
                    word = self.literal(opcode, kind, theme);
                    integers = integers.saturating_sub(1);
                    operands.push(Literal(word));
                    if kind == OperandKind::Enum(EnumKind::ImageOperands) {
                        let filters = recipe.ids.first() == Some(&Role::SampledImage);
                        roles = recipes::of_image_operands(ImageOperands(word), filters).into();
                    } else if kind == OperandKind::Enum(EnumKind::MemoryAccess) {
                        roles = [Role::Control].into();
                    }
                }
            }
            if cursor.advance(word).is_err() {
                return;
            }
        }
    }

    fn literal(&mut self, opcode: Opcode, kind: OperandKind, theme: &Theme) -> u32 {
        let is_usual = !self.choices.one_in(8);
        match kind {
            OperandKind::Enum(EnumKind::StorageClass) if is_usual => theme.class.0,
            OperandKind::Enum(EnumKind::ImageOperands) if is_usual => {
                let is_multisampled = self
                    .module
                    .image_type(theme.image)
                    .is_some_and(|it| it.multisampled);
                let needed = match ImageOp::of(opcode) {
                    _ if is_multisampled => ImageOperands::Sample,
                    Some(op) if op.action == ImageAction::Sample && !op.implicit => self
                        .choices
                        .pick(&[ImageOperands::Lod, ImageOperands::Grad]),
                    _ => ImageOperands::None,
                };
                needed.0
                    | if self.choices.one_in(4) {
                        0
                    } else {
                        self.enumerant(EnumKind::ImageOperands)
                    }
            }
            OperandKind::Enum(kind) if kind.is_mask() && self.choices.one_in(3) => {
                self.enumerant(kind) | self.enumerant(kind)
            }
            OperandKind::Enum(kind) => self.enumerant(kind),
            _ if !is_usual => self.choices.word(),
            _ if matches!(opcode, Opcode::CompositeExtract | Opcode::CompositeInsert) => {
                theme.index
            }
            _ if matches!(opcode, Opcode::ArrayLength | Opcode::UntypedArrayLengthKHR) => 0,
            _ if matches!(opcode, Opcode::TypeInt | Opcode::TypeFloat) => {
                self.choices.pick(&[32, 1, 16, 0])
            }
            _ => self.choices.word(),
        }
    }
}
