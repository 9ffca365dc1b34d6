//! Requests, with the credentials that a plugin may not see hidden and the meta that it may not set refused.

use ::http::{HeaderName, Method};
use wasmtime::Result;
use wasmtime::component::Resource;

use super::super::bindings::http::{self, Dedupe, Header};
use super::super::handles::Object;
use super::super::state::{Answer, State};
use super::{duration, headers, json, or_tell_guest, urls};
use crate::config::table::{middleware, network};
use crate::middleware::Hooks;
use crate::model::{Cookie, Credential, Fingerprint, Request, RequestDetails, shortened};

type Handle = Resource<http::Request>;

const MAX_META_KEYS: usize = 1000;
const MAX_COOKIES: usize = 1000;
/// What a header, a cookie or a meta key takes besides its text.
const ENTRY_OVERHEAD: usize = 128;

impl State {
    fn may_see(&self, request: &Request, credential: Option<Credential>) -> bool {
        credential.is_none_or(|credential| {
            self.plugin.grants.credentials || request.owners.is(credential, &self.plugin.name)
        })
    }

    fn may_see_header(&self, request: &Request, name: &HeaderName) -> bool {
        match request.attempt.credentials.iter().find(|(held, ..)| held == name) {
            Some((.., owner)) => self.plugin.grants.credentials || owner.as_ref() == Some(&self.plugin.name),
            None => self.may_see(request, Credential::of_header(name)),
        }
    }

    fn own(&mut self, handle: &Handle, credential: Credential) -> Result<()> {
        let plugin = self.plugin.name.clone();
        self.request_mut(handle)?.owners.set(credential, Some(&plugin));
        Ok(())
    }

    fn put_header(&mut self, handle: &Handle, name: &str, value: Vec<u8>, mut replace: bool) -> Answer<()> {
        let growth = name.len() + value.len() + ENTRY_OVERHEAD;
        let (name, value) = or_tell_guest!(headers::parse(name, value));
        let Some(credential) = Credential::of_header(&name) else {
            return self.grow_request(handle, growth, |request| {
                headers::put(&mut request.headers, (name, value), replace)
            });
        };
        if self.call.hook == Hooks::PROCESS_REQUEST && matches!(self.handles.get(handle)?, Object::InHand) {
            let owner = Some(self.plugin.name.clone());
            return self
                .grow_request(handle, growth, |request| request.attempt.set_credential(name, value, owner))
                .map(Ok);
        }
        // Adding to another's values would make them this plugin's to read.
        replace |= !self.request(handle)?.owners.is(credential, &self.plugin.name);
        let put = |request: &mut Request| headers::put(&mut request.headers, (name, value), replace);
        or_tell_guest!(self.grow_request(handle, growth, put)?);
        self.own(handle, credential).map(Ok)
    }

    /// The value that a guarded meta key may take, or `None` to leave it as it is.
    fn guard_meta(&self, key: &str, json: String) -> Result<Option<String>, String> {
        let (plugin, grants) = (&self.plugin, &self.plugin.grants);
        match key {
            "dont_obey_robotstxt" if !grants.robots && json != "false" => {
                plugin.warn_once("dont_obey_robotstxt is ignored without the robots grant");
                Ok(None)
            }
            "download_maxsize" | "download_timeout" if !grants.limits => {
                let settings = plugin.context.settings();
                let most = match key {
                    "download_maxsize" => settings.get(&network::MAX_SIZE) as f64,
                    _ => settings.get(&middleware::DOWNLOAD_TIMEOUT).0,
                };
                let is_within = most == 0.0
                    || serde_json::from_str(&json).is_ok_and(|wanted: f64| wanted > 0.0 && wanted <= most);
                if !is_within {
                    plugin.warn_once(
                        "download_maxsize and download_timeout cannot be raised without the limits grant",
                    );
                }
                Ok(is_within.then_some(json))
            }
            "proxy" if !grants.proxy && json != "null" => {
                let name = serde_json::from_str::<String>(&json).unwrap_or_default();
                let is_named = plugin.context.settings().get(&network::PROXIES).contains_key(&name);
                let refusal = "the meta key proxy must name one of the operator's proxies; any other needs the proxy grant";
                if is_named { Ok(Some(json)) } else { Err(refusal.into()) }
            }
            _ => Ok(Some(json)),
        }
    }

