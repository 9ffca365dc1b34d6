//! `crawlbox job` for a job in Redis. All of it works while workers run.

use redis::Cmd;

use super::store::{self, INFIX, Store, hex};
use crate::config::Settings;
use crate::config::table::job;
use crate::frontier::{own_mark, stored};
use crate::job::{Job, Record, RedisAccess, RedisLink, Status};
use crate::model::{Request, printable};
use crate::{Error, Result};

const AT_ONCE: usize = 1000;

pub struct RedisJob {
    store: Store,
    record: Record,
}

impl RedisJob {
    /// Without a name, it is the only job in that Redis.
    pub fn open(url: &str, settings: &Settings) -> Result<Self> {
        let mut link = RedisAccess::new(settings, "").server(url)?.connect()?;
        let name = settings.get(&job::NAME).map_or_else(|| only_name(&mut link), Ok)?;
        let mut store = Store::new(link, &name);
        let record = store
            .record()?
            .ok_or_else(|| Error::Usage(format!("there is no job {name} in {}", store.link.server)))?;
        store.id = record.id.clone();
        Ok(Self { store, record })
    }

    /// Id, request and reason, in the order of the ids.
    fn all_failed(&mut self) -> Result<Vec<(String, Request, String)>> {
        let (mut all, mut cursor) = (std::collections::BTreeMap::<String, Vec<u8>>::new(), 0);
        loop {
            let mut scan = self.store.command("HSCAN", "failed");
            let (next, found): (u64, Vec<(String, Vec<u8>)>) =
                self.store.link.query(scan.arg(cursor).arg("COUNT").arg(AT_ONCE))?;
            all.extend(found);
            cursor = next;
            if cursor == 0 {
                break;
            }
        }
        let decode = |(id, failure): (String, Vec<u8>)| {
            let mut parts = failure.splitn(2, |byte| *byte == 0);
            let reason = String::from_utf8_lossy(parts.next().unwrap_or_default()).into_owned();
            Ok((id, stored::decode(parts.next().unwrap_or_default())?, reason))
        };
        all.into_iter().map(decode).collect()
    }

    /// Each request comes with the id that it failed under, or with none.
    fn queue(&mut self, requests: Vec<(String, Request)>) -> Result<u64> {
        let mut added = 0;
        for chunk in requests.chunks(AT_ONCE) {
            let mut arguments = Cmd::new();
            for (id, request) in chunk {
                store::push_request(
                    arguments.arg(id).arg(hex(own_mark(request))),
                    request,
                    request.mark_when_queued(),
                )?;
            }
            added += self.store.act::<u64>("add", |call, id| {
                store::push_all(call.arg(id), &arguments);
                call
            })?;
        }
        Ok(added)
    }
}

fn only_name(link: &mut RedisLink) -> Result<String> {
    let (ending, mut names, mut cursor) = (format!("{INFIX}record"), std::collections::BTreeSet::new(), 0);
    loop {
        let mut scan = redis::cmd("SCAN");
        let (next, keys): (u64, Vec<String>) =
            link.query(scan.arg(cursor).arg("MATCH").arg(format!("*{ending}")).arg("COUNT").arg(AT_ONCE))?;
        names.extend(keys.iter().filter_map(|key| key.strip_suffix(&ending)).map(String::from));
        cursor = next;
        if cursor == 0 {
            break;
        }
    }
    match &Vec::from_iter(names)[..] {
        [] => Err(Error::Usage(format!("there is no job in {}", link.server))),
        [name] => Ok(name.clone()),
        names => Err(Error::Usage(format!(
            "{} has several jobs; choose one with --job-name: {}",
            link.server,
            printable(&names.join(", "))
        ))),
    }
}

impl Job for RedisJob {
    fn status(&mut self) -> Result<Status> {
        let store::Overview { is_finished: finished, workers, unfinished: queued, failed, .. } =
            self.store.overview()?;
        Ok(Status { finished, workers, queued, failed, stats: self.store.stats()?, ..self.record.status() })
    }

    fn failed(&mut self, visit: &mut dyn FnMut(&Request, &str) -> Result<()>) -> Result<()> {
        self.all_failed()?.iter().try_for_each(|(_, request, reason)| visit(request, reason))
    }

    fn retry(&mut self) -> Result<u64> {
        let failed = self.all_failed()?;
        self.queue(failed.into_iter().map(|(id, request, _)| (id, stored::for_retry(request))).collect())
    }

    fn add(&mut self, urls: Vec<url::Url>) -> Result<u64> {
        let spider = self.record.status().spider;
        self.queue(urls.into_iter().map(|url| (String::new(), crate::job::seed(url, &spider))).collect())
    }
}
