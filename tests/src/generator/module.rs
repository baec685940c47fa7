//! Everything outside functions. A declaration is written on first use, to keep small programs short.

use std::collections::{BTreeSet, HashSet};

use super::functions::Signature;
use super::types::{Form, Scalar, Type, U32, Value};
use super::{Program, Shape, Stage};

pub(super) struct Module {
    pub(super) stage: Stage,
    /// The `x` of SPIR-V 1.x.
    pub(super) minor_version: u32,
    pub(super) shapes: BTreeSet<Shape>,
    pub(super) privates: Vec<Value>,
    /// Finished functions, which alone may be called, so there is no recursion.
    pub(super) callable: Vec<Signature>,
    pub(super) functions: Vec<String>,
    pub(super) uses_builtins: bool,
    pub(super) uses_lines: bool,
    names: String,
    decorations: String,
    declarations: String,
    declared: HashSet<String>,
    globals: Vec<String>,
    last_number: u32,
}

impl Module {
    pub(super) fn new(stage: Stage, minor_version: u32) -> Self {
        let mut module = Self {
            stage,
            minor_version,
            shapes: BTreeSet::new(),
            privates: Vec::new(),
            callable: Vec::new(),
            functions: Vec::new(),
            uses_builtins: false,
            uses_lines: false,
            names: String::new(),
            decorations: String::new(),
            declarations: String::new(),
            declared: HashSet::new(),
            globals: Vec::new(),
            last_number: 0,
        };
        module.declare_interface();
        module
    }

    fn declare_interface(&mut self) {
        let word = self.type_id(U32);
        self.declare("%words".into(), format!("OpTypeRuntimeArray {word}"));
        self.declare("%Data".into(), "OpTypeStruct %words".into());
        self.global("%data", self.buffer_class(), "%Data", "");
        self.decorate("%words", "ArrayStride 4");
        self.decorate(
            "%Data",
            if self.minor_version < 3 {
                "BufferBlock"
            } else {
                "Block"
            },
        );
        self.decorations += "OpMemberDecorate %Data 0 Offset 0\n";
        self.bind("%data", 0);

        self.global("%index_in", "Input", &word, "");
        match self.stage {
            Stage::Compute => self.decorate("%index_in", "BuiltIn LocalInvocationIndex"),
            Stage::Fragment => {
                self.decorate("%index_in", "Location 0");
                self.decorate("%index_in", "Flat");
            }
        }
    }

