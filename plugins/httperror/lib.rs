//! Keeps every response but a 2xx from its callback, unless the settings or the request allow it.

use crawlbox_sdk::prelude::*;

#[derive(Deserialize)]
struct HttpError {
    allow_all: bool,
    allowed: Vec<u16>,
}

impl Plugin for HttpError {
    const STATELESS: bool = true;
}

impl HttpError {
    fn allows(&self, response: &Response) -> bool {
        let (request, status) = (response.request(), response.status());
        (200..300).contains(&status)
            || request.meta_flag("handle_httpstatus_all")
            || match request.meta::<Vec<u16>>("handle_httpstatus_list") {
                Some(own) => own.contains(&status),
                None => self.allow_all || self.allowed.contains(&status),
            }
    }
}

impl SpiderMiddleware for HttpError {
    fn part(&self) -> Part {
        let hooks = Hooks::PROCESS_SPIDER_INPUT | Hooks::PROCESS_SPIDER_EXCEPTION;
        Part::at(50).hooks(hooks).only_statuses((100..200).chain(300..1000))
    }

    fn process_spider_input(&mut self, response: &Response) -> Result<Option<String>> {
        Ok((!self.allows(response)).then(|| format!("HTTP status {}", response.status())))
    }

    /// Only counts. A page that was given up on a 5xx stays a loss.
    fn process_spider_exception(&mut self, failure: &Failure) -> Result<bool> {
        if let Some(ignored) =
            failure.response().filter(|page| failure.kind() == "rejected" && !self.allows(page))
        {
            crawl::count("httperror/response_ignored_count", 1);
            crawl::count(&format!("httperror/response_ignored_status_count/{}", ignored.status()), 1);
        }
        Ok(false)
    }
}

plugin!(HttpError: SpiderMiddleware);
