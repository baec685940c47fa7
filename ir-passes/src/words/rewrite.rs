//! Rewrites each instruction that takes a pointer into a chosen variable.

use ir_core::conventions::{Family, class_of, pointee_of};
use ir_core::hash::{FastMap, FastSet};
use ir_core::{
    Builder, BuiltinFn, Decoration, Inst, InstKind, MemoryAccess, Module, Op, Opcode, Operand,
    Scalar, StorageClass, Value,
};

use super::carry::Numbers;
use super::flow::{Flow, VARIABLE_POINTERS};
use super::groups::{GroupId, Groups};
use super::layout::{Laid, WORD, bytes_of};
use super::place::{Emitter, Packed, Path, Place, Spot, scalar_of};
use super::plan::{self, Content, Plan, block_of};
use super::{MergedViews, Repacked};
use crate::edit::{Substitution, has_decoration, result};
use crate::{Obstacle, debug};

/// The most scalars that one load or store writes out.
const MOST_SCALARS: u64 = 1 << 14;

/// Accesses stop being written once the module has this many instructions more.
const MOST_GROWTH: usize = 1 << 21;

/// A result, or the feature that is in the way.
pub(super) type Outcome<T> = Result<T, &'static str>;

pub(super) struct Rewriter<'a> {
    pub(super) flow: &'a Flow,
    pub(super) groups: &'a Groups,
    pub(super) emitter: Emitter,
    pub(super) places: FastMap<Value, Place>,
    /// For each variable that held a pointer, those that hold its numbers.
    pub(super) holders: FastMap<Value, Numbers>,
    substitution: Substitution,
    /// The last store, if some of its bits are not written yet.
    waiting: Option<Inst>,
    /// The instructions to remove at the end.
    obsolete: Vec<Inst>,
    outcome: Repacked,
}

pub(super) fn rewrite(
    module: &mut Module,
    flow: &Flow,
    groups: &Groups,
    narrow: u8,
) -> Result<Repacked, Obstacle> {
    let mut plan = Plan::new(narrow);
    let roots = groups.all.iter().map(|group| {
        let root = plan.root(module, group);
        root.map_err(|feature| Obstacle::new(group.variables[0], feature))
    });
    let roots = roots.collect::<Result<_, _>>()?;
    let word = Laid::new(module.scalar_type(Scalar::U32), true);
    plan.layouts
        .measure(module, word)
        .expect("a word has a size");
    let mut rewriter = Rewriter {
        flow,
        groups,
        emitter: Emitter {
            plan,
            roots,
            memo: Default::default(),
            operands: Vec::new(),
            partial: None,
            shared: FastSet::default(),
            plain: Vec::new(),
        },
        places: FastMap::default(),
        holders: FastMap::default(),
        substitution: Substitution::default(),
        waiting: None,
        obsolete: Vec::new(),
        outcome: Repacked {
            changed: true,
            ..Repacked::default()
        },
    };
    rewriter.run(module)?;
    rewriter.remove_views(module);
    Ok(rewriter.outcome)
}

