//! The stack of open constructs.

use ir_core::{Construct, limits};

use super::graph::{Node, Role};
use super::loops::OpenLoop;
use super::selection::OpenIf;
use super::switch::OpenSwitch;
use crate::Error;
use crate::error::{Result, unstructured};
use crate::reader::Reader;

/// A construct's place on the stack.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Depth(pub(super) u16);

pub(super) enum Open {
    If(OpenIf),
    Loop(OpenLoop),
    Switch(OpenSwitch),
}

pub(super) struct Frame {
    pub(super) open: Open,
    pub(super) construct: Construct,
    /// The block whose terminator enters the construct.
    pub(super) header: Node,
    /// A loop header's own branch has no merge block.
    pub(super) merge: Option<Node>,
    pub(super) innermost_loop: Option<Depth>,
    pub(super) innermost_breakable: Option<Depth>,
}

impl Reader<'_> {
    /// The depth that the next construct will have.
    #[inline]
    pub(super) fn next_depth(&self) -> Depth {
        Depth(self.flow.frames.len() as u16)
    }

    #[inline]
    pub(super) fn is_innermost(&self, depth: Depth) -> bool {
        usize::from(depth.0) + 1 == self.flow.frames.len()
    }

    #[inline]
    pub(super) fn frame(&self, depth: Depth) -> &Frame {
        &self.flow.frames[usize::from(depth.0)]
    }

    #[inline]
    pub(super) fn top(&mut self) -> &mut Frame {
        self.flow.frames.last_mut().expect("a construct is open")
    }

    /// Gives a block to the construct that is about to open.
    #[inline]
    pub(super) fn claim(&mut self, node: Node, role: Role) -> Result<()> {
        let data = &mut self.flow.graph[node];
        if data.role != Role::Free {
            return Err(unstructured!(
                "block {} already belongs to another construct",
                data.id
            ));
        }
        data.role = role;
        Ok(())
    }

    #[inline]
    pub(super) fn push_frame(
        &mut self,
        open: Open,
        construct: Construct,
        header: Node,
        merge: Option<Node>,
    ) -> Result<()> {
        if self.flow.frames.len() >= limits::NESTING {
            return Err(Error::limit("the nesting of control flow", limits::NESTING));
        }
        let here = Some(self.next_depth());
        let outer = self.flow.frames.last();
        let outer_loop = outer.and_then(|outer| outer.innermost_loop);
        let (innermost_loop, innermost_breakable) = match open {
            Open::If(_) => (
                outer_loop,
                outer.and_then(|outer| outer.innermost_breakable),
            ),
            Open::Loop(_) => (here, here),
            Open::Switch(_) => (outer_loop, here),
        };
        let frame = Frame {
            open,
            construct,
            header,
            merge,
            innermost_loop,
            innermost_breakable,
        };
        self.flow.frames.push(frame);
        Ok(())
    }
}
