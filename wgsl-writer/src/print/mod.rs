//! Writes a lowered module as text.
//!
//! `text-writer` arranges each function as a tree of statements, and this spells the tree. Types,
//! constants, variables and helpers are declared when they are first mentioned, so what no live
//! code uses is neither written nor refused.
//!
//! The first refusal is kept and ends the work at the next statement. Until then the text is
//! nonsense, so no method needs to return an error.

mod builtins;
mod composites;
mod constants;
mod dialect;
mod entry;
mod extents;
mod floats;
mod folding;
mod function;
mod globals;
mod helpers;
mod host_names;
mod images;
mod memory;
mod mentions;
mod naga;
mod operators;
mod overrides;
mod ports;
mod report;
mod statements;
mod subgroups;
mod sync;
mod textures;
mod types;
mod value;
mod words;

use ir_core::conventions::{Site, WorkgroupSizes};
use ir_core::{Function, IdMap, Module, Value};
use smallvec::SmallVec;
use text_writer::arrange::Arranger;
use text_writer::names::{Names, Span};
use text_writer::page::{Group, Page, join_sections};
use text_writer::survey::Survey;
use text_writer::tree::Tree;

pub(crate) use self::constants::is_finite;
use self::dialect::Wgsl;
use self::function::{Current, Printed};
use self::host_names::HostNames;
pub(crate) use self::memory::COMPONENTS;
use self::overrides::Overrides;
pub(crate) use self::textures::texel_of;
use self::types::Types;
use self::value::Spelling;
use self::words::WORDS;
use crate::error::{Error, Result};
use crate::lower::Lowered;
use crate::{Options, Output, Target};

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
        printer.page.push(self);
    }
}

impl Put for wgsl_lang::BuiltinFunction {
    #[inline]
    fn put(self, printer: &mut Printer<'_>) {
        printer.page.push(self.name());
    }
}

impl Put for Span {
    #[inline]
    fn put(self, printer: &mut Printer<'_>) {
        printer.page.push_span(&printer.names, self);
    }
}

impl Put for u32 {
    fn put(self, printer: &mut Printer<'_>) {
        printer.page.push_number(self);
    }
}

/// Punctuation that tells the page where a long line may be broken.
#[derive(Clone, Copy)]
enum Punctuation {
    Open,
    Comma,
    Close,
    Gap,
    End,
}

/// The brackets of a list of arguments, and what stands between two of them.
const OPEN: Punctuation = Punctuation::Open;
const COMMA: Punctuation = Punctuation::Comma;
const CLOSE: Punctuation = Punctuation::Close;
/// A space that may become a line break.
const GAP: Punctuation = Punctuation::Gap;
/// The end of a line.
const END: Punctuation = Punctuation::End;

