//! The module, which owns everything, and what it says about itself as a whole.

use std::fmt;

use spirv_syntax::{AddressingModel, Capability, ExecutionModel, MemoryModel, Version};

use crate::annotation::Annotation;
use crate::block::BlockData;
use crate::construct::ConstructData;
use crate::function::FunctionData;
use crate::hash::FastMap;
use crate::ids::{Arena, id_at};
use crate::inst::InstData;
use crate::intern::Interner;
use crate::pool::{List, Pool};
use crate::types::TypeData;
use crate::uses::UseIndex;
use crate::value::ValueData;
use crate::{Block, Construct, Function, Inst, Location, Markers, Operand, Symbol, Type, Value};

/// A shader module. It owns all its types, values, instructions, blocks and functions, which are
/// reached through their ids.
///
/// Methods panic if given an id of another module or an index out of range. They do not check
/// the IR's rules: [`validate`](crate::validate()) does.
#[derive(Clone)]
pub struct Module {
    pub(crate) version: Version,
    pub(crate) addressing_model: AddressingModel,
    pub(crate) memory_model: MemoryModel,
    pub(crate) capabilities: Vec<Capability>,
    pub(crate) extensions: Vec<Symbol>,
    pub(crate) entry_points: Vec<EntryPoint>,
    pub(crate) declarations: Vec<crate::Declaration>,
    pub(crate) function_order: Vec<Function>,

    pub(crate) types: Arena<Type, TypeData>,
    pub(crate) values: Arena<Value, ValueData>,
    pub(crate) insts: Arena<Inst, InstData>,
    pub(crate) blocks: Arena<Block, BlockData>,
    pub(crate) constructs: Arena<Construct, ConstructData>,
    pub(crate) functions: Arena<Function, FunctionData>,
    pub(crate) locations: Arena<Location, Markers>,
    pub(crate) symbols: Arena<Symbol, List<u8>>,

    pub(crate) operand_pool: Pool<Operand>,
    pub(crate) value_pool: Pool<Value>,
    pub(crate) block_pool: Pool<Block>,
    pub(crate) edge_pool: Pool<Inst>,
    pub(crate) selector_pool: Pool<u64>,
    pub(crate) annotation_pool: Pool<Annotation>,
    pub(crate) text_pool: Pool<u8>,

    /// For each parameter of a case, the operand of the `Switch` that holds its first value.
    pub(crate) case_slots: FastMap<Value, u32>,
    pub(crate) branch_weights: FastMap<Inst, [u32; 2]>,
    pub(crate) interner: Interner,
    /// Built by the first question about uses, and kept up to date from then on.
    pub(crate) use_index: Option<Box<UseIndex>>,
    /// How much it held when it was read from SPIR-V, if it was.
    pub(crate) extent_as_read: Option<crate::requirements::Extent>,
}

/// A function that a pipeline can start at. Its execution modes are annotations of the function.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct EntryPoint {
    /// The shader stage.
    pub stage: ExecutionModel,
    /// The function that runs.
    pub function: Function,
    /// The name that the pipeline asks for.
    pub name: Symbol,
    /// The global variables that it lists: inputs and outputs, and from SPIR-V 1.4 all it uses.
    pub interface: Vec<Value>,
}

impl EntryPoint {
    /// An entry point with an empty interface.
    pub fn new(stage: ExecutionModel, function: Function, name: Symbol) -> Self {
        Self {
            stage,
            function,
            name,
            interface: Vec::new(),
        }
    }
}

impl Module {
    /// An empty module with the logical addressing and GLSL450 memory models, and no capability.
    pub fn new(version: Version) -> Self {
        Self::with_capacity(version, 0)
    }

    /// An empty module with room for what about `words` words of typical SPIR-V hold.
    pub fn with_capacity(version: Version, words: usize) -> Self {
        let declarations = (words / 6).min(512);
        Self {
            version,
            addressing_model: AddressingModel::Logical,
            memory_model: MemoryModel::GLSL450,
            capabilities: Vec::new(),
            extensions: Vec::new(),
            entry_points: Vec::new(),
            declarations: Vec::with_capacity(declarations),
            function_order: Vec::new(),
            types: Arena::with_capacity(declarations / 2),
            values: Arena::with_capacity(words / 4),
            insts: Arena::with_capacity(words / 4),
            blocks: Arena::with_capacity(words / 32),
            constructs: Arena::with_capacity(words / 64),
            functions: Arena::new(),
            locations: Arena::new(),
            symbols: Arena::with_capacity(declarations / 2),
            operand_pool: Pool::with_capacity(words * 5 / 8),
            value_pool: Pool::with_capacity(words / 64),
            block_pool: Pool::with_capacity(words / 32),
            edge_pool: Pool::with_capacity(words / 16),
            selector_pool: Pool::with_capacity(0),
            annotation_pool: Pool::with_capacity(declarations),
            text_pool: Pool::with_capacity(declarations * 8),
            case_slots: FastMap::default(),
            branch_weights: FastMap::default(),
            interner: Interner::default(),
            use_index: None,
            extent_as_read: None,
        }
    }

