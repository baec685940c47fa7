//! Accounts for every decoration, execution mode and optional operand that an entry point reaches.
//!
//! Each is honoured, or is harmless to drop, or gives a warning. One that is on no list is
//! refused, so a new extension of SPIR-V cannot change a shader's meaning unnoticed.

mod decorations;
mod floats;
mod modes;
mod operands;

use ir_core::conventions::{FloatControls, Rounding, Site};
use ir_core::hash::FastSet;
use ir_core::{Module, Value};
use text_writer::survey::Survey;

use crate::Output;
use crate::authored::Authored;
use crate::error::{Error, Result};

/// What becomes of something that the module asks for.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Verdict {
    /// The WGSL says the same, or the part of the writer that would say it refuses.
    Honoured,
    /// The WGSL means the same without it.
    Harmless,
    /// The shader is still of use, with this consequence.
    Dropped(&'static str),
    /// It asks that other workgroups see memory change, which WGSL promises only of atomics.
    Incoherent,
    Refused,
}

/// What the printer must do for the sake of a decoration or mode.
#[derive(Default)]
pub(crate) struct Obligations {
    /// The results of the operators that may not be fused or rearranged.
    pub(crate) precise: FastSet<Value>,
    /// How conversions to halves round, if all entry points ask for the same.
    pub(crate) half_rounding: Option<Rounding>,
}

impl Obligations {
    /// Finds the precise results again, since inlining makes copies of them.
    pub(crate) fn refresh(&mut self, module: &Module) {
        if !self.precise.is_empty() {
            let is_precise = |&it: &Value| floats::is_precise_operator(module, it);
            self.precise = module.all_values().filter(is_precise).collect();
        }
    }
}

struct Accountant<'a> {
    module: &'a Module,
    survey: &'a Survey,
    authored: &'a Authored,
    output: &'a mut Output,
    obligations: Obligations,
}

pub(crate) fn account(
    module: &Module,
    survey: &Survey,
    authored: &Authored,
    output: &mut Output,
) -> Result<Obligations> {
    let mut accountant = Accountant {
        module,
        survey,
        authored,
        output,
        obligations: Obligations::default(),
    };
    accountant.execution_modes()?;
    accountant.decorations()?;
    accountant.operands()?;
    let entries = module.entry_points().iter();
    let mut roundings = entries.map(|it| FloatControls::of(module, it.function, 16).rounding);
    let first = roundings.next().flatten();
    Ok(Obligations {
        half_rounding: first.filter(|_| roundings.all(|it| it == first)),
        ..accountant.obligations
    })
}

impl Accountant<'_> {
    /// Acts on a verdict. `name` and `kind` are as in "the `Xfb` execution mode".
    #[inline]
    fn enter(
        &mut self,
        verdict: Verdict,
        at: impl Into<Site>,
        name: impl std::fmt::Display,
        kind: &str,
    ) -> Result<()> {
        let module = self.module;
        match verdict {
            Verdict::Honoured | Verdict::Harmless => {}
            Verdict::Dropped(consequence) => {
                self.output.warn(
                    module,
                    at,
                    format_args!("{name} is dropped, so {consequence}"),
                );
            }
            Verdict::Incoherent => {
                self.output.warn(
                    module,
                    at,
                    "coherent or volatile memory is now so only within a workgroup",
                );
            }
            Verdict::Refused => {
                return Err(Error::unsupported(
                    module,
                    at,
                    format_args!("the {name} {kind}"),
                ));
            }
        }
        Ok(())
    }
}
