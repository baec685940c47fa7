//! Reflection beside the crate `spirq`.
//!
//! Each side's report becomes a set of facts. A difference fails, unless the module has the very
//! thing that one of spirq's known mistakes is about. Then it is counted under that mistake.

use std::collections::BTreeSet;
use std::panic;

use ir_core::conventions::Family;
use ir_core::{
    AddressingModel, Decoration, Function, MemoryModel, Module, Opcode, StorageClass, TypeKind,
    Value,
};
use ir_reflect::{DataType, DescriptorKind, Element, EntryPoint, Reflection};
use spirq::ty::{DescriptorType, MatrixAxisOrder, ScalarType, Type};
use spirq::var::Variable;
use spirv_syntax::binary::Instructions;

use crate::regress::{Outcome, Stop, Subject};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Place {
    Binding(u32, u32),
    PushConstants,
    Input(u32, u32),
    Output(u32, u32),
    SpecConstant(u32),
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Fact {
    Used,
    Kind(String),
    Count(u64),
    /// Types, offsets and strides, to any depth.
    Layout(String),
    Size(u64),
}

type Facts = BTreeSet<(Place, Fact)>;

pub(super) fn agrees_with_spirq(subject: &Subject) -> Outcome {
    let ours = ir_reflect::reflect(subject.module()?).map_err(Stop::at("reflect"))?;
    // spirq refuses most memory models, which change nothing that is reflected.
    let mut words = subject.shader.words.clone();
    let mut instructions = Instructions::new(&subject.shader.words).flatten();
    if let Some(model) = instructions.find(|it| it.opcode == Opcode::MemoryModel) {
        words[model.offset + 1..][..2]
            .copy_from_slice(&[AddressingModel::Logical.0, MemoryModel::GLSL450.0]);
    }
    let [used, declared] = [false, true].map(|all| {
        panic::catch_unwind(|| {
            spirq::ReflectConfig::new()
                .spv(&words[..])
                .ref_all_rscs(all)
                .reflect()
        })
    });
    let (used, declared) = match (used, declared) {
        (Ok(Ok(used)), Ok(Ok(declared))) => (used, declared),
        (Ok(Err(error)), _) | (_, Ok(Err(error))) => {
            return Err(Stop::skipped("spirq refuses", error));
        }
        _ => return Err(Stop::skipped("spirq", "it panics")),
    };
    let mut known_mistake = None;
    for entry in &ours.entry_points {
        let [used, declared] = [&used, &declared].map(|entries| {
            let mut entries = entries.iter();
            entries.find(|it| it.name == entry.name && it.exec_model as u32 == entry.stage.0)
        });
        let (used, declared) = used
            .zip(declared)
            .ok_or_else(|| Stop::failed("reflect", "spirq lacks an entry point"))?;
        let facts = our_facts(&ours, entry);
        let mut theirs = Facts::from_iter(used.vars.iter().map(|it| (place(it), Fact::Used)));
        // spirq goes by the code alone, and Vulkan also by what the entry point lists.
        theirs.extend(listed_resources(subject.module()?, entry).map(|at| (at, Fact::Used)));
        // It is asked what a resource is only where we say that the entry point uses it.
        for variable in &declared.vars {
            if facts.contains(&(place(variable), Fact::Used)) {
                theirs.extend(their_facts(variable).map(|fact| (place(variable), fact)));
            }
        }
        let is_aliased = |at| declared.vars.iter().filter(|it| place(it) == at).count() > 1;
        let only_theirs = theirs.difference(&facts).filter(|(at, fact)| {
            let is_disputed = |(other, it): &(Place, Fact)| other == at && *it != Fact::Used;
            *fact == Fact::Used || !is_aliased(*at) && !facts.difference(&theirs).any(is_disputed)
        });
        let only_theirs = only_theirs.map(|it| (it, None));
        let only_ours = (facts.difference(&theirs)).map(|it| (it, mistake(subject, entry, it)));
        for ((at, fact), excuse) in only_theirs.chain(only_ours) {
            known_mistake = Some(excuse.ok_or_else(|| {
                let of = |facts: &Facts| {
                    Vec::from_iter(facts.iter().filter(|it| it.0 == *at).map(|it| it.1.clone()))
                };
                let kind = format!("{fact:?}");
                let kind = kind.split('(').next().unwrap_or_default();
                Stop::failed(
                    "reflect",
                    format!(
                        "{kind} differs at {at:?}\nours:  {:?}\nspirq: {:?}",
                        of(&facts),
                        of(&theirs)
                    ),
                )
            })?);
        }
    }
    known_mistake.map_or(Ok(()), |it| Err(Stop::skipped("spirq is wrong", it)))
}

/// Why spirq lacks a fact of ours, if the module has what one of its mistakes is about.
fn mistake(
    subject: &Subject,
    entry: &EntryPoint,
    (at, fact): &(Place, Fact),
) -> Option<&'static str> {
    let module = subject.module().ok()?;
    let declared = declaration_of(module, entry)?;
    let function = declared.function;
    let mut variables = module.variables_reached_from(function);
    variables.extend(&declared.interface);
    variables.retain(|&it| place_of(module, it) == Some(*at));
    let variable = *variables.first()?;
    let ty = module.pointee(module.type_of(variable))?;
    let has_groups = Instructions::new(&subject.shader.words)
        .flatten()
        .any(|it| it.opcode == Opcode::DecorationGroup);
    let is_array = |ty| {
        matches!(
            module.type_kind(ty),
            TypeKind::Array { .. } | TypeKind::RuntimeArray { .. }
        )
    };
    match fact {
        _ if has_groups => Some("it ignores decoration groups"),
        _ if is_array(ty) && module.part_type(ty, 0).is_some_and(is_array) => {
            Some("it leaves out an array of arrays of descriptors")
        }
        Fact::Kind(kind) if matches!(&**kind, "SampleWeightImage" | "BlockMatchImage") => {
            Some("it lacks the descriptor types of VK_QCOM_image_processing")
        }
        Fact::Kind(_)
            if module.storage_class(module.type_of(variable))
                == Some(StorageClass::UniformConstant) =>
        {
            (module.type_kind(ty) == TypeKind::Struct)
                .then_some("it takes a struct of samplers for a uniform buffer")
        }
        Fact::Used => (!variables
            .iter()
            .any(|&it| is_plainly_accessed(module, function, it)))
        .then_some("it sees only a load, store or atomic through OpAccessChain as a use"),
        Fact::Kind(_) => (module.part_type(ty, 0))
            .filter(|_| module.type_kind(ty) != TypeKind::Struct)
            .and_then(|element| module.decoration(element, Decoration::BufferBlock))
            .map(|_| "it does not look for BufferBlock through an array"),
        Fact::Size(_) => odd_size(module, ty),
        Fact::Count(_) | Fact::Layout(_) => None,
    }
}