    /// The SPIR-V version that the module is written as.
    pub fn version(&self) -> Version {
        self.version
    }

    /// Sets the version. Nothing else changes to suit it.
    pub fn set_version(&mut self, version: Version) {
        self.version = version;
    }

    /// The operands of `OpMemoryModel`.
    pub fn memory_model(&self) -> (AddressingModel, MemoryModel) {
        (self.addressing_model, self.memory_model)
    }

    /// Sets the operands of `OpMemoryModel`.
    pub fn set_memory_model(&mut self, addressing: AddressingModel, memory: MemoryModel) {
        (self.addressing_model, self.memory_model) = (addressing, memory);
    }

    /// The declared capabilities, in order.
    pub fn capabilities(&self) -> &[Capability] {
        &self.capabilities
    }

    /// The declared capabilities, to edit.
    pub fn capabilities_mut(&mut self) -> &mut Vec<Capability> {
        &mut self.capabilities
    }

    /// Declares a capability, unless it is there already.
    pub fn require_capability(&mut self, capability: Capability) {
        if !self.capabilities.contains(&capability) {
            self.capabilities.push(capability);
        }
    }

    /// The declared extensions, in order.
    pub fn extensions(&self) -> &[Symbol] {
        &self.extensions
    }

    /// The declared extensions, to edit.
    pub fn extensions_mut(&mut self) -> &mut Vec<Symbol> {
        &mut self.extensions
    }

    /// Declares an extension, unless it is there already.
    pub fn require_extension(&mut self, name: &str) {
        if !self
            .extensions
            .iter()
            .any(|&known| self.bytes(known) == name.as_bytes())
        {
            let name = self.add_symbol(name);
            self.extensions.push(name);
        }
    }

    /// The entry points, in order.
    pub fn entry_points(&self) -> &[EntryPoint] {
        &self.entry_points
    }

    /// The entry points, to edit.
    pub fn entry_points_mut(&mut self) -> &mut Vec<EntryPoint> {
        &mut self.entry_points
    }

    /// Stores a string. It need not be UTF-8, since producers embed source text as they find it.
    #[inline]
    pub fn add_symbol(&mut self, text: impl AsRef<[u8]>) -> Symbol {
        let bytes = self.text_pool.add_slice(text.as_ref());
        self.symbols.alloc(bytes)
    }

    /// A string's bytes.
    #[inline]
    pub fn bytes(&self, symbol: Symbol) -> &[u8] {
        self.text_pool.get(self.symbols[symbol])
    }

    /// A string as text, with U+FFFD for what is not UTF-8.
    pub fn text(&self, symbol: Symbol) -> std::borrow::Cow<'_, str> {
        String::from_utf8_lossy(self.bytes(symbol))
    }

    /// Every value that has been made, oldest first, those of removed instructions too.
    pub fn all_values(&self) -> impl Iterator<Item = Value> + use<> {
        (0..self.values.len()).map(id_at)
    }

    /// Every type that has been made, oldest first, whether or not anything uses it.
    pub fn all_types(&self) -> impl Iterator<Item = Type> + use<> {
        (0..self.types.len()).map(id_at)
    }

    /// How many values have been made: the size for a table with an entry for each.
    pub fn value_count(&self) -> usize {
        self.values.len()
    }

    /// How many types have been made.
    pub fn type_count(&self) -> usize {
        self.types.len()
    }

    /// How many instructions have been made, removed ones included.
    pub fn inst_count(&self) -> usize {
        self.insts.len()
    }
}

impl fmt::Debug for Module {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Module")
            .field("version", &self.version)
            .field("entry_points", &self.entry_points)
            .field("functions", &self.function_order)
            .finish_non_exhaustive()
    }
}
