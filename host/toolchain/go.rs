//! Go, with the standard compiler. The SDK needs no other module.

use super::{Build, Language, component, project, tool};
use crate::Result;

pub fn build(build: &Build) -> Result<Vec<u8>> {
    project::supply_sdk_named_in(&build.folder, "go.mod", Language::Go)?;
    let name = build.name.replace(|letter: char| letter.is_whitespace() || matches!(letter, '"' | '\''), "-");
    let mut go = tool::command("go", &build.folder);
    go.env("GOOS", "wasip1").env("GOARCH", "wasm").env("CGO_ENABLED", "0");
    go.args(["build", "-trimpath", "-buildvcs=false", "-buildmode=c-shared"]);
    // The SDK gets its scratch memory from the runtime by a link name.
    go.arg(format!("-ldflags=-checklinkname=0 -s -w -X crawlbox.name={name}")).arg("-o").arg(build.output());
    let install = tool::install_command("golang-go", "go", "GoLang.Go")
        + "    # 1.24 or later, or see https://go.dev/dl";
    tool::run(&mut go, &install)?;
    component::wrap_as_plugin(build, tool::read(&build.output())?)
}
