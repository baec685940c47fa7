//! Builtins, and the inputs and outputs of vertex and fragment shaders.

use std::collections::BTreeMap;

use ir_core::conventions::{self, Attributes, FlattenError, flatten};
use ir_core::{BuiltIn, ExecutionMode, Scalar, ScalarKind, StorageClass, Type, TypeKind, Value};

use super::Lowerer;
use super::number::Num;
use crate::alu::Alu;
use crate::batch::{Quads, Stage};
use crate::bindings::Slot;
use crate::check::plan::Sink;
use crate::error::{Result, unsupported, within};
use crate::graph::{Access, Input, Level, Measure, Op, Shape, Texel, Word};
use crate::needs::{Kind, Need};
use crate::{Plane, Port, limits};

/// Whether an invocation is a helper.
#[derive(Clone, Copy)]
pub(super) enum Helper {
    Never,
    Fixed(Word),
    /// It can be demoted, so this word of its own memory says.
    Stored(u32),
}

/// A scalar, a vector or a whole builtin.
struct Piece {
    place: Attributes,
    scalar: Scalar,
    words: u32,
}

impl Piece {
    /// The port, layer and component of one of its words.
    fn slot(&self, word: u32) -> (Port, u32, usize) {
        let Attributes { builtin, index, .. } = self.place;
        let [location, component] =
            [self.place.location, self.place.component].map(|it| it.unwrap_or(0));
        let (further, component) = (
            (component % 4 + word) / 4,
            ((component % 4 + word) % 4) as usize,
        );
        match builtin {
            Some(builtin) => (Port::BuiltIn(builtin), further, component),
            None if index > Some(0) => (Port::BlendSource(location), 0, component),
            None => (
                Port::Location(location.saturating_add(further)),
                0,
                component,
            ),
        }
    }

    fn is_integer(&self) -> bool {
        self.scalar.kind != ScalarKind::Float || self.scalar.width == 64
    }
}

/// What a builtin input is, unless the caller gives it.
fn default_of(builtin: BuiltIn) -> Plane {
    Plane::constant(match builtin {
        BuiltIn::FragCoord => [0.0, 0.0, 0.0, 1.0],
        BuiltIn::FrontFacing
        | BuiltIn::SampleMask
        | BuiltIn::FullyCoveredEXT
        | BuiltIn::FragInvocationCountEXT => [1.0, 0.0, 0.0, 0.0],
        BuiltIn::FragSizeEXT => [1.0; 4],
        BuiltIn::SamplePosition | BuiltIn::PointCoord => [0.5; 4],
        BuiltIn::BaryCoordKHR | BuiltIn::BaryCoordNoPerspKHR => [1.0 / 3.0; 4],
        _ => [0.0; 4],
    })
}

impl<'a> Lowerer<'a> {
    fn extent(&self, axis: u8) -> Word {
        self.b
            .input(Input::Extent(axis), Level::SETUP, Shape::Uniform, u32::MAX)
    }

    /// The invocation's pixel, or its vertex and 0.
    pub(super) fn position(&self) -> [Word; 2] {
        let b = self.b;
        let at = |axis, local| {
            b.alu(
                Alu::IAdd,
                &[
                    local,
                    b.input(Input::Place(axis), Level::BATCH, Shape::Uniform, u32::MAX),
                ],
            )
        };
        match self.batch.stage {
            Stage::Fragment => [0, 1].map(|axis| {
                at(
                    axis,
                    b.input(
                        Input::Local(axis),
                        Level::SETUP,
                        Shape::Varying,
                        self.batch.tile_width() - 1,
                    ),
                )
            }),
            _ => [at(0, self.lane()), self.zero()],
        }
    }

    pub(super) fn find_helpers(&mut self) {
        if self.batch.stage != Stage::Fragment {
            return;
        }
        let (b, [x, y]) = (self.b, self.position());
        let outside = b.alu(
            Alu::Or,
            &[
                b.alu(Alu::ULe, &[self.extent(0), x]),
                b.alu(Alu::ULe, &[self.extent(1), y]),
            ],
        );
        self.helper = self
            .variables
            .helper_word
            .map_or(Helper::Fixed(outside), Helper::Stored);
        self.set_helper(outside);
    }

