//! One test: the dispatches of a file, at one subgroup size.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use ir_core::ExecutionModel;
use ir_exec::{Checks, CompileOptions, ErrorKind, Printout, Program, RunOptions, Sampler};
use ir_reflect::Binding;
use toml::Value;

use super::contents::{Contents, literal};
use super::file::{Dispatch, TestFile};
use crate::execute::expect::{self, Expectation};
use crate::execute::key::{Key, Place};
use crate::execute::memory::{Item, Memory, Role};
use crate::execute::source::Source;
use crate::execute::{Choice, Shader, checks};
use crate::failure::{Failure, Remarks, Result};
use crate::load::LoadArgs;

pub(super) struct Case<'a> {
    pub(super) path: &'a Path,
    pub(super) file: &'a TestFile,
    pub(super) subgroup_size: Option<u32>,
    pub(super) checks: Checks,
    pub(super) load: &'a LoadArgs,
}

/// The item and the sampler that each of a shader's bindings gets.
struct Wiring<'a> {
    items: BTreeMap<Place, (Key, &'a Binding)>,
    samplers: BTreeMap<Place, (Key, Sampler)>,
}

impl Case<'_> {
    /// `print` gets what the shaders print and what the checks find, a line or more at a time.
    pub(super) fn run(&self, print: &(dyn Fn(&str) + Sync)) -> Result<()> {
        let file = self.file;
        if self.checks == Checks::Off && !file.expects() {
            return Err(
                self.refused("nothing is tested, since checks are off and nothing is expected")
            );
        }
        let shaders = file.dispatch.iter().map(|it| self.compile(it, print));
        let shaders = shaders.collect::<Result<Vec<_>>>()?;
        let wirings = file
            .dispatch
            .iter()
            .zip(&shaders)
            .map(|(it, shader)| self.wire(it, shader));
        let wirings = wirings.collect::<Result<Vec<_>>>()?;
        let mut memory = self.plan(&shaders, &wirings)?;
        let mut pushes = Vec::new();
        for (dispatch, shader) in file.dispatch.iter().zip(&shaders) {
            pushes.push(self.push_constants(&mut memory, dispatch, shader)?);
        }
        memory.fill()?;
        self.refuse_surplus(&memory, &shaders, &wirings)?;
        let mut expectations = Vec::new();
        for (at, (dispatch, shader)) in file.dispatch.iter().zip(&shaders).enumerate() {
            let last = Some(&file.expect).filter(|_| at + 1 == shaders.len());
            let expected = dispatch.expect.iter().chain(last.into_iter().flatten());
            expectations.push(self.expectations(&mut memory, shader, expected)?);
        }

        let steps = file.steps.unwrap_or(RunOptions::DEFAULT_STEP_BUDGET);
        let printer = |printout: &Printout| {
            checks::printed_text(printout).lines().for_each(print);
            checks::omission(printout).iter().for_each(|it| print(it));
        };
        let options = RunOptions::default()
            .with_step_budget(steps)
            .with_printer(&printer);
        for (at, dispatch) in file.dispatch.iter().enumerate() {
            let Wiring { items, samplers } = &wirings[at];
            let items = items
                .iter()
                .map(|(&place, it)| (place, it.0.clone()))
                .collect();
            let sampler = |place| {
                samplers
                    .get(&place)
                    .map_or_else(Sampler::default, |it| it.1)
            };
            let bindings = memory.bind(&shaders[at], &items, sampler, pushes[at].as_deref());
            let outcome = shaders[at]
                .program
                .dispatch_with(dispatch.groups, &bindings, &options);
            let findings = outcome.as_ref().err().map(ir_exec::Error::findings);
            findings
                .into_iter()
                .flatten()
                .for_each(|it| print(&checks::styled(it)));
            let outcome = outcome.map_err(|it| self.stopped(dispatch, &it));
            let outcome = outcome.and_then(|()| expect::check(&expectations[at], &memory));
            outcome.map_err(|failure| match shaders.len() {
                1 => failure,
                count => failure.with_note(format_args!("this is dispatch {} of {count}", at + 1)),
            })?;
        }
        Ok(())
    }

    fn folder(&self) -> &Path {
        self.path.parent().unwrap_or(Path::new(""))
    }

    fn refused(&self, fault: impl std::fmt::Display) -> Failure {
        Failure::in_file(self.path, fault)
    }

    fn shader_path(&self, dispatch: &Dispatch) -> PathBuf {
        let name = dispatch.shader.as_ref().or(self.file.shader.as_ref());
        let path = self.folder().join(name.expect("the file was checked"));
        // Tests run side by side, so none can have standard input.
        if path.as_os_str() == "-" {
            "./-".into()
        } else {
            path
        }
    }

    fn stopped(&self, dispatch: &Dispatch, error: &ir_exec::Error) -> Failure {
        let message = match error.kind() {
            ErrorKind::Fault => checks::count_of(error.findings()),
            ErrorKind::OutOfSteps => format!("{error}; raise it with `steps`"),
            ErrorKind::Binding => {
                format!("{error}; see `[buffers]`, `[images]`, `bind` and `push`")
            }
            _ => error.to_string(),
        };
        Failure::in_file(&self.shader_path(dispatch), message)
    }

    fn compile(&self, dispatch: &Dispatch, print: &dyn Fn(&str)) -> Result<Shader> {
        let (path, stage) = (&self.shader_path(dispatch), ExecutionModel::GLCompute);
        let shared = self.file.spec.iter().filter(|_| dispatch.shader.is_none());
        let flags = Vec::from_iter(shared.chain(&dispatch.spec).cloned());
        let choice = Choice {
            path,
            stage,
            entry: dispatch.entry.as_deref(),
            constants: &flags,
            checks: self.checks,
        };
        let mut remarks = Remarks::default();
        let module = choice.load(self.load, &mut remarks)?;
        remarks.lines().iter().for_each(|it| print(it));
        let mut options = CompileOptions::default()
            .with_stage(stage)
            .with_checks(self.checks);
        if let Some(size) = self.subgroup_size {
            options = options.with_subgroup_size(size);
        }
        if let Some(name) = &dispatch.entry {
            options = options.with_entry_point(name);
        }
        let program =
            Program::compile_with(&module, &options).map_err(|it| Failure::in_file(path, it))?;
        Shader::new(&module, program, dispatch.entry.as_deref())
            .map_err(|it| Failure::in_file(path, it))
    }

    /// A binding gets what `bind` says, or else the item whose key names it.
    fn wire<'s>(&self, dispatch: &Dispatch, shader: &'s Shader) -> Result<Wiring<'s>> {
        let file = self.file;
        let find = |key| shader.find(key).map_err(|it| self.refused(it));
        let twice = |binding, keys: [&Key; 2]| {
            let ([one, other], label) = (keys, shader.label(binding));
            self.refused(format_args!(
                "{label} is given twice, as {one} and as {other}"
            ))
        };
        let (mut items, mut bound) = (BTreeMap::new(), BTreeMap::new());
        for (own, key) in &dispatch.bind {
            let Some(binding) = find(own)? else {
                let uses = shader.what_it_uses();
                return Err(self.refused(format_args!(
                    "`bind` names {own}, which the shader does not use; {uses}"
                )));
            };
            if let Some(other) = bound.insert(Place::of(binding), own) {
                return Err(twice(binding, [other, own]));
            }
            self.must_be_given(key, "bound")?;
            items.insert(Place::of(binding), (key.clone(), binding));
        }
        for key in file.buffers.keys().chain(file.images.keys()) {
            if let Some(binding) = find(key)?.filter(|it| !bound.contains_key(&Place::of(it)))
                && let Some((other, _)) = items.insert(Place::of(binding), (key.clone(), binding))
            {
                return Err(twice(binding, [&other, key]));
            }
        }
        let mut samplers = BTreeMap::new();
        for (key, modes) in &file.samplers {
            if let Some(binding) = find(key)?.filter(|it| shader.has_sampler_at(Place::of(it)))
                && let Some((other, _)) =
                    samplers.insert(Place::of(binding), (key.clone(), modes.0))
            {
                return Err(twice(binding, [&other, key]));
            }
        }
        Ok(Wiring { items, samplers })
    }

    fn must_be_given(&self, key: &Key, verb: &str) -> Result<()> {
        if self.file.buffers.contains_key(key) || self.file.images.contains_key(key) {
            return Ok(());
        }
        Err(self.refused(format_args!(
            "{key} is {verb}, but is no key of `[buffers]` or `[images]`"
        )))
    }

    /// An item has the type of the first binding that gets it.
    fn plan<'s>(&self, shaders: &'s [Shader], wirings: &[Wiring<'s>]) -> Result<Memory<'s>> {
        let (file, mut items) = (self.file, BTreeMap::new());
        for (role, given) in [(Role::Buffer, &file.buffers), (Role::Image, &file.images)] {
            for (key, contents) in given {
                let user = shaders.iter().zip(wirings).find_map(|(shader, wiring)| {
                    let (_, binding) = wiring.items.values().find(|it| it.0 == *key)?;
                    Some((shader, Some(*binding)))
                });
                let (shader, binding) = user.unwrap_or((&shaders[0], None));
                let mut item = Item::new(key.to_string(), shader, binding);
                item.sources.extend(
                    contents
                        .sources(self.folder())
                        .into_iter()
                        .map(|it| (role, it)),
                );
                items.insert(key.clone(), item);
            }
        }
        let mut memory = Memory::new(items);
        for (key, contents) in file
            .dispatch
            .iter()
            .flat_map(|it| &it.expect)
            .chain(&file.expect)
        {
            self.must_be_given(key, "expected")?;
            let sources = contents.sources(self.folder());
            let is_exact = sources.iter().any(Source::is_finer_than_bytes);
            memory.item(key).is_wanted_exact |= is_exact;
        }
        Ok(memory)
    }

    fn push_constants<'s>(
        &self,
        memory: &mut Memory<'s>,
        dispatch: &Dispatch,
        shader: &'s Shader,
    ) -> Result<Option<Vec<u8>>> {
        let source = match &dispatch.push {
            None => return Ok(None),
            Some(Value::String(text)) => Source::parse(text, self.folder()),
            Some(values) => Source::new(literal(values)),
        };
        match memory.push_constants(shader, &source)? {
            None => Err(self.refused("`push` is given, but the shader uses no push constants")),
            bytes => Ok(bytes),
        }
    }

    /// What no shader gets is most likely mistyped, and a test that passed would hide a warning.
    fn refuse_surplus(
        &self,
        memory: &Memory<'_>,
        shaders: &[Shader],
        wirings: &[Wiring<'_>],
    ) -> Result<()> {
        let sampled = || wirings.iter().flat_map(|it| it.samplers.values());
        let sampler = self
            .file
            .samplers
            .keys()
            .find(|key| sampled().all(|it| it.0 != **key));
        let item = memory.items.iter().find(|it| it.1.is_surplus());
        if let Some(key) = item.map(|it| it.0).or(sampler) {
            return Err(match shaders {
                [only] => self.refused(format_args!(
                    "{key} is given, but the shader does not use it; {}",
                    only.what_it_uses()
                )),
                _ => self.refused(format_args!("{key} is given, but no shader uses it")),
            });
        }
        for item in memory.items.values() {
            let (label, given) = (&item.label, item.elements.len() as u64);
            if let Some(taken) = item
                .binding
                .and_then(|it| it.count)
                .filter(|&it| it < given)
            {
                return Err(self.refused(format_args!(
                    "{label} has {given} elements, and the shader takes {taken}"
                )));
            }
        }
        Ok(())
    }

    fn expectations<'s, 'f>(
        &self,
        memory: &mut Memory<'s>,
        shader: &'s Shader,
        expected: impl Iterator<Item = (&'f Key, &'f Contents)>,
    ) -> Result<Vec<Expectation>> {
        let mut expectations = Vec::new();
        for (key, contents) in expected {
            let tolerance = contents.tolerance().or(self.file.tolerance.map(|it| it.0));
            let (sources, held) = (
                contents.sources(self.folder()),
                memory.items[key].elements.len(),
            );
            if sources.len() != held {
                let count = sources.len();
                return Err(self.refused(format_args!(
                    "{key} has {held} `elements`, and {count} are expected"
                )));
            }
            for (element, source) in sources.iter().enumerate() {
                let subject = (key.clone(), element, memory.items[key].ty.clone());
                expectations.push(Expectation::new(
                    memory,
                    shader,
                    subject,
                    source,
                    tolerance.unwrap_or_default(),
                )?);
            }
        }
        Ok(expectations)
    }
}
