//! Functions.

use spirv_syntax::FunctionControl;

use crate::annotation::Annotation;
use crate::pool::List;
use crate::{
    Block, BlockOwner, Function, Inst, InstKind, Location, Module, Op, Place, Terminator, Type,
    TypeKind, Value, ValueDef,
};

#[derive(Clone)]
pub(crate) struct FunctionData {
    pub(crate) ty: Type,
    pub(crate) return_type: Type,
    pub(crate) control: FunctionControl,
    pub(crate) params: List<Value>,
    pub(crate) body: Option<Block>,
    pub(crate) location: Option<Location>,
    pub(crate) annotations: List<Annotation>,
}

impl Function {
    /// Its function type.
    #[inline]
    pub fn ty(self, module: &Module) -> Type {
        module.functions[self].ty
    }

    /// The type that it returns.
    #[inline]
    pub fn return_type(self, module: &Module) -> Type {
        module.functions[self].return_type
    }

    /// Its parameters.
    #[inline]
    pub fn params(self, module: &Module) -> &[Value] {
        module.value_pool.get(module.functions[self].params)
    }

    /// Its top block, or `None` if it is imported from another module.
    #[inline]
    pub fn body(self, module: &Module) -> Option<Block> {
        module.functions[self].body
    }

    /// Its top block, which is made empty if there is none.
    pub fn define(self, module: &mut Module) -> Block {
        let body = self.body(module);
        let body = body.unwrap_or_else(|| module.new_block(BlockOwner::Function(self), 0));
        *module.functions[self].body.insert(body)
    }

    /// The places where code runs last before the function returns. A `discard` is no return.
    pub fn return_places(self, module: &Module) -> Vec<Place> {
        let Some(body) = self.body(module) else {
            return Vec::new();
        };
        let is = |inst: Option<Inst>, op: Op| inst.is_some_and(|inst| module.op(inst) == op);
        let discard = InstKind::Discard.into();
        let returns = module.walk(body).filter(|&inst| {
            is(Some(inst), Terminator::Return.into()) && !is(module.prev_inst(inst), discard)
        });
        let runs_off = module.terminator(body).is_none() && !is(module.last_inst(body), discard);
        let end = runs_off.then_some(Place::End(body));
        returns.map(Place::Before).chain(end).collect()
    }

    /// Its hints, such as `DontInline`.
    #[inline]
    pub fn control(self, module: &Module) -> FunctionControl {
        module.functions[self].control
    }

    /// Sets its hints.
    pub fn set_control(self, module: &mut Module, control: FunctionControl) {
        module.functions[self].control = control;
    }

    /// Makes a value that can be given to [`Function::set_signature`] as a new parameter.
    pub fn create_param(self, module: &mut Module, ty: Type) -> Value {
        module.new_value(Some(ty), ValueDef::FunctionParam(self), 0)
    }

    /// Sets the return type and the parameters, which are its own or come from
    /// [`Function::create_param`]. Calls and returns do not change to suit.
    pub fn set_signature(self, module: &mut Module, return_type: Type, params: &[Value]) {
        let types: Vec<_> = params.iter().map(|&param| module.type_of(param)).collect();
        let ty = module.function_type(return_type, &types);
        for (position, &param) in params.iter().enumerate() {
            module.values[param].position = position as u32;
        }
        let params = module.value_pool.add_slice(params);
        let data = &mut module.functions[self];
        (data.ty, data.return_type, data.params) = (ty, return_type, params);
    }
}

impl Module {
    /// Appends a function with no body yet, and with a parameter for each that `ty` has.
    ///
    /// # Panics
    ///
    /// If `ty` is not a function type.
    pub fn add_function(&mut self, ty: Type) -> Function {
        let TypeKind::Function {
            result: return_type,
        } = self.type_kind(ty)
        else {
            panic!("a function needs a function type");
        };
        let function = self.functions.next_id();
        let mut params = List::default();
        for position in 1..self.type_operands(ty).len() {
            let param_type = self.type_operands(ty)[position].ty();
            let param = self.new_value(param_type, ValueDef::FunctionParam(function), position - 1);
            self.value_pool.push(&mut params, param);
        }
        self.function_order.push(function);
        self.functions.alloc(FunctionData {
            ty,
            return_type,
            control: FunctionControl(0),
            params,
            body: None,
            location: None,
            annotations: List::default(),
        })
    }

    /// The functions, in order.
    pub fn functions(&self) -> &[Function] {
        &self.function_order
    }

    /// Removes the functions that `keep` refuses, with their instructions. Nothing that stays may
    /// refer to them.
    pub fn retain_functions(&mut self, mut keep: impl FnMut(&Module, Function) -> bool) {
        let (kept, removed): (Vec<_>, Vec<_>) = self
            .function_order
            .iter()
            .partition(|&&function| keep(self, function));
        self.function_order = kept;
        for function in removed {
            while let Some(inst) = function.body(self).and_then(|body| self.last_inst(body)) {
                self.remove(inst);
            }
        }
    }
}
