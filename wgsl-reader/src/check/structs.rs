//! Declarations of structs, and their layout.

use super::Checker;
use super::access::MOST_SEARCHED_MEMBERS;
use super::attributes::Host;
use crate::diagnostic::Diagnostic;
use crate::limits;
use crate::tree::{Attribute, AttributeKind, MemberNode, Struct};
use crate::types::{Count, Member, RecordInfo, Traits, Type, TypeKind};

impl Checker<'_, '_> {
    pub(super) fn structure(&mut self, declared: Struct) -> Type {
        let tree = self.tree;
        let (name, nodes) = (tree[declared].name, &tree[tree[declared].members]);
        if nodes.is_empty() || nodes.len() > limits::STRUCT_MEMBERS {
            let message = match nodes.len() {
                0 => "a struct needs at least one member".into(),
                _ => format!("a struct has at most {} members", limits::STRUCT_MEMBERS),
            };
            self.error(name.span, message);
            return Type::ERROR;
        }
        self.check_member_names(nodes);
        let (mut end, mut struct_align) = (0u64, 1);
        let mut members = Vec::with_capacity(nodes.len());
        for (index, node) in nodes.iter().enumerate() {
            let mut ty = self.top_type(node.ty);
            let is_tail = index + 1 == nodes.len()
                && matches!(
                    self.program.types.kind(ty),
                    TypeKind::Array(_, Count::Runtime)
                );
            if !is_tail && !self.check_as_part(ty, "a struct", tree[node.ty].span) {
                ty = Type::ERROR;
            }
            let attributes = self
                .attributes(node.attributes, Host::Member)
                .unwrap_or_default();
            let (size, align) = self.member_layout(attributes, ty);
            let offset = end.next_multiple_of(align.into());
            (end, struct_align) = (offset + size, struct_align.max(align));
            members.push(Member {
                name: tree.name(node.name.symbol),
                span: node.name.span,
                ty,
                offset: offset as u32,
                port: self.port(attributes, ty),
            });
        }
        self.check_locations(&members);
        let record = RecordInfo {
            name: tree.name(name.symbol),
            span: Some(name.span),
            members,
        };
        let size = end.next_multiple_of(struct_align.into());
        let ty = self.program.types.add_struct(record, size, struct_align);
        if nodes.len() > MOST_SEARCHED_MEMBERS {
            let keys = nodes.iter().map(|it| (ty, it.name.symbol));
            self.member_indexes.extend(keys.zip(0..));
        }
        self.within_limits(ty, name.span)
    }

    fn check_member_names(&mut self, nodes: &[MemberNode]) {
        let mut names: smallvec::SmallVec<[_; 16]> = nodes.iter().map(|it| it.name).collect();
        names.sort_by_key(|it| it.symbol);
        for pair in names.windows(2).filter(|it| it[0].symbol == it[1].symbol) {
            let message = format!(
                "the member `{}` is declared twice",
                self.tree.name(pair[0].symbol)
            );
            self.report.add(
                Diagnostic::error(pair[1].span, message)
                    .with_related(pair[0].span, "first declared here"),
            );
        }
    }

    /// The size and the alignment of a member.
    fn member_layout(&mut self, attributes: &[Attribute], ty: Type) -> (u64, u32) {
        let own = self.program.types[ty];
        let (mut size, mut align) = (own.size, own.align);
        for attribute in attributes {
            let message = match attribute.kind {
                AttributeKind::Align(expr) => match self.attribute_number(expr, "an alignment") {
                    Some(value) if !value.is_power_of_two() => {
                        format!("an alignment must be a power of two, and is {value}")
                    }
                    Some(value) if value < own.align => {
                        format!(
                            "`{}` needs an alignment of at least {}, and is given {value}",
                            self.show(ty),
                            own.align
                        )
                    }
                    value => {
                        align = value.unwrap_or(align);
                        continue;
                    }
                },
                AttributeKind::Size(expr) => match self.attribute_number(expr, "a size") {
                    _ if !self.program.types.has(ty, Traits::CREATION_FIXED) => {
                        "an array with no count cannot have `@size`".into()
                    }
                    Some(value) if u64::from(value) < own.size => {
                        format!(
                            "`{}` needs a size of at least {}, and is given {value}",
                            self.show(ty),
                            own.size
                        )
                    }
                    value => {
                        size = value.map_or(size, u64::from);
                        continue;
                    }
                },
                _ => continue,
            };
            self.error(attribute.span, message);
        }
        (size, align)
    }
}
