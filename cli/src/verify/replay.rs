//! Saves the inputs that show a difference, and spells the calls that run them again.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use ir_core::ExecutionModel;
use ir_exec::{AddressMode, Filter, Image, Port, Sampler};
use ir_verify::{Difference, EntryReport, Inputs, Part, Place};

use super::sides::Side;
use crate::failure::Result;
use crate::load::LoadArgs;
use crate::output::{self, Contents};

/// `draw` takes an input as singles.
const EXACT_IN_A_SINGLE: f64 = (1 << f32::MANTISSA_DIGITS) as f64;

/// The words of a call, and what they cannot say.
struct Call<'a> {
    folder: &'a Path,
    words: Vec<String>,
    files: Vec<(PathBuf, Contents<'a>)>,
    gaps: BTreeSet<String>,
}

/// Writes the files into `folder`, and gives lines that say how to use them.
pub(super) fn save(
    entry: &EntryReport,
    (difference, inputs): (&Difference, &Inputs),
    shaders: &[Side<'_>; 2],
    load: &LoadArgs,
    folder: &Path,
) -> Result<String> {
    let mut call = Call {
        folder,
        words: Vec::new(),
        files: Vec::new(),
        gaps: BTreeSet::new(),
    };
    call.add_run(entry, difference, inputs);
    for (at, part) in inputs.parts().iter().enumerate() {
        let earlier = inputs.parts()[..at].iter();
        let is_sampler = |it: &Part| it.bytes().is_empty() && it.sampler().is_some();
        let twins = earlier.filter(|it| it.place() == part.place());
        call.add_part(part, twins.filter(|it| !is_sampler(it)).count());
    }
    std::fs::create_dir_all(folder).map_err(|it| output::cannot_write(folder, &it))?;
    let (paths, contents): (Vec<_>, Vec<_>) = std::mem::take(&mut call.files).into_iter().unzip();
    output::write_all(paths.iter().map(PathBuf::as_path).zip(contents))?;

    let mut text = format!("\nthe inputs are in {}", folder.display());
    let verb = match entry.stage() {
        ExecutionModel::GLCompute => "run",
        ExecutionModel::Fragment => "draw",
        _ => return Ok(text + "; no command runs a vertex shader, but the library `ir-exec` does"),
    };
    text += "; to run them again:";
    for (shader, side) in shaders.iter().zip(["a", "b"]) {
        let mut words = vec![
            "shir".into(),
            verb.into(),
            shader.path.display().to_string(),
        ];
        // Reading WGSL may have left its other entry points out.
        if shader.module.entry_points().len() > 1 || shader.is_wgsl() {
            words.push(format!("--entry={}", entry.name()));
        }
        if shader.is_wgsl() && load.no_bounds_checks {
            words.push("--no-bounds-checks".into());
        }
        for (key, value) in shader.constants(inputs.constants()) {
            words.extend(["--spec".into(), format!("{key}={value}")]);
        }
        words.extend(call.words.iter().cloned());
        words.extend(call.results(difference, inputs, side, verb == "draw"));
        let line = shlex::try_join(words.iter().map(String::as_str));
        text += &format!("\n  {}", line.unwrap_or_else(|it| it.to_string()));
    }
    Ok(call.gaps.iter().fold(text, |text, gap| text + "\n" + gap))
}

/// What flags call a resource, and its file without the extension.
fn names(place: Place) -> Option<(String, String)> {
    let key_and_stem = match place {
        Place::Descriptor {
            set,
            binding,
            element,
        } => {
            let element = element.map(|it| format!("-{it}")).unwrap_or_default();
            (
                format!("{set}:{binding}"),
                format!("{set}-{binding}{element}"),
            )
        }
        // Addresses go by the order of the keys.
        Place::Addressed(index) => (
            format!("addressed{index:02}"),
            format!("addressed{index:02}"),
        ),
        _ => return None,
    };
    Some(key_and_stem)
}

impl<'a> Call<'a> {
    fn flag(&mut self, flag: &str, value: impl ToString) {
        self.words.extend([flag.into(), value.to_string()]);
    }

    fn file(&mut self, stem: &str, part: &'a Part) -> String {
        let (extension, contents): (_, Contents<'a>) = match part.image() {
            Some(image) => ("npy", Box::new(|out| ir_data::write_image_npy(image, out))),
            None => ("bin", output::bytes(part.bytes())),
        };
        let path = self.folder.join(format!("{stem}.{extension}"));
        // Small integers can look like text.
        let source = format!(
            "{}{}",
            if part.image().is_some() { "" } else { "raw:" },
            path.display()
        );
        self.files.push((path, contents));
        source
    }

    fn add_run(&mut self, entry: &EntryReport, difference: &Difference, inputs: &Inputs) {
        let [x, y, z] = inputs.extent();
        match entry.stage() {
            ExecutionModel::Fragment => self.flag("--size", format_args!("{x}x{y}")),
            _ => self.flag("--groups", format_args!("{x},{y},{z}")),
        }
        self.flag("--subgroup-size", inputs.subgroup_size());
        self.flag("--threads", 1);
        if difference.needs_checks() {
            self.words.push("--check".into());
        }
    }

    /// `twins` is how many earlier parts have its place.
    fn add_part(&mut self, part: &'a Part, twins: usize) {
        let place = part.place();
        if matches!(place, Place::Addressed(_)) {
            let gap = "the calls warn that the addressed buffers are unused, but the other files hold their addresses";
            self.gaps.insert(gap.into());
        }
        if let Some((key, stem)) = names(place) {
            if let Some(sampler) = part.sampler()
                && matches!(
                    place,
                    Place::Descriptor {
                        element: None | Some(0),
                        ..
                    }
                )
            {
                self.flag("--sampler", format_args!("{key}={}", modes(sampler)));
            }
            if part.bytes().is_empty() && part.sampler().is_some() {
                return;
            } else if twins > 0 {
                self.file(&format!("{stem}-also-{twins}"), part);
                self.gaps.insert(format!(
                    "the calls lack the second kind of resource at binding {key}"
                ));
                return;
            } else if part.image().is_some_and(|it| it.layout().samples() > 1) {
                self.gaps.insert(format!(
                    "no flag gives a multisampled image, as binding {key} is"
                ));
            }
            let source = self.file(&stem, part);
            let flag = if part.image().is_some() {
                "--image"
            } else {
                "--buffer"
            };
            self.flag(flag, format_args!("{key}={source}"));
        } else if place == Place::PushConstants {
            let source = self.file("push", part);
            self.flag("--push", source);
        } else if let (Place::Input(port), Some(image)) = (place, part.image()) {
            self.add_input(port, part, image);
        }
    }

    fn add_input(&mut self, port: Port, part: &'a Part, image: &Image) {
        let first = image.texels().next().unwrap_or_default();
        let mut texels = image.bytes().chunks(image.layout().format().bytes());
        let is_constant = texels
            .next()
            .is_some_and(|first| texels.all(|it| it == first));
        let fits = !image.layout().format().is_integer()
            || first.iter().all(|it| it.abs() <= EXACT_IN_A_SINGLE);
        let stem = match port {
            Port::Location(location) => {
                let numbers = first.map(|it| format!("{:?}", it as f32)).join(",");
                self.flag("--input", format_args!("{location}={numbers}"));
                format!("input-{location}")
            }
            _ => format!("input-{port}"),
        };
        let file = self.file(&stem, part);
        if !(is_constant && fits && matches!(port, Port::Location(_))) {
            let place = part.place();
            self.gaps.insert(format!(
                "`draw` cannot give {place} the values in {file}, so the calls may not show it"
            ));
        }
    }

    /// The flags that save what differs, under the name of one side.
    fn results(
        &mut self,
        difference: &Difference,
        inputs: &Inputs,
        side: &str,
        draws: bool,
    ) -> Vec<String> {
        let file = |name: String| self.folder.join(name).display().to_string();
        let mut words = Vec::new();
        if draws {
            words.extend(["-o".into(), file(format!("{side}.json"))]);
        }
        match difference.place() {
            None | Some(Place::Output(Port::Location(0))) => {}
            Some(place @ Place::Output(_)) => {
                self.gaps
                    .insert(format!("`draw` shows only location 0, and not {place}"));
            }
            Some(place) => {
                // Each `--save` of an array takes its next element.
                let key = names(place).map(|it| it.0);
                let elements = inputs
                    .parts()
                    .iter()
                    .map(Part::place)
                    .filter(|&it| it <= place);
                let elements = elements
                    .filter_map(names)
                    .filter(|it| Some(&it.0) == key.as_ref());
                let extension = if matches!(place, Place::Addressed(_)) {
                    "bin"
                } else {
                    "json"
                };
                for (key, stem) in elements {
                    let target = file(format!("{side}-{stem}.{extension}"));
                    words.extend(["--save".into(), format!("{key}={target}")]);
                }
            }
        }
        words
    }
}

fn modes(sampler: Sampler) -> String {
    let filter = if sampler.magnify == Filter::Nearest {
        "nearest"
    } else {
        "linear"
    };
    let address = match sampler.address[0] {
        AddressMode::Repeat => "repeat",
        AddressMode::MirroredRepeat => "mirror",
        AddressMode::ClampToBorder => "border",
        _ => "clamp",
    };
    format!("{filter},{address}")
}
