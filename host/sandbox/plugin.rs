//! A plugin that is open: its instances, and what becomes of them after a trap.

use std::sync::atomic::{AtomicU32, AtomicU64, AtomicUsize, Ordering::Relaxed};
use std::sync::{Arc, LazyLock};
use std::time::Duration;

use async_trait::async_trait;
use foldhash::HashSet;
use regex::Regex;
use tokio::sync::{Mutex, MutexGuard};
use wasmtime::WasmBacktrace;

use super::compile::Compiled;
use super::home::{self, Home};
use super::instance::{Body, Explanation, Instance, Subject};
use super::limits::Limits;
use super::log::{PluginLog, clipped};
use super::roles;
use super::services::{Activation, Counters};
use super::state::{Answer, Phase};
use crate::config::{Grants, Settings, SpiderSetting};
use crate::engine::{Context, next_stage};
use crate::middleware::{Hooks, Lifecycle, Part, Spider, Visit};
use crate::model::{Failure, FailureKind, Name, printable, printable_lines, shortened};
use crate::{Error, Result};

const MAX_TRAPS_IN_A_ROW: u32 = 20;
const MAX_BACKTRACE_LINES: usize = 12;
/// What follows each crate's name in a Rust symbol.
static CRATE_HASH: LazyLock<Regex> = LazyLock::new(|| Regex::new(r"\[[0-9a-f]{12,16}\]").expect("a pattern"));
/// Calls that usually take this long are worth a trip to another thread.
const HEAVY_NANOS: u64 = 100_000;

/// How to open a plugin.
pub struct PluginSpec {
    /// The name that settings and logs know it by.
    pub name: Name,
    /// What its `open` gets.
    pub config: serde_json::Map<String, serde_json::Value>,
    /// The rules that are lifted for it.
    pub grants: Grants,
    /// Whether it is the crawl's spider.
    pub is_spider: bool,
    /// Whether it ships with the host. Such a plugin has the grants that it wants.
    pub is_stock: bool,
}

/// What a plugin says of itself, made safe to print.
#[derive(Debug, Clone)]
#[allow(missing_docs, reason = "named as in the contract")]
pub struct Description {
    pub name: String,
    pub version: String,
    pub is_spider: bool,
    pub wanted_grants: Vec<String>,
}

/// What came of opening a plugin.
pub struct Opened {
    /// Its middlewares and pipelines.
    pub parts: Vec<Part>,
    /// Its spider, with that part's name.
    pub spider: Option<(Name, Arc<dyn Spider>)>,
    /// The spider's allowed domains.
    pub domains: Vec<String>,
    /// The spider's own settings.
    pub settings: Vec<SpiderSetting>,
    /// Whether the spider reads settings that the host does not know.
    pub accepts_custom_settings: bool,
    /// The grants that it has.
    pub grants: Grants,
    /// How to close it.
    pub lifecycle: Arc<dyn Lifecycle>,
}

/// What all instances of one plugin share.
pub struct Identity {
    pub name: Name,
    pub grants: Grants,
    pub is_spider: bool,
    pub context: Arc<Context>,
    pub log: Arc<PluginLog>,
    /// The counters that it has made, the other hosts that it has paused, and what it has been warned of.
    pub counters: parking_lot::Mutex<Counters>,
    pub paused: parking_lot::Mutex<HashSet<Name>>,
    pub warnings: parking_lot::Mutex<HashSet<&'static str>>,
    /// Held while its store is written, so that the size stays right.
    pub store_writer: Mutex<()>,
}

impl Identity {
    fn new(spec: &PluginSpec, grants: Grants, context: &Arc<Context>) -> Arc<Self> {
        let log =
            PluginLog::new(spec.name.clone(), Limits::new(&context.settings(), &spec.name).log_rate).into();
        let (counters, paused, warnings, store_writer) = Default::default();
        let (name, is_spider, context) = (spec.name.clone(), spec.is_spider, context.clone());
        Arc::new(Self { name, grants, is_spider, context, log, counters, paused, warnings, store_writer })
    }

    pub fn limits(&self) -> Limits {
        Limits::new(&self.context.settings(), &self.name)
    }

    pub fn warn_once(&self, message: &'static str) {
        if self.warnings.lock().insert(message) {
            tracing::warn!(plugin = self.name.as_str(), "{message}");
        }
    }
}

