//! Puts the inputs end to end, and makes one of what they declare alike.
//!
//! Types and constants become one if their names agree too, so that a `Light` stays apart from a
//! `Material` of the same shape. The parts of a shared resource become one whatever their names.

use ir_core::hash::{FastMap, FastSet};
use ir_core::{AnnotationKind, Declaration, Decoration, Module, Opcode, Operand, Type, TypeKind};

use super::twins::{DEPTH, Likeness, Node, Twins};
use super::{Input, LinkOptions, RenamedResource, resources};
use crate::edit::{decoration_of, result};

/// Looks at neither names nor depth, which Vulkan ignores in an image's type.
struct Shape;

impl Likeness for Shape {
    fn namesake(&self, _: Node) -> Option<Node> {
        None
    }

    fn minds_depth(&self) -> bool {
        false
    }
}

/// Sets of declarations that must become one, each known by its oldest.
#[derive(Default)]
struct Unions(FastMap<Node, Node>);

impl Unions {
    fn oldest(&self, mut node: Node) -> Node {
        while let Some(&older) = self.0.get(&node) {
            node = older;
        }
        node
    }

    /// Joins two types of one shape, and all their parts.
    fn join(&mut self, module: &Module, a: Type, b: Type) {
        let mut pending = vec![(Node::Type(a), Node::Type(b))];
        while let Some((a, b)) = pending.pop() {
            let (a, b) = (self.oldest(a), self.oldest(b));
            if a != b {
                self.0.insert(a.max(b), a.min(b));
                pending.extend(a.parts(module).into_iter().zip(b.parts(module)));
            }
        }
    }
}

impl Likeness for Unions {
    fn namesake(&self, node: Node) -> Option<Node> {
        Some(self.oldest(node))
    }

    fn minds_depth(&self) -> bool {
        true
    }
}

pub(super) fn merge(inputs: Vec<Input>, options: &LinkOptions) -> (Module, Vec<RenamedResource>) {
    let is_in_pipeline = resources::members_of_sole_pipeline(&inputs);
    let mut modules = inputs.into_iter().map(|it| it.module);
    let mut module = modules.next().expect("there is an input");
    let mut starts = Vec::new();
    for other in modules {
        starts.push(module.value_count());
        module.append(&other);
        for &capability in other.capabilities() {
            module.require_capability(capability);
        }
        for &extension in other.extensions() {
            module.require_extension(&other.text(extension));
        }
    }
    let shapes = Twins::find(&module, &Shape);
    let shared = resources::shared(&module, &shapes, &starts, &is_in_pipeline, options);
    let renamed = resources::renamed(&module, &shared, &starts);
    let mut unions = Unions::default();
    for &(variable, twin) in &shared {
        unions.join(&module, module.type_of(variable), module.type_of(twin));
    }
    agree_on_depth(&mut module, &unions);
    let mut twins = Twins::find(&module, &unions);
    for (variable, twin) in shared {
        twins.add(variable, twin);
    }
    keep_precision(&mut module, &twins);
    module.redirect(|it| twins.of_type(it), |it| twins.of_value(it));
    list_once(&mut module, &twins);
    // A logical copy must change the type.
    for inst in Vec::from_iter(module.walk_functions()) {
        if module.op(inst) == Opcode::CopyLogical.into()
            && let source = module.arg(inst, 0)
            && module.type_of(source) == module.type_of(result(&module, inst))
        {
            module.rewrite(inst, Opcode::CopyObject, &[source.into()]);
        }
    }
    (module, renamed)
}

/// Image types that must become one, and differ on whether they hold depth, no longer say.
fn agree_on_depth(module: &mut Module, unions: &Unions) {
    const UNKNOWN: Operand = Operand::Literal(2);
    let images = (module.all_types()).filter(|&it| module.type_kind(it) == TypeKind::Image);
    let images = Vec::from_iter(images.map(|it| (it, unions.oldest(Node::Type(it)))));
    let disputed = images.iter().filter(|&&(image, oldest)| {
        let depth = |ty| module.type_operands(ty)[DEPTH];
        matches!(oldest, Node::Type(oldest) if depth(oldest) != depth(image))
    });
    let disputed = FastSet::from_iter(disputed.map(|it| it.1));
    for (image, _) in images.into_iter().filter(|it| disputed.contains(&it.1)) {
        let mut operands = module.type_operands(image).to_vec();
        operands[DEPTH] = UNKNOWN;
        module.redefine_type(image, Opcode::TypeImage, &operands);
    }
}

/// What stands for several has a relaxed precision only where all of them have.
fn keep_precision(module: &mut Module, twins: &Twins) {
    let relaxed = Decoration::RelaxedPrecision;
    for (old, new) in twins.replaced() {
        let annotations = module.annotations(old.annotated()).iter();
        let allowed = annotations.filter(|it| decoration_of(it) == Some(relaxed));
        let allowed = FastSet::from_iter(allowed.map(|it| it.member()));
        module.retain_annotations(new.annotated(), |it| {
            it.kind() != AnnotationKind::Decoration(relaxed) || allowed.contains(&it.member())
        });
    }
}

/// Lists what stands for each declaration, at the first place where any of them was listed.
fn list_once(module: &mut Module, twins: &Twins) {
    let declarations = module.declarations().to_vec();
    module.retain_declarations(|_, _| false);
    let mut listed = FastSet::default();
    for declaration in declarations {
        let twin = match declaration {
            Declaration::Type(ty) => Declaration::Type(twins.of_type(ty)),
            Declaration::ForwardPointer(ty) => Declaration::ForwardPointer(twins.of_type(ty)),
            Declaration::Inst(inst) => {
                let value = module.result(inst).map(|it| twins.of_value(it));
                Declaration::Inst(value.and_then(|it| module.def_inst(it)).unwrap_or(inst))
            }
        };
        let comes_late = matches!(twin, Declaration::ForwardPointer(ty)
            if listed.contains(&Declaration::Type(ty)));
        if !comes_late && listed.insert(twin) {
            module.list(twin);
        }
    }
}
