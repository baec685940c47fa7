//! The printer. It takes any module, valid or not, and never panics on what it is given.

mod attribute;
mod declaration;
mod function;
mod operand;
mod plan;
mod survey;

use std::fmt;

use self::plan::Plan;
use super::vocabulary::{MARKERS, opcode_cursor};
use crate::{Inst, Located, Module};

/// Spells the parts of a module as its whole text does. Making one takes a walk over the module.
pub(crate) struct Printer<'m> {
    module: &'m Module,
    plan: Plan,
}

impl<'m> Printer<'m> {
    pub(crate) fn new(module: &'m Module) -> Self {
        let plan = Plan::new(module);
        Self { module, plan }
    }
}

/// The module as text, which [`parse`](crate::parse) reads back.
impl fmt::Display for Module {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let printer = Printer::new(self);
        let mut markers = MarkersInForce::default();
        printer.write_header(f)?;
        printer.write_declarations(f, &mut markers)?;
        printer.write_entry_points(f)?;
        printer.write_functions(f, &mut markers)
    }
}

/// In the order of [`MARKERS`].
type MarkersInForce = [Option<Inst>; MARKERS.len()];

fn markers_of(module: &Module, of: Located) -> MarkersInForce {
    let markers = module
        .location(of)
        .map(|it| module.markers(it))
        .unwrap_or_default();
    [markers.scope, markers.debug_line, markers.line]
}

impl Printer<'_> {
    fn same_marker(&self, a: Option<Inst>, b: Option<Inst>) -> bool {
        a == b || a.map(|it| self.module.operands(it)) == b.map(|it| self.module.operands(it))
    }

    fn is_in_force(&self, in_force: &MarkersInForce, of: Located) -> bool {
        let wanted = markers_of(self.module, of);
        in_force
            .iter()
            .zip(wanted)
            .all(|(&old, new)| self.same_marker(old, new))
    }

    /// Writes a line for each marker of `of` that is not in force.
    fn write_markers(
        &self,
        f: &mut fmt::Formatter<'_>,
        in_force: &mut MarkersInForce,
        of: Located,
        depth: usize,
    ) -> fmt::Result {
        for (index, new) in markers_of(self.module, of).into_iter().enumerate() {
            if self.same_marker(std::mem::replace(&mut in_force[index], new), new) {
                continue;
            }
            let (word, opcode) = MARKERS[index];
            write!(f, "{}{word} ", indent(depth))?;
            match new {
                Some(marker) => {
                    let operands = self.module.operands(marker);
                    writeln!(f, "{}", self.list(operands, opcode_cursor(opcode), None))?;
                }
                None => writeln!(f, "none")?,
            }
        }
        Ok(())
    }
}

/// Indentation stops growing at some depth, so that the text stays linear in the module's size.
fn indent(depth: usize) -> &'static str {
    const SPACES: &str = match str::from_utf8(&[b' '; 160]) {
        Ok(spaces) => spaces,
        Err(_) => unreachable!(),
    };
    &SPACES[..SPACES.len().min(2 * depth)]
}

/// The items with a comma between each two.
fn commas<T: fmt::Display>(items: impl Iterator<Item = T> + Clone) -> impl fmt::Display {
    fmt::from_fn(move |f| {
        for (index, item) in items.clone().enumerate() {
            write!(f, "{}{item}", if index == 0 { "" } else { ", " })?;
        }
        Ok(())
    })
}
