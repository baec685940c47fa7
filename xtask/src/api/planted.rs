//! Changes planted in two small crates, of which the check must refuse just those that break users.

use std::fs;
use std::process::Command;

use anyhow::Result;

use super::JSON_FLAGS;
use super::surface::Surface;
use crate::process;

const BASE: &str = "
mod inner { pub struct Moved; }
pub use inner::Moved;
pub enum Closed { A, B, Named { x: u32 } }
#[non_exhaustive] pub enum Open { First }
pub struct Plain { pub a: u32, pub b: u32 }
#[non_exhaustive] pub struct Roomy { pub c: u32 }
pub struct Opaque(u8);
pub trait Visit { fn visit(&self); }
#[derive(Default)] pub struct Derived { d: u32 }
pub fn twice(x: u32) -> u32 { x }
";

const USER: &str = "pub fn take(_: &base::Moved) {}";

fn surfaces(base: &str) -> Result<Vec<Surface>> {
    let folder = tempfile::tempdir()?;
    fs::write(folder.path().join("base.rs"), base)?;
    fs::write(folder.path().join("user.rs"), USER)?;
    let run = |program: &str, args: &[&str]| {
        process::run(
            Command::new(program)
                .current_dir(&folder)
                .env("RUSTC_BOOTSTRAP", "1")
                .args(["--edition=2024", "--crate-type=lib", "--cap-lints=allow"])
                .args(args),
        )
    };
    let document = |args: &[&str]| run("rustdoc", &[&JSON_FLAGS, args].concat());
    run("rustc", &["--emit=metadata", "base.rs"])?;
    document(&["base.rs"])?;
    document(&["user.rs", "--extern=base=libbase.rmeta"])?;
    Surface::of_crates(&["doc/base.json", "doc/user.json"].map(|it| folder.path().join(it)))
}

/// Each change replaces one text by another.
fn check(changes: &[(&str, &str)], is_break: bool) -> Result<()> {
    let before = surfaces(BASE)?;
    let listings = Vec::from_iter(
        before
            .iter()
            .map(|it| Vec::from_iter(it.lines()).join("\n")),
    );
    for (old, new) in changes {
        assert!(BASE.contains(old), "{old}");
        let after = surfaces(&BASE.replace(old, new))?;
        let pairs = after.iter().zip(&listings);
        let gone = Vec::from_iter(pairs.flat_map(|(it, listing)| it.changes_from(listing).gone));
        assert_eq!(!gone.is_empty(), is_break, "`{old}` to `{new}`: {gone:?}");
    }
    Ok(())
}

#[test]
#[ignore = "needs the version of rustdoc that `cargo xtask api` needs"]
fn a_break_is_refused() -> Result<()> {
    let changes = [
        ("pub fn twice", "fn twice"),
        ("twice(x: u32)", "twice(x: u32, y: u32)"),
        ("A, B,", "A, B, C,"),
        ("A, B,", "A, B {},"),
        ("Named { x: u32 }", "Named { x: u32, y: u32 }"),
        ("pub b: u32", "pub b: u32, pub z: u32"),
        ("pub b: u32", "pub b: u32, z: u32"),
        ("pub struct Plain", "#[non_exhaustive] pub struct Plain"),
        ("pub struct Moved;", "pub struct Moved(u8);"),
        ("Opaque(u8)", "Opaque(std::rc::Rc<u8>)"),
        ("Opaque(u8)", "Opaque(Box<dyn Fn() + Send + Sync>)"),
        ("fn visit(&self);", "fn visit(&self); fn leave(&self);"),
        ("fn visit(&self);", "fn visit(&self); fn any<T>(&self) {}"),
        ("#[derive(Default)]", ""),
    ];
    check(&changes, true)
}

#[test]
#[ignore = "needs the version of rustdoc that `cargo xtask api` needs"]
fn any_other_change_is_taken() -> Result<()> {
    let changes = [
        ("inner", "elsewhere"),
        (
            "pub use inner::Moved;",
            "pub use inner::{Moved, Moved as M};",
        ),
        ("First", "First, Second"),
        ("pub c: u32", "pub c: u32, pub z: u32"),
        ("pub a: u32, pub b: u32", "pub b: u32, pub a: u32"),
        ("Opaque(u8);", "Opaque { e: u8, f: String }"),
        ("fn visit(&self);", "fn visit(&self); fn leave(&self) {}"),
        ("pub fn twice", "pub const fn twice"),
        (
            "#[derive(Default)]",
            "impl Default for Derived { fn default() -> Self { Self { d: 1 } } }",
        ),
    ];
    check(&changes, false)
}