    fn set_helper(&self, value: Word) {
        if let Helper::Stored(word) = self.helper {
            let ([region, base, index], access) = self.address(&self.private_pointer(word));
            self.b
                .effect(Op::Store(access), &[region, base, index, value], 0);
        }
    }

    pub(super) fn is_helper(&self) -> Word {
        match self.helper {
            Helper::Never => self.zero(),
            Helper::Fixed(word) => word,
            Helper::Stored(word) => {
                let (args, access) = self.address(&self.private_pointer(word));
                self.b.effect(Op::Load(access), &args, 1)[0]
            }
        }
    }

    pub(super) fn demote(&self) -> Result<()> {
        self.set_helper(self.b.constant(!0));
        if let Helper::Never = self.helper {
            unsupported("a demote outside a fragment shader")
        } else {
            Ok(())
        }
    }

    fn pieces(&mut self, variable: Value, ty: Type) -> Result<Vec<Piece>> {
        let (words, mut found) = (self.layouts.word_count(ty)?, Vec::new());
        within(
            words.into(),
            limits::PORT_WORDS,
            "words in an input or output",
        )?;
        if words == 0 {
            return Ok(Vec::new());
        }
        match flatten(self.module, variable, limits::PORT_WORDS as usize, |it| {
            found.push(it)
        }) {
            Ok(()) => {}
            Err(FlattenError::NotANumber) => {
                return unsupported("an input or output that is not a number");
            }
            Err(FlattenError::TooMany) => {
                within(u64::MAX, limits::PORT_WORDS, "parts in an input or output")?
            }
        }
        let piece = |it: conventions::Piece| match it.attributes {
            Attributes {
                builtin: None,
                location: None,
                ..
            } => unsupported("an input or output with no location"),
            place => Ok(Piece {
                place,
                scalar: self.scalar(it.ty)?,
                words: self.layouts.word_count(it.ty)?,
            }),
        };
        found.into_iter().map(piece).collect()
    }

    pub(super) fn read_input(&mut self, variable: Value, ty: Type) -> Result<Vec<Word>> {
        let mut words = Vec::new();
        for piece in self.pieces(variable, ty)? {
            let start = words.len();
            match piece.place.builtin.and_then(|it| self.known_builtin(it)) {
                Some(known) if piece.scalar.width == 64 && known.len() < 4 => {
                    words.extend(known.into_iter().flat_map(|it| [it, self.zero()]))
                }
                Some(known) => words.extend(known),
                None if matches!(self.batch.stage, Stage::Compute { .. }) => {
                    return unsupported(format_args!(
                        "{} as an input of a compute shader",
                        piece.slot(0).0
                    ));
                }
                None => words.extend(self.given_input(variable, &piece)),
            }
            words.resize(start + piece.words as usize, self.zero());
        }
        Ok(words)
    }

    fn given_input(&mut self, variable: Value, piece: &Piece) -> Vec<Word> {
        let (b, is_integer) = (self.b, piece.is_integer());
        let (mut words, mut texel) = (Vec::new(), Vec::new());
        for word in 0..piece.words {
            let (port, layer, component) = piece.slot(word);
            if word == 0 || component == 0 {
                let kind = Kind::Port {
                    is_integer,
                    default: piece.place.builtin.map(default_of),
                };
                let region = self
                    .need(Need::new(
                        Slot::Input(port),
                        self.module.name(variable).map(Into::into),
                        kind,
                    ))
                    .1;
                texel = self.read_port(region, layer, is_integer);
            }
            words.push(match piece.scalar {
                Scalar::BOOL => b.alu(Alu::Ne, &[texel[component], self.zero()]),
                Scalar { width: 64, .. } => texel[component],
                scalar => Num::word(b, texel[component]).narrowed(scalar).low,
            });
        }
        if piece.place.builtin == Some(BuiltIn::FragCoord) {
            words.splice(..2.min(words.len()), self.frag_coord().map(|it| it.low));
        }
        words
    }

