//! Removes what only people and debuggers read.
//!
//! ```text
//! spirv.source GLSL, 450, ^1
//! line ^1, 7, 1
//! %colour:f32 = load %in     =>     %1:f32 = load %2
//! ```

use ir_core::{
    Annotated, AnnotationKind, Declaration, IdMap, Inst, Located, Module, Opcode, TypeKind, Value,
};

/// Removes names, source text, lines and the instructions of the debug sets. Returns whether it
/// changed anything.
///
/// The names of entry points and exports stay, and so do `debugPrintf` and decorations that hold
/// text, such as `UserSemantic`.
pub fn strip_debug_info(module: &mut Module) -> bool {
    let mut changed = strip_names(module) | strip_locations(module);
    changed |= strip_code(module);
    changed |= strip_declarations(module);
    changed | strip_extensions(module)
}

fn strip_names(module: &mut Module) -> bool {
    let functions = module.functions().to_vec();
    let targets = (module.all_values().map(Annotated::from))
        .chain(module.all_types().map(Annotated::from))
        .chain(functions.into_iter().map(Annotated::from));
    let mut changed = false;
    for target in targets {
        module.retain_annotations(target, |annotation| {
            let is_name = matches!(annotation.kind(), AnnotationKind::Name(_));
            changed |= is_name;
            !is_name
        });
    }
    changed
}

fn strip_locations(module: &mut Module) -> bool {
    let defining = module.all_values().filter_map(|it| module.def_inst(it));
    let insts = defining
        .chain(listed(module))
        .chain(module.walk_functions());
    let located: Vec<Located> = (insts.map(Located::from))
        .chain(module.all_types().map(Located::from))
        .chain(module.functions().iter().map(|&it| it.into()))
        .filter(|&it| module.location(it).is_some())
        .collect();
    located.iter().for_each(|&it| module.set_location(it, None));
    !located.is_empty()
}

fn listed(module: &Module) -> impl Iterator<Item = Inst> {
    module.declarations().iter().filter_map(|&it| match it {
        Declaration::Inst(inst) => Some(inst),
        Declaration::Type(_) | Declaration::ForwardPointer(_) => None,
    })
}

/// The debug instructions among `insts`, and those of other non-semantic sets that refer to one.
fn debug_insts(module: &Module, insts: impl Iterator<Item = Inst>) -> Vec<Inst> {
    let mut is_debug = IdMap::<Inst, bool>::new();
    let found = insts.filter(|&inst| {
        let mut sources = module.args(inst).filter_map(|arg| module.def_inst(arg));
        is_debug[inst] = module.is_debug_info(inst)
            || module.extended_inst(inst).is_some()
                && sources.any(|source| is_debug[source] || module.is_debug_info(source));
        is_debug[inst]
    });
    found.collect()
}

fn strip_code(module: &mut Module) -> bool {
    let insts = debug_insts(module, module.walk_functions());
    for &inst in &insts {
        // Code must not use a non-semantic result, but the validator does not look for that.
        if let Some(result) = module.result(inst)
            && module.type_kind(module.type_of(result)) != TypeKind::Void
        {
            let undefined = module.undef(module.type_of(result));
            module.replace_all_uses(result, undefined);
        }
        module.remove(inst);
    }
    !insts.is_empty()
}

fn strip_declarations(module: &mut Module) -> bool {
    let mut unlisted = IdMap::<Inst, bool>::new();
    let debug = debug_insts(module, listed(module));
    debug.iter().for_each(|&inst| unlisted[inst] = true);
    // Each line and column is a constant. Like a string or import, one in use is still written.
    let is_number = |value: Value| {
        module.constant_bits(value).is_some() && module.annotations(value).is_empty()
    };
    let before = module.declarations().len();
    for inst in listed(module) {
        unlisted[inst] |= match module.op(inst).opcode() {
            Some(
                Opcode::Source
                | Opcode::SourceContinued
                | Opcode::SourceExtension
                | Opcode::ModuleProcessed
                | Opcode::String
                | Opcode::ExtInstImport,
            ) => true,
            _ => !debug.is_empty() && module.result(inst).is_some_and(is_number),
        };
    }
    module.retain_declarations(|_, it| !matches!(it, Declaration::Inst(inst) if unlisted[inst]));
    module.declarations().len() != before
}

/// Removes the extensions for non-semantic instructions if none is left, so that the device need
/// not have them.
fn strip_extensions(module: &mut Module) -> bool {
    let is_non_semantic = |inst| {
        let set = module.extended_inst(inst);
        set.is_some_and(|(name, _)| name.starts_with(b"NonSemantic."))
    };
    if listed(module)
        .chain(module.walk_functions())
        .any(is_non_semantic)
    {
        return false;
    }
    let mut extensions = module.extensions().to_vec();
    extensions.retain(|&name| {
        !matches!(
            module.bytes(name),
            b"SPV_KHR_non_semantic_info" | b"SPV_KHR_relaxed_extended_instruction"
        )
    });
    let changed = extensions != module.extensions();
    *module.extensions_mut() = extensions;
    changed
}