fn declaration_of<'m>(module: &'m Module, entry: &EntryPoint) -> Option<&'m ir_core::EntryPoint> {
    let mut entries = module.entry_points().iter();
    entries.find(|it| module.text(it.name) == entry.name && it.stage == entry.stage)
}

fn listed_resources(module: &Module, entry: &EntryPoint) -> impl Iterator<Item = Place> {
    let listed = declaration_of(module, entry).into_iter();
    (listed.flat_map(|it| &it.interface))
        .filter_map(|&it| place_of(module, it))
        .filter(|at| matches!(at, Place::Binding(..) | Place::PushConstants))
}

fn place_of(module: &Module, variable: Value) -> Option<Place> {
    let number = |which| module.decoration_literal(variable, which);
    let or_zero = |which| number(which).unwrap_or(0);
    let port = |place: fn(_, _) -> _| {
        Some(place(
            number(Decoration::Location)?,
            or_zero(Decoration::Component),
        ))
    };
    match module.storage_class(module.type_of(variable))? {
        StorageClass::Input => port(Place::Input),
        StorageClass::Output => port(Place::Output),
        StorageClass::PushConstant => Some(Place::PushConstants),
        _ => Some(Place::Binding(
            or_zero(Decoration::DescriptorSet),
            number(Decoration::Binding)?,
        )),
    }
}

