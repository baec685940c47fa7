//! Image instructions: their operands, and those that need no sampler.

use ir_core::{Dim, ImageOperands, Inst, Opcode, ScalarKind, Type, TypeKind, Value};

use super::Lowerer;
use super::memory::{EXPLICIT, Memory, Pointer, Target, Term};
use super::number::{Num, Nums};
use crate::ImageKind;
use crate::alu::Alu;
use crate::batch::Stage;
use crate::error::{Result, unsupported};
use crate::graph::{Measure, Op, Texel, Word};

pub(super) fn is_image_operation(opcode: Opcode) -> bool {
    (Opcode::ImageSampleImplicitLod..=Opcode::ImageQuerySamples).contains(&opcode)
        && opcode != Opcode::Image
        || (Opcode::ImageSparseSampleImplicitLod..=Opcode::ImageSparseTexelsResident)
            .contains(&opcode)
        || opcode == Opcode::ImageSparseRead
}

/// The instruction that a sparse one is, apart from its code of residency.
fn without_residency(opcode: Opcode) -> Opcode {
    match opcode.0.checked_sub(Opcode::ImageSparseSampleImplicitLod.0) {
        _ if opcode == Opcode::ImageSparseRead => Opcode::ImageRead,
        Some(distance) => Opcode(Opcode::ImageSampleImplicitLod.0 + distance),
        None => opcode,
    }
}

/// An image instruction, taken apart.
pub(super) struct Request<'a> {
    pub(super) opcode: Opcode,
    pub(super) image: Word,
    pub(super) sampler: Word,
    pub(super) kind: ImageKind,
    pub(super) is_arrayed: bool,
    pub(super) is_subpass: bool,
    pub(super) coordinate: Nums<'a>,
    /// The depth to compare with, the component to gather, or the texel to write.
    pub(super) third: Nums<'a>,
    pub(super) bias: Option<Num<'a>>,
    pub(super) level: Option<Num<'a>>,
    pub(super) gradients: Option<[Nums<'a>; 2]>,
    /// A component for each axis, or four such offsets for a gather.
    pub(super) offset: Nums<'a>,
    pub(super) sample: Option<Num<'a>>,
    pub(super) min_level: Option<Num<'a>>,
}

impl Request<'_> {
    pub(super) fn compares(&self) -> bool {
        use Opcode as O;
        matches!(
            self.opcode,
            O::ImageSampleDrefImplicitLod
                | O::ImageSampleDrefExplicitLod
                | O::ImageSampleProjDrefImplicitLod
                | O::ImageSampleProjDrefExplicitLod
                | O::ImageDrefGather
        )
    }
}

impl<'a> Lowerer<'a> {
    pub(super) fn measure(&self, measure: Measure, region: Word) -> Word {
        self.b.pure(Op::Measure(measure), &[region, self.zero()])
    }

