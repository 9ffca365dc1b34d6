//! The frontier of a job in Redis, which any number of workers share. Its rules are in the Lua scripts here.

mod admin;
mod driver;
mod joining;
mod pushed;
mod store;

use std::sync::atomic::{AtomicBool, AtomicU64, Ordering};
use std::sync::{Arc, OnceLock, mpsc};
use std::time::{Duration, Instant};

use async_trait::async_trait;
use bytes::Bytes;
use foldhash::HashSet;
use parking_lot::Mutex;
use redis::Cmd;
use serde_json::Value;
use tokio::sync::oneshot;

use super::{
    Closing, Commit, Frontier, Offer, Pace, Plan, StartTurn, Ticket, Totals, Watcher, counter, unique,
};
use crate::error::Explain;
use crate::feed::Replacing;
use crate::job::{Identity, Wishes};
use crate::model::{Change, Fingerprint, Stats, shortened};
use crate::{Error, Result};
pub use admin::RedisJob;
use driver::{Driver, Held, Message, Shared};
use joining::{Joined, Opening};
use store::{Store, hex};

const VALUES_AT_ONCE: usize = 1000;

pub struct RedisFrontier {
    driver: mpsc::Sender<Message>,
    shared: Arc<Shared>,
    opening: Mutex<Option<Opening>>,
    joined: OnceLock<Joined>,
    /// Until it is begun, a job that is to be forgotten reads as empty.
    is_fresh: bool,
    is_impatient: Arc<AtomicBool>,
    unique: Option<String>,
    /// Where the next batch of `start` begins.
    started: AtomicU64,
}

impl RedisFrontier {
    pub fn open(url: &str, identity: Identity, wishes: Wishes, lease_time: Duration) -> Result<Self> {
        let mut store = Store::new(wishes.redis.server(url)?.connect()?, &wishes.redis.name);
        let opening = Opening::look(&mut store, identity, wishes, lease_time)?;
        let (shared, is_impatient) = (Arc::<Shared>::default(), store.link.is_impatient.clone());
        let (is_fresh, unique) = (opening.wishes.fresh, opening.wishes.unique.clone());
        if !is_fresh && !opening.wishes.again {
            shared.view.lock().stats = store.stats()?;
        }
        let (sender, inbox) = mpsc::channel();
        let driver = Driver::new(store, shared.clone());
        let thread = std::thread::Builder::new().name("redis".into());
        thread.spawn(move || driver.run(&inbox)).or_failed(|| "starting the job".into())?;
        let (joined, started) = Default::default();
        Ok(Self {
            driver: sender,
            shared,
            opening: Some(opening).into(),
            joined,
            is_fresh,
            is_impatient,
            unique,
            started,
        })
    }

    fn reads_as_empty(&self) -> bool {
        self.is_fresh && self.joined.get().is_none()
    }

    fn last_error(&self) -> Error {
        self.shared
            .view
            .lock()
            .error
            .clone()
            .unwrap_or_else(|| Error::Failed("the worker has left its job".into()))
    }

    async fn ask<T>(&self, message: impl FnOnce(oneshot::Sender<T>) -> Message) -> Result<T> {
        let (sender, answer) = oneshot::channel();
        let _ = self.driver.send(message(sender));
        answer.await.map_err(|_| self.last_error())
    }

