//! The HTTP clients: one for each reach and one for each proxy, so that no connection serves two of them.

use std::sync::Arc;
use std::time::Duration;

use foldhash::HashMap;
use parking_lot::Mutex;
use reqwest::{Client, ClientBuilder, Proxy};
use url::Url;

use super::gate::Reach;
use super::resolver::{Names, Resolver};
use super::tls;
use crate::Result;
use crate::config::Settings;
use crate::config::table::network;
use crate::error::Explain;

const MAX_HEADERS: usize = 2000;
/// What browsers allow.
const MAX_HEADER_BYTES: u32 = 256 << 10;
const MAX_PROXIES: usize = 1024;
/// Short, so that a crawl of many hosts does not pile up sockets.
const IDLE_LIFETIME: Duration = Duration::from_secs(15);

pub(super) struct Clients {
    recipe: Recipe,
    anywhere: Client,
    public: Client,
    by_proxy: Mutex<HashMap<Url, Client>>,
}

struct Recipe {
    tls: rustls::ClientConfig,
    names: Arc<Names>,
    connect_timeout: Duration,
}

impl Recipe {
    fn builder(&self, reach: Reach) -> ClientBuilder {
        Client::builder()
            .tls_backend_preconfigured(self.tls.clone())
            .dns_resolver(Resolver(self.names.clone(), reach))
            .connect_timeout(self.connect_timeout)
            .pool_idle_timeout(IDLE_LIFETIME)
            .redirect(reqwest::redirect::Policy::none())
            .retry(reqwest::retry::never())
            .referer(false)
            .no_decompression()
            .no_proxy()
            .http1_title_case_headers()
            .http1_allow_obsolete_multiline_headers_in_responses(true)
            .http1_allow_spaces_after_header_name_in_responses(true)
            .http1_ignore_invalid_headers_in_responses(true)
            .http1_max_headers(MAX_HEADERS)
            .http2_max_header_list_size(MAX_HEADER_BYTES)
            // All requests to a host share one connection, so a dead one must be found out.
            .http2_keep_alive_interval(Duration::from_secs(20))
    }
}

impl Clients {
    pub(super) fn new(settings: &Settings, names: Arc<Names>) -> Result<Self> {
        let connect_timeout = settings.get(&network::CONNECT_TIMEOUT).duration();
        let recipe = Recipe { tls: tls::client_config(settings)?, names, connect_timeout };
        let direct =
            |reach| recipe.builder(reach).build().or_failed(|| "cannot set up the HTTP client".into());
        Ok(Self {
            anywhere: direct(Reach::Anywhere)?,
            public: direct(Reach::Public)?,
            by_proxy: Mutex::default(),
            recipe,
        })
    }

    pub(super) fn direct(&self, reach: Reach) -> &Client {
        match reach {
            Reach::Anywhere => &self.anywhere,
            Reach::Public => &self.public,
        }
    }

    pub(super) fn through(&self, proxy: &Url) -> reqwest::Result<Client> {
        let mut clients = self.by_proxy.lock();
        if let Some(client) = clients.get(proxy) {
            return Ok(client.clone());
        }
        if clients.len() >= MAX_PROXIES {
            clients.retain(|_, _| fastrand::bool());
        }
        let client = self.recipe.builder(Reach::Anywhere).proxy(Proxy::all(proxy.clone())?).build()?;
        clients.insert(proxy.clone(), client.clone());
        Ok(client)
    }
}