    /// Whether a key holds a proxy that took a grant to choose, and that this plugin may not take away.
    fn keeps_proxy(&self, handle: &Handle, key: &str) -> Result<bool> {
        if key != "proxy" || self.plugin.grants.proxy {
            return Ok(false);
        }
        Ok(self.request(handle)?.meta.json(key).is_some_and(|json| Credential::of_meta(key, json).is_some()))
    }

    fn visible_meta<'a>(&'a self, request: &'a Request) -> impl Iterator<Item = (&'a str, &'a str)> {
        request.meta.iter().filter(|(key, json)| self.may_see(request, Credential::of_meta(key, json)))
    }

    pub(super) fn new_request(&mut self, url: Result<url::Url, String>) -> Answer<Handle> {
        let request =
            Request::with_details(or_tell_guest!(url), RequestDetails::default(), Some(&self.plugin.name));
        self.add_request(request).map(Ok)
    }
}

impl http::HostRequest for State {
    fn create(&mut self, url: String) -> Answer<Handle> {
        self.check_time()?;
        self.new_request(urls::web_url(&url, None))
    }

    fn copy(&mut self, handle: Handle) -> Result<Handle> {
        self.add_request(self.request(&handle)?.copy())
    }

    fn derive(&mut self, handle: Handle, url: String) -> Answer<Handle> {
        let request = self.request(&handle)?;
        let url = or_tell_guest!(urls::web_url(&url, Some(request.url())));
        self.add_request(request.derive(url, Some(&self.plugin.name))).map(Ok)
    }

    fn url(&mut self, handle: Handle) -> Result<String> {
        Ok(self.request(&handle)?.url().as_str().into())
    }

    fn method(&mut self, handle: Handle) -> Result<String> {
        Ok(self.request(&handle)?.method.as_str().into())
    }

    fn set_method(&mut self, handle: Handle, method: String) -> Answer<()> {
        let parsed =
            (method.len() <= 64).then(|| Method::from_bytes(method.to_ascii_uppercase().as_bytes()).ok());
        let parsed = parsed.flatten();
        let parsed =
            or_tell_guest!(parsed.ok_or_else(|| format!("{:?} is not an HTTP method", shortened(&method))));
        self.request_mut(&handle)?.method = parsed;
        Ok(Ok(()))
    }

    fn header(&mut self, handle: Handle, name: String) -> Result<Option<Vec<u8>>> {
        let request = self.request(&handle)?;
        let name = headers::name(&name).filter(|name| self.may_see_header(request, name));
        Ok(name.and_then(|name| request.header(&name)).map(|value| value.as_bytes().into()))
    }

    fn headers(&mut self, handle: Handle) -> Result<Vec<Header>> {
        let request = self.request(&handle)?;
        Ok(headers::listed(
            request.sent_headers().iter().filter(|(name, _)| self.may_see_header(request, name)),
        ))
    }

    fn set_header(&mut self, handle: Handle, name: String, value: Vec<u8>) -> Answer<()> {
        self.put_header(&handle, &name, value, true)
    }

    fn add_header(&mut self, handle: Handle, name: String, value: Vec<u8>) -> Answer<()> {
        self.put_header(&handle, &name, value, false)
    }

    fn set_default_header(&mut self, handle: Handle, name: String, value: Vec<u8>) -> Answer<()> {
        let request = self.request(&handle)?;
        let is_present = headers::name(&name).is_some_and(|name| request.header(&name).is_some());
        if is_present { Ok(Ok(())) } else { self.put_header(&handle, &name, value, true) }
    }

