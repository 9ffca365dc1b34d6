//! Tells the URLs among a crawl's targets from its spider.

use std::collections::BTreeMap;
use std::path::Path;

use serde_json::{Map, Value};
use url::Url;

use super::discovery::{Source, check_tables, is_same_file, name_of};
use super::{Crawl, stock};
use crate::config::did_you_mean;
use crate::model::{Name, parse_web_url, printable, take_login};
use crate::python::{Options, Program, Project, is_python_file};
use crate::{Error, Result};

/// The spider of a crawl and where it starts.
#[derive(Debug, Clone)]
pub struct Target {
    /// The spider's name and its code.
    pub spider: (Name, Source),
    /// What its `open` gets.
    pub config: Map<String, Value>,
    /// The URL targets, with any logins.
    pub urls: Vec<Url>,
}

impl Target {
    /// Reads a crawl's targets, and takes its spider out of `sources`.
    pub async fn resolve(crawl: &Crawl, sources: &mut BTreeMap<Name, Source>) -> Result<Self> {
        let (mut urls, mut spider) = (Vec::new(), None);
        for target in crawl.targets.iter().map(|target| target.trim()) {
            let python = python_spider(target, &crawl.python, sources)?;
            match python.map_or_else(|| spider_named(target, sources), |python| Ok(Some(python)))? {
                None => urls.push(Self::url(target)?),
                Some(_) if spider.is_some() => {
                    return Err(Error::Usage(format!("{target} is a second spider; a crawl has one")));
                }
                found => spider = found,
            }
        }
        let (name, source) = spider.unwrap_or_else(|| (stock::FOLLOW.into(), sources[stock::FOLLOW].clone()));
        if !matches!(source, Source::Python(..)) && crawl.python.with.len() + crawl.python.skip.len() > 0 {
            return Err(Error::Usage("--with and --skip need a Python spider's source as the target".into()));
        }
        if crawl.needs_follow && name != stock::FOLLOW {
            return Err(Error::Usage(format!(
                "--field, --allow and the other flags for URL targets are not for a spider such as {name}; give it arguments with -a"
            )));
        }
        check_tables(sources, (&name, &source), &crawl.settings)?;
        sources.retain(|other, other_source| match (&*other_source, &source) {
            (Source::Stock(_), _) => stock::SPIDERS.iter().all(|(spider, _)| spider != other),
            (Source::File(other), Source::File(spider)) => !is_same_file(other, spider),
            _ => true,
        });
        if sources.contains_key(&name) {
            let cure = "rename its file, since settings and stores go by name";
            return Err(Error::Usage(format!(
                "the spider {} has the name of another plugin; {cure}",
                source.origin()
            )));
        }

        let mut config = crawl.settings.plugin_config(&name, matches!(source, Source::Stock(_)));
        config.extend(crawl.arguments.clone());
        if config.contains_key("start-urls") {
            return Err(Error::Usage(
                "start-urls is no argument; give the URLs as targets, or with --urls".into(),
            ));
        }
        if !urls.is_empty() {
            let without_login = |mut url: Url| {
                take_login(&mut url);
                String::from(url)
            };
            config.insert("start-urls".into(), urls.iter().cloned().map(without_login).collect());
        }
        Ok(Self { spider: (name, source), config, urls })
    }

    /// A URL as people type it. Without a scheme it means https.
    pub fn url(typed: &str) -> Result<Url> {
        let typed = typed.trim();
        // What follows the colon tells `mailto:ann` from `localhost:8000`.
        let has_scheme = typed.split_once(':').is_some_and(|(scheme, rest)| {
            let is_word = scheme.starts_with(char::is_alphabetic) && !scheme.contains(['.', '/', '[', '?']);
            rest.starts_with('/') && !scheme.contains(['/', '?'])
                || is_word && !rest.starts_with(|c: char| c.is_ascii_digit())
        });
        let whole = if has_scheme { typed.to_owned() } else { format!("https://{typed}") };
        // A mistyped URL may still hold a password.
        let shown = typed.rsplit_once('@').map_or(typed, |(_, rest)| rest);
        if typed.starts_with(['.', '~']) || typed.starts_with('/') && !typed.starts_with("//") {
            return Err(Error::Usage(format!(
                "the target {shown} is neither a URL nor a spider's .wasm or .py file"
            )));
        }
        let url = Url::parse(&whole)
            .map_err(|cause| Error::Usage(format!("the target {shown:?} is not a URL: {cause}")))?;
        parse_web_url(url.as_str(), None)
            .map_err(|cause| Error::Usage(format!("the target {shown}: {cause}")))
    }
}

/// The Python file that a target names, or its spider in the Scrapy project around the current folder.
fn python_spider(
    target: &str,
    options: &Options,
    sources: &BTreeMap<Name, Source>,
) -> Result<Option<(Name, Source)>> {
    let path = Path::new(target);
    if target.contains("://") {
        return Ok(None);
    }
    let (name, program) = if is_python_file(path) {
        (name_of(path), Program::File(path.into()))
    } else if let Some(project) = Project::around(Path::new("."))? {
        // Scrapy spiders are often named after a host.
        let could_be_other =
            sources.contains_key(target) || target.contains(['.', ':', '/']) || target == "localhost";
        if could_be_other && !project.names_spider(target)? {
            return Ok(None);
        }
        (printable(target).into(), Program::Spider(project, Some(target.into())))
    } else {
        return Ok(None);
    };
    // Such a spider is older than our plugins' names, and must run unchanged.
    let name = if sources.contains_key(&name) { format!("{name}-spider").into() } else { name };
    Ok(Some((name, Source::Python(program, options.clone()))))
}

/// The spider that a target names, or `None` if it is meant as a URL.
fn spider_named(target: &str, sources: &BTreeMap<Name, Source>) -> Result<Option<(Name, Source)>> {
    let path = Path::new(target);
    if target.contains("://") {
        Ok(None)
    } else if path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("wasm")) {
        let known = sources
            .iter()
            .find(|(_, source)| matches!(source, Source::File(known) if is_same_file(known, path)));
        Ok(Some((known.map_or_else(|| name_of(path), |(name, _)| name.clone()), Source::File(path.into()))))
    } else if let Some(source) = sources.get(target) {
        if !matches!(source, Source::File(_)) && stock::SPIDERS.iter().all(|(spider, _)| *spider != target) {
            return Err(Error::Usage(format!("the stock plugin {target} is not a spider")));
        }
        Ok(Some((target.into(), source.clone())))
    } else if target.contains(['.', ':', '/']) || target == "localhost" {
        Ok(None)
    } else {
        let hint = did_you_mean(target, sources.keys().map(Name::as_str));
        Err(Error::Usage(format!(
            "the target {target:?} is neither a URL nor the name of a spider in the plugins folder{hint}"
        )))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_target_without_a_scheme_means_https() {
        for (typed, meant) in [
            ("example.test", "https://example.test/"),
            (" localhost:8000/a ", "https://localhost:8000/a"),
            ("example.test/?next=http://b.test", "https://example.test/?next=http://b.test"),
            ("[::1]:8000", "https://[::1]:8000/"),
            ("HTTP://Example.test", "http://example.test/"),
        ] {
            assert_eq!(Target::url(typed).unwrap().as_str(), meant);
        }
        for wrong in [
            "ftp://a.test",
            "mailto:ann@a.test",
            "file:///etc",
            "htp://a.test",
            "http://",
            "./site",
            "http://ann:pw@[a",
        ] {
            let message = Target::url(wrong).unwrap_err().to_string();
            assert!(!message.contains("pw"), "{message}");
        }
    }
}
