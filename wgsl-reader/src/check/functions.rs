//! Declarations of functions.

use wgsl_lang::{Enable, ShaderStage};

use super::Checker;
use super::attributes::Host;
use super::spaces::is_view_or_handle;
use crate::arena::List;
use crate::diagnostic::Diagnostic;
use crate::limits;
use crate::program::{Behavior, Phase, Port};
use crate::tree::{Attribute, AttributeKind, Expr, Function, Span, Variable};
use crate::types::{Type, TypeKind};

impl Checker<'_, '_> {
    pub(super) fn function(&mut self, function: Function) {
        let node = &self.tree[function];
        let stage = self.function_attributes(function);
        if node.parameters.len() > limits::PARAMETERS {
            self.error(
                node.name.span,
                format!("a function has at most {} parameters", limits::PARAMETERS),
            );
        }
        let host = if stage.is_some() {
            Host::Port
        } else {
            Host::Parameter
        };
        for parameter in node.parameters {
            self.parameter(parameter, host);
        }
        let (mut result, mut port) = (Type::VOID, Port::default());
        if let Some(expr) = node.result {
            result = self.top_type(expr);
            if !self.check_constructible(result, "a function's result", self.tree[expr].span) {
                result = Type::ERROR;
            }
            (result, port) = self.signature_port(node.result_attributes, host, result);
        }
        let info = &mut self.program.functions[function];
        (info.result, info.result_port) = (result, port);

        self.function = Some(function);
        let behavior = self.block(node.body);
        if let Some(expr) = node
            .result
            .filter(|_| behavior.has(Behavior::NEXT) && result != Type::ERROR)
        {
            let Span { end, .. } = node.body.span;
            let message = format!(
                "`{}` can end with no `return`",
                self.tree.name(node.name.symbol)
            );
            let error = Diagnostic::error(
                Span {
                    start: end - 1,
                    end,
                },
                message,
            );
            self.report
                .add(error.with_related(self.tree[expr].span, "it must return this type"));
        }
        self.program.functions[function].globals = self.named.clone();
        if let Some(stage) = stage {
            self.entry_point(function, stage);
        }
        self.function = None;
    }

    fn parameter(&mut self, parameter: Variable, host: Host) {
        let node = &self.tree[parameter];
        let Some(expr) = node.ty else {
            return;
        };
        let mut ty = self.top_type(expr);
        if !self.check_passable(ty, "a parameter", self.tree[expr].span) {
            ty = Type::ERROR;
        }
        let (ty, port) = self.signature_port(node.attributes, host, ty);
        let root = is_view_or_handle(self.program.types.kind(ty)).then_some(parameter);
        let info = &mut self.program.variables[parameter];
        (info.ty, info.port, info.root) = (ty, port, root);
    }

    /// The port of a parameter or a result. Its type is unknown if its attributes are misplaced.
    fn signature_port(&mut self, list: List<Attribute>, host: Host, ty: Type) -> (Type, Port) {
        match self.attributes(list, host) {
            Some(attributes) => (ty, self.port(attributes, ty)),
            None => (Type::ERROR, Port::default()),
        }
    }

    fn function_attributes(&mut self, function: Function) -> Option<ShaderStage> {
        let node = &self.tree[function];
        let stage = self.tree[node.attributes]
            .iter()
            .find_map(|it| match it.kind {
                AttributeKind::Stage(stage) => Some(stage),
                _ => None,
            });
        self.program.functions[function].stage = stage;
        let Some(attributes) = self.attributes(node.attributes, Host::Function) else {
            return stage;
        };
        let is_compute = stage == Some(ShaderStage::Compute);
        for &Attribute { kind, span } in attributes {
            match kind {
                AttributeKind::MustUse if node.result.is_none() => {
                    self.error(span, "`@must_use` is for a function that returns a value");
                }
                AttributeKind::MustUse => self.program.functions[function].must_use = true,
                AttributeKind::WorkgroupSize(_) | AttributeKind::SubgroupSize(_) if !is_compute => {
                    self.error(span, "this attribute is only for a `@compute` entry point");
                }
                AttributeKind::WorkgroupSize(sizes) => {
                    let sizes = &self.tree[sizes];
                    self.workgroup_size(sizes, span);
                    self.program.functions[function].workgroup_size =
                        [0, 1, 2].map(|axis| sizes.get(axis).copied());
                }
                AttributeKind::SubgroupSize(size) => {
                    self.subgroup_size(size, span);
                    self.program.functions[function].subgroup_size = Some(size);
                }
                _ => {}
            }
        }
        if is_compute && self.program[function].workgroup_size[0].is_none() {
            let error =
                Diagnostic::error(node.name.span, "a compute shader needs `@workgroup_size`");
            self.report
                .add(error.with_help("add one, such as `@workgroup_size(64)`"));
        }
        self.check_whole_subgroups(function);
        stage
    }

    /// Only a pipeline checks this, even if both sizes are constants.
    fn check_whole_subgroups(&mut self, function: Function) {
        let info = &self.program[function];
        if let (Some(_), Some(row), Some(subgroup)) =
            (self.pipeline, info.workgroup_size[0], info.subgroup_size)
            && let (Some(width), Some(size @ 1..)) = (self.int(row), self.int(subgroup))
            && width % size != 0
        {
            let message =
                format!("a workgroup's width of {width} is no multiple of its subgroups' size");
            let error = Diagnostic::error(self.tree[row].span, message);
            self.value_error(
                error.with_related(self.tree[subgroup].span, format!("this is {size}")),
            );
        }
    }

    fn workgroup_size(&mut self, sizes: &[Expr], span: Span) {
        const WHAT: &str = "the size of a workgroup";
        let mut common = Type::scalar(wgsl_lang::Scalar::AbstractInt);
        for &size in sizes {
            let ty = self.top_value(size);
            if !matches!(self.program.types.kind(ty), TypeKind::Scalar(it) if it.is_integer()) {
                self.integer(size, WHAT);
                return;
            }
            let Some(next) = self.program.types.common(common, ty) else {
                let error = self.mismatch(size, common);
                return self
                    .report
                    .add(error.with_note("the sizes of a workgroup have one type"));
            };
            common = next;
        }
        let common = self.program.types.concrete(common);
        let mut invocations = 1u128;
        for &size in sizes {
            self.convert(size, common);
            match (self.known_by(Phase::Override, size, WHAT), self.int(size)) {
                (true, Some(value @ ..=0)) => {
                    let message = format!("{WHAT} must be greater than 0, and is {value}");
                    self.value_error(Diagnostic::error(self.tree[size].span, message));
                }
                (_, value) => invocations *= value.map_or(1, |it| it.unsigned_abs().into()),
            }
        }
        if invocations > u32::MAX.into() {
            let message = format!(
                "a workgroup has at most {} invocations, and this has {invocations}",
                u32::MAX
            );
            self.value_error(Diagnostic::error(span, message));
        }
    }

    fn subgroup_size(&mut self, size: Expr, span: Span) {
        const WHAT: &str = "the size of a subgroup";
        self.need(Enable::SubgroupSizeControl, "`@subgroup_size`", span);
        self.expression(size);
        if self.integer(size, WHAT)
            && self.known_by(Phase::Override, size, WHAT)
            && let Some(value) = self.int(size)
            && !u32::try_from(value).is_ok_and(u32::is_power_of_two)
        {
            let message = format!("{WHAT} must be a power of two, and is {value}");
            self.value_error(Diagnostic::error(self.tree[size].span, message));
        }
    }
}
