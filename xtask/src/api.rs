//! `cargo xtask api`: each library's public items, against their listing in `api/`.

use std::collections::BTreeSet;
use std::fs;
use std::process::Command;

use anyhow::{Context, Result, ensure};

use crate::{paths, process};

/// The packages that others build on, each after those that it depends on.
pub(crate) const LIBRARIES: [&str; 9] = [
    "spirv-syntax",
    "ir-core",
    "glsl-ext",
    "spirv-reader",
    "spirv-writer",
    "ir-passes",
    "ir-reflect",
    "wgsl-writer",
    "ir-exec",
];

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
            // Rustdoc's JSON is unstable, and the crate `public-api` must follow its version.
            .env("RUSTC_BOOTSTRAP", "1")
            .env("RUSTDOCFLAGS", "-Zunstable-options --output-format=json"),
    )?;
    let (mut total, mut broken, mut unlisted) = (0, 0, 0);
    for name in LIBRARIES {
        let json = target.join(format!("doc/{}.json", name.replace('-', "_")));
        let api = public_api::Builder::from_rustdoc_json(json)
            .omit_blanket_impls(true)
            .build()?;
        let items = api.items().map(ToString::to_string);
        let items: BTreeSet<_> = items.filter(|it| is_promised(it)).collect();
        let path = paths::workspace().join(format!("api/{name}.txt"));
        let listing = fs::read_to_string(&path).with_context(|| path.display().to_string())?;
        let listed: BTreeSet<_> = listing.lines().map(String::from).collect();
        for item in listed.difference(&items) {
            println!("gone: {item}");
            broken += 1;
        }
        if args.accept {
            let lines = listed.union(&items).map(|item| format!("{item}\n"));
            fs::write(&path, String::from_iter(lines))?;
        } else {
            for item in items.difference(&listed) {
                println!("new: {item}");
                unlisted += 1;
            }
        }
        total += items.len();
    }
    ensure!(broken == 0, "{broken} released items have gone or changed");
    ensure!(
        unlisted == 0,
        "{unlisted} items are new; if they are to stay for good, run `cargo xtask api --accept`"
    );
    println!("{total} public items, all listed");
    Ok(())
}

/// Leaves out what follows from another line, and the auto traits other than `Send` and `Sync`.
fn is_promised(item: &str) -> bool {
    let traits = [
        "Freeze",
        "Unpin",
        "UnwindSafe",
        "StructuralPartialEq",
        "impl !",
        "> !core",
    ];
    let methods = [
        "::clone(",
        "::fmt(",
        "::eq(",
        "::cmp(",
        "::partial_cmp(",
        "::hash<",
    ];
    let is_one_of = |parts: &[&str]| parts.iter().any(|part| item.contains(part));
    match item.starts_with("impl") {
        true => !is_one_of(&traits),
        false => !is_one_of(&methods) || item.contains("Builder"),
    }
}
