//! Ids and lexical scope: whether an instruction may mention what it does.

use super::Validator;
use super::declarations::TypeState;
use super::error::{Checked, Fault, Site, ensure};
use super::typing::{any_of, is_constant};
use crate::{
    Id, Inst, Location, Module, Op, Opcode, Operand, Type, TypeKind, Value, ValueDef, conventions,
};

/// Where a value is visible. Each block, and each loop for its parameters, opens one of its own,
/// so leaving a block hides all its values in one step.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct Scope(u32);

impl Scope {
    /// Not defined so far.
    pub(super) const UNSEEN: Self = Self(0);
    /// At module level, and waiting for its own operands to be checked.
    pub(super) const PENDING: Self = Self(1);
    /// A string or an import. Few instructions take those, so it counts as closed.
    pub(super) const UNTYPED: Self = Self(2);
    pub(super) const GLOBAL: Self = Self(3);
    /// Defined, and for nothing to mention.
    pub(super) const NOWHERE: Self = Self(4);
}

pub(super) struct Scopes {
    of_value: Vec<u32>,
    is_open: Vec<bool>,
    /// The scope of `OpSampledImage` results, which the next control flow closes.
    straight_line: Option<Scope>,
}

impl Scopes {
    pub(super) fn new(module: &Module) -> Self {
        let mut is_open = Vec::with_capacity(8 + 2 * module.blocks.len());
        is_open.extend([false, false, false, true, false]);
        Self {
            of_value: vec![Scope::UNSEEN.0; module.value_count()],
            is_open,
            straight_line: None,
        }
    }

    #[inline]
    pub(super) fn open(&mut self) -> Scope {
        self.is_open.push(true);
        Scope(self.is_open.len() as u32 - 1)
    }

    #[inline]
    pub(super) fn close(&mut self, scope: Scope) {
        self.is_open[scope.0 as usize] = false;
    }

    pub(super) fn straight_line(&mut self) -> Scope {
        let scope = self.straight_line.unwrap_or_else(|| self.open());
        *self.straight_line.insert(scope)
    }

    #[inline]
    pub(super) fn end_straight_line(&mut self) {
        if let Some(scope) = self.straight_line.take() {
            self.close(scope);
        }
    }

    #[inline]
    pub(super) fn define(&mut self, value: Value, scope: Scope) {
        self.of_value[value.index()] = scope.0;
    }

    /// `None` for a value of another module.
    #[inline]
    pub(super) fn of(&self, value: Value) -> Option<Scope> {
        self.of_value.get(value.index()).copied().map(Scope)
    }

    #[inline]
    fn is_visible(&self, value: Value) -> bool {
        self.of(value).is_some_and(|it| self.is_open[it.0 as usize])
    }
}

/// Whether `inst` is debug information about a variable, a value or a function. It goes when that
/// does, so nothing may depend on it.
pub(super) fn describes_code(module: &Module, inst: Inst) -> bool {
    const DECLARE_OR_VALUE: [Operand; 2] = [Operand::Literal(28), Operand::Literal(29)];
    let is_code = |operand: &Operand| match *operand {
        Operand::Value(value) => {
            module
                .try_type_of(value)
                .is_some_and(|it| module.type_kind(it) != TypeKind::Void)
                && !is_constant(module, value)
        }
        _ => operand.function().is_some(),
    };
    let operands = module.operands(inst);
    (operands
        .get(1)
        .is_some_and(|it| DECLARE_OR_VALUE.contains(it))
        || operands.iter().any(is_code))
        && module.is_debug_info(inst)
}