/// A place for one instance, on a cache line of its own. It is empty until it is needed, and after a trap.
#[derive(Default)]
#[repr(align(128))]
pub struct Slot {
    instance: Mutex<Option<Box<Instance>>>,
    busy_nanos: AtomicU64,
    /// A moving average of the time of its calls.
    usual_nanos: AtomicU64,
}

impl Slot {
    /// Only the holder of the lock writes these.
    fn note_call(&self, took: Duration) {
        let nanos = took.as_nanos() as u64;
        self.busy_nanos.store(self.busy_nanos.load(Relaxed) + nanos, Relaxed);
        self.usual_nanos.store((self.usual_nanos.load(Relaxed) * 15 + nanos) / 16, Relaxed);
    }
}

pub struct Plugin {
    pub identity: Arc<Identity>,
    compiled: Compiled,
    config: Arc<str>,
    slots: Box<[Slot]>,
    home: Home,
    traps_in_a_row: AtomicU32,
}

impl Compiled {
    /// Runs the plugin's `describe`, under its limits and with no grants.
    pub async fn describe(&self, spec: &PluginSpec, context: &Arc<Context>) -> Result<Description> {
        let described = async {
            let mut instance = Instance::new(self, Identity::new(spec, Grants::default(), context)).await?;
            describe(&mut instance).await
        };
        described.await.map_err(|trap| self.refusal("describe", &trap))
    }

    fn refusal(&self, hook: &str, trap: &wasmtime::Error) -> Error {
        Error::Usage(format!("plugin {} failed in {hook}: {}", self.label, printable_lines(&explain(trap))))
    }
}

async fn describe(instance: &mut Instance) -> wasmtime::Result<Description> {
    let mut visit = Visit::without_request();
    let described = instance
        .call(&mut Subject::new(Hooks::empty(), &mut visit), |exports, store| {
            Box::pin(async move { exports.lifecycle.call_describe(store).await.map(Ok) })
        })
        .await?
        .map_err(wasmtime::Error::msg)?;
    let clean = |text: &String| printable(&shortened(text)).into_owned();
    let wanted_grants = described.wanted_grants.iter().take(10).map(clean).collect();
    Ok(Description {
        name: clean(&described.name),
        version: clean(&described.version),
        is_spider: described.is_spider,
        wanted_grants,
    })
}

async fn open_instance(instance: &mut Instance, config: Arc<str>, visit: &mut Visit) -> Answer<Activation> {
    let mut subject = Subject::new(Hooks::empty(), visit);
    instance.state_mut().phase = Phase::Opening;
    let opened = instance.call(&mut subject, |exports, store| {
        Box::pin(async move { Ok(exports.lifecycle.call_open(store, &config.to_string()).await?.map(drop)) })
    });
    let (opened, state) = (opened.await?, instance.state_mut());
    state.phase = Phase::Open;
    Ok(opened.map(|()| std::mem::take(&mut state.activation)))
}

