//! The variables that stand for results and block parameters, and the assignments to them.

use ir_core::{
    Constant, Construct, ConstructKind, Inst, Join, Jump, Op, Terminator, Value, ValueDef,
};
use smallvec::SmallVec;

use super::loops::merges_continuing;
use super::presets::WIDE;
use super::schedule::Operands;
use super::{Arranger, Dialect, for_each_use};
use crate::tree::{Form, Source, Statement, Temporary};

/// Each result or parameter that an edge changes, with its new value.
pub(super) type Moves = SmallVec<[(Value, Value); 4]>;

impl<D: Dialect> Arranger<'_, D> {
    /// Whether a result or block parameter needs its value. A loop body's parameters always do,
    /// since the plan meets the back edge before their uses.
    #[inline]
    pub(super) fn is_carried(&self, value: Value) -> bool {
        let module = self.module;
        self.tree.slots[value].uses > 0
            || matches!(module.def(value), ValueDef::BlockParam(block)
                if module.block_position(block.block()) == 0
                    && matches!(block.construct(module).kind(module), ConstructKind::Loop(_)))
    }

    /// Gives each result of a construct a variable, which is another's where that spares a copy.
    pub(super) fn declare_results(&mut self, construct: Construct) {
        let mut own = Vec::new();
        let is_wide = construct.results(self.module).len() > WIDE;
        for &result in construct.results(self.module) {
            if !self.is_carried(result) {
                continue;
            }
            let destination = self.only_destination(construct, result);
            match destination.or_else(|| self.only_source(construct, result)) {
                Some(other) => self.tree.slots[result].form = self.tree.slots[other].form,
                None => self.declare(result, None),
            }
            // The edges of an `If` or `Switch` that shares a variable are planned with that variable.
            if is_wide
                && (destination.is_none()
                    || matches!(construct.kind(self.module), ConstructKind::Loop(_)))
            {
                own.push(result);
            }
        }
        self.plan_presets(&own);
        self.write_presets(construct.inst(self.module));
    }

    /// The value that a result goes straight on to, if that is its only use.
    pub(super) fn only_destination(&self, construct: Construct, result: Value) -> Option<Value> {
        let module = self.module;
        let next = module.next_inst(construct.inst(module))?;
        let Op::Terminator(Terminator::Jump(jump)) = module.op(next) else {
            return None;
        };
        let has_variables = match jump {
            Jump::Continue(looping) => !merges_continuing(module, looping),
            Jump::ExitIf(branch) => self.tree.short_circuit(self.module, branch).is_none(),
            Jump::ExitSwitch(_) => true,
            // A loop's result may share the variable of a parameter that is still needed.
            Jump::ExitLoop(_) | Jump::Fallthrough(_) => false,
        };
        let slot = &self.tree.slots[result];
        if !has_variables || slot.uses != 1 || slot.first_use != Some(next) {
            return None;
        }
        let args = module.operands(next);
        let position = match args.get(module.position(result)) {
            Some(arg) if arg.value() == Some(result) => module.position(result),
            _ if args.len() > WIDE => *self.presets.positions.get(&result)?,
            _ => args.iter().position(|arg| arg.value() == Some(result))?,
        };
        let destination = module
            .join_values(jump.target(module))
            .get(position)
            .copied();
        destination.filter(|&it| self.is_carried(it))
    }

    /// The parameter of a loop's body that every exit passes as `result`.
    fn only_source(&self, construct: Construct, result: Value) -> Option<Value> {
        let module = self.module;
        let ConstructKind::Loop(looping) = construct.kind(module) else {
            return None;
        };
        let mut sources = module.incoming(result).map(|edge| {
            // A `break if` comes after the parameters have changed.
            module
                .op(edge.inst)
                .jump()
                .map(|_| module.arg(edge.inst, edge.index))
        });
        let first = sources.next()??;
        let is_param = module.def(first) == ValueDef::BlockParam(looping.body(module));
        (is_param && sources.all(|it| it == Some(first))).then_some(first)
    }

    pub(super) fn moves(&self, edge: Inst, join: Join) -> Moves {
        let module = self.module;
        let args = module
            .edge_args(edge, join)
            .iter()
            .filter_map(|it| it.value());
        let all = module.join_values(join).iter().copied().zip(args);
        // A result's variable is new.
        let is_undefined_already =
            |arg| matches!(join, Join::After(_)) && module.constant(arg) == Some(Constant::Undef);
        let is_needed = |&(target, arg): &(Value, Value)| {
            self.is_carried(target)
                && !self.tree.is_same_variable(target, arg)
                && !self.presets.covers(edge, target)
                && !is_undefined_already(arg)
        };
        all.filter(is_needed).collect()
    }

    pub(super) fn assign(&mut self, moves: &[(Value, Value)]) {
        for &(target, value) in moves {
            self.assign_one(target, value);
        }
    }

    fn assign_one(&mut self, target: Value, value: Value) {
        self.absorb(value, &mut { Operands::NONE });
        self.push(Statement::Assign(target, Source::Value(value)));
    }

    /// Keeps what a value is now.
    pub(super) fn save(&mut self, value: Value) -> Source {
        let temporary = Temporary(self.draft.temporaries);
        self.draft.temporaries += 1;
        self.absorb(value, &mut { Operands::NONE });
        self.push(Statement::Save(temporary, value));
        Source::Saved(temporary)
    }

    /// Assigns to the parameters of a loop's body, whose new values may be made of their old ones.
    pub(super) fn assign_in_parallel(&mut self, mut moves: Moves) {
        let module = self.module;
        let Some(join) = moves.first().map(|&(param, _)| module.join_of(param)) else {
            return;
        };
        let needs_earlier = |p: &Self, &(param, value): &(Value, Value)| {
            p.mentions(value, &|it| {
                module.join_of(it) == join && module.position(it) < module.position(param)
            })
        };
        let needs_later = |p: &Self, &(param, value): &(Value, Value)| {
            p.mentions(value, &|it| {
                module.join_of(it) == join && module.position(it) > module.position(param)
            })
        };
        if moves.iter().any(|it| needs_earlier(self, it))
            && !moves.iter().any(|it| needs_later(self, it))
        {
            moves.reverse();
            return self.assign(&moves);
        }
        let mut saved = SmallVec::<[_; 4]>::new();
        for step in &moves {
            saved.push(needs_earlier(self, step).then(|| self.save(step.1)));
        }
        for (&(param, value), saved) in moves.iter().zip(saved) {
            match saved {
                Some(source) => self.push(Statement::Assign(param, source)),
                None => self.assign_one(param, value),
            }
        }
    }

    /// Whether the text of a value holds the variable of one that `is_sought`.
    pub(super) fn mentions(&self, value: Value, is_sought: &impl Fn(Value) -> bool) -> bool {
        let value = self.tree.resolve(value);
        match (self.tree.slots[value].form, self.module.def(value)) {
            (Form::Inline | Form::Repeated, ValueDef::Inst(inst)) => {
                let mut found = false;
                for_each_use::<D>(self.module, inst, |it, _| {
                    found = found || self.mentions(it, is_sought)
                });
                found
            }
            (Form::Inline, ValueDef::Result(construct)) => {
                (self.tree.logical(self.module, construct))
                    .is_some_and(|it| it.operands.iter().any(|&it| self.mentions(it, is_sought)))
            }
            _ => is_sought(value),
        }
    }
}
