//! The outside programs that checks need: where they are, and how they get there.
//!
//! Everything goes into [`paths::cache`], so nothing needs root or changes the system.
//!
//! ```no_run
//! use xtask::tools::Tool;
//!
//! let status = Tool::SpirvVal.command()?.arg("shader.spv").status()?;
//! let manifest = Tool::Lavapipe.path()?; // for VK_DRIVER_FILES
//! # anyhow::Ok(())
//! ```

use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, ensure};
use clap::ValueEnum;

use crate::{paths, process};

/// An outside program or library.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, ValueEnum)]
pub enum Tool {
    /// The validator of SPIRV-Tools.
    SpirvVal,
    /// The assembler of SPIRV-Tools.
    SpirvAs,
    /// The disassembler of SPIRV-Tools.
    SpirvDis,
    /// The optimiser of SPIRV-Tools.
    SpirvOpt,
    /// The validator and the optimiser of SPIRV-Tools, as a shared library.
    SpirvLibrary,
    /// The compiler for GLSL and HLSL.
    Glslang,
    /// The compiler for Slang.
    Slangc,
    /// The Vulkan loader's shared library.
    VulkanLoader,
    /// The driver manifest of lavapipe.
    Lavapipe,
    /// The driver manifest of SwiftShader.
    #[value(name = "swiftshader")]
    SwiftShader,
    /// The `index.js` of Dawn's module for Node.js.
    Dawn,
}

impl Tool {
    /// The tool's file, or an error that says how to install it.
    pub fn path(self) -> Result<PathBuf> {
        let path = self.place()?;
        ensure!(
            path.exists(),
            "{} is missing: run `cargo xtask tools`",
            path.display()
        );
        Ok(path)
    }

    /// A command that runs the tool, for those that are programs.
    pub fn command(self) -> Result<Command> {
        Ok(Command::new(self.path()?))
    }

    fn place(self) -> Result<PathBuf> {
        let (package, file) = self.origin();
        Ok(package.folder()?.join(file))
    }

    fn origin(self) -> (Package, String) {
        let lavapipe = format!("share/vulkan/icd.d/lvp_icd.{}.json", std::env::consts::ARCH);
        let (package, file) = match self {
            Tool::SpirvVal => (Package::SpirvTools, "bin/spirv-val"),
            Tool::SpirvAs => (Package::SpirvTools, "bin/spirv-as"),
            Tool::SpirvDis => (Package::SpirvTools, "bin/spirv-dis"),
            Tool::SpirvOpt => (Package::SpirvTools, "bin/spirv-opt"),
            Tool::SpirvLibrary => (Package::SpirvTools, "lib/libSPIRV-Tools-opt.so"),
            Tool::Glslang => (Package::Conda, "bin/glslang"),
            Tool::VulkanLoader => (Package::Conda, "lib/libvulkan.so.1"),
            Tool::Lavapipe => (Package::Conda, lavapipe.as_str()),
            Tool::Slangc => (Package::Slang, "slangtorch/bin/slangc"),
            Tool::SwiftShader => (Package::SwiftShader, "vk_swiftshader_icd.json"),
            Tool::Dawn => (Package::Dawn, "node_modules/webgpu/index.js"),
        };
        (package, file.to_owned())
    }
}

/// What one package manager installs in one go.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Package {
    /// Apart from the rest, so that its version is not tied to the one that glslang and lavapipe link.
    SpirvTools,
    Conda,
    Slang,
    SwiftShader,
    Dawn,
}

impl Package {
    fn folder(self) -> Result<PathBuf> {
        Ok(paths::cache()?.join(match self {
            Package::SpirvTools => "spirv-tools",
            Package::Conda => "conda",
            Package::Slang => "slang",
            Package::SwiftShader => "swiftshader",
            Package::Dawn => "dawn",
        }))
    }

