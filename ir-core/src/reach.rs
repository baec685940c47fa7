//! What a function uses, through all its calls.

use crate::conventions::{Call, CallGraph};
use crate::{Function, IdMap, Module, Operand, StorageClass, Value, ValueDef, Version};

impl Module {
    /// `root`, and every function that it names, however indirectly, in the order of first mention.
    pub fn functions_reached_from(&self, root: Function) -> Vec<Function> {
        // Those that only debug information names count too.
        let graph = CallGraph::search([root], |function, calls| {
            for inst in function.body(self).into_iter().flat_map(|it| self.walk(it)) {
                let named = self.operands(inst).iter().filter_map(|it| it.function());
                calls.extend(named.map(|callee| Call { inst, callee }));
            }
        });
        graph.reached_from(root)
    }

    /// The global variables that `root` and its callees name, in the order of first mention.
    pub fn variables_reached_from(&self, root: Function) -> Vec<Value> {
        let mut seen = IdMap::<Value, bool>::new();
        let is_variable =
            |value| matches!(self.def(value), ValueDef::Global(inst) if self.is_variable(inst));
        self.functions_reached_from(root)
            .into_iter()
            .flat_map(|function| self.all_operands(function).filter_map(Operand::value))
            .filter(|&value| is_variable(value) && !std::mem::replace(&mut seen[value], true))
            .collect()
    }

    /// Adds to each entry point's interface the variables that it uses and does not list yet:
    /// inputs and outputs, and from SPIR-V 1.4 all others too.
    pub fn complete_interfaces(&mut self) {
        for index in 0..self.entry_points.len() {
            let entry = &self.entry_points[index];
            let mut listed = IdMap::<Value, bool>::new();
            entry.interface.iter().for_each(|&it| listed[it] = true);
            let mut missing = self.variables_reached_from(entry.function);
            missing.retain(|&variable| {
                let class = self.storage_class(self.type_of(variable));
                let is_port = matches!(class, Some(StorageClass::Input | StorageClass::Output));
                !listed[variable] && (is_port || self.version >= Version::V1_4)
            });
            self.entry_points[index].interface.extend(missing);
        }
    }

    fn all_operands(&self, function: Function) -> impl Iterator<Item = Operand> + '_ {
        let insts = function.body(self).into_iter().flat_map(|it| self.walk(it));
        insts.flat_map(|inst| self.operands(inst).iter().copied())
    }
}
