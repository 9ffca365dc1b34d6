//! Gives each request the configured headers that it lacks.

use std::collections::BTreeMap;

use crawlbox_sdk::prelude::*;

#[derive(Deserialize)]
struct DefaultHeaders {
    headers: BTreeMap<String, String>,
    #[serde(skip)]
    plain: Vec<(String, String)>,
    #[serde(skip)]
    credentials: Vec<(String, String)>,
}

impl Plugin for DefaultHeaders {
    const STATELESS: bool = true;

    fn open(&mut self) -> Result {
        let trial = Request::get("http://trial.invalid/")?;
        for (name, value) in &self.headers {
            if trial.set_header(name, value).is_err() {
                bail!("DEFAULT_REQUEST_HEADERS: {name:?} or its value cannot stand in an HTTP header");
            }
            let name = name.to_ascii_lowercase();
            let is_credential = matches!(name.as_str(), "authorization" | "proxy-authorization" | "cookie");
            if is_credential { &mut self.credentials } else { &mut self.plain }.push((name, value.clone()));
        }
        Ok(())
    }
}

impl DownloaderMiddleware for DefaultHeaders {
    fn part(&self) -> Part {
        let part = Part::at(400).hooks(Hooks::PROCESS_REQUEST).when(!self.credentials.is_empty());
        self.plain.iter().fold(part, |part, (name, value)| part.default_header(name, value))
    }

    fn process_request(&mut self, request: &Request) -> Result<Verdict> {
        if !request.was_redirected_across_origins() && crawl::in_scope(&request.url()) {
            self.credentials.iter().try_for_each(|(name, value)| request.set_default_header(name, value))?;
        }
        Ok(Verdict::Proceed)
    }
}

plugin!(DefaultHeaders: DownloaderMiddleware);