/// Opens a plugin, unless it is a spider and not the crawl's. What it counts and stores is added to `visit`.
pub async fn open(
    compiled: &Compiled,
    spec: PluginSpec,
    context: &Arc<Context>,
    visit: &mut Visit,
) -> Result<Option<Opened>> {
    let mut identity = Identity::new(&spec, spec.grants.clone(), context);
    let instance = Instance::new(compiled, identity.clone()).await;
    let mut instance = instance.map_err(|trap| compiled.refusal("starting", &trap))?;
    let description = describe(&mut instance).await.map_err(|trap| compiled.refusal("describe", &trap))?;
    if description.is_spider && !spec.is_spider {
        return Ok(None);
    }
    let mut missing: Vec<_> =
        description.wanted_grants.iter().filter(|grant| !spec.grants.has(grant)).collect();
    if spec.is_stock && !missing.is_empty() {
        let mut grants = spec.grants.clone();
        missing.drain(..).try_for_each(|grant| grants.add(grant)).map_err(Error::Failed)?;
        identity = Identity::new(&spec, grants, context);
        instance.state_mut().plugin = identity.clone();
    }
    for grant in missing {
        tracing::warn!(plugin = spec.name.as_str(), "it wants the grant {grant}, and runs without it");
    }

    let config: Arc<str> = serde_json::Value::Object(spec.config).to_string().into();
    let activation = match open_instance(&mut instance, config.clone(), visit).await {
        Ok(Ok(activation)) => activation,
        Ok(Err(error)) => {
            return Err(Error::Usage(format!("{}: {}", compiled.label, printable_lines(clipped(&error)))));
        }
        Err(trap) => return Err(compiled.refusal("open", &trap)),
    };
    if !activation.problems.is_empty() {
        let mut problems = activation.problems;
        let refused =
            Settings::clone(&context.settings()).adopt(&spec.name, &activation.settings, &identity.grants);
        problems.extend(
            refused
                .err()
                .iter()
                .flat_map(|error| error.to_string().lines().map(String::from).collect::<Vec<_>>()),
        );
        let list: String = problems.iter().map(|problem| format!("\n  - {}", printable(problem))).collect();
        return Err(Error::Usage(format!("{} cannot run:{list}", compiled.label)));
    }
    if spec.is_spider {
        // This instance is older than the spider's own settings.
        let limits = context.settings().adopted(&activation.settings, &identity.grants);
        let limits = Limits::new(&limits, &spec.name);
        instance.set_limits(limits);
        identity.log.set_rate(limits.log_rate);
    }
    let threads =
        if activation.is_stateless { tokio::runtime::Handle::current().metrics().num_workers() } else { 1 };
    let mut slots: Box<[Slot]> = (0..threads).map(|_| Slot::default()).collect();
    *slots[0].instance.get_mut() = Some(instance);
    let grants = identity.grants.clone();
    let (home, traps_in_a_row) = Default::default();
    let plugin =
        Arc::new(Plugin { identity, compiled: compiled.clone(), config, slots, home, traps_in_a_row });
    let (parts, spider) = roles::bind(&plugin, activation.parts);
    let Activation { domains, settings, accepts_custom_settings, .. } = activation;
    Ok(Some(Opened { parts, spider, domains, settings, accepts_custom_settings, grants, lifecycle: plugin }))
}

/// An instance's slot, locked.
pub struct Turn<'a>(&'a Slot, MutexGuard<'a, Option<Box<Instance>>>);

impl Turn<'_> {
    /// Whether `start` would begin from its beginning in this instance.
    pub fn is_first_start(&self) -> bool {
        self.1.as_ref().is_none_or(|instance| !instance.has_started)
    }
}

