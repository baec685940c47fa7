//! The walk over a function, and the rules for where control flow may stand.

use smallvec::SmallVec;

use super::Validator;
use super::error::{Checked, Fault, ensure};
use super::scope::{Scope, describes_code};
use super::shape::{self, Level, check_enumerant, check_instruction, one_of};
use super::typing::Typing;
use crate::conventions::Call;
use crate::inst::InstData;
use crate::{
    Block, Construct, ConstructKind, Function, Inst, InstKind, Join, Jump, Loop, Module, Op,
    Opcode, Operand, Scalar, Switch, Terminator, TypeKind, ValueDef, limits,
};

/// An open block.
#[derive(Clone, Copy)]
pub(super) struct Frame {
    block: Block,
    scope: Scope,
    /// If the block is a loop's, the scope of the body's parameters.
    loop_scope: Option<Scope>,
    /// What `exit_loop` and `continue` may name here.
    open_loop: Option<Loop>,
    /// What `exit_switch` may name here.
    open_switch: Option<Switch>,
    /// Whether this is a continuing block, or lies in one.
    in_continuing: bool,
}

const LEAVES_CONTINUING: &str = "nothing in a continuing block may return or end the invocation";

impl Validator<'_> {
    #[inline(never)]
    pub(super) fn check_body(&mut self, module: &Module, function: Function) {
        let Some(block) = function.body(module) else {
            return;
        };
        let mut frame = Frame {
            block,
            scope: self.scopes.open(),
            loop_scope: None,
            open_loop: None,
            open_switch: None,
            in_continuing: false,
        };
        for &param in function.params(module) {
            if module.def(param) == ValueDef::FunctionParam(function) {
                self.scopes.define(param, frame.scope);
            }
        }
        let mut next = module.first_inst(block);
        while !self.is_done() {
            if let Some(inst) = next {
                let data = &module.insts[inst];
                next = data.next;
                self.check_inst(module, function, &frame, inst, data);
                if let Some(construct) = data.op.construct() {
                    if self.frames.len() >= limits::NESTING {
                        return self.refuse_nesting(inst);
                    }
                    if let Some(&first) = construct.blocks(module).first() {
                        self.frames.push(frame);
                        frame = self.enter(&frame, construct, first, None);
                        next = module.first_inst(first);
                    }
                }
                continue;
            }
            self.scopes.end_straight_line();
            self.scopes.close(frame.scope);
            let (Some(construct), Some(&outer)) =
                (module.parent_construct(frame.block), self.frames.last())
            else {
                return self.report(function, check_function_end(module, function, block));
            };
            let inst = construct.inst(module);
            self.report(inst, check_block_end(module, construct, frame.block));
            let position = module.block_position(frame.block);
            if let Some(&sibling) = construct.blocks(module).get(position + 1) {
                frame = self.enter(&outer, construct, sibling, frame.loop_scope);
                next = module.first_inst(sibling);
                continue;
            }
            if let Some(scope) = frame.loop_scope {
                self.scopes.close(scope);
            }
            self.frames.pop();
            frame = outer;
            self.define_join(inst, Join::After(construct), frame.scope);
            next = module.next_inst(inst);
        }
    }

    #[cold]
    fn refuse_nesting(&mut self, inst: Inst) {
        self.frames.clear();
        let limit = limits::NESTING;
        let fault = Fault::new(format_args!("constructs nest more than {limit} deep"));
        self.record(inst.into(), fault);
    }

    /// Opens a block of `construct`, which stands in the block of `outer`.
    fn enter(
        &mut self,
        outer: &Frame,
        construct: Construct,
        block: Block,
        loop_scope: Option<Scope>,
    ) -> Frame {
        let module = self.module;
        let mut frame = Frame {
            block,
            scope: self.scopes.open(),
            loop_scope,
            ..*outer
        };
        let mut param_scope = frame.scope;
        match construct.kind(module) {
            ConstructKind::If(_) => return frame,
            ConstructKind::Switch(switch) => frame.open_switch = Some(switch),
            ConstructKind::Loop(looping) if loop_scope.is_none() => {
                param_scope = self.scopes.open();
                frame.loop_scope = Some(param_scope);
                (frame.open_loop, frame.open_switch) = (Some(looping), None);
            }
            ConstructKind::Loop(_) => {
                (frame.open_loop, frame.open_switch) = (None, None);
                frame.in_continuing = true;
            }
        }
        let join = Join::Start(crate::MultiInBlock(block));
        self.define_join(construct.inst(module), join, param_scope);
        frame
    }

    #[inline(always)]
    fn check_inst(
        &mut self,
        module: &Module,
        function: Function,
        frame: &Frame,
        inst: Inst,
        data: &InstData,
    ) {
        let result = data.result.map(|it| (it, &module.values[it]));
        // A global that strayed here keeps its own scope, and may have no type.
        let is_global = result.is_some_and(|it| matches!(it.1.def, ValueDef::Global(_)));
        let checked = match data.op {
            Op::Ordinary(kind) if kind.opcode().is_some() => {
                self.check_plain(frame, inst, kind, Typing::of(module, data), is_global)
            }
            op => self.check_control_flow(function, frame, inst, op),
        };
        let is_sound = checked.is_ok();
        self.report(inst, checked);
        if let Some((result, value)) = result {
            let scope = match data.op {
                Op::Ordinary(InstKind::Spirv(Opcode::SampledImage)) => self.scopes.straight_line(),
                Op::Ordinary(InstKind::Spirv(
                    Opcode::ExtInst | Opcode::ExtInstWithForwardRefsKHR,
                )) if is_sound && describes_code(module, inst) => Scope::NOWHERE,
                _ => frame.scope,
            };
            if !is_global {
                self.scopes.define(result, scope);
            }
            if value.annotations.len() > 0 {
                self.check_annotations(result);
            }
        }
        self.check_location(inst, data.location);
    }

    #[inline(always)]
    fn check_plain(
        &mut self,
        frame: &Frame,
        inst: Inst,
        kind: InstKind,
        typing: Typing<'_>,
        is_global: bool,
    ) -> Checked {
        let module = self.module;
        if let Some(Some(ty)) = typing.result {
            self.check_type_mention(ty)?;
        }
        self.check_mentions(kind.into(), typing.operands)?;
        if is_global || !shape::may_stand(kind, Level::Function) {
            return Err(shape::misplaced(kind.into(), Level::Function));
        }
        match (kind, typing.operands.first()) {
            (InstKind::Call, Some(&Operand::Function(callee))) => {
                self.functions.add_call(Call { inst, callee })
            }
            (InstKind::Var | InstKind::Spirv(Opcode::UntypedVariableKHR), _) => ensure(
                module.parent_construct(frame.block).is_none(),
                "a variable must stand in its function's top block",
            )?,
            _ => {}
        }
        typing.check(kind)
    }

    #[inline(never)]
    fn check_control_flow(
        &mut self,
        function: Function,
        frame: &Frame,
        inst: Inst,
        op: Op,
    ) -> Checked {
        let module = self.module;
        let operands = module.operands(inst);
        if !matches!(op, Op::Terminator(Terminator::Return)) {
            self.scopes.end_straight_line();
        }
        if let Some(ty) = module.result(inst).and_then(|it| module.try_type_of(it)) {
            self.check_type_mention(ty)?;
        }
        self.check_mentions(op, operands)?;
        let has_result = module.result(inst).is_some();
        ensure(!has_result, "a jump or terminator cannot have a result")?;
        match op {
            Op::Ordinary(kind) => self.check_branching(frame, inst, kind),
            Op::Terminator(terminator) => {
                let is_last = module.next_inst(inst).is_none();
                ensure(is_last, "a terminator must be last in its block")?;
                self.check_terminator(function, frame, inst, terminator)
            }
        }
    }

    fn check_branching(&mut self, frame: &Frame, inst: Inst, kind: InstKind) -> Checked {
        let module = self.module;
        let operands = module.operands(inst);
        if let Some(construct) = Op::from(kind).construct() {
            check_hints(module, inst, construct)?;
        }
        match kind {
            InstKind::If(_) => {
                let rest = after_condition(module, operands)?;
                ensure(rest.is_empty(), "an `if` takes only its condition")
            }
            InstKind::Loop(looping) => self.check_args(operands, Join::Start(looping.body(module))),
            InstKind::Switch(switch) => {
                check_selectors(module, switch)?;
                self.check_case_args(switch)
            }
            InstKind::BranchIf { jump, .. } => {
                self.check_jump(frame, jump, after_condition(module, operands)?)
            }
            InstKind::Discard => {
                use Terminator::{Return, Unreachable};
                ensure(!frame.in_continuing, LEAVES_CONTINUING)?;
                ensure(operands.is_empty(), "`discard` takes no operands")?;
                let next = module.next_inst(inst).map(|next| module.op(next));
                ensure(
                    matches!(next, None | Some(Op::Terminator(Return | Unreachable))),
                    "only `ret` or `unreachable` may follow `discard`",
                )
            }
            _ => unreachable!("all other kinds have an opcode"),
        }
    }

    fn check_terminator(
        &mut self,
        function: Function,
        frame: &Frame,
        inst: Inst,
        terminator: Terminator,
    ) -> Checked {
        let module = self.module;
        let operands = module.operands(inst);
        let ends_continuing = |looping: Loop| {
            ensure(
                looping.continuing(module).block() == frame.block,
                "`next_iteration` and `break_if` may only end their own loop's continuing block",
            )
        };
        match terminator {
            Terminator::Return => {
                ensure(!frame.in_continuing, LEAVES_CONTINUING)?;
                check_return(module, function, operands)
            }
            Terminator::Jump(jump) => self.check_jump(frame, jump, operands),
            Terminator::NextIteration(looping) => {
                ends_continuing(looping)?;
                self.check_args(operands, Join::Start(looping.body(module)))
            }
            Terminator::BreakIf { target, .. } => {
                ends_continuing(target)?;
                after_condition(module, operands)?;
                [Join::Start(target.body(module)), Join::After(target.into())]
                    .into_iter()
                    .try_for_each(|join| self.check_args(module.edge_args(inst, join), join))
            }
            Terminator::TerminateInvocation => {
                ensure(!frame.in_continuing, LEAVES_CONTINUING)?;
                check_instruction(module, Opcode::TerminateInvocation, None, operands)
            }
            Terminator::Unreachable => {
                ensure(operands.is_empty(), "`unreachable` takes no operands")?;
                let never_ends = |before| {
                    let construct = module.op(before).construct();
                    construct.is_some_and(|it| module.jumps_to(Join::After(it)).next().is_none())
                };
                ensure(
                    !frame.in_continuing || module.prev_inst(inst).is_some_and(never_ends),
                    "in a continuing block, `unreachable` must follow a construct that nothing exits",
                )
            }
            Terminator::EndInvocation(opcode) => {
                ensure(!frame.in_continuing, LEAVES_CONTINUING)?;
                let is_one = Terminator::ends_invocation(opcode);
                ensure(is_one, "the opcode does not end the invocation")?;
                Typing::of(module, &module.insts[inst]).check(InstKind::Spirv(opcode))
            }
        }
    }

    #[inline]
    fn check_jump(&mut self, frame: &Frame, jump: Jump, args: &[Operand]) -> Checked {
        let module = self.module;
        let parent = module.parent_construct(frame.block);
        match jump {
            Jump::ExitIf(target) => ensure(
                parent == Some(target.into()),
                "`exit_if` must stand directly in a block of its `if`",
            ),
            Jump::ExitSwitch(target) => ensure(
                frame.open_switch == Some(target),
                "`exit_switch` must leave the innermost `switch`, and may cross only `if`s",
            ),
            Jump::ExitLoop(target) | Jump::Continue(target) => ensure(
                frame.open_loop == Some(target),
                "`exit_loop` and `continue` must stand in the body of their loop, the innermost",
            ),
            Jump::Fallthrough(case) => ensure(
                matches!(parent.map(|it| it.kind(module)), Some(ConstructKind::Switch(switch))
                    if switch.case(module, module.block_position(frame.block) + 1) == Some(case)),
                "`fallthrough` must stand directly in a case, and name the next",
            ),
        }?;
        self.check_args(args, jump.target(module))
    }
}

