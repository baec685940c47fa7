//! Calls and control flow. A closure fills each block, and the jump at its end is implied.

use super::{Builder, IntoValues};
use crate::{
    Block, Construct, Function, Inst, InstKind, IntoValue, Jump, Loop, Op, Place, Terminator, Value,
};

impl Builder<'_> {
    /// Calls a function.
    pub fn call(&mut self, function: Function, args: impl IntoValues) -> Value {
        let operands = self.operands_of(Some(function.into()), args);
        self.emit(InstKind::Call, function.return_type(self), &operands)
    }

    /// Returns a value, or nothing with `()`.
    pub fn ret(&mut self, value: impl IntoValues) -> Inst {
        self.end_with(Terminator::Return, value)
    }

    /// Ends the block with a jump.
    pub fn jump(&mut self, jump: Jump, args: impl IntoValues) -> Inst {
        self.end_with(jump, args)
    }

    /// Jumps if `condition` holds, and goes on otherwise.
    pub fn jump_if(
        &mut self,
        condition: impl IntoValue,
        jump: Jump,
        args: impl IntoValues,
    ) -> Inst {
        let condition = self.value(condition);
        let operands = self.operands_of(Some(condition.into()), args);
        self.emit_void(InstKind::BranchIf { when: true, jump }, &operands)
    }

    /// Ends the invocation as `OpKill` does, and with it the block.
    pub fn discard(&mut self) {
        self.emit_void(InstKind::Discard, &[]);
        self.emit_void(Terminator::Unreachable, &[]);
    }

    fn end_with(&mut self, op: impl Into<Op>, args: impl IntoValues) -> Inst {
        let operands = self.operands_of(None, args);
        self.emit_void(op, &operands)
    }

    /// Runs `fill` at the end of `block`. Unless that ends the block, `end` does, with the values
    /// that `fill` returns.
    fn fill<const N: usize>(
        &mut self,
        block: Block,
        end: impl Into<Op>,
        fill: impl FnOnce(&mut Self) -> [Value; N],
    ) -> [Value; N] {
        let outer = (self.place, self.location);
        self.place = Place::End(block);
        let values = fill(self);
        if self.terminator(block).is_none() {
            self.place = Place::End(block);
            self.end_with(end, values);
        }
        (self.place, self.location) = outer;
        values
    }

    fn add_results<const N: usize>(&mut self, of: Construct, like: [Value; N]) -> [Value; N] {
        like.map(|value| {
            let ty = self.type_of(value);
            of.add_result(self, ty)
        })
    }

    /// Runs `then` if `condition` holds.
    pub fn if_then(&mut self, condition: impl IntoValue, then: impl FnOnce(&mut Self)) {
        let then = |b: &mut Self| {
            then(b);
            []
        };
        self.if_else(condition, then, |_| []);
    }

    /// Runs one of two blocks, and yields the values that it returns.
    pub fn if_else<const N: usize>(
        &mut self,
        condition: impl IntoValue,
        then: impl FnOnce(&mut Self) -> [Value; N],
        otherwise: impl FnOnce(&mut Self) -> [Value; N],
    ) -> [Value; N] {
        let condition = self.value(condition);
        let branch = self.create_if(condition);
        self.append(branch.inst(self));
        let values = self.fill(branch.true_block(self), Jump::ExitIf(branch), then);
        self.fill(branch.false_block(self), Jump::ExitIf(branch), otherwise);
        self.add_results(branch.into(), values)
    }

    /// Runs the case whose list has the selector's value, and yields the values that it returns.
    ///
    /// `case` is called with the place of each list, and then with `None` for the default.
    pub fn switch<const N: usize>(
        &mut self,
        selector: impl IntoValue,
        cases: &[&[u64]],
        mut case: impl FnMut(&mut Self, Option<usize>) -> [Value; N],
    ) -> [Value; N] {
        let selector = self.value(selector);
        let switch = self.create_switch(selector);
        self.append(switch.inst(self));
        let exit = Jump::ExitSwitch(switch);
        for (index, selectors) in cases.iter().enumerate() {
            let block = switch.add_case(self, selectors);
            self.fill(block.into(), exit, |b| case(b, Some(index)));
        }
        let default = switch.add_case(self, &[]);
        switch.set_default_case(self, default);
        let values = self.fill(default.into(), exit, |b| case(b, None));
        self.add_results(switch.into(), values)
    }

    /// A loop over a state, which starts as `initial`.
    ///
    /// `body` gets the state and returns the next. It leaves by [`Jump::ExitLoop`] with a last
    /// state, which the loop yields, and may go on early by [`Jump::Continue`] with the next.
    pub fn repeat<const N: usize>(
        &mut self,
        initial: [impl IntoValue; N],
        body: impl FnOnce(&mut Self, Loop, [Value; N]) -> [Value; N],
    ) -> [Value; N] {
        let initial = initial.map(|value| self.value(value));
        let looping = self.create_loop();
        let inst = looping.inst(self);
        self.append(inst);
        let (first, continuing) = (looping.body(self), looping.continuing(self));
        let types = initial.map(|value| self.type_of(value));
        let state = types.map(|ty| first.add_param(self, ty));
        let next = types.map(|ty| continuing.add_param(self, ty));
        for (param, value) in state.into_iter().zip(initial) {
            self.push_arg(inst, param, value);
        }
        let results = self.add_results(looping.into(), initial);
        self.fill(first.into(), Jump::Continue(looping), |b| {
            body(b, looping, state)
        });
        self.fill(
            continuing.into(),
            Terminator::NextIteration(looping),
            |_| next,
        );
        results
    }

    /// Runs `body` for each integer from `start` up to, but not including, `end`.
    pub fn for_range(
        &mut self,
        start: impl IntoValue,
        end: impl IntoValue,
        body: impl FnOnce(&mut Self, Value),
    ) {
        self.repeat([start], |b, looping, [index]| {
            let done = b.ge(index, end);
            b.jump_if(done, Jump::ExitLoop(looping), index);
            let ty = b.type_of(index);
            let one = b.scalar_constant(ty, 1);
            let next = b.add(index, one);
            body(b, index);
            [next]
        });
    }
}
