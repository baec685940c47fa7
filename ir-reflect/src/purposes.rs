//! Finds the sampled images that a decoration gives a descriptor type of their own.

use ir_core::conventions::Roots;
use ir_core::hash::FastMap;
use ir_core::{AnnotationKind, Decoration, InstKind, Module, Value};

use crate::DescriptorKind;

/// The kind of each such variable. glslang decorates the pointer that the image is loaded through,
/// which may be an element of an array, or a parameter.
pub(crate) fn of_images(module: &Module) -> FastMap<Value, DescriptorKind> {
    let kind_of = |value| {
        let mut annotations = module.annotations(value).iter();
        annotations.find_map(|it| match it.kind() {
            AnnotationKind::Decoration(Decoration::WeightTextureQCOM) => {
                Some((value, DescriptorKind::SampleWeightImage))
            }
            AnnotationKind::Decoration(Decoration::BlockMatchTextureQCOM) => {
                Some((value, DescriptorKind::BlockMatchImage))
            }
            _ => None,
        })
    };
    let mut pending = Vec::from_iter(module.all_values().filter_map(kind_of));
    let mut kinds = FastMap::default();
    if pending.is_empty() {
        return kinds;
    }
    let (mut arguments, mut roots) = (arguments_by_parameter(module), Roots::default());
    while let Some((pointer, kind)) = pending.pop() {
        let root = roots.of(module, pointer);
        kinds.insert(root, kind);
        let given = arguments.remove(&root).into_iter().flatten();
        pending.extend(given.map(|argument| (argument, kind)));
    }
    kinds
}

fn arguments_by_parameter(module: &Module) -> FastMap<Value, Vec<Value>> {
    let mut arguments = FastMap::<Value, Vec<Value>>::default();
    let is_call = |&inst: &_| module.op(inst) == InstKind::Call.into();
    for call in module.walk_functions().filter(is_call) {
        let callee = module.operands(call)[0].function();
        let params = callee.into_iter().flat_map(|it| it.params(module));
        for (&param, argument) in params.zip(module.args(call)) {
            arguments.entry(param).or_default().push(argument);
        }
    }
    arguments
}
