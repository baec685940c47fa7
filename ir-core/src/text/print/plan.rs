//! Decides how each type, value and function is spelled, and which lines declare them.

use super::survey::Survey;
use crate::hash::FastMap;
use crate::{
    Annotated, AnnotationKind, Block, Construct, ConstructKind, Declaration, Function, IdMap,
    Module, Step, Symbol, Type, Value,
};

/// A longer name is given once, as an attribute, and not at every use.
const HANDLE_BYTES: usize = 96;

/// How something is written where it is used.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) enum Spelling {
    /// Nothing that is printed defines it, so the module is invalid.
    #[default]
    Undefined,
    /// In place, with this many parts.
    Inline(u8),
    /// By a number.
    Number(u32),
    /// By its name, which this many things have had so far.
    Name(Symbol, u32),
}

/// One entry of the declarations.
#[derive(Clone, Copy)]
pub(super) struct Line {
    pub(super) declaration: Declaration,
    pub(super) is_listed: bool,
}

#[derive(Default)]
pub(super) struct Plan {
    pub(super) lines: Vec<Line>,
    pub(super) types: IdMap<Type, Spelling>,
    pub(super) values: IdMap<Value, Spelling>,
    pub(super) functions: IdMap<Function, Spelling>,
    pub(super) blocks: IdMap<Block, u32>,
    pub(super) constructs: IdMap<Construct, u32>,
}

impl Plan {
    pub(super) fn new(module: &Module) -> Self {
        let mut plan = Survey::new(module).run();
        plan.name_everything(module);
        plan
    }

    fn name_everything(&mut self, module: &Module) {
        let (mut type_names, mut names) = (Namer::new(module), Namer::new(module));
        let (mut types, mut globals, mut locals) = (0, 0, 0);
        let mut entry_names = IdMap::<Function, Option<Symbol>>::new();
        for entry in module.entry_points().iter().rev() {
            entry_names[entry.function] = Some(entry.name);
        }
        // Functions choose first, so that no declaration changes what they are called.
        for &function in module.functions() {
            let name = first_name(module, function.into()).or(entry_names[function]);
            self.functions[function] = names.claim(name).unwrap_or_default();
        }
        for line in &self.lines {
            let (slot, target, namer, count) = match line.declaration {
                Declaration::Type(ty) => {
                    (&mut self.types[ty], ty.into(), &mut type_names, &mut types)
                }
                Declaration::Inst(inst) => match module.result(inst) {
                    Some(value) => (
                        &mut self.values[value],
                        value.into(),
                        &mut names,
                        &mut globals,
                    ),
                    None => continue,
                },
                Declaration::ForwardPointer(_) => continue,
            };
            if *slot == Spelling::Undefined {
                let name = namer.claim(first_name(module, target));
                *slot = name.unwrap_or_else(|| Spelling::Number(next(count)));
            }
        }

        let (mut blocks, mut ifs, mut loops, mut switches) = (0, 0, 0, 0);
        for &function in module.functions() {
            let number = next(&mut locals);
            if self.functions[function] == Spelling::Undefined {
                self.functions[function] = Spelling::Number(number);
            }
            let mut define = |values: &[Value]| {
                for &value in values {
                    let number = Spelling::Number(next(&mut locals));
                    let name = names.claim(first_name(module, value.into()));
                    self.values[value] = name.unwrap_or(number);
                }
            };
            define(function.params(module));
            let Some(body) = function.body(module) else {
                continue;
            };
            self.blocks[body] = next(&mut blocks);
            for step in module.steps(body) {
                match step {
                    Step::Enter(block) => define(module.block_params(block)),
                    Step::Inst(inst) => {
                        define(module.results(inst));
                        let Some(construct) = module.op(inst).construct() else {
                            continue;
                        };
                        self.constructs[construct] = next(match construct.kind(module) {
                            ConstructKind::If(_) => &mut ifs,
                            ConstructKind::Loop(_) => &mut loops,
                            ConstructKind::Switch(_) => &mut switches,
                        });
                        for &block in construct.blocks(module) {
                            self.blocks[block] = next(&mut blocks);
                        }
                    }
                    Step::Leave(_) | Step::End(_) => {}
                }
            }
        }
    }
}

fn next(count: &mut u32) -> u32 {
    *count += 1;
    *count
}

pub(super) fn first_name(module: &Module, target: Annotated) -> Option<Symbol> {
    let mut annotations = module.annotations(target).iter();
    annotations.find_map(|it| match it.kind() {
        AnnotationKind::Name(name) if it.member().is_none() => Some(name),
        _ => None,
    })
}

/// Tells apart the things of one namespace that have the same name.
struct Namer<'m> {
    module: &'m Module,
    uses: FastMap<&'m [u8], u32>,
}

impl<'m> Namer<'m> {
    fn new(module: &'m Module) -> Self {
        let uses = FastMap::default();
        Self { module, uses }
    }

    fn claim(&mut self, name: Option<Symbol>) -> Option<Spelling> {
        let (name, bytes) = (name?, self.module.bytes(name?));
        (1..=HANDLE_BYTES)
            .contains(&bytes.len())
            .then(|| Spelling::Name(name, next(self.uses.entry(bytes).or_default())))
    }
}
