//! Programs that call the builtins which have no constant form. Each has 64 invocations, and `i` is
//! the number of one. `quad` is that of its quad.

use ir_core::ExecutionModel;
use wgsl_lang::BuiltinFunction::{self, *};
use wgsl_lang::Scalar::{self, *};
use wgsl_lang::{Pattern, Pointee, ShaderStage, Signature};

use super::operations::{Type, choices};
use super::textures;

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Call {
    pub function: BuiltinFunction,
    /// What tells it from the function's other calls.
    pub name: String,
    pub declarations: String,
    pub body: String,
    /// WGSL does not say what such a call gives, but it must stay in bounds.
    pub is_out_of_bounds: bool,
}

impl Call {
    pub(super) fn new(
        function: BuiltinFunction,
        name: String,
        declarations: String,
        body: String,
    ) -> Self {
        Self {
            function,
            name: format!("{function}({name})"),
            declarations,
            body,
            is_out_of_bounds: false,
        }
    }

    pub(super) fn stage(&self) -> ExecutionModel {
        match self.function.is_allowed_in(ShaderStage::Compute) {
            true => ExecutionModel::GLCompute,
            false => ExecutionModel::Fragment,
        }
    }

    pub(super) fn code(&self) -> String {
        let head = match self.stage() {
            ExecutionModel::Fragment => {
                "@fragment fn main(@builtin(position) position: vec4f) {
                 let i = u32(position.y) * 8 + u32(position.x);"
            }
            _ => "@compute @workgroup_size(64) fn main(@builtin(local_invocation_index) i: u32) {",
        };
        let enable = self.function.needs().map(|it| format!("enable {it};"));
        let half = if self.name.contains("f16") {
            "enable f16;"
        } else {
            ""
        };
        let Self {
            declarations, body, ..
        } = self;
        format!(
            "{}{half}\n{declarations}\n{head}\nlet quad = i / 16 * 4 + i % 8 / 2;\n{body}\n}}",
            enable.unwrap_or_default()
        )
    }
}

/// The buffer `results`, which has an element for each invocation.
pub(super) fn results(element: Type) -> String {
    let element = Type {
        scalar: if element.scalar == Bool {
            U32
        } else {
            element.scalar
        },
        ..element
    };
    format!(
        "alias Result = {element};\n@group(0) @binding(0) var<storage, read_write> results: array<Result, 64>;\n"
    )
}

pub(super) fn all() -> Vec<Call> {
    let mut all = Vec::new();
    for &function in BuiltinFunction::ALL.iter().filter(|it| !it.is_const()) {
        for signature in function.signatures() {
            match signature.parameters.first().map(|it| it.pattern) {
                _ if !signature.dimensions.is_empty() => {
                    all.extend(textures::calls(function, signature))
                }
                Some(Pattern::Pointer(Pointee::Atomic)) => all.extend(atomics(function, signature)),
                _ => all.extend(
                    written_out(function)
                        .map_or_else(|| across_invocations(function, signature), |it| vec![it]),
                ),
            }
        }
    }
    all.sort();
    all.dedup();
    all
}

/// A scalar that differs from one invocation to the next. The floats have exact sums and products.
fn varying(scalar: Scalar, seed: usize) -> String {
    let pick = format!("[(i * {} + i / 8 + {seed}) % 8]", 2 * seed + 1);
    match scalar {
        Bool => "i < 8 || (i >= 16 && i % 3 == 1)".to_owned(),
        I32 | U32 => format!(
            "{scalar}(array(0u, 1, 3, 0x7fffffff, 0x80000000, 0x80000001, 0xfffffffd, 0xffffffff){pick} + i / 32)"
        ),
        _ => format!("array<{scalar}, 8>(1, -2, 0.5, 4, -1, 2, -0.25, 3){pick}"),
    }
}

/// A derivative, or an operation of a subgroup or a quad.
fn across_invocations(function: BuiltinFunction, signature: &Signature) -> Vec<Call> {
    let call = |choice: super::operations::Choice| {
        let (parameters, result) = (choice.parameters(signature)?, choice.ty(signature.result)?);
        let value = |ty: &Type| {
            ty.construct((0..ty.rows).map(|at| match function {
                // Which row or column of a quad these look at is left open.
                Dpdx | DpdxCoarse | Dpdy | DpdyCoarse | Fwidth | FwidthCoarse => {
                    format!("f32(i % 8) * (f32(quad) - 4) + f32(i / 8) * ({at} - f32(quad) / 2)")
                }
                _ => varying(ty.scalar, at),
            }))
        };
        let (lane, has_source) = match function {
            SubgroupBroadcast => ("5", "true"),
            QuadBroadcast => ("2", "true"),
            SubgroupShuffleDown => ("3", "i % 8 < 5"),
            SubgroupShuffleUp => ("3", "i % 8 >= 3"),
            SubgroupShuffleXor => ("6", "true"),
            _ => ("i * 3 % 8", "true"),
        };
        let lane = parameters.get(1).map(|ty| format!("{ty}({lane})"));
        let arguments =
            Vec::from_iter(parameters.first().map(value).into_iter().chain(lane)).join(", ");
        let name = Vec::from_iter(parameters.iter().map(Type::to_string)).join(", ");
        let body = format!(
            "let value = {function}({arguments}); if {has_source} {{ results[i] = Result(value); }}"
        );
        Some(Call::new(function, name, results(result), body))
    };
    choices(signature).into_iter().filter_map(call).collect()
}