fn is_plainly_accessed(module: &Module, entry: Function, variable: Value) -> bool {
    let root = |pointer| {
        let base = |&it: &Value| match module.def_op(it)? {
            (op, operands) if op == Opcode::AccessChain.into() => operands[0].value(),
            _ => None,
        };
        std::iter::successors(Some(pointer), base).last()
    };
    let functions = module.functions_reached_from(entry);
    let bodies = functions.iter().filter_map(|it| it.body(module));
    bodies.flat_map(|it| module.walk(it)).any(|inst| {
        let accesses = module.op(inst).opcode().is_some_and(|it| {
            let is_of_floats = matches!(
                it,
                Opcode::AtomicFAddEXT | Opcode::AtomicFMinEXT | Opcode::AtomicFMaxEXT
            );
            matches!(it, Opcode::Load | Opcode::Store)
                || Family::of(it) == Family::Atomic && !is_of_floats
        });
        accesses && root(module.arg(inst, 0)) == Some(variable)
    })
}

/// spirq ends a struct with its last member, and a matrix with its last column.
fn odd_size(module: &Module, ty: ir_core::Type) -> Option<&'static str> {
    if module.type_kind(ty) != TypeKind::Struct {
        return odd_size(module, module.part_type(ty, 0)?);
    }
    let last = module.part_count(ty)?.checked_sub(1)? as u32;
    let offset = |member| module.member_decoration(ty, member, Decoration::Offset)?[0].literal();
    if (0..last).any(|it| offset(it) > offset(last)) {
        Some("it ends a struct with its last member, though another has a higher offset")
    } else if (module.member_decoration(ty, last, Decoration::RowMajor)).is_some() {
        Some("it sizes a row-major matrix by its columns")
    } else {
        odd_size(module, module.part_type(ty, last)?)
    }
}

fn our_facts(all: &Reflection, entry: &EntryPoint) -> Facts {
    let mut facts = Facts::new();
    let mut add = |at, ty: &DataType, more: &[Fact]| {
        let shape = [Fact::Used, Fact::Layout(our_layout(all, ty))];
        let size = ty
            .size
            .filter(|_| matches!(at, Place::Binding(..) | Place::PushConstants));
        let found = shape
            .into_iter()
            .chain(size.map(Fact::Size))
            .chain(more.to_vec());
        facts.extend(found.map(|fact| (at, fact)));
    };
    for it in &entry.bindings {
        let access = (it.declared_access.reads(), it.declared_access.writes());
        let kind = match it.kind {
            DescriptorKind::StorageBuffer
            | DescriptorKind::StorageImage
            | DescriptorKind::StorageTexelBuffer => format!("{:?} {access:?}", it.kind),
            DescriptorKind::InputAttachment => {
                format!("{:?} {}", it.kind, it.input_attachment_index.unwrap_or(0))
            }
            kind => format!("{kind:?}"),
        };
        let more = [Fact::Kind(kind), Fact::Count(it.count.unwrap_or(0))];
        add(Place::Binding(it.set, it.binding), &it.ty, &more);
    }
    for it in &entry.push_constants {
        add(Place::PushConstants, &it.ty, &[]);
    }
    for it in &entry.spec_constants {
        add(Place::SpecConstant(it.id), &it.ty, &[]);
    }
    for (ports, place) in [
        (&entry.inputs, Place::Input as fn(_, _) -> _),
        (&entry.outputs, Place::Output),
    ] {
        for it in ports.iter().filter(|it| it.used) {
            if let Some(location) = it.location {
                add(place(location, it.component.unwrap_or(0)), &it.ty, &[]);
            }
        }
    }
    facts
}

