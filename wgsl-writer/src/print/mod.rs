//! Writes a lowered module as text.
//!
//! Each function is planned backwards, which counts the uses of its values, and then written
//! forwards. Types, constants, variables and helpers are declared when they are first mentioned,
//! so what no live code uses is neither written nor refused.
//!
//! The first refusal is kept and ends the work at the next statement. Until then the text is
//! nonsense, so no method needs to return an error.

mod builtins;
mod composites;
mod constants;
mod control;
mod entry;
mod extents;
mod floats;
mod function;
mod globals;
mod helpers;
mod images;
mod joins;
mod lines;
mod loops;
mod memory;
mod names;
mod operators;
mod overrides;
mod plan;
mod ports;
mod presets;
mod schedule;
mod subgroups;
mod sync;
mod textures;
mod types;
mod value;

use ir_core::conventions::{Site, WorkgroupSizes};
use ir_core::hash::FastMap;
use ir_core::{Block, Function, IdMap, Inst, Module, Type, Value};
use smallvec::SmallVec;

pub(crate) use self::constants::is_finite;
use self::extents::Extent;
use self::function::{Body, Printed};
use self::helpers::HelperKey;
pub(crate) use self::memory::COMPONENTS;
use self::names::{Names, Span};
use self::presets::Presets;
pub(crate) use self::textures::texel_of;
use self::types::TypeName;
pub(crate) use self::types::member_names;
use self::value::Slot;
use crate::error::{Error, Result};
use crate::lower::Lowered;
use crate::resources::Part;
use crate::survey::Survey;
use crate::{Options, Output};

/// What becomes of local variables that are never read, and of unused samples and named values.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Unused {
    Keep,
    Drop,
}

/// A piece of text to write.
trait Put: Copy {
    fn put(self, printer: &mut Printer<'_>);
}

impl Put for &str {
    #[inline(always)]
    fn put(self, printer: &mut Printer<'_>) {
        printer.out.extend_from_slice(self.as_bytes());
    }
}

impl Put for Span {
    #[inline]
    fn put(self, printer: &mut Printer<'_>) {
        printer.names.append_to(&mut printer.out, self);
    }
}

impl Put for u32 {
    fn put(self, printer: &mut Printer<'_>) {
        match self {
            ..10 => printer.out.push(b'0' + self as u8),
            _ => itoa::Buffer::new().format(self).put(printer),
        }
    }
}

/// Writes each piece in turn. A value is written so that it can stand anywhere that a whole
/// expression can; a value and a `Level` as an operand.
macro_rules! put {
    ($printer:expr, $($piece:expr),+ $(,)?) => {{
        $(let piece = $piece; $crate::print::Put::put(piece, $printer);)+
    }};
}
use put;

struct Printer<'a> {
    module: &'a Module,
    survey: &'a Survey,
    lowered: &'a Lowered<'a>,
    options: &'a Options,
    unused: Unused,
    output: &'a mut Output,
    error: Option<Error>,
    /// What is being written, for messages.
    site: Site,

    /// The functions, and after them whatever is being put together.
    out: Vec<u8>,
    directives: SmallVec<[(&'static str, &'static str); 4]>,
    structs: Vec<u8>,
    constants: Vec<u8>,
    helpers: Vec<u8>,

    names: Names,
    slots: IdMap<Value, Slot>,
    types: IdMap<Type, TypeName>,
    member_names: Vec<Span>,
    functions: IdMap<Function, Printed>,
    helper_names: FastMap<HelperKey, Span>,
    part_names: FastMap<(Value, Part), Span>,
    /// The variables that stand for the members of blocks of builtins.
    builtin_members: SmallVec<[(Value, u32, Span); 2]>,
    /// The variables and overrides that have a name and no declaration yet.
    variables: SmallVec<[(Value, Part); 16]>,
    overrides: Vec<(Value, Inst)>,

    workgroup_sizes: Option<WorkgroupSizes>,
    extents: IdMap<Type, Option<Extent>>,
    /// Whether each expression of specialization constants must wait for running code.
    lateness: FastMap<Value, bool>,
    presets: Presets,

    /// Where each block's last step is.
    block_ends: IdMap<Block, u32>,
    body: Body,
    /// Whether the next operand must not be a const-expression.
    defer_next: bool,
    /// Whether an override's initializer is being written, where no helper can be called.
    in_override: bool,
    /// How deep the type or constant that is being written lies in others.
    depth: u32,
}