impl Put for Punctuation {
    #[inline(always)]
    fn put(self, printer: &mut Printer<'_>) {
        let page = &mut printer.page;
        match self {
            Self::Open => {
                page.push("(");
                page.open(Group::List);
            }
            Self::Comma => {
                page.push(",");
                page.gap();
            }
            Self::Close => {
                page.close();
                page.push(")");
            }
            Self::Gap => page.gap(),
            Self::End => page.end_line(),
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

/// The parts of the file that grow as functions mention what they declare.
#[derive(Default)]
struct Sections {
    directives: SmallVec<[(&'static str, &'static str); 4]>,
    structs: Vec<u8>,
    constants: Vec<u8>,
    helpers: Vec<u8>,
}

struct Printer<'a> {
    module: &'a Module,
    survey: &'a Survey,
    lowered: &'a Lowered<'a>,
    options: &'a Options,
    output: &'a mut Output,
    ledger: Option<Box<report::Ledger>>,
    error: Option<Error>,
    /// What is being written, for messages.
    site: Site,

    arranger: Arranger<'a, Wgsl<'a>>,
    page: Page,
    sections: Sections,
    names: Names,
    host_names: &'a mut HostNames,

    spellings: IdMap<Value, Spelling>,
    types: Types,
    overrides: Overrides,
    helpers: text_writer::helpers::Declared,
    functions: IdMap<Function, Printed>,
    named: mentions::Named,
    /// The variables that stand for the members of blocks of builtins.
    builtin_members: SmallVec<[(Value, u32, Span); 2]>,
    /// The variables that have a name and no declaration yet.
    variables: SmallVec<[Value; 16]>,
    workgroup_sizes: Option<WorkgroupSizes>,
    /// Whether the code uses a storage texture, once a barrier has asked.
    has_storage_textures: Option<bool>,

    function: Current,
    /// Whether the next operand must not be a const-expression.
    defer_next: bool,
}

pub(crate) fn print(
    lowered: &Lowered<'_>,
    options: &Options,
    unused: Unused,
    notes: &Output,
) -> Result<Output> {
    let mut host_names = HostNames::default();
    let output = print_once(lowered, options, unused, &mut host_names, notes.clone())?;
    match host_names.frees_any(&output.text) {
        true => print_once(lowered, options, unused, &mut host_names, notes.clone()),
        false => Ok(output),
    }
}

fn print_once(
    lowered: &Lowered<'_>,
    options: &Options,
    unused: Unused,
    host_names: &mut HostNames,
    mut output: Output,
) -> Result<Output> {
    let module = &*lowered.module;
    let mut printer = Printer {
        module,
        survey: &lowered.survey,
        lowered,
        options,
        output: &mut output,
        ledger: options.makes_report.then(Box::default),
        error: None,
        site: Site::Module,
        arranger: Arranger::new(
            module,
            &lowered.survey,
            Wgsl::new(lowered),
            unused == Unused::Keep,
        ),
        page: Page::with_capacity((24 * lowered.survey.steps.len()).max(1024)),
        sections: Sections::default(),
        names: Names::new(&WORDS, module.value_count()),
        host_names,
        spellings: IdMap::with_len(module.value_count()),
        types: Types::new(module),
        overrides: Overrides::default(),
        helpers: Default::default(),
        functions: IdMap::new(),
        named: Default::default(),
        builtin_members: SmallVec::new(),
        variables: SmallVec::new(),
        workgroup_sizes: None,
        has_storage_textures: None,
        function: Current::default(),
        defer_next: false,
    };
    printer.module();
    printer.error.take().map_or(Ok(()), Err)?;
    drop(printer);
    Ok(output)
}

impl Printer<'_> {
    fn module(&mut self) {
        if self.lowered.authored.is_wgsl {
            self.names.is_identifier = host_names::is_identifier;
        }
        let entry_names = self.name_entry_points();
        self.name_overrides();
        self.name_exports();
        self.split_builtin_blocks();
        for facts in &self.survey.functions {
            self.function(facts, &entry_names);
            if self.error.is_some() {
                return;
            }
        }
        self.entry_wrappers(&entry_names);
        let functions = self.page.text().len();
        self.declare_variables();
        let variables = self.page.text().len();
        self.declare_overrides();
        let overrides = self.page.text().len();
        if self.lowered.layouts.needs_standard_layout {
            self.directive("requires ", "uniform_buffer_standard_layout");
        }
        self.report(&entry_names);
        self.sections.directives.sort_unstable();
        for (keyword, rest) in std::mem::take(&mut self.sections.directives) {
            // naga has subgroups with no directive, and knows neither of theirs.
            if self.options.target == Target::Wgpu && rest.starts_with("subgroup") {
                continue;
            }
            put!(self, keyword, rest, ";", END);
        }
        let text = self.page.text();
        self.output.text = join_sections(&[
            &text[overrides..],
            &text[variables..overrides],
            &self.sections.structs,
            &self.sections.constants,
            &text[functions..variables],
            &self.sections.helpers,
            &text[..functions],
        ]);
    }

    #[inline(always)]
    fn tree(&self) -> &Tree {
        self.arranger.tree()
    }

    #[cold]
    fn fail(&mut self, error: impl Into<Error>) {
        self.error.get_or_insert(error.into());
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
        if !self.sections.directives.contains(&(keyword, rest)) {
            self.sections.directives.push((keyword, rest));
        }
    }

    fn enable(&mut self, extension: &'static str) {
        self.directive("enable ", extension);
    }

    /// Writes a whole line.
    #[inline]
    fn line(&mut self, write: impl FnOnce(&mut Self)) {
        self.page.start_line();
        write(self);
        self.page.end_line();
    }

    /// Keeps what `write` writes, to be written later.
    #[inline]
    fn capture(&mut self, write: impl FnOnce(&mut Self)) -> Span {
        let aside = self.page.begin_aside();
        write(self);
        self.page.end_aside(aside, |text| self.names.keep(text))
    }

    /// Adds the lines that `write` writes to another section.
    fn aside(&mut self, section: fn(&mut Sections) -> &mut Vec<u8>, write: impl FnOnce(&mut Self)) {
        let aside = self.page.begin_aside();
        write(self);
        let section = section(&mut self.sections);
        self.page
            .end_aside(aside, |text| section.extend_from_slice(text));
    }

    /// Writes the braces of a declaration at module scope, and between them what `write` does.
    fn braces(&mut self, write: impl FnOnce(&mut Self)) {
        put!(self, " {", END);
        self.page.indent();
        write(self);
        self.page.outdent();
        put!(self, "}", END, END);
    }
}
