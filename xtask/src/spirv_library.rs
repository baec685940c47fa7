//! SPIRV-Tools through its C interface, where starting a program would cost more than the job.

#![allow(unsafe_code)]

use std::ffi::{CStr, CString, c_char, c_int, c_void};
use std::ptr;
use std::sync::OnceLock;

use anyhow::{Result, anyhow, ensure};
use libloading::Library;

use crate::tools::Tool;

type Handle = *mut c_void;

/// `spv_binary_t`
#[repr(C)]
struct Binary {
    words: *const u32,
    count: usize,
}

/// `spv_diagnostic_t`
#[repr(C)]
struct Diagnostic {
    position: [usize; 3],
    message: *const c_char,
    is_text: bool,
}

/// Declares functions of `libspirv.h`.
macro_rules! interface {
    ($($name:ident($($argument:ty),*) $(-> $result:ty)?;)*) => {
        #[allow(non_snake_case)]
        struct Interface {
            $($name: unsafe extern "C" fn($($argument),*) $(-> $result)?,)*
            _library: Library,
        }

        impl Interface {
            fn open() -> Result<Self> {
                // SAFETY: the types are those of the header, and the library outlives its functions.
                unsafe {
                    let library = Library::new(Tool::SpirvLibrary.path()?)?;
                    Ok(Self {
                        $($name: *library.get(stringify!($name).as_bytes())?,)*
                        _library: library,
                    })
                }
            }
        }
    };
}

interface! {
    spvParseTargetEnv(*const c_char, *mut c_int) -> bool;
    spvContextCreate(c_int) -> Handle;
    spvContextDestroy(Handle);
    spvValidatorOptionsCreate() -> Handle;
    spvValidatorOptionsSetScalarBlockLayout(Handle, bool);
    spvValidatorOptionsSetUniformBufferStandardLayout(Handle, bool);
    spvValidatorOptionsDestroy(Handle);
    spvValidateWithOptions(Handle, Handle, *const Binary, *mut *mut Diagnostic) -> c_int;
    spvDiagnosticDestroy(*mut Diagnostic);
    spvOptimizerCreate(c_int) -> Handle;
    spvOptimizerRegisterPerformancePasses(Handle);
    spvOptimizerOptionsCreate() -> Handle;
    spvOptimizerOptionsSetRunValidator(Handle, bool);
    spvOptimizerRun(Handle, *const u32, usize, *mut *mut Binary, Handle) -> c_int;
    spvOptimizerOptionsDestroy(Handle);
    spvOptimizerDestroy(Handle);
    spvBinaryDestroy(*mut Binary);
}

/// The library, and its number for an environment.
fn open(environment: &str) -> Result<(&'static Interface, c_int)> {
    static INTERFACE: OnceLock<Result<Interface>> = OnceLock::new();
    let api = INTERFACE.get_or_init(Interface::open).as_ref();
    let api = api.map_err(|error| anyhow!("{error:#}"))?;
    let (name, mut number) = (CString::new(environment)?, 0);
    // SAFETY: both pointers outlive the call.
    let is_known = unsafe { (api.spvParseTargetEnv)(name.as_ptr(), &mut number) };
    ensure!(is_known, "SPIRV-Tools has no environment {environment}");
    Ok((api, number))
}

/// The verdict of `spirv-val --scalar-block-layout` in an environment such as `vulkan1.4`.
pub fn validate(words: &[u32], environment: &str) -> Result<Result<(), String>> {
    validate_with(words, environment, Layout::Scalar)
}

/// The rules that a buffer's offsets and strides must follow.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Layout {
    /// Those of `--scalar-block-layout`.
    Scalar,
    /// Those of `--uniform-buffer-standard-layout`, which are WGSL's.
    Standard,
}

/// As [`validate`], with a choice of layout.
pub fn validate_with(
    words: &[u32],
    environment: &str,
    layout: Layout,
) -> Result<Result<(), String>> {
    let (api, environment) = open(environment)?;
    let binary = Binary {
        words: words.as_ptr(),
        count: words.len(),
    };
    let mut diagnostic = ptr::null_mut();
    // SAFETY: each object is used between its creation and its one destruction.
    unsafe {
        let context = (api.spvContextCreate)(environment);
        let options = (api.spvValidatorOptionsCreate)();
        match layout {
            Layout::Scalar => (api.spvValidatorOptionsSetScalarBlockLayout)(options, true),
            Layout::Standard => {
                (api.spvValidatorOptionsSetUniformBufferStandardLayout)(options, true)
            }
        }
        let status = (api.spvValidateWithOptions)(context, options, &binary, &mut diagnostic);
        let said = diagnostic.as_ref().map(|it| CStr::from_ptr(it.message));
        let verdict = match status {
            0 => Ok(()),
            _ => Err(format!("error: {}", said.unwrap_or(c"?").to_string_lossy())),
        };
        (api.spvDiagnosticDestroy)(diagnostic);
        (api.spvValidatorOptionsDestroy)(options);
        (api.spvContextDestroy)(context);
        Ok(verdict)
    }
}

/// What `spirv-opt -O --skip-validation` makes of a module, unless it gives up.
pub fn optimize(words: &[u32]) -> Result<Option<Vec<u32>>> {
    let (api, environment) = open("spv1.6")?;
    let mut binary: *mut Binary = ptr::null_mut();
    // SAFETY: each object is used between its creation and its one destruction.
    unsafe {
        let optimizer = (api.spvOptimizerCreate)(environment);
        (api.spvOptimizerRegisterPerformancePasses)(optimizer);
        let options = (api.spvOptimizerOptionsCreate)();
        (api.spvOptimizerOptionsSetRunValidator)(options, false);
        let status =
            (api.spvOptimizerRun)(optimizer, words.as_ptr(), words.len(), &mut binary, options);
        let output = binary.as_ref().filter(|_| status == 0);
        let output = output.map(|it| std::slice::from_raw_parts(it.words, it.count).to_vec());
        (api.spvBinaryDestroy)(binary);
        (api.spvOptimizerOptionsDestroy)(options);
        (api.spvOptimizerDestroy)(optimizer);
        Ok(output)
    }
}