fn our_layout(all: &Reflection, ty: &DataType) -> String {
    let element = match ty.element {
        Element::Scalar { scalar, .. } => scalar.to_string(),
        Element::Vector {
            scalar, components, ..
        } => format!("{components} {scalar}"),
        Element::Matrix {
            scalar,
            columns,
            rows,
            matrix_stride,
            row_major,
            ..
        } => {
            format!("{columns}x{rows} {scalar} {matrix_stride:?} row-major {row_major}")
        }
        Element::Struct { index, .. } => {
            let members = all.structs[index].members.iter();
            braces(members.map(|it| (it.offset.map(|it| it as usize), our_layout(all, &it.ty))))
        }
        _ => "opaque".into(),
    };
    let arrays = ty
        .arrays
        .iter()
        .map(|it| format!("[{:?} by {:?}] ", it.length, it.stride));
    String::from_iter(arrays) + &element
}

fn braces(members: impl Iterator<Item = (Option<usize>, String)>) -> String {
    let members = members.map(|(offset, ty)| format!("{offset:?}: {ty}; "));
    format!("{{ {}}}", String::from_iter(members))
}

fn place(variable: &Variable) -> Place {
    match variable {
        Variable::Input { location, .. } => Place::Input(location.loc(), location.comp()),
        Variable::Output { location, .. } => Place::Output(location.loc(), location.comp()),
        Variable::Descriptor { desc_bind, .. } => Place::Binding(desc_bind.set(), desc_bind.bind()),
        Variable::PushConstant { .. } => Place::PushConstants,
        Variable::SpecConstant { spec_id, .. } => Place::SpecConstant(*spec_id),
    }
}

fn their_facts(variable: &Variable) -> impl Iterator<Item = Fact> {
    let mut facts = vec![Fact::Layout(their_layout(variable.ty()))];
    if let Variable::Descriptor { .. } | Variable::PushConstant { .. } = variable {
        facts.extend(variable.ty().nbyte().map(|it| Fact::Size(it as u64)));
    }
    if let Variable::Descriptor { desc_ty, nbind, .. } = variable {
        let access = |it: &spirq::ty::AccessType| (*it as u32 & 1 != 0, *it as u32 & 2 != 0);
        let kind = match desc_ty {
            DescriptorType::StorageBuffer(it) => format!("StorageBuffer {:?}", access(it)),
            DescriptorType::StorageImage(it) => format!("StorageImage {:?}", access(it)),
            DescriptorType::StorageTexelBuffer(it) => {
                format!("StorageTexelBuffer {:?}", access(it))
            }
            DescriptorType::InputAttachment(index) => format!("InputAttachment {index}"),
            DescriptorType::AccelStruct() => "AccelerationStructure".into(),
            other => format!("{other:?}"),
        };
        facts.extend([Fact::Kind(kind), Fact::Count((*nbind).into())]);
    }
    facts.into_iter()
}

fn their_layout(ty: &Type) -> String {
    match ty {
        Type::Scalar(ScalarType::Boolean) => "bool".into(),
        Type::Scalar(it) => it.to_string(),
        Type::Vector(it) => format!("{} {}", it.nscalar, it.scalar_ty),
        Type::Matrix(it) => {
            let (column, row_major) = (
                &it.vector_ty,
                it.axis_order == Some(MatrixAxisOrder::RowMajor),
            );
            format!(
                "{}x{} {} {:?} row-major {row_major}",
                it.nvector, column.nscalar, column.scalar_ty, it.stride
            )
        }
        Type::Array(it) => format!(
            "[{:?} by {:?}] {}",
            it.nelement,
            it.stride,
            their_layout(&it.element_ty)
        ),
        Type::Struct(it) => braces(
            it.members
                .iter()
                .map(|it| (it.offset, their_layout(&it.ty))),
        ),
        _ => "opaque".into(),
    }
}