impl Rewriter<'_> {
    fn run(&mut self, module: &mut Module) -> Result<(), Obstacle> {
        let insts = Vec::from_iter(module.walk_functions());
        let most = module.inst_count() + MOST_GROWTH;
        self.place_variables(&mut Builder::before(module, insts[0]));
        let (flow, groups) = (self.flow, self.groups);
        let variable_of = |it| {
            flow.roots(it)
                .iter()
                .copied()
                .find(|&it| groups.of(it).is_some())
        };
        for &holder in &flow.holders {
            if let Some(variable) = variable_of(holder) {
                let outcome = self.split_holder(&mut Builder::before(module, insts[0]), holder);
                outcome.map_err(|it| Obstacle::new(variable, it))?;
                self.obsolete.extend(
                    module
                        .def_inst(holder)
                        .filter(|_| !module.is_global(holder)),
                );
            }
        }
        let mut joins = Vec::new();
        for &pointer in &flow.carried {
            if let Some(variable) = variable_of(pointer) {
                let numbers = self.open_join(module, pointer);
                joins.push((
                    pointer,
                    variable,
                    numbers.map_err(|it| Obstacle::new(variable, it))?,
                ));
            }
        }
        let mut block = None;
        for inst in insts {
            self.substitution.apply(module, inst);
            let is_new_block = std::mem::replace(&mut block, module.block_of(inst)) != block;
            if is_new_block || !self.can_wait_past(module, inst) {
                self.finish_store(module);
            }
            if is_new_block {
                self.emitter.memo = Default::default();
            }
            let Some(variable) = module.args(inst).find_map(variable_of) else {
                continue;
            };
            self.emitter.memo.loads.clear();
            let outcome = match module.inst_count() > most {
                true => Err("so many accesses to a buffer of words"),
                false => self.inst(&mut Builder::before(module, inst), inst),
            };
            outcome.map_err(|it| Obstacle::new(variable, it))?;
        }
        self.finish_store(module);
        for &(pointer, variable, numbers) in &joins {
            let outcome = self.close_join(module, pointer, numbers);
            outcome.map_err(|it| Obstacle::new(variable, it))?;
        }
        for join in Vec::from_iter(joins.iter().filter_map(|it| module.join_of(it.0))) {
            module.retain_join_values(join, |it| !self.places.contains_key(&it));
        }
        self.obsolete.iter().for_each(|&it| module.remove(it));
        self.emitter.share_words(module);
        Ok(())
    }

    /// Whether `inst` is a store whose last bits may wait for those of the next. A struct is often
    /// stored a member at a time, and a whole word needs no atomics.
    fn can_wait(&self, module: &Module, inst: Inst) -> bool {
        let is_plain =
            module.op(inst) == InstKind::Store.into() && module.operands(inst).len() == 2;
        let place = is_plain
            .then(|| self.places.get(&module.arg(inst, 0)))
            .flatten();
        place.is_some_and(|it| matches!(it.spot, Spot::Packed(Packed { selector: None, .. })))
    }

    fn can_wait_past(&self, module: &Module, inst: Inst) -> bool {
        let is_own = || class_of(module, module.arg(inst, 0)) == Some(StorageClass::Function);
        match module.op(inst).opcode() {
            _ if self.waiting.is_none() || self.can_wait(module, inst) => true,
            Some(Opcode::Load | Opcode::Store) => is_own(),
            Some(_) => module.effects(inst).is_pure(),
            None => false,
        }
    }

    fn finish_store(&mut self, module: &mut Module) {
        if let Some(store) = self.waiting.take() {
            self.emitter.flush(&mut Builder::before(module, store));
        }
    }

    fn place_variables(&mut self, b: &mut Builder<'_>) {
        for (id, group) in (0..).map(GroupId).zip(&self.groups.all) {
            let root = self.emitter.root(id);
            for &variable in &group.variables {
                let (block, array) = block_of(b, variable);
                let spot = match (root.content, array) {
                    (Content::Shaped(shape), _) => Spot::Shaped(id, Path::new(), shape),
                    (Content::InRun(..), Some(_)) => Spot::Buffers(id),
                    (Content::InRun(..), None) => {
                        Spot::Packed(Packed::at(self.emitter.flat_target(b, id, None), 0))
                    }
                };
                let place = Place {
                    laid: array.map_or(block, |it| Laid::new(it, true)),
                    spot,
                    is_non_uniform: false,
                };
                self.places.insert(variable, place);
            }
            plan::declare(b, group, root);
        }
    }

    fn inst(&mut self, b: &mut Builder<'_>, inst: Inst) -> Outcome<()> {
        let op = b.op(inst);
        // A jump's arguments follow its join.
        let Some(opcode) = op.opcode() else {
            return Ok(());
        };
        let value = match opcode {
            _ if b.is_debug_info(inst) => None,
            Opcode::Variable => return Ok(()),
            Opcode::Load | Opcode::Store if let Some(&held) = self.holders.get(&b.arg(inst, 0)) => {
                self.obsolete.push(inst);
                return self.access_holder(b, inst, held);
            }
            Opcode::AccessChain
            | Opcode::InBoundsAccessChain
            | Opcode::PtrAccessChain
            | Opcode::InBoundsPtrAccessChain
            | Opcode::CopyObject => {
                self.obsolete.push(inst);
                return self.derive(b, inst, opcode);
            }
            Opcode::Select => {
                self.obsolete.push(inst);
                return self.select(b, inst);
            }
            Opcode::PtrEqual | Opcode::PtrNotEqual | Opcode::PtrDiff => {
                Some(self.compare(b, inst, opcode)?)
            }
            _ if self.repoint(b, inst) => return Ok(()),
            Opcode::Load => {
                let operands = b.operands(inst)[1..].to_vec();
                Some(self.load(b, b.arg(inst, 0), &operands)?)
            }
            Opcode::Store if self.can_wait(b, inst) => {
                let (pointer, value) = (b.arg(inst, 0), b.arg(inst, 1));
                let place = self.access(b, pointer, &[])?.expect("it can wait");
                self.emitter.store_parts(b, &place, value);
                self.waiting = Some(inst);
                self.obsolete.push(inst);
                return Ok(());
            }
            Opcode::Store => {
                let operands = b.operands(inst)[2..].to_vec();
                self.store(b, b.arg(inst, 0), b.arg(inst, 1), &operands)?;
                None
            }
            Opcode::CopyMemory => {
                self.copy(b, inst)?;
                None
            }
            Opcode::ArrayLength => Some(self.array_length(b, inst)?),
            _ if Family::of(opcode) == Family::Atomic => self.atomic(b, inst)?,
            _ if matches!(
                op,
                Op::Ordinary(InstKind::Builtin(BuiltinFn::Modf | BuiltinFn::Frexp))
            ) =>
            {
                let pointer = b.arg(inst, 1);
                let ty = self.places[&pointer].laid.ty;
                let local = b.var(ty);
                b.set_operand(inst, 1, local);
                let b = &mut Builder::after(b, inst);
                let value = b.load(local);
                return self.store(b, pointer, value, &[]);
            }
            _ => return Err("an instruction from an extension on a buffer of words"),
        };
        if let (Some(old), Some(new)) = (b.result(inst), value) {
            if !b.is_global(new) && b.annotations(new).is_empty() {
                b.copy_annotations(old, new, |_| true);
            }
            self.substitution.set(old, new);
        }
        b.remove(inst);
        Ok(())
    }

    fn derive(&mut self, b: &mut Builder<'_>, inst: Inst, opcode: Opcode) -> Outcome<()> {
        let (args, pointer) = (Vec::from_iter(b.args(inst)), result(b, inst));
        let (mut place, indices) = match opcode {
            Opcode::PtrAccessChain | Opcode::InBoundsPtrAccessChain => {
                (self.neighbour(b, args[0], args[1])?, &args[2..])
            }
            _ => (self.places[&args[0]].clone(), &args[1..]),
        };
        for &index in indices {
            place = self.emitter.step(b, &place, index);
        }
        place.is_non_uniform |= has_decoration(b, pointer, Decoration::NonUniform);
        self.places.insert(pointer, place);
        Ok(())
    }

    /// Gives an instruction new pointers, if all that it points to has kept its type.
    fn repoint(&mut self, b: &mut Builder<'_>, inst: Inst) -> bool {
        let mut operands = b.operands(inst).to_vec();
        for operand in &mut operands {
            if let Some(place) = operand.value().and_then(|it| self.places.get(&it)) {
                match self.emitter.plain_pointer(b, place) {
                    Some(pointer) => *operand = pointer.into(),
                    None => return false,
                }
            }
        }
        b.set_operands(inst, &operands);
        true
    }

    /// The place of a load or store, unless its pointer stays. It readies the emitter.
    fn access(
        &mut self,
        b: &Builder<'_>,
        pointer: Value,
        operands: &[Operand],
    ) -> Outcome<Option<Place>> {
        let mut operands = operands.to_vec();
        // The promise is of the whole, and not of each word.
        if let Some(&Operand::Literal(mask)) = operands.first()
            && MemoryAccess(mask).contains(MemoryAccess::Aligned)
        {
            operands.splice(..2, [Operand::Literal(mask & !MemoryAccess::Aligned.0)]);
        }
        self.emitter.operands = operands;
        let Some(place) = self.places.get(&pointer) else {
            return Ok(None);
        };
        let extent = self.emitter.plan.layouts.measure(b, place.laid)?;
        if extent.size.is_none() {
            return Err("a copy of an array with no fixed length, as words");
        } else if extent.cost > MOST_SCALARS {
            return Err("a copy of more than 16384 scalars, as words");
        }
        Ok(Some(place.clone()))
    }

    fn load(
        &mut self,
        b: &mut Builder<'_>,
        pointer: Value,
        operands: &[Operand],
    ) -> Outcome<Value> {
        let Some(place) = self.access(b, pointer, operands)? else {
            let (ty, operands) = (
                pointee_of(b, pointer),
                [&[pointer.into()], operands].concat(),
            );
            return Ok(b.emit(InstKind::Load, ty, &operands));
        };
        let [value] = self
            .emitter
            .for_target(b, &place, |it, b, place| [it.load(b, place)]);
        Ok(value)
    }

    fn store(
        &mut self,
        b: &mut Builder<'_>,
        pointer: Value,
        value: Value,
        operands: &[Operand],
    ) -> Outcome<()> {
        let Some(place) = self.access(b, pointer, operands)? else {
            b.emit_void(
                InstKind::Store,
                &[&[pointer.into(), value.into()], operands].concat(),
            );
            return Ok(());
        };
        self.emitter.for_target(b, &place, |it, b, place| {
            it.store(b, place, value);
            []
        });
        Ok(())
    }

    fn copy(&mut self, b: &mut Builder<'_>, inst: Inst) -> Outcome<()> {
        let masks = ir_core::conventions::MemoryOperands::of(b, inst);
        let kept = MemoryAccess::Volatile | MemoryAccess::NonPrivatePointer;
        let dropped = MemoryAccess::Aligned | MemoryAccess::Nontemporal;
        if (masks.read.0 | masks.written.0) & !(kept | dropped).0 != 0 {
            return Err("a copy that synchronises, as words");
        }
        let [read, written] = [masks.read, masks.written].map(|it| {
            let mask = Some(it.0 & kept.0).filter(|&it| it != 0);
            Vec::from_iter(mask.map(Operand::Literal))
        });
        if b.args(inst)
            .take(2)
            .any(|it| b.pointee(b.type_of(it)).is_none())
        {
            return Err("untyped pointers");
        }
        let value = self.load(b, b.arg(inst, 1), &read)?;
        self.store(b, b.arg(inst, 0), value, &written)
    }

    fn atomic(&mut self, b: &mut Builder<'_>, inst: Inst) -> Outcome<Option<Value>> {
        let place = self.places.get(&b.arg(inst, 0)).ok_or(VARIABLE_POINTERS)?;
        if !self.emitter.can_be_atomic(b, place) {
            return Err("atomic operations on numbers of other than 32 bits");
        } else if b.result(inst).is_none() {
            self.emitter.for_target(b, place, |it, b, place| {
                it.atomic(b, inst, place);
                []
            });
            return Ok(None);
        }
        let [old] = self.emitter.for_target(b, place, |it, b, place| {
            [it.atomic(b, inst, place).expect("it has a result")]
        });
        Ok(Some(old))
    }

    fn array_length(&mut self, b: &mut Builder<'_>, inst: Inst) -> Outcome<Value> {
        let block = &self.places[&b.arg(inst, 0)];
        let member = b.operands(inst)[1].literal().expect("it names a member");
        let (index, wanted) = (b.value(member), scalar_of(b, result(b, inst)));
        let array = self.emitter.step(b, block, index);
        let length_of = |emitter: &mut Emitter, b: &mut Builder<'_>, group, path: &Path| {
            let (&last, path) = path.split_last().expect("an array lies in a block");
            let member = Operand::Literal(b.constant_bits(last).unwrap_or(0) as u32);
            let block = emitter.pointer(b, group, path.into(), array.is_non_uniform);
            b.emit(Opcode::ArrayLength, Scalar::U32, &[block.into(), member])
        };
        let (stride, _) = self.emitter.plan.layouts.parts(array.laid);
        let [length] = match &array.spot {
            Spot::Shaped(group, path, _) => [length_of(&mut self.emitter, b, *group, path)],
            Spot::Buffers(_) => unreachable!("a member is no array of buffers"),
            Spot::Packed(packed) => {
                let mut runs = packed
                    .targets
                    .iter()
                    .map(|it| self.emitter.plan.run(it.run));
                if stride == 0 || !runs.all(|it| it.is_open) {
                    return Err("the length of an array that is not at its buffer's end");
                }
                // A block starts its buffer, so only the member has an offset.
                let start = packed.offset.constant as u32;
                self.emitter.for_target(b, &array, |emitter, b, array| {
                    let target = &array.packed().targets[0];
                    let unit = bytes_of(emitter.plan.run(target.run).unit);
                    let grain = 1 << (unit | start | stride).trailing_zeros();
                    if grain < unit && unit == WORD {
                        let variable = emitter.root(target.group).variable;
                        self.outcome.rounded_lengths.push(variable);
                    }
                    let units = length_of(emitter, b, target.group, &target.path);
                    let mut grains = emitter.word_op(b, Opcode::IMul, units, unit / grain);
                    if start > 0 {
                        let end = b.builtin(BuiltinFn::Max, (grains, start / grain));
                        grains = b.sub(end, start / grain);
                    }
                    [if stride == grain {
                        grains
                    } else {
                        b.div(grains, stride / grain)
                    }]
                })
            }
        };
        Ok(b.convert(wanted, length))
    }

    /// Leaves only the first variable of each group, and none that held a pointer.
    fn remove_views(&mut self, module: &mut Module) {
        self.outcome.rounded_lengths.sort_unstable();
        self.outcome.rounded_lengths.dedup();
        let mut heirs = FastMap::default();
        for group in self.groups.all.iter().filter(|it| it.variables.len() > 1) {
            let (variable, removed) = (group.variables[0], group.variables[1..].to_vec());
            heirs.extend(removed.iter().map(|&it| (it, variable)));
            self.outcome.merged.push(MergedViews { variable, removed });
        }
        let is_gone = |it: Value| heirs.contains_key(&it) || self.holders.contains_key(&it);
        debug::forget_globals(module, |it| it.value().is_some_and(is_gone));
        for entry in module.entry_points_mut() {
            let mut seen = FastSet::default();
            entry.interface.retain_mut(|it| {
                *it = heirs.get(it).copied().unwrap_or(*it);
                seen.insert(*it)
            });
        }
        crate::dead::unlist_variables(module, is_gone);
        if !self.holders.is_empty() {
            module.complete_interfaces();
        }
    }
}
