//! The names of types, and the declarations of structs.

use ir_core::{IdMap, Module, Numeric, ScalarKind, Type, TypeKind};
use text_writer::names::{Scope, Span, member_names, source_name};

use super::extents::Extent;
use super::helpers::LOCAL_NAMES;
use super::{END, GAP, Printer, Put, put};
use crate::lower::MemberPort;
use crate::support::{MAX_TYPE_DEPTH, feature_of, missing_for};

/// The most members that WGSL's compilers take in one struct.
const MAX_MEMBERS: usize = 16_383;

/// How a type is written, once it has been.
#[derive(Clone, Copy, Default)]
struct TypeName {
    text: Span,
    /// Where a struct's names start in [`Types::member_names`].
    members: u32,
    /// How deep other types nest in it.
    depth: u32,
}

/// What is known of the types that have been mentioned.
pub(super) struct Types {
    names: IdMap<Type, TypeName>,
    member_names: Vec<Span>,
    pub(super) extents: IdMap<Type, Option<Extent>>,
    /// How deep the type or constant that is being written lies in others.
    pub(super) depth: u32,
}

impl Types {
    pub(super) fn new(module: &Module) -> Self {
        Self {
            names: IdMap::with_len(module.type_count()),
            member_names: Vec::new(),
            extents: IdMap::new(),
            depth: 0,
        }
    }
}

impl Put for Numeric {
    fn put(self, printer: &mut Printer<'_>) {
        if let Some(feature) = missing_for(self) {
            return printer.refuse(feature);
        }
        let names = match (self.scalar.kind, self.scalar.width) {
            (ScalarKind::Float, 16) => {
                printer.enable("f16");
                ["f16", "vec2h", "vec3h", "vec4h"]
            }
            (ScalarKind::Float, _) => ["f32", "vec2f", "vec3f", "vec4f"],
            (ScalarKind::Sint, _) => ["i32", "vec2i", "vec3i", "vec4i"],
            (ScalarKind::Uint, _) => ["u32", "vec2u", "vec3u", "vec4u"],
            (ScalarKind::Bool, _) => ["bool", "vec2<bool>", "vec3<bool>", "vec4<bool>"],
        };
        put!(printer, names[usize::from(self.count) - 1]);
    }
}

impl Put for Type {
    #[inline]
    fn put(self, printer: &mut Printer<'_>) {
        put!(printer, printer.type_name(self).text);
    }
}

impl Printer<'_> {
    #[inline]
    fn type_name(&mut self, ty: Type) -> TypeName {
        if self.types.names[ty].text.is_empty() {
            self.name_type(ty);
        }
        self.types.names[ty]
    }

    fn name_type(&mut self, ty: Type) {
        let module = self.module;
        let written = self.lowered.restored.written_type(ty);
        if self.error.is_some() {
            return;
        } else if written != ty {
            self.types.names[ty] = self.type_name(written);
            return;
        } else if self.types.depth > MAX_TYPE_DEPTH {
            return self.exceed("the nesting of types", MAX_TYPE_DEPTH.into());
        }
        self.types.depth += 1;
        let mut depth = 0;
        let text = match (module.numeric(ty), module.type_kind(ty)) {
            (Some(numeric), _) if self.lowered.layouts.atomics.contains(&ty) => {
                if numeric.count == 2 {
                    self.enable("atomic_vec2u_min_max");
                }
                self.capture(|p| put!(p, "atomic<", numeric, ">"))
            }
            (Some(numeric), _) => self.capture(|p| put!(p, numeric)),
            (_, TypeKind::Matrix { column, count }) if let Some(rows) = module.numeric(column) => {
                self.type_name(column);
                let suffix = if rows.scalar.width == 16 { "h" } else { "f" };
                self.capture(|p| put!(p, "mat", count, "x", u32::from(rows.count), suffix))
            }
            (_, TypeKind::Array { element, .. }) => {
                depth = self.type_name(element).depth + 1;
                let count = module.part_count(ty).and_then(|it| u32::try_from(it).ok());
                if count.is_none() {
                    self.refuse("an array whose length is not a constant");
                }
                self.capture(|p| put!(p, "array<", element, ", ", count.unwrap_or(0), ">"))
            }
            (_, TypeKind::RuntimeArray { element }) => {
                depth = self.type_name(element).depth + 1;
                self.capture(|p| put!(p, "array<", element, ">"))
            }
            (_, TypeKind::Struct) => {
                let deepest = module.members(ty).map(|it| self.type_name(it).depth).max();
                depth = deepest.unwrap_or(0) + 1;
                self.declare_struct(ty)
            }
            _ => {
                self.refuse(feature_of(module, ty));
                Span::default()
            }
        };
        if depth > MAX_TYPE_DEPTH {
            self.exceed("the nesting of types", MAX_TYPE_DEPTH.into());
        }
        self.types.depth -= 1;
        if depth > 0 {
            self.check_addressable(ty);
        }
        (self.types.names[ty].text, self.types.names[ty].depth) = (text, depth);
    }

    /// The types of its members have their names.
    fn declare_struct(&mut self, ty: Type) -> Span {
        let module = self.module;
        let name = match source_name(module, ty) {
            Some(name) if LOCAL_NAMES.contains(&name) => &[name, b"_"].concat(),
            name => name.unwrap_or(b"Struct"),
        };
        let name = self.names.claim(name, Scope::Module);
        let wanted = member_names(module, ty);
        if wanted.len() > MAX_MEMBERS {
            self.exceed("the number of a struct's members", MAX_MEMBERS as u64);
        }
        self.types.names[ty].members = self.types.member_names.len() as u32;
        self.names.begin_struct();
        self.aside(
            |it| &mut it.structs,
            |p| {
                put!(p, "struct ", name);
                p.braces(|p| {
                    for ((index, member), wanted) in (0..).zip(module.members(ty)).zip(&wanted) {
                        let member_name = p.names.claim(wanted, Scope::Members);
                        p.types.member_names.push(member_name);
                        p.page.start_line();
                        if let Some(ports) = p.lowered.restored.port_structs.get(&ty) {
                            let MemberPort {
                                port,
                                is_interpolated,
                            } = ports[index as usize];
                            p.port_attributes(&port, is_interpolated);
                        }
                        if let Some(&size) = p.lowered.layouts.member_sizes.get(&(ty, index)) {
                            // A number with no suffix becomes an `i32`.
                            let suffix = if i32::try_from(size).is_ok() { "" } else { "u" };
                            put!(p, "@size(", size, suffix, ") ");
                        }
                        put!(p, member_name, ":", GAP, member, ",", END);
                    }
                    if wanted.is_empty() {
                        // WGSL has no empty struct.
                        p.line(|p| put!(p, "unused: u32,"));
                    }
                });
            },
        );
        name
    }

    #[inline]
    pub(super) fn member_name(&mut self, ty: Type, member: u32) -> Span {
        let index = self.type_name(ty).members + member;
        self.types
            .member_names
            .get(index as usize)
            .copied()
            .unwrap_or_default()
    }
}