/// Each invocation has an atomic of its own, and the 64 hold every pair of 8 edge values.
fn atomics(function: BuiltinFunction, signature: &Signature) -> Vec<Call> {
    let mut calls = Vec::new();
    for (scalar, space) in signature
        .scalars
        .iter()
        .flat_map(|it| [(it, "storage"), (it, "workgroup")])
    {
        let variable = match space {
            "storage" => "@group(0) @binding(1) var<storage, read_write>",
            _ => "var<workgroup>",
        };
        let declarations = format!(
            "{}{variable} cells: array<atomic<{scalar}>, 64>;
             const edges = array(0u, 1, 2, 0x7fffffff, 0x80000000, 0x80000001, 0xfffffffe, 0xffffffff);",
            results(Type::vector(*scalar, 3))
        );
        let call = match function {
            AtomicLoad => "results[i].x = atomicLoad(&cells[i]);".to_owned(),
            AtomicStore => "atomicStore(&cells[i], operand);".to_owned(),
            AtomicCompareExchangeWeak => format!(
                "let found = {function}(&cells[i], operand, 77);
                 results[i] = Result(found.old_value, {scalar}(found.exchanged), 0);"
            ),
            _ => format!("results[i].x = {function}(&cells[i], operand);"),
        };
        let body = format!(
            "let operand = {scalar}(edges[i % 8]);
             atomicStore(&cells[i], {scalar}(edges[i / 8]));
             {call}
             results[i].z = atomicLoad(&cells[i]);"
        );
        calls.push(Call::new(
            function,
            format!("{space}, {scalar}"),
            declarations,
            body,
        ));
    }
    calls
}

/// The builtins that each need a program of their own.
fn written_out(function: BuiltinFunction) -> Option<Call> {
    let storage = |ty: &str| format!("@group(0) @binding(1) var<storage, read_write> data: {ty};");
    let (declarations, body) = match function {
        ArrayLength => (
            storage("Data") + "struct Data { head: vec4f, tail: array<vec3f> }",
            "results[i] = arrayLength(&data.tail);".to_owned(),
        ),
        BufferLength => (
            storage("buffer"),
            "results[i] = bufferLength(&data);".to_owned(),
        ),
        BufferView => (
            storage("buffer"),
            "results[i] = bufferView<array<vec2u, 4>>(&data, i / 4 * 8)[i % 4].y + 9;".to_owned(),
        ),
        BufferArrayView => (
            storage("buffer"),
            "let view = bufferArrayView<array<u32>>(&data, i / 4 * 4, 16 + i);
             results[i] = view[i % 4] + 4 * arrayLength(view);"
                .to_owned(),
        ),
        AtomicStoreMax | AtomicStoreMin => (
            storage("array<atomic<vec2u>, 64>"),
            format!("{function}(&data[i], vec2({}, i % 4));", varying(U32, 0)),
        ),
        StorageBarrier => (
            storage("array<u32, 64>"),
            "data[i] = i * i; storageBarrier(); results[i] = data[63 - i];".to_owned(),
        ),
        TextureBarrier => (
            "@group(0) @binding(1) var image: texture_storage_2d_array<r32uint, read_write>;"
                .to_owned(),
            "textureStore(image, vec2(i % 8, i / 8 % 4), i / 32, vec4(i * i));
             textureBarrier();
             results[i] = textureLoad(image, vec2(7 - i % 8, i / 8 % 4), 1 - i / 32).x;"
                .to_owned(),
        ),
        WorkgroupBarrier => (
            "var<workgroup> data: array<u32, 65>;".to_owned(),
            "data[i] = i * i; workgroupBarrier(); results[i] = data[64 - i];".to_owned(),
        ),
        WorkgroupUniformLoad => (
            "var<workgroup> data: array<vec2u, 3>; var<workgroup> total: atomic<u32>;".to_owned(),
            "if i == 63 { data[1].y = 5; }
             atomicAdd(&total, i);
             results[i] = workgroupUniformLoad(&data)[i % 3].y + workgroupUniformLoad(&total);
             if i == 0 { data[1].y = 6; atomicStore(&total, 0); }"
                .to_owned(),
        ),
        _ => return None,
    };
    Some(Call::new(
        function,
        String::new(),
        results(Type::vector(U32, 1)) + &declarations,
        body,
    ))
}