fn after_condition<'m>(module: &Module, operands: &'m [Operand]) -> Checked<&'m [Operand]> {
    match operands {
        [Operand::Value(condition), rest @ ..]
            if module.type_kind(module.type_of(*condition)) == TypeKind::Scalar(Scalar::BOOL) =>
        {
            Ok(rest)
        }
        _ => Err(Fault::types("the condition must be a bool")),
    }
}

fn check_return(module: &Module, function: Function, operands: &[Operand]) -> Checked {
    let ty = function.return_type(module);
    match (module.type_kind(ty), operands) {
        (TypeKind::Void, _) => ensure(operands.is_empty(), "a void function returns no value"),
        (_, &[Operand::Value(value)]) if module.type_of(value) == ty => Ok(()),
        _ => Err(Fault::types(
            "`ret` must have one value, of the function's return type",
        )),
    }
}

fn check_function_end(module: &Module, function: Function, body: Block) -> Checked {
    let last = module.last_inst(body).map(|last| module.op(last));
    ensure(
        matches!(
            last,
            Some(Op::Terminator(_) | Op::Ordinary(InstKind::Discard))
        ) || module.type_kind(function.return_type(module)) == TypeKind::Void,
        "a function that returns a value must end in a terminator or `discard`",
    )
}

fn check_block_end(module: &Module, construct: Construct, block: Block) -> Checked {
    let Some((_, terminator)) = module.terminator(block) else {
        let position = module.block_position(block);
        return Err(Fault::new(format_args!(
            "its block {position} does not end in a terminator"
        )));
    };
    let is_continuing = matches!(construct.kind(module), ConstructKind::Loop(it)
        if it.continuing(module).block() == block);
    let loops = matches!(
        terminator,
        Terminator::NextIteration(_) | Terminator::BreakIf { .. }
    );
    ensure(
        loops || !is_continuing,
        "a continuing block must end in `next_iteration` or `break_if`",
    )
}

