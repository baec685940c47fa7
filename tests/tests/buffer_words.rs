//! The passes that lay buffers out as words leave the same bytes, and add no race.
//!
//! Each WGSL case whose name starts with `words-` runs on the executor with checks, before and after.

use std::fs;
use std::path::Path;

use ir_core::{
    AnnotationKind, Builder, BuiltIn, Decoration, ExecutionModel, Module, Operand, Scalar,
    ScalarKind, StorageClass, Type, Version,
};
use ir_exec::{Bindings, Checks, CompileOptions, Program, Resource};
use ir_passes::Pass;

const BINDINGS: u32 = 3;
const ELEMENTS: u32 = 2;

/// Each half of each word is a finite `f16`, so the word is a finite `f32`.
fn noise(seed: u32) -> Vec<u32> {
    let word = |index: u32| (index + 300 * seed).wrapping_mul(0x9E37_79B9) & 0xBFFF_BFFF;
    Vec::from_iter((1..=256).map(word))
}

fn run(module: &Module) -> Result<Vec<Vec<u32>>, ir_exec::Error> {
    let options = CompileOptions::default().with_checks(Checks::Faults);
    let (mut buffers, pushed) = (
        Vec::from_iter((0..BINDINGS * ELEMENTS).map(noise)),
        noise(9),
    );
    let mut bindings = Bindings::new().push_constants(&pushed[..16]);
    for (binding, elements) in (0..).zip(buffers.chunks_mut(ELEMENTS as usize)) {
        let elements = elements.iter_mut().map(|it| Resource::buffer(it));
        bindings = bindings.bind_array(0, binding, elements);
    }
    Program::compile_with(module, &options)?.dispatch([1, 1, 1], &bindings)?;
    Ok(buffers)
}

fn cases() -> Vec<(String, Module)> {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("cases/wgsl");
    let names = fs::read_dir(&folder)
        .unwrap()
        .map(|it| it.unwrap().file_name());
    let names = names.map(|it| it.into_string().unwrap());
    Vec::from_iter(names.filter(|it| it.starts_with("words-")).map(|name| {
        let module = if name.ends_with(".spvasm") {
            let words = spirv_syntax::assemble(&fs::read_to_string(folder.join(&name)).unwrap());
            spirv_reader::read(&words.unwrap()).unwrap()
        } else {
            let stored = fs::read_to_string(folder.join(format!("stored/{name}.shir")));
            ir_core::parse(&stored.unwrap()).unwrap()
        };
        (name, module)
    }))
}

#[test]
fn each_case_keeps_its_bytes_and_has_no_race() {
    let mut cases = cases();
    cases.retain(|(_, it)| it.entry_points()[0].stage == ExecutionModel::GLCompute);
    assert!(cases.len() >= 10);
    for (name, original) in cases {
        let expected = run(&original).unwrap_or_else(|it| panic!("{name}: {it}"));
        for passes in [
            &["merge-buffer-views", "index-pointers", "widen-integers"][..],
            &[
                "optimize",
                "merge-buffer-views",
                "index-pointers",
                "widen-integers",
            ],
            &[
                "merge-buffer-views",
                "widen-integers=8",
                "widen-integers",
                "index-pointers",
            ],
        ] {
            let mut module = original.clone();
            for pass in passes {
                pass.parse::<Pass>().unwrap().run(&mut module).unwrap();
                ir_core::validate(&module).unwrap_or_else(|it| panic!("{name}, {pass}: {it}"));
                let found = run(&module).unwrap_or_else(|it| panic!("{name}, {pass}: {it}"));
                assert!(
                    found == expected,
                    "{name} differs after {pass} of {passes:?}"
                );
            }
            let text = module.to_string();
            assert_ne!(text, original.to_string(), "{name}");
            for gone in [
                ":u8",
                ":i8",
                ":u16",
                ":i16",
                "<u8>",
                "<i8>",
                "ptr_access_chain",
            ] {
                assert!(
                    !text.contains(gone),
                    "{name} still has {gone} after {passes:?}"
                );
            }
        }
    }
}

/// Makes up types with odd layouts, and code that copies their parts.
struct Generator(u64);

/// A type, its size and its alignment.
type Laid = (Type, u32, u32);

impl Generator {
    fn below(&mut self, bound: u32) -> u32 {
        self.0 = self.0.wrapping_mul(0x5851_F42D_4C95_7F2D).wrapping_add(1);
        (self.0 >> 33) as u32 % bound
    }

