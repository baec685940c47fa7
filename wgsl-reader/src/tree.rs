//! The syntax tree.
//!
//! Expressions lie in post-order: the operands of a node come just before it, from left to right.
//! That is WGSL's order of evaluation, so each later stage goes through an expression with a loop
//! over [`Tree::post_order`], and none recurses. A type is an expression too, and parentheses leave
//! no node.

use std::ops::Range;

use wgsl_lang::{
    BuiltinValue, DepthMode, DiagnosticRule, Enable, FilterSeverity, Interpolation, Sampling,
    Scalar, ShaderStage,
};

use crate::arena::{List, Pool, Run, Table, ids, index};

ids! {
    /// An identifier. Equal spellings have one symbol.
    Symbol;
    Expr;
    Stmt;
    /// A `var`, `let`, `const`, `override` or parameter, at any scope.
    Variable;
    Function;
    Struct;
    /// A declaration at module scope.
    Global;
}

/// Bytes of the text.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Span {
    pub start: u32,
    pub end: u32,
}

impl Span {
    /// From this span's start to the other's end.
    pub(crate) fn to(self, last: Self) -> Self {
        Self {
            end: last.end,
            ..self
        }
    }

    pub(crate) fn range(self) -> Range<usize> {
        self.start as usize..self.end as usize
    }
}

/// A name where it is written.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Ident {
    pub symbol: Symbol,
    pub span: Span,
}

#[derive(Debug, Default)]
pub(crate) struct Tree<'t> {
    pub text: &'t str,
    pub symbols: Table<Symbol, &'t str>,
    pub enables: Vec<(Enable, Span)>,
    /// The `diagnostic` directives.
    pub filters: Vec<Filter>,
    /// In the order of the text.
    pub globals: Table<Global, GlobalNode>,
    pub functions: Table<Function, FunctionNode>,
    pub structs: Table<Struct, StructNode>,
    pub variables: Table<Variable, VariableNode>,
    pub stmts: Table<Stmt, StmtNode>,
    pub exprs: Table<Expr, ExprNode>,
    pub expr_lists: Pool<Expr>,
    pub stmt_lists: Pool<Stmt>,
    pub attributes: Pool<Attribute>,
    pub members: Pool<MemberNode>,
    pub clauses: Pool<Clause>,
    pub cases: Pool<Case>,
    pub selectors: Pool<Selector>,
}

impl<'t> Tree<'t> {
    /// The nodes of an expression, each after its operands.
    #[inline]
    pub(crate) fn post_order(&self, root: Expr) -> Run<Expr> {
        Run::through(self[root].first, root)
    }

    pub(crate) fn name(&self, symbol: Symbol) -> &'t str {
        self.symbols[symbol]
    }

    pub(crate) fn has_id(&self, variable: Variable) -> bool {
        let mut attributes = self[self[variable].attributes].iter();
        attributes.any(|it| matches!(it.kind, AttributeKind::Id(_)))
    }

    pub(crate) fn enables(&self, enable: Enable) -> bool {
        // Dawn lets the control of subgroups' size bring the subgroups with it.
        let implies =
            |it| it == enable || (it, enable) == (Enable::SubgroupSizeControl, Enable::Subgroups);
        self.enables.iter().any(|&(it, _)| implies(it))
    }
}

index! {
    Tree:
    globals[Global]: GlobalNode;
    functions[Function]: FunctionNode;
    structs[Struct]: StructNode;
    variables[Variable]: VariableNode;
    stmts[Stmt]: StmtNode;
    exprs[Expr]: ExprNode;
    expr_lists[List<Expr>]: [Expr];
    stmt_lists[List<Stmt>]: [Stmt];
    attributes[List<Attribute>]: [Attribute];
    members[List<MemberNode>]: [MemberNode];
    clauses[List<Clause>]: [Clause];
    cases[List<Case>]: [Case];
    selectors[List<Selector>]: [Selector];
}

#[derive(Debug)]
pub(crate) struct GlobalNode {
    pub kind: GlobalKind,
    /// Every expression in the declaration, with those of its attributes.
    pub exprs: Run<Expr>,
}

#[derive(Clone, Copy, Debug)]
pub(crate) enum GlobalKind {
    Variable(Variable),
    Function(Function),
    Struct(Struct),
    Alias(Ident, Expr),
    ConstAssert(Expr),
}

#[derive(Debug)]
pub(crate) struct FunctionNode {
    pub name: Ident,
    pub attributes: List<Attribute>,
    pub parameters: Run<Variable>,
    /// What the body declares.
    pub locals: Run<Variable>,
    pub result: Option<Expr>,
    pub result_attributes: List<Attribute>,
    pub body: Block,
}

#[derive(Debug)]
pub(crate) struct StructNode {
    pub name: Ident,
    pub members: List<MemberNode>,
}

#[derive(Debug)]
pub(crate) struct MemberNode {
    pub name: Ident,
    pub attributes: List<Attribute>,
    pub ty: Expr,
}

