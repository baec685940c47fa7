//! Fragment shaders on the executor, beside lavapipe and SwiftShader.

fn main() -> anyhow::Result<()> {
    xtask::draws::main()
}
