//! The flags that say which plugins run, and with which settings.

use std::path::{Path, PathBuf};

use clap::Args;

use super::{log, secrets};
use crate::config::table::output;
use crate::{Crawl, Error, Result};

const DEFAULT_PLUGINS: &str = "plugins";
const USUAL_CONFIG: &str = "crawlbox.toml";

#[derive(Args, Default)]
pub struct SetupFlags {
    /// Pass an argument to the spider
    #[arg(short = 'a', long = "arg", value_name = "NAME=VALUE", value_parser = pair)]
    arguments: Vec<(String, String)>,
    /// Change a setting, by dotted name (scheduler.order=dfs) or by Scrapy's (DEPTH_LIMIT=8)
    #[arg(short = 's', long = "set", value_name = "NAME=VALUE", value_parser = pair)]
    settings: Vec<(String, String)>,
    /// Take an argument or a setting from the environment variable NAME, and mask its value
    #[arg(long = "secret", value_name = "NAME")]
    secrets: Vec<String>,
    /// Read settings from this TOML file
    #[arg(short, long, value_name = "FILE")]
    config: Option<PathBuf>,
    /// Load the .wasm files of this folder [default: ./plugins]
    #[arg(long, value_name = "DIR")]
    plugins: Option<PathBuf>,
    /// Let the crawl reach this host too; *.example.com covers subdomains
    #[arg(long = "allow-host", value_name = "HOST[:PORT]")]
    allow_hosts: Vec<String>,
    /// Lift a rule for the spider: credentials, proxy, robots, limits or files=DIR
    #[arg(long = "grant", value_name = "NAME")]
    grants: Vec<String>,
    /// Log only warnings and errors, and show no progress
    #[arg(short, long)]
    quiet: bool,
    /// Write the log as text, or as one JSON object to a line
    #[arg(long, value_name = "FORMAT", value_parser = ["text", "json"])]
    log_format: Option<String>,
    #[command(flatten)]
    python: crate::python::Options,
}

/// Reads `NAME=VALUE`.
pub fn pair(written: &str) -> Result<(String, String), String> {
    let (name, value) = written
        .split_once('=')
        .filter(|(name, _)| !name.trim().is_empty())
        .ok_or("write it as NAME=VALUE")?;
    Ok((name.trim().into(), value.into()))
}

impl SetupFlags {
    /// The crawl that these flags describe. It also starts the log, whose level is a setting.
    pub fn into_crawl(self, targets: Vec<String>) -> Result<Crawl> {
        let mut crawl = Crawl::new(targets);
        if let Some(path) = &self.config {
            crawl.settings.load(path)?;
        }
        for (name, value) in &self.settings {
            crawl.settings.set_written(name, value)?;
        }
        self.secrets.iter().try_for_each(|name| secrets::apply(name, &mut crawl))?;
        if self.quiet {
            crawl.settings.set(output::LOG_LEVEL.0.name, "warning")?;
        }
        if let Some(format) = self.log_format {
            crawl.settings.set(output::LOG_FORMAT.0.name, format)?;
        }
        log::start(&crawl.settings);
        if self.config.is_none() && Path::new(USUAL_CONFIG).exists() {
            tracing::info!("./{USUAL_CONFIG} is not read unless you name it: add --config {USUAL_CONFIG}");
        }
        crawl.arguments.extend(self.arguments.into_iter().map(|(name, value)| (name, value.into())));
        crawl.plugins_may_be_missing = self.plugins.is_none();
        crawl.plugins = self.plugins.or_else(|| Some(DEFAULT_PLUGINS.into()));
        crawl.allow_hosts = self.allow_hosts;
        crawl.python = self.python;
        self.grants.iter().try_for_each(|grant| crawl.grants.add(grant)).map_err(Error::Usage)?;
        Ok(crawl)
    }
}
