//! How a worker finds, makes and joins a job.

use std::time::Duration;

use super::driver::{Driver, Membership};
use super::store::Store;
use crate::feed::{Destination, Feeds};
use crate::frontier::{Order, Plan};
use crate::job::{Identity, Record, Wishes, say_finished};
use crate::{Error, Result};

const HEARTBEATS_PER_LEASE: u32 = 10;
const SHORTEST_LEASE: Duration = Duration::from_millis(100);

/// A job that has been looked at and not yet changed.
pub struct Opening {
    pub identity: Identity,
    pub wishes: Wishes,
    pub lease_time: Duration,
    /// The id of the job that was there, or nothing.
    pub found: String,
}

/// What a worker has from joining.
pub struct Joined {
    pub feeds: Feeds,
    /// The files that `-O` is to replace at the end.
    pub to_replace: Vec<String>,
    pub keeps_items: bool,
    pub round: u64,
    /// Whether the job was finished before, with nothing to wait for.
    pub is_over: bool,
}

impl Opening {
    pub fn look(store: &mut Store, identity: Identity, wishes: Wishes, lease_time: Duration) -> Result<Self> {
        if lease_time < SHORTEST_LEASE {
            return Err(Error::Usage("job.lease-time must be at least 100ms".into()));
        }
        let mut opening =
            Self { identity, wishes, lease_time, found: store.field("id")?.unwrap_or_default() };
        if opening.wishes.fresh && !opening.found.is_empty() {
            let before = store.overview()?;
            std::thread::sleep(Duration::from_millis(before.heard_again_in));
            let after = store.overview()?;
            match after.last_heard > before.last_heard {
                true if after.was_made_fresh => opening.wishes.fresh = false,
                true => {
                    return Err(Error::Usage(format!(
                        "workers are at work on {}; stop them before --fresh",
                        store.name
                    )));
                }
                false => {}
            }
            if !opening.wishes.fresh {
                tracing::warn!(
                    "other workers have started this job afresh and are still at it; joining them"
                );
            }
        }
        if !opening.wishes.fresh
            && let Some(record) = store.record()?
        {
            opening.adopt(store, record)?;
        }
        Ok(opening)
    }

    fn adopt(&self, store: &mut Store, record: Record) -> Result<()> {
        record.check(&self.identity, &store.name, "give this crawl another --job-name")?;
        store.id = record.id;
        match store.field("seen_key")? {
            Some(key) if key == self.wishes.redis.seen_key => Ok(()),
            Some(key) => Err(Error::Usage(format!(
                "{} has the dedupe set {key}; add -s DUP_REDIS_KEY={key}",
                store.name
            ))),
            None => Err(Error::Failed(format!(
                "{} is damaged (its state is missing); --fresh forgets it",
                store.name
            ))),
        }
    }

    pub fn join(self, driver: &mut Driver, plan: &Plan) -> Result<Joined> {
        let (Wishes { again, fresh, wait, redis, .. }, store) = (&self.wishes, &mut driver.store);
        let begun: Vec<String> =
            if *fresh { Vec::new() } else { store.act("feeds", |call, _| call.arg(again))? };
        let (mut own, mut lists, mut to_replace, mut to_begin) =
            (Vec::new(), Vec::new(), Vec::new(), Vec::new());
        for mut destination in Destination::of_all(&plan.feeds, redis)? {
            let name = destination.name();
            match &mut destination {
                Destination::List(server, _) if store.link.is_same_database(server)? => {
                    lists.push(name);
                    continue;
                }
                // With no old file to keep, a worker that dies must leave its items in the file itself.
                Destination::File(feed) if !feed.replaces || begun.contains(&name) || !feed.path.exists() => {
                    feed.replaces = false;
                    to_begin.push(name);
                }
                Destination::File(_) => to_replace.push(name),
                _ => {}
            }
            own.push(destination);
        }
        let feeds = Feeds::open(own, true)?;

        let record = Record::new(&self.identity);
        let order = match plan.order {
            Order::Priority => "priority",
            Order::Bfs => "bfs",
            Order::Dfs => "dfs",
        };
        let json: Vec<u8> = store.act("create", |call, _| {
            call.arg(&self.found)
                .arg(fresh)
                .arg(&redis.seen_key)
                .arg(redis.seen_key != format!("{}:dupefilter", redis.name));
            call.arg(&record.id).arg(order).arg(self.lease_time.as_millis() as u64).arg(record.to_json())
        })?;
        self.adopt(store, Record::parse(&json, &store.name.clone())?)?;
        let (is_finished, round, lease_time, jobs_order): (bool, u64, u64, String) = store
            .act("join", |call, id| call.arg(id).arg(&driver.worker).arg(again).arg(&redis.start_key))?;
        if jobs_order != order {
            tracing::warn!("{} keeps the order that it was made with, {jobs_order}", store.name);
        }
        let is_over = is_finished && !wait;
        if is_over {
            say_finished();
        }
        note_feeds(store, &to_begin)?;
        driver.shared.view.lock().stats = store.stats()?;
        driver.membership = Some(Membership {
            spider: self.identity.spider,
            heartbeat: Duration::from_millis(lease_time) / HEARTBEATS_PER_LEASE,
            round,
            is_waiting: *wait,
            first_pace: plan.first_pace,
            items_key: if lists.is_empty() { String::new() } else { redis.items_key.clone() },
            start_key: redis.start_key.clone(),
        });
        Ok(Joined { feeds, to_replace, keeps_items: !lists.is_empty(), round, is_over })
    }
}

/// From now on these files hold items of the job, so a worker that comes back with `-O` continues them.
pub fn note_feeds(store: &mut Store, names: &[String]) -> Result<()> {
    if names.is_empty() { Ok(()) } else { store.link.query(store.command("SADD", "feeds").arg(names)) }
}
