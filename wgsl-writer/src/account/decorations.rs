//! The decorations of variables, constants, results, parameters, functions, types and members.

use ir_core::conventions::{MemoryKind, Site, is_reference};
use ir_core::hash::FastSet;
use ir_core::{Annotation, AnnotationKind, Decoration, IdMap, Module, Type, Value};

use super::Accountant;
use super::Verdict::{self, Dropped, Harmless, Honoured, Incoherent, Refused};
use super::floats::judge_rounding;
use crate::error::Result;

/// The last operand of `LinkageAttributes`, for what another module defines.
const IMPORT: u32 = 1;

/// Which other invocations can change some memory.
enum Sharing {
    None,
    Workgroup,
    Device,
}

/// The verdict on a decoration, unless that depends on what it decorates.
#[inline]
fn judge(decoration: Decoration) -> Option<Verdict> {
    use Decoration as D;
    Some(match decoration {
        // Layouts and bindings.
        D::Block
        | D::BufferBlock
        | D::Offset
        | D::ArrayStride
        | D::MatrixStride
        | D::RowMajor
        | D::ColMajor
        | D::DescriptorSet
        | D::Binding
        | D::SpecId
        | D::InputAttachmentIndex => Honoured,
        // A stage's interface. Its ports warn of an `Invariant` that they cannot keep.
        D::BuiltIn
        | D::Location
        | D::Component
        | D::Index
        | D::Flat
        | D::NoPerspective
        | D::Centroid
        | D::Sample
        | D::Invariant
        | D::PerVertexKHR
        | D::ExplicitInterpAMD => Honoured,
        // Promises and permissions, which only let a device work faster.
        D::RelaxedPrecision
        | D::Restrict
        | D::RestrictPointer
        | D::NonWritable
        | D::NonReadable
        | D::Constant
        | D::Uniform
        | D::UniformId
        | D::NoSignedWrap
        | D::NoUnsignedWrap
        | D::Alignment
        | D::AlignmentId
        | D::MaxByteOffset
        | D::MaxByteOffsetId => Harmless,
        // Each invocation chooses its own resource, since an array of them becomes a `switch`.
        D::NonUniform => Harmless,
        // Notes for the host. A block's offsets are given whatever it says of its layout.
        D::UserSemantic | D::UserTypeGOOGLE | D::CounterBuffer | D::GLSLShared | D::GLSLPacked => {
            Harmless
        }
        // These mean nothing without the `Xfb` mode, which warns.
        D::XfbBuffer | D::XfbStride | D::Stream => Harmless,
        // These only say how buffer addresses work, which are refused.
        D::AliasedPointer => Harmless,
        // Every texture and sampler is bound.
        D::BoundSamplerNV | D::BoundImageNV => Harmless,
        D::Coherent
        | D::Volatile
        | D::Aliased
        | D::NoContraction
        | D::FPFastMathMode
        | D::FPRoundingMode
        | D::LinkageAttributes => return None,
        _ => Refused,
    })
}