    async fn run<T: Send + 'static>(
        &self,
        task: impl FnOnce(&mut Driver) -> Result<T> + Send + 'static,
    ) -> Result<T> {
        self.ask(|answer| Message::Run(Box::new(move |driver| drop(answer.send(task(driver)))))).await?
    }

    fn tell(&self, message: Message) -> Result<()> {
        self.driver.send(message).map_err(|_| self.last_error())?;
        self.shared.view.lock().quiet_until = None;
        Ok(())
    }

    fn held(&self, ticket: Ticket) -> Result<Held> {
        self.shared
            .view
            .lock()
            .held
            .get(&ticket)
            .cloned()
            .ok_or_else(|| Error::Failed("a lease was finished twice".into()))
    }

    /// Values are reserved for their owner before the items are written, and stay its own if it is done again.
    async fn drop_repeats(&self, commit: &mut Commit, owner: String) -> Result<()> {
        let values = unique::marks(self.unique.as_deref(), commit);
        let (asked, is_final): (Vec<_>, _) =
            (values.iter().flatten().map(|mark| mark.0.to_vec()).collect(), unique::is_final(commit));
        if asked.is_empty() {
            return Ok(());
        }
        let reserve = move |driver: &mut Driver| {
            driver.store.act("reserve", |call, id| call.arg(id).arg(owner).arg(is_final).arg(asked))
        };
        let answers: Vec<bool> = self.run(reserve).await?;
        let (mut answers, mut in_this_commit) = (answers.into_iter(), HashSet::default());
        unique::retain(commit, &values, |value| {
            answers.next().unwrap_or(true) && in_this_commit.insert(value)
        });
        Ok(())
    }

    /// What `steps.commit` reads after the fence, and the marks among it.
    fn encode(&self, commit: &mut Commit, keeps_items: bool) -> Result<(Cmd, Vec<Fingerprint>)> {
        let requests = commit.requests.iter().map(|request| (request, request.mark_when_queued()));
        let requests: Vec<_> =
            requests.filter(|(_, mark)| !mark.is_some_and(|mark| self.has_seen(mark))).collect();
        commit.counts.add(counter::FILTERED, commit.requests.len() - requests.len());
        let mut body = Cmd::with_capacity(64, 1024);
        body.arg(requests.len());
        requests.iter().try_for_each(|(request, mark)| store::push_request(&mut body, request, *mark))?;
        let items = if keeps_items { &commit.items[..] } else { &[] };
        items.iter().fold(body.arg(items.len()), |body, item| body.arg(item.as_json()));
        body.arg(commit.writes.len());
        for write in &commit.writes {
            let value: &[u8] = write.value.as_deref().unwrap_or_default();
            body.arg(format!("{}\0{}", write.space, write.key)).arg(write.value.is_some()).arg(value);
        }
        body.arg(commit.counts.0.len());
        for (name, change) in &commit.counts.0 {
            match change {
                Change::Add(amount) => body.arg(name.as_str()).arg("+").arg(amount),
                Change::Max(least) => body.arg(name.as_str()).arg("^").arg(least),
                Change::Set(json) => body.arg(name.as_str()).arg("=").arg(json),
            };
        }
        Ok((body, requests.into_iter().filter_map(|(_, mark)| mark).collect()))
    }
}

#[async_trait]
impl Frontier for RedisFrontier {
    async fn begin(&self, plan: Plan) -> Result<()> {
        let Some(opening) = self.opening.lock().take() else { return Ok(()) };
        let joined = self.run(move |driver| opening.join(driver, &plan)).await?;
        self.joined.get_or_init(|| joined);
        Ok(())
    }

    async fn take_start(&self) -> Result<StartTurn> {
        let turn: i64 = self
            .run(|driver| driver.store.act("take_start", |call, id| call.arg(id).arg(&driver.worker)))
            .await?;
        self.started.store(turn.max(0) as u64, Ordering::SeqCst);
        Ok(match turn {
            0.. => StartTurn::Mine(turn as u64),
            -1 => StartTurn::Elsewhere,
            _ => StartTurn::Ended,
        })
    }

    async fn lease(&self) -> Result<Offer> {
        if self.joined.get().is_some_and(|joined| joined.is_over) {
            return Ok(Offer::Finished);
        }
        let mut has_asked = false;
        loop {
            {
                let (mut view, now) = (self.shared.view.lock(), Instant::now());
                view.error.clone().map_or(Ok(()), Err)?;
                if let Some((request, ticket, _)) = view.ready.pop_front() {
                    return Ok(Offer::Lease { request, ticket, more: view.quiet_until.is_none() });
                }
                let quiet = view.quiet_until.and_then(|until| until.checked_duration_since(now));
                if has_asked || quiet.is_some() {
                    view.last_refusal = Some(now);
                    return Ok(if view.is_drained {
                        Offer::Drained
                    } else {
                        Offer::Wait(Some(quiet.unwrap_or_default()))
                    });
                }
            }
            self.ask(Message::Want).await?;
            has_asked = true;
        }
    }

    async fn commit(&self, ticket: Option<Ticket>, commit: &mut Commit) -> Result<Totals> {
        let Some(joined) = self.joined.get().filter(|joined| !joined.is_over) else {
            return Ok(self.totals());
        };
        let mut arguments = Cmd::with_capacity(64, 1024);
        arguments.arg("commit");
        let owner = if let Some(Held { id, token, identity, claimed }) =
            ticket.map(|ticket| self.held(ticket)).transpose()?
        {
            let failure = commit
                .failure
                .as_deref()
                .map_or(String::new(), |reason| shortened(reason).replace('\0', " "));
            arguments
                .arg("lease")
                .arg(id.as_str())
                .arg(token)
                .arg(hex(identity))
                .arg(commit.is_leaf())
                .arg(hex(claimed))
                .arg(failure);
            id.into()
        } else if let Some(start) = commit.start {
            let from = self.started.swap(start.done, Ordering::SeqCst);
            arguments.arg("start").arg(joined.round).arg(from).arg(start.done).arg(start.ended);
            format!("{}:{from}", joined.round)
        } else {
            arguments.arg("none");
            uuid::Uuid::new_v4().to_string()
        };
        self.drop_repeats(commit, owner).await?;
        joined.feeds.write(&commit.items).await?;
        let (body, marks) = self.encode(commit, joined.keeps_items)?;
        store::push_all(arguments.arg(body.args_iter().len()), &body);
        self.shared.view.lock().stats.apply(&commit.counts);
        self.ask(|done| Message::Commit(arguments, ticket, marks, done)).await?;
        Ok(self.totals())
    }

