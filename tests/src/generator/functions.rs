//! Functions: their entry, their ways to end, and calls.

use super::blocks::{Label, Role};
use super::builder::{Builder, Region, Trace};
use super::flow::Exits;
use super::module::Module;
use super::sketch::Body;
use super::types::{DATA, Form, Type, U32, Value};
use super::{Program, Shape, Stage};

/// A function is called a second time only if that adds fewer instructions than this to a run.
const MOST_CALL_COST: usize = 2000;

const BY_POINTER: Form = Form::Variable("Function");

#[derive(Clone)]
pub(super) struct Signature {
    id: String,
    result: Option<Type>,
    parameters: Vec<(Type, Form)>,
    cost: usize,
}

pub(super) fn write_program(sketch: &Body, stage: Stage) -> Program {
    let mut body = sketch.clone();
    let mut module = Module::new(stage, body.dice.choose(&[5, 6, 3, 0, 4]));
    let is_main_first = body.dice.one_in(2);
    let main = Signature {
        id: "%main".into(),
        result: None,
        parameters: Vec::new(),
        cost: 0,
    };
    write_function(&mut module, &main, &body, true);
    if is_main_first {
        module.functions.reverse();
    }
    module.finish()
}

/// Returns how many instructions one call may run.
fn write_function(
    module: &mut Module,
    signature: &Signature,
    body: &Body,
    is_called: bool,
) -> usize {
    let result = module.result_type(signature.result);
    let parameters = signature
        .parameters
        .iter()
        .map(|&(ty, form)| module.type_of(ty, form));
    let parameters = Vec::from_iter(parameters);
    let types = [std::slice::from_ref(&result), &parameters].concat();
    let function_type = module.declare(
        format!("%fn{}", types.concat().replace('%', "_")),
        format!("OpTypeFunction {}", types.join(" ")),
    );

    let mut builder = Builder {
        module,
        dice: body.dice,
        blocks: Vec::new(),
        current: Label(0),
        variables: Vec::new(),
        regions: vec![Region::Open],
        region: 0,
        trace: Trace::Buffer,
        result: signature.result,
        slot: None,
        is_called,
        trips: 1,
        cost: 0,
    };
    builder.new_block(Role::Block);
    builder.here().is_live = true;
    builder.here().values = builder.module.privates.clone();

    let hint = builder
        .dice
        .choose(&["None", "None", "None", "None", "Inline", "DontInline"]);
    let mut text = format!(
        "\n{} = OpFunction {result} {hint} {function_type}\n",
        signature.id
    );
    for (&(ty, form), type_id) in signature.parameters.iter().zip(&parameters) {
        let id = builder.module.fresh("parameter");
        text += &format!("{id} = OpFunctionParameter {type_id}\n");
        builder.publish(id, ty, form, None);
    }
    if signature.parameters.is_empty() {
        builder.read_input();
    }
    builder.start_trace();
    builder.steps(body, &Exits::default());
    if builder.module.stage == Stage::Fragment && builder.dice.one_in(12) {
        builder.kill();
    } else {
        builder.leave_function();
    }

    text += &builder.layout();
    builder.module.functions.push(text + "OpFunctionEnd\n");
    builder.cost
}

impl Module {
    fn result_type(&mut self, result: Option<Type>) -> String {
        match result {
            Some(ty) => self.type_id(ty),
            None => self.declare("%void".into(), "OpTypeVoid".into()),
        }
    }
}

