//! Makes up the buffers that a shader reaches by their addresses.
//!
//! Each member that holds an address gets a buffer of its own, of the type that it points to. An
//! integer may be an address too, if the shader casts integers to pointers. Nothing says what such a
//! one points to, so its buffer holds the kind of number that the shader reaches most by address.

use std::collections::BTreeMap;

use ir_core::conventions::without_arrays;
use ir_core::{InstKind, Opcode, StorageClass};
use ir_data::{BufferType, NumberType};
use ir_reflect::DataType;

use super::buffers::Link;
use super::{Form, MemberKey, Place, Shader, Slot, View};
use crate::Obstacle;
use crate::instrument::code_of;

/// The most bytes in all buffers, counting those of both shaders.
const MOST_BYTES: usize = 1 << 28;
const MOST_BUFFERS: usize = 48;
/// The most buffers for one array of addresses.
const MOST_TARGETS: usize = 3;

pub(super) struct Addresses {
    casts_integers: bool,
    usual_number: NumberType,
    bytes: usize,
    buffers: Vec<(String, View)>,
    /// The links of each struct that is pointed to. All its buffers share them, so a type that points
    /// to itself comes to an end.
    links: BTreeMap<usize, Vec<Link>>,
    /// The links of each resource, by their offsets, which two versions of a shader share.
    known: BTreeMap<(Place, usize), Vec<u32>>,
}

/// A member that holds addresses, or may.
struct Candidate {
    offset: usize,
    path: String,
    count: usize,
    ty: NumberType,
    is_certain: bool,
    pointee: Option<usize>,
}

impl Addresses {
    pub(super) fn new(shaders: &[&Shader]) -> Self {
        let (mut casts_integers, mut uses) = (false, [0_usize; NumberType::ALL.len()]);
        for Shader { module, .. } in shaders {
            let pointee = |value| {
                let ty = module.try_type_of(value)?;
                let is_address = module.storage_class(ty)? == StorageClass::PhysicalStorageBuffer;
                module.pointee(ty).filter(|_| is_address)
            };
            for inst in code_of(module) {
                let op = module.op(inst);
                if op == Opcode::ConvertUToPtr.into() || op == Opcode::Bitcast.into() {
                    casts_integers |= module.result(inst).and_then(pointee).is_some()
                        && pointee(module.arg(inst, 0)).is_none();
                } else if (op == InstKind::Load.into() || op == InstKind::Store.into())
                    && let Some(ty) = pointee(module.arg(inst, 0))
                    && let Some(numeric) = module.numeric(without_arrays(module, ty))
                    && let Some(at) = (NumberType::ALL.iter())
                        .position(|&it| Some(it) == NumberType::of(numeric.scalar))
                {
                    uses[at] += 1;
                }
            }
        }
        let most = NumberType::ALL.iter().zip(uses).filter(|it| it.1 > 0);
        Self {
            casts_integers,
            usual_number: most
                .max_by_key(|it| it.1)
                .map_or(NumberType::U32, |it| *it.0),
            bytes: 0,
            buffers: Vec::new(),
            links: BTreeMap::new(),
            known: BTreeMap::new(),
        }
    }

    /// The view of a resource, with buffers for its addresses.
    pub(super) fn view(
        &mut self,
        shader: &Shader,
        place: Place,
        ty: &DataType,
    ) -> Result<View, Obstacle> {
        let ty = BufferType::new(&shader.reflection, ty);
        let mut view = View {
            ty: ty.map_err(|it| Obstacle::refused(format_args!("{place}: {it}")))?,
            repeats: false,
            links: Vec::new(),
        };
        self.bytes += view.len(1);
        if self.bytes > MOST_BYTES {
            let most = MOST_BYTES >> 20;
            return Err(Obstacle::refused(format_args!(
                "more than the limit of {most} MiB of buffers"
            )));
        }
        let first_new = self.buffers.len();
        let mut pointees = Vec::new();
        for (member, candidate) in self.candidates(&view) {
            let key = (place, candidate.offset);
            if !self.known.contains_key(&key) {
                let count = candidate.count.min(MOST_TARGETS);
                let targets =
                    (0..count).filter_map(|_| self.add(shader, &candidate, &mut pointees));
                let targets = Vec::from_iter(targets);
                self.known.insert(key, targets);
            }
            view.links.push(Link {
                member,
                is_certain: candidate.is_certain,
                targets: self.known[&key].clone(),
            });
        }
        // A struct's index means something only in its own shader.
        self.links.clear();
        let mut next = 0;
        while let Some(&pointee) = pointees.get(next) {
            if let Some(pointee) = pointee {
                let links = self.links_of(shader, pointee, first_new + next, &mut pointees);
                self.buffers[first_new + next].1.links = links;
            }
            next += 1;
        }
        Ok(view)
    }

    fn links_of(
        &mut self,
        shader: &Shader,
        pointee: usize,
        buffer: usize,
        pointees: &mut Vec<Option<usize>>,
    ) -> Vec<Link> {
        if !self.links.contains_key(&pointee) {
            let candidates = self.candidates(&self.buffers[buffer].1).into_iter();
            let links = Vec::from_iter(candidates.map(|(member, candidate)| Link {
                member,
                is_certain: candidate.is_certain,
                targets: Vec::from_iter(self.add(shader, &candidate, pointees)),
            }));
            self.links.insert(pointee, links);
        }
        self.links[&pointee].clone()
    }

    /// Adds a buffer, and to `pointees` the struct that it holds.
    fn add(
        &mut self,
        shader: &Shader,
        candidate: &Candidate,
        pointees: &mut Vec<Option<usize>>,
    ) -> Option<u32> {
        (self.buffers.len() < MOST_BUFFERS).then_some(())?;
        let typed = |it| Some((BufferType::of_struct(&shader.reflection, it).ok()?, it));
        let (ty, pointee) = candidate.pointee.and_then(typed).unzip();
        let view = View {
            ty: ty.unwrap_or_else(|| BufferType::list_of(self.usual_number)),
            repeats: true,
            links: Vec::new(),
        };
        self.bytes = Some(self.bytes + view.len(1)).filter(|&it| it <= MOST_BYTES)?;
        pointees.push(pointee);
        self.buffers.push((candidate.path.clone(), view));
        Some(self.buffers.len() as u32 - 1)
    }

    fn candidates(&self, view: &View) -> Vec<(MemberKey, Candidate)> {
        let mut found = BTreeMap::<MemberKey, Candidate>::new();
        view.walk(view.len(1), |offset, field, _| {
            let is_word = [NumberType::U64, NumberType::I64, NumberType::U32].contains(&field.ty());
            if field.is_address() || self.casts_integers && is_word {
                let new = || Candidate {
                    offset,
                    path: field.path(),
                    count: 0,
                    ty: field.ty(),
                    is_certain: field.is_address(),
                    pointee: field.pointee(),
                };
                found
                    .entry(MemberKey::of_field(&field))
                    .or_insert_with(new)
                    .count += 1;
            }
        });
        found.retain(|_, it| it.ty != NumberType::U32 || std::mem::replace(&mut it.count, 1) == 2);
        let mut found = Vec::from_iter(found);
        found.sort_by_key(|it| it.1.offset);
        found
    }

    pub(super) fn into_slots(self) -> impl Iterator<Item = Slot> {
        (0..).zip(self.buffers).map(|(index, (name, view))| Slot {
            place: Place::Addressed(index),
            origin: None,
            name: Some(name),
            is_written: true,
            form: Form::Buffer(vec![view]),
        })
    }
}