/// Whether `op` may have the operand at `index`, a type, function, string or import, as an id.
fn takes_non_value(op: Op, operands: &[Operand], index: usize) -> bool {
    use crate::Terminator::EndInvocation;
    let opcode = match (op.opcode(), op, operands.first()) {
        (Some(Opcode::SpecConstantOp), _, Some(&Operand::Literal(inner))) => Opcode(inner as u16),
        (_, Op::Ordinary(crate::InstKind::Builtin(_)), _) => return false,
        (Some(opcode), ..) | (None, Op::Terminator(EndInvocation(opcode)), _) => opcode,
        (None, ..) => return false,
    };
    match opcode {
        Opcode::ExtInst | Opcode::ExtInstWithForwardRefsKHR | Opcode::Line | Opcode::Source => true,
        // Passes ask for the type of any other instruction's values.
        _ if operands[index].value().is_some() => false,
        any_of!(
            FunctionCall SizeOf ConstantSizeOfEXT UntypedAccessChainKHR
            UntypedInBoundsAccessChainKHR UntypedPtrAccessChainKHR UntypedInBoundsPtrAccessChainKHR
            UntypedArrayLengthKHR UntypedImageTexelPointerEXT CooperativeMatrixLengthKHR
            CooperativeMatrixLengthNV AbortKHR IsNodePayloadValidAMDX AsmINTEL
            ConstantFunctionPointerINTEL UntypedVariableLengthArrayINTEL TaskSequenceCreateALTERA
        ) => index == usize::from(op == Opcode::SpecConstantOp.into()),
        any_of!(UntypedVariableKHR CooperativeMatrixPerElementOpNV) => index == 1,
        Opcode::CooperativeMatrixReduceNV => index == 2,
        // Its last operands may name functions that decode what it loads.
        Opcode::CooperativeMatrixLoadTensorNV => index > 3 && operands[index].function().is_some(),
        _ => false,
    }
}

