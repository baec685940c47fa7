//! A function as statements, in the shape that a person would write it.
//!
//! The tree holds no text and no names. Its leaves are values of the IR, and [`Tree::form`] says
//! how each is written where it is used: as a name, or as the operation that makes it.
//!
//! ```text
//! %1 = load %i                       While {
//! %2 = spirv.u_less_than %1, %n        condition: %2,       while i < n {
//! exit_loop unless %2            =>    body: [..],     =>       ..
//! ..                                 }                      }
//! ```

use std::ops::Index;

use ir_core::conventions::Site;
use ir_core::{Block, IdMap, Inst, Module, MultiInBlock, Switch, Value};

use crate::flags;
use crate::survey::Behaviour;

/// One statement. A value that it names as a variable is declared by an earlier one, or is a
/// pointer.
#[derive(Clone, Copy, Debug)]
pub enum Statement {
    /// Declares a name for `value`, and gives it the operation that makes the value.
    Let {
        /// What the name stands for from here on.
        value: Value,
        /// The value whose name in the shader it takes.
        namesake: Value,
    },
    /// Declares a name for `value`, which is the same as `source`.
    Copy {
        /// What the name stands for from here on.
        value: Value,
        /// What it is.
        source: Value,
    },
    /// Declares a name for what a value is now, before its variables change.
    Save(Temporary, Value),
    /// Declares the variable of a `var`, a result or a block parameter.
    Var {
        /// What the variable stands for.
        variable: Value,
        /// What it starts as. With none, it starts as zero.
        first: Option<Value>,
    },
    /// Stores through a pointer, or assigns to the variable of a result or block parameter.
    Assign(Value, Source),
    /// Assigns to a part of this value's variable what its instruction inserts.
    Insert(Value),
    /// Declares a variable for the result of a compare-exchange, and does the operation.
    CompareExchange(Value),
    /// Runs an instruction whose result nothing uses.
    Evaluate(Inst),
    /// A barrier or fence. A language may need several statements for one, or none.
    Barrier(Inst),
    /// A branch. `then` is empty only if `otherwise` is.
    If {
        /// Whether `then` runs.
        condition: Condition,
        /// What runs if the condition holds.
        then: Body,
        /// What runs if it does not.
        otherwise: Body,
    },
    /// A choice among cases, none of which falls through.
    Switch(Switch, Cases),
    /// A loop that tests its condition before each turn.
    While(Condition, Body),
    /// The same, with one statement that ends each turn.
    For {
        /// The declaration of a variable that only the loop uses.
        first: Option<NodeId>,
        /// Whether another turn runs.
        condition: Condition,
        /// An assignment or an evaluation, which `continue` goes on to.
        update: NodeId,
        /// The rest of a turn.
        body: Body,
    },
    /// Any other loop.
    Loop {
        /// How it ends, besides the jumps inside it.
        head: Head,
        /// The first part of a turn.
        body: Body,
        /// The rest, which `continue` goes on to.
        continuing: Body,
    },
    /// Leaves the innermost loop or switch.
    Break,
    /// Ends a continuing block, and leaves the loop if the source equals the truth.
    BreakIf(Source, bool),
    /// Goes on to the end of the innermost loop's turn.
    Continue,
    /// With no value, it returns nothing, an entry point's outputs, or anything at all where the
    /// result cannot be used.
    Return(Option<Value>),
    /// Makes the invocation a helper. If it is to end, a return follows.
    Discard,
}

/// What a [`Statement::Loop`] does before each turn.
#[derive(Clone, Copy, Debug)]
pub enum Head {
    /// Nothing.
    Plain,
    /// It ends unless this holds.
    Test(Condition),
    /// Nothing, and no statement inside leaves it either.
    Endless,
}

/// It holds if `value` equals `when`.
#[derive(Clone, Copy, Debug)]
pub struct Condition {
    /// A boolean.
    pub value: Value,
    /// The truth that it is compared with.
    pub when: bool,
}

impl std::ops::Not for Condition {
    type Output = Self;

    fn not(self) -> Self {
        let when = !self.when;
        Self { when, ..self }
    }
}

/// A value as it is now, or as it was saved.
#[derive(Clone, Copy, Debug)]
pub enum Source {
    /// As it is now.
    Value(Value),
    /// As [`Statement::Save`] kept it.
    Saved(Temporary),
}

/// A name that stands for no value of the IR. Those of a module are numbered from 0.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Temporary(pub(crate) u32);

/// A statement, and where it comes from.
#[derive(Clone, Copy, Debug)]
pub struct Node {
    /// What it does.
    pub statement: Statement,
    /// What a message about it names.
    pub site: Site,
}

/// A [`Node`] in a [`Tree`].
#[derive(Clone, Copy, Debug)]
pub struct NodeId(pub(crate) u32);

/// Statements that run in turn.
#[derive(Clone, Copy, Debug, Default)]
pub struct Body {
    pub(crate) start: u32,
    pub(crate) end: u32,
}

