//! Output, settings, counters and control of the running crawl.

use wasmtime::Result;
use wasmtime::component::Resource;

use super::super::bindings::{crawl, http};
use super::super::state::{Answer, State};
use super::{checked_json, duration, or_tell_guest};
use crate::config::table::network;
use crate::engine::Ending;
use crate::frontier::counter;
use crate::middleware::Hooks;
use crate::model::{Change, Counts, Item, Name, Request, parse_web_url, printable, shortened};

const MAX_COUNTERS: usize = 10_000;
const MAX_COUNTER_NAME: usize = 256;
const MAX_STAT_SIZE: usize = 4 << 10;

/// Hooks whose output passes no pipeline.
const WITHOUT_ITEMS: Hooks = Hooks::PROCESS_REQUEST
    .union(Hooks::PROCESS_RESPONSE)
    .union(Hooks::PROCESS_EXCEPTION)
    .union(Hooks::PROCESS_ITEM);

/// Budgets and the exit code rest on these.
fn is_hosts_counter(name: &str) -> bool {
    [counter::PAGES, counter::ITEMS, counter::LOSSES].contains(&name)
        || ["downloader/", "scheduler/", "dupefilter/"].iter().any(|prefix| name.starts_with(prefix))
}

impl State {
    /// Takes a request that leaves the call, and charges it to the call's output.
    pub(in super::super) fn take_output_request(
        &mut self,
        handle: Resource<http::Request>,
    ) -> Result<Request> {
        let request = self.take_request(handle)?;
        self.put_out(request.weight() + request.url().as_str().len())?;
        Ok(request)
    }

    pub(super) fn add_output_request(&mut self, request: Request) -> Result<()> {
        wasmtime::ensure!(!self.call.hook.is_empty(), "it scheduled a request outside a hook");
        self.put_out(request.weight() + request.url().as_str().len())?;
        self.visit.output.requests.push(request);
        Ok(())
    }

    pub(in super::super) fn add_item(&mut self, json: String) -> Answer<()> {
        self.put_out(json.len() + 2 * size_of::<Item>())?;
        self.visit.output.items.push(or_tell_guest!(Item::from_json(json)));
        Ok(Ok(()))
    }

    fn change_counter(&mut self, name: &str, change: Change) -> Result<()> {
        if is_hosts_counter(name) || name.len() > MAX_COUNTER_NAME {
            self.plugin.warn_once("it cannot change the host's own counters, or one with a very long name");
            return Ok(());
        }
        let name = Name::new(name);
        let mut known = self.plugin.counters.lock();
        if !known.contains(&name) && (known.len() == MAX_COUNTERS || !known.insert(name.clone())) {
            self.plugin.warn_once("it has made as many counters as a plugin may; further ones are ignored");
            return Ok(());
        }
        drop(known);
        let value_size = if let Change::Set(json) = &change { json.len() } else { 0 };
        self.hold(2 * size_of::<(Name, Change)>() + name.len() + value_size)?;
        self.visit.commit.counts.0.push((name, change));
        Ok(())
    }

    fn own_counts(&self) -> &Counts {
        &self.visit.commit.counts
    }
}

impl crawl::Host for State {
    fn schedule(&mut self, handle: Resource<http::Request>) -> Result<()> {
        let request = self.take_request(handle)?;
        self.add_output_request(request)
    }

    fn emit(&mut self, json: String) -> Answer<()> {
        if self.call.hook.is_empty() || WITHOUT_ITEMS.contains(self.call.hook) {
            return Ok(Err("only the hooks of a spider or a spider middleware can emit items".into()));
        }
        self.add_item(json)
    }

    fn setting(&mut self, name: String) -> Result<Option<String>> {
        Ok(self
            .plugin
            .context
            .settings()
            .visible(&name, self.plugin.is_spider)
            .map(|value| value.to_string()))
    }

    fn operator_settings(&mut self) -> Result<Vec<String>> {
        let settings = self.plugin.context.settings();
        let shown =
            settings.operator_names().filter(|name| settings.visible(name, self.plugin.is_spider).is_some());
        Ok(shown.map(String::from).collect())
    }

    fn proxies(&mut self) -> Result<Vec<String>> {
        Ok(self.plugin.context.settings().get(&network::PROXIES).into_keys().collect())
    }

    fn in_scope(&mut self, url: String) -> Result<bool> {
        Ok(parse_web_url(&url, None).is_ok_and(|url| self.plugin.context.scope.covers(&url)))
    }

    fn count(&mut self, name: String, amount: i64) -> Result<()> {
        self.change_counter(&name, Change::Add(amount))
    }

    fn count_max(&mut self, name: String, value: i64) -> Result<()> {
        self.change_counter(&name, Change::Max(value))
    }

    fn set_stat(&mut self, name: String, json: String) -> Answer<()> {
        if json.len() > MAX_STAT_SIZE {
            return Ok(Err(format!("a stat may be at most {MAX_STAT_SIZE} bytes of JSON")));
        }
        or_tell_guest!(checked_json(&json));
        self.change_counter(&name, Change::Set(json)).map(Ok)
    }

    fn stat(&mut self, name: String) -> Result<Option<String>> {
        let mut value = self.plugin.context.frontier.stat(&name);
        for (_, change) in self.own_counts().0.iter().filter(|(changed, _)| *changed == name) {
            change.apply(value.get_or_insert_default());
        }
        Ok(value.map(|value| value.to_string()))
    }

    fn stats(&mut self) -> Result<String> {
        let mut stats = self.plugin.context.frontier.stats();
        stats.apply(self.own_counts());
        Ok(serde_json::to_string(&stats.sorted())?)
    }

    async fn pause_host(&mut self, url: String, seconds: f64) -> Result<()> {
        wasmtime::ensure!(!self.call.hook.is_empty(), "it paused a host outside a hook");
        if let Ok(url) = parse_web_url(&url, None) {
            // The frontier remembers each host that it is told of.
            self.hold(1024 + url.as_str().len())?;
            let (deadline, context) = (self.deadline.clone(), self.plugin.context.clone());
            deadline.stopped_for(context.hosts.pause(&url, duration(seconds))).await;
        }
        Ok(())
    }

    fn stop(&mut self, reason: String) -> Result<()> {
        self.plugin.context.control.end(Ending::Stopped(printable(&shortened(&reason)).into_owned()));
        Ok(())
    }
}
