//! A spider for tests that makes the requests that its config names, and follows every link one by one.

use std::collections::BTreeMap;

use crawlbox_sdk::Cookie;
use crawlbox_sdk::prelude::*;

#[derive(Deserialize, Default)]
#[serde(default)]
struct Scripted {
    /// The start requests, each a URL with options.
    requests: Vec<Planned>,
    /// What `start` emits.
    items: Vec<Value>,
    /// Goes into the name of one counter and the value of another.
    marker: String,
    settings: BTreeMap<String, Value>,
    domains: Vec<String>,
    /// What to schedule when the crawl is idle, one at a time.
    when_idle: Vec<String>,
    /// The paths whose `parse` ends in an error, or in a panic.
    error_at: Vec<String>,
    panic_at: Vec<String>,
    /// The meta keys that each item shows, together with its request's priority.
    report: Vec<String>,
}

#[derive(Deserialize, Default)]
#[serde(default)]
struct Planned {
    url: String,
    method: Option<String>,
    body: String,
    priority: i32,
    delay: f64,
    dont_filter: bool,
    key: Option<String>,
    errback: String,
    headers: BTreeMap<String, String>,
    meta: BTreeMap<String, Value>,
    cookies: BTreeMap<String, String>,
}

impl Plugin for Scripted {
    fn close(&mut self, reason: &str) -> Result {
        info!("close {reason}");
        Ok(())
    }
}

impl Spider for Scripted {
    fn setup(&self, setup: Setup) -> Result {
        setup.domains(&self.domains.iter().map(String::as_str).collect::<Vec<_>>());
        self.settings.iter().try_for_each(|(name, value)| setup.setting(name, value))
    }

    fn start(&mut self) -> Result<Start> {
        self.items.iter().try_for_each(emit)?;
        if !self.marker.is_empty() {
            let counter = format!("marked/{}", self.marker);
            crawl::count(&counter, 7);
            crawl::set_stat("marker", (&self.marker, crawl::stat::<i64>(&counter)))?;
        }
        for planned in &self.requests {
            let request = Request::get(&planned.url)?;
            request.set_method(planned.method.as_deref().unwrap_or("GET"))?;
            request.set_body(planned.body.as_bytes());
            request.set_priority(planned.priority);
            request.set_delay(planned.delay);
            request.set_errback(&planned.errback);
            if planned.dont_filter {
                request.set_dedupe(Dedupe::Never);
            }
            planned.key.iter().for_each(|key| request.set_dedupe_key(key));
            planned.headers.iter().try_for_each(|(name, value)| request.set_header(name, value))?;
            planned.meta.iter().try_for_each(|(key, value)| request.set_meta(key, value))?;
            let cookie = |(name, value)| Cookie { name, value, domain: None, path: None };
            request.set_cookies(&Vec::from_iter(planned.cookies.clone().into_iter().map(cookie)));
            request.schedule();
        }
        Ok(Start::Done)
    }

    fn parse(&mut self, page: &Response, _: &str) -> Result {
        let visits = store::get::<u32>("visits")?.unwrap_or(0) + 1;
        store::set("visits", visits)?;
        let title = page.css("title").get()?;
        let mut item = json!({"url": page.url(), "status": page.status(), "title": title, "visits": visits});
        for key in &self.report {
            item["priority"] = page.request().priority().into();
            item["meta"][key] = page.request().meta(key).unwrap_or_default();
        }
        emit(item)?;
        for href in page.css("a::attr(href)").all()? {
            page.follow(&href)?.schedule();
        }
        let path = urls::split(&page.url())?.path;
        assert!(!self.panic_at.contains(&path), "scripted panic");
        if self.error_at.contains(&path) {
            bail!("scripted error");
        }
        Ok(())
    }

    fn on_error(&mut self, failure: &Failure, errback: &str) -> Result {
        let status = failure.response().map(|response| response.status());
        emit(
            json!({"url": failure.request().url(), "errback": errback, "kind": failure.kind(), "status": status}),
        )
    }

    fn on_idle(&mut self) -> Result<bool> {
        if let Some(url) = self.when_idle.pop() {
            Request::get(&url)?.schedule();
        }
        Ok(false)
    }
}

plugin!(Scripted: Spider);
