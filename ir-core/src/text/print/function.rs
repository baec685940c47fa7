//! Functions, blocks and instructions.

use std::fmt::{self, Display};

use spirv_syntax::grammar::EnumKind;

use super::operand::enumerant;
use super::plan::Spelling;
use super::{MarkersInForce, Printer, commas, indent};
use crate::text::literal::number;
use crate::text::nest::Nest;
use crate::text::vocabulary::{
    SPIRV, hints_cursor, inst_keyword, jump_keyword, op_cursor, opcode_name, repeats_type,
    stage_word,
};
use crate::{
    Block, Construct, ConstructKind, ExecutionModel, Function, Id, IdMap, Inst, InstKind, Join,
    Jump, Loop, Op, Operand, Scalar, ScalarKind, Step, Switch, Terminator, TypeKind, Value,
};

impl Printer<'_> {
    pub(super) fn write_functions(
        &self,
        f: &mut fmt::Formatter<'_>,
        markers: &mut MarkersInForce,
    ) -> fmt::Result {
        let module = self.module;
        let mut stages = IdMap::<Function, Vec<ExecutionModel>>::new();
        for entry in module
            .entry_points()
            .iter()
            .filter(|it| it.stage.name().is_some())
        {
            if !stages[entry.function].contains(&entry.stage) {
                stages[entry.function].push(entry.stage);
            }
        }
        if !module.functions().is_empty() {
            writeln!(f)?;
        }
        for &function in module.functions() {
            self.write_markers(f, markers, function.into(), 0)?;
            self.write_signature(f, function, &stages[function])?;
            if let Some(body) = function.body(module) {
                f.write_str(" {\n")?;
                self.write_body(f, body, markers)?;
                f.write_str("}")?;
            }
            writeln!(f)?;
            *markers = MarkersInForce::default();
        }
        Ok(())
    }

    fn write_signature(
        &self,
        f: &mut fmt::Formatter<'_>,
        function: Function,
        stages: &[ExecutionModel],
    ) -> fmt::Result {
        let module = self.module;
        write!(f, "{} =", self.function(function))?;
        for stage in stages.iter().copied().filter_map(stage_word) {
            write!(f, " @{stage}")?;
        }
        if let Some([x, y, z]) = self.workgroup_size(function) {
            write!(f, " @workgroup_size({x}u, {y}u, {z}u)")?;
        }
        let control = function.control(module).0;
        if control != 0 {
            write!(
                f,
                " @control({})",
                enumerant(EnumKind::FunctionControl, control)
            )?;
        }
        let (ty, result) = (function.ty(module), function.return_type(module));
        let params = function.params(module).iter();
        let spelled = [result]
            .into_iter()
            .chain(params.clone().filter_map(|&it| module.try_type_of(it)));
        let is_implied = matches!(self.plan.types[ty], Spelling::Inline(_))
            && spelled
                .map(Operand::Type)
                .eq(module.type_operands(ty).iter().copied());
        if !is_implied {
            write!(f, " @type({})", self.ty(ty))?;
        }
        let params = commas(params.map(|&param| self.annotated_definition(param)));
        write!(
            f,
            "{} func({params}):{}",
            self.attributes(function),
            self.ty(result)
        )
    }

    fn write_body(
        &self,
        f: &mut fmt::Formatter<'_>,
        body: Block,
        markers: &mut MarkersInForce,
    ) -> fmt::Result {
        let module = self.module;
        let (mut depth, mut nest) = (1, Nest::default());
        for step in module.steps(body) {
            match step {
                Step::Enter(block) => {
                    f.write_str(indent(depth))?;
                    self.write_block_header(f, block)?;
                    nest.enter(module, block);
                    depth += 1;
                }
                Step::Inst(inst) => {
                    self.write_markers(f, markers, inst.into(), depth)?;
                    f.write_str(indent(depth))?;
                    self.write_inst(f, inst, Some(&nest))?;
                    if module.op(inst).construct().is_some() {
                        f.write_str(" {")?;
                        depth += 1;
                    }
                    self.write_comment(f, module.op(inst))?;
                    f.write_str("\n")?;
                }
                Step::Leave(_) | Step::End(_) => {
                    if let Step::Leave(_) = step {
                        nest.leave();
                    }
                    depth -= 1;
                    writeln!(f, "{}}}", indent(depth))?;
                }
            }
        }
        Ok(())
    }

    fn write_block_header(&self, f: &mut fmt::Formatter<'_>, block: Block) -> fmt::Result {
        let module = self.module;
        let kind = module.parent_construct(block).map(|it| it.kind(module));
        let param = |&param: &Value| {
            fmt::from_fn(move |f| {
                self.annotated_definition(param).fmt(f)?;
                match (kind, module.initial_value(param)) {
                    (Some(ConstructKind::Switch(_)), Some(first)) => {
                        write!(f, " = {}", self.value(first))
                    }
                    _ => Ok(()),
                }
            })
        };
        self.label(block).fmt(f)?;
        if let params @ [_, ..] = module.block_params(block) {
            write!(f, " ({})", commas(params.iter().map(param)))?;
        }
        let role = match (kind, module.block_position(block)) {
            (None, _) => "",
            (Some(ConstructKind::If(_)), 0) => "  # true",
            (Some(ConstructKind::If(_)), _) => "  # false",
            (Some(ConstructKind::Loop(_)), 0) => "  # body",
            (Some(ConstructKind::Loop(_)), _) => "  # continuing",
            (Some(ConstructKind::Switch(_)), _) => "  # case",
        };
        writeln!(f, ": {{{role}")
    }

    /// A block's label: `$B3`.
    pub(crate) fn label(&self, block: Block) -> impl Display {
        fmt::from_fn(move |f| write!(f, "$B{}", self.plan.blocks[block]))
    }

    fn definition(&self, value: Value) -> impl Display {
        fmt::from_fn(move |f| {
            self.value(value).fmt(f)?;
            let ty = self.module.try_type_of(value);
            ty.map_or(Ok(()), |ty| write!(f, ":{}", self.ty(ty)))
        })
    }

    fn annotated_definition(&self, value: Value) -> impl Display {
        fmt::from_fn(move |f| write!(f, "{}{}", self.definition(value), self.attributes(value)))
    }

    /// One instruction as its line shows it, without a construct's blocks.
    pub(crate) fn inst(&self, inst: Inst) -> impl Display {
        fmt::from_fn(move |f| self.write_inst(f, inst, None))
    }

    fn write_inst(
        &self,
        f: &mut fmt::Formatter<'_>,
        inst: Inst,
        nest: Option<&Nest>,
    ) -> fmt::Result {
        let module = self.module;
        let op = module.op(inst);
        if let Some(result) = module.result(inst) {
            if let Spelling::Inline(_) = self.plan.values[result] {
                return self.value(result).fmt(f);
            }
            write!(f, "{} = ", self.definition(result))?;
        } else if let results @ [_, ..] = module.results(inst) {
            write!(
                f,
                "{} = ",
                commas(results.iter().map(|&it| self.annotated_definition(it)))
            )?;
        }
        match op {
            Op::Ordinary(kind) => self.write_ordinary(f, inst, kind, nest)?,
            Op::Terminator(terminator) => self.write_terminator(f, inst, terminator, nest)?,
        }
        if let Some(construct) = op.construct()
            && let hints @ [_, ..] = construct.hints(module)
        {
            let cursor = hints_cursor(construct.kind(module));
            write!(f, " @control({})", self.list(hints, cursor, None))?;
        }
        if let Some([taken, other]) = module.branch_weights(inst) {
            write!(f, " @weights({taken}, {other})")?;
        }
        module
            .result(inst)
            .map_or(Ok(()), |result| self.attributes(result).fmt(f))
    }

    fn write_ordinary(
        &self,
        f: &mut fmt::Formatter<'_>,
        inst: Inst,
        kind: InstKind,
        nest: Option<&Nest>,
    ) -> fmt::Result {
        let module = self.module;
        let operands = module.operands(inst);
        let (first, rest) = operands.split_at(operands.len().min(1));
        match kind {
            InstKind::If(it) => {
                let (t, e) = (
                    self.label(it.true_block(module)),
                    self.label(it.false_block(module)),
                );
                return write!(f, "if{} [t: {t}, f: {e}]", self.operands(inst));
            }
            InstKind::Loop(it) => {
                let [b, c] =
                    [it.body(module), it.continuing(module)].map(|it| self.label(it.block()));
                return write!(f, "loop{} [b: {b}, c: {c}]", self.operands(inst));
            }
            InstKind::Switch(it) => {
                return write!(f, "switch {} [{}]", self.ids(first), self.cases(it, first));
            }
            InstKind::BranchIf { when, jump } => {
                let (condition, jump) = (self.condition(when, first), self.jump(jump, nest));
                return write!(f, "branch_if {condition} {jump}({})", self.ids(rest));
            }
            InstKind::Builtin(builtin) => f.write_str(builtin.name())?,
            InstKind::Spirv(opcode) if inst_keyword(kind).is_none() => {
                write!(f, "{SPIRV}{}", opcode_name(opcode))?;
            }
            InstKind::Spirv(_)
            | InstKind::Discard
            | InstKind::Demote
            | InstKind::Var
            | InstKind::Load
            | InstKind::Store
            | InstKind::Access { .. }
            | InstKind::Call => f.write_str(inst_keyword(kind).unwrap_or_default())?,
        }
        if repeats_type(kind.into())
            && let Some(ty) = module.result(inst).and_then(|it| module.try_type_of(it))
        {
            write!(f, "<{}>", self.ty(ty))?;
        }
        self.operands(inst).fmt(f)
    }

    fn write_terminator(
        &self,
        f: &mut fmt::Formatter<'_>,
        inst: Inst,
        terminator: Terminator,
        nest: Option<&Nest>,
    ) -> fmt::Result {
        let module = self.module;
        match terminator {
            Terminator::Return => f.write_str("ret")?,
            Terminator::Jump(jump) => self.jump(jump, nest).fmt(f)?,
            Terminator::NextIteration(target) => self.next_iteration(target, nest).fmt(f)?,
            Terminator::BreakIf { when, target } => {
                let operands = module.operands(inst);
                let condition = self.condition(when, &operands[..operands.len().min(1)]);
                let exit = self.ids(module.edge_args(inst, Join::After(target.into())));
                let again = self.ids(module.edge_args(inst, Join::Start(target.body(module))));
                let next = self.next_iteration(target, nest);
                return write!(f, "break_if {condition} exit_loop({exit}) {next}({again})");
            }
            Terminator::TerminateInvocation => f.write_str("terminate_invocation")?,
            Terminator::Unreachable => f.write_str("unreachable")?,
            Terminator::EndInvocation(opcode) => write!(f, "{SPIRV}{}", opcode_name(opcode))?,
        }
        self.operands(inst).fmt(f)
    }

    /// An instruction's operands after a space, if it has any.
    fn operands(&self, inst: Inst) -> impl Display {
        let module = self.module;
        fmt::from_fn(move |f| match module.operands(inst) {
            [] => Ok(()),
            operands => {
                let ty = module.result(inst).and_then(|it| module.try_type_of(it));
                write!(
                    f,
                    " {}",
                    self.list(operands, op_cursor(module.op(inst)), ty)
                )
            }
        })
    }

    fn condition(&self, when: bool, condition: &[Operand]) -> impl Display {
        fmt::from_fn(move |f| {
            write!(
                f,
                "{}{}",
                if when { "" } else { "not " },
                self.ids(condition)
            )
        })
    }

    fn jump(&self, jump: Jump, nest: Option<&Nest>) -> impl Display {
        let module = self.module;
        let target = match jump.target(module) {
            Join::After(construct) => construct.blocks(module).first().copied(),
            Join::Start(block) => Some(block.block()),
        };
        let keyword = jump_keyword(jump);
        let is_implied = nest.is_none_or(|nest| nest.jump(module, keyword) == Some(jump));
        self.aimed(keyword, target.filter(|_| !is_implied))
    }

    fn next_iteration(&self, target: Loop, nest: Option<&Nest>) -> impl Display {
        let is_implied = nest.is_none_or(|nest| nest.innermost_loop() == Some(target));
        let body = target.body(self.module).block();
        self.aimed("next_iteration", Some(body).filter(|_| !is_implied))
    }

    /// Only in invalid IR does a jump have to name a block.
    fn aimed(&self, keyword: &'static str, target: Option<Block>) -> impl Display {
        fmt::from_fn(move |f| {
            f.write_str(keyword)?;
            target.map_or(Ok(()), |block| write!(f, " [{}]", self.label(block)))
        })
    }

    fn cases(&self, switch: Switch, selector: &[Operand]) -> impl Display {
        let module = self.module;
        let selector = selector.first().and_then(|it| it.value());
        let ty = selector
            .filter(|it| it.index() < module.value_count())
            .and_then(|it| module.try_type_of(it));
        let own = match ty
            .filter(|it| it.index() < module.type_count())
            .map(|it| module.type_kind(it))
        {
            Some(TypeKind::Scalar(scalar)) if scalar.is_int() => Some(scalar),
            _ => None,
        };
        let widest = Scalar {
            kind: ScalarKind::Uint,
            width: 64,
        };
        fmt::from_fn(move |f| {
            for (index, case) in switch.cases(module).enumerate() {
                f.write_str(if index == 0 { "" } else { ", " })?;
                let mut gap = "";
                for &bits in switch.selectors(module, case) {
                    let scalar = own.filter(|it| it.truncate(bits) == bits).unwrap_or(widest);
                    write!(
                        f,
                        "{}{}",
                        std::mem::replace(&mut gap, " "),
                        number(scalar, bits)
                    )?;
                }
                if switch.default_case(module) == Some(case) {
                    write!(f, "{gap}default")?;
                }
                write!(f, ": {}", self.label(case.block()))?;
            }
            Ok(())
        })
    }

    fn write_comment(&self, f: &mut fmt::Formatter<'_>, op: Op) -> fmt::Result {
        let module = self.module;
        let join = match op {
            Op::Terminator(Terminator::NextIteration(target)) => {
                Some(Join::Start(target.body(module)))
            }
            Op::Terminator(Terminator::BreakIf { target, .. }) => Some(Join::After(target.into())),
            _ => op.jump().map(|jump| jump.target(module)),
        };
        match op.construct().map(Join::After).or(join) {
            Some(Join::After(construct)) => write!(f, "  # {}", self.construct_name(construct)),
            Some(Join::Start(block)) => write!(f, "  # -> {}", self.label(block.block())),
            None => Ok(()),
        }
    }

    fn construct_name(&self, construct: Construct) -> impl Display {
        let word = match construct.kind(self.module) {
            ConstructKind::If(_) => "if",
            ConstructKind::Loop(_) => "loop",
            ConstructKind::Switch(_) => "switch",
        };
        fmt::from_fn(move |f| write!(f, "{word}_{}", self.plan.constructs[construct]))
    }
}