    /// The first two components of `FragCoord`.
    fn frag_coord(&self) -> [Num<'a>; 2] {
        let (module, [x, mut y]) = (self.module, self.pixel_centre());
        let has_mode = |mode| {
            module
                .execution_mode(module.entry_points()[0].function, mode)
                .is_some()
        };
        if has_mode(ExecutionMode::OriginLowerLeft) {
            y = Num::word(self.b, self.extent(1)).apply(Alu::UToF, &[]) - y;
        }
        if has_mode(ExecutionMode::PixelCenterInteger) {
            return [x - 0.5, y - 0.5];
        }
        [x, y]
    }

    fn pixel_centre(&self) -> [Num<'a>; 2] {
        self.position()
            .map(|it| Num::word(self.b, it).apply(Alu::SToF, &[]) + 0.5)
    }

    /// The four components that an image or a plane gives this invocation.
    fn read_port(&self, region: Word, layer: u32, is_integer: bool) -> Vec<Word> {
        let (b, zero) = (self.b, self.zero());
        let (from_plane, end) = (b.label(), b.label());
        b.jump(
            from_plane,
            Some((
                b.alu(Alu::Eq, &[self.measure(Measure::Levels, region), zero]),
                true,
            )),
            &[],
        );
        // A helper outside the picture takes the nearest texel.
        let [x, y] = [0, 1].map(|axis| {
            b.alu(
                Alu::UMin,
                &[
                    self.position()[usize::from(axis)],
                    b.alu(Alu::ISub, &[self.extent(axis), b.constant(1)]),
                ],
            )
        });
        b.jump(
            end,
            None,
            &b.effect(
                Op::Texel(Texel::Fetch),
                &[region, x, y, zero, b.constant(layer), zero, zero],
                4,
            ),
        );
        b.place(from_plane);
        let values = [0, 1, 2, 3].map(|component| {
            let [start, across, down] = [0, 16, 32].map(|row| {
                let access = Access {
                    offset: row + 4 * component,
                    scale: 0,
                    limit: 1,
                    bytes: 4,
                };
                Num::word(b, b.pure(Op::Load(access), &[region, zero, zero]))
            });
            let [width, height] =
                [0, 1].map(|axis| Num::word(b, self.extent(axis)).apply(Alu::UToF, &[]));
            let [x, y] = self.pixel_centre();
            if is_integer {
                start.apply(Alu::FToS, &[]).low
            } else {
                (x * (across / width) + y * (down / height) + start).low
            }
        });
        b.jump(end, None, &values);
        b.place(end).expect("two jumps lead here")
    }

    /// A builtin that follows from which invocation this is.
    fn known_builtin(&self, builtin: BuiltIn) -> Option<Vec<Word>> {
        let (b, subgroup_size) = (self.b, self.batch.subgroup_size);
        match (builtin, self.batch.stage) {
            (BuiltIn::VertexIndex, _) => Some(vec![self.position()[0]]),
            (BuiltIn::HelperInvocation, _) => Some(vec![self.is_helper()]),
            (BuiltIn::SubgroupSize, _) => Some(vec![b.constant(subgroup_size)]),
            (BuiltIn::SubgroupLocalInvocationId, _) => Some(vec![self.lane_in(subgroup_size)]),
            (BuiltIn::DeviceIndex, Stage::Compute { .. }) => Some(vec![self.zero()]),
            _ if let Some(mask) = self.lane_mask(builtin) => Some(mask.to_vec()),
            (
                _,
                Stage::Compute {
                    size,
                    stride,
                    quads,
                },
            ) => self.compute_builtin(builtin, size, stride, quads),
            _ => None,
        }
    }