impl Body {
    /// Whether it has no statement.
    #[inline]
    pub fn is_empty(self) -> bool {
        self.start == self.end
    }

    /// Its statements.
    #[inline]
    pub fn nodes(self) -> impl DoubleEndedIterator<Item = NodeId> {
        (self.start..self.end).map(NodeId)
    }

    /// Its statement, if it has just one.
    #[inline]
    pub fn only(self) -> Option<NodeId> {
        (self.end - self.start == 1).then_some(NodeId(self.start))
    }

    /// Its last statement, and those before it.
    #[inline]
    pub fn split_last(self) -> Option<(NodeId, Self)> {
        let last = self.nodes().next_back()?;
        Some((
            last,
            Self {
                end: last.0,
                ..self
            },
        ))
    }
}

/// One arm of a switch that some selector chooses.
#[derive(Clone, Copy, Debug)]
pub struct Case {
    /// Which of the switch's cases it is.
    pub block: MultiInBlock,
    /// Its statements. The switch ends after them, with no `break`.
    pub body: Body,
}

/// The arms of a switch.
#[derive(Clone, Copy, Debug)]
pub struct Cases {
    pub(crate) start: u32,
    pub(crate) end: u32,
}

/// How a value is written where it is used.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Form {
    /// No statement defines it. It is global, a parameter, undefined, or a load that the language
    /// [has no memory for](crate::arrange::Access::Absent).
    #[default]
    Outside,
    /// Its operation stands at its one use.
    Inline,
    /// Its operation costs nothing, and stands at each use.
    Repeated,
    /// As the name that a statement declares for this value, which is mostly the value itself.
    Name(Value),
    /// As another value, which is not an alias.
    Alias(Value),
}

flags! {
    /// What else is known of a value.
    pub(crate) Traits {
        /// It is a constant, or a pure operation on nothing else.
        OF_CONSTANTS = 0,
        /// It must be written before the next statement that could change it.
        PENDING = 1,
        /// It is a variable or pointer parameter that is written as the value that it holds.
        HOLDS_VALUE = 2,
        /// It is a variable that its first store declares.
        DECLARED_BY_STORE = 3,
    }
}

#[derive(Clone, Copy, Default)]
pub(crate) struct Slot {
    pub(crate) form: Form,
    pub(crate) traits: Traits,
    /// What its expression does, if that is written in place.
    pub(crate) behaviour: Behaviour,
    /// How many times it is written, up to 255.
    pub(crate) uses: u8,
    /// How deep its expression nests.
    pub(crate) depth: u8,
    /// Of a variable: 1 if it is only ever written by one store of the whole, up to 255.
    pub(crate) writes: u8,
    /// The straight run of code that its first use is in.
    pub(crate) region: Option<Block>,
    pub(crate) first_use: Option<Inst>,
    /// The step of its last use.
    pub(crate) last_use: u32,
}

/// The statements of the function that was arranged last, and the forms of all values so far.
pub struct Tree {
    pub(crate) nodes: Vec<Node>,
    pub(crate) cases: Vec<Case>,
    pub(crate) slots: IdMap<Value, Slot>,
}

impl Index<NodeId> for Tree {
    type Output = Node;

    #[inline]
    fn index(&self, id: NodeId) -> &Node {
        &self.nodes[id.0 as usize]
    }
}

impl Tree {
    /// The arms of a switch, in order.
    pub fn cases(&self, Cases { start, end }: Cases) -> &[Case] {
        &self.cases[start as usize..end as usize]
    }

    /// How a value is written where it is used.
    #[inline]
    pub fn form(&self, value: Value) -> Form {
        self.slots[value].form
    }

    /// The value that `value` is written as.
    #[inline]
    pub fn resolve(&self, value: Value) -> Value {
        match self.form(value) {
            Form::Alias(source) => source,
            _ => value,
        }
    }

    /// The instruction of a value that is written at its one use.
    #[inline]
    pub fn inline_inst(&self, module: &Module, value: Value) -> Option<Inst> {
        let value = self.resolve(value);
        let is_inline = self.form(value) == Form::Inline;
        is_inline.then(|| module.def_inst(value))?
    }

    /// Whether any statement so far writes a value.
    #[inline]
    pub fn is_used(&self, value: Value) -> bool {
        self.slots[value].uses > 0
    }

    /// What writing a value does. A name does nothing.
    #[inline]
    pub fn behaviour(&self, value: Value) -> Behaviour {
        self.slots[self.resolve(value)].behaviour
    }

    /// Whether the operation that makes a value is pure, and holds only constants. A language's
    /// compiler may work such an expression out by rules of its own.
    #[inline]
    pub fn is_of_constants(&self, value: Value) -> bool {
        self.slots[value].traits.has(Traits::OF_CONSTANTS)
    }

    /// Whether two values are written as one name.
    #[inline]
    pub fn is_same_variable(&self, a: Value, b: Value) -> bool {
        let form = self.form(self.resolve(a));
        matches!(form, Form::Name(_)) && form == self.form(self.resolve(b))
    }
}