    pub(super) fn buffer_class(&self) -> &'static str {
        if self.minor_version < 3 {
            "Uniform"
        } else {
            "StorageBuffer"
        }
    }

    pub(super) fn fresh(&mut self, stem: &str) -> String {
        self.last_number += 1;
        format!("%{stem}{}", self.last_number)
    }

    pub(super) fn declare(&mut self, id: String, instruction: String) -> String {
        if self.declared.insert(id.clone()) {
            self.declarations += &format!("{id} = {instruction}\n");
        }
        id
    }

    pub(super) fn name(&mut self, id: &str) {
        self.names += &format!("OpName {id} \"{}\"\n", &id[1..]);
    }

    fn decorate(&mut self, id: &str, decoration: &str) {
        self.decorations += &format!("OpDecorate {id} {decoration}\n");
    }

    fn bind(&mut self, id: &str, binding: usize) {
        self.decorate(id, "DescriptorSet 0");
        self.decorate(id, &format!("Binding {binding}"));
    }

    fn global(&mut self, id: &str, class: &str, pointee: &str, initializer: &str) {
        let pointer = self.pointer_to(class, pointee);
        let instruction = format!("OpVariable {pointer} {class} {initializer}");
        self.declare(id.into(), instruction.trim_end().into());
        if class == "Input" || self.minor_version >= 4 {
            self.globals.push(id.into());
        }
    }

    /// An image or a sampler.
    pub(super) fn resource(&mut self, binding: usize, type_id: &str) -> String {
        let id = format!("%resource{binding}");
        if !self.declared.contains(&id) {
            self.global(&id, "UniformConstant", type_id, "");
            self.bind(&id, binding);
        }
        id
    }

    pub(super) fn private(&mut self, ty: Type, initializer: &str) -> Value {
        let (id, pointee) = (self.fresh("private"), self.type_id(ty));
        self.global(&id, "Private", &pointee, initializer);
        let value = Value {
            id,
            ty,
            form: Form::Variable("Private"),
            region: 0,
            recipe: None,
        };
        self.privates.push(value.clone());
        value
    }

    pub(super) fn type_id(&mut self, ty: Type) -> String {
        let id = format!("%{}", ty.name());
        if self.declared.contains(&id) {
            return id;
        }
        let members: Vec<String> = ty
            .members()
            .into_iter()
            .map(|ty| self.type_id(ty))
            .collect();
        let instruction = match ty {
            Type::Lanes(Scalar::Bool, 1) => "OpTypeBool".into(),
            Type::Lanes(Scalar::Unsigned, 1) => "OpTypeInt 32 0".into(),
            Type::Lanes(Scalar::Signed, 1) => "OpTypeInt 32 1".into(),
            Type::Lanes(Scalar::Float, 1) => "OpTypeFloat 32".into(),
            Type::Lanes(_, lanes) => format!("OpTypeVector {} {lanes}", members[0]),
            Type::Array => format!("OpTypeArray {} {}", members[0], self.constant(U32, 4)),
            Type::Record => {
                self.shapes.insert(Shape::Struct);
                format!("OpTypeStruct {}", members.join(" "))
            }
            Type::Image => {
                let texel = self.type_id(Type::Lanes(Scalar::Float, 1));
                format!("OpTypeImage {texel} 2D 0 0 0 1 Unknown")
            }
        };
        self.declare(id, instruction)
    }

    pub(super) fn pointer_to(&mut self, class: &str, pointee: &str) -> String {
        let id = format!("%{class}_{}", &pointee[1..]);
        self.declare(id, format!("OpTypePointer {class} {pointee}"))
    }

    /// The type of a value of this form.
    pub(super) fn type_of(&mut self, ty: Type, form: Form) -> String {
        let id = self.type_id(ty);
        match form {
            Form::Plain => id,
            Form::Variable(class) | Form::Chain(class) => self.pointer_to(class, &id),
        }
    }

    /// A constant with `bits` in every member.
    pub(super) fn constant(&mut self, ty: Type, bits: u32) -> String {
        self.ramp(ty, bits, 0)
    }

    /// A constant whose members go up from `bits` by `step`.
    pub(super) fn ramp(&mut self, ty: Type, bits: u32, step: u32) -> String {
        let type_id = self.type_id(ty);
        let literal = match ty {
            Type::Lanes(Scalar::Bool, 1) => {
                let (id, opcode) = [("%false", "False"), ("%true", "True")][bits as usize % 2];
                return self.declare(id.into(), format!("OpConstant{opcode} {type_id}"));
            }
            Type::Lanes(Scalar::Unsigned, 1) => bits.to_string(),
            Type::Lanes(Scalar::Signed, 1) => bits.cast_signed().to_string(),
            Type::Lanes(Scalar::Float, 1) => (bits.cast_signed() % 256).to_string(),
            _ => {
                let members = (0..)
                    .zip(ty.members())
                    .map(|(at, member)| self.ramp(member, bits.wrapping_add(at * step), step));
                let members = members.collect::<Vec<_>>().join(" ");
                let id = format!("{type_id}_{bits}_by_{step}");
                return self.declare(id, format!("OpConstantComposite {type_id} {members}"));
            }
        };
        let id = format!("{type_id}_{}", literal.replace('-', "n"));
        self.declare(id, format!("OpConstant {type_id} {literal}"))
    }

    /// `OpConstantNull` or `OpUndef`.
    pub(super) fn blank(&mut self, ty: Type, opcode: &str) -> String {
        let type_id = self.type_id(ty);
        self.declare(
            format!("{type_id}_{}", &opcode[2..]),
            format!("{opcode} {type_id}"),
        )
    }

    pub(super) fn spec_constant(&mut self, default: u32) -> String {
        let id = self.fresh("spec");
        self.decorate(&id, &format!("SpecId {}", self.last_number));
        self.declare(id, format!("OpSpecConstant %u32 {default}"))
    }

    pub(super) fn finish(self) -> Program {
        let (model, mode) = match self.stage {
            Stage::Compute => ("GLCompute", "LocalSize 64 1 1"),
            Stage::Fragment => ("Fragment", "OriginUpperLeft"),
        };
        let text = [
            format!(
                "; SPIR-V\n; Version: 1.{}\nOpCapability Shader\n",
                self.minor_version
            )
            .as_str(),
            if self.uses_builtins {
                "%glsl = OpExtInstImport \"GLSL.std.450\"\n"
            } else {
                ""
            },
            "OpMemoryModel Logical GLSL450\n",
            &format!(
                "OpEntryPoint {model} %main \"main\" {}\n",
                self.globals.join(" ")
            ),
            &format!("OpExecutionMode %main {mode}\n"),
            if self.uses_lines {
                "%file = OpString \"program\"\n"
            } else {
                ""
            },
            &self.names,
            &self.decorations,
            &self.declarations,
            &self.functions.concat(),
        ]
        .concat();
        Program {
            text,
            stage: self.stage,
            shapes: self.shapes,
        }
    }
}
