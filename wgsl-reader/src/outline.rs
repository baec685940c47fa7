//! What a pipeline can choose in a text. The command asks for it, to make options of its flags.

use std::ops::Range;

use ir_core::ExecutionModel;
use wgsl_lang::{Scalar, ShaderStage};

use crate::diagnostic::Report;
use crate::tree::VariableKind;
use crate::{Error, Options, check, parse};

/// The overrides and the entry points of a valid text, in its order.
#[derive(Clone, Debug)]
pub struct Outline {
    /// With those that nothing uses.
    pub overrides: Vec<Override>,
    /// The name and the stage of each.
    pub entry_points: Vec<(String, ExecutionModel)>,
}

/// An `override` declaration.
#[derive(Clone, Debug)]
pub struct Override {
    /// Its name.
    pub name: String,
    /// Of its name.
    pub span: Range<usize>,
    /// Its `@id`, or the one that it is given.
    pub id: u16,
    /// Whether it has an `@id`.
    pub has_id: bool,
    /// Whether it has an initializer.
    pub has_default: bool,
    /// Its type.
    pub scalar: Scalar,
}

impl Outline {
    /// Checks a text, and outlines it.
    pub fn of(text: &str) -> Result<Self, Error> {
        let mut report = Report::default();
        let tree = parse::parse(text, &mut report);
        let program = check::valid_program(&tree, &Options::default(), &mut report);
        report.finish(text)?;
        let program = program.expect("a stage that gives nothing reports an error");

        let variables = tree.variables.iter();
        let overrides = variables.filter(|(_, node)| node.kind == VariableKind::Override);
        let overrides = overrides.filter_map(|(variable, node)| {
            Some(Override {
                name: tree.name(node.name.symbol).into(),
                span: node.name.span.range(),
                id: program[variable].id?,
                has_id: tree.has_id(variable),
                has_default: node.initializer.is_some(),
                scalar: program[variable].ty.numeric()?.scalar,
            })
        });
        let entry_points = tree.functions.iter().filter_map(|(function, node)| {
            let stage = match program[function].stage? {
                ShaderStage::Vertex => ExecutionModel::Vertex,
                ShaderStage::Fragment => ExecutionModel::Fragment,
                ShaderStage::Compute => ExecutionModel::GLCompute,
            };
            Some((tree.name(node.name.symbol).into(), stage))
        });
        Ok(Self {
            overrides: overrides.collect(),
            entry_points: entry_points.collect(),
        })
    }
}

impl Override {
    /// The value of its type that has these bits, if one has.
    pub fn with_bits(&self, bits: u64) -> Option<f64> {
        let word = u32::try_from(bits).ok()?;
        match self.scalar {
            Scalar::Bool => (word <= 1).then_some(word.into()),
            Scalar::I32 => Some(word.cast_signed().into()),
            Scalar::F32 => Some(f32::from_bits(word).into()),
            Scalar::F16 => Some(half::f16::from_bits(word.try_into().ok()?).into()),
            _ => Some(word.into()),
        }
    }
}
