//! Connections to Redis, for jobs, dedupe sets and feeds alike. They block, so each is used off the runtime.

use std::fmt;
use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

use redis::{Client, Cmd, Connection, FromRedisValue, IntoConnectionInfo, RedisError, RedisResult};

use crate::config::table::job;
use crate::config::{Key, Settings};
use crate::error::Explain;
use crate::{Error, Result};

const CONNECT_TIME: Duration = Duration::from_secs(5);
const ANSWER_TIME: Duration = Duration::from_secs(20);
const RETRY_INTERVAL: Duration = Duration::from_millis(100);

/// How to get into any Redis, and the keys there that other programs use too.
#[derive(Clone)]
pub struct RedisAccess {
    /// What all keys start with, unless they were given.
    pub name: String,
    pub seen_key: String,
    pub items_key: String,
    pub start_key: String,
    password: Option<String>,
    authorities: Option<PathBuf>,
    max_outage: Duration,
}

impl RedisAccess {
    pub fn new(settings: &Settings, default_name: &str) -> Self {
        let name = settings.get(&job::NAME).unwrap_or_else(|| default_name.into());
        // The placeholders are those that scrapy-redis has in these settings.
        let key = |key: &Key<Option<String>>, ending: &str| match settings.get(key) {
            Some(given) => given.replace("%(spider)s", &name).replace("%(name)s", &name),
            None => format!("{name}:{ending}"),
        };
        Self {
            seen_key: key(&job::SEEN_KEY, "dupefilter"),
            items_key: key(&job::ITEMS_KEY, "items"),
            start_key: key(&job::START_KEY, "start_urls"),
            name,
            password: settings.get(&job::REDIS_PASSWORD),
            authorities: settings.get(&job::REDIS_CA),
            max_outage: settings.get(&job::REDIS_OUTAGE).duration(),
        }
    }

    /// Reads a URL, which no message may quote.
    pub fn server(&self, url: &str) -> Result<RedisServer> {
        let wrong =
            || Error::Usage("a Redis URL has the form redis://[[USER]:PASSWORD@]HOST[:PORT][/DB]".into());
        let mut info = url.trim().into_connection_info().map_err(|_| wrong())?;
        let login = info.redis_settings().clone();
        if let (None, Some(password)) = (login.password(), &self.password) {
            info = info.set_redis_settings(login.clone().set_password(password));
        }
        let shown = format!("Redis at {}/{}", info.addr(), login.db());
        let client = match self
            .authorities
            .as_ref()
            .filter(|_| matches!(info.addr(), redis::ConnectionAddr::TcpTls { .. }))
        {
            Some(path) => {
                let pem = std::fs::read(path).or_usage(|| format!("redis.ca-file {}", path.display()))?;
                Client::build_with_tls(
                    info,
                    redis::TlsCertificates { client_tls: None, root_cert: Some(pem) },
                )
            }
            None => Client::open(info),
        };
        Ok(RedisServer { client: client.or_usage(|| shown.clone())?, shown, max_outage: self.max_outage })
    }
}

/// One database of one Redis. It shows without its password.
#[derive(Clone)]
pub struct RedisServer {
    client: Client,
    shown: String,
    max_outage: Duration,
}

impl fmt::Display for RedisServer {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.shown)
    }
}

impl RedisServer {
    pub fn is_url(text: &str) -> bool {
        let schemes = ["redis", "rediss", "valkey", "valkeys", "redis+unix", "valkey+unix"];
        text.trim()
            .split_once("://")
            .is_some_and(|(scheme, _)| schemes.contains(&&*scheme.to_ascii_lowercase()))
    }

