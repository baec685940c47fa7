//! A checked program: the syntax tree, and what the checker found about each of its nodes.

use std::ops::BitOr;

use wgsl_lang::{BuiltinFunction, BuiltinValue, DepthMode, Interpolation, Sampling, ShaderStage};

use crate::arena::{Table, index};
use crate::constants::{Constant, Constants};
use crate::tree::{Expr, Function, Global, Stmt, Tree, Variable};
use crate::types::{Memory, Type, Types};

/// The analyses and the lowering see only a program in which the checker found no error.
#[derive(Debug)]
pub(crate) struct Program<'t> {
    pub tree: &'t Tree<'t>,
    pub types: Types<'t>,
    pub constants: Constants,
    /// Each declaration after those that it names, and otherwise in the order of the text.
    pub order: Vec<Global>,
    pub exprs: Table<Expr, ExprInfo>,
    /// How each statement can end.
    pub behaviors: Table<Stmt, Behavior>,
    pub variables: Table<Variable, VariableInfo>,
    pub functions: Table<Function, FunctionInfo>,
}

index! {
    Program:
    exprs[Expr]: ExprInfo;
    behaviors[Stmt]: Behavior;
    variables[Variable]: VariableInfo;
    functions[Function]: FunctionInfo;
}

/// The earliest time at which an expression has its value.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Phase {
    Const,
    /// When a pipeline is made.
    Override,
    Runtime,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct ExprInfo {
    pub meaning: Meaning,
    /// The type of the value, after any automatic conversion. For a reference, the type that it
    /// stores. It is abstract only where the expression around it is a constant too.
    pub ty: Type,
    pub phase: Phase,
    /// Every constant expression has one, but where a constant `&&` or `||` skips it. So has an
    /// expression of overrides that the options fix, unless it fails in code that no entry point
    /// reaches. An expression that has a value has no effect, so its operands need not run.
    pub value: Option<Constant>,
    /// Set if the expression is a reference. A texture or a sampler is a value, not a reference.
    pub reference: Option<Memory>,
    /// Whether the reference is read as soon as it is evaluated, since its user wants a value.
    pub is_loaded: bool,
    /// For a reference, pointer, texture or sampler: the `var` or parameter that it comes from.
    pub root: Option<Variable>,
}

impl ExprInfo {
    pub(crate) const ERROR: Self = Self::value(Type::ERROR, Phase::Const, None);

    pub(crate) const fn value(ty: Type, phase: Phase, value: Option<Constant>) -> Self {
        Self {
            meaning: Meaning::Plain,
            ty,
            phase,
            value,
            reference: None,
            is_loaded: false,
            root: None,
        }
    }

    /// A name of this type, or with `Type::VOID` of something that is no type either.
    pub(crate) fn no_value(ty: Type) -> Self {
        Self {
            meaning: Meaning::NoValue,
            ..Self::value(ty, Phase::Const, None)
        }
    }
}

/// What a node turned out to be, where its syntax does not say.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Meaning {
    /// A literal, an operator or an index. The base of an index, a member or a swizzle is a value,
    /// a reference that is not loaded, or a pointer.
    Plain,
    /// A name that is no value: a type, an enumerant, a callee, or a `ShortCircuit` mark.
    NoValue,
    Variable(Variable),
    Member(u32),
    /// On a reference it gives a reference, even with several components.
    Swizzle(Swizzle),
    Call(Function),
    /// A template argument, as of `bitcast`, shows in the type of the result.
    Builtin(BuiltinFunction),
    /// A constructor or a conversion, to the type of the expression.
    Construct,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Swizzle {
    pub components: [u8; 4],
    pub len: u8,
}

impl Swizzle {
    pub(crate) fn components(&self) -> &[u8] {
        &self.components[..self.len.into()]
    }
}

/// A set of the ways in which a statement can end.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Behavior(u8);

impl Behavior {
    pub(crate) const NEXT: Self = Self(1);
    pub(crate) const RETURN: Self = Self(2);
    pub(crate) const BREAK: Self = Self(4);
    pub(crate) const CONTINUE: Self = Self(8);

    /// Whether the two sets share a way.
    pub(crate) fn has(self, any: Self) -> bool {
        self.0 & any.0 != 0
    }

    pub(crate) fn without(self, other: Self) -> Self {
        Self(self.0 & !other.0)
    }

    /// The behavior of this statement and then another.
    pub(crate) fn then(self, next: Self) -> Self {
        match self.has(Self::NEXT) {
            true => self.without(Self::NEXT) | next,
            false => self,
        }
    }
}

impl BitOr for Behavior {
    type Output = Self;

    fn bitor(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }
}

#[derive(Clone, Debug)]
pub(crate) struct VariableInfo {
    /// For a `var`, the type that it stores.
    pub ty: Type,
    /// Set for each `var`, and for nothing else.
    pub memory: Option<Memory>,
    /// The value of a `const`, or of an override that the options fix.
    pub value: Option<Constant>,
    /// The [`ExprInfo::root`] of its name.
    pub root: Option<Variable>,
    /// The group and the binding.
    pub binding: Option<(u32, u32)>,
    /// An override's `@id`, or else the lowest id that no override before it has.
    pub id: Option<u16>,
    /// The attributes of an entry point's parameter.
    pub port: Port,
    /// The overrides that the type or the initializer of a module-scope declaration names.
    pub overrides: Vec<Variable>,
}

impl VariableInfo {
    pub(crate) fn unchecked() -> Self {
        Self {
            ty: Type::ERROR,
            memory: None,
            value: None,
            root: None,
            binding: None,
            id: None,
            port: Port::default(),
            overrides: Vec::new(),
        }
    }
}

/// The attributes that make a parameter, a result or a member an input or an output.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Port {
    pub builtin: Option<BuiltinValue>,
    pub depth_mode: Option<DepthMode>,
    pub location: Option<u32>,
    pub blend_src: Option<u32>,
    pub interpolation: Option<(Interpolation, Option<Sampling>)>,
    pub is_invariant: bool,
}

#[derive(Clone, Debug)]
pub(crate) struct FunctionInfo {
    /// `Type::VOID` if it returns nothing.
    pub result: Type,
    pub result_port: Port,
    pub must_use: bool,
    /// Set for an entry point.
    pub stage: Option<ShaderStage>,
    /// The sizes that `@workgroup_size` gives. They have one type, `i32` or `u32`.
    pub workgroup_size: [Option<Expr>; 3],
    pub subgroup_size: Option<Expr>,
    /// Each call of a function that the program declares, in the order of the text.
    pub calls: Vec<Function>,
    /// The module-scope `var`s and overrides that it names, each once.
    pub globals: Vec<Variable>,
    /// Whether it calls, itself or through others, a builtin that needs uniform control flow.
    pub needs_uniformity: bool,
}

impl FunctionInfo {
    pub(crate) fn unchecked() -> Self {
        Self {
            result: Type::ERROR,
            result_port: Port::default(),
            must_use: false,
            stage: None,
            workgroup_size: [None; 3],
            subgroup_size: None,
            calls: Vec::new(),
            globals: Vec::new(),
            needs_uniformity: false,
        }
    }
}
