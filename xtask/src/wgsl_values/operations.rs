//! Every overload of the operators, the conversions and the `@const` builtins.

use std::collections::BTreeMap;
use std::fmt;

use wgsl_lang::Scalar::{self, *};
use wgsl_lang::{BuiltinFunction, Element, Pattern, Shape, Signature};

/// A scalar, a vector or a matrix. A vector is one column.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Type {
    pub scalar: Scalar,
    pub columns: usize,
    pub rows: usize,
}

impl Type {
    pub(super) fn vector(scalar: Scalar, rows: usize) -> Self {
        Self::matrix(scalar, 1, rows)
    }

    fn matrix(scalar: Scalar, columns: usize, rows: usize) -> Self {
        Self {
            scalar,
            columns,
            rows,
        }
    }

    fn with(self, scalar: Scalar) -> Self {
        Self { scalar, ..self }
    }

    pub(super) fn numbers(self) -> usize {
        self.columns * self.rows
    }

    /// A value of the type, from the text of each number.
    pub(super) fn construct(self, numbers: impl IntoIterator<Item = String>) -> String {
        let numbers = Vec::from_iter(numbers).join(", ");
        match (self.columns, self.rows) {
            (1, 1) => numbers,
            (1, rows) => format!("vec{rows}({numbers})"),
            (columns, rows) => format!("mat{columns}x{rows}({numbers})"),
        }
    }

    /// The text of each number of a value of the type.
    pub(super) fn parts(self, value: &str) -> impl Iterator<Item = String> {
        (0..self.numbers()).map(move |at| match (self.columns, self.rows) {
            (1, 1) => value.to_owned(),
            (1, _) => format!("{value}[{at}]"),
            (_, rows) => format!("{value}[{}][{}]", at / rows, at % rows),
        })
    }
}