    fn ty(&mut self, module: &mut Module, depth: u32) -> Laid {
        match self.below(if depth == 0 { 1 } else { 4 }) {
            0 | 1 => {
                let kinds = [ScalarKind::Uint, ScalarKind::Sint, ScalarKind::Float];
                let (kind, count) = (kinds[self.below(3) as usize], 1 + self.below(4));
                let bytes = (1 << self.below(3)).max(if kind == ScalarKind::Float { 2 } else { 1 });
                let scalar = Scalar {
                    kind,
                    width: 8 * bytes as u8,
                };
                (
                    module.numeric_type(scalar, count as u16),
                    bytes * count,
                    bytes,
                )
            }
            2 => {
                let (element, size, align) = self.ty(module, depth - 1);
                let stride = self.place(size, align);
                let count =
                    if stride <= 4 { [2, 3, 40] } else { [1, 2, 3] }[self.below(3) as usize];
                let length = module.value(count);
                (
                    module.array_type(element, length, Some(stride)),
                    stride * count,
                    align,
                )
            }
            _ => self.structure(module, depth),
        }
    }

    /// Where something goes that follows `end`: most often at once.
    fn place(&mut self, end: u32, align: u32) -> u32 {
        end.next_multiple_of([1, 1, 4, 16][self.below(4) as usize].max(align))
    }

    fn structure(&mut self, module: &mut Module, depth: u32) -> Laid {
        let members = Vec::from_iter((0..=self.below(4)).map(|_| self.ty(module, depth - 1)));
        let ty = module.struct_type(&Vec::from_iter(members.iter().map(|it| it.0)));
        let (mut end, mut most) = (0, 1);
        for (index, (_, size, align)) in (0..).zip(members) {
            let offset = self.place(end, align);
            let kind = AnnotationKind::Decoration(Decoration::Offset);
            module.annotate(ty, Some(index), kind, &[Operand::Literal(offset)]);
            (end, most) = (offset + size, align.max(most));
        }
        (ty, end.next_multiple_of(most), most)
    }

    /// Copies parts from binding 0 to binding 1, through one or two views of each.
    fn module(&mut self) -> Module {
        let mut module = Module::new(Version::V1_3);
        let mut b = Builder::compute(&mut module, "main", [1, 1, 1]);
        let zero = b.builtin_input(BuiltIn::LocalInvocationIndex, Scalar::U32);
        let source = [StorageClass::StorageBuffer, StorageClass::Uniform][self.below(2) as usize];
        for _ in 0..=self.below(2) {
            let mut blocks = std::iter::repeat_with(|| self.structure(&mut b, 3));
            let (block, ..) = blocks.find(|it| it.1 <= 1024).unwrap();
            b.decorate(block, Decoration::Block, &[]);
            let [from, to] = [(source, 0), (StorageClass::StorageBuffer, 1)].map(|(class, at)| {
                let variable = b.add_variable(class, block);
                b.decorate(variable, Decoration::DescriptorSet, &[0]);
                b.decorate(variable, Decoration::Binding, &[at]);
                variable
            });
            for _ in 0..4 {
                let (mut ty, mut pointers) = (block, [from, to]);
                while let Some(count) = b.part_count(ty).filter(|_| self.below(6) > 0) {
                    let (member, is_struct) = (self.below(count as u32), b.members(ty).count() > 0);
                    pointers = pointers.map(|base| {
                        let index = match (is_struct, self.below(count as u32)) {
                            (true, _) => b.value(member),
                            (false, index) if self.below(3) == 0 => b.value(index),
                            (false, index) => b.add(zero, index),
                        };
                        b.access(base, index)
                    });
                    ty = b.part_type(ty, member).unwrap();
                }
                let value = b.load(pointers[0]);
                b.store(pointers[1], value);
            }
        }
        module.complete_interfaces();
        module
    }
}

#[test]
fn made_up_layouts_keep_their_bytes() {
    for seed in 0..200 {
        let original = Generator(seed).module();
        ir_core::validate(&original).unwrap();
        let mut module = original.clone();
        ir_passes::merge_buffer_views(&mut module).unwrap();
        ir_passes::widen_integers(&mut module, &Default::default()).unwrap();
        ir_core::validate(&module).unwrap();
        assert!(
            run(&module).unwrap() == run(&original).unwrap(),
            "seed {seed}:\n{original}"
        );
        let output = wgsl_writer::write(&module).unwrap_or_else(|it| panic!("seed {seed}: {it}"));
        if !output.text().contains("uniform_buffer_standard_layout") {
            tests::wgsl::naga_accepts(output.text())
                .unwrap_or_else(|it| panic!("seed {seed}: {it}"));
        }
    }
}
