//! `cargo xtask api`: each library's public items, against their listing in `api/`.

#[cfg(test)]
mod planted;
mod public_paths;
mod surface;

use std::fs;
use std::process::Command;

use anyhow::{Context, Result, bail, ensure};

use self::surface::Surface;
use crate::{paths, process};

/// The packages that others build on, each after those that it depends on.
pub(crate) const LIBRARIES: [&str; 14] = [
    "spirv-syntax",
    "ir-core",
    "glsl-ext",
    "spirv-reader",
    "spirv-writer",
    "wgsl-lang",
    "ir-passes",
    "ir-reflect",
    "text-writer",
    "wgsl-reader",
    "wgsl-writer",
    "ir-exec",
    "ir-data",
    "ir-verify",
];

/// Rustdoc's JSON is unstable, and the crate `public-api` must follow its version.
const JSON_FLAGS: [&str; 2] = ["-Zunstable-options", "--output-format=json"];

/// The arguments of `cargo xtask api`.
#[derive(clap::Args)]
pub struct Args {
    /// Add new items to the listings
    #[arg(long)]
    accept: bool,
}

/// Fails if a listed item has gone or changed, or if a public one is not listed.
pub fn run(args: &Args) -> Result<()> {
    let target = paths::workspace().join("target/api");
    process::run(
        Command::new(env!("CARGO"))
            .current_dir(paths::workspace())
            .args(["doc", "--quiet", "--no-deps", "--all-features"])
            .args(LIBRARIES.map(|name| format!("--package={name}")))
            .env("CARGO_TARGET_DIR", &target)
            .env("RUSTC_BOOTSTRAP", "1")
            .env("RUSTDOCFLAGS", JSON_FLAGS.join(" ")),
    )?;
    let json = |name: &str| target.join(format!("doc/{}.json", name.replace('-', "_")));
    let surfaces = Surface::of_crates(&LIBRARIES.map(json))?;
    let (mut total, mut broken, mut unlisted) = (0, 0, 0);
    for (name, surface) in LIBRARIES.iter().zip(surfaces) {
        let path = paths::workspace().join(format!("api/{name}.txt"));
        let listing = fs::read_to_string(&path).with_context(|| path.display().to_string())?;
        let changes = surface.changes_from(&listing);
        // Its members would be on no listing, and so could change unseen.
        if let Some(line) = changes.new.iter().find(|it| it.contains(" = crate::")) {
            bail!("a public item is defined in a hidden module; move it to a private one: {line}");
        }
        changes.gone.iter().for_each(|it| println!("gone: {it}"));
        changes.new.iter().for_each(|it| println!("new: {it}"));
        broken += changes.gone.len();
        if args.accept {
            let mut lines = Vec::from_iter(listing.lines().chain(changes.new));
            lines.sort_unstable();
            fs::write(
                &path,
                String::from_iter(lines.iter().flat_map(|it| [it, "\n"])),
            )?;
        } else {
            unlisted += changes.new.len();
        }
        total += surface.lines().count();
    }
    ensure!(broken == 0, "{broken} released items have gone or changed");
    ensure!(
        unlisted == 0,
        "{unlisted} items are new; if they are to stay for good, run `cargo xtask api --accept`"
    );
    println!("{total} public items, all listed");
    Ok(())
}
