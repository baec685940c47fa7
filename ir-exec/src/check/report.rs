//! Turns the faults of a run into findings: one for each thing to mend, in words.

use ir_core::conventions::{array_element, contents_of, without_arrays};
use ir_core::hash::{FastMap, FastSet};
use ir_core::{Inst, Module, Value};

use super::frames::Frames;
use super::history::Gap;
use super::log::{Fault, Log, Side};
use super::names::{Path, whereabouts};
use super::order::Id;
use super::plan::{Action, Class, PathStep, Probe, Reach, Sink, SiteId, Source};
use super::{Checker, Event, Finding, FindingKind};
use crate::graph::ProbeId;
use crate::{ImageLayout, Invocation, limits, watch};

/// The most events in a finding.
const MOST_EVENTS: usize = 5;

/// A source line, or an instruction that has none.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Line<'m> {
    Source(&'m [u8], u32),
    Inst(Option<Inst>),
}

/// What one edit would mend.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Cause<'m> {
    Unset(Value),
    At(FindingKind, Line<'m>, Option<Value>),
}

pub(super) struct Reporter<'a> {
    checker: &'a Checker<'a>,
    /// The module that ran. It has all the types and global variables of the original.
    module: &'a Module,
    original: &'a Module,
}

/// An event whose frames are still to be looked up.
type Mention = (String, Option<Id>, SiteId);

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

fn verb(writes: bool) -> &'static str {
    if writes { "written" } else { "read" }
}

impl<'a> Reporter<'a> {
    pub(super) fn new(checker: &'a Checker<'a>, module: &'a Module, original: &'a Module) -> Self {
        Self {
            checker,
            module,
            original,
        }
    }

    pub(super) fn findings(&self, log: &Log) -> Vec<Finding> {
        // What is read too soon may well be unset, and that is no second fault.
        let raced = log.faults.iter().filter_map(|(fault, _)| match fault {
            Fault::Race { sides, .. } => self.variable_of(*sides).map(Cause::Unset),
            _ => None,
        });
        let raced = FastSet::from_iter(raced);
        let (mut all, mut places) = (Vec::<(Finding, Vec<Mention>)>::new(), FastMap::default());
        let mut by_element = FastMap::default();
        for (fault, count) in &log.faults {
            let mut cause = self.cause(fault);
            // One bad index is one fault, on however many lines it is used.
            if let Fault::Bounds {
                probe,
                invocation,
                args,
                ..
            } = fault
            {
                cause = *by_element
                    .entry((self.access(*probe).1, invocation, args))
                    .or_insert(cause);
            }
            if raced.contains(&cause)
                || all.len() == limits::FINDINGS && !places.contains_key(&cause)
            {
                continue;
            }
            let mentions = self.mentions(fault);
            let place = *places.entry(cause).or_insert_with(|| {
                all.push((self.describe(fault), mentions.clone()));
                all.len() - 1
            });
            let (finding, known) = &mut all[place];
            finding.count += count;
            for (action, invocation, site) in mentions {
                if known.len() < MOST_EVENTS
                    && known.iter().all(|it| self.line(it.2) != self.line(site))
                {
                    known.push((format!("also {action}"), invocation, site));
                }
            }
        }
        if all.is_empty() {
            return Vec::new();
        }
        let frames = Frames::new(self.original);
        let event = |(action, invocation, site): Mention| Event {
            action,
            invocation: invocation.map(|it| self.invocation(it)),
            frames: self.chain(site).iter().map(|&it| frames.of(it)).collect(),
        };
        let complete = |(finding, mentions): (Finding, Vec<Mention>)| Finding {
            events: mentions.into_iter().map(event).collect(),
            ..finding
        };
        all.into_iter().map(complete).collect()
    }

