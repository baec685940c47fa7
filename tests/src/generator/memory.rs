//! Steps on variables and images. A variable comes into view only once it holds a value.

use super::builder::Builder;
use super::types::{COMPOSITES, DATA, F32, Form, I32, Scalar, Type, U32, Value};
use super::{Shape, Stage};

const SAMPLER_BINDING: usize = 1;
const FIRST_IMAGE_BINDING: usize = 2;

impl Builder<'_> {
    /// Declares a Function variable, which no later step can pick.
    pub(super) fn hidden_variable(&mut self, ty: Type, initializer: Option<&str>) -> String {
        let id = self.module.fresh("local");
        let pointer = self.module.type_of(ty, Form::Variable("Function"));
        let line = format!(
            "{id} = OpVariable {pointer} Function {}",
            initializer.unwrap_or("")
        );
        self.variables.push(line.trim_end().into());
        id
    }

    pub(super) fn function_variable(&mut self, ty: Type) -> Value {
        self.note(Shape::FunctionVariable);
        let id = if self.dice.one_in(3) {
            let initializer = self.random_constant(ty);
            self.hidden_variable(ty, Some(&initializer))
        } else {
            let (id, value) = (self.hidden_variable(ty, None), self.operand(ty));
            self.line(format!("OpStore {id} {value}"));
            id
        };
        self.publish(id, ty, Form::Variable("Function"), None)
    }

    pub(super) fn declare(&mut self, types: &[Type]) -> Value {
        let ty = self.dice.choose(types);
        if !self.dice.one_in(4) {
            return self.function_variable(ty);
        }
        self.note(Shape::PrivateVariable);
        let initializer = self.random_constant(ty);
        let variable = self.module.private(ty, &initializer);
        self.here().values.push(variable.clone());
        variable
    }

    fn pointer(&mut self, types: &[Type]) -> Value {
        self.pick(|value| value.form != Form::Plain && types.contains(&value.ty))
            .unwrap_or_else(|| self.declare(types))
    }

    pub(super) fn chain(&mut self) -> Value {
        let base = self.pointer(&COMPOSITES);
        let (mut ty, mut operands) = (base.ty, base.id.clone());
        loop {
            let members = ty.members();
            let at = self.dice.below(members.len());
            let index = if ty != Type::Record && self.dice.one_in(2) {
                self.note(Shape::DynamicIndex);
                self.dynamic_index(members.len())
            } else {
                self.module
                    .constant(self.dice.choose(&[U32, I32]), at as u32)
            };
            operands += &format!(" {index}");
            ty = members[at];
            if !ty.is_composite() || self.dice.one_in(3) {
                break;
            }
        }
        let form = Form::Chain(base.storage_class().expect("the base is a pointer"));
        let opcode = if self.dice.one_in(8) {
            "OpInBoundsAccessChain"
        } else {
            "OpAccessChain"
        };
        self.define_as(opcode, ty, form, &[&operands])
    }

    pub(super) fn load(&mut self) -> Value {
        let pointer = self.pointer(&DATA);
        self.define("OpLoad", pointer.ty, &[&pointer.id])
    }

    pub(super) fn store(&mut self) {
        let target = self.pointer(&DATA);
        let is_other_variable = |source: &Value| {
            matches!(
                (source.form, target.form),
                (Form::Variable(_), Form::Variable(_))
            ) && source.ty == target.ty
                && source.id != target.id
        };
        if self.dice.one_in(3)
            && let Some(source) = self.pick(is_other_variable)
        {
            return self.line(format!("OpCopyMemory {} {}", target.id, source.id));
        }
        let value = self.operand(target.ty);
        self.line(format!("OpStore {} {value}", target.id));
    }

    /// Loads one of two images. Drivers run the compute programs, and bind only the buffer.
    pub(super) fn image(&mut self) -> Option<Value> {
        (self.module.stage == Stage::Fragment).then(|| {
            let type_id = self.module.type_id(Type::Image);
            let variable = self
                .module
                .resource(FIRST_IMAGE_BINDING + self.dice.below(2), &type_id);
            self.define("OpLoad", Type::Image, &[&variable])
        })
    }

    /// One channel of a texel.
    pub(super) fn sample(&mut self, image: &str) -> String {
        self.note(Shape::SampledImage);
        let sampler_type = self
            .module
            .declare("%Sampler".into(), "OpTypeSampler".into());
        let pair_type = self
            .module
            .declare("%Pair".into(), "OpTypeSampledImage %Image".into());
        let variable = self.module.resource(SAMPLER_BINDING, &sampler_type);
        let sampler = self.assign(&format!("OpLoad {sampler_type} {variable}"));
        let pair = self.assign(&format!("OpSampledImage {pair_type} {image} {sampler}"));
        let (column, zero) = (self.operand(F32), self.module.constant(F32, 0));
        let width = self.module.constant(F32, crate::evaluator::IMAGE_WIDTH);
        let x = self.emit("OpFDiv", F32, &[&column, &width]);
        let place = self.emit(
            "OpCompositeConstruct",
            Type::Lanes(Scalar::Float, 2),
            &[&x, &zero],
        );
        let operands = [pair.as_str(), &place, "Lod", &zero];
        let texel = self.emit(
            "OpImageSampleExplicitLod",
            Type::Lanes(Scalar::Float, 4),
            &operands,
        );
        self.emit("OpCompositeExtract", F32, &[&texel, "0"])
    }
}
