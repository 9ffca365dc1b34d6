//! Python plugins and Scrapy spiders: one cached runtime component, with the plugin's files as its assets.
//!
//! The plugin's files are only read here. Its code first runs in the sandbox.

mod files;
mod pip;
mod project;
mod runtime;
mod wheels;

use std::path::{Path, PathBuf};
use std::sync::Arc;

use serde_json::json;

use crate::download::Gate;
use crate::engine::Context;
use crate::error::Explain;
use crate::frontier::MemoryFrontier;
use crate::middleware::Visit;
use crate::sandbox::{self, Assets, Code, Compiled, PluginSpec};
use crate::{Error, Result};
pub use project::Project;

/// What the command line adds to a Python plugin.
#[derive(Debug, Clone, Default, PartialEq, clap::Args)]
pub struct Options {
    /// Give a Python spider a pure-Python package (by pip's name for it), a wheel or a folder
    #[arg(long, value_name = "PACKAGE|DIR")]
    pub with: Vec<String>,
    /// Leave out a Scrapy project's pipeline, middleware or extension, by class or module
    #[arg(long, value_name = "NAME")]
    pub skip: Vec<String>,
    /// What the plugin is opened for.
    #[arg(skip)]
    pub purpose: Purpose,
}

/// How far a plugin's `open` goes.
#[derive(Debug, Clone, Copy, Default, PartialEq, serde::Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Purpose {
    /// Until it is ready to crawl.
    #[default]
    Run,
    /// As far, and it reads its source for problems in code that has not run yet.
    Check,
    /// It is only imported.
    Import,
}

/// A Python plugin's source.
#[derive(Debug, Clone)]
pub enum Program {
    /// One file, which brings along the Scrapy project that it is in.
    File(PathBuf),
    /// A folder with a `plugin.py`.
    Folder(PathBuf),
    /// A project's spider of this name, or else its only one.
    Spider(Project, Option<String>),
}

impl Program {
    /// What a path holds.
    pub fn at(path: &Path) -> Result<Self> {
        if !path.is_dir() {
            return Ok(Self::File(path.into()));
        }
        Ok(Project::at(path)?
            .map_or_else(|| Self::Folder(path.into()), |project| Self::Spider(project, None)))
    }

    /// What messages call it.
    pub fn path(&self) -> PathBuf {
        match self {
            Self::File(path) | Self::Folder(path) => path.clone(),
            Self::Spider(project, name) => name.as_ref().map_or_else(|| project.root.clone(), PathBuf::from),
        }
    }

    /// The component. The first call on a machine builds the runtime, which takes a while.
    pub fn code(&self, options: &Options) -> Result<Code> {
        let mut assets = Assets::default();
        let (mut entry, mut spider, mut settings) = (None, None, None);
        match self {
            Self::File(path) => {
                let source = std::fs::read(path).or_usage(|| format!("the spider {}", path.display()))?;
                let file = path.canonicalize().or_usage(|| format!("the spider {}", path.display()))?;
                let project = Project::around(&file)?;
                let root = project.as_ref().map_or(file.parent().unwrap_or(&file), |project| &project.root);
                let name = files::name_below(root, &file);
                if let Some(project) = project {
                    project.add_to(&mut assets)?;
                    settings = Some(project.settings);
                }
                assets.insert(name.clone(), source);
                entry = Some(name);
            }
            Self::Folder(folder) => {
                files::add_tree(&mut assets, folder, "", &files::is_plugins_own)?;
                entry = Some(entry_of(&assets, folder)?);
            }
            Self::Spider(project, name) => {
                project.add_to(&mut assets)?;
                (spider, settings) = (name.clone(), Some(project.settings.clone()));
            }
        }
        wheels::add(&mut assets, &options.with)?;
        let Options { skip, purpose, .. } = options;
        let manifest =
            json!({"entry": entry, "spider": spider, "settings": settings, "skip": skip, "purpose": purpose});
        assets.insert(".manifest".into(), manifest.to_string().into());
        let mut bytes = runtime::component()?;
        assets.append_to(&mut bytes).or_usage(|| self.path().display().to_string())?;
        Ok(Code { label: self.path().display().to_string(), bytes: bytes.into() })
    }
}

/// Whether a path names Python source.
pub fn is_python_file(path: &Path) -> bool {
    path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("py"))
}

fn entry_of(assets: &Assets, folder: &Path) -> Result<String> {
    let modules: Vec<_> =
        assets.names().filter(|name| !name.contains('/') && is_python_file(Path::new(name))).collect();
    match modules[..] {
        [only] => Ok(only.into()),
        _ if modules.contains(&"plugin.py") => Ok("plugin.py".into()),
        _ => Err(Error::Usage(format!(
            "{} has no plugin.py; name the plugin's file instead",
            folder.display()
        ))),
    }
}

/// Makes a stand-alone component of a plugin's folder, a Scrapy spider's file or a project with one spider.
pub fn build(source: &Path, output: &Path, options: &Options) -> Result<()> {
    let program = Program::at(source)?;
    import(&program.code(&Options { purpose: Purpose::Import, ..options.clone() })?)?;
    let code = program.code(options)?;
    std::fs::write(output, code.bytes).or_failed(|| format!("writing {}", output.display()))
}

/// Opens a plugin in the sandbox, with no grants. It has a thread of its own, since the caller may be on tokio's.
fn import(code: &Code) -> Result<()> {
    let compiled = Compiled::new(code)?;
    let context = Context::new(Default::default(), Arc::new(MemoryFrontier::default()), Gate::new(&[], &[])?);
    let (config, grants) = Default::default();
    let spec = PluginSpec { name: "build".into(), config, grants, is_spider: true, is_stock: false };
    let open = move || {
        let runtime = tokio::runtime::Builder::new_multi_thread().worker_threads(1).enable_time().build();
        let mut visit = Visit::without_request();
        runtime
            .or_failed(|| "starting a thread".into())?
            .block_on(sandbox::open(&compiled, spec, &context, &mut visit))
    };
    std::thread::spawn(open).join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)).map(drop)
}