    fn how_to_get(self) -> &'static str {
        match self {
            Package::SpirvTools | Package::Conda => {
                "SPIRV-Tools, glslang, lavapipe and the Vulkan loader come from conda-forge: \
                 put `micromamba` on the PATH"
            }
            Package::Slang => "Slang comes from PyPI's `slangtorch`: install Python 3 with pip",
            Package::SwiftShader => {
                "SwiftShader comes from Debian's `chromium-common`: run `apt-get update`, or copy \
                 libvk_swiftshader.so and vk_swiftshader_icd.json from any Chromium"
            }
            Package::Dawn => "Dawn comes from npm's `webgpu`: install Node.js with npm",
        }
    }

    fn install(self) -> Result<()> {
        let folder = self.folder()?;
        if folder.exists() {
            fs::remove_dir_all(&folder)?;
        }
        // Work in a scratch folder, so that an interrupted install is never taken for a whole one.
        let scratch = tempfile::tempdir_in(paths::cache()?)?;
        let staged = scratch.path().join("staged");
        match self {
            // Conda writes its prefix into the files, so they cannot move afterwards.
            Package::SpirvTools => return install_conda(&folder, &["spirv-tools=2026.4"]),
            Package::Conda => {
                let packages = ["glslang=16.6", "mesa-lavapipe=26.2", "libvulkan-loader"];
                return install_conda(&folder, &packages);
            }
            Package::Slang => process::run(
                Command::new("python3")
                    .args(["-m", "pip", "install", "--quiet", "--no-deps", "--target"])
                    .arg(&staged)
                    .arg("slangtorch==1.3.22"),
            )?,
            Package::SwiftShader => unpack_swiftshader(scratch.path(), &staged)?,
            Package::Dawn => process::run(
                Command::new("npm")
                    .args(["install", "--silent", "--ignore-scripts", "--prefix"])
                    .arg(&staged)
                    .arg("webgpu@0.6.2"),
            )?,
        }
        Ok(fs::rename(staged, folder)?)
    }
}

fn install_conda(folder: &Path, packages: &[&str]) -> Result<()> {
    process::run(
        Command::new("micromamba")
            .args(["create", "--yes", "--quiet", "--channel", "conda-forge"])
            .arg("--prefix")
            .arg(folder)
            .args(packages),
    )
}

/// Takes the driver's two files out of the Debian package, which spares installing a browser.
fn unpack_swiftshader(scratch: &Path, staged: &Path) -> Result<()> {
    let in_scratch = |program: &str| {
        let mut command = Command::new(program);
        command.current_dir(scratch);
        command
    };
    process::run(in_scratch("apt-get").args(["-qq", "download", "chromium-common"]))?;
    let package = fs::read_dir(scratch)?
        .next()
        .context("apt-get downloaded nothing")??;
    process::run(
        in_scratch("dpkg-deb")
            .arg("--extract")
            .arg(package.path())
            .arg("root"),
    )?;
    fs::create_dir(staged)?;
    for file in ["libvk_swiftshader.so", "vk_swiftshader_icd.json"] {
        let unpacked = scratch.join("root/usr/lib/chromium").join(file);
        fs::rename(unpacked, staged.join(file))?;
    }
    Ok(())
}

/// The arguments of `cargo xtask tools`.
#[derive(clap::Args)]
pub struct Args {
    /// The tools to install [default: all]
    tools: Vec<Tool>,
}

/// Installs the tools that are missing, and prints where each one is.
pub fn run(args: &Args) -> Result<()> {
    let wanted = match args.tools.as_slice() {
        [] => Tool::value_variants(),
        chosen => chosen,
    };
    let cache = paths::cache()?;
    fs::create_dir_all(&cache)?;
    // Another checkout may be installing too.
    let lock = File::create(cache.join("install.lock"))?;
    lock.lock()?;

    let mut tried = Vec::new();
    let mut missing = 0;
    for &tool in wanted {
        let (package, _) = tool.origin();
        let place = tool.place()?;
        if !place.exists() && !tried.contains(&package) {
            tried.push(package);
            let folder = package.folder()?;
            eprintln!("installing into {}", folder.display());
            if let Err(error) = package.install() {
                eprintln!("error: {error:#}\n{}", package.how_to_get());
            }
        }
        let found = place.exists();
        missing += usize::from(!found);
        let state = if found { "found" } else { "MISSING" };
        println!("{state:8}{}", place.display());
    }
    ensure!(missing == 0, "{missing} tools are missing");
    Ok(())
}
