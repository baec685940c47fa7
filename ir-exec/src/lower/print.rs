//! `debugPrintfEXT`.

use ir_core::{Inst, Scalar, ScalarKind};

use super::Lowerer;
use crate::alu::Alu;
use crate::error::{Result, unsupported};
use crate::print::{Argument, Template};
use crate::watch::Probe;

const ADDRESS: Scalar = Scalar {
    kind: ScalarKind::Uint,
    width: 64,
};

impl Lowerer<'_> {
    pub(super) fn print(&mut self, inst: Inst) -> Result<()> {
        let module = self.module;
        let mut args = module.args(inst).skip(1);
        let Some(format) = args.next().and_then(|it| module.string_of(it)) else {
            return unsupported("a debugPrintfEXT with no format");
        };
        let (mut arguments, mut words) = (Vec::new(), Vec::new());
        for value in args {
            let (scalar, numbers) = match module.try_type_of(value) {
                Some(ty) if let Some(numeric) = module.numeric(ty) => {
                    (numeric.scalar, self.plain(value)?)
                }
                Some(ty) if self.encoding(ty).is_some() => {
                    (Scalar::F32, self.read(value, ScalarKind::Float)?)
                }
                Some(ty) if module.pointee(ty).is_some() => {
                    let words = self.words(value)?;
                    (ADDRESS, self.components(&words, ADDRESS).collect())
                }
                _ => {
                    return unsupported(
                        "a debugPrintfEXT of anything but numbers, vectors and addresses",
                    );
                }
            };
            let components = numbers.len();
            arguments.push(Argument { scalar, components });
            for number in numbers {
                let wide = match scalar.kind {
                    ScalarKind::Float => number.converted(64),
                    _ if scalar == Scalar::BOOL => number.by(Alu::And, 1).resized(64, false),
                    kind => number.resized(64, kind == ScalarKind::Sint),
                };
                words.extend(wide.words());
            }
        }
        let template = Template::new(&module.text(format), arguments);
        self.probe(Probe::Print(template), self.b.constant(!0), &words);
        Ok(())
    }
}
