//! The new type of each variable.
//!
//! A *run* is a member that holds plain units, which are words unless one other scalar serves. It
//! stands for the members that have narrow integers, and for those that share a word with them.

use ir_core::conventions::{MemoryKind, array_element, class_of, pointee_of};
use ir_core::hash::FastMap;
use ir_core::{AnnotationKind, Module, Opcode, Operand, Scalar, ScalarKind, Type, TypeKind, Value};

use super::groups::Group;
use super::layout::{Laid, Layouts, WORD, bytes_of};
use super::marks::{Marks, describe_run, mark_variable, marks_of_members};

/// A uniform buffer aligns its arrays and structs to this.
const QUAD: u64 = 16;

/// The end of what has no fixed length.
const OPEN: u64 = 1 << 40;

type Result<T> = std::result::Result<T, &'static str>;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct RunId(usize);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct ShapeId(usize);

#[derive(Clone, Copy)]
pub(super) struct Run {
    pub(super) unit: Scalar,
    pub(super) form: Form,
    pub(super) is_open: bool,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Form {
    /// One unit.
    Single,
    /// An array or a vector of units.
    Row,
    /// An array of vectors of four, as a uniform buffer needs.
    Quads,
}

/// What became of a type that is not inside a run.
pub(super) enum Shape {
    Same,
    Array(ShapeId),
    /// A slot for each member that it had.
    Struct(Vec<Slot>),
}

#[derive(Clone, Copy)]
pub(super) struct Slot {
    /// The member of the new struct.
    pub(super) index: u32,
    pub(super) content: Content,
}

#[derive(Clone, Copy)]
pub(super) enum Content {
    Shaped(ShapeId),
    /// It starts at this byte of a run.
    InRun(RunId, u32),
}

/// What became of a group's memory.
#[derive(Clone, Copy)]
pub(super) struct Root {
    pub(super) variable: Value,
    pub(super) kind: MemoryKind,
    pub(super) content: Content,
    /// Whether the variable is an array of buffers.
    pub(super) is_arrayed: bool,
    pub(super) ty: Type,
}

pub(super) struct Plan {
    pub(super) layouts: Layouts,
    runs: Vec<Run>,
    shapes: Vec<Shape>,
    known: FastMap<Laid, (ShapeId, Type)>,
    /// The most bits of an integer that needs a run.
    narrow: u8,
    kind: MemoryKind,
}

/// Bytes of a struct that become one member.
struct Span {
    start: u64,
    end: u64,
    members: Vec<u32>,
    is_run: bool,
    is_changed: bool,
}

const SAME: ShapeId = ShapeId(0);

/// The block of a variable, and the array of blocks if it is one.
pub(super) fn block_of(module: &Module, variable: Value) -> (Laid, Option<Type>) {
    let ty = pointee_of(module, variable);
    let is_plain = MemoryKind::of(module, variable) == MemoryKind::Workgroup;
    match array_element(module, ty) {
        Some(block) if !is_plain => (Laid::new(block, true), Some(ty)),
        _ => (Laid::new(ty, !is_plain), None),
    }
}

impl Plan {
    pub(super) fn new(narrow: u8) -> Self {
        Self {
            layouts: Layouts::default(),
            runs: Vec::new(),
            shapes: vec![Shape::Same],
            known: FastMap::default(),
            narrow,
            kind: MemoryKind::Other,
        }
    }

    pub(super) fn run(&self, id: RunId) -> Run {
        self.runs[id.0]
    }

    pub(super) fn shape(&self, id: ShapeId) -> &Shape {
        &self.shapes[id.0]
    }

