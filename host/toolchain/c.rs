//! C, with wasi-sdk or any clang that can link against wasi-libc.

use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use super::{Build, Language, component, embedded, project, tool};
use crate::Result;
use crate::error::Explain;

const FLAGS_FILE: &str = "compile_flags.txt";
/// The C library's folder has one name or the other, by its age.
const TARGETS: [&str; 2] = ["--target=wasm32-wasip1", "--target=wasm32-wasi"];

pub fn build(build: &Build) -> Result<Vec<u8>> {
    project::supply_sdk(&build.folder, Language::C)?;
    let mut clang = find_clang(build)?;
    let name = build.name.replace(['"', '\\'], "-");
    clang.args(["-O2", "-Isdk/c", "-Wl,--strip-debug", "-Wl,--stack-first", "-Wl,-z,stack-size=1048576"]);
    clang.arg(format!("-DCRAWLBOX_NAME=\"{name}\""));
    if build.folder.join(FLAGS_FILE).exists() {
        clang.arg(format!("@{FLAGS_FILE}"));
    }
    for folder in [".", "src", "sdk/c"].into_iter().filter(|folder| build.folder.join(folder).is_dir()) {
        let sources =
            tool::files_in(&build.folder.join(folder))?.into_iter().filter(|file| file.ends_with(".c"));
        clang.args(sources.map(|file| format!("{folder}/{file}")));
    }
    tool::run(&mut clang, &install())?;
    component::wrap_as_plugin(build, tool::read(&build.output())?)
}

/// Generates `plugin.h` and `plugin.c` beside the SDK, unless they are there.
pub fn supply_bindings(project: &Path) -> Result<()> {
    let sdk = project.join(Language::C.sdk());
    if sdk.join("plugin.h").exists() {
        return Ok(());
    }
    let generate = |(mut resolve, world)| {
        let mut files = wit_bindgen_core::Files::default();
        let options = wit_bindgen_c::Opts { no_object_file: true, ..Default::default() };
        options.build().generate(&mut resolve, world, &mut files)?;
        files.iter().try_for_each(|(name, contents)| Ok(embedded::write(&sdk.join(name), contents)?))
    };
    component::contract()
        .and_then(generate)
        .or_failed(|| format!("writing the bindings to {}", sdk.display()))
}

/// The first compiler and target that link an empty plugin. Many a clang lacks the linker or the C library.
fn find_clang(build: &Build) -> Result<Command> {
    let sdks =
        std::env::var_os("WASI_SDK_PATH").map(PathBuf::from).into_iter().chain(["/opt/wasi-sdk".into()]);
    let versioned = (14..=30).rev().map(|version| format!("clang-{version}").into());
    let programs = sdks.map(|sdk| sdk.join("bin/clang")).chain(["clang".into()]).chain(versioned);
    let clang = |(program, target): &(PathBuf, &str)| {
        let mut clang = tool::command(program, &build.folder);
        clang.args([target, "-mexec-model=reactor", "-o"]).arg(build.output());
        clang
    };
    let links = |choice: &_| {
        clang(choice).args(["-xc", "-"]).stderr(Stdio::null()).status().is_ok_and(|end| end.success())
    };
    let found = programs.flat_map(|program| TARGETS.map(|target| (program.clone(), target))).find(links);
    found.as_ref().map(clang).ok_or_else(|| tool::missing("clang with wasm-ld and wasi-libc", &install()))
}

fn install() -> String {
    let sdk =
        "unpack https://github.com/WebAssembly/wasi-sdk/releases/latest and name its folder in WASI_SDK_PATH";
    match std::env::consts::OS {
        "linux" => {
            format!("sudo apt install clang-19 lld-19 wasi-libc libclang-rt-19-dev-wasm32\n  or {sdk}")
        }
        _ => sdk.into(),
    }
}
