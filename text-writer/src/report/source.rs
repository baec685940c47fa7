//! What a report says of the module as it came, which lowerings do not keep.

use ir_core::conventions::{
    Axis, MemoryKind, WorkgroupSize, WorkgroupSizes, contents_of, descriptor_of, without_arrays,
};
use ir_core::hash::FastMap;
use ir_core::{Declaration, Decoration, Module, Scalar, ScalarKind, TypeKind, Value};

use super::{Access, Number, Override};
use crate::BindingMap;
use crate::bindings::{Origin, Resource, declared_access};

/// A size at the defaults, and the id of each axis.
type Workgroup = (Option<[u32; 3]>, [Option<u32>; 3]);

/// The facts, taken before any lowering.
#[derive(Default)]
pub struct Source {
    /// Each id once, in order, and frozen until a writer gives it a key.
    pub overrides: Vec<Override>,
    /// One for each entry point.
    pub workgroups: Vec<Workgroup>,
    /// The default of each length of an array that is not a constant.
    pub lengths: FastMap<Value, u64>,
    /// The name and the declared access of each resource.
    resources: FastMap<Value, (Option<String>, Access)>,
}

impl Source {
    /// Reads them from a module.
    pub fn of(module: &Module, map: &BindingMap) -> Self {
        let mut source = Self {
            overrides: overrides(module),
            ..Self::default()
        };
        source.find_sizes(module);
        // A host's layout has one access for a binding, so all the views of that count, used or not.
        // Several entry points may each have a buffer of their own there.
        let place = |it| {
            let at = descriptor_of(module, it).filter(|_| module.entry_points().len() == 1)?;
            let rule = map.parting_rule(&Resource::of(module, it, Origin::whole(it)));
            Some((at, MemoryKind::of(module, it), rule))
        };
        let mut shared = FastMap::<_, Access>::default();
        for variable in module.variables() {
            let own = declared_access(module, variable);
            source
                .resources
                .insert(variable, (name_of(module, variable), own));
            if let Some(place) = place(variable) {
                (shared.entry(place))
                    .and_modify(|it| *it = it.or(own))
                    .or_insert(own);
            }
        }
        for (&variable, (_, access)) in &mut source.resources {
            *access = place(variable).map_or(*access, |it| shared[&it]);
        }
        source
    }

    fn find_sizes(&mut self, module: &Module) {
        // Only an expression of specialization constants needs the copy.
        let frozen = std::cell::LazyCell::new(|| {
            let mut copy = module.clone();
            ir_passes::specialize(&mut copy, &ir_passes::SpecValues::new()).ok()?;
            Some((WorkgroupSizes::new(&copy), copy))
        });
        let sizes = WorkgroupSizes::new(module);
        for entry in module.entry_points() {
            let declared = sizes.of(module, entry.function);
            let size = declared.and_then(|it| {
                it.default_size(module).or_else(|| {
                    let (sizes, copy) = frozen.as_ref()?;
                    sizes.of(copy, entry.function)?.default_size(copy)
                })
            });
            let ids = match declared {
                Some(WorkgroupSize::Axes(axes)) => axes.map(|axis| match axis {
                    Axis::Specialized(it) => module.decoration_literal(it, Decoration::SpecId),
                    Axis::Fixed(_) => None,
                }),
                Some(WorkgroupSize::Vector(_)) | None => [None; 3],
            };
            self.workgroups.push((size, ids));
        }
        for ty in module.all_types() {
            if let TypeKind::Array { length, .. } = module.type_kind(ty)
                && module.constant(length).is_none()
                && let Some(count) =
                    (module.spec_default_bits(length)).or_else(|| frozen.as_ref()?.1.part_count(ty))
            {
                self.lengths.insert(length, count);
            }
        }
    }

    /// Notes that `variable` now stands for `view` too.
    pub fn merge(&mut self, variable: Value, view: Value) {
        if let Some(other) = self.access(view)
            && let Some((_, access)) = self.resources.get_mut(&variable)
        {
            *access = access.or(other);
        }
    }

    /// The name of a variable, or else of its block.
    pub fn name(&self, variable: Value) -> Option<String> {
        self.resources.get(&variable)?.0.clone()
    }

    /// What a variable's decorations allow, or those of another view of its binding.
    pub fn access(&self, variable: Value) -> Option<Access> {
        Some(self.resources.get(&variable)?.1)
    }
}

fn name_of(module: &Module, variable: Value) -> Option<String> {
    let block = without_arrays(module, contents_of(module, variable));
    let names = [module.name(variable), module.name(block)];
    let name = names.into_iter().flatten().find(|it| !it.is_empty());
    name.map(Into::into)
}

fn overrides(module: &Module) -> Vec<Override> {
    let describe = |&declaration| {
        let Declaration::Inst(inst) = declaration else {
            return None;
        };
        let constant = module.result(inst)?;
        let bits = module.spec_default_bits(constant)?;
        let scalar = module.numeric(module.type_of(constant))?.scalar;
        Some(Override {
            id: module.decoration_literal(constant, Decoration::SpecId)?,
            key: None,
            frozen: true,
            name: module
                .name(constant)
                .filter(|it| !it.is_empty())
                .map(Into::into),
            ty: type_name(scalar),
            default: Some(number(scalar, bits)),
        })
    };
    let mut all = Vec::from_iter(module.declarations().iter().filter_map(describe));
    all.sort_by_key(|it| (it.id, it.name.is_none()));
    all.dedup_by(|later, first| {
        if later.id == first.id && later.default != first.default {
            first.default = None;
        }
        later.id == first.id
    });
    all
}

fn type_name(scalar: Scalar) -> String {
    match scalar.kind {
        ScalarKind::Bool => "bool".into(),
        ScalarKind::Sint => format!("i{}", scalar.width),
        ScalarKind::Uint => format!("u{}", scalar.width),
        ScalarKind::Float => format!("f{}", scalar.width),
    }
}

fn number(scalar: Scalar, bits: u64) -> Number {
    match (scalar.kind, scalar.width) {
        (ScalarKind::Bool, _) => Number::Uint((bits != 0).into()),
        (ScalarKind::Sint, _) => Number::Sint(scalar.sign_extend(bits)),
        (ScalarKind::Uint, _) => Number::Uint(bits),
        (ScalarKind::Float, 16) => Number::Float(half::f16::from_bits(bits as u16).into()),
        (ScalarKind::Float, 32) => Number::Float(f32::from_bits(bits as u32).into()),
        (ScalarKind::Float, _) => Number::Float(f64::from_bits(bits)),
    }
}