    pub(super) fn root(&mut self, module: &mut Module, group: &Group) -> Result<Root> {
        let variable = group.variables[0];
        self.kind = MemoryKind::of(module, variable);
        // Whether a run is atomic is each variable's own matter.
        self.known.clear();
        let mut root = Root {
            variable,
            kind: self.kind,
            content: Content::Shaped(SAME),
            is_arrayed: false,
            ty: pointee_of(module, variable),
        };
        if !group.is_flat && self.narrow == 0 {
            return Ok(root);
        }
        let views = Vec::from_iter(group.variables.iter().map(|&it| block_of(module, it)));
        for &(block, _) in &views {
            if block.is_explicit && module.type_kind(block.ty) != TypeKind::Struct {
                return Err("an array of arrays of buffers");
            }
            self.layouts.measure(module, block)?;
        }
        let length = |&array: &Type| module.part_count(array).unwrap_or(u64::MAX);
        let array = views.iter().filter_map(|it| it.1).max_by_key(length);
        if group.is_flat {
            (root.content, root.ty) = self.flat(module, group)?;
        } else {
            let (mut shape, ty) = self.plan(module, views[0].0)?;
            if array.is_some() {
                shape = self.add(Shape::Array(shape));
            }
            (root.content, root.ty) = (Content::Shaped(shape), ty);
        }
        if let Some(array) = array {
            (root.is_arrayed, root.ty) = (true, array_like(module, array, root.ty, None));
        }
        Ok(root)
    }

    fn add(&mut self, shape: Shape) -> ShapeId {
        self.shapes.push(shape);
        ShapeId(self.shapes.len() - 1)
    }

    /// One run for all views of a memory.
    fn flat(&mut self, module: &mut Module, group: &Group) -> Result<(Content, Type)> {
        let blocks = Vec::from_iter(group.variables.iter().map(|&it| block_of(module, it).0));
        let extents = Vec::from_iter(blocks.iter().map(|&it| self.layouts.extent(it)));
        let is_uniform = self.kind == MemoryKind::UniformBuffer;
        let unit = extents[0].scalar.filter(|&unit| {
            let is_half = unit.kind == ScalarKind::Float && unit.width == 16;
            extents.iter().all(|it| it.scalar == Some(unit))
                && (unit.width == 32 || is_half && !is_uniform)
        });
        let unit = unit.unwrap_or(Scalar::U32);
        let ends = extents.iter().map(|it| it.size.map_or(OPEN, u64::from));
        let end = ends.fold(1, u64::max);
        if self.kind == MemoryKind::Workgroup {
            return self.flat_workgroup(module, blocks[0], unit, end);
        }
        let end = end.next_multiple_of(if is_uniform {
            QUAD
        } else {
            bytes_of(unit).into()
        });
        let (run, ty) = self.add_run(module, unit, 0, end)?;
        let block = module.struct_type(&[ty]);
        module.copy_annotations(blocks[0].ty, block, |it| it.member().is_none());
        let mut members = Vec::new();
        for (&variable, view) in group.variables.iter().zip(&blocks) {
            let marks = marks_of_members(module, view.ty).into_iter();
            let own = Marks::of(module, variable);
            members.extend(marks.map(|it| it.with(own)));
        }
        let is_coherent = extents.iter().any(|it| it.is_coherent);
        // The name of a view that was these units already still tells the truth.
        let element = module.scalar_type(unit);
        let name = blocks
            .iter()
            .find_map(|block| match *self.layouts.members(*block) {
                [(0, only)] if array_element(module, only.ty) == Some(element) => {
                    let is_tight = self.layouts.parts(only).0 == bytes_of(unit);
                    module.member_name(block.ty, 0).filter(|_| is_tight)
                }
                _ => None,
            });
        let unnamed = if unit == Scalar::U32 { "words" } else { "data" };
        let name = name.map_or(unnamed.into(), |it| it.into_owned());
        describe_run(
            module,
            (block, 0),
            0,
            &name,
            Marks::joined(members, is_coherent),
        );
        Ok((Content::InRun(run, 0), block))
    }

    fn flat_workgroup(
        &mut self,
        module: &mut Module,
        laid: Laid,
        unit: Scalar,
        end: u64,
    ) -> Result<(Content, Type)> {
        let bytes = bytes_of(unit);
        let length = match module.type_kind(laid.ty) {
            _ if end < OPEN => module.value(end.div_ceil(bytes.into()) as u32),
            TypeKind::Array { length, .. } => {
                let ty = module.type_of(length);
                match self.layouts.parts(laid).0.div_ceil(bytes) {
                    1 => length,
                    units => {
                        let units = module.scalar_constant(ty, units.into());
                        let multiply = Operand::Literal(Opcode::IMul.0.into());
                        let operands = [multiply, length.into(), units.into()];
                        let inst = module.declare(Opcode::SpecConstantOp, Some(ty), &operands);
                        crate::edit::result(module, inst)
                    }
                }
            }
            _ => return Err("a struct whose size a specialization constant gives, as words"),
        };
        self.runs.push(Run {
            unit,
            form: Form::Row,
            is_open: false,
        });
        let element = module.scalar_type(unit);
        let content = Content::InRun(RunId(self.runs.len() - 1), 0);
        Ok((content, module.array_type(element, length, None)))
    }

