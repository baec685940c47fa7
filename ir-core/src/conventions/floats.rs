//! What an entry point asks of floating-point arithmetic.

use crate::{AnnotationKind, Decoration, ExecutionMode, Function, Module, Value};

/// Which neighbour an inexact result becomes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Rounding {
    /// The nearer one, or the even one in a tie.
    NearestEven,
    /// The one nearer to zero.
    TowardZero,
    /// The greater one.
    Up,
    /// The lesser one.
    Down,
}

impl Rounding {
    /// What the `FPRoundingMode` decoration of a result asks. It overrides the entry point's mode.
    pub fn of_result(module: &Module, result: Value) -> Option<Self> {
        let mode = module.decoration_literal(result, Decoration::FPRoundingMode)?;
        // In the order of SPIR-V's numbers: RTE, RTZ, RTP, RTN.
        let modes = [Self::NearestEven, Self::TowardZero, Self::Up, Self::Down];
        modes.get(mode as usize).copied()
    }
}

/// What becomes of a number that is too small for a normal float.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Denormals {
    /// It stays as it is.
    Preserve,
    /// It becomes zero.
    FlushToZero,
}

/// The execution modes for floats of one width. `None` leaves the choice to the device.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct FloatControls {
    /// How results are rounded.
    pub rounding: Option<Rounding>,
    /// What becomes of denormals.
    pub denormals: Option<Denormals>,
    /// Whether `SignedZeroInfNanPreserve` is asked for.
    pub preserves_special_values: bool,
}

impl FloatControls {
    /// The modes that an entry point's function has for floats of `width` bits.
    pub fn of(module: &Module, entry: Function, width: u8) -> Self {
        let mut controls = Self::default();
        // A mode can stand once for each width, so all annotations count and not only the first.
        for annotation in module.annotations(entry) {
            let AnnotationKind::ExecutionMode(mode) = annotation.kind() else {
                continue;
            };
            let first = annotation.operands(module).first();
            if first.and_then(|it| it.literal()) != Some(width.into()) {
                continue;
            }
            match mode {
                ExecutionMode::RoundingModeRTE => controls.rounding = Some(Rounding::NearestEven),
                ExecutionMode::RoundingModeRTZ => controls.rounding = Some(Rounding::TowardZero),
                ExecutionMode::DenormPreserve => controls.denormals = Some(Denormals::Preserve),
                ExecutionMode::DenormFlushToZero => {
                    controls.denormals = Some(Denormals::FlushToZero);
                }
                ExecutionMode::SignedZeroInfNanPreserve => controls.preserves_special_values = true,
                _ => {}
            }
        }
        controls
    }
}