    fn probe(&self, id: ProbeId) -> &'a Probe {
        match &self.checker.lowered.probes[id.index()] {
            watch::Probe::Check(probe) => probe,
            watch::Probe::Print(_) => unreachable!("printing is no fault"),
        }
    }

    fn chain(&self, site: SiteId) -> &'a [Inst] {
        &self.checker.plan.sites[site.0 as usize]
    }

    fn line(&self, site: SiteId) -> Line<'a> {
        let (module, inst) = (self.original, self.chain(site).first().copied());
        let line = inst.and_then(|it| module.source_line(module.location(it)?));
        line.map_or(Line::Inst(inst), |it| {
            Line::Source(module.bytes(it.file), it.line)
        })
    }

    fn invocation(&self, id: Id) -> Invocation {
        let bits = self.checker.numbering.unit_bits;
        let lane = (id & !(u64::MAX << bits)) as u32;
        (self.checker.lowered.batch).invocation(self.checker.extent, id >> bits, lane)
    }

    fn variable_of(&self, sides: [Side; 2]) -> Option<Value> {
        let mut homes = sides
            .iter()
            .rev()
            .filter_map(|it| self.checker.plan.touch(it.touch).home);
        homes.next().map(|it| it.variable)
    }

    fn source(&self, origin: u32) -> (Source, u32) {
        self.checker
            .plan
            .source_of(origin)
            .unwrap_or((Source::Undef, 0))
    }

    fn cause(&self, fault: &Fault) -> Cause<'a> {
        // Each inlined call has its own copy of a local variable.
        let global = |variable: Option<Value>| variable.filter(|&it| self.module.is_global(it));
        let (kind, site, variable) = match *fault {
            Fault::Bounds { probe, .. } => {
                let (site, variable, _) = self.access(probe);
                (FindingKind::OutOfBounds, site, global(variable))
            }
            Fault::Barrier { site, .. } => (FindingKind::DivergentBarrier, site, None),
            Fault::Race { sides, .. } => {
                let writers = sides.iter().filter(|it| it.writes).map(|it| it.touch.0);
                let first = &self.checker.plan.touches[writers.min().unwrap_or(0) as usize];
                (FindingKind::DataRace, first.site, self.variable_of(sides))
            }
            Fault::Use { site, origin, .. } => match self.source(origin).0 {
                Source::Unset(variable) => return Cause::Unset(variable),
                source => (
                    kind_of(source),
                    made_at(source).map_or(site, |it| it.1),
                    None,
                ),
            },
        };
        Cause::At(kind, self.line(site), variable)
    }

    /// The site and variable of a probe of bounds, and whether it writes.
    fn access(&self, probe: ProbeId) -> (SiteId, Option<Value>, bool) {
        match *self.probe(probe) {
            Probe::Bounds {
                site,
                variable,
                writes,
                ..
            }
            | Probe::Texel {
                site,
                variable,
                writes,
            } => (site, variable, writes),
            _ => unreachable!("the probe is one of bounds"),
        }
    }

    fn mentions(&self, fault: &Fault) -> Vec<Mention> {
        match *fault {
            Fault::Bounds {
                probe, invocation, ..
            } => {
                let (site, _, writes) = self.access(probe);
                vec![(verb(writes).into(), Some(invocation), site)]
            }
            Fault::Barrier { site, present, .. } => vec![("reached".into(), Some(present), site)],
            Fault::Race { sides, .. } => Vec::from_iter(sides.map(|side| {
                let touch = self.checker.plan.touch(side.touch);
                let manner = if matches!(touch.action, Action::Atomic { .. }) {
                    " atomically"
                } else {
                    ""
                };
                (
                    format!("{}{manner}", verb(side.writes)),
                    Some(side.invocation),
                    touch.site,
                )
            })),
            Fault::Use {
                site,
                invocation,
                origin,
                ..
            } => {
                let made = made_at(self.source(origin).0)
                    .map(|(action, site)| (action.into(), None, site));
                [("used".into(), Some(invocation), site)]
                    .into_iter()
                    .chain(made)
                    .collect()
            }
        }
    }

    fn describe(&self, fault: &Fault) -> Finding {
        match *fault {
            Fault::Bounds { probe, ref args, bytes, layout, .. } => match *self.probe(probe) {
                Probe::Bounds { variable, ref path, is_in_buffer, .. } => {
                    self.index_outside(variable, path, args, is_in_buffer.then_some(bytes))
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
        steps: &[PathStep],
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
        let message = match (&past, size, &bytes) {
            (Some((index, array, count)), ..) => {
                format!("index {index} is outside `{array}`{place}, whose length is {count}")
            }
            (_, Some(0), _) => {
                format!("`{name}`{place} is in no buffer that was given, or in an empty one")
            }
            (_, Some(size), Some(bytes)) => {
                format!("`{name}`{place} is at bytes {bytes:?}, outside its buffer of {size} bytes")
            }
            (_, Some(size), None) => {
                format!("`{name}`{place} is outside its buffer of {size} bytes")
            }
            (_, None, _) => format!("`{name}`{place} is outside what was declared or given"),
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
                    "`{}`{whose} is read before it is set, and",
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

fn kind_of(source: Source) -> FindingKind {
    match source {
        Source::Unset(_) | Source::Undef => FindingKind::Uninitialized,
        Source::Division(_) | Source::Shift(..) | Source::BitField(_) | Source::Conversion(..) => {
            FindingKind::UndefinedResult
        }
        Source::InactiveLane(_) => FindingKind::InactiveLane,
        Source::NotFinite(..) => FindingKind::Nan,
    }
}

/// What an instruction did to be a source, and which it was.
fn made_at(source: Source) -> Option<(&'static str, SiteId)> {
    match source {
        Source::Unset(_) | Source::Undef => None,
        Source::Division(site) => Some(("divided", site)),
        Source::Shift(site, _) => Some(("shifted", site)),
        Source::Conversion(site, ..) => Some(("converted", site)),
        Source::InactiveLane(site) => Some(("shuffled", site)),
        Source::NotFinite(site, true) => Some(("first read", site)),
        Source::BitField(site) | Source::NotFinite(site, false) => Some(("made", site)),
    }
}