    /// Fails at once if the server is not there, or may evict keys.
    pub fn connect(&self) -> Result<RedisLink> {
        let connection = Some(self.dial().map_err(|cause| self.explain(&cause))?);
        let mut link = RedisLink { server: self.clone(), connection, is_impatient: Arc::default() };
        let memory =
            link.run(|connection, _| match redis::cmd("INFO").arg("memory").query::<String>(connection) {
                // Some hosted servers keep this to themselves.
                Err(error) if matches!(error.code(), Some("NOPERM" | "ERR")) => Ok(String::new()),
                other => other,
            })?;
        // The volatile policies evict only keys that expire, and ours never do.
        let policy = memory.lines().find_map(|line| line.strip_prefix("maxmemory_policy:"));
        match policy.filter(|policy| policy.starts_with("allkeys")) {
            Some(policy) => Err(Error::Usage(format!(
                "{self} may evict keys (its maxmemory-policy is {policy}), which would lose work; set it to noeviction"
            ))),
            None => Ok(link),
        }
    }

    fn dial(&self) -> RedisResult<Connection> {
        let connection = self.client.get_connection_with_timeout(CONNECT_TIME)?;
        connection.set_read_timeout(Some(ANSWER_TIME))?;
        connection.set_write_timeout(Some(ANSWER_TIME))?;
        Ok(connection)
    }

    fn explain(&self, cause: &RedisError) -> Error {
        let needs_password =
            cause.code() == Some("NOAUTH") || cause.kind() == redis::ErrorKind::AuthenticationFailed;
        let cure =
            if needs_password { "; give the right password in the URL or as redis.password" } else { "" };
        Error::Failed(format!("{self}: {}{cure}", crate::model::printable(&cause.to_string())))
    }
}

/// A connection that rides out a restart of its server.
pub struct RedisLink {
    pub server: RedisServer,
    connection: Option<Connection>,
    /// Once set, an outage is not waited out.
    pub is_impatient: Arc<AtomicBool>,
}

impl RedisLink {
    pub fn query<T: FromRedisValue>(&mut self, command: &Cmd) -> Result<T> {
        self.run(|connection, _| command.query(connection))
    }

    /// Whether a URL leads to this same database, perhaps by another name.
    pub fn is_same_database(&mut self, other: &RedisServer) -> Result<bool> {
        let database = |server: &RedisServer| server.client.get_connection_info().redis_settings().db();
        let run_id = |link: &mut Self| {
            let info: String = link.query(redis::cmd("INFO").arg("server")).ok()?;
            info.lines().find(|line| line.starts_with("run_id:")).map(String::from)
        };
        if self.server.shown == other.shown || database(&self.server) != database(other) {
            return Ok(self.server.shown == other.shown);
        }
        let theirs = run_id(&mut other.connect()?);
        Ok(theirs.is_some() && theirs == run_id(self))
    }

    /// Repeats a call until it is answered. The call is told whether an earlier try may have been carried out.
    pub fn run<T>(&mut self, mut call: impl FnMut(&mut Connection, bool) -> RedisResult<T>) -> Result<T> {
        let mut away_since: Option<Instant> = None;
        loop {
            let connection = self.connection.take().map_or_else(|| self.server.dial(), Ok);
            let cause =
                match connection.and_then(|new| call(self.connection.insert(new), away_since.is_some())) {
                    Ok(answer) => {
                        away_since.inspect(|_| tracing::info!("{} is back", self.server));
                        return Ok(answer);
                    }
                    Err(cause) => cause,
                };
            self.connection = None;
            let is_passing = cause.is_io_error()
                || cause.is_connection_dropped()
                || matches!(cause.code(), Some("LOADING" | "BUSY" | "READONLY" | "MASTERDOWN" | "TRYAGAIN"));
            let is_too_long = away_since.is_some_and(|since| {
                since.elapsed() > self.server.max_outage || self.is_impatient.load(Ordering::Relaxed)
            });
            if !is_passing || is_too_long {
                return Err(self.server.explain(&cause));
            }
            if away_since.is_some() {
                std::thread::sleep(RETRY_INTERVAL);
            }
            away_since.get_or_insert_with(|| {
                tracing::warn!("{}; waiting for it to come back", self.server.explain(&cause));
                Instant::now()
            });
        }
    }
}
