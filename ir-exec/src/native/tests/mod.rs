//! Graphs that are built by hand, and run as native code and on the interpreter.
#![allow(unsafe_code)]

mod accesses;
mod operations;

use crate::batch::{Batch, Grouping, Stage};
use crate::executable::Executable;
use crate::graph::{Access, Analysis, Builder, Input, Label, Level, Lockstep, Op, Shape, Word};
use crate::lower::{Loops, Lowered};
use crate::machine::{Build, regions};
use crate::runner::Setting;
use crate::{Backend, Resource};

/// Two gangs.
const LANES: u32 = 64;

struct Random(u64);

impl Random {
    fn word(&mut self) -> u32 {
        self.0 = self.0.wrapping_mul(0x5851_F42D_4C95_7F2D).wrapping_add(1);
        ((self.0 ^ self.0 >> 29).wrapping_mul(0xBF58_476D_1CE4_E5B9) >> 32) as u32
    }

    fn below(&mut self, end: u32) -> u32 {
        self.word() % end
    }

    fn pick<T: Copy>(&mut self, all: &[T]) -> T {
        all[self.below(all.len() as u32) as usize]
    }
}

/// Bytes that touch a page which may be neither read nor written.
struct Guarded {
    pages: memmap2::MmapMut,
    range: std::ops::Range<usize>,
}

impl Guarded {
    fn new(bytes: &[u8], is_at_end: bool) -> Self {
        const PAGE: usize = 4096;
        let end = PAGE + bytes.len().next_multiple_of(PAGE);
        let mut pages = memmap2::MmapMut::map_anon(end + PAGE).unwrap();
        let range = if is_at_end {
            end - bytes.len()..end
        } else {
            PAGE..PAGE + bytes.len()
        };
        pages[range.clone()].copy_from_slice(bytes);
        for guard in [0, end] {
            // SAFETY: the page is part of the map, and nothing is meant to touch it.
            let status = unsafe {
                libc::mprotect(pages.as_mut_ptr().add(guard).cast(), PAGE, libc::PROT_NONE)
            };
            assert_eq!(status, 0);
        }
        Self { pages, range }
    }
}

/// The buffer of this number.
fn buffer(b: &Builder, number: u32) -> Word {
    b.input(
        Input::FirstRegion(number),
        Level::SETUP,
        Shape::Uniform,
        u32::MAX,
    )
}

fn lane(b: &Builder) -> Word {
    b.input(Input::LaneInGroup, Level::SETUP, Shape::Step(1), LANES - 1)
}

fn workgroup(b: &Builder) -> Word {
    b.input(Input::Place(0), Level::BATCH, Shape::Uniform, u32::MAX)
}

/// Word `column` of row `row`, in a buffer with `columns` words to a row.
fn cell(b: &Builder, number: u32, row: Word, [column, columns]: [u32; 2]) -> (Access, [Word; 3]) {
    let access = Access {
        offset: 4 * column,
        scale: 4 * columns,
        limit: u32::MAX / (4 * columns),
        bytes: 4,
    };
    (access, [buffer(b, number), b.constant(0), row])
}

fn read(b: &Builder, number: u32, row: Word, column: [u32; 2]) -> Word {
    let (access, args) = cell(b, number, row, column);
    b.effect(Op::Load(access), &args, 1)[0]
}

fn write(b: &Builder, number: u32, row: Word, column: [u32; 2], value: Word) {
    let (access, [region, base, index]) = cell(b, number, row, column);
    b.effect(Op::Store(access), &[region, base, index, value], 0);
}

/// The buffers after a run of so many workgroups.
fn run(
    backend: Backend,
    groups: u32,
    buffers: &[Vec<u8>],
    is_at_end: bool,
    build: &dyn Fn(&Builder),
) -> Vec<Vec<u8>> {
    let lockstep = if backend == Backend::Interpreter {
        Lockstep::Batch
    } else {
        Lockstep::Block
    };
    let b = Builder::new(lockstep);
    build(&b);
    b.jump(Label::END, None, &[]);
    let graph = b.finish();
    let stage = Stage::Compute {
        size: [LANES, 1, 1],
        stride: LANES,
        quads: None,
    };
    let batch = Batch::new(
        stage,
        Grouping {
            lockstep,
            subgroup_size: 32,
            unit_lanes: None,
        },
        0,
        0,
    )
    .unwrap()
    .narrowed();
    let lowered = Lowered {
        batch,
        needs: Vec::new(),
        tables: Vec::new(),
        loops: Loops::default(),
        probes: Vec::new(),
        checks: None,
    };
    let executable = Executable::of(
        (&graph, &Analysis::of(&graph), lowered),
        backend,
        Build::Portable,
    )
    .unwrap();

    let mut guarded = Vec::from_iter(buffers.iter().map(|it| Guarded::new(it, is_at_end)));
    let mut resources = vec![Resource::NONE; regions::FIRST_BUFFER as usize];
    resources.extend(
        guarded
            .iter_mut()
            .map(|it| Resource::buffer(&mut it.pages[it.range.clone()])),
    );
    let spans = (regions::FIRST_BUFFER..)
        .map(|it| [it, 1])
        .take(buffers.len())
        .collect();
    let (setting, mut memory) = (
        Setting {
            extent: [groups, 1, 1],
            resources,
            spans,
            observer: None,
        },
        vec![0; Executable::memory_bytes(batch)],
    );
    let mut runner = executable.runner(batch, &setting, &mut memory);
    for unit in 0..groups.into() {
        runner.begin(unit..unit + 1);
        assert!(runner.resume(u64::MAX).is_none());
    }
    drop(runner);
    guarded
        .iter()
        .map(|it| it.pages[it.range.clone()].to_vec())
        .collect()
}

fn native_backends() -> [Backend; 2] {
    assert!(
        Backend::Native.is_available(),
        "these tests need a processor with AVX2"
    );
    [Backend::Native, Backend::NativeAvx2]
}

fn words(bytes: &[u8]) -> Vec<u32> {
    bytes
        .as_chunks()
        .0
        .iter()
        .map(|&it| u32::from_le_bytes(it))
        .collect()
}

fn bytes(words: impl IntoIterator<Item = u32>) -> Vec<u8> {
    words.into_iter().flat_map(u32::to_le_bytes).collect()
}
