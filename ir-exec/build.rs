//! Names the conditions that the code cannot ask about by itself.

fn main() {
    println!("cargo::rustc-check-cfg=cfg(optimized)");
    if std::env::var("OPT_LEVEL").is_ok_and(|it| it != "0") {
        println!("cargo::rustc-cfg=optimized");
    }
    println!("cargo::rerun-if-changed=build.rs");
}