    fn remove_header(&mut self, handle: Handle, name: String) -> Result<()> {
        let request = self.request_mut(&handle)?;
        if let Some(name) = headers::name(&name) {
            request.attempt.credentials.retain(|(held, ..)| *held != name);
            request.headers.remove(name);
        }
        Ok(())
    }

    fn body(&mut self, handle: Handle) -> Result<Vec<u8>> {
        Ok(self.request(&handle)?.body.to_vec())
    }

    fn set_body(&mut self, handle: Handle, body: Vec<u8>) -> Result<()> {
        self.grow_request(&handle, body.len(), |request| request.body = body.into())
    }

    fn cookies(&mut self, handle: Handle) -> Result<Vec<http::Cookie>> {
        let request = self.request(&handle)?;
        let visible =
            request.cookies.iter().filter(|_| self.may_see(request, Some(Credential::Cookies))).cloned();
        Ok(visible
            .map(|Cookie { name, value, domain, path }| http::Cookie { name, value, domain, path })
            .collect())
    }

    fn set_cookies(&mut self, handle: Handle, cookies: Vec<http::Cookie>) -> Result<()> {
        wasmtime::ensure!(cookies.len() <= MAX_COOKIES, "a request may bring at most {MAX_COOKIES} cookies");
        let texts = cookies.iter().flat_map(|cookie| {
            [&cookie.name, &cookie.value].into_iter().chain(&cookie.domain).chain(&cookie.path)
        });
        let growth = texts.map(String::len).sum::<usize>() + cookies.len() * ENTRY_OVERHEAD;
        let cookies = cookies.into_iter().map(|http::Cookie { name, value, domain, path }| Cookie {
            name,
            value,
            domain,
            path,
        });
        self.grow_request(&handle, growth, |request| request.cookies = cookies.collect())?;
        self.own(&handle, Credential::Cookies)
    }

    fn callback(&mut self, handle: Handle) -> Result<String> {
        Ok(self.request(&handle)?.callback.as_str().into())
    }

    fn set_callback(&mut self, handle: Handle, name: String) -> Result<()> {
        self.grow_request(&handle, name.len(), |request| request.callback = name.as_str().into())
    }

    fn errback(&mut self, handle: Handle) -> Result<String> {
        Ok(self.request(&handle)?.errback.as_str().into())
    }

    fn set_errback(&mut self, handle: Handle, name: String) -> Result<()> {
        self.grow_request(&handle, name.len(), |request| request.errback = name.as_str().into())
    }

    fn priority(&mut self, handle: Handle) -> Result<i32> {
        Ok(self.request(&handle)?.priority)
    }

    fn set_priority(&mut self, handle: Handle, priority: i32) -> Result<()> {
        self.request_mut(&handle).map(|request| request.priority = priority)
    }

    fn delay(&mut self, handle: Handle) -> Result<f64> {
        Ok(self.request(&handle)?.delay.as_secs_f64())
    }

    fn set_delay(&mut self, handle: Handle, seconds: f64) -> Result<()> {
        self.request_mut(&handle).map(|request| request.delay = duration(seconds))
    }

    fn timeout(&mut self, handle: Handle) -> Result<Option<f64>> {
        Ok(self.request(&handle)?.timeout.map(|timeout| timeout.as_secs_f64()))
    }

    fn set_timeout(&mut self, handle: Handle, seconds: f64) -> Result<()> {
        let most = self.limits().download_time;
        let timeout = if self.plugin.grants.limits || most.is_zero() {
            duration(seconds)
        } else {
            duration(seconds).min(most)
        };
        self.request_mut(&handle)
            .map(|request| request.timeout = Some(timeout).filter(|timeout| !timeout.is_zero()))
    }

    fn set_html_only(&mut self, handle: Handle, html_only: bool) -> Result<()> {
        self.request_mut(&handle).map(|request| request.html_only = html_only)
    }

