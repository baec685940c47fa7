//! Memory as an array of words, and a pointer as an offset into it.
//!
//! ```text
//! %p = access %buffer, 0, %i          %word = load (access %buffer, 0, %i >> 2)
//! %byte:u8 = load %p            =>    %byte:u8 = convert (%word >> (%i & 3) * 8)
//! ```
//!
//! Three passes share this. They differ in which variables they choose.

mod atomics;
mod carry;
mod flow;
mod groups;
mod layout;
mod marks;
mod place;
mod plan;
mod rewrite;
mod transfer;

use std::borrow::Cow;

use ir_core::conventions::Site;
use ir_core::{Id, Inst, Module, Value, Version};

use self::flow::Flow;
use self::groups::Groups;
use crate::Obstacle;
use crate::plain_types::strip_layouts;

/// Variables at one binding that have become one.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct MergedViews {
    /// The one that stays.
    pub variable: Value,
    /// The others, which keep their names and are no longer declared.
    pub removed: Vec<Value>,
}

/// What became of the buffers that a pass laid out again.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Repacked {
    /// Whether anything changed.
    pub changed: bool,
    /// The variables that were merged.
    pub merged: Vec<MergedViews>,
    /// The buffers that are asked for the length of an array that may end inside a word. That
    /// length now counts only whole words of the buffer.
    pub rounded_lengths: Vec<Value>,
}

/// Which variables to lay out again.
#[derive(Clone, Copy)]
pub(crate) enum Goal<'a> {
    /// Those that share their memory, among the ones that this accepts.
    Views(&'a dyn Fn(Value) -> bool),
    /// Those that this accepts, each by itself.
    Chosen(&'a dyn Fn(Value) -> bool),
    /// Those that a pointer steps through.
    Walks,
    /// Those that hold integers of at most this many bits.
    Narrow(u8),
}

/// Makes one variable of the buffers that an entry point uses at one set and binding.
///
/// Views of different types become an array of the scalar that all are made of, or else of words.
/// The blocks in workgroup memory, which all start at one address, become one too. A call that
/// passes a pointer into such a buffer is inlined.
///
/// # Errors
///
/// If a pointer into one is kept in a composite, or is given to an instruction that needs its type. The
/// module is then as it was.
pub fn merge_buffer_views(module: &mut Module) -> Result<Repacked, Obstacle> {
    merge_buffer_views_with(module, |_| true)
}

/// As [`merge_buffer_views`], for only the variables that `choose` accepts.
///
/// # Errors
///
/// As for [`merge_buffer_views`].
pub fn merge_buffer_views_with(
    module: &mut Module,
    choose: impl Fn(Value) -> bool,
) -> Result<Repacked, Obstacle> {
    on_copy(module, |copy| repack(copy, Goal::Views(&choose)))
}

/// Turns the pointers that step through a buffer or workgroup memory, are compared or are kept in a
/// variable, into indexes.
///
/// That memory becomes an array of the scalar that it is made of, or else of words. A call that
/// passes such a pointer is inlined.
///
/// # Errors
///
/// As for [`merge_buffer_views`].
pub fn index_pointers(module: &mut Module) -> Result<Repacked, Obstacle> {
    on_copy(module, |copy| repack(copy, Goal::Walks))
}

/// Makes each buffer that `choose` accepts one array, which suits any rules of layout.
///
/// # Errors
///
/// As for [`merge_buffer_views`].
#[doc(hidden)]
pub fn flatten_buffers(
    module: &mut Module,
    choose: impl Fn(Value) -> bool,
) -> Result<Repacked, Obstacle> {
    on_copy(module, |copy| repack(copy, Goal::Chosen(&choose)))
}

/// Runs a rewrite that may stop half way, and keeps its work only if it ends.
pub(crate) fn on_copy(
    module: &mut Module,
    rewrite: impl FnOnce(&mut Cow<'_, Module>) -> Result<Repacked, Obstacle>,
) -> Result<Repacked, Obstacle> {
    let mut copy = Cow::Borrowed(&*module);
    let outcome = rewrite(&mut copy).map_err(|it| it.within(module))?;
    if let (Cow::Owned(mut copy), true) = (copy, outcome.changed) {
        copy.forget_uses();
        *module = copy;
    }
    Ok(outcome)
}

pub(crate) fn repack(module: &mut Cow<'_, Module>, goal: Goal<'_>) -> Result<Repacked, Obstacle> {
    let mut flow = Flow::of(module);
    let mut groups = Groups::choose(module, &flow, goal);
    if flow.hides_any(&groups, goal) {
        flow::expose(module.to_mut());
        flow = Flow::of(module);
        groups = Groups::choose(module, &flow, goal);
    }
    if groups.is_empty() {
        return Ok(Repacked::default());
    } else if let Some(variable) = flow.escaping(&groups) {
        return Err(Obstacle::new(variable, flow::VARIABLE_POINTERS));
    }
    let module = module.to_mut();
    let narrow = match goal {
        Goal::Narrow(width) => width,
        Goal::Views(_) | Goal::Chosen(_) | Goal::Walks => 0,
    };
    let first_new = module.inst_count();
    let outcome = rewrite::rewrite(module, &flow, &groups, narrow)?;
    // A loop that copies an array keeps it in a local variable, of the buffer's own type.
    let is_new_local = |it: Inst| it.index() >= first_new && module.is_variable(it);
    if module.version() >= Version::V1_5 && module.walk_functions().any(is_new_local) {
        strip_layouts(module).map_err(|why| Obstacle::new(Site::Module, why))?;
    }
    // A new loop or switch may come between a sampled image and its use.
    ir_core::validate(module)
        .map_err(|_| Obstacle::new(Site::Module, "a buffer that cannot be laid out as words"))?;
    Ok(outcome)
}