    fn compute_builtin(
        &self,
        builtin: BuiltIn,
        size: [u32; 3],
        stride: u32,
        quads: Option<Quads>,
    ) -> Option<Vec<Word>> {
        let is_in_order = quads != Some(Quads::Square);
        let (b, subgroup_size) = (self.b, self.batch.subgroup_size);
        let step = |run: u32, step| {
            if run.is_multiple_of(b.lockstep().run()) {
                Shape::Step(step)
            } else {
                Shape::Varying
            }
        };
        let lane = || {
            b.input(
                Input::LaneInGroup,
                Level::SETUP,
                step(stride, 1),
                stride - 1,
            )
        };
        let local = |axis: u8| {
            b.input(
                Input::Local(axis),
                Level::SETUP,
                if is_in_order {
                    step(size[0], u32::from(axis == 0))
                } else {
                    Shape::Varying
                },
                size[usize::from(axis)] - 1,
            )
        };
        let group = |axis| {
            b.input(
                Input::Place(axis),
                Level::BATCH,
                self.group_shape(),
                u32::MAX,
            )
        };
        let side = |axis: u8| b.constant(size[usize::from(axis)]);
        let each = |word: &dyn Fn(u8) -> Word| (0..3).map(word).collect();
        Some(match builtin {
            BuiltIn::LocalInvocationIndex if is_in_order => vec![lane()],
            BuiltIn::LocalInvocationIndex => {
                let further = |index, axis| {
                    b.alu(
                        Alu::IAdd,
                        &[b.alu(Alu::IMul, &[index, side(axis)]), local(axis)],
                    )
                };
                vec![[1, 0].into_iter().fold(local(2), further)]
            }
            BuiltIn::LocalInvocationId => each(&local),
            BuiltIn::WorkgroupId => each(&group),
            BuiltIn::GlobalInvocationId => each(&|axis| {
                b.alu(
                    Alu::IAdd,
                    &[b.alu(Alu::IMul, &[group(axis), side(axis)]), local(axis)],
                )
            }),
            BuiltIn::NumWorkgroups => each(&|axis| self.extent(axis)),
            BuiltIn::WorkgroupSize => each(&side),
            BuiltIn::NumSubgroups => vec![b.constant(stride.div_ceil(subgroup_size))],
            BuiltIn::SubgroupId => vec![b.alu(Alu::UDiv, &[lane(), b.constant(subgroup_size)])],
            _ => return None,
        })
    }

    pub(super) fn write_outputs(&mut self) -> Result<()> {
        let (module, b, zero) = (self.module, self.b, self.zero());
        let mut texels = BTreeMap::<(Port, u32), (bool, [Word; 4], Value)>::new();
        for variable in self.variables.globals.clone() {
            let TypeKind::Pointer {
                class: StorageClass::Output,
                pointee,
            } = module.type_kind(module.type_of(variable))
            else {
                continue;
            };
            let mut words = self.load_from(variable)?.into_iter();
            for piece in self.pieces(variable, pointee)? {
                for (at, word) in (0..piece.words).zip(&mut words) {
                    let (port, layer, component) = piece.slot(at);
                    // An output with no fourth component is opaque.
                    let one = b.constant(if piece.is_integer() {
                        1
                    } else {
                        1_f32.to_bits()
                    });
                    let word = if piece.scalar.width < 32 {
                        Num::word(b, word)
                            .widened(piece.scalar, piece.scalar.kind)
                            .low
                    } else {
                        word
                    };
                    texels
                        .entry((port, layer))
                        .or_insert((piece.is_integer(), [zero, zero, zero, one], variable))
                        .1[component] = word;
                }
            }
        }
        let mut is_dropped = self.is_helper();
        if let Some((_, [mask, ..], _)) = texels.get(&(Port::BuiltIn(BuiltIn::SampleMask), 0)) {
            let is_uncovered = b.alu(Alu::Eq, &[b.alu(Alu::And, &[*mask, b.constant(1)]), zero]);
            is_dropped = b.alu(Alu::Or, &[is_dropped, is_uncovered]);
        }
        let [x, y] = self.position();
        for ((port, layer), (is_integer, texel, variable)) in texels {
            let region = self
                .need(Need::new(
                    Slot::Output(port),
                    None,
                    Kind::Port {
                        is_integer,
                        default: None,
                    },
                ))
                .1;
            self.check_components(
                region,
                &texel,
                !is_integer,
                is_dropped,
                Sink::Output,
                Some(variable),
            );
            let place = [
                region,
                b.alu(Alu::Or, &[x, is_dropped]),
                y,
                zero,
                b.constant(layer),
                zero,
                zero,
            ];
            b.effect(Op::Texel(Texel::Write), &[&place[..], &texel].concat(), 0);
        }
        Ok(())
    }
}
