//! The capabilities and extensions that a module needs.
//!
//! `survey` and `prose` list a *need* for each thing that the module uses: some capabilities of which one
//! must be declared, or some extensions. `choice` meets those that the module does not meet itself.

mod choice;
mod narrow;
mod prose;
mod survey;

use crate::{Capability, Module};

/// Capabilities and extensions.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Requirements {
    /// The capabilities.
    pub capabilities: Vec<Capability>,
    /// The names of the extensions.
    pub extensions: Vec<&'static str>,
}

/// How much a module holds. All that is added to it makes this larger.
pub(crate) type Extent = [usize; 4];

impl Module {
    /// What the module uses and does not declare. The SPIR-V writer adds these to its output.
    ///
    /// Where any of several capabilities would do, the most widely supported is chosen. The version
    /// is never raised, so a subgroup operation still needs a module of SPIR-V 1.3. Nothing is
    /// inferred that depends on what happens in a run, such as whether an index is uniform. Nor are
    /// those that producers often leave out and `spirv-val` does not ask for: `ClipDistance`,
    /// `CullDistance`, `SampledCubeArray`, and those for a point size in later stages.
    ///
    /// ```
    /// use ir_core::Capability;
    ///
    /// let module = ir_core::parse(
    ///     "shir 1
    ///      spirv 1.3
    ///      %main = @fragment func():void { $B1: {
    ///        %wide:f64 = spirv.f_add 1.0f64, 2.0f64
    ///        terminate_invocation
    ///      } }",
    /// )?;
    /// let missing = module.missing_requirements();
    /// assert_eq!(missing.capabilities, [Capability::Shader, Capability::Float64]);
    /// assert_eq!(missing.extensions, ["SPV_KHR_terminate_invocation"]);
    /// # Ok::<(), ir_core::ParseError>(())
    /// ```
    ///
    /// # Panics
    ///
    /// It may, if the module is one that [`validate`](crate::validate()) refuses.
    pub fn missing_requirements(&self) -> Requirements {
        choice::meet(self, survey::needs_of(self))
    }

    /// Notes that the module is as its producer wrote it.
    #[doc(hidden)]
    pub fn mark_as_read(&mut self) {
        self.extent_as_read = Some(self.extent());
    }

    /// Runs a rewrite that gives a module no new need, so that one that was as read stays so.
    #[doc(hidden)]
    pub fn with_same_needs<T>(&mut self, rewrite: impl FnOnce(&mut Self) -> T) -> T {
        let was_as_read = self.is_as_read();
        let outcome = rewrite(self);
        if was_as_read {
            self.mark_as_read();
        }
        outcome
    }

    /// Whether nothing has been added since [`Module::mark_as_read`]. The producer's declarations
    /// then stand, which spares a plain conversion a walk over the whole module.
    #[doc(hidden)]
    pub fn is_as_read(&self) -> bool {
        self.extent_as_read == Some(self.extent())
    }

    fn extent(&self) -> Extent {
        [
            self.insts.len(),
            self.types.len(),
            self.annotation_pool.len(),
            self.operand_pool.len(),
        ]
    }
}
