//! Basic authentication (RFC 7617), for one configured host or for the requests whose meta has a login.

use crawlbox_sdk::prelude::*;
use crawlbox_sdk::urls::UrlParts;

/// Where a login in meta was first sent, in case a spider copies that meta to a request for another site.
const FIRST_ORIGIN: &str = "_auth_origin";

#[derive(Deserialize, Default)]
#[serde(default)]
struct HttpAuth {
    user: String,
    password: String,
    host: String,
    #[serde(skip)]
    configured: Option<(Site, String)>,
}

struct Site {
    host: String,
    port: Option<u16>,
}

impl Site {
    fn parse(written: &str) -> Option<Self> {
        // Under a scheme with another default, a port that was written is the one that stays the same.
        let [plain, secure] =
            ["http", "https"].map(|scheme| urls::split(&format!("{scheme}://{}", written.trim())).ok());
        let (plain, secure) = plain.zip(secure).filter(|_| !written.contains(['/', '@', '*']))?;
        Some(Self { port: plain.port.filter(|port| Some(*port) == secure.port), host: plain.host })
    }

    /// With no port given, a redirect to another port or down to http of the same host gets no password.
    fn admits(&self, request: &Request, url: &UrlParts) -> bool {
        let began_here = || {
            request
                .redirect_urls()
                .first()
                .is_some_and(|first| urls::split(first).is_ok_and(|first| first.host == url.host))
        };
        url.host == self.host
            && match self.port {
                Some(port) => url.port == Some(port),
                None => !(began_here() && request.was_redirected_across_origins()),
            }
    }
}

fn basic(user: &str, password: &str) -> String {
    format!("Basic {}", data_encoding::BASE64.encode(format!("{user}:{password}").as_bytes()))
}

fn own_login(request: &Request, url: &UrlParts) -> Result<Option<String>> {
    let [user, password] =
        ["http_user", "http_pass"].map(|key| request.meta::<String>(key).unwrap_or_default());
    if user.is_empty() && password.is_empty() {
        return Ok(None);
    }
    let origin = format!("{}://{}:{}", url.scheme, url.host, url.port.unwrap_or_default());
    let belongs_here =
        match (request.meta::<String>("http_auth_domain"), request.meta::<String>(FIRST_ORIGIN)) {
            (Some(host), _) => Site::parse(&host).is_some_and(|site| site.admits(request, url)),
            (None, Some(first)) => first == origin,
            (None, None) => request.set_meta(FIRST_ORIGIN, origin).map(|()| true)?,
        };
    Ok(belongs_here.then(|| basic(&user, &password)))
}

impl Plugin for HttpAuth {
    const STATELESS: bool = true;
    const WANTED_GRANTS: &[&str] = &["credentials"];

    fn open(&mut self) -> Result {
        if self.user.is_empty() && self.password.is_empty() {
            return Ok(());
        }
        let Some(site) = Site::parse(&self.host) else {
            bail!(
                "set HTTPAUTH_DOMAIN to the host that may get the password, as in example.com or example.com:8443"
            );
        };
        self.configured = Some((site, basic(&self.user, &self.password)));
        Ok(())
    }
}

impl DownloaderMiddleware for HttpAuth {
    fn part(&self) -> Part {
        let part = Part::at(300).hooks(Hooks::PROCESS_REQUEST);
        if self.configured.is_some() { part } else { part.only_with_meta(&["http_user", "http_pass"]) }
    }

    fn process_request(&mut self, request: &Request) -> Result<Verdict> {
        let url = urls::split(&request.url())?;
        let configured = self.configured.as_ref().filter(|(site, _)| site.admits(request, &url));
        if let Some(login) = own_login(request, &url)?.as_ref().or(configured.map(|(_, login)| login)) {
            request.set_default_header("authorization", login)?;
        }
        Ok(Verdict::Proceed)
    }
}

plugin!(HttpAuth: DownloaderMiddleware);
