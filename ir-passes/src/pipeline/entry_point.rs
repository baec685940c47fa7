//! Keeps one entry point, and only what it needs.
//!
//! ```text
//! %vs = @vertex func():void { … }
//! %fs = @fragment func():void { … }     =>     %fs = @fragment func():void { … }
//! ```

use ir_core::{AnnotationKind, Decoration, EntryPoint, ExecutionModel, IdMap, Module, Value};

use crate::dead::unlist_variables;
use crate::error::choices;
use crate::{Error, ErrorKind, debug, remove_dead_functions, remove_dead_globals};

/// Removes the other entry points, and the functions and variables that this one does not use.
///
/// A `stage` is needed only where several entry points share the name. Capabilities stay.
///
/// # Errors
///
/// If no entry point matches, or more than one.
pub fn keep_entry_point(
    module: &mut Module,
    name: &str,
    stage: Option<ExecutionModel>,
) -> Result<(), Error> {
    let kept = find(module, name, stage)?.clone();
    for other in std::mem::replace(module.entry_points_mut(), vec![kept.clone()]) {
        if other.function != kept.function {
            module.retain_annotations(other.function, |annotation| {
                !matches!(annotation.kind(), AnnotationKind::ExecutionMode(_))
            });
        }
    }
    remove_dead_functions(module);
    remove_unused_variables(module, &kept);
    remove_dead_globals(module);
    Ok(())
}

/// What the entry point lists stays even if unused, since the next stage may read it.
fn remove_unused_variables(module: &mut Module, entry: &EntryPoint) {
    let code = module
        .walk_functions()
        .filter(|&it| !module.is_debug_info(it));
    let mut pending: Vec<Value> = code.flat_map(|inst| module.args(inst)).collect();
    pending.extend(&entry.interface);
    pending.extend(module.variables().filter(|&variable| {
        module
            .decoration(variable, Decoration::LinkageAttributes)
            .is_some()
    }));
    let mut unused = IdMap::<Value, bool>::new();
    module
        .variables()
        .for_each(|variable| unused[variable] = true);
    while let Some(value) = pending.pop() {
        if std::mem::take(&mut unused[value]) {
            // An initializer, or a decoration such as `CounterBuffer`, names another variable.
            let initializer = module
                .def_op(value)
                .map_or(&[][..], |(_, operands)| operands);
            let decorations = module
                .annotations(value)
                .iter()
                .flat_map(|it| it.operands(module));
            pending.extend(decorations.chain(initializer).filter_map(|it| it.value()));
        }
    }
    debug::forget_globals(module, |it| it.value().is_some_and(|it| unused[it]));
    unlist_variables(module, |variable| unused[variable]);
}

fn find<'m>(
    module: &'m Module,
    name: &str,
    stage: Option<ExecutionModel>,
) -> Result<&'m EntryPoint, Error> {
    let mut matches = module.entry_points().iter().filter(|entry| {
        module.bytes(entry.name) == name.as_bytes() && stage.is_none_or(|it| it == entry.stage)
    });
    let stage = stage.map_or(String::new(), |stage| format!("{stage} "));
    let problem = match (matches.next(), matches.next()) {
        (Some(only), None) => return Ok(only),
        (Some(_), Some(_)) => format!("several entry points are named {name:?}, so give a stage"),
        (None, _) => format!("no {stage}entry point is named {name:?}"),
    };
    let describe = |it: &EntryPoint| format!("{:?} ({})", module.text(it.name), it.stage);
    let known = choices(module.entry_points().iter().map(describe));
    Err(ErrorKind::NotFound.because(format!("{problem}; the module has {known}")))
}
