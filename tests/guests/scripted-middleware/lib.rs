//! A plugin for tests that fills the roles and does the things that its config names.
//!
//! Each hook logs `HOOK PATH`, so that a test can read the order of the calls. `rules` maps such a line to
//! an action.

use std::collections::BTreeMap;

use crawlbox_sdk::prelude::*;

#[derive(Deserialize, Default)]
#[serde(default)]
struct Scripted {
    downloader: Option<i32>,
    spider_middleware: Option<i32>,
    pipeline: Option<i32>,
    rules: BTreeMap<String, String>,
}

impl Plugin for Scripted {
    fn open(&mut self) -> Result {
        if self.spider_middleware.or(self.pipeline).is_none() {
            self.downloader.get_or_insert(543);
        }
        Ok(())
    }

    fn close(&mut self, reason: &str) -> Result {
        info!("close {reason}");
        Ok(())
    }
}

impl Scripted {
    /// Logs the call and gives its action as a verb and an argument. `error` and `panic` work in every hook.
    fn action(&self, hook: &str, url: &str) -> Result<(&str, &str)> {
        let call = format!("{hook} {}", urls::split(url)?.path);
        info!("{call}");
        let action = self.rules.get(&call).map_or("", String::as_str);
        match action {
            "error" => bail!("scripted error"),
            "panic" => panic!("scripted panic"),
            _ => Ok(action.split_once(' ').unwrap_or((action, ""))),
        }
    }

    fn verdict(&self, hook: &str, request: &Request) -> Result<Verdict> {
        Ok(match self.action(hook, &request.url())? {
            ("respond", title) => {
                Verdict::Respond(Response::new(200, "text/html", format!("<title>{title}"))?)
            }
            ("reschedule", url) => Verdict::Reschedule(request.derive(url)?),
            ("discard", _) => Verdict::Discard("scripted discard".into()),
            ("header", header) => {
                let (name, value) = header.split_once(' ').unwrap_or((header, ""));
                request.set_header(name, value)?;
                Verdict::Proceed
            }
            ("show", name) => {
                info!("{name} is {:?}", request.header(name).or_else(|| request.meta(name)));
                Verdict::Proceed
            }
            _ => Verdict::Proceed,
        })
    }
}

fn part_at(order: Option<i32>) -> Part {
    Part::at(order.unwrap_or(0)).when(order.is_some())
}

impl DownloaderMiddleware for Scripted {
    fn part(&self) -> Part {
        part_at(self.downloader)
    }

    fn process_request(&mut self, request: &Request) -> Result<Verdict> {
        self.verdict("request", request)
    }

    fn process_response(&mut self, response: &Response) -> Result<Verdict> {
        self.verdict("response", &response.request())
    }

    fn process_exception(&mut self, failure: &Failure) -> Result<Verdict> {
        self.verdict("exception", &failure.request())
    }
}

impl SpiderMiddleware for Scripted {
    fn part(&self) -> Part {
        part_at(self.spider_middleware)
    }

    fn process_start_requests(&mut self, requests: &mut Vec<Request>) -> Result {
        for request in std::mem::take(requests) {
            if self.action("start", &request.url())?.0 != "discard" {
                requests.push(request);
            }
        }
        Ok(())
    }

    fn process_spider_input(&mut self, response: &Response) -> Result<Option<String>> {
        Ok((self.action("input", &response.url())?.0 == "reject").then(|| "scripted rejection".into()))
    }

    fn process_spider_output(
        &mut self,
        origin: &Request,
        _: Option<&Response>,
        output: &mut Output,
    ) -> Result {
        match self.action("output", &origin.url())? {
            ("discard", _) => output.requests.clear(),
            ("schedule", url) => output.requests.push(origin.derive(url)?),
            _ => {}
        }
        Ok(())
    }

    fn process_spider_exception(&mut self, failure: &Failure) -> Result<bool> {
        let url = failure.request().url();
        let handles = self.action("spider-exception", &url)?.0 == "handle";
        if handles {
            emit(json!({"url": url, "handled": failure.kind()}))?;
        }
        Ok(handles)
    }
}

impl Pipeline for Scripted {
    fn part(&self) -> Part {
        part_at(self.pipeline)
    }

    fn process_item(&mut self, item: &mut Item) -> Result<ItemVerdict> {
        let url = item.get("url").and_then(Value::as_str).unwrap_or_default().to_owned();
        match self.action("item", &url)? {
            ("discard", _) => return Ok(ItemVerdict::Discard("scripted discard".into())),
            ("stamp", stamp) => drop(item.insert("stamp".into(), stamp.into())),
            _ => {}
        }
        Ok(ItemVerdict::Keep)
    }
}

plugin!(Scripted: DownloaderMiddleware + SpiderMiddleware + Pipeline);