    fn add_run(
        &mut self,
        module: &mut Module,
        unit: Scalar,
        start: u64,
        end: u64,
    ) -> Result<(RunId, Type)> {
        let (bytes, is_open) = (bytes_of(unit), end >= OPEN);
        let (element, count) = (module.scalar_type(unit), (end - start) / u64::from(bytes));
        let (form, ty) = match (self.kind, count) {
            (MemoryKind::StorageBuffer, _) if is_open => {
                (Form::Row, module.runtime_array_type(element, Some(bytes)))
            }
            _ if is_open => return Err("an array with no fixed length outside a storage buffer"),
            (_, 1) => (Form::Single, element),
            (MemoryKind::UniformBuffer, 2 | 4) => {
                (Form::Row, module.vector_type(element, count as u32))
            }
            (MemoryKind::UniformBuffer, _) => {
                let (quad, length) = (module.vector_type(element, 4), (count / 4) as u32);
                let length = module.value(length);
                (
                    Form::Quads,
                    module.array_type(quad, length, Some(QUAD as u32)),
                )
            }
            _ => {
                let length = module.value(count as u32);
                (Form::Row, module.array_type(element, length, Some(bytes)))
            }
        };
        self.runs.push(Run {
            unit,
            form,
            is_open,
        });
        Ok((RunId(self.runs.len() - 1), ty))
    }

    /// What a struct or an array of structs must be aligned to, for the runs inside it.
    fn struct_alignment(&self) -> u64 {
        match self.kind {
            MemoryKind::UniformBuffer => QUAD,
            _ => WORD.into(),
        }
    }

    /// Whether a type is a struct, or arrays of one whose elements share no word.
    fn has_own_words(&self, module: &Module, mut laid: Laid) -> bool {
        while array_element(module, laid.ty).is_some() {
            let (stride, part) = self.layouts.parts(laid);
            if !u64::from(stride).is_multiple_of(self.struct_alignment()) {
                return false;
            }
            laid = part;
        }
        module.type_kind(laid.ty) == TypeKind::Struct
    }

    fn plan(&mut self, module: &mut Module, laid: Laid) -> Result<(ShapeId, Type)> {
        if self.layouts.extent(laid).narrowest > self.narrow {
            return Ok((SAME, laid.ty));
        } else if let Some(&known) = self.known.get(&laid) {
            return Ok(known);
        }
        let (shape, ty) = if module.type_kind(laid.ty) == TypeKind::Struct {
            self.plan_struct(module, laid)?
        } else {
            let (stride, part) = self.layouts.parts(laid);
            let (shape, element) = self.plan(module, part)?;
            (
                Shape::Array(shape),
                array_like(module, laid.ty, element, Some(stride)),
            )
        };
        let planned = (self.add(shape), ty);
        self.known.insert(laid, planned);
        Ok(planned)
    }

    fn spans(&self, module: &Module, members: &[(u32, Laid)]) -> Vec<Span> {
        let mut order = Vec::from_iter(0..members.len() as u32);
        order.sort_by_key(|&it| members[it as usize].0);
        let mut spans = Vec::<Span>::new();
        for index in order {
            let (offset, member) = members[index as usize];
            let (start, extent) = (u64::from(offset), self.layouts.extent(member));
            let is_changed = extent.narrowest <= self.narrow;
            let alignment = self.struct_alignment();
            let stays = start.is_multiple_of(alignment) && self.has_own_words(module, member);
            let mut span = Span {
                start,
                end: extent.size.map_or(OPEN, |it| start + u64::from(it)),
                members: vec![index],
                is_run: is_changed && !stays,
                is_changed,
            };
            if is_changed && stays {
                span.end = span.end.next_multiple_of(alignment);
            }
            loop {
                if span.is_run {
                    self.round(&mut span);
                }
                let is_shared =
                    |it: &mut Span| it.end > span.start && (it.is_changed || span.is_changed);
                let Some(mut before) = spans.pop_if(is_shared) else {
                    break;
                };
                before.members.append(&mut span.members);
                span = Span {
                    start: before.start.min(span.start),
                    end: before.end.max(span.end),
                    members: before.members,
                    is_run: true,
                    is_changed: true,
                };
            }
            spans.push(span);
        }
        spans
    }

