//! The execution modes that change what float arithmetic gives.

use ir_core::conventions::{Denormals, FloatControls, Rounding};
use ir_core::{ExecutionMode, IdMap, Module, Scalar, ScalarKind, Type};

const WIDTHS: [u8; 3] = [16, 32, 64];

/// Whether some entry point has a mode, and whether some lacks it.
#[derive(Clone, Copy, Default)]
struct Votes {
    with: bool,
    without: bool,
}

impl Votes {
    fn add(&mut self, has_it: bool) {
        self.with |= has_it;
        self.without |= !has_it;
    }

    /// `None` if the entry points disagree.
    fn agreed(self) -> Option<bool> {
        (!self.with || !self.without).then_some(self.with)
    }
}

#[derive(Clone, Copy, Default)]
struct OfWidth {
    toward_zero: Votes,
    flush: Votes,
}

/// What a module's entry points ask of floats. They share functions and constants, so a result is
/// known only where they agree. The default is to round to nearest even, and to keep denormals.
#[derive(Clone, Copy, Default)]
pub(crate) struct FloatModes {
    widths: [OfWidth; WIDTHS.len()],
    has_others: bool,
    /// Some entry point may forbid contraction where no decoration says so.
    pub(crate) may_be_precise: bool,
}

impl FloatModes {
    pub(crate) fn of(module: &Module) -> Self {
        let (mut modes, mut seen) = (Self::default(), IdMap::new());
        for function in module.entry_points().iter().map(|entry| entry.function) {
            if std::mem::replace(&mut seen[function], true) {
                continue;
            }
            for (votes, width) in modes.widths.iter_mut().zip(WIDTHS) {
                let controls = FloatControls::of(module, function, width);
                let truncates = controls.rounding == Some(Rounding::TowardZero);
                let flushes = controls.denormals == Some(Denormals::FlushToZero);
                votes.toward_zero.add(truncates);
                votes.flush.add(flushes);
                modes.has_others |= truncates || flushes;
            }
            let has = |mode| module.execution_mode(function, mode).is_some();
            modes.may_be_precise |=
                has(ExecutionMode::FPFastMathDefault) || has(ExecutionMode::ContractionOff);
        }
        modes
    }

    fn of_scalar(self, ty: Scalar) -> OfWidth {
        let is_it = |&width: &u8| ty.kind == ScalarKind::Float && ty.width == width;
        let index = WIDTHS.iter().position(is_it);
        index.map(|it| self.widths[it]).unwrap_or_default()
    }

    /// Whether arithmetic on scalars or vectors of type `ty` is the default.
    #[inline]
    pub(crate) fn are_default_for(self, module: &Module, ty: Type) -> bool {
        !self.has_others
            || module.numeric(ty).is_none_or(|it| {
                let votes = self.of_scalar(it.scalar);
                !votes.toward_zero.with && !votes.flush.with
            })
    }

    /// How a result of type `ty` is rounded.
    pub(super) fn rounding(self, ty: Scalar) -> Option<Rounding> {
        Some(match self.of_scalar(ty).toward_zero.agreed()? {
            true => Rounding::TowardZero,
            false => Rounding::NearestEven,
        })
    }

    /// Whether denormals of type `ty` become zero.
    pub(super) fn flushes(self, ty: Scalar) -> Option<bool> {
        self.of_scalar(ty).flush.agreed()
    }
}
