//! The state of one invocation, and what each instruction does to it.
//!
//! SPIR-V has no recursion, so one table holds the value of every id, with no frames.

use spirv::{Decoration, Op, StorageClass};

use super::value::{Scalar, Value};
use super::{Error, Instruction, Result, operations};

/// How many instructions an invocation may run.
const MOST_STEPS: u32 = 1_000_000;

/// The buffer's index among the variables.
const BUFFER: usize = 0;

pub(super) struct Machine<'m> {
    code: &'m [Instruction<'m>],
    /// Where each type, import, function and label stands in the code.
    places: Vec<usize>,
    values: Vec<Option<Value>>,
    variables: Vec<Value>,
    invocation: u32,
    steps: u32,
}

enum Ending {
    Returned(Value),
    Killed,
}

impl<'m> Machine<'m> {
    pub(super) fn new(code: &'m [Instruction<'m>], bound: u32, buffer: Value) -> Self {
        let mut places = vec![0; bound as usize];
        for (place, &Instruction { op, words }) in code.iter().enumerate() {
            match op {
                Op::Function => places[words[1] as usize] = place,
                Op::Label | Op::ExtInstImport => places[words[0] as usize] = place,
                _ if op.is_type() => places[words[0] as usize] = place,
                _ => {}
            }
        }
        let values = vec![None; bound as usize];
        Self {
            code,
            places,
            values,
            variables: vec![buffer],
            invocation: 0,
            steps: 0,
        }
    }

    pub(super) fn buffer(&self) -> &Value {
        &self.variables[BUFFER]
    }

    /// Says whether the invocation was killed.
    pub(super) fn run_invocation(&mut self, invocation: u32) -> Result<bool> {
        (self.invocation, self.steps) = (invocation, 0);
        self.values.fill(None);
        self.variables.truncate(BUFFER + 1);
        let globals = self
            .code
            .iter()
            .take_while(|global| global.op != Op::Function);
        for global in globals.clone() {
            if global.op.is_constant() || matches!(global.op, Op::Variable | Op::Undef) {
                self.define(global.op, global.words)?;
            }
        }
        let mut entries = globals.filter(|global| global.op == Op::EntryPoint);
        let entry = entries.next().ok_or(Error::Invalid("no entry point"))?;
        Ok(matches!(self.call(entry.words[1], &[])?, Ending::Killed))
    }

    fn call(&mut self, function: u32, arguments: &[u32]) -> Result<Ending> {
        let mut place = self.places[function as usize];
        let mut arguments = arguments.iter();
        let (mut previous_block, mut block) = (0, 0);
        // A block's phis all read before any of them writes.
        let mut phis: Vec<(u32, Value)> = Vec::new();
        loop {
            self.steps += 1;
            if self.steps > MOST_STEPS {
                return Err(Error::Endless);
            }
            let Instruction { op, words } = self.code[place];
            place += 1;
            if !phis.is_empty() && !matches!(op, Op::Phi | Op::Line | Op::NoLine) {
                phis.drain(..).for_each(|(id, value)| self.set(id, value));
            }
            match op {
                Op::Function | Op::SelectionMerge | Op::LoopMerge => {}
                Op::Line | Op::NoLine | Op::Nop => {}
                Op::FunctionParameter => {
                    let argument = arguments
                        .next()
                        .ok_or(Error::Invalid("too few arguments"))?;
                    self.set(words[1], self.get(*argument)?.clone());
                }
                Op::Label => (previous_block, block) = (block, words[0]),
                Op::Phi => {
                    let input = words[2..]
                        .chunks(2)
                        .find(|input| input[1] == previous_block);
                    let input = input.ok_or(Error::Invalid("a phi lacks an edge"))?;
                    phis.push((words[1], self.get(input[0])?.clone()));
                }
                Op::Branch => place = self.places[words[0] as usize],
                Op::BranchConditional => {
                    let target = if self.get(words[0])?.bits()? == 1 {
                        words[1]
                    } else {
                        words[2]
                    };
                    place = self.places[target as usize];
                }
                Op::Switch => place = self.places[self.switch_target(words)? as usize],
                Op::Return => return Ok(Ending::Returned(Value::Undefined)),
                Op::ReturnValue => return Ok(Ending::Returned(self.get(words[0])?.clone())),
                Op::Kill | Op::TerminateInvocation => return Ok(Ending::Killed),
                Op::Unreachable => return Err(Error::Undefined("OpUnreachable is reached")),
                Op::FunctionEnd => return Err(Error::Invalid("a block has no terminator")),
                Op::FunctionCall => match self.call(words[2], &words[3..])? {
                    Ending::Returned(value) => self.set(words[1], value),
                    Ending::Killed => return Ok(Ending::Killed),
                },
                Op::Store => self.store(words[0], self.get(words[1])?.clone())?,
                Op::CopyMemory => self.store(words[0], self.load(words[1])?)?,
                _ => self.define(op, words)?,
            }
        }
    }

    fn switch_target(&self, words: &[u32]) -> Result<u32> {
        let &Value::Scalar(Scalar { width, .. }) = self.get(words[0])? else {
            return Err(Error::Undefined("a switch on an undefined value"));
        };
        let (selector, length) = (self.get(words[0])?, width.div_ceil(32) as usize);
        let mut cases = words[2..].chunks(length + 1);
        let case = cases.find(|case| literal(&case[..length], width) == *selector);
        Ok(case.map_or(words[1], |case| case[length]))
    }

    fn get(&self, id: u32) -> Result<&Value> {
        self.values[id as usize]
            .as_ref()
            .ok_or(Error::Invalid("a use before its definition"))
    }

    fn set(&mut self, id: u32, value: Value) {
        self.values[id as usize] = Some(value);
    }

    fn index(&self, id: u32) -> Result<u32> {
        Ok(self.get(id)?.bits()? as u32)
    }

    fn pointer(&self, id: u32) -> Result<(usize, &[u32])> {
        match self.get(id)? {
            Value::Pointer { variable, path } => Ok((*variable, path)),
            _ => Err(Error::Undefined("a pointer is null or undefined")),
        }
    }

    fn load(&self, pointer: u32) -> Result<Value> {
        let (variable, path) = self.pointer(pointer)?;
        self.variables[variable].at(path).cloned()
    }

    fn store(&mut self, pointer: u32, value: Value) -> Result<()> {
        let (variable, path) = self.pointer(pointer)?;
        let path = path.to_vec();
        *self.variables[variable].at_mut(&path)? = value;
        Ok(())
    }

    fn declaration(&self, id: u32) -> Instruction<'m> {
        self.code[self.places[id as usize]]
    }

    /// Runs an instruction that has a type and a result.
    fn define(&mut self, op: Op, words: &[u32]) -> Result<()> {
        let [ty, id, ref operands @ ..] = *words else {
            return Err(Error::Unsupported(format!("Op{op:?}")));
        };
        let value = match op {
            Op::Variable => self.allocate(ty, id, operands)?,
            _ => self.compute(op, ty, operands)?,
        };
        self.set(id, value);
        Ok(())
    }

    fn allocate(&mut self, pointer_type: u32, id: u32, operands: &[u32]) -> Result<Value> {
        let content = match (StorageClass::from_u32(operands[0]), operands.get(1)) {
            (Some(StorageClass::StorageBuffer | StorageClass::Uniform), _) => {
                return Ok(Value::Pointer {
                    variable: BUFFER,
                    path: Vec::new(),
                });
            }
            (Some(StorageClass::Input), _) => Value::word(self.invocation),
            (Some(StorageClass::UniformConstant), _) => {
                let binding = self.code.iter().find_map(|instruction| match *instruction {
                    Instruction {
                        op: Op::Decorate,
                        words: &[target, decoration, binding],
                    } => (target == id && decoration == Decoration::Binding as u32)
                        .then_some(binding),
                    _ => None,
                });
                Value::Resource(binding.ok_or(Error::Invalid("a resource has no binding"))?)
            }
            (Some(StorageClass::Function | StorageClass::Private), Some(&initializer)) => {
                self.get(initializer)?.clone()
            }
            (Some(StorageClass::Function | StorageClass::Private), None) => self
                .filled(self.declaration(pointer_type).words[2], |_| {
                    Value::Undefined
                })?,
            (class, _) => return Err(Error::Unsupported(format!("storage class {class:?}"))),
        };
        self.variables.push(content);
        Ok(Value::Pointer {
            variable: self.variables.len() - 1,
            path: Vec::new(),
        })
    }

    /// A value of the type in which each scalar is `scalar(its width)`.
    fn filled(&self, ty: u32, scalar: fn(u32) -> Value) -> Result<Value> {
        let Instruction { op, words } = self.declaration(ty);
        let members = match op {
            Op::TypeBool | Op::TypeInt | Op::TypeFloat => return Ok(scalar(self.width(ty)?)),
            Op::TypeVector => vec![words[1]; words[2] as usize],
            Op::TypeArray => vec![words[1]; self.index(words[2])? as usize],
            Op::TypeStruct => words[1..].to_vec(),
            _ => return Ok(Value::Undefined),
        };
        let members = members
            .into_iter()
            .map(|member| self.filled(member, scalar));
        Ok(Value::Composite(members.collect::<Result<_>>()?))
    }

    fn width(&self, ty: u32) -> Result<u32> {
        match self.declaration(ty) {
            Instruction {
                op: Op::TypeBool, ..
            } => Ok(1),
            Instruction {
                op: Op::TypeInt,
                words,
            } => Ok(words[1]),
            Instruction {
                op: Op::TypeFloat,
                words: [_, 32],
            } => Ok(32),
            Instruction { op, .. } => Err(Error::Unsupported(format!("this Op{op:?}"))),
        }
    }

    fn compute(&self, op: Op, ty: u32, operands: &[u32]) -> Result<Value> {
        let operand = |at: usize| self.get(operands[at]);
        Ok(match op {
            Op::Undef => self.filled(ty, |_| Value::Undefined)?,
            Op::ConstantNull => self.filled(ty, |width| Value::scalar(0, width))?,
            Op::ConstantTrue | Op::SpecConstantTrue => Value::scalar(1, 1),
            Op::ConstantFalse | Op::SpecConstantFalse => Value::scalar(0, 1),
            Op::Constant | Op::SpecConstant => literal(operands, self.width(ty)?),
            Op::SpecConstantOp => {
                let op = Op::from_u32(operands[0]).ok_or(Error::Invalid("an unknown opcode"))?;
                self.compute(op, ty, &operands[1..])?
            }
            Op::ConstantComposite | Op::SpecConstantComposite | Op::CompositeConstruct => {
                let is_vector = self.declaration(ty).op == Op::TypeVector;
                let mut members = Vec::new();
                for &id in operands {
                    match self.get(id)? {
                        Value::Composite(lanes) if is_vector => members.extend_from_slice(lanes),
                        member => members.push(member.clone()),
                    }
                }
                Value::Composite(members)
            }
            Op::CopyObject | Op::CopyLogical | Op::SampledImage => operand(0)?.clone(),
            Op::CompositeExtract => operand(0)?.at(&operands[1..])?.clone(),
            Op::VectorExtractDynamic => operand(0)?.at(&[self.index(operands[1])?])?.clone(),
            Op::CompositeInsert => replaced(operand(1)?, &operands[2..], operand(0)?)?,
            Op::VectorInsertDynamic => {
                replaced(operand(0)?, &[self.index(operands[2])?], operand(1)?)?
            }
            Op::VectorShuffle => {
                let both = [operand(0)?.members()?, operand(1)?.members()?].concat();
                let both = Value::Composite(both);
                let lanes = operands[2..]
                    .iter()
                    .map(|&lane| both.lane(lane as usize).clone());
                Value::Composite(lanes.collect())
            }
            Op::Select => match operand(0)? {
                Value::Undefined => self.filled(ty, |_| Value::Undefined)?,
                Value::Composite(conditions) => {
                    let lanes = conditions.iter().enumerate().map(|(lane, condition)| {
                        match condition.bits() {
                            Ok(bits) => Ok(operand(2 - bits as usize)?.lane(lane).clone()),
                            Err(_) => Ok(Value::Undefined),
                        }
                    });
                    Value::Composite(lanes.collect::<Result<_>>()?)
                }
                condition => operand(2 - condition.bits()? as usize)?.clone(),
            },
            Op::Any | Op::All => match operand(0)?.members()? {
                lanes if lanes.contains(&Value::Undefined) => Value::Undefined,
                lanes if op == Op::Any => truth(lanes.contains(&truth(true))),
                lanes => truth(!lanes.contains(&truth(false))),
            },
            Op::Load => self.load(operands[0])?,
            Op::AccessChain | Op::InBoundsAccessChain | Op::PtrAccessChain => {
                let (variable, path) = self.pointer(operands[0])?;
                let (mut path, mut indices) = (path.to_vec(), &operands[1..]);
                if op == Op::PtrAccessChain {
                    let last = path.last_mut().ok_or(Error::Undefined("not in an array"))?;
                    *last = last.wrapping_add(self.index(indices[0])?);
                    indices = &indices[1..];
                }
                for &index in indices {
                    path.push(self.index(index)?);
                }
                Value::Pointer { variable, path }
            }
            Op::ArrayLength => {
                let block = self.load(operands[0])?;
                Value::word(block.at(&operands[1..])?.members()?.len() as u32)
            }
            Op::ImageSampleExplicitLod => match (operand(0)?, operand(1)?.lane(0)) {
                (&Value::Resource(binding), Value::Scalar(x)) => {
                    let width = super::IMAGE_WIDTH as f32;
                    let column = (x.float() * width).floor().rem_euclid(width);
                    let texel = super::texel(binding, column as u32);
                    Value::Composite(vec![Value::word(texel.to_bits()); 4])
                }
                _ => return Err(Error::Undefined("an undefined image or coordinate")),
            },
            Op::ExtInst => match self.declaration(operands[0]).words[1].to_le_bytes() {
                [b'G', b'L', b'S', b'L'] => {
                    let operation = |lane: &[Scalar]| operations::glsl(operands[1], lane);
                    self.lanewise(ty, &operands[2..], &operation)?
                }
                [b'N', b'o', b'n', b'S'] => Value::Undefined,
                _ => return Err(Error::Unsupported("this extended instruction set".into())),
            },
            // One operand can decide these, whatever the other holds.
            Op::LogicalAnd | Op::LogicalOr
                if let Some(decisive) = [operand(0)?, operand(1)?].into_iter().find(
                    |it| matches!(it, Value::Scalar(it) if (it.bits != 0) == (op == Op::LogicalOr)),
                ) =>
            {
                decisive.clone()
            }
            // Conversions, arithmetic, comparisons and bit operations have consecutive numbers.
            _ if (Op::ConvertFToU..=Op::BitCount).contains(&op) => {
                self.lanewise(ty, operands, &|lane| operations::core(op, lane))?
            }
            _ => return Err(Error::Unsupported(format!("Op{op:?}"))),
        })
    }

    fn lanewise(
        &self,
        ty: u32,
        operands: &[u32],
        operation: &dyn Fn(&[Scalar]) -> Result<Option<u64>>,
    ) -> Result<Value> {
        let one_lane = |lane: usize, ty: u32| {
            let mut scalars = Vec::with_capacity(operands.len());
            for &id in operands {
                match self.get(id)?.lane(lane) {
                    Value::Scalar(scalar) => scalars.push(*scalar),
                    Value::Undefined => return Ok(Value::Undefined),
                    _ => return Err(Error::Invalid("not a scalar or a vector")),
                }
            }
            let width = self.width(ty)?;
            Ok(operation(&scalars)?.map_or(Value::Undefined, |bits| Value::scalar(bits, width)))
        };
        match self.declaration(ty) {
            Instruction {
                op: Op::TypeVector,
                words: &[_, scalar, lanes],
            } => {
                let lanes = (0..lanes as usize).map(|lane| one_lane(lane, scalar));
                Ok(Value::Composite(lanes.collect::<Result<_>>()?))
            }
            _ => one_lane(0, ty),
        }
    }
}

fn truth(holds: bool) -> Value {
    Value::scalar(holds.into(), 1)
}

/// The low word comes first.
fn literal(words: &[u32], width: u32) -> Value {
    Value::scalar(
        words
            .iter()
            .rev()
            .fold(0, |bits, &word| bits << 32 | u64::from(word)),
        width,
    )
}

fn replaced(whole: &Value, path: &[u32], part: &Value) -> Result<Value> {
    let mut whole = whole.clone();
    *whole.at_mut(path)? = part.clone();
    Ok(whole)
}
