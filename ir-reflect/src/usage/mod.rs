//! Which global variables an entry point mentions, and what it does with their contents.
//!
//! A *reference* is a pointer, a handle such as an image, or a composite with one in it. Each
//! access is noted at the reference that it goes through, and then flows back to every reference
//! that this may have come from, until it reaches variables. Where paths join, as at a `select`,
//! each gets the access, so the answer can be too large and is never too small.
//!
//! Entry points can share any amount of code. So each function is read once, into a summary, and
//! an entry point costs only the summaries of what it reaches.

mod scan;

use std::rc::Rc;

use ir_core::hash::{FastMap, FastSet};
use ir_core::{Function, Module, Operand, Value};

use self::scan::{Node, References, Summary, summarize};
use crate::Access;
use crate::budget::{Budget, Result};

/// Global variables in order of first mention, each with what is done to its contents.
pub(crate) type Mentioned = Rc<[(Value, Access)]>;

pub(crate) struct Usage<'m> {
    module: &'m Module,
    references: References,
    summaries: FastMap<Operand, Summary>,
    answers: FastMap<Function, Mentioned>,
}

impl<'m> Usage<'m> {
    pub(crate) fn new(module: &'m Module) -> Self {
        Self {
            module,
            references: References::default(),
            summaries: FastMap::default(),
            answers: FastMap::default(),
        }
    }

    /// What `root` and its callees mention.
    pub(crate) fn of(&mut self, root: Function, budget: &mut Budget) -> Result<Mentioned> {
        if !self.answers.contains_key(&root) {
            let answer = self.work_out(root, budget)?;
            self.answers.insert(root, answer);
        }
        let answer = &self.answers[&root];
        budget.look_up(answer.len())?;
        Ok(Rc::clone(answer))
    }

    fn work_out(&mut self, root: Function, budget: &mut Budget) -> Result<Mentioned> {
        let mut pending = vec![Operand::Function(root)];
        let mut seen = FastSet::from_iter(pending.iter().copied());
        let (mut variables, mut accesses) = (Vec::new(), Vec::new());
        let mut sources = FastMap::<Node, Vec<Node>>::default();
        while let Some(mentioned) = pending.pop() {
            let summary = (self.summaries.entry(mentioned))
                .or_insert_with(|| summarize(self.module, &mut self.references, mentioned));
            let facts = summary.mentions.len() + summary.sources.len() + summary.accesses.len();
            budget.look_up(facts)?;
            for &next in summary.mentions.iter().filter(|&&it| seen.insert(it)) {
                pending.push(next);
                variables.extend(next.value());
            }
            for &(node, source) in &summary.sources {
                sources.entry(node).or_default().push(source);
            }
            accesses.extend(&summary.accesses);
        }
        let found = flow_back(accesses, &sources);
        let access = |it| *found.get(&Node::Value(it)).unwrap_or(&Access::None);
        Ok(variables.into_iter().map(|it| (it, access(it))).collect())
    }
}

/// A node's access grows at most twice, so each link is followed at most twice.
fn flow_back(
    mut accesses: Vec<(Node, Access)>,
    sources: &FastMap<Node, Vec<Node>>,
) -> FastMap<Node, Access> {
    let mut found = FastMap::default();
    while let Some((node, access)) = accesses.pop() {
        let known = found.entry(node).or_insert(Access::None);
        if known.or(access) != *known {
            *known = known.or(access);
            let sources = sources.get(&node).into_iter().flatten();
            accesses.extend(sources.map(|&source| (source, access)));
        }
    }
    found
}
