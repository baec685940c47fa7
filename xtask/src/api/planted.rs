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

fn surfaces(base: &str, user: &str) -> Result<Vec<Surface>> {
    let folder = tempfile::tempdir()?;
    fs::write(folder.path().join("base.rs"), base)?;
    fs::write(folder.path().join("user.rs"), user)?;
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

fn gone(before: &[Surface], after: &[Surface]) -> Vec<String> {
    let of_crate = |(before, after): (&Surface, &Surface)| {
        let listing = Vec::from_iter(before.lines()).join("\n");
        Vec::from_iter(
            after
                .changes_from(&listing)
                .gone
                .into_iter()
                .map(String::from),
        )
    };
    before.iter().zip(after).flat_map(of_crate).collect()
}

/// Each change replaces one text by another.
fn check(changes: &[(&str, &str)], is_break: bool) -> Result<()> {
    let before = surfaces(BASE, USER)?;
    for (old, new) in changes {
        assert!(BASE.contains(old), "{old}");
        let gone = gone(&before, &surfaces(&BASE.replace(old, new), USER)?);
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

#[test]
#[ignore = "needs the version of rustdoc that `cargo xtask api` needs"]
fn a_type_may_move_to_another_crate_if_it_is_exported_whole() -> Result<()> {
    let own = "#[derive(Clone)] pub struct Place { pub x: u32 }
        impl Place { pub fn near(&self) -> bool { true } }";
    let uses = "pub fn find() -> Place { Place { x: 1 } }";
    let before = surfaces(BASE, &format!("{own} {uses}"))?;
    for (moved, import, is_break) in [
        (own.into(), "pub use", false),
        (own.into(), "use", true),
        (own.replace("pub fn near", "fn near"), "pub use", true),
        (own.replace("#[derive(Clone)]", ""), "pub use", true),
        (own.replace("-> bool { true }", "{}"), "pub use", true),
    ] {
        let base = format!("{BASE} mod hidden {{ {moved} }} pub use hidden::Place;");
        let gone = gone(
            &before,
            &surfaces(&base, &format!("{import} base::Place; {uses}"))?,
        );
        assert_eq!(!gone.is_empty(), is_break, "{import}, {moved}: {gone:?}");
    }
    Ok(())
}