impl Plugin {
    pub async fn turn(&self, slot: usize) -> Turn<'_> {
        Turn(&self.slots[slot], self.slots[slot].instance.lock().await)
    }

    /// Calls a hook on this thread's instance if it is free, else on any that is, else when its turn comes.
    pub async fn call<T: Send + 'static>(
        self: &Arc<Self>,
        subject: Subject<'_>,
        body: impl Body<T> + 'static,
    ) -> Result<T, Failure> {
        static THREADS: AtomicUsize = AtomicUsize::new(0);
        thread_local!(static THREAD: usize = THREADS.fetch_add(1, Relaxed));
        next_stage().await;
        let own = THREAD.with(|thread| thread % self.slots.len());
        let mut slots = self.slots[own..].iter().chain(&self.slots[..own]);
        match slots.find_map(|slot| Some(Turn(slot, slot.instance.try_lock().ok()?))) {
            Some(turn) => self.call_in(turn, subject, body).await,
            None => Box::pin(self.call_when_free(own, subject, body)).await,
        }
    }

    async fn call_when_free<T: Send + 'static>(
        self: &Arc<Self>,
        slot: usize,
        subject: Subject<'_>,
        body: impl Body<T> + 'static,
    ) -> Result<T, Failure> {
        let is_heavy = matches!(&self.slots[..], [only] if only.usual_nanos.load(Relaxed) > HEAVY_NANOS);
        let Some(thread) = (self.identity.is_spider && is_heavy).then(|| self.home.thread()).flatten() else {
            return self.call_in(self.turn(slot).await, subject, body).await;
        };
        let plugin = self.clone();
        home::run_on(thread, subject, |mut travelling| async move {
            let result = plugin.call_in(plugin.turn(slot).await, travelling.subject(), body).await;
            (result, travelling)
        })
        .await
    }

    pub async fn call_in<T>(
        &self,
        Turn(slot, mut held): Turn<'_>,
        mut subject: Subject<'_>,
        body: impl Body<T>,
    ) -> Result<T, Failure> {
        // Out of its slot while it runs, so that a call that is cancelled leaves no broken instance behind.
        let mut instance = match held.take() {
            Some(instance) => instance,
            None => {
                Box::pin(self.rebuild(subject.visit)).await.map_err(|trap| self.trapped(&subject, &trap))?
            }
        };
        instance.has_started |= subject.hook == Hooks::START;
        let before = (subject.visit.output.requests.len(), subject.visit.output.items.len());
        let answer = instance.call(&mut subject, body).await;
        slot.note_call(std::mem::take(&mut instance.busy));
        let result = answer.map_err(|trap| {
            subject.visit.output.requests.truncate(before.0);
            subject.visit.output.items.truncate(before.1);
            self.trapped(&subject, &trap)
        })?;
        *held = Some(instance);
        if self.traps_in_a_row.load(Relaxed) != 0 {
            self.traps_in_a_row.store(0, Relaxed);
        }
        result.map_err(|error| self.failure(&subject, self.identity.log.rationed(&error)))
    }

    async fn rebuild(&self, visit: &mut Visit) -> wasmtime::Result<Box<Instance>> {
        let mut instance = Instance::new(&self.compiled, self.identity.clone()).await?;
        let opened = open_instance(&mut instance, self.config.clone(), visit).await?;
        opened.map_err(|error| wasmtime::format_err!("it could not be opened again: {}", clipped(&error)))?;
        Ok(instance)
    }

    fn failure(&self, subject: &Subject, cause: &str) -> Failure {
        let has_request =
            !(Hooks::START | Hooks::ON_IDLE | Hooks::PROCESS_START_REQUESTS).contains(subject.hook);
        let hook = if subject.hook.is_empty() { "close".into() } else { subject.hook.to_string() };
        let place = if has_request {
            format!(" of {}", shortened(subject.visit.request.url().as_str()))
        } else {
            String::new()
        };
        Failure::new(
            FailureKind::Plugin,
            format!("plugin {} failed in {hook}{place}: {cause}", self.identity.name),
        )
    }

    fn trapped(&self, subject: &Subject, trap: &wasmtime::Error) -> Failure {
        let failure =
            Failure { is_trap: true, ..self.failure(subject, self.identity.log.rationed(&explain(trap))) };
        if self.traps_in_a_row.fetch_add(1, Relaxed) + 1 == MAX_TRAPS_IN_A_ROW {
            let last = printable_lines(&failure.message);
            let message = format!(
                "plugin {} trapped {MAX_TRAPS_IN_A_ROW} times in a row; the last: {last}",
                self.identity.name
            );
            self.identity.context.control.fail(Error::Failed(message));
        }
        failure
    }
}

/// The cause of a trap, and below it the top of the guest's stack.
fn explain(trap: &wasmtime::Error) -> String {
    let root = trap.root_cause().to_string();
    // wasmtime has no type for this error.
    let root = if root.ends_with("store handle limit exceeded") {
        "it has more handles than fit its memory limit (limits.memory); drop each one after use".into()
    } else {
        root
    };
    let explanation =
        trap.downcast_ref::<Explanation>().filter(|_| trap.downcast_ref::<wasmtime::Trap>().is_some());
    let mut text = clipped(explanation.map_or(&root, |explanation| &explanation.0)).to_owned();
    let backtrace = trap.downcast_ref::<WasmBacktrace>().map_or_default(ToString::to_string);
    for frame in backtrace.lines().skip(1).take(MAX_BACKTRACE_LINES) {
        text += &format!("\n{}", shortened(&CRATE_HASH.replace_all(frame.trim(), "")));
    }
    text
}

#[async_trait]
impl Lifecycle for Plugin {
    async fn close(&self, visit: &mut Visit, reason: &str) -> Result<(), Failure> {
        let mut closed = Ok(());
        for slot in 0..self.slots.len() {
            let (turn, reason) = (self.turn(slot).await, reason.to_owned());
            if turn.1.is_none() {
                continue;
            }
            let close = self.call_in(turn, Subject::new(Hooks::empty(), visit), |exports, store| {
                Box::pin(async move { exports.lifecycle.call_close(store, &reason).await })
            });
            closed = closed.and(close.await);
            self.turn(slot).await.1.take();
        }
        closed
    }

    fn busy(&self) -> Duration {
        Duration::from_nanos(self.slots.iter().map(|slot| slot.busy_nanos.load(Relaxed)).sum())
    }
}
