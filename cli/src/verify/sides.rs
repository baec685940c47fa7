//! The two shaders of `shir verify`, read so that one id means one constant in both.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use ir_core::{Decoration, Module, Value};
use ir_exec::Checks;
use ir_passes::{SpecValue, SpecValues};

use super::Args;
use crate::constants::{self, Constants};
use crate::failure::{Failure, Remarks, Result};
use crate::load::{Opened, open};
use crate::wgsl_input::{Goal, Pipeline};

pub(super) struct Side<'a> {
    pub(super) path: &'a Path,
    pub(super) module: Module,
    /// What `--spec` has fixed in the module already.
    fixed: Constants,
    /// For WGSL, the overrides that have no default.
    required: Option<BTreeSet<String>>,
}

/// Both sides, and the values that the comparison has yet to fix in them.
pub(super) fn read(args: &Args) -> Result<([Side<'_>; 2], SpecValues)> {
    let paths = [args.old.as_path(), args.new.as_path()];
    let opened = [open(paths[0], &args.load)?, open(paths[1], &args.load)?];
    let wgsl_count = opened.iter().filter(|it| it.is_wgsl()).count();
    let [first, second] = match wgsl_count {
        0 => Default::default(),
        _ => share_out(&args.spec, &opened, wgsl_count == 2)?,
    };
    let [old, new] = opened;
    let old = Side::read(args, paths[0], old, first)?;
    let mut new = Side::read(args, paths[1], new, second)?;
    if wgsl_count == 2 {
        match_ids_by_name(&old.module, &mut new.module);
    }
    let values = match wgsl_count {
        0 => open_values(args, [&old.module, &new.module])?,
        _ => SpecValues::new(),
    };
    Ok(([old, new], values))
}

fn open_values(args: &Args, modules: [&Module; 2]) -> Result<SpecValues> {
    let values = constants::resolve(&args.spec, modules[0]);
    let values = values.map_err(|it| Failure::in_file(&args.old, it))?;
    for (id, value) in values.iter() {
        let one = SpecValues::from_iter([(id, value)]);
        let [old, new] = modules.map(|it| ir_passes::specialize_only(&mut it.clone(), &one));
        if let (Err(error), Err(_)) = (old, new) {
            return Err(Failure::in_file(&args.old, error));
        }
    }
    Ok(values)
}

/// Gives each side the values that it has constants for. Compiled code may have lost its names, so
/// beside it a name also stands for its id.
fn share_out(flags: &[Constants], sides: &[Opened; 2], are_wgsl: bool) -> Result<[Constants; 2]> {
    let mut shares = <[Constants; 2]>::default();
    for (key, value) in flags.iter().flat_map(|it| &it.0) {
        let ids = [sides[0].constant_id(key)?, sides[1].constant_id(key)?];
        let Some(id) = ids[0].or(ids[1]).map(|it| it.to_string()) else {
            let message = format!("neither shader has the specialization constant {key}");
            return Err(Failure::refused(message));
        };
        for ((share, side), own) in shares.iter_mut().zip(sides).zip(ids) {
            if own.is_some() {
                share.0.push((key.clone(), *value));
            } else if !are_wgsl && side.constant_id(&id)?.is_some() {
                share.0.push((id.clone(), *value));
            }
        }
    }
    Ok(shares)
}

/// Each specialization constant, with its id and its name.
fn named_constants(module: &Module) -> impl Iterator<Item = (Value, u32, String)> {
    module.all_values().filter_map(|it| {
        let id = module.decoration_literal(it, Decoration::SpecId)?;
        Some((it, id, module.name(it)?.into()))
    })
}

/// An override with no `@id` is numbered by its place, which a new version may have changed.
fn match_ids_by_name(old: &Module, new: &mut Module) {
    let old_ids = BTreeMap::from_iter(named_constants(old).map(|(_, id, name)| (name, id)));
    let constants = Vec::from_iter(named_constants(new));
    let matched = BTreeSet::from_iter(constants.iter().filter_map(|it| old_ids.get(&it.2)));
    for (value, id, name) in &constants {
        // No override has an id above 16 bits.
        let own = if matched.contains(id) {
            id + (1 << 16)
        } else {
            *id
        };
        let id = old_ids.get(name).copied().unwrap_or(own);
        new.decorate(*value, Decoration::SpecId, &[id]);
    }
}

impl<'a> Side<'a> {
    fn read(args: &Args, path: &'a Path, opened: Opened, fixed: Constants) -> Result<Self> {
        let required = match &opened {
            Opened::Module(_) => None,
            Opened::Wgsl(text) => {
                let required = text.overrides()?.iter().filter(|it| !it.has_default);
                Some(required.map(|it| it.name.clone()).collect())
            }
        };
        let pipeline = Pipeline {
            constants: std::slice::from_ref(&fixed),
            fixes_all: false,
            entry: args.entry.as_deref(),
        };
        let mut remarks = Remarks::default();
        let module = opened.specialized(path, pipeline, Goal::Run(Checks::Off), &mut remarks)?;
        remarks.report();
        Ok(Self {
            path,
            module,
            fixed,
            required,
        })
    }

    pub(super) fn is_wgsl(&self) -> bool {
        self.required.is_some()
    }

    /// What `--spec` must give, for a run to have the constants that one trial had.
    pub(super) fn constants(&self, tried: &SpecValues) -> Vec<(String, SpecValue)> {
        let mut pairs = self.fixed.0.clone();
        if let Some(required) = &self.required {
            pairs.extend(named_constants(&self.module).filter_map(|(_, id, name)| {
                let zero = required.contains(&name).then_some(0.into());
                Some((name, tried.get(id).or(zero)?))
            }));
        } else {
            let has = |&pair: &_| {
                let one = SpecValues::from_iter([pair]);
                ir_passes::specialize_only(&mut self.module.clone(), &one).is_ok()
            };
            pairs.extend(
                tried
                    .iter()
                    .filter(has)
                    .map(|(id, it)| (id.to_string(), it)),
            );
        }
        pairs
    }
}
