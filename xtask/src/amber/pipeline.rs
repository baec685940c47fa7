//! `PIPELINE` and `RUN`

use std::collections::BTreeMap;
use std::rc::Rc;

use anyhow::{Context, Result, bail, ensure};
use ir_core::{Decoration, ExecutionModel};
use ir_exec::{Backend, Bindings, CompileOptions, ErrorKind, Finding, Program, Resource};
use ir_passes::{SpecValue, SpecValues};
use tests::executor::is_for_the_interpreter;
use tests::memory::guarded;

use super::buffer::{self, Buffer};
use super::tokens::{Tokens, integer};
use super::{Script, named};

/// A buffer's name, and the bytes of it that are bound.
type View = (String, usize, Option<usize>);

#[derive(Clone, Default)]
pub(super) struct Pipeline {
    shader: Option<String>,
    options: CompileOptions,
    descriptors: BTreeMap<(u32, u32), Vec<View>>,
    push_constants: Option<String>,
    program: Option<Rc<Program>>,
}

impl Pipeline {
    pub(super) fn new(options: CompileOptions) -> Self {
        Self {
            options,
            ..Self::default()
        }
    }

    /// Reads the rest of a pipeline, and compiles it.
    pub(super) fn parse(&mut self, tokens: &mut Tokens<'_>, script: &Script) -> Result<()> {
        while let Some(word) = tokens.until_end()? {
            match word {
                "ATTACH" => self.attach(tokens, script)?,
                "BIND" => self.bind(tokens)?,
                "SUBGROUP" => self.subgroup(tokens)?,
                // These are for other compilers, and change no result.
                "SHADER_OPTIMIZATION" | "COMPILE_OPTIONS" => while tokens.until_end()?.is_some() {},
                _ => bail!("`{word}` is not part of a compute pipeline"),
            }
            tokens.end_of_line()?;
        }
        let shader = named(
            &script.shaders,
            self.shader.as_deref().context("no shader is attached")?,
        )?;
        let program = match Program::compile_with(&shader.0, &self.options) {
            Err(error) if is_for_the_interpreter(&error) => {
                println!("interpreted instead: {error}");
                let options = self.options.clone().with_backend(Backend::Interpreter);
                Program::compile_with(&shader.0, &options)
            }
            program => program,
        };
        self.program = Some(Rc::new(program?));
        Ok(())
    }

    fn change(&mut self, change: impl FnOnce(CompileOptions) -> CompileOptions) {
        self.options = change(std::mem::take(&mut self.options));
    }

    fn attach(&mut self, tokens: &mut Tokens<'_>, script: &Script) -> Result<()> {
        let module = &named(&script.shaders, self.shader.insert(tokens.word()?.into()))?.0;
        let (mut entry, mut constants) = ("main", SpecValues::new());
        while let Some(word) = tokens.next() {
            match word {
                "TYPE" => ensure!(
                    tokens.word()? == "compute",
                    "only a compute shader can be attached"
                ),
                "ENTRY_POINT" => entry = tokens.word()?,
                "SPECIALIZE" => {
                    let (id, scalar) = (tokens.number()?, buffer::scalar(tokens.after("AS")?)?);
                    let bits = buffer::encode(buffer::parse(tokens.word()?, scalar)?, scalar);
                    // Vulkan ignores an id that the shader lacks, and takes any other word than 0 as true.
                    let has_id =
                        |&it: &_| module.decoration_literal(it, Decoration::SpecId) == Some(id);
                    if let Some(own) = module
                        .all_values()
                        .find(has_id)
                        .and_then(|it| module.numeric(module.type_of(it)))
                    {
                        let bits = if own.scalar.width == 1 {
                            (bits != 0).into()
                        } else {
                            own.scalar.truncate(bits)
                        };
                        constants.set(id, SpecValue::from_bits(bits));
                    }
                }
                _ => bail!("`{word}` is not part of `ATTACH`"),
            }
        }
        self.change(|it| {
            it.with_stage(ExecutionModel::GLCompute)
                .with_entry_point(entry)
                .with_constants(constants)
        });
        Ok(())
    }

