//! The steps of sampling that come before any texel is read: projection, the face of a cube, the
//! layer and the level of detail.

use ir_core::conventions::ImageAction;

use super::Lowerer;
use super::images::Request;
use super::number::{Num, Nums, dot};
use crate::alu::Alu;
use crate::error::{Result, unsupported};
use crate::graph::{Measure, Op, Texel, Word};

/// The face of a cube that a direction points at.
struct Face<'a> {
    is_z: Num<'a>,
    is_y: Num<'a>,
    /// The direction's component along the face's axis.
    major: Num<'a>,
}

impl<'a> Face<'a> {
    fn of(direction: &[Num<'a>]) -> Self {
        let [x, y, z] = [0, 1, 2].map(|at| direction[at].abs());
        let (is_z, is_y) = (x.max(y).apply(Alu::FLe, &[z]), x.apply(Alu::FLe, &[y]));
        Self {
            is_z,
            is_y,
            major: is_z.select(direction[2], is_y.select(direction[1], direction[0])),
        }
    }

    fn pick(&self, [x, y, z]: [Num<'a>; 3]) -> Num<'a> {
        self.is_z.select(z, self.is_y.select(y, x))
    }

    fn number(&self) -> Num<'a> {
        self.pick([0, 2, 4].map(|it| self.major.int(it)))
            .apply(Alu::IAdd, &[self.major.by(Alu::Shr, 31)])
    }

    /// A vector's components across the face, down it and out of it.
    fn turn(&self, vector: &[Num<'a>]) -> [Num<'a>; 3] {
        let (sign, [x, y, z]) = (
            self.major.float(1.0).with_sign_of(self.major),
            [0, 1, 2].map(|at| vector[at]),
        );
        [
            self.pick([-z * sign, x, x * sign]),
            self.pick([-y, z * sign, -y]),
            self.pick([x, y, z]) * sign,
        ]
    }
}

/// Half the logarithm of a square, within 0.0001 and exact at each power of two. Vulkan asks
/// only for a sixteenth of a level.
fn rough_log2_of_root(square: Num<'_>) -> Num<'_> {
    let exponent = square.by(Alu::Shr, 23).apply(Alu::SToF, &[]);
    let fraction = square
        .by(Alu::And, 0x7F_FFFF)
        .apply(Alu::Or, &[square.float(1.0)])
        - 1.0;

    let series = [0.160_944_5, -0.338_892, 0.719_362_85]
        .into_iter()
        .fold(square.float(-0.041_415_35), |sum, next| {
            sum.apply(Alu::Fma, &[fraction, square.float(next)])
        });
    let whole = exponent.apply(Alu::Fma, &[square.float(0.5), square.float(-63.5)]);
    series.apply(Alu::Fma, &[fraction, whole])
}

impl<'a> Lowerer<'a> {
    fn measured(&self, measure: Measure, region: Word) -> Num<'a> {
        Num::word(self.b, self.measure(measure, region))
    }

    /// A sample, a gather or `OpImageQueryLod`.
    pub(super) fn sample(&mut self, mut request: Request<'a>) -> Result<Vec<Word>> {
        let (b, zero) = (self.b, self.zero());
        let count = if request.kind.is_cube() {
            3
        } else {
            request.kind.dimensions()
        };
        if request.op.projects {
            let divisor = request.coordinate[count];
            request
                .coordinate
                .iter_mut()
                .chain(&mut request.third)
                .for_each(|it| *it = *it / divisor);
        }
        let given = &request.coordinate[..count];
        let face = request.kind.is_cube().then(|| Face::of(given));
        let is_gather = request.op.action == ImageAction::Gather;
        let level = match (is_gather, request.level.or(request.bias)) {
            (true, Some(_)) => return unsupported("a gather from a chosen level of detail"),
            (true, None) => zero,
            (false, _) if request.op.action == ImageAction::Lod => {
                let biased = self.level_of_detail(&request, given, face.as_ref(), |it| {
                    it.apply(Alu::Log2, &[]) * 0.5
                })?;
                return Ok(vec![
                    self.level_read(&request, self.clamped(&request, biased))
                        .low,
                    biased.low,
                ]);
            }
            (false, _) => self.level_to_sample(&request, given, face.as_ref())?,
        };
        let mut place = [0, 1, 2].map(|at| given.get(at).map_or(zero, |it| it.low));
        let mut layer = Num::word(b, zero);
        if let Some(wanted) = request.coordinate.get(count).filter(|_| request.is_arrayed) {
            let faces = if face.is_some() { 6 } else { 1 };
            let last = self
                .measured(Measure::Layers, request.image)
                .by(Alu::UDiv, faces)
                .by(Alu::ISub, 1);
            layer = wanted
                .apply(Alu::RoundEven, &[])
                .apply(Alu::FToU, &[])
                .apply(Alu::UMin, &[last])
                .by(Alu::IMul, faces);
        }
        if let Some(face) = &face {
            let [s, t, out] = face.turn(given);
            place = [(s / out * 0.5 + 0.5).low, (t / out * 0.5 + 0.5).low, zero];
            layer = layer.apply(Alu::IAdd, &[face.number()]);
        }
        let (compares, third) = (request.op.compares, request.third.first());
        let gathers = match third.filter(|_| !compares).map(|it| it.known()) {
            Some(None) => return unsupported("a gather of a component that is not a constant"),
            component => is_gather.then_some(component.flatten().unwrap_or(0) as u8),
        };
        let run = |offset: &[Num<'a>]| {
            let offset = [0, 1, 2].map(|at| offset.get(at).map_or(zero, |it| it.low));
            let rest = [level, layer.low, third.map_or(zero, |it| it.low)];
            b.effect(
                Op::Texel(Texel::Sample { compares, gathers }),
                &[
                    &[request.image, request.sampler][..],
                    &place,
                    &rest,
                    &offset,
                ]
                .concat(),
                4,
            )
        };
        Ok(match request.offset.len() {
            // The last texel of a gather is the one at its offset.
            8 => request
                .offset
                .chunks(2)
                .map(|offset| run(offset)[3])
                .collect(),
            _ => run(&request.offset).to_vec(),
        })
    }

    /// It is not worked out for an image of one level and a sampler of one filter.
    fn level_to_sample(
        &self,
        request: &Request<'a>,
        coordinate: &[Num<'a>],
        face: Option<&Face<'a>>,
    ) -> Result<Word> {
        let (b, level) = (self.b, || {
            let biased = self.level_of_detail(request, coordinate, face, rough_log2_of_root)?;
            Ok(self.clamped(request, biased).low)
        });
        // A jump that parted the lanes of a quad would change its derivatives.
        if request.level.is_some() || !b.is_fixed(request.image) || !b.is_fixed(request.sampler) {
            return level();
        }
        let has_one_level = self.measured(Measure::Levels, request.image).by(Alu::Eq, 1);
        let is_needless = has_one_level.apply(
            Alu::And,
            &[self.measured(Measure::HasOneFilter, request.sampler)],
        );
        let end = b.label();
        b.jump(end, Some((is_needless.low, true)), &[self.zero()]);
        b.jump(end, None, &[level()?]);
        Ok(b.place(end).expect("two jumps lead here")[0])
    }

    /// With the biases of the shader and the sampler.
    fn level_of_detail(
        &self,
        request: &Request<'a>,
        coordinate: &[Num<'a>],
        face: Option<&Face<'a>>,
        log2_of_root: fn(Num<'a>) -> Num<'a>,
    ) -> Result<Num<'a>> {
        let bias = self.measured(Measure::LodBias, request.sampler);
        if let Some(level) = request.level {
            return Ok(level + bias);
        }
        let implicit = |is_vertical| {
            coordinate
                .iter()
                .map(|&it| self.derivative(it, is_vertical, false))
                .collect::<Result<Nums<'a>>>()
        };
        let gradients = match &request.gradients {
            Some(gradients) => gradients.clone(),
            None => [implicit(false)?, implicit(true)?],
        };
        let [across, down] = gradients.map(|mut gradient| {
            if let Some(face) = face {
                let ([s, t, out], [ds, dt, dout]) = (face.turn(coordinate), face.turn(&gradient));
                gradient = [(s, ds), (t, dt)]
                    .into_iter()
                    .map(|(at, step)| (out * step - at * dout) / (out * out) * 0.5)
                    .collect();
            }
            let side = |axis| {
                self.measured(Measure::Side(axis), request.image)
                    .apply(Alu::UToF, &[])
            };
            let texels =
                Nums::from_iter((0..3).zip(gradient).map(|(axis, step)| step * side(axis)));
            dot(texels.clone(), texels)
        });
        // Squares are in the order of their bits.
        Ok(log2_of_root(across.apply(Alu::UMax, &[down]))
            + request.bias.map_or(bias, |own| own + bias))
    }

    fn clamped(&self, request: &Request<'a>, level: Num<'a>) -> Num<'a> {
        let [least, most] =
            [Measure::MinLod, Measure::MaxLod].map(|it| self.measured(it, request.sampler));
        let least = request.min_level.map_or(least, |it| it.max(least));
        let level = least.less(level).select(level, least);
        level.less(most).select(level, most)
    }

    /// The level, or the place between two, that a sample would read.
    fn level_read(&self, request: &Request<'a>, level: Num<'a>) -> Num<'a> {
        let last = self
            .measured(Measure::Levels, request.image)
            .apply(Alu::UToF, &[])
            - 1.0;
        let level = level.max(level.float(0.0)).min(last);
        self.measured(Measure::MixesLevels, request.sampler)
            .select(level, (level + 0.5).apply(Alu::Ceil, &[]) - 1.0)
    }
}