    /// An operand in 32 bits.
    fn image_operand(&mut self, value: Value) -> Result<Nums<'a>> {
        let scalar = self.scalar(self.module.type_of(value))?;
        let narrow = |it: Num<'a>| {
            if scalar.kind == ScalarKind::Float {
                it.converted(32)
            } else {
                it.resized(32, false)
            }
        };
        Ok(self.plain(value)?.into_iter().map(narrow).collect())
    }

    fn request(
        &mut self,
        opcode: Opcode,
        ty: Type,
        words: &[Word],
        inst: Inst,
    ) -> Result<Request<'a>> {
        let module = self.module;
        let ty = if let TypeKind::SampledImage { image } = module.type_kind(ty) {
            image
        } else {
            ty
        };
        let Some((ty, kind)) = module
            .image_type(ty)
            .and_then(|it| Some((it, ImageKind::from_spirv(it.dim, it.arrayed)?)))
        else {
            return unsupported("an image of this type");
        };
        let mask = ImageOperands(
            module
                .operands(inst)
                .iter()
                .find_map(|it| it.literal())
                .unwrap_or(0),
        );
        let mut values = module
            .args(inst)
            .skip(1)
            .map(|it| self.image_operand(it))
            .collect::<Result<Vec<_>>>()?
            .into_iter();
        let mut request = Request {
            opcode,
            image: words[0],
            sampler: words[words.len() - 1],
            kind,
            is_arrayed: ty.arrayed,
            is_subpass: ty.dim == Dim::SubpassData,
            coordinate: values.next().unwrap_or_default(),
            third: Nums::new(),
            bias: None,
            level: None,
            gradients: None,
            offset: Nums::new(),
            sample: None,
            min_level: None,
        };
        if request.compares()
            || matches!(
                opcode,
                Opcode::ImageGather | Opcode::ImageWrite | Opcode::ImageTexelPointer
            )
        {
            request.third = values.next().unwrap_or_default();
        }
        let mut take = |flag| mask.contains(flag).then(|| values.next()).flatten();
        request.bias = take(ImageOperands::Bias).map(|it| it[0]);
        request.level = take(ImageOperands::Lod).map(|it| it[0]);
        request.gradients = take(ImageOperands::Grad)
            .zip(take(ImageOperands::Grad))
            .map(Into::into);
        let offsets = [
            ImageOperands::ConstOffset,
            ImageOperands::Offset,
            ImageOperands::ConstOffsets,
        ]
        .map(&mut take);
        request.sample = take(ImageOperands::Sample).map(|it| it[0]);
        request.min_level = take(ImageOperands::MinLod).map(|it| it[0]);
        take(ImageOperands::MakeTexelAvailable);
        take(ImageOperands::MakeTexelVisible);
        request.offset = offsets
            .into_iter()
            .flatten()
            .next()
            .or(take(ImageOperands::Offsets))
            .unwrap_or_default();
        Ok(request)
    }

    pub(super) fn image_operation(&mut self, opcode: Opcode, inst: Inst) -> Result<Vec<Word>> {
        let (module, b) = (self.module, self.b);
        if opcode == Opcode::ImageSparseTexelsResident {
            return Ok(vec![b.constant(!0)]);
        }
        let (image, plain) = (module.arg(inst, 0), without_residency(opcode));
        let words = self.words(image)?;
        let request = self.request(plain, module.type_of(image), &words, inst)?;
        let Some(mut ty) = module.result(inst).map(|it| module.type_of(it)) else {
            self.origin(image)
                .into_iter()
                .for_each(|need| self.needs[need as usize].is_written = true);
            let mut args = self.texel_address(&request)?.to_vec();
            args[1] = b.alu(Alu::Or, &[args[1], self.is_helper()]);
            args.extend((0..4).map(|at| request.third.get(at).map_or(self.zero(), |it| it.low)));
            return Ok(b.effect(Op::Texel(Texel::Write), &args, 0).to_vec());
        };
        let result = match plain {
            Opcode::ImageFetch | Opcode::ImageRead => b
                .effect(Op::Texel(Texel::Fetch), &self.texel_address(&request)?, 4)
                .to_vec(),
            Opcode::ImageQuerySize | Opcode::ImageQuerySizeLod => self.size(&request),
            Opcode::ImageQueryLevels => vec![self.measure(Measure::Levels, request.image)],
            Opcode::ImageQuerySamples => vec![self.measure(Measure::Samples, request.image)],
            Opcode::ImageQueryFormat | Opcode::ImageQueryOrder => {
                return unsupported(format_args!("Op{opcode}"));
            }
            _ => self.sample(request)?,
        };
        // Every texel is resident.
        let mut words = Vec::new();
        if plain != opcode {
            words = self.zeros(module.part_type(ty, 0).unwrap_or(ty))?;
            ty = module.part_type(ty, 1).unwrap_or(ty);
        }
        let count = module.numeric(ty).map_or(1, |it| it.count.into());
        let numbers = result
            .into_iter()
            .chain(std::iter::repeat(self.zero()))
            .take(count)
            .map(|it| Num::word(b, it));
        words.extend(self.pack(ty, numbers)?);
        Ok(words)
    }

    fn size(&self, request: &Request<'a>) -> Vec<Word> {
        let (b, level) = (
            self.b,
            request.coordinate.first().map_or(self.zero(), |it| it.low),
        );
        let side = |axis| {
            b.pure(
                Op::Measure(Measure::Side(axis as u8)),
                &[request.image, level],
            )
        };
        let faces = b.constant(if request.kind.is_cube() { 6 } else { 1 });
        let layers = b.alu(
            Alu::UDiv,
            &[self.measure(Measure::Layers, request.image), faces],
        );
        (0..request.kind.dimensions())
            .map(side)
            .chain([layers])
            .collect()
    }

    /// The arguments of a fetch.
    fn texel_address(&self, request: &Request<'a>) -> Result<[Word; 7]> {
        let (zero, dimensions) = (self.zero(), request.kind.dimensions());
        let word = |number: Option<Num<'a>>| number.map_or(zero, |it| it.low);
        let at = |axis: usize| word(request.coordinate.get(axis).copied());
        let mut place = [0, 1, 2].map(|axis| {
            if axis < dimensions {
                self.b.alu(
                    Alu::IAdd,
                    &[at(axis), word(request.offset.get(axis).copied())],
                )
            } else {
                zero
            }
        });
        if request.is_subpass && self.batch.stage != Stage::Fragment {
            return unsupported("subpass inputs outside a fragment shader");
        } else if request.is_subpass {
            place[..2].copy_from_slice(&self.position());
        }
        let layer = if request.is_arrayed || request.kind.is_cube() {
            at(dimensions)
        } else {
            zero
        };
        Ok([
            request.image,
            place[0],
            place[1],
            place[2],
            layer,
            word(request.level),
            word(request.sample),
        ])
    }

    /// A pointer to a texel of one word, in the first level.
    pub(super) fn texel_pointer(&mut self, inst: Inst, result: Value) -> Result<()> {
        let (module, b) = (self.module, self.b);
        let variable = module.arg(inst, 0);
        let (words, need) = (
            self.load_from(variable)?,
            self.pointer(variable)?.target.need,
        );
        let ty = module.type_of(variable);
        let request = self.request(
            Opcode::ImageTexelPointer,
            module.pointee(ty).unwrap_or(ty),
            &words,
            inst,
        )?;
        let [image, x, y, z, layer, ..] = self.texel_address(&request)?;
        let sample = request.third.first().map_or(self.zero(), |it| it.low);
        let steps = [
            (sample, Measure::Samples),
            (x, Measure::Side(0)),
            (y, Measure::Side(1)),
            (z, Measure::Side(2)),
            (layer, Measure::Layers),
        ];
        let (index, _) = steps.into_iter().fold(
            (self.zero(), b.constant(1)),
            |(index, stride), (at, measure)| {
                let count = self.measure(measure, image);
                (
                    b.alu(Alu::Offset, &[index, at, stride, count]),
                    b.alu(Alu::IMul, &[stride, count]),
                )
            },
        );
        need.into_iter()
            .for_each(|it| self.needs[it as usize].is_atomic = true);
        let mut pointer = Pointer::new(
            image,
            self.zero(),
            0,
            Target {
                spacing: EXPLICIT,
                kind: Memory::Mutable,
                need,
            },
        );
        pointer.terms.push(Term {
            index,
            stride: 4,
            limit: u32::MAX / 4,
        });
        self.set_pointer(result, pointer);
        Ok(())
    }
}
