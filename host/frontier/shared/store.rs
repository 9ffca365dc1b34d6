//! A job's keys and scripts in Redis, and the arguments that those take.

use std::sync::LazyLock;

use redis::{Arg, Cmd, Connection, FromRedisValue, RedisResult, Script};

use crate::Result;
use crate::frontier::stored;
use crate::job::{Record, RedisLink};
use crate::model::{Fingerprint, Request, Stats, host_key};

/// What stands between a job's name and the names of its own keys.
pub const INFIX: &str = ":crawlbox:";

pub struct Lua {
    source: &'static str,
    hash: LazyLock<String>,
}

macro_rules! lua {
    ($file:literal) => {{
        const SOURCE: &str = concat!(include_str!("job.lua"), include_str!($file));
        Lua { source: SOURCE, hash: LazyLock::new(|| Script::new(SOURCE).get_hash().into()) }
    }};
}

pub static EXCHANGE: Lua = lua!("exchange.lua");
static ACTIONS: Lua = lua!("actions.lua");

impl Lua {
    pub fn call(&self, prefix: &str) -> Cmd {
        let mut call = redis::cmd("EVALSHA");
        call.arg(&*self.hash).arg(0).arg(prefix);
        call
    }

    pub fn run<T: FromRedisValue>(&self, call: &Cmd, connection: &mut Connection) -> RedisResult<T> {
        match call.query(connection) {
            Err(error) if error.code() == Some("NOSCRIPT") => {
                redis::cmd("SCRIPT").arg("LOAD").arg(self.source).exec(connection)?;
                call.query(connection)
            }
            other => other,
        }
    }
}

/// How a job stands.
pub struct Overview {
    pub is_finished: bool,
    pub workers: u64,
    pub unfinished: u64,
    pub failed: u64,
    /// When a worker was last heard, and the milliseconds within which a live one will be heard again.
    pub last_heard: u64,
    pub heard_again_in: u64,
    pub was_made_fresh: bool,
}

/// One job in one Redis.
pub struct Store {
    pub link: RedisLink,
    pub prefix: String,
    /// What messages call the job.
    pub name: String,
    /// That of its record, once that is known.
    pub id: String,
}

impl Store {
    pub fn new(link: RedisLink, name: &str) -> Self {
        Self {
            name: format!("the job {name} in {}", link.server),
            link,
            prefix: format!("{name}{INFIX}"),
            id: String::new(),
        }
    }

    /// A command on one of the job's own keys.
    pub fn command(&self, name: &str, key: &str) -> Cmd {
        let mut command = redis::cmd(name);
        command.arg(format!("{}{key}", self.prefix));
        command
    }

    /// Runs a function of actions.lua.
    pub fn act<T: FromRedisValue>(
        &mut self,
        action: &str,
        arguments: impl for<'a> FnOnce(&'a mut Cmd, &str) -> &'a mut Cmd,
    ) -> Result<T> {
        let mut call = ACTIONS.call(&self.prefix);
        arguments(call.arg(action), &self.id);
        self.link.run(|connection, _| ACTIONS.run(&call, connection))
    }

    pub fn record(&mut self) -> Result<Option<Record>> {
        let json: Option<Vec<u8>> = self.link.query(&self.command("GET", "record"))?;
        json.map(|json| Record::parse(&json, &self.name)).transpose()
    }

    pub fn field(&mut self, name: &str) -> Result<Option<String>> {
        self.link.query(self.command("HGET", "job").arg(name))
    }

    pub fn overview(&mut self) -> Result<Overview> {
        let (is_finished, workers, unfinished, failed, last_heard, heard_again_in, was_made_fresh) =
            self.act("status", |call, _| call)?;
        Ok(Overview { is_finished, workers, unfinished, failed, last_heard, heard_again_in, was_made_fresh })
    }

    pub fn stats(&mut self) -> Result<Stats> {
        let mut stats = Stats::default();
        update(&mut stats, self.link.query(&self.command("HGETALL", "stats"))?);
        Ok(stats)
    }

    /// Up to `limit` keys of a space, as [`crate::frontier::Frontier::keys`] gives them.
    pub fn keys(
        &mut self,
        space: &str,
        prefix: &str,
        after: Option<&str>,
        limit: usize,
    ) -> Result<Vec<String>> {
        let from = match after.filter(|after| *after >= prefix) {
            Some(after) => format!("({space}\0{after}"),
            None => format!("[{space}\0{prefix}"),
        };
        // No UTF-8 has this byte.
        let to = [format!("({space}\0{prefix}").as_bytes(), b"\xff"].concat();
        let mut command = self.command("ZRANGEBYLEX", "keys");
        let keys: Vec<String> = self
            .link
            .query(command.arg(from).arg(to).arg("LIMIT").arg(0).arg(limit.min(i64::MAX as usize)))?;
        Ok(keys.iter().filter_map(|key| Some(key.split_once('\0')?.1.into())).collect())
    }

    pub fn values(&mut self, space: &str, keys: &[String]) -> Result<Vec<Option<Vec<u8>>>> {
        let keys: Vec<_> = keys.iter().map(|key| format!("{space}\0{key}")).collect();
        self.link.query(self.command("HMGET", "values").arg(keys))
    }
}

/// Takes in counters, whose values are JSON.
pub fn update(stats: &mut Stats, counters: Vec<(String, String)>) {
    for (name, json) in counters {
        stats.set(&name, serde_json::from_str::<serde_json::Value>(&json).unwrap_or_default());
    }
}

pub fn hex(mark: Option<Fingerprint>) -> String {
    mark.map_or(String::new(), |mark| data_encoding::HEXLOWER.encode(&mark.0))
}

/// The five arguments that `enqueue` reads.
pub fn push_request(arguments: &mut Cmd, request: &Request, mark: Option<Fingerprint>) -> Result<()> {
    let (delay, bytes) =
        (request.delay.as_millis().min(u32::MAX.into()) as u64, stored::encode(request, Vec::new())?);
    arguments.arg(hex(mark)).arg(host_key(request.url())).arg(request.priority).arg(delay).arg(bytes);
    Ok(())
}

pub fn push_all(arguments: &mut Cmd, more: &Cmd) {
    for argument in more.args_iter() {
        if let Arg::Simple(bytes) = argument {
            arguments.arg(bytes);
        }
    }
}