    fn bind(&mut self, tokens: &mut Tokens<'_>) -> Result<()> {
        ensure!(
            matches!(tokens.word()?, "BUFFER" | "BUFFER_ARRAY"),
            "only buffers can be bound"
        );
        let mut views = Vec::<View>::new();
        while !tokens.accept("AS") {
            views.push((tokens.word()?.into(), 0, None));
        }
        match tokens.word()? {
            "push_constant" => {
                self.push_constants = views.pop().map(|it| it.0);
                return Ok(());
            }
            "storage" | "uniform" | "storage_dynamic" | "uniform_dynamic" => {}
            other => bail!("a buffer cannot be bound as `{other}`"),
        }
        let place = (
            integer(tokens.after("DESCRIPTOR_SET")?)?,
            integer(tokens.after("BINDING")?)?,
        );
        while let Some(word) = tokens.next() {
            for view in &mut views {
                match word {
                    "OFFSET" | "DESCRIPTOR_OFFSET" => view.1 += tokens.number()? as usize,
                    // -1 is the whole of the rest.
                    "DESCRIPTOR_RANGE" => view.2 = integer::<i64>(tokens.word()?)?.try_into().ok(),
                    _ => bail!("`{word}` is not part of `BIND`"),
                }
            }
        }
        self.descriptors.insert(place, views);
        Ok(())
    }

    fn subgroup(&mut self, tokens: &mut Tokens<'_>) -> Result<()> {
        tokens.word()?;
        while let Some(word) = tokens.until_end()? {
            let size = match (word, tokens.word()?) {
                // Subgroups are filled in order, and their size never varies.
                ("FULLY_POPULATED" | "VARYING_SIZE", "on" | "off") => continue,
                ("REQUIRED_SIZE", "MIN") => 4,
                ("REQUIRED_SIZE", "MAX") => 128,
                ("REQUIRED_SIZE", size) => integer(size)?,
                _ => bail!("`{word}` is not a setting of subgroups"),
            };
            self.change(|it| it.with_subgroup_size(size));
        }
        Ok(())
    }

    /// Gives what the run found, if it is checked.
    pub(super) fn run(
        &self,
        groups: [u32; 3],
        buffers: &mut BTreeMap<String, Buffer>,
    ) -> Result<Vec<Finding>> {
        let push_constants = self
            .push_constants
            .as_ref()
            .map(|it| named(buffers, it).map(|it| guarded(|| it.bytes.clone())))
            .transpose()?;
        let whole = BTreeMap::from_iter(buffers.iter_mut().map(|(name, it)| {
            it.bytes = guarded(|| it.bytes.clone());
            (
                name.clone(),
                (it.bytes.len(), Resource::buffer(&mut it.bytes)),
            )
        }));
        let mut bindings = Bindings::new();
        for (&(set, binding), views) in &self.descriptors {
            let part = |(name, start, len): &View| {
                let (end, buffer) = named(&whole, name)?;
                buffer
                    .slice(*start..len.map_or(*end, |len| start + len))
                    .with_context(|| format!("`{name}` is too short for its offset"))
            };
            bindings = bindings.bind_array(
                set,
                binding,
                views.iter().map(part).collect::<Result<Vec<_>>>()?,
            );
        }
        if let Some(bytes) = &push_constants {
            bindings = bindings.push_constants(bytes);
        }
        let program = self
            .program
            .as_ref()
            .context("the pipeline is not compiled")?;
        match program.dispatch(groups, &bindings) {
            Ok(()) => Ok(Vec::new()),
            Err(error) if error.kind() == ErrorKind::Fault => Ok(error.findings().into()),
            Err(error) => Err(error.into()),
        }
    }
}