    /// Grows a run to whole words, and in a uniform buffer to a vector or to whole quads.
    fn round(&self, span: &mut Span) {
        let mut grain = u64::from(WORD);
        while grain < self.struct_alignment() && span.start / grain + 1 < span.end.div_ceil(grain) {
            grain *= 2;
        }
        (span.start, span.end) = (span.start / grain * grain, span.end.next_multiple_of(grain));
    }

    fn plan_struct(&mut self, module: &mut Module, laid: Laid) -> Result<(Shape, Type)> {
        let members = self.layouts.members(laid);
        let spans = self.spans(module, &members);
        let (mut slots, mut types) = (vec![None; members.len()], Vec::new());
        for (index, span) in (0..).zip(&spans) {
            let (content, ty) = if span.is_run {
                let (run, ty) = self.add_run(module, Scalar::U32, span.start, span.end)?;
                (Content::InRun(run, 0), ty)
            } else {
                let (shape, ty) = self.plan(module, members[span.members[0] as usize].1)?;
                (Content::Shaped(shape), ty)
            };
            types.push(ty);
            for &member in &span.members {
                let offset = members[member as usize].0 - span.start as u32;
                let content = match content {
                    Content::InRun(run, _) => Content::InRun(run, offset),
                    shaped => shaped,
                };
                slots[member as usize] = Some(Slot { index, content });
            }
        }
        let slots = Vec::from_iter(slots.into_iter().flatten());
        let ty = module.struct_type(&types);
        let mut names = vec![None; members.len()];
        for annotation in module.annotations(laid.ty).to_vec() {
            let slot = annotation.member().map(|it| slots[it as usize]);
            if slot.is_none_or(|it| matches!(it.content, Content::Shaped(_))) {
                let operands = annotation.operands(module).to_vec();
                module.annotate(ty, slot.map(|it| it.index), annotation.kind(), &operands);
            } else if let (AnnotationKind::Name(name), Some(member)) =
                (annotation.kind(), annotation.member())
            {
                names[member as usize] = Some(module.text(name).into_owned());
            }
        }
        let marks = marks_of_members(module, laid.ty);
        for (index, span) in (0..).zip(&spans).filter(|(_, it)| it.is_run) {
            let held = span.members.iter().map(|&it| it as usize);
            let parts: Option<Vec<_>> = held.clone().map(|it| names[it].as_deref()).collect();
            let name = parts.filter(|it| it.len() <= 4).map(|it| it.join("_"));
            let name = name.unwrap_or_else(|| format!("words_at_{}", span.start));
            let is_coherent = held
                .clone()
                .any(|it| self.layouts.extent(members[it].1).is_coherent);
            let marks = Marks::joined(held.map(|it| marks[it]), is_coherent);
            describe_run(module, (ty, index), span.start as u32, &name, marks);
        }
        Ok((Shape::Struct(slots), ty))
    }
}

fn array_like(module: &mut Module, array: Type, element: Type, stride: Option<u32>) -> Type {
    match module.type_kind(array) {
        TypeKind::Array { length, .. } => module.array_type(element, length, stride),
        _ => module.runtime_array_type(element, stride),
    }
}

/// Gives the first variable of a group its new type, and what is true of all.
pub(super) fn declare(module: &mut Module, group: &Group, root: Root) {
    let class = class_of(module, root.variable).expect("it is a typed variable");
    let pointer = module.pointer_type(class, root.ty);
    module.set_type(root.variable, pointer);
    let inst = module.def_inst(root.variable).expect("it is declared");
    // Only workgroup memory has an initializer, which is zero.
    let mut definitions = group.variables.iter().filter_map(|&it| module.def_op(it));
    if definitions.any(|(_, operands)| !operands.is_empty()) {
        let zero = module.null(root.ty);
        module.set_operands(inst, &[zero.into()]);
    }
    mark_variable(module, &group.variables);
}
