//! Holds each view of a buffer to the size of the buffer, where the call alone does not show it:
//! the size is an override's, or the buffer comes through a parameter.

use super::Checker;
use crate::builtins::{self, BuiltinCall};
use crate::diagnostic::Diagnostic;
use crate::tree::{Expr, Span, Variable};
use crate::types::{Count, TypeKind};

/// The view that reaches furthest into a buffer.
#[derive(Clone, Copy)]
pub(super) struct Reach {
    end: u64,
    view: Span,
}

impl Checker<'_, '_> {
    /// Takes a call that gives a view of what `pointer` points to.
    pub(super) fn view(&mut self, pointer: Expr, call: BuiltinCall<'_>) {
        let end = builtins::view_end(&self.program.types, &self.program.constants, call);
        // The builtin's own rules hold it to any other size.
        if matches!(
            self.buffer_count(pointer),
            Some(Count::Override(_) | Count::Expression(_) | Count::Runtime)
        ) {
            let view = call.span;
            self.reach_into(pointer, Reach { end, view });
        }
    }

    /// Takes an argument of a function, which has been checked by now.
    #[inline]
    pub(super) fn pass_buffer(&mut self, argument: Expr, parameter: Variable) {
        if let Some(&reach) = self.reaches.get(&parameter) {
            self.reach_into(argument, reach);
        }
    }

    fn buffer_count(&self, pointer: Expr) -> Option<Count> {
        let types = &self.program.types;
        match types.kind(self.program[pointer].ty) {
            TypeKind::Pointer(_, store) if let TypeKind::Buffer(count) = types.kind(store) => {
                Some(count)
            }
            _ => None,
        }
    }

    fn reach_into(&mut self, pointer: Expr, reach: Reach) {
        let size = self
            .buffer_count(pointer)
            .and_then(|it| self.count_value(it));
        match (size, self.program[pointer].root) {
            (Some(bytes), _) if reach.end > bytes.unsigned_abs() => {
                let end = reach.end;
                let message = format!("this view ends at byte {end}, and the buffer has {bytes}");
                let error = Diagnostic::error(reach.view, message);
                self.value_error(error.with_related(self.tree[pointer].span, "the buffer"));
            }
            (None, Some(root)) if self.skips == 0 => {
                let furthest = self.reaches.entry(root).or_insert(reach);
                if reach.end > furthest.end {
                    *furthest = reach;
                }
            }
            _ => {}
        }
    }
}
