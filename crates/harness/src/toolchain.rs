//! The programs that building a harness needs, and how to get them.

use crate::HarnessError;
use crucible_process::Tool;
use std::path::PathBuf;

pub struct Requirement {
    pub name: &'static str,
    pub purpose: &'static str,
    /// Debian's packages; none for what it does not have.
    packages: &'static str,
    locate: fn(&Self) -> Option<PathBuf>,
}

const fn program(name: &'static str, purpose: &'static str, packages: &'static str) -> Requirement {
    Requirement { name, purpose, packages, locate: |wanted| which::which(wanted.name).ok() }
}

pub const CLANG: Requirement = program("clang-19", "to compile harnesses", "clang-19");
pub const CLANGXX: Requirement = program("clang++-19", "to compile C++ runtimes", "clang-19");
pub const LINKER: Requirement = program("ld.lld-19", "to link harnesses", "lld-19");
pub const CMAKE: Requirement = program("cmake", "to build a runtime", "cmake");
pub const MAKE: Requirement = program("make", "to build a runtime", "make");
pub const CARGO: Requirement = program("cargo", "to fetch pinned packages", "");
pub const PIP: Requirement = program("pip3", "to fetch runtimes from PyPI", "python3-pip");
pub const PYTHON: Requirement = program("python3", "to run runtimes from wheels", "python3");
pub const MICROMAMBA: Requirement = program("micromamba", "to install PyTorch's CPU build", "");
pub const APT: Requirement = program("apt-get", "to fetch PyTorch's source from Debian 12", "apt");
pub const LIBTORCH: Requirement = Requirement {
    name: "libtorch",
    purpose: "to build PyTorch's unpickler",
    packages: "libtorch-dev",
    locate: |_| system_header("torch/script.h"),
};
pub const JSON: Requirement = Requirement {
    name: "nlohmann/json",
    purpose: "to build MLX",
    packages: "nlohmann-json3-dev",
    locate: |_| system_header("nlohmann/json.hpp"),
};
pub const FMT: Requirement = Requirement {
    name: "fmt",
    purpose: "to build MLX",
    packages: "libfmt-dev",
    locate: |_| system_header("fmt/format.h"),
};
pub const PROTOC: Requirement = program("protoc", "to build ONNX", "protobuf-compiler");
pub const PROTOBUF: Requirement = Requirement {
    name: "libprotobuf",
    purpose: "to build ONNX",
    packages: "libprotobuf-dev",
    locate: |_| clang_file("libprotobuf.so"),
};
pub const PROFDATA: Requirement =
    program("llvm-profdata-19", "to measure line coverage", "llvm-19");
pub const COV: Requirement = program("llvm-cov-19", "to report line coverage", "llvm-19");
pub const SANITIZERS: Requirement = Requirement {
    name: "clang's sanitizer runtime",
    purpose: "for ASan, UBSan and libFuzzer",
    packages: "libclang-rt-19-dev",
    locate: |_| clang_file(&format!("libclang_rt.asan-{}.a", std::env::consts::ARCH)),
};
pub const LLVM_HEADERS: Requirement = Requirement {
    name: "LLVM's development files",
    purpose: "to build AFL++ for --engine afl",
    packages: "llvm-19-dev",
    locate: |_| {
        let config = which::which("llvm-config-19").ok()?;
        let folder = Tool::new(&config).arg("--includedir").run().ok()?;
        PathBuf::from(folder.trim()).join("llvm/Pass.h").is_file().then_some(config)
    },
};

pub const REQUIRED: [Requirement; 7] = [CLANG, CLANGXX, SANITIZERS, LINKER, CMAKE, MAKE, CARGO];
pub const OPTIONAL: [Requirement; 12] = [
    LLVM_HEADERS,
    PROFDATA,
    COV,
    PYTHON,
    PIP,
    MICROMAMBA,
    PROTOC,
    PROTOBUF,
    JSON,
    FMT,
    APT,
    LIBTORCH,
];

impl Requirement {
    pub fn find(&self) -> Result<PathBuf, HarnessError> {
        (self.locate)(self).ok_or_else(|| HarnessError::Missing {
            name: self.name,
            purpose: self.purpose,
            install: self.install_command(),
        })
    }

    pub fn install_command(&self) -> String {
        match self.packages {
            "" if self.name == MICROMAMBA.name => "the package micromamba of conda-forge".into(),
            "" => "rustup, from https://rustup.rs".into(),
            packages => format!("sudo apt-get install -y {packages}"),
        }
    }
}

fn system_header(name: &str) -> Option<PathBuf> {
    Some(PathBuf::from("/usr/include").join(name)).filter(|path| path.is_file())
}

fn clang_file(name: &str) -> Option<PathBuf> {
    let path = Tool::new(CLANG.find().ok()?).arg(format!("-print-file-name={name}")).run().ok()?;
    Some(PathBuf::from(path.trim())).filter(|path| path.is_file())
}

/// Stands for the compiler in cache keys, so that an upgrade rebuilds.
pub(crate) fn compiler_identity() -> Result<String, HarnessError> {
    let clang = CLANG.find()?;
    let built = clang.metadata().and_then(|file| file.modified()).ok();
    Ok(format!("{} {built:?}", clang.display()))
}

pub(crate) fn parallelism() -> String {
    std::thread::available_parallelism().map_or(1, usize::from).to_string()
}