fn check_hints(module: &Module, inst: Inst, construct: Construct) -> Checked {
    let is_own = construct.inst(module) == inst;
    ensure(
        is_own,
        "a construct has one instruction, and this is another",
    )?;
    let [Operand::Literal(mask), parameters @ ..] = construct.hints(module) else {
        return Ok(());
    };
    let kind = match construct.kind(module) {
        ConstructKind::Loop(_) => one_of!(LoopControl),
        ConstructKind::If(_) | ConstructKind::Switch(_) => one_of!(SelectionControl),
    };
    check_enumerant(module, kind, *mask, parameters).map_err(|fault| fault.within("hints"))
}

fn check_selectors(module: &Module, switch: Switch) -> Checked {
    let selector = module.operands(switch.inst(module)).first();
    let selector = selector.and_then(|it| it.value());
    let scalar = match selector.map(|it| module.type_kind(module.type_of(it))) {
        Some(TypeKind::Scalar(scalar)) if scalar.is_int() => scalar,
        _ => return Err(Fault::types("the selector must be an integer")),
    };
    let default = switch.default_case(module);
    ensure(
        switch.cases(module).any(|case| Some(case) == default),
        "one of a switch's cases must be its default",
    )?;
    let mut all = SmallVec::<[u64; 16]>::new();
    for case in switch.cases(module) {
        all.extend_from_slice(switch.selectors(module, case));
    }
    all.sort_unstable();
    if let Some(&[repeated, _]) = all.windows(2).find(|pair| pair[0] == pair[1]) {
        return Err(Fault::new(format_args!(
            "the value {repeated} chooses more than one case"
        )));
    }
    ensure(
        all.last().is_none_or(|&most| scalar.truncate(most) == most),
        "a case's value is wider than the selector",
    )
}