    fn fingerprint(&mut self, handle: Handle) -> Result<String> {
        Ok(self.request(&handle)?.fingerprint().to_string())
    }

    fn dedupe(&mut self, handle: Handle) -> Result<Dedupe> {
        Ok(match self.request(&handle)?.dedupe {
            dedupe if dedupe.dont_filter => Dedupe::Never,
            dedupe if dedupe.not_this_once => Dedupe::NotThisOnce,
            dedupe if dedupe.on_arrival => Dedupe::OnArrival,
            _ => Dedupe::WhenQueued,
        })
    }

    fn set_dedupe(&mut self, handle: Handle, when: Dedupe) -> Result<()> {
        let dedupe = &mut self.request_mut(&handle)?.dedupe;
        match when {
            Dedupe::WhenQueued => *dedupe = Default::default(),
            Dedupe::Never => dedupe.dont_filter = true,
            Dedupe::NotThisOnce => dedupe.not_this_once = true,
            Dedupe::OnArrival => dedupe.on_arrival = true,
        }
        Ok(())
    }

    fn set_dedupe_key(&mut self, handle: Handle, key: String) -> Result<()> {
        let key = self.sized(key.len(), || Fingerprint::of_key(&key))?;
        self.request_mut(&handle).map(|request| request.dedupe_key = Some(key))
    }

    fn meta(&mut self, handle: Handle, key: String) -> Result<Option<String>> {
        let request = self.request(&handle)?;
        let json =
            request.meta.json(&key).filter(|json| self.may_see(request, Credential::of_meta(&key, json)));
        Ok(json.map(String::from))
    }

    fn all_meta(&mut self, handle: Handle) -> Result<String> {
        let entry = |(key, json): (&str, &str)| format!("{}:{json}", serde_json::Value::from(key));
        Ok(format!(
            "{{{}}}",
            self.visible_meta(self.request(&handle)?).map(entry).collect::<Vec<_>>().join(",")
        ))
    }

    fn set_meta(&mut self, handle: Handle, key: String, json: String) -> Answer<()> {
        let checked = self.sized(json.len(), || json::check(&json))?;
        or_tell_guest!(checked.map_err(|cause| format!("the meta key {} is {cause}", shortened(&key))));
        if json == "null" && self.keeps_proxy(&handle, &key)? {
            return Ok(Ok(()));
        }
        let Some(json) = or_tell_guest!(self.guard_meta(&key, json)) else { return Ok(Ok(())) };
        if self.request(&handle)?.meta.iter().len() >= MAX_META_KEYS {
            return Ok(Err(format!("a request may have at most {MAX_META_KEYS} meta keys")));
        }
        let growth = key.len() + json.len() + ENTRY_OVERHEAD;
        self.grow_request(&handle, growth, |request| request.meta.set_json(&key, json.trim_ascii()))?;
        Credential::of_meta(&key, &json).map_or(Ok(()), |credential| self.own(&handle, credential)).map(Ok)
    }

    fn remove_meta(&mut self, handle: Handle, key: String) -> Result<()> {
        if self.keeps_proxy(&handle, &key)? {
            return Ok(());
        }
        self.request_mut(&handle).map(|request| request.meta.remove(&key))
    }

    fn spider_data(&mut self, handle: Handle) -> Result<Vec<u8>> {
        let request = self.request(&handle)?;
        Ok(if self.plugin.is_spider { request.spider_data.to_vec() } else { Vec::new() })
    }

    fn set_spider_data(&mut self, handle: Handle, data: Vec<u8>) -> Result<()> {
        wasmtime::ensure!(self.plugin.is_spider, "only the spider may set a request's spider data");
        self.grow_request(&handle, data.len(), |request| request.spider_data = data.into())
    }

    fn drop(&mut self, handle: Handle) -> Result<()> {
        self.release(handle);
        Ok(())
    }
}
