//! The pipelines that the shaders in `tests/cases/pipelines` make, and what each must give.
//!
//! `docs/development.md` says how they are run.

mod table;

use std::path::{Path, PathBuf};

use ir_core::Module;
use wgsl_writer::{Options, Output};

pub use self::table::cases;

/// The width and the height of a picture.
pub const SIDE: u32 = 8;

/// A triangle over the whole picture. Its depth grows from 0 on the left to 1 on the right.
const TRIANGLE: [[f32; 4]; 3] = [
    [-1.0, -1.0, 0.0, 1.0],
    [3.0, -1.0, 2.0, 1.0],
    [-1.0, 3.0, 0.0, 1.0],
];

/// The folder of the shaders.
pub fn folder() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("cases/pipelines")
}

/// Whether the shaders of a case are converted one by one, or as one module.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Way {
    /// One by one.
    Apart,
    /// As one module.
    Linked,
}

/// The colour of the pixel whose centre is at `(x, y)`, both from 0 to 1 and from the top left.
pub type Picture = fn(f32, f32) -> [f32; 4];

/// Some shaders that a host runs together: each compute shader in turn, and then one draw.
///
/// A texture is 4 texels each way. The texel `(x, y)` of element `e` of an array is `(x, y, e, 5)`,
/// which a float texture divides by 5, and a depth is `(3.5 - x) / 4`. A storage texture starts with
/// the bits of 0.5. Samplers take the nearest texel, clamp, and compare with "less".
#[derive(Clone, Debug)]
pub struct Case {
    /// Their paths from [`folder`].
    pub shaders: &'static [&'static str],
    /// How they are converted.
    pub options: Options,
    /// Words of the message, if they must be refused.
    pub refusal: Option<&'static str>,
    /// Whether the stages make no pipeline when they are converted apart.
    pub needs_link: bool,
    /// Whether `spirv-opt -O` changes what its shaders do, so that it is not run after that.
    pub spirv_opt_breaks_it: bool,
    /// What the text must hold, and what it must not.
    pub texts: Vec<(&'static str, bool)>,
    /// The first words of buffers in set 0, by binding. The others count from 0.
    pub input: Vec<(u32, Vec<u32>)>,
    /// The first words of buffers and storage textures afterwards.
    pub words: Vec<(u32, Vec<u32>)>,
    /// Three make a triangle, and fewer are points. Every vertex input gets these.
    pub vertices: Vec<[f32; 4]>,
    /// What is drawn over zeros.
    pub picture: Option<Picture>,
}

impl Case {
    fn new(shaders: &'static [&'static str]) -> Self {
        Self {
            shaders,
            // The pictures are stated as Vulkan draws them.
            options: Options::default().with_y_flipped(true).with_report(true),
            refusal: None,
            needs_link: false,
            spirv_opt_breaks_it: false,
            texts: Vec::new(),
            input: Vec::new(),
            words: Vec::new(),
            vertices: TRIANGLE.into(),
            picture: None,
        }
    }

    fn with(mut self, change: impl FnOnce(Options) -> Options) -> Self {
        self.options = change(self.options);
        self
    }

    fn refused(mut self, words: &'static str) -> Self {
        self.refusal = Some(words);
        self
    }

    fn only_linked(mut self) -> Self {
        self.needs_link = true;
        self
    }

    fn broken_by_spirv_opt(mut self) -> Self {
        self.spirv_opt_breaks_it = true;
        self
    }

    fn has(mut self, text: &'static str) -> Self {
        self.texts.push((text, true));
        self
    }

    fn lacks(mut self, text: &'static str) -> Self {
        self.texts.push((text, false));
        self
    }

    fn given(mut self, binding: u32, words: impl IntoIterator<Item = u32>) -> Self {
        self.input.push((binding, words.into_iter().collect()));
        self
    }

    fn leaves(mut self, binding: u32, words: impl IntoIterator<Item = u32>) -> Self {
        self.words.push((binding, words.into_iter().collect()));
        self
    }

    fn at_point(mut self, point: [f32; 4]) -> Self {
        self.vertices = vec![point];
        self
    }

    fn draws(mut self, picture: Picture) -> Self {
        self.picture = Some(picture);
        self
    }

    /// The ways in which it is converted.
    pub fn ways(&self) -> &'static [Way] {
        match self.shaders.len() {
            1 => &[Way::Apart],
            _ => &[Way::Apart, Way::Linked],
        }
    }

    /// The WGSL of `modules`, which are its shaders, or nothing if they are refused as they must be.
    pub fn convert(&self, mut modules: Vec<Module>, way: Way) -> Result<Vec<Output>, String> {
        let mut convert = || {
            if way == Way::Linked {
                let inputs = self.shaders.iter().copied().zip(modules.drain(..));
                modules = vec![ir_passes::link(inputs)?.into_module()];
            }
            let write = |it| Ok(wgsl_writer::write_with(it, &self.options)?);
            modules
                .iter()
                .map(write)
                .collect::<Result<Vec<_>, Box<dyn std::error::Error>>>()
        };
        let outputs = match (convert().map_err(|it| it.to_string()), self.refusal) {
            (Err(message), Some(words)) if message.contains(words) => return Ok(Vec::new()),
            (Ok(_), Some(words)) => return Err(format!("it is not refused with {words:?}")),
            (outcome, _) => outcome?,
        };
        for &(text, is_wanted) in &self.texts {
            if outputs.iter().any(|it| it.text().contains(text)) != is_wanted {
                let fault = if is_wanted { "lacks" } else { "has" };
                return Err(format!("the WGSL {fault} {text:?}"));
            }
        }
        Ok(outputs)
    }
}