pub(crate) fn print(
    lowered: &Lowered<'_>,
    options: &Options,
    unused: Unused,
    mut output: Output,
) -> Result<Output> {
    let module = &*lowered.module;
    let mut printer = Printer {
        module,
        survey: &lowered.survey,
        lowered,
        options,
        unused,
        output: &mut output,
        error: None,
        site: Site::Module,
        out: Vec::with_capacity(1024 + 16 * lowered.survey.steps.len()),
        directives: SmallVec::new(),
        structs: Vec::new(),
        constants: Vec::new(),
        helpers: Vec::new(),
        names: Names::with_capacity(module.value_count()),
        slots: IdMap::with_len(module.value_count()),
        types: IdMap::with_len(module.type_count()),
        member_names: Vec::new(),
        functions: IdMap::new(),
        helper_names: FastMap::default(),
        part_names: FastMap::default(),
        builtin_members: SmallVec::new(),
        variables: SmallVec::new(),
        overrides: Vec::new(),
        workgroup_sizes: None,
        extents: IdMap::new(),
        lateness: FastMap::default(),
        presets: Presets::default(),
        block_ends: IdMap::new(),
        body: Body::default(),
        defer_next: false,
        in_override: false,
        depth: 0,
    };
    printer.module();
    printer.error.take().map_or(Ok(()), Err)?;
    drop(printer);
    Ok(output)
}

impl Printer<'_> {
    fn module(&mut self) {
        let entry_names = self.name_entry_points();
        self.name_overrides();
        self.split_builtin_blocks();
        for facts in &self.survey.functions {
            self.function(facts, &entry_names);
            if self.error.is_some() {
                return;
            }
        }
        self.entry_wrappers(&entry_names);
        let functions = self.out.len();
        self.declare_variables();
        let variables = self.out.len();
        self.declare_overrides();
        let overrides = self.out.len();
        if self.lowered.layouts.needs_standard_layout {
            self.directive("requires ", "uniform_buffer_standard_layout");
        }
        self.directives.sort_unstable();
        for (keyword, rest) in std::mem::take(&mut self.directives) {
            put!(self, keyword, rest, ";\n");
        }
        let sections = [
            &self.out[overrides..],
            &self.out[variables..overrides],
            &self.structs,
            &self.constants,
            &self.out[functions..variables],
            &self.helpers,
            &self.out[..functions],
        ];
        let mut text = Vec::with_capacity(sections.iter().map(|it| it.len() + 1).sum());
        for section in sections.into_iter().filter(|it| !it.is_empty()) {
            text.extend_from_slice(section.trim_ascii_end());
            text.extend_from_slice(b"\n\n");
        }
        text.pop();
        self.output.text = String::from_utf8(text).expect("only ASCII is written");
    }

    #[cold]
    fn refuse(&mut self, feature: impl ToString) {
        if self.error.is_none() {
            self.error = Some(Error::unsupported(self.module, self.site, feature));
        }
    }

    #[cold]
    fn exceed(&mut self, what: &str, most: u64) {
        if self.error.is_none() {
            self.error = Some(Error::limit(self.module, self.site, what, most));
        }
    }

    #[cold]
    fn warn(&mut self, what: impl ToString) {
        self.output.warn(self.module, self.site, what);
    }

    fn directive(&mut self, keyword: &'static str, rest: &'static str) {
        if !self.directives.contains(&(keyword, rest)) {
            self.directives.push((keyword, rest));
        }
    }

    fn enable(&mut self, extension: &'static str) {
        self.directive("enable ", extension);
    }

    /// Keeps what `write` writes, to be written later.
    fn capture(&mut self, write: impl FnOnce(&mut Self)) -> Span {
        let start = self.out.len();
        write(self);
        let span = self.names.keep(&self.out[start..]);
        self.out.truncate(start);
        span
    }

    /// Moves what `write` writes to the end of another section.
    fn aside(&mut self, section: fn(&mut Self) -> &mut Vec<u8>, write: impl FnOnce(&mut Self)) {
        let start = self.out.len();
        write(self);
        let mut out = std::mem::take(&mut self.out);
        section(self).extend_from_slice(&out[start..]);
        out.truncate(start);
        self.out = out;
    }
}
