//! `--secret`: an argument or a setting from the environment, where `ps` and the shell's history do not show it.

use crate::config::Definition;
use crate::model::secrets;
use crate::{Crawl, Error, Result};

/// Gives the crawl the value that the environment has for a name.
pub fn apply(name: &str, crawl: &mut Crawl) -> Result<()> {
    // What follows an equals sign is likely the value itself, and is not repeated.
    if let Some((name, _)) = name.split_once('=') {
        return Err(Error::Usage(format!(
            "--secret takes only a name; put the value in the environment variable {} and write --secret {name}",
            variable_for(name)
        )));
    }
    let refuse = |why: String| Error::Usage(format!("--secret {name}: {why}"));
    let setting = Definition::named(name);
    let usual = variable_for(name);
    let scrapy_names = setting.iter().flat_map(|setting| setting.scrapy_names.iter().copied());
    let found = [name, &usual]
        .into_iter()
        .chain(scrapy_names)
        .filter_map(std::env::var_os)
        .find(|value| !value.is_empty());
    let value =
        found.ok_or_else(|| refuse(format!("the environment variable {usual} is not set, or is empty")))?;
    let value = value.into_string().map_err(|_| refuse("its value is not UTF-8".into()))?;
    // A value that was read from a file often keeps the end of its line.
    let value = value.trim_end_matches(['\r', '\n']);
    secrets::add(value).map_err(refuse)?;
    if setting.is_some() || name.contains('.') {
        return crawl.settings.set(name, value).map(drop);
    }
    // Only the spider knows whether it reads an upper-case name as an argument or as a setting of its own.
    if name == usual {
        crawl.settings.set(name, value)?;
    }
    crawl.arguments.insert(name.into(), value.into());
    Ok(())
}

fn variable_for(name: &str) -> String {
    name.to_uppercase().replace(['.', '-'], "_")
}
