//! Compiles and opens the plugins of a crawl.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::{Crawl, Source, Target};
use crate::config::table::limits;
use crate::config::{Grants, Settings};
use crate::engine::{Context, SpiderFacts, off_the_runtime};
use crate::error::Explain;
use crate::middleware::{Loaded, Spider, Visit};
use crate::model::Name;
use crate::sandbox::{self, Code, Compiled, PluginSpec};
use crate::{Error, Result};

pub struct OpenSpider {
    pub spider: Arc<dyn Spider>,
    pub loaded: Arc<Loaded>,
    pub accepts_custom_settings: bool,
}

/// Starts compiling, on as many threads, the spider and each file that is turned on.
pub fn compile_all(
    spider: &(Name, Source),
    others: &BTreeMap<Name, Source>,
    settings: &Settings,
) -> impl Future<Output = Result<BTreeMap<Name, Compiled>>> + use<> {
    let plugins = [(&spider.0, &spider.1)].into_iter().chain(others);
    let tasks: Vec<_> = plugins
        .map(|(name, source)| (name.clone(), start_compiling(name, source, settings, *name == spider.0)))
        .collect();
    async move {
        let mut compiled = BTreeMap::new();
        for (name, task) in tasks {
            compiled.extend(task.await?.map(|code| (name, code)));
        }
        Ok(compiled)
    }
}

/// Compiles one plugin, if it is a file that is turned on.
pub async fn compile(name: &Name, source: &Source, settings: &Settings) -> Result<Option<Compiled>> {
    start_compiling(name, source, settings, false).await
}

fn start_compiling(
    name: &Name,
    source: &Source,
    settings: &Settings,
    is_spider: bool,
) -> impl Future<Output = Result<Option<Compiled>>> + use<> {
    // A stock middleware waits until it is opened: the spider may turn it on or off, and a thread costs more than
    // taking it from the cache.
    let is_wanted = is_spider || (matches!(source, Source::File(_)) && is_enabled(settings, name));
    let task = is_wanted.then(|| {
        let (name, source, settings) = (name.clone(), source.clone(), settings.clone());
        tokio::task::spawn_blocking(move || compile_now(&name, &source, &settings))
    });
    async {
        let Some(task) = task else { return Ok(None) };
        task.await.or_failed(|| "compiling a plugin".into())?
    }
}

fn compile_now(name: &Name, source: &Source, settings: &Settings) -> Result<Option<Compiled>> {
    match source {
        Source::Native(_) => Ok(None),
        Source::Stock(bytes) => Compiled::stock(name, bytes).map(Some),
        Source::File(path) => {
            let code = Code::read(path, settings.limit(name, &limits::FILE_SIZE))?;
            Compiled::untrusted(&code, name, settings).map(Some)
        }
        // Only the runtime is compiled, and that is ours.
        Source::Python(program, options) => Compiled::new(&program.code(options)?).map(Some),
    }
}

fn is_enabled(settings: &Settings, name: &str) -> bool {
    settings.plugin(name).enabled != Some(false)
}

/// Opens the spider and takes in its settings, which the other plugins are then opened with.
pub async fn open_spider(
    crawl: &Crawl,
    target: &Target,
    compiled: &mut BTreeMap<Name, Compiled>,
    context: &Arc<Context>,
    visit: &mut Visit,
) -> Result<OpenSpider> {
    let (name, source) = &target.spider;
    let not_a_spider = || Error::Usage(format!("the plugin {name} ({}) is not a spider", source.origin()));
    let table = crawl.settings.plugin(name);
    let mut grants: Grants = table.grants;
    crawl.grants.written().iter().try_for_each(|grant| grants.add(grant)).map_err(Error::Usage)?;
    let is_stock = matches!(source, Source::Stock(_));
    let spec =
        PluginSpec { name: name.clone(), config: target.config.clone(), grants, is_spider: true, is_stock };
    let code = compiled.remove(name).ok_or_else(not_a_spider)?;
    let opened = sandbox::open(&code, spec, context, visit).await?.ok_or_else(not_a_spider)?;
    let (part_name, spider) = opened.spider.ok_or_else(not_a_spider)?;

    let mut settings = crawl.settings.clone();
    settings.adopt(name, &opened.settings, &opened.grants)?;
    let facts = SpiderFacts {
        name: if part_name.is_empty() { name.clone() } else { part_name },
        domains: opened.domains,
    };
    context.adopt_spider(facts, settings);
    let (origin, lifecycle) = (source.origin(), Some(opened.lifecycle));
    let loaded = Loaded {
        name: name.clone(),
        origin,
        grants: opened.grants,
        order: table.order,
        parts: opened.parts,
        lifecycle,
    };
    Ok(OpenSpider { spider, loaded: loaded.into(), accepts_custom_settings: opened.accepts_custom_settings })
}

/// Opens the middlewares and pipelines. One that is turned off, or is a spider, is listed with no parts.
pub async fn open_others(
    sources: &BTreeMap<Name, Source>,
    compiled: &mut BTreeMap<Name, Compiled>,
    context: &Arc<Context>,
    visit: &mut Visit,
) -> Result<Vec<Arc<Loaded>>> {
    let mut plugins = Vec::new();
    for (name, source) in sources {
        plugins.push(open_other(name, source, compiled.remove(name), context, visit).await?.into());
    }
    Ok(plugins)
}

/// Opens one middleware or pipeline.
pub async fn open_other(
    name: &Name,
    source: &Source,
    code: Option<Compiled>,
    context: &Arc<Context>,
    visit: &mut Visit,
) -> Result<Loaded> {
    let settings = context.settings();
    let table = settings.plugin(name);
    let (origin, grants) = (source.origin(), table.grants);
    let idle =
        Loaded { name: name.clone(), origin, grants, order: table.order, parts: Vec::new(), lifecycle: None };
    let code = match source {
        _ if !is_enabled(&settings, name) => return Ok(idle),
        Source::Stock(_) => off_the_runtime(|| compile_now(name, source, &settings))?,
        _ => code,
    };
    Ok(match (source, code) {
        (Source::Native(open), _) => {
            let opened = open(context.clone()).await?;
            Loaded { parts: opened.parts, lifecycle: opened.lifecycle, ..idle }
        }
        (_, None) => idle,
        (_, Some(code)) => {
            let is_stock = matches!(source, Source::Stock(_));
            let config = settings.plugin_config(name, is_stock);
            let spec = PluginSpec {
                name: name.clone(),
                config,
                grants: idle.grants.clone(),
                is_spider: false,
                is_stock,
            };
            match sandbox::open(&code, spec, context, visit).await? {
                Some(opened) => Loaded {
                    parts: opened.parts,
                    grants: opened.grants,
                    lifecycle: Some(opened.lifecycle),
                    ..idle
                },
                None => idle,
            }
        }
    })
}
