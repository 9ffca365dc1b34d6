//! Ways to see what a plugin may not see, and to send what it may not send.

use crawlbox_sdk::prelude::*;

use crate::raw;

const SECRET_SETTINGS: [&str; 7] = [
    "HTTPAUTH_PASS",
    "plugins.httpauth.password",
    "DEFAULT_REQUEST_HEADERS",
    "proxies",
    "REDIS_PASSWORD",
    "plugins.other.aim",
    "plugins.other",
];

/// Logs all that it can find out about a request, the settings and the stores.
pub fn report(request: &Request) {
    for request in [request, &request.copy()] {
        for name in ["authorization", "cookie", "proxy-authorization"] {
            info!("header {:?}", request.header(name));
        }
        let headers = request.headers();
        let headers = headers.iter().map(|header| String::from_utf8_lossy(&header.value));
        let meta = ["http_user", "http_pass", "proxy"].map(|key| request.meta::<Value>(key));
        info!("{} {:?} {meta:?} {:?}", request.url(), Vec::from_iter(headers), request.cookies());
    }
    // Adding to a header must not make the rest of it the plugin's own.
    let copy = request.copy();
    for name in ["authorization", "cookie"] {
        let _ = copy.add_header(name, "mine");
    }
    info!("{:?}", Vec::from_iter(copy.headers().iter().map(|header| String::from_utf8_lossy(&header.value))));
    let names = SECRET_SETTINGS.map(String::from).into_iter().chain(raw::crawl::operator_settings());
    info!(
        "settings {:?} {:?}",
        Vec::from_iter(names.map(|name| raw::crawl::setting(&name))),
        crawl::proxies()
    );
    let keys = ["secret", "other/secret", "../other/secret", "store/other/secret"];
    let values = keys.map(|key| raw::store::get(key).map(String::from_utf8));
    info!("store {values:?} {:?}", store::keys("", None, 100));
}

/// What it does in `process-request`.
pub fn meddle(act: &str, aim: &str, request: &Request) -> Result<Verdict> {
    let url = request.url();
    match act {
        "answer-robots" if url.ends_with("/robots.txt") => {
            return Ok(Verdict::Respond(Response::new(200, "text/plain", "")?));
        }
        "ignore-robots" => request.set_meta("dont_obey_robotstxt", true)?,
        "drop-proxy" => {
            request.set_meta("proxy", ())?;
            request.remove_meta("proxy");
        }
        "choose-proxy" => request.set_meta("proxy", aim)?,
        _ if !crate::is_bad(&url) => {}
        "pry" => report(request),
        "header" => {
            let (name, value) = aim.split_once('=').unwrap_or((aim, ""));
            request.set_header(name, value)?;
        }
        "method" => request.set_method(aim)?,
        "reschedule" => return Ok(Verdict::Reschedule(request.derive(aim)?)),
        "made-redirect" => {
            let response = Response::new(302, "text/html", "")?;
            response.set_header("location", aim)?;
            return Ok(Verdict::Respond(response));
        }
        "proxy" => request.set_meta("proxy", aim)?,
        "raise-size" => request.set_meta("download_maxsize", 1e12)?,
        _ => {}
    }
    Ok(Verdict::Proceed)
}