#[derive(Debug)]
pub(crate) struct VariableNode {
    pub kind: VariableKind,
    pub name: Ident,
    pub attributes: List<Attribute>,
    /// What follows `var`: the address space and the access mode.
    pub template: List<Expr>,
    pub ty: Option<Expr>,
    pub initializer: Option<Expr>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum VariableKind {
    Var,
    Let,
    Const,
    Override,
    Parameter,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Attribute {
    pub kind: AttributeKind,
    pub span: Span,
}

#[derive(Clone, Copy, Debug)]
pub(crate) enum AttributeKind {
    Align(Expr),
    Binding(Expr),
    BlendSrc(Expr),
    Builtin(BuiltinValue, Option<DepthMode>),
    Diagnostic(Filter),
    Group(Expr),
    Id(Expr),
    Interpolate(Interpolation, Option<Sampling>),
    Invariant,
    Location(Expr),
    MustUse,
    Size(Expr),
    Stage(ShaderStage),
    SubgroupSize(Expr),
    /// One to three sizes.
    WorkgroupSize(List<Expr>),
}

/// A diagnostic filter, from a directive or an attribute.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Filter {
    pub severity: FilterSeverity,
    pub rule: RuleName,
    /// Of the rule's name.
    pub span: Span,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum RuleName {
    Known(DiagnosticRule),
    /// Any other name, after the part before its dot if it has one.
    Unknown(Option<Symbol>, Symbol),
}

/// Statements in braces.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Block {
    pub attributes: List<Attribute>,
    pub stmts: List<Stmt>,
    pub span: Span,
}

#[derive(Debug)]
pub(crate) struct StmtNode {
    pub kind: StmtKind,
    /// Those before `if`, `switch`, `loop`, `for` or `while`. A block holds its own.
    pub attributes: List<Attribute>,
    /// The whole statement. For one that has blocks, only its keyword or opening brace.
    pub span: Span,
}

#[derive(Clone, Copy, Debug)]
pub(crate) enum StmtKind {
    Block(Block),
    Declare(Variable),
    /// `target = value`, or with an operator `target += value`.
    Assign {
        target: Expr,
        op: Option<BinaryOp>,
        value: Expr,
    },
    /// `target++` with `Add`, and `target--` with `Subtract`.
    Step {
        target: Expr,
        op: BinaryOp,
    },
    /// `_ = value`.
    Phony(Expr),
    Call(Expr),
    /// `if`, each `else if`, and the last `else`.
    If {
        clauses: List<Clause>,
        otherwise: Option<Block>,
    },
    Switch {
        selector: Expr,
        body_attributes: List<Attribute>,
        cases: List<Case>,
    },
    /// A `break if` is the last statement of `continuing`, and stands nowhere else.
    Loop {
        body: Block,
        continuing: Option<Block>,
    },
    /// `for`, and `while`, which has only a condition.
    For {
        init: Option<Stmt>,
        condition: Option<Expr>,
        update: Option<Stmt>,
        body: Block,
    },
    Break,
    BreakIf(Expr),
    Continue,
    Return(Option<Expr>),
    Discard,
    ConstAssert(Expr),
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Clause {
    pub condition: Expr,
    pub body: Block,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Case {
    pub selectors: List<Selector>,
    pub body: Block,
}

#[derive(Clone, Copy, Debug)]
pub(crate) enum Selector {
    Value(Expr),
    Default(Span),
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct ExprNode {
    pub kind: ExprKind,
    pub span: Span,
    /// The first node of this expression, which is itself if it has no operands.
    pub first: Expr,
}

#[derive(Clone, Copy, Debug)]
pub(crate) enum ExprKind {
    Bool(bool),
    /// The value is in the range of the type.
    Int(i64, Scalar),
    /// The value is finite, and rounded to the type.
    Float(f64, Scalar),
    /// An identifier and its template list. The parser binds it if a function declares it.
    Name {
        symbol: Symbol,
        local: Option<Variable>,
        template: List<Expr>,
    },
    /// The callee is a `Name`, and comes before the arguments.
    Call {
        callee: Expr,
        arguments: List<Expr>,
    },
    Unary(UnaryOp, Expr),
    Binary(BinaryOp, Expr, Expr),
    /// A mark between the operands of `&&` or `||`, with the operator and its left operand. It has
    /// no value: it tells a loop where the part that may not run starts.
    ShortCircuit(BinaryOp, Expr),
    Index {
        base: Expr,
        index: Expr,
    },
    /// A member or a swizzle.
    Member {
        base: Expr,
        name: Ident,
    },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum UnaryOp {
    Negate,
    Not,
    Complement,
    AddressOf,
    Indirection,
}

impl UnaryOp {
    pub(crate) fn spelling(self) -> &'static str {
        match self {
            Self::Negate => "-",
            Self::Not => "!",
            Self::Complement => "~",
            Self::AddressOf => "&",
            Self::Indirection => "*",
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum BinaryOp {
    Add,
    Subtract,
    Multiply,
    Divide,
    Remainder,
    And,
    Or,
    Xor,
    ShiftLeft,
    ShiftRight,
    Equal,
    NotEqual,
    Less,
    LessEqual,
    Greater,
    GreaterEqual,
    LogicalAnd,
    LogicalOr,
}

impl BinaryOp {
    pub(crate) fn spelling(self) -> &'static str {
        match self {
            Self::Add => "+",
            Self::Subtract => "-",
            Self::Multiply => "*",
            Self::Divide => "/",
            Self::Remainder => "%",
            Self::And => "&",
            Self::Or => "|",
            Self::Xor => "^",
            Self::ShiftLeft => "<<",
            Self::ShiftRight => ">>",
            Self::Equal => "==",
            Self::NotEqual => "!=",
            Self::Less => "<",
            Self::LessEqual => "<=",
            Self::Greater => ">",
            Self::GreaterEqual => ">=",
            Self::LogicalAnd => "&&",
            Self::LogicalOr => "||",
        }
    }
}
