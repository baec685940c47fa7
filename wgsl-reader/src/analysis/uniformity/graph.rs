//! The graph of one function. A node is a value or a point of control flow, and it is uniform
//! only if the nodes that it has edges to are.

use crate::arena::{Table, ids};
use crate::tree::{Expr, Function, Variable};

ids! {
    Node;
}

impl Node {
    /// Depends on nothing.
    pub(super) const UNIFORM: Self = Self::at(0);
}

/// What a caller gives a function. A parameter goes by its position.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Input {
    /// The control flow at the call.
    Flow,
    /// A parameter's value, which for a pointer is the address.
    Value(u8),
    /// What a pointer parameter points to at the call.
    Contents(u8),
}

impl Input {
    pub(super) fn parameter(self) -> Option<u8> {
        match self {
            Self::Flow => None,
            Self::Value(index) | Self::Contents(index) => Some(index),
        }
    }
}

/// What a function gives its caller.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Output {
    pub function: Function,
    /// The parameter that it leaves this behind, or `None` for its result.
    pub pointer: Option<Variable>,
}

/// Where a value that may not be uniform comes from.
#[derive(Clone, Copy, Debug)]
pub(super) struct Source {
    /// An entry point's parameter, a use of memory that can change, or a call of a builtin.
    pub origin: Expr,
    /// The call that brings it into this function, if it arises in another.
    pub through: Option<Expr>,
}

/// What a search can find at a node.
#[derive(Clone, Copy, Debug)]
pub(super) enum Mark {
    None,
    Input(Input),
    Source(Source),
    /// This condition or selector steers control flow.
    Branch(Expr),
    /// It comes out of a call, and its effect is not yet worked out.
    Unknown(Output),
}

/// The branches that a search passed on its way to a node.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Trail {
    pub first_branch: Option<Expr>,
    pub last_branch: Option<Expr>,
}

/// Two edges are enough, as a chain of nodes stands for more.
#[derive(Clone, Copy, Debug)]
struct Entry {
    edges: [Node; 2],
    mark: Mark,
    is_visited: bool,
}

#[derive(Debug, Default)]
pub(super) struct Graph {
    nodes: Table<Node, Entry>,
    /// The nodes that searches have reached, in the order in which they did.
    visited: Vec<(Node, Trail)>,
}

impl Graph {
    pub(super) fn clear(&mut self) {
        self.nodes.clear();
        self.visited.clear();
        self.add(Mark::None, [Node::UNIFORM; 2]);
    }

    #[inline]
    fn add(&mut self, mark: Mark, edges: [Node; 2]) -> Node {
        self.nodes.push(Entry {
            edges,
            mark,
            is_visited: false,
        })
    }

    /// A node that depends on both.
    #[inline]
    pub(super) fn both(&mut self, a: Node, b: Node) -> Node {
        match (a, b) {
            (Node::UNIFORM, only) | (only, Node::UNIFORM) => only,
            _ if a == b => a,
            _ => self.add(Mark::None, [a, b]),
        }
    }

    pub(super) fn marked(&mut self, mark: Mark, edge: Node) -> Node {
        self.add(mark, [edge, Node::UNIFORM])
    }

    pub(super) fn leaf(&mut self, mark: Mark) -> Node {
        self.marked(mark, Node::UNIFORM)
    }

    /// A node for the start of each iteration of a loop. [`Self::close_cycle`] completes it.
    pub(super) fn open_cycle(&mut self, before: Node) -> Node {
        self.marked(Mark::None, before)
    }

    pub(super) fn close_cycle(&mut self, start: Node, end: Node) {
        self.nodes[start].edges[1] = end;
    }

    /// Visits what a node depends on, nearest first. It skips what an earlier search has visited.
    pub(super) fn search(&mut self, from: Node, mut visit: impl FnMut(Mark, Trail)) {
        let mut next = self.visited.len();
        self.enqueue(from, Trail::default());
        while let Some(&(node, mut trail)) = self.visited.get(next) {
            next += 1;
            let Entry { edges, mark, .. } = self.nodes[node];
            match mark {
                Mark::None => {}
                Mark::Branch(condition) => {
                    trail.first_branch.get_or_insert(condition);
                    trail.last_branch = Some(condition);
                }
                _ => visit(mark, trail),
            }
            for edge in edges {
                self.enqueue(edge, trail);
            }
        }
    }

    #[inline]
    fn enqueue(&mut self, node: Node, trail: Trail) {
        if !std::mem::replace(&mut self.nodes[node].is_visited, true) {
            self.visited.push((node, trail));
        }
    }

    /// Lets the next search visit every node again.
    pub(super) fn forget_searches(&mut self) {
        for (node, _) in self.visited.drain(..) {
            self.nodes[node].is_visited = false;
        }
    }
}
