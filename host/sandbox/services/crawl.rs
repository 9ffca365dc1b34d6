//! Output, settings, counters and control of the running crawl.

use url::Url;
use wasmtime::Result;
use wasmtime::component::Resource;

use super::super::bindings::{crawl, http};
use super::super::state::{Answer, State};
use super::{duration, json, or_tell_guest, urls};
use crate::config::table::network;
use crate::engine::Ending;
use crate::middleware::Hooks;
use crate::model::{Change, Item, Request, host_key, printable, secrets, shortened};

/// The frontier remembers each host that it is told of.
const MAX_PAUSED_HOSTS: usize = 10_000;
const MAX_STAT_SIZE: usize = 4 << 10;

/// Hooks whose output passes no pipeline.
const WITHOUT_ITEMS: Hooks = Hooks::PROCESS_REQUEST
    .union(Hooks::PROCESS_RESPONSE)
    .union(Hooks::PROCESS_EXCEPTION)
    .union(Hooks::PROCESS_ITEM);

/// What an item counts as in a plugin's output.
pub fn item_weight(json: &str) -> usize {
    json.len() + 2 * size_of::<Item>()
}

impl State {
    /// Takes a request that leaves the call, and charges it to the call's output.
    pub(in super::super) fn take_output_request(
        &mut self,
        handle: Resource<http::Request>,
    ) -> Result<Request> {
        let request = self.take_request(handle)?;
        self.put_out(self.weigh(&request)?)?;
        Ok(request)
    }

    pub(super) fn add_output_request(&mut self, request: Request) -> Result<()> {
        wasmtime::ensure!(!self.call.hook.is_empty(), "it scheduled a request outside a hook");
        self.put_out(self.weigh(&request)?)?;
        self.visit.output.requests.push(request);
        Ok(())
    }

    fn may_pause(&self, url: &Url) -> bool {
        let (host, mut paused) = (host_key(url), self.plugin.paused.lock());
        if host == host_key(self.visit.request.url()) || paused.contains(host) {
            return true;
        }
        if paused.len() == MAX_PAUSED_HOSTS {
            self.plugin.warn_once("it has paused as many hosts as a plugin may; further ones are ignored");
            return false;
        }
        paused.insert(host.into())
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
        self.put_out(item_weight(&json))?;
        let item = or_tell_guest!(self.read_item(json)?);
        self.visit.output.items.push(item);
        Ok(Ok(()))
    }

    fn setting(&mut self, name: String) -> Result<Option<String>> {
        self.check_time()?;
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
        self.check_time()?;
        Ok(urls::web_url(&url, None).is_ok_and(|url| self.plugin.context.scope.covers(&url)))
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
        or_tell_guest!(json::check(&json));
        self.change_counter(&name, Change::Set(json)).map(Ok)
    }

    fn stat(&mut self, name: String) -> Result<Option<String>> {
        self.check_time()?;
        let name = secrets::masked(&name);
        let mut value = self.plugin.context.frontier.stat(&name);
        for (_, change) in self.visit.commit.counts.0.iter().filter(|(changed, _)| *changed == *name) {
            change.apply(value.get_or_insert_default());
        }
        Ok(value.map(|value| value.to_string()))
    }

    fn stats(&mut self) -> Result<String> {
        let mut stats = self.plugin.context.frontier.stats();
        stats.apply(&self.visit.commit.counts);
        Ok(serde_json::to_string(&stats.sorted())?)
    }

    async fn pause_host(&mut self, url: String, seconds: f64) -> Result<()> {
        wasmtime::ensure!(!self.call.hook.is_empty(), "it paused a host outside a hook");
        self.check_time()?;
        if let Some(url) = urls::web_url(&url, None).ok().filter(|url| self.may_pause(url)) {
            let (deadline, context) = (self.deadline.clone(), self.plugin.context.clone());
            deadline.stopped_for(context.hosts.pause(&url, duration(seconds))).await;
        }
        Ok(())
    }

    fn stop(&mut self, reason: String) -> Result<()> {
        self.check_admitted()?;
        let control = &self.plugin.context.control;
        if !control.is_ending() {
            let reason = printable(&shortened(&reason)).into_owned();
            tracing::info!(plugin = self.plugin.name.as_str(), "it stops the crawl: {reason}");
            control.end(Ending::Stopped(reason));
        }
        Ok(())
    }
}
