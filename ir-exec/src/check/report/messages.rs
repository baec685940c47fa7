//! What a finding says.

use ir_core::conventions::{array_element, contents_of, without_arrays};
use ir_core::{Declaration, Opcode, Operand, Value};

use super::{Reporter, kind_of};
use crate::check::history::Gap;
use crate::check::log::{Fault, Side};
use crate::check::names::{Path, whereabouts};
use crate::check::plan::{Class, PathStep, Probe, Reach, Sink, Source};
use crate::graph::ProbeId;
use crate::{Finding, FindingKind, ImageLayout};

/// Among the languages of `OpSource`.
const WGSL: u32 = 10;

fn finding(kind: FindingKind, message: String) -> Finding {
    Finding {
        kind,
        message,
        variable: None,
        index: None,
        bytes: None,
        events: Vec::new(),
        count: 0,
        help: None,
    }
}

impl Reporter<'_> {
    /// Whether the module says that its source is WGSL, whose barriers have other names.
    fn is_wgsl(&self) -> bool {
        let (module, language) = (self.original, Operand::Literal(WGSL));
        module.declarations().iter().any(|it| {
            matches!(*it, Declaration::Inst(inst) if module.op(inst).opcode() == Some(Opcode::Source)
                && module.operands(inst).first() == Some(&language))
        })
    }

    /// The finding, without its events and its count.
    pub(super) fn describe(&self, fault: &Fault) -> Finding {
        match *fault {
            Fault::Bounds { probe, ref args, bytes, layout, .. } => match *self.probe(probe) {
                Probe::Bounds { variable, ref path, is_in_buffer, is_whole, .. } => {
                    self.index_outside(variable, (path, is_whole), args, is_in_buffer.then_some(bytes))
                }
                _ => self.texel_outside(self.access(probe).1, args, layout),
            },
            Fault::Use { probe, origin, .. } => self.misuse(probe, origin),
            Fault::Race { sides, gap, region, offset, bytes, layout } => self.race(sides, gap, region, (offset, bytes), layout),
            Fault::Barrier { absent, counts: [came, all], .. } => Finding {
                help: Some("every invocation of a workgroup must reach the same barrier, or none: move it out of the branch or loop, and do not return before it".into()),
                ..finding(
                    FindingKind::DivergentBarrier,
                    format!("only {came} of a workgroup's {all} invocations reach a barrier; {} does not", self.invocation(absent)),
                )
            },
        }
    }

    fn index_outside(
        &self,
        variable: Option<Value>,
        (steps, is_whole): (&[PathStep], bool),
        args: &[u32],
        size: Option<usize>,
    ) -> Finding {
        let (module, place) = (self.module, whereabouts(self.module, variable));
        let (mut path, mut indexes) = (Path::of(module, variable), args[3..].iter());
        let (mut past, mut open) = (None, None);
        for step in steps {
            match *step {
                PathStep::Member(ty, index) => path.member(module, ty, index),
                PathStep::Index { count, is_signed } => {
                    let word = indexes.next().copied().unwrap_or(0);
                    let index = if is_signed {
                        word.cast_signed().into()
                    } else {
                        i64::from(word)
                    };
                    match count {
                        Some(count) if word >= count => {
                            past = past.or(Some((index, path.to_text(), count)))
                        }
                        Some(_) => {}
                        None => open = Some(index),
                    }
                    path.index(index);
                }
            }
        }
        let (name, bytes) = (path.to_text(), u64::from(args[1])..u64::from(args[2]));
        let bytes = (size.is_some() && past.is_none() && args[2] != u32::MAX).then_some(bytes);
        let what = match is_whole {
            true => format!("`{name}`{place}"),
            false => format!("an access that goes on from `{name}`{place}"),
        };
        let message = match (&past, size, &bytes) {
            (Some((index, array, count)), ..) => {
                format!("index {index} is outside `{array}`{place}, whose length is {count}")
            }
            (_, Some(0), _) => {
                format!("{what} is in no buffer that was given, or in an empty one")
            }
            (_, Some(size), Some(bytes)) => {
                format!("{what} is at bytes {bytes:?}, outside its buffer of {size} bytes")
            }
            (_, Some(size), None) => {
                format!("{what} is outside its buffer of {size} bytes")
            }
            (_, None, _) => format!("{what} is outside what was declared or given"),
        };
        Finding {
            variable: Some(name),
            index: past.map(|it| it.0).or(open),
            bytes,
            ..finding(FindingKind::OutOfBounds, message)
        }
    }

    fn texel_outside(
        &self,
        variable: Option<Value>,
        args: &[u32],
        layout: Option<ImageLayout>,
    ) -> Finding {
        let (name, place) = (
            Path::of(self.module, variable).to_text(),
            whereabouts(self.module, variable),
        );
        let message = match (
            layout,
            &Vec::from_iter(args.iter().map(|it| it.cast_signed()))[1..],
        ) {
            (Some(layout), &[x, y, z, layer, level, sample]) => {
                let axes = layout.kind().dimensions();
                let others = [
                    ("level", level, layout.levels()),
                    ("layer", layer, layout.layers()),
                    ("sample", sample, layout.samples()),
                ];
                let size = layout
                    .level_size(level.cast_unsigned())
                    .map(|it| it.to_string());
                match others.into_iter().find(|it| it.1.cast_unsigned() >= it.2) {
                    Some((what, index, count)) => {
                        format!("{what} {index} is outside `{name}`{place}, which has {count}")
                    }
                    None => format!(
                        "texel {:?} is outside `{name}`{place}, whose size is {}",
                        &[x, y, z][..axes],
                        size[..axes].join("x")
                    ),
                }
            }
            _ => format!("`{name}`{place} is no image that was given"),
        };
        Finding {
            variable: Some(name),
            ..finding(FindingKind::OutOfBounds, message)
        }
    }

    fn misuse(&self, probe: ProbeId, origin: u32) -> Finding {
        let Probe::Use { sink, variable, .. } = *self.probe(probe) else {
            unreachable!("the probe is one of a use")
        };
        let (module, (source, detail)) = (self.module, self.source(origin));
        let own = variable
            .and_then(|it| module.name(it))
            .filter(|it| !it.is_empty());
        let block = || module.name(without_arrays(module, contents_of(module, variable?)));
        let name = own
            .or_else(block)
            .map(|it| format!(" `{it}`"))
            .unwrap_or_default();
        let target = format!("{name}{}", whereabouts(module, variable));
        let (article, indexed) = if target.is_empty() {
            ("a", "")
        } else {
            ("the", " in")
        };
        let effect = match sink {
            Sink::Branch => "decides a branch".into(),
            Sink::Address => format!("reaches an address{indexed}{target}"),
            Sink::Buffer => format!("reaches {article} buffer{target}"),
            Sink::Image => format!("reaches the image{target}"),
            Sink::Output => format!("reaches the output{target}"),
        };
        let mut unset = None;
        let subject = match source {
            Source::Unset(variable) => {
                let (path, whose) =
                    Path::of_unset(self.original, self.checker.lowered.batch, variable, detail);
                format!(
                    "`{}`{whose} has not been set, and",
                    unset.insert(path.to_text())
                )
            }
            Source::Undef => "a value that was never set".into(),
            Source::Division(_) if detail == 0 => {
                "the result of an integer division by zero".into()
            }
            Source::Division(_) => "the result of dividing the least integer by -1".into(),
            Source::Shift(_, width) if detail == Source::MOST_DETAIL => {
                format!(
                    "the result of shifting {width} bits by a negative count, or one of {detail} or more,"
                )
            }
            Source::Shift(_, width) => format!("the result of shifting {width} bits by {detail}"),
            Source::BitField(_) => {
                "the result of a bit field that passes the end of its integer".into()
            }
            Source::Conversion(_, width, is_signed) => {
                let sign = if is_signed { "a signed" } else { "an unsigned" };
                format!(
                    "a float that does not fit {sign} integer of {width} bits is converted, and the result"
                )
            }
            Source::InactiveLane(_) if detail == Source::MOST_DETAIL => {
                "a value from a lane outside the subgroup".into()
            }
            Source::InactiveLane(_) => format!("a value from lane {detail}, which is not active,"),
            Source::NotFinite(..) => "a NaN or an infinity".into(),
        };
        Finding {
            variable: unset,
            ..finding(kind_of(source), format!("{subject} {effect}"))
        }
    }

    fn race(
        &self,
        sides: [Side; 2],
        gap: Gap,
        region: u32,
        (offset, size): (u32, u8),
        layout: Option<ImageLayout>,
    ) -> Finding {
        let (module, touches) = (
            self.module,
            sides.map(|it| self.checker.plan.touch(it.touch)),
        );
        let (class, variable) = (touches[1].class, self.variable_of(sides));
        let (mut path, mut start) = (Path::of(module, variable), offset);
        if let Some(home) = touches[1].home {
            let mut ty = contents_of(module, home.variable);
            if let Some(need) = home.need.filter(|_| array_element(module, ty).is_some()) {
                path.index(region.wrapping_sub(self.checker.spans[need as usize][0]));
                ty = without_arrays(module, ty);
            }
            start = offset.wrapping_sub(home.start);
            path.descend(module, self.checker.lowered.batch, ty, home.spacing, start);
        }
        let (name, place) = (path.to_text(), whereabouts(module, variable));
        let bytes = u64::from(start)..u64::from(start) + u64::from(size);
        let what = match layout {
            Some(layout) => {
                let (texel, [width, height, depth]) =
                    (offset / 4 / layout.samples(), layout.size());
                let at = [
                    texel % width,
                    texel / width % height,
                    texel / width / height % depth,
                ];
                format!(
                    "texel {:?} of `{name}`{place}",
                    &at[..layout.kind().dimensions()]
                )
            }
            None => format!("`{name}`{place}, at bytes {bytes:?},"),
        };
        let actions = match sides.map(|it| it.writes) {
            [true, true] => "written by two invocations",
            _ => "written by one invocation and read by another",
        };
        let help = match (gap, class) {
            (Gap::NarrowScope, _) => "the scope of each atomic must hold both invocations",
            (Gap::Incoherent, _) => {
                "the two are synchronized, but other workgroups see only memory that is declared `coherent`"
            }
            (Gap::Unordered(Reach::Device), _) => {
                "no barrier orders workgroups or fragments: give each its own memory, use atomics or two dispatches, or release and acquire a flag"
            }
            (_, Class::Workgroup) if self.is_wgsl() => {
                "put `workgroupBarrier()` between the two; being in one subgroup orders nothing"
            }
            (_, Class::Buffer) if self.is_wgsl() => {
                "put `storageBarrier()` between the two; `workgroupBarrier()` orders only workgroup memory"
            }
            (_, Class::Image) if self.is_wgsl() => {
                "put `textureBarrier()` between the two; `workgroupBarrier()` orders only workgroup memory"
            }
            (_, Class::Workgroup) => {
                "put `barrier()` between the two; being in one subgroup orders nothing"
            }
            (_, Class::Buffer) => {
                "put `memoryBarrierBuffer(); barrier();` between the two; `barrier()` alone orders only workgroup memory"
            }
            (_, Class::Image) => {
                "put `memoryBarrierImage(); barrier();` between the two; `barrier()` alone orders only workgroup memory"
            }
        };
        Finding {
            variable: Some(name),
            bytes: layout.is_none().then_some(bytes),
            help: Some(help.into()),
            ..finding(
                FindingKind::DataRace,
                format!("{what} is {actions}, in no fixed order"),
            )
        }
    }
}