impl fmt::Display for Type {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match (self.columns, self.rows) {
            (1, 1) => write!(f, "{}", self.scalar),
            (1, rows) => write!(f, "vec{rows}<{}>", self.scalar),
            (columns, rows) => write!(f, "mat{columns}x{rows}<{}>", self.scalar),
        }
    }
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Kind {
    /// With what follows the call: a member of the result, or nothing.
    Builtin(BuiltinFunction, &'static str),
    Unary(&'static str),
    Binary(&'static str),
    Conversion,
}

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Operation {
    pub kind: Kind,
    pub parameters: Vec<Type>,
    pub result: Type,
}

impl Operation {
    pub(super) fn apply(&self, operands: &[String]) -> String {
        let (list, result) = (operands.join(", "), self.result);
        match self.kind {
            Kind::Builtin(BuiltinFunction::Bitcast, _) => format!("bitcast<{result}>({list})"),
            Kind::Builtin(function, member) => format!("{function}({list}){member}"),
            Kind::Unary(op) => format!("{op}({list})"),
            Kind::Binary(op) => format!("({}) {op} ({})", operands[0], operands[1]),
            Kind::Conversion => format!("{result}({list})"),
        }
    }

    pub(super) fn name(&self) -> String {
        self.apply(&Vec::from_iter(self.parameters.iter().map(Type::to_string)))
    }

    pub(super) fn is_abstract(&self) -> bool {
        self.parameters.iter().any(|it| it.scalar.is_abstract())
    }
}

pub(super) fn all() -> Vec<Operation> {
    let mut all = Vec::new();
    let mut add = |kind, parameters: &[Type], result| {
        all.push(Operation {
            kind,
            parameters: parameters.to_vec(),
            result,
        });
    };
    for &scalar in Scalar::ALL {
        for size in 1..=4 {
            vector_operators(Type::vector(scalar, size), &mut add);
        }
        for (columns, rows) in matrix_shapes().filter(|_| scalar.is_float()) {
            matrix_operators(Type::matrix(scalar, columns, rows), &mut add);
        }
    }
    for &function in BuiltinFunction::ALL.iter().filter(|it| it.is_const()) {
        let kind = |member| Kind::Builtin(function, member);
        for signature in function.signatures() {
            for choice in choices(signature) {
                let Some(parameters) = choice.parameters(signature) else {
                    continue;
                };
                let first = parameters[0];
                let exponent = if first.scalar.is_abstract() {
                    AbstractInt
                } else {
                    I32
                };
                let results = match (signature.result, signature.template) {
                    (Pattern::Frexp, _) => vec![(".fract", first), (".exp", first.with(exponent))],
                    (Pattern::Modf, _) => vec![(".fract", first), (".whole", first)],
                    (_, Some(pattern)) | (pattern, _) => {
                        Vec::from_iter(choice.ty(pattern).map(|it| ("", it)))
                    }
                };
                for (member, result) in results {
                    add(kind(member), &parameters, result);
                }
            }
        }
    }
    all.sort();
    all.dedup();
    all
}

/// A third of the overloads that differ only in their sizes. Which third goes round.
pub(super) fn thinned(all: Vec<Operation>) -> Vec<Operation> {
    let mut families = BTreeMap::<_, Vec<_>>::new();
    for operation in all {
        let types = operation.parameters.iter().chain([&operation.result]);
        let forms = Vec::from_iter(types.map(|it| (it.scalar, it.columns > 1, it.rows > 1)));
        families
            .entry((operation.kind, forms))
            .or_default()
            .push(operation);
    }
    let mut kept = Vec::new();
    for (turn, family) in families.into_values().enumerate() {
        let count = family.len();
        let is_kept = |at: usize| count < 3 || (at + at / 3 + at / 9 + turn).is_multiple_of(3);
        kept.extend(
            family
                .into_iter()
                .enumerate()
                .filter(|it| is_kept(it.0))
                .map(|it| it.1),
        );
    }
    kept
}

fn matrix_shapes() -> impl Iterator<Item = (usize, usize)> {
    (2..=4).flat_map(|columns| (2..=4).map(move |rows| (columns, rows)))
}

fn vector_operators(ty: Type, add: &mut impl FnMut(Kind, &[Type], Type)) {
    let (scalar, truths) = (Type::vector(ty.scalar, 1), ty.with(Bool));
    let (is_bool, is_integer) = (ty.scalar == Bool, ty.scalar.is_integer());
    let when = |holds: bool, ops: &'static str| ops.split(' ').filter(move |_| holds);
    let unary = when(is_bool, "!").chain(when(is_integer, "~"));
    for op in unary.chain(when(!is_bool && ty.scalar != U32, "-")) {
        add(Kind::Unary(op), &[ty], ty);
    }
    for op in when(!is_bool, "+ - * / %") {
        for operands in [[ty, ty], [ty, scalar], [scalar, ty]] {
            add(Kind::Binary(op), &operands, ty);
        }
    }
    for op in when(true, "== !=").chain(when(!is_bool, "< <= > >=")) {
        add(Kind::Binary(op), &[ty, ty], truths);
    }
    let logical = when(is_bool, "& |").chain(when(is_bool && ty == scalar, "&& ||"));
    for op in logical.chain(when(is_integer, "& | ^")) {
        add(Kind::Binary(op), &[ty, ty], ty);
    }
    for op in when(is_integer, "<< >>") {
        add(Kind::Binary(op), &[ty, ty.with(U32)], ty);
    }
    for to in [Bool, I32, U32, F32, F16] {
        add(Kind::Conversion, &[ty], ty.with(to));
    }
}

fn matrix_operators(ty: Type, add: &mut impl FnMut(Kind, &[Type], Type)) {
    let [scalar, row, column] = [1, ty.columns, ty.rows].map(|it| Type::vector(ty.scalar, it));
    let times = Kind::Binary("*");
    add(Kind::Binary("+"), &[ty, ty], ty);
    add(Kind::Binary("-"), &[ty, ty], ty);
    add(times, &[ty, scalar], ty);
    add(times, &[scalar, ty], ty);
    add(times, &[ty, row], column);
    add(times, &[column, ty], row);
    for columns in 2..=4 {
        let right = Type::matrix(ty.scalar, columns, ty.columns);
        add(times, &[ty, right], Type { columns, ..ty });
    }
    for to in [F32, F16] {
        add(Kind::Conversion, &[ty], ty.with(to));
    }
}

/// A value for each variable of a signature.
#[derive(Clone, Copy)]
pub(super) struct Choice {
    pub scalar: Scalar,
    /// Which scalar of a list a parameter has.
    pub alternative: usize,
    pub columns: usize,
    pub rows: usize,
}

/// Many of these give the same overload, or none.
pub(super) fn choices(signature: &Signature) -> Vec<Choice> {
    let scalars = if signature.scalars.is_empty() {
        &[F32]
    } else {
        signature.scalars
    };
    let mut all = Vec::new();
    for &scalar in scalars {
        for (columns, rows) in (1..=4).map(|rows| (1, rows)).chain(matrix_shapes()) {
            all.extend((0..3).map(|alternative| Choice {
                scalar,
                alternative,
                columns,
                rows,
            }));
        }
    }
    all
}

impl Choice {
    pub(super) fn scalar(self, element: Element) -> Option<Scalar> {
        match element {
            Element::T => Some(self.scalar),
            Element::Is(scalar) => Some(scalar),
            Element::OneOf(list) => (list.get(self.alternative).copied())
                .filter(|it| self.scalar.is_abstract() || !it.is_abstract()),
        }
    }

    pub(super) fn ty(self, pattern: Pattern) -> Option<Type> {
        let Pattern::Numeric(shape, element) = pattern else {
            return None;
        };
        let Self { columns, rows, .. } = self;
        let (columns, rows) = match shape {
            Shape::Fixed(size) => (1, size.into()),
            Shape::Vector if columns == 1 && rows > 1 => (1, rows),
            Shape::ScalarOrVector if columns == 1 => (1, rows),
            Shape::Matrix if columns > 1 => (columns, rows),
            Shape::Square if columns > 1 && columns == rows => (columns, rows),
            Shape::Transposed => (rows, columns),
            _ => return None,
        };
        Some(Type::matrix(self.scalar(element)?, columns, rows))
    }

    pub(super) fn parameters(self, signature: &Signature) -> Option<Vec<Type>> {
        signature
            .parameters
            .iter()
            .map(|it| self.ty(it.pattern))
            .collect()
    }
}
