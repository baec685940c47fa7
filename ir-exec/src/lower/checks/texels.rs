//! Probes for single texels, and for the outputs that are written as texels.

use ir_core::conventions::{ImageAction, ImageArgs};
use ir_core::{ImageOperands, Inst, ScalarKind, Value};

use super::accesses::Visibility;
use super::trail::is_coherent;
use crate::alu::Alu::*;
use crate::check::Probe;
use crate::check::plan::{Action, Class, Sink, Touch};
use crate::error::Result;
use crate::graph::{Measure, Op, Shadowing, Word};
use crate::lower::Lowerer;
use crate::lower::images::Request;

impl<'a> Lowerer<'a> {
    /// Before an image instruction.
    pub(in crate::lower) fn check_texel(
        &mut self,
        inst: Inst,
        request: &Request<'a>,
    ) -> Result<()> {
        use ImageAction as A;
        let (module, b, action) = (self.module, self.b, request.op.action);
        if self.checks.is_none()
            || !matches!(action, A::Fetch | A::Read | A::Write | A::TexelPointer)
        {
            return Ok(());
        }
        let address @ [image, x, y, z, layer, level, sample] = self.texel_address(request)?;
        let variable = self.resource_of(self.origin(module.arg(inst, 0)));
        let is_unknown = self.check_use(&address, Sink::Address, variable);
        let bounds = [
            (x, Measure::Side(0)),
            (y, Measure::Side(1)),
            (z, Measure::Side(2)),
            (layer, Measure::Layers),
            (level, Measure::Levels),
            (sample, Measure::Samples),
        ];
        let is_outside = bounds.into_iter().fold(self.zero(), |any, (at, measure)| {
            b.alu(
                Or,
                &[
                    any,
                    b.alu(ULe, &[b.pure(Op::Measure(measure), &[image, level]), at]),
                ],
            )
        });
        let not = |word| b.alu(Xor, &[word, b.constant(!0)]);
        // An index past an array of images has been found where the image was loaded.
        let is_given = b.alu(Ne, &[image, self.zero()]);
        let is_known = b.alu(And, &[not(is_unknown), is_given]);
        let writes = matches!(action, A::Write | A::TexelPointer);
        self.check(b.alu(And, &[is_outside, is_known]), &address, |site| {
            Probe::Texel {
                site,
                variable,
                writes,
            }
        });
        let mut texel = Vec::new();
        if action == A::Write {
            texel.extend((0..4).map(|at| request.third.get(at).map_or(self.zero(), |it| it.low)));
            let is_float =
                self.scalar(module.type_of(module.arg(inst, 2)))?.kind == ScalarKind::Float;
            self.check_components(image, &texel, is_float, self.zero(), Sink::Image, variable);
        } else if action != A::Read || request.is_subpass {
            return Ok(());
        }
        let mask = ImageArgs::of(module, inst, request.op).mask;
        let own = if writes {
            ImageOperands::MakeTexelAvailable
        } else {
            ImageOperands::MakeTexelVisible
        };
        let visibility = Visibility {
            is_non_private: mask.contains(ImageOperands::NonPrivateTexel),
            scope: module.args(inst).last().filter(|_| mask.contains(own)),
        };
        let is_declared = variable.is_none_or(|it| is_coherent(module, it, None));
        let (is_shared, is_coherent) =
            self.coherence(Class::Image, is_declared, visibility, writes);
        let touch = Touch {
            site: self.site(),
            class: Class::Image,
            action: if writes { Action::Store } else { Action::Load },
            home: variable.map(|it| self.home(it)).transpose()?,
            pieces: [(0, 4)].into(),
            is_shared,
            is_coherent,
        };
        // Only the first level has histories.
        let is_watched = b.alu(And, &[not(is_outside), b.alu(Eq, &[level, self.zero()])]);
        let offset = b.alu(
            Offset,
            &[
                self.zero(),
                self.texel_index(address),
                b.constant(4),
                b.constant(u32::MAX / 4),
            ],
        );
        self.check_touch(
            touch,
            b.alu(And, &[is_watched, is_known]),
            &[&[image, offset], &texel[..]].concat(),
        );
        Ok(())
    }

    /// Only the components that the image has count. An output that is not collected has none.
    pub(in crate::lower) fn check_components(
        &mut self,
        image: Word,
        texel: &[Word],
        is_float: bool,
        is_dropped: Word,
        sink: Sink,
        variable: Option<Value>,
    ) {
        let (b, zero, Some(checks)) = (self.b, self.zero(), &self.checks) else {
            return;
        };
        let finds_nan = checks.plan.planes.has_blame && is_float;
        let count = b.alu(
            Select,
            &[is_dropped, zero, self.measure(Measure::Components, image)],
        );
        let kept = |(at, &word): (u32, &Word)| {
            b.alu(Select, &[b.alu(ULt, &[b.constant(at), count]), word, zero])
        };
        let mut words = Vec::from_iter((0..).zip(texel).map(kept));
        self.check_use(&words, sink, variable);
        if finds_nan {
            let floats =
                Vec::from_iter((0..words.len()).map(|at| (at..at + 1, f32::INFINITY.to_bits())));
            self.blame(&mut words, &floats, false);
            self.check_origin(self.ask(Shadowing::WhyNotFinite, &words), sink, variable);
        }
    }
}
