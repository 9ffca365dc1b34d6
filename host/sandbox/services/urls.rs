//! URL helpers.

use url::Url;

use super::super::bindings::urls::{self, UrlParts};
use super::super::state::{Answer, State};
use super::or_tell_guest;
use crate::model::{ReferrerPolicy, canonical_url, parse_web_url, shortened};

/// What browsers allow. Putting a query in order takes many times its length.
const MAX_LENGTH: usize = 2 << 20;

pub fn bounded(text: &str) -> Result<&str, String> {
    if text.len() > MAX_LENGTH {
        Err(format!("a URL may be at most {MAX_LENGTH} bytes long"))
    } else {
        Ok(text)
    }
}

pub fn web_url(text: &str, base: Option<&Url>) -> Result<Url, String> {
    parse_web_url(bounded(text)?, base)
}

fn parse(text: &str, base: Option<&Url>) -> Result<Url, String> {
    Url::options()
        .base_url(base)
        .parse(bounded(text)?)
        .map_err(|cause| format!("{:?} is not a URL: {cause}", shortened(text)))
}

impl urls::Host for State {
    fn split(&mut self, url: String) -> Answer<UrlParts> {
        Ok(parse(&url, None).map(|url| UrlParts {
            scheme: url.scheme().into(),
            host: url.host_str().unwrap_or_default().into(),
            port: url.port_or_known_default(),
            path: url.path().into(),
            query: url.query().map(String::from),
            fragment: url.fragment().map(String::from),
        }))
    }

    fn join(&mut self, base: String, href: String) -> Answer<String> {
        Ok(parse(&base, None).and_then(|base| parse(&href, Some(&base))).map(String::from))
    }

    fn canonical(&mut self, url: String) -> Answer<String> {
        Ok(parse(&url, None).map(|url| canonical_url(&url)))
    }

    fn referrer(&mut self, policy: String, source: String, target: String) -> Answer<Option<String>> {
        let unknown = || format!("{:?} is not a referrer policy", shortened(&policy));
        let policy = or_tell_guest!(ReferrerPolicy::parse(&policy).ok_or_else(unknown));
        Ok(Ok(policy.referrer(&or_tell_guest!(parse(&source, None)), &or_tell_guest!(parse(&target, None)))))
    }
}
