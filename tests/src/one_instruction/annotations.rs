//! Decorations, execution modes and built-in variables of every kind.

use std::sync::LazyLock;

use ir_core::Operand::{self, Literal};
use ir_core::{
    Annotated, AnnotationKind, BuiltIn, Decoration, ExecutionMode, ExecutionModel, Function,
    Module, Scalar, StorageClass, Type, Version,
};
use spirv_syntax::grammar::{EnumKind, OperandKind};

use super::Maker;

/// How many types [`usual_type`] knows.
const USUAL_TYPES: usize = 20;

fn usual_type(module: &mut Module, index: usize) -> Type {
    let scalar = [Scalar::F32, Scalar::U32][index % 2];
    let number = module.numeric_type(scalar, (index / 2 % 4 + 1) as u16);
    let two = module.value(2u32);
    match index {
        0..8 => number,
        8..16 => module.array_type(number, two, None),
        16 => module.scalar_type(Scalar::BOOL),
        17 => {
            let column = module.numeric_type(Scalar::F32, 3);
            module.matrix_type(column, 4)
        }
        _ => {
            let inner = usual_type(module, index - 10);
            module.array_type(inner, two, None)
        }
    }
}

/// Each built-in, with the first usual type that the validator takes for it.
static BUILT_INS: LazyLock<Vec<(BuiltIn, usize)>> = LazyLock::new(|| {
    let fits = |built_in, index| {
        let mut module = Module::new(Version::V1_3);
        let ty = usual_type(&mut module, index);
        let variable = module.add_variable(StorageClass::Input, ty);
        module.decorate(variable, Decoration::BuiltIn, &[built_in]);
        ir_core::validate(&module).is_ok()
    };
    let with_type = |(it, _)| {
        (
            BuiltIn(it),
            (0..USUAL_TYPES).find(|&at| fits(it, at)).unwrap_or(0),
        )
    };
    EnumKind::BuiltIn.enumerants().map(with_type).collect()
});

impl Maker<'_> {
    /// Half the time it is one of the first few, which are the core's.
    pub(super) fn enumerant(&mut self, kind: EnumKind) -> u32 {
        let all = Vec::from_iter(kind.enumerants().map(|it| it.0));
        let count = if self.choices.one_in(2) {
            all.len()
        } else {
            all.len().min(48)
        };
        self.choices.pick(&all[..count])
    }

    fn parameters(&mut self, kind: EnumKind, value: u32) -> Vec<Operand> {
        let mut parameter = |kind| match kind {
            OperandKind::Id => {
                let ty = match self.choices.one_in(4) {
                    true => self.any_type(1),
                    false => self.module.scalar_type(Scalar::U32),
                };
                match self.choices.below(4) {
                    3 => ty.into(),
                    pick => self.constant(ty, pick == 2).into(),
                }
            }
            OperandKind::String => self.module.add_symbol("text").into(),
            OperandKind::Enum(kind) => Literal(self.enumerant(kind)),
            _ => Literal(self.choices.word()),
        };
        let parameters = kind.parameters(value).unwrap_or_default();
        parameters.iter().map(|it| parameter(it.kind)).collect()
    }

    pub(super) fn maybe_decorate(&mut self, target: Annotated, member: Option<u32>) {
        while self.choices.one_in(12) {
            let decoration = self.enumerant(EnumKind::Decoration);
            let parameters = self.parameters(EnumKind::Decoration, decoration);
            let kind = AnnotationKind::Decoration(Decoration(decoration));
            self.module.annotate(target, member, kind, &parameters);
        }
    }

    pub(super) fn add_modes(&mut self, function: Function, stage: ExecutionModel) {
        if stage == ExecutionModel::GLCompute && !self.choices.one_in(16) {
            let size = self
                .choices
                .pick(&[[1, 1, 1], [5, 1, 1], [4, 2, 1], [64, 1, 2], [0, 1, 1]]);
            self.module
                .set_execution_mode(function, ExecutionMode::LocalSize, &size);
        }
        while self.choices.one_in(5) {
            let mode = self.enumerant(EnumKind::ExecutionMode);
            let mut parameters = self.parameters(EnumKind::ExecutionMode, mode);
            // The modes of floats take a width.
            if let [only @ Literal(0..4)] = &mut parameters[..] {
                *only = Literal(self.choices.pick(&[32, 16, 64, 1]));
            }
            let kind = AnnotationKind::ExecutionMode(ExecutionMode(mode));
            self.module.annotate(function, None, kind, &parameters);
        }
    }

    /// Adds a built-in as a variable, a member or a constant, and reads or writes it.
    pub(super) fn use_built_in(&mut self) {
        let count = self.choices.pick(&[58, BUILT_INS.len()]);
        let (built_in, usual) = self.choices.pick(&BUILT_INS[..count]);
        let ty = match self.choices.one_in(6) {
            true => self.any_type(2),
            false => usual_type(&mut self.module, usual),
        };
        let class = match self.choices.below(16) {
            15 => self.any_class(),
            pick => [StorageClass::Input, StorageClass::Output][pick % 2],
        };
        let (kind, word) = (
            AnnotationKind::Decoration(Decoration::BuiltIn),
            [Literal(built_in.0)],
        );
        if (built_in == BuiltIn::WorkgroupSize) != self.choices.one_in(32) {
            let constant = self.constant(ty, true);
            self.module.annotate(constant, None, kind, &word);
            return self.keep(constant);
        }
        let is_member = self.choices.one_in(3);
        let mut held = ty;
        if is_member {
            held = self.module.struct_type(&[ty]);
            self.module.decorate(held, Decoration::Block, &[]);
            self.module.annotate(held, Some(0), kind, &word);
            self.maybe_decorate(held.into(), Some(0));
        }
        let is_array = self.choices.one_in(10);
        if is_array {
            held = self.array(held, Some(3));
        }
        let pointer = self.pointer(class, held);
        let initializer = self
            .choices
            .one_in(8)
            .then(|| self.constant(held, false).into());
        let variable = self.global(ir_core::InstKind::Var, pointer, initializer.as_slice());
        if !is_member || self.choices.one_in(16) {
            self.module.annotate(variable, None, kind, &word);
        }
        self.maybe_decorate(variable.into(), None);
        let path = &[0u32; 2][..usize::from(is_member) + usize::from(is_array)];
        let pointer = match path.is_empty() || self.choices.one_in(6) {
            true => variable,
            false => self.builder().access(variable, path),
        };
        self.keep(pointer);
    }
}