impl Builder<'_> {
    /// The invocation's word, spread over all 32 bits so that signs matter. The factor is odd, so
    /// the low six bits still differ between all invocations.
    fn read_input(&mut self) {
        let slot = self.slot();
        let (word, factor) = (
            self.emit("OpLoad", U32, &[&slot]),
            self.module.constant(U32, 0x9e37_79b1),
        );
        self.define("OpIMul", U32, &[&word, &factor]);
        self.slot = Some(slot);
    }

    fn start_trace(&mut self) {
        match self.dice.below(5) {
            0 | 1 => {}
            2 | 3 => {
                self.trace = Trace::Phis;
                self.here().trace = self.module.constant(U32, 1);
            }
            _ => {
                let one = self.module.constant(U32, 1);
                self.trace = Trace::Variable(self.hidden_variable(U32, Some(&one)));
            }
        }
    }

    /// The hash, unless it is in the buffer already.
    fn own_trace(&mut self) -> Option<String> {
        match self.trace.clone() {
            Trace::Buffer => None,
            Trace::Phis => Some(self.here().trace.clone()),
            Trace::Variable(variable) => Some(self.emit("OpLoad", U32, &[&variable])),
        }
    }

    fn leave_function(&mut self) {
        let terminator = match (self.own_trace(), self.result) {
            // Such a function may have no effect at all, which gives the optimiser work.
            (Some(trace), Some(U32)) => format!("OpReturnValue {trace}"),
            (trace, result) => {
                if let Some(trace) = trace {
                    self.mix_into_buffer(&trace);
                }
                result.map_or("OpReturn".into(), |ty| {
                    format!("OpReturnValue {}", self.operand(ty))
                })
            }
        };
        self.terminate(terminator, &[]);
    }

    pub(super) fn return_early(&mut self) {
        self.note(Shape::EarlyReturn);
        self.leave_function();
    }

    pub(super) fn kill(&mut self) {
        if let Some(trace) = self.own_trace() {
            self.mix_into_buffer(&trace);
        }
        if self.module.minor_version >= 6 && self.dice.one_in(2) {
            self.note(Shape::TerminateInvocation);
            return self.terminate("OpTerminateInvocation".into(), &[]);
        }
        self.note(Shape::Kill);
        if self.result.is_some() {
            self.note(Shape::KillInValueFunction);
        }
        self.terminate("OpKill".into(), &[]);
    }

    pub(super) fn define_and_call(&mut self, body: &Body) -> Option<Value> {
        self.note(Shape::Call);
        let result = (self.dice.below(4) != 0).then(|| self.dice.choose(&DATA));
        let mut parameters = vec![(U32, Form::Plain)];
        for _ in 0..self.dice.below(3) {
            parameters.push((
                self.dice.choose(&DATA),
                self.dice.choose(&[Form::Plain, BY_POINTER]),
            ));
        }
        let id = self.module.fresh("function");
        let mut signature = Signature {
            id,
            result,
            parameters,
            cost: 0,
        };
        let is_called = self.is_reached();
        signature.cost = write_function(self.module, &signature, body, is_called);
        self.module.callable.push(signature.clone());
        self.call(&signature)
    }

    pub(super) fn call_again(&mut self) -> Option<Value> {
        let mut cheap = self.module.callable.clone();
        cheap.retain(|callee| callee.cost * self.trips < MOST_CALL_COST);
        if cheap.is_empty() {
            return None;
        }
        self.note(Shape::SecondCall);
        let callee = self.dice.choose(&cheap);
        self.call(&callee)
    }

    fn call(&mut self, callee: &Signature) -> Option<Value> {
        let mut arguments = String::new();
        let mut pointers: Vec<Value> = Vec::new();
        for &(ty, form) in &callee.parameters {
            arguments += " ";
            if form == Form::Plain {
                arguments += &self.varying(ty);
                continue;
            }
            self.note(Shape::PointerParameter);
            // Two pointer parameters must not name the same memory.
            let is_unused = |value: &Value| pointers.iter().all(|used| used.id != value.id);
            let pointer = self
                .pick(|value| value.form == form && value.ty == ty && is_unused(value))
                .unwrap_or_else(|| self.function_variable(ty));
            arguments += &pointer.id;
            pointers.push(pointer);
        }
        self.cost += self.trips * callee.cost;
        let type_id = self.module.result_type(callee.result);
        let id = self.assign(&format!(
            "OpFunctionCall {type_id} {}{arguments}",
            callee.id
        ));
        for pointer in &pointers {
            self.observe(pointer);
        }
        Some(self.publish(id, callee.result?, Form::Plain, None))
    }
}