    async fn claim(&self, ticket: Ticket, mark: Fingerprint) -> Result<bool> {
        let owner = self.held(ticket)?.id;
        let claim = move |driver: &mut Driver| {
            driver.store.act("claim", |call, id| call.arg(id).arg(owner.as_str()).arg(hex(Some(mark))))
        };
        let is_mine: bool = self.run(claim).await?;
        if let Some(held) = self.shared.view.lock().held.get_mut(&ticket) {
            held.claimed = is_mine.then_some(mark);
            held.identity = held.identity.filter(|_| is_mine);
        }
        Ok(is_mine)
    }

    fn has_seen(&self, mark: Fingerprint) -> bool {
        self.shared.seen.contains(mark)
    }

    fn generation(&self) -> u64 {
        self.shared.generation.load(Ordering::SeqCst)
    }

    async fn set_pace(&self, host: &str, pace: Pace) -> Result<()> {
        self.tell(Message::Pace(host.into(), pace))
    }

    async fn pause(&self, host: &str, length: Duration) -> Result<()> {
        self.tell(Message::Pause(host.into(), length))
    }

    async fn read(&self, space: &str, key: &str) -> Result<Option<Bytes>> {
        if self.reads_as_empty() {
            return Ok(None);
        }
        let (space, key) = (space.to_owned(), key.to_owned());
        Ok(self
            .run(move |driver| driver.store.values(&space, &[key]))
            .await?
            .pop()
            .flatten()
            .map(Bytes::from))
    }

    async fn keys(
        &self,
        space: &str,
        prefix: &str,
        after: Option<&str>,
        limit: usize,
    ) -> Result<Vec<String>> {
        let (space, prefix, after) = (space.to_owned(), prefix.to_owned(), after.map(str::to_owned));
        let limit = if self.reads_as_empty() { 0 } else { limit };
        self.run(move |driver| driver.store.keys(&space, &prefix, after.as_deref(), limit)).await
    }

    async fn watch(&self, space: &str, watcher: Watcher) -> Result<()> {
        let (space, limit) = (space.to_owned(), if self.reads_as_empty() { 0 } else { usize::MAX });
        self.run(move |driver| {
            for keys in driver.store.keys(&space, "", None, limit)?.chunks(VALUES_AT_ONCE) {
                keys.iter()
                    .zip(driver.store.values(&space, keys)?)
                    .for_each(|(key, value)| watcher(key, value.as_deref()));
            }
            driver.watchers.push((space, watcher));
            Ok(())
        })
        .await
    }

    fn totals(&self) -> Totals {
        let view = self.shared.view.lock();
        Totals { queued: view.queued, is_shared: true, ..Totals::of(&view.stats) }
    }

    fn stat(&self, name: &str) -> Option<Value> {
        self.shared.view.lock().stats.get(name).cloned()
    }

    fn stats(&self) -> Stats {
        self.shared.view.lock().stats.clone()
    }

    async fn close(&self, closing: Closing) -> Result<()> {
        let Some(Joined { feeds, to_replace, is_over, .. }) = self.joined.get() else { return Ok(()) };
        self.is_impatient.store(true, Ordering::Relaxed);
        let mut replacing = match closing {
            Closing::Failed => Replacing::Never,
            _ if *is_over => Replacing::IfThereAreItems,
            _ => Replacing::Always,
        };
        let names = if replacing == Replacing::Always { to_replace.clone() } else { Vec::new() };
        let noted = self.run(move |driver| joining::note_feeds(&mut driver.store, &names)).await;
        let left = self.ask(|done| Message::Leave(closing == Closing::Finished, done)).await;
        if noted.is_err() || left.is_err() {
            replacing = Replacing::Never;
        }
        feeds.close(replacing).await.and(noted).and(left)
    }
}
