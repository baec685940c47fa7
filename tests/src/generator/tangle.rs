//! Small programs of nothing but jumps, and uses of values that only dominance allows.
//!
//! Each block defines a value and a pointer, and uses some of its dominators'. It may have a phi, and
//! read or write a variable. Most bodies end in a jump, so inner blocks often dominate what follows.
//! A large program seldom has several such jumps and uses together.

use std::collections::BTreeSet;

use proptest::collection::vec;
use proptest::prelude::*;

use super::{Program, Stage};

const MOST_CONSTRUCTS: usize = 4;

const PREAMBLE: &str = r#"; Version: 1.3
OpCapability Shader
OpMemoryModel Logical GLSL450
OpEntryPoint GLCompute %main "main" %index_in
OpExecutionMode %main LocalSize 64 1 1
OpDecorate %words ArrayStride 4
OpDecorate %Data Block
OpMemberDecorate %Data 0 Offset 0
OpDecorate %data DescriptorSet 0
OpDecorate %data Binding 0
OpDecorate %index_in BuiltIn LocalInvocationIndex
%void = OpTypeVoid
%fn = OpTypeFunction %void
%bool = OpTypeBool
%u32 = OpTypeInt 32 0
%words = OpTypeRuntimeArray %u32
%Data = OpTypeStruct %words
%DataPointer = OpTypePointer StorageBuffer %Data
%WordPointer = OpTypePointer StorageBuffer %u32
%InputPointer = OpTypePointer Input %u32
%FuelPointer = OpTypePointer Private %u32
%LocalPointer = OpTypePointer Function %u32
%data = OpVariable %DataPointer StorageBuffer
%index_in = OpVariable %InputPointer Input
%zero = OpConstant %u32 0
%one = OpConstant %u32 1
%thirty = OpConstant %u32 30
%half = OpConstant %u32 2147483648
%prime = OpConstant %u32 2654435761
%full = OpConstant %u32 64
%fuel = OpVariable %FuelPointer Private %full
%main = OpFunction %void None %fn
%start = OpLabel
%call = OpFunctionCall %void %tangle
%again = OpFunctionCall %void %tangle
OpReturn
OpFunctionEnd
%tangle = OpFunction %void None %fn
%entry = OpLabel
%local = OpVariable %LocalPointer Function %one
%index = OpLoad %u32 %index_in
%slot = OpAccessChain %WordPointer %data %zero %index
OpBranch %b0
"#;

type Label = usize;

/// Where a body may go, beside its end.
#[derive(Clone, Copy, Default)]
struct Exits {
    /// The merge and the continue target.
    of_loop: Option<[Label; 2]>,
    of_switch: Option<Label>,
    /// The other arm, or the next case.
    sibling: Option<Label>,
    in_continue: bool,
}

struct Tangle {
    /// Zero picks the plainest option, and is all that comes after the last.
    dice: std::vec::IntoIter<u8>,
    text: String,
    /// Each block's strict dominators, once a live edge comes to it.
    dominators: Vec<Option<BTreeSet<Label>>>,
    /// The forward edges so far.
    edges: Vec<[Label; 2]>,
    current: Label,
    last_id: usize,
    constructs: usize,
}

/// Compute programs. They list no shapes.
pub fn tangles() -> impl Strategy<Value = Program> {
    vec(any::<u8>(), 128..256).prop_map(|dice| {
        let mut tangle = Tangle {
            dice: dice.into_iter(),
            text: PREAMBLE.into(),
            dominators: vec![Some(BTreeSet::new())],
            edges: Vec::new(),
            current: 0,
            last_id: 0,
            constructs: 0,
        };
        tangle.enter(0);
        tangle.construct(Exits::default());
        tangle.steps(Exits::default());
        Program {
            text: tangle.text + "OpReturn\nOpFunctionEnd\n",
            stage: Stage::Compute,
            shapes: BTreeSet::new(),
        }
    })
}

impl Tangle {
    fn below(&mut self, count: usize) -> usize {
        usize::from(self.dice.next().unwrap_or(0)) % count
    }

    fn line(&mut self, line: &str) {
        self.text.extend([line, "\n"]);
    }

    fn assign(&mut self, instruction: &str) -> String {
        self.last_id += 1;
        let id = format!("%t{}", self.last_id);
        self.line(&format!("{id} = {instruction}"));
        id
    }

    fn labels<const N: usize>(&mut self) -> [Label; N] {
        std::array::from_fn(|_| {
            self.dominators.push(None);
            self.dominators.len() - 1
        })
    }

    fn enter(&mut self, label: Label) {
        self.current = label;
        self.line(&format!("%b{label} = OpLabel"));
        let phi = self.phi();
        let mut hash = self.assign("OpLoad %u32 %slot");
        let local = (self.below(4) == 3).then(|| self.assign("OpLoad %u32 %local"));
        for used in phi.into_iter().chain(local) {
            hash = self.assign(&format!("OpIAdd %u32 {hash} {used}"));
        }
        for above in self.dominators[label].clone().into_iter().flatten() {
            let used = match self.below(8) {
                5 | 6 => format!("%v{above}"),
                7 => self.assign(&format!("OpLoad %u32 %p{above}")),
                _ => continue,
            };
            hash = self.assign(&format!("OpIAdd %u32 {hash} {used}"));
        }
        let hash = self.assign(&format!("OpIAdd %u32 {hash} %one"));
        self.line(&format!(
            "%v{label} = OpIMul %u32 {hash} %prime\n\
             %p{label} = OpAccessChain %WordPointer %data %zero %index\n\
             OpStore %slot %v{label}"
        ));
        if self.below(4) == 3 {
            self.line(&format!("OpStore %local %v{label}"));
        }
    }