impl Validator<'_> {
    /// Checks the operands of an instruction in a function.
    #[inline(always)]
    pub(super) fn check_mentions(&mut self, op: Op, operands: &[Operand]) -> Checked {
        let is_usual = |operand: &Operand| match *operand {
            Operand::Value(value) => self.scopes.is_visible(value),
            _ => matches!(operand, Operand::Literal(_)),
        };
        if operands.iter().all(is_usual) {
            return Ok(());
        }
        self.check_each_mention(op, operands)
    }

    #[inline(never)]
    fn check_each_mention(&mut self, op: Op, operands: &[Operand]) -> Checked {
        for (index, &operand) in operands.iter().enumerate() {
            match operand {
                Operand::Value(value) if self.scopes.is_visible(value) => {}
                Operand::Literal(_) => {}
                _ => self.check_unusual_mention(op, operands, index)?,
            }
        }
        Ok(())
    }

    fn check_unusual_mention(&mut self, op: Op, operands: &[Operand], index: usize) -> Checked {
        let operand = operands[index];
        self.follow(operand)?;
        if let Operand::Value(value) = operand {
            if self.scopes.is_visible(value) {
                return Ok(());
            }
            if self.scopes.of(value) != Some(Scope::UNTYPED) {
                return Err(self.invisible(value, index));
            }
        }
        self.check_non_value(op, operands, index)
    }

    /// Checks an operand that is not a typed value or a literal word.
    pub(super) fn check_non_value(&self, op: Op, operands: &[Operand], index: usize) -> Checked {
        if operands[index].string().is_some() || takes_non_value(op, operands, index) {
            return Ok(());
        }
        Err(Fault::new(format_args!(
            "operand {index} must be a value that has a type"
        )))
    }

    #[cold]
    fn invisible(&self, value: Value, index: usize) -> Fault {
        let module = self.module;
        let is_removed = conventions::Site::Value(value)
            .inst(module)
            .is_some_and(|it| module.block_of(it).is_none());
        let opcode = module.def_op(value).and_then(|(op, _)| op.opcode());
        let reason = if is_removed {
            "is the result of an instruction that is in no block"
        } else if self.scopes.of(value) == Some(Scope::UNSEEN) {
            "is used before it is defined"
        } else if self.scopes.of(value) == Some(Scope::NOWHERE) {
            "is debug information about code, which nothing can use"
        } else if opcode == Some(Opcode::SampledImage) {
            "is a sampled image that was made before the last control flow"
        } else {
            "is out of scope: its block has ended"
        };
        Fault::new(format_args!("operand {index} {reason}"))
    }

    #[inline]
    pub(super) fn check_type_mention(&mut self, ty: Type) -> Checked {
        match self.types.get(ty.index()) {
            Some(TypeState::Checked) => Ok(()),
            _ => self.follow(ty.into()),
        }
    }

    /// Checks that `operand` is of this module, and then the declaration that it names, if any.
    pub(super) fn follow(&mut self, operand: Operand) -> Checked {
        self.check_id(operand)?;
        if let Some(node) = self.unseen_declaration(operand) {
            self.visit(node);
        }
        if self.has_foreign_id {
            return Err(Fault::foreign_id());
        }
        Ok(())
    }

    pub(super) fn check_id(&self, operand: Operand) -> Checked {
        let module = self.module;
        let is_ours = match operand {
            Operand::Value(value) => value.index() < module.values.len(),
            Operand::Type(ty) => ty.index() < module.types.len(),
            Operand::Function(function) => function.index() < module.functions.len(),
            Operand::String(symbol) => symbol.index() < module.symbols.len(),
            Operand::Literal(_) => true,
        };
        if !is_ours {
            return Err(Fault::foreign_id());
        }
        let is_removed = operand
            .function()
            .is_some_and(|it| !self.functions.holds(it));
        ensure(!is_removed, "it names a function that has been removed")
    }

    /// Checks a mention by something that is outside all functions.
    pub(super) fn check_global_mention(&mut self, operand: Operand) -> Checked {
        self.follow(operand)?;
        ensure(
            operand.value().is_none_or(|it| self.module.is_global(it)),
            "a value of a function is used outside it",
        )
    }

    #[inline]
    pub(super) fn check_location(&mut self, site: impl Into<Site>, location: Option<Location>) {
        if location != self.location
            && let Some(location) = location
        {
            let site = site.into();
            let checked = self.check_markers(site, location);
            self.report(site, checked);
        }
    }

    /// Markers are written before what they mark, so they mention only module-level values.
    #[inline(never)]
    fn check_markers(&mut self, site: Site, location: Location) -> Checked {
        let module = self.module;
        let markers = *module
            .locations
            .get(location)
            .ok_or_else(Fault::foreign_id)?;
        let before = std::mem::replace(&mut self.markers, markers);
        self.location = Some(location);
        for (marker, before, opcode) in [
            (markers.line, before.line, Opcode::Line),
            (markers.debug_line, before.debug_line, Opcode::ExtInst),
            (markers.scope, before.scope, Opcode::ExtInst),
        ] {
            if let Some(marker) = marker.filter(|&marker| Some(marker) != before) {
                self.check_marker(site, marker, opcode)?;
            }
        }
        Ok(())
    }

    fn check_marker(&mut self, site: Site, marker: Inst, opcode: Opcode) -> Checked {
        use Operand::{Literal, Value};
        let module = self.module;
        let data = module.insts.get(marker).ok_or_else(Fault::foreign_id)?;
        let operands = module.operands(marker);
        let ty = data.result.and_then(|result| module.try_type_of(result));
        for operand in operands.iter().copied().chain(ty.map(Operand::Type)) {
            if !self.is_declared(operand) {
                self.check_id(operand)?;
                self.deferred.push((site, operand));
            }
        }
        let is_code = |operand: &Operand| {
            let inst = operand.value().and_then(|it| module.def_inst(it));
            operand.function().is_some() || inst.is_some_and(|it| module.is_variable(it))
        };
        ensure(
            !operands.iter().any(is_code),
            "its location's marker cannot name a function or a variable",
        )?;
        let is_a = |value, opcode: Opcode| matches!(module.def(value), ValueDef::Global(inst) if module.op(inst) == opcode.into());
        let has_shape = match *operands {
            [Value(file), Literal(_), Literal(_)] if opcode == Opcode::Line => {
                is_a(file, Opcode::String) && ty.is_none()
            }
            [Value(set), Literal(_), ..] if opcode == Opcode::ExtInst => {
                is_a(set, Opcode::ExtInstImport) && ty.is_some()
            }
            _ => false,
        };
        ensure(
            has_shape && data.op == opcode.into(),
            "its location's marker is not an OpLine of a string, or an OpExtInst of an import",
        )
    }
}
