//! Names the conditions that the code cannot ask about by itself, or would ask about too often.

fn main() {
    println!("cargo::rustc-check-cfg=cfg(native, optimized)");
    let has = |name, value| std::env::var(name).is_ok_and(|it| it == value);
    if has("CARGO_FEATURE_NATIVE", "1")
        && has("CARGO_CFG_TARGET_ARCH", "x86_64")
        && has("CARGO_CFG_TARGET_POINTER_WIDTH", "64")
    {
        println!("cargo::rustc-cfg=native");
    }
    if !has("OPT_LEVEL", "0") {
        println!("cargo::rustc-cfg=optimized");
    }
    println!("cargo::rerun-if-changed=build.rs");
}