    /// Perhaps a phi, if several edges come here. A loop's header has only one so far.
    fn phi(&mut self) -> Option<String> {
        let edges = self.edges.iter().filter(|[_, to]| *to == self.current);
        let sources = Vec::from_iter(edges.map(|&[from, _]| from));
        if sources.len() < 2 || self.below(2) == 0 {
            return None;
        }
        let mut phi = "OpPhi %u32".to_owned();
        for source in sources {
            let above = self.dominators[source].iter().flatten().copied();
            let visible = Vec::from_iter([source].into_iter().chain(above));
            phi += &format!(" %v{} %b{source}", visible[self.below(visible.len())]);
        }
        Some(self.assign(&phi))
    }

    fn terminate(&mut self, lines: &str, targets: &[Label]) {
        self.line(lines);
        self.edges
            .extend(targets.iter().map(|&target| [self.current, target]));
        let Some(mut above) = self.dominators[self.current].clone() else {
            return;
        };
        above.insert(self.current);
        for &target in targets {
            let common = self.dominators[target].get_or_insert_with(|| above.clone());
            common.retain(|label| above.contains(label));
        }
    }

    fn branch(&mut self, target: Label) {
        self.terminate(&format!("OpBranch %b{target}"), &[target]);
    }

    fn fork(&mut self, merge: &str, condition: &str, [yes, no]: [Label; 2]) {
        let lines = format!("{merge}OpBranchConditional {condition} %b{yes} %b{no}");
        self.terminate(&lines, &[yes, no]);
    }

    fn coin(&mut self) -> String {
        self.assign(&format!("OpULessThan %bool %v{} %half", self.current))
    }

    fn has_fuel(&mut self) -> String {
        let fuel = self.assign("OpLoad %u32 %fuel");
        let left = self.assign(&format!("OpShiftRightLogical %u32 {fuel} %one"));
        self.line(&format!("OpStore %fuel {left}"));
        self.assign(&format!("OpINotEqual %bool {left} %zero"))
    }

    fn steps(&mut self, exits: Exits) {
        while self.constructs < MOST_CONSTRUCTS && self.below(2) == 1 {
            self.construct(exits);
        }
    }

    fn body(&mut self, first: Label, end: Label, exits: Exits) {
        self.enter(first);
        self.steps(exits);
        let jumps = exits.of_loop.into_iter().flatten();
        let jumps = jumps.chain(exits.of_switch).chain(exits.sibling);
        let targets = Vec::from_iter([end].into_iter().chain(jumps));
        let [one, other] = [(); 2].map(|()| targets[self.below(targets.len())]);
        match self.below(4) {
            1 | 2 if one != other => {
                let coin = self.coin();
                self.fork("", &coin, [one, other]);
            }
            3 if !exits.in_continue => self.line("OpReturn"),
            _ => self.branch(one),
        }
    }

    fn construct(&mut self, outer: Exits) {
        self.constructs += 1;
        let [first, second, merge] = self.labels();
        let selection = format!("OpSelectionMerge %b{merge} None\n");
        let mut exits = Exits {
            sibling: None,
            ..outer
        };
        match self.below(5) {
            0 | 1 => {
                let coin = self.coin();
                self.fork(&selection, &coin, [first, second]);
            }
            2 => {
                let shift = format!("OpShiftRightLogical %u32 %v{} %thirty", self.current);
                let selector = self.assign(&shift);
                let switch = format!("OpSwitch {selector} %b{second} 1 %b{first} 2 %b{first}");
                self.terminate(&(selection + &switch), &[first, second]);
                exits.of_switch = Some(merge);
            }
            _ => return self.repeat([first, second, merge], outer.in_continue),
        }
        let sibling = (self.below(4) == 3).then_some(second);
        self.body(first, merge, Exits { sibling, ..exits });
        self.body(second, merge, exits);
        self.enter(merge);
    }

    /// A loop, whose fuel is tested on the back edge or before a return.
    fn repeat(&mut self, [first, continuing, merge]: [Label; 3], in_continue: bool) {
        let [header] = self.labels();
        self.branch(header);
        self.enter(header);
        self.line(&format!("OpLoopMerge %b{merge} %b{continuing} None"));
        let may_return = !in_continue && self.below(2) == 1;
        if may_return {
            let [test, empty] = self.labels();
            self.branch(test);
            self.enter(test);
            let (has_fuel, selection) = (
                self.has_fuel(),
                format!("OpSelectionMerge %b{first} None\n"),
            );
            self.fork(&selection, &has_fuel, [first, empty]);
            self.enter(empty);
            self.line("OpReturn");
        } else {
            self.branch(first);
        }
        let exits = Exits {
            of_loop: Some([merge, continuing]),
            in_continue,
            ..Exits::default()
        };
        self.body(first, continuing, exits);
        self.enter(continuing);
        self.steps(Exits {
            in_continue: true,
            ..Exits::default()
        });
        if may_return {
            self.branch(header);
        } else {
            let has_fuel = self.has_fuel();
            self.fork("", &has_fuel, [header, merge]);
        }
        self.enter(merge);
    }
}