impl Accountant<'_> {
    /// Nearly all decorations are honoured or harmless, so only the others ask what is used.
    pub(super) fn decorations(&mut self) -> Result<()> {
        let module = self.module;
        let mut interface = None;
        for value in module.all_values() {
            for decoration in notable(module.annotations(value)) {
                if self.is_used(value, &mut interface) {
                    let verdict =
                        judge(decoration).unwrap_or_else(|| self.judge_on(decoration, value));
                    self.enter(verdict, value, decoration, "decoration")?;
                }
            }
        }
        for facts in &self.survey.functions {
            // A function that is linked has a body by now, so it is only exported.
            let all = notable(module.annotations(facts.function));
            for decoration in all.filter(|&it| it != Decoration::LinkageAttributes) {
                self.enter(Refused, facts.function, decoration, "decoration")?;
            }
        }
        if module
            .all_types()
            .any(|ty| notable(module.annotations(ty)).next().is_some())
        {
            self.type_decorations(&mut interface)?;
        }
        Ok(())
    }

    /// A decoration of a type or member counts for each value that holds or points to that type.
    fn type_decorations(&mut self, interface: &mut Option<FastSet<Value>>) -> Result<()> {
        let module = self.module;
        // A verdict depends on who shares the memory, so a type is searched once for each answer.
        let mut seen = IdMap::<Type, [bool; 3]>::new();
        for value in module.all_values() {
            let Some(ty) = module.try_type_of(value) else {
                continue;
            };
            let sharing = match self.survey.root(value) {
                Some(root) if is_workgroup(module, root) => Sharing::Workgroup,
                Some(root) if is_shared(module, root) => Sharing::Device,
                _ => Sharing::None,
            } as usize;
            if seen[ty][sharing] || !self.is_used(value, interface) {
                continue;
            }
            let mut pending = vec![ty];
            while let Some(ty) = pending.pop() {
                if std::mem::replace(&mut seen[ty][sharing], true) {
                    continue;
                }
                pending.extend(module.type_operands(ty).iter().filter_map(|it| it.ty()));
                for decoration in notable(module.annotations(ty)) {
                    let verdict = match decoration {
                        Decoration::Coherent | Decoration::Volatile | Decoration::Aliased => {
                            self.judge_on(decoration, value)
                        }
                        // glslang puts this on the members of a precise block. It concerns operations.
                        Decoration::NoContraction => Harmless,
                        _ => Refused,
                    };
                    self.enter(verdict, value, decoration, "decoration")?;
                }
            }
        }
        Ok(())
    }

    fn is_used(&self, value: Value, interface: &mut Option<FastSet<Value>>) -> bool {
        let module = self.module;
        if !module.is_global(value) {
            let function = Site::from(value).function(module);
            return function.is_some_and(|it| self.survey.graph.reaches(it));
        } else if !module
            .def_inst(value)
            .is_some_and(|it| module.is_variable(it))
        {
            return true;
        }
        // An output is written even if no code names it.
        let listed = || {
            module
                .entry_points()
                .iter()
                .flat_map(|it| &it.interface)
                .copied()
                .collect()
        };
        self.survey.user(value).is_some()
            || MemoryKind::of(module, value) == MemoryKind::Output
                && interface.get_or_insert_with(listed).contains(&value)
    }

    /// The verdict on one of the decorations that [`judge`] leaves open.
    fn judge_on(&mut self, decoration: Decoration, value: Value) -> Verdict {
        let module = self.module;
        let root = self.survey.root(value).unwrap_or(value);
        match decoration {
            // WGSL's reader adds it for the sake of barriers, which hold within a workgroup.
            Decoration::Coherent if self.authored.is_only_wgsl => Harmless,
            Decoration::Coherent if is_workgroup(module, root) => Harmless,
            Decoration::Coherent | Decoration::Volatile if is_shared(module, root) => Incoherent,
            Decoration::Aliased
                if module.is_global(root)
                    && is_shared(module, root)
                    && !is_workgroup(module, root) =>
            {
                Dropped("bindings that are written may not overlap")
            }
            // Nothing else changes an invocation's own memory. Calls whose pointers alias are
            // inlined, and blocks that alias in workgroup memory are refused.
            Decoration::Coherent | Decoration::Volatile | Decoration::Aliased => Harmless,
            Decoration::NoContraction => self.judge_precise(value),
            Decoration::FPFastMathMode => self.judge_liberties(value),
            Decoration::FPRoundingMode => judge_rounding(module, value),
            Decoration::LinkageAttributes => {
                let kind = module
                    .decoration(value, decoration)
                    .and_then(|it| it.last()?.literal());
                if kind == Some(IMPORT) {
                    Refused
                } else {
                    Harmless
                }
            }
            _ => Refused,
        }
    }
}

/// The decorations that are neither honoured nor harmless wherever they stand.
#[inline]
fn notable(annotations: &[Annotation]) -> impl Iterator<Item = Decoration> + '_ {
    annotations.iter().filter_map(|it| match it.kind() {
        AnnotationKind::Decoration(decoration)
            if !matches!(judge(decoration), Some(Honoured | Harmless)) =>
        {
            Some(decoration)
        }
        _ => None,
    })
}

pub(super) fn is_workgroup(module: &Module, root: Value) -> bool {
    matches!(
        MemoryKind::of(module, root),
        MemoryKind::Workgroup | MemoryKind::WorkgroupBlock
    )
}

/// Whether other invocations can change the memory or the texels of a variable or parameter.
pub(super) fn is_shared(module: &Module, root: Value) -> bool {
    match MemoryKind::of(module, root) {
        MemoryKind::Private
        | MemoryKind::Input
        | MemoryKind::Output
        | MemoryKind::PushConstants => false,
        // A parameter does not show whether its block is a `BufferBlock`.
        MemoryKind::UniformBuffer => !module.is_global(root),
        MemoryKind::StorageBuffer
        | MemoryKind::Handle
        | MemoryKind::Workgroup
        | MemoryKind::WorkgroupBlock => true,
        MemoryKind::Other => is_reference(module, module.type_of(root)),
    }
}
